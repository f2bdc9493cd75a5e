//! TraceSink: one redacted, sealed log per run. Also the export of spans over OTLP.

mod export;
mod redact;
pub mod seal;
mod sink;

pub use export::SpanExport;
pub use redact::Secrets;
pub use sink::{FORMAT, Trace};
