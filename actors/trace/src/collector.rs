//! An OTLP receiver, as OpenTelemetry's standard variables describe it. The SDK reads the headers, the sampler, the
//! resource and the batch sizes itself. Read here is what it leaves to a program with an HTTP client of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use opentelemetry::Key;
use opentelemetry_otlp::{Protocol, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{
    BatchConfigBuilder, BatchSpanProcessor, SdkTracerProvider, SpanData, SpanExporter,
};
use url::{Host, Url};

/// The most that a dead collector adds to a command, unless a timeout is set.
const PATIENCE: Duration = Duration::from_millis(800);
/// How many spans may wait for a slow collector. A full queue drops the newest, and the root ends last.
const QUEUE: usize = 32_768;

/// Where spans are to go, and how.
pub struct Destination {
    /// The variable that gave the address.
    pub variable: String,
    pub url: Url,
    protocol: Protocol,
    pub(crate) patience: Duration,
}

pub struct Collector {
    pub(crate) destination: Destination,
    pub(crate) provider: SdkTracerProvider,
    pub(crate) lost: Arc<AtomicBool>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_string()).filter(|value| !value.is_empty())
}

/// The name and value of the variable for traces, or else of that for every signal.
fn setting(ending: &str) -> Option<(String, String)> {
    let names = ["TRACES_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{ending}"));
    names.into_iter().find_map(|name| variable(&name).map(|value| (name, value)))
}

impl Destination {
    /// `None` if no spans are to be sent. The error is a sentence that names a variable and not its value.
    pub fn from_environment() -> Result<Option<Self>, String> {
        let is = |name, value: &str| variable(name).is_some_and(|set| set.eq_ignore_ascii_case(value));
        let is_off = is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none");
        let Some((variable, mut address)) = setting("ENDPOINT").filter(|_| !is_off) else { return Ok(None) };
        if !variable.contains("TRACES") {
            address = format!("{}/v1/traces", address.trim_end_matches('/').trim_end_matches("/v1/traces"));
        }
        let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| format!("{variable} is not an http or https URL, such as http://host:4318."))?;
        let protocol = match setting("PROTOCOL") {
            Some((_, protocol)) if protocol == "http/json" => Protocol::HttpJson,
            Some((name, protocol)) if protocol != "http/protobuf" => {
                return Err(format!(
                    "{name} must be http/protobuf or http/json. Collectors take those on port 4318."
                ));
            }
            _ => Protocol::HttpBinary,
        };
        let millis = |(name, value): (String, String)| {
            value
                .parse()
                .map(Duration::from_millis)
                .map_err(|_| format!("{name} is not a number of milliseconds."))
        };
        let patience =
            setting("TIMEOUT").map(millis).transpose()?.filter(|it| !it.is_zero()).unwrap_or(PATIENCE);
        Ok(Some(Self { variable, url, protocol, patience }))
    }

    /// Call it outside any async runtime: the HTTP client blocks.
    pub fn connect(self) -> Result<Collector, String> {
        let failed =
            |cause: &dyn std::fmt::Display| format!("The exporter of spans cannot be set up: {cause}.");
        let exporter = opentelemetry_otlp::SpanExporter::builder()
            .with_http()
            .with_http_client(self.client().map_err(|cause| failed(&cause))?)
            .with_endpoint(self.url.as_str())
            .with_protocol(self.protocol)
            .with_timeout(self.patience)
            .build()
            .map_err(|cause| failed(&cause))?;
        let (lost, mut batches) = (Arc::<AtomicBool>::default(), BatchConfigBuilder::default());
        if variable("OTEL_BSP_MAX_QUEUE_SIZE").is_none() {
            batches = batches.with_max_queue_size(QUEUE);
        }
        let batches = BatchSpanProcessor::builder(Watched { exporter, lost: lost.clone() })
            .with_batch_config(batches.build());
        let provider = SdkTracerProvider::builder()
            .with_span_processor(batches.build())
            .with_resource(resource())
            .build();
        Ok(Collector { destination: self, provider, lost })
    }

    fn client(&self) -> reqwest::Result<reqwest::blocking::Client> {
        let mut builder = reqwest::blocking::Client::builder().timeout(self.patience);
        if is_loopback(&self.url) {
            builder = builder.no_proxy();
        }
        if self.url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        builder.build()
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// It has our name unless the variables give it another.
fn resource() -> Resource {
    let given = Resource::builder().build();
    let name = given.get(&Key::from_static_str("service.name"));
    match name.is_none_or(|name| name.as_str().starts_with("unknown_service")) {
        true => Resource::builder().with_service_name("files-agent").build(),
        false => given,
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
