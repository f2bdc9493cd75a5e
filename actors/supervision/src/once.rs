//! Work that must neither be cut short by a kill nor repeated by the retry that follows it.

use std::collections::VecDeque;

use futures::future::{BoxFuture, FutureExt, Shared};
use parking_lot::Mutex;
use tracing::Instrument;

use crate::{Code, Error, Result};

/// Results by key. Keep it in the [`Service`](crate::Service), which survives restarts.
pub struct Once<K, V> {
    /// Oldest first.
    results: Mutex<VecDeque<(K, Outcome<V>)>>,
    most: usize,
}

type Outcome<V> = Shared<BoxFuture<'static, Result<V>>>;

/// Far more than the callers that can wait for one actor.
const RECENT: usize = 256;

impl<K, V> Default for Once<K, V> {
    fn default() -> Self {
        Self { results: Mutex::default(), most: usize::MAX }
    }
}

impl<K: Eq, V: Clone + Send + Sync + 'static> Once<K, V> {
    /// For keys that come again only while their caller waits. It does not grow in a run that lasts for months.
    pub fn of_recent_keys() -> Self {
        Self { most: RECENT, ..Self::default() }
    }

    /// Starts `work` in a task that outlives the actor, unless `key` was seen before, and waits for the
    /// result that belongs to `key`.
    pub async fn run(&self, key: K, work: impl Future<Output = Result<V>> + Send + 'static) -> Result<V> {
        self.begin(key, work).await
    }

    /// For a key that will never be asked again.
    pub fn forget(&self, key: &K) {
        self.results.lock().retain(|(known, _)| known != key);
    }

    fn begin(&self, key: K, work: impl Future<Output = Result<V>> + Send + 'static) -> Outcome<V> {
        let mut results = self.results.lock();
        if let Some((_, known)) = results.iter().rfind(|(known, _)| *known == key) {
            return known.clone();
        }
        let (result, is_full) = (detach(work).boxed().shared(), results.len() >= self.most);
        results.pop_front_if(|(_, oldest)| is_full && oldest.clone().now_or_never().is_some());
        results.push_back((key, result.clone()));
        result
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
