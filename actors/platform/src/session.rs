//! SessionActor: the login, and each request with its retries.
//!
//! Invariant: a write is keyed by its request id and finishes in a task that outlives the actor, so a restart
//! neither repeats nor loses it. Held by `a_kill_around_a_write_neither_repeats_nor_loses_it`.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use supervision::{Addr, Code, Error, Once, Reply, Result, Service, Supervisor};
use tokio::sync::Mutex;
use tokio::time::Instant;
use trace::Trace;
use tracing::Instrument;
use tracing::field::Empty;
use uuid::Uuid;

use crate::connection::{Connection, Credentials, Line};
use crate::retry::{self, Failure};
use crate::wire::{Method, Request, Response};

const LONGEST_ATTEMPT: Duration = Duration::from_secs(1200);
/// For this long a failed login is the answer to every request, so that concurrent reads cannot lock the seat out.
const FAILED_LOGIN_HOLD: Duration = Duration::from_secs(5);

type Answer = Result<Vec<u8>, Failure>;

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum SessionMsg {
    Read(Arc<Request>, Reply<Answer>),
    Write(Uuid, Arc<Request>, Reply<Answer>),
}

#[derive(Clone)]
struct Token {
    secret: String,
    /// Tells two logins apart even if the platform hands out the same token.
    login: u64,
}

#[derive(Default)]
struct Auth {
    token: Option<Token>,
    logins: u64,
    failed: Option<(Instant, Error)>,
}

struct SessionActor {
    line: Line,
    credentials: Credentials,
    timeout: Duration,
    trace: Trace,
    /// Held during a login, which is how concurrent requests share one.
    auth: Mutex<Auth>,
    writes: Once<Uuid, Answer>,
}

impl Service for SessionActor {
    type Msg = SessionMsg;
    type State = ();
    const IN_FLIGHT: usize = 16;
    const DEADLINE: Duration = LONGEST_ATTEMPT.saturating_mul(4);

    fn label(message: &SessionMsg) -> &'static str {
        message.into()
    }

    async fn handle(self: &Arc<Self>, (): &(), message: SessionMsg) {
        match message {
            SessionMsg::Read(request, reply) => reply.send(Ok(self.request(&request, false).await)),
            SessionMsg::Write(id, request, reply) => {
                let this = self.clone();
                reply.send(self.writes.run(id, async move { Ok(this.request(&request, true).await) }).await);
            }
        }
    }
}

impl SessionActor {
    async fn request(&self, request: &Request, write: bool) -> Answer {
        let deadline = Instant::now() + self.timeout * 3;
        let mut rejected = None;
        loop {
            let token = self.token(rejected, deadline).await?;
            let signed = Request { bearer: Some(token.secret), ..request.clone() };
            let response = self.persist(&signed, write, deadline).await?;
            if response.status != 401 {
                return retry::body(response);
            }
            if rejected.is_some() || matches!(self.credentials, Credentials::Token(_)) {
                return Err(self.token_refused().into());
            }
            rejected = Some(token.login);
            self.trace.event("relogin", json!({"path": request.path})).await?;
        }
    }

    async fn persist(&self, request: &Request, write: bool, deadline: Instant) -> Result<Response, Failure> {
        let mut retries = 0;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let attempt = self.line.attempt(request.clone(), self.timeout.min(left)).await;
            match retry::pause(&attempt, write, retries) {
                Some(pause) if Instant::now() + pause < deadline => tokio::time::sleep(pause).await,
                _ => return Ok(attempt?),
            }
            retries += 1;
        }
    }

    /// A token from any login but the `rejected` one.
    async fn token(&self, rejected: Option<u64>, deadline: Instant) -> Result<Token> {
        let (email, password) = match &self.credentials {
            Credentials::Token(secret) => return Ok(Token { secret: secret.clone(), login: 0 }),
            Credentials::Password { email, password } => (email, password),
        };
        let mut auth = self.auth.lock().await;
        auth.token.take_if(|token| Some(token.login) == rejected);
        if let Some(token) = &auth.token {
            return Ok(token.clone());
        }
        if let Some((_, error)) = auth.failed.as_ref().filter(|(at, _)| at.elapsed() < FAILED_LOGIN_HOLD) {
            return Err(error.clone());
        }
        let span = tracing::info_span!(
            "login",
            otel.name = if rejected.is_some() { "relogin" } else { "login" },
            otel.kind = "client",
            otel.status_code = Empty,
            error.type = Empty,
        );
        let body = json!({"email": email, "password": password}).to_string().into_bytes();
        let request = Request { method: Method::Post, path: "/api/auth/login".into(), bearer: None, body };
        let response = self.persist(&request, false, deadline).instrument(span.clone()).await;
        let status = response.as_ref().ok().map(|response| response.status);
        let secret = response.map_err(Error::from).and_then(|response| issued_token(response, email));
        auth.logins += 1;
        let token = secret.map(|secret| Token { secret, login: auth.logins });
        match &token {
            Ok(token) => {
                self.trace.secrets().register(&token.secret);
                auth.token = Some(token.clone());
            }
            Err(error) => {
                crate::client::mark_failed(&span, error);
                auth.failed = Some((Instant::now(), error.clone()));
            }
        }
        self.trace.event("login", json!({"ok": token.is_ok(), "status": status})).await?;
        token
    }

    fn token_refused(&self) -> Error {
        let (message, hint) = match self.credentials {
            Credentials::Token(_) => (
                "The platform refused the provided token (HTTP 401).",
                "Set AGENTSWITCH_TOKEN to a current token of this business, or unset it to log in by password.",
            ),
            Credentials::Password { .. } => (
                "The platform refused the token that it had just issued (HTTP 401).",
                "Ask the platform's administrator whether this seat is still active.",
            ),
        };
        Error::new(Code::LoginFailed, message, hint)
    }
}

fn issued_token(response: Response, email: &str) -> Result<String> {
    let failed = |message| {
        let hint = "Check AS_EMAIL and this business's password (AS_<BUSINESS>_PASSWORD).";
        Error::new(Code::LoginFailed, message, hint)
    };
    let (status, email) = (response.status, drive::text::name(email));
    if matches!(status, 400 | 401 | 403 | 422 | 423) && !retry::is_web_page(&response) {
        return Err(failed(format!("The platform refused the login of {email} (HTTP {status}).")));
    }
    let reply: Value = serde_json::from_slice(&retry::body(response)?).unwrap_or_default();
    let token = crate::row::text(&reply, "token").map(String::from);
    token.ok_or_else(|| failed(format!("The platform's reply to the login of {email} holds no token.")))
}

/// The JSON-RPC id. The platform is known to take numbers, and does not mind a repeat.
pub fn request_number(id: Uuid) -> u32 {
    id.as_fields().0 >> 1
}

#[derive(Clone)]
pub struct Session(Addr<SessionMsg>);

impl Session {
    pub fn start(supervisor: &Supervisor, connection: Connection, trace: &Trace) -> Result<Self> {
        let (Credentials::Password { password: secret, .. } | Credentials::Token(secret)) =
            &connection.credentials;
        trace.secrets().register(secret);
        let timeout = connection.timeout.min(LONGEST_ATTEMPT);
        let actor = SessionActor {
            line: Line::open(connection.transport, timeout)?,
            credentials: connection.credentials,
            timeout,
            trace: trace.clone(),
            auth: Mutex::default(),
            writes: Once::of_recent_keys(),
        };
        Ok(Self(supervisor.spawn("session", actor)))
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        let request = Request { method: Method::Get, path: path.into(), bearer: None, body: Vec::new() };
        let request = Arc::new(request);
        let body = self.0.call(|reply| SessionMsg::Read(request.clone(), reply)).await??;
        serde_json::from_slice(&body).map_err(|_| crate::rpc::bad_reply(path, "is not JSON"))
    }

    /// Posts one JSON-RPC request.
    pub async fn rpc(&self, id: Uuid, method: &str, params: Value, write: bool) -> Answer {
        let body = json!({"jsonrpc": "2.0", "id": request_number(id), "method": method, "params": params});
        let body = body.to_string().into_bytes();
        let request = Arc::new(Request { method: Method::Post, path: "/api/mcp".into(), bearer: None, body });
        let message = |reply| match write {
            true => SessionMsg::Write(id, request.clone(), reply),
            false => SessionMsg::Read(request.clone(), reply),
        };
        self.0.call(message).await.map_err(Failure::Unclear)?
    }
}
