//! The skills. Each reads the drive, decides in a pure function and returns records. None writes.

mod access;
mod activity;
mod actor;
mod arguments;
mod copies;
mod drawing;
mod duplicates;
mod facts;
mod find;
mod identical;
mod inventory;
mod issues;
mod learn;
mod look_up;
mod naming;
mod one_file;
mod paths;
mod request;
mod rules;
mod search;
mod sending;
mod shared;
mod show;
mod skill;
mod ties;
mod tree;
mod triage;

use std::collections::{HashMap, HashSet};

use drive::{Escalation, FileId, FolderId, Move, Record, RunId, Scope, Stamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use access::app_in;
pub use actor::Skills;
pub use naming::{Naming, naming};
pub use paths::{below_root, has_folder};
pub use request::{Paging, Parts, Placement, Request, Wanted};
pub use rules::Rules;
pub use search::{Coverage, read_ahead};
pub use sending::{Packs, last_sent};
pub use skill::Skill;
pub use ties::ties;

/// What a skill knows of the run that calls it.
#[derive(Clone, Debug)]
pub struct Context {
    /// The user's own words, which a model cannot reword.
    pub question: String,
    pub scope: Scope,
    pub today: jiff::civil::Date,
    /// A person has denied the caller the files' contents.
    pub may_not_quote: bool,
    /// Filled in for the skills that file.
    pub past: Past,
}

/// What the journal of a folder drive knows, since a file there carries no note of ours.
#[derive(Clone, Debug, Default)]
pub struct Past {
    pub filings: Filings,
    /// Files that a person told us to stop asking about.
    pub dismissed: HashMap<FileId, Stamp>,
    /// Oldest first. Filled in only for the skills that tell of them.
    pub moves: Vec<Landed>,
    /// Filled in only for holders and a release.
    pub packs: Packs,
}

/// What the moves on a disk add up to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Filings {
    /// Where files lie that we filed and no person has confirmed. They are no evidence.
    pub filed: HashSet<FileId>,
    /// Folders that we set out to make for a house rule or a series. They are no evidence until a person files there.
    pub made: HashSet<FolderId>,
    /// Each place that we moved a file from, with where it went and its stamp. The same file in that
    /// place again was brought back, by an undo or by hand.
    pub moved_from: HashMap<FileId, Vec<(FileId, Stamp)>>,
}

/// A move that the drive confirmed.
#[derive(Clone, Debug)]
pub struct Landed {
    pub at: jiff::Timestamp,
    pub run: RunId,
    pub step: Move,
    pub person: Option<String>,
}

/// What a skill decided. Moves and escalations are proposals: only the guard acts on them.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub records: Vec<Record>,
    /// The same facts, shaped for a program.
    pub result: Map<String, Value>,
    pub moves: Vec<Move>,
    pub escalations: Vec<Escalation>,
    /// Why a request to write is refused, where the records show the cause.
    pub refusal: Option<supervision::Error>,
    /// Where the skill itself gave only part of its answer.
    pub page: Option<drive::record::page::Page>,
    /// A PNG.
    pub picture: Option<std::sync::Arc<[u8]>>,
}

impl Finding {
    fn new(records: Vec<Record>, result: impl Serialize) -> Self {
        let result =
            if let Ok(Value::Object(result)) = serde_json::to_value(result) { result } else { Map::new() };
        Self { records, result, ..Self::default() }
    }
}
