//! Duplicates on a drive with contents: files with equal bytes, and drawings whose bytes belie their names.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, HashSet};

use drive::{Action, Compare, Confidence, File, FileId, Folder, Reader, Record, Status, path, text};
use rayon::prelude::*;
use serde_json::{Value, json};
use supervision::Result;

use crate::lookup::with_gaps;
use crate::names::{self, Drawing};
use crate::triage::Facts;
use crate::{Finding, Skill};

pub(crate) const VERIFIED: &str = "verified on bytes";
/// Reading the names of a drive takes about as long as comparing its bytes, so it uses every core too.
const NAMES_PER_TASK: usize = 1000;

fn has_copy_suffix(name: &str) -> bool {
    let name = text::fold(name);
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    let mut words = stem.split(|c: char| !c.is_alphabetic());
    crate::duplicates::without_copy_number(&name).is_some()
        || words.any(|word| matches!(word, "copy" | "kopie" | "copie"))
}

/// Of identical files the least is the one to keep: no copy suffix, then the oldest, then by path.
pub(crate) fn seniority(file: &File) -> (bool, Option<i64>, &FileId) {
    (has_copy_suffix(&file.name), file.disk.map(|disk| disk.modified), &file.id)
}

/// Groups of ids as groups of files.
pub(crate) fn resolve<'a>(groups: &[Vec<FileId>], files: &'a [File]) -> Vec<Vec<&'a File>> {
    let positions: HashMap<_, _> =
        (0..).zip(groups).flat_map(|(at, ids)| ids.iter().map(move |id| (id, at))).collect();
    let mut resolved = vec![Vec::new(); groups.len()];
    for file in files {
        if let Some(group) = positions.get(&file.id).and_then(|&at: &usize| resolved.get_mut(at)) {
            group.push(file);
        }
    }
    resolved
}

fn record(action: Action, file: &File, other: &File) -> Record {
    Record { confidence: Confidence::Strong, ..Record::new(Skill::FindDuplicates, action, Status::Info) }
        .about(&file.id, &file.name)
        .with("folder", path::place_of(&file.id).name)
        .with("original_id", &other.id)
        .with("original", text::label(&other.name))
        .with("original_folder", path::place_of(&other.id).name)
        .with("basis", VERIFIED)
}

/// With a `folder`, only the findings that have a file in or below it.
pub(crate) async fn report(reader: &Reader, facts: &Facts<'_>, folder: Option<&Folder>) -> Result<Finding> {
    let (groups, gaps) = reader.identical(Compare::Everything).await?;
    let conventions = facts.rules.drawings();
    let concerns =
        |file: &File| folder.is_none_or(|folder| path::is_within(file.id.as_str(), folder.id.as_str()));
    let mut groups = resolve(&groups, &facts.listing.files);
    for group in &mut groups {
        let out_of_use = |file| facts.folders.of(file).is_some_and(|folder| !facts.tree.is_home(folder));
        group.sort_by_cached_key(|&file| {
            (facts.tree.is_incoming(file.id.as_str()), out_of_use(file), seniority(file))
        });
    }
    groups.sort_by_key(|group| group.first().map(|keeper| &keeper.id));

    let (mut records, mut result, mut wasted) = (Vec::new(), Vec::new(), 0);
    for group in groups.iter().filter(|group| group.iter().any(|file| concerns(file))) {
        let Some(keeper) = group.first() else { continue };
        let (mut revisions, mut copies) = (Vec::<(&File, Drawing)>::new(), Vec::new());
        for &file in group {
            let mut belied = None;
            if let Some(drawing) = names::read(file.id.as_str(), conventions) {
                let same = |old: &Drawing| {
                    names::order(&old.revision, &drawing.revision, conventions) == Some(Ordering::Equal)
                };
                let of_part = revisions.iter().filter(|(_, old)| old.same_part(&drawing));
                if !of_part.clone().any(|(_, old)| same(old)) {
                    belied = of_part.map(|(first, _)| *first).next();
                    revisions.push((file, drawing));
                }
            }
            if let Some(other) = belied {
                records.push(record(Action::RevisionsIdentical, file, other));
            } else if file.id != keeper.id {
                wasted += file.size.unwrap_or(0);
                records.push(record(Action::Duplicate, file, keeper).with("size_bytes", file.size));
                copies.push(describe(file));
            }
        }
        if !copies.is_empty() {
            result.push(json!({"original": describe(keeper), "copies": copies, "basis": VERIFIED}));
        }
    }
    let rivals = rivals(reader, facts).await?.into_iter().filter(|(a, b)| concerns(a) || concerns(b));
    records.extend(rivals.map(|(file, other)| record(Action::RevisionDiffers, file, other)));

    let head = Record::new(Skill::FindDuplicates, Action::DuplicateSearch, Status::Info)
        .with("folder", folder.map(|folder| folder.place().name))
        .with("wasted_bytes", wasted);
    records.insert(0, with_gaps(head, facts.listing.gaps.iter().chain(&gaps)));
    Ok(Finding::new(records, json!({"groups": result, "wasted_bytes": wasted})))
}

pub(crate) fn describe(file: &File) -> Value {
    json!({"id": file.id, "filename": text::label(&file.name)})
}

/// Pairs of different files that claim one revision, sheet and format. Identical files claim it once.
async fn rivals<'a>(reader: &Reader, facts: &Facts<'a>) -> Result<Vec<(&'a File, &'a File)>> {
    let mut parts = BTreeMap::<_, Vec<(Drawing, Vec<&File>)>>::new();
    let conventions = facts.rules.drawings();
    let drawings: Vec<_> = (facts.listing.files.par_chunks(NAMES_PER_TASK))
        .flat_map_iter(|files| names::read_all(files, conventions))
        .filter(|(file, drawing)| file.size != Some(0) && drawing.status != names::Status::Draft)
        .collect();
    for (file, drawing) in drawings {
        let claims = parts.entry(drawing.key()).or_default();
        match claims.iter_mut().find(|(first, _)| first.same_issue(&drawing) && first.same_part(&drawing)) {
            Some((_, files)) => files.push(file),
            None => claims.push((drawing, vec![file])),
        }
    }
    let claims: Vec<_> =
        parts.into_values().flatten().map(|(_, files)| files).filter(|files| files.len() > 1).collect();
    if claims.is_empty() {
        return Ok(Vec::new());
    }
    // Asked about by name, hard links to one file show as equal. The search of the whole drive leaves them out.
    let (groups, unread) = reader
        .identical(Compare::Among(claims.iter().flatten().map(|file| file.id.clone()).collect()))
        .await?;
    let bytes: HashMap<_, _> = groups.iter().flat_map(|ids| ids.iter().map(|id| (id, ids.first()))).collect();
    let unread: HashSet<_> = unread.iter().map(|gap| gap.id.as_str()).collect();
    let mut rivals = Vec::new();
    for mut files in claims {
        files.sort_by_key(|&file| (facts.tree.is_incoming(file.id.as_str()), &file.id));
        let mut seen = HashSet::new();
        files.retain(|&file| {
            !unread.contains(file.id.as_str())
                && seen.insert(bytes.get(&file.id).copied().unwrap_or(Some(&file.id)))
        });
        if let Some((first, others)) = files.split_first() {
            rivals.extend(others.iter().map(|other| (*other, *first)));
        }
    }
    Ok(rivals)
}
