//! Listing the drive, one level of folders at a time. The result is sorted, whatever the threads did.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use drive::{File, FileFilter, Folder, FolderId, Gap, Listing, Progress, path, text};
use parking_lot::Mutex;
use supervision::{Code, Error, Result};

use super::mention::Mentions;
use crate::id;
use crate::tree::Tree;
use crate::volume::{Kind, Meta, cause, is_missing};

/// Ends a loop that a mount or a server makes, which no link gives away.
const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub struct Walk {
    pub listing: Arc<Listing>,
    pub folders: Arc<[Folder]>,
}

#[derive(Default)]
struct Found {
    listing: Listing,
    folders: Vec<Folder>,
    /// The folders of the next level.
    below: Vec<(FolderId, PathBuf)>,
}

pub fn walk(tree: &Tree, filter: &FileFilter, progress: &Progress) -> Result<Walk> {
    let unreadable = |error: io::Error| {
        let root = text::label(&tree.root.to_string_lossy());
        Error::new(
            Code::DriveUnreadable,
            format!("The drive at {root} cannot be read: {}.", cause(&error)),
            "Check that the share is connected and that you may open its top folder.",
        )
    };
    let root = tree.volume.stat(&tree.root).map_err(unreadable)?;
    let (mut all, mut mentions) = (Found::default(), None);
    let mut level = vec![(FolderId::from(path::ROOT), tree.root.clone())];
    match filter {
        FileFilter::All => all.folders.push(folder(path::ROOT.into(), path::ROOT, None, &root)),
        FileFilter::Mentioning(words) => mentions = Some(Mentions::new(words)),
        FileFilter::Names => {}
        FileFilter::LinkedTo(_) => level.clear(),
        FileFilter::In(id) => {
            crate::path_of(&tree.root, id.as_str())?;
            let entered = tree.enter(id.as_str()).map_err(|error| all.gap(id.as_str(), &error));
            level = entered.map(|path| (id.clone(), path)).into_iter().collect();
        }
    }

    progress.begin("Reading the drive", None);
    let all = Mutex::new(all);
    for _ in 0..=MAX_DEPTH {
        let read = tree.map(&level, |(id, path)| {
            let mut found = Found::default();
            match found.read(tree, id, path, filter, mentions.as_ref(), progress) {
                Err(error) if id.as_str() == path::ROOT => return Err(error),
                Err(error) => found.gap(id.as_str(), &error),
                Ok(()) => {}
            }
            all.lock().take_in(found);
            Ok(())
        });
        read.into_iter().collect::<io::Result<()>>().map_err(unreadable)?;
        level = std::mem::take(&mut all.lock().below);
        if matches!(filter, FileFilter::In(_)) {
            level.clear();
        }
    }

    let Found { mut listing, mut folders, .. } = all.into_inner();
    let why = format!("more than {MAX_DEPTH} folders deep");
    listing.gaps.extend(level.iter().map(|(id, _)| Gap { id: id.to_string(), why: why.clone() }));
    listing.files.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    listing.files.shrink_to_fit();
    listing.gaps.sort_by(|a, b| a.id.cmp(&b.id));
    listing.skipped.sort_by(|a, b| a.id.cmp(&b.id));
    folders.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    Ok(Walk { listing: Arc::new(listing), folders: folders.into() })
}

impl Found {
    fn read(
        &mut self,
        tree: &Tree,
        parent: &FolderId,
        path: &std::path::Path,
        filter: &FileFilter,
        mentions: Option<&Mentions>,
        progress: &Progress,
    ) -> io::Result<()> {
        let mut wanted = mentions.map(|mentions| mentions.within(parent.as_str()));
        let mut seen = 0;
        let listed = tree.volume.list(path, &mut |real_name, kind, stat| {
            seen += u64::from(kind == Kind::File);
            if kind == Kind::File
                && wanted.as_mut().is_some_and(|wanted| !wanted(real_name.as_encoded_bytes()))
            {
                return;
            }
            let name = id::escape(real_name);
            let id = path::join(parent, &name);
            if let Some(why) = tree.why_skipped(parent.as_str(), &name, kind) {
                return self.listing.skipped.push(Gap { id, why: why.into() });
            }
            let is_described = *filter != FileFilter::Names && (mentions.is_none() || kind == Kind::File);
            let meta = match is_described.then(stat).transpose() {
                Ok(meta) => meta,
                Err(error) => return self.gap(&id, &error),
            };
            if kind == Kind::Folder {
                let id = FolderId::from(id);
                self.folders.extend(meta.map(|meta| folder(id.clone(), &name, Some(parent.clone()), &meta)));
                self.below.push((id, path.join(real_name)));
            } else {
                self.listing.files.push(File {
                    id: id.into(),
                    name: name.into_owned(),
                    folder: Some(parent.clone()),
                    size: meta.map(|meta| meta.size),
                    row: None,
                    disk: meta.map(|meta| meta.on_disk()),
                });
            }
        });
        progress.advance(seen);
        listed
    }

    /// What vanished is no gap: it is no longer on the drive.
    fn gap(&mut self, id: &str, error: &io::Error) {
        if !is_missing(error) {
            self.listing.gaps.push(Gap { id: id.into(), why: cause(error) });
        }
    }

    fn take_in(&mut self, other: Self) {
        self.listing.files.extend(other.listing.files);
        self.listing.gaps.extend(other.listing.gaps);
        self.listing.skipped.extend(other.listing.skipped);
        self.folders.extend(other.folders);
        self.below.extend(other.below);
    }
}

fn folder(id: FolderId, name: &str, parent: Option<FolderId>, meta: &Meta) -> Folder {
    Folder { id, name: name.into(), parent, archived: false, disk: Some(meta.on_disk()) }
}
