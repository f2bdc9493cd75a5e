//! Tools as a model is told of them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolSpec {
    /// Letters, digits, `_` and `-`; at most 64.
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

impl ToolSpec {
    /// A tool for each variant of an enum with `#[serde(tag = "tool", content = "arguments")]`. The doc comments
    /// of the variants and of their fields are the descriptions.
    pub fn of_variants<Calls: JsonSchema>() -> Vec<Self> {
        let schema = SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<Calls>();
        schema.get("oneOf").and_then(Value::as_array).into_iter().flatten().map(Self::of_variant).collect()
    }

    fn of_variant(variant: &Value) -> Self {
        let (tool, arguments) = (&variant["properties"]["tool"], &variant["properties"]["arguments"]);
        let described =
            |schema: &Value| schema["description"].as_str().unwrap_or_default().replace('\n', " ");
        // Some clients read only one type for an argument, so an optional one is not also called null.
        let property = |(name, schema): (&String, &Value)| {
            let kind = schema["type"].get(0).unwrap_or(&schema["type"]);
            let mut property = json!({"type": kind, "description": described(schema)});
            if let Some(least) = schema.get("minimum") {
                property["minimum"] = least.clone();
            }
            (name.clone(), property)
        };
        let properties: Map<_, _> =
            arguments["properties"].as_object().into_iter().flatten().map(property).collect();
        let required = arguments["required"].as_array().cloned().unwrap_or_default();
        Self {
            name: tool["const"].as_str().unwrap_or_default().into(),
            description: described(variant),
            input_schema: json!({
                "type": "object",
                "properties": properties,
                "required": required,
                "additionalProperties": false,
            }),
        }
    }

    /// Each argument's name, and whether it is required.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, bool)> {
        let is_required =
            |name| self.input_schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        let names = self.input_schema["properties"].as_object().into_iter().flat_map(Map::keys);
        names.map(move |name| (name.as_str(), is_required(name)))
    }
}
