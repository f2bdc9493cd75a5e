//! Applying a plan. Each step is done or skipped; nothing is decided again.

use drive::{Effect, Move, Plan, StepKey};
use supervision::Result;

use crate::pen::Pen;
use crate::{escalate, records};

pub(crate) async fn plan(pen: &mut Pen<'_>, plan: &Plan) -> Result<()> {
    let scope = &pen.setup.policy.scope;
    let mut allowed = Vec::new();
    for step in &plan.moves {
        match scope.excludes(&step.file, &step.from) {
            Some(reason) => {
                pen.done.records.push(records::out_of_scope(records::TRIAGE, &step.file, &step.name, &reason))
            }
            None => allowed.push((step.clone(), None)),
        }
    }
    moves(pen, records::TRIAGE, allowed).await?;
    escalate::all(pen, &plan.escalations).await
}

/// A move that fails does not stop the ones after it.
pub(crate) async fn moves(pen: &mut Pen<'_>, skill: &str, moves: Vec<(Move, Option<StepKey>)>) -> Result<()> {
    let mut intents = moves.into_iter().map(|(step, undoes)| (Effect::Move(step), undoes)).peekable();
    while intents.peek().is_some() {
        let batch = intents.by_ref().take(pen.batch()).collect();
        pen.write(batch, |effect, outcome| records::of_outcome(skill, effect, outcome)).await?;
    }
    Ok(())
}
