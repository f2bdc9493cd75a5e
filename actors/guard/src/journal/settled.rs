//! What the settled first part of a long journal adds up to, kept in the index so that only the rest is parsed.
//!
//! Invariant: it stands for that part only after the journal's own bytes have been hashed and found the same, and it
//! holds no step, so every move that is undone is read from the journal. Any damage has the journal read whole.
//! Held by `a_long_journal_answers_alike_with_its_summary_and_without`.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use drive::{FileId, RunId, Stamp};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skills::Filings;
use store::Store;
use supervision::Result;

use crate::Setup;
use crate::entry::Asked;
use crate::history::History;
use crate::journal::{self, Lines};

/// At least this much of the end is always parsed, and the summary moves on by no less.
const TAIL_BYTES: usize = 32 * 1024;
const BEGINS_A_RUN: &[u8] = b"\n{\"kind\":\"begin\"";

/// What a summary holds. That of a long journal's filings is large, and only planning needs it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Summary {
    Questions,
    WithFilings,
}

impl Summary {
    /// The number is the version of [`Settled`].
    fn note(self) -> &'static str {
        match self {
            Self::Questions => "settled journal 2",
            Self::WithFilings => "settled journal 2, with filings",
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Settled {
    length: u64,
    hash: String,
    latest: RunId,
    asked: Vec<Asked>,
    dismissed: HashMap<FileId, Stamp>,
    filings: Filings,
}

/// What has been added up so far, and the bytes that remain.
struct Resumed {
    history: History,
    hasher: blake3::Hasher,
    rest: Vec<u8>,
}

/// The history, perhaps without the steps of earlier runs. Its questions and unsettled steps are all there.
pub(crate) async fn lately(setup: &Setup) -> Result<History> {
    summed_up(setup, Summary::Questions).await
}

/// All that the journal says of where files came from, and what is unsettled.
pub(crate) async fn for_planning(setup: &Setup) -> Result<History> {
    summed_up(setup, Summary::WithFilings).await
}

async fn summed_up(setup: &Setup, summary: Summary) -> Result<History> {
    let (store, path) = (&setup.store, journal::path(&setup.store, &setup.journal));
    // A shorter journal has no summary, so the index need not be opened for it.
    let is_long = || store.disk.length(&path).is_ok_and(|bytes| bytes >= 2 * TAIL_BYTES as u64);
    let Some(index) = setup.index.as_ref().filter(|_| is_long()) else {
        return journal::read(store, &path);
    };
    let resumed = index.note(summary.note()).await.and_then(|note| Resumed::from_note(&note, store, &path));
    let sound =
        resumed.map(|it| it.finish(&path, summary)).transpose()?.filter(|(it, _)| it.damage.lines.is_empty());
    let (history, note) = match sound {
        Some(read) => read,
        None => {
            let rest = journal::bytes(store, &path)?;
            Resumed { history: History::default(), hasher: blake3::Hasher::new(), rest }
                .finish(&path, summary)?
        }
    };
    if let Some(note) = note {
        index.put_note(summary.note(), note.into()).await;
    }
    Ok(history)
}

/// The summary, with every step of these runs and of all later ones.
pub(super) async fn since(setup: &Setup, summary: Summary, runs: &[&RunId]) -> Result<History> {
    let history = summed_up(setup, summary).await?;
    if runs.iter().all(|run| history.covers(run)) {
        Ok(history)
    } else {
        journal::read(&setup.store, &history.damage.journal)
    }
}

impl Resumed {
    /// `None` unless the journal still starts with the very bytes that the note was made from.
    fn from_note(note: &[u8], store: &Store, path: &Path) -> Option<Self> {
        let Settled { length, hash, latest, asked, dismissed, filings } =
            serde_json::from_slice(note).ok()?;
        let (mut journal, mut hasher) = (store.disk.stream(path).ok()?, blake3::Hasher::new());
        hasher.update_reader(journal.by_ref().take(length)).ok()?;
        if hasher.finalize().to_hex().as_str() != hash {
            return None;
        }
        let mut rest = Vec::new();
        journal.read_to_end(&mut rest).ok()?;
        Some(Self { history: History::after(latest, asked, dismissed, filings), hasher, rest })
    }

    /// Also gives a new note, if enough more of the journal is settled.
    fn finish(mut self, path: &Path, summary: Summary) -> Result<(History, Option<Vec<u8>>)> {
        let before_tail = &self.rest[..self.rest.len().saturating_sub(TAIL_BYTES)];
        let cut = memchr::memmem::rfind(before_tail, BEGINS_A_RUN).filter(|at| *at >= TAIL_BYTES);
        let (first, tail) = self.rest.split_at(cut.map_or(0, |newline| newline + 1));
        let mut lines = Lines::after(self.history, path);
        lines.add(first)?;
        let history = &lines.history;
        let settled = cut.and_then(|_| history.settled_to(Timestamp::now())).map(|latest| Settled {
            hash: self.hasher.update(first).finalize().to_hex().to_string(),
            length: self.hasher.count(),
            latest: latest.clone(),
            asked: history.asked.values().cloned().collect(),
            dismissed: history.dismissed.clone(),
            filings: if summary == Summary::WithFilings { history.filings() } else { Filings::default() },
        });
        lines.add(tail)?;
        Ok((lines.history, settled.and_then(|settled| serde_json::to_vec(&settled).ok())))
    }
}
