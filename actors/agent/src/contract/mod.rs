//! What a tool promises: its arguments, its result, and whether it writes.

mod lint;
mod outputs;

use std::sync::OnceLock;

use drive::{ToolSpec, text};
use jsonschema::Validator;
use serde::Serialize;
use serde_json::Value;

pub use self::lint::{Problem, lint};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Annotations {
    pub read_only: bool,
    /// As MCP means it: the tool does more than add. A move counts, though it loses nothing.
    pub destructive: bool,
    /// A repeat with the same arguments changes nothing more.
    pub idempotent: bool,
}

impl Annotations {
    pub(crate) const READS: Self = Self { read_only: true, destructive: false, idempotent: true };
}

#[derive(Clone, Debug, Serialize)]
pub struct Contract {
    pub name: String,
    pub description: String,
    pub input_schema: Schema,
    pub output_schema: Schema,
    pub annotations: Annotations,
}

impl Contract {
    pub(crate) fn new(
        ToolSpec { name, description, input_schema }: ToolSpec,
        annotations: Annotations,
    ) -> Self {
        let output_schema = outputs::schema(&name).into();
        Self { name, description, input_schema: input_schema.into(), output_schema, annotations }
    }

    pub(crate) fn spec(&self) -> ToolSpec {
        let (name, description) = (self.name.clone(), self.description.clone());
        ToolSpec { name, description, input_schema: self.input_schema.json.clone() }
    }
}

/// A JSON Schema, compiled on first use so that a run pays only for the tools that it calls. The validator is
/// built without the means to follow a `$ref` to a file or a URL.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Schema {
    pub json: Value,
    #[serde(skip)]
    compiled: OnceLock<Result<Validator, String>>,
}

impl From<Value> for Schema {
    fn from(json: Value) -> Self {
        Self { json, compiled: OnceLock::new() }
    }
}

impl Schema {
    /// Does the work that the first schema of a process pays for, which is most of all that they cost.
    pub fn warm_up() {
        let _ = Self::from(serde_json::json!({"type": "object"})).validator();
    }

    fn validator(&self) -> Result<&Validator, String> {
        let compile =
            || jsonschema::draft202012::new(&self.json).map_err(|cause| text::error(&cause.to_string()));
        self.compiled.get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// The error says where `value` is wrong without quoting it, since it may be drive text.
    pub(crate) fn check(&self, value: &Value) -> Result<(), String> {
        self.validator()?.validate(value).map_err(|cause| {
            let place = cause.instance_path().to_string();
            let subject = place.strip_prefix('/').unwrap_or("the object");
            text::error(&cause.masked_with(subject).to_string())
        })
    }
}
