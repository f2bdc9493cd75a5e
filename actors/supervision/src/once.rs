//! Work that must neither be cut short by a kill nor repeated by the retry that follows it.

use std::collections::HashMap;
use std::hash::Hash;

use futures::future::{BoxFuture, FutureExt, Shared};
use parking_lot::Mutex;
use tracing::Instrument;

use crate::{Code, Error, Result};

/// Results by key. Keep it in the [`Service`](crate::Service), which survives restarts.
pub struct Once<K, V>(Mutex<HashMap<K, Shared<BoxFuture<'static, Result<V>>>>>);

impl<K, V> Default for Once<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone + Send + Sync + 'static> Once<K, V> {
    /// Starts `work` in a task that outlives the actor, unless `key` was seen before, and waits for the
    /// result that belongs to `key`.
    pub async fn run(&self, key: K, work: impl Future<Output = Result<V>> + Send + 'static) -> Result<V> {
        let result = self.0.lock().entry(key).or_insert_with(|| detach(work).boxed().shared()).clone();
        result.await
    }

    /// For a key that will never be asked again.
    pub fn forget(&self, key: &K) {
        self.0.lock().remove(key);
    }
}

/// Starts `work` now, in a task that runs to its end whether or not the result is awaited.
pub fn detach<V: Send + 'static>(
    work: impl Future<Output = Result<V>> + Send + 'static,
) -> impl Future<Output = Result<V>> {
    tokio::spawn(work.in_current_span()).map(|joined| joined.unwrap_or_else(|_| Err(crashed())))
}

fn crashed() -> Error {
    Error::new(
        Code::ActorDown,
        "A task crashed, so its outcome is unknown.",
        "Run the command again: the journal keeps any write from being made twice.",
    )
}
