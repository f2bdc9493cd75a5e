//! `--model-script`: given turns, played in order. It shows what a run does with any behaviour of a model.

use std::path::Path;
use std::sync::Arc;

use drive::text;
use serde::Deserialize;
use serde_json::{Value, json};
use supervision::{Code, Error, Result};

use super::Conversation;
use super::answer::{Answer, call, model_error};

const MAX_SCRIPT_BYTES: u64 = 1024 * 1024;

#[derive(Clone, Debug)]
pub struct Script(Arc<[Step]>);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Step {
    #[serde(rename = "type")]
    kind: Option<Kind>,
    #[serde(alias = "content")]
    text: Option<String>,
    tool_calls: Option<Vec<Call>>,
    tool_name: Option<String>,
    arguments: Option<Value>,
    #[serde(default)]
    repeat: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Tool,
    Final,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Call {
    name: String,
    arguments: Option<Value>,
}

impl Step {
    fn parse(value: Value, is_last: bool) -> Result<Self, String> {
        let step: Self = serde_json::from_value(value).map_err(|cause| cause.to_string())?;
        let has_calls = step.tool_name.is_some() || step.tool_calls.is_some();
        let flaw = match step.kind {
            _ if step.repeat && !is_last => "only the last turn can have `repeat`",
            Some(Kind::Final) if has_calls => "a `final` turn cannot call a tool",
            Some(Kind::Tool) if step.tool_name.is_none() => "a `tool` turn needs `tool_name`",
            _ if step.arguments.is_some() && step.tool_name.is_none() => "`arguments` needs `tool_name`",
            _ if !has_calls && step.text.is_none() => "it has neither text nor a tool call",
            _ => return Ok(step),
        };
        Err(flaw.into())
    }
}

impl Script {
    pub fn load(path: &Path) -> Result<Self> {
        let source = store::read_saved(path, MAX_SCRIPT_BYTES).map_err(|cause| cause.to_string());
        source.and_then(|source| Self::parse(&source)).map_err(|cause| {
            Error::new(
                Code::BadConfig,
                format!("The model script {} cannot be used: {}.", path.display(), text::error(&cause)),
                r#"Give a JSON list of turns, such as [{"tool_calls": [{"name": "list_files", "arguments": {}}]}, {"text": "Done."}]."#,
            )
        })
    }

    fn parse(source: &str) -> Result<Self, String> {
        let turns: Vec<Value> = serde_json::from_str(source).map_err(|cause| cause.to_string())?;
        let count = turns.len();
        if count == 0 {
            return Err("it has no turns".into());
        }
        let steps = turns.into_iter().zip(1..).map(|(turn, number)| {
            Step::parse(turn, number == count).map_err(|cause| format!("turn {number}: {cause}"))
        });
        steps.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn answer(&self, conversation: &Conversation) -> Result<Answer> {
        let step = self.0.get(conversation.history.len()).or(self.0.last().filter(|last| last.repeat));
        let step = step.ok_or_else(|| {
            model_error(
                format!("The model script ran out after {}.", text::count(self.0.len(), "turn")),
                r#"End it with a turn that has only text, or give its last turn "repeat": true."#,
            )
        })?;
        let listed = step.tool_calls.iter().flatten().map(|call| (&call.name, &call.arguments));
        let calls = step.tool_name.iter().map(|name| (name, &step.arguments)).chain(listed);
        let calls = calls.map(|(name, arguments)| call(name, arguments.clone().unwrap_or_else(|| json!({}))));
        Ok(Answer::offline(step.text.clone().unwrap_or_default(), calls.collect()))
    }
}
