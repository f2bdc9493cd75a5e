//! Answers, made from decision records and from nothing else.
//!
//! Invariant: `name (id) moved to` appears only for a move that the drive confirmed.

mod drawing;
mod filing;
mod layout;
mod learning;
mod register;
mod reports;

use drive::{Action, Record};
use serde_json::Value;

pub use self::layout::Answer;
use self::layout::{Row, Section};

/// Renders the records of one tool call or of a whole run: a section for each job, in order.
pub fn render(records: &[Record]) -> Answer {
    let (recovered, records): (Vec<_>, Vec<_>) =
        records.iter().partition(|record| record.action == Action::Recovered);
    let applies = |record: &&&Record| record.action == Action::Apply && record.text("mode") == Some("apply");
    let applied: Vec<_> = records.iter().filter(applies).filter_map(|record| record.text("plan")).collect();
    let mut sections = Vec::from_iter(filing::recovered(&recovered));
    for job in records.chunk_by(|_, next| !opens_a_job(next)) {
        // A model that asks the same thing twice gets one answer.
        if let Some(section) = section(job, &applied)
            .map(|section| with_gaps(section, job))
            .filter(|section| !sections.contains(section))
        {
            sections.push(section);
        }
    }
    Answer(sections)
}

fn with_gaps(section: Section, job: &[&Record]) -> Section {
    let gaps = job.first().map_or(&[][..], |head| items(head, "gaps"));
    let row = |gap| {
        Row::new(
            &drive::text::error(field(gap, "id")),
            None,
            format!("({})", drive::text::error(field(gap, "why"))),
        )
    };
    section.group(
        "The drive could not be read whole, so this answer leaves out",
        layout::Tone::Bad,
        gaps.iter().map(row),
    )
}

fn opens_a_job(record: &Record) -> bool {
    use Action::*;
    match record.action {
        Search | Evaluation => true,
        CurrentDrawing => flag(record, "further").is_none(),
        Register | NoCurrentDrawing | PartNotFound | AmbiguousPart | Triage | Apply | Undo
        | FolderNotFound | DuplicateSearch | Contradiction | Consistent | OverviewUnavailable | List
        | RefuseOutOfSeat | WithinSeat | NoAppDetected | FileNotIdentified | RefuseRemove => true,
        RefuseReadContents | QuoteContents => number(record, "position") == 0,
        _ => false,
    }
}

fn section(job: &[&Record], applied_plans: &[&str]) -> Option<Section> {
    use Action::*;
    let head = job.first()?;
    Some(match head.action {
        CurrentDrawing | NoCurrentDrawing | PartNotFound | AmbiguousPart => drawing::section(head, job),
        Register => register::section(job),
        Search => learning::search(head, job),
        Evaluation => learning::evaluation(head, job),
        FolderNotFound => reports::folder_not_found(head),
        DuplicateSearch if head.details.contains_key("wasted_bytes") => reports::identical(head, job),
        DuplicateSearch => reports::duplicates(head, job),
        Contradiction | Consistent | OverviewUnavailable => reports::overview(head),
        List => reports::list(head),
        RefuseOutOfSeat | WithinSeat | NoAppDetected => reports::access(head),
        FileNotIdentified => reports::not_identified(head),
        RefuseRemove => reports::remove(head),
        RefuseReadContents | QuoteContents if has_path(head) => reports::excerpts(job),
        RefuseReadContents => reports::contents(head, job),
        _ => filing::section(head, job, applied_plans),
    })
}

/// A row about the record's target.
fn row(record: &Record, note: impl Into<String>) -> Row {
    Row::new(label(record), record.target_id.as_deref(), note)
}

/// Whether the record is about a file on a drive whose ids are paths.
fn has_path(record: &Record) -> bool {
    record.target_id.as_ref().is_some_and(|id| layout::is_path_of(id, label(record)))
}

fn label(record: &Record) -> &str {
    record.target_label.as_deref().unwrap_or_default()
}

fn text<'a>(record: &'a Record, key: &str) -> &'a str {
    record.text(key).unwrap_or_default()
}

fn number(record: &Record, key: &str) -> usize {
    record.details.get(key).and_then(Value::as_u64).unwrap_or(0) as usize
}

fn flag(record: &Record, key: &str) -> Option<bool> {
    record.details.get(key)?.as_bool()
}

fn items<'a>(record: &'a Record, key: &str) -> &'a [Value] {
    record.details.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// A list of words, joined by commas.
fn words(record: &Record, key: &str) -> String {
    items(record, key).iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
}

fn field<'a>(item: &'a Value, key: &str) -> &'a str {
    item[key].as_str().unwrap_or_default()
}

fn with_action<'a>(job: &'a [&Record], action: Action) -> impl Iterator<Item = &'a Record> {
    job.iter().copied().filter(move |record| record.action == action)
}
