//! A tool's result as a model or an MCP client gets it: always whole JSON, summarised when it is large.

use std::io;

use answer::Answer;
use guard::Done;
use serde_json::{Map, Value, json};
use supervision::Error;

/// In bytes of JSON.
pub const RESULT_LIMIT: usize = 12_000;
/// A client also gets the records. This holds any one page, which the guard has already cut to size.
const CLIENT_LIMIT: usize = 160_000;
const BRIEF_ANSWER: usize = 7_000;
const LONGEST_TEXT: usize = 600;
/// Only a tally, such as one by folder, has more.
const MOST_FIELDS: usize = 100;

pub fn for_model(done: &Done) -> String {
    let bare = || json!({"summarised": "The result was too large to show. The user sees it whole."});
    fit(answer(done), done.result.clone(), done.error.as_ref(), RESULT_LIMIT)
        .map_or_else(|_| bare(), Value::Object)
        .to_string()
}

/// Keeps every field, so that a summary still fits the tool's output schema.
pub fn for_client(mut done: Done, error: Option<&Error>, with_records: bool) -> Map<String, Value> {
    let answer = answer(&done);
    done.result.extend(with_records.then(|| ("records".into(), json!(done.records))));
    fit(answer, done.result, error, CLIENT_LIMIT).unwrap_or_else(|shortest| shortest)
}

fn answer(done: &Done) -> Option<Answer> {
    (!done.records.is_empty()).then(|| answer::render(&done.records).for_assistant())
}

/// Adds the error and the answer. Fails with the shortest summary if even that is past `limit`.
fn fit(
    answer: Option<Answer>,
    mut result: Map<String, Value>,
    error: Option<&Error>,
    limit: usize,
) -> Result<Map<String, Value>, Map<String, Value>> {
    let fits = |result: &Map<String, Value>| serde_json::to_writer(Room(limit), result).is_ok();
    result.extend(error.map(|error| ("error".into(), json!(error))));
    result.extend(answer.as_ref().map(|answer| ("answer_text".into(), answer.plain().into())));
    // A client's page is cut to size already, but for what could not be read, which its text lists too.
    let is_a_page = limit == CLIENT_LIMIT && result.contains_key("page");
    let is_short = |text: &Value| text.as_str().is_some_and(|text| text.len() < limit / 4);
    if (is_a_page && result.get("answer_text").is_some_and(is_short)) || fits(&result) {
        return Ok(result);
    }
    let brief = answer.map(|answer| ("answer_text".to_string(), Value::from(answer.brief(BRIEF_ANSWER))));
    let summary = |keep| shorten(&result, keep).into_iter().chain(brief.clone()).collect();
    [200, 50, 20, 10, 5, 2, 1, 0].into_iter().map(summary).find(fits).ok_or_else(|| summary(0))
}

/// Takes this many bytes and keeps none, so that a large result is found too large at little cost.
struct Room(usize);

impl io::Write for Room {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Keeps the first `keep` items of each list, and says how many each list really has.
fn shorten(result: &Map<String, Value>, keep: usize) -> Map<String, Value> {
    let lengths =
        result.iter().filter_map(|(key, value)| Some((key.clone(), value.as_array()?.len().into())));
    let note = json!({
        "note": format!("Lists show at most {keep} items, and tallies {MOST_FIELDS}. To see others, narrow the request, or give offset and limit if the tool takes them."),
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
        Value::Object(fields) => Value::Object(
            fields.iter().take(MOST_FIELDS).map(|(key, field)| (key.clone(), cut(field, keep))).collect(),
        ),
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
