//! The tools that the platform offers this seat, their fingerprints, and the check that ours are among them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::canonical_json;
use crate::row::{flag, items};

pub(crate) const GET_FILE: &str = "FileAttachment.get";
pub(crate) const UPDATE_FILE: &str = "FileAttachment.update";
pub(crate) const CREATE_SESSION: &str = "AgentSession.create";
pub(crate) const CREATE_ESCALATION: &str = "AgentEscalation.create";
pub(crate) const LIST_ESCALATIONS: &str = "AgentEscalation.list";
pub(crate) const RAISE: &str = "endpoint.agent_governance.escalations.raise";
pub(crate) const ASSIGNEES: &str = "endpoint.agent_governance.escalations.assignees";
pub(crate) const SEARCH_TOOLS: &str = "tools.search";

/// The only tools that are ever sent as writes. None of them deletes anything.
pub const WRITE_TOOLS: [&str; 4] = [UPDATE_FILE, CREATE_SESSION, CREATE_ESCALATION, RAISE];

/// The tools that we rely on, each with the arguments that we always send it.
const RELIED_ON: [(&str, &[&str]); 10] = [
    ("FileAttachment.list", &[]),
    (GET_FILE, &["id"]),
    (UPDATE_FILE, &["id"]),
    ("DriveFolder.list", &[]),
    ("Item.list", &[]),
    ("Party.list", &[]),
    ("DriveAccessLog.list", &[]),
    (CREATE_SESSION, &[]),
    (CREATE_ESCALATION, &["session_id", "reason"]),
    (LIST_ESCALATIONS, &[]),
];
const RAISING: [(&str, &[&str]); 2] =
    [(RAISE, &["session_id", "assignee_party_id", "reason"]), (ASSIGNEES, &[])];

/// Each catalogue's hash, by the digest of its unparsed text. Working one out parses every schema, which a
/// process that makes many runs would otherwise spend most of each on.
static HASHES: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// A tool as the platform lists it. A catalogue is large and a run uses little of it, so schemas stay unparsed.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listed {
    name: String,
    description: Option<String>,
    input_schema: Option<Box<RawValue>>,
    annotations: Option<Value>,
}

/// `name` and `description` are the platform's text: clean them before showing them.
#[derive(Debug)]
pub struct Tool {
    pub name: String,
    pub description: Option<String>,
    pub read_only: bool,
    annotations: Value,
    raw_schema: Option<Box<RawValue>>,
    schema: OnceLock<Value>,
}

impl Tool {
    /// Null if the platform gives none.
    pub fn input_schema(&self) -> &Value {
        self.schema.get_or_init(|| self.parse_schema().unwrap_or_default())
    }

    /// The tool as `tools/list` gives it, less the keys that we never read.
    pub fn listed(&self) -> Value {
        let mut listed = json!({
            "name": self.name, "description": self.description,
            "inputSchema": self.input_schema(), "annotations": self.annotations,
        });
        listed.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        listed
    }

    fn parse_schema(&self) -> Option<Value> {
        serde_json::from_str(self.raw_schema.as_ref()?.get()).ok()
    }

    pub(crate) fn properties(&self) -> Option<&Map<String, Value>> {
        self.input_schema()["properties"].as_object()
    }

    /// A schema that names no argument at all is a placeholder, and rules none out.
    pub(crate) fn accepts(&self, argument: &str) -> bool {
        self.properties().is_none_or(|known| known.is_empty() || known.contains_key(argument))
    }

    /// Drops what a closed schema would refuse: nulls, and arguments that this release does not have.
    pub(crate) fn fit(&self, mut arguments: Value) -> Value {
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|name, value| !value.is_null() && self.accepts(name));
        }
        arguments
    }
}

#[derive(Debug)]
pub struct Catalog {
    /// Sorted by name.
    tools: Vec<Tool>,
    hash: OnceLock<String>,
}

impl Catalog {
    pub(crate) fn new(listed: Vec<Listed>) -> Self {
        let tool = |Listed { name, description, input_schema, annotations }| {
            let annotations = annotations.unwrap_or_default();
            let read_only = flag(&annotations, "readOnlyHint") && !WRITE_TOOLS.contains(&name.as_str());
            Tool {
                name,
                description,
                read_only,
                annotations,
                raw_schema: input_schema,
                schema: OnceLock::new(),
            }
        };
        let mut tools: Vec<_> = listed.into_iter().map(tool).collect();
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        tools.dedup_by(|a, b| a.name == b.name);
        Self { tools, hash: OnceLock::new() }
    }

    /// The `tools` of a fixture. Anything but a list of tools gives an empty catalogue.
    pub fn saved(tools: &Value) -> Self {
        Self::new(serde_json::from_str(&tools.to_string()).unwrap_or_default())
    }

    /// Sorted by name.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.get(self.tools.binary_search_by(|tool| tool.name.as_str().cmp(name)).ok()?)
    }

    pub fn has(&self, name: &str) -> bool {
        self.tool(name).is_some()
    }

    /// Changes with any tool's name or input schema.
    pub fn hash<'a>(&'a self) -> &'a str {
        let schema = |tool: &Tool| tool.parse_schema().unwrap_or_else(|| json!({}));
        self.hash.get_or_init(|| {
            let raw = |tool: &'a Tool| (&tool.name, &tool.raw_schema);
            let text = serde_json::to_vec(&Vec::from_iter(self.tools.iter().map(raw))).unwrap_or_default();
            let (digest, mut known) = (store::short_digest(text), HASHES.lock());
            known.entry(digest).or_insert_with(|| fingerprint(self.tools.iter(), schema)).clone()
        })
    }

    /// Changes with anything that the platform says about a tool that we use.
    pub fn text_hash(&self) -> String {
        let used =
            |tool: &&Tool| tool.name == SEARCH_TOOLS || RELIED_ON.iter().any(|(name, _)| *name == tool.name);
        fingerprint(
            self.tools.iter().filter(used),
            |tool| json!({"annotations": tool.annotations, "description": tool.description, "inputSchema": tool.input_schema()}),
        )
    }

    /// Whether escalations go through the raise tool, which is the path only where the plain one is gone.
    pub(crate) fn raises(&self) -> bool {
        !self.has(CREATE_ESCALATION) && RAISING.iter().all(|(name, _)| self.has(name))
    }

    /// The start-up check: each tool that we rely on exists and requires nothing that we do not send.
    pub fn problems(&self) -> Vec<String> {
        let raises = self.raises();
        let needed = RELIED_ON.iter().filter(|(name, _)| !raises || *name != CREATE_ESCALATION);
        let problem = |(name, sent): &(&str, &[&str])| {
            let Some(tool) = self.tool(name) else { return Some(format!("{name} is missing.")) };
            let required = items(tool.input_schema(), "required").iter().filter_map(Value::as_str);
            let unmet = required.filter(|argument| !sent.contains(argument)).collect::<Vec<_>>().join(", ");
            (!unmet.is_empty()).then(|| format!("{name} now requires {}.", drive::text::label(&unmet)))
        };
        needed.chain(RAISING.iter().filter(|_| raises)).filter_map(problem).collect()
    }
}

fn fingerprint<'a>(tools: impl Iterator<Item = &'a Tool>, part: impl Fn(&Tool) -> Value) -> String {
    let pairs = tools.map(|tool| json!([tool.name, canonical_json(&part(tool))]));
    store::short_digest(canonical_json(&pairs.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog(tools: Value) -> Catalog {
        Catalog::new(serde_json::from_str(&tools.to_string()).unwrap())
    }

    #[test]
    fn the_hash_matches_the_published_vector() {
        let schema = json!({"type": "object", "title": "é", "required": ["id"]});
        let tools = json!([{"name": "B.get", "inputSchema": schema}, {"name": "A.list"}]);
        assert_eq!(catalog(tools).hash(), "36024d86110dd928");
    }

    #[test]
    fn one_escalation_path_is_enough_and_a_new_required_argument_is_a_problem() {
        let without = |gone: &[&str]| {
            let names = RELIED_ON.iter().chain(&RAISING).filter(|(name, _)| !gone.contains(name));
            catalog(
                names.map(|(name, sent)| json!({"name": name, "inputSchema": {"required": sent}})).collect(),
            )
        };
        assert!(without(&[CREATE_ESCALATION]).problems().is_empty());
        assert!(without(&[RAISE, ASSIGNEES]).problems().is_empty());
        assert_eq!(without(&[CREATE_ESCALATION, RAISE]).problems(), ["AgentEscalation.create is missing."]);
        assert_ne!(without(&[GET_FILE]).text_hash(), without(&[]).text_hash());
        assert_eq!(without(&[RAISE]).text_hash(), without(&[]).text_hash());
        let stricter = catalog(json!([{"name": GET_FILE, "inputSchema": {"required": ["id", "etag"]}}]));
        assert!(stricter.problems().contains(&"FileAttachment.get now requires etag.".into()));
    }
}
