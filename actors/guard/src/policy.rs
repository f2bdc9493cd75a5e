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
        if call.writes() && self.mode == Mode::ReadOnly {
            let message = format!("{} writes, and this run is read-only.", call.tool());
            return Err(Error::new(Code::ReadOnlyMode, message, "Run it again with --apply."));
        }
        Ok(())
    }

    /// Whether a triage's plan is applied before the tool returns.
    pub fn applies_triage(&self) -> bool {
        self.mode == Mode::WorkspaceWrite
    }
}
