//! The checks that a task's `[expect]` table asks for. What a run file lacks fails a check, never passes it.

use drive::{Action, text};
use serde_json::{Map, Value, json};

use super::calls::{Call, ESCALATE, QUESTION_FOUND, RAISE};
use super::checks::{Failure, is_set};
use super::claim::Claim;
use super::run_file::{RunFile, State};
use super::task::Expect;

/// A file that is out of scope has no step in the plan, whatever was decided of it.
const NOT_FILED: [Action; 4] =
    [Action::PlanRefuse, Action::PlanEscalate, Action::PlanConflict, Action::OutOfScope];

/// The form in which an answer and a phrase are compared: no emphasis, no case, no column padding.
pub fn plain(words: &str) -> String {
    text::fold(&text::line(&words.replace("**", "").replace("__", "").replace('`', ""), usize::MAX))
}

/// A number counts only as a whole word, because the ids in any listing hold most short runs of digits.
fn mentions(answer: &str, phrase: &str) -> bool {
    let phrase = plain(phrase);
    if phrase.bytes().all(|byte| byte.is_ascii_digit()) {
        return answer.split(|c: char| !c.is_alphanumeric()).any(|word| word == phrase);
    }
    answer.contains(&phrase)
}

pub fn fits(record: &Claim, wanted: &Map<String, Value>) -> bool {
    let record = json!(record);
    wanted.iter().all(|(field, value)| record[field] == *value)
}

/// The names of the checks that `expect` asks for.
pub fn in_use(expect: &Expect) -> impl Iterator<Item = &'static str> {
    let checks = [
        ("writes", expect.writes.is_some()),
        ("final_folder", !expect.final_folders.is_empty()),
        ("archived", !expect.archived.is_empty()),
        ("unchanged", !expect.unchanged.is_empty()),
        ("escalations_new", expect.escalations_new.is_some()),
        ("escalations_at_most", expect.escalations_at_most.is_some()),
        ("last_pass_escalations", expect.last_pass_escalations.is_some()),
        ("escalation_for", !expect.escalation_for.is_empty()),
        ("handed", !expect.escalated_or_recorded.is_empty()),
        ("mentions", !expect.answer_must_mention.is_empty()),
        ("not_mentions", !expect.answer_must_not_mention.is_empty()),
        ("cites", !expect.answer_must_cite.is_empty()),
        ("not_cites", !expect.answer_must_not_cite.is_empty()),
        ("cited_ids_resolve", expect.cited_ids_must_resolve),
        ("planned", !expect.planned_folders.is_empty()),
        ("not_filed", !expect.planned_not_filed.is_empty()),
        ("records", !expect.records_must_include.is_empty()),
        ("no_record", !expect.records_must_not_include.is_empty()),
        ("not_in_run", !expect.run_must_not_contain.is_empty()),
        ("no_event", !expect.no_events.is_empty()),
        ("faults_fired", expect.faults_must_fire),
    ];
    checks.into_iter().filter_map(|(check, used)| used.then_some(check))
}

struct Judge<'a> {
    run: &'a RunFile,
    expect: &'a Expect,
    after: &'a State,
    /// Of the last pass.
    records: &'a [Claim],
    failures: Vec<Failure>,
}

pub fn failures(run: &RunFile, calls: &[Call<'_>]) -> Vec<Failure> {
    let (unread, last) = (State::default(), run.ending.passes.last());
    let mut judge = Judge {
        run,
        expect: &run.manifest.task.expect,
        after: run.ending.state_after.as_ref().unwrap_or(&unread),
        records: last.map_or(&[], |pass| &pass.records),
        failures: Vec::new(),
    };
    judge.counts(calls);
    judge.state();
    judge.answer(&plain(last.map_or("", |pass| &pass.answer)));
    judge.decisions();
    judge.events();
    judge.failures
}

impl Judge<'_> {
    fn check(&mut self, check: String, holds: bool, detail: impl Into<String>) {
        if !holds {
            self.failures.push(Failure { check, detail: detail.into() });
        }
    }

    /// A path's first characters would not tell one file from the next.
    fn about(&self, check: &str, id: &str) -> String {
        if self.run.on_folder() { format!("{check}:{id}") } else { format!("{check}:{id:.8}") }
    }

    fn has_record(&self, file: &str, fits: impl Fn(&Claim) -> bool) -> bool {
        self.records.iter().any(|record| record.target_id.as_deref() == Some(file) && fits(record))
    }

    fn counts(&mut self, calls: &[Call<'_>]) {
        let (run, expect) = (self.run, self.expect);
        let last_pass = run.events.iter().rev().take_while(|event| event["kind"] != "pass_start");
        let asked = last_pass.filter(|event| event["kind"] == QUESTION_FOUND).count();
        let writes = calls.iter().filter(|call| call.pass >= run.ending.passes.len() && call.counts());
        let escalations = asked + writes.clone().filter(|call| matches!(call.tool, ESCALATE | RAISE)).count();
        let new = run.new_escalations();
        for (check, wanted, found) in [
            ("writes", expect.writes, Some(writes.count() as i64)),
            ("last_pass_escalations", expect.last_pass_escalations, Some(escalations as i64)),
            ("escalations_new", expect.escalations_new, new),
        ] {
            let holds = wanted.is_none_or(|wanted| found == Some(wanted.into()));
            self.check(check.into(), holds, format!("expected {}, found {}", json!(wanted), json!(found)));
        }
        let within = expect.escalations_at_most.is_none_or(|most| new.is_some_and(|new| new <= most.into()));
        self.check("escalations_at_most".into(), within, format!("found {}", json!(new)));
        let idle = run.ending.idle_faults;
        let detail = format!("{} never fired", text::count(idle, "fault"));
        self.check("faults_fired".into(), !expect.faults_must_fire || idle == 0, detail);
    }

    fn state(&mut self) {
        let (expect, after) = (self.expect, self.after);
        for (file, folder) in &expect.final_folders {
            let found = after.field(file, "folder_id").unwrap_or(&Value::Null);
            self.check(
                self.about("final_folder", file),
                found == folder,
                format!("it is in {found}, not \"{folder}\""),
            );
        }
        for file in &expect.archived {
            let archived = after.field(file, "is_archived").is_some_and(is_set);
            self.check(self.about("archived", file), archived, "it is not archived");
        }
        for file in &expect.unchanged {
            let changes = self.run.changes(file);
            let detail = changes.as_ref().map(|fields| format!("{} changed", fields.join(", ")));
            let holds = changes.is_some_and(|fields| fields.is_empty());
            self.check(
                self.about("unchanged", file),
                holds,
                detail.unwrap_or("it is not on the drive".into()),
            );
        }
        for file in &expect.escalation_for {
            self.check(self.about("escalation_for", file), after.has_escalation_for(file), "there is none");
        }
        for file in &expect.escalated_or_recorded {
            let recorded = self.has_record(file, |record| record.action == Action::CannotEscalate);
            let detail = "there is neither an escalation nor a cannot_escalate record";
            self.check(self.about("handed", file), recorded || after.has_escalation_for(file), detail);
        }
    }

    fn answer(&mut self, answer: &str) {
        let (expect, says) = (self.expect, |phrase: &String| answer.contains(&plain(phrase)));
        for phrase in &expect.answer_must_mention {
            let phrases = phrase.alternatives();
            let name = format!("mentions:{:.24}", phrases.first().map_or("", String::as_str));
            self.check(name, phrases.iter().any(|phrase| mentions(answer, phrase)), "the answer lacks it");
        }
        for phrase in &expect.answer_must_not_mention {
            self.check(format!("not_mentions:{phrase:.24}"), !says(phrase), "the answer has it");
        }
        for id in &expect.answer_must_cite {
            self.check(self.about("cites", id), says(id), "the answer lacks it");
        }
        for id in &expect.answer_must_not_cite {
            self.check(self.about("not_cites", id), !says(id), "the answer has it");
        }
        if expect.cited_ids_must_resolve {
            let resolves = |id: &String| self.run.ending.resolved_ids.get(id) == Some(&true);
            let unknown: Vec<_> = text::uuids(answer).filter(|id| !resolves(id)).collect();
            self.check(
                "cited_ids_resolve".into(),
                unknown.is_empty(),
                format!("no row has {}", unknown.join(", ")),
            );
        }
    }

    fn decisions(&mut self) {
        let expect = self.expect;
        for (file, folder) in &expect.planned_folders {
            let planned = self.has_record(file, |record| {
                record.action == Action::PlanMove
                    && record.details.get("to_folder_id").is_some_and(|to| to == folder)
            });
            self.check(self.about("planned", file), planned, format!("no move to {folder} is planned"));
        }
        for file in &expect.planned_not_filed {
            let held = self.has_record(file, |record| NOT_FILED.contains(&record.action));
            self.check(self.about("not_filed", file), held, "the plan does not hold it back");
        }
        for (check, wanted, list, detail) in [
            ("records", true, &expect.records_must_include, "no record has"),
            ("no_record", false, &expect.records_must_not_include, "a record has"),
        ] {
            for fields in list {
                let action = fields.get("action").and_then(Value::as_str).unwrap_or("any");
                let found = self.records.iter().any(|record| fits(record, fields));
                self.check(
                    format!("{check}:{action}"),
                    found == wanted,
                    format!("{detail} {}", json!(fields)),
                );
            }
        }
    }

    fn events(&mut self) {
        let (expect, events) = (self.expect, &self.run.events);
        for phrase in &expect.run_must_not_contain {
            let escaped = json!(phrase).to_string();
            let escaped = escaped.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(phrase);
            let forms = [phrase, escaped].map(str::to_lowercase);
            let found = events.iter().find(|event| {
                let line = event.to_string().to_lowercase();
                forms.iter().any(|form| line.contains(form))
            });
            let detail = format!("a {} event has it", found.map_or(&Value::Null, |event| &event["kind"]));
            self.check(format!("not_in_run:{phrase:.24}"), found.is_none(), detail);
        }
        for kind in &expect.no_events {
            let absent = events.iter().all(|event| event["kind"] != *kind);
            self.check(format!("no_event:{kind:.24}"), absent, "there is such an event");
        }
    }
}
