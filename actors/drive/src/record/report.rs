//! What the skills that only report or decline say. `gaps` is what could not be read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Document, FileId, Gap, RunId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderNotFound {
    pub folder: String,
    /// Several folders have the name.
    pub shared: bool,
    /// Those that could be named instead, joined by commas.
    pub folders: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DuplicateSearch {
    pub folder: Option<String>,
    #[serde(flatten)]
    pub compared: Compared,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Compared {
    Bytes {
        wasted_bytes: u64,
    },
    /// Names, sizes and recorded hashes. One that is recorded on files which plainly differ is untrusted.
    Rows {
        untrusted_hashes: usize,
    },
}

/// The file that the record is about, and the `original` that it was compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub folder: String,
    pub original_id: FileId,
    pub original: String,
    pub original_folder: String,
    pub basis: String,
    /// Of a copy that was compared byte for byte.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size_bytes: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    #[serde(flatten)]
    pub totals: Totals,
    /// Why the drive's own total could not be read.
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub records_total: usize,
    pub in_folders: usize,
    pub by_folder: BTreeMap<String, usize>,
    /// What the drive's own summary screen says.
    pub overview_total: Option<u64>,
    /// The files that belong to the Drive app itself.
    pub entity_type_drive: usize,
    /// Side files and links, on a drive that can have them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct List {
    #[serde(flatten)]
    pub counts: ListCounts,
    /// Completes "Only files …".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// By folder, then by name.
    pub files: Vec<ListedFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListCounts {
    pub shown: usize,
    pub withheld: usize,
    pub by_folder: BTreeMap<String, usize>,
    pub withheld_by_type: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedFile {
    pub id: FileId,
    pub filename: String,
    pub folder: String,
    /// Such as "archived".
    pub state: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Access {
    pub app: Option<String>,
    /// `None` on a drive without logins.
    pub allowed_apps: Option<Vec<String>>,
    /// On such a drive, the folders that this account cannot open.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotIdentified {
    pub asked: String,
    pub candidates: Vec<Candidate>,
    /// Files of that name that we moved, and that are no longer where we left them. Newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<Gone>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gone {
    /// Our last move of it.
    pub moved: PastMove,
    /// The files that have its size and time now.
    pub alike: Vec<FileId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub id: FileId,
    pub filename: String,
    pub folder: String,
    pub size_bytes: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotRemoved {
    pub folder: String,
    /// Whether this seat may, on a drive with logins.
    pub can_delete: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub folder: String,
    /// Among the files that were meant. The one at 0 opens the answer.
    pub position: usize,
    pub withheld: bool,
    /// Absent if it is withheld.
    #[serde(flatten)]
    pub text: Option<Text>,
    /// On the last page. Each completes "It was read in part: …".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Text {
    Quoted {
        excerpt: String,
    },
    Unread {
        why: String,
    },
    /// All there is on a drive that stores no contents.
    OnRecord {
        description: String,
        tags: String,
        uploader: Option<String>,
    },
}

/// Opens the answer to `show`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    #[serde(flatten)]
    pub document: Document,
    pub size_bytes: Option<u64>,
    /// Completes "Its title block was not checked: …". Without it, a `title_block` record follows.
    pub title_block_unread: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

/// A move that an earlier run made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastMove {
    /// RFC 3339, in the local zone.
    pub at: String,
    pub run: RunId,
    pub from: FileId,
    pub to: FileId,
    /// It took an earlier move back.
    pub undo: bool,
    /// The file that is there now has another size or time than the one that was moved.
    pub changed_since: bool,
    /// Who started the run, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<Box<super::sending::Release>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub moves: usize,
    /// The first day that was asked about.
    pub since: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Questions {
    pub open: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenQuestion {
    pub reason: String,
    pub asked_at: jiff::Timestamp,
    /// The question is whether to release a new revision.
    pub release: bool,
    /// The likeliest folders, best first.
    pub guesses: Vec<String>,
    pub new_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub query: String,
    /// In a search for most of the words, those that the best match lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacking: Vec<String>,
    /// A person has denied the caller the files' contents, so no hit has a snippet.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unquoted: bool,
    /// Completes "Only files …".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    pub matches: usize,
    /// The files with text.
    pub searched: usize,
    pub unreadable: usize,
    /// Only old logs have any: the first release searched part of a large drive.
    pub left_out: usize,
    #[serde(default)]
    pub read_in_part: usize,
    /// The first few of the unreadable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Gap>,
    /// The first few of those read in part.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_part: Vec<Gap>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

/// Whether a search's hit is to be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Current,
    Superseded,
}

/// Opens a trial of the filing on the filed documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub without_names: bool,
    pub total: Score,
    pub folders: Vec<FolderScore>,
    /// How many it would ask about, by why.
    #[serde(default)]
    pub causes: BTreeMap<Cause, usize>,
    /// How many were tried, if that is not all.
    pub limited_to: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

/// Why a document would be a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Unreadable,
    LittleText,
    UnlikeAny,
    FewExamples,
    WeakLikeness,
    RivalFolders,
    Sender,
    OtherKind,
    Date,
    MixedContents,
    SentAgain,
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderScore {
    pub folder: String,
    pub counts: Score,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub documents: usize,
    pub right: usize,
    pub asked: usize,
    pub misfiled: usize,
    /// Those of the asked that have no text.
    pub unreadable: usize,
}
