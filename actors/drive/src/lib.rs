//! The vocabulary that drives, skills and the guard share. Nothing here does I/O.

mod file;
mod id;
pub mod path;
mod plan;
mod progress;
mod read;
mod record;
mod scope;
pub mod text;
mod write;

pub use file::{File, Folder, Gap, Listing, OnDisk, Part, Place, Row};
pub use id::{FileId, FolderId, PartId, PartyId, PlanId, RunId};
pub use plan::{Escalation, Move, NOTE_MARK, Plan, SUBJECT_MARK, Stamp, Terms, Ticket};
pub use progress::Progress;
pub use read::{
    About, Compare, Contents, FileFilter, Handover, Question, ReadMsg, Reader, Route, Seat, ToolSpec,
};
pub use record::{Action, Confidence, Evidence, Record, Records, Signal, Status};
pub use scope::Scope;
pub use write::{Effect, Outcome, StepKey, WriteMsg, Writer};
