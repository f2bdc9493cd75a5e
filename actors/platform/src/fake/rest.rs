//! The routes of the platform, and who may use them.

use std::sync::Arc;

use serde_json::{Value, json};

use super::database::{Answer, Database, State};
use super::list::{self, MAX_LIMIT};
use super::table::{ESCALATIONS, FILES, Fields, SESSIONS, Tables};
use super::{Fault, mcp};
use crate::wire::{Method, Request, Response};

const MCP: &str = "/api/mcp";

pub fn respond(status: u16, json: impl Into<Vec<u8>>) -> Response {
    Response { status, headers: vec![("content-type".into(), "application/json".into())], body: json.into() }
}

pub fn refuse(status: u16, detail: &str) -> Response {
    respond(status, json!({"detail": detail}).to_string())
}

pub fn with_header(mut response: Response, name: &str, value: impl ToString) -> Response {
    response.headers.push((name.into(), value.to_string()));
    response
}

pub fn route(database: &Arc<Database>, state: &mut State, request: &Request) -> Answer {
    let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
    Answer::Now(match (request.method, path) {
        (Method::Post, "/api/auth/login") => login(state, &request.body),
        (Method::Get, "/fake/state") => snapshot(state),
        (Method::Get, MCP) => with_header(refuse(405, "Method Not Allowed"), "allow", "POST"),
        _ if !path.starts_with("/api/") => not_found(),
        _ if !admits(state, path, request.bearer.as_deref()) => refuse(401, "Authentication required"),
        (Method::Post, MCP) => return mcp::answer(database, state, &request.body),
        (Method::Post, _) => not_found(),
        (Method::Get, "/api/auth/me") => respond(200, state.data.me.to_string()),
        (Method::Get, _) => match state.data.rest.get(path) {
            Some(stored) => respond(200, stored.to_string()),
            None => entity(&state.data.tables, path.trim_start_matches("/api/"), query),
        },
    })
}

fn not_found() -> Response {
    refuse(404, "Not Found")
}

fn login(state: &mut State, body: &[u8]) -> Response {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let (Some(_), Some(password)) = (body["email"].as_str(), body["password"].as_str()) else {
        return refuse(422, "An email and a password are required");
    };
    if state.password.as_ref().is_some_and(|required| required != password) {
        return refuse(401, "Invalid email or password");
    }
    respond(200, json!({"token": state.issue_token()}).to_string())
}

fn admits(state: &mut State, path: &str, bearer: Option<&str>) -> bool {
    if path == MCP {
        if state.faults.fire(|fault| matches!(fault, Fault::TokenExpiry(_))).is_some() {
            state.tokens.clear();
        }
        if state.faults.fire(|fault| *fault == Fault::Http401Once).is_some() {
            return false;
        }
    }
    bearer.is_some_and(|token| state.tokens.contains(token))
}

fn snapshot(state: &State) -> Response {
    let rows = |table| list::array(state.data.tables.rows(table).iter());
    let tables = [FILES, ESCALATIONS, SESSIONS].map(|table| format!(r#""{table}":{}"#, rows(table)));
    respond(200, format!(r#"{{{},"write_log":{}}}"#, tables.join(","), json!(state.write_log)))
}

/// `<Entity>` or `<Entity>/<id>`.
fn entity(tables: &Tables, path: &str, query: &str) -> Response {
    let (table, id) = path.split_once('/').map_or((path, None), |(table, id)| (table, Some(id)));
    if !tables.has(table) {
        return if table.starts_with(char::is_uppercase) { refuse(403, "Forbidden") } else { not_found() };
    }
    if let Some(id) = id {
        return tables.get(table, id).map_or_else(not_found, |row| respond(200, row.json()));
    }
    let mut args = Fields::new();
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        let value = match (&*name, value.parse::<u64>()) {
            ("limit", Ok(number @ ..=MAX_LIMIT)) | ("offset", Ok(number)) => number.into(),
            ("limit" | "offset", _) => return refuse(422, &format!("{name} is out of range")),
            _ => value.into(),
        };
        args.insert(name.into(), value);
    }
    list::page(tables.rows(table), &args.into())
        .map_or_else(|| refuse(400, "Unknown sort_by"), |page| respond(200, page))
}
