//! The words on an ASCII DXF drawing. The format is pairs of lines, a group code and its value; reading just
//! those works for every release, and for entities that no library knows.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Title-block attributes come first as `TAG: value`, so that no cut loses them. An attribute's definition
/// is left out: its default is not this drawing's value.
pub fn text(source: &str) -> Option<String> {
    let mut lines = source.trim_start().lines();
    let pairs = std::iter::from_fn(|| Some((lines.next()?.trim(), lines.next()?)));
    let mut pairs = pairs.filter(|(code, _)| *code != "999");
    pairs.next().filter(|(code, value)| *code == "0" && value.trim() == "SECTION")?;

    let (mut attributes, mut notes) = (String::new(), String::new());
    let (mut entity, mut tag, mut words) = ("", "", String::new());
    for (code, value) in pairs {
        match (code, entity) {
            ("0", _) => {
                match entity {
                    _ if words.is_empty() => {}
                    "ATTRIB" => attributes += &format!("{tag}: {}\n", unformat(&words)),
                    _ => notes += &format!("{}\n", unformat(&words)),
                }
                (entity, tag, words) = (value.trim(), "", String::new());
            }
            ("1", "TEXT" | "MTEXT" | "ATTRIB") | ("3", "MTEXT") => words += value,
            ("2", "ATTRIB") => tag = value,
            _ => {}
        }
    }
    Some(attributes + &notes)
}

/// Drops font and layout codes, and spells out escaped characters.
fn unformat(text: &str) -> String {
    static CODE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(
            r"\\U\+([0-9A-Fa-f]{4})|\\S([^;]*);|\\[ACcFfHQTWp][^;\\]*;|\\[PN~LlOoKk\\{}]|%%[cdpuoCDPUO]|[{}]",
        )
        .ok()
    });
    let spell = |code: &Captures| match (code.get(1), code.get(2), &code[0]) {
        (Some(hex), ..) => {
            u32::from_str_radix(hex.as_str(), 16).ok().and_then(char::from_u32).into_iter().collect()
        }
        (_, Some(stacked), _) => format!(" {}", stacked.as_str().replace(['^', '#'], "/")),
        (.., r"\P" | r"\N") => "\n".into(),
        (.., r"\~") => " ".into(),
        (.., escaped @ (r"\\" | r"\{" | r"\}")) => escaped.chars().skip(1).collect(),
        (.., "%%c" | "%%C") => "Ø".into(),
        (.., "%%d" | "%%D") => "°".into(),
        (.., "%%p" | "%%P") => "±".into(),
        _ => String::new(),
    };
    CODE.as_ref().map_or(text.into(), |code| code.replace_all(text, spell)).into_owned()
}
