//! Which files a run may touch. It comes from flags and settings, never from a model or the drive.

use std::collections::BTreeSet;

use crate::path::is_within;
use crate::text::fold;
use crate::{FileId, Place};

#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    /// Incoming, and any folder that a person named: by name or by id. A path covers what lies below it.
    pub folders: Vec<String>,
    /// A business profile's `write_ids`. It narrows the scope and never widens it.
    pub ids: Option<BTreeSet<FileId>>,
}

impl Scope {
    /// Why `file`, which lies in `folder`, may not be touched. `None` means that it may.
    pub fn excludes(&self, file: &FileId, folder: &Place) -> Option<String> {
        let name = fold(&folder.name);
        let id = fold(folder.id.as_str());
        if !self.folders.iter().map(|named| fold(named)).any(|named| named == name || is_within(&id, &named))
        {
            return Some(format!("this run may only file from {}", self.folders.join(", ")));
        }
        self.excludes_id(file)
    }

    pub fn excludes_id(&self, file: &FileId) -> Option<String> {
        self.ids
            .as_ref()
            .filter(|ids| !ids.contains(file))
            .map(|_| "it is not among this business's write_ids".into())
    }
}
