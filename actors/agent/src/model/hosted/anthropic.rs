//! The wire format of Anthropic's Messages API.

use serde_json::{Value, json};

use super::http::Api;
use super::{REPLY_TOKENS, arguments_for_history, arguments_of, string, text_of, tokens};
use crate::model::answer::Usage;
use crate::model::{Conversation, ToolCall, Turn};

pub(super) const API: Api = Api {
    path: |base| format!("{}/v1/messages", base.strip_suffix("/v1").unwrap_or(base)),
    headers: &[("anthropic-version", "2026-10-21")],
    key_header: ("x-api-key", ""),
    key_setting: "ANTHROPIC_API_KEY",
    url_setting: "ANTHROPIC_BASE_URL",
    model_setting: "AS_MODEL",
};

/// It sets no temperature, which this version of the API refuses.
pub(super) fn request(model: &str, conversation: &Conversation) -> Value {
    let mut messages = vec![json!({"role": "user", "content": conversation.question})];
    for (turn, results) in &conversation.history {
        let results = turn.calls.iter().zip(results).map(|(call, result)| {
            json!({
                "type": "tool_result", "tool_use_id": call.id,
                "content": result.content, "is_error": result.is_error,
            })
        });
        messages.push(json!({"role": "assistant", "content": blocks(turn)}));
        messages.push(json!({"role": "user", "content": results.collect::<Value>()}));
    }
    let tools = conversation.tools.iter().map(
        |tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}),
    );
    json!({
        "model": model, "max_tokens": REPLY_TOKENS, "system": conversation.system,
        "tools": tools.collect::<Value>(), "messages": messages,
    })
}

/// The turn as the server gave it, since any change voids its thinking blocks. Only what the server would
/// refuse is mended: a call's id and arguments, blank text, and calls that were written as text.
fn blocks(turn: &Turn) -> Vec<Value> {
    let tool_use = |mut block: Value, call: &ToolCall| {
        block["id"] = json!(call.id);
        block["input"] = arguments_for_history(call);
        block
    };
    let mut blocks = turn.verbatim.as_ref().and_then(Value::as_array).cloned().unwrap_or_default();
    if blocks.iter().any(|block| block["type"] == "tool_use") {
        for (block, call) in blocks.iter_mut().filter(|block| block["type"] == "tool_use").zip(&turn.calls) {
            *block = tool_use(block.take(), call);
        }
    } else {
        blocks.retain(|block| block["type"] != "text");
        blocks.push(json!({"type": "text", "text": turn.text}));
        let calls = turn.calls.iter();
        blocks.extend(calls.map(|call| tool_use(json!({"type": "tool_use", "name": call.name}), call)));
    }
    blocks.retain(|block| block["type"] != "text" || !string(&block["text"]).trim().is_empty());
    blocks
}

pub(super) fn read(reply: &Value) -> Option<(Turn, Usage)> {
    let (content, usage) = (&reply["content"], &reply["usage"]);
    let calls =
        content.as_array()?.iter().filter(|block| block["type"] == "tool_use").map(|block| ToolCall {
            id: string(&block["id"]),
            name: string(&block["name"]),
            arguments: arguments_of(&block["input"]),
            extra: None,
        });
    let turn = Turn {
        text: text_of(content),
        calls: calls.collect(),
        stop_reason: string(&reply["stop_reason"]),
        verbatim: Some(content.clone()),
    };
    let cache_read_tokens = tokens(&usage["cache_read_input_tokens"]);
    let cache_write_tokens = tokens(&usage["cache_creation_input_tokens"]);
    let input_tokens =
        tokens(&usage["input_tokens"]).saturating_add(cache_read_tokens).saturating_add(cache_write_tokens);
    let output_tokens = tokens(&usage["output_tokens"]);
    Some((turn, Usage { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens }))
}
