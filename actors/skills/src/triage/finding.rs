//! Decisions as records, moves and questions.

use std::collections::HashMap;

use drive::{
    Action, Confidence, Escalation, File, FileId, Folder, FolderId, Move, NOTE_MARK, Place, Record, Signal,
    Status, Terms, Ticket, path, text,
};
use serde_json::{Value, json};

use super::Triage;
use super::decide::{COMPARISON, Decision, Tier};
use super::evidence::Clue;
use crate::lookup::{filled, row, unverified_uploader, with_gaps};
use crate::tree::wider_permissions;
use crate::{Finding, Skill};

/// The most characters in an escalation's reason.
const MAX_REASON: usize = 1500;
const STRONG_SCORE: u32 = 5;
pub(super) const MAX_GUESSES: usize = 3;

/// Whom to ask about a file, and the field that names them.
type Person = (String, &'static str);

fn sender(file: &File) -> Option<Person> {
    let row = row(file);
    let fields = [(&row.party_name, "party"), (&row.from_name, "from_name"), (&row.from_email, "from_email")];
    fields.into_iter().find_map(|(field, source)| Some((text::name(filled(field)?), source)))
}

pub(super) fn record(action: Action, status: Status) -> Record {
    Record::new(Skill::TriageFolder, action, status)
}

impl Decision<'_> {
    fn guesses(&self) -> Vec<Place> {
        let mut guesses = Vec::new();
        let folders = self.clues.iter().flat_map(|clue| clue.folder.iter().chain(&clue.guesses));
        // A guess is one click from being taken, and only a release supersedes a drawing.
        for place in folders.filter(|to| !crate::names::is_superseded_folder(&to.name)).map(|to| to.place()) {
            if guesses.len() < MAX_GUESSES && !guesses.contains(&place) {
                guesses.push(place);
            }
        }
        guesses
    }

    /// What a person must answer.
    fn question(&self) -> String {
        let guesses: Vec<_> = self.guesses().into_iter().map(|place| place.name).collect();
        match self.clues.last().map(|clue| clue.signal) {
            _ if self.release => "Is this revision released?".into(),
            Some(Signal::IdenticalBytes) => "Is a second copy wanted, and where?".into(),
            _ if self.missing == [COMPARISON] => {
                "Which file counts, and under what name is this one filed?".into()
            }
            _ if guesses.is_empty() => "Which folder does it belong in?".into(),
            _ => format!("Which folder does it belong in? Perhaps {}.", guesses.join(" or ")),
        }
    }
}

impl<'a> Triage<'a> {
    /// The files to be escalated that name nobody to ask.
    pub fn without_a_person(&self) -> impl Iterator<Item = &'a File> {
        let asked =
            self.decisions.iter().filter(|decision| decision.needs_a_person() && decision.excluded.is_none());
        asked.map(|decision| decision.file).filter(|file| sender(file).is_none())
    }

    pub fn finding(&self, uploaders: &HashMap<FileId, String>) -> Finding {
        let places: Vec<_> = self.facts.tidied.iter().map(|folder| folder.place().name).collect();
        let here = places.join(", ");
        let mut head = record(Action::Triage, Status::Info)
            .with("folder", &here)
            .with("file", self.only.map(text::label))
            .with("withheld", self.withheld);
        if self.facts.contents {
            let skipped = self.facts.listing.skipped.iter();
            let skipped = skipped.filter(|entry| self.facts.is_tidied(&path::split(&entry.id).0.into()));
            head = with_gaps(head.with("skipped", skipped.count()), &self.gaps);
        }
        let mut finding = Finding::new(vec![head], json!({"folder": here}));
        let moving: HashMap<_, _> = self
            .decisions
            .iter()
            .filter_map(|decision| Some((&decision.file.id, decision.destination()?)))
            .collect();
        let (mut plan, mut out_of_scope) = (Vec::new(), Vec::new());

        for decision in &self.decisions {
            let file = decision.file;
            let uploader = || Some((unverified_uploader(uploaders.get(&file.id)?), "access_log"));
            let person = sender(file).or_else(uploader).filter(|_| decision.needs_a_person());
            let planned = self.plan_record(decision, person.as_ref());
            let person = person.map(|(name, _)| name);
            plan.push(json!({
                "id": file.id, "filename": planned.target_label, "action": decision.tier.to_string(),
                "to_folder": planned.text("to"), "score": decision.score, "missing": decision.missing, "person": person,
            }));
            if let Some(reason) = &decision.excluded {
                let skipped = record(Action::OutOfScope, Status::Skipped)
                    .about(&file.id, &file.name)
                    .with("reason", text::error(reason))
                    .with("planned", decision.tier.to_string())
                    .with("to_folder_id", planned.text("to_folder_id"));
                out_of_scope.push(skipped);
            } else if let Tier::Move(to) = decision.tier {
                finding.moves.push(self.step(decision, to));
            } else if decision.needs_a_person() {
                finding.escalations.push(Escalation {
                    file: file.id.clone(),
                    name: text::label(&file.name),
                    folder: decision.here.place(),
                    reason: reason(decision, &moving, person.as_deref()),
                    person,
                    party: row(file).party.clone(),
                    ticket: file.disk.map(|_| Ticket {
                        stamp: file.stamp(),
                        guesses: decision.guesses(),
                        release: decision.release,
                    }),
                });
            }
            finding.records.push(planned);
        }
        finding.moves.sort_by_key(|step| step.terms.set);
        finding.records.append(&mut out_of_scope);
        finding.result.insert("plan".into(), Value::Array(plan));
        finding
    }

    fn plan_record(&self, decision: &Decision, person: Option<&Person>) -> Record {
        let (action, status, to) = match decision.tier {
            Tier::Move(to) => (Action::PlanMove, Status::Planned, Some(to)),
            Tier::Escalate => (Action::PlanEscalate, Status::Refused, None),
            Tier::Conflict => (Action::PlanConflict, Status::Refused, None),
            Tier::Refuse => (Action::PlanRefuse, Status::Refused, None),
            Tier::Leave | Tier::Wait => (Action::PlanLeave, Status::Skipped, None),
        };
        let confidence = match to {
            _ if decision.score >= STRONG_SCORE && (to.is_some() || decision.file.disk.is_none()) => {
                Confidence::Strong
            }
            Some(_) => Confidence::Medium,
            None => Confidence::None,
        };
        let evidence = decision.clues.iter().map(Clue::evidence).collect();
        let missing = decision.missing.iter().map(ToString::to_string).collect();
        let record = Record { confidence, evidence, missing, ..record(action, status) }
            .about(&decision.file.id, &decision.file.name)
            .with("from_folder_id", &decision.here.id)
            .with("to_folder_id", to.map(|to| &to.id))
            .with("to", to.map(|to| to.place().name))
            .with("score", decision.score)
            .with("why", &decision.why)
            .with("person", person.map(|person| &person.0))
            .with("person_source", person.map(|person| person.1))
            .with("duplicate_of", decision.copy.as_ref().map(|copy| &copy.of.id))
            .with("duplicate_basis", decision.copy.as_ref().map(|copy| &copy.basis));
        match to {
            _ if decision.file.disk.is_none() => record,
            Some(to) => {
                record.with("warning", wider_permissions(decision.file, to)).with("creates", self.creates(to))
            }
            None if decision.is_settled() => record.with("waits", decision.tier == Tier::Wait),
            None => record
                .with("question", decision.question())
                .with("release", decision.release)
                .with("guesses", decision.guesses().iter().map(|place| &place.id).collect::<Vec<_>>()),
        }
    }

    /// Every move carries them, since any move before it may be skipped.
    fn creates(&self, to: &Folder) -> Vec<FolderId> {
        let target = self.facts.targets.iter().find(|target| target.folder.id == to.id);
        target.map(|target| target.creates.clone()).unwrap_or_default()
    }

    fn step(&self, Decision { file, here, clues, score, set, .. }: &Decision, to: &Folder) -> Move {
        let terms = Terms { creates: self.creates(to), set: *set, ..Terms::default() };
        let (from, to) = (here.place(), to.place());
        let mut signals: Vec<_> = clues.iter().map(|clue| clue.signal.to_string()).collect();
        signals.sort();
        let note = format!(
            "{NOTE_MARK} {}] Moved {} -> {}. Evidence: {}. Score: {score} (threshold {}).",
            self.facts.context.today,
            from.name,
            to.name,
            signals.join(", "),
            self.facts.rules.threshold(),
        );
        let description = noted(file, note);
        Move {
            file: file.id.clone(),
            name: text::label(&file.name),
            from,
            to,
            expect: file.stamp(),
            description,
            terms,
        }
    }
}

/// The file's description with `note` added, on a drive that keeps descriptions.
pub(super) fn noted(file: &File, note: String) -> Option<String> {
    file.row.as_ref().map(|row| match row.description.as_str() {
        "" => note,
        old => format!("{old}\n{note}"),
    })
}

/// An escalation's text. If it is too long, the why is cut and what is asked for stays.
fn reason(decision: &Decision, moving: &HashMap<&FileId, &Folder>, person: Option<&str>) -> String {
    if decision.file.disk.is_some() {
        let question = decision.question();
        return text::line(&decision.why, MAX_REASON.saturating_sub(question.chars().count() + 1))
            + " "
            + &question;
    }
    let mut why = decision.why.clone();
    if let Some(copy) = &decision.copy {
        why += &format!(" {}", copy.others);
        if let Some(to) = moving.get(&copy.of.id) {
            why += &format!(" This run files {} in {}.", copy.of.id, text::name(&to.name));
        }
        why += &format!(" Basis: {}; any seat can edit this metadata, so it proves nothing.", copy.basis);
    }
    let person = person.map(|person| format!(" Person to ask: {person}.")).unwrap_or_default();
    let asked = format!(" Missing: {}.{person}", decision.missing.join(", "));
    text::line(&why, MAX_REASON.saturating_sub(asked.chars().count())) + &asked
}
