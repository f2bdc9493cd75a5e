//! Picks values out of JSON, so that items need no other tool for it.
//!
//! A path is steps joined by `.`: a key, `*` for every element, or `key=value` to keep only the elements that
//! have it. Each document of a JSON Lines file is a starting point.

use std::path::Path;

use serde_json::Value;

use crate::error::{Context, Exit, Result};

/// Finding nothing fails, so that a mistyped path cannot pass for an empty value.
pub fn print(file: &Path, path: &str) -> Result<Exit> {
    let unreadable =
        |cause: String| Exit::Fails.because(format!("{} holds no JSON: {cause}", file.display()));
    let bytes = std::fs::read(file).map_err(|error| unreadable(error.to_string()))?;
    let documents: serde_json::Result<Vec<Value>> =
        serde_json::Deserializer::from_slice(&bytes).into_iter().collect();
    let found = pick(&documents.map_err(|error| unreadable(error.to_string()))?, path);
    if found.is_empty() {
        return Err(Exit::Fails.because(format!("{} has nothing at {path}.", file.display())));
    }
    std::io::Write::write_all(&mut std::io::stdout(), (found.join("\n") + "\n").as_bytes())
        .context("print")?;
    Ok(Exit::Holds)
}

fn pick(documents: &[Value], path: &str) -> Vec<String> {
    let mut values: Vec<&Value> = documents.iter().collect();
    for step in path.split('.') {
        let from = values.into_iter();
        values = match step.split_once('=') {
            Some((key, wanted)) => from
                .flat_map(elements)
                .filter(|value| value.get(key).is_some_and(|own| text(own) == wanted))
                .collect(),
            None if step == "*" => from.flat_map(elements).collect(),
            None => from.filter_map(|value| value.get(step)).collect(),
        };
    }
    values.into_iter().map(text).collect()
}

fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn paths_pick_by_key_by_element_and_by_filter() {
        let documents =
            [json!({"id": 1, "rows": [{"k": "a", "v": true}, {"k": "b", "v": null}]}), json!({"id": 2})];
        for (path, found) in [
            ("id", "1 2"),
            ("rows.*.k", "a b"),
            ("id=1.rows.k=b.v", "null"),
            ("id=2.rows", ""),
            ("rows.k", ""),
        ] {
            assert_eq!(super::pick(&documents, path).join(" "), found, "{path}");
        }
    }
}
