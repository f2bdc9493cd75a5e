//! AgentSwitch as a drive, and a fake of the platform that the same client code can talk to.

mod cache;
mod canonical;
mod catalog;
mod client;
mod connection;
mod direct;
mod escalations;
pub mod fake;
pub mod http;
mod leak;
mod listings;
mod mcp;
mod moves;
mod paging;
mod retry;
pub mod row;
mod rpc;
mod session;
pub mod wire;

pub use canonical::canonical_json;
pub use catalog::{Catalog, Tool, WRITE_TOOLS};
pub use connection::{Connection, Credentials, MAX_REPLY_BYTES, Transport};
pub use leak::is_withheld;
pub use mcp::{Platform, start};
pub use moves::WRITABLE;
