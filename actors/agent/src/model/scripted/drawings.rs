//! Part codes and revisions in a clause.

use super::job::Job;
use super::vocabulary::*;
use super::words::{Stop, Word, Words};

const LONGEST_REVISION: usize = 3;
/// What a word processor makes of the hyphens in a code.
const TYPESET_HYPHENS: [char; 3] = ['\u{2010}', '\u{2011}', '\u{2013}'];
const REVISION: &str = "rev revision version issue";

pub(super) fn jobs(words: &[Word]) -> Vec<Job> {
    let (mut parts, mut revisions) = (Vec::new(), Vec::new());
    for (at, word) in words.iter().enumerate() {
        let text = word.text.trim_matches(['(', ')']);
        let text = text.strip_suffix("'s").or(text.strip_suffix("’s")).unwrap_or(text);
        if let Some(revision) = revision(&words[..at], word, text) {
            revisions.push(revision.to_uppercase());
        } else if is_code(&words[..at], word, text) {
            let before = words[..at].split_last().filter(|(_, earlier)| !earlier.closes(REVISION));
            let prefix = before.map(|(word, _)| word).filter(|word| is_prefix(word, text));
            let prefix = prefix.map(|prefix| format!("{} ", prefix.text)).unwrap_or_default();
            parts.push((prefix + text).to_uppercase().replace(TYPESET_HYPHENS, "-"));
        }
    }
    let only_codes = words.skip_any(LEAD).trim_any(TAIL).len() == parts.len();
    if !(only_codes
        || words.has(DRAWING)
        || words.has(ABOUT_A_PART)
        || words.skip_any(LEAD).opens("find")
        || !revisions.is_empty())
    {
        return Vec::new();
    }
    let job = |part: &String, revision: Option<&String>| Job::Drawing {
        part: part.clone(),
        revision: revision.cloned(),
    };
    match parts.as_slice() {
        [part] if !revisions.is_empty() => {
            revisions.iter().map(|revision| job(part, Some(revision))).collect()
        }
        _ if parts.len() == revisions.len() => {
            parts.iter().zip(&revisions).map(|(part, revision)| job(part, Some(revision))).collect()
        }
        // It is unclear which revision goes with which part, and each answer names all of a part's revisions.
        _ => parts.iter().map(|part| job(part, None)).collect(),
    }
}

/// "rev B", "RevB" and "rev-2".
fn revision<'a>(before: &[Word], word: &Word, text: &'a str) -> Option<&'a str> {
    let label = if before.closes(REVISION)
        && !word.is("of is for on do the are to in at we was has and or now")
    {
        text
    } else {
        let (_, label) = text.split_at_checked(3).filter(|(start, _)| start.eq_ignore_ascii_case("rev"))?;
        Some(label.trim_start_matches(['-', '.', '_'])).filter(|label| label.len() < 3 && !word.is("revs"))?
    };
    let fits = (1..=LONGEST_REVISION).contains(&label.len())
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric());
    fits.then_some(label)
}

/// "SHF 2210" and "shf 2210" are one code, and 2210 may be another part. "Pin 2210" is a noun and a code.
fn is_prefix(word: &Word, number: &str) -> bool {
    let is_shorthand =
        !word.text.contains(char::is_lowercase) || !word.key.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    let is_known = [
        LEAD,
        JOIN,
        ARTICLE,
        ASK,
        DRAWING,
        ABOUT_A_PART,
        "for of on to or no nr pn num ref id sku mpn drg drw prt cad pdf dxf stp stl",
    ]
    .iter()
    .any(|list| word.is(list));
    number.bytes().all(|byte| byte.is_ascii_digit())
        && (2..=3).contains(&word.key.len())
        && word.key.bytes().all(|byte| byte.is_ascii_alphabetic())
        && word.stop == Stop::None
        && is_shorthand
        && !is_known
}

/// A code has a digit, or is hyphenated and announced as a code. "up-to-date" is neither.
fn is_code(before: &[Word], word: &Word, text: &str) -> bool {
    if word.is_file || word.is("2d 3d 1st 2nd 3rd up-to-date out-of-date as-built") {
        return false;
    }
    let announced = before.closes("part parts number no nr code item pn p/n");
    if !text.contains(|c: char| c.is_ascii_digit()) {
        let capitals = !text.contains(char::is_lowercase);
        return text.trim_matches('-').contains('-')
            && (announced || capitals || before.has_pair(DRAWING, "for") && before.closes("for"));
    }
    let bare_number = text.bytes().all(|byte| byte.is_ascii_digit());
    announced || (text.len() > 2 && !(bare_number && before.closes("in from since before after by")))
}
