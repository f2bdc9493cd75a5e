//! The page's HTTP side: who gets in, and what a browser may do with an answer.
//!
//! Invariant: nothing but the style sheet is answered without the token. A form carries it as a field and no
//! cookie stands in for it, so another site can neither read the page nor press its buttons.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc, oneshot};

const MAX_FORM_BYTES: usize = 64 * 1024;
const PICTURES_AT_ONCE: usize = 2;
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

pub struct Fields(HashMap<String, String>);

impl Fields {
    /// A blank field counts as absent.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.trim().is_empty())
    }
}

/// A request that was let in.
pub struct Visit {
    pub path: String,
    pub fields: Fields,
    pub reply: oneshot::Sender<Answer>,
}

pub enum Answer {
    Page(String),
    SeePage,
    Picture(PathBuf),
    NotFound,
}

struct Door {
    hosts: [String; 2],
    token: String,
    visits: mpsc::Sender<Visit>,
    pictures: Semaphore,
}

pub fn open(listener: TcpListener, port: u16, token: String) -> mpsc::Receiver<Visit> {
    let (visits, queue) = mpsc::channel(32);
    let hosts = ["127.0.0.1", "localhost"].map(|host| format!("{host}:{port}"));
    let door = Arc::new(Door { hosts, token, visits, pictures: Semaphore::new(PICTURES_AT_ONCE) });
    let router =
        axum::Router::new().fallback(receive).layer(DefaultBodyLimit::max(MAX_FORM_BYTES)).with_state(door);
    tokio::spawn(async { axum::serve(listener, router).await });
    queue
}

async fn receive(
    State(door): State<Arc<Door>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let protections = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (protections, door.answer(&method, &uri, &headers, &body).await).into_response()
}

impl Door {
    async fn answer(&self, method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Response {
        let forbidden = |why: &'static str| (StatusCode::FORBIDDEN, why).into_response();
        let named = |name, prefix: &str| {
            headers.get(name).map(|value| self.hosts.iter().any(|host| *value == format!("{prefix}{host}")))
        };
        if named(header::HOST, "") != Some(true) || named(header::ORIGIN, "http://") == Some(false) {
            return forbidden("This page answers only itself, at the address that it printed.");
        }
        let encoded = match (method, uri.path()) {
            (&Method::GET, "/style.css") => {
                return ([(header::CONTENT_TYPE, "text/css")], include_str!("style.css")).into_response();
            }
            (&Method::GET, "/" | "/preview") => uri.query().unwrap_or_default().as_bytes(),
            (&Method::POST, "/act") => body,
            _ => return StatusCode::NOT_FOUND.into_response(),
        };
        let fields = Fields(url::form_urlencoded::parse(encoded).into_owned().collect());
        if !bool::from(fields.get("token").unwrap_or_default().as_bytes().ct_eq(self.token.as_bytes())) {
            return forbidden(
                "Open the whole address that `files-agent cockpit --web` printed, token included.",
            );
        }
        let (reply, answer) = oneshot::channel();
        let _ = self.visits.send(Visit { path: uri.path().into(), fields, reply }).await;
        match answer.await {
            Ok(Answer::Page(page)) => Html(page).into_response(),
            Ok(Answer::SeePage) => Redirect::to(&format!("/?token={}", self.token)).into_response(),
            Ok(Answer::Picture(path)) => {
                let _turn = self.pictures.acquire().await;
                let picture = super::preview::picture(&path).await;
                picture
                    .map(|(kind, bytes)| ([(header::CONTENT_TYPE, kind)], bytes))
                    .ok_or(StatusCode::NOT_FOUND)
                    .into_response()
            }
            Ok(Answer::NotFound) => StatusCode::NOT_FOUND.into_response(),
            Err(_) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        }
    }
}
