//! The root span of a run.
//!
//! Spans leave the machine, so they hold only our own names and numbers.

use drive::RunId;
use tracing::Span;
use tracing::field::Empty;

use crate::Report;

pub(crate) fn root(run: &RunId, command: &str) -> Span {
    tracing::info_span!(
        parent: None,
        "run",
        otel.name = "invoke_agent files-agent",
        otel.status_code = Empty,
        error.type = Empty,
        gen_ai.operation.name = "invoke_agent",
        gen_ai.agent.name = "files-agent",
        gen_ai.provider.name = Empty,
        gen_ai.conversation.id = run.as_str(),
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        files_agent.command = command,
        files_agent.status = Empty,
        files_agent.writes = Empty,
        files_agent.cost.turns = Empty,
        files_agent.cost.tool_calls = Empty,
        files_agent.cost.mcp_calls = Empty,
        files_agent.cost.usd = Empty,
    )
}

pub(crate) fn conclude(root: &Span, report: &Report) {
    root.record("gen_ai.provider.name", report.model.as_deref().unwrap_or("none"))
        .record("gen_ai.usage.input_tokens", signed(report.cost.input_tokens))
        .record("gen_ai.usage.output_tokens", signed(report.cost.output_tokens))
        .record("files_agent.status", report.status.to_string())
        .record("files_agent.writes", signed(report.writes))
        .record("files_agent.cost.turns", signed(report.cost.turns))
        .record("files_agent.cost.tool_calls", signed(report.cost.tool_calls))
        .record("files_agent.cost.mcp_calls", signed(report.cost.mcp_calls))
        .record("files_agent.cost.usd", report.cost.usd);
    if let Some(error) = &report.error {
        root.record("otel.status_code", "error").record("error.type", error.code.to_string());
    }
}

/// OpenTelemetry has no unsigned numbers, and would export them as text.
pub(crate) fn signed(count: u64) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}
