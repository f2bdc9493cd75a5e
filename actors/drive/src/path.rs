//! Ids on a folder drive: `/`-separated paths below the root, which is `.`.
//!
//! A name that is not Unicode keeps its bytes as escapes that start with U+FFFD; the folder drive makes and
//! reads those, and everything else treats them as text.

use crate::{FileId, FolderId, Place};

pub const ROOT: &str = ".";

pub fn join(folder: &FolderId, name: &str) -> String {
    if folder.as_str() == ROOT { name.into() } else { format!("{folder}/{name}") }
}

/// The folder and the name.
pub fn split(id: &str) -> (&str, &str) {
    id.rsplit_once('/').unwrap_or((ROOT, id))
}

/// Whether `id` is `folder` or lies below it.
pub fn is_within(id: &str, folder: &str) -> bool {
    folder == ROOT || id.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn place(folder: &str) -> Place {
    let name = if folder == ROOT { "the top folder".into() } else { crate::text::label(folder) };
    Place { id: folder.into(), name }
}

pub fn place_of(file: &FileId) -> Place {
    place(split(file.as_str()).0)
}
