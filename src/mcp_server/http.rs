//! Streamable HTTP at `/mcp`.
//!
//! Invariant: without a token, only programs on this machine get in, and no web page does.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{
    SessionId, SessionManager, StreamableHttpServerConfig, StreamableHttpService,
};
use serde_json::json;
use subtle::ConstantTimeEq;
use supervision::{Code, Error, Result};
use terminal::Output;
use tokio::net::TcpListener;

use super::{Handler, Host, MAX_REQUEST};
use crate::http::CLOSING;
use crate::settings::Settings;

const TOKEN: &str = "FILES_AGENT_TOKEN";
/// Past this many, the session that has been quiet for longest is ended.
const MAX_SESSIONS: usize = 64;
const SESSION_SECONDS: f64 = 3600.0;
const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub struct Door {
    listener: TcpListener,
    addr: SocketAddr,
    hosts: Vec<String>,
    token: Option<String>,
    session_lifetime: Duration,
}

struct Gate {
    host: Arc<Host>,
    /// Digests are compared, so that not even the token's length shows.
    token_digest: Option<String>,
    sessions: Arc<LocalSessionManager>,
    /// The quietest first.
    recent: tokio::sync::Mutex<VecDeque<SessionId>>,
    service: StreamableHttpService<Handler, LocalSessionManager>,
}

fn failed(addr: SocketAddr, cause: &std::io::Error) -> Error {
    let message = format!("Could not serve on {addr}: {cause}.");
    Error::new(Code::TransportError, message, "Choose another port, or port 0 for a free one.")
}

/// Another host name means a proxy or a tunnel, which brings other machines to a loopback address.
fn admit(addr: SocketAddr, hosts: &[String], has_token: bool) -> Result<()> {
    if has_token || addr.ip().is_loopback() && hosts.is_empty() {
        return Ok(());
    }
    let hint = format!("Set {TOKEN} to a long random value, or serve on 127.0.0.1 with no --allow-host.");
    Err(Error::new(Code::Usage, "Without a token, anyone on the network could use the drive.", hint))
}

impl Door {
    pub async fn open(settings: &Settings, addr: SocketAddr, hosts: Vec<String>) -> Result<Self> {
        let token =
            settings.vars.get(TOKEN).map(|token| token.trim().to_string()).filter(|it| !it.is_empty());
        token.iter().for_each(|token| settings.secrets.register(token));
        admit(addr, &hosts, token.is_some())?;
        let session_lifetime = settings.seconds("FILES_AGENT_SESSION_TTL", 0.1, SESSION_SECONDS)?;
        let listener = TcpListener::bind(addr).await.map_err(|cause| failed(addr, &cause))?;
        let addr = listener.local_addr().map_err(|cause| failed(addr, &cause))?;
        Ok(Self { listener, addr, hosts, token, session_lifetime })
    }

    pub async fn serve(self, handler: Handler, out: Output) -> Result<()> {
        let Self { listener, addr, hosts, token, session_lifetime } = self;
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(LOOPBACK.map(String::from).into_iter().chain([addr.to_string()]).chain(hosts))
            // We serve no page, so a browser sends these origins from none.
            .with_allowed_origins(LOOPBACK.map(|host| format!("http://{host}:{}", addr.port())))
            .with_max_request_body_bytes(MAX_REQUEST)
            .with_json_response(true);
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(session_lifetime);
        let (sessions, host) = (Arc::new(sessions), handler.host.clone());
        let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions.clone(), config);
        let gate = Gate {
            host,
            token_digest: token.map(store::digest),
            sessions,
            recent: Default::default(),
            service,
        };
        let router = axum::Router::new().route("/mcp", axum::routing::any(answer)).with_state(Arc::new(gate));
        let url = format!("http://{addr}/mcp");
        out.show(&json!({"url": url}), || url.clone());
        // A reply is several small writes, each of which would wait for the last one's acknowledgement.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        axum::serve(listener, router).await.map_err(|cause| failed(addr, &cause))
    }
}

async fn answer(State(gate): State<Arc<Gate>>, request: Request) -> Response {
    if !gate.lets_in(request.headers()) {
        let advice = format!("Send the value of {TOKEN} as `Authorization: Bearer TOKEN`.");
        return (StatusCode::UNAUTHORIZED, CLOSING, [(header::WWW_AUTHENTICATE, "Bearer")], advice)
            .into_response();
    }
    let session = |headers: &HeaderMap| Some(SessionId::from(headers.get("mcp-session-id")?.to_str().ok()?));
    let known = session(request.headers());
    let (head, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, MAX_REQUEST).await else {
        let advice = format!("A request may have at most {MAX_REQUEST} bytes.");
        return (StatusCode::PAYLOAD_TOO_LARGE, CLOSING, advice).into_response();
    };
    let response = gate.service.handle(Request::from_parts(head, Body::from(body.clone()))).await;
    // A web page must not be able to use up the cap on calls.
    if response.status() != StatusCode::FORBIDDEN {
        gate.host.count_malformed(&serde_json::from_slice(&body).unwrap_or_default()).await;
    }
    if let Some(session) = session(response.headers()).or(known) {
        gate.heard_from(session).await;
    }
    response.map(Body::new)
}

impl Gate {
    fn lets_in(&self, headers: &HeaderMap) -> bool {
        let Some(expected) = &self.token_digest else { return true };
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && store::digest(token.trim()).as_bytes().ct_eq(expected.as_bytes()).into()
        })
    }

    async fn heard_from(&self, session: SessionId) {
        let mut recent = self.recent.lock().await;
        recent.retain(|other| *other != session);
        recent.push_back(session);
        let live = self.sessions.sessions.read().await;
        recent.retain(|session| live.contains_key(session));
        drop(live);
        let too_many = recent.len() > MAX_SESSIONS;
        if let Some(quietest) = recent.pop_front_if(|_| too_many) {
            drop(recent);
            let _ = self.sessions.close_session(&quietest).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_loopback_needs_no_token() {
        for (addr, hosts, open) in [
            ("127.0.0.1:0", &[][..], true),
            ("[::1]:7330", &[], true),
            ("127.0.0.1:0", &["files.example".to_string()], false),
            ("0.0.0.0:7330", &[], false),
            ("[::]:7330", &[], false),
            ("192.0.2.7:7330", &[], false),
        ] {
            assert_eq!(admit(addr.parse().unwrap(), hosts, false).is_ok(), open, "{addr}");
            assert!(admit(addr.parse().unwrap(), hosts, true).is_ok());
        }
    }
}
