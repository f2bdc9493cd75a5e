//! A document as the learner keeps it: hashed terms and a date, never its text.

use super::period::Date;

/// A heading says what a document is, so its opening words are weighed apart from the rest.
const HEAD_WORDS: usize = 40;
const BODY_WORDS: usize = 1200;
/// Pairs of words tell "minutes of" from "approve minutes". Further down they add little.
const PAIRED_WORDS: usize = 200;
/// A stamp or a page number says nothing of what a document is.
const MIN_WORDS: usize = 8;

pub type Term = u32;
/// Makes a term of the heading differ from the same term in the body.
const IN_HEAD: Term = Term::MAX;

pub struct Document {
    /// Both sorted by term, with how often each occurs.
    pub(super) head: Vec<(Term, f32)>,
    pub(super) body: Vec<(Term, f32)>,
    /// Sorted. They tell no kinds of document apart, but a folder may be named after one.
    numbers: Vec<Term>,
    /// The heading's words, in order.
    opening: Vec<Term>,
    pub(super) date: Option<Date>,
}

pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn mix(hash: Term, value: u32) -> Term {
    (hash ^ value).wrapping_mul(0x0100_0193).rotate_left(13)
}

/// The same on every machine. Case and a plural's `s` are ignored.
pub(super) fn term(word: &str) -> Term {
    let stem = word.strip_suffix(['s', 'S']).filter(|stem| stem.len() > 2).unwrap_or(word);
    stem.chars().flat_map(char::to_lowercase).fold(0x811c_9dc5, |hash, c| mix(hash, c.into()))
}

/// Chinese and Japanese put no spaces between words, so each of their characters stands for one.
fn pieces(word: &str) -> impl Iterator<Item = &str> {
    word.split_inclusive(|c| matches!(c, '\u{3040}'..='\u{9fff}'))
}

/// Whether the word is long enough to stand for a folder.
pub(super) fn is_mark(word: &str) -> bool {
    word.len() > 2
}

fn terms(text: &str) -> impl Iterator<Item = Term> {
    words(text).filter(|word| word.contains(char::is_alphabetic)).flat_map(pieces).map(term)
}

fn counted(words: &[Term], paired: usize, salt: u32) -> Vec<(Term, f32)> {
    let pairs = words.iter().zip(words.iter().skip(1)).take(paired).map(|(&a, &b)| mix(mix(a, 0), b));
    let mut all: Vec<_> = words.iter().copied().chain(pairs).map(|term| term ^ salt).collect();
    all.sort_unstable();
    all.chunk_by(Term::eq).filter_map(|run| Some((*run.first()?, run.len() as f32))).collect()
}

fn has(terms: &[(Term, f32)], term: Term) -> bool {
    terms.binary_search_by_key(&term, |entry| entry.0).is_ok()
}

impl Document {
    /// `None` if the text is too short to go by.
    pub fn new(text: &str) -> Option<Self> {
        let numbers =
            words(text).take(PAIRED_WORDS).filter(|word| is_mark(word) && word.chars().all(char::is_numeric));
        let mut numbers: Vec<_> = numbers.map(term).collect();
        numbers.sort_unstable();
        let words: Vec<_> = terms(text).take(BODY_WORDS).collect();
        (words.len() >= MIN_WORDS).then(|| Self {
            head: counted(words.get(..HEAD_WORDS).unwrap_or(&words), HEAD_WORDS, IN_HEAD),
            body: counted(&words, PAIRED_WORDS, 0),
            numbers,
            opening: words.iter().copied().take(HEAD_WORDS).collect(),
            date: Date::of(text),
        })
    }

    /// Whether it mentions all of `marks`.
    pub(super) fn bears(&self, marks: &[Term]) -> bool {
        marks.iter().all(|mark| has(&self.body, *mark) || self.numbers.binary_search(mark).is_ok())
    }

    /// How far into its heading one must read to have seen them all.
    pub(super) fn reach(&self, marks: &[Term]) -> Option<usize> {
        marks
            .iter()
            .try_fold(0, |reach, mark| Some(self.opening.iter().position(|word| word == mark)?.max(reach)))
    }

    /// Whether its heading does.
    pub(super) fn opens_with(&self, marks: &[Term]) -> bool {
        marks.iter().all(|mark| has(&self.head, mark ^ IN_HEAD))
    }
}
