//! The tools that a model or an MCP client is offered, and the reading of their calls.

use drive::{ToolSpec, text};
use guard::{APPLY_PLAN, Call, MOVE_FILE, UNDO_RUN};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use skills::{Placement, Request, Skill};
use strum::VariantArray;
use supervision::{Code, Error, Result};

/// Each is a required string: its name and meaning.
type Arguments = &'static [(&'static str, &'static str)];

const WRITES: [(&str, &str, Arguments); 3] = [
    (
        APPLY_PLAN,
        "Carry out a plan that triage_folder made. Files that changed since are skipped. May wait for a person's approval.",
        &[("plan", "The plan's id, from triage_folder.")],
    ),
    (
        MOVE_FILE,
        "Move one file to a folder that exists. Only when the user named both; otherwise use triage_folder. Never replaces a file.",
        &[("file", "The file's id or whole name."), ("to", "The folder's id or name.")],
    ),
    (
        UNDO_RUN,
        "Put back the files that one of your own runs moved. Files that people have touched since are left and named.",
        &[("run", "The run's id, from the result of the write, or \"last\".")],
    ),
];

#[derive(Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
enum Write {
    ApplyPlan { plan: String },
    MoveFile { file: String, to: String },
    UndoRun { run: String },
}

impl From<Write> for Call {
    fn from(write: Write) -> Self {
        match write {
            Write::ApplyPlan { plan } => Self::ApplyPlan(plan.into()),
            Write::MoveFile { file, to } => Self::Skill(Request::Place(Placement {
                file,
                to: Some(to),
                name: None,
                release: false,
                superseded_to: None,
                by_person: false,
            })),
            Write::UndoRun { run } => Self::Undo { target: run.as_str().into(), file: None, preview: false },
        }
    }
}

pub struct Registry {
    /// The drive's own read tools.
    direct: Vec<ToolSpec>,
    offers_writes: bool,
}

impl Registry {
    pub fn new(direct: Vec<ToolSpec>, offers_writes: bool) -> Self {
        Self { direct, offers_writes }
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        let writes = WRITES.iter().filter(|_| self.offers_writes).map(|(name, description, arguments)| {
            let property = |(name, meaning): &(&str, &str)| {
                (name.to_string(), json!({"type": "string", "description": meaning}))
            };
            let input_schema = json!({
                "type": "object",
                "properties": arguments.iter().map(property).collect::<Map<_, _>>(),
                "required": arguments.iter().map(|(name, _)| name).collect::<Vec<_>>(),
                "additionalProperties": false,
            });
            ToolSpec { name: name.to_string(), description: description.to_string(), input_schema }
        });
        Skill::VARIANTS
            .iter()
            .map(|skill| skill.spec())
            .chain(writes)
            .chain(self.direct.iter().cloned())
            .collect()
    }

    pub fn is_direct(&self, name: &str) -> bool {
        self.direct.iter().any(|tool| tool.name == name)
    }

    /// A tool that is not offered becomes no call at all.
    pub fn read(&self, name: &str, arguments: &Value) -> Result<Call> {
        if let Ok(skill) = name.parse::<Skill>() {
            return Request::parse(skill, arguments).map(Call::Skill);
        }
        if self.is_direct(name) {
            return Ok(Call::Direct { tool: name.into(), arguments: arguments.clone() });
        }
        if self.offers_writes && guard::WRITE_TOOLS.contains(&name) {
            return Write::deserialize(json!({"tool": name, "arguments": arguments}))
                .map(Call::from)
                .map_err(|cause| {
                    let message =
                        format!("The arguments of {name} are wrong: {}.", text::error(&cause.to_string()));
                    Error::new(
                        Code::BadArguments,
                        message,
                        "Give exactly the arguments in its schema, as strings.",
                    )
                });
        }
        Err(Error::new(
            Code::UnknownTool,
            format!("\"{}\" is not offered in this run, so it was not run.", text::name(name)),
            "Use one of the offered tools. To file, start with triage_folder.",
        ))
    }
}
