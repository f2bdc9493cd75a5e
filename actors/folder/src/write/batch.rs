//! A batch of moves: set by set, then one sync for each folder that was touched.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};

use drive::{Effect, FolderId, Outcome, Progress, path, text};

use super::check::Checker;
use super::{Step, has_landed, prune, skipped};
use crate::tree::Tree;
use crate::volume::is_missing;

pub fn write(tree: &Tree, effects: &[Effect], progress: &Progress) -> Vec<Outcome> {
    let set = |effect: &Effect| if let Effect::Move(plan) = effect { plan.terms.set } else { None };
    let mut batch = Batch::default();
    let (mut outcomes, mut moved) = (Vec::with_capacity(effects.len()), Vec::new());
    let mut touched = BTreeSet::new();
    for members in effects.chunk_by(|a, b| set(a).is_some() && set(a) == set(b)) {
        match members.iter().map(|effect| Step::of(tree, effect)).collect::<Result<Vec<_>, _>>() {
            Err(error) => outcomes.extend(vec![Outcome::Refused(error); members.len()]),
            Ok(steps) => match batch.check(&steps) {
                Err((culprit, outcome)) => outcomes.extend(stopped(&steps, culprit, outcome)),
                Ok(()) => {
                    let first = outcomes.len();
                    outcomes.extend(batch.run(&steps));
                    touched.extend(steps.iter().flat_map(Step::folders));
                    moved.extend((first..).zip(steps));
                }
            },
        }
        progress.advance(members.len() as u64);
    }

    let touched = Vec::from_iter(touched);
    let synced = tree.map(&touched, |folder| tree.sync(folder).err().filter(|error| !is_missing(error)));
    let failed: BTreeMap<_, _> = touched.into_iter().zip(synced).collect();
    let mut emptied = batch.made;
    for (index, step) in &moved {
        let unsynced = step.folders().into_iter().find_map(|folder| failed.get(folder)?.as_ref());
        match (outcomes.get_mut(*index), unsynced) {
            (Some(outcome), Some(error)) => *outcome = Outcome::Uncertain(step.failure(error)),
            (Some(Outcome::Landed { .. }), None) => emptied.extend(step.plan.terms.removes.iter().cloned()),
            _ => {}
        }
    }
    // A folder may go only once the moves out of it are durable.
    if failed.values().all(Option::is_none) {
        prune(tree, emptied.iter().map(FolderId::as_str));
    }
    outcomes
}

#[derive(Default)]
struct Batch {
    checker: Checker,
    /// Those that are still empty at the end were made for a move that failed.
    made: Vec<FolderId>,
    durable: BTreeSet<FolderId>,
}

impl Batch {
    fn check(&mut self, steps: &[Step]) -> Result<(), (usize, Outcome)> {
        steps.iter().enumerate().try_for_each(|(index, step)| {
            self.checker.check(step, &steps[..index]).map_err(|outcome| (index, outcome))
        })
    }

    fn run(&mut self, steps: &[Step]) -> Vec<Outcome> {
        for (index, step) in steps.iter().enumerate() {
            let outcome = self.shift(step);
            if !has_landed(&outcome) {
                let mut outcomes = stopped(steps, index, outcome);
                for (done, outcome) in steps.iter().zip(&mut outcomes).take(index).rev() {
                    let back = done.plan.reversed();
                    match Step::new(done.tree, &back).map(|back| self.shift(&back)) {
                        Ok(Outcome::Landed { .. }) => {}
                        Ok(uncertain @ Outcome::Uncertain(_)) => *outcome = uncertain,
                        _ => *outcome = Outcome::landed(None),
                    }
                }
                return outcomes;
            }
        }
        vec![Outcome::landed(None); steps.len()]
    }

    fn shift(&mut self, step: &Step) -> Outcome {
        if let Err(error) = step.plan.terms.creates.iter().try_for_each(|id| self.make_folder(step.tree, id))
        {
            return Outcome::Refused(step.failure(&error));
        }
        let outcome = step.transfer();
        if has_landed(&outcome) {
            self.checker.removed(step.plan.file.as_str());
            self.checker.added(step.moved.as_str());
        }
        outcome
    }

    /// A new folder is durable before a file enters it, or a power cut could take both.
    fn make_folder(&mut self, tree: &Tree, id: &FolderId) -> io::Result<()> {
        if self.durable.contains(id) {
            return Ok(());
        }
        match tree.volume.make_folder(&tree.path(id.as_str())?) {
            Ok(()) => {
                self.made.push(id.clone());
                self.checker.added(id.as_str());
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => drop(tree.enter(id.as_str())?),
            Err(error) => return Err(error),
        }
        tree.sync(path::split(id.as_str()).0)?;
        self.durable.insert(id.clone());
        Ok(())
    }
}

/// The outcomes of a set that one member has stopped.
fn stopped(steps: &[Step], culprit: usize, outcome: Outcome) -> Vec<Outcome> {
    let name =
        steps.get(culprit).map(|step| text::name(path::split(step.plan.file.as_str()).1)).unwrap_or_default();
    let why =
        if let Outcome::Skipped { reason, .. } = &outcome { format!(": {reason}") } else { String::new() };
    let waits = skipped(format!("it moves together with {name}, which could not be moved{why}"));
    (0..steps.len()).map(|index| if index == culprit { outcome.clone() } else { waits.clone() }).collect()
}
