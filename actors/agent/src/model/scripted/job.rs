//! What a request asks for, and the tool call that does it.

use serde_json::{Value, json};

use crate::model::ToolCall;
use crate::model::answer::call;

pub(super) const INCOMING: &str = "Incoming";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Job {
    /// The one job that can write. Without `file` it is of the whole folder.
    Filing { folder: String, file: Option<String>, to: Option<String> },
    /// A tool that only reads, with its arguments.
    Read(&'static str, Value),
    /// A tool to call as well, if a look-up leads to a part.
    OfThePart(&'static str, Value),
    /// What no words can do, and the command that can.
    Pointer(&'static str),
}

impl Job {
    pub fn tidy(folder: String) -> Self {
        Self::Filing { folder, file: None, to: None }
    }

    pub fn file(folder: String, file: String, to: Option<String>) -> Self {
        Self::Filing { folder, file: Some(file), to }
    }

    pub fn is_filing(&self) -> bool {
        matches!(self, Self::Filing { .. })
    }

    /// Unless it `is_ordered`, a filing is only shown.
    pub fn call(&self, is_ordered: bool) -> Option<ToolCall> {
        let (name, mut arguments) = match self {
            Self::Filing { folder, file, to } => {
                let preview = (!is_ordered).then_some(true);
                (
                    "triage_folder",
                    json!({"folder_name": folder, "file": file, "expected": to, "preview": preview}),
                )
            }
            Self::Read(tool, arguments) => (*tool, arguments.clone()),
            Self::OfThePart(..) | Self::Pointer(_) => return None,
        };
        arguments.as_object_mut()?.retain(|_, value| !value.is_null());
        Some(call(name, arguments))
    }
}
