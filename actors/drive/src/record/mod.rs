//! Decision records: every fact in an answer comes from one.
//!
//! Invariant: their JSON is released and lies in old logs, so a key is only ever added, and a new one has a
//! default. Held by the snapshots in tests/cli and by `stored_records_are_read_whole`.
//!
//! Text from a drive is cleaned before it goes into a record. Ids stay as the drive gave them.

pub mod drawing;
pub mod filing;
pub mod page;
pub mod report;
pub mod sending;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// A skill's name, or `escalate`, `undo` or `recover` for what the guard does.
    pub skill: String,
    #[serde(flatten)]
    pub fact: Fact,
    pub status: Status,
    pub target_id: Option<String>,
    pub target_label: Option<String>,
    pub confidence: Confidence,
    pub evidence: Vec<Evidence>,
    pub missing: Vec<String>,
}

impl Record {
    pub fn new(skill: impl ToString, status: Status, fact: Fact) -> Self {
        Self {
            id: format!("rec-{:08x}", fastrand::u32(..)),
            skill: skill.to_string(),
            fact,
            status,
            target_id: None,
            target_label: None,
            confidence: Confidence::None,
            evidence: Vec::new(),
            missing: Vec::new(),
        }
    }

    pub fn about(mut self, id: impl ToString, label: &str) -> Self {
        self.target_id = Some(id.to_string());
        self.target_label = Some(crate::text::label(label));
        self
    }

    pub fn action(&self) -> Action {
        Action::from(&self.fact)
    }
}

/// What a record says. In JSON the variant is its `action`, and the fields are its `details`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(tag = "action", content = "details", rename_all = "snake_case")]
#[strum_discriminants(name(Action), derive(Hash, Serialize, Deserialize, strum::Display))]
#[strum_discriminants(serde(rename_all = "snake_case"), strum(serialize_all = "snake_case"))]
pub enum Fact {
    CurrentDrawing(drawing::Current),
    /// The part exists, but no drawing of it can be named.
    NoCurrentDrawing(drawing::NoCurrent),
    PartNotFound(drawing::NotFound),
    AmbiguousPart(drawing::Namesakes),
    SupersededDrawing(drawing::Drawing),
    CandidateDrawing(drawing::Drawing),
    /// A lower revision in a format that the current one lacks.
    StaleExport(drawing::Drawing),
    DraftDrawing(drawing::Drawing),
    /// In an incoming folder, and so never current.
    WaitingDrawing(drawing::Drawing),
    /// It bears the part's code, and is neither current nor out of date: a model, a picture or a paper.
    RelatedFile(drawing::Drawing),
    TitleBlockDiffers(drawing::Differs),
    /// It looks like a drawing, and was given to no part.
    UnreadDrawing {
        why: String,
    },
    LookalikePart(drawing::Lookalike),
    Conflict(drawing::Conflict),
    Register(drawing::Register),
    RegisterEntry(drawing::RegisterEntry),

    Pack(sending::Pack),
    Packed(sending::Packed),
    PackDoubt(sending::Doubt),
    Holders(sending::Holders),
    /// Also in a release, for each who holds what it replaces.
    Holder(sending::Holder),
    Comparison(sending::Compared),

    Triage(filing::Triage),
    PlanMove(filing::Filed),
    PlanEscalate(filing::Kept),
    PlanRefuse(filing::Kept),
    PlanConflict(filing::Kept),
    PlanLeave(filing::Kept),
    OutOfScope(filing::OutOfScope),
    Apply(filing::Offer),
    Undo(filing::Undo),
    /// Its status is `planned`, `applied` or `failed`.
    Move(filing::Moved),
    SkipChanged(filing::Skipped),
    /// Its status is `planned`, `escalated`, `failed` or `skipped`.
    Escalate(filing::Asking),
    AlreadyEscalated(filing::Asking),
    EscalationNotConfirmed(filing::Asking),
    CannotEscalate(filing::Asking),
    SessionCreated {
        session_id: Option<String>,
    },
    /// An earlier run's write turned out to have landed.
    Recovered(filing::Recovered),

    FolderNotFound(report::FolderNotFound),
    DuplicateSearch(report::DuplicateSearch),
    Duplicate(report::Pair),
    /// Two revisions of a drawing have equal bytes.
    RevisionsIdentical(report::Pair),
    /// Different files claim one revision and format.
    RevisionDiffers(report::Pair),
    Contradiction(report::Overview),
    Consistent(report::Overview),
    OverviewUnavailable(report::Overview),
    List(report::List),
    RefuseOutOfSeat(report::Access),
    WithinSeat(report::Access),
    NoAppDetected(report::Access),
    FileNotIdentified(report::NotIdentified),
    RefuseRemove(report::NotRemoved),
    RefuseReadContents(report::Contents),
    QuoteContents(report::Contents),
    Document(report::Shown),
    TitleBlock(crate::TitleBlock),
    PastMove(report::PastMove),
    /// Opens a list of `past_move` records, newest first.
    Activity(report::Activity),
    /// Opens a list of `open_question` records.
    Questions(report::Questions),
    OpenQuestion(report::OpenQuestion),
    /// Ends an answer that is given in parts.
    Page(page::Page),
    Search(report::Search),
    SearchHit {
        /// Empty if only its name matches.
        snippet: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mark: Option<report::Mark>,
    },
    Evaluation(report::Evaluation),
    /// A filed document that would go to this folder instead.
    Misfile {
        to: String,
    },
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
