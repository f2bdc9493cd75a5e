//! The only code that writes to a drive.
//!
//! Invariant: the trace and then the journal hold an intent, synced, before its write starts. Whatever
//! happens next, recovery can find the write by that intent.

use std::sync::Arc;

use drive::{Effect, Move, Outcome, Record, RunId, Stamp, StepKey, Writer};
use events::{Event, Fate, Outcomes};
use jiff::Timestamp;
use supervision::{Code, Error, Result};
use tokio::sync::MutexGuard;

use crate::entry::Entry;
use crate::history::{History, Step};
use crate::journal::{Journal, Recall};
use crate::visit::Visit;
use crate::{Done, Setup, records};

/// The right to write: this run's `Writer` and the drive's journal, both locked.
pub(crate) struct Pen<'a> {
    pub setup: &'a Setup,
    pub run: &'a RunId,
    pub done: &'a mut Done,
    writer: MutexGuard<'a, Writer>,
    journal: Journal,
    next_step: u64,
    unsynced: bool,
}

/// An effect, and the step that it takes back, if any.
pub(crate) type Intent = (Effect, Option<StepKey>);

/// Reads the drive for each write whose outcome is unknown. Those that may still be in flight are left out.
pub(crate) async fn settle(
    setup: &Setup,
    writer: &Writer,
    history: &History,
) -> Result<Vec<(Step, Outcome)>> {
    let open: Vec<_> = history.open().into_iter().map(|(step, _)| step).collect();
    let missing = history.missing(Timestamp::now());
    if open.is_empty() && missing.is_empty() {
        return Ok(Vec::new());
    }
    let mut found =
        writer.settle(open.iter().chain(&missing).map(|step| step.effect.clone()).collect()).await?;
    let looked_for = missing.into_iter().zip(found.split_off(open.len().min(found.len())));
    let shown = looked_for.filter_map(|(step, found)| match found? {
        landed @ Outcome::Landed { .. } => Some((step.clone(), landed)),
        _ => None,
    });
    let never = || Outcome::Refused(Error::new(Code::WriteNotConfirmed, "The write never showed.", ""));
    let lapsed = |step: &Step| !step.may_be_in_flight(Timestamp::now(), setup.uncertain_hold);
    let known = |(step, found): (&Step, Option<Outcome>)| {
        Some((step.clone(), found.or_else(|| lapsed(step).then(never))?))
    };
    Ok(open.into_iter().zip(found).filter_map(known).chain(shown).collect())
}

fn announce(step: Option<u64>, effects: &[Effect]) -> events::Intent {
    events::Intent { step, effects: effects.iter().map(Into::into).collect() }
}

impl<'a> Pen<'a> {
    /// Waits for both locks, then settles what earlier runs left unknown.
    pub async fn take(visit: &Visit<'a>, done: &'a mut Done, recall: Recall<'_>) -> Result<Self> {
        let (setup, run, writer) = (visit.setup, visit.run, visit.writer.lock().await);
        let journal = Journal::lock(setup, run, (visit.caller, visit.author()), recall).await?;
        visit.note_damage(&journal.history);
        let next_step = journal.history.steps_of(run) as u64;
        let mut pen = Self { setup, run, done, writer, journal, next_step, unsynced: false };
        pen.recover().await?;
        Ok(pen)
    }

    pub fn history(&self) -> &History {
        &self.journal.history
    }

    pub fn batch(&self) -> usize {
        self.writer.batch()
    }

    /// Records what became of earlier writes, and has the drive finish those that were left half done.
    async fn recover(&mut self) -> Result<()> {
        let mut settled = settle(self.setup, &self.writer, self.history()).await?;
        let half_done: Vec<_> =
            settled.iter_mut().filter(|(_, outcome)| matches!(outcome, Outcome::Uncertain(_))).collect();
        if !half_done.is_empty() {
            let effects: Arc<[Effect]> = half_done.iter().map(|(step, _)| step.effect.clone()).collect();
            Event::FinishIntent(announce(None, &effects)).log(&self.setup.trace).await?;
            let finished = self.writer.finish(effects).await?;
            Event::FinishOutcome(Outcomes { step: None, outcomes: finished.clone() })
                .log(&self.setup.trace)
                .await?;
            for ((_, outcome), finished) in half_done.into_iter().zip(finished) {
                self.done.writes += u64::from(Fate::from(&finished).counts());
                *outcome = finished;
            }
        }
        let landed = settled.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Landed { .. }));
        self.done.records.extend(landed.map(|(step, _)| records::recovered(step)));
        let at = Timestamp::now();
        self.note(
            settled
                .into_iter()
                .map(|(step, outcome)| Entry::Outcome { key: step.key, at, outcome })
                .collect(),
        )
    }

    /// Adds entries that no write waits for.
    pub fn note(&mut self, entries: Vec<Entry>) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        self.unsynced = true;
        self.journal.append(entries)
    }

    /// Makes the writes and adds the record that `report` makes of each outcome. An error ends the run.
    pub async fn write(
        &mut self,
        mut intents: Vec<Intent>,
        report: impl Fn(&Effect, &Outcome) -> Option<Record>,
    ) -> Result<Vec<Outcome>> {
        let (first, run) = (self.next_step, self.run);
        let key = |index: usize| StepKey { run: run.clone(), step: first + index as u64 };
        for (effect, _) in &mut intents {
            if let Effect::Move(step @ Move { expect: Stamp::Disk { .. }, .. }) = effect {
                // An undo's moves come with their old marks, which keep the sets of different plans apart.
                let earlier = step.terms.mark.take().unwrap_or_default();
                step.terms.mark = Some(store::short_digest(format!("{run} {first}{earlier}")));
            }
        }
        let effects: Arc<[Effect]> = intents.iter().map(|(effect, _)| effect.clone()).collect();
        self.next_step += effects.len() as u64;

        Event::WriteIntent(announce(Some(first), &effects)).log(&self.setup.trace).await?;
        let at = Timestamp::now();
        let entries = intents.into_iter().enumerate();
        self.journal.append(entries.map(|(index, (effect, undoes))| Entry::Intent {
            key: key(index),
            at,
            effect: Box::new(effect),
            undoes,
        }))?;
        self.journal.sync()?;

        let answer = self.writer.write(&key(0), effects.clone()).await;
        let outcomes = answer.unwrap_or_else(|silence| vec![Outcome::Uncertain(silence); effects.len()]);
        for (effect, outcome) in effects.iter().zip(&outcomes) {
            self.done.writes += u64::from(Fate::from(outcome).counts());
            self.done.records.extend(report(effect, outcome));
        }

        let at = Timestamp::now();
        let entries = outcomes.iter().cloned().enumerate();
        self.note(entries.map(|(index, outcome)| Entry::Outcome { key: key(index), at, outcome }).collect())?;
        Event::WriteOutcome(Outcomes { step: Some(first), outcomes: outcomes.clone() })
            .log(&self.setup.trace)
            .await?;
        match outcomes
            .iter()
            .filter_map(records::error_of)
            .find(|error| error.ends_run() || error.is_of_the_drive())
        {
            Some(error) => Err(error.clone()),
            None => Ok(outcomes),
        }
    }

    /// Syncs the last outcomes. Losing them would cost only a recovery, so they waited for this.
    pub fn finish(mut self, result: Result<()>) -> Result<()> {
        let synced = if self.unsynced { self.journal.sync() } else { Ok(()) };
        result.and(synced)
    }
}
