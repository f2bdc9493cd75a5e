//! Where this process's spans go: into each run's log and, if one is named, to an OTLP collector over HTTP.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::WithExportConfig;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{
    BatchConfigBuilder, BatchSpanProcessor, SdkTracerProvider, SpanData, SpanExporter,
};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;

use crate::spans::Recorder;

/// The most that a dead collector may add to a command.
const PATIENCE: Duration = Duration::from_millis(800);
/// How much of that is spent waiting for stopped actors to let go of their spans.
const CLOSING: Duration = Duration::from_millis(400);
/// How many spans may wait for a slow collector. A full queue drops the newest, and the root ends last.
const QUEUE: usize = 32_768;
/// Libraries' spans may hold URLs and headers, and ractor's would start stray traces.
const OUR_CRATES: [&str; 8] =
    ["files_agent", "supervision", "platform", "folder", "skills", "guard", "agent", "budget"];

/// An OTLP receiver.
pub struct Collector {
    provider: SdkTracerProvider,
    lost: Arc<AtomicBool>,
}

impl Collector {
    /// Gives `None` for what is not a URL. Call it outside any async runtime: the HTTP client blocks.
    pub fn at(endpoint: &str) -> Option<Self> {
        let base = endpoint.trim_end_matches('/').trim_end_matches("/v1/traces");
        let http = opentelemetry_otlp::SpanExporter::builder().with_http().with_timeout(PATIENCE);
        let exporter = http.with_endpoint(format!("{base}/v1/traces")).build().ok()?;
        let lost = Arc::<AtomicBool>::default();
        let batches = BatchSpanProcessor::builder(Watched { exporter, lost: lost.clone() })
            .with_batch_config(BatchConfigBuilder::default().with_max_queue_size(QUEUE).build());
        let provider = SdkTracerProvider::builder()
            .with_span_processor(batches.build())
            .with_resource(Resource::builder().with_service_name("files-agent").build())
            .build();
        Some(Self { provider, lost })
    }
}

/// A flush reports only on its own last batch, so the loss of an earlier one is noted here.
#[derive(Debug)]
struct Watched {
    exporter: opentelemetry_otlp::SpanExporter,
    lost: Arc<AtomicBool>,
}

impl SpanExporter for Watched {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.exporter.export(batch).await.inspect_err(|_| self.lost.store(true, Ordering::Relaxed))
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}

/// The process's tracing subscriber.
pub struct Telemetry {
    collector: Option<Collector>,
    recorder: Recorder,
    idle_holders: usize,
}

impl Telemetry {
    /// Only the first call in a process has an effect.
    pub fn start(collector: Option<Collector>) -> Self {
        let ours = filter_fn(|span| {
            span.is_span() && span.target().split("::").next().is_some_and(|name| OUR_CRATES.contains(&name))
        });
        let export = collector.as_ref().map(|collector| {
            tracing_opentelemetry::layer()
                .with_tracer(collector.provider.tracer("files-agent"))
                .with_location(false)
                .with_threads(false)
                .with_target(false)
                .with_tracked_inactivity(false)
        });
        let recorder = Recorder::default();
        // The recorder hears of a span's end after the exporter has, which `finish` relies on.
        let subscriber = tracing_subscriber::registry().with(export).with(recorder.clone()).with(ours);
        let _ = tracing::subscriber::set_global_default(subscriber);
        Self { collector, idle_holders: recorder.holders(), recorder }
    }

    /// Sends what is still queued. False if there is a collector and it did not take every span.
    pub fn finish(self) -> bool {
        let Some(Collector { provider, lost }) = self.collector else { return true };
        let started = Instant::now();
        while self.recorder.holders() > self.idle_holders && started.elapsed() < CLOSING {
            std::thread::sleep(Duration::from_millis(2));
        }
        let (done, flushed) = mpsc::channel();
        let _ = std::thread::Builder::new().spawn(move || done.send(provider.force_flush().is_ok()));
        flushed.recv_timeout(PATIENCE.saturating_sub(started.elapsed())) == Ok(true)
            && !lost.load(Ordering::Relaxed)
    }
}
