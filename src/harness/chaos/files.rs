//! A small folder drive, simulated or real, as ground truth. Its bytes are checked after every change.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use agent::Target;
use drive::path;
use folder::text::Texts;
use folder::volume::{Fault, Kind, Meta, Mutation, Quirks};
use folder::{MemoryVolume, RealVolume, Volume};
use parking_lot::Mutex;
use skills::Rules;
use supervision::Result;

use super::ground::{Ground, Observed, Seen, Spot, State, Weather, key};
use super::schedule::{Drive, Meddling};
use crate::harness::tap::{Operation, Tap, Tapped};

pub const PART: &str = "AX-204";
const OTHER_DEVICE: &str = "Accounts";
const MADE_FOLDER: &str = "Accounts/Invoices";
const ELSEWHERE: &str = "Desk";
const FOLDERS: [&str; 5] = [OTHER_DEVICE, ELSEWHERE, "Drawings", "Incoming", "Quality"];
/// Two go to a folder that has to be made, one to a folder that exists, and one to a person.
const FILES: [&str; 7] = [
    "Drawings/AX-204_RevA.dxf",
    "Drawings/AX-204_RevB.dxf",
    "Quality/NCR-1.txt",
    "Incoming/INV-1.txt",
    "Incoming/INV-2.txt",
    "Incoming/NCR-2.txt",
    "Incoming/untitled.txt",
];
const HOUSE_RULES: &str = "[[doc_type]]\nname = 'bill'\npatterns = ['^INV-']\nfolder = 'Accounts/Invoices'\n\
    [[doc_type]]\nname = 'report'\npatterns = ['^NCR-']\nfolder = 'Quality'\n";
/// In 2020, in nanoseconds.
const LONG_AGO: i64 = 1_600_000_000_000_000_000;

pub fn rules() -> Result<Rules> {
    Rules::for_folder(Some((HOUSE_RULES, Path::new("filing.toml"))))
}

pub struct Files {
    root: PathBuf,
    volume: Arc<dyn Volume>,
    memory: Option<Arc<MemoryVolume>>,
    texts: Texts,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    /// What a person last wrote into each file.
    bytes: BTreeMap<String, Vec<u8>>,
    /// The state before the change that is under way.
    before: State,
    seen: Vec<Seen>,
    log: Vec<String>,
    unplug: Option<u64>,
}

impl Files {
    /// With `real`, the drive is made in that empty folder.
    pub fn new(drive: Drive, real: Option<PathBuf>, texts: Texts) -> Result<Self> {
        let quirks = Quirks {
            lacks_no_replace: matches!(drive, Drive::NoRename | Drive::NoLinks),
            lacks_links: drive == Drive::NoLinks,
            other_device: (drive == Drive::TwoDevices).then(|| OTHER_DEVICE.into()),
            ..Quirks::default()
        };
        let memory = real.is_none().then(|| Arc::new(MemoryVolume::new(quirks)));
        let volume = memory.clone().map_or(Arc::new(RealVolume) as Arc<dyn Volume>, |memory| memory);
        let root = real.unwrap_or(MemoryVolume::ROOT.into());
        let files = Self { root, volume, memory, texts, notes: Mutex::default() };
        let fill = || {
            FOLDERS.iter().try_for_each(|folder| files.volume.make_folder(&files.root.join(folder)))?;
            FILES.iter().try_for_each(|id| files.write(id, format!("This is {id}.\n").into(), LONG_AGO))?;
            files.sync()
        };
        fill().map_err(|cause| store::storage_error("make a drive in", &files.root, &cause))?;
        Ok(files)
    }

    fn write(&self, id: &str, bytes: Vec<u8>, modified: i64) -> io::Result<()> {
        let size = bytes.len() as u64;
        let like = Meta { kind: Kind::File, size, modified, mode: Some(0o644), owner: None, identity: None };
        self.volume.create(&self.root.join(id), &mut bytes.as_slice(), &like)?;
        self.notes.lock().bytes.insert(key(id).into(), bytes);
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        // The made folder counts even when it is empty, or a power cut would bring back what left it.
        let made = Some(self.root.join(MADE_FOLDER)).filter(|folder| self.volume.stat(folder).is_ok());
        let all = made.into_iter().chain(FOLDERS.map(|id| self.root.join(id))).chain([self.root.clone()]);
        self.memory.iter().try_for_each(|memory| all.clone().try_for_each(|it| memory.sync_folder(&it)))
    }

    /// Each file's bytes and time, by id. What cannot be read is missing, and so counts as lost.
    fn snapshot(&self) -> BTreeMap<String, (Vec<u8>, i64)> {
        if let Some(memory) = &self.memory {
            return memory.snapshot().files;
        }
        let (mut files, mut open) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(path) = open.pop() {
            match (std::fs::read(&path), RealVolume.stat(&path)) {
                (Ok(bytes), Ok(meta)) => drop(files.insert(self.id(&path), (bytes, meta.modified))),
                _ => open.extend(path.read_dir().into_iter().flatten().flatten().map(|it| it.path())),
            }
        }
        files
    }

    /// Gives what was left of the count that this replaces.
    fn unplug_at(&self, nth: Option<u64>) -> Option<u64> {
        let memory = self.memory.as_ref()?;
        let replaced = std::mem::replace(&mut self.notes.lock().unplug, nth);
        let left = replaced.map(|nth| nth.saturating_sub(memory.operations()));
        memory.set_fault(nth.map(Fault::From));
        left
    }

    fn id(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }

    fn look_for_losses(&self) {
        let (files, mut notes) = (self.snapshot(), self.notes.lock());
        let Notes { bytes, seen, .. } = &mut *notes;
        for (file, written) in bytes {
            let mut copies = files.iter().filter(|(id, _)| key(id) == file).peekable();
            if copies.peek().is_none() || copies.any(|(_, (held, _))| held != written) {
                seen.push(Seen::Harm(format!("the bytes of {file} are lost or damaged")));
            }
        }
    }
}

impl Tap for Files {
    fn before(&self, operation: &Operation) -> io::Result<()> {
        if matches!(operation, Operation::Change(_)) {
            self.notes.lock().before = self.state();
        }
        Ok(())
    }

    fn after(&self, operation: &Operation) {
        let Operation::Change(change) = operation else { return };
        self.look_for_losses();
        let (state, mut notes) = (self.state(), self.notes.lock());
        // Each play on real files has a root of its own.
        notes.log.push(format!("{change:?}").replace(format!("{:?}", self.root).trim_matches('"'), ""));
        let seen = match change {
            Mutation::MakeFolder(folder) | Mutation::RemoveFolder(folder) => Seen::Folder(self.id(folder)),
            Mutation::Create(new) | Mutation::Rename(_, new) | Mutation::Link(_, new) => {
                let id = self.id(new);
                let (folder, file) = path::split(&id);
                let to = state.get(file).and_then(|spots| spots.iter().find(|spot| spot.folder == folder));
                // Any other name is a copy under way, which must be gone by the end.
                let Some(to) = to.filter(|_| notes.bytes.contains_key(file)) else { return };
                let from = notes.before.get(file).cloned().unwrap_or_default();
                Seen::Moved { file: file.into(), from, to: to.clone() }
            }
            Mutation::RemoveFile(_) => return,
        };
        notes.seen.push(seen);
    }
}

impl Ground for Files {
    fn target(self: Arc<Self>, Weather { faults, process, unplug }: Weather) -> Target {
        self.unplug_at(unplug);
        let watched = Arc::new(Tapped { inner: self.volume.clone(), tap: self.clone() });
        Target::Folder(folder::Setup {
            root: self.root.clone(),
            settle: Duration::ZERO,
            parts: None,
            skip: Vec::new(),
            progress: Default::default(),
            texts: self.texts.clone(),
            volume: Arc::new(Tapped { inner: faults.volume(watched), tap: process }),
        })
    }

    fn state(&self) -> State {
        let mut state = State::new();
        for (id, (bytes, modified)) in self.snapshot() {
            let (folder, file) = path::split(&id);
            state.entry(file.into()).or_default().push(Spot::on_disk(folder, bytes.len() as u64, modified));
        }
        state
    }

    fn observed(&self) -> Observed {
        self.unplug_at(None);
        self.look_for_losses();
        Observed { seen: std::mem::take(&mut self.notes.lock().seen), calls: 0 }
    }

    fn write_log(&self) -> Vec<String> {
        self.notes.lock().log.clone()
    }

    /// A half-moved file is left alone: which of its copies a person means is not for the oracle to say.
    fn meddle(&self, file: &str, how: Meddling) -> Result<Option<Spot>> {
        let files = self.snapshot();
        let found = files.iter().find(|(id, _)| key(id) == file).filter(|_| files.len() == FILES.len());
        let Some((id, (bytes, modified))) = found else { return Ok(None) };
        let (new, bytes, modified) = match how {
            Meddling::Moves => (format!("{ELSEWHERE}/{file}"), bytes.clone(), *modified),
            Meddling::Edits => (id.clone(), [bytes, &b"Checked.\n"[..]].concat(), modified + 1_000_000_000),
        };
        let spot = Spot::on_disk(path::split(&new).0, bytes.len() as u64, modified);
        // A person reaches the drive from another machine.
        let unplug = self.unplug_at(None);
        let done = self.volume.remove_file(&self.root.join(id));
        let done = done.and_then(|()| self.write(&new, bytes, modified)).and_then(|()| self.sync());
        self.unplug_at(unplug);
        done.map(|()| Some(spot)).map_err(|cause| store::storage_error("edit", &self.root.join(id), &cause))
    }

    fn power_cut(&self, seed: u64) {
        self.memory.iter().for_each(|memory| memory.power_cut(seed));
    }
}
