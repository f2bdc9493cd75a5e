//! The tools that a model is offered, and the reading of its calls.

use drive::{ToolSpec, text};
use guard::Call;
use serde_json::Value;
use skills::{Request, Skill};
use strum::VariantArray;
use supervision::{Code, Error, Result};

pub struct Registry {
    /// The drive's own read tools.
    direct: Vec<ToolSpec>,
}

impl Registry {
    pub fn new(direct: Vec<ToolSpec>) -> Self {
        Self { direct }
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        Skill::VARIANTS.iter().map(|skill| skill.spec()).chain(self.direct.iter().cloned()).collect()
    }

    /// A tool that is not offered becomes no call at all.
    pub fn read(&self, name: &str, arguments: &Value) -> Result<Call> {
        if let Ok(skill) = name.parse::<Skill>() {
            return Request::parse(skill, arguments).map(Call::Skill);
        }
        if self.direct.iter().any(|tool| tool.name == name) {
            return Ok(Call::Direct { tool: name.into(), arguments: arguments.clone() });
        }
        Err(Error::new(
            Code::UnknownTool,
            format!("\"{}\" is not offered in this run, so it was not run.", text::name(name)),
            "Use one of the offered tools. Files move only through the plan of triage_folder.",
        ))
    }
}
