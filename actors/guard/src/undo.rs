//! Undo: a new journaled plan made of a run's moves, reversed.
//!
//! Invariant: each reversed move expects the file exactly as we left it, so the drive skips and names
//! whatever a person has touched since. A set goes back whole or stays whole.

use std::collections::HashSet;

use drive::record::filing::{Stage, Undo};
use drive::text::{fold, name};
use drive::{Fact, Move, Record, RunId, Status, StepKey, Writer, path};
use supervision::{Code, Error, Result};

use crate::entry::Entry;
use crate::history::{History, Step};
use crate::pen::{self, Pen};
use crate::records::{self, UNDO};
use crate::visit::Visit;
use crate::{Caller, Mode, UndoTarget, apply};

/// A run, and its moves reversed, newest first, each with the step that it takes back.
type Reversals = (RunId, Vec<(Move, StepKey)>);

/// Reads the drive for what a dead run left unknown, and records nothing.
pub(crate) async fn propose(visit: &Visit<'_>, target: &UndoTarget, file: Option<&str>) -> Result<Reversals> {
    let writer = visit.writer.lock().await;
    let mut lately = visit.lately().await?;
    let proposed = propose_from(visit, &writer, &mut lately, target, file).await;
    if lately.is_whole() || proposed.as_ref().is_ok_and(|(run, _)| lately.covers(run)) {
        return proposed;
    }
    propose_from(visit, &writer, &mut visit.history()?, target, file).await
}

async fn propose_from(
    visit: &Visit<'_>,
    writer: &Writer,
    history: &mut History,
    target: &UndoTarget,
    file: Option<&str>,
) -> Result<Reversals> {
    for (step, outcome) in pen::settle(visit.setup, writer, history).await? {
        history.add(Entry::Outcome { key: step.key, at: step.at, outcome });
    }
    let anyones = *visit.caller == Caller::Person || visit.setup.policy.mode == Mode::DangerFullAccess;
    let damage = history.damage.error(&visit.setup.store);
    match (reversals(history, target, file, (!anyones).then_some(visit.caller)), damage) {
        (Err(Error { code: Code::NothingToUndo, .. }), Some(damage)) => Err(damage),
        (proposed, _) => proposed,
    }
}

fn is_named(step: &Move, file: &str) -> bool {
    let moved = step.moved_id();
    [step.file.as_str(), moved.as_str(), path::split(moved.as_str()).1, &step.name]
        .map(fold)
        .contains(&fold(file))
}

fn reversals(
    history: &History,
    target: &UndoTarget,
    file: Option<&str>,
    owner: Option<&Caller>,
) -> Result<Reversals> {
    let standing = history.undoable();
    let sets = standing.chunk_by(|step, next| {
        let together = step.as_move().zip(next.as_move()).is_some_and(|(step, next)| step.goes_with(next));
        together && step.key.run == next.key.run
    });
    let is_meant =
        |step: &&Step| step.as_move().is_some_and(|step| file.is_none_or(|file| is_named(step, file)));
    let mut steps: Vec<&Step> = sets.filter(|set| set.iter().any(is_meant)).flatten().copied().collect();
    let owner = owner.map(Caller::to_string);
    let owns = |step: &Step| owner.is_none() || history.callers.get(&step.key.run) == owner.as_ref();
    let nothing = |whose: String| {
        let of_file = file.map(|file| format!(" of \"{}\"", name(file))).unwrap_or_default();
        let message = format!("This drive has no move{of_file}{whose} left to undo.");
        let hint = "Check that --root or --target names the right drive. Only this account's runs are known, and none on the built-in sample.";
        Error::new(Code::NothingToUndo, message, hint)
    };
    let run = match target {
        UndoTarget::Run(run) => run.clone(),
        UndoTarget::Last => {
            // An earlier run must not stand in for one that damage has taken.
            let last = steps.iter().rfind(|step| owns(step)).filter(|step| !history.lost_a_run_after(step));
            last.ok_or_else(|| nothing(String::new()))?.key.run.clone()
        }
    };
    steps.retain(|step| step.key.run.is_part_of(&run));
    if steps.is_empty() {
        return Err(nothing(format!(" by run {}", name(run.as_str()))));
    }
    if !steps.iter().all(|step| owns(step)) {
        let hint = format!("A person can take it back with `files-agent undo {run}`.");
        return Err(Error::new(Code::NotOwnRun, format!("Run {run} was made by somebody else."), hint));
    }
    Ok((
        run,
        steps.iter().rev().filter_map(|step| Some((step.as_move()?.reversed(), step.key.clone()))).collect(),
    ))
}

fn heading(run: &RunId, mode: Stage) -> Record {
    Record::new(UNDO, Status::Info, Fact::Undo(Undo { run: run.clone(), mode }))
}

pub(crate) fn preview(run: &RunId, moves: &[(Move, StepKey)]) -> Vec<Record> {
    [heading(run, Stage::Plan)]
        .into_iter()
        .chain(moves.iter().map(|(step, _)| records::of_move(UNDO, step, None)))
        .collect()
}

pub(crate) async fn carry_out(pen: &mut Pen<'_>, run: &RunId, mut moves: Vec<(Move, StepKey)>) -> Result<()> {
    pen.done.result.insert("undone".into(), run.as_str().into());
    pen.done.records.push(heading(run, Stage::Apply));
    // Recovery, or another undo, may have dealt with some of them since they were proposed.
    let standing: HashSet<_> = pen.history().undoable().into_iter().map(|step| step.key.clone()).collect();
    moves.retain(|(_, undoes)| standing.contains(undoes));
    let mut allowed = Vec::new();
    for set in moves.chunk_by(|(step, _), (next, _)| step.goes_with(next)) {
        let (history, scope) = (pen.history(), &pen.setup.policy.scope);
        let is_in_flight = set.iter().any(|(_, undoes)| !history.has_landed(undoes));
        let excluded = set.iter().find_map(|(step, _)| scope.excludes_id(&step.file));
        let may_lack_a_member =
            set.iter().any(|(step, undoes)| step.terms.set.is_some() && history.damage.borders(undoes));
        for (step, undoes) in set {
            pen.done.records.push(match &excluded {
                _ if is_in_flight => records::still_in_flight(step),
                Some(reason) => records::out_of_scope(UNDO, &step.file, &step.name, reason),
                None if may_lack_a_member => records::skipped(
                    UNDO,
                    step,
                    "it may belong with a file whose move the journal has lost",
                    None,
                ),
                None => {
                    allowed.push((step.clone(), Some(undoes.clone())));
                    continue;
                }
            });
        }
    }
    apply::moves(pen, UNDO, allowed).await?;
    let damage = pen.history().damage.error(&pen.setup.store);
    damage.or_else(|| pen.setup.trace.key_damage().cloned()).map_or(Ok(()), Err)
}
