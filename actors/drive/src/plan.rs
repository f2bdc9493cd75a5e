//! A plan: every write that a job would make, each with its precondition. These types are stored.

use serde::{Deserialize, Serialize};

use crate::{FileId, PartyId, Place, PlanId};

/// Opens the provenance note that a move appends to a description.
pub const NOTE_MARK: &str = "[Files Agent";
/// The first word of every escalation's subject. The second is the file's id.
pub const SUBJECT_MARK: &str = "[files-agent]";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// Names the drive that the plan was made for. No other drive accepts it.
    pub drive: String,
    pub moves: Vec<Move>,
    pub escalations: Vec<Escalation>,
}

impl Plan {
    pub fn id(&self) -> PlanId {
        store::short_digest(serde_json::to_vec(self).unwrap_or_default()).into()
    }

    pub fn is_empty(&self) -> bool {
        self.moves.is_empty() && self.escalations.is_empty()
    }
}

/// The state that a file must still be in for its move to go ahead.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stamp {
    /// Without `updated_at`, an edit to another field does not stop the move.
    Row { description: String, updated_at: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub file: FileId,
    /// For people to read.
    pub name: String,
    pub from: Place,
    pub to: Place,
    pub expect: Stamp,
    /// The whole new description, not an addition to it, so that a write which lands twice leaves one note.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl Move {
    /// The move that takes this one back, provided the file is still as this one left it.
    pub fn reversed(&self) -> Self {
        let Stamp::Row { description: before, .. } = &self.expect;
        let left = self.description.as_ref().unwrap_or(before).clone();
        Self {
            from: self.to.clone(),
            to: self.from.clone(),
            expect: Stamp::Row { description: left, updated_at: None },
            description: self.description.as_ref().map(|_| before.clone()),
            ..self.clone()
        }
    }
}

/// A question for a person. It is asked only while the file is still in `folder`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Escalation {
    pub file: FileId,
    pub name: String,
    pub folder: Place,
    /// One line of at most 1,500 characters: why, what is missing and whom to ask.
    pub reason: String,
    pub person: Option<String>,
    pub party: Option<PartyId>,
}

impl Escalation {
    pub fn subject(&self) -> String {
        format!("{SUBJECT_MARK} {} {}", self.file, self.name)
    }
}
