//! The few operations that logs, journals and plans need, so that a test can put another disk under them.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// Files and folders are created private to the user, with their parents.
pub trait Disk: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// For a file that may be too large to hold at once.
    fn stream(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(io::Cursor::new(self.read(path)?)))
    }
    /// In bytes.
    fn length(&self, path: &Path) -> io::Result<u64> {
        Ok(self.read(path)?.len() as u64)
    }
    /// The entries of a folder, sorted. A missing folder has none.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;
    /// Opens a file to add to its end, creating it if need be.
    fn append(&self, path: &Path) -> io::Result<Box<dyn Log>>;
    /// Gives the file these bytes or leaves it as it was. With `durable`, they survive a power cut.
    fn put(&self, path: &Path, bytes: &[u8], durable: bool) -> io::Result<()>;
    /// Takes an exclusive lock that ends with the process, or gives `None` if another holder has it.
    fn try_lock(&self, path: &Path) -> io::Result<Option<Lock>>;
    /// Whether anybody holds that lock now. Trying a lock makes its file, so one that is not there is left alone.
    fn is_locked(&self, path: &Path) -> bool {
        !self.length(path).is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound)
            && self.try_lock(path).is_ok_and(|lock| lock.is_none())
    }
}

pub type Lock = Box<dyn Send + Sync>;

pub trait Log: Send {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()>;
    /// Makes everything written so far, and the file's name, survive a power cut.
    fn sync(&mut self) -> io::Result<()>;
}

pub struct RealDisk;

impl Disk for RealDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn stream(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(File::open(path)?))
    }

    fn length(&self, path: &Path) -> io::Result<u64> {
        Ok(fs::metadata(path)?.len())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
        };
        paths.sort();
        Ok(paths)
    }

    fn append(&self, path: &Path) -> io::Result<Box<dyn Log>> {
        Ok(Box::new(RealLog { file: open_private(path)?, unsynced_name: Some(path.into()) }))
    }

    fn put(&self, path: &Path, bytes: &[u8], durable: bool) -> io::Result<()> {
        let staged = path.with_extension(format!(
            "{:x}.tmp",
            std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), path)
        ));
        let stage = || {
            let mut file = open_private(&staged)?;
            file.write_all(bytes)?;
            if durable { file.sync_data() } else { Ok(()) }
        };
        stage().and_then(|()| fs::rename(&staged, path)).inspect_err(|_| drop(fs::remove_file(&staged)))?;
        if durable { sync_name(path) } else { Ok(()) }
    }

    fn try_lock(&self, path: &Path) -> io::Result<Option<Lock>> {
        lock_with(File::try_lock, path)
    }
}

impl RealDisk {
    /// As `try_lock`, but any number may hold it at once.
    pub fn try_lock_shared(&self, path: &Path) -> io::Result<Option<Lock>> {
        lock_with(File::try_lock_shared, path)
    }
}

fn lock_with(lock: fn(&File) -> Result<(), TryLockError>, path: &Path) -> io::Result<Option<Lock>> {
    let file = open_private(path)?;
    match lock(&file) {
        Ok(()) => Ok(Some(Box::new(file))),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

struct RealLog {
    file: File,
    unsynced_name: Option<PathBuf>,
}

impl Log for RealLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.sync_data()?;
        self.unsynced_name.take().map_or(Ok(()), |path| sync_name(&path))
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    let (mut folder, mut file) = (fs::DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    if let Some(parent) = path.parent() {
        folder.recursive(true).create(parent)?;
    }
    file.create(true).read(true).append(true).open(path)
}

/// Syncs the file's folder and, as that may be new too, the one above. Windows cannot sync a folder.
fn sync_name(path: &Path) -> io::Result<()> {
    let folders = path.ancestors().skip(1).take(if cfg!(unix) { 2 } else { 0 });
    folders
        .filter(|folder| !folder.as_os_str().is_empty())
        .try_for_each(|folder| File::open(folder)?.sync_all())
}
