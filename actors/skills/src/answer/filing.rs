//! The answer to a tidy, an apply or an undo: one row per file, from its plan and what became of that.

use std::collections::{BTreeMap, HashMap};

use drive::text::{count, error as clean};
use drive::{Action, Record, Status};

use super::layout::{Row, Section, Tone};
use super::{flag, has_path, items, number, row, text, words};

const HOW_TO_ANSWER: &str = "To answer a question:
  files-agent inbox resolve FILE --to FOLDER [--as NAME]
  files-agent inbox resolve FILE --release";

/// What became of a file, in the order of the answer: trouble first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Failed,
    Uncertain,
    Skipped,
    Moved,
    PutBack,
    ToMove,
    ToEscalate,
    Escalated,
    AlreadyAsked,
    CannotEscalate,
    NotAttempted,
    Waiting,
    OutOfScope,
    LeftAlone,
}

impl Fate {
    /// With an `inbox`, what the platform calls an escalation is a question.
    fn heading(self, inbox: bool) -> (&'static str, Tone) {
        match self {
            Self::Escalated if inbox => ("Asked in the inbox", Tone::Ask),
            Self::Waiting => ("Waiting", Tone::Neutral),
            Self::Failed => ("Failed", Tone::Bad),
            Self::Uncertain => ("Uncertain", Tone::Bad),
            Self::Skipped => ("Skipped", Tone::Ask),
            Self::Moved => ("Moved", Tone::Good),
            Self::PutBack => ("Put back", Tone::Good),
            Self::ToMove => ("To move", Tone::Good),
            Self::ToEscalate => ("To ask a person about", Tone::Ask),
            Self::Escalated => ("Escalated to a person", Tone::Ask),
            Self::AlreadyAsked => ("Already waiting for a person", Tone::Ask),
            Self::CannotEscalate => ("In need of a person", Tone::Ask),
            Self::NotAttempted => ("Not attempted because the run stopped", Tone::Ask),
            Self::OutOfScope => ("Out of scope", Tone::Neutral),
            Self::LeftAlone => ("Left alone", Tone::Neutral),
        }
    }

    fn tally(self, files: usize, inbox: bool) -> String {
        match self {
            Self::ToEscalate | Self::Escalated if inbox => count(files, "question"),
            Self::ToMove => count(files, "move"),
            Self::ToEscalate => count(files, "escalation"),
            _ => format!("{files} {}", self.heading(inbox).0.to_lowercase()),
        }
    }
}

/// A file's first record, which is its plan if it has one, and its last.
struct Story<'a> {
    first: &'a Record,
    last: &'a Record,
}

pub(super) fn section(head: &Record, job: &[&Record], applied_plans: &[&str]) -> Section {
    let (undo, planning) = (head.action == Action::Undo, head.text("mode") != Some("apply"));
    let mut stories = Vec::<Story>::new();
    let mut positions = HashMap::new();
    for &record in job {
        let Some(file) = &record.target_id else { continue };
        let position = *positions.entry(file).or_insert(stories.len());
        match stories.get_mut(position) {
            Some(story) => story.last = record,
            None => stories.push(Story { first: record, last: record }),
        }
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for story in &stories {
        let (fate, row) = story.tell(undo, planning);
        groups.entry(fate).or_default().push(row);
    }

    let inbox = stories.iter().any(|story| has_path(story.first));
    let asks =
        [Fate::ToEscalate, Fate::Escalated, Fate::AlreadyAsked].iter().any(|fate| groups.contains_key(fate));
    let skipped = number(head, "skipped");
    let plan = head.text("plan");
    // An approval prompt is about to apply what it shows.
    let only_shown = planning && flag(head, "asking") != Some(true);
    let subject = match head.action {
        Action::Undo => format!("Undo of run {}", clean(text(head, "run"))),
        Action::Apply => plan.map_or("Plan".into(), |plan| format!("Plan {plan}")),
        _ => head.text("folder").unwrap_or("Filing").into(),
    };
    let tallies: Vec<_> = groups.iter().map(|(fate, rows)| fate.tally(rows.len(), inbox)).collect();
    let summary = match head.text("file") {
        _ if !tallies.is_empty() => tallies.join(", "),
        Some(file) => format!("no file there is named \"{file}\", so nothing was done"),
        None if head.action == Action::Triage => "there is nothing to file".into(),
        None => "nothing was done".into(),
    };
    let is_stuck = undo && !groups.is_empty() && groups.keys().all(|fate| *fate == Fate::Skipped);
    let mut section =
        Section::new(format!("{subject}{}: {summary}.", if only_shown { ", plan only" } else { "" }));
    for (fate, rows) in groups {
        let (title, tone) = fate.heading(inbox);
        section = section.group(title, tone, rows);
    }
    let withheld = number(head, "withheld");
    let next_step = match plan {
        _ if is_stuck => Some("\"last\" means this run while a move of it stands. To undo an earlier one, give its id from: files-agent runs list".into()),
        _ if !only_shown => None,
        Some(plan) if applied_plans.contains(&plan) => None,
        Some(plan) => Some(format!("This only shows the plan. To apply it: files-agent apply {plan}")),
        None if undo => {
            Some(format!("To put {} back, undo again without --preview.", count(stories.len(), "file")))
        }
        None => None,
    };
    section
        .closing(
            (withheld > 0)
                .then(|| format!("Withheld from this seat and left alone: {}.", count(withheld, "file"))),
        )
        .closing(
            (skipped > 0).then(|| format!("Skipped as side files or links: {}.", count(skipped, "file"))),
        )
        .closing(next_step)
        .closing((inbox && asks && only_shown == planning).then(|| HOW_TO_ANSWER.into()))
}

impl Story<'_> {
    fn tell(&self, undo: bool, planning: bool) -> (Fate, Row) {
        let (fate, note, remark) = outcome(self.last, undo, planning);
        let moves = matches!(fate, Fate::Moved | Fate::ToMove);
        let note = match self.first.text("new_name") {
            Some(name) if moves => format!("{note} as {name}"),
            _ if has_path(self.first) && note.starts_with("not filed") => {
                note.replace("escalation", "question").replace("escalated", "asked")
            }
            _ => note,
        };
        let row = row(self.first, note);
        let why = text(self.first, "why").to_owned();
        let person =
            self.first.text("person").map(|person| format!(" Ask {}.", person.trim_end_matches('.')));
        let missing = self.first.missing.join(", ");
        let row = match self.first.action {
            // The evidence for a move that did not happen would only bury the reason that it did not.
            Action::PlanMove if !moves => row,
            Action::PlanMove | Action::PlanLeave => {
                let made = items(self.first, "creates").last().and_then(|id| id.as_str());
                let made = made.map(|id| format!("{} is a new folder.", clean(id)));
                row.under(why).under(made).under(text(self.first, "warning").to_owned())
            }
            _ if self.first.details.contains_key("question") => {
                row.under(why).under(text(self.first, "question").to_owned())
            }
            Action::PlanEscalate | Action::PlanRefuse | Action::PlanConflict => {
                row.under(why).under(format!("Missing: {missing}.{}", person.unwrap_or_default()))
            }
            Action::SkipChanged | Action::OutOfScope => row,
            _ => row.under(text(self.first, "reason").to_owned()),
        };
        (fate, row.under(remark))
    }
}

/// A file's fate by its last record, the words beside its name, and perhaps a line more.
fn outcome(record: &Record, undo: bool, planning: bool) -> (Fate, String, Option<String>) {
    let to = text(record, "to");
    let error = record.text("error").map(clean);
    let because =
        |lead: &str, key| record.text(key).map(|why| format!("{lead} {}.", clean(why).trim_end_matches('.')));
    let unfiled = |fate, what: &str, remark| (fate, format!("not filed, {what}"), remark);
    let uncertain = record.text("write_sent") == Some("uncertain");
    match (record.action, record.status) {
        (Action::Move, Status::Applied) => {
            let fields = clean(&words(record, "concurrent_change"));
            let remark = (!fields.is_empty()).then(|| format!("Meanwhile somebody else changed: {fields}."));
            let (fate, verb) = if undo { (Fate::PutBack, "put back in") } else { (Fate::Moved, "moved to") };
            (fate, format!("{verb} {to}"), remark)
        }
        (Action::Move, Status::Failed) if uncertain => {
            (Fate::Uncertain, format!("FAILED to confirm; uncertain whether it is in {to}"), error)
        }
        (Action::Move, Status::Failed) if flag(record, "write_sent") == Some(true) => {
            (Fate::Failed, format!("FAILED: the move to {to} did not hold"), error)
        }
        (Action::Move, Status::Failed) => (Fate::Failed, format!("FAILED to move to {to}"), error),
        (Action::Move | Action::PlanMove, _) if planning => {
            (Fate::ToMove, format!("would go {}to {to}", if undo { "back " } else { "" }), None)
        }
        (Action::Move | Action::PlanMove, _) => {
            (Fate::NotAttempted, format!("move to {to} not attempted"), None)
        }
        (Action::SkipChanged, _) => {
            let place = record.text("now_in").map(|folder| format!(", now in {}", clean(folder)));
            (
                Fate::Skipped,
                format!("SKIPPED{}", place.unwrap_or_default()),
                because("Skipped because", "reason"),
            )
        }
        (Action::OutOfScope, _) => {
            (Fate::OutOfScope, "out of scope".into(), because("Not touched, because", "reason"))
        }
        (Action::PlanLeave, _) if flag(record, "waits") == Some(true) => {
            (Fate::Waiting, "waits".into(), None)
        }
        (Action::PlanLeave, _) => (Fate::LeftAlone, "left alone".into(), None),
        (Action::AlreadyEscalated, _) => unfiled(Fate::AlreadyAsked, "already asked", None),
        (Action::CannotEscalate, _) => {
            unfiled(Fate::CannotEscalate, "cannot escalate", because("Nobody was asked:", "why"))
        }
        (_, Status::Escalated) => unfiled(Fate::Escalated, "escalated", None),
        _ if uncertain => {
            unfiled(Fate::Uncertain, "escalation uncertain", error.or(because("Not sent again:", "why")))
        }
        (_, Status::Failed) => unfiled(Fate::Failed, "escalation FAILED", error),
        (_, Status::Skipped) => {
            unfiled(Fate::Skipped, "escalation SKIPPED", because("Skipped because", "why"))
        }
        _ if planning => (Fate::ToEscalate, "not filed".into(), None),
        _ => unfiled(Fate::NotAttempted, "escalation not attempted", None),
    }
}

pub(super) fn recovered(records: &[&Record]) -> Option<Section> {
    let rows = records.iter().map(|record| {
        let what =
            format!("{} went through in run {}", clean(text(record, "what")), clean(text(record, "run")));
        if record.target_id.is_some() { row(record, what) } else { Row::new(&what, None, "") }
    });
    let verdict = "An earlier run ended before it knew what became of its changes.";
    (!records.is_empty()).then(|| Section::new(verdict).group("Now confirmed", Tone::Neutral, rows))
}
