//! The writes that a drive accepts.
//!
//! Invariant: no message deletes or overwrites a file, and a run's one [`Writer`] belongs to the guard.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use supervision::{Addr, Error, Reply, Result};

use crate::{Escalation, Move, PartyId, RunId};

/// Names one write. A drive that is asked again by the same key gives the first result and writes nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StepKey {
    pub run: RunId,
    pub step: u64,
}

/// One write. It is stored in the journal as the intent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Move(Move),
    /// The title holds the run id, so that a session whose reply was lost can be found again.
    OpenSession {
        title: String,
    },
    /// With an `assignee` the escalation is raised to that person; without one it is plainly created.
    Escalate {
        escalation: Escalation,
        session: String,
        assignee: Option<PartyId>,
    },
}

/// What became of an [`Effect`]. It is stored in the journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The drive shows the write.
    Landed {
        /// The id of what was created.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        id: Option<String>,
        /// Fields that somebody else changed between our two reads. The move stands.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        also_changed: Vec<String>,
    },
    /// The precondition did not hold, so nothing was sent. `reason` completes "Skipped because …".
    Skipped { reason: String, now_in: Option<String> },
    /// Nothing was written: we did not send it, or the drive said no.
    Refused(Error),
    /// The drive took the write and then did not show it, as when somebody overwrites it at once.
    NotConfirmed(Error),
    /// The write may have landed or may still land.
    Uncertain(Error),
}

impl Outcome {
    pub fn landed(id: Option<String>) -> Self {
        Self::Landed { id, also_changed: Vec::new() }
    }
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum WriteMsg {
    /// Checks each precondition, writes and confirms, in order; one outcome per effect. A write that draws no
    /// clear answer is never resent: the drive looks for it once and otherwise reports it as uncertain.
    Write(StepKey, Arc<[Effect]>, Reply<Vec<Outcome>>),
    /// Reads to learn what became of effects whose outcome is unknown. `None` where the drive shows no
    /// trace of one, which proves nothing. A drive where nothing can still be in flight answers `Refused`
    /// for a move that never happened, and `Uncertain` for one that was left half done.
    Settle(Arc<[Effect]>, Reply<Vec<Option<Outcome>>>),
    /// Completes or takes back moves that `Settle` found half done. Their first intents cover this.
    Finish(Arc<[Effect]>, Reply<Vec<Outcome>>),
}

/// Deliberately not `Clone`.
pub struct Writer {
    addr: Addr<WriteMsg>,
    batch: usize,
}

impl Writer {
    pub fn new(addr: Addr<WriteMsg>, batch: usize) -> Self {
        Self { addr, batch: batch.max(1) }
    }

    /// How many moves one journal sync may cover.
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// `key` is that of the first effect.
    pub async fn write(&self, key: &StepKey, effects: Arc<[Effect]>) -> Result<Vec<Outcome>> {
        self.addr.call(|reply| WriteMsg::Write(key.clone(), effects.clone(), reply)).await
    }

    pub async fn finish(&self, effects: Arc<[Effect]>) -> Result<Vec<Outcome>> {
        self.addr.call(|reply| WriteMsg::Finish(effects.clone(), reply)).await
    }

    pub async fn settle(&self, effects: Arc<[Effect]>) -> Result<Vec<Option<Outcome>>> {
        self.addr.call(|reply| WriteMsg::Settle(effects.clone(), reply)).await
    }
}
