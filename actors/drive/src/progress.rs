//! How far long work has got. Workers count; a terminal, if there is one, looks now and then.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Default)]
struct Shared {
    stage: Mutex<(&'static str, Option<u64>)>,
    done: AtomicU64,
}

impl Progress {
    /// `stage` reads like "Comparing files".
    pub fn begin(&self, stage: &'static str, total: Option<u64>) {
        *self.0.stage.lock().unwrap_or_else(PoisonError::into_inner) = (stage, total);
        self.0.done.store(0, Relaxed);
    }

    pub fn advance(&self, files: u64) {
        self.0.done.fetch_add(files, Relaxed);
    }

    /// The stage, the files done and, if known, their total.
    pub fn now(&self) -> (&'static str, u64, Option<u64>) {
        let (stage, total) = *self.0.stage.lock().unwrap_or_else(PoisonError::into_inner);
        (stage, self.0.done.load(Relaxed), total)
    }
}
