//! Retells a log in order. It is a function of the events alone, so it can execute nothing.

use std::collections::BTreeSet;

use drive::text::count;
use serde::Serialize;
use serde_json::Value;

use super::log::{items, of_kind, words};
use super::{why, writes};
use crate::cli::output::DIM;

#[derive(Serialize)]
pub struct Step {
    t: String,
    kind: String,
    text: String,
}

pub fn steps(events: &[Value]) -> Vec<Step> {
    let mut writes = writes::of(events).into_iter().peekable();
    let mut steps = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let step = |kind: &str, text| Step { t: words(&event["t"]), kind: kind.into(), text };
        steps.extend(sentences(event).into_iter().map(|text| step(&words(&event["kind"]), text)));
        while let Some(write) = writes.next_if(|write| write.intent == index) {
            steps.push(step("write", format!("Write: {}.", write.story())));
        }
    }
    steps
}

pub fn tools_used(events: &[Value]) -> BTreeSet<String> {
    of_kind(events, "tool_call").map(|call| words(&call["tool"])).collect()
}

fn sentences(event: &Value) -> Vec<String> {
    let field = |key: &str| words(&event[key]);
    let (code, message) = (words(&event["error"]["code"]), words(&event["error"]["message"]));
    let sentence = match field("kind").as_str() {
        "run_started" => {
            format!("Started {} on {}, in {} mode.", field("command"), field("drive"), field("mode"))
        }
        "question" => format!("The user asked: {}", field("question")),
        "model_turn" => return turn(items(&event["content"])),
        "relogin" => "The platform refused the token, so the agent logged in again.".into(),
        "write_allowed" => why::allowance(event),
        "tool_call" if code.is_empty() => {
            format!("{} ended with {}.", field("tool"), count(items(&event["records"]).len(), "record"))
        }
        "tool_call" => format!("{} ended with {code}: {message}", field("tool")),
        "run_ended" => format!("Ended: {}. {message}", field("status")).trim_end().into(),
        _ => return Vec::new(),
    };
    vec![sentence]
}

fn turn(content: &[Value]) -> Vec<String> {
    let sentence = |part: &Value| match part.get("text") {
        Some(said) => format!("The model said: {}", words(said)),
        None => format!("The model called {} {}", words(&part["name"]), words(&part["input"])),
    };
    if content.is_empty() {
        vec!["The model had nothing to add.".into()]
    } else {
        content.iter().map(sentence).collect()
    }
}

pub fn text(steps: &[Step]) -> String {
    let line = |Step { t, text, .. }: &Step| {
        format!("{DIM}{}{DIM:#}  {text}\n", t.split_once('T').map_or("", |(_, time)| time))
    };
    steps.iter().map(line).collect()
}
