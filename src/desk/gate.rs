//! Who gets in, and what a browser may do with an answer.
//!
//! Invariant: nothing but the sign-in page, the style sheet and the script is answered without a session or the token,
//! and no form is taken without a secret that another site cannot read. Held by `each_route_answers_only_its_roles`.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{self, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use office::accounts::Accounts;
use office::served::{Office, Person};
use subtle::ConstantTimeEq;
use tokio::sync::Semaphore;

use super::Reach;
use super::allowance::Allowance;
use super::fields::{Fields, with_query};
use super::frame::refusal;
use super::page::{Key, Page};
use super::sessions::{self, Sessions, new_secret};
use crate::http::CLOSING;

const MAX_HEAD_BYTES: usize = 32 * 1024;
const MAX_FORM_BYTES: usize = 64 * 1024;
/// For the forms that answer a page of questions at once.
const MAX_GROUP_BYTES: usize = 512 * 1024;
/// A bill of materials comes in hex, so it may be half as large.
const MAX_LIST_BYTES: usize = 2048 * 1024;
const FORM_PATIENCE: Duration = Duration::from_secs(10);
/// For one session, or one computer that has none.
const REQUESTS: (f64, f64) = (600.0, 250.0);
const HASHES_AT_ONCE: usize = 2;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// Whoever has the token.
    Owner,
    /// The same, until there are accounts.
    FirstUser,
    Accounts,
}

pub struct Gate {
    pub office: Arc<Office>,
    pub reach: Reach,
    pub audience: Audience,
    pub sessions: Sessions,
    /// Wrong passwords for one name from one computer, and for any name from it.
    pub guesses: [Allowance; 2],
    pub hashing: Semaphore,
    names: Vec<String>,
    token: String,
    requests: Allowance,
}

/// The address of the computer that asks.
#[derive(Clone)]
pub struct Client(pub String);

impl Gate {
    pub fn new(office: Arc<Office>, reach: Reach, audience: Audience) -> Self {
        let token = new_secret();
        office.settings.secrets.register(&token);
        Self {
            office,
            names: reach.names(),
            reach,
            audience,
            sessions: Sessions::default(),
            guesses: [Allowance::new(5.0, 1.0 / 60.0), Allowance::new(30.0, 1.0 / 10.0)],
            hashing: Semaphore::new(HASHES_AT_ONCE),
            token,
            requests: Allowance::new(REQUESTS.0, REQUESTS.1),
        }
    }

    pub fn address(&self) -> String {
        let token = if self.audience == Audience::Accounts { "" } else { &self.token };
        with_query(&format!("{}/", self.reach.origin()), &[("token", token)])
    }

    /// Browsers share cookies between a computer's ports, so each desk has a name of its own for it.
    fn cookie_name(&self) -> String {
        format!("desk-{}", self.reach.listen.port())
    }

    /// With `None`, the header that removes it.
    pub fn cookie(&self, value: Option<String>) -> [(header::HeaderName, String); 1] {
        let life = value.as_ref().and_then(|_| sessions::LIFE.try_into().ok()).unwrap_or_default();
        let cookie = Cookie::build((self.cookie_name(), value.unwrap_or_default())).path("/").max_age(life);
        // Lax, so that a link from an ERP or a job card finds its reader signed in.
        let cookie = cookie.http_only(true).same_site(SameSite::Lax).secure(self.reach.scheme() == "https");
        [(header::SET_COOKIE, cookie.to_string())]
    }

    pub fn session_in(&self, headers: &HeaderMap) -> Option<String> {
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let own = lines.flat_map(Cookie::split_parse).flatten().find(|it| it.name() == self.cookie_name());
        own.map(|cookie| cookie.value().into())
    }

    fn is_own_name(&self, host: &str) -> bool {
        self.reach.is_own_address(host) || self.names.iter().any(|name| name.eq_ignore_ascii_case(host))
    }

    /// Whether it was sent to this desk's name, and by none but this desk's pages.
    fn is_for_us(&self, request: &Request) -> bool {
        let text = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        // HTTP/2 has no Host header.
        let host =
            text("host").map_or(request.uri().authority().cloned(), |host| host.parse::<Authority>().ok());
        let Some(host) = host.filter(|host| self.is_own_name(host.host())) else { return false };
        let is_own_origin = |origin: &str| {
            let is_at =
                |place: &str| origin.eq_ignore_ascii_case(&format!("{}://{place}", self.reach.scheme()));
            is_at(host.as_str())
                || (self.reach.behind_proxy && self.reach.allow_host.iter().any(|name| is_at(name)))
        };
        let is_foreign_form =
            request.method() == Method::POST && text("sec-fetch-site") == Some("cross-site");
        text("origin").is_none_or(is_own_origin) && !is_foreign_form
    }

    fn client(&self, request: &Request) -> Client {
        let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.0.ip());
        // The last entry is the one that the proxy added.
        let line = request
            .headers()
            .get_all("x-forwarded-for")
            .iter()
            .next_back()
            .filter(|_| self.reach.behind_proxy);
        let forwarded = line.and_then(|line| line.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        Client(forwarded.or(peer).map(|address| address.to_string()).unwrap_or_default())
    }

    /// `Ok(None)` for somebody who must sign in.
    fn identify(&self, request: &Request, fields: &Fields) -> Result<Option<(Person, Key)>, Box<Response>> {
        let by_token = |person| match is_same(fields.get("token"), &self.token) {
            true => Ok(Some((person, Key::Token(self.token.clone())))),
            false => Err(refusal(
                StatusCode::FORBIDDEN,
                "Open the whole address that the desk printed when it started, token included.",
            )
            .into()),
        };
        if self.audience == Audience::Owner {
            return by_token(Person::Owner);
        }
        let accounts = self.accounts()?;
        if self.audience == Audience::FirstUser && accounts.all().is_empty() {
            return by_token(Person::FirstUser);
        }
        let session =
            self.session_in(request.headers()).and_then(|cookie| self.sessions.find(&cookie, &accounts));
        Ok(session.map(|(account, csrf)| (Person::Account(account), Key::Csrf(csrf))))
    }

    pub fn accounts(&self) -> Result<Accounts, Box<Response>> {
        Accounts::read(&self.office.settings.store).map_err(|_| {
            refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                "The desk cannot read its accounts. Tell whoever looks after it.",
            )
            .into()
        })
    }

    pub fn spend(&self, key: &str) -> Result<(), Box<Response>> {
        self.requests.spend(key).map_err(|seconds| {
            let refusal =
                refusal(StatusCode::TOO_MANY_REQUESTS, "That was too many requests at once. Wait a moment.");
            ([(header::RETRY_AFTER, seconds.to_string())], refusal).into_response().into()
        })
    }
}

fn is_same(given: Option<&str>, secret: &str) -> bool {
    given.unwrap_or_default().as_bytes().ct_eq(secret.as_bytes()).into()
}

/// In front of every route: checks where a request comes from, reads its fields, and guards the answer.
pub async fn outer(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let mut response = match read(&gate, request).await {
        Ok(request) => next.run(request).await,
        Err(refusal) => (CLOSING, *refusal).into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn read(gate: &Gate, request: Request) -> Result<Request, Box<Response>> {
    if !gate.is_for_us(&request) {
        let why = "This desk answers only its own pages, under the names that it was started with.";
        return Err(refusal(StatusCode::FORBIDDEN, why).into());
    }
    let head_bytes: usize =
        request.headers().iter().map(|(name, value)| name.as_str().len() + value.len()).sum();
    if head_bytes > MAX_HEAD_BYTES {
        let why = "The request's headers are too large. Clear this site's cookies.";
        return Err(refusal(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, why).into());
    }
    let (client, (mut parts, body)) = (gate.client(&request), request.into_parts());
    let mut fields = Fields::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let limit = match parts.uri.path() {
        "/questions/file" | "/questions/leave" => MAX_GROUP_BYTES,
        "/packs" => MAX_LIST_BYTES,
        _ => MAX_FORM_BYTES,
    };
    let too_large =
        || refusal(StatusCode::PAYLOAD_TOO_LARGE, &format!("A form may have at most {} kB.", limit / 1024));
    if axum::body::HttpBody::size_hint(&body).lower() > limit as u64 {
        return Err(too_large().into());
    }
    let late = |_| refusal(StatusCode::REQUEST_TIMEOUT, "The form took too long to arrive. Send it again.");
    // Whatever the method, since a body that is left unread ends the connection.
    let form = tokio::time::timeout(FORM_PATIENCE, axum::body::to_bytes(body, limit)).await.map_err(late)?;
    let form = form.map_err(|_| too_large())?;
    if parts.method == Method::POST {
        fields.0.extend(Fields::parse(&form).0);
    }
    parts.extensions.insert(fields);
    parts.extensions.insert(client);
    Ok(Request::from_parts(parts, Body::empty()))
}

/// In front of the routes that need somebody.
pub async fn inner(State(gate): State<Arc<Gate>>, mut request: Request, next: Next) -> Response {
    match admit(&gate, &mut request).await {
        Ok(page) => {
            request.extensions_mut().insert(page);
            next.run(request).await
        }
        Err(refusal) => *refusal,
    }
}

async fn admit(gate: &Gate, request: &mut Request) -> Result<Page, Box<Response>> {
    let fields = request.extensions_mut().remove::<Fields>().unwrap_or_default();
    let (is_form, address) = (request.method() == Method::POST, request.uri().path().to_owned());
    let who = gate.identify(request, &fields);
    let known = who.as_ref().ok().and_then(Option::as_ref);
    gate.spend(&known.map_or_else(|| gate.client(request).0, |(_, key)| key.field().1.into()))?;
    let Some((person, key)) = who? else {
        let wanted = request.uri().path_and_query().map(|it| it.as_str()).filter(|it| *it != "/");
        let next = if is_form { fields.address("back") } else { wanted };
        return Err(Redirect::to(&with_query("/login", &[("next", next.unwrap_or_default())]))
            .into_response()
            .into());
    };
    let (field, secret) = key.field();
    if is_form && !is_same(fields.get(field), secret) {
        return Err(refusal(
            StatusCode::FORBIDDEN,
            "That page is from before you last signed in. Go back, and load it again.",
        )
        .into());
    }
    let path = percent_encoding::percent_decode_str(&address).decode_utf8_lossy();
    let typed = Vec::from_iter(fields.0.iter().map(|(_, value)| value.as_str()).chain([&*path])).join(" ");
    Ok(Page::new(gate.office.visit(person, &typed).await, key, address, fields).await)
}
