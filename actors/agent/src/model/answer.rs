//! What any model gave for one turn, and the one check that makes a [`Turn`] of it.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;
use supervision::{Code, Error, Result};

use super::{Conversation, ToolCall, Turn};

const LONGEST_CALL_ID: usize = 64;
/// The reasons for stopping after which a turn's calls are whole. Some servers give none.
const FINISHED: [&str; 8] =
    ["tool_use", "tool_calls", "function_call", "end_turn", "stop", "stop_sequence", "eos", ""];

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Usage {
    /// Includes both kinds of cache token.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

pub(super) struct Answer {
    pub turn: Turn,
    /// `None` when the server reports none.
    pub usage: Option<Usage>,
    pub id: Option<String>,
    pub model: Option<String>,
    /// Why a reply that was paid for cannot be used.
    pub flaw: Option<Error>,
}

pub(super) fn model_error(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(Code::ModelError, message, hint)
}

/// A call that has no id yet: [`Answer::name_calls`] gives it one.
pub(super) fn call(name: impl Into<String>, arguments: Value) -> ToolCall {
    ToolCall { id: String::new(), name: name.into(), arguments, extra: None }
}

impl Answer {
    pub fn offline(text: String, calls: Vec<ToolCall>) -> Self {
        let stop_reason = if calls.is_empty() { "end_turn" } else { "tool_use" }.into();
        Self {
            turn: Turn { text, calls, stop_reason, verbatim: None },
            usage: None,
            id: None,
            model: None,
            flaw: None,
        }
    }

    /// Replaces each id that is empty, used before, or of a form that a server would refuse to take back.
    pub fn name_calls(&mut self, conversation: &Conversation) {
        let earlier = conversation.history.iter().flat_map(|(turn, _)| &turn.calls);
        let mut used: HashSet<String> = earlier.map(|call| call.id.clone()).collect();
        let mut number = used.len();
        for call in &mut self.turn.calls {
            while !(1..=LONGEST_CALL_ID).contains(&call.id.len())
                || !call.id.bytes().all(|byte| byte.is_ascii_graphic())
                || !used.insert(call.id.clone())
            {
                number += 1;
                call.id = format!("call_{number}");
            }
        }
    }

    /// A model may have nothing to add once its tools have answered.
    pub fn into_turn(self, may_be_empty: bool) -> Result<Turn> {
        let again = "Ask again in other words, or use --model scripted.";
        match self.turn.stop_reason.as_str() {
            "max_tokens" | "length" | "model_context_window_exceeded" | "pause_turn" => Err(model_error(
                "The model's reply was cut off before its end, so none of its tool calls ran.",
                "Ask for one job at a time, or use a model with a larger context.",
            )),
            "refusal" | "content_filter" => Err(model_error("The model refused to answer.", again)),
            reason if !self.turn.calls.is_empty() && !FINISHED.contains(&reason) => Err(model_error(
                format!(
                    "The model stopped with \"{}\", so none of its tool calls ran.",
                    drive::text::name(reason)
                ),
                again,
            )),
            _ if !may_be_empty && self.turn.calls.is_empty() && self.turn.text.trim().is_empty() => {
                Err(model_error("The model's reply had neither text nor a tool call.", again))
            }
            _ => self.flaw.map_or(Ok(self.turn), Err),
        }
    }
}
