//! Sentences with blanks in them.
//!
//! ```text
//! where should|does * go|belong      a|b is either word, and a|b? may be left out
//! .. who .. sent ..                  * takes one word or more, and .. passes over any number
//! ```

use super::words::Word;

/// Past this, the ways to fill several blanks are too many to try.
pub(super) const LONGEST_CLAUSE: usize = 60;

/// What each `*` takes, if the pattern fits all of the words. Each takes as few as it can.
pub(super) fn fit<'a>(words: &'a [Word], pattern: &str) -> Option<Vec<&'a [Word]>> {
    if words.len() > LONGEST_CLAUSE {
        return None;
    }
    let (token, rest) = pattern.trim_start().split_once(' ').unwrap_or((pattern.trim_start(), ""));
    match token {
        "" => words.is_empty().then(Vec::new),
        ".." => (0..=words.len()).find_map(|at| fit(&words[at..], rest)),
        "*" => (1..=words.len()).find_map(|at| Some([vec![&words[..at]], fit(&words[at..], rest)?].concat())),
        _ => {
            let is_next = |word: &Word| token.trim_end_matches('?').split('|').any(|it| it == word.key);
            let taken = words.split_first().filter(|(first, _)| is_next(first));
            let left_out = || token.ends_with('?').then(|| fit(words, rest)).flatten();
            taken.and_then(|(_, words)| fit(words, rest)).or_else(left_out)
        }
    }
}

pub(super) fn fits_any(words: &[Word], patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| fit(words, pattern).is_some())
}

/// The first blank of the first pattern that fits.
pub(super) fn blank<'a>(words: &'a [Word], patterns: &[&str]) -> Option<&'a [Word]> {
    patterns.iter().find_map(|pattern| fit(words, pattern)?.first().copied())
}
