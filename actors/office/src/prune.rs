//! Freeing old logs, plans, and the zips of packs that were made at the desk.
//!
//! Invariant: no journal and no record of a pack is touched, so undo, the open questions and holders need nothing that goes.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use guard::Activity;
use guard::approvals::Ledger;
use serde::Serialize;
use store::{Store, storage_error};
use supervision::Result;
use trace::seal::Head;

const SHORTEST_NAME: usize = 12;

#[derive(Default, Serialize)]
pub struct Pruned {
    pub logs: usize,
    pub plans: usize,
    pub bytes: u64,
    /// Logs and plans that are old enough, and still needed.
    pub kept: usize,
}

/// Removes what was last written before `cutoff`. With `preview`, only counts it.
pub fn prune(store: &Store, cutoff: SystemTime, preview: bool) -> Result<Pruned> {
    let requests = Ledger::read(store)?.requests;
    let waiting = Vec::from_iter(requests.iter().filter(|it| it.expires_at > jiff::Timestamp::now()));
    let held_runs: BTreeSet<_> = waiting.iter().map(|it| it.run.without_call()).collect();
    let held_plans: BTreeSet<_> =
        waiting.iter().filter_map(|it| it.subject.arguments["plan"].as_str()).collect();
    // What a damaged journal has lost, only the logs can still tell.
    let is_damaged = |drive: &String| !Activity::read(store, drive).is_ok_and(|it| it.damage.is_none());
    let needs_all_logs = guard::drives(store)?.iter().any(is_damaged);

    let mut pruned = Pruned::default();
    for (run, log) in older(store, &store.runs(), "jsonl", cutoff)? {
        if needs_all_logs || held_runs.contains(run.as_str()) || Head::is_live(store, &run) {
            pruned.kept += 1;
            continue;
        }
        // The head goes first: one that outlived its log would show the log as stolen.
        let head = Head::path(store, &run);
        for path in [head.with_extension("lock"), head, log] {
            pruned.bytes += free(&path, preview)?;
        }
        pruned.logs += 1;
    }
    for (plan, path) in older(store, &store.plans(), "json", cutoff)? {
        if held_plans.contains(plan.as_str()) {
            pruned.kept += 1;
            continue;
        }
        pruned.bytes += free(&path, preview)?;
        pruned.plans += 1;
    }
    for (_, zip) in older(store, &store.downloads(), "zip", cutoff)? {
        pruned.bytes += free(&zip, preview)?;
    }
    Ok(pruned)
}

/// Removes the text cache of the first release, and gives its size.
pub fn prune_old_cache(cache: &Path, preview: bool) -> Result<u64> {
    let folder = cache.join("text");
    if folder.is_symlink() {
        return Ok(0);
    }
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let bytes = paths.filter(|path| is_ours(path)).map(|path| free(&path, preview)).sum::<Result<u64>>()?;
    if !preview {
        let _ = std::fs::remove_dir(folder);
    }
    Ok(bytes)
}

/// A plain file that is named by a digest or a run. Whatever else a person has put there stays.
fn is_ours(path: &Path) -> bool {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    stem.len() >= SHORTEST_NAME
        && stem.trim_end_matches("-ocr").chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        && path.symlink_metadata().is_ok_and(|file| file.is_file())
}

/// The files of one kind in a folder, each with its name less the extension.
fn older(
    store: &Store,
    folder: &Path,
    extension: &str,
    cutoff: SystemTime,
) -> Result<Vec<(String, PathBuf)>> {
    let paths = store.disk.list(folder).map_err(|cause| storage_error("list", folder, &cause))?;
    let old = |path: PathBuf| {
        let is_old =
            path.extension()? == extension && path.symlink_metadata().ok()?.modified().ok()? < cutoff;
        (is_old && is_ours(&path)).then_some((path.file_stem()?.to_str()?.into(), path))
    };
    Ok(paths.into_iter().filter_map(old).collect())
}

fn free(path: &Path, preview: bool) -> Result<u64> {
    let remove = || -> io::Result<u64> {
        let bytes = path.symlink_metadata()?.len();
        if preview { Ok(bytes) } else { std::fs::remove_file(path).map(|()| bytes) }
    };
    match remove() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(0),
        freed => freed.map_err(|cause| storage_error("remove", path, &cause)),
    }
}
