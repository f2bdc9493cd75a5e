//! Where this process's spans go: into each run's log and, if one is named, to an OTLP collector over HTTP.

use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use opentelemetry::trace::TracerProvider;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;

use crate::Collector;
use crate::spans::Recorder;

/// How much of the time allowed to a collector is spent waiting for stopped actors to let go of their spans.
const CLOSING: Duration = Duration::from_millis(400);
/// Libraries' spans may hold URLs and headers, and ractor's would start stray traces.
const OUR_CRATES: [&str; 8] =
    ["files_agent", "supervision", "platform", "folder", "skills", "guard", "agent", "budget"];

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

    /// Sends what is still queued. Gives a warning if there is a collector and it did not take every span.
    pub fn finish(self) -> Option<String> {
        let Collector { destination, provider, lost } = self.collector?;
        let started = Instant::now();
        while self.recorder.holders() > self.idle_holders
            && started.elapsed() < CLOSING.min(destination.patience / 2)
        {
            std::thread::sleep(Duration::from_millis(2));
        }
        let (done, flushed) = mpsc::channel();
        let _ = std::thread::Builder::new().spawn(move || done.send(provider.force_flush().is_ok()));
        let is_flushed =
            flushed.recv_timeout(destination.patience.saturating_sub(started.elapsed())) == Ok(true);
        (!is_flushed || lost.load(Ordering::Relaxed)).then(|| {
            format!("The collector at {} did not take the spans. Is it running?", destination.variable)
        })
    }
}
