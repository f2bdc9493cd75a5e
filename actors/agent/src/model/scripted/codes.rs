//! Part codes and revisions in a clause.

use super::words::{Stop, Word, Words};

const LONGEST_REVISION: usize = 3;
/// What a word processor makes of the hyphens in a code.
const TYPESET_HYPHENS: [char; 3] = ['\u{2010}', '\u{2011}', '\u{2013}'];
const REVISION: &str = "rev revs revision revisions version issue";

#[derive(Default)]
pub(super) struct Codes {
    pub parts: Vec<String>,
    pub revisions: Vec<String>,
    /// The words that are neither.
    pub others: Vec<Word>,
}

impl Codes {
    pub fn of(words: &[Word]) -> Self {
        let mut codes = Self::default();
        for (at, word) in words.iter().enumerate() {
            let text = word.text.trim_matches(['(', ')']);
            let text = text.strip_suffix("'s").or(text.strip_suffix("’s")).unwrap_or(text);
            if let Some(revision) = revision(&words[..at], word, text, !codes.revisions.is_empty()) {
                codes.revisions.push(revision.to_uppercase());
            } else if is_code(&words[..at], word, text) {
                let follows_a_word = at > 0 && !words[..at - 1].closes(REVISION);
                let prefix = codes.others.pop_if(|before| follows_a_word && is_prefix(before, text));
                let prefix = prefix.map(|prefix| format!("{} ", prefix.text)).unwrap_or_default();
                codes.parts.push((prefix + text).to_uppercase().replace(TYPESET_HYPHENS, "-"));
            } else {
                codes.others.push(word.clone());
            }
        }
        codes
    }

    /// Whether the words are one code, or several that each start with a letter, as no time or date does.
    pub fn are_all(words: &[Word]) -> bool {
        let is_one =
            |word: &Word| word.text.starts_with(char::is_alphabetic) && has_a_digit(word) && !word.is_file;
        matches!(words, [one] if has_a_digit(one) && !one.is_file) || words.iter().all(is_one)
    }

    /// Each part with the revision that goes with it, where that is clear.
    pub fn pairs(&self) -> Vec<(String, Option<String>)> {
        let (parts, revisions) = (self.parts.iter().cloned(), self.revisions.iter().cloned().map(Some));
        match &self.parts[..] {
            [part] if !self.revisions.is_empty() => revisions.map(|it| (part.clone(), it)).collect(),
            all if all.len() == self.revisions.len() => parts.zip(revisions).collect(),
            _ => parts.map(|part| (part, None)).collect(),
        }
    }
}

pub(super) fn has_a_digit(word: &Word) -> bool {
    word.text.contains(|c: char| c.is_ascii_digit())
}

/// "rev B", "RevB" and "rev-2", and once there has been one, the C of "and C".
fn revision<'a>(before: &[Word], word: &Word, text: &'a str, is_further: bool) -> Option<&'a str> {
    let is_announced = before.closes(REVISION) && (!word.is_filler() || text.len() == 1 && text != "I");
    let is_added = is_further && before.closes("and to with vs or") && text.len() == 1 && text != "a";
    let label = if is_announced || is_added {
        text
    } else {
        let (rev, label) = text.split_at_checked(3).filter(|(rev, _)| rev.eq_ignore_ascii_case("rev"))?;
        // Two letters must be set off by their case, or the whole is a word: "RevAB", but "Revit" and "REVUE".
        let is_set_off = rev.ends_with('v') && label.starts_with(char::is_uppercase);
        let is_two_letters = label.len() == 2 && label.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_a_word = word.is("revs") || is_two_letters && !is_set_off;
        Some(label.trim_start_matches(['-', '.', '_'])).filter(|label| label.len() < 3 && !is_a_word)?
    };
    let fits = (1..=LONGEST_REVISION).contains(&label.len())
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric());
    fits.then_some(label)
}

/// "SHF 2210" and "shf 2210" are one code, and 2210 may be another part. "Pin 2210" is a noun and a code.
fn is_prefix(word: &Word, number: &str) -> bool {
    let is_shorthand =
        !word.text.contains(char::is_lowercase) || !word.key.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    let is_known =
        word.is_filler() || word.is("nr pn num ref sku mpn dwg drg drw prt rev cad pdf dxf stp stl");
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
            && (announced || capitals || before.has("drawing") && before.closes("for"));
    }
    let bare_number = text.bytes().all(|byte| byte.is_ascii_digit());
    announced || (text.len() > 2 && !(bare_number && before.closes("in from since before after by")))
}
