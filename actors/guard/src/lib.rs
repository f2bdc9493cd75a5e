//! GuardActor: every tool call passes its policy, and every write its journal.
//!
//! Invariant: the drive's one `Writer` sits behind a lock in here, and the only code that writes with it is
//! [`pen::Pen`], which syncs an intent before each write.

mod activity;
mod actor;
mod apply;
pub mod approvals;
mod call;
mod damage;
mod dispatch;
mod entry;
mod escalate;
mod footprint;
mod gate;
mod history;
mod inbox;
mod journal;
pub mod lock;
pub mod packs;
mod paging;
mod pen;
pub mod plans;
mod policy;
mod proposal;
mod records;
mod setup;
mod subject;
mod triage;
mod undo;
mod visit;

pub use activity::{Activity, Filed, Outline};
pub use actor::Guard;
pub use call::{
    APPLY_PLAN, APPROVAL_STATUS, Call, Caller, Done, MOVE_FILE, OPEN_QUESTIONS, UNDO_RUN, UndoTarget,
    WRITE_TOOLS,
};
pub use entry::{Asked, Author};
pub use footprint::{Footprint, drives};
pub use history::Dismissal;
pub use inbox::standing;
pub use policy::{Mode, Policy, Scoped};
pub use records::preview;
pub use setup::{Prompter, Setup};
pub use subject::Subject;
