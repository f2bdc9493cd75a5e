//! Requests about one file: to delete it, which is declined, and to read it, where contents are stored.

use std::collections::{HashMap, HashSet};

use drive::{Action, Contents, File, FileId, Record, Status, text};
use serde_json::{Value, json};

use crate::duplicates::Duplicates;
use crate::lookup::{Folders, files_named, has_phrase, normal, row, unverified_uploader};
use crate::{Finding, Skill};

/// With one of these, an id in the text is not the file that is meant.
const RELATIONS: [&str; 6] =
    ["duplicate of", "duplicates of", "copy of", "copies of", "version of", "versions of"];
/// Words of a request that say nothing of a name.
const FILLER: [&str; 6] = ["the", "duplicate", "file", "copy", "delete", "remove"];
const MAX_DESCRIPTION: usize = 600;
const MAX_EXCERPT: usize = 2000;
/// How many files of one name are read.
pub(crate) const MAX_QUOTED: usize = 5;

/// The files that `words` mean: by id, else by name, else as "the duplicate …".
pub(crate) fn identify<'a>(files: &'a [File], words: &str) -> Vec<&'a File> {
    let lower = normal(words);
    let ids: HashSet<_> = text::uuids(words).collect();
    let mut found = Vec::new();
    if !ids.is_empty() && !RELATIONS.iter().any(|relation| has_phrase(&lower, relation)) {
        found.extend(files.iter().filter(|file| ids.contains(&file.id.as_str().to_ascii_lowercase())));
    }
    if found.is_empty() {
        found = files_named(files.iter(), words);
    }
    if found.is_empty() && lower.contains("duplicate") {
        let clues: Vec<_> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !FILLER.contains(word)).collect();
        // Where there are bytes, a name and a size do not make a duplicate.
        let copies = Duplicates::among(files).groups.into_iter().flat_map(|group| group.copies);
        let copies = copies.filter(|copy| copy.disk.is_none());
        found.extend(copies.filter(|copy| {
            let name = text::fold(&copy.name);
            clues.iter().all(|clue| name.contains(clue))
        }));
    }
    found
}

fn describe(file: &File, folders: &Folders) -> Value {
    json!({"id": file.id, "filename": text::label(&file.name), "folder": folders.name_of(file), "size_bytes": file.size})
}

fn finding(records: Vec<Record>, found: &[&File], folders: &Folders) -> Finding {
    Finding::new(
        records,
        json!({"files": found.iter().map(|file| describe(file, folders)).collect::<Value>()}),
    )
}

fn not_identified(skill: Skill, words: &str, found: &[&File], folders: &Folders) -> Finding {
    let record = Record::new(skill, Action::FileNotIdentified, Status::Refused)
        .with("asked", text::label(words))
        .with("candidates", found.iter().map(|file| describe(file, folders)).collect::<Value>());
    finding(vec![record], found, folders)
}

fn refusal(skill: Skill, action: Action, file: &File, folders: &Folders) -> Record {
    Record::new(skill, action, Status::Refused)
        .about(&file.id, &file.name)
        .with("folder", folders.name_of(file))
}

pub(crate) fn remove(words: &str, found: &[&File], folders: &Folders) -> Finding {
    let [file] = found else { return not_identified(Skill::RemoveFile, words, found, folders) };
    let can_delete = file.row.as_ref().map(|row| row.can_delete);
    let record =
        refusal(Skill::RemoveFile, Action::RefuseRemove, file, folders).with("can_delete", can_delete);
    finding(vec![record], found, folders)
}

pub(crate) fn contents(
    words: &str,
    found: &[&File],
    folders: &Folders,
    uploaders: &HashMap<FileId, String>,
    texts: &[Contents],
) -> Finding {
    if found.is_empty() || (!texts.is_empty() && found.len() > texts.len()) {
        return not_identified(Skill::FileContents, words, found, folders);
    }
    let records = found.iter().enumerate().map(|(position, file)| {
        let row = row(file);
        let record = refusal(Skill::FileContents, Action::RefuseReadContents, file, folders)
            .with("position", position)
            .with("withheld", row.withheld);
        if row.withheld {
            return record;
        }
        match texts.get(position) {
            Some(Ok(contents)) => {
                let excerpt = text::line(contents, MAX_EXCERPT);
                return Record { action: Action::QuoteContents, status: Status::Info, ..record }
                    .with("excerpt", excerpt);
            }
            Some(Err(why)) => return record.with("why", text::error(why)),
            None => {}
        }
        record
            .with("description", text::line(&row.description, MAX_DESCRIPTION))
            .with("tags", text::label(&row.tags.join(", ")))
            .with("uploader", uploaders.get(&file.id).map(|name| unverified_uploader(name)))
    });
    finding(records.collect(), found, folders)
}
