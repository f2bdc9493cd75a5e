//! The leak guard. The platform lists files of apps that this seat cannot open, titles and all.
//!
//! Invariant: every file row passes [`guard`] as its reply is decoded, before a trace, a cache or a caller sees
//! it. Held by `withheld_rows_reach_no_caller_and_no_log`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use drive::{File, Listing};
use serde_json::Value;

use crate::Catalog;
use crate::row::{id, items, text};

/// A field that is not named here is blanked, so a field that the platform adds later cannot leak.
const KEPT: &str = "id entity_type entity_id folder_id _folder_id_display size_bytes content_hash is_archived \
    is_trashed is_purged is_inline mime_type created_at updated_at created_by updated_by company_id \
    _company_id_display _permissions _readonly_fields _can_create current_revision_number download_count";
static KEPT_FIELDS: LazyLock<HashSet<&str>> = LazyLock::new(|| KEPT.split_ascii_whitespace().collect());
const LOG_FIELDS: &str =
    "id file_id folder_id action actor_name actor_email created_at created_by company_id";

pub fn is_withheld(row: &Value, catalog: &Catalog) -> bool {
    match &row["entity_type"] {
        Value::Null => false,
        Value::String(kind) => !(kind.is_empty() || kind == "Drive" || catalog.has(&format!("{kind}.list"))),
        _ => true,
    }
}

/// Guards what a `FileAttachment` tool returned: one row or a page of them.
pub fn guard(payload: &mut Value, catalog: &Catalog) {
    if let Some(rows) = payload.get_mut("data").and_then(Value::as_array_mut) {
        rows.iter_mut().for_each(|row| guard(row, catalog));
    }
    if !is_withheld(payload, catalog) {
        return;
    }
    let kind = drive::text::name(text(payload, "entity_type").unwrap_or("unknown"));
    let placeholder = format!("{kind}-attachment-{:.8}.pdf", id(payload));
    let Some(fields) = payload.as_object_mut() else { return };
    let hidden = fields.iter_mut().filter(|(key, _)| !KEPT_FIELDS.contains(key.as_str()));
    hidden.for_each(|(_, value)| *value = Value::Null);
    fields.extend(["filename", "_display"].map(|key| (key.into(), placeholder.as_str().into())));
}

/// What [`guard`] has taken out of rows, with each file's id. It never leaves this type, which only says
/// whether something repeats it.
#[derive(Default)]
pub struct Withheld(parking_lot::Mutex<HashMap<String, String>>);

impl Withheld {
    /// Each field with the least length at which a match is no accident.
    const TELLING: [(&str, usize); 2] = [("filename", 6), ("description", 20)];

    /// Takes a page before it is guarded.
    pub fn remember(&self, page: &Value, catalog: &Catalog) {
        for row in items(page, "data").iter().filter(|row| is_withheld(row, catalog)) {
            let telling = |(key, least)| text(row, key).filter(|words| words.chars().count() >= least);
            let words = Self::TELLING.into_iter().filter_map(telling);
            self.0.lock().extend(words.map(|words| (words.into(), id(row).into())));
        }
    }

    /// A withheld file whose words `fixture` holds. Words that are also an open file's own give nothing away.
    pub fn found_in(&self, fixture: &Value) -> Option<String> {
        let files = items(&fixture["tables"], "FileAttachment");
        let is_shared =
            |words: &str| files.iter().any(|row| Self::TELLING.iter().any(|(key, _)| row[key] == words));
        let saved = fixture.to_string();
        let is_saved = |words: &str| {
            let quoted = Value::from(words).to_string();
            saved.contains(&quoted[1..quoted.len() - 1])
        };
        let withheld = self.0.lock();
        withheld
            .iter()
            .find(|(words, _)| !is_shared(words) && is_saved(words))
            .map(|(_, id)| drive::text::name(id))
    }
}

/// An access-log row repeats its file's title, so it takes its name from the guarded listing instead, and keeps
/// its details only if that file is known to be open to us.
pub fn guard_log(rows: &mut [Value], listing: &Listing) {
    let files: HashMap<&str, &File> = listing.files.iter().map(|file| (file.id.as_str(), file)).collect();
    for row in rows {
        let file = text(row, "file_id").and_then(|id| files.get(id));
        let open = file.and_then(|file| file.row.as_ref()).is_some_and(|row| !row.withheld);
        let Some(fields) = row.as_object_mut() else { continue };
        fields.retain(|key, _| among(LOG_FIELDS, key) || (open && key == "details"));
        fields.insert("_file_id_display".into(), file.map(|file| file.name.as_str()).into());
    }
}

/// Whether `name` is one of the space-separated `names`.
pub fn among(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}
