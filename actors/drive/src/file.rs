//! What a drive holds. Text is as the drive gave it: clean it with [`crate::text`] before showing or storing it.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::{FileId, FolderId, PartId, PartyId, Stamp};

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub id: FileId,
    pub name: String,
    pub folder: Option<FolderId>,
    pub size: Option<u64>,
    /// What a database keeps beside the file.
    pub row: Option<Box<Row>>,
    /// What a file system does. Absent, with `size`, in a listing of names only.
    pub disk: Option<OnDisk>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OnDisk {
    /// Nanoseconds since 1970.
    pub modified: i64,
    /// Unix permission bits, where the system has them.
    pub mode: Option<u16>,
    /// Differs once the file is edited or replaced, even if its size and time do not. `None` if it was saved so
    /// lately that the next save might not show.
    pub state: Option<std::num::NonZeroU32>,
}

/// Any user of the platform can edit these fields, so they are evidence and never proof.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub entity_type: Option<String>,
    pub entity_id: Option<String>,
    /// Empty where the platform has null.
    pub description: String,
    /// Trimmed and lower-cased.
    pub tags: Vec<String>,
    pub party: Option<PartyId>,
    pub party_name: Option<String>,
    pub from_name: Option<String>,
    pub from_email: Option<String>,
    pub content_hash: Option<String>,
    pub archived: bool,
    /// Trashed or purged.
    pub trashed: bool,
    /// The row belongs to an app that this seat cannot open. Its name is a placeholder and its text is gone.
    pub withheld: bool,
    pub can_delete: bool,
    pub created_at: Option<String>,
    pub updated_at: Option<String>,
    pub updated_by: Option<String>,
}

impl File {
    /// The precondition for moving the file as it is now.
    pub fn stamp(&self) -> Stamp {
        if let Some(OnDisk { modified, .. }) = self.disk {
            return Stamp::Disk { size: self.size.unwrap_or(0), modified };
        }
        let row = self.row.as_deref();
        Stamp::Row {
            description: row.map(|row| row.description.clone()).unwrap_or_default(),
            updated_at: row.and_then(|row| row.updated_at.clone()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub files: Vec<File>,
    /// What could not be read. An answer from such a listing must say so.
    pub gaps: Vec<Gap>,
    /// What is no document and so not in `files`: side files, lock files, links, devices.
    pub skipped: Vec<Gap>,
    pub notes: Notes,
}

/// What one reader has worked out from a listing, for the next. A copy of the listing, which may be changed, has none.
#[derive(Debug, Default)]
pub struct Notes {
    own: OnceLock<Arc<dyn Any + Send + Sync>>,
    earlier: Option<Arc<dyn Any + Send + Sync>>,
}

impl Notes {
    /// For a listing that is much like the one that has these notes.
    pub fn handed_on(&self) -> Self {
        Self { own: OnceLock::new(), earlier: self.own.get().or(self.earlier.as_ref()).cloned() }
    }

    /// It keeps only the first that is made. `make` is given any that were handed on, and must check what still holds.
    pub fn get_or_make<T: Any + Send + Sync>(&self, make: impl FnOnce(Option<&T>) -> T) -> Arc<T> {
        self.own.get().and_then(|kept| kept.clone().downcast().ok()).unwrap_or_else(|| {
            let made = Arc::new(make(self.earlier.as_deref().and_then(|earlier| earlier.downcast_ref())));
            self.own.get_or_init(|| made.clone()).clone().downcast().unwrap_or(made)
        })
    }
}

impl Clone for Notes {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Notes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub id: String,
    /// A few words, such as "permission denied" or "a symbolic link".
    pub why: String,
}

impl Gap {
    pub const LINK: &str = "a symbolic link";
    pub const PLACEHOLDER: &str = "it is only in the cloud; make it available offline";
}

#[derive(Clone, Debug, PartialEq)]
pub struct Folder {
    pub id: FolderId,
    pub name: String,
    pub parent: Option<FolderId>,
    pub archived: bool,
    /// Present where the id is a path.
    pub disk: Option<OnDisk>,
}

impl Folder {
    pub fn place(&self) -> Place {
        if self.disk.is_some() {
            return crate::path::place(self.id.as_str());
        }
        Place { id: self.id.clone(), name: crate::text::name(&self.name) }
    }
}

/// A folder as a plan names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub id: FolderId,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub id: PartId,
    pub code: String,
    pub name: Option<String>,
    /// The revision that a parts list releases, as written there.
    pub released: Option<String>,
}
