//! What was read before: one small file per document, replaced atomically. No lock or index is needed, and
//! an entry that is missing, torn or unwritable only means that the document is read again.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use store::{Disk, RealDisk};

use super::limits::{MAX_CACHE_BYTES, MIB};
use super::reason::{Outcome, Reason};

/// Raise it when a parser or a limit changes what a file yields. Older entries then age out.
const VERSION: u32 = 2;
/// The coarsest clock among common disks. Within one tick a file can change and keep its time.
const CLOCK_TICK: Duration = Duration::from_secs(2);
/// A busy machine can cause a timeout or a crash, so those are tried again, though not on every run.
const RETRY_AFTER: Duration = Duration::from_secs(3600);
const PRUNE_EVERY_BYTES: u64 = 16 * MIB;
const BLOCK_BYTES: u64 = 4096;

/// One state of one ordinary file, whatever its name.
#[derive(PartialEq)]
pub struct Identity {
    pub size: u64,
    modified: SystemTime,
    key: String,
}

impl Identity {
    pub fn of(path: &Path, file: &Metadata) -> Outcome<Self> {
        if !file.is_file() {
            return Err(Reason::NotAFile);
        }
        let (size, modified) = (file.len(), file.modified()?);
        let place = inode(file).ok_or(path);
        // The time of birth tells a new file from a deleted one whose inode it reuses.
        let key = store::short_digest(format!("{:?}", (VERSION, place, size, modified, file.created().ok())));
        Ok(Self { size, modified, key })
    }

    /// What OCR read is kept apart, so that an answer without it never depends on what was read before.
    pub fn by_ocr(&self) -> Self {
        Self { key: format!("{}-ocr", self.key), ..*self }
    }
}

#[cfg(unix)]
fn inode(file: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    (file.ino() != 0).then(|| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> Option<(u64, u64)> {
    None
}

pub struct Cache {
    folder: PathBuf,
    /// Bytes that may still be written before the next pruning. The first write always prunes.
    allowance: Mutex<u64>,
}

impl Cache {
    pub fn new(root: PathBuf) -> Self {
        Self { folder: root.join("text"), allowance: Mutex::new(0) }
    }

    pub fn get(&self, file: &Identity) -> Option<Outcome> {
        let bytes = fs::read(self.folder.join(&file.key)).ok()?;
        let (saved, outcome): (SystemTime, Outcome) = serde_json::from_slice(&bytes).ok()?;
        let doubtful = matches!(outcome, Err(Reason::TooSlow | Reason::Crashed | Reason::OcrFailed));
        (!doubtful || is_within(saved, RETRY_AFTER)).then_some(outcome)
    }

    pub fn put(&self, file: &Identity, outcome: &Outcome) {
        let transient =
            matches!(outcome, Err(Reason::NeedsOcr | Reason::Changed | Reason::Io(_) | Reason::NoWorker(_)));
        if transient || is_within(file.modified, CLOCK_TICK) {
            return;
        }
        let Ok(bytes) = serde_json::to_vec(&(SystemTime::now(), outcome)) else { return };
        self.make_room(bytes.len() as u64);
        if let Err(cause) = RealDisk.put(&self.folder.join(&file.key), &bytes, false) {
            tracing::debug!(%cause, "the text cache cannot be written");
        }
    }

    fn make_room(&self, bytes: u64) {
        let mut allowance = self.allowance.lock();
        *allowance = allowance.checked_sub(bytes.next_multiple_of(BLOCK_BYTES)).unwrap_or_else(|| {
            prune(&self.folder, MAX_CACHE_BYTES - PRUNE_EVERY_BYTES);
            PRUNE_EVERY_BYTES
        });
    }
}

fn is_within(time: SystemTime, span: Duration) -> bool {
    time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < span
}

/// Keeps the newest entries that fit in `room`.
fn prune(folder: &Path, room: u64) {
    let describe = |entry: fs::DirEntry| {
        let file = entry.metadata().ok()?;
        Some((file.modified().ok()?, file.len().next_multiple_of(BLOCK_BYTES), entry.path()))
    };
    let mut entries: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    entries.sort_unstable();
    let mut used = 0;
    for (_, size, path) in entries.into_iter().rev() {
        used += size;
        if used > room {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_drops_the_oldest_entries() {
        let folder = tempfile::tempdir().unwrap();
        for (name, hours) in [("a", 2), ("b", 1), ("c", 3)] {
            let path = folder.path().join(name);
            fs::write(&path, "entry").unwrap();
            let file = fs::File::options().write(true).open(path).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_hours(hours)).unwrap();
        }
        prune(folder.path(), 2 * BLOCK_BYTES);
        assert_eq!(RealDisk.list(folder.path()).unwrap(), ["a", "c"].map(|name| folder.path().join(name)));
    }

    #[test]
    fn a_file_saved_just_now_is_not_cached() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path().into());
        let file = Identity { size: 1, modified: SystemTime::now() + CLOCK_TICK / 2, key: "key".into() };
        cache.put(&file, &Ok("text".into()));
        assert_eq!(cache.get(&file), None);
    }

    #[test]
    fn only_doubtful_reasons_expire() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path().into());
        let file = Identity { size: 1, modified: SystemTime::UNIX_EPOCH, key: "key".into() };
        for (reason, lasts) in [(Reason::TooSlow, false), (Reason::Crashed, false), (Reason::Encrypted, true)]
        {
            let outcome = Err(reason);
            cache.put(&file, &outcome);
            assert_eq!(cache.get(&file).as_ref(), Some(&outcome));
            let old = serde_json::to_vec(&(SystemTime::now() - RETRY_AFTER, &outcome)).unwrap();
            fs::write(cache.folder.join("key"), old).unwrap();
            assert_eq!(cache.get(&file).is_some(), lasts, "{outcome:?}");
        }
    }
}
