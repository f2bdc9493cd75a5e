//! What can be asked of the guard, by whom, and what comes back.

use drive::{PlanId, Records, RunId};
use serde_json::{Map, Value};
use skills::{Paging, Placement, Request};
use supervision::Error;

pub const APPLY_PLAN: &str = "apply_plan";
pub const MOVE_FILE: &str = "move_file";
pub const UNDO_RUN: &str = "undo_run";
pub const OPEN_QUESTIONS: &str = "open_questions";
pub const APPROVAL_STATUS: &str = "approval_status";
pub const WRITE_TOOLS: [&str; 3] = [APPLY_PLAN, MOVE_FILE, UNDO_RUN];

#[derive(Clone, Debug)]
pub enum Call {
    Skill(Request),
    /// One of the drive's own read tools.
    Direct {
        tool: String,
        arguments: Value,
    },
    ApplyPlan(PlanId),
    /// With `file`, only the move of the file that has this name or id.
    Undo {
        target: UndoTarget,
        file: Option<String>,
        preview: bool,
    },
    /// The open questions, under `questions` in the result.
    Inbox,
    /// The same as records.
    Questions(Paging),
    /// What has become of the held call with this id.
    Approval(String),
    /// Closes the question about this file without moving it.
    Dismiss(String),
    /// Takes back the dismissal of this file.
    Reopen(String),
    /// What a person's answer would move, with the digest of those steps under `steps` in the result.
    Rehearse(Placement),
    /// Says what the policy would make of a call, and does nothing.
    Check(Box<Call>),
    /// A call that could not be read. It comes here all the same, to be counted and logged.
    Invalid {
        tool: String,
        error: Error,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum UndoTarget {
    /// This drive's newest run with moves that are not yet undone.
    Last,
    Run(RunId),
}

impl From<&str> for UndoTarget {
    fn from(run: &str) -> Self {
        if run.trim().eq_ignore_ascii_case("last") { Self::Last } else { Self::Run(run.trim().into()) }
    }
}

/// The journal keeps this with each run, so the written forms are stored.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Caller {
    Person,
    Model,
    /// An MCP client, by the name that it gives itself.
    #[strum(to_string = "mcp:{0}")]
    Client(String),
}

/// What a call would do, as far as the modes care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Reads,
    /// Moves that evidence or the journal stands behind.
    Planned,
    /// A move on the caller's word alone.
    Unplanned,
    /// A person's own answer, which is its own approval.
    Answered,
}

impl Call {
    pub fn tool(&self) -> &str {
        match self {
            Self::Skill(Request::Place(_)) => MOVE_FILE,
            Self::Skill(request) => request.skill().into(),
            Self::Direct { tool, .. } | Self::Invalid { tool, .. } => tool,
            Self::ApplyPlan(_) => APPLY_PLAN,
            Self::Undo { preview: false, .. } => UNDO_RUN,
            Self::Undo { preview: true, .. } => "undo_preview",
            Self::Inbox => "inbox_list",
            Self::Questions(_) => OPEN_QUESTIONS,
            Self::Approval(_) => APPROVAL_STATUS,
            Self::Dismiss(_) => "inbox_dismiss",
            Self::Reopen(_) => "inbox_reopen",
            Self::Rehearse(_) => "move_preview",
            Self::Check(_) => "approvals_check",
        }
    }

    pub fn writes(&self) -> bool {
        self.reach() != Reach::Reads
    }

    /// A triage only reads: its plan is a value until it is put to `apply_plan`.
    pub(crate) fn reach(&self) -> Reach {
        match self {
            Self::Skill(Request::Place(all)) if all.iter().any(|one| !one.by_person) => Reach::Unplanned,
            Self::Skill(Request::Place(_)) | Self::Dismiss(_) | Self::Reopen(_) => Reach::Answered,
            Self::ApplyPlan(_) | Self::Undo { preview: false, .. } => Reach::Planned,
            _ => Reach::Reads,
        }
    }
}

/// What one call found and did. A call that fails halfway still reports the writes that it made.
#[derive(Clone, Debug, Default)]
pub struct Done {
    pub records: Records,
    pub result: Map<String, Value>,
    pub plan: Option<PlanId>,
    /// Writes that landed or may have.
    pub writes: u64,
    pub error: Option<Error>,
    /// What a call that waits for approval would do. They are not logged.
    pub held_steps: Records,
    /// A PNG. It is not logged.
    pub picture: Option<std::sync::Arc<[u8]>>,
    /// What is wrong with the journal that the call relied on, unless `error` says so.
    pub damage: Option<Error>,
}
