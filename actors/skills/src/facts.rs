//! Everything that filing decides on, and which part of the drive is being tidied.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use catalogue::{Blocks, Drawing, House, Roles};
use drive::{File, FileId, Folder, FolderId, Listing, NOTE_MARK, Part, Profile, Seat, Stamp, path, text};
use elsa::sync::FrozenMap;
use supervision::{Code, Error, Result};

use crate::paths::below_root;
use crate::shared::{Folders, may_show_a_block, row};
use crate::tree::{Target, Tree};
use crate::{Context, Rules};

/// A drive as one call read it.
pub(crate) struct WholeDrive {
    pub profile: Profile,
    pub listing: Arc<Listing>,
    pub folders: Arc<[Folder]>,
    pub seat: Option<Seat>,
    /// A folder's parts list. Filing goes on without one that cannot be read.
    pub parts: Result<Arc<[Part]>>,
}

pub(crate) struct Facts<'a> {
    pub profile: Profile,
    pub listing: &'a Listing,
    pub all_folders: &'a [Folder],
    pub folders: Folders<'a>,
    pub tree: Tree<'a>,
    /// Empty on a drive that links its drawings to parts itself.
    pub house: House<'a>,
    pub is_parts_list_unread: bool,
    /// Where the house rules file. They settle how a folder that is yet to be made is spelt.
    targets: Vec<Target>,
    /// Folders that do not exist yet and that only a document's text has named, by path.
    planned: FrozenMap<String, Box<Folder>>,
    pub rules: &'a Rules,
    pub context: &'a Context,
    pub tidied: Vec<&'a Folder>,
    /// The tidied folders and, of an incoming one, those below it.
    covered: HashSet<&'a FolderId>,
    /// The folders whose files set an example.
    pub homes: HashMap<&'a FolderId, &'a Folder>,
    seat: Option<&'a str>,
    /// By name, what we filed in folders that are gone. Renaming a folder confirms nothing in it.
    adrift: HashMap<&'a str, Vec<&'a Stamp>>,
}

impl<'a> Facts<'a> {
    pub fn new(drive: &'a WholeDrive, rules: &'a Rules, context: &'a Context) -> Self {
        let (profile, listing, all_folders) = (drive.profile, &*drive.listing, &*drive.folders);
        let (folders, tree) = (Folders::new(all_folders), Tree::new(profile, all_folders, rules, listing));
        let mut targets = Vec::new();
        for rule in rules.house() {
            targets.push(tree.target(&rule.folder, &targets));
        }
        static NOTHING: LazyLock<Listing> = LazyLock::new(Listing::default);
        let (named, parts) = (if profile.is_folder() { listing } else { &NOTHING }, drive.parts.as_deref());
        let house = House::new(named, rules.drawings(), rules.roles(), parts.unwrap_or_default());
        let is_home = |folder: &&Folder| !folder.archived && tree.is_home(folder);
        let mut homes: HashMap<_, _> =
            all_folders.iter().filter(is_home).map(|folder| (&folder.id, folder)).collect();
        // Nothing is filed into an incoming folder, so what waits in one is no example.
        for incoming in rules.incoming().iter().filter_map(|name| Roles::resolve(name, all_folders)) {
            homes.remove(&incoming.id);
        }
        let seat = drive.seat.as_ref().map(|seat| seat.id.as_str());
        let (tidied, covered) = Default::default();
        let mut adrift = HashMap::<_, Vec<_>>::new();
        for (id, stamp) in context.past.filings.moved_from.values().flatten() {
            let (folder, name) = path::split(id.as_str());
            if folders.get(&folder.into()).is_none() && context.past.filings.filed.contains(id) {
                adrift.entry(name).or_default().push(stamp);
            }
        }
        Self {
            listing,
            all_folders,
            folders,
            tree,
            house,
            is_parts_list_unread: parts.is_err(),
            targets,
            planned: FrozenMap::new(),
            profile,
            rules,
            context,
            tidied,
            covered,
            homes,
            seat,
            adrift,
        }
    }

    /// The folder at this path, whether or not it exists.
    pub fn folder_at(&self, path: &str) -> &Folder {
        let plan = || self.planned.insert(path.into(), self.tree.target(path, &self.targets).folder.into());
        self.tree.at(path).or_else(|| self.planned.get(path)).unwrap_or_else(plan)
    }

    /// The folders to make before a file can go to this one, outermost first.
    pub fn creates(&self, folder: &Folder) -> Vec<FolderId> {
        match self.folders.get(&folder.id) {
            Some(_) => Vec::new(),
            None => self.tree.target(folder.id.as_str(), &self.targets).creates,
        }
    }

    /// What a file at this path is by itself, with its title block if that is among `blocks`.
    pub fn drawing(&self, id: &FileId, blocks: &Blocks) -> Option<Drawing> {
        self.profile.is_folder().then(|| self.house.read(id, blocks))?
    }

    pub fn may_show_a_block(&self, id: &FileId) -> bool {
        self.profile.is_folder() && may_show_a_block(path::split(id.as_str()).1)
    }

    /// The files that have this name in `folder`, in any case.
    pub fn namesakes_in(&self, folder: &Folder, name: &str) -> impl Iterator<Item = &'a File> {
        let name = text::fold(name);
        let is_there = move |file: &&File| file.folder.as_ref() == Some(&folder.id) && !row(file).trashed;
        self.listing.files.iter().filter(is_there).filter(move |file| text::fold(&file.name) == name)
    }

    /// Whether we filed it on a folder drive, and no person has confirmed that.
    pub fn is_unconfirmed(&self, file: &File) -> bool {
        let stamps = self.adrift.get(path::split(file.id.as_str()).1);
        self.context.past.filings.filed.contains(&file.id)
            || stamps.is_some_and(|stamps| stamps.contains(&&file.stamp()))
    }

    pub fn is_dismissed(&self, file: &File) -> bool {
        self.context.past.dismissed.get(&file.id).is_some_and(|stamp| *stamp == file.stamp())
    }

    /// People and models say "Incoming" for the incoming folder, whatever this house calls it.
    fn means_incoming(&self, words: &str) -> bool {
        self.profile.is_folder() && text::fold(words) == "incoming" && self.tree.at(words).is_none()
    }

    /// A folder by its path, its name if no other has that, or its id.
    pub fn folder(&self, words: &str) -> Option<&'a Folder> {
        let by_path = below_root(words).and_then(|path| self.tree.at(&path));
        let incoming = || {
            Roles::resolve(
                self.rules.incoming().first().filter(|_| self.means_incoming(words))?,
                self.all_folders,
            )
        };
        by_path
            .or_else(incoming)
            .or_else(|| self.folders.named(words))
            .or_else(|| self.folders.get(&words.into()))
    }

    /// Chooses the folder to tidy, or with none every incoming folder. `tidied` stays empty if there is no such.
    pub fn tidying(mut self, named: Option<&str>) -> Result<Self> {
        let incoming = self.rules.incoming().iter().map(String::as_str);
        let named = named.filter(|name| !self.means_incoming(name));
        for name in named.map_or_else(|| incoming.collect(), |name| vec![name]) {
            let is_incoming = self.profile.is_folder()
                && self.rules.incoming().iter().any(|known| text::fold(known) == text::fold(name));
            let folder = if is_incoming { Roles::resolve(name, self.all_folders) } else { self.folder(name) };
            let id = folder.map_or(name, |folder| folder.id.as_str());
            if let Some(gap) = self.listing.gaps.iter().find(|gap| path::is_within(id, &gap.id)) {
                let message =
                    format!("The folder {} could not be read: {}.", text::label(id), text::error(&gap.why));
                return Err(Error::new(Code::DriveUnreadable, message, "Get access to it, then tidy again."));
            }
            if is_incoming && folder.is_none() {
                return Err(self.no_incoming(name));
            }
            self.tidied.extend(folder);
        }
        for top in &self.tidied {
            let deep = self.tree.is_incoming(top.id.as_str());
            let below = self
                .all_folders
                .iter()
                .filter(|folder| deep && path::is_within(folder.id.as_str(), top.id.as_str()));
            self.covered.extend(below.chain([*top]).map(|folder| &folder.id));
        }
        self.homes.retain(|id, _| !self.covered.contains(id));
        self.forget_our_folders();
        Ok(self)
    }

    /// A folder that we made is no evidence until a person files there, or what a run files would depend on
    /// how far an earlier one got.
    fn forget_our_folders(&mut self) {
        let (mut ours, mut seen) = (self.context.past.filings.made.clone(), HashSet::new());
        let files = if ours.is_empty() { &[][..] } else { &self.listing.files };
        for folder in
            files.iter().filter_map(|file| self.voting_from(file)).filter(|one| seen.insert(&one.id))
        {
            ours.retain(|made| !path::is_within(folder.id.as_str(), made.as_str()));
        }
        self.homes.retain(|id, _| !ours.contains(id));
    }

    fn no_incoming(&self, name: &str) -> Error {
        let other = self.listing.skipped.iter().find(|entry| text::fold(&entry.id) == text::fold(name));
        let cause = other.map_or("does not exist".into(), |entry| format!("is {}", text::error(&entry.why)));
        Error::new(
            Code::NotFound,
            format!("The incoming folder \"{}\" {cause}, so there is nothing to tidy.", text::label(name)),
            "Create it in the drive's top folder, name yours in filing.toml (incoming = \"Scans\"), \
             or run: files-agent tidy FOLDER",
        )
    }

    pub fn is_tidied(&self, folder: &FolderId) -> bool {
        self.covered.contains(folder)
    }

    /// The file's folder, if its lying there is evidence. Our own filing is none, or one mistake would breed
    /// more. It counts once somebody else edits the row, or a person confirms it.
    pub fn voting_from(&self, file: &File) -> Option<&'a Folder> {
        let row = row(file);
        let edited = row.updated_by.as_deref().zip(self.seat).is_some_and(|(editor, seat)| editor != seat);
        let ours = self.is_unconfirmed(file) || (!edited && row.description.contains(NOTE_MARK));
        self.homes.get(file.folder.as_ref()?).copied().filter(|_| !row.trashed && !row.withheld && !ours)
    }
}
