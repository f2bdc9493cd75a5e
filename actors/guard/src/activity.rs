//! What a drive's journal says, for people who only look. It waits for no run and adds no line.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::PathBuf;

use drive::{FileId, RunId, text};
use jiff::Timestamp;
use serde::Serialize;
use store::Store;
use supervision::Result;

use crate::journal;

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
}

/// A move that landed. The move that takes it back is not listed: it sets `undone`.
#[derive(Clone, Debug, Serialize)]
pub struct Filed {
    pub at: Timestamp,
    pub run: RunId,
    /// `person`, `model` or `mcp:<client>`.
    pub caller: String,
    /// The file's id before the move.
    pub file: FileId,
    /// Its id after the move.
    pub moved_to: FileId,
    pub name: String,
    pub from: String,
    pub to: String,
    pub undone: bool,
}

impl Activity {
    /// `drive` is the name that plans know the drive by.
    pub fn read(store: &Store, drive: &str) -> Result<Self> {
        let path = journal::path(store, drive);
        let history = journal::read(store, &path)?;
        let undone: HashSet<_> = history.landed().flat_map(|step| &step.undoes).collect();
        let filed = history.landed().filter(|step| step.undoes.is_none()).filter_map(|step| {
            let moved = step.as_move()?;
            Some(Filed {
                at: step.at,
                run: step.key.run.clone(),
                caller: history.callers.get(&step.key.run).cloned().unwrap_or_default(),
                file: moved.file.clone(),
                moved_to: moved.moved_id(),
                name: text::label(&moved.name),
                from: moved.from.name.clone(),
                to: moved.to.name.clone(),
                undone: undone.contains(&step.key),
            })
        });
        // Trying a lock makes its file, so one that is not there is left alone.
        let lock = crate::lock::beside(&path);
        let locked = !store.disk.read(&lock).is_err_and(|cause| cause.kind() == ErrorKind::NotFound)
            && store.disk.try_lock(&lock).is_ok_and(|lock| lock.is_none());
        Ok(Self { moves: filed.collect(), unsettled: history.open().len(), locked, journal: path })
    }
}
