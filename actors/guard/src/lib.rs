//! GuardActor: every tool call passes its policy, and every write its journal.
//!
//! Invariant: the drive's one `Writer` sits behind a lock in here, and the only code that uses it is
//! [`pen::Pen`], which syncs an intent before each write.

mod actor;
mod apply;
mod call;
mod dispatch;
mod escalate;
mod history;
mod inbox;
mod journal;
mod pen;
pub mod plans;
mod policy;
mod records;
mod undo;

pub use actor::{Guard, Setup};
pub use call::{Call, Done, UndoTarget};
pub use policy::{Mode, Policy};
pub use records::preview;
