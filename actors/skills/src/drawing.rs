//! Which drawing of a part is current.
//!
//! Invariant: a drawing is named only if it is the one in use and nothing on record says otherwise.

use std::cmp::Reverse;
use std::mem::discriminant;

use drive::{Action, Confidence, File, Part, Record, Status, text};
use serde_json::{Value, json};

use crate::lookup::{Folders, SUPERSEDED, is_superseded, row};
use crate::revision::{self, Revision};
use crate::{Finding, Skill};

/// The parts that a code means, and those that it only resembles.
pub(crate) struct Search<'a> {
    code: String,
    matches: Vec<&'a Part>,
    lookalikes: Vec<&'a Part>,
}

struct Drawing<'a> {
    file: &'a File,
    revision: Option<Revision>,
    doubt: Option<&'static str>,
    folder: String,
    /// Why it is out of use. Empty for a drawing in use.
    retired: Vec<&'static str>,
}

fn record(action: Action, status: Status) -> Record {
    Record::new(Skill::FindDrawing, action, status)
}

impl<'a> Search<'a> {
    pub fn new(parts: &'a [Part], code: &str) -> Self {
        let asked = text::fold(code);
        let mut search = Self { code: text::name(code), matches: Vec::new(), lookalikes: Vec::new() };
        for part in parts {
            let code = text::fold(&part.code);
            if code == asked {
                search.matches.push(part);
            } else if !code.is_empty() && (code.contains(&asked) || asked.contains(&code)) {
                search.lookalikes.push(part);
            }
        }
        search
    }

    pub fn part(&self) -> Option<&'a Part> {
        if let [part] = self.matches[..] { Some(part) } else { None }
    }

    /// The finding when no part has the code, or several have.
    pub fn refusal(&self) -> Finding {
        let action = if self.matches.is_empty() { Action::PartNotFound } else { Action::AmbiguousPart };
        let candidates: Vec<_> = self.matches.iter().map(|part| describe(part)).collect();
        let head = record(action, Status::Refused).with("part", &self.code).with("candidates", candidates);
        let result = json!({"found": false, "part": self.code, "item_id": null, "current": null, "drawings": [], "conflicts": []});
        self.finish(vec![head], result)
    }

    /// Decides among the files linked to `part`. The first record is the verdict.
    pub fn decide(&self, part: &Part, files: &[File], folders: &Folders, revision: Option<&str>) -> Finding {
        let mut drawings: Vec<_> =
            files.iter().filter(|file| !row(file).withheld).map(|file| Drawing::new(file, folders)).collect();
        drawings.sort_by_key(|drawing| Reverse(drawing.rank()));
        let mut conflicts = conflicts(&drawings);
        conflicts.extend(drawings.iter().filter_map(|drawing| self.mislinked(drawing)));
        let current = drawings.iter().find(|drawing| drawing.in_use() && conflicts.is_empty());

        let code = text::name(&part.code);
        let mut head = match current {
            Some(drawing) => drawing.record(Action::CurrentDrawing, Confidence::Strong),
            None => {
                let why = match (drawings.is_empty(), conflicts.is_empty()) {
                    (true, _) => "no file is linked to the part",
                    (false, true) => "every drawing of it is superseded",
                    (false, false) => "its records conflict",
                };
                record(Action::NoCurrentDrawing, Status::Refused).about(&part.id, &code).with("why", why)
            }
        };
        head = head.with("part", &code).with("part_name", part.name.as_deref().map(text::name));
        if let Some(asked) = revision.map(revision::requested) {
            let verdict = verdict(&asked, &drawings, current);
            head = head.with("asked_revision", text::name(&asked)).with("verdict", verdict);
        }
        let result = json!({
            "found": true, "part": code, "item_id": part.id, "current": current.map(Drawing::describe),
            "drawings": drawings.iter().map(Drawing::describe).collect::<Vec<_>>(), "conflicts": conflicts,
            "verdict": head.text("verdict"),
        });

        let mut records = vec![head];
        for drawing in drawings.iter().filter(|drawing| current.is_none() || !drawing.in_use()) {
            let action = if drawing.in_use() { Action::CandidateDrawing } else { Action::SupersededDrawing };
            records.push(drawing.record(action, Confidence::Medium));
        }
        let conflict = |why| record(Action::Conflict, Status::Info).about(&part.id, &code).with("why", why);
        records.extend(conflicts.iter().map(conflict));
        self.finish(records, result)
    }

    /// The slip that look-alike codes invite: one part's drawing linked to the other.
    fn mislinked(&self, drawing: &Drawing) -> Option<String> {
        let name = text::fold(&drawing.file.name);
        let opens = |part: &&&Part| {
            let rest = name.strip_prefix(&text::fold(&part.code));
            rest.and_then(|rest| rest.strip_prefix(['_', '-', ' ']))
                .is_some_and(|rest| rest.starts_with("rev"))
        };
        let other = self.lookalikes.iter().find(opens).filter(|_| drawing.in_use())?;
        Some(format!(
            "{} is named for {}, a different part.",
            text::name(&drawing.file.name),
            text::name(&other.code)
        ))
    }

    fn finish(&self, mut records: Vec<Record>, mut result: Value) -> Finding {
        records.extend(self.lookalikes.iter().map(|part| {
            let lookalike = record(Action::LookalikePart, Status::Info).about(&part.id, &part.code);
            lookalike.with("part_name", part.name.as_deref().map(text::name))
        }));
        result["lookalikes"] = self.lookalikes.iter().map(|part| describe(part)).collect();
        Finding::new(records, result)
    }
}

fn describe(part: &Part) -> Value {
    json!({"id": part.id, "code": text::name(&part.code), "name": part.name.as_deref().map(text::name)})
}

impl<'a> Drawing<'a> {
    fn new(file: &'a File, folders: &Folders) -> Self {
        let (revision, doubt) = Revision::in_name(&file.name).unzip();
        let signs = [
            (row(file).trashed, "in the trash"),
            (row(file).archived, "archived"),
            (folders.of(file).is_some_and(is_superseded), "in the Superseded folder"),
            (tagged(file, SUPERSEDED), "tagged superseded"),
        ];
        let retired = signs.into_iter().filter_map(|(holds, sign)| holds.then_some(sign)).collect();
        Self { file, revision, doubt: doubt.flatten(), folder: folders.name_of(file), retired }
    }

    fn in_use(&self) -> bool {
        self.retired.is_empty()
    }

    fn rank(&self) -> Option<revision::Rank> {
        self.revision.as_ref().map(|revision| revision.rank)
    }

    fn token(&self) -> Option<&str> {
        self.revision.as_ref().map(|revision| revision.token.as_str())
    }

    fn record(&self, action: Action, confidence: Confidence) -> Record {
        Record { confidence, ..record(action, Status::Info) }
            .about(&self.file.id, &self.file.name)
            .with("revision", self.token())
            .with("folder", &self.folder)
            .with("out_of_use", &self.retired)
    }

    fn describe(&self) -> Value {
        json!({
            "id": self.file.id, "filename": text::label(&self.file.name), "revision": self.token(),
            "folder": self.folder, "superseded": !self.in_use(),
        })
    }
}

fn tagged(file: &File, tag: &str) -> bool {
    row(file).tags.iter().any(|has| has == tag)
}

/// `drawings` are newest first.
fn conflicts(drawings: &[Drawing]) -> Vec<String> {
    let mut conflicts = Vec::new();
    // Nobody tidies the tags of a trashed file. Its revision still counts below: it may be the newest.
    for drawing in drawings.iter().filter(|drawing| !row(drawing.file).trashed) {
        let file = drawing.file;
        let problems = [
            (tagged(file, "released") && !drawing.in_use())
                .then_some("is tagged released, yet is superseded"),
            (tagged(file, SUPERSEDED) && !row(file).archived)
                .then_some("is tagged superseded, yet is not archived"),
            drawing.doubt,
        ];
        let sentence = |problem| format!("{} {problem}.", text::name(&file.name));
        conflicts.extend(problems.into_iter().flatten().map(sentence));
    }
    let in_use: Vec<_> = drawings.iter().filter(|drawing| drawing.in_use()).collect();
    if in_use.len() > 1 {
        conflicts.push(format!("{} drawings are in use at once.", in_use.len()));
    }
    let mut revisions = drawings.iter().filter_map(|drawing| drawing.revision.as_ref());
    if let Some(newest) = revisions.next() {
        if revisions.any(|other| discriminant(&other.rank) != discriminant(&newest.rank)) {
            conflicts.push("Some revisions are letters and some are numbers, so none is the newest.".into());
        } else if in_use.first().is_some_and(|drawing| drawing.rank() != Some(newest.rank)) {
            conflicts.push(format!("The newest revision is {}, but no drawing in use has it.", newest.token));
        }
    }
    conflicts
}

fn verdict(asked: &str, drawings: &[Drawing], current: Option<&Drawing>) -> &'static str {
    let is_asked = |drawing: &&Drawing| drawing.revision.as_ref().is_some_and(|revision| revision.is(asked));
    match drawings.iter().filter(is_asked).map(Drawing::in_use).max() {
        None => "not_found",
        Some(false) => "superseded",
        Some(true) if current.is_some() => "current",
        Some(true) => "unconfirmed",
    }
}
