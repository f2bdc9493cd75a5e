//! The tools that a model or an MCP client is offered, and the reading of their calls.

use std::sync::Arc;

use drive::{Profile, Reader, ToolSpec, text};
use guard::{Call, Done, OPEN_QUESTIONS, UNDO_RUN, WRITE_TOOLS};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use skills::{Paging, Placement, Request, Skill};
use strum::VariantArray;
use supervision::{Code, Error, Result};

use crate::contract::{self, Annotations, Contract, Problem};

/// The guard's own tools. The doc comments are what a model is told, and so are released.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
enum Own {
    /// List the questions that wait for a person: the files that could not be filed, each with why.
    OpenQuestions {
        #[serde(flatten)]
        page: Paging,
    },
    /// Say whether a call that was held is still pending, or is approved, rejected or gone. Approves nothing.
    ApprovalStatus {
        /// The approval's id, from the result of the held call.
        id: String,
    },
    /// Carry out a plan that triage_folder made. Files that changed since are skipped. May wait for a person's
    /// approval.
    ApplyPlan {
        /// The plan's id, from triage_folder.
        plan: String,
    },
    /// Move one file to a folder that exists. Only when the user named both; otherwise use triage_folder. Never
    /// replaces a file.
    MoveFile {
        /// The file's id or whole name.
        file: String,
        /// The folder's id or name.
        to: String,
    },
    /// Put back the files that one of your own runs moved. Files that people have touched since are left and
    /// named.
    UndoRun {
        /// The run's id, from the result of the write, or "last".
        run: String,
    },
}

impl From<Own> for Call {
    fn from(own: Own) -> Self {
        match own {
            Own::OpenQuestions { page } => Self::Questions(page),
            Own::ApprovalStatus { id } => Self::Approval(id),
            Own::ApplyPlan { plan } => Self::ApplyPlan(plan.into()),
            Own::MoveFile { file, to } => {
                Self::Skill(Request::Place(vec![Placement { file, to: Some(to), ..Placement::default() }]))
            }
            Own::UndoRun { run } => Self::Undo { target: run.as_str().into(), file: None, preview: false },
        }
    }
}

pub struct Registry {
    contracts: Vec<Contract>,
    /// How many of them are ours. The rest are the drive's own read tools.
    ours: usize,
}

fn own_contract(spec: ToolSpec) -> Contract {
    if !WRITE_TOOLS.contains(&spec.name.as_str()) {
        return Contract::new(spec, Annotations::READS);
    }
    // Each undo of "last" takes back one more run.
    let annotations = Annotations { read_only: false, destructive: true, idempotent: spec.name != UNDO_RUN };
    Contract::new(spec, annotations)
}

impl Registry {
    /// The tools that every drive has, and `direct`.
    pub fn new(direct: Vec<ToolSpec>, offers_writes: bool) -> Self {
        Self::with(direct, offers_writes, false)
    }

    pub async fn for_drive(reader: &Reader, offers_writes: bool) -> Result<Self> {
        Ok(match reader.profile() {
            Profile::Folder => Self::with(Vec::new(), offers_writes, true),
            Profile::Platform => Self::new(reader.direct_tools().await?, offers_writes),
        })
    }

    fn with(direct: Vec<ToolSpec>, offers_writes: bool, contents: bool) -> Self {
        let skills = Skill::VARIANTS.iter().filter(|skill| contents || !skill.needs_contents());
        let reads = |spec| Contract::new(spec, Annotations::READS);
        let is_offered = |spec: &ToolSpec| if spec.name == OPEN_QUESTIONS { contents } else { offers_writes };
        let own = ToolSpec::of_variants::<Own>().into_iter().filter(is_offered).map(own_contract);
        let ours: Vec<_> = skills.map(|skill| reads(skill.spec().clone())).chain(own).collect();
        Self { ours: ours.len(), contracts: ours.into_iter().chain(direct.into_iter().map(reads)).collect() }
    }

    pub fn contracts(&self) -> &[Contract] {
        &self.contracts
    }

    pub fn contract(&self, name: &str) -> Option<&Contract> {
        self.contracts.iter().find(|tool| tool.name == name)
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.contracts.iter().map(Contract::spec).collect()
    }

    pub fn is_direct(&self, name: &str) -> bool {
        self.contracts.iter().skip(self.ours).any(|tool| tool.name == name)
    }

    /// A tool that is not offered becomes no call at all.
    pub fn read(&self, name: &str, arguments: &Value) -> Result<Call> {
        let Some(contract) = self.contract(name) else {
            return Err(Error::new(
                Code::UnknownTool,
                format!("\"{}\" is not offered in this run, so it was not run.", text::name(name)),
                "Use one of the offered tools. To file, start with triage_folder.",
            ));
        };
        if self.is_direct(name) {
            // The drive holds them against the same schema, and can say why it refuses a filter.
            return Ok(Call::Direct { tool: name.into(), arguments: arguments.clone() });
        }
        let wrong = |cause: String| {
            let message = format!("The arguments of {name} are wrong: {}.", text::error(&cause));
            Error::new(Code::BadArguments, message, "Give exactly the arguments in its schema.")
        };
        // Models write null for an argument that they leave out.
        let mut given = if arguments.is_null() { json!({}) } else { arguments.clone() };
        given.as_object_mut().into_iter().for_each(|given| given.retain(|_, value| !value.is_null()));
        // Parsing comes first for its better messages.
        let call = match name.parse::<Skill>() {
            Ok(skill) => Call::Skill(Request::parse(skill, arguments)?),
            Err(_) => Own::deserialize(json!({"tool": name, "arguments": given}))
                .map_err(|cause| wrong(cause.to_string()))?
                .into(),
        };
        contract.input_schema.check(&given).map_err(wrong).map(|()| call)
    }

    /// A success that breaks its tool's contract becomes a failure, which still tells what it wrote.
    pub fn vouch(&self, name: &str, done: Arc<Done>) -> Arc<Done> {
        let contract = self.contract(name).filter(|_| done.error.is_none());
        let Some(Err(cause)) = contract.map(|tool| tool.output_schema.check(&done.result.clone().into()))
        else {
            return done;
        };
        let message = format!("The result of {name} breaks its contract: {cause}.");
        let error =
            Error::new(Code::BadReply, message, "Do not rely on it. `files-agent runs show` has the run.");
        let result = Map::from_iter((done.writes > 0).then(|| ("writes".into(), done.writes.into())));
        Arc::new(Done { result, error: Some(error), ..Done::clone(&done) })
    }

    /// Asks the guard's own classification about a made-up call of each tool.
    pub fn lint(&self) -> Vec<Problem> {
        contract::lint(&self.contracts, |tool| {
            let required = tool.input_schema.json["required"].as_array().into_iter().flatten();
            let arguments = required.filter_map(Value::as_str).map(|name| (name, "x")).collect();
            self.read(&tool.name, &arguments).is_ok_and(|call| call.writes())
        })
    }
}

#[cfg(test)]
mod tests {
    use guard::{APPLY_PLAN, MOVE_FILE};

    use super::*;

    #[test]
    fn arguments_and_results_are_held_to_the_contract() {
        let registry = Registry::new(Vec::new(), true);
        for (tool, arguments, fits) in [
            ("list_files", json!(null), true),
            ("find_drawing", json!({"part_code": "A-1", "revision": null}), true),
            (APPLY_PLAN, json!({"plan": "p"}), true),
            (APPLY_PLAN, json!({"plan": "p", "force": "yes"}), false),
            (MOVE_FILE, json!(["a", "b"]), false),
            (UNDO_RUN, json!({"run": 7}), false),
        ] {
            assert_eq!(registry.read(tool, &arguments).is_ok(), fits, "{tool} {arguments}");
        }
        for (result, fits) in [
            (json!({"run": "r", "writes": 2}), true),
            (json!({"run": "r"}), false),
            (json!({"run": ["private"], "writes": 2}), false),
        ] {
            let done = Done { result: result.as_object().unwrap().clone(), writes: 2, ..Done::default() };
            let done = registry.vouch(APPLY_PLAN, Arc::new(done));
            assert_eq!((done.error.is_none(), &done.result["writes"]), (fits, &json!(2)), "{result}");
            assert!(!format!("{done:?}").contains("private"));
        }
    }
}
