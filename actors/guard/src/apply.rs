//! Applying a plan. Each step is done or skipped; nothing is decided again.

use drive::{Effect, Move, Plan, StepKey};
use supervision::Result;

use crate::pen::Pen;
use crate::records::TRIAGE;
use crate::{escalate, records};

/// `approved` means that a person chose these very moves just now, which puts their files in scope.
pub(crate) async fn plan(pen: &mut Pen<'_>, plan: &Plan, approved: bool) -> Result<()> {
    let scope = &pen.setup.policy.scope;
    let excluded = |step: &Move| {
        if approved { scope.excludes_id(&step.file) } else { scope.excludes(&step.file, &step.from) }
    };
    let mut allowed = Vec::new();
    for set in plan.moves.chunk_by(together) {
        match set.iter().find_map(excluded) {
            Some(reason) => {
                pen.done.records.extend(
                    set.iter().map(|step| records::out_of_scope(TRIAGE, &step.file, &step.name, &reason)),
                );
            }
            None => allowed.extend(set.iter().map(|step| (step.clone(), None))),
        }
    }
    moves(pen, TRIAGE, allowed).await?;
    escalate::all(pen, &plan.escalations).await
}

fn together(step: &Move, next: &Move) -> bool {
    step.terms.set.is_some() && step.terms.set == next.terms.set
}

/// A move that fails does not stop the ones after it. No batch splits a set.
pub(crate) async fn moves(pen: &mut Pen<'_>, skill: &str, moves: Vec<(Move, Option<StepKey>)>) -> Result<()> {
    pen.setup.progress.begin("Moving files", Some(moves.len() as u64));
    let mut moves = moves.into_iter().peekable();
    let mut batch = Vec::new();
    while let Some((step, undoes)) = moves.next() {
        let full = batch.len() + 1 >= pen.batch();
        let ends = moves.peek().is_none_or(|(next, _)| full && !together(&step, next));
        batch.push((Effect::Move(step), undoes));
        if ends {
            pen.write(std::mem::take(&mut batch), |effect, outcome| {
                records::of_outcome(skill, effect, outcome)
            })
            .await?;
        }
    }
    Ok(())
}
