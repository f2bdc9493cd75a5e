//! A real folder or mounted share as a drive.

mod actor;
mod id;
pub mod parts;
mod read;
mod side;
pub mod text;
mod tree;
pub mod volume;
mod write;

pub use actor::{Setup, start};
pub use id::path_of;
pub use tree::{RULES_FILE, open_root};
pub use volume::{MemoryVolume, RealVolume, Volume};
