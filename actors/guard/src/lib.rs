//! GuardActor: every tool call passes its policy, and every write its journal.
//!
//! Invariant: the drive's one `Writer` sits behind a lock in here, and the only code that uses it is
//! [`pen::Pen`], which syncs an intent before each write.

mod activity;
mod actor;
mod apply;
pub mod approvals;
mod call;
mod dispatch;
mod escalate;
mod gate;
mod history;
mod inbox;
mod journal;
mod lock;
mod pen;
pub mod plans;
mod policy;
mod proposal;
mod records;
mod triage;
mod undo;

pub use activity::{Activity, Filed};
pub use actor::{Guard, Setup};
pub use call::{APPLY_PLAN, Call, Caller, Done, MOVE_FILE, UNDO_RUN, UndoTarget, WRITE_TOOLS};
pub use gate::Prompter;
pub use policy::{Mode, Policy, Scoped, Subject};
pub use records::{asking, preview};
