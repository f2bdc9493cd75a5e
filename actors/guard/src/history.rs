//! What a journal says: pure questions about past writes.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use drive::{Effect, FileId, Move, Outcome, RunId, StepKey};
use jiff::Timestamp;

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
}

impl History {
    pub fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Begin { .. } => {}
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

    /// Moves and escalations whose outcome is unknown, oldest first. A move that a later one repeated is not
    /// among them: the drive could not tell the two apart, and the later one answers for the file.
    pub fn open(&self) -> Vec<&Step> {
        let mut moved_later = HashSet::new();
        let mut open = Vec::new();
        for step in self.steps.iter().rev() {
            let repeated = step.as_move().is_some_and(|step| moved_later.contains(&step.file));
            if step.unknown() && !repeated && !matches!(step.effect, Effect::OpenSession { .. }) {
                open.push(step);
            }
            moved_later
                .extend(step.as_move().filter(|_| step.landed() || step.unknown()).map(|step| &step.file));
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
        let open: HashSet<_> = self.open().into_iter().map(|step| &step.key).collect();
        let filed = self.steps.iter().filter(|step| step.as_move().is_some() && step.undoes.is_none());
        filed
            .filter(|step| (step.landed() || open.contains(&step.key)) && !undone.contains(&step.key))
            .collect()
    }

    pub fn steps_of(&self, run: &RunId) -> usize {
        self.steps.iter().filter(|step| step.key.run == *run).count()
    }
}
