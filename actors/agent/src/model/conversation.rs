//! What the loop and a model say to each other, in no provider's format. History is only ever appended to.

use drive::ToolSpec;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Conversation {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub question: String,
    /// Each earlier turn with one result per call, in the calls' order.
    pub history: Vec<(Turn, Vec<ToolResult>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The provider's word for why it stopped.
    pub stop_reason: String,
    /// The provider's own content, where it must be sent back unchanged.
    pub verbatim: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Unique in the conversation.
    pub id: String,
    pub name: String,
    /// As the model gave them. Text that is not JSON is kept as a string, and the tool then refuses it.
    pub arguments: Value,
    /// What the provider sent beside the call, and wants back with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extra: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    /// A JSON object: a skill's has `answer_text`, a failure's has `error`.
    pub content: String,
    pub is_error: bool,
}
