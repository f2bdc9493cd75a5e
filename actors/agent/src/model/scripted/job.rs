//! What a question asks for, and the tool call that does it.

use serde_json::json;

use crate::model::ToolCall;
use crate::model::answer::call;

pub(super) const DEFAULT_FOLDER: &str = "Incoming";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Job {
    Drawing { part: String, revision: Option<String> },
    Triage { folder: String, file: Option<String>, expected: Option<String> },
    Duplicates { folder: Option<String> },
    Overview,
    List,
    Access(String),
    Remove(String),
    Contents(String),
    Search(String),
}

impl Job {
    pub fn file_from_incoming(file: String, expected: Option<String>) -> Self {
        Self::Triage { folder: DEFAULT_FOLDER.into(), file: Some(file), expected }
    }

    /// The same filing without the destination that it names, if it names one.
    pub fn undirected(&self) -> Option<Self> {
        let Self::Triage { folder, file, expected: Some(_) } = self else { return None };
        Some(Self::Triage { folder: folder.clone(), file: file.clone(), expected: None })
    }

    /// With `--apply`, this one job writes.
    pub fn may_write(&self) -> bool {
        matches!(self, Self::Triage { .. })
    }

    pub fn into_call(self) -> ToolCall {
        let (name, mut arguments) = match self {
            Self::Drawing { part, revision } => {
                ("find_drawing", json!({"part_code": part, "revision": revision}))
            }
            Self::Triage { folder, file, expected } => {
                ("triage_folder", json!({"folder_name": folder, "file": file, "expected": expected}))
            }
            Self::Duplicates { folder } => ("find_duplicates", json!({"folder_name": folder})),
            Self::Overview => ("drive_overview", json!({})),
            Self::List => ("list_files", json!({})),
            Self::Access(request) => ("explain_access", json!({"request": request})),
            Self::Search(query) => ("search_files", json!({"query": query})),
            Self::Remove(file) => ("remove_file", json!({"file": file})),
            Self::Contents(file) => ("file_contents", json!({"file": file})),
        };
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|_, value| !value.is_null());
        }
        call(name, arguments)
    }
}
