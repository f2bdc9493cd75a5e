//! Files put where somebody says. A person's choice is theirs; a model or client may not settle what a tidy
//! would ask a person about.

use std::collections::HashSet;

use drive::record::filing::{Arrival, Filed, Triage};
use drive::{Compare, Fact, File, Folder, Move, NOTE_MARK, Reader, Status, Terms, path, text};
use serde_json::json;
use supervision::{Code, Error, Result};

use super::decide::{Decision, Tier};
use super::destination::{Outcome, Step, destination, is_safe, listed, near_name, outside, refusal};
use super::finding::record;
use super::parts::Parts;
use super::release;
use super::renaming::split_extension;
use crate::facts::Facts;
use crate::paths::below_root;
use crate::shared::{files_named, gaps, row};
use crate::tree::{Target, wider_permissions};
use crate::{Finding, Placement};

const EXTENSIONS: &str = ".pdf .txt .csv .xml .html .rtf .doc .docx .odt .xls .xlsx .ods .jpg .jpeg .png .tif .tiff .eml \
    .msg .zip .dxf .dwg .step .stp";

/// One refusal stops them all.
pub(crate) async fn place<'a>(reader: &Reader, facts: &'a Facts<'a>, all: &[Placement]) -> Result<Finding> {
    let (mut whole, mut sets, mut here) = (Outcome::default(), Vec::new(), None);
    let (mut placed, mut claimed) = (HashSet::new(), HashSet::new());
    for (number, asked) in (1..).zip(all) {
        let file = identify(facts, &asked.file)?;
        if asked.expect.as_ref().is_some_and(|seen| *seen != file.stamp()) {
            let message =
                format!("{} has changed or moved since it was shown.", text::label(file.id.as_str()));
            return Err(Error::new(Code::NotFound, message, "Nothing was done. Look at it again."));
        }
        // A release takes along the other formats of its drawing.
        if placed.contains(&file.id) {
            continue;
        }
        here.get_or_insert_with(|| facts.folders.name_of(file));
        let Outcome { steps, records, warnings, refusal } = outcome(reader, facts, file, asked).await?;
        let mut names =
            steps.iter().map(|step| (&step.to.folder, step.name.as_deref().unwrap_or(&step.file.name)));
        let is_taken = |&(to, name): &(&Folder, &str)| {
            facts.namesakes_in(to, name).next().is_some()
                || !claimed.insert((to.id.clone(), text::fold(name)))
        };
        if asked.is_of_a_group
            && let Some((to, name)) = names.find(is_taken)
        {
            let (file, name, to) = (text::label(file.id.as_str()), text::label(name), to.place().name);
            whole
                .warnings
                .push(format!("{file} is still a question, since the name {name} is taken in {to}."));
            continue;
        }
        placed.extend(steps.iter().map(|step| &step.file.id));
        sets.extend(steps.iter().map(|_| (steps.len() > 1).then_some(number)));
        whole.steps.extend(steps);
        whole.records.extend(records);
        whole.warnings.extend(warnings);
        whole.refusal = whole.refusal.or(refusal);
    }
    let Some((asked, here)) = all.first().zip(here) else {
        return Err(refusal("No file was named.", "See what is waiting with: files-agent inbox list"));
    };
    let Outcome { steps, records, mut warnings, refusal: stopped } = whole;
    if asked.is_of_a_group && steps.is_empty() {
        return Err(refusal(
            warnings.join(" "),
            "Give it another name. Use: files-agent inbox resolve FILE --to FOLDER --as NAME",
        ));
    }
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    if facts.profile.is_folder() {
        let holds = reader.holds(steps.iter().map(|step| step.file.id.clone()).collect()).await?;
        if let Some((id, why)) = holds.iter().min() {
            let message =
                format!("{} cannot move yet, because {}.", text::error(id.as_str()), text::error(why));
            return Err(refusal(message, "Try again once it is complete and closed."));
        }
    }
    check(facts, &steps, asked)?;
    for step in steps.iter().filter(|_| facts.profile.is_folder() && !asked.by_person) {
        if let Some(why) = needs_a_person(reader, facts, step).await? {
            let message = format!("{} may not be moved. {why}", text::label(&step.file.name));
            let hint = "A person can decide with: files-agent inbox resolve FILE --to FOLDER, or --release";
            return Err(Error::new(Code::OutOfScope, message, hint));
        }
    }
    if asked.may_not_release {
        check_no_release(reader, facts, &steps).await?;
    }

    let gaps = gaps(&facts.listing.gaps);
    let triage = Triage { folder: here.clone(), survey: None, offer: None, gaps, warnings };
    let mut finding = Finding::new(vec![record(Status::Info, Fact::Triage(triage))], json!({"folder": here}));
    finding.records.extend(records);
    finding.refusal = stopped;
    for (Step { file, to: Target { folder, creates }, name: new_name, why, release }, set) in
        steps.into_iter().zip(sets)
    {
        let (from, to) = (source(facts, file)?.place(), folder.place());
        let note = format!("{NOTE_MARK} {}] Moved {} -> {}. {why}", facts.context.today, from.name, to.name);
        let planned = Fact::PlanMove(Filed {
            from_folder_id: from.id.clone(),
            to_folder_id: to.id.clone(),
            to: to.name.clone(),
            why,
            new_name: new_name.as_deref().map(text::label),
            weighing: None,
            arrival: Some(Arrival { creates: creates.clone(), warning: wider_permissions(file, &folder) }),
        });
        finding.records.push(record(Status::Planned, planned).about(&file.id, &file.name));
        let terms = Terms { new_name, creates, set, release, by_person: asked.by_person, ..Terms::default() };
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

async fn outcome<'a>(
    reader: &Reader,
    facts: &'a Facts<'a>,
    file: &'a File,
    asked: &Placement,
) -> Result<Outcome<'a>> {
    let name = asked.name.as_deref().map(|name| with_extension_of(file, name));
    match (&asked.to, name) {
        (_, Some(_)) if !facts.profile.is_folder() => {
            Err(refusal("A file is renamed only on a folder drive.", "Keep its name. Leave out --as."))
        }
        (_, Some(name)) if !is_safe(&name) || !asked.name.as_deref().is_some_and(is_safe) => {
            let message = format!("\"{}\" is not a name that every disk accepts.", text::name(&name));
            Err(refusal(
                message,
                "Use a plain file name, without / \\ : * ? \" < > or |. The folder goes after --to, and the name after --as.",
            ))
        }
        (_, name) if asked.release => release::plan(reader, facts, file, asked, name).await,
        (Some(to), name) => {
            let why =
                if asked.by_person { "A person chose the folder." } else { "The caller named the folder." };
            let to = destination(facts, to, asked.by_person)?;
            let warnings = near_name(facts, &to).into_iter().collect();
            Ok(Outcome {
                steps: vec![Step { file, to, name, why: why.into(), release: None }],
                warnings,
                ..Outcome::default()
            })
        }
        (None, _) => Err(refusal("No folder was named.", "Give --to FOLDER, or --release.")),
    }
}

/// Without its extension, no program would open the file. A name that ends in another known one corrects it.
fn with_extension_of(file: &File, name: &str) -> String {
    let (old, new) = (split_extension(&file.name).1, split_extension(name).1);
    let is_known =
        [old].into_iter().chain(EXTENSIONS.split(' ')).any(|known| known.eq_ignore_ascii_case(new));
    if is_known { name.into() } else { format!("{name}{old}") }
}

/// What would make a tidy ask, whatever its evidence: a second copy, a conflict copy, or a drawing that changes what is current.
async fn needs_a_person(reader: &Reader, facts: &Facts<'_>, step: &Step<'_>) -> Result<Option<String>> {
    let Step { file, to, .. } = step;
    let (groups, gaps) = reader.identical(Compare::WithDrive([file.id.clone()].into())).await?;
    if let Some(gap) = gaps.iter().find(|gap| gap.id == file.id.as_str()) {
        return Ok(Some(format!("It could not be compared with what is filed: {}.", text::error(&gap.why))));
    }
    let twins = groups.iter().find(|group| group.contains(&file.id)).map_or(&[][..], Vec::as_slice);
    if let Some(twin) = twins.iter().find(|id| **id != file.id && !facts.tree.is_incoming(id.as_str())) {
        return Ok(Some(format!(
            "It is a byte-identical copy of {}, which is filed.",
            text::error(twin.as_str())
        )));
    }
    let mut decision = Decision::weigh(file, source(facts, file)?, Vec::new(), facts);
    decision.tier = Tier::Move(&to.folder);
    Parts::read(reader, facts, &[file], false, &HashSet::new()).await?.hold_revision(&mut decision);
    decision.hold_if_conflict_copy();
    Ok(decision.destination().is_none().then_some(decision.why))
}

/// A new name or a folder can make any file a revision of a part.
async fn check_no_release(reader: &Reader, facts: &Facts<'_>, steps: &[Step<'_>]) -> Result<()> {
    let files = Vec::from_iter(steps.iter().map(|step| step.file));
    let parts = Parts::read(reader, facts, &files, false, &HashSet::new()).await?;
    let unseats = |Step { file, to, name, .. }: &&Step| {
        let there = path::join(&to.folder.id, name.as_deref().unwrap_or(path::split(file.id.as_str()).1));
        parts.unseated_by(file, &there.into()).is_some()
    };
    steps.iter().find(unseats).map_or(Ok(()), |step| {
        let message = format!(
            "Filing {} with that name and folder would change which drawing of a part is current.",
            text::label(&step.file.name)
        );
        Err(Error::new(
            Code::PermissionDenied,
            message,
            "Choose another name or folder, or ask a controller.",
        ))
    })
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
            && (!facts.profile.is_folder() || facts.tree.is_incoming(file.id.as_str()))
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

fn source<'a>(facts: &Facts<'a>, file: &File) -> Result<&'a Folder> {
    facts.folders.of(file).ok_or_else(|| {
        refusal(
            format!("{} is in no folder of the drive.", text::label(&file.name)),
            "Name a file in a folder.",
        )
    })
}

fn check(facts: &Facts, steps: &[Step], asked: &Placement) -> Result<()> {
    let (mut claimed, mut gone) = (HashSet::new(), HashSet::new());
    for Step { file, to: Target { folder, creates }, name, .. } in steps {
        let (label, here, place) = (text::label(&file.name), source(facts, file)?, folder.place().name);
        let excluded = facts.context.scope.excludes(&file.id, &here.place());
        let out_of_use = facts.tree.is_superseded(folder).then_some("is for files that are out of use");
        let closed = facts.tree.closed(folder).or(out_of_use).map(|closed| format!("{place} {closed}"));
        if let Some(why) = excluded.or(closed).filter(|_| !asked.by_person) {
            let hint = "A person can do it with: files-agent inbox resolve FILE --to FOLDER";
            return Err(Error::new(Code::OutOfScope, format!("{label} may not be moved: {why}."), hint));
        }
        if here.id == folder.id && name.as_ref().is_none_or(|name| *name == file.name) {
            return Err(refusal(format!("{label} is already in {place}."), "Name another folder."));
        }
        let name = name.as_deref().unwrap_or(&file.name);
        let mut others = facts.listing.files.iter().filter(|other| !row(other).trashed);
        if let Some(blocker) =
            creates.first().and_then(|id| others.find(|other| id.as_str() == other.id.as_str()))
        {
            let message = format!("{} is a file, not a folder.", text::error(blocker.id.as_str()));
            return Err(refusal(message, "Name another folder."));
        }
        if facts.namesakes_in(folder, name).any(|other| !gone.contains(&other.id) && other.id != file.id)
            || facts.tree.is_taken(&path::join(&folder.id, name))
            || !claimed.insert((&folder.id, text::fold(name)))
        {
            let hint = match asked.release || !facts.profile.is_folder() {
                true => "Rename one of the two, or name another folder.",
                false => "Give it another name, or name another folder. For another name, add --as NAME.",
            };
            return Err(refusal(format!("The name {} is taken in {place}.", text::label(name)), hint));
        }
        gone.insert(&file.id);
    }
    Ok(())
}
