//! Work that outlives the request that began it, and that a repeated request joins.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use supervision::{Code, Error, Result};
use tokio::runtime::Handle;
use tokio::sync::watch;

/// At most `running` pieces of work at once, and `kept` results.
pub struct Memo<K, V> {
    lane: Handle,
    lasts: Duration,
    running: usize,
    kept: usize,
    entries: Mutex<HashMap<K, Work<V>>>,
}

#[derive(Clone)]
pub struct Work<V> {
    began: Instant,
    /// With the time when it ended.
    result: watch::Receiver<Option<(Instant, Result<V>)>>,
    /// The work that is to take its place.
    renewal: Option<Box<Self>>,
}

impl<K: Clone + Eq + Hash, V: Clone + Send + Sync + 'static> Memo<K, V> {
    /// Only joins work that is under way.
    pub fn new(lane: &Handle, running: usize) -> Self {
        Self { lane: lane.clone(), lasts: Duration::ZERO, running, kept: 0, entries: Mutex::default() }
    }

    /// Also gives a result again for as long as it `lasts`. An error is not kept.
    pub fn keeping(self, kept: usize, lasts: Duration) -> Self {
        Self { kept, lasts, ..self }
    }

    pub fn known(&self, key: &K) -> Option<Work<V>> {
        self.entries.lock().get(key).filter(|work| self.stands(work)).cloned()
    }

    /// `work` is dropped unless there is none for `key` yet.
    pub fn begin(&self, key: K, work: impl Future<Output = Result<V>> + Send + 'static) -> Result<Work<V>> {
        let mut entries = self.entries.lock();
        for work in entries.values_mut() {
            let is_over = !self.stands(work);
            let renewal = work.renewal.take_if(|renewal| is_over || !renewal.is_running());
            if let Some(renewal) = renewal {
                *work = *renewal;
            }
        }
        entries.retain(|_, work| self.stands(work));
        if let Some(work) = entries.get(&key) {
            return Ok(work.clone());
        }
        let running = entries.values().filter(|work| work.is_running()).count();
        if running >= self.running {
            return Err(Error::new(
                Code::Busy,
                "The desk has too much to do just now.",
                "Try again in a moment.",
            ));
        }
        if entries.len() - running > self.kept {
            let ended = entries.iter().filter(|(_, work)| !work.is_running());
            let oldest = ended.min_by_key(|(_, work)| work.began).map(|(key, _)| key.clone());
            oldest.iter().for_each(|key| drop(entries.remove(key)));
        }
        Ok(entries.entry(key).or_insert(self.spawn(work)).clone())
    }

    /// Makes a result that is older than `fresh` again. The old one is given until the new one is there.
    pub fn renew(&self, key: &K, fresh: Duration, work: impl Future<Output = Result<V>> + Send + 'static) {
        let is_due = |old: &&mut Work<V>| {
            old.renewal.is_none()
                && matches!(*old.result.borrow(), Some((ended, _)) if ended.elapsed() >= fresh)
        };
        if let Some(old) = self.entries.lock().get_mut(key).filter(is_due) {
            old.renewal = Some(self.spawn(work).into());
        }
    }

    fn spawn(&self, work: impl Future<Output = Result<V>> + Send + 'static) -> Work<V> {
        let (sender, result) = watch::channel(None);
        self.lane.spawn(async move {
            let result = work.await;
            sender.send_replace(Some((Instant::now(), result)));
        });
        Work { began: Instant::now(), result, renewal: None }
    }

    fn stands(&self, work: &Work<V>) -> bool {
        // In this order, since it may end between the two looks.
        work.is_running()
            || matches!(&*work.result.borrow(), Some((ended, Ok(_))) if ended.elapsed() < self.lasts)
    }
}

impl<V: Clone> Work<V> {
    fn is_running(&self) -> bool {
        self.result.borrow().is_none() && self.result.has_changed().is_ok()
    }

    pub fn age(&self) -> Duration {
        self.began.elapsed()
    }

    /// Its result, or [`Code::Busy`] if that takes longer. The work goes on.
    pub async fn within(mut self, patience: Duration) -> Result<V> {
        let Ok(ended) = tokio::time::timeout(patience, self.result.wait_for(Option::is_some)).await else {
            return Err(still_working());
        };
        ended.ok().and_then(|ended| ended.clone()).map_or_else(|| Err(stopped()), |(_, result)| result)
    }
}

pub fn stopped() -> Error {
    Error::new(Code::ActorDown, "The work stopped before it was done.", "Try again.")
}

pub fn still_working() -> Error {
    Error::new(
        Code::Busy,
        "This is taking a while.",
        "The share is slow, or its documents are being read for the first time.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_old_result_is_given_until_its_renewal_is_there() {
        let memo = Memo::new(&Handle::current(), 1).keeping(1, Duration::from_secs(600));
        let now = async || memo.begin((), async { Ok(1) }).unwrap().within(Duration::MAX).await.unwrap();
        let (finish, finished) = tokio::sync::oneshot::channel();
        assert_eq!(now().await, 1);
        memo.renew(&(), Duration::from_secs(60), async { Ok(9) });
        memo.renew(&(), Duration::ZERO, async { Ok(finished.await.unwrap()) });
        memo.renew(&(), Duration::ZERO, async { Ok(9) });
        tokio::task::yield_now().await;
        assert_eq!(now().await, 1);
        finish.send(2).unwrap();
        tokio::task::yield_now().await;
        assert_eq!(now().await, 2);
    }
}
