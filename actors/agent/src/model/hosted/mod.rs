//! Models behind HTTP. The two wire formats share one way to send, retry and read.

mod anthropic;
mod http;
mod openai;
mod text_calls;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};
use supervision::Result;
use tokio::time::Instant;
use trace::Secrets;

use self::http::Http;
pub(super) use self::http::{Failure, LONGEST_TIMEOUT};
use super::answer::{Answer, Usage, model_error};
use super::{Conversation, Endpoint, OPENAI_HOST, ToolCall};

/// Thinking counts towards it.
const REPLY_TOKENS: u64 = 4096;
const CHARACTERS_PER_TOKEN: u64 = 3;

enum Dialect {
    Anthropic,
    OpenAi(Quirks),
}

/// What a server's 400 has asked for. It holds for the rest of the run.
#[derive(Default)]
struct Quirks {
    is_openai: bool,
    other_cap_name: AtomicBool,
    no_reasoning: AtomicBool,
}

impl Quirks {
    /// OpenAI's own models refuse the old name. Ollama ignores the new one, and would then write without end.
    fn cap_name(&self) -> &'static str {
        if self.is_openai == self.other_cap_name.load(Relaxed) {
            "max_tokens"
        } else {
            "max_completion_tokens"
        }
    }

    /// Whether the request now differs, and so is worth sending again.
    fn learn(&self, complaint: &str) -> bool {
        [(self.cap_name(), &self.other_cap_name), ("reasoning_effort", &self.no_reasoning)]
            .iter()
            .any(|(field, quirk)| complaint.contains(field) && !quirk.swap(true, Relaxed))
    }
}

pub(super) struct Hosted {
    dialect: Dialect,
    model: String,
    http: Http,
}

impl Hosted {
    pub fn anthropic(endpoint: &Endpoint, secrets: &Secrets) -> Result<Self> {
        let http = Http::new(endpoint, &anthropic::API, secrets)?;
        Ok(Self { dialect: Dialect::Anthropic, model: endpoint.model.clone(), http })
    }

    pub fn openai(endpoint: &Endpoint, secrets: &Secrets) -> Result<Self> {
        let http = Http::new(endpoint, &openai::API, secrets)?;
        let quirks =
            Quirks { is_openai: endpoint.base_url.host_str() == Some(OPENAI_HOST), ..Quirks::default() };
        Ok(Self { dialect: Dialect::OpenAi(quirks), model: endpoint.model.clone(), http })
    }

    fn request(&self, conversation: &Conversation) -> String {
        match &self.dialect {
            Dialect::Anthropic => anthropic::request(&self.model, conversation),
            Dialect::OpenAi(quirks) => openai::request(&self.model, conversation, quirks),
        }
        .to_string()
    }

    /// The request as input, and a reply of full length.
    pub fn estimate(&self, conversation: &Conversation) -> Usage {
        let input_tokens = self.request(conversation).chars().count() as u64 / CHARACTERS_PER_TOKEN;
        Usage { input_tokens, output_tokens: REPLY_TOKENS, ..Usage::default() }
    }

    pub async fn answer(&self, conversation: &Conversation) -> Result<Answer, Failure> {
        let started = Instant::now();
        let reply = loop {
            match (self.http.post(&self.request(conversation), started).await, &self.dialect) {
                (Err(failure), Dialect::OpenAi(quirks)) if quirks.learn(&failure.complaint) => {}
                (result, _) => break result?,
            }
        };
        let read = match self.dialect {
            Dialect::Anthropic => anthropic::read(&reply),
            Dialect::OpenAi(_) => openai::read(&reply),
        };
        let (mut turn, usage) = read.ok_or_else(|| self.http.not_a_reply(&reply))?;
        turn.text = without_thinking(&turn.text).into();
        let mut flaw = None;
        if turn.calls.is_empty() {
            match text_calls::recover(&turn.text, conversation) {
                Some((_, calls)) if calls.is_empty() => {}
                Some(recovered) => (turn.text, turn.calls) = recovered,
                None => {
                    flaw = Some(model_error(
                        "The model wrote a tool call as text, in a form that cannot be read.",
                        "Ask again, or use a model that supports tool calls.",
                    ));
                }
            }
        }
        let name = |key| reply[key].as_str().map(drive::text::name);
        // Servers that do not count tokens often report zeros.
        let usage = Some(usage).filter(|usage| usage.input_tokens > 0 || usage.output_tokens > 0);
        Ok(Answer { turn, usage, id: name("id"), model: name("model"), flaw })
    }
}

/// Some servers leave a model's reasoning at the start of its text. Their template may have opened the block.
fn without_thinking(text: &str) -> &str {
    match text.rsplit_once("</think>") {
        Some((_, said)) => said.trim_start(),
        None if text.trim_start().starts_with("<think>") => "",
        None => text,
    }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn tokens(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// The text of content that is either a string or a list of parts.
fn text_of(content: &Value) -> String {
    let Some(parts) = content.as_array() else { return string(content) };
    let texts = parts.iter().filter(|part| part["type"] == "text" || part["type"] == "output_text");
    texts.filter_map(|part| part["text"].as_str()).collect()
}

/// Arguments come as an object, as JSON in a string, or not at all.
fn arguments_of(given: &Value) -> Value {
    match given {
        Value::Null => json!({}),
        Value::String(text) if matches!(text.trim(), "" | "null") => json!({}),
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| given.clone()),
        _ => given.clone(),
    }
}

/// Servers refuse a history whose arguments are not an object. The call's result says what was wrong.
fn arguments_for_history(call: &ToolCall) -> Value {
    if call.arguments.is_object() { call.arguments.clone() } else { json!({}) }
}
