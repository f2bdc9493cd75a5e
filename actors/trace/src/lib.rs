//! TraceSink: one redacted, sealed log per run. Also the export of spans over OTLP.

mod export;
mod redact;
mod remote;
pub mod seal;
mod sink;
mod spans;
mod verify;

pub use export::{Collector, Telemetry};
pub use redact::Secrets;
pub use remote::set_remote_parent;
pub use sink::{FORMAT, Trace};
pub use spans::{Spans, Timing};
pub use verify::{Failure, Flaw, Verified, verify};
