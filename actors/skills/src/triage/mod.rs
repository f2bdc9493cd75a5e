//! Tidying a folder: a decision for each file, and from those the records, moves and escalations.

mod decide;
mod evidence;

use std::collections::{HashMap, HashSet};

use drive::{Action, Confidence, Escalation, File, FileId, Folder, Move, NOTE_MARK, Record, Status, text};
use serde_json::{Value, json};
use supervision::Result;

use self::decide::{Decision, Tier, hold_namesakes};
use self::evidence::{Clue, Witness};
use crate::duplicates::Duplicates;
use crate::lookup::{Folders, files_named, filled, row, unverified_uploader};
use crate::{Context, Finding, Rules, Skill};

/// The most characters in an escalation's reason.
const MAX_REASON: usize = 1500;
const STRONG_SCORE: u32 = 5;

/// Everything that a triage decides on.
pub(crate) struct Facts<'a> {
    pub files: &'a [File],
    pub folders: Folders<'a>,
    pub seat: Option<&'a str>,
    pub rules: &'a Rules,
    pub context: &'a Context,
}

pub(crate) struct Triage<'a> {
    facts: &'a Facts<'a>,
    folder: &'a Folder,
    only: Option<&'a str>,
    withheld: usize,
    decisions: Vec<Decision<'a>>,
}

/// Whom to ask about a file, and the field that names them.
type Person = (String, &'static str);

fn sender(file: &File) -> Option<Person> {
    let row = row(file);
    let fields = [(&row.party_name, "party"), (&row.from_name, "from_name"), (&row.from_email, "from_email")];
    fields.into_iter().find_map(|(field, source)| Some((text::name(filled(field)?), source)))
}

fn record(action: Action, status: Status) -> Record {
    Record::new(Skill::TriageFolder, action, status)
}

impl Decision<'_> {
    fn needs_a_person(&self) -> bool {
        !matches!(self.tier, Tier::Move(_) | Tier::Leave)
    }
}

impl<'a> Triage<'a> {
    /// Decides on the files in `folder`, or on those of them that `only` names.
    pub fn new(facts: &'a Facts<'a>, folder: &'a Folder, only: Option<&'a str>) -> Result<Self> {
        let inside = facts.files.iter().filter(|file| file.folder.as_ref() == Some(&folder.id));
        let (withheld, mut files): (Vec<_>, Vec<_>) = inside.partition(|file| row(file).withheld);
        files.sort_by_key(|&file| &file.name);

        let witness = Witness::new(facts, folder)?;
        let groups = Duplicates::among(facts.files).groups;
        let copies: HashMap<_, _> =
            groups.iter().flat_map(|group| group.copies.iter().map(move |copy| (&copy.id, group))).collect();
        let place = folder.place();
        let decide = |&file: &&'a File| {
            let mut decision = Decision::weigh(file, folder, witness.clues(file), facts.rules);
            if decision.tier != Tier::Leave {
                decision.excluded = facts.context.scope.excludes(&file.id, &place);
                if let Some(group) = copies.get(&file.id) {
                    decision.hold_duplicate(group, &facts.folders);
                }
            }
            decision
        };
        let mut decisions: Vec<_> = files.iter().map(decide).collect();
        // A returned file still competes for its name, or a poorer namesake would be filed in its stead.
        hold_namesakes(&mut decisions, facts.files);
        decisions.iter_mut().for_each(Decision::hold_if_returned);

        // Narrowing comes last, so that asking for one file never moves what a whole tidy would hold.
        if let Some(name) = only {
            let named: HashSet<_> =
                files_named(files.iter().copied(), name).iter().map(|file| &file.id).collect();
            decisions.retain(|decision| named.contains(&decision.file.id));
        }
        Ok(Self { facts, folder, only, withheld: withheld.len(), decisions })
    }

    /// The files to be escalated that name nobody to ask.
    pub fn without_a_person(&self) -> impl Iterator<Item = &'a File> {
        let asked =
            self.decisions.iter().filter(|decision| decision.needs_a_person() && decision.excluded.is_none());
        asked.map(|decision| decision.file).filter(|file| sender(file).is_none())
    }

    pub fn finding(&self, uploaders: &HashMap<FileId, String>) -> Finding {
        let here = self.folder.place();
        let head = record(Action::Triage, Status::Info)
            .with("folder", &here.name)
            .with("file", self.only.map(text::label))
            .with("withheld", self.withheld);
        let mut finding = Finding::new(vec![head], json!({"folder": here.name}));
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
                    folder: here.clone(),
                    reason: reason(decision, &moving, person.as_deref()),
                    person,
                    party: row(file).party.clone(),
                    ticket: None,
                });
            }
            finding.records.push(planned);
        }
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
            Tier::Leave => (Action::PlanLeave, Status::Skipped, None),
        };
        let confidence = match to {
            _ if decision.score >= STRONG_SCORE => Confidence::Strong,
            Some(_) => Confidence::Medium,
            None => Confidence::None,
        };
        let evidence = decision.clues.iter().map(Clue::evidence).collect();
        let missing = decision.missing.iter().map(ToString::to_string).collect();
        Record { confidence, evidence, missing, ..record(action, status) }
            .about(&decision.file.id, &decision.file.name)
            .with("from_folder_id", &self.folder.id)
            .with("to_folder_id", to.map(|to| &to.id))
            .with("to", to.map(|to| text::name(&to.name)))
            .with("score", decision.score)
            .with("why", &decision.why)
            .with("person", person.map(|person| &person.0))
            .with("person_source", person.map(|person| person.1))
            .with("duplicate_of", decision.copy.as_ref().map(|copy| &copy.of.id))
            .with("duplicate_basis", decision.copy.as_ref().map(|copy| &copy.basis))
    }

    fn step(&self, Decision { file, clues, score, .. }: &Decision, to: &Folder) -> Move {
        let (from, to) = (self.folder.place(), to.place());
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
        let description = file.row.as_ref().map(|row| match row.description.as_str() {
            "" => note,
            old => format!("{old}\n{note}"),
        });
        Move {
            file: file.id.clone(),
            name: text::label(&file.name),
            from,
            to,
            expect: file.stamp(),
            description,
            terms: Default::default(),
        }
    }
}

/// An escalation's text. If it is too long, the why is cut and what is asked for stays.
fn reason(decision: &Decision, moving: &HashMap<&FileId, &Folder>, person: Option<&str>) -> String {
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
