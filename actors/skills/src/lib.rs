//! The skills. Each reads the drive, decides in a pure function and returns records. None writes.

mod access;
mod actor;
pub mod answer;
mod census;
mod drawing;
mod duplicates;
mod identical;
mod learn;
mod lookup;
pub mod names;
mod one_file;
mod request;
mod revision;
mod rules;
mod search;
mod ties;
mod tree;
mod triage;

use std::collections::{HashMap, HashSet};

use drive::{Escalation, FileId, FolderId, Move, Place, Record, Scope, Stamp};
use serde_json::{Map, Value};

pub use actor::Skills;
pub use request::{Placement, Request, Skill};
pub use rules::Rules;
pub use ties::ties;

/// What a skill knows of the run that calls it.
#[derive(Clone, Debug)]
pub struct Context {
    /// The user's own words, which a model cannot reword.
    pub question: String,
    pub scope: Scope,
    pub today: jiff::civil::Date,
    /// Filled in for the skills that file.
    pub past: Past,
}

/// What the journal of a folder drive knows, since a file there carries no note of ours.
#[derive(Clone, Debug, Default)]
pub struct Past {
    /// Where files lie that we filed and no person has confirmed. They are no evidence.
    pub filed: HashSet<FileId>,
    /// Folders that we set out to make for a house rule. They are no evidence until a person files there.
    pub made: HashSet<FolderId>,
    /// Each place that we moved a file from, with the file's stamp and where it went. The same file in that
    /// place again was brought back, by an undo or by hand.
    pub moved_from: HashMap<FileId, Vec<(Stamp, Place)>>,
    /// Files that a person told us to stop asking about.
    pub dismissed: HashMap<FileId, Stamp>,
}

/// What a skill decided. Moves and escalations are proposals: only the guard acts on them.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub records: Vec<Record>,
    /// The same facts, shaped for a program.
    pub result: Map<String, Value>,
    pub moves: Vec<Move>,
    pub escalations: Vec<Escalation>,
}

impl Finding {
    fn new(records: Vec<Record>, result: Value) -> Self {
        let result = if let Value::Object(result) = result { result } else { Map::new() };
        Self { records, result, ..Self::default() }
    }

    fn with_gaps(mut self, listing: &drive::Listing) -> Self {
        if let Some(head) = self.records.first_mut().filter(|_| !listing.gaps.is_empty()) {
            *head = lookup::with_gaps(head.clone(), &listing.gaps);
        }
        self
    }
}
