//! The tokeniser: a name as words, each with the separator before it.

use std::ops::Range;

use drive::text;

use super::vocabulary::{Meaning, PHRASES, Sense, meaning};

#[derive(Clone, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub lower: String,
    /// What lies between this word and the one before.
    pub gap: &'a str,
    /// What follows it in the name.
    pub rest: &'a str,
    pub meaning: Option<Meaning>,
    /// A rule of the grammar has accounted for it.
    pub taken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    /// As in `ToolHolder`.
    Glued,
    Hyphen,
    Underscore,
    Space,
    /// The start of the name, a bracket, or several separators.
    Break,
}

impl Word<'_> {
    pub fn join(&self) -> Join {
        match self.gap {
            "" => Join::Glued,
            "-" | "." | "''" | "\"" | "\u{2010}" | "\u{2011}" | "\u{2013}" => Join::Hyphen,
            "_" => Join::Underscore,
            " " | "\u{a0}" => Join::Space,
            _ => Join::Break,
        }
    }

    pub fn len(&self) -> usize {
        self.text.chars().count()
    }

    pub fn is(&self, sense: Sense) -> bool {
        self.meaning.is_some_and(|meaning| meaning.sense == sense)
    }

    pub fn is_number(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn has_digit(&self) -> bool {
        self.text.bytes().any(|byte| byte.is_ascii_digit())
    }

    pub fn is_capitals(&self) -> bool {
        self.text.chars().all(char::is_uppercase)
    }

    /// The number after one of these prefixes, as in `SH2`.
    pub fn numbered(&self, prefixes: &[&str]) -> Option<u32> {
        prefixes.iter().find_map(|prefix| self.lower.strip_prefix(prefix)?.parse().ok())
    }
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&c)
}

/// The form in which codes are compared: case is ignored and all separators are alike.
pub(super) fn key(code: &str) -> String {
    let code = text::fold(code);
    code.split(|c| !in_word(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// Only letters and digits, in lower case.
pub(super) fn squash(text: &str) -> String {
    key(text).replace('-', "")
}

pub(super) fn split(name: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut rest = name;
    while let Some(start) = rest.find(in_word) {
        let (gap, from) = rest.split_at(start);
        let text;
        (text, rest) = from.split_at(word_length(from));
        let gap = if words.is_empty() && gap.is_empty() { "/" } else { gap };
        let lower = text::fold(text);
        words.push(Word { text, meaning: meaning(&lower), lower, gap, rest, taken: false });
    }
    for at in 0..words.len() {
        let from = &mut words[at..];
        let found = PHRASES
            .iter()
            .find(|(phrase, _)| from.iter().map(|word| &word.lower).take(phrase.len()).eq(*phrase));
        if let Some((phrase, means)) = found {
            from.iter_mut().take(phrase.len()).for_each(|word| word.meaning = meaning(means));
        }
    }
    words
}

/// A word ends at a separator, at the hump in `ToolHolder` (but not in `PoE`), and before the `Rev` of `100RevB`.
fn word_length(from: &str) -> usize {
    let ends = |&((at, c), before): &((usize, char), char)| {
        let marker = || from.get(at..at + 3).is_some_and(|next| next.eq_ignore_ascii_case("rev"));
        !in_word(c)
            || (before.is_lowercase() && c.is_uppercase() && (at >= 3 || marker()))
            || (before.is_ascii_digit() && marker())
    };
    from.char_indices().skip(1).zip(from.chars()).find(ends).map_or(from.len(), |((at, _), _)| at)
}

/// These words as the name spells them.
pub(super) fn spell(words: &[Word]) -> String {
    words.iter().flat_map(|word| [word.gap, word.text]).skip(1).collect()
}

pub(super) fn take(words: &mut [Word], span: Range<usize>) {
    words.get_mut(span).into_iter().flatten().for_each(|word| word.taken = true);
}

/// Where the dates are: `2024-02-12`, `12.02.2024` and `20240212`.
pub(super) fn dates(words: &[Word]) -> Vec<Range<usize>> {
    let within =
        |text: &str, most| text.len() <= 2 && text.parse().is_ok_and(|n: u32| (1..=most).contains(&n));
    let ymd = |y, m, d| is_year(y) && within(m, 12) && within(d, 31);
    let span = |at: usize| match &words[at..] {
        [a, b, c, ..]
            if b.gap == c.gap
                && (ymd(a.text, b.text, c.text)
                    || ymd(c.text, b.text, a.text)
                    || ymd(c.text, a.text, b.text)) =>
        {
            Some(at..at + 3)
        }
        [a, ..] if a.is_number() => {
            ymd(a.text.get(..4)?, a.text.get(4..6)?, a.text.get(6..)?).then_some(at..at + 1)
        }
        _ => None,
    };
    (0..words.len()).filter_map(span).collect()
}

pub(super) fn is_year(text: &str) -> bool {
    text.len() == 4 && text.parse().is_ok_and(|year: u32| (1980..2060).contains(&year))
}
