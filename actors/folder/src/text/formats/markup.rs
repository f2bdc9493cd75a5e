//! The words of HTML, XML and RTF, without their markup.

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;

use super::ENOUGH_BYTES;

/// `None` for anything else, and for XML too broken to follow: that is read as plain text.
pub fn text(source: &str) -> Option<String> {
    let opening = source.trim_start().chars().take(500).collect::<String>().to_lowercase();
    if opening.starts_with(r"{\rtf") {
        Some(rtf(source))
    } else if !opening.starts_with('<') {
        None
    } else if ["<html", "<!doctype html", "<body"].iter().any(|tag| opening.contains(tag)) {
        // Neighbouring cells and blocks would otherwise run together.
        let spaced = ["</td", "</th", "</div", "</li", "</h"];
        let spaced = spaced.iter().fold(source.to_owned(), |page, tag| page.replace(tag, &format!(" {tag}")));
        Some(mail_parser::decoders::html::html_to_text(&spaced))
    } else {
        xml(source, |_| "\n")
    }
}

/// `gap` says what an element, by its local name, puts between the text before and after its tags.
/// Only the predefined entities are expanded.
pub fn xml(source: &str, gap: impl Fn(&str) -> &'static str) -> Option<String> {
    // Office keeps field codes, deleted words, positions and a second copy of each text box in these.
    const UNSEEN: [&str; 6] =
        ["w:instrText", "w:delText", "wp:positionH", "wp:positionV", "mc:Fallback", "text:tracked-changes"];
    let mut reader = Reader::from_str(source);
    let mut text = String::new();
    while text.len() < ENOUGH_BYTES {
        match reader.read_event().ok()? {
            Event::Start(tag) if UNSEEN.contains(&tag.name().as_ref()) => {
                reader.read_to_end(tag.name()).ok()?;
            }
            Event::Start(tag) | Event::Empty(tag) => separate(&mut text, gap(tag.local_name().as_ref())),
            Event::End(tag) => separate(&mut text, gap(tag.local_name().as_ref())),
            Event::Text(words) => text += &words,
            Event::CData(words) => text += &words,
            Event::GeneralRef(name) => match name.resolve_char_ref() {
                Ok(Some(c)) => text.push(c),
                _ => text += resolve_predefined_entity(&name).unwrap_or(" "),
            },
            Event::Eof => break,
            _ => {}
        }
    }
    Some(text)
}

fn separate(text: &mut String, gap: &str) {
    if !text.ends_with(gap) {
        text.push_str(gap);
    }
}

fn rtf(source: &str) -> String {
    const UNSEEN: [&str; 6] = ["*", "fonttbl", "colortbl", "stylesheet", "info", "pict"];
    let (mut text, mut rest) = (String::new(), source.chars().peekable());
    let (mut depth, mut unseen_from) = (0, None);
    // Each Unicode escape is followed by a stand-in for older readers.
    let (mut stand_ins, mut to_skip) = (1, 0);
    while let Some(c) = rest.next().filter(|_| text.len() < ENOUGH_BYTES) {
        let mut shown = None;
        match c {
            '{' => depth += 1,
            '}' => {
                unseen_from.take_if(|from| *from == depth);
                depth -= 1;
            }
            '\n' => {}
            '\\' => {
                let mut run =
                    |of: fn(&char) -> bool| std::iter::from_fn(|| rest.next_if(of)).collect::<String>();
                let mut word = run(char::is_ascii_alphabetic);
                let number = (!word.is_empty()).then(|| run(|c| c.is_ascii_digit() || *c == '-'));
                match number {
                    Some(_) => drop(rest.next_if_eq(&' ')),
                    None => word.extend(rest.next()),
                }
                match (word.as_str(), number.and_then(|number| number.parse::<i32>().ok())) {
                    ("par" | "line" | "row" | "\n", _) => shown = Some('\n'),
                    ("tab" | "cell" | "~", _) => shown = Some(' '),
                    ("_", _) => shown = Some('-'),
                    ("\\" | "{" | "}", _) => shown = word.chars().next(),
                    ("'", _) => {
                        let byte = u8::from_str_radix(&rest.by_ref().take(2).collect::<String>(), 16);
                        shown = byte.ok().and_then(|byte| store::decode(&[byte]).chars().next());
                    }
                    ("uc", Some(count)) => stand_ins = count,
                    ("u", Some(code)) if unseen_from.is_none() => {
                        text.extend(char::from_u32((code & 0xffff).cast_unsigned()));
                        to_skip = stand_ins;
                    }
                    (word, _) if UNSEEN.contains(&word) => unseen_from = unseen_from.or(Some(depth)),
                    _ => {}
                }
            }
            _ => shown = Some(c),
        }
        match shown.filter(|_| unseen_from.is_none()) {
            Some(_) if to_skip > 0 => to_skip -= 1,
            shown => text.extend(shown),
        }
    }
    text
}
