//! The one function that says whether a call may run, whichever door it came through.

use drive::Scope;
use supervision::{Code, Error, Result};

use crate::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Mode {
    ReadOnly,
    /// Evidence-backed plans are applied.
    WorkspaceWrite,
}

#[derive(Clone, Debug)]
pub struct Policy {
    pub mode: Mode,
    pub scope: Scope,
}

impl Policy {
    pub fn check(&self, call: &Call) -> Result<()> {
        match (call, self.mode) {
            (Call::Skill(_) | Call::Direct { .. } | Call::Undo { preview: true, .. }, _)
            | (_, Mode::WorkspaceWrite) => Ok(()),
            (_, Mode::ReadOnly) => Err(Error::new(
                Code::ReadOnlyMode,
                format!("{} writes, and this run is read-only.", call.tool()),
                "Run it again with --apply.",
            )),
        }
    }

    /// Whether a triage's plan is applied before the tool returns.
    pub fn applies_triage(&self) -> bool {
        self.mode == Mode::WorkspaceWrite
    }
}
