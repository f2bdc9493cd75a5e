//! The layout of the state folder. docs/formats.md describes each file.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use supervision::{Code, Error};

use crate::{Disk, RealDisk};

#[derive(Clone)]
pub struct Store {
    pub disk: Arc<dyn Disk>,
    pub root: PathBuf,
}

impl Store {
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { disk: Arc::new(RealDisk), root: root.into() }
    }

    pub fn runs(&self) -> PathBuf {
        self.root.join("runs")
    }

    pub fn run_log(&self, run: &str) -> PathBuf {
        self.runs().join(format!("{run}.jsonl"))
    }

    pub fn plans(&self) -> PathBuf {
        self.root.join("plans")
    }

    pub fn journals(&self) -> PathBuf {
        self.root.join("journals")
    }

    pub fn approvals(&self) -> PathBuf {
        self.root.join("approvals.json")
    }

    /// The sealing key and each log's head, kept apart from the logs that they vouch for.
    pub fn seals(&self) -> PathBuf {
        self.root.join("seals")
    }
}

/// `action` completes "Could not …", as in "write the journal".
pub fn storage_error(action: &str, path: &Path, cause: &io::Error) -> Error {
    let hint = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "Free some space on that disk, then run it again."
        }
        _ => "Check that folder's permissions, or set FILES_AGENT_HOME to one that you can write to.",
    };
    Error::new(Code::Storage, format!("Could not {action} {}: {cause}.", path.display()), hint)
}
