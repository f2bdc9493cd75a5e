//! A file system in memory that can lack features, fail, and lose power. It is deterministic.

mod disk;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};

use parking_lot::{Mutex, MutexGuard};

use self::disk::{Disk, Node};
use super::{Meta, Source, Visit, Volume, not_regular};

/// How the volume falls short of a local disk.
#[derive(Clone, Debug, Default)]
pub struct Quirks {
    pub lacks_no_replace: bool,
    pub lacks_links: bool,
    /// The id of a folder that is another device's mount point.
    pub other_device: Option<String>,
    /// That device keeps times in steps of this many nanoseconds. Zero keeps them whole.
    pub time_step: i64,
}

/// Operations, reads among them, count from 1, from the moment that the fault is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// That one operation fails.
    At(u64, ErrorKind),
    /// It and all later ones do, which is all that a disk sees of a process dying.
    From(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mutation {
    Create(PathBuf),
    Rename(PathBuf, PathBuf),
    Link(PathBuf, PathBuf),
    RemoveFile(PathBuf),
    MakeFolder(PathBuf),
    RemoveFolder(PathBuf),
}

/// Everything below the root, by id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// Bytes and modification time.
    pub files: BTreeMap<String, (Vec<u8>, i64)>,
    pub folders: BTreeSet<String>,
}

#[derive(Default)]
pub struct MemoryVolume {
    quirks: Quirks,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    disk: Disk,
    log: Vec<Mutation>,
    operations: u64,
    fault: Option<Fault>,
}

impl MemoryVolume {
    /// The `root` to start the drive with.
    pub const ROOT: &str = "/memory";
    /// The volume's clock stands still at this time, early in 2027.
    pub const NOW: i64 = 1_800_000_000_000_000_000;

    pub fn new(quirks: Quirks) -> Self {
        Self { quirks, inner: Mutex::default() }
    }

    /// Makes or replaces a file, and the folders above it, as a person would: durably and outside the log.
    pub fn add_file(&self, id: &str, bytes: impl AsRef<[u8]>, modified: i64) -> io::Result<()> {
        let path = Self::path(id)?;
        let modified = self.kept_time(&path, modified);
        self.inner.lock().disk.put(&path, Node::file(bytes.as_ref(), modified, true))
    }

    pub fn add_folder(&self, id: &str) -> io::Result<()> {
        self.inner.lock().disk.put_folders(&Self::path(id)?).map(drop)
    }

    pub fn snapshot(&self) -> Snapshot {
        self.inner.lock().disk.snapshot()
    }

    pub fn log(&self) -> Vec<Mutation> {
        self.inner.lock().log.clone()
    }

    /// How many operations were asked for since the last `set_fault`.
    pub fn operations(&self) -> u64 {
        self.inner.lock().operations
    }

    pub fn set_fault(&self, fault: Option<Fault>) {
        let mut inner = self.inner.lock();
        (inner.fault, inner.operations) = (fault, 0);
    }

    /// Keeps, drops or tears whatever was not synced, as `seed` decides. A rename stays atomic.
    pub fn power_cut(&self, seed: u64) {
        self.inner.lock().disk.power_cut(&mut fastrand::Rng::with_seed(seed));
    }

    fn path(id: &str) -> io::Result<PathBuf> {
        crate::path_of(Path::new(Self::ROOT), id).map_err(io::Error::other)
    }

    fn is_on_other_device(&self, path: &Path) -> bool {
        let mount = self.quirks.other_device.as_ref();
        mount.zip(path.strip_prefix(Self::ROOT).ok()).is_some_and(|(mount, path)| path.starts_with(mount))
    }

    fn kept_time(&self, path: &Path, time: i64) -> i64 {
        let step = if self.is_on_other_device(path) { self.quirks.time_step.max(1) } else { 1 };
        time.saturating_sub(time.rem_euclid(step))
    }

    fn begin(&self) -> io::Result<MutexGuard<'_, Inner>> {
        let mut inner = self.inner.lock();
        inner.operations += 1;
        match inner.fault {
            Some(Fault::At(nth, kind)) if nth == inner.operations => Err(kind.into()),
            Some(Fault::From(nth)) if nth <= inner.operations => Err(io::Error::other("the volume is gone")),
            _ => Ok(inner),
        }
    }

    fn mutate(&self, entry: Mutation, change: impl FnOnce(&mut Disk) -> io::Result<()>) -> io::Result<()> {
        let mut inner = self.begin()?;
        change(&mut inner.disk)?;
        inner.log.push(entry);
        Ok(())
    }

    fn can_join(&self, from: &Path, to: &Path, lacking: bool) -> io::Result<()> {
        if self.is_on_other_device(from) != self.is_on_other_device(to) {
            return Err(ErrorKind::CrossesDevices.into());
        }
        if lacking { Err(ErrorKind::Unsupported.into()) } else { Ok(()) }
    }
}

impl Volume for MemoryVolume {
    fn blocks(&self) -> bool {
        false
    }

    fn now(&self) -> i64 {
        Self::NOW
    }

    fn list(&self, folder: &Path, visit: &mut Visit) -> io::Result<()> {
        let entries = self.begin()?.disk.list(folder)?;
        entries.iter().for_each(|(name, meta)| visit(name, meta.kind, &|| Ok(*meta)));
        Ok(())
    }

    fn stat(&self, path: &Path) -> io::Result<Meta> {
        let disk = &self.begin()?.disk;
        Ok(disk.meta(disk.find(path)?))
    }

    fn open(&self, path: &Path) -> io::Result<(Box<dyn Source>, Meta)> {
        let disk = &self.begin()?.disk;
        let inode = disk.find(path)?;
        Ok((Box::new(Cursor::new(disk.bytes(inode).ok_or_else(not_regular)?)), disk.meta(inode)))
    }

    /// Four operations, so that a fault can leave the file empty, half written, or whole but not synced.
    fn create(&self, path: &Path, source: &mut dyn Read, like: &Meta) -> io::Result<()> {
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        self.mutate(Mutation::Create(path.into()), |disk| disk.add(path, Node::file(&[], Self::NOW, false)))?;
        let (half, time) = (&bytes[..bytes.len() / 2], self.kept_time(path, like.modified));
        let stages = [(half, Self::NOW, false), (&bytes, time, false), (&bytes, time, true)];
        for (bytes, modified, synced) in stages {
            self.begin()?.disk.put(path, Node::file(bytes, modified, synced))?;
        }
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.mutate(Mutation::Rename(from.into(), to.into()), |disk| {
            self.can_join(from, to, self.quirks.lacks_no_replace)?;
            disk.change(disk.find(from)?, Some(from), Some(to))
        })
    }

    fn link(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.mutate(Mutation::Link(from.into(), to.into()), |disk| {
            self.can_join(from, to, self.quirks.lacks_links)?;
            disk.change(disk.find(from)?, None, Some(to))
        })
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        self.mutate(Mutation::RemoveFile(path.into()), |disk| {
            let inode = disk.find(path)?;
            disk.bytes(inode).ok_or(ErrorKind::IsADirectory)?;
            disk.change(inode, Some(path), None)
        })
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        self.mutate(Mutation::MakeFolder(path.into()), |disk| disk.add(path, Node::folder()))
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        self.mutate(Mutation::RemoveFolder(path.into()), |disk| {
            if !disk.list(path)?.is_empty() {
                return Err(ErrorKind::DirectoryNotEmpty.into());
            }
            disk.change(disk.find(path)?, Some(path), None)
        })
    }

    fn sync_folder(&self, path: &Path) -> io::Result<()> {
        self.begin()?.disk.sync(path)
    }
}
