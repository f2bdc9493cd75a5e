//! One file from its old name to its new one, by the safest way that the file system has.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use drive::{Outcome, path};

use super::check::taken;
use super::{Step, skipped};
use crate::volume::{Meta, cause, is_missing};

const COMPARE_BLOCK: u64 = 256 * 1024;
const CHANGED: &str = "it changed while it was being moved";

impl Step<'_> {
    /// Leaves the file under one name, unless it says `Uncertain`. The caller syncs both folders.
    pub(super) fn transfer(&self) -> Outcome {
        self.attempt().unwrap_or_else(|error| match self.resolve() {
            Ok(true) => Outcome::landed(None),
            Ok(false) if error.kind() == ErrorKind::ResourceBusy => skipped(cause(&error)),
            Ok(false) => Outcome::Refused(self.failure(&error)),
            Err(_) => Outcome::Uncertain(self.failure(&error)),
        })
    }

    fn attempt(&self) -> io::Result<Outcome> {
        let volume = &self.tree.volume;
        let Err(error) = volume.rename(&self.source, &self.target) else { return Ok(Outcome::landed(None)) };
        match error.kind() {
            ErrorKind::AlreadyExists => Ok(self.name_taken()),
            // Somebody else has moved it, perhaps to the same place. That is not ours to undo.
            ErrorKind::NotFound => Ok(skipped("it or its new folder is no longer there")),
            ErrorKind::CrossesDevices => self.copy(),
            ErrorKind::Unsupported => match volume.link(&self.source, &self.target) {
                Ok(()) => self.release(),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(self.name_taken()),
                // Linux refuses to link another user's file, but will link our copy of it.
                Err(_) => self.copy(),
            },
            _ => Err(error),
        }
    }

    fn name_taken(&self) -> Outcome {
        let (folder, name) = path::split(self.moved.as_str());
        skipped(taken(folder, name))
    }

    fn copy(&self) -> io::Result<Outcome> {
        let (volume, name) = (&self.tree.volume, self.temporary_name());
        let temporary = self.target.with_file_name(&name);
        let (mut bytes, meta) = volume.open(&self.source)?;
        if !self.is_source(&meta) {
            return Ok(skipped(CHANGED));
        }
        // The planned time, so that an undo restores what the other disk rounded off.
        let made = volume.create(&temporary, &mut bytes, &Meta { modified: self.modified, ..meta });
        drop(bytes);
        if made.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists) {
            return Ok(skipped(format!("another run is copying it, or left {name} in its new folder")));
        }
        let published = made.and_then(|()| self.publish(&temporary));
        let cleared = volume
            .remove_file(&temporary)
            .or_else(|error| if is_missing(&error) { Ok(()) } else { Err(error) });
        match (published?, cleared) {
            (Some(_), Err(error)) => Ok(Outcome::Uncertain(self.failure(&error))),
            (Some(held), Ok(())) => Ok(held),
            (None, cleared) => cleared.and_then(|()| self.release()),
        }
    }

    /// Gives a verified copy the real name, or says why the file stays.
    fn publish(&self, temporary: &Path) -> io::Result<Option<Outcome>> {
        let volume = &self.tree.volume;
        let is_equal = self.same_bytes(&self.source, temporary)?;
        if !self.is_source(&volume.stat(&self.source)?) {
            return Ok(Some(skipped(CHANGED)));
        }
        if !is_equal || !self.is_copy(&volume.stat(temporary)?) {
            return Err(io::Error::other("the copy did not keep the file's bytes and date"));
        }
        let published = match volume.rename(temporary, &self.target) {
            Err(error) if error.kind() == ErrorKind::Unsupported => volume.link(temporary, &self.target),
            renamed => renamed,
        };
        match published.as_ref().map_err(io::Error::kind) {
            Err(ErrorKind::AlreadyExists) => Ok(Some(self.name_taken())),
            // We have just written there, so a denial is Linux's way of saying that links do not exist.
            Err(ErrorKind::Unsupported | ErrorKind::PermissionDenied) => Ok(Some(skipped(
                "this file system has no way to move it without the risk of replacing another file",
            ))),
            _ => published.map(|()| None),
        }
    }

    /// The file has both names. The old one goes once the new one is durable, and only if it is unchanged.
    fn release(&self) -> io::Result<Outcome> {
        let volume = &self.tree.volume;
        self.tree.sync(self.plan.to.id.as_str())?;
        if !self.is_copy(&volume.stat(&self.target)?) || !self.is_source(&volume.stat(&self.source)?) {
            return Err(io::Error::other(CHANGED));
        }
        volume.remove_file(&self.source).map(|()| Outcome::landed(None))
    }

    pub(super) fn same_bytes(&self, a: &Path, b: &Path) -> io::Result<bool> {
        let mut sides =
            [(self.tree.volume.open(a)?.0, Vec::new()), (self.tree.volume.open(b)?.0, Vec::new())];
        loop {
            for (source, block) in &mut sides {
                block.clear();
                source.take(COMPARE_BLOCK).read_to_end(block)?;
            }
            let [(_, a), (_, b)] = &sides;
            if a != b || a.is_empty() {
                return Ok(a == b);
            }
        }
    }
}
