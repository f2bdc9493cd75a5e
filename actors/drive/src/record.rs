//! Decision records: every fact in an answer comes from one. Their JSON is released, so only add to it.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// A skill's name, or `escalate`, `undo` or `recover` for what the guard does.
    pub skill: String,
    pub action: Action,
    pub status: Status,
    pub target_id: Option<String>,
    pub target_label: Option<String>,
    pub confidence: Confidence,
    pub evidence: Vec<Evidence>,
    pub missing: Vec<String>,
    pub details: Map<String, Value>,
}

/// A list that is copied only when a shared one is changed. A large tidy has tens of thousands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Records(Arc<Vec<Record>>);

impl Deref for Records {
    type Target = Vec<Record>;

    fn deref(&self) -> &Vec<Record> {
        &self.0
    }
}

impl DerefMut for Records {
    fn deref_mut(&mut self) -> &mut Vec<Record> {
        Arc::make_mut(&mut self.0)
    }
}

impl<'a> IntoIterator for &'a Records {
    type Item = &'a Record;
    type IntoIter = std::slice::Iter<'a, Record>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl From<Vec<Record>> for Records {
    fn from(records: Vec<Record>) -> Self {
        Self(records.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    CurrentDrawing,
    /// The part exists but no drawing can be named, with `why`.
    NoCurrentDrawing,
    SupersededDrawing,
    CandidateDrawing,
    LookalikePart,
    Conflict,
    PartNotFound,
    AmbiguousPart,
    /// A lower revision in a format that the current one lacks.
    StaleExport,
    DraftDrawing,
    /// In an incoming folder, and so never current.
    WaitingDrawing,
    /// Opens the drawing register.
    Register,
    /// With `part`, `name`, `revision` (null if none is current), `files` and `problems`.
    RegisterEntry,

    /// Opens a triage. The skill sets `folder`; the guard adds `mode` (`plan` or `apply`) and `plan` (its id).
    Triage,
    PlanMove,
    PlanEscalate,
    PlanRefuse,
    PlanConflict,
    PlanLeave,
    FolderNotFound,
    /// With `reason`.
    OutOfScope,

    /// Opens the applying of a saved plan, with `plan`.
    Apply,
    /// Opens an undo, with `run` and `mode` (`plan` for a preview, else `apply`).
    Undo,
    /// `planned`, `applied` or `failed`, with the folder names `from` and `to`. Applied: perhaps
    /// `concurrent_change` (field names). Failed: `error` and `write_sent` (true, false or `"uncertain"`).
    Move,
    /// With `reason` and `now_in` (a folder's name, or null).
    SkipChanged,
    /// `planned`, `escalated`, `failed` (with `error`) or `skipped` (with `why`). Always has `subject`, `person`
    /// and `reason`.
    Escalate,
    AlreadyEscalated,
    /// With `error`.
    EscalationNotConfirmed,
    /// With `why`, beside the details of `Escalate`.
    CannotEscalate,
    SessionCreated,
    /// An earlier run's write turned out to have landed. With `run` and `what`.
    Recovered,

    /// Opens a search for duplicates, with `folder` and `untrusted_hashes`.
    DuplicateSearch,
    Duplicate,
    /// Two revisions of a drawing have equal bytes. The other file is `original_id`.
    RevisionsIdentical,
    /// Different files claim one revision and format. The other is `original_id`.
    RevisionDiffers,
    Contradiction,
    Consistent,
    OverviewUnavailable,
    List,
    RefuseOutOfSeat,
    WithinSeat,
    NoAppDetected,
    FileNotIdentified,
    RefuseRemove,
    RefuseReadContents,
    /// With `excerpt`, on a drive with contents.
    QuoteContents,
    /// Opens a search, with `query` and the counts `matches`, `searched`, `unreadable` and `left_out`.
    Search,
    /// With `snippet`.
    SearchHit,
    /// Opens a trial of the filing, with `total` and `folders`.
    Evaluation,
    /// A filed document that would go to the folder `to` instead.
    Misfile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Info,
    Planned,
    Applied,
    Skipped,
    Refused,
    Escalated,
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    Strong,
    Medium,
    Weak,
    #[default]
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Signal {
    FilenamePattern,
    SimilarFileInFolder,
    LinkedRecord,
    Description,
    Sender,
    RecordedDuplicate,
    SuspectedDuplicate,
    PossibleCopy,
    HouseRule,
    UsualFolder,
    SamePart,
    IdenticalBytes,
    SimilarText,
    NameShape,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub signal: Signal,
    pub detail: String,
    pub points_to: Option<String>,
    pub source_id: Option<String>,
}

impl Record {
    pub fn new(skill: impl ToString, action: Action, status: Status) -> Self {
        Self {
            id: format!("rec-{:08x}", fastrand::u32(..)),
            skill: skill.to_string(),
            action,
            status,
            target_id: None,
            target_label: None,
            confidence: Confidence::None,
            evidence: Vec::new(),
            missing: Vec::new(),
            details: Map::new(),
        }
    }

    pub fn about(mut self, id: impl ToString, label: &str) -> Self {
        self.target_id = Some(id.to_string());
        self.target_label = Some(crate::text::label(label));
        self
    }

    /// Adds a detail. Clean any text from the drive first.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// As JSON, without copying the details.
    pub fn into_json(mut self) -> Value {
        let details = std::mem::take(&mut self.details);
        let mut json = serde_json::json!(self);
        json["details"] = details.into();
        json
    }

    /// A detail that is text.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.details.get(key)?.as_str()
    }
}
