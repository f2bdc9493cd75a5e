//! The offline model. It picks skills by the words of the question, and says only what it left undone.

mod clauses;
mod drawings;
mod files;
mod job;
mod route;
mod vocabulary;
mod words;

use guard::APPLY_PLAN;
use serde_json::{Value, json};

use self::job::Job;
use self::route::Routing;
use super::answer::Answer;
use super::{Conversation, ToolCall};

const LONGEST_QUESTION: usize = 2000;

const HELD_BACK: &str = "I did nothing: the question does not plainly say to file, and I can't tidy with exceptions. \
    To see a plan that moves nothing, ask \"Tidy the incoming folder.\" without --apply.";
const NO_ROUTE: &str = "I can't do that: the offline model knows only the jobs below, so I did nothing.
  Find the drawing for part <code>.
  Is revision B of <code> current?
  Tidy the incoming folder.
  File <name> into the right folder.
  Find duplicate files.
  How many files are in the drive?
  List all the files.
  Find documents that mention <words> (on a folder drive).
For other wording, use --model anthropic or --model openai.";

fn left_undone(routing: &Routing) -> String {
    if routing.passed_over.is_empty() {
        return String::new();
    }
    let quoted: Vec<_> = routing.passed_over.iter().map(|clause| format!("\"{clause}\"")).collect();
    let why = if routing.held_back {
        "I filed nothing, since the question holds a negation, an exception or a doubt."
    } else {
        "The offline model does only the jobs that it knows and is told to do."
    };
    format!("I did not act on {}. {why}", quoted.join(" or "))
}

/// Where `apply_plan` is offered, tidying means putting the plan that was just made to it.
fn plans_to_apply(conversation: &Conversation) -> Vec<ToolCall> {
    let offered = conversation.tools.iter().any(|tool| tool.name == APPLY_PLAN);
    let [(_, results)] = &conversation.history[..] else { return Vec::new() };
    let results = results.iter().filter(|result| offered && !result.is_error);
    results
        .filter_map(|result| serde_json::from_str::<Value>(&result.content).ok())
        .filter(|result| result["mode"] == "plan" && result["plan"].is_string())
        .map(|result| ToolCall {
            id: String::new(),
            name: APPLY_PLAN.into(),
            arguments: json!({"plan": result["plan"]}),
        })
        .collect()
}

pub(super) fn answer(conversation: &Conversation) -> Answer {
    let say = |text: &str| Answer::offline(text.into(), Vec::new());
    if conversation.question.chars().nth(LONGEST_QUESTION).is_some() {
        return say(&format!(
            "I can't read a question of more than {LONGEST_QUESTION} characters, so I did nothing. Ask a shorter one."
        ));
    }
    let routing = route::route(&drive::text::clean(&conversation.question));
    match routing.jobs.as_slice() {
        [] if routing.held_back => say(HELD_BACK),
        [] => say(NO_ROUTE),
        _ if !conversation.history.is_empty() => match plans_to_apply(conversation) {
            calls if calls.is_empty() => say(&left_undone(&routing)),
            calls => Answer::offline(String::new(), calls),
        },
        _ => Answer::offline(String::new(), routing.jobs.into_iter().map(Job::into_call).collect()),
    }
}
