//! What is sent out, who holds it, and how two revisions differ.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::comparison::Comparison;
use crate::{FileId, Stamp};

/// Opens a pack. A `packed` or a `pack_doubt` follows for each line of the list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pack {
    /// Where the zip is. `None` if none was made.
    pub out: Option<String>,
    pub to: Option<String>,
}

/// One part with every current file of it. It is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    pub part: String,
    pub name: Option<String>,
    pub revision: Option<String>,
    pub files: Vec<PackedFile>,
    /// What whoever sends it must know. It is not on the cover.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedFile {
    pub file: FileId,
    /// As it was when it was named.
    pub stamp: Stamp,
    /// Empty until it is in the zip.
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    /// As the list has it.
    pub part: String,
    /// A few words for the cover, which name no file.
    pub brief: String,
    /// Sentences for whoever sends it.
    pub why: Vec<String>,
}

/// A pack that went to somebody. It is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sent {
    pub id: String,
    pub at: Timestamp,
    pub by: Option<String>,
    pub to: String,
    pub parts: Vec<Packed>,
}

/// Opens the answer to `holders`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holders {
    pub part: Option<String>,
    pub only_stale: bool,
    /// Only what was sent to these, joined by commas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_to: Option<String>,
    /// The records of packs that could not be read, in sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
}

/// The last that somebody was sent of a part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    pub who: String,
    pub part: String,
    pub revision: Option<String>,
    pub files: Vec<FileId>,
    pub sent_at: Timestamp,
    pub sent_by: Option<String>,
    pub standing: Holding,
    pub current_revision: Option<String>,
    pub current_files: Vec<FileId>,
}

/// The most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holding {
    /// Another revision is current.
    Superseded,
    /// The revision is the same, or there is none, and the current files are not those that were sent.
    Changed,
    /// No drawing of the part can be named now.
    Unconfirmed,
    Current,
}

/// What a move puts in use. It is stored with the move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub part: String,
    pub revision: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub part: String,
    pub from: String,
    pub to: String,
    /// The sheets refer to these by their places.
    pub from_files: Vec<FileId>,
    pub to_files: Vec<FileId>,
    #[serde(flatten)]
    pub comparison: Comparison,
}
