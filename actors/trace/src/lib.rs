//! TraceSink: one redacted, sealed log per run. Also the export of spans over OTLP.

mod collector;
mod export;
mod redact;
mod remote;
pub mod seal;
mod sink;
mod spans;
mod verify;

pub use collector::{Collector, Destination, is_loopback};
pub use export::Telemetry;
pub use redact::Secrets;
pub use remote::set_remote_parent;
pub use sink::{FORMAT, Trace};
pub use spans::{Spans, Timing};
pub use verify::{Failure, Flaw, Verified, verify};
