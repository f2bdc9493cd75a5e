//! A disk in memory that remembers what was synced, so that it can lose power. It is deterministic.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use crate::{Disk, Lock, Log};

/// Clones are one disk.
#[derive(Clone, Default)]
pub struct MemoryDisk(Arc<Mutex<Inner>>);

#[derive(Default)]
struct Inner {
    files: BTreeMap<PathBuf, File>,
    /// The same paths, oldest first.
    born: Vec<PathBuf>,
    locked: BTreeSet<PathBuf>,
    operations: u64,
    dies_at: Option<u64>,
}

impl Inner {
    /// Creates the file if need be.
    fn file(&mut self, path: &Path) -> &mut File {
        self.files.entry(path.into()).or_insert_with(|| {
            self.born.push(path.into());
            File::default()
        })
    }
}

#[derive(Default)]
struct File {
    bytes: Vec<u8>,
    /// How many of the bytes are safe.
    synced: usize,
    name: Name,
}

#[derive(Default)]
enum Name {
    #[default]
    Unsynced,
    /// The name may yet go back to these bytes.
    Replaces(Vec<u8>),
    Synced,
}

impl File {
    fn durable(bytes: Vec<u8>) -> Self {
        Self { synced: bytes.len(), bytes, name: Name::Synced }
    }

    fn after_power_cut(mut self, random: &mut fastrand::Rng) -> Option<Self> {
        match self.name {
            Name::Unsynced if random.bool() => return None,
            Name::Replaces(old) if random.bool() => return Some(Self::durable(old)),
            _ => {}
        }
        let kept = match random.u8(..4) {
            0 | 1 => self.synced,
            2 => random.usize(self.synced..=self.bytes.len()),
            _ => self.bytes.len(),
        };
        self.bytes.truncate(kept);
        Some(Self::durable(self.bytes))
    }
}

impl MemoryDisk {
    /// Keeps, drops or tears whatever was not synced, as `seed` decides, and brings a dead disk back.
    pub fn power_cut(&self, seed: u64) {
        let mut inner = self.0.lock();
        // Each file has its own draw, by age, since names hold random ids and a seed must repeat.
        let born = std::mem::take(&mut inner.born);
        let mut random = fastrand::Rng::with_seed(seed);
        for path in born {
            let mut random = random.fork();
            let survivor = inner.files.remove(&path).and_then(|file| file.after_power_cut(&mut random));
            survivor.into_iter().for_each(|file| *inner.file(&path) = file);
        }
        inner.dies_at = None;
    }

    /// The nth operation from now, counted from 1, and all later ones fail, which is all that a disk sees of
    /// a process dying. `None` revives it.
    pub fn die_at(&self, nth: Option<u64>) {
        let mut inner = self.0.lock();
        (inner.dies_at, inner.operations) = (nth, 0);
    }

    /// How many operations were asked for since the last `die_at`.
    pub fn operations(&self) -> u64 {
        self.0.lock().operations
    }

    fn begin(&self) -> io::Result<MutexGuard<'_, Inner>> {
        let mut inner = self.0.lock();
        inner.operations += 1;
        match inner.dies_at {
            Some(nth) if nth <= inner.operations => Err(io::Error::other("the disk is gone")),
            _ => Ok(inner),
        }
    }
}

impl Disk for MemoryDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.begin()?.files.get(path).ok_or(ErrorKind::NotFound)?.bytes.clone())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let entry = |path: &PathBuf| Some(folder.join(path.strip_prefix(folder).ok()?.iter().next()?));
        let mut entries: Vec<_> = self.begin()?.files.keys().filter_map(entry).collect();
        entries.dedup();
        Ok(entries)
    }

    fn append(&self, path: &Path) -> io::Result<Box<dyn Log>> {
        self.begin()?.file(path);
        Ok(Box::new(MemoryLog { disk: self.clone(), path: path.into() }))
    }

    fn put(&self, path: &Path, bytes: &[u8], durable: bool) -> io::Result<()> {
        let mut inner = self.begin()?;
        let file = inner.file(path);
        let name = match std::mem::take(file) {
            File { name: Name::Synced, bytes, synced } => Name::Replaces(bytes[..synced].into()),
            unsynced => unsynced.name,
        };
        let bytes = bytes.to_vec();
        *file = if durable { File::durable(bytes) } else { File { bytes, synced: 0, name } };
        Ok(())
    }

    fn try_lock(&self, path: &Path) -> io::Result<Option<Lock>> {
        self.begin()?.file(path);
        let is_free = self.0.lock().locked.insert(path.into());
        Ok(is_free.then(|| Box::new(Held(self.clone(), path.into())) as Lock))
    }
}

struct Held(MemoryDisk, PathBuf);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.0.lock().locked.remove(&self.1);
    }
}

struct MemoryLog {
    disk: MemoryDisk,
    path: PathBuf,
}

impl MemoryLog {
    fn change(&self, change: impl FnOnce(&mut File)) -> io::Result<()> {
        Ok(self.disk.begin()?.files.get_mut(&self.path).map(change).ok_or(ErrorKind::NotFound)?)
    }
}

impl Log for MemoryLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.change(|file| file.bytes.extend_from_slice(bytes))
    }

    fn sync(&mut self) -> io::Result<()> {
        self.change(|file| (file.synced, file.name) = (file.bytes.len(), Name::Synced))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Everything that a power cut can leave of the file that `write` makes.
    fn remains(write: impl Fn(&MemoryDisk, &Path) -> io::Result<()>) -> Vec<String> {
        let cut = |seed| {
            let (disk, path) = (MemoryDisk::default(), Path::new("/a/b"));
            write(&disk, path).unwrap();
            disk.power_cut(seed);
            disk.read(path).map_or("gone".into(), |bytes| String::from_utf8(bytes).unwrap())
        };
        (0..200).map(cut).collect::<BTreeSet<_>>().into_iter().collect()
    }

    #[test]
    fn a_power_cut_takes_only_what_was_not_synced() {
        let half_synced = remains(|disk, path| {
            let mut log = disk.append(path)?;
            log.write(b"ab").and_then(|()| log.sync()).and_then(|()| log.write(b"cd"))
        });
        assert_eq!(half_synced, ["ab", "abc", "abcd"]);
        assert_eq!(remains(|disk, path| disk.append(path)?.write(b"a")), ["", "a", "gone"]);
        assert_eq!(remains(|disk, path| disk.put(path, b"ab", true)), ["ab"]);
        let replaced = remains(|disk, path| disk.put(path, b"old", true).and(disk.put(path, b"n", false)));
        assert_eq!(replaced, ["", "n", "old"]);
    }

    #[test]
    fn a_lock_ends_with_its_holder_and_a_dead_disk_takes_nothing() {
        let (disk, path) = (MemoryDisk::default(), Path::new("/a/b/c"));
        let mut log = disk.append(path).unwrap();
        let held = disk.try_lock(path).unwrap();
        assert!(disk.try_lock(path).unwrap().is_none());
        disk.die_at(Some(2));
        assert_eq!([b"a", b"b", b"c"].map(|bytes| log.write(bytes).is_ok()), [true, false, false]);
        drop(held);
        disk.die_at(None);
        assert!(disk.try_lock(path).unwrap().is_some());
        assert_eq!(disk.read(path).unwrap(), b"a");
        assert_eq!(disk.list(Path::new("/a")).unwrap(), [Path::new("/a/b")]);
    }
}
