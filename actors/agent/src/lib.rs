//! The models, the loop that drives them, and the assembly of a run.

mod actor;
mod claims;
pub mod model;
mod registry;
mod report;
mod run;
mod span;
mod summary;
mod target;

pub use actor::Paused;
pub use registry::Registry;
pub use report::{Remark, Report, RunStatus};
pub use run::{Run, RunConfig};
pub use target::Target;
