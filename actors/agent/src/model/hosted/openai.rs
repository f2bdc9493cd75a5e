//! The wire format of OpenAI's chat completions, read as loosely as compatible servers write it.

use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};

use super::http::Api;
use super::{Quirks, REPLY_TOKENS, arguments_for_history, arguments_of, string, text_of, tokens};
use crate::model::answer::Usage;
use crate::model::{Conversation, ToolCall, Turn};

pub(super) const API: Api = Api {
    path: |base| format!("{base}/chat/completions"),
    headers: &[],
    key_header: ("authorization", "Bearer "),
    key_setting: "OPENAI_API_KEY",
    url_setting: "OPENAI_BASE_URL (it usually ends in /v1)",
    model_setting: "OPENAI_MODEL",
};

/// It sets no temperature, which reasoning models refuse.
pub(super) fn request(model: &str, conversation: &Conversation, quirks: &Quirks) -> Value {
    let mut messages = vec![
        json!({"role": "system", "content": conversation.system}),
        json!({"role": "user", "content": conversation.question}),
    ];
    for (turn, results) in &conversation.history {
        messages.push(assistant(turn));
        let pairs = turn.calls.iter().zip(results);
        messages.extend(pairs.map(
            |(call, result)| json!({"role": "tool", "tool_call_id": call.id, "content": result.content}),
        ));
    }
    let mut request = json!({"model": model, "messages": messages});
    let tools = conversation.tools.iter().map(|tool| {
        let function =
            json!({"name": tool.name, "description": tool.description, "parameters": tool.input_schema});
        json!({"type": "function", "function": function})
    });
    if !conversation.tools.is_empty() {
        request["tools"] = tools.collect();
    }
    request[quirks.cap_name()] = json!(REPLY_TOKENS);
    if quirks.no_reasoning.load(Relaxed) {
        request["reasoning_effort"] = json!("none");
    }
    request
}

fn assistant(turn: &Turn) -> Value {
    let calls = turn.calls.iter().map(|call| {
        let function = json!({"name": call.name, "arguments": arguments_for_history(call).to_string()});
        let mut written = json!({"id": call.id, "type": "function", "function": function});
        if let Some(extra) = &call.extra {
            written["extra_content"] = extra.clone();
        }
        written
    });
    let mut message =
        json!({"role": "assistant", "content": turn.text, "tool_calls": calls.collect::<Value>()});
    // A server that shows its reasoning expects it back beside the calls.
    if let Some(reasoning) = &turn.verbatim {
        message["reasoning_content"] = reasoning.clone();
    }
    message
}

pub(super) fn read(reply: &Value) -> Option<(Turn, Usage)> {
    let (choice, usage) = (&reply["choices"][0], &reply["usage"]);
    let message = choice.get("message").filter(|message| message.is_object())?;
    let calls = message["tool_calls"].as_array().into_iter().flatten().map(|call| ToolCall {
        id: string(&call["id"]),
        name: string(&call["function"]["name"]),
        arguments: arguments_of(&call["function"]["arguments"]),
        extra: call.get("extra_content").filter(|extra| !extra.is_null()).cloned(),
    });
    let refused = !string(&message["refusal"]).is_empty();
    let turn = Turn {
        text: text_of(&message["content"]),
        calls: calls.collect(),
        stop_reason: if refused { "refusal".into() } else { string(&choice["finish_reason"]) },
        verbatim: message.get("reasoning_content").filter(|reasoning| reasoning.is_string()).cloned(),
    };
    let usage = Usage {
        input_tokens: tokens(&usage["prompt_tokens"]),
        output_tokens: tokens(&usage["completion_tokens"]),
        cache_read_tokens: tokens(&usage["prompt_tokens_details"]["cached_tokens"]),
        cache_write_tokens: tokens(&usage["prompt_tokens_details"]["cache_write_tokens"]),
    };
    Some((turn, usage))
}
