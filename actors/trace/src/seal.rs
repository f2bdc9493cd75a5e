//! The keyed chain that binds each line of a log to all before it.
//!
//! A line is a JSON object whose last field is `"seal"`: the HMAC-SHA256, in hex, of the previous seal (the
//! run id for line 1) followed by the line's bytes up to that field. The key and the chain's head are kept
//! outside the log, so that neither a recomputed chain nor a cut tail can pass for the original.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use store::{Log, Store, storage_error};
use supervision::{Code, Error, Result};

#[derive(Clone)]
pub struct Key(Hmac<sha2::Sha256>);

impl Key {
    pub fn path(store: &Store) -> PathBuf {
        store.seals().join("audit.key")
    }

    /// Seals runs while the key is lost or garbled, so that the key can still be restored and undo still works.
    fn spare_path(store: &Store) -> PathBuf {
        store.seals().join("spare.key")
    }

    /// The key and the spare, those that can be read. With neither, why the key cannot.
    pub fn all(store: &Store) -> io::Result<Vec<Self>> {
        match (Self::load(store, &Self::path(store)), Self::load(store, &Self::spare_path(store))) {
            (Err(cause), Err(_)) => Err(cause),
            (key, spare) => Ok(key.into_iter().chain(spare).collect()),
        }
    }

    fn load(store: &Store, path: &Path) -> io::Result<Self> {
        let bytes = hex::decode(store.disk.read(path)?.trim_ascii()).ok().filter(|key| key.len() == 32);
        let key = bytes.and_then(|bytes| Hmac::new_from_slice(&bytes).ok());
        key.map(Self).ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "it is not 64 hex digits"))
    }

    /// What is wrong with the key. Before the first run it is rightly missing.
    pub fn damage(store: &Store) -> Option<Error> {
        let path = Self::path(store);
        Self::load(store, &path).err()?;
        // The logs are listed first: a first run beside us makes its key before its log.
        let has_logs = store.disk.list(&store.runs()).is_ok_and(|logs| !logs.is_empty());
        let cause = Self::load(store, &path).err()?;
        let what = match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                has_logs.then_some("is missing".to_string())?
            }
            io::ErrorKind::InvalidData => format!("is damaged: {cause}"),
            _ => return Some(storage_error("open the key", &path, &cause)),
        };
        Some(Error::new(
            Code::Storage,
            format!("The sealing key {} {what}, so earlier logs do not verify.", path.display()),
            "Restore it from a backup. Until then runs are sealed with spare.key beside it; to give up the earlier logs, rename that to audit.key.",
        ))
    }

    /// The key for a new run and, if that is the spare, why.
    pub(crate) fn for_run(store: &Store) -> Result<(Self, Option<Error>)> {
        let path = Self::path(store);
        let damage = match Self::load(store, &path) {
            Ok(key) => return Ok((key, None)),
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidData) => {
                Self::damage(store)
            }
            Err(cause) => return Err(storage_error("open the key", &path, &cause)),
        };
        let path = if damage.is_some() { Self::spare_path(store) } else { path };
        let key = Self::load_or_create(store, &path)
            .map_err(|cause| storage_error("open the key", &path, &cause))?;
        Ok((key, damage))
    }

    /// Two first runs may race here, so the key is made under a lock.
    fn load_or_create(store: &Store, path: &Path) -> io::Result<Self> {
        for _ in 0..1000 {
            let lock = match Self::load(store, path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    store.disk.try_lock(&store.seals().join("audit.lock"))?
                }
                loaded => return loaded,
            };
            if lock.is_none() {
                std::thread::sleep(Duration::from_millis(10));
            } else if Self::load(store, path).is_err() {
                let mut key = [0; 32];
                getrandom::fill(&mut key).map_err(|cause| io::Error::other(cause.to_string()))?;
                store.disk.put(path, hex::encode(key).as_bytes(), true)?;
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
        store.disk.is_locked(&Self::live_path(store, run))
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
