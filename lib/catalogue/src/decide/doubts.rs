//! Rivals that are no revised drawing of the part: a later model or folder, an unread name, a link or a gap.

use std::cmp::Ordering::{Equal, Greater, Less};

use drive::{FileId, Gap, path, text};
use names::vocabulary::{DRAWINGS, STAGES};
use names::words::{is_year, squash};
use names::{Medium, Name, Status, order};

use super::Case;
use super::verdict::{Copies, PATTERN, Verdict, shown};
use crate::drawing::{Clue, ClueKind, Drawing, Mark};
use crate::index::Family;

const LINKED: &str = "Links are never followed. Put the files there instead, or remove the link.";
const DRAW_IT: &str = "File that revision's drawing, or move the other file to a folder of drafts.";
const MODELS: &str = "File that revision's drawing, or move the model to a folder of drafts. If you work \
                      from models, set models = true under [drawings] in filing.toml.";

impl Family<'_> {
    /// Whether something might be a drawing of this part, though nothing is one by its name.
    pub(crate) fn has_doubts(&self) -> bool {
        self.clues
            .iter()
            .any(|clue| matches!(clue.kind, ClueKind::Link | ClueKind::Placeholder | ClueKind::Change))
    }
}

impl<'a> Case<'a> {
    /// A drawing with no revision might be newer than any, unless it is only an export beside the real one.
    pub(super) fn weigh_unrevised(
        &self,
        unrevised: &[&'a Drawing],
        top: &[&Drawing],
        copies: &Copies,
        verdict: &mut Verdict<'a>,
    ) {
        let is_rival = |file: &&&Drawing| {
            let is_another_view = !file.views.is_empty() && top.iter().all(|one| one.views != file.views);
            let could_replace = file.format.is_general() || top.iter().any(|one| one.format == file.format);
            could_replace && !is_another_view && top.iter().all(|one| !copies.equal(&one.id, &file.id))
        };
        if let Some((file, highest)) =
            unrevised.iter().find(is_rival).zip(top.first().and_then(|one| one.revision()))
        {
            let why = format!(
                "{} has no revision that can be read, and might be newer than {highest}.",
                shown(&file.id)
            );
            verdict.refuse(why, PATTERN);
        }
        verdict.related.extend(unrevised);
    }

    /// Models, pictures and CAD files. Gives those of the current revision, and those of an earlier one.
    pub(super) fn weigh_others(
        &self,
        others: &[&'a Drawing],
        top: &[&Drawing],
        verdict: &mut Verdict<'a>,
    ) -> (Vec<&'a Drawing>, Vec<&'a Drawing>) {
        let (mut alongside, mut behind, mut ahead) = (Vec::new(), Vec::new(), Vec::new());
        for &file in others {
            let Some(drawing) = top.first().filter(|_| !file.is(Medium::Sheet)) else {
                verdict.related.push(file);
                continue;
            };
            // A CAD program counts the saves of a model and of its drawing apart.
            let name = Name::parse(path::split(drawing.id.as_str()).1);
            let counts_apart =
                drawing.mark == Some(Mark::Short) && name.has(&["drawing"]) && file.is(Medium::Model);
            let both = file.revision().zip(drawing.revision()).filter(|_| !counts_apart);
            let is_alone = || others.iter().filter(|other| other.same_issue(file)).count() == 1;
            let is_its_own = || {
                file.variant == drawing.variant
                    && !self.is_later_edition(drawing, file)
                    && !file.is(Medium::Picture)
            };
            match both.and_then(|(own, highest)| order(own, highest, self.catalogue.conventions)) {
                Some(Greater) => ahead.push(file),
                Some(Less) if !file.is(Medium::Picture) => behind.push(file),
                Some(Equal) if is_alone() && is_its_own() => alongside.push(file),
                None if !file.is(Medium::Picture) && self.is_later_edition(file, drawing) => ahead.push(file),
                _ => verdict.related.push(file),
            }
        }
        if let Some(file) = ahead.first() {
            let (id, at) =
                (shown(&file.id), file.revision().map(|revision| format!(" at revision {revision}")));
            match (file.format.medium, at) {
                (Medium::Picture, _) => {
                    verdict.refuse(format!("{id} is only a picture of a later revision."), DRAW_IT)
                }
                (Medium::Model, Some(at)) => {
                    verdict.refuse(format!("The model {id} is{at}, and there is no drawing{at}."), MODELS)
                }
                (_, Some(at)) => {
                    verdict.refuse(format!("{id} is{at}, and no drawing has been issued{at}."), DRAW_IT)
                }
                (_, None) => verdict.refuse(
                    format!("{id} lies in a later version's folder, which has no drawing of it."),
                    DRAW_IT,
                ),
            }
        }
        verdict.candidates.extend(ahead);
        (alongside, behind)
    }

    pub(super) fn weigh_clues(&self, top: &[&Drawing], copies: &Copies, verdict: &mut Verdict<'a>) {
        let is_own = |clue: &Clue| self.family.all().any(|file| file.id == clue.id);
        for clue in self.family.clues.iter().filter(|clue| !is_own(clue)) {
            let is_a_copy = || top.iter().any(|drawing| copies.equal(&drawing.id, &clue.id));
            let known = verdict.doubts.iter().chain(&verdict.mentions).any(|other| other.id == clue.id);
            if self.might_be_newer(clue, top) && !is_a_copy() {
                verdict.mentions.retain(|other| other.id != clue.id);
                verdict.doubts.extend(verdict.doubts.iter().all(|other| other.id != clue.id).then_some(clue));
            } else if !known
                && clue.is_a_file()
                && names::Format::of(drive::path::split(clue.id.as_str()).1)
                    .is_some_and(|(_, it)| it.medium != Medium::Unknown)
            {
                verdict.mentions.push(clue);
            }
        }
        let Some(first) = verdict.doubts.first() else { return };
        let id = shown(&first.id);
        let (why, remedy) = match (first.kind, &first.revision) {
            (ClueKind::Link, _) => (linked(&first.id), LINKED),
            (ClueKind::Placeholder, revision) => {
                let what = revision
                    .as_ref()
                    .map_or("A drawing of it".into(), |revision| format!("Revision {revision}"));
                (
                    format!("{what} is here only as a cloud placeholder, {id}."),
                    "Download that file, then ask again.",
                )
            }
            (ClueKind::Folder, Some(revision)) => (
                format!(
                    "The folder {id} is named for revision {revision} of this part, but no drawing in it is named after the part."
                ),
                DRAW_IT,
            ),
            (_, Some(revision)) => (format!("{id} might be revision {revision} of this part."), PATTERN),
            (_, None) => (
                format!("{id} has no revision that can be read, and might be a newer drawing of this part."),
                PATTERN,
            ),
        };
        verdict.refuse(why, remedy);
    }

    fn might_be_newer(&self, clue: &Clue, top: &[&Drawing]) -> bool {
        use ClueKind::*;
        let is_live = clue.status == Status::Live;
        let highest = top.first().and_then(|drawing| drawing.revision());
        let against = clue.revision.clone().zip(highest).map(|(own, highest)| {
            let own = if clue.kind == Folder { own.in_scheme_of(highest) } else { own };
            order(&own, highest, self.catalogue.conventions)
        });
        match (clue.kind, against) {
            (Paper | Beside, _) => false,
            (Change, _) if self.catalogue.is_waiting(&clue.id) => false,
            (Link, _) if clue.revision.is_none() && !top.is_empty() => self.is_above_its_files(&clue.id),
            (_, Some(Some(Greater))) => clue.status != Status::Draft,
            (_, Some(Some(Less | Equal))) | (IfLater | Folder, _) | (Lettered, Some(None)) => false,
            (Lettered | Names, None) => is_live && !top.is_empty(),
            (Names | Change | Link | Placeholder, _) => is_live,
        }
    }

    /// A link elsewhere, as in a job's folder, is taken for a shortcut to the drawings that are filed.
    fn is_above_its_files(&self, link: &FileId) -> bool {
        let folder = path::split(link.as_str()).0;
        self.family.filed.iter().any(|drawing| path::is_within(drawing.id.as_str(), folder))
    }

    /// What could not be read matters where this part's next revision would be put.
    pub(super) fn check_gaps(&self, verdict: &mut Verdict) {
        let is_near = |gap: &&Gap| {
            let mut folders = self.family.filed.iter().map(Drawing::folder);
            let (parent, name) = path::split(&gap.id);
            let name = Name::parse(name);
            let is_a_stage = name.has(STAGES) || name.has_revision();
            // What has a code of its own holds another part.
            let is_open = !name.is_serial || is_year(&name.code);
            squash(&gap.id).contains(&squash(&self.family.code))
                || (is_open && name.has(DRAWINGS))
                || folders.any(|folder| {
                    path::is_within(&gap.id, folder)
                        || (is_open && is_a_stage && path::is_within(folder, parent))
                })
        };
        if let Some(gap) = self.catalogue.listing.gaps.iter().find(is_near) {
            let why = format!(
                "{} could not be read ({}), and may hold a newer revision.",
                text::label(&gap.id),
                text::name(&gap.why)
            );
            verdict.refuse(why, "Ask again as somebody who can read it.");
        } else if let Some(link) = self.catalogue.links.iter().find(|link| self.is_above_its_files(link)) {
            verdict.refuse(linked(link), LINKED);
        }
    }
}

fn linked(id: &FileId) -> String {
    format!("{} is a link, and may lead to a newer revision.", shown(id))
}
