//! What an attempt's result means, and whether to try again.
//!
//! Invariant: a write is sent again only when the platform cannot have acted on it.

use std::time::Duration;

use jiff::Timestamp;
use supervision::{Code, Error};

use crate::connection::Broken;
use crate::http::retry_after;
use crate::wire::Response;

const BACKOFF: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(2), Duration::from_secs(4)];
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub enum Failure {
    /// The request had no effect.
    Clear(Error),
    /// The request may have had its effect, or may still have it.
    Unclear(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Clear(error)
    }
}

impl Failure {
    pub fn error(&self) -> &Error {
        let (Self::Clear(error) | Self::Unclear(error)) = self;
        error
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error().clone()
    }
}

/// How long to wait before sending again, if at all, after `retries` earlier retries.
pub fn pause(attempt: &Result<Response, Broken>, write: bool, retries: usize) -> Option<Duration> {
    let backoff = *BACKOFF.get(retries)?;
    match attempt {
        // A wrong address is likelier than a restart, and a person is waiting to hear of it.
        Err(Broken::Unreachable(_)) => (retries == 0).then_some(backoff),
        Err(Broken::Dropped(_)) => (!write).then_some(backoff),
        Ok(response) if response.status == 429 || (!write && response.status >= 500) => {
            let asked =
                header(response, "retry-after").and_then(|value| retry_after(value, Timestamp::now()));
            Some(asked.map_or(backoff, |asked| asked.min(LONGEST_RETRY_AFTER)))
        }
        Ok(_) | Err(Broken::Oversized(_)) => None,
    }
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.trim())
}

impl From<Broken> for Failure {
    fn from(broken: Broken) -> Self {
        match broken {
            Broken::Unreachable(error) => Self::Clear(error),
            Broken::Dropped(error) | Broken::Oversized(error) => Self::Unclear(error),
        }
    }
}

pub fn is_web_page(response: &Response) -> bool {
    response.body.trim_ascii_start().starts_with(b"<")
}

/// The body of a successful response. An error never quotes the body, which anybody on the way may have written.
pub fn body(response: Response) -> Result<Vec<u8>, Failure> {
    const ADDRESS: &str = "Check that AGENTSWITCH_BASE_URL is the platform's own address.";
    const LATER: &str = "The platform may be down or busy. Try again in a few minutes.";
    let (status, page) = (response.status, is_web_page(&response));
    let (code, what, hint) = match status {
        200..=299 if !page => return Ok(response.body),
        300..=399 => (Code::TransportError, ", a redirect, which is never followed", ADDRESS),
        429 => (Code::TransportError, ": too many requests", LATER),
        500.. if page => (Code::TransportError, " with an HTML error page", LATER),
        500.. => (Code::TransportError, "", LATER),
        _ if page => (Code::BadReply, " with an HTML page instead of JSON", ADDRESS),
        403 => (Code::PermissionDenied, ": forbidden", "Ask the platform's administrator for access."),
        404 => (Code::TransportError, ": no such path", ADDRESS),
        _ => (Code::TransportError, "", ADDRESS),
    };
    let error = Error::new(code, format!("The platform answered HTTP {status}{what}."), hint);
    let turned_away = (400..500).contains(&status) && status != 408;
    Err(if turned_away { Failure::Clear(error) } else { Failure::Unclear(error) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_is_capped() {
        let now = "2026-01-02T03:04:05Z".parse().unwrap();
        for (value, seconds) in [
            ("7", Some(7)),
            ("Fri, 02 Jan 2026 03:04:15 GMT", Some(10)),
            ("Thu, 01 Jan 2026 00:00:00 GMT", Some(0)),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            assert_eq!(retry_after(value, now), seconds.map(Duration::from_secs), "{value}");
        }
        let headers = vec![("retry-after".into(), "86400".into())];
        let busy = Ok(Response { status: 429, headers, body: Vec::new() });
        assert_eq!(pause(&busy, true, 0), Some(LONGEST_RETRY_AFTER));
        assert_eq!(pause(&busy, true, 3), None);
    }
}
