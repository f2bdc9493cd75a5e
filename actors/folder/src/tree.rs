//! The part of a volume that is the drive.
//!
//! Invariant: a folder is entered only after each name on the way to it was seen to be a real folder.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use drive::{path, text};
use rayon::prelude::*;
use supervision::{Code, Error, Result};

use crate::volume::{Kind, Meta, Volume, cause, is_missing};
use crate::{id, path_of, side};

pub const RULES_FILE: &str = "filing.toml";

/// The canonical form of a drive's top folder.
pub fn open_root(root: &Path) -> Result<PathBuf> {
    let found = root.canonicalize();
    let found =
        found.and_then(|root| if root.is_dir() { Ok(root) } else { Err(ErrorKind::NotADirectory.into()) });
    found.map_err(|error| {
        let root = text::label(&root.to_string_lossy());
        Error::new(
            Code::BadConfig,
            format!("{root} cannot be used as the drive: {}.", cause(&error)),
            "Give --root the drive's top folder, and check that the share is connected.",
        )
    })
}

pub(crate) struct Tree {
    pub root: PathBuf,
    pub volume: Arc<dyn Volume>,
    /// The ids of our own folders.
    own: Vec<String>,
}

impl Tree {
    pub fn new(root: PathBuf, volume: Arc<dyn Volume>, own: &[PathBuf]) -> Self {
        let id = |below: &Path| below.iter().map(id::escape).collect::<Vec<_>>().join("/");
        let own = own.iter().filter_map(|own| own.strip_prefix(&root).ok()).map(id).collect();
        Self { root, volume, own }
    }

    /// `work` of each item, in order; in parallel where the volume makes us wait.
    pub fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
        if self.volume.blocks() && items.len() > 1 {
            items.par_iter().map(work).collect()
        } else {
            items.iter().map(work).collect()
        }
    }

    pub fn why_skipped(&self, folder: &str, name: &str, kind: Kind) -> Option<&'static str> {
        if folder == path::ROOT && name.eq_ignore_ascii_case(RULES_FILE) {
            return Some("the house rules");
        }
        if kind == Kind::Folder && self.own.iter().any(|own| path::split(own) == (folder, name)) {
            return Some("our own records");
        }
        side::why_skipped(name, kind)
    }

    pub fn path(&self, id: &str) -> io::Result<PathBuf> {
        path_of(&self.root, id).map_err(|_| io::Error::other("the path is not inside the drive"))
    }

    /// The path of a folder that exists and is reached through no link.
    pub fn enter(&self, folder: &str) -> io::Result<PathBuf> {
        let path = self.path(folder)?;
        let mut way: Vec<_> = path.ancestors().take_while(|&step| step != self.root).collect();
        while let Some(step) = way.pop() {
            match self.volume.stat(step)?.kind {
                Kind::Folder => {}
                Kind::Link => return Err(io::Error::other("the path leads through a symbolic link")),
                _ => return Err(ErrorKind::NotADirectory.into()),
            }
        }
        Ok(path)
    }

    /// What is at `id`, if anything, reached through no link.
    pub fn look(&self, id: &str) -> io::Result<Option<Meta>> {
        match self.enter(path::split(id).0).and_then(|_| self.volume.stat(&self.path(id)?)) {
            Err(error) if is_missing(&error) || error.kind() == ErrorKind::InvalidFilename => Ok(None),
            found => found.map(Some),
        }
    }

    /// The regular file at `id`.
    pub fn file(&self, id: &str) -> io::Result<(PathBuf, Meta)> {
        match self.look(id)?.ok_or(ErrorKind::NotFound)? {
            meta if meta.kind == Kind::File => Ok((self.path(id)?, meta)),
            _ => Err(crate::volume::not_regular()),
        }
    }

    pub fn sync(&self, folder: &str) -> io::Result<()> {
        self.volume.sync_folder(&self.path(folder)?)
    }

    pub fn names(&self, folder: &str) -> io::Result<Names> {
        let mut names = Names::default();
        self.volume.list(&self.enter(folder)?, &mut |name, _, _| names.add(&id::escape(name)))?;
        Ok(names)
    }
}

/// A folder's entries, by the form in which some disk would take two of them for one.
#[derive(Default)]
pub(crate) struct Names {
    by_folded: HashMap<String, Vec<String>>,
    has_side_files: bool,
}

impl Names {
    pub fn add(&mut self, name: &str) {
        let folded = text::fold(name);
        self.has_side_files |= side::why_skipped(&folded, Kind::File).is_some();
        self.by_folded.entry(folded).or_default().push(name.into());
    }

    pub fn remove(&mut self, name: &str) {
        self.by_folded.entry(text::fold(name)).or_default().retain(|known| known != name);
    }

    pub fn like(&self, folded: &str) -> &[String] {
        self.by_folded.get(folded).map_or(&[], Vec::as_slice)
    }

    /// The first that is here of the side files which `sides_of` gives for `name`.
    pub fn beside(&self, name: &str, sides_of: fn(&str) -> Vec<String>) -> Option<String> {
        let sides = self.has_side_files.then(|| sides_of(name))?;
        sides.iter().find_map(|side| self.like(side).first()).map(|side| text::name(side))
    }
}
