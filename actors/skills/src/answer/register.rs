//! The drawing register: a line for each part, with its problems below it.

use drive::text::count;
use drive::{Action, Record};
use serde_json::Value;

use super::drawing::NAMES_ONLY;
use super::layout::{Row, Section, Tone};
use super::{items, text, with_action};

pub(super) fn section(job: &[&Record]) -> Section {
    let entries = || with_action(job, Action::RegisterEntry);
    let refused = || entries().filter(|entry| entry.text("revision").is_none());
    let settled = |troubled: bool| {
        entries().filter(move |entry| {
            entry.text("revision").is_some() && items(entry, "problems").is_empty() != troubled
        })
    };
    let (all, open) = (entries().count(), refused().count());
    let verdict = match all {
        0 => {
            "No file has a part code and a revision in its name or folder. If this house names its drawings \
              another way, describe that with pattern under [drawings] in filing.toml."
                .into()
        }
        _ => format!(
            "The register has {}: {} with a current drawing, {open} without.",
            count(all, "part"),
            all - open
        ),
    };
    Section::new(verdict)
        .group("Current", Tone::Good, settled(false).map(row))
        .group("Current, with a problem", Tone::Ask, settled(true).map(row))
        .group("No current drawing", Tone::Bad, refused().map(row))
        .closing(NAMES_ONLY.to_owned())
}

fn row(entry: &Record) -> Row {
    let files = count(items(entry, "files").len(), "file");
    let revision = entry.text("revision").map(|revision| format!("revision {revision:<3} {files:<8} "));
    let note = format!("{}{}", revision.unwrap_or_default(), text(entry, "name"));
    let problems = items(entry, "problems").iter().filter_map(Value::as_str).map(String::from);
    problems.fold(Row::new(text(entry, "part"), None, note.trim_end()), Row::under)
}
