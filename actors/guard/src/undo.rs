//! Undo: a new journaled plan made of a run's moves, reversed.
//!
//! Invariant: each reversed move expects the file exactly as we left it, so the drive skips and names
//! whatever a person has touched since.

use std::collections::HashSet;

use drive::text::{fold, name};
use drive::{Action, Move, Record, RunId, Status, StepKey, path};
use supervision::{Code, Error, Result};

use crate::dispatch::Visit;
use crate::history::{History, Step};
use crate::journal::Entry;
use crate::pen::{self, Pen};
use crate::records::{self, UNDO};
use crate::{Caller, Mode, UndoTarget, apply};

/// A run, and its moves reversed, newest first, each with the step that it takes back.
type Reversals = (RunId, Vec<(Move, StepKey)>);

/// Reads the drive for what a dead run left unknown, and records nothing.
pub(crate) async fn propose(visit: &Visit<'_>, target: &UndoTarget, file: Option<&str>) -> Result<Reversals> {
    let writer = visit.writer.lock().await;
    let mut history = visit.history()?;
    for (step, outcome) in pen::settle(visit.setup, &writer, &history).await? {
        history.add(Entry::Outcome { key: step.key, at: step.at, outcome });
    }
    let anyones = *visit.caller == Caller::Person || visit.setup.policy.mode == Mode::DangerFullAccess;
    reversals(&history, target, file, (!anyones).then_some(visit.caller))
}

/// A server's run files each write under `<run>.<n>`, and undoing the run covers them all.
fn belongs_to(step: &Step, run: &RunId) -> bool {
    step.key
        .run
        .as_str()
        .strip_prefix(run.as_str())
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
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
    let mut steps = history.undoable();
    steps.retain(|step| step.as_move().is_some_and(|step| file.is_none_or(|file| is_named(step, file))));
    let owner = owner.map(Caller::to_string);
    let owns = |step: &Step| owner.is_none() || history.callers.get(&step.key.run) == owner.as_ref();
    let nothing = |whose: String| {
        let of_file = file.map(|file| format!(" of \"{}\"", name(file))).unwrap_or_default();
        let message =
            format!("No move{of_file}{whose} is left standing on this drive, so there is nothing to undo.");
        let hint = "Check the run's id, and --root or --target. Only this account's runs are known, and sample data resets every time.";
        Error::new(Code::NothingToUndo, message, hint)
    };
    let run = match target {
        UndoTarget::Run(run) => run.clone(),
        UndoTarget::Last => {
            steps.iter().rfind(|step| owns(step)).ok_or_else(|| nothing(String::new()))?.key.run.clone()
        }
    };
    steps.retain(|step| belongs_to(step, &run));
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

fn heading(run: &RunId, mode: &str) -> Record {
    Record::new(UNDO, Action::Undo, Status::Info).with("run", run).with("mode", mode)
}

pub(crate) fn preview(run: &RunId, moves: &[(Move, StepKey)]) -> Vec<Record> {
    [heading(run, "plan")]
        .into_iter()
        .chain(moves.iter().map(|(step, _)| records::of_move(UNDO, step, Status::Planned)))
        .collect()
}

pub(crate) async fn carry_out(pen: &mut Pen<'_>, run: &RunId, moves: Vec<(Move, StepKey)>) -> Result<()> {
    pen.done.result.insert("undone".into(), run.as_str().into());
    pen.done.records.push(heading(run, "apply"));
    // Recovery, or another undo, may have dealt with some of them since they were proposed.
    let standing: HashSet<_> = pen.history().undoable().into_iter().map(|step| step.key.clone()).collect();
    let mut allowed = Vec::new();
    for (step, undoes) in moves.into_iter().filter(|(_, undoes)| standing.contains(undoes)) {
        match pen.setup.policy.scope.excludes_id(&step.file) {
            _ if !pen.history().has_landed(&undoes) => pen.done.records.push(records::still_in_flight(&step)),
            Some(reason) => {
                pen.done.records.push(records::out_of_scope(UNDO, &step.file, &step.name, &reason))
            }
            None => allowed.push((step, Some(undoes))),
        }
    }
    apply::moves(pen, UNDO, allowed).await
}
