//! Puts the actor behind a real socket, for clients in other processes.

use std::io;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{self, HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use supervision::Addr;
use tokio::net::TcpListener;
use uuid::Uuid;

use crate::wire::{Exchange, Method, Request};

/// A larger request gets 413.
const MAX_REQUEST_BYTES: usize = 1024 * 1024;

pub async fn serve(listener: TcpListener, platform: Addr<Exchange>) -> io::Result<()> {
    let app = axum::Router::new().fallback(relay).layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES));
    axum::serve(listener, app.with_state(platform)).await
}

async fn relay(
    State(platform): State<Addr<Exchange>>,
    method: http::Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let method = match method {
        http::Method::GET => Method::Get,
        http::Method::POST => Method::Post,
        _ => return StatusCode::METHOD_NOT_ALLOWED.into_response(),
    };
    let path = uri.path_and_query().map_or("/", |path| path.as_str()).into();
    let bearer = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer = bearer.and_then(|value| value.strip_prefix("Bearer ")).map(String::from);
    let (id, request) = (Uuid::new_v4(), Arc::new(Request { method, path, bearer, body: body.into() }));

    let Ok(answer) = platform.call(|reply| Exchange(id, request.clone(), reply)).await else {
        return Response::new(Body::from_stream(stream::iter([broken()])));
    };
    let mut response = Response::builder().status(answer.status);
    for (name, value) in &answer.headers {
        response = response.header(name, value);
    }
    // The actor states a length only for a body that falls short of it.
    let cut_off = answer.headers.iter().any(|(name, _)| name == "content-length");
    let body = if cut_off { break_after(answer.body) } else { answer.body.into() };
    response.body(body).unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// An error in a body makes the server close the connection.
fn broken() -> io::Result<Vec<u8>> {
    Err(io::ErrorKind::ConnectionAborted.into())
}

fn break_after(start: Vec<u8>) -> Body {
    let end = stream::once(async {
        // The server sends what it has only once the body makes it wait.
        tokio::task::yield_now().await;
        broken()
    });
    Body::from_stream(stream::iter([Ok(start)]).chain(end))
}
