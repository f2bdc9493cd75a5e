//! The offline model. It picks skills by the words of the request, and says only how it took them.
//!
//! Invariant: it fails closed for writes and open for reads. Filing is carried out only on a plain order, and is
//! otherwise shown as a plan. Words that ask nothing known are looked up on the drive.

mod codes;
mod job;
mod order;
mod pattern;
mod question;
mod route;
mod words;

use guard::APPLY_PLAN;
use serde_json::{Value, json};

use self::job::{INCOMING, Job};
use self::question::Drive;
use self::route::Routing;
use super::answer::{Answer, call};
use super::{Conversation, ToolCall};

const LONGEST_QUESTION: usize = 2000;

const NO_ROUTE: &str = "I can't tell what to look for in that, so I did nothing. Try words such as these:
  Find the drawing for part <code>.
  Is revision B of <code> current?
  Tidy the incoming folder.
  File <name> into the right folder.
  Find duplicate files.
  What is in the <name> folder?
For other wording, use --model anthropic or --model openai.";

/// Each call that succeeded, with its result.
fn results(conversation: &Conversation) -> impl Iterator<Item = (&ToolCall, Value)> {
    let pairs = conversation.history.iter().flat_map(|(turn, results)| turn.calls.iter().zip(results));
    let sound = pairs.filter(|(_, result)| !result.is_error);
    sound.filter_map(|(call, result)| Some((call, serde_json::from_str(&result.content).ok()?)))
}

fn last_words(routing: &Routing, conversation: &Conversation) -> String {
    let looked_up = results(conversation).filter_map(|(call, result)| {
        if call.name == "show_file" && result["moves"] == json!([]) {
            return Some(format!("I have not moved {}.", drive::text::label(result["file"].as_str()?)));
        }
        let words = result["words"].as_str()?;
        Some(match result["as"].as_str()? {
            "search" if call.arguments["newest_first"] == true => {
                format!("I searched for \"{words}\", and put the last saved first.")
            }
            "search" => format!("I searched for \"{words}\"."),
            what => format!("I read \"{words}\" as the name of a {what}."),
        })
    });
    let doubt = routing.doubt.iter().map(|words| {
        let why = if words.is_empty() {
            "those words may not be an order".into()
        } else {
            format!("I am not sure of \"{words}\"")
        };
        format!(
            "This is only the plan, because {why}. I file only on a plain order and nothing else, such as \
             \"Tidy the incoming folder.\""
        )
    });
    let quoted = Vec::from_iter(routing.passed_over.iter().map(|clause| format!("\"{clause}\"")));
    let passed_over = (!quoted.is_empty()).then(|| format!("I did not act on {}.", quoted.join(" or ")));
    let pointers = routing
        .jobs
        .iter()
        .filter_map(|job| if let Job::Pointer(it) = job { Some(it.to_string()) } else { None });
    Vec::from_iter(looked_up.chain(doubt).chain(passed_over).chain(pointers)).join("\n")
}

/// On a folder, what to try after a call that found nothing, or found which part is meant.
fn second_try((first, result): (&ToolCall, Value), jobs: &[Job]) -> Option<ToolCall> {
    match (first.name.as_str(), first.arguments["file"].as_str()) {
        ("look_up", _) if result["part"].is_string() => jobs.iter().find_map(|job| {
            let Job::OfThePart(tool, arguments) = job else { return None };
            let mut arguments = arguments.clone();
            arguments["part_code"] = result["part"].clone();
            Job::Read(tool, arguments).call(false)
        }),
        ("open_questions", _) if result["open"] == 0 => Job::tidy(INCOMING.into()).call(false),
        ("triage_folder" | "show_file" | "file_contents", Some(file)) if result["files"] == json!([]) => {
            Some(call("look_up", json!({"words": file})))
        }
        _ => None,
    }
}

/// Where `apply_plan` is offered, tidying means putting the plan that was just made to it.
fn plans_to_apply(conversation: &Conversation) -> impl Iterator<Item = ToolCall> {
    let plans =
        results(conversation).filter(|(_, result)| result["mode"] == "plan" && result["plan"].is_string());
    plans.map(|(_, result)| call(APPLY_PLAN, json!({"plan": result["plan"]})))
}

pub(super) fn answer(conversation: &Conversation) -> Answer {
    let say = |text: &str| Answer::offline(text.into(), Vec::new());
    if conversation.question.chars().nth(LONGEST_QUESTION).is_some() {
        return say(&format!(
            "I can't read a question of more than {LONGEST_QUESTION} characters, so I did nothing. Ask a shorter one."
        ));
    }
    let offers = |name: &str| conversation.tools.iter().any(|tool| tool.name == name);
    let drive = if offers("look_up") { Drive::Folder } else { Drive::Platform };
    let routing = route::route(&drive::text::clean(&conversation.question), drive);
    let calls = match conversation.history.len() {
        0 => routing.jobs.iter().filter_map(|job| job.call(routing.is_ordered)).collect(),
        1 => {
            let applied = plans_to_apply(conversation).filter(|_| routing.is_ordered && offers(APPLY_PLAN));
            applied
                .chain(
                    results(conversation)
                        .filter(|_| drive == Drive::Folder)
                        .filter_map(|it| second_try(it, &routing.jobs)),
                )
                .collect()
        }
        _ => Vec::new(),
    };
    match calls.is_empty() {
        false => Answer::offline(String::new(), calls),
        true if routing.jobs.is_empty() && routing.passed_over.is_empty() => say(NO_ROUTE),
        true => say(&last_words(&routing, conversation)),
    }
}
