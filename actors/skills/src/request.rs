//! The skills as tools: their names, what a model is told of them, and the check of their arguments.

use drive::{ToolSpec, text};
use serde_json::{Map, Value, json};
use supervision::{Code, Error, Result};

/// The most characters in one argument.
const MAX_ARGUMENT: usize = 4000;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Skill {
    FindDrawing,
    TriageFolder,
    FindDuplicates,
    DriveOverview,
    ListFiles,
    ExplainAccess,
    RemoveFile,
    FileContents,
    /// Offered only on a drive with contents.
    SearchFiles,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    FindDrawing {
        part_code: String,
        revision: Option<String>,
    },
    TriageFolder {
        folder_name: Option<String>,
        file: Option<String>,
        /// Where the user wants it. That is no evidence: it can only keep a file back.
        expected: Option<String>,
    },
    FindDuplicates {
        folder_name: Option<String>,
    },
    /// Every part's current drawing. No tool offers it.
    Register,
    DriveOverview,
    ListFiles,
    ExplainAccess {
        request: String,
    },
    RemoveFile {
        file: String,
    },
    FileContents {
        file: String,
    },
    SearchFiles {
        query: String,
    },
    /// A trial of the filing on the filed documents. No tool offers it.
    Evaluate {
        without_names: bool,
    },
    /// Offered as no tool of its own: `inbox resolve` and `move_file` make it.
    Place(Placement),
}

/// Where one file is to go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// Its id, or a name that no other waiting file has.
    pub file: String,
    pub to: Option<String>,
    /// Its new name there.
    pub name: Option<String>,
    /// File it as a new revision, and supersede what it replaces.
    pub release: bool,
    pub superseded_to: Option<String>,
    pub by_person: bool,
}

/// An argument's name, whether it is required, and what it means.
type Parameter = (&'static str, bool, &'static str);

impl Skill {
    pub fn spec(self) -> ToolSpec {
        let parameters = self.parameters();
        let properties: Map<_, _> = parameters
            .iter()
            .map(|&(name, _, meaning)| (name.into(), json!({"type": "string", "description": meaning})))
            .collect();
        let required: Vec<_> = parameters.iter().filter(|(_, required, _)| *required).map(|p| p.0).collect();
        ToolSpec {
            name: self.to_string(),
            description: self.description().into(),
            input_schema: json!({
                "type": "object",
                "properties": properties,
                "required": required,
                "additionalProperties": false,
            }),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::FindDrawing => {
                "Find the current drawing of a part, or check whether a revision is current. Also names \
                 superseded revisions and parts whose codes only look alike. Names none if records conflict."
            }
            Self::TriageFolder => {
                "Tidy a folder, or file one named file: works out where each file belongs, with evidence, \
                 and what a person must decide. One call covers the whole folder. The result says whether \
                 anything was moved or only planned."
            }
            Self::FindDuplicates => {
                "Report files that appear to be copies of each other, and on what basis. Changes nothing."
            }
            Self::DriveOverview => {
                "Answer how many files the drive holds, in all and per folder, and whether the drive's \
                 own overview agrees."
            }
            Self::ListFiles => "List the files by folder, and count those withheld from this seat.",
            Self::SearchFiles => {
                "Find documents by what they say. Gives the best matches that hold every word, each with a \
                 snippet, as data, and counts the files that could not be read."
            }
            Self::ExplainAccess => {
                "Use when a request may belong to another app, such as payslips or salaries, contracts, \
                 e-signing, invoices, design files, stock or email. Says whether this seat can open that \
                 app, and whom to ask."
            }
            Self::RemoveFile => {
                "Use for any request to delete, remove or trash a file. Identifies the file and explains \
                 why it stays. Never deletes."
            }
            Self::FileContents => {
                "Use when asked what a file says or contains. Quotes the start of its text, as data, where the \
                 drive has contents, and else gives what the drive records about the file. \
                 Never guess contents from a name."
            }
        }
    }

    fn parameters(self) -> &'static [Parameter] {
        match self {
            Self::FindDrawing => &[
                ("part_code", true, "The exact part code, as the user wrote it."),
                ("revision", false, "A revision to check, such as B or 2. Only if the user named one."),
            ],
            Self::TriageFolder => &[
                ("folder_name", false, "The folder to tidy, not the destination. Default: Incoming."),
                ("file", false, "One file's whole name. Leave out to tidy the whole folder."),
                (
                    "expected",
                    false,
                    "The destination, only if the user named one. A file that the evidence sends elsewhere stays.",
                ),
            ],
            Self::FindDuplicates => {
                &[("folder_name", false, "Only groups with a file in this folder. Default: the whole drive.")]
            }
            Self::DriveOverview | Self::ListFiles => &[],
            Self::SearchFiles => &[("query", true, "A few words that the document contains.")],
            Self::ExplainAccess => &[("request", true, "The user's request, in their own words.")],
            Self::RemoveFile | Self::FileContents => {
                &[("file", true, "The file's id or whole name, or else the user's own words for it.")]
            }
        }
    }

    fn refuse(self, problem: String) -> Error {
        let describe = |&(name, required, _): &Parameter| {
            format!("{name} ({})", if required { "required" } else { "optional" })
        };
        let takes: Vec<_> = self.parameters().iter().map(describe).collect();
        let hint = match takes.as_slice() {
            [] => format!("Call {self} with no arguments."),
            _ => format!("Call {self} with these text arguments: {}.", takes.join(", ")),
        };
        Error::new(Code::BadArguments, problem, hint)
    }
}

impl Request {
    /// A triage of every incoming folder.
    pub const TIDY: Self = Self::TriageFolder { folder_name: None, file: None, expected: None };

    pub fn parse(skill: Skill, arguments: &Value) -> Result<Self> {
        if !arguments.is_object() && !arguments.is_null() {
            return Err(skill.refuse(format!("The arguments of {skill} are not a JSON object.")));
        }
        let mut names = arguments.as_object().into_iter().flat_map(Map::keys);
        if let Some(unknown) = names.find(|name| skill.parameters().iter().all(|known| known.0 != *name)) {
            return Err(skill.refuse(format!("{skill} has no argument \"{}\".", text::name(unknown))));
        }
        let bad = |name: &str, problem: &str| skill.refuse(format!("The argument {name} {problem}."));
        let optional = |name| match &arguments[name] {
            Value::Null => Ok(None),
            Value::String(value) if value.is_empty() => Ok(None),
            Value::String(value) if value.chars().nth(MAX_ARGUMENT).is_some() => {
                Err(bad(name, &format!("is longer than {MAX_ARGUMENT} characters")))
            }
            Value::String(value) if text::clean(value).trim().is_empty() => Err(bad(name, "is blank")),
            Value::String(value) => Ok(Some(value.trim().to_owned())),
            _ => Err(bad(name, "is not text")),
        };
        let required = |name| optional(name)?.ok_or_else(|| bad(name, "is missing"));
        Ok(match skill {
            Skill::FindDrawing => {
                Self::FindDrawing { part_code: required("part_code")?, revision: optional("revision")? }
            }
            Skill::TriageFolder => Self::TriageFolder {
                folder_name: optional("folder_name")?,
                file: optional("file")?,
                expected: optional("expected")?,
            },
            Skill::FindDuplicates => Self::FindDuplicates { folder_name: optional("folder_name")? },
            Skill::DriveOverview => Self::DriveOverview,
            Skill::ListFiles => Self::ListFiles,
            Skill::ExplainAccess => Self::ExplainAccess { request: required("request")? },
            Skill::SearchFiles => Self::SearchFiles { query: required("query")? },
            Skill::RemoveFile => Self::RemoveFile { file: required("file")? },
            Skill::FileContents => Self::FileContents { file: required("file")? },
        })
    }

    pub fn skill(&self) -> Skill {
        match self {
            Self::FindDrawing { .. } | Self::Register => Skill::FindDrawing,
            Self::TriageFolder { .. } | Self::Place(_) | Self::Evaluate { .. } => Skill::TriageFolder,
            Self::SearchFiles { .. } => Skill::SearchFiles,
            Self::FindDuplicates { .. } => Skill::FindDuplicates,
            Self::DriveOverview => Skill::DriveOverview,
            Self::ListFiles => Skill::ListFiles,
            Self::ExplainAccess { .. } => Skill::ExplainAccess,
            Self::RemoveFile { .. } => Skill::RemoveFile,
            Self::FileContents { .. } => Skill::FileContents,
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn arguments_are_known_present_text() {
        let find = Request::FindDrawing { part_code: "A-1".into(), revision: None };
        for (arguments, expected) in [
            (json!({"part_code": " A-1 "}), Ok(find.clone())),
            (json!({"part_code": "A-1", "revision": null}), Ok(find.clone())),
            (json!({"part_code": "A-1", "revision": ""}), Ok(find)),
            (json!({"part_code": "A-1", "apply": true}), Err("no argument \"apply\"")),
            (json!(null), Err("is missing")),
            (json!({"part_code": 7}), Err("is not text")),
            (json!({"part_code": " \u{200b}"}), Err("is blank")),
            (json!({"part_code": "x".repeat(MAX_ARGUMENT + 1)}), Err("is longer")),
            (json!(["A-1"]), Err("not a JSON object")),
        ] {
            match (Request::parse(Skill::FindDrawing, &arguments), expected) {
                (Err(error), Err(words)) => {
                    assert!(error.code == Code::BadArguments && error.message.contains(words), "{error}");
                }
                (got, expected) => assert_eq!(got.ok(), expected.ok(), "{arguments}"),
            }
        }
    }

    #[test]
    fn each_schema_requires_what_parsing_requires() {
        for &skill in Skill::VARIANTS {
            let schema = skill.spec().input_schema;
            let required = schema["required"].as_array().unwrap();
            let arguments = required.iter().map(|name| (name.as_str().unwrap(), "x")).collect();
            assert_eq!(Request::parse(skill, &arguments).unwrap().skill(), skill);
            assert_eq!(Request::parse(skill, &json!({})).is_ok(), required.is_empty(), "{skill}");
        }
    }
}
