//! Sends this process's spans to an OTLP collector over HTTP.

use std::sync::mpsc;
use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;

/// The most that a dead collector may add to a command.
const PATIENCE: Duration = Duration::from_millis(900);
/// Libraries' spans may hold URLs and headers, and ractor's would start stray traces.
const OUR_CRATES: [&str; 8] =
    ["files_agent", "supervision", "platform", "folder", "skills", "guard", "agent", "budget"];

pub struct SpanExport(SdkTracerProvider);

impl SpanExport {
    /// Call this outside any async runtime: the exporter's HTTP client blocks.
    pub fn start(endpoint: &str) -> Result<Self, String> {
        let endpoint = format!("{}/v1/traces", endpoint.trim_end_matches('/').trim_end_matches("/v1/traces"));
        let exporter =
            SpanExporter::builder().with_http().with_endpoint(endpoint).with_timeout(PATIENCE).build();
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter.map_err(|cause| cause.to_string())?)
            .with_resource(Resource::builder().with_service_name("files-agent").build())
            .build();
        let ours =
            filter_fn(|span| span.target().split("::").next().is_some_and(|name| OUR_CRATES.contains(&name)));
        let layer = tracing_opentelemetry::layer()
            .with_tracer(provider.tracer("files-agent"))
            .with_location(false)
            .with_threads(false)
            .with_tracked_inactivity(false);
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer.with_filter(ours)))
            .map_err(|cause| cause.to_string())?;
        Ok(Self(provider))
    }

    /// Sends what is still queued, and says whether the collector took it.
    pub fn finish(self) -> bool {
        let (done, flushed) = mpsc::channel();
        std::thread::spawn(move || done.send(self.0.force_flush().is_ok()));
        flushed.recv_timeout(PATIENCE).unwrap_or(false)
    }
}
