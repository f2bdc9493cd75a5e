//! The check of the contracts themselves.

use serde::Serialize;

use super::{Contract, Schema};

/// The longest tool name that every model API takes.
const LONGEST_NAME: usize = 64;

#[derive(Debug, Serialize)]
pub struct Problem {
    pub tool: String,
    /// Released, as the `rule` of `tools lint --json`.
    pub rule: &'static str,
    pub message: String,
}

/// `writes` says how the guard treats a tool.
pub fn lint(contracts: &[Contract], writes: impl Fn(&Contract) -> bool) -> Vec<Problem> {
    let mut problems = Vec::new();
    for contract in contracts {
        let Contract { name, description, input_schema: input, output_schema: output, annotations } =
            contract;
        let is_missing = |schema: &Schema| schema.json["type"] != "object";
        let invalid =
            [input, output].into_iter().filter(|it| !is_missing(it)).find_map(|it| it.validator().err());
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let (read_only, writes) = (annotations.read_only, writes(contract));
        let rules = [
            (
                "bad_name",
                !is_plain || !(1..=LONGEST_NAME).contains(&name.len()),
                &*format!("Name it with 1 to {LONGEST_NAME} letters, digits, _ or -."),
            ),
            (
                "duplicate_name",
                contracts.iter().filter(|other| other.name == *name).count() > 1,
                "Another tool has this name.",
            ),
            ("missing_description", description.trim().is_empty(), "Say what the tool does."),
            ("missing_input_schema", is_missing(input), "Give its arguments a schema of type object."),
            ("missing_output_schema", is_missing(output), "Give its result a schema of type object."),
            (
                "open_input_schema",
                !is_missing(input) && input.json["additionalProperties"] != false,
                "Set additionalProperties to false, so that a misspelt argument is refused.",
            ),
            ("invalid_schema", invalid.is_some(), invalid.as_deref().unwrap_or_default()),
            (
                "contradictory_annotations",
                read_only && annotations.destructive,
                "A read-only tool cannot be destructive.",
            ),
            (
                "mislabelled_write",
                read_only && writes,
                "It is marked read-only, but the guard treats it as a write.",
            ),
            (
                "mislabelled_read",
                !read_only && !writes,
                "It is marked as a write, but the guard lets it pass as a read.",
            ),
        ]
        .map(|(rule, broken, message)| {
            broken.then(|| Problem { tool: name.clone(), rule, message: message.into() })
        });
        problems.extend(rules.into_iter().flatten());
    }
    problems
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::Registry;

    #[test]
    fn each_rule_fires_on_its_own_flaw_and_none_on_our_tools() {
        let registry = Registry::new(Vec::new(), true);
        assert_eq!(json!(registry.lint()), json!([]));
        type Flaw = fn(&mut Contract);
        let flaws: [(&str, Flaw); 12] = [
            ("bad_name", |tool| tool.name = "find drawing".into()),
            ("bad_name", |tool| tool.name = "x".repeat(LONGEST_NAME + 1)),
            ("duplicate_name", |tool| tool.name = "list_files".into()),
            ("missing_description", |tool| tool.description = " ".into()),
            ("missing_input_schema", |tool| tool.input_schema = Value::Null.into()),
            ("missing_output_schema", |tool| tool.output_schema = json!({}).into()),
            ("open_input_schema", |tool| tool.input_schema = json!({"type": "object"}).into()),
            ("invalid_schema", |tool| tool.output_schema = json!({"type": "object", "required": 7}).into()),
            ("invalid_schema", |tool| {
                tool.output_schema = json!({"type": "object", "$ref": "#/none"}).into()
            }),
            ("contradictory_annotations", |tool| tool.annotations.destructive = true),
            ("mislabelled_write", |tool| tool.name = "writer".into()),
            ("mislabelled_read", |tool| tool.annotations.read_only = false),
        ];
        for (rule, flaw) in flaws {
            let mut contracts = registry.contracts().to_vec();
            flaw(&mut contracts[0]);
            let writes = |tool: &Contract| tool.name == "writer" || guard::WRITE_TOOLS.contains(&&*tool.name);
            let mut fired: Vec<_> = lint(&contracts, writes).iter().map(|problem| problem.rule).collect();
            fired.dedup();
            assert_eq!(fired, [rule]);
        }
    }
}
