//! What every outgoing HTTP client of ours has in common, the models' included.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::{Client, ClientBuilder};
use supervision::{Code, Error, Result};
use trace::is_loopback;
use url::Url;

/// Finishes `builder` as a client of `base` that sends each request once, and only there.
pub fn client(builder: ClientBuilder, base: &Url) -> Result<Client> {
    // A redirect would carry a secret and the drive's text to a server that nobody chose.
    let mut builder = builder
        .user_agent(concat!("files-agent/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never());
    if is_loopback(base) {
        builder = builder.no_proxy();
    }
    if base.scheme() == "http" {
        // Loading the system's certificates is slow, and fails where there are none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|cause| {
        let message = format!("The HTTP client could not be set up: {}.", root_cause(cause));
        Error::new(Code::BadConfig, message, "Check the system's certificates and proxy settings.")
    })
}

/// The innermost cause is the one that a person can act on. It holds no URL, since a URL can hold a password.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    drive::text::error(&causes.last().map(ToString::to_string).unwrap_or_default())
}

/// The wait that a `Retry-After` header asks for, in seconds or as a date.
pub fn retry_after(value: &str, now: Timestamp) -> Option<Duration> {
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
    Some(then.duration_since(now).try_into().unwrap_or_default())
}
