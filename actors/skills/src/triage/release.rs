//! Releasing a revision: what it replaces goes out of use, and it takes that place.
//!
//! Invariant: only earlier revisions of the same part are retired, and only for a sheet whose title block does
//! not contradict its name. Held by tests/cli/tidy/drawings.rs.

use std::cmp::Ordering;

use catalogue::{
    Blocks, Drawing, Hearing, is_archive_for, is_left_behind, is_superseded_folder, may_be_two_parts,
};
use drive::record::sending;
use drive::{File, Folder, Reader, path, text};
use names::Medium;
use supervision::{Error, Result};

use super::conflicts::is_conflict_copy;
use super::destination::{Outcome, Step, destination, listed, refusal};
use super::parts::Parts;
use super::standing::Standing;
use crate::facts::Facts;
use crate::find::differences;
use crate::issues::{Issue, Issues};
use crate::tree::Target;
use crate::{Placement, Skill};

const LONGEST_NOTE: usize = 500;
const PLAINLY: &str = "It can be filed without a release. For that, give --to FOLDER instead of --release.";

struct Release<'a, 'c> {
    facts: &'a Facts<'a>,
    parts: &'c Parts<'a>,
    issues: &'c Issues<'a>,
    asked: &'c Placement,
    new: Issue<'a, 'c>,
}

/// The superseded moves come first, so that the drive never shows two revisions in use.
pub(super) async fn plan<'a>(
    reader: &Reader,
    facts: &'a Facts<'a>,
    file: &'a File,
    asked: &Placement,
    name: Option<String>,
) -> Result<Outcome<'a>> {
    let (parts, label) =
        (Parts::read(reader, facts, &[file], true, &Default::default()).await?, text::label(&file.name));
    let Some((new, issues)) = parts.issue(file).zip(parts.issues.as_ref()) else {
        let hint = format!("Rename it after its part and revision. {PLAINLY}");
        return Err(refusal(format!("{label} is not named as a revision of a drawing."), hint));
    };
    let release = Release { facts, parts: &parts, issues, asked, new };
    let (arrived, filed) = release.arrived_and_filed()?;
    let is_renamed =
        |one: &File| one.id == file.id && name.as_deref().is_some_and(|name| !is_conflict_copy(name));
    if let Some(copy) = arrived.iter().find(|one| is_conflict_copy(&one.file.name) && !is_renamed(one.file)) {
        return Err(conflict_copy(copy));
    }
    let records = |sheet: &Drawing| differences(Skill::TriageFolder, sheet).collect::<Vec<_>>();
    for Standing { doubt, contradicted, .. } in
        arrived.iter().map(|&one| Standing::of(one, &filed, issues, facts))
    {
        let Some(message) = doubt.map(|doubt| format!("{label} cannot be released. {doubt}")) else {
            continue;
        };
        let Some(sheet) = contradicted else { return Err(refusal(message, PLAINLY)) };
        let hint = "Ask whoever drew it which is right, then correct the file's name or its title block.";
        return Ok(Outcome {
            records: records(&sheet),
            refusal: Some(refusal(message, hint)),
            ..Outcome::default()
        });
    }

    let standing = Standing::of(new, &filed, issues, facts);
    let chosen = asked.to.as_ref().map(|words| destination(facts, words, asked.by_person)).transpose()?;
    if let Some(doubt) =
        release.may_be_two_parts(&standing, chosen.as_ref()).filter(|_| asked.superseded_to.is_none())
    {
        let hint = "If they are one part, confirm that by naming the folder for the old revision. \
                    Add --superseded-to FOLDER for that, or else leave out --release.";
        return Err(refusal(format!("{label} may not be the only part with its code: {doubt}."), hint));
    }
    let (packs, kept) = (&facts.context.past.packs, release.kept());
    let retiring = replaced(&standing, &arrived).into_iter().map(|old| release.retire(old));
    let filing = arrived.iter().map(|one| {
        let step = release.file(one.file, &standing, chosen.as_ref())?;
        release.renamed(step, name.clone().filter(|_| one.file.id == file.id))
    });
    Ok(Outcome {
        steps: retiring.chain(filing).collect::<Result<_>>()?,
        records: arrived
            .iter()
            .flat_map(|one| records(one.drawing))
            .chain(crate::sending::replaced(packs, &kept))
            .collect(),
        warnings: arrived
            .iter()
            .filter_map(unchecked)
            .chain(release.parts_list())
            .chain(packs.unread.clone())
            .collect(),
        refusal: None,
    })
}

/// A sheet or view that did not arrive has no successor, and so stays in use. Nor is a picture one.
fn replaced<'a, 'c>(standing: &Standing<'a, 'c>, arrived: &[Issue]) -> Vec<Issue<'a, 'c>> {
    let successors: Vec<_> =
        arrived.iter().map(|new| new.drawing).chain(standing.fellows.iter().map(|new| new.drawing)).collect();
    let is_replaced = |Issue { drawing: old, .. }: &Issue| {
        let mut peers = successors.iter().filter(|new| !new.is(Medium::Picture) || old.is(Medium::Picture));
        peers.any(|new| new.sheet.zip(old.sheet).is_none_or(|(a, b)| a.number == b.number))
            && !is_left_behind(old, &successors)
    };
    standing.older.iter().copied().filter(is_replaced).collect()
}

fn unchecked(new: &Issue) -> Option<String> {
    let Hearing::Failed(why) = &new.drawing.block else { return None };
    Some(format!("The title block of {} was not checked: {}.", text::label(&new.file.name), text::error(why)))
}

impl<'a, 'c> Release<'a, 'c> {
    /// The formats and sheets of the new revision that wait with it, and the part's filed files.
    fn arrived_and_filed(&self) -> Result<(Vec<Issue<'a, 'c>>, Vec<Issue<'a, 'c>>)> {
        let (new, mut arrived, mut filed) = (self.new, vec![self.new], Vec::new());
        let is_other = |other: &Issue| other.file.id != new.file.id && other.drawing.same_part(new.drawing);
        for other in self.issues.kin(new.drawing).filter(is_other) {
            let same = self.issues.order(other.revision, new.revision) == Some(Ordering::Equal);
            let waits = other.drawing.waits || (same && other.file.folder == new.file.folder);
            if waits && same && other.is_live() && !self.facts.is_dismissed(other.file) {
                if let Some(rival) = arrived.iter().find(|rival| rival.drawing.same_issue(other.drawing)) {
                    return Err(rivals(rival, &other));
                }
                arrived.push(other);
            } else if !waits {
                filed.push(other);
            }
        }
        Ok((arrived, filed))
    }

    /// Completes "It may not be the only part with its code: …".
    fn may_be_two_parts(&self, standing: &Standing, chosen: Option<&Target>) -> Option<String> {
        let placed = chosen.and_then(|to| self.parts.placed(self.new.file, &to.folder));
        let in_use: Vec<_> = standing.older.iter().chain(&standing.fellows).map(|old| old.drawing).collect();
        may_be_two_parts(self.new.drawing, placed.as_ref(), &in_use).or_else(|| {
            let family = self.issues.catalogue.family(&self.new.drawing.key)?;
            let guest = standing.older.iter().find(|old| family.is_guest(&old.file.id))?;
            Some(format!("{} has another name", guest.shown()))
        })
    }

    fn retire(&self, old: Issue<'a, '_>) -> Result<Step<'a>> {
        let to = match &self.asked.superseded_to {
            Some(words) => destination(self.facts, words, self.asked.by_person)?,
            None => Target::existing(superseded_folder(self.facts, old.file)?),
        };
        // Where every revision has the same name, the ones that are out of use need names of their own.
        let own = path::split(old.file.id.as_str()).1;
        let is_bare =
            self.parts.placed(old.file, &to.folder).is_none_or(|there| !there.is_named_with_a_revision());
        let is_taken = is_bare && self.facts.namesakes_in(&to.folder, own).next().is_some();
        let name = own
            .rsplit_once('.')
            .filter(|_| is_taken)
            .map(|(stem, end)| format!("{stem}_Rev{}.{end}", old.revision));
        Ok(Step {
            file: old.file,
            to,
            name,
            why: format!("Revision {} replaces it.", self.new.revision),
            release: None,
        })
    }

    fn file(&self, file: &'a File, standing: &Standing, chosen: Option<&Target>) -> Result<Step<'a>> {
        let examples: Vec<_> = standing.nearest().iter().map(|old| old.file).collect();
        let usual = self.parts.layout.home(file, &examples, &self.facts.folders);
        let usual = usual.filter(|to| self.parts.keeps_its_meaning(file, to)).map(Target::existing);
        let Some(to) = chosen.cloned().or(usual) else {
            let message =
                format!("The filed drawings do not show where {} belongs.", text::label(&file.name));
            return Err(refusal(message, "Name the folder for the new revision. Add --to FOLDER."));
        };
        let why = format!("It is released as revision {}.", self.new.revision);
        Ok(Step { file, to, name: None, why, release: Some(self.kept().into()) })
    }

    /// What the journal keeps of it.
    fn kept(&self) -> sending::Release {
        let family = self.issues.catalogue.family(self.issues.catalogue.part_of(self.new.drawing));
        sending::Release {
            part: text::name(family.map_or(&self.new.drawing.code, |family| &family.code)),
            revision: self.new.revision.to_string(),
            note: self
                .asked
                .note
                .as_deref()
                .map(|note| text::line(note, LONGEST_NOTE))
                .filter(|note| !note.is_empty()),
        }
    }

    /// A new name must not make it another part or revision than the one that is released.
    fn renamed(&self, step: Step<'a>, name: Option<String>) -> Result<Step<'a>> {
        let Some(name) = name.filter(|name| *name != step.file.name) else { return Ok(step) };
        let (new, id) = (self.new, path::join(&step.to.folder.id, &name).into());
        let says_the_same = |named: Drawing| {
            named.same_part(new.drawing)
                && named.status == new.drawing.status
                && named.revision() == Some(new.revision)
        };
        if self.facts.drawing(&id, &Blocks::new()).is_some_and(says_the_same) {
            return Ok(Step { name: Some(name), ..step });
        }
        let (name, code, revision) = (text::label(&name), text::name(&new.drawing.code), new.revision);
        let message = format!("The name {name} does not say revision {revision} of {code}.");
        Err(refusal(
            message,
            format!("Use a name that does, such as {code}_Rev{revision}, or keep its name."),
        ))
    }

    /// What a person must change in the parts list, which is never written to.
    fn parts_list(&self) -> Option<String> {
        let (list, revision) = (text::error(self.facts.rules.parts_list()?), self.new.revision);
        let code = text::name(&self.new.drawing.code);
        if self.facts.is_parts_list_unread {
            return Some(format!(
                "{list} could not be read. See that it releases revision {revision} of {code}."
            ));
        }
        let case = self.issues.catalogue.case(&self.new.drawing.key)?;
        let old = text::name(case.released().find(|listed| !revision.is_called(listed))?);
        Some(format!(
            "The parts list must change: {list} still releases revision {old} of {code}. \
             Until it says {revision}, no drawing of this part is named."
        ))
    }
}

fn rivals(a: &Issue, b: &Issue) -> Error {
    let both = listed([a.file.id.as_str(), b.file.id.as_str()].into_iter());
    let hint =
        "Decide which is the right one, and leave the other unfiled. Use: files-agent inbox dismiss FILE";
    refusal(format!("Two files claim this revision and format: {both}."), hint)
}

fn conflict_copy(copy: &Issue) -> Error {
    let hint = "If it is the right one, rename it after its part and revision. If not, use: files-agent inbox dismiss FILE";
    refusal(format!("{} is a sync client's conflict copy: two people changed one file.", copy.shown()), hint)
}

/// The one inside the drawing's folder, else the one beside it, else the drive's only one.
fn superseded_folder<'a>(facts: &Facts<'a>, old: &File) -> Result<&'a Folder> {
    let parent = |folder: &'a Folder| path::split(folder.id.as_str()).0;
    let all = facts.all_folders.iter().filter(|folder| is_superseded_folder(&folder.name));
    let all: Vec<_> = all
        .filter(|folder| {
            let (tree, id) = (&facts.tree, folder.id.as_str());
            !(tree.is_incoming(id) || tree.is_unreadable(id) || tree.is_barred(id))
        })
        .collect();
    let here = path::split(old.id.as_str()).0;
    let inside = |id| all.iter().copied().filter(|folder| parent(folder) == id).collect::<Vec<_>>();
    let nearest = [inside(here), inside(path::split(here).0)].into_iter().find(|near| !near.is_empty());
    let problem = match &nearest.unwrap_or(all)[..] {
        [folder] if parent(folder) == here || is_archive_for(folder.id.as_str(), here) => {
            return Ok(folder);
        }
        [folder] => format!("{} may not be meant for this drawing", text::error(folder.id.as_str())),
        [] => "The drive has no folder for superseded drawings".into(),
        several => format!(
            "Several folders hold superseded files ({})",
            listed(several.iter().map(|one| one.id.as_str()))
        ),
    };
    Err(refusal(
        format!("{problem}, so it is not clear where {} goes.", text::error(old.id.as_str())),
        "Name the folder for the old revision. Add --superseded-to FOLDER.",
    ))
}
