//! Remembered reads. Callers that ask while one is under way share it, and a failure is not remembered.

use std::collections::HashMap;
use std::hash::Hash;

use futures::future::{BoxFuture, FutureExt, Shared};
use parking_lot::Mutex;
use supervision::Result;

pub struct Cache<K, V>(Mutex<HashMap<K, Shared<BoxFuture<'static, Result<V>>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone + Send + Sync + 'static> Cache<K, V> {
    pub async fn get<F>(&self, key: K, read: impl FnOnce() -> F) -> Result<V>
    where
        F: Future<Output = Result<V>> + Send + 'static,
    {
        let shared = {
            let mut known = self.0.lock();
            match known.get(&key).filter(|shared| !matches!(shared.peek(), Some(Err(_)))) {
                Some(shared) => shared.clone(),
                None => known.entry(key).insert_entry(read().boxed().shared()).get().clone(),
            }
        };
        shared.await
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
