//! Files that look like copies of each other, by what the drive records of them. No byte is compared.

use std::collections::{HashMap, HashSet};

use drive::{Action, Confidence, File, Folder, Record, Signal, Status, text};
use serde_json::{Value, json};

use crate::identical::describe;
use crate::lookup::{Folders, filled, normal, row};
use crate::{Finding, Skill};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Basis {
    #[strum(to_string = "recorded hash + size + name")]
    Recorded,
    #[strum(to_string = "name + size (suspected)")]
    Suspected,
}

impl Basis {
    pub fn signal(self) -> Signal {
        match self {
            Self::Recorded => Signal::RecordedDuplicate,
            Self::Suspected => Signal::SuspectedDuplicate,
        }
    }
}

pub(crate) struct Group<'a> {
    pub original: &'a File,
    pub copies: Vec<&'a File>,
    pub basis: Basis,
}

pub(crate) struct Duplicates<'a> {
    pub groups: Vec<Group<'a>>,
    /// Hashes that are recorded on files which plainly differ.
    pub untrusted_hashes: usize,
}

/// `Order (2).pdf` gives `Order.pdf`. `None` for a name with no such number.
pub(crate) fn without_copy_number(name: &str) -> Option<String> {
    let strip = |base: &str, extension: &str| {
        let (before, number) = base.strip_suffix(')')?.rsplit_once('(')?;
        let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| format!("{}{extension}", before.trim_end()))
    };
    let name = name.trim();
    let (base, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    strip(base, extension).or_else(|| strip(name, ""))
}

pub(crate) fn stem(name: &str) -> String {
    text::fold(without_copy_number(name).as_deref().unwrap_or(name))
}

impl<'a> Duplicates<'a> {
    /// A trashed file is neither a copy nor an original.
    pub fn among(files: &'a [File]) -> Self {
        let files: Vec<_> =
            files.iter().filter(|file| !row(file).trashed).map(|file| (file, stem(&file.name))).collect();
        let mut first_seen = HashMap::new();
        let mut untrusted = HashSet::new();
        for (file, stem) in &files {
            if let Some(hash) = filled(&row(file).content_hash)
                && *first_seen.entry(hash).or_insert((stem, file.size)) != (stem, file.size)
            {
                untrusted.insert(hash);
            }
        }
        let mut alike = HashMap::<_, Vec<_>>::new();
        for (file, stem) in files.iter().filter(|(file, _)| !row(file).withheld) {
            let hash = filled(&row(file).content_hash).filter(|hash| !untrusted.contains(hash));
            alike.entry((stem, file.size, hash)).or_default().push(*file);
        }
        let mut groups = Vec::new();
        for ((_, _, hash), mut copies) in alike.into_iter().filter(|(_, files)| files.len() > 1) {
            copies.sort_by_cached_key(|&file| {
                (without_copy_number(&file.name).is_some(), &row(file).created_at, &file.id)
            });
            let basis = if hash.is_some() { Basis::Recorded } else { Basis::Suspected };
            groups.push(Group { original: copies.remove(0), copies, basis });
        }
        groups.sort_by_key(|group| (&group.original.name, &group.original.id));
        Self { groups, untrusted_hashes: untrusted.len() }
    }
}

pub(crate) fn report(files: &[File], all_folders: &[Folder], folder_name: Option<&str>) -> Finding {
    let folders = Folders::new(all_folders);
    let Duplicates { mut groups, untrusted_hashes } = Duplicates::among(files);
    if let Some(name) = folder_name {
        let wanted = normal(name);
        let named = |folder: &&Folder| normal(&folder.name) == wanted || folder.id.as_str() == name;
        let ids: HashSet<_> = all_folders.iter().filter(named).map(|folder| &folder.id).collect();
        if ids.is_empty() {
            return Finding::new(vec![folders.not_found(Skill::FindDuplicates, name)], json!({"groups": []}));
        }
        let inside = |file: &&File| file.folder.as_ref().is_some_and(|id| ids.contains(id));
        groups.retain(|group| inside(&group.original) || group.copies.iter().any(inside));
    }

    let record = |action| Record::new(Skill::FindDuplicates, action, Status::Info);
    let head = record(Action::DuplicateSearch).with("folder", folder_name.map(text::name));
    let mut records = vec![head.with("untrusted_hashes", untrusted_hashes)];
    for Group { original, copies, basis } in &groups {
        records.extend(copies.iter().map(|copy| {
            Record { confidence: Confidence::Medium, ..record(Action::Duplicate) }
                .about(&copy.id, &copy.name)
                .with("folder", folders.name_of(copy))
                .with("original_id", &original.id)
                .with("original", text::label(&original.name))
                .with("original_folder", folders.name_of(original))
                .with("basis", basis.to_string())
        }));
    }
    let groups = groups.iter().map(|group| {
        let copies: Value = group.copies.iter().copied().map(describe).collect();
        json!({"original": describe(group.original), "copies": copies, "basis": group.basis.to_string()})
    });
    Finding::new(records, json!({"groups": groups.collect::<Value>(), "untrusted_hashes": untrusted_hashes}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_drops_only_a_closing_copy_number() {
        for (name, expected) in [
            ("Order (1).PDF", "order.pdf"),
            ("Order(12)", "order"),
            ("order.pdf (2) ", "order.pdf"),
            ("order (1) final.pdf", "order (1) final.pdf"),
            ("order (a).pdf", "order (a).pdf"),
            ("order ().pdf", "order ().pdf"),
        ] {
            assert_eq!(stem(name), expected);
        }
    }
}
