//! One run as `runs show` and `runs export` print it.

use drive::text::{self, count};
use serde_json::{Value, json};

use super::log::{Log, words};
use super::replay;
use super::summary::{Status, Summary, ending};
use super::writes::{self, Outcome, Write};
use crate::cli::output::{BOLD, table};

fn with(log: &Log, outcome: Outcome) -> Vec<Write> {
    writes::of(&log.events).into_iter().filter(|write| write.outcome == outcome).collect()
}

fn last<'a>(log: &'a Log, key: &str) -> &'a Value {
    ending(&log.events).map_or(&Value::Null, |event| &event[key])
}

fn answer(log: &Log) -> String {
    text::clean(last(log, "answer").as_str().unwrap_or_default())
}

pub fn fields(log: &Log) -> Value {
    json!({
        "answer": last(log, "answer"), "plan": last(log, "plan"),
        "wrote": with(log, Outcome::Landed), "may_have_written": with(log, Outcome::Unknown),
    })
}

fn facts(run: &Summary) -> String {
    let cost = run.cost.map(|cost| {
        let (turns, calls) =
            (count(cost.turns as usize, "turn"), count(cost.mcp_calls as usize, "platform call"));
        format!(
            "{turns}, {calls}, {} tokens in, {} out, ${:.4}",
            cost.input_tokens, cost.output_tokens, cost.usd
        )
    });
    let facts = [
        ("Run", run.run.clone()),
        ("Status", run.status.to_string()),
        ("Error", run.error.as_ref().map(ToString::to_string).unwrap_or_default()),
        ("Started", run.started()),
        ("Command", run.command.clone()),
        ("Question", run.question.clone()),
        ("Drive", run.drive.clone()),
        ("Writes", run.writes.to_string()),
        ("Cost", cost.unwrap_or_default()),
    ];
    table(
        ["", ""],
        facts.into_iter().filter(|(_, fact)| !fact.is_empty()).map(|(name, fact)| [name.into(), fact]),
    )
}

pub fn text(log: &Log) -> String {
    let run = &log.summary;
    let group = |heading: &str, outcome| match with(log, outcome) {
        writes if writes.is_empty() => String::new(),
        writes => {
            let lines: String = writes.iter().map(|write| format!("  {}\n", write.action())).collect();
            format!("{BOLD}{heading} ({}){BOLD:#}\n{lines}\n", writes.len())
        }
    };
    let so_far = || group("It wrote", Outcome::Landed) + &group("It may have written", Outcome::Unknown);
    let body = match run.status {
        Status::Ended(_) if !answer(log).is_empty() => answer(log),
        Status::Ended(_) => so_far(),
        Status::Running => so_far() + "It is still running.",
        Status::Interrupted if run.writes == 0 => "The log stops early, and shows no write.".into(),
        Status::Interrupted => format!(
            "{}It was stopped before its end. Run the command again to finish the job, or take its moves back \
             with `files-agent undo {}`. Either looks at the drive first.",
            so_far(),
            text::name(&run.run)
        ),
    };
    format!("{}\n{body}", facts(run))
}

/// Whatever comes from a drive or a model is in an indented block, where Markdown gives it no meaning.
pub fn markdown(log: &Log) -> String {
    let section = |heading: &str, body: String| {
        let plain = anstream::adapter::strip_str(&body).to_string();
        let block: String = plain.lines().map(|line| format!("    {line}\n")).collect();
        if block.is_empty() { block } else { format!("\n## {heading}\n\n{block}") }
    };
    format!(
        "# Run {}\n\nThe log verified: {}, the last with the seal `{}`.\n{}{}{}",
        text::name(&log.summary.run),
        count(log.events.len(), "event"),
        log.events.last().map(|event| words(&event["seal"])).unwrap_or_default(),
        section("Summary", facts(&log.summary)),
        section("Answer", answer(log)),
        section("Steps", replay::text(&replay::steps(&log.events))),
    )
}
