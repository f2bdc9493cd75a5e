//! The tools that the seat is offered. Each stays raw JSON until something needs its schema.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub const UPDATE_FILE: &str = "FileAttachment.update";
pub const CREATE_SESSION: &str = "AgentSession.create";
pub const CREATE_ESCALATION: &str = "AgentEscalation.create";
pub const RAISE: &str = "endpoint.agent_governance.escalations.raise";

/// Whether the fake stores anything for this tool.
pub fn writes(tool: &str) -> bool {
    matches!(tool, UPDATE_FILE | CREATE_SESSION | CREATE_ESCALATION | RAISE)
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Box<RawValue>")]
pub struct Tool {
    pub name: String,
    raw: Box<RawValue>,
    value: OnceLock<Value>,
}

impl TryFrom<Box<RawValue>> for Tool {
    type Error = &'static str;

    fn try_from(raw: Box<RawValue>) -> Result<Self, Self::Error> {
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }
        let Named { name } = serde_json::from_str(raw.get()).map_err(|_| "a tool has no text `name`")?;
        let raw = if name == RAISE { with_raise_schema(&raw).unwrap_or(raw) } else { raw };
        Ok(Self { name, raw, value: OnceLock::new() })
    }
}

impl Tool {
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| serde_json::from_str(self.raw.get()).unwrap_or_default())
    }
}

/// The captures hold an empty schema for this tool, which would refuse every real call.
fn with_raise_schema(raw: &RawValue) -> Option<Box<RawValue>> {
    let mut tool: Value = serde_json::from_str(raw.get()).ok()?;
    if tool["inputSchema"]["properties"].as_object().is_some_and(|known| !known.is_empty()) {
        return None;
    }
    let schema = json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["session_id", "assignee_party_id", "reason"],
        "properties": {
            "session_id": {"type": "string", "minLength": 1},
            "assignee_party_id": {"type": "string", "minLength": 1},
            "reason": {"type": "string"},
            "reason_code": {"type": "string", "enum": [
                "unresolved_after_retries", "customer_asked_for_a_person", "policy_refusal",
                "sensitive_topic", "agent_error", "needs_another_app", "other",
            ]},
        },
    });
    tool.as_object_mut()?.insert("inputSchema".into(), schema);
    serde_json::value::to_raw_value(&tool).ok()
}

#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Catalogue(Arc<Vec<Arc<Tool>>>);

impl Catalogue {
    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.0.iter().find(|tool| tool.name == name).map(|tool| &**tool)
    }

    pub fn remove(&mut self, name: &str) {
        Arc::make_mut(&mut self.0).retain(|tool| tool.name != name);
    }

    /// The result of `tools/list`.
    pub fn listing(&self) -> String {
        let tools: Vec<_> = self.0.iter().map(|tool| tool.raw.get()).collect();
        format!(r#"{{"tools":[{}]}}"#, tools.join(","))
    }

    /// Ranks by the number of the query's words that a tool's name or description holds.
    pub fn search(&self, args: &Value) -> Value {
        let lower = |value: &Value| value.as_str().unwrap_or_default().to_lowercase();
        let (query, module, risk) = (lower(&args["query"]), lower(&args["module"]), lower(&args["risk"]));
        let mut hits = Vec::new();
        for tool in self.0.iter().map(|tool| tool.value()) {
            let text = format!("{} {}", lower(&tool["name"]), lower(&tool["description"]));
            let score = query.split_whitespace().filter(|word| text.contains(word)).count();
            if score > 0
                && text.contains(&module)
                && lower(&tool["_meta"]["agentswitch"]["risk"]).contains(&risk)
            {
                hits.push((score, json!({"name": tool["name"], "description": tool["description"]})));
            }
        }
        hits.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let limit = args["limit"].as_u64().unwrap_or(25) as usize;
        let results: Vec<_> = hits.into_iter().take(limit).map(|(_, hit)| hit).collect();
        json!({"status": "ok", "results": results})
    }

    pub fn describe(&self, args: &Value) -> Value {
        let names = || args["names"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let results: Vec<_> = names().filter_map(|name| self.get(name)).map(Tool::value).collect();
        let missing: Vec<_> = names().filter(|name| self.get(name).is_none()).collect();
        json!({"status": "ok", "results": results, "not_available": missing})
    }
}
