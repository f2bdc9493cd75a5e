//! The answer to "which drawing is current?".

use drive::{Action, Record};

use super::layout::{Row, Section, Tone};
use super::{field, has_path, items, label, row, text, with_action, words};

pub(super) const NAMES_ONLY: &str = "This rests on file and folder names only: no title block was read.";

pub(super) fn section(head: &Record, job: &[&Record]) -> Section {
    let drawings = |action| with_action(job, action).map(drawing);
    let conflicts = with_action(job, Action::Conflict)
        .map(|conflict| Row::new(text(conflict, "why"), None, "").under(text(conflict, "remedy").to_owned()));
    let namesakes = items(head, "candidates")
        .iter()
        .map(|part| Row::new(field(part, "code"), part["id"].as_str(), field(part, "name")));
    let lookalikes = with_action(job, Action::LookalikePart).map(|part| {
        let name = part.text("part_name").map(|name| format!(": {name}")).unwrap_or_default();
        Row::new(label(part), None, format!("is a different part{name}"))
    });
    let next_step = match head.action {
        Action::NoCurrentDrawing => Some("Ask whoever controls the drawings before making this part."),
        Action::PartNotFound => Some("Check the code and ask again."),
        Action::AmbiguousPart => Some("Ask whoever keeps the parts list to give each its own code."),
        _ => None,
    };
    let warnings = items(head, "warnings").iter().filter_map(|warning| warning.as_str());
    let unread = (head.action == Action::CurrentDrawing && !items(head, "gaps").is_empty())
        .then_some("Part of the drive could not be read, and might hold a newer revision.");
    let reason = head.text("why").filter(|_| head.action == Action::CurrentDrawing);
    Section::new(
        warnings.chain(unread).fold(verdict(head), |verdict, warning| format!("{verdict} {warning}")),
    )
    .group("Current", Tone::Good, drawings(Action::CurrentDrawing))
    .group("Conflicts", Tone::Bad, conflicts)
    .group("Not confirmed", Tone::Ask, drawings(Action::CandidateDrawing))
    .group("Waiting to be filed, not current", Tone::Ask, drawings(Action::WaitingDrawing))
    .group("Stale exports, do not use", Tone::Ask, drawings(Action::StaleExport))
    .group("Drafts, not released", Tone::Ask, drawings(Action::DraftDrawing))
    .group("Superseded, do not use", Tone::Ask, drawings(Action::SupersededDrawing))
    .group("Parts with this code", Tone::Ask, namesakes)
    .group("Codes that only look alike", Tone::Neutral, lookalikes)
    .closing(reason.map(String::from))
    .closing(head.text("basis").map(|_| NAMES_ONLY.to_owned()))
    .closing(next_step.map(String::from))
    .closing(head.text("remedy").map(String::from))
}

fn verdict(head: &Record) -> String {
    let code = text(head, "part");
    let part = head.text("part_name").map_or(code.into(), |name| format!("{code} ({name})"));
    let current = match head.action {
        Action::PartNotFound => format!("No part has the exact code {code}."),
        Action::AmbiguousPart => format!("Several parts have the code {code}, so no drawing is named."),
        Action::NoCurrentDrawing => {
            format!("No current drawing can be named for {part}: {}.", text(head, "why"))
        }
        _ => {
            let which = head.text("revision").map_or(label(head).into(), |token| format!("revision {token}"));
            format!("The current drawing of {part} is {which}.")
        }
    };
    let asked = text(head, "asked_revision");
    match head.text("verdict") {
        None => current,
        Some("current") => format!("Yes, revision {asked} is the current drawing of {part}."),
        Some("superseded") => format!("No, revision {asked} is superseded. {current}"),
        Some("waiting") => format!("No, revision {asked} has not been filed yet. {current}"),
        Some("draft") => format!("No, revision {asked} is only a draft. {current}"),
        Some("some_sheets") => format!("Revision {asked} is current for some sheets only. {current}"),
        Some("not_found") => format!("Revision {asked} was not found. {current}"),
        Some(_) => format!("Revision {asked} exists but is unconfirmed. {current}"),
    }
}

fn drawing(record: &Record) -> Row {
    let revision =
        record.text("revision").map_or("has no revision".into(), |token| format!("is revision {token}"));
    let signs = words(record, "out_of_use");
    let note = if has_path(record) { revision } else { format!("{revision}, in {}", text(record, "folder")) };
    row(record, note).under((!signs.is_empty()).then(|| format!("It is {signs}.")))
}
