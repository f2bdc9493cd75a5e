//! A call's outcome as a tool result. Many clients show a model only the text, so that holds all it needs to go on.
//!
//! Invariant: no result names a command or a flag that writes, or that lifts a refusal. An assistant with a shell
//! could use it. Held by `no_result_points_to_a_way_round_the_approval`.

use agent::{SAMPLE, summary};
use guard::Done;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value, json};
use supervision::{Code, Error};

const NEXT_STEP: [&str; 6] = ["plan", "run", "writes", "error", "approval", "damage"];

/// How much a result holds besides its text.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Whole,
    /// Only the tool's own fields.
    Lean,
}

pub fn of(mut done: Done, error: Option<Error>, sample: bool, detail: Detail) -> CallToolResult {
    let error = error.map(for_assistant);
    done.result.extend(done.damage.take().map(|damage| ("damage".into(), json!(for_assistant(damage)))));
    let bare = (done.records.is_empty() && error.is_none()).then(|| summary::for_model(&done));
    let mut structured = summary::for_client(done, error.as_ref(), detail == Detail::Whole);
    let answer =
        structured.get("answer_text").and_then(Value::as_str).map(|text| text.trim_end().into()).or(bare);
    let field = |key: &str| Some((key.to_string(), structured.get(key).filter(|it| !it.is_null())?.clone()));
    let next: Map<_, _> = NEXT_STEP.into_iter().filter_map(field).collect();
    let next = (!next.is_empty()).then(|| Value::Object(next).to_string());
    let paragraphs: Vec<_> = [answer, next, sample.then(|| SAMPLE.into())].into_iter().flatten().collect();
    structured.extend(sample.then(|| ("sample".into(), true.into())));
    structured.retain(|key, _| detail == Detail::Whole || key != "answer_text");

    let mut result = CallToolResult::success(vec![ContentBlock::text(paragraphs.join("\n\n"))]);
    (result.structured_content, result.is_error) = (Some(structured.into()), Some(error.is_some()));
    result
}

/// Our hints are written for a person at a terminal.
fn for_assistant(error: Error) -> Error {
    let names_a_command = error.hint.contains("files-agent ") || error.hint.contains(" --");
    let hint = match error.code {
        Code::ApprovalPending => {
            "Tell the user that it waits for them among the approvals, and give them its id. Only they can decide. \
             approval_status says when they have; then make the same call again."
        }
        Code::ApprovalRejected | Code::PresetDenied | Code::ReadOnlyMode | Code::NotOwnRun => {
            "Do not repeat it, and do not try another way. Tell the user."
        }
        Code::PlanGate => "Plan with triage_folder instead.",
        Code::Storage if names_a_command => "Tell the user. Only they can mend it.",
        _ if names_a_command => {
            "Check the call against the tools' results. If it is right, only the user can go on from here."
        }
        _ => return error,
    };
    Error { hint: hint.into(), ..error }
}
