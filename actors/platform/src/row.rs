//! Reads the platform's rows, whose keys may be absent, whose flags are 0, 1 or booleans and whose sizes are floats.

use std::collections::{BTreeSet, HashMap};

use drive::{File, FileId, Folder, Part, Row};
use serde_json::Value;

use crate::{Catalog, leak};

/// Empty text counts as none.
pub fn text<'a>(row: &'a Value, key: &str) -> Option<&'a str> {
    row[key].as_str().filter(|text| !text.is_empty())
}

pub fn flag(row: &Value, key: &str) -> bool {
    match &row[key] {
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(word) => word == "1" || word.eq_ignore_ascii_case("true"),
        _ => false,
    }
}

pub fn count(row: &Value, key: &str) -> Option<u64> {
    let value = &row[key];
    value.as_u64().or_else(|| value.as_f64().filter(|number| *number >= 0.0).map(|number| number as u64))
}

pub fn items<'a>(row: &'a Value, key: &str) -> &'a [Value] {
    row[key].as_array().map_or(&[], Vec::as_slice)
}

pub fn id(row: &Value) -> &str {
    text(row, "id").unwrap_or_default()
}

pub fn owned(row: &Value, key: &str) -> Option<String> {
    text(row, key).map(String::from)
}

pub fn is_trashed(row: &Value) -> bool {
    flag(row, "is_trashed") || flag(row, "is_purged")
}

pub fn file(row: &Value, catalog: &Catalog) -> File {
    let field = |key| owned(row, key);
    let tags = text(row, "tags").unwrap_or_default().split(',').map(|tag| tag.trim().to_lowercase());
    let details = Row {
        entity_type: field("entity_type"),
        entity_id: field("entity_id"),
        description: field("description").unwrap_or_default(),
        tags: tags.filter(|tag| !tag.is_empty()).collect(),
        party: text(row, "party_id").map(Into::into),
        party_name: field("_party_id_display"),
        from_name: field("from_name"),
        from_email: field("from_email"),
        content_hash: field("content_hash"),
        archived: flag(row, "is_archived"),
        trashed: is_trashed(row),
        withheld: leak::is_withheld(row, catalog),
        can_delete: flag(&row["_permissions"], "delete"),
        created_at: field("created_at"),
        updated_at: field("updated_at"),
        updated_by: field("updated_by"),
    };
    File {
        id: id(row).into(),
        name: field("filename").unwrap_or_default(),
        folder: text(row, "folder_id").map(Into::into),
        size: count(row, "size_bytes"),
        row: Some(Box::new(details)),
        disk: None,
    }
}

pub fn folder(row: &Value) -> Folder {
    Folder {
        id: id(row).into(),
        name: owned(row, "name").unwrap_or_default(),
        parent: text(row, "parent_id").map(Into::into),
        archived: flag(row, "is_archived"),
        disk: None,
    }
}

pub fn part(row: &Value) -> Part {
    Part {
        id: id(row).into(),
        code: owned(row, "code").unwrap_or_default(),
        name: owned(row, "name"),
        released: None,
    }
}

/// The distinct people that access-log rows name as each file's uploader.
pub fn uploaders<'a>(log: impl Iterator<Item = &'a Value>) -> HashMap<FileId, BTreeSet<String>> {
    let mut found = HashMap::<_, BTreeSet<_>>::new();
    for row in log.filter(|row| row["action"] == "upload") {
        let said = |key| text(row, key).map(drive::text::name).filter(|text| !text.is_empty());
        let actor = match (said("actor_name"), said("actor_email")) {
            (Some(name), Some(email)) => Some(format!("{name} ({email})")),
            (name, email) => name.or(email),
        };
        if let (Some(file), Some(actor)) = (text(row, "file_id"), actor) {
            found.entry(file.into()).or_default().insert(actor);
        }
    }
    found
}
