//! One file from its old name to its new one, by the safest way that the file system has.

use std::io::{self, ErrorKind};
use std::path::Path;

use drive::{Outcome, path};

use super::check::taken;
use super::end::{End, Hidden, uncached};
use super::leftovers::Leftovers;
use super::state::State;
use super::{Step, bytes, skipped};
use crate::volume::{Method, Writers, cause, is_missing};

/// In nanoseconds, how long a file must have been left alone before we remove it on the strength of a copy,
/// where nothing shows whether a program has it open.
const QUIET_WHEN_BLIND: i64 = 3600 * 1_000_000_000;
const CHANGED: &str = "it changed while it was being moved";
const GONE: &str = "it or its new folder is no longer there";

impl Step<'_> {
    /// Leaves the file under one name, unless it says `Uncertain`. The caller syncs both folders.
    /// `now` is by the clock of the disk that the file lies on.
    pub(super) fn transfer(&self, now: i64) -> Outcome {
        self.attempt(now).unwrap_or_else(|error| self.give_up(&error))
    }

    /// Clears up after `error`, and says where that left the file.
    pub(super) fn give_up(&self, error: &io::Error) -> Outcome {
        match self.resolve() {
            Ok(State::Moved) => Outcome::landed(None),
            Ok(State::Both) | Err(_) => Outcome::Uncertain(self.failure(error)),
            // A server that fell silent may have done it, whatever this machine remembers of the two names.
            Ok(_) if may_have_landed(error) => Outcome::Uncertain(self.failure(error)),
            Ok(_) if error.kind() == ErrorKind::ResourceBusy => skipped(cause(error)),
            Ok(_) if is_missing(error) => self.not_found(),
            Ok(_) => Outcome::Refused(self.failure(error)),
        }
    }

    fn attempt(&self, now: i64) -> io::Result<Outcome> {
        if self.target.method()? == Method::Fill {
            return self.copy(now);
        }
        let Err(error) = self.target.take(&self.source.path, &self.source.folder) else {
            return Ok(Outcome::landed(None));
        };
        let claimed = || Ok::<_, io::Error>(Leftovers::around([self])?.any_of(self));
        match error.kind() {
            ErrorKind::AlreadyExists => Ok(self.name_taken()),
            // Somebody else has moved it, perhaps to the same place. That is not ours to undo.
            ErrorKind::NotFound if !claimed()? => Ok(self.not_found()),
            ErrorKind::CrossesDevices => {
                self.clear(&Leftovers::around([self])?)?;
                self.copy(now)
            }
            _ => Err(error),
        }
    }

    /// A drive that was away for a moment finds nothing either, so this looks again. A folder that the move
    /// itself makes may not be there yet.
    fn not_found(&self) -> Outcome {
        let is_gone = |path: &Path| matches!(self.tree.surely(|| uncached(self.tree, path)), Ok(None));
        let folder = self.target.path.parent().filter(|_| self.plan.terms.creates.is_empty());
        if is_gone(&self.source.path) || folder.is_some_and(is_gone) {
            return skipped(GONE);
        }
        Outcome::Refused(self.failure(&io::Error::other("the drive lost sight of it for a moment")))
    }

    fn name_taken(&self) -> Outcome {
        let (folder, name) = path::split(self.moved.as_str());
        skipped(taken(folder, name))
    }

    /// The file gets a twin under its new name, and then the original goes.
    fn copy(&self, now: i64) -> io::Result<Outcome> {
        if let Some(reason) = self.may_still_grow(now)? {
            return Ok(skipped(reason));
        }
        let twin = match self.publish() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return self.drop_copy().map(|()| self.name_taken());
            }
            published => published?,
        };
        if !twin {
            return self.drop_copy().map(|()| skipped(CHANGED));
        }
        let state = if self.retire_source()? { State::Moved } else { self.retire_twin()? };
        self.sync()?;
        if state == State::Both {
            return Err(ErrorKind::ResourceBusy.into());
        }
        self.drop_copy()?;
        Ok(if state == State::Moved { Outcome::landed(None) } else { skipped(CHANGED) })
    }

    fn may_still_grow(&self, now: i64) -> io::Result<Option<&'static str>> {
        let is_recent = now.abs_diff(self.modified) < QUIET_WHEN_BLIND.unsigned_abs();
        Ok(match self.tree.volume.writers(&self.source.path)? {
            Writers::Some => Some("it is open in another program"),
            Writers::Unknown if is_recent && !self.plan.terms.reverses => Some(
                "it has to be copied, it changed in the last hour, and this drive cannot tell whether a program is still writing it",
            ),
            Writers::Unknown | Writers::None => None,
        })
    }

    /// Puts a verified copy under the new name. False if the file changed first.
    fn publish(&self) -> io::Result<bool> {
        let (source, target) = (&self.source.path, &self.target);
        let is_unchanged =
            || Ok::<_, io::Error>(self.source.fresh(source)?.is_some_and(|it| self.is_source(&it)));
        // The planned time, so that an undo restores what the other disk rounded off.
        let modified = Some(self.modified);
        if !is_unchanged()? {
            return Ok(false);
        }
        if target.method()? == Method::Fill {
            target.raise(Hidden::Twin)?;
            return target.fill(&target.path, source, modified).map(|()| true);
        }
        let copy = target.hidden(Hidden::Copy, 0);
        bytes::copy(self.tree, source, &copy, modified)?;
        let is_whole =
            self.is_copy(&self.tree.volume.stat(&copy)?) && bytes::holds(self.tree, source, &copy)?;
        if !is_unchanged()? {
            return Ok(false);
        }
        if !is_whole {
            return Err(io::Error::other("the copy did not keep the file's bytes and date"));
        }
        target.raise(Hidden::Twin)?;
        target.take(&copy, &target.folder)?;
        self.tree.sync(&target.folder).map(|()| true)
    }

    /// The flag goes first, since without the copy it would vouch for whatever has the new name.
    fn drop_copy(&self) -> io::Result<()> {
        self.target.remove(&self.target.hidden(Hidden::Twin, 0))?;
        self.tree.sync(&self.target.folder)?;
        self.target.remove(&self.target.hidden(Hidden::Copy, 0))
    }

    /// Removes the original, if it is still the planned file and its twin is too.
    pub(super) fn retire_source(&self) -> io::Result<bool> {
        let is_planned =
            |end: &End, path: &Path| Ok::<_, io::Error>(end.fresh(path)?.is_some_and(|it| self.is_copy(&it)));
        // Looking first spares a newcomer the trip to a hidden name and back.
        if !is_planned(&self.source, &self.source.path)? || !is_planned(&self.target, &self.target.path)? {
            return Ok(false);
        }
        if self.tree.surely(|| self.tree.volume.writers(&self.source.path))? == Some(Writers::Some) {
            return Ok(false);
        }
        self.source
            .retire(|aside| Ok(is_planned(&self.source, aside)? && self.is_spare(aside, &self.target.path)?))
    }

    /// The original stays, so its twin goes, unless that is by now the only place where those bytes are.
    pub(super) fn retire_twin(&self) -> io::Result<State> {
        let source = &self.source.path;
        if !bytes::holds(self.tree, source, &self.target.path)? {
            return self.state(false);
        }
        let is_gone = self.target.retire(|aside| self.is_spare(aside, source))?;
        if is_gone { Ok(State::Unmoved) } else { self.state(true) }
    }

    /// Whether `aside` can go because `keeper` has all that it holds. Writers are asked about first, so that
    /// the last bytes of one that closes the file meanwhile are compared.
    pub(super) fn is_spare(&self, aside: &Path, keeper: &Path) -> io::Result<bool> {
        Ok(self.tree.volume.writers(aside)? != Writers::Some && bytes::holds(self.tree, keeper, aside)?)
    }
}

/// Whether the error leaves open that the server did as it was asked.
fn may_have_landed(error: &io::Error) -> bool {
    use ErrorKind::*;
    let is_refusal = matches!(
        error.kind(),
        NotFound
            | NotADirectory
            | IsADirectory
            | PermissionDenied
            | ReadOnlyFilesystem
            | StorageFull
            | QuotaExceeded
            | FileTooLarge
            | ResourceBusy
            | InvalidFilename
            | InvalidInput
            | Unsupported
    );
    !is_refusal && error.raw_os_error().is_some()
}
