//! How well the words of a question fit one description of a part.

use std::collections::HashSet;

use names::vocabulary::{SPECIFICS, meaning};
use names::{Revision, words};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// With a letter added, left out or swapped, a shorter word is too easily another word.
const MIN_MISSPELT: usize = 5;
/// With a letter changed, so is one shorter than this: motor and rotor, lower and power.
const MIN_CHANGED: usize = 7;

/// The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Whole,
    /// All but its sizes, its material and the words that the house puts in most names.
    Bare,
    /// Some of it, with its last noun: a bearing holder is a holder.
    Noun,
    /// Some of it, without that noun: a bearing holder is no bearing.
    Loose,
}

pub(super) struct Fitter<'a> {
    pub asked: &'a [String],
    /// Words that tell none of this house's parts apart.
    pub common: &'a HashSet<String>,
    pub is_same: fn(&str, &str) -> bool,
}

impl Fitter<'_> {
    /// `None` unless the description has every word of the question.
    pub fn fit(&self, known: &[String]) -> Option<Fit> {
        let rest = self.beside_the_phrase(known).or_else(|| self.beside_the_words(known))?;
        let is_noun = |word: &&String| {
            self.tells(word) && !has_digit(word) && word.chars().count() > 2 && meaning(word).is_none()
        };
        let times = |word: &String, among: &[String]| among.iter().filter(|other| *other == word).count();
        let has_the_noun = match known.iter().rfind(is_noun) {
            Some(noun) => times(noun, &rest) < times(noun, known),
            None => known.first().is_some_and(|first| is_a_model(first) && !rest.contains(first)),
        };
        let has_a_name = self.asked.iter().any(|word| !is_specific(word));
        Some(match () {
            () if rest.is_empty() => Fit::Whole,
            () if has_a_name && rest.iter().all(|word| !self.tells(word)) => Fit::Bare,
            () if has_the_noun => Fit::Noun,
            () => Fit::Loose,
        })
    }

    /// Whether a word can tell one part from another of the same name.
    pub fn tells(&self, word: &str) -> bool {
        !is_specific(word) && !self.common.contains(word)
    }

    /// The other words, where the question stands in one piece, however it is divided: `mainboard` in `main board`.
    fn beside_the_phrase(&self, known: &[String]) -> Option<Vec<String>> {
        let joined = |words: &[String]| words::key(&words.join(" "));
        let (phrase, letters) = (joined(self.asked), self.asked.concat());
        let runs_on = |own: Option<&String>, next: Option<&String>| {
            own.zip(next).is_some_and(|(own, next)| is_number(own) && is_number(next))
        };
        let starts = (0..known.len()).filter(|start| letters.starts_with(&known[*start]));
        let mut runs = starts.flat_map(|start| (start + 1..=known.len()).map(move |end| (start, end)));
        let (start, end) = runs.find(|&(start, end)| {
            joined(&known[start..end]) == phrase
                && !runs_on(self.asked.first(), known[..start].last())
                && !runs_on(self.asked.last(), known.get(end))
        })?;
        Some([&known[..start], &known[end..]].concat())
    }

    /// The other words, where those of the question stand anywhere. A number means something only in its place.
    fn beside_the_words(&self, known: &[String]) -> Option<Vec<String>> {
        let mut rest = known.to_vec();
        for word in self.asked {
            rest.remove(rest.iter().position(|other| (self.is_same)(word, other))?);
        }
        let numbers =
            |words: &[String]| words.iter().filter(|word| is_number(word)).cloned().collect::<Vec<_>>();
        let own = numbers(self.asked);
        (own.is_empty() || (own == numbers(known) && own.len() < self.asked.len())).then_some(rest)
    }
}

/// A size, a quantity, a material or a version.
pub(super) fn is_specific(word: &str) -> bool {
    let is_a_count = word.strip_suffix('x').is_some_and(is_number);
    let is_a_version = Revision::written(word).is_some_and(|it| it.is_number()) && word.contains('v');
    SPECIFICS.contains(&word)
        || is_number(word)
        || is_a_count
        || is_a_version
        || words::split(word).iter().any(words::Word::is_measure)
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn has_digit(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}

/// A product's name with a number in it, such as `relay2`.
fn is_a_model(word: &str) -> bool {
    has_digit(word) && word.chars().take_while(|c| c.is_alphabetic()).count() > 2
}

pub(super) fn is_misspelt(a: &str, b: &str) -> bool {
    let (in_a, in_b) = (a.chars().count(), b.chars().count());
    // Hulse for Hülse only leaves an accent out.
    let is_changed = in_a == in_b && strsim::levenshtein(a, b) == 1 && !unaccented(a).eq(unaccented(b));
    let is_long = in_a.max(in_b) >= if is_changed { MIN_CHANGED } else { MIN_MISSPELT };
    a == b || (is_long && !has_digit(a) && !has_digit(b) && strsim::osa_distance(a, b) == 1)
}

fn unaccented(word: &str) -> impl Iterator<Item = char> {
    // Unicode does not take these apart.
    let plain = |letter| match letter {
        'đ' => 'd',
        'ı' => 'i',
        'ł' => 'l',
        'ø' => 'o',
        other => other,
    };
    word.nfd().filter(|letter| !is_combining_mark(*letter)).map(plain)
}
