//! What a journal says: pure questions about past writes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use drive::{Effect, FileId, Move, Outcome, RunId, Stamp, StepKey};
use jiff::{SignedDuration, Timestamp};
use skills::{Filings, Landed};

use crate::damage::Damage;
use crate::entry::{Asked, Author, Entry};

/// A move may be retried at any time, so nothing waits on this. It only bounds how long we keep looking
/// for one that may land late, in order that undo can take it back.
const MOVE_WATCH: Duration = Duration::from_secs(3600);
/// How long we keep looking for a file that was under neither of its names, as when a share within the drive
/// was away.
const MISSING_WATCH: SignedDuration = SignedDuration::from_hours(30 * 24);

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

/// A person said to leave a file where it is.
#[derive(Clone, Debug)]
pub struct Dismissal {
    pub at: Timestamp,
    pub file: FileId,
    pub by: Author,
}

#[derive(Default)]
pub(crate) struct History {
    steps: Vec<Step>,
    by_key: HashMap<StepKey, usize>,
    /// The latest question about each path, open or not.
    pub asked: BTreeMap<FileId, Asked>,
    pub callers: HashMap<RunId, String>,
    pub authors: HashMap<RunId, Author>,
    /// Of the run whose lines are being added.
    writing: Author,
    pub dismissed: HashMap<FileId, Stamp>,
    /// Oldest first, whether or not they still stand.
    pub dismissals: Vec<Dismissal>,
    /// The questions that those dismissals closed, unless they are among the lines that are left out.
    pub closed: BTreeMap<FileId, Asked>,
    pub damage: Damage,
    /// If the steps of a settled first part of the journal are left out, the greatest run id in that part.
    left_out_to: Option<RunId>,
    /// What that part filed, if it was asked for.
    filed_before: Filings,
}

impl History {
    /// The questions and dismissals that the runs up to `latest` left, without their steps.
    pub fn after(
        latest: RunId,
        asked: Vec<Asked>,
        dismissed: HashMap<FileId, Stamp>,
        filed_before: Filings,
    ) -> Self {
        let asked = asked.into_iter().map(|asked| (asked.question.file.clone(), asked)).collect();
        Self { asked, dismissed, left_out_to: Some(latest), filed_before, ..Self::default() }
    }

    pub fn is_whole(&self) -> bool {
        self.left_out_to.is_none()
    }

    /// Whether it has every step of this run, and of those that a server made under it.
    pub fn covers(&self, run: &RunId) -> bool {
        self.left_out_to.as_ref().is_none_or(|latest| run.in_order() > latest.in_order())
    }

    /// The greatest run id, if nothing is damaged and no step has anything left to learn.
    pub fn settled_to(&self, now: Timestamp) -> Option<&RunId> {
        let is_settled = self.damage.lines.is_empty()
            && !self.steps.iter().any(Step::unknown)
            && self.missing(now).is_empty();
        let runs = self.callers.keys().chain(self.steps.iter().map(|step| &step.key.run));
        runs.chain(&self.left_out_to).max_by_key(|run| run.in_order()).filter(|_| is_settled)
    }

    /// False for an outcome whose intent is not there.
    pub fn add(&mut self, entry: Entry) -> bool {
        match entry {
            Entry::Begin { run, caller, author, .. } => {
                self.callers.insert(run.clone(), caller);
                self.authors.insert(run, author.clone());
                self.writing = author;
            }
            Entry::Asked { at, question } => {
                self.dismissed.remove(&question.file);
                self.closed.remove(&question.file);
                self.asked.insert(question.file.clone(), Asked { asked_at: at, question: *question });
            }
            Entry::Dismissed { at, file, stamp } => {
                self.dismissals.push(Dismissal { at, file: file.clone(), by: self.writing.clone() });
                self.closed.extend(self.asked.remove_entry(&file));
                self.dismissed.insert(file, stamp);
            }
            Entry::Intent { key, at, effect, undoes } => {
                self.by_key.insert(key.clone(), self.steps.len());
                self.steps.push(Step { key, at, effect: *effect, undoes, outcome: None });
            }
            Entry::Outcome { key, at, outcome } => {
                let Some(step) = self.by_key.get(&key).and_then(|index| self.steps.get_mut(*index)) else {
                    self.damage.lost.retain(|(lost, _)| *lost != key);
                    let wrote = !matches!(outcome, Outcome::Skipped { .. } | Outcome::Refused(_));
                    self.damage.lost.extend(wrote.then_some((key, self.steps.len())));
                    return false;
                };
                (step.at, step.outcome) = (at, Some(outcome));
            }
        }
        true
    }

    /// Whether damage has taken a write of another run that came after `step`.
    pub fn lost_a_run_after(&self, step: &Step) -> bool {
        let at = self.by_key.get(&step.key).copied().unwrap_or(0);
        self.damage.lost.iter().any(|(lost, before)| lost.run != step.key.run && *before > at)
    }

    /// Moves on a disk whose file was under neither name when they were settled. Absence proves nothing, so
    /// they count as landed if it shows at its new place after all, unless a later move explains that.
    pub fn missing(&self, now: Timestamp) -> Vec<&Step> {
        let is_missing = |step: &Step| {
            matches!(step.outcome, Some(Outcome::NotConfirmed(_)))
                && now.duration_since(step.at) < MISSING_WATCH
        };
        let mut missing = HashMap::new();
        for (step, moved) in self.steps.iter().filter_map(|step| Some((step, step.as_move()?))) {
            if is_missing(step) && matches!(moved.expect, Stamp::Disk { .. }) {
                missing.insert(moved.moved_id(), step);
            } else if !missing.is_empty() && (step.landed() || step.unknown()) {
                missing.remove(&moved.moved_id());
            }
        }
        let mut missing = Vec::from_iter(missing.into_values());
        missing.sort_by_key(|step| self.by_key.get(&step.key));
        missing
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

    /// A row carries its own note, so only moves on a disk are remembered here. Those of a part that is left out are
    /// there only if they were asked for.
    pub fn filings(&self) -> Filings {
        let mut filings = self.filed_before.clone();
        let by_rule = self.steps.iter().filter_map(Step::as_move).filter(|step| !step.terms.by_person);
        filings.made.extend(by_rule.flat_map(|step| step.terms.creates.iter().cloned()));
        let landed = self.steps.iter().filter(|step| step.landed()).filter_map(Step::as_move);
        for step in landed.filter(|step| matches!(step.expect, Stamp::Disk { .. })) {
            filings.filed.remove(&step.file);
            if step.terms.reverses || step.terms.by_person {
                filings.filed.remove(&step.moved_id());
            } else {
                filings.filed.insert(step.moved_id());
            }
            if !step.terms.reverses {
                filings
                    .moved_from
                    .entry(step.file.clone())
                    .or_default()
                    .push((step.moved_id(), step.expect.clone()));
            }
        }
        filings
    }

    pub fn landed(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.landed())
    }

    /// Those that landed, oldest first.
    pub fn moves(&self) -> Vec<Landed> {
        let landed = |it: &Step| {
            let person = self.authors.get(&it.key.run).and_then(|author| author.person.clone());
            Some(Landed { at: it.at, run: it.key.run.clone(), step: it.as_move()?.clone(), person })
        };
        self.landed().filter_map(landed).collect()
    }

    pub fn has_landed(&self, key: &StepKey) -> bool {
        self.by_key.get(key).and_then(|index| self.steps.get(*index)).is_some_and(Step::landed)
    }

    pub fn steps_of(&self, run: &RunId) -> usize {
        self.steps.iter().filter(|step| step.key.run == *run).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_calls_are_covered_in_the_order_of_their_numbers() {
        let history = History::after("b.950".into(), Vec::new(), HashMap::new(), Filings::default());
        let covered = ["a.2000", "b", "b.99", "b.950", "b.1000", "c"].map(|run| history.covers(&run.into()));
        assert_eq!(covered, [false, false, false, false, true, true]);
    }
}
