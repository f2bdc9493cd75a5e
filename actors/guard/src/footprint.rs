//! Which drives have a history, and the files by which each can be recognised.

use std::collections::BTreeSet;

use drive::{FileId, Stamp};
use store::{Store, storage_error};
use supervision::Result;

use crate::journal;

/// The name of every drive that has a journal.
pub fn drives(store: &Store) -> Result<Vec<String>> {
    let folder = store.journals();
    let paths =
        store.disk.list(&folder).map_err(|cause| storage_error("list the journals in", &folder, &cause))?;
    let journals = paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    Ok(journals.filter_map(|path| journal::drive_of(store, path)).collect())
}

/// The files that a history expects on its drive, by which the drive can be recognised.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// Where moves that can be undone have left files, and the files that people dismissed. Oldest first.
    pub decided: Vec<(FileId, Stamp)>,
    /// The files of questions. The next tidy would ask them again.
    pub asked: Vec<(FileId, Stamp)>,
    /// The top folders that those moves left and entered.
    pub folders: BTreeSet<String>,
    /// Whether the journal holds anything at all.
    pub exists: bool,
}

impl Footprint {
    pub fn read(store: &Store, drive: &str) -> Result<Self> {
        let history = journal::read(store, &journal::path(store, drive))?;
        let dismissed = history.dismissed.iter().map(|(file, stamp)| (file.clone(), stamp.clone()));
        let moves = Vec::from_iter(history.undoable().into_iter().filter_map(|step| step.as_move()));
        let ends = moves.iter().flat_map(|step| [step.file.clone(), step.moved_id()]);
        let asked = history
            .asked
            .iter()
            .filter_map(|(file, asked)| Some((file.clone(), asked.question.ticket.as_ref()?.stamp.clone())));
        Ok(Self {
            decided: dismissed
                .chain(moves.iter().map(|step| (step.moved_id(), step.expect.clone())))
                .collect(),
            asked: asked.collect(),
            folders: ends.filter_map(|id| Some(id.as_str().split_once('/')?.0.into())).collect(),
            exists: !history.callers.is_empty() || !history.damage.lines.is_empty(),
        })
    }
}
