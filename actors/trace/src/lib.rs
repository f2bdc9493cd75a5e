//! TraceSink: one redacted, sealed log per run. Also the export of spans over OTLP.

mod export;
mod redact;
pub mod seal;
mod sink;
mod verify;

pub use export::SpanExport;
pub use redact::Secrets;
pub use sink::{FORMAT, Trace};
pub use verify::{Failure, Flaw, Verified, verify};
