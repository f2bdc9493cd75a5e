//! What the drive holds: the count of its files and the list of them.

use std::collections::BTreeMap;

use drive::{Action, File, Listing, Record, Status, text};
use serde_json::Value;
use supervision::Result;

use crate::lookup::{Folders, row};
use crate::{Finding, Skill};

/// The `entity_type` of a file that belongs to the Drive app itself.
const DRIVE: &str = "Drive";

fn tally(names: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

/// Compares the drive's own `overview` total with its rows, if it has one.
pub(crate) fn overview(listing: &Listing, folders: &Folders, overview: Option<Result<u64>>) -> Finding {
    let files = &listing.files;
    let skipped = overview.is_none().then_some(listing.skipped.len());
    let overview = overview.transpose();
    let filed = files.iter().filter(|file| file.folder.is_some());
    let in_folders = filed.clone().count();
    let of_drive = files.iter().filter(|file| row(file).entity_type.as_deref() == Some(DRIVE)).count();
    let action = match overview {
        Err(_) => Action::OverviewUnavailable,
        Ok(total) if total.is_none_or(|total| total == in_folders as u64) => Action::Consistent,
        Ok(_) => Action::Contradiction,
    };
    let mut record = Record::new(Skill::DriveOverview, action, Status::Info)
        .with("overview_total", overview.as_ref().ok())
        .with("error", overview.err().map(|error| text::error(&error.message)))
        .with("records_total", files.len())
        .with("in_folders", in_folders)
        .with("entity_type_drive", of_drive)
        .with("by_folder", tally(filed.map(|file| folders.name_of(file))));
    record.details.extend(skipped.map(|skipped| ("skipped".into(), skipped.into())));
    // In a tool's result `error` means that the call failed, and this one has its counts.
    let result = record.details.clone().into_iter().filter(|(key, _)| key != "error").collect();
    Finding { result, records: vec![record], ..Finding::default() }
}

/// Names the files that this seat may see, and only counts the rest.
pub(crate) fn list(files: &[File], folder_of: impl Fn(&File) -> String) -> Finding {
    let (withheld, shown): (Vec<_>, Vec<_>) = files.iter().partition(|file| row(file).withheld);
    let mut shown: Vec<_> = shown.into_iter().map(|file| (folder_of(file), file)).collect();
    shown.sort_by(|(a_folder, a), (b_folder, b)| (a_folder, &a.name).cmp(&(b_folder, &b.name)));
    let describe = |(folder, file): (String, &File)| {
        let state =
            if row(file).trashed { Some("in the trash") } else { row(file).archived.then_some("archived") };
        let (id, name) = (file.id.as_str().into(), text::label(&file.name).into());
        Value::from_iter([
            ("filename", name),
            ("folder", folder.into()),
            ("id", id),
            ("state", Value::from(state)),
        ])
    };
    let app = |file: &&File| text::name(row(file).entity_type.as_deref().unwrap_or("unknown"));
    let mut record = Record::new(Skill::ListFiles, Action::List, Status::Info)
        .with("shown", shown.len())
        .with("withheld", withheld.len())
        .with("by_folder", tally(shown.iter().map(|(folder, _)| folder.clone())))
        .with("withheld_by_type", tally(withheld.iter().map(app)));
    // Only the record carries the names, since the answer made from it already lists them.
    let result = record.details.clone();
    record.details.insert("files".into(), shown.into_iter().map(describe).collect());
    Finding { records: vec![record], result, ..Finding::default() }
}
