//! Tool calls. Each is checked against the catalogue, charged, leak-guarded and traced here, and nowhere else.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use budget::{Budget, Cost};
use serde::Deserialize;
use serde_json::{Value, json};
use supervision::{Code, Error, Result};
use trace::Trace;
use tracing::field::Empty;
use tracing::{Instrument, Span};
use uuid::Uuid;

use crate::cache::Cache;
use crate::catalog::{Catalog, Listed, Tool, WRITE_TOOLS};
use crate::retry::Failure;
use crate::session::{Session, request_number};
use crate::{leak, row, rpc};

const MAX_CATALOG_PAGES: usize = 50;
const TRACED_IDS: usize = 50;
const PAUSE_AFTER_INTERNAL_ERROR: Duration = Duration::from_millis(250);

/// What a read is for, which decides whether it is charged and whether it can do without the trace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Job,
    /// Free of charge: a diagnostic, or part of a move whose calls are reserved already.
    Unbilled,
    /// The read after a move. Like a search, it goes on if the trace fails, since the outcome must be known.
    Confirm,
    /// The search for a create that drew no clear answer.
    Search,
}

/// Who we are on the platform, and what it lets us call.
pub struct Seat {
    pub me: Value,
    pub catalog: Arc<Catalog>,
}

impl Seat {
    pub fn tool(&self, name: &str) -> Result<&Tool> {
        self.catalog.tool(name).ok_or_else(|| {
            Error::new(
                Code::ToolNotAvailable,
                format!("The platform does not offer {} to this seat.", drive::text::name(name)),
                "Run `files-agent tools --target live` to see what it offers.",
            )
        })
    }

    /// A raised escalation names its author in `raised_by`, any other row in `created_by`.
    pub fn made(&self, row: &Value) -> bool {
        row::text(row, "raised_by") == Some(row::id(&self.me))
            || row::text(row, "created_by") == Some(row::id(&self.me))
    }
}

pub struct Client {
    pub session: Session,
    pub trace: Trace,
    pub budget: Budget,
    pub actor_kind: Option<String>,
    pub seat: Cache<(), Arc<Seat>>,
    pub withheld: leak::Withheld,
}

impl Client {
    pub async fn seat(&self) -> Result<Arc<Seat>> {
        self.seat.get((), || discover(self.session.clone(), self.trace.clone())).await
    }

    pub async fn read(&self, tool: &str, arguments: Value, purpose: Purpose) -> Result<Value> {
        let seat = self.seat().await?;
        if !seat.tool(tool)?.read_only {
            return Err(self.block(tool).await);
        }
        if matches!(purpose, Purpose::Job | Purpose::Search) {
            self.budget.reserve(Cost::calls(1)).await?;
        }
        let mut retried = false;
        loop {
            let call = self.call(&seat, tool, &arguments, false).await;
            if matches!(purpose, Purpose::Job | Purpose::Unbilled) {
                call.traced?;
            }
            if retried || !call.failed_inside {
                return Ok(call.payload?);
            }
            retried = true;
            tokio::time::sleep(PAUSE_AFTER_INTERNAL_ERROR).await;
        }
    }

    /// Sends a write once. The caller has reserved its cost.
    pub async fn write(&self, seat: &Seat, tool: &str, arguments: Value) -> Result<Value, Failure> {
        if !WRITE_TOOLS.contains(&tool) {
            return Err(self.block(tool).await.into());
        }
        let arguments = seat.tool(tool)?.fit(arguments);
        self.call(seat, tool, &arguments, true).await.payload
    }

    /// Traces something that has already happened. A broken trace stays broken, so the run's next event reports it.
    pub async fn note(&self, kind: &'static str, fields: Value) {
        let _ = self.trace.event(kind, fields).await;
    }

    async fn block(&self, tool: &str) -> Error {
        let tool = drive::text::name(tool);
        let reason = format!("{tool} can change the platform, and was not sent.");
        self.note("write_blocked", json!({"tool": tool, "reason": reason})).await;
        Error::new(Code::WriteToolRefused, reason, "Writes are made only by applying a plan.")
    }

    async fn call(&self, seat: &Seat, tool: &str, arguments: &Value, write: bool) -> Call {
        let id = Uuid::new_v4();
        let span = tracing::info_span!(
            "tools/call",
            otel.name = %format_args!("tools/call {tool}"),
            otel.kind = "client",
            otel.status_code = Empty,
            error.type = Empty,
            mcp.method.name = "tools/call",
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = tool,
            jsonrpc.request.id = %request_number(id),
        );
        let params = json!({"name": tool, "arguments": arguments});
        let body = self.session.rpc(id, "tools/call", params, write).instrument(span.clone()).await;
        let answered = body.is_ok();
        let mut payload = body.and_then(|body| rpc::payload(tool, &body));
        let event = match &mut payload {
            Ok(payload) => {
                if tool.starts_with("FileAttachment.") {
                    self.withheld.remember(payload, &seat.catalog);
                    leak::guard(payload, &seat.catalog);
                }
                json!({"tool": tool, "args": arguments, "ok": true, "result": summary(tool, payload, write)})
            }
            Err(failure) => {
                let error @ Error { code, message, .. } = failure.error();
                mark_failed(&span, error);
                json!({"tool": tool, "args": arguments, "ok": false, "error": message, "error_code": code})
            }
        };
        drop(span);
        let failed_inside = answered && matches!(payload, Err(Failure::Unclear(_)));
        Call { payload, failed_inside, traced: self.trace.event("mcp_call", event).await }
    }
}

struct Call {
    payload: Result<Value, Failure>,
    /// The failure came inside HTTP 200, so the session has not retried it.
    failed_inside: bool,
    traced: Result<()>,
}

pub fn mark_failed(span: &Span, error: &Error) {
    span.record("otel.status_code", "error").record("error.type", error.code.to_string());
}

/// What the trace keeps of a result. Only rows that are guarded, or our own, are kept whole.
fn summary(tool: &str, payload: &Value, write: bool) -> Value {
    match payload["data"].as_array() {
        Some(rows) => {
            let ids: Vec<_> = rows.iter().take(TRACED_IDS).map(row::id).collect();
            json!({"total": row::count(payload, "total"), "ids": ids})
        }
        None if write || tool.starts_with("FileAttachment.") => payload.clone(),
        None => json!({"id": row::text(payload, "id")}),
    }
}

async fn discover(session: Session, trace: Trace) -> Result<Arc<Seat>> {
    let (me, catalog) = tokio::try_join!(session.get("/api/auth/me"), list_tools(&session))?;
    if row::id(&me).is_empty() {
        return Err(rpc::bad_reply("/api/auth/me", "names no user"));
    }
    let (hash, problems) = (catalog.hash(), catalog.problems());
    let report = format!("{}, hash {hash}", drive::text::count(catalog.tools().len(), "tool"));
    trace.event("catalog", json!({"report": report, "hash": hash, "problems": problems})).await?;
    Ok(Arc::new(Seat { me, catalog: Arc::new(catalog) }))
}

async fn list_tools(session: &Session) -> Result<Catalog> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Page {
        tools: Vec<Listed>,
        next_cursor: Option<String>,
    }
    let (mut tools, mut params, mut cursors, mut retried) = (Vec::new(), json!({}), HashSet::new(), false);
    while cursors.len() < MAX_CATALOG_PAGES {
        let body = session.rpc(Uuid::new_v4(), "tools/list", params.clone(), false).await?;
        let page: Page = match rpc::result("tools/list", &body) {
            Err(Failure::Unclear(_)) if !std::mem::replace(&mut retried, true) => continue,
            page => page?,
        };
        tools.extend(page.tools);
        let Some(cursor) = page.next_cursor.filter(|cursor| !cursor.is_empty()) else {
            return Ok(Catalog::new(tools));
        };
        params = json!({"cursor": cursor});
        if !cursors.insert(cursor) {
            break;
        }
    }
    Err(Error { code: Code::TooManyPages, ..rpc::bad_reply("tools/list", "never reaches a last page") })
}
