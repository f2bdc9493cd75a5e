//! What a drive's journal says, for people who only look. It waits for no run and adds no line.

use std::collections::HashMap;
use std::path::PathBuf;

use drive::record::sending::Release;
use drive::{FileId, RunId, text};
use jiff::Timestamp;
use serde::Serialize;
use store::Store;
use supervision::{Error, Result};

use crate::history::{Dismissal, Step};
use crate::{Asked, Author, Setup, journal, lock};

#[derive(Clone, Debug)]
pub struct Activity {
    /// It need not exist yet.
    pub journal: PathBuf,
    /// Oldest first.
    pub moves: Vec<Filed>,
    /// Writes whose outcome is unknown. While `locked`, they may simply be under way.
    pub unsettled: usize,
    /// A run is writing now.
    pub locked: bool,
    /// Names the lines that cannot be read, if there are any.
    pub damage: Option<Error>,
    /// The latest question about each path, whether or not its file is still there.
    pub asked: Vec<Asked>,
    /// The same of those that people have dismissed.
    pub dismissed: Vec<Asked>,
    /// Oldest first.
    pub dismissals: Vec<Dismissal>,
}

/// A move that landed. The move that takes it back is not listed: it sets `undone`.
#[derive(Clone, Debug, Serialize)]
pub struct Filed {
    pub at: Timestamp,
    pub run: RunId,
    /// `person`, `model` or `mcp:<client>`.
    pub caller: String,
    /// A person chose the folder. Otherwise the agent or a client did, whoever started the run.
    pub by_person: bool,
    /// The file's id before the move.
    pub file: FileId,
    /// Its id after the move.
    pub moved_to: FileId,
    pub name: String,
    pub new_name: Option<String>,
    pub from: String,
    pub to: String,
    pub undone: bool,
    #[serde(flatten)]
    pub author: Author,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<Box<Release>>,
    #[serde(skip)]
    pub undone_by: Option<(Timestamp, Author)>,
    /// It goes back only with others, as in a release.
    #[serde(skip)]
    pub is_of_a_set: bool,
}

impl Activity {
    pub fn journal_of(store: &Store, drive: &str) -> PathBuf {
        journal::path(store, drive)
    }

    /// `drive` is the name that plans know the drive by.
    pub fn read(store: &Store, drive: &str) -> Result<Self> {
        let path = journal::path(store, drive);
        let history = journal::read(store, &path)?;
        let author = |step: &Step| history.authors.get(&step.key.run).cloned().unwrap_or_default();
        let undone: HashMap<_, _> =
            history.landed().filter_map(|step| Some((step.undoes.as_ref()?, step))).collect();
        let filed = history.landed().filter(|step| step.undoes.is_none()).filter_map(|step| {
            let moved = step.as_move()?;
            Some(Filed {
                at: step.at,
                run: step.key.run.clone(),
                caller: history.callers.get(&step.key.run).cloned().unwrap_or_default(),
                by_person: moved.terms.by_person,
                file: moved.file.clone(),
                new_name: moved.terms.new_name.as_deref().map(text::label),
                moved_to: moved.moved_id(),
                name: text::label(&moved.name),
                from: moved.from.name.clone(),
                to: moved.to.name.clone(),
                undone: undone.contains_key(&step.key),
                author: author(step),
                release: moved.terms.release.clone(),
                undone_by: undone.get(&step.key).map(|undo| (undo.at, author(undo))),
                is_of_a_set: moved.terms.set.is_some(),
            })
        });
        Ok(Self {
            moves: filed.collect(),
            unsettled: history.open().len(),
            locked: store.disk.is_locked(&lock::beside(&path)),
            damage: history.damage.error(store),
            journal: path,
            asked: history.asked.into_values().collect(),
            dismissed: history.closed.into_values().collect(),
            dismissals: history.dismissals,
        })
    }
}

/// As [`Activity`] without the moves, so that a long journal need not be parsed whole.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Those in our own inbox.
    pub open_questions: usize,
    pub unsettled: usize,
    pub locked: bool,
    pub damage: Option<Error>,
}

impl Outline {
    pub(crate) async fn read(setup: &Setup) -> Result<Self> {
        let history = journal::lately(setup).await?;
        Ok(Self {
            open_questions: crate::inbox::open(&setup.reader, &history).await?.len(),
            unsettled: history.open().len(),
            locked: setup.store.disk.is_locked(&lock::beside(&history.damage.journal)),
            damage: history.damage.error(&setup.store),
        })
    }
}
