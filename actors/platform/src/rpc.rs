//! Reads JSON-RPC replies. The platform reports nearly every failure inside HTTP 200.
//!
//! Invariant: no error repeats the platform's own message, which can quote a row that we may not show.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use supervision::{Code, Error};

use crate::retry::Failure;
use crate::row::{flag, items, text};

const INTERNAL_ERROR: i64 = -32603;

#[derive(Deserialize)]
struct Envelope<T> {
    result: Option<T>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult<'a> {
    /// Left unread when the other copy of the payload will do.
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    structured_content: Option<Value>,
    #[serde(default)]
    is_error: Value,
}

pub fn bad_reply(subject: &str, fault: &str) -> Error {
    Error::new(
        Code::BadReply,
        format!("The platform's reply to {subject} {fault}."),
        "Try again. If it goes on, run `files-agent smoke --target live` to check the platform.",
    )
}

/// The `result` of a reply to `subject`.
pub fn result<'a, T: Deserialize<'a>>(subject: &str, body: &'a [u8]) -> Result<T, Failure> {
    match serde_json::from_slice(body) {
        Ok(Envelope { error: Some(error), .. }) => {
            let failure = refusal(subject, &error["data"]);
            Err(if error["code"] == INTERNAL_ERROR { Failure::Unclear(failure.into()) } else { failure })
        }
        Ok(Envelope { result: Some(result), .. }) => Ok(result),
        _ => Err(Failure::Unclear(bad_reply(subject, "is not a well-formed JSON-RPC reply"))),
    }
}

/// What a tool returned.
pub fn payload(tool: &str, body: &[u8]) -> Result<Value, Failure> {
    let reply: ToolResult<'_> = result(tool, body)?;
    let from_text = || {
        let blocks: Value = serde_json::from_str(reply.content?.get()).ok()?;
        serde_json::from_str(blocks.as_array()?.iter().find_map(|block| text(block, "text"))?).ok()
    };
    let filled = |payload: &Value| payload.as_object().is_some_and(|fields| !fields.is_empty());
    let payload = reply.structured_content.filter(filled).or_else(from_text).unwrap_or_default();
    if reply.is_error == true || reply.is_error == 1 {
        // What the platform means by it is not documented, so it does not prove that nothing happened.
        return Err(Failure::Unclear(refusal(tool, payload.get("error").unwrap_or(&payload)).into()));
    }
    if !payload.is_object() {
        return Err(Failure::Unclear(bad_reply(tool, "holds no JSON object")));
    }
    if tool.starts_with("endpoint.") {
        let inner = &payload["result"];
        if inner.get("ok").is_some() && !flag(inner, "ok") {
            return Err(Failure::Clear(refusal(tool, inner).into()));
        }
        if text(&payload, "status").is_some_and(|status| status != "ok") {
            return Err(refusal(tool, &payload));
        }
    }
    Ok(payload)
}

/// Whether `word` is shaped like a code or a field's name, and so cannot carry a sentence.
pub fn is_identifier(word: &str) -> bool {
    (1..=64).contains(&word.len()) && word.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

/// Without a code, the platform may have failed half way.
fn refusal(subject: &str, data: &Value) -> Failure {
    const CHANGED: &str = "The platform's tools may have changed: run `files-agent tools --target live`.";
    const AGAIN: &str = "Try again. If it goes on, tell the platform's administrator.";
    let named = ["code", "reason_code"].iter().find_map(|key| text(data, key));
    let Some(named) = named.filter(|code| is_identifier(code)) else {
        let message = format!("The platform failed on {subject} without naming a cause.");
        return Failure::Unclear(Error::new(Code::PlatformError, message, AGAIN));
    };
    let (code, hint) = match named {
        "invalid_arguments" => (Code::InvalidArguments, CHANGED),
        "tool_not_available" => (Code::ToolNotAvailable, CHANGED),
        "not_found" => (Code::NotFound, "Check the id: somebody may have removed that row."),
        "permission_denied" => (Code::PermissionDenied, "Ask the platform's administrator for access."),
        _ => (Code::PlatformError, AGAIN),
    };
    let fields = items(data, "errors").iter().filter_map(|error| text(error, "field"));
    let fields = fields.map(|field| field.trim_start_matches('/')).filter(|field| is_identifier(field));
    let fields = fields.take(8).collect::<Vec<_>>().join(", ");
    let detail = if fields.is_empty() { fields } else { format!(" ({fields})") };
    Failure::Clear(Error::new(code, format!("The platform answered {subject} with {named}{detail}."), hint))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn either_copy_is_read_and_every_kind_of_failure_is_one() {
        let error = |code, data| json!({"error": {"code": code, "message": "Offer letter", "data": data}});
        let invalid =
            json!({"code": "invalid_arguments", "errors": [{"field": "/id"}, {"field": "Offer letter"}]});
        let endpoint = |inner| json!({"result": {"structuredContent": {"status": "ok", "result": inner}}});
        for (reply, expected) in [
            (json!({"result": {"structuredContent": {"id": "a"}}}), "ok"),
            (json!({"result": {"content": [{"text": "{\"id\": \"a\"}"}], "structuredContent": {}}}), "ok"),
            (endpoint(json!({"ok": true})), "ok"),
            (endpoint(json!({"ok": false, "error": "Offer letter"})), "clear platform_error"),
            (error(-32602, invalid), "clear invalid_arguments"),
            (error(-32602, json!({"code": "not_found"})), "clear not_found"),
            (error(-32603, json!({"code": "agent_error"})), "unclear platform_error"),
            (error(-32000, json!({})), "unclear platform_error"),
            (
                json!({"result": {"content": [{"text": "Offer letter"}], "isError": true}}),
                "unclear platform_error",
            ),
            (json!({"result": {"content": [{"text": "Offer letter"}]}}), "unclear bad_reply"),
            (json!("Offer letter"), "unclear bad_reply"),
        ] {
            let read = payload("endpoint.x", reply.to_string().as_bytes());
            assert!(!format!("{read:?}").contains("Offer"), "{read:?}");
            let found = match read {
                Ok(_) => "ok".into(),
                Err(Failure::Clear(error)) => format!("clear {}", error.code),
                Err(Failure::Unclear(error)) => format!("unclear {}", error.code),
            };
            assert_eq!(found, expected, "{reply}");
        }
    }
}
