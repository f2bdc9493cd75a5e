//! Releasing a revision: what it replaces goes out of use, and it takes that place.

use std::cmp::Ordering;

use drive::{File, Folder, path, text};
use supervision::Result;

use super::Facts;
use super::formats::Layout;
use super::parts::{Filed, Standing, home, keeps_its_meaning};
use super::place::{Step, destination, listed, refusal};
use crate::Placement;
use crate::names::{self, Status, is_superseded_folder};
use crate::tree::Target;

const PLAINLY: &str = "File it with --to FOLDER instead of --release.";

/// The superseded moves come first, so that the drive never shows two revisions in use.
pub(super) fn steps<'a>(facts: &'a Facts<'a>, file: &'a File, asked: &Placement) -> Result<Vec<Step<'a>>> {
    let (conventions, label) = (facts.rules.drawings(), text::label(&file.name));
    let Some(new) = file.disk.and_then(|_| names::read(file.id.as_str(), conventions)) else {
        return Err(refusal(format!("{label} is not named as a revision of a drawing."), PLAINLY));
    };
    let (mut arrived, mut filed) = (Vec::<Filed>::new(), Vec::new());
    for (other, drawing) in
        names::read_all(&facts.listing.files, conventions).filter(|(_, other)| other.same_part(&new))
    {
        let same = names::order(&drawing.revision, &new.revision, conventions) == Some(Ordering::Equal);
        let waits = facts.tree.is_incoming(other.id.as_str()) || (same && other.folder == file.folder);
        if other.id == file.id
            || (waits && same && drawing.status == Status::Live && !facts.is_dismissed(other))
        {
            if let Some((rival, _)) = arrived.iter().find(|(_, rival)| rival.same_issue(&drawing)) {
                let both = listed([rival.id.as_str(), other.id.as_str()].into_iter());
                let hint = "Dismiss the one that does not count with: files-agent inbox dismiss FILE";
                return Err(refusal(format!("Two files claim this revision and format: {both}."), hint));
            }
            arrived.push((other, drawing));
        } else if !waits {
            filed.push((other, drawing));
        }
    }
    if let Some(doubt) = arrived.iter().find_map(|(_, drawing)| Standing::of(drawing, &filed, facts).doubt) {
        return Err(refusal(format!("{label} cannot be released. {doubt}"), PLAINLY));
    }
    let Standing { fellows, older, .. } = Standing::of(&new, &filed, facts);

    let mut steps = Vec::new();
    let chosen = asked.to.as_ref().map(|words| destination(facts, words, asked.by_person)).transpose()?;
    let placed =
        chosen.as_ref().and_then(|to| names::read(&path::join(&to.folder.id, &file.name), conventions));
    let in_use: Vec<_> = older.iter().chain(&fellows).map(|(_, drawing)| drawing).collect();
    if let Some(doubt) =
        names::may_be_two_parts(&new, placed.as_ref(), &in_use).filter(|_| asked.superseded_to.is_none())
    {
        let hint = "If they are one part, confirm that by adding --superseded-to FOLDER. If not, leave out --release.";
        return Err(refusal(format!("{label} may not be the only part with its code: {doubt}."), hint));
    }
    // A sheet or view that did not arrive has no successor, and so stays in use. Nor is a picture one.
    let successors: Vec<_> = arrived.iter().chain(fellows.iter().copied()).map(|(_, new)| new).collect();
    let is_replaced = |(_, old): &&&Filed| {
        let mut peers = successors.iter().filter(|new| !new.is_picture() || old.is_picture());
        peers.any(|new| new.sheet.zip(old.sheet).is_none_or(|(a, b)| a.number == b.number))
            && !names::is_left_behind(old, &successors)
    };
    for (old, _) in older.iter().filter(is_replaced) {
        let to = match &asked.superseded_to {
            Some(words) => destination(facts, words, asked.by_person)?,
            None => Target { folder: superseded_folder(facts, old)?.clone(), creates: Vec::new() },
        };
        steps.push(Step { file: old, to, why: format!("Revision {} replaces it.", new.revision) });
    }
    let layout = Layout::new(&facts.tree, facts.homes.values().copied());
    let examples: Vec<_> =
        if fellows.is_empty() { &older } else { &fellows }.iter().map(|(file, _)| *file).collect();
    for (file, drawing) in &arrived {
        let usual = home(file, &examples, facts, &layout)
            .filter(|to| keeps_its_meaning(file, drawing, to, conventions));
        let to = match (&chosen, usual) {
            (Some(to), _) => to.clone(),
            (None, Some(folder)) => Target { folder: folder.clone(), creates: Vec::new() },
            (None, None) => {
                let message =
                    format!("The filed drawings do not show where {} belongs.", text::label(&file.name));
                return Err(refusal(message, "Add --to FOLDER."));
            }
        };
        steps.push(Step { file, to, why: format!("It is released as revision {}.", new.revision) });
    }
    Ok(steps)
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
        [folder] if parent(folder) == here || names::is_archive_for(folder.id.as_str(), here) => {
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
        "Add --superseded-to FOLDER.",
    ))
}
