//! A search for the words of a question, of which a document need not have every one.

use drive::query::MAX_TERMS;

use super::Match;

/// Endings that English adds to a word, the longest first. A term also finds the longer words that it starts.
const ENDINGS: [&str; 11] = ["ions", "ion", "ing", "ies", "ers", "er", "ed", "es", "s", "e", "y"];
const SHORTEST_STEM: usize = 4;
/// Where no file has every word, a match is kept if its words weigh this much of the best one's.
const SHARE_OF_THE_BEST: f64 = 0.6;
/// A word that somebody put in the name of a file or its folder tells this much more.
const IN_A_NAME: f64 = 1.5;

/// "calibrated invoices" gives "calibrat invoic".
pub(crate) fn stems(words: &str) -> String {
    let stem = |word: &'_ str| {
        let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic());
        let lower = word.to_ascii_lowercase();
        let mut stems = ENDINGS.iter().filter_map(|ending| lower.strip_suffix(ending));
        let short_plural = lower
            .strip_suffix('s')
            .filter(|one| is_plain && one.len() == SHORTEST_STEM - 1 && !one.ends_with('s'));
        stems
            .find(|stem| is_plain && stem.len() >= SHORTEST_STEM)
            .or(short_plural)
            .unwrap_or(word)
            .to_string()
    };
    Vec::from_iter(terms(words).map(stem)).join(" ")
}

/// As typed, one for each of the query's terms.
pub(super) fn terms(words: &str) -> impl Iterator<Item = &str> {
    words.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).take(MAX_TERMS)
}

/// Keeps the matches with the most telling words, and notes how far each falls short. A word tells more the fewer
/// of the `files` have it.
pub(super) fn keep_the_best(hits: &mut Vec<Match>, terms: usize, files: usize) {
    let having = |at: usize| hits.iter().filter(|hit| hit.has(at)).count();
    let weights = Vec::from_iter((0..terms).map(|at| (1.0 + files as f64 / having(at).max(1) as f64).ln()));
    let is_complete = |hit: &Match| (0..terms).all(|at| hit.has(at));
    if hits.iter().any(is_complete) {
        return hits.retain(is_complete);
    }
    let weight_of =
        |hit: &Match, at: usize| weights[at] * if hit.named & (1 << at) == 0 { 1.0 } else { IN_A_NAME };
    let weight = |hit: &Match| (0..terms).filter(|at| hit.has(*at)).map(|at| weight_of(hit, at)).sum::<f64>();
    let best = hits.iter().map(weight).fold(0.0, f64::max);
    hits.retain(|hit| weight(hit) >= best * SHARE_OF_THE_BEST);
    hits.iter_mut().for_each(|hit| hit.shortfall = ((best - weight(hit)) * 1000.0) as u32);
}
