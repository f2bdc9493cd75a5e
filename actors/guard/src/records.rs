//! The records that tell what the guard did with each step.

use drive::record::filing::{
    Asking, Changes, Delivery, Failure, MoveEnd, Moved, Offer, OutOfScope, Recovered, Sent, Skipped, Stage,
};
use drive::record::report::{OpenQuestion, Questions};
use drive::{Effect, Escalation, Fact, FileId, Move, Outcome, Plan, PlanId, Record, Status, text};
use serde_json::{Value, json};
use supervision::Error;

use crate::entry::Asked;
use crate::history::Step;

pub(crate) const TRIAGE: &str = "triage_folder";
pub(crate) const ESCALATE: &str = "escalate";
pub(crate) const UNDO: &str = "undo";

/// A saved plan as it would be applied.
pub fn preview(id: &PlanId, plan: &Plan) -> Vec<Record> {
    let moves = plan.moves.iter().map(|step| of_move(TRIAGE, step, None));
    let escalations = plan.escalations.iter().map(escalation_planned);
    [apply_heading(Some(id), Stage::Plan)].into_iter().chain(moves).chain(escalations).collect()
}

pub(crate) fn apply_heading(id: Option<&PlanId>, mode: Stage) -> Record {
    Record::new(TRIAGE, Status::Info, Fact::Apply(Offer { mode, plan: id.cloned() }))
}

/// With no `end` it is only planned.
pub(crate) fn of_move(skill: &str, step: &Move, end: Option<MoveEnd>) -> Record {
    let status = match end {
        None => Status::Planned,
        Some(MoveEnd::Landed { .. }) => Status::Applied,
        Some(MoveEnd::Failed(_)) => Status::Failed,
    };
    let moved = Moved {
        from: step.from.name.clone(),
        to: step.to.name.clone(),
        from_folder_id: step.from.id.clone(),
        to_folder_id: step.to.id.clone(),
        new_id: step.moved_id(),
        end,
    };
    Record::new(skill, status, Fact::Move(moved)).about(&step.file, &step.name)
}

pub(crate) fn skipped(skill: &str, step: &Move, reason: &str, now_in: Option<String>) -> Record {
    let fact = Fact::SkipChanged(Skipped { reason: reason.into(), now_in });
    Record::new(skill, Status::Skipped, fact).about(&step.file, &step.name)
}

pub(crate) fn escalation(
    step: &Escalation,
    status: Status,
    fact: fn(Asking) -> Fact,
    delivery: Option<Delivery>,
) -> Record {
    let (subject, person, reason) = (step.subject(), step.person.clone(), step.reason.clone());
    let asking = Asking { subject, person, reason, delivery, lookalike_escalation_id: None };
    Record::new(ESCALATE, status, fact(asking)).about(&step.file, &step.name)
}

pub(crate) fn escalation_planned(step: &Escalation) -> Record {
    escalation(step, Status::Planned, Fact::Escalate, None)
}

pub(crate) fn escalation_skipped(step: &Escalation, why: String) -> Record {
    escalation(step, Status::Skipped, Fact::Escalate, Some(Delivery::NotSent { why }))
}

pub(crate) fn escalation_held(step: &Escalation) -> Record {
    let why = "an earlier attempt may still be on its way; a run in a few minutes will settle it".into();
    escalation(
        step,
        Status::Skipped,
        Fact::Escalate,
        Some(Delivery::Held { why, write_sent: Sent::Uncertain }),
    )
}

pub(crate) fn escalation_not_sent(step: &Escalation, error: &Error) -> Record {
    let delivery = Delivery::Failed(failure(error, Sent::Known(false)));
    escalation(step, Status::Failed, Fact::Escalate, Some(delivery))
}

pub(crate) fn out_of_scope(skill: &str, file: &FileId, name: &str, reason: &str) -> Record {
    let fact = Fact::OutOfScope(OutOfScope { reason: reason.into(), forgone: None });
    Record::new(skill, Status::Skipped, fact).about(file, name)
}

pub(crate) fn recovered(step: &Step) -> Record {
    let record = |what: &str| {
        let fact = Fact::Recovered(Recovered { run: step.key.run.clone(), what: what.into() });
        Record::new("recover", Status::Info, fact)
    };
    match &step.effect {
        Effect::Move(step) => record(&format!("its move to {}", step.to.name)).about(&step.file, &step.name),
        Effect::Escalate { escalation: step, .. } => record("its escalation").about(&step.file, &step.name),
        Effect::OpenSession { .. } => record("a session"),
    }
}

/// For the undo of a move that the drive has not shown so far.
pub(crate) fn still_in_flight(reversal: &Move) -> Record {
    skipped(UNDO, reversal, "its move has not landed and still may; undo again in a few minutes", None)
}

/// A heading, and a record for each.
pub(crate) fn questions(open: &[Asked]) -> Vec<Record> {
    let record = |fact| Record::new(crate::OPEN_QUESTIONS, Status::Info, fact);
    let one = |Asked { asked_at, question }: &Asked| {
        let ticket = question.ticket.as_ref();
        let fact = Fact::OpenQuestion(OpenQuestion {
            reason: question.reason.clone(),
            asked_at: *asked_at,
            release: ticket.is_some_and(|ticket| ticket.release),
            guesses: ticket.iter().flat_map(|ticket| &ticket.guesses).map(|it| it.id.to_string()).collect(),
            new_name: ticket.and_then(|ticket| ticket.new_name.clone()),
        });
        record(fact).about(&question.file, &question.name)
    };
    [record(Fact::Questions(Questions { open: open.len() }))]
        .into_iter()
        .chain(open.iter().map(one))
        .collect()
}

/// An open question as `inbox list --json` gives it.
pub(crate) fn question(Asked { asked_at, question }: &Asked) -> Value {
    let ticket = question.ticket.as_ref();
    let guesses: Vec<_> = ticket.iter().flat_map(|ticket| &ticket.guesses).map(|place| &place.id).collect();
    json!({
        "file": question.file, "name": question.name, "reason": question.reason, "asked_at": asked_at,
        "release": ticket.is_some_and(|ticket| ticket.release), "guesses": guesses,
        "new_name": ticket.and_then(|ticket| ticket.new_name.as_ref()), "leave": ticket.is_some_and(|ticket| ticket.leave),
    })
}

pub(crate) fn error_of(outcome: &Outcome) -> Option<&Error> {
    match outcome {
        Outcome::Landed { .. } | Outcome::Skipped { .. } => None,
        Outcome::Refused(error) | Outcome::NotConfirmed(error) | Outcome::Uncertain(error) => Some(error),
    }
}

fn failure(error: &Error, write_sent: Sent) -> Failure {
    Failure { error: text::error(&error.message), error_code: error.code, write_sent }
}

/// `None` for a write that a cap or the whole drive stopped unsent, which the run reports once, and
/// for a failed session, which its escalations report.
pub(crate) fn of_outcome(skill: &str, effect: &Effect, outcome: &Outcome) -> Option<Record> {
    let write_sent = match outcome {
        Outcome::Refused(error) if error.code == supervision::Code::Budget || error.is_of_the_drive() => {
            return None;
        }
        Outcome::Uncertain(_) => Sent::Uncertain,
        other => Sent::Known(matches!(other, Outcome::NotConfirmed(_))),
    };
    Some(match (effect, outcome) {
        (Effect::Move(step), Outcome::Landed { also_changed, .. }) => {
            let changes = Changes { folder_id: step.to.id.clone() };
            of_move(skill, step, Some(MoveEnd::Landed { changes, concurrent_change: also_changed.clone() }))
        }
        (Effect::Move(step), Outcome::Skipped { reason, now_in }) => {
            skipped(skill, step, reason, now_in.clone())
        }
        (Effect::Move(step), _) => {
            of_move(skill, step, Some(MoveEnd::Failed(failure(error_of(outcome)?, write_sent))))
        }
        (Effect::OpenSession { .. }, Outcome::Landed { id, .. }) => {
            Record::new(skill, Status::Applied, Fact::SessionCreated { session_id: id.clone() })
        }
        (Effect::OpenSession { .. }, _) => return None,
        (Effect::Escalate { escalation: step, session, .. }, outcome) => match outcome {
            Outcome::Landed { id, .. } => {
                let delivery = Delivery::Made { escalation_id: id.clone(), session_id: session.clone() };
                escalation(step, Status::Escalated, Fact::Escalate, Some(delivery))
            }
            Outcome::Skipped { reason, .. } => escalation_skipped(step, reason.clone()),
            Outcome::Refused(error) => escalation_not_sent(step, error),
            Outcome::NotConfirmed(error) | Outcome::Uncertain(error) => {
                let delivery = Delivery::Failed(failure(error, write_sent));
                escalation(step, Status::Failed, Fact::EscalationNotConfirmed, Some(delivery))
            }
        },
    })
}
