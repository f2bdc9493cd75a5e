//! The journal file of one drive: JSON lines, only ever appended to.
//!
//! Invariant: nothing is done on the strength of a line until it is synced. A line that a crash tore can
//! therefore only be an intent that was never acted on, or an outcome that recovery will learn again.

use std::path::{Path, PathBuf};

use drive::{Effect, Escalation, FileId, Outcome, RunId, Stamp, StepKey};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use store::{Lock, Log, Store, storage_error};
use supervision::{Code, Error, Result};

use crate::dispatch::Visit;
use crate::history::History;

pub(crate) const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Entry {
    /// Precedes what one process appends, and gives the format of those lines.
    Begin {
        format: u32,
        run: RunId,
        drive: String,
        /// `person`, `model` or `mcp:<client>`.
        #[serde(default)]
        caller: String,
    },
    Intent {
        key: StepKey,
        at: Timestamp,
        effect: Box<Effect>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        undoes: Option<StepKey>,
    },
    /// A later outcome replaces an earlier one.
    Outcome {
        key: StepKey,
        at: Timestamp,
        outcome: Outcome,
    },
    /// A question enters the inbox, replacing any about the same path.
    Asked {
        at: Timestamp,
        question: Box<Escalation>,
    },
    Dismissed {
        at: Timestamp,
        file: FileId,
        stamp: Stamp,
    },
}

pub(crate) fn path(store: &Store, name: &str) -> PathBuf {
    store.journals().join(format!("{}.jsonl", store::short_digest(name)))
}

/// Reads without the lock, for decisions that write nothing.
pub(crate) fn read(store: &Store, path: &Path) -> Result<History> {
    let bytes = match store.disk.read(path) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|cause| storage_error("read the journal", path, &cause))?,
    };
    let mut history = History::default();
    for entry in bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
        if matches!(entry, Entry::Begin { format, .. } if format > FORMAT) {
            let message = format!("The journal {} was written by a newer files-agent.", path.display());
            return Err(Error::new(Code::Storage, message, "Upgrade files-agent."));
        }
        history.add(entry);
    }
    Ok(history)
}

/// The journal under its lock, which the operating system releases if the process dies.
pub(crate) struct Journal {
    pub history: History,
    path: PathBuf,
    log: Box<dyn Log>,
    begin: Option<Entry>,
    _lock: Lock,
}

impl Journal {
    pub async fn lock(Visit { setup, run, caller, .. }: &Visit<'_>) -> Result<Self> {
        let (store, path) = (&setup.store, path(&setup.store, &setup.journal));
        let lock = crate::lock::wait_for(store, &path, "this drive's journal").await?;
        let history = read(store, &path)?;
        let log =
            store.disk.append(&path).map_err(|cause| storage_error("open the journal", &path, &cause))?;
        let begin = Entry::Begin {
            format: FORMAT,
            run: RunId::clone(run),
            drive: setup.drive.clone(),
            caller: caller.to_string(),
        };
        Ok(Self { history, path, log, begin: Some(begin), _lock: lock })
    }

    pub fn append(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        // The newline parts our first line from a torn one that an earlier run may have left.
        let mut bytes = if self.begin.is_some() { vec![b'\n'] } else { Vec::new() };
        let written = self.begin.take().into_iter().chain(entries).try_for_each(|entry| {
            serde_json::to_writer(&mut bytes, &entry)?;
            bytes.push(b'\n');
            self.history.add(entry);
            Ok(())
        });
        written.and_then(|()| self.log.write(&bytes)).map_err(|cause| self.failed(&cause))
    }

    pub fn sync(&mut self) -> Result<()> {
        self.log.sync().map_err(|cause| self.failed(&cause))
    }

    fn failed(&self, cause: &std::io::Error) -> Error {
        storage_error("write the journal", &self.path, cause)
    }
}
