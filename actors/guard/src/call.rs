//! What can be asked of the guard, and what comes back.

use drive::{PlanId, Record, RunId};
use serde_json::{Map, Value};
use skills::Request;
use supervision::Error;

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
    /// Closes the question about this file without moving it.
    Dismiss(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum UndoTarget {
    /// This drive's newest run with moves that are not yet undone.
    Last,
    Run(RunId),
}

impl Call {
    pub fn tool(&self) -> &str {
        match self {
            Self::Skill(Request::Place(_)) => "move_file",
            Self::Skill(request) => request.skill().into(),
            Self::Direct { tool, .. } => tool,
            Self::ApplyPlan(_) => "apply_plan",
            Self::Undo { .. } => "undo_run",
            Self::Inbox => "inbox_list",
            Self::Dismiss(_) => "inbox_dismiss",
        }
    }

    /// A triage is not among these: its plan is only a value until the policy has it applied.
    pub fn writes(&self) -> bool {
        matches!(
            self,
            Self::Skill(Request::Place(_))
                | Self::ApplyPlan(_)
                | Self::Undo { preview: false, .. }
                | Self::Dismiss(_)
        )
    }
}

/// What one call found and did. A call that fails halfway still reports the writes that it made.
#[derive(Clone, Debug, Default)]
pub struct Done {
    pub records: Vec<Record>,
    pub result: Map<String, Value>,
    pub plan: Option<PlanId>,
    /// Writes that landed or may have.
    pub writes: u64,
    pub error: Option<Error>,
}
