//! One POST to a model server, with retries. No error from here holds a secret, a URL or a page of HTML.

use std::time::Duration;

use drive::text;
use platform::http::{self, root_cause};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, StatusCode};
use serde_json::Value;
use supervision::{Code, Error, Result};
use tokio::time::{Instant, sleep, timeout_at};
use trace::Secrets;
use url::Url;

use crate::model::Endpoint;
use crate::model::answer::model_error;

pub const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);
const MAX_REPLY_MIB: usize = 4;
/// These come as a 429, but no wait cures them.
const OUT_OF_CREDIT: [&str; 3] =
    ["enforced_spend_limit_reached", "credit_balance_exhausted", "insufficient_quota"];

/// How a provider is addressed, and the settings that its errors point to.
pub(super) struct Api {
    /// From the base URL's path, given without a trailing slash.
    pub path: fn(&str) -> String,
    pub headers: &'static [(&'static str, &'static str)],
    /// The header's name, and what goes before the key.
    pub key_header: (&'static str, &'static str),
    pub key_setting: &'static str,
    pub url_setting: &'static str,
    pub model_setting: &'static str,
}

pub struct Failure {
    pub error: Error,
    /// The server may have done the work, so the estimate stays charged.
    pub maybe_billed: bool,
    /// The body of a reply that refused the request's form; otherwise empty.
    pub(super) complaint: String,
    /// The least wait before another attempt, where one could help.
    retry_after: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, maybe_billed: false, complaint: String::new(), retry_after: None }
    }
}

pub(super) struct Http {
    client: Client,
    url: Url,
    timeout: Duration,
    api: &'static Api,
    secrets: Secrets,
}

impl Http {
    pub fn new(endpoint: &Endpoint, api: &'static Api, secrets: &Secrets) -> Result<Self> {
        let bad = |message: &str, setting| Error::new(Code::BadConfig, message, format!("Check {setting}."));
        let mut url = endpoint.base_url.clone();
        if !matches!(url.scheme(), "http" | "https") {
            return Err(bad("The model's URL does not start with http:// or https://.", api.url_setting));
        }
        url.set_path(&(api.path)(endpoint.base_url.path().trim_end_matches('/')));
        secrets.register(url.password().unwrap_or_default());

        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, value) in api.headers {
            headers.insert(*name, HeaderValue::from_static(value));
        }
        if let Some(key) = endpoint.key.as_deref().map(str::trim).filter(|key| !key.is_empty()) {
            secrets.register(key);
            let (name, prefix) = api.key_header;
            let mut value = HeaderValue::try_from(format!("{prefix}{key}"))
                .map_err(|_| bad("The model's key holds a control character.", api.key_setting))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }

        let builder = Client::builder().default_headers(headers).connect_timeout(CONNECT_TIMEOUT);
        let client = http::client(builder, &url)?;
        Ok(Self {
            client,
            url,
            timeout: endpoint.timeout.min(LONGEST_TIMEOUT),
            api,
            secrets: secrets.clone(),
        })
    }

    /// The timeout runs from `started`.
    pub async fn post(&self, body: &str, started: Instant) -> Result<Value, Failure> {
        let deadline = started + self.timeout;
        let mut retries = 0;
        loop {
            let failure = match timeout_at(deadline, self.attempt(body)).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(failure)) => failure,
                Err(_) => {
                    let what = format!("gave no answer in {} s", self.timeout.as_secs_f64());
                    self.billed(&what, "Try again later, or raise FILES_AGENT_MODEL_TIMEOUT.")
                }
            };
            let backoff = (FIRST_BACKOFF * (1 << retries)).mul_f64(1.0 - fastrand::f64() / 4.0);
            match failure.retry_after.map(|least| least.max(backoff)) {
                Some(wait) if retries < RETRIES && Instant::now() + wait < deadline => sleep(wait).await,
                _ => return Err(failure),
            }
            retries += 1;
        }
    }

    async fn attempt(&self, body: &str) -> Result<Value, Failure> {
        let request = self.client.post(self.url.clone()).body(body.to_string());
        let mut response = request.send().await.map_err(|cause| self.unreachable(cause))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|cause| self.unreachable(cause))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_MIB << 20 {
                return Err(self.billed(
                    &format!("sent a reply over the limit of {MAX_REPLY_MIB} MiB"),
                    &self.check_url(),
                ));
            }
        }
        if !response.status().is_success() {
            return Err(self.refused(
                response.status(),
                response.headers(),
                &String::from_utf8_lossy(&bytes),
            ));
        }
        serde_json::from_slice(&bytes)
            .map_err(|_| self.billed("sent a reply that is not JSON", &self.check_url()))
    }

    fn refused(&self, status: StatusCode, headers: &HeaderMap, body: &str) -> Failure {
        let Api { key_setting, url_setting, model_setting, .. } = self.api;
        let (status, wait) = (status.as_u16(), retry_after(headers));
        let out_of_credit = OUT_OF_CREDIT.iter().any(|code| body.contains(code));
        let transient = match headers.get("x-should-retry").map(HeaderValue::as_bytes) {
            Some(b"true") => true,
            Some(b"false") => false,
            _ => matches!(status, 408 | 409 | 429 | 500..),
        };
        let hint = match status {
            _ if out_of_credit => "Add credit or raise the account's spend limit.".into(),
            300..=399 => format!("Redirects are not followed: set {url_setting} to the final address."),
            401 | 403 => format!("Check {key_setting}."),
            _ if !wait.is_zero() => format!("Try again in {} s, as the server asks.", wait.as_secs().max(1)),
            408 | 409 | 429 | 500.. => "Try again later, or use --model scripted.".into(),
            _ => format!("Check {url_setting}, and that {model_setting} names a model with tool calls."),
        };
        let said = self.said(&serde_json::from_str(body).unwrap_or_default());
        Failure {
            complaint: if matches!(status, 400 | 422) { body.into() } else { String::new() },
            retry_after: (transient && !out_of_credit && wait <= LONGEST_RETRY_AFTER).then_some(wait),
            ..self.failure(&format!("answered HTTP {status}{said}"), &hint)
        }
    }

    /// For JSON with HTTP 200 that is an error, or of another API.
    pub fn not_a_reply(&self, reply: &Value) -> Failure {
        self.billed(&format!("sent JSON that is not a model's reply{}", self.said(reply)), &self.check_url())
    }

    /// The server's own explanation, ready to append. It is masked first, since a cut could split a secret.
    fn said(&self, body: &Value) -> String {
        // Gemini sends a list of one.
        let body = body.get(0).unwrap_or(body);
        let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
        let is_html = |said: &str| said.contains("</") || said.trim_start().starts_with('<');
        let said = places.into_iter().find_map(Value::as_str).filter(|said| !is_html(said));
        said.map(|said| format!(": {}", text::error(&self.secrets.mask(said)).trim_end_matches('.')))
            .unwrap_or_default()
    }

    fn unreachable(&self, cause: reqwest::Error) -> Failure {
        let maybe_billed = !cause.is_connect();
        let what = if maybe_billed { "broke off the connection" } else { "could not be reached" };
        let hint = format!("Check that the server is running, and {}.", self.api.url_setting);
        let failure = self.failure(&format!("{what}: {}", root_cause(cause)), &hint);
        Failure { maybe_billed, retry_after: Some(Duration::ZERO), ..failure }
    }

    fn check_url(&self) -> String {
        format!("Check that {} is the address of the model's API.", self.api.url_setting)
    }

    fn billed(&self, what: &str, hint: &str) -> Failure {
        Failure { maybe_billed: true, ..self.failure(what, hint) }
    }

    fn failure(&self, what: &str, hint: &str) -> Failure {
        model_error(format!("The model server at {} {what}.", self.url.origin().ascii_serialization()), hint)
            .into()
    }
}

/// Zero when the server names no wait.
fn retry_after(headers: &HeaderMap) -> Duration {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let wait = |name| http::retry_after(header(name)?, jiff::Timestamp::now());
    wait("retry-after-ms").map(|wait| wait / 1000).or_else(|| wait("retry-after")).unwrap_or_default()
}
