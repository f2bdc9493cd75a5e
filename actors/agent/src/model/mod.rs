//! ModelActor: three kinds of model behind one message.

mod actor;
mod answer;
mod conversation;
mod hosted;
mod provider;
mod script;
mod scripted;

pub use actor::Model;
pub use conversation::{Conversation, ToolCall, ToolResult, Turn};
pub use provider::{Endpoint, OPENAI_HOST, Provider};
pub use script::Script;
