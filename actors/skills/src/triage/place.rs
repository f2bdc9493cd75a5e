//! One file, put where somebody says. A person's choice is theirs; a model or client may not settle what a tidy
//! would ask a person about.

use std::collections::HashSet;

use drive::{Action, Compare, File, Folder, Move, NOTE_MARK, Reader, Status, Terms, path, text};
use serde_json::json;
use supervision::{Code, Error, Result};

use super::decide::{Decision, Tier};
use super::finding::record;
use super::parts::Parts;
use super::{Facts, release};
use crate::lookup::{files_named, is_superseded, row, with_gaps};
use crate::tree::{Target, below_root, wider_permissions};
use crate::{Finding, Placement};

const MAX_NAME_BYTES: usize = 255;
/// How many candidates an error lists.
const MAX_LISTED: usize = 5;

pub(super) struct Step<'a> {
    pub file: &'a File,
    pub to: Target,
    pub why: String,
}

pub(super) fn refusal(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(Code::BadArguments, message, hint)
}

pub(super) fn listed<'i>(ids: impl Iterator<Item = &'i str>) -> String {
    ids.take(MAX_LISTED).map(text::error).collect::<Vec<_>>().join(", ")
}

pub(crate) async fn place(reader: &Reader, facts: &Facts<'_>, asked: &Placement) -> Result<Finding> {
    let file = identify(facts, &asked.file)?;
    let steps = match (&asked.to, &asked.name) {
        (_, Some(_)) if asked.release || file.disk.is_none() => {
            let message = "A file is renamed only on a folder drive, and never in a release.";
            return Err(refusal(message, "Leave out --as."));
        }
        (_, Some(name)) if !is_safe(name) => {
            let message = format!("\"{}\" is not a name that every disk accepts.", text::name(name));
            return Err(refusal(message, "Give --as a plain file name, and the folder with --to."));
        }
        _ if asked.release => release::steps(facts, file, asked)?,
        (Some(to), _) => {
            let why =
                if asked.by_person { "A person chose the folder." } else { "The caller named the folder." };
            vec![Step { file, to: destination(facts, to, asked.by_person)?, why: why.into() }]
        }
        (None, _) => return Err(refusal("No folder was named.", "Give --to FOLDER, or --release.")),
    };
    if facts.contents {
        let holds = reader.holds(steps.iter().map(|step| step.file.id.clone()).collect()).await?;
        if let Some((id, why)) = holds.iter().min() {
            let message =
                format!("{} cannot move yet, because {}.", text::error(id.as_str()), text::error(why));
            return Err(refusal(message, "Try again once it is complete and closed."));
        }
    }
    check(facts, &steps, asked)?;
    for step in steps.iter().filter(|_| facts.contents && !asked.by_person) {
        if let Some(why) = needs_a_person(reader, facts, step).await? {
            let message = format!("{} may not be moved. {why}", text::label(&step.file.name));
            let hint = "A person can decide with: files-agent inbox resolve FILE --to FOLDER, or --release";
            return Err(Error::new(Code::OutOfScope, message, hint));
        }
    }

    let here = facts.folders.name_of(file);
    let head = record(Action::Triage, Status::Info).with("folder", &here);
    let mut finding = Finding::new(vec![with_gaps(head, &facts.listing.gaps)], json!({"folder": here}));
    let set = (steps.len() > 1).then_some(1);
    for Step { file, to: Target { folder, creates }, why } in steps {
        let (from, to) = (source(facts, file)?.place(), folder.place());
        let note = format!("{NOTE_MARK} {}] Moved {} -> {}. {why}", facts.context.today, from.name, to.name);
        let planned = record(Action::PlanMove, Status::Planned)
            .about(&file.id, &file.name)
            .with("from_folder_id", &from.id)
            .with("to_folder_id", &to.id)
            .with("to", &to.name)
            .with("why", why)
            .with("new_name", asked.name.as_deref().map(text::label))
            .with("creates", &creates)
            .with("warning", wider_permissions(file, &folder));
        finding.records.push(planned);
        let terms = Terms {
            new_name: asked.name.clone(),
            creates,
            set,
            by_person: asked.by_person,
            ..Terms::default()
        };
        let (name, description) = (text::label(&file.name), super::finding::noted(file, note));
        finding.moves.push(Move {
            file: file.id.clone(),
            name,
            from,
            to,
            expect: file.stamp(),
            description,
            terms,
        });
    }
    Ok(finding)
}

/// What would make a tidy ask, whatever its evidence: a second copy, or a drawing that changes what is current.
async fn needs_a_person(reader: &Reader, facts: &Facts<'_>, step: &Step<'_>) -> Result<Option<String>> {
    let Step { file, to, .. } = step;
    let (groups, gaps) = reader.identical(Compare::WithDrive([file.id.clone()].into())).await?;
    if let Some(gap) = gaps.iter().find(|gap| gap.id == file.id.as_str()) {
        return Ok(Some(format!("It could not be compared with what is filed: {}.", text::error(&gap.why))));
    }
    let mut twins = groups.iter().filter(|group| group.contains(&file.id)).flatten();
    if let Some(twin) = twins.find(|id| **id != file.id && !facts.tree.is_incoming(id.as_str())) {
        return Ok(Some(format!(
            "It is a byte-identical copy of {}, which is filed.",
            text::error(twin.as_str())
        )));
    }
    let mut decision = Decision::weigh(file, source(facts, file)?, Vec::new(), facts.rules);
    decision.tier = Tier::Move(&to.folder);
    Parts::new(facts, &[file]).hold_revision(&mut decision);
    Ok(decision.destination().is_none().then_some(decision.why))
}

/// Of several files of that name, the one that is waiting to be filed.
fn identify<'a>(facts: &Facts<'a>, words: &str) -> Result<&'a File> {
    let files = facts.listing.files.iter().filter(|file| !row(file).withheld && !row(file).trashed);
    let mut found = files_named(files.clone(), words);
    if found.is_empty() {
        let Some(id) = below_root(words) else { return Err(outside(words)) };
        found = files.filter(|file| text::fold(file.id.as_str()) == text::fold(&id)).collect();
    }
    let waits = |file: &&File| {
        file.folder.as_ref().is_some_and(|folder| !facts.homes.contains_key(folder))
            && (file.disk.is_none() || facts.tree.is_incoming(file.id.as_str()))
    };
    if found.iter().any(waits) {
        found.retain(waits);
    }
    match found[..] {
        [file] => Ok(file),
        [] => {
            let message = format!("No file is called \"{}\".", text::label(words));
            Err(Error::new(Code::NotFound, message, "See what is waiting with: files-agent inbox list"))
        }
        _ => Err(refusal(
            format!("{} files are called \"{}\".", found.len(), text::label(words)),
            format!("Name one of these: {}", listed(found.iter().map(|file| file.id.as_str()))),
        )),
    }
}

fn outside(words: &str) -> Error {
    let message = format!("\"{}\" is absolute or leaves the drive.", text::label(words));
    Error::new(Code::OutOfScope, message, "Give a path below the drive's top folder.")
}

fn source<'a>(facts: &Facts<'a>, file: &File) -> Result<&'a Folder> {
    facts.folders.of(file).ok_or_else(|| {
        refusal(
            format!("{} is in no folder of the drive.", text::label(&file.name)),
            "Name a file in a folder.",
        )
    })
}

/// One path component that Windows accepts too, since shares are read from there.
fn is_safe(name: &str) -> bool {
    !name.is_empty()
        && name.len() <= MAX_NAME_BYTES
        && text::clean(name) == name
        && !name.contains(['/', '\u{fffd}'])
        && !name.starts_with(['.', ' '])
        && !path::windows_forbids(name)
}

pub(super) fn destination(facts: &Facts, words: &str, by_person: bool) -> Result<Target> {
    let (path, shown) = (below_root(words).ok_or_else(|| outside(words))?, text::label(words));
    let namesakes = facts.all_folders.iter().filter(|folder| text::fold(&folder.name) == text::fold(words));
    let namesakes = listed(namesakes.filter(|folder| !folder.archived).map(|folder| folder.id.as_str()));
    let target = match facts.folder(words).filter(|folder| !folder.archived) {
        Some(folder) => Target { folder: folder.clone(), creates: Vec::new() },
        None if !namesakes.is_empty() => {
            let message = format!("Several folders are called \"{shown}\".");
            return Err(refusal(message, format!("Name one of these: {namesakes}")));
        }
        None if by_person && facts.contents => facts.tree.target(&path, &[]),
        None => {
            let code = if by_person { Code::NotFound } else { Code::OutOfScope };
            let message = format!("The folder \"{shown}\" does not exist.");
            return Err(Error::new(
                code,
                message,
                "Name one that does. Only a person or a house rule makes a folder.",
            ));
        }
    };
    let is_blocked = |id: &&str| !is_safe(path::split(id).1) || facts.tree.is_taken(id);
    if let Some(id) = target.creates.iter().map(|id| id.as_str()).find(is_blocked) {
        return Err(refusal(
            format!("No folder can be made at {}.", text::label(id)),
            "Choose another name.",
        ));
    }
    if facts.tree.is_unreadable(target.folder.id.as_str()) {
        let message = format!("The folder {shown} could not be read, so nothing is filed there.");
        return Err(Error::new(Code::DriveUnreadable, message, "Get access to it, or name another."));
    }
    Ok(target)
}

fn check(facts: &Facts, steps: &[Step], asked: &Placement) -> Result<()> {
    let mut claimed = HashSet::new();
    for Step { file, to: Target { folder, creates }, .. } in steps {
        let (label, here, place) = (text::label(&file.name), source(facts, file)?, folder.place().name);
        let excluded = facts.context.scope.excludes(&file.id, &here.place());
        let closed =
            facts.tree.closed(folder).or(is_superseded(folder).then_some("is for files that are out of use"));
        let closed = closed.map(|closed| format!("{place} {closed}"));
        if let Some(why) = excluded.or(closed).filter(|_| !asked.by_person) {
            let hint = "A person can do it with: files-agent inbox resolve FILE --to FOLDER";
            return Err(Error::new(Code::OutOfScope, format!("{label} may not be moved: {why}."), hint));
        }
        if here.id == folder.id && asked.name.is_none() {
            return Err(refusal(format!("{label} is already in {place}."), "Name another folder."));
        }
        let name = asked.name.as_deref().unwrap_or(&file.name);
        let folded = text::fold(name);
        let mut others = facts.listing.files.iter().filter(|other| !row(other).trashed);
        if let Some(blocker) =
            others.clone().find(|other| creates.iter().any(|id| id.as_str() == other.id.as_str()))
        {
            let message = format!("{} is a file, not a folder.", text::error(blocker.id.as_str()));
            return Err(refusal(message, "Name another folder."));
        }
        if others.any(|other| other.folder.as_ref() == Some(&folder.id) && text::fold(&other.name) == folded)
            || facts.tree.is_taken(&path::join(&folder.id, name))
            || !claimed.insert((&folder.id, folded))
        {
            let hint = match asked.release || file.disk.is_none() {
                true => "Rename one of the two, or name another folder.",
                false => "File it under another name with --as NAME, or name another folder.",
            };
            return Err(refusal(format!("The name {} is taken in {place}.", text::label(name)), hint));
        }
    }
    Ok(())
}
