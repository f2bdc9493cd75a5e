//! Undo: a new journaled plan made of a run's moves, reversed.
//!
//! Invariant: each reversed move expects the file exactly as we left it, so the drive skips and names
//! whatever a person has touched since.

use drive::text::{fold, name};
use drive::{Action, Move, Record, RunId, Status, StepKey};
use supervision::{Code, Error, Result};

use crate::history::{History, Step};
use crate::pen::Pen;
use crate::records::{self, UNDO};
use crate::{Done, UndoTarget, apply};

/// The run's moves, newest first, reversed.
fn reversals(
    history: &History,
    target: &UndoTarget,
    file: Option<&str>,
) -> Result<(RunId, Vec<(Move, StepKey)>)> {
    let mut steps = history.undoable();
    let nothing = |what: String| {
        let hint = "Check the run's id, and --root or --target. Only this account's runs are known, and sample data resets every time.";
        Error::new(Code::NothingToUndo, format!("{what}, so there is nothing to undo."), hint)
    };
    if let Some(file) = file {
        let named = |step: &Move| {
            let moved = step.moved_id();
            [step.file.as_str(), moved.as_str(), drive::path::split(moved.as_str()).1, &step.name]
                .map(fold)
                .contains(&fold(file))
        };
        steps.retain(|step| step.as_move().is_some_and(named));
    }
    let of_file = file.map(|file| format!(" of \"{}\"", name(file))).unwrap_or_default();
    let run = match target {
        UndoTarget::Run(run) => run.clone(),
        UndoTarget::Last => {
            let last = steps.last().map(|step| step.key.run.clone());
            last.ok_or_else(|| nothing(format!("No move{of_file} is left standing on this drive")))?
        }
    };
    let reverse = |step: &&Step| Some((step.as_move()?.reversed(), step.key.clone()));
    let moves: Vec<_> = steps.iter().rev().filter(|step| step.key.run == run).filter_map(reverse).collect();
    if moves.is_empty() {
        return Err(nothing(format!(
            "Run {} has no move{of_file} left standing on this drive",
            name(run.as_str())
        )));
    }
    Ok((run, moves))
}

fn heading(done: &mut Done, run: &RunId, mode: &str) {
    done.result.insert("run".into(), run.as_str().into());
    done.records.push(Record::new(UNDO, Action::Undo, Status::Info).with("run", run).with("mode", mode));
}

pub(crate) fn preview(
    history: &History,
    target: &UndoTarget,
    file: Option<&str>,
    done: &mut Done,
) -> Result<()> {
    let (run, moves) = reversals(history, target, file)?;
    heading(done, &run, "plan");
    done.records.extend(moves.iter().map(|(step, _)| records::of_move(UNDO, step, Status::Planned)));
    Ok(())
}

pub(crate) async fn run(pen: &mut Pen<'_>, target: &UndoTarget, file: Option<&str>) -> Result<()> {
    let (run, moves) = reversals(pen.history(), target, file)?;
    heading(pen.done, &run, "apply");
    let mut allowed = Vec::new();
    for (step, undoes) in moves {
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
