//! The vocabulary that drives, skills and the guard share. Nothing here does I/O.

mod file;
mod id;
mod plan;
mod read;
mod record;
mod scope;
pub mod text;
mod write;

pub use file::{File, Folder, Listing, Part, Place, Row};
pub use id::{FileId, FolderId, PartId, PartyId, PlanId, RunId};
pub use plan::{Escalation, Move, NOTE_MARK, Plan, SUBJECT_MARK, Stamp};
pub use read::{About, FileFilter, Handover, Question, ReadMsg, Reader, Route, Seat, ToolSpec};
pub use record::{Action, Confidence, Evidence, Record, Signal, Status};
pub use scope::Scope;
pub use write::{Effect, Outcome, StepKey, WriteMsg, Writer};
