//! Answers, made from decision records and from nothing else.
//!
//! Invariant: `name (id) moved to` appears only for a move that the drive confirmed.

mod activity;
mod document;
mod drawing;
mod filing;
mod layout;
mod learning;
mod register;
mod reports;
mod sending;
pub mod spreadsheet;
mod story;
mod suggestion;

use drive::record::drawing::{Current, Role};
use drive::record::filing::{Offer, Stage};
use drive::text::count;
use drive::{Action, Fact, Record};

use self::filing::Context;
pub use self::layout::{Answer, Group, Row, Section, Tone};
pub use self::suggestion::{PROGRAM, Suggestion};

/// A heading, and the records that follow it up to the next.
type Job<'a> = &'a [&'a Record];

/// Renders the records of one tool call or of a whole run: a section for each job, in order.
pub fn render(records: &[Record]) -> Answer {
    answer(records, false)
}

/// Steps as they are put to a person for a yes or no, so without advice on how to carry them out.
pub fn for_approval(steps: &[Record]) -> Answer {
    answer(steps, true)
}

fn answer(records: &[Record], asking: bool) -> Answer {
    let applied = records.iter().filter_map(|record| match &record.fact {
        Fact::Apply(Offer { mode: Stage::Apply, plan }) => plan.as_ref(),
        _ => None,
    });
    let context = Context { applied_plans: applied.collect(), asking };
    let (recovered, records): (Vec<_>, Vec<_>) =
        records.iter().partition(|record| record.action() == Action::Recovered);

    // From the end, so that a heading is met with its whole job in hand.
    let (mut jobs, mut end) = (Vec::new(), records.len());
    for (start, head) in records.iter().enumerate().rev() {
        if let Some(section) = section(head, &records[start..end], &context) {
            jobs.push(in_part(section, &records[start..end]));
            end = start;
        }
    }
    let mut sections = Vec::from_iter(filing::recovered(&recovered));
    for section in jobs.into_iter().rev() {
        // A model that asks the same thing twice gets one answer.
        if !sections.contains(&section) {
            sections.push(section);
        }
    }
    Answer(sections)
}

/// Says so where a job's records are one page of its answer.
fn in_part(mut section: Section, job: Job) -> Section {
    let Some((_, page)) = each!(job, Fact::Page(it) => it).next() else { return section };
    let all = count(page.total, &page.of);
    section.verdict = page.whole.clone().unwrap_or(section.verdict);
    section.closing.push(match page.count {
        0 => format!("There are {all}, so this page is past the end."),
        count => format!("This is {} to {} of {all}.", page.offset + 1, page.offset + count),
    });
    section.suggestions.extend(page.next_offset.map(Suggestion::NextPage));
    section
}

/// The answer to the job that `head` opens. `None` if it only continues one.
fn section(head: &Record, job: Job, context: &Context) -> Option<Section> {
    Some(match &head.fact {
        Fact::CurrentDrawing(Current { drawing, role: Role::Verdict { inquiry, why } }) => {
            drawing::current(head, drawing, inquiry, why.as_deref(), job)
        }
        Fact::NoCurrentDrawing(refusal) => drawing::no_current(refusal, job),
        Fact::PartNotFound(refusal) => drawing::not_found(refusal, job),
        Fact::AmbiguousPart(parts) => drawing::ambiguous(parts, job),
        Fact::Register(register) => register::section(register, job),
        Fact::Pack(pack) => sending::pack(pack, job),
        Fact::Holders(holders) => sending::holders(holders, job),
        Fact::Comparison(compared) => sending::comparison(compared),
        Fact::Triage(triage) => filing::triage(triage, job, context),
        Fact::Apply(offer) => filing::apply(offer, job, context),
        Fact::Undo(undo) => filing::undo(undo, job, context),
        Fact::Document(shown) => document::section(head, shown, job),
        Fact::Activity(moves) => activity::moves(moves, job),
        Fact::Questions(open) => activity::questions(open, job),
        Fact::Search(search) => learning::search(search, job),
        Fact::Evaluation(trial) => learning::evaluation(trial, job),
        Fact::FolderNotFound(refusal) => reports::folder_not_found(refusal),
        Fact::DuplicateSearch(search) => reports::duplicates(search, job),
        Fact::Consistent(overview) | Fact::Contradiction(overview) | Fact::OverviewUnavailable(overview) => {
            reports::overview(overview)
        }
        Fact::List(list) => reports::list(list),
        Fact::RefuseOutOfSeat(access) => reports::out_of_seat(head, access),
        Fact::WithinSeat(access) => reports::within_seat(head, access),
        Fact::NoAppDetected(access) => reports::no_app(access),
        Fact::FileNotIdentified(refusal) => reports::not_identified(refusal),
        Fact::RefuseRemove(refusal) => reports::not_removed(head, refusal),
        Fact::RefuseReadContents(file) | Fact::QuoteContents(file) if file.position == 0 => {
            if has_path(head) { reports::excerpts(job) } else { reports::on_record(head, job) }
                .gaps(&file.gaps)
        }
        Fact::CurrentDrawing(Current { role: Role::Further { .. }, .. })
        | Fact::SupersededDrawing(_)
        | Fact::CandidateDrawing(_)
        | Fact::StaleExport(_)
        | Fact::DraftDrawing(_)
        | Fact::WaitingDrawing(_)
        | Fact::RelatedFile(_)
        | Fact::TitleBlockDiffers(_)
        | Fact::UnreadDrawing { .. }
        | Fact::LookalikePart(_)
        | Fact::Conflict(_)
        | Fact::RegisterEntry(_)
        | Fact::Packed(_)
        | Fact::PackDoubt(_)
        | Fact::Holder(_)
        | Fact::PlanMove(_)
        | Fact::PlanEscalate(_)
        | Fact::PlanRefuse(_)
        | Fact::PlanConflict(_)
        | Fact::PlanLeave(_)
        | Fact::OutOfScope(_)
        | Fact::Move(_)
        | Fact::SkipChanged(_)
        | Fact::Escalate(_)
        | Fact::AlreadyEscalated(_)
        | Fact::EscalationNotConfirmed(_)
        | Fact::CannotEscalate(_)
        | Fact::SessionCreated { .. }
        | Fact::Recovered(_)
        | Fact::Duplicate(_)
        | Fact::RevisionsIdentical(_)
        | Fact::RevisionDiffers(_)
        | Fact::RefuseReadContents(_)
        | Fact::QuoteContents(_)
        | Fact::TitleBlock(_)
        | Fact::PastMove(_)
        | Fact::OpenQuestion(_)
        | Fact::Page(_)
        | Fact::SearchHit { .. }
        | Fact::Misfile { .. } => return None,
    })
}

/// The records of a job whose fact fits a pattern, each with what the pattern binds.
macro_rules! each {
    ($job:expr, $pattern:pat => $bound:expr) => {
        $job.iter().filter_map(|&record| match &record.fact {
            $pattern => Some((record, $bound)),
            _ => None,
        })
    };
}
use each;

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
