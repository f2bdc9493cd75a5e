//! Documents by what they say. A hit has every word, and BM25 ranks the hits.

use drive::{Action, File, Listing, Reader, Record, Status, text};
use serde_json::json;
use supervision::{Code, Error, Result};

use crate::learn::{self, words};
use crate::{Finding, Skill};

/// The most files that one search reads: each folder's newest.
const MAX_SEARCHED: usize = 50_000;
const MAX_WORDS: usize = 16;
const MAX_HITS: usize = 20;
const SNIPPET_BEFORE: usize = 50;
const SNIPPET: usize = 160;
/// BM25's usual constants, and a typical document's length in bytes.
const K1: f32 = 1.2;
const B: f32 = 0.75;
const USUAL_LENGTH: f32 = 4000.0;

/// What one text has of the query.
struct Match {
    /// For each word, how often it occurs, levelled off and allowing for the text's length.
    weights: Vec<f32>,
    has_phrase: bool,
    /// Only if it has every word.
    snippet: Option<String>,
}

/// Text as it is searched: its words in lower case, each after one space.
fn plain(text: &str) -> String {
    words(&text::fold(text)).flat_map(|word| [" ", word]).collect()
}

/// A word also finds those that it starts. One with a digit is a code, and must match whole.
fn occurrences(plain: &str, word: &str) -> usize {
    let unspaced = word.contains(|c| matches!(c, '\u{3040}'..='\u{9fff}'));
    let is_code = word.ends_with(|c: char| c.is_ascii_digit());
    let is_whole =
        |at: usize| plain.get(at + word.len()..).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    let word = if unspaced { word.trim_start() } else { word };
    plain.match_indices(word).filter(|(at, _)| unspaced || !is_code || is_whole(*at)).count()
}

impl Match {
    fn new(text: &str, query: &[String]) -> Self {
        let (all, phrase) = (plain(text), query.concat());
        let length = K1 * (1.0 - B + B * all.len() as f32 / USUAL_LENGTH);
        let counts = query.iter().map(|word| occurrences(&all, word) as f32);
        let weights: Vec<_> = counts.map(|count| count / (count + length)).collect();
        let snippet = weights.iter().all(|weight| *weight > 0.0).then(|| snippet(text, query));
        Self { has_phrase: occurrences(&all, &phrase) > 0, weights, snippet }
    }
}

/// From the first line that has most of the words, starting shortly before the first of them.
fn snippet(text: &str, query: &[String]) -> String {
    let has = |piece: &str| {
        let piece = plain(piece);
        query.iter().filter(|word| occurrences(&piece, word) > 0).count()
    };
    let pieces: Vec<_> =
        text.lines().rev().max_by_key(|line| has(line)).unwrap_or_default().split(' ').collect();
    let first = pieces.iter().position(|piece| has(piece) > 0).unwrap_or(0);
    let mut room = SNIPPET_BEFORE;
    let fits = |piece: &&&str| room.checked_sub(piece.len() + 1).map(|left| room = left).is_some();
    let start = first - pieces.iter().take(first).rev().take_while(fits).count();
    let rest = pieces.get(start..).unwrap_or_default().join(" ");
    text::line(&format!("{}{rest}", if start > 0 { "…" } else { "" }), SNIPPET)
}

pub(crate) async fn search(reader: &Reader, listing: &Listing, query: &str) -> Result<Finding> {
    // "BRK-1040" is one word, however the document separates its parts.
    let wanted: Vec<_> = query.split_whitespace().map(plain).filter(|word| !word.is_empty()).collect();
    if !(1..=MAX_WORDS).contains(&wanted.len()) {
        let message = format!("A search has from 1 to {MAX_WORDS} words.");
        return Err(Error::new(Code::BadArguments, message, "Give a few words that the document contains."));
    }
    let files = learn::balanced(listing.files.iter(), MAX_SEARCHED);
    let read = learn::read(reader, &files, learn::MAX_SCANS, &|text| Match::new(text, &wanted)).await?;
    Ok(report(query, listing, &files, &read).with_gaps(listing))
}

fn report(query: &str, listing: &Listing, files: &[&File], read: &[learn::Read<Match>]) -> Finding {
    let texts = || read.iter().flatten();
    let searched = texts().count();
    let rarity = |at: usize| {
        let holders = texts().filter(|text| text.weights.get(at).is_some_and(|weight| *weight > 0.0)).count();
        (1.0 + searched as f32 / holders.max(1) as f32).ln()
    };
    let rarities: Vec<_> = (0..MAX_WORDS).map(rarity).collect();
    let mut hits = Vec::new();
    for (file, found) in files.iter().zip(read) {
        if let Ok(Match { weights, has_phrase, snippet: Some(snippet) }) = found {
            let score: f32 = weights.iter().zip(&rarities).map(|(weight, rarity)| weight * rarity).sum();
            hits.push((*has_phrase, score, file, snippet));
        }
    }
    hits.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(a.2.id.cmp(&b.2.id)));
    let (unreadable, left_out) = (files.len() - searched, listing.files.len() - files.len());
    let record = |action| Record::new(Skill::SearchFiles, action, Status::Info);
    let head = record(Action::Search)
        .with("query", text::label(query))
        .with("matches", hits.len())
        .with("searched", searched)
        .with("unreadable", unreadable)
        .with("left_out", left_out);
    let shown = || hits.iter().take(MAX_HITS).map(|&(_, _, file, snippet)| (file, snippet));
    let records = shown().map(|(file, snippet)| {
        record(Action::SearchHit).about(&file.id, &file.name).with("snippet", snippet)
    });
    let listed: Vec<_> = shown().map(|(file, snippet)| json!({"id": file.id, "snippet": snippet})).collect();
    let result = json!({"files": listed, "matches": hits.len(), "unreadable": unreadable});
    Finding::new([head].into_iter().chain(records).collect(), result)
}
