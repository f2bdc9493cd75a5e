//! Where files of one family already are.

use std::cmp::Reverse;
use std::collections::HashMap;

use drive::{FileId, Folder, FolderId, Signal, path, text};

use super::clue::{Clue, MAX_GUESSES};
use crate::learn::has_years_of;

/// One stray file must not set an example.
const MIN_VOTERS: usize = 2;
/// A clear winner has this many times the votes of all other folders together.
const CLEAR_LEAD: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Votes<'a> {
    pub folder: &'a Folder,
    pub count: usize,
    pub example: &'a FileId,
}

/// Counted first and read afterwards: the ranking is made once, however many files consult it.
#[derive(Default)]
pub(super) struct Tally<'a> {
    votes: HashMap<&'a FolderId, Votes<'a>>,
    ranking: std::sync::OnceLock<Ranking<'a>>,
}

struct Ranking<'a> {
    best: Vec<Votes<'a>>,
    total: usize,
    /// Folders beside or inside the best one have votes too, as when people file by year or by supplier.
    subdivided: bool,
}

impl<'a> Tally<'a> {
    pub fn count(&mut self, folder: &'a Folder, example: &'a FileId) {
        self.votes.entry(&folder.id).or_insert(Votes { folder, count: 0, example }).count += 1;
    }

    fn ranking(&self) -> &Ranking<'a> {
        self.ranking.get_or_init(|| {
            let mut best: Vec<_> = self.votes.values().copied().collect();
            best.sort_by_key(|votes| (Reverse(votes.count), &votes.folder.id));
            let subdivided = best.split_first().is_some_and(|(top, rest)| {
                let top = top.folder.id.as_str();
                let around = Some(path::split(top).0).filter(|parent| *parent != path::ROOT).unwrap_or(top);
                rest.iter().any(|votes| path::split(votes.folder.id.as_str()).0 == around)
            });
            Ranking { total: best.iter().map(|votes| votes.count).sum(), subdivided, best }
        })
    }

    pub fn has(&self, folder: &Folder) -> bool {
        self.votes.contains_key(&folder.id)
    }

    pub fn is_unanimous(&self) -> bool {
        self.votes.len() == 1
    }

    /// The folder with more votes than any other.
    pub fn winner(&self) -> Option<Votes<'a>> {
        let (top, rest) = self.ranking().best.split_first()?;
        (top.count >= MIN_VOTERS && rest.first().is_none_or(|next| next.count < top.count)).then_some(*top)
    }

    /// A winner that can place a file called `name` with no other evidence. Being `usual` is worth one vote.
    pub fn clear_winner(&self, usual: Option<&Folder>, name: &str) -> Option<Votes<'a>> {
        let (top, ranking) = (self.winner()?, self.ranking());
        let is_usual = usual.is_some_and(|usual| usual.id == top.folder.id);
        let leads = top.count + usize::from(is_usual) >= CLEAR_LEAD * (ranking.total - top.count);
        let in_year = has_years_of(top.folder.id.as_str(), name);
        (leads && in_year && (is_usual || !ranking.subdivided)).then_some(top)
    }

    /// For a vote with no clear winner: where the files are, unless all are in the `usual` folder.
    pub fn split(&self, usual: Option<&Folder>) -> Option<Clue<'a>> {
        let best = self.ranking().best.iter().take(MAX_GUESSES);
        best.clone().find(|votes| usual.is_none_or(|usual| usual.id != votes.folder.id))?;
        let tell =
            |votes: &Votes| format!("{} has {}", votes.folder.place().name, text::count(votes.count, "file"));
        let detail = format!("{} like it", best.clone().map(tell).collect::<Vec<_>>().join(" and "));
        let guesses = best.map(|votes| votes.folder).collect();
        Some(Clue { guesses, ..Clue::new(Signal::SimilarFileInFolder, detail, None) })
    }
}
