//! The journal file of one drive: JSON lines, only ever appended to.
//!
//! Invariant: nothing is done on the strength of a line until it is synced. A line that a crash tore can
//! therefore only be an intent that was never acted on, or an outcome that recovery will learn again. Any
//! other line that cannot be read, or that fails its `sum`, is damage, and the history says so.

mod settled;

use std::path::{Path, PathBuf};

use drive::RunId;
use serde::de::IgnoredAny;
use store::{Lock, Log, Store, storage_error};
use supervision::{Code, Error, Result};

use self::settled::Summary;
pub(crate) use self::settled::{for_planning, lately};
use crate::entry::{Author, Entry, FORMAT};
use crate::history::History;
use crate::{Caller, Setup};

pub(crate) fn path(store: &Store, name: &str) -> PathBuf {
    store.journals().join(format!("{}.jsonl", store::short_digest(name)))
}

/// Reads without the lock, for decisions that write nothing.
pub(crate) fn read(store: &Store, path: &Path) -> Result<History> {
    let mut lines = Lines::after(History::default(), path);
    lines.add(&bytes(store, path)?)?;
    Ok(lines.history)
}

fn bytes(store: &Store, path: &Path) -> Result<Vec<u8>> {
    match store.disk.read(path) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|cause| storage_error("read the journal", path, &cause)),
    }
}

/// A journal's lines as they add up.
struct Lines {
    history: History,
    count: usize,
    /// Lines that stop short are torn if they end what one process wrote, and damaged if more of it follows.
    cut_short: Vec<usize>,
}

impl Lines {
    fn after(mut history: History, path: &Path) -> Self {
        history.damage.journal = path.into();
        Self { history, count: 0, cut_short: Vec::new() }
    }

    /// `bytes` start where a line does.
    fn add(&mut self, bytes: &[u8]) -> Result<()> {
        let Self { history, count, cut_short } = self;
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            *count += 1;
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            if line.is_empty() {
                continue;
            }
            let Some(entry) = parse(line) else {
                if stops_short(line) { &mut *cut_short } else { &mut history.damage.lines }.push(*count);
                continue;
            };
            match &entry {
                Entry::Begin { format, .. } if *format > FORMAT => {
                    let path = history.damage.journal.display();
                    let message = format!("The journal {path} was written by a newer files-agent.");
                    return Err(Error::new(Code::Storage, message, "Upgrade files-agent."));
                }
                Entry::Begin { .. } => cut_short.clear(),
                _ => history.damage.lines.append(cut_short),
            }
            if !history.add(entry) {
                history.damage.lines.push(*count);
            }
        }
        history.damage.lines.sort_unstable();
        Ok(())
    }
}

/// The drive that the journal at `path` is of, from its first lines.
pub(crate) fn drive_of(store: &Store, path: &Path) -> Option<String> {
    let bytes = store.disk.read(path).ok()?;
    let named = |entry| if let Entry::Begin { drive, .. } = entry { Some(drive) } else { None };
    let drive = bytes.split(|byte| *byte == b'\n').filter_map(parse).find_map(named)?;
    (self::path(store, &drive) == path).then_some(drive)
}

/// The field that ends a line: the short digest of all before it. The first release wrote none.
const SUM: &str = r#","sum":""#;

fn parse(line: &[u8]) -> Option<Entry> {
    let line = str::from_utf8(line).ok()?.trim_end();
    let summed = line.strip_suffix("\"}").and_then(|line| line.rsplit_once(SUM));
    summed
        .is_none_or(|(body, sum)| store::short_digest(body) == sum)
        .then(|| serde_json::from_str(line).ok())?
}

/// A power cut may leave zeros where the rest was to be.
fn stops_short(line: &[u8]) -> bool {
    let written = &line[..line.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)];
    match serde_json::from_slice::<IgnoredAny>(written) {
        Ok(_) => written.len() < line.len(),
        Err(error) => error.is_eof() && written.first().is_none_or(|first| *first == b'{'),
    }
}

/// Whose lines a writer needs, besides those of its own run and whatever is unsettled.
#[derive(Clone, Copy)]
pub(crate) enum Recall<'a> {
    Nothing,
    /// What all runs filed, to plan from.
    Filings,
    /// This run's, and those of all later runs.
    Since(&'a RunId),
    Everything,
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
    pub async fn lock(setup: &Setup, run: &RunId, by: (&Caller, Author), recall: Recall<'_>) -> Result<Self> {
        let (store, path) = (&setup.store, path(&setup.store, &setup.journal));
        let lock = crate::lock::wait_for(store, &path, "this drive's journal").await?;
        let history = match recall {
            Recall::Nothing => settled::since(setup, Summary::Questions, &[run]).await?,
            Recall::Filings => settled::since(setup, Summary::WithFilings, &[run]).await?,
            Recall::Since(earlier) => settled::since(setup, Summary::Questions, &[run, earlier]).await?,
            Recall::Everything => read(store, &path)?,
        };
        let log =
            store.disk.append(&path).map_err(|cause| storage_error("open the journal", &path, &cause))?;
        let begin = Entry::Begin {
            format: FORMAT,
            run: run.clone(),
            drive: setup.drive.clone(),
            caller: by.0.to_string(),
            author: by.1,
        };
        Ok(Self { history, path, log, begin: Some(begin), _lock: lock })
    }

    pub fn append(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        // The newline parts our first line from a torn one that an earlier run may have left.
        let mut bytes = if self.begin.is_some() { vec![b'\n'] } else { Vec::new() };
        let written = self.begin.take().into_iter().chain(entries).try_for_each(|entry| {
            let start = bytes.len();
            serde_json::to_writer(&mut bytes, &entry)?;
            bytes.pop();
            let sum = store::short_digest(&bytes[start..]);
            bytes.extend(format!("{SUM}{sum}\"}}\n").bytes());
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
