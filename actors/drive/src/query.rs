//! A search's words, and the one form in which they, names and texts are compared.
//!
//! ```text
//! Beschläge für BRK_1040a   →   beschlage fur brk 1040 a
//! ```

use std::sync::Arc;

use supervision::{Code, Error, Result};
use unicode_normalization::UnicodeNormalization;

use crate::Listing;

pub const MAX_TERMS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gap,
    Letter,
    Digit,
    /// Of a script that puts no spaces between words, so each is taken for one.
    Unspaced,
}

fn class(c: char) -> Class {
    match c {
        _ if !c.is_alphanumeric() => Class::Gap,
        '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' => Class::Unspaced,
        _ if c.is_numeric() => Class::Digit,
        _ => Class::Letter,
    }
}

/// Accents, Hebrew and Arabic vowel points, soft hyphens and joiners.
fn is_ignored(c: char) -> bool {
    matches!(
        c,
        '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5bd}'
            | '\u{5bf}'..='\u{5c2}'
            | '\u{64b}'..='\u{65f}'
            | '\u{640}'
            | '\u{ad}'
            | '\u{200c}'
            | '\u{200d}'
    )
}

/// How a letter that Unicode does not take apart is typed on a keyboard that lacks it.
fn typed(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'ø' => "o",
        'ł' => "l",
        'đ' | 'ð' => "d",
        'ı' => "i",
        'ς' => "σ",
        _ => return None,
    })
}

/// Lower-case words without accents, each with a space before and after it. Letters and digits make separate
/// words, so a code is found however its parts are joined. The index stores this form, so its version goes with it.
pub fn plain(text: &str) -> String {
    let (mut plain, mut last) = (String::with_capacity(text.len() + 2), Class::Gap);
    let mut add = |c: char| {
        let class = class(c);
        if class != Class::Gap {
            plain.extend((class != last || class == Class::Unspaced).then_some(' '));
            match typed(c) {
                Some(letters) => plain.push_str(letters),
                None => plain.push(c),
            }
        }
        last = class;
    };
    if text.is_ascii() {
        text.bytes().for_each(|byte| add(byte.to_ascii_lowercase().into()));
    } else {
        text.nfkd().flat_map(char::to_lowercase).filter(|c| !is_ignored(*c)).for_each(add);
    }
    plain + " "
}

/// What was typed between two spaces, such as `BRK-1040`. Its words must follow one another.
#[derive(Clone, Debug, PartialEq)]
pub struct Term(String);

impl Term {
    /// In the form of [`plain`], less the outer spaces.
    pub fn words(&self) -> &str {
        &self.0
    }

    /// Whether it also finds the longer words that it starts. A number and a lone letter do not.
    pub fn is_a_start(&self) -> bool {
        self.0.chars().rev().take(2).filter(|c| class(*c) == Class::Letter).count() == 2
    }

    /// What a plain text holds where it has this term, perhaps with other letters before it.
    pub fn ending(&self) -> String {
        format!("{}{}", self.0, if self.is_a_start() { "" } else { " " })
    }

    /// The rest of a code that opens with letters. Those may have run into the word before, as in `seeBRK-1040`.
    pub fn after_its_letters(&self) -> Option<&str> {
        let (first, rest) = self.0.split_once(' ')?;
        let opens_with_letters = first.chars().filter(|c| class(*c) == Class::Letter).count() > 1;
        (opens_with_letters && rest.contains(char::is_numeric)).then_some(rest)
    }

    /// As the index would answer for this plain text, less the score.
    pub fn hit_in(&self, plain: &str) -> Option<Hit> {
        let first = self.0.split(' ').next().filter(|first| plain.contains(first));
        let ending = first.map(|_| self.ending()).filter(|ending| plain.contains(ending))?;
        let is_whole = plain.contains(&format!(" {ending}"));
        (is_whole || self.after_its_letters().is_some()).then_some(Hit { score: 0.0, is_whole })
    }
}

/// The default has no terms, and matches nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query(Vec<Term>);

impl Query {
    pub fn new(typed: &str) -> Result<Self> {
        let terms = typed.split_whitespace().map(|term| Term(plain(term).trim().into()));
        let terms: Vec<_> = terms.filter(|term| !term.0.is_empty()).collect();
        if (1..=MAX_TERMS).contains(&terms.len()) {
            return Ok(Self(terms));
        }
        let message = format!("A search has from 1 to {MAX_TERMS} words.");
        Err(Error::new(Code::BadArguments, message, "Give a few words that the document contains."))
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    /// Its terms side by side, if it has several.
    pub fn as_one_term(&self) -> Option<Term> {
        (self.0.len() > 1).then(|| Term(Vec::from_iter(self.0.iter().map(Term::words)).join(" ")))
    }
}

/// One term in one text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// BM25: higher is better.
    pub score: f64,
    /// If not, other letters run into its start.
    pub is_whole: bool,
}

/// What a text has of a query.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matched {
    /// In the query's order. It may stop short where the rest are `None`.
    pub terms: Vec<Option<Hit>>,
    /// It has the terms side by side.
    pub has_phrase: bool,
}

/// A file whose text was searched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scanned {
    pub matched: Matched,
    /// Each completes "It was read in part: …".
    pub left_out: Vec<String>,
}

/// The whole drive, searched.
#[derive(Clone, Debug)]
pub struct Searched {
    pub listing: Arc<Listing>,
    /// One for each of the listing's files. The error completes "Its text could not be read: …".
    pub texts: Vec<std::result::Result<Scanned, String>>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_found_however_it_is_joined_or_accented() {
        for (typed, text, is_whole) in [
            ("Beschlage", "BESCHLÄGE", Some(true)),
            ("straße", "Strasse 5", Some(true)),
            ("lodz", "Łódź", Some(true)),
            ("BRK-1040", "brk1040_RevC", Some(true)),
            ("1040", "BRK1040", Some(true)),
            ("BRK-1040", "seeBRK-1040", Some(false)),
            ("BRK-104", "BRK-1040", None),
            ("seal", "seals", Some(true)),
            ("seal", "unsealed", None),
            ("b", "bracket", None),
            ("图纸", "这是图纸的", Some(true)),
            ("fitting", "ﬁt\u{ad}ting", Some(true)),
        ] {
            let hit = Query::new(typed).unwrap().terms()[0].hit_in(&plain(text));
            assert_eq!(hit.map(|hit| hit.is_whole), is_whole, "{typed} in {text}");
        }
    }
}
