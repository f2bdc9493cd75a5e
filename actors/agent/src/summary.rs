//! A tool's result as a model gets it: always whole JSON, summarised when it is large.

use guard::Done;
use serde_json::{Map, Value, json};

/// In bytes of JSON.
pub const RESULT_LIMIT: usize = 12_000;
const BRIEF_ANSWER: usize = 7_000;
const LONGEST_TEXT: usize = 600;

pub fn for_model(done: &Done) -> String {
    let mut result = done.result.clone();
    if let Some(error) = &done.error {
        result.insert("error".into(), json!(error));
    }
    let answer = (!done.records.is_empty()).then(|| skills::answer::render(&done.records));
    let with_answer = |mut result: Map<String, Value>, text: Option<String>| {
        result.extend(text.map(|text| ("answer_text".into(), text.into())));
        Value::Object(result).to_string()
    };
    let whole = with_answer(result.clone(), answer.as_ref().map(|answer| answer.plain()));
    if whole.len() <= RESULT_LIMIT {
        return whole;
    }
    let brief = answer.map(|answer| answer.brief(BRIEF_ANSWER));
    let summaries =
        [50, 20, 10, 5, 2, 1, 0].into_iter().map(|keep| with_answer(shorten(&result, keep), brief.clone()));
    let bare =
        || json!({"summarised": "The result was too large to show. The user sees it whole."}).to_string();
    summaries.into_iter().find(|summary| summary.len() <= RESULT_LIMIT).unwrap_or_else(bare)
}

/// Keeps the first `keep` items of each list, and says how many each list really has.
fn shorten(result: &Map<String, Value>, keep: usize) -> Map<String, Value> {
    let lengths =
        result.iter().filter_map(|(key, value)| Some((key.clone(), value.as_array()?.len().into())));
    let note = json!({
        "note": format!("Lists show at most {keep} items. Narrow the request, or page with offset, to see others."),
        "full_lengths": lengths.collect::<Map<_, _>>(),
    });
    result
        .iter()
        .map(|(key, value)| (key.clone(), cut(value, keep)))
        .chain([("summarised".into(), note)])
        .collect()
}

fn cut(value: &Value, keep: usize) -> Value {
    match value {
        Value::Array(items) => items.iter().take(keep).map(|item| cut(item, keep)).collect(),
        Value::Object(fields) => {
            Value::Object(fields.iter().map(|(key, field)| (key.clone(), cut(field, keep))).collect())
        }
        Value::String(text) if text.len() > LONGEST_TEXT => drive::text::line(text, LONGEST_TEXT).into(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_result_is_whole_json_that_tells_its_true_size() {
        let rows: Vec<_> = (0..1000).map(|n| json!({"id": n, "description": "x".repeat(5000)})).collect();
        let result = [("data".to_string(), json!(rows)), ("total".into(), json!(6000))].into_iter().collect();
        let text = for_model(&Done { result, ..Done::default() });
        assert!(text.len() <= RESULT_LIMIT);
        let seen: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(
            (&seen["total"], &seen["summarised"]["full_lengths"]["data"]),
            (&json!(6000), &json!(1000))
        );
        assert_eq!(seen["data"].as_array().unwrap().len(), 10);
    }
}
