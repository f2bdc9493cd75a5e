//! What became of moves that were cut short, judged by the disk alone.
//!
//! Invariant: one of a file's two names is removed only after the same bytes were read under the other.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use drive::{Effect, FileId, FolderId, Outcome, path, text};
use supervision::{Code, Error};

use super::{Step, has_landed, prune};
use crate::tree::Tree;
use crate::volume::{Kind, is_missing};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unmoved,
    /// The planned file has both names.
    Both,
    /// So has a file that was edited after it was linked.
    BothEdited,
    Moved,
    /// Neither name has the planned file: somebody has edited or moved it.
    Elsewhere,
}

/// Changes nothing. It syncs what it finds, since a process that died may not have, and the journal is about
/// to rely on it.
pub fn settle(tree: &Tree, effects: &[Effect]) -> Vec<Outcome> {
    let steps: Vec<_> = effects.iter().map(|effect| Step::of(tree, effect)).collect();
    let by = |id: fn(&Step) -> FileId| -> HashMap<_, _> {
        steps.iter().flatten().map(|it| (id(it), it)).collect()
    };
    let (leaving, arriving) = (by(|step| step.plan.file.clone()), by(|step| step.moved.clone()));
    let judge = |step: &Step| -> io::Result<Outcome> {
        let state = step.state_between(leaving.get(&step.moved), arriving.get(&step.plan.file))?;
        let is_half_done = matches!(state, State::Both | State::BothEdited)
            || !step.temporaries()?.is_empty()
            || step.leaves_empty_folder(state == State::Moved)?;
        step.sync()?;
        Ok(match state {
            _ if is_half_done => {
                Outcome::Uncertain(step.report("was left half done", "The next apply or undo ends it."))
            }
            State::Moved => Outcome::landed(None),
            _ => step.never_happened(),
        })
    };
    tree.map(&steps, |step| match step {
        Ok(step) => judge(step).unwrap_or_else(|error| Outcome::Uncertain(step.failure(&error))),
        Err(error) => Outcome::Refused(error.clone()),
    })
}

pub fn finish(tree: &Tree, effects: &[Effect]) -> Vec<Outcome> {
    let end = |step: &Step| -> io::Result<Outcome> {
        let landed = step.resolve()?;
        step.sync()?;
        Ok(if landed { Outcome::landed(None) } else { step.never_happened() })
    };
    let (mut outcomes, mut spare) = (Vec::new(), Vec::new());
    for effect in effects {
        outcomes.push(Step::of(tree, effect).map_or_else(Outcome::Refused, |step| match end(&step) {
            Ok(outcome) => {
                spare.extend(step.spare_folders(has_landed(&outcome)));
                outcome
            }
            Err(error) => Outcome::Uncertain(step.failure(&error)),
        }));
    }
    prune(tree, spare.into_iter().map(FolderId::as_str));
    outcomes
}

impl<'a> Step<'a> {
    /// Leaves the file under one name and no temporary one. True if that name is the new one.
    pub(super) fn resolve(&self) -> io::Result<bool> {
        let (volume, state) = (&self.tree.volume, self.state()?);
        // With the file itself gone, even part of a copy may be all that is left of it.
        if state != State::Elsewhere {
            self.temporaries()?.iter().try_for_each(|temporary| volume.remove_file(temporary))?;
        }
        if !matches!(state, State::Both | State::BothEdited) {
            return Ok(state == State::Moved);
        }
        self.sync()?;
        if state == State::Both && self.state()? == State::Both && volume.remove_file(&self.source).is_ok() {
            return Ok(true);
        }
        match self.state()? {
            State::Both | State::BothEdited => volume.remove_file(&self.target).map(|()| false),
            state => Ok(state == State::Moved),
        }
    }

    fn state(&self) -> io::Result<State> {
        let (source, target) =
            (self.tree.look(self.plan.file.as_str())?, self.tree.look(self.moved.as_str())?);
        let stays = source.is_some_and(|meta| self.is_source(&meta));
        let arrived = target.is_some_and(|meta| self.is_copy(&meta));
        let is_linked =
            source.zip(target).is_some_and(|(a, b)| a.kind == Kind::File && a.identity.is_some() && a == b);
        let is_doubled =
            || Ok::<_, io::Error>(!self.may_be_one_name()? && self.same_bytes(&self.source, &self.target)?);
        Ok(match (stays, arrived) {
            (true, true) if is_doubled()? => State::Both,
            (true, _) => State::Unmoved,
            (false, _) if is_linked && is_doubled()? => State::BothEdited,
            (false, true) => State::Moved,
            (false, false) => State::Elsewhere,
        })
    }

    /// `before` was to free this move's new name, and `next` to take its old one. Either file may have
    /// this one's stamp, and so pass for it.
    fn state_between(&self, before: Option<&&Self>, next: Option<&&Self>) -> io::Result<State> {
        let has_arrived = |step: &Self| -> io::Result<bool> {
            Ok(self.tree.look(step.moved.as_str())?.is_some_and(|meta| step.is_copy(&meta)))
        };
        if let Some(before) = before.filter(|before| before.moved != self.plan.file)
            && before.state()? == State::Unmoved
            && !has_arrived(before)?
        {
            return Ok(State::Unmoved);
        }
        if let Some(next) = next.filter(|next| next.plan.file != self.moved)
            && has_arrived(self)?
            && matches!(next.state()?, State::Moved | State::Both)
        {
            return Ok(State::Moved);
        }
        self.state()
    }

    /// On a disk that ignores case, or with a folder mounted twice, two paths can be one name, and
    /// removing either would remove the file.
    fn may_be_one_name(&self) -> io::Result<bool> {
        let [(from, old), (to, new)] = [&self.plan.file, &self.moved].map(|id| path::split(id.as_str()));
        let identity = |folder| Ok::<_, io::Error>(self.tree.volume.stat(&self.tree.path(folder)?)?.identity);
        let is_one_folder = match (identity(from)?, identity(to)?) {
            (Some(a), Some(b)) if a == b => true,
            _ => text::fold(from) == text::fold(to),
        };
        let is_listed = |name: &str| {
            Ok::<_, io::Error>(self.tree.names(to)?.like(&text::fold(name)).iter().any(|it| it == name))
        };
        Ok(is_one_folder && (old == new || !is_listed(old)? || !is_listed(new)?))
    }

    fn temporaries(&self) -> io::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for folder in self.folders() {
            let id = path::join(&folder.into(), &self.temporary_name());
            found.extend(self.tree.look(&id)?.map(|_| self.tree.path(&id)).transpose()?);
        }
        found.dedup();
        Ok(found)
    }

    fn sync(&self) -> io::Result<()> {
        let mut synced = self.folders().into_iter().map(|folder| self.tree.sync(folder));
        synced.find(|done| done.as_ref().is_err_and(|error| !is_missing(error))).unwrap_or(Ok(()))
    }

    /// The folders that should be gone, if they are empty.
    fn spare_folders(&self, landed: bool) -> &'a [FolderId] {
        if landed { &self.plan.terms.removes } else { &self.plan.terms.creates }
    }

    fn leaves_empty_folder(&self, landed: bool) -> io::Result<bool> {
        for folder in self.spare_folders(landed).iter().rev() {
            let mut is_empty = true;
            let path = self.tree.enter(folder.as_str());
            match path.and_then(|path| self.tree.volume.list(&path, &mut |_, _, _| is_empty = false)) {
                Err(error) if is_missing(&error) => {}
                listed => return listed.map(|()| is_empty),
            }
        }
        Ok(false)
    }

    fn never_happened(&self) -> Outcome {
        let hint = match self.temporaries().unwrap_or_default().first() {
            Some(copy) => format!(
                "The file has since changed or gone. A copy, perhaps partial, is kept as {}.",
                text::error(&copy.to_string_lossy())
            ),
            None => "Run the command again to move it.".into(),
        };
        Outcome::Refused(self.report("was cut short, and the file is not at its new place as planned", &hint))
    }

    fn report(&self, what: &str, hint: &str) -> Error {
        Error::new(
            Code::MoveFailed,
            format!("The move of {} {what}.", text::label(self.plan.file.as_str())),
            hint,
        )
    }
}
