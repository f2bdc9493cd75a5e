//! JSON-RPC on `/api/mcp`, where every failure but a bad token arrives inside HTTP 200.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Mishap;
use super::database::{Answer, Database, State};
use super::rest::{refuse, respond, with_header};
use super::schema::{self, Problem};
use super::witness::LateWrite;
use crate::wire::Response;

const PROTOCOL_VERSION: &str = "2025-11-25";
const RETRY_AFTER_SECONDS: u32 = 1;
const OUTAGE_PAGE: &str = "<!DOCTYPE html><html><body><h1>503 Service Unavailable</h1></body></html>";

/// A JSON-RPC error object.
pub struct Refusal(Value);

impl Refusal {
    pub fn new(number: i32, code: &str, message: &str) -> Self {
        Self(json!({"code": number, "message": message, "data": {"code": code}}))
    }

    /// One with no `data.code`.
    pub fn bare(number: i32, message: &str) -> Self {
        Self(json!({"code": number, "message": message, "data": {}}))
    }

    pub fn params(code: &str, message: &str) -> Self {
        Self::new(-32602, code, message)
    }

    pub fn not_found(table: &str) -> Self {
        Self::params("not_found", &format!("{table} not found."))
    }

    pub fn argument(field: &str, complaint: &str) -> Self {
        Self::arguments(&[Problem::new(&format!("/{field}"), complaint)])
    }

    fn arguments(problems: &[Problem]) -> Self {
        let data = json!({"code": "invalid_arguments", "errors": problems});
        Self(json!({"code": -32602, "message": "Invalid tool arguments.", "data": data}))
    }
}

pub fn answer(database: &Arc<Database>, state: &mut State, body: &[u8]) -> Answer {
    let Ok(request) = serde_json::from_slice::<Value>(body) else {
        return Answer::Now(envelope(&Value::Null, Err(Refusal::bare(-32700, "Parse error."))));
    };
    let (id, params) = (&request["id"], &request["params"]);
    let result = match request["method"].as_str().filter(|_| request["jsonrpc"] == "2.0") {
        None => Err(Refusal::bare(-32600, "Invalid request.")),
        Some(_) if request.get("id").is_none() => return Answer::Now(respond(202, "")),
        Some(_) if !params.is_object() && !params.is_null() => Err(Refusal::bare(-32602, "Invalid params.")),
        Some("initialize") => Ok(json!({
            "protocolVersion": PROTOCOL_VERSION,
            "capabilities": {"tools": {"listChanged": false}},
            "serverInfo": {"name": "fake-agentswitch", "version": env!("CARGO_PKG_VERSION")},
        })
        .to_string()),
        Some("tools/list") => Ok(state.data.tools.listing()),
        Some("tools/call") => match validated(state, params) {
            Ok((tool, args)) => return call(database, state, id, tool, args),
            Err(refusal) => Err(refusal),
        },
        Some(_) => Err(Refusal::new(-32601, "method_not_found", "Method not found.")),
    };
    Answer::Now(envelope(id, result))
}

fn validated(state: &State, params: &Value) -> Result<(String, Value), Refusal> {
    let tool = params["name"].as_str().and_then(|name| state.data.tools.get(name));
    let tool = tool.ok_or_else(|| Refusal::params("tool_not_available", "Tool not available."))?;
    let args = params.get("arguments").cloned().unwrap_or_else(|| json!({}));
    match schema::problems(&tool.value()["inputSchema"], &args).as_slice() {
        [] => Ok((tool.name.clone(), args)),
        problems => Err(Refusal::arguments(problems)),
    }
}

fn call(database: &Arc<Database>, state: &mut State, id: &Value, tool: String, args: Value) -> Answer {
    let run = |state: &mut State| envelope(id, state.call(&tool, &args).map(|payload| both_copies(&payload)));
    let mishap = state.faults.mishap(&tool);
    state.witness(Some(id), &tool, &args, mishap);
    let Some(mishap) = mishap else { return Answer::Now(run(state)) };
    match mishap {
        Mishap::ErrorIn200 => {
            Answer::Now(envelope(id, Err(Refusal::new(-32603, "agent_error", "The tool failed."))))
        }
        Mishap::Http429 => {
            Answer::Now(with_header(refuse(429, "Too Many Requests"), "retry-after", RETRY_AFTER_SECONDS))
        }
        Mishap::Http5xx => {
            let headers = vec![("content-type".into(), "text/html".into())];
            Answer::Now(Response { status: 503, headers, body: OUTAGE_PAGE.into() })
        }
        Mishap::Slow(ms) => Answer::After(Duration::from_millis(ms.into()), run(state)),
        Mishap::CutOff => {
            let mut response = run(state);
            let length = response.body.len();
            response.body.truncate(length / 2);
            Answer::Now(with_header(response, "content-length", length))
        }
        Mishap::LostReply | Mishap::Hang => {
            run(state);
            if mishap == Mishap::Hang { Answer::Never } else { Answer::Broken }
        }
        Mishap::LateWrite(ms) => {
            database.write_late(state, LateWrite { delay: Duration::from_millis(ms.into()), tool, args });
            Answer::Broken
        }
        Mishap::RowBetweenPages => {
            let response = run(state);
            state.add_foreign_row(tool.trim_end_matches(".list"));
            Answer::Now(response)
        }
    }
}

fn both_copies(payload: &str) -> String {
    let text = serde_json::to_string(payload).unwrap_or_default();
    format!(
        r#"{{"content":[{{"type":"text","text":{text}}}],"structuredContent":{payload},"isError":false}}"#
    )
}

/// `result` is JSON text.
fn envelope(id: &Value, result: Result<String, Refusal>) -> Response {
    let body = match result {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(Refusal(error)) => json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string(),
    };
    respond(200, body)
}
