//! Moves, and finding out what became of those that were cut short.
//!
//! Invariant: at every instant, and after a power cut at any instant, a file's bytes are whole under its
//! old name or its new one. Held by `no_fault_at_any_operation_loses_a_byte`.

mod batch;
mod check;
mod recover;
mod transfer;

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use drive::{Effect, FileId, Move, Outcome, Stamp, path, text};
use supervision::{Code, Error, Result};

pub use batch::write;
pub use recover::{finish, settle};

use crate::tree::Tree;
use crate::volume::{Kind, Meta, cause};
use crate::{path_of, side};

/// In nanoseconds, the steps in which file systems keep times: NTFS, SMB servers, exFAT, HFS+ and FAT.
const TIME_STEPS: [i64; 6] = [100, 1_000, 1_000_000, 10_000_000, 1_000_000_000, 2_000_000_000];

/// A move whose ids are known to lie inside the drive.
struct Step<'a> {
    tree: &'a Tree,
    plan: &'a Move,
    moved: FileId,
    source: PathBuf,
    target: PathBuf,
    size: u64,
    modified: i64,
}

impl<'a> Step<'a> {
    fn of(tree: &'a Tree, effect: &'a Effect) -> Result<Self> {
        match effect {
            Effect::Move(plan) => Self::new(tree, plan),
            _ => Err(bad_plan("A folder takes moves and nothing else.".into())),
        }
    }

    fn new(tree: &'a Tree, plan: &'a Move) -> Result<Self> {
        let (moved, terms, name) = (plan.moved_id(), &plan.terms, text::name(&plan.name));
        let Stamp::Disk { size, modified } = plan.expect else {
            return Err(bad_plan(format!("The move of {name} was planned for another kind of drive.")));
        };
        let source = path_of(&tree.root, plan.file.as_str())?;
        let target = path_of(&tree.root, moved.as_str())?;
        let above = |id: &FileId, folders: &[drive::FolderId]| {
            let parent = path::split(id.as_str()).0;
            folders
                .iter()
                .all(|folder| folder.as_str() != path::ROOT && path::is_within(parent, folder.as_str()))
        };
        if path::split(moved.as_str()).0 != plan.to.id.as_str()
            || !above(&moved, &terms.creates)
            || !above(&plan.file, &terms.removes)
        {
            return Err(bad_plan(format!("The move of {name} names a folder that is not on its way.")));
        }
        Ok(Self { tree, plan, moved, source, target, size, modified })
    }

    fn folders(&self) -> [&'a str; 2] {
        [path::split(self.plan.file.as_str()).0, self.plan.to.id.as_str()]
    }

    /// Short, so that it fits wherever the file's name does, and the same in both directions, so that the
    /// move's intent also finds the copy that was taking it back.
    fn temporary_name(&self) -> String {
        let (a, b) = (&self.plan.file, &self.moved);
        let digest = store::short_digest(format!("{}\0{}\0{}", a.min(b), a.max(b), self.modified));
        format!("{}{digest}", side::TEMPORARY)
    }

    /// Whether this is the planned file, before the move.
    fn is_source(&self, meta: &Meta) -> bool {
        self.is_copy(meta) && (meta.modified == self.modified || self.plan.terms.reverses)
    }

    /// Whether this is the planned file, on a disk that may have rounded its time.
    fn is_copy(&self, meta: &Meta) -> bool {
        let off = meta.modified.abs_diff(self.modified);
        let rounded = |step: &i64| meta.modified % step == 0 && off < step.unsigned_abs();
        meta.kind == Kind::File && meta.size == self.size && (off == 0 || TIME_STEPS.iter().any(rounded))
    }

    fn failure(&self, error: &io::Error) -> Error {
        let hint = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                "Free some space, then run the command again."
            }
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                "Get permission to change both folders, then run the command again."
            }
            _ => "Check the drive and its connection, then run the command again.",
        };
        let (file, to) = (text::label(self.plan.file.as_str()), path::place(self.plan.to.id.as_str()).name);
        Error::new(Code::MoveFailed, format!("{file} could not be moved to {to}: {}.", cause(error)), hint)
    }
}

fn bad_plan(message: String) -> Error {
    Error::new(Code::BadPlan, message, "Make a new plan on this drive.")
}

fn skipped(reason: impl Into<String>) -> Outcome {
    Outcome::Skipped { reason: reason.into(), now_in: None }
}

fn has_landed(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Landed { .. })
}

/// Removes those of the folders that are empty, innermost first. One that will not go does no harm.
fn prune<'a>(tree: &Tree, folders: impl IntoIterator<Item = &'a str>) {
    let folders: std::collections::BTreeSet<_> = folders.into_iter().collect();
    for folder in folders.into_iter().rev() {
        let _ = tree.enter(folder).and_then(|path| {
            tree.volume.remove_folder(&path)?;
            tree.sync(path::split(folder).0)
        });
    }
}
