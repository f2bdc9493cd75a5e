//! Joining a caller's trace.

use std::collections::HashMap;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// Exports `span`, which is not yet entered, below a W3C `traceparent`. A malformed one changes nothing.
pub fn set_remote_parent(span: &Span, traceparent: &str) {
    let carrier = HashMap::from([("traceparent".to_string(), traceparent.to_string())]);
    let parent = TraceContextPropagator::new().extract_with_context(&Default::default(), &carrier);
    if parent.span().span_context().is_valid() {
        // It fails only where no spans are exported.
        let _ = span.set_parent(parent);
    }
}
