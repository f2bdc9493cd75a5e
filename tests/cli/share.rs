//! A shared drive on real files, and a user who works on it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::support::{User, files_below, wait_until};

pub struct Share {
    pub user: User,
    pub root: PathBuf,
}

/// Each file's bytes and modification time, and `None` for each folder.
pub type Snapshot = BTreeMap<PathBuf, Option<(Vec<u8>, SystemTime)>>;

impl Share {
    pub fn new() -> Self {
        let user = User::new();
        let root = user.path("drive");
        std::fs::create_dir(&root).unwrap();
        Self { user: user.flags(&["--root", root.to_str().unwrap()]), root }
    }

    /// Saves a file, dated 2019 so that it has settled.
    pub fn file(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = std::fs::File::create(&path).unwrap();
        std::io::Write::write_all(&mut file, bytes.as_ref()).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::new(1_560_000_000, 123_456_700)).unwrap();
        self
    }

    pub fn folder(&self, path: impl AsRef<Path>) -> &Self {
        std::fs::create_dir_all(self.root.join(path)).unwrap();
        self
    }

    /// Leaves another, empty folder at the root, as a share does that is not connected.
    pub fn unmount(&self) {
        self.move_root_to("unmounted");
        std::fs::create_dir(&self.root).unwrap();
    }

    pub fn remount(&self) {
        self.move_root_to("mount point");
        std::fs::rename(self.user.path("unmounted"), &self.root).unwrap();
    }

    /// Windows renames no folder while a server that has just started is reading in it.
    fn move_root_to(&self, name: &str) {
        wait_until(|| std::fs::rename(&self.root, self.user.path(name)).is_ok());
    }

    /// Every file's path below the root, sorted.
    pub fn paths(&self) -> Vec<String> {
        let id = |path: &PathBuf| {
            path.strip_prefix(&self.root).unwrap().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        let mut paths: Vec<_> = files_below(&self.root).iter().map(id).collect();
        paths.sort();
        paths
    }

    pub fn snapshot(&self) -> Snapshot {
        let (mut snapshot, mut folders) = (Snapshot::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let (path, kind) = (entry.path(), entry.metadata().unwrap());
                let file = kind.is_file().then(|| (std::fs::read(&path).unwrap(), kind.modified().unwrap()));
                snapshot.insert(path.strip_prefix(&self.root).unwrap().into(), file);
                folders.extend(kind.is_dir().then_some(path));
            }
        }
        snapshot
    }
}
