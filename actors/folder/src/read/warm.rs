//! A listing that many readers share, so that none of them has to list the drive.
//!
//! Invariant: whoever only takes the listing waits for nothing, and a slow listing of the whole drive never undoes
//! what a later look at one folder has shown.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use drive::{FileFilter, FolderId, Progress, path};
use parking_lot::Mutex;
use supervision::Result;

use super::relist::{Relisted, relist};
use super::walk::{Walk, free_aside, walk};
use crate::Setup;
use crate::tree::Tree;
use crate::volume::Meta;

/// Its methods block, bar [`Self::latest`].
pub struct WarmListing {
    tree: Tree,
    latest: Mutex<Option<Arc<Listed>>>,
    /// Held by whoever is about to replace `latest`.
    turn: Mutex<()>,
}

pub struct Listed {
    pub walk: Walk,
    /// When the last listing of the whole drive began, and how long it took.
    pub at: SystemTime,
    pub took: Duration,
    began: Instant,
    /// The folders that have shown a change since.
    changed: BTreeSet<FolderId>,
}

/// What a second look at a folder notices.
#[derive(Clone, Copy, PartialEq)]
pub enum Notice {
    /// Files and folders that have come or gone.
    Names,
    /// Also files that were saved over.
    Edits,
}

impl Drop for Listed {
    fn drop(&mut self) {
        let listing = std::mem::take(&mut self.walk.listing);
        free_aside(listing.files.len(), listing);
    }
}

impl WarmListing {
    pub fn new(setup: &Setup) -> Self {
        let tree = Tree::new(setup.root.clone(), setup.volume.clone(), &setup.skip, setup.anchor);
        Self { tree, latest: Mutex::default(), turn: Mutex::default() }
    }

    pub fn latest(&self) -> Option<Arc<Listed>> {
        self.latest.lock().clone()
    }

    /// Lists the whole drive.
    pub fn list(&self) -> Result<Arc<Listed>> {
        let (before, at, began) = (self.latest(), SystemTime::now(), Instant::now());
        let mut walk = walk(&self.tree, &FileFilter::All, &Progress::default())?;
        if let Some((listing, before)) = Arc::get_mut(&mut walk.listing).zip(before.as_ref()) {
            listing.notes = before.walk.listing.notes.handed_on();
        }
        self.tree.require()?;
        let (took, _turn) = (began.elapsed(), self.turn.lock());
        let meanwhile = self.latest().filter(|now| before.is_none_or(|before| !Arc::ptr_eq(&before, now)));
        match meanwhile {
            Some(later) if later.began > began => return Ok(later),
            Some(other) => {
                walk =
                    self.relist(&walk, &other.changed, Notice::Names)?.map(Relisted::merged).unwrap_or(walk)
            }
            None => {}
        }
        Ok(self.keep(Listed { walk, at, took, began, changed: BTreeSet::new() }))
    }

    /// Lists these folders again, with those above them and any that is new among them.
    pub fn look_again(&self, folders: &BTreeSet<FolderId>, notice: Notice) -> Result<Arc<Listed>> {
        let Some(first) = self.latest() else { return self.list() };
        let Some(news) = self.relist(&first.walk, folders, notice)? else { return Ok(first) };
        let _turn = self.turn.lock();
        let now = self.latest().unwrap_or_else(|| first.clone());
        let news =
            if Arc::ptr_eq(&now, &first) { Some(news) } else { self.relist(&now.walk, folders, notice)? };
        let Some(walk) = news.map(Relisted::merged) else { return Ok(now) };
        let known =
            folders.iter().filter(|id| walk.folder(id.as_str()).or(now.walk.folder(id.as_str())).is_some());
        let changed = known.chain(&now.changed).cloned().collect();
        Ok(self.keep(Listed { walk, changed, at: now.at, took: now.took, began: now.began }))
    }

    /// The regular file at `id`, reached through no link.
    pub fn locate(&self, id: &str) -> io::Result<(PathBuf, Meta)> {
        self.tree.insist(|| self.tree.file(id))
    }

    fn relist<'a>(
        &self,
        earlier: &'a Walk,
        folders: &BTreeSet<FolderId>,
        notice: Notice,
    ) -> Result<Option<Relisted<'a>>> {
        let leads_there = |id: &str| folders.iter().any(|folder| path::is_within(folder.as_str(), id));
        let may_differ = |id: &str| notice == Notice::Edits && folders.contains(&path::split(id).0.into());
        let changed = relist(&self.tree, earlier, &leads_there, &may_differ, &Progress::default())?;
        self.tree.require().map(|()| changed)
    }

    fn keep(&self, listed: Listed) -> Arc<Listed> {
        let listed = Arc::new(listed);
        // The old one is freed after the lock is released.
        let _old = self.latest.lock().replace(listed.clone());
        listed
    }
}
