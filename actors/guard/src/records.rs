//! The records that tell what the guard did with each step.

use drive::{Action, Effect, Escalation, FileId, Move, Outcome, Plan, PlanId, Record, Status, text};
use serde_json::{Value, json};
use supervision::Error;

use crate::history::Step;
use crate::inbox::Asked;

pub(crate) const TRIAGE: &str = "triage_folder";
pub(crate) const ESCALATE: &str = "escalate";
pub(crate) const UNDO: &str = "undo";

/// A saved plan as it would be applied.
pub fn preview(id: &PlanId, plan: &Plan) -> Vec<Record> {
    let moves = plan.moves.iter().map(|step| of_move(TRIAGE, step, Status::Planned));
    let escalations = plan.escalations.iter().map(|step| escalation(step, Action::Escalate, Status::Planned));
    [apply_heading(Some(id), "plan")].into_iter().chain(moves).chain(escalations).collect()
}

/// A preview as it is put to a person for a yes or no, so without advice on how to apply it.
pub fn asking(steps: &[Record]) -> Vec<Record> {
    let mut steps = steps.to_vec();
    if let Some(heading) = steps.first_mut() {
        heading.details.insert("asking".into(), true.into());
    }
    steps
}

pub(crate) fn apply_heading(id: Option<&PlanId>, mode: &str) -> Record {
    Record::new(TRIAGE, Action::Apply, Status::Info).with("plan", id).with("mode", mode)
}

pub(crate) fn of_move(skill: &str, step: &Move, status: Status) -> Record {
    Record::new(skill, Action::Move, status)
        .about(&step.file, &step.name)
        .with("from", &step.from.name)
        .with("to", &step.to.name)
        .with("from_folder_id", &step.from.id)
        .with("to_folder_id", &step.to.id)
        .with("new_id", step.moved_id())
}

pub(crate) fn escalation(step: &Escalation, action: Action, status: Status) -> Record {
    Record::new(ESCALATE, action, status)
        .about(&step.file, &step.name)
        .with("subject", step.subject())
        .with("person", &step.person)
        .with("reason", &step.reason)
}

pub(crate) fn escalation_held(step: &Escalation) -> Record {
    let why = "an earlier attempt may still be on its way; a run in a few minutes will settle it";
    escalation(step, Action::Escalate, Status::Skipped).with("why", why).with("write_sent", "uncertain")
}

pub(crate) fn escalation_not_sent(step: &Escalation, error: &Error) -> Record {
    failure(escalation(step, Action::Escalate, Status::Failed), error, json!(false))
}

pub(crate) fn out_of_scope(skill: &str, file: &FileId, name: &str, reason: &str) -> Record {
    Record::new(skill, Action::OutOfScope, Status::Skipped).about(file, name).with("reason", reason)
}

pub(crate) fn recovered(step: &Step) -> Record {
    let record = Record::new("recover", Action::Recovered, Status::Info).with("run", &step.key.run);
    match &step.effect {
        Effect::Move(step) => {
            record.about(&step.file, &step.name).with("what", format!("its move to {}", step.to.name))
        }
        Effect::Escalate { escalation: step, .. } => {
            record.about(&step.file, &step.name).with("what", "its escalation")
        }
        Effect::OpenSession { .. } => record.with("what", "a session"),
    }
}

/// For the undo of a move that the drive has not shown so far.
pub(crate) fn still_in_flight(reversal: &Move) -> Record {
    Record::new(UNDO, Action::SkipChanged, Status::Skipped)
        .about(&reversal.file, &reversal.name)
        .with("reason", "its move has not landed and still may; undo again in a few minutes")
        .with("now_in", Value::Null)
}

/// An open question as `inbox list --json` gives it.
pub(crate) fn question(Asked { asked_at, question }: &Asked) -> Value {
    let ticket = question.ticket.as_ref();
    let guesses: Vec<_> = ticket.iter().flat_map(|ticket| &ticket.guesses).map(|place| &place.id).collect();
    json!({
        "file": question.file, "name": question.name, "reason": question.reason, "asked_at": asked_at,
        "release": ticket.is_some_and(|ticket| ticket.release), "guesses": guesses,
    })
}

pub(crate) fn error_of(outcome: &Outcome) -> Option<&Error> {
    match outcome {
        Outcome::Landed { .. } | Outcome::Skipped { .. } => None,
        Outcome::Refused(error) | Outcome::NotConfirmed(error) | Outcome::Uncertain(error) => Some(error),
    }
}

fn failure(record: Record, error: &Error, write_sent: Value) -> Record {
    record
        .with("error", text::error(&error.message))
        .with("error_code", error.code)
        .with("write_sent", write_sent)
}

/// `None` for a write that a cap stopped unsent, and for a failed session, which its escalations report.
pub(crate) fn of_outcome(skill: &str, effect: &Effect, outcome: &Outcome) -> Option<Record> {
    let write_sent = match outcome {
        Outcome::Refused(error) if error.code == supervision::Code::Budget => return None,
        Outcome::Uncertain(_) => json!("uncertain"),
        other => json!(matches!(other, Outcome::NotConfirmed(_))),
    };
    Some(match (effect, outcome) {
        (Effect::Move(step), Outcome::Landed { also_changed, .. }) => {
            let record =
                of_move(skill, step, Status::Applied).with("changes", json!({"folder_id": step.to.id}));
            if also_changed.is_empty() { record } else { record.with("concurrent_change", also_changed) }
        }
        (Effect::Move(step), Outcome::Skipped { reason, now_in }) => {
            Record::new(skill, Action::SkipChanged, Status::Skipped)
                .about(&step.file, &step.name)
                .with("reason", reason)
                .with("now_in", now_in)
        }
        (Effect::Move(step), _) => {
            failure(of_move(skill, step, Status::Failed), error_of(outcome)?, write_sent)
        }
        (Effect::OpenSession { .. }, Outcome::Landed { id, .. }) => {
            Record::new(skill, Action::SessionCreated, Status::Applied).with("session_id", id)
        }
        (Effect::OpenSession { .. }, _) => return None,
        (Effect::Escalate { escalation: step, session, .. }, outcome) => match outcome {
            Outcome::Landed { id, .. } => escalation(step, Action::Escalate, Status::Escalated)
                .with("escalation_id", id)
                .with("session_id", session),
            Outcome::Skipped { reason, .. } => {
                escalation(step, Action::Escalate, Status::Skipped).with("why", reason)
            }
            Outcome::Refused(error) => escalation_not_sent(step, error),
            Outcome::NotConfirmed(error) | Outcome::Uncertain(error) => {
                failure(escalation(step, Action::EscalationNotConfirmed, Status::Failed), error, write_sent)
            }
        },
    })
}

/// An effect as the run's log names it. The journal has it whole.
pub(crate) fn summary(effect: &Effect) -> Value {
    match effect {
        Effect::Move(step) => {
            json!({"effect": "move", "file": step.file, "name": step.name, "to": step.to.name})
        }
        Effect::OpenSession { .. } => json!({"effect": "open_session"}),
        Effect::Escalate { escalation: step, .. } => {
            json!({"effect": "escalate", "file": step.file, "name": step.name})
        }
    }
}
