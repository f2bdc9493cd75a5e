//! What is known of a drive's drawings: one index by part, for `find`, the register, filing and releases.
//!
//! A [`House`] is a drive's listing with its rules and its habits of naming. From that, and from whichever
//! title blocks have been read, it builds a [`Catalogue`]. A question is resolved to one part, whose
//! [`Case`] is decided. Nothing here reads the drive.
//!
//! Invariant: a drawing is named only if no reading of any name, folder or title block makes another one
//! current. Held by the cases in `tests/cases`.

mod decide;
mod drawing;
mod habits;
mod index;
mod mention;
mod question;
mod read;
mod roles;
mod shown;

pub use decide::{Case, Conflict, Copies, PATTERN, Verdict, is_left_behind, may_be_two_parts};
pub use drawing::{Clue, Difference, Drawing, Field, Hearing, Witness};
pub use habits::Lesson;
pub use index::{Blocks, Catalogue, Covered, Family, House};
pub use mention::Scope;
pub use question::{Asked, Found};
pub use roles::{Roles, is_archive_for, is_superseded_folder};
pub use shown::Shown;
