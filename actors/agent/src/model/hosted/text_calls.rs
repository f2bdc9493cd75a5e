//! Tool calls that a model wrote into its text, because its server did not parse them.

use serde_json::{Map, Value};

use super::arguments_of;
use crate::model::answer::call;
use crate::model::{Conversation, ToolCall};

struct Markup {
    open: &'static str,
    close: &'static str,
    /// Reads what stands between the two.
    parse: fn(&str) -> Option<ToolCall>,
}

const MARKUPS: [Markup; 2] = [
    Markup { open: "<tool_call>", close: "</tool_call>", parse: json_call },
    Markup { open: "<｜DSML｜invoke", close: "</｜DSML｜invoke>", parse: dsml_call },
];
const DSML_WRAPPERS: [&str; 4] = [
    "<｜DSML｜function_calls>",
    "</｜DSML｜function_calls>",
    "<｜DSML｜tool_calls>",
    "</｜DSML｜tool_calls>",
];

/// The text without its calls, and the calls. `None` when one of them cannot be read.
pub(super) fn recover(text: &str, conversation: &Conversation) -> Option<(String, Vec<ToolCall>)> {
    let (mut prose, mut calls) = (text.to_string(), Vec::new());
    // Markup that a tool returned is drive text. A model that quotes it has not chosen a tool.
    let results = || conversation.history.iter().flat_map(|(_, results)| results);
    for markup in
        MARKUPS.iter().filter(|markup| !results().any(|result| result.content.contains(markup.open)))
    {
        let mut pieces = prose.split(markup.open);
        let mut kept = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let (inside, after) = piece.split_once(markup.close)?;
            calls.push((markup.parse)(inside)?);
            kept.push_str(after);
        }
        prose = kept;
    }
    let prose = DSML_WRAPPERS.iter().fold(prose, |prose, wrapper| prose.replace(wrapper, ""));
    Some((prose.trim().into(), calls))
}

fn json_call(inside: &str) -> Option<ToolCall> {
    let written: Value = serde_json::from_str(inside).ok()?;
    let arguments = written.get("arguments").unwrap_or(&written["parameters"]);
    Some(call(written["name"].as_str()?, arguments_of(arguments)))
}

fn dsml_call(inside: &str) -> Option<ToolCall> {
    let (attributes, body) = inside.split_once('>')?;
    let parameters = body.split("<｜DSML｜parameter").skip(1).map(|parameter| {
        let (attributes, rest) = parameter.split_once('>')?;
        let (text, _) = rest.split_once("</｜DSML｜parameter>")?;
        let parsed = serde_json::from_str(text).ok().filter(|_| !attributes.contains(r#"string="true""#));
        Some((name_in(attributes)?.to_string(), parsed.unwrap_or_else(|| Value::from(text))))
    });
    Some(call(name_in(attributes)?, parameters.collect::<Option<Map<_, _>>>()?.into()))
}

fn name_in(attributes: &str) -> Option<&str> {
    attributes.split_once("name=\"")?.1.split_once('"').map(|(name, _)| name)
}
