//! Where the platform is and who we are there, and one attempt at reaching it.

use std::sync::Arc;
use std::time::Duration;

use supervision::{Addr, Code, Error, Result};
use url::Url;
use uuid::Uuid;

use crate::http::{self, root_cause};
use crate::wire::{Exchange, Method, Request, Response};

pub const MAX_REPLY_BYTES: usize = 16 << 20;
const LONGEST_CONNECT: Duration = Duration::from_secs(10);
const CHECK_ADDRESS: &str =
    "Check the network and the platform's address (AGENTSWITCH_BASE_URL), then try again.";

#[derive(Clone)]
pub enum Transport {
    Http(Url),
    InProcess(Addr<Exchange>),
}

/// Not `Debug`: it holds a secret.
#[derive(Clone)]
pub enum Credentials {
    Password { email: String, password: String },
    Token(String),
}

#[derive(Clone)]
pub struct Connection {
    pub transport: Transport,
    pub credentials: Credentials,
    /// Recorded on the sessions that we open.
    pub actor_kind: Option<String>,
    /// For one attempt. Three times this bounds a request with its retries.
    pub timeout: Duration,
}

/// Why an attempt brought no response.
pub(crate) enum Broken {
    /// No connection was made, so the platform saw nothing.
    Unreachable(Error),
    /// The request may have arrived.
    Dropped(Error),
    Oversized(Error),
}

pub(crate) enum Line {
    Http { client: reqwest::Client, base: Url },
    InProcess(Addr<Exchange>),
}

impl Line {
    pub fn open(transport: Transport, timeout: Duration) -> Result<Self> {
        let base = match transport {
            Transport::InProcess(fake) => return Ok(Self::InProcess(fake)),
            Transport::Http(base) => base,
        };
        // Shorter than an attempt, so that a connection which is never made is known as such.
        let builder = reqwest::Client::builder().connect_timeout(LONGEST_CONNECT.min(timeout / 2));
        let client = http::client(builder, &base)?;
        Ok(Self::Http { client, base })
    }

    pub async fn attempt(&self, request: Request, timeout: Duration) -> Result<Response, Broken> {
        let exchange = async {
            match self {
                Self::Http { client, base } => over_http(client, base, request).await,
                Self::InProcess(fake) => {
                    let (id, request) = (Uuid::new_v4(), Arc::new(request));
                    let response = fake.call(|reply| Exchange(id, request.clone(), reply)).await;
                    let response = response.map_err(|cause| dropped(cause.message.trim_end_matches('.')))?;
                    within_cap(response.body.len()).map(|()| response)
                }
            }
        };
        let silent = |_| Err(dropped(&format!("no answer in {:.1} s", timeout.as_secs_f64())));
        tokio::time::timeout(timeout, exchange).await.unwrap_or_else(silent)
    }
}

async fn over_http(client: &reqwest::Client, base: &Url, request: Request) -> Result<Response, Broken> {
    let broken = |cause: reqwest::Error| {
        if !cause.is_connect() && !cause.is_builder() {
            return dropped(&root_cause(cause));
        }
        let origin = base.origin().ascii_serialization();
        let message = format!("Could not reach the platform at {origin}: {}.", root_cause(cause));
        Broken::Unreachable(Error::new(Code::TransportError, message, CHECK_ADDRESS))
    };
    let url = format!("{}{}", base[..url::Position::AfterPath].trim_end_matches('/'), request.path);
    let mut outgoing = match request.method {
        Method::Get => client.get(url),
        Method::Post => client.post(url).header("content-type", "application/json").body(request.body),
    };
    if let Some(token) = request.bearer {
        outgoing = outgoing.bearer_auth(token);
    }
    let mut incoming = outgoing.header("accept", "application/json").send().await.map_err(broken)?;
    within_cap(incoming.content_length().map_or(0, |length| length.try_into().unwrap_or(usize::MAX)))?;
    let mut body = Vec::new();
    while let Some(chunk) = incoming.chunk().await.map_err(broken)? {
        within_cap(body.len() + chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    let headers = incoming.headers().iter();
    let headers = headers.filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    Ok(Response { status: incoming.status().as_u16(), headers: headers.collect(), body })
}

fn within_cap(bytes: usize) -> Result<(), Broken> {
    if bytes <= MAX_REPLY_BYTES {
        return Ok(());
    }
    let message = format!("The platform's reply is larger than {} MiB.", MAX_REPLY_BYTES >> 20);
    Err(Broken::Oversized(Error::new(Code::BadReply, message, CHECK_ADDRESS)))
}

fn dropped(cause: &str) -> Broken {
    let message = format!("The connection to the platform failed: {cause}.");
    Broken::Dropped(Error::new(Code::TransportError, message, CHECK_ADDRESS))
}
