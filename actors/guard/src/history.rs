//! What a journal says: pure questions about past writes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use drive::{Effect, FileId, Move, Outcome, RunId, Stamp, StepKey};
use jiff::Timestamp;
use skills::Past;

use crate::inbox::Asked;
use crate::journal::Entry;

/// A move may be retried at any time, so nothing waits on this. It only bounds how long we keep looking
/// for one that may land late, in order that undo can take it back.
const MOVE_WATCH: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub key: StepKey,
    /// When we last heard of it.
    pub at: Timestamp,
    pub effect: Effect,
    pub undoes: Option<StepKey>,
    pub outcome: Option<Outcome>,
}

impl Step {
    pub fn landed(&self) -> bool {
        matches!(self.outcome, Some(Outcome::Landed { .. }))
    }

    pub fn as_move(&self) -> Option<&Move> {
        match &self.effect {
            Effect::Move(step) => Some(step),
            _ => None,
        }
    }

    fn unknown(&self) -> bool {
        matches!(self.outcome, None | Some(Outcome::Uncertain(_)))
    }

    /// Whether a write that the drive does not show could still be on its way.
    pub fn may_be_in_flight(&self, now: Timestamp, hold: Duration) -> bool {
        let hold = if self.as_move().is_some() { hold.max(MOVE_WATCH) } else { hold };
        // After the clock is set back, the age is negative and the write is still held.
        now.duration_since(self.at).as_secs_f64() < hold.as_secs_f64()
    }
}

#[derive(Default)]
pub(crate) struct History {
    steps: Vec<Step>,
    by_key: HashMap<StepKey, usize>,
    /// The latest question about each path, open or not.
    pub asked: BTreeMap<FileId, Asked>,
    pub callers: HashMap<RunId, String>,
    dismissed: HashMap<FileId, Stamp>,
}

impl History {
    pub fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Begin { run, caller, .. } => drop(self.callers.insert(run, caller)),
            Entry::Asked { at, question } => {
                self.asked.insert(question.file.clone(), Asked { asked_at: at, question: *question });
            }
            Entry::Dismissed { file, stamp, .. } => {
                self.asked.remove(&file);
                self.dismissed.insert(file, stamp);
            }
            Entry::Intent { key, at, effect, undoes } => {
                self.by_key.insert(key.clone(), self.steps.len());
                self.steps.push(Step { key, at, effect: *effect, undoes, outcome: None });
            }
            Entry::Outcome { key, at, outcome } => {
                if let Some(step) = self.by_key.get(&key).and_then(|index| self.steps.get_mut(*index)) {
                    (step.at, step.outcome) = (at, Some(outcome));
                }
            }
        }
    }

    /// Moves and escalations whose outcome is unknown, oldest first, each with whether a later move of the
    /// same file answers for it. While that later move stands the drive cannot tell the two apart, so the
    /// earlier one is left out; once it is undone, the earlier one could still land and show.
    pub fn open(&self) -> Vec<(&Step, bool)> {
        let mut latest = HashMap::<&FileId, &Step>::new();
        let mut open = Vec::new();
        for step in self.steps.iter().rev().filter(|step| step.landed() || step.unknown()) {
            let later = step.as_move().and_then(|step| latest.get(&step.file));
            let hidden = later.is_some_and(|later| later.undoes.is_none());
            if step.unknown() && !hidden && !matches!(step.effect, Effect::OpenSession { .. }) {
                open.push((step, later.is_some()));
            }
            if let Some(moved) = step.as_move() {
                latest.entry(&moved.file).or_insert(step);
            }
        }
        open.reverse();
        open
    }

    /// Files whose escalation may still be in flight, and so must be neither resent nor planned again.
    pub fn held(&self, now: Timestamp, hold: Duration) -> HashSet<FileId> {
        let in_flight = self.steps.iter().filter(|step| step.unknown() && step.may_be_in_flight(now, hold));
        in_flight
            .filter_map(|step| match &step.effect {
                Effect::Escalate { escalation, .. } => Some(escalation.file.clone()),
                _ => None,
            })
            .collect()
    }

    /// The moves that landed, or may have, and are not yet undone. Oldest first.
    pub fn undoable(&self) -> Vec<&Step> {
        let undone: HashSet<_> =
            self.steps.iter().filter(|step| step.landed()).flat_map(|step| &step.undoes).collect();
        let open: HashSet<_> =
            self.open().into_iter().filter(|(_, repeated)| !repeated).map(|(step, _)| &step.key).collect();
        let filed = self.steps.iter().filter(|step| step.as_move().is_some() && step.undoes.is_none());
        filed
            .filter(|step| (step.landed() || open.contains(&step.key)) && !undone.contains(&step.key))
            .collect()
    }

    /// A row carries its own note, so only moves on a disk are remembered here.
    pub fn past(&self) -> Past {
        let mut past = Past { dismissed: self.dismissed.clone(), ..Past::default() };
        let by_rule = self.steps.iter().filter_map(Step::as_move).filter(|step| !step.terms.by_person);
        past.made.extend(by_rule.flat_map(|step| step.terms.creates.iter().cloned()));
        let landed = self.steps.iter().filter(|step| step.landed()).filter_map(Step::as_move);
        for step in landed.filter(|step| matches!(step.expect, Stamp::Disk { .. })) {
            past.filed.remove(&step.file);
            if step.terms.reverses || step.terms.by_person {
                past.filed.remove(&step.moved_id());
            } else {
                past.filed.insert(step.moved_id());
            }
            if !step.terms.reverses {
                past.moved_from
                    .entry(step.file.clone())
                    .or_default()
                    .push((step.expect.clone(), step.to.clone()));
            }
        }
        past
    }

    pub fn landed(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.landed())
    }

    pub fn has_landed(&self, key: &StepKey) -> bool {
        self.by_key.get(key).and_then(|index| self.steps.get(*index)).is_some_and(Step::landed)
    }

    pub fn steps_of(&self, run: &RunId) -> usize {
        self.steps.iter().filter(|step| step.key.run == *run).count()
    }
}
