//! One HTTP exchange, as the client and the fake both see it.

use std::sync::Arc;

use supervision::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Get,
    Post,
}

/// Not `Debug`: it may hold a password or a token.
#[derive(Clone)]
pub struct Request {
    pub method: Method,
    /// From the first `/`, with any query.
    pub path: String,
    pub bearer: Option<String>,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    /// Names are lower-case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// How the in-process fake is reached. An `Err` in the reply stands for a broken connection.
///
/// A redelivery after a restart carries the same id, and the fake gives the first answer again; like a
/// network, it never turns one request into two.
pub struct Exchange(pub uuid::Uuid, pub Arc<Request>, pub Reply<Response>);
