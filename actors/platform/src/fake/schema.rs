//! Checks arguments against the part of JSON Schema that the catalogue uses, `pattern` and `format` aside.

use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Problem {
    /// A JSON pointer.
    field: String,
    message: String,
}

impl Problem {
    pub fn new(pointer: &str, complaint: &str) -> Self {
        let name = pointer.strip_prefix('/').unwrap_or("arguments");
        Self { field: pointer.into(), message: format!("{name} {complaint}.") }
    }
}

pub fn problems(schema: &Value, args: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    check(schema, args, "", &mut problems);
    problems
}

fn check(schema: &Value, value: &Value, pointer: &str, problems: &mut Vec<Problem>) {
    if let Some(complaint) = complaint(schema, value) {
        return problems.push(Problem::new(pointer, &complaint));
    }
    for (at, item) in value.as_array().into_iter().flatten().enumerate() {
        check(&schema["items"], item, &format!("{pointer}/{at}"), problems);
    }
    let Some(members) = value.as_object() else { return };
    let below = |name: &str| format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let missing = required.filter(|name| !members.contains_key(*name));
    problems.extend(missing.map(|name| Problem::new(&below(name), "is required")));
    for (name, member) in members {
        match schema["properties"].get(name) {
            Some(schema) => check(schema, member, &below(name), problems),
            None if schema["additionalProperties"] == false => {
                problems.push(Problem::new(&below(name), "is not a known argument"));
            }
            None => {}
        }
    }
}

fn complaint(schema: &Value, value: &Value) -> Option<String> {
    let typed = match &schema["type"] {
        Value::Array(kinds) => kinds.iter().any(|kind| has_type(value, kind)),
        kind => has_type(value, kind),
    };
    if !typed {
        return Some(format!("must have the type {}", schema["type"]));
    }
    if schema["enum"].as_array().is_some_and(|allowed| !allowed.contains(value)) {
        return Some(format!("must be one of {}", schema["enum"]));
    }
    let (size, low, high) = match value {
        Value::Number(number) => (number.as_f64()?, "minimum", "maximum"),
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength"),
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems"),
        _ => return None,
    };
    let under = schema[low].as_f64().is_some_and(|low| size < low).then_some(low);
    let over = schema[high].as_f64().is_some_and(|high| size > high).then_some(high);
    under.or(over).map(|bound| format!("is outside its {bound} of {}", schema[bound]))
}

fn has_type(value: &Value, kind: &Value) -> bool {
    match kind.as_str() {
        Some("string") => value.is_string(),
        Some("integer") => value.is_i64() || value.is_u64(),
        Some("number") => value.is_number(),
        Some("boolean") => value.is_boolean(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        Some("null") => value.is_null(),
        _ => true,
    }
}
