//! ModelActor: three kinds of model behind one message.

mod conversation;

pub use conversation::{Conversation, ToolCall, ToolResult, Turn};
