//! Verdicts as records: one part in full, or a line for every part.

use drive::{Action, Confidence, FileId, Gap, Record, Status, path, text};
use serde_json::{Map, Value, json};

use super::decide::{Case, PATTERN, Verdict, shown};
use super::path::{Drawing, Status as Standing};
use super::revision::{Revision, order};
use crate::lookup::with_gaps;
use crate::{Finding, Skill, revision};

fn record(action: Action, status: Status) -> Record {
    Record::new(Skill::FindDrawing, action, status)
}

fn file(action: Action, id: &FileId, revision: Option<&Revision>) -> Record {
    let (folder, name) = path::split(id.as_str());
    let record = Record { confidence: Confidence::Medium, ..record(action, Status::Info) };
    record
        .about(id, name)
        .with("revision", revision.map(ToString::to_string))
        .with("folder", path::place(folder).name)
}

fn drawing(action: Action, drawing: &Drawing) -> Record {
    let sheet = drawing.sheet.map(|sheet| sheet.number);
    file(action, &drawing.id, Some(&drawing.revision))
        .with("format", text::name(&drawing.format))
        .with("sheet", sheet)
}

impl Case<'_> {
    fn name(&self) -> Option<String> {
        self.listed.iter().find_map(|part| part.name.as_deref()).map(text::name)
    }

    /// Why nothing is current. `None` if no file and no row has the code.
    fn why_none(&self, verdict: &Verdict) -> Option<String> {
        let family = self.family;
        Some(if !verdict.conflicts.is_empty() {
            "the names do not settle it".into()
        } else if !verdict.superseded.is_empty() && verdict.drafts.is_empty() {
            "every drawing of it is superseded".into()
        } else if !family.filed.is_empty() {
            "no drawing of it is released, only drafts".into()
        } else if !family.waiting.is_empty() || !family.unread.is_empty() {
            "its only files are waiting to be filed".into()
        } else if let Some(released) = self.released().next() {
            format!("the parts list releases revision {}, but it has no drawing", text::name(released))
        } else {
            self.listed.first().map(|_| "it is in the parts list, but has no drawing")?.into()
        })
    }

    /// What somebody who takes the current drawing must know.
    fn warnings(&self, verdict: &Verdict) -> Vec<String> {
        let Some(current) = verdict.revision else { return Vec::new() };
        let is_news = |new: &&Drawing| {
            new.status == Standing::Live
                && order(&new.revision, current, self.house).is_none_or(|order| order.is_gt())
        };
        let waiting = self
            .family
            .waiting
            .iter()
            .filter(is_news)
            .reduce(|a, b| if self.is_after(&b.revision, &a.revision) { b } else { a });
        let waiting = waiting
            .map(|new| format!("Revision {} is waiting to be released: {}.", new.revision, shown(&new.id)));
        let unread = self
            .family
            .unread
            .first()
            .map(|clue| format!("A file with no revision is waiting to be filed: {}.", shown(&clue.id)));
        let preliminary = current.is_preliminary().then(|| format!("Issue {current} is only preliminary."));
        let flag = verdict.current.iter().flat_map(|drawing| &drawing.flags).next();
        let flag = flag.map(|flag| format!("\"{}\" is read as part of a name, not as a status.", flag.word));
        let empty = verdict.current.iter().find(|drawing| self.index.empty.contains(&drawing.id));
        let empty = empty.map(|drawing| format!("{} is an empty file.", shown(&drawing.id)));
        let paper =
            self.family.papers.iter().filter(|paper| paper.status == Standing::Live).find_map(|paper| {
                let later = paper.revision.as_ref().filter(|revision| self.is_after(revision, current))?;
                Some(format!("{} is read as no drawing, but names revision {later}.", shown(&paper.id)))
            });
        [empty, waiting, unread, paper, preliminary, flag].into_iter().flatten().collect()
    }

    fn judge(&self, verdict: &Verdict, asked: &str) -> &'static str {
        let has = |drawings: &[&Drawing]| {
            drawings.iter().any(|drawing| drawing.claims().any(|claim| claim.is_called(asked)))
        };
        let waiting: Vec<_> = self.family.waiting.iter().collect();
        let verdicts = [
            (verdict.revision.is_some_and(|current| current.is_called(asked)), "current"),
            (has(&verdict.candidates), "unconfirmed"),
            (has(&verdict.current), "some_sheets"),
            (has(&verdict.superseded) || has(&verdict.stale), "superseded"),
            (has(&waiting), "waiting"),
            (has(&verdict.drafts), "draft"),
        ];
        verdicts.into_iter().find_map(|(holds, verdict)| holds.then_some(verdict)).unwrap_or("not_found")
    }
}

fn ids(drawings: &[&Drawing]) -> Vec<String> {
    drawings.iter().map(|drawing| shown(&drawing.id)).collect()
}

fn reason(verdict: &Verdict, current: &Revision) -> String {
    if verdict.current.iter().any(|drawing| drawing.revision != *current) {
        "Sheets are revised one by one here, so each sheet is current at its own highest revision.".into()
    } else if verdict.superseded.is_empty() && verdict.stale.is_empty() {
        format!("{current} is the only released revision on file.")
    } else {
        format!("{current} is the highest revision that is filed and not marked superseded or draft.")
    }
}

/// The first record is the verdict.
pub(super) fn one_part(
    case: &Case,
    verdict: &Verdict,
    asked: Option<&str>,
    lookalikes: &[Case],
    gaps: &[Gap],
) -> Finding {
    let code = text::name(case.code);
    let mut current = verdict.current.iter().map(|file| drawing(Action::CurrentDrawing, file));
    let head = match (current.next(), verdict.revision, case.why_none(verdict)) {
        (Some(first), Some(revision), _) => first.with("why", reason(verdict, revision)),
        (_, _, Some(why)) => {
            record(Action::NoCurrentDrawing, Status::Refused).about(&code, &code).with("why", why)
        }
        _ => {
            let is_unread = |other: &Case| other.family.filed.is_empty() && !other.family.clues.is_empty();
            record(Action::PartNotFound, Status::Refused)
                .with("remedy", lookalikes.iter().any(is_unread).then_some(PATTERN))
        }
    };
    let warnings = case.warnings(verdict);
    let mut head =
        with_gaps(head, gaps).with("part", &code).with("part_name", case.name()).with("basis", "names");
    head = head
        .with("warnings", &warnings)
        .with("preliminary", verdict.revision.is_some_and(Revision::is_preliminary));
    if let Some(asked) = asked {
        head = head
            .with("asked_revision", text::name(&revision::requested(asked)))
            .with("verdict", case.judge(verdict, asked));
    }
    let result = json!({
        "found": head.action != Action::PartNotFound, "part": code, "basis": "names",
        "revision": verdict.revision.map(ToString::to_string), "current": ids(&verdict.current),
        "stale": ids(&verdict.stale), "superseded": ids(&verdict.superseded), "warnings": warnings,
        "conflicts": verdict.conflicts.iter().map(|conflict| &conflict.why).collect::<Vec<_>>(),
        "lookalikes": lookalikes.iter().map(|other| json!({"code": text::name(other.code), "name": other.name()})).collect::<Value>(),
        "verdict": head.text("verdict"),
    });

    let mut records = vec![head];
    records.extend(current.map(|further| further.with("part", &code).with("further", true)));
    for (action, files) in [
        (Action::CandidateDrawing, &verdict.candidates),
        (Action::StaleExport, &verdict.stale),
        (Action::SupersededDrawing, &verdict.superseded),
        (Action::DraftDrawing, &verdict.drafts),
        (Action::WaitingDrawing, &case.family.waiting.iter().collect()),
    ] {
        records.extend(files.iter().map(|file| drawing(action, file)));
    }
    records.extend(
        verdict.doubts.iter().map(|clue| file(Action::CandidateDrawing, &clue.id, clue.revision.as_ref())),
    );
    records.extend(case.family.unread.iter().map(|clue| file(Action::WaitingDrawing, &clue.id, None)));
    records.extend(verdict.conflicts.iter().map(|conflict| {
        record(Action::Conflict, Status::Info)
            .about(&code, &code)
            .with("why", &conflict.why)
            .with("remedy", conflict.remedy)
    }));
    records.extend(lookalikes.iter().map(|other| {
        record(Action::LookalikePart, Status::Info)
            .about(text::name(other.code), other.code)
            .with("part_name", other.name())
    }));
    Finding::new(records, result)
}

pub(super) fn register<'a>(
    parts: impl Iterator<Item = (&'a Case<'a>, &'a Verdict<'a>)>,
    gaps: &[Gap],
) -> Finding {
    let mut records = vec![with_gaps(record(Action::Register, Status::Info), gaps)];
    records.extend(parts.map(|(case, verdict)| {
        let mut problems: Vec<_> = verdict.conflicts.iter().map(|conflict| conflict.why.clone()).collect();
        if verdict.revision.is_none() && problems.is_empty() {
            problems.extend(case.why_none(verdict).map(|why| format!("No current drawing: {why}.")));
        }
        problems.extend(case.warnings(verdict));
        problems.extend(
            verdict
                .stale
                .iter()
                .map(|old| format!("{} is a stale export, at revision {}.", shown(&old.id), old.revision)),
        );
        let code = text::name(case.code);
        record(Action::RegisterEntry, if verdict.revision.is_some() { Status::Info } else { Status::Refused })
            .about(&code, &code)
            .with("part", &code)
            .with("name", case.name())
            .with("revision", verdict.revision.map(ToString::to_string))
            .with("files", ids(&verdict.current))
            .with("problems", problems)
    }));
    let parts = records.iter().skip(1).map(|record| Value::Object(record.details.clone())).collect();
    Finding { result: Map::from_iter([("parts".into(), parts)]), records, ..Finding::default() }
}
