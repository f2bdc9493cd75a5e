//! Finds a run by the name that a person gives it, and reads its log whether or not that verifies.

use std::path::{Path, PathBuf};

use drive::text;
use serde_json::Value;
use store::Store;
use supervision::{Code, Error, Result};
use trace::Failure;
use trace::seal::Head;

use super::summary::{self, Summary};

pub struct Log {
    pub summary: Summary,
    pub events: Vec<Value>,
    /// Why the events cannot be trusted.
    pub failure: Option<Failure>,
}

impl Log {
    pub fn open(store: &Store, name: &str) -> Result<Self> {
        let (expected, path) = locate(store, name)?;
        let (run, events, failure) = match trace::verify(store, &path, expected.as_deref()) {
            Ok(verified) => (verified.run, verified.events, None),
            Err(failure) => {
                (expected.unwrap_or_else(|| name.into()), unverified(store, &path), Some(failure))
            }
        };
        let format = events.first().and_then(|first| first["format"].as_u64());
        if failure.is_none() && format > Some(trace::FORMAT.into()) {
            let message = format!("The log of run {run} was written by a newer files-agent.");
            return Err(Error::new(Code::Storage, message, "Upgrade files-agent."));
        }
        Ok(Self { summary: Summary::of(store, &run, &events), events, failure })
    }
}

/// Whichever lines are still JSON.
pub fn unverified(store: &Store, path: &Path) -> Vec<Value> {
    let bytes = store.disk.read(path).unwrap_or_default();
    bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

/// The run that the log must belong to, and the log. A name that ends in `.jsonl` is a file's.
pub fn locate(store: &Store, name: &str) -> Result<(Option<String>, PathBuf)> {
    if name.ends_with(".jsonl") {
        return Ok((claimed_run(store, name.as_ref()), name.into()));
    }
    resolve(store, name).map(|run| (Some(run.clone()), store.run_log(&run)))
}

/// The run that a file's name vouches for. A copy named `evidence.jsonl` claims none.
pub fn claimed_run(store: &Store, path: &Path) -> Option<String> {
    let folder = path.canonicalize().ok().and_then(|path| Some(path.parent()?.to_path_buf()));
    let among_runs = folder.is_some() && folder == store.runs().canonicalize().ok();
    path.file_stem()?.to_str().filter(|name| among_runs || is_run_id(name)).map(String::from)
}

/// Takes an id, a prefix that only one id has, `last`, or the `<run>.<n>` of a server's write.
fn resolve(store: &Store, name: &str) -> Result<String> {
    let hint = "`files-agent runs list` shows the runs, bar those whose logs `prune` has removed.";
    let missing = |message| Error::new(Code::NotFound, message, hint);
    let name = name.trim();
    if name == "last" {
        let last = summary::newest_first(store)?.find(Summary::did_a_job);
        return last
            .map(|last| last.run)
            .ok_or_else(|| missing("No run that did a job has a log here.".into()));
    }
    let given = drive::RunId::from(name);
    let prefix = given.without_call();
    let mut ids = summary::ids(store)?;
    ids.retain(|id| !prefix.is_empty() && id.starts_with(prefix));
    match &ids[..] {
        [id] => Ok(id.clone()),
        _ if ids.iter().any(|id| id == prefix) => Ok(prefix.into()),
        // A head without its log is evidence too.
        [] if is_run_id(prefix) && Head::path(store, prefix).exists() => Ok(prefix.into()),
        [] => Err(missing(format!("No run is named \"{}\".", text::name(name)))),
        _ => Err(missing(format!("{} runs start with \"{}\".", ids.len(), text::name(name)))),
    }
}

/// Whether the name has the form of a date, a time and a random part.
fn is_run_id(name: &str) -> bool {
    name.split('-').map(str::len).eq([8, 6, 6]) && name.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

/// Text from a log as one line that is safe to print.
pub fn words(text: impl ToString) -> String {
    const LONGEST: usize = 500;
    text::line(&text.to_string(), LONGEST)
}
