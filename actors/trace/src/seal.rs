//! The keyed chain that binds each line of a log to all before it.
//!
//! A line is a JSON object whose last field is `"seal"`: the HMAC-SHA256, in hex, of the previous seal (the
//! run id for line 1) followed by the line's bytes up to that field. The key and the chain's head are kept
//! outside the log, so that neither a recomputed chain nor a cut tail can pass for the original.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use store::{Log, Store};

#[derive(Clone)]
pub struct Key(Hmac<sha2::Sha256>);

impl Key {
    pub fn path(store: &Store) -> PathBuf {
        store.seals().join("audit.key")
    }

    pub fn load(store: &Store) -> io::Result<Self> {
        let bytes =
            hex::decode(store.disk.read(&Self::path(store))?.trim_ascii()).ok().filter(|key| key.len() == 32);
        let key = bytes.and_then(|bytes| Hmac::new_from_slice(&bytes).ok());
        key.map(Self).ok_or_else(|| io::Error::other("it is not 64 hex digits"))
    }

    /// Two first runs may race here, so the key is made under a lock.
    pub(crate) fn load_or_create(store: &Store) -> io::Result<Self> {
        for _ in 0..1000 {
            let lock = match Self::load(store) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    store.disk.try_lock(&store.seals().join("audit.lock"))?
                }
                loaded => return loaded,
            };
            if lock.is_none() {
                std::thread::sleep(Duration::from_millis(10));
            } else if Self::load(store).is_err() {
                let mut key = [0; 32];
                getrandom::fill(&mut key).map_err(|cause| io::Error::other(cause.to_string()))?;
                store.disk.put(&Self::path(store), hex::encode(key).as_bytes(), true)?;
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    pub fn seal(&self, previous: &str, body: &[u8]) -> String {
        hex::encode(self.0.clone().chain_update(previous).chain_update(body).finalize().into_bytes())
    }
}

/// How far a log is known to reach. One is appended to the run's head file when the run starts, before each
/// write, and when it ends; the last whole one stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub format: u32,
    pub lines: u64,
    pub seal: String,
    pub closed: bool,
}

impl Head {
    pub fn path(store: &Store, run: &str) -> PathBuf {
        store.seals().join("heads").join(format!("{}.jsonl", run.replace(['/', '\\', ':'], "_")))
    }

    pub(crate) fn save(&self, heads: &mut dyn Log) -> io::Result<()> {
        heads.write(format!("{}\n", serde_json::to_string(self)?).as_bytes())
    }

    pub(crate) fn load(store: &Store, run: &str) -> io::Result<Self> {
        let bytes = store.disk.read(&Self::path(store, run))?;
        let last = bytes.rsplit(|byte| *byte == b'\n').find_map(|line| serde_json::from_slice(line).ok());
        last.ok_or_else(|| io::Error::other("it is empty or damaged"))
    }

    /// A live run keeps this file locked. On Windows a lock on the head itself would keep others from reading it.
    pub(crate) fn live_path(store: &Store, run: &str) -> PathBuf {
        Self::path(store, run).with_extension(if cfg!(windows) { "lock" } else { "jsonl" })
    }

    pub fn is_live(store: &Store, run: &str) -> bool {
        let path = Self::live_path(store, run);
        let exists = !store.disk.read(&path).is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound);
        exists && store.disk.try_lock(&path).is_ok_and(|lock| lock.is_none())
    }

    /// Turns a JSON object that lacks its closing brace into the next line of the log.
    pub(crate) fn extend(&mut self, key: &Key, body: [&str; 2]) -> String {
        let mut line = String::with_capacity(body[0].len() + body[1].len() + 80);
        line.extend(body);
        self.seal = key.seal(&self.seal, line.as_bytes());
        self.lines += 1;
        line.extend([",\"seal\":\"", &self.seal, "\"}\n"]);
        line
    }
}
