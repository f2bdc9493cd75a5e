//! A listing that outlives a run, so that a watcher lists only what changes.
//!
//! Invariant: the incoming folders are always listed afresh, and nothing else is older than the listing's lifetime.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use drive::{FileFilter, FolderId, Progress, path, text};
use parking_lot::Mutex;
use supervision::Result;

use super::relist::{Relisted, relist};
use super::walk::{Walk, walk};
use crate::tree::Tree;

#[derive(Clone)]
pub struct KeptListing {
    /// Folded paths.
    incoming: Arc<[String]>,
    lifetime: Duration,
    state: Arc<Mutex<Option<State>>>,
}

struct State {
    walk: Walk,
    /// By the calendar's clock, which runs on while a computer sleeps.
    listed_at: SystemTime,
    /// The folders that we have written to since.
    touched: BTreeSet<FolderId>,
}

impl KeptListing {
    pub fn new(incoming: &[String], lifetime: Duration) -> Self {
        let incoming = incoming.iter().map(|folder| text::fold(folder)).collect();
        Self { incoming, lifetime, state: Arc::default() }
    }

    /// The next run lists the whole drive.
    pub fn forget(&self) {
        *self.state.lock() = None;
    }

    /// Whether the listing has this file as it is now.
    pub(crate) fn is_fresh(&self, id: &str) -> bool {
        let id = text::fold(id);
        self.incoming.iter().any(|folder| path::is_within(&id, folder))
    }

    pub(crate) fn touch(&self, folders: impl Iterator<Item = FolderId>) {
        if let Some(state) = &mut *self.state.lock() {
            state.touched.extend(folders);
        }
    }

    pub(crate) fn walk(&self, tree: &Tree, progress: &Progress) -> Result<Walk> {
        let mut kept = self.state.lock();
        let is_young = |state: &State| state.listed_at.elapsed().is_ok_and(|age| age < self.lifetime);
        let (listed_at, walk) = match kept.take().filter(is_young) {
            Some(State { walk, listed_at, touched }) => {
                let leads_there = |id: &str| {
                    let folded = text::fold(id);
                    self.is_fresh(id)
                        || self.incoming.iter().any(|folder| path::is_within(folder, &folded))
                        || touched.iter().any(|folder| path::is_within(folder.as_str(), id))
                };
                let changed = relist(tree, &walk, &leads_there, &|id| self.is_fresh(id), progress)?;
                (listed_at, changed.map(Relisted::merged).unwrap_or(walk))
            }
            None => (SystemTime::now(), walk(tree, &FileFilter::All, progress)?),
        };
        tree.require()?;
        *kept = Some(State { walk: walk.clone(), listed_at, touched: BTreeSet::new() });
        Ok(walk)
    }

    /// Lists these folders again. Gives the drive's new listing if it is not as it was.
    pub(crate) fn look_again(
        &self,
        tree: &Tree,
        folders: &[FolderId],
        progress: &Progress,
    ) -> Result<Option<Walk>> {
        let mut kept = self.state.lock();
        let Some(state) = kept.take() else { return Ok(None) };
        let leads_there = |id: &str| folders.iter().any(|folder| path::is_within(folder.as_str(), id));
        let changed = relist(tree, &state.walk, &leads_there, &|_| false, progress)?.map(Relisted::merged);
        tree.require()?;
        *kept = Some(State { walk: changed.clone().unwrap_or(state.walk), ..state });
        Ok(changed)
    }
}
