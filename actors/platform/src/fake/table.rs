//! Rows and tables. Copies share them until one is written to, and a row is serialised once.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::{Map, Value};

pub const FILES: &str = "FileAttachment";
pub const FOLDERS: &str = "DriveFolder";
pub const PARTIES: &str = "Party";
pub const ESCALATIONS: &str = "AgentEscalation";
pub const SESSIONS: &str = "AgentSession";

/// Fields that point at a row of another table.
pub const REFERENCES: [(&str, &str); 3] =
    [("folder_id", FOLDERS), ("party_id", PARTIES), ("session_id", SESSIONS)];

pub type Fields = Map<String, Value>;

/// The members of a JSON object; anything else has none.
pub fn fields(value: Value) -> Fields {
    match value {
        Value::Object(fields) => fields,
        _ => Fields::new(),
    }
}

/// The platform's form: microseconds, and no zone.
pub fn timestamp(at: jiff::Timestamp) -> String {
    at.strftime("%Y-%m-%dT%H:%M:%S%.6f").to_string()
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Fields")]
pub struct Row {
    pub id: String,
    pub value: Value,
    json: OnceLock<String>,
}

impl TryFrom<Fields> for Row {
    type Error = &'static str;

    fn try_from(fields: Fields) -> Result<Self, Self::Error> {
        let id = fields.get("id").and_then(Value::as_str).ok_or("a row has no text `id`")?.to_owned();
        Ok(Self { id, value: fields.into(), json: OnceLock::new() })
    }
}

impl Row {
    pub fn json(&self) -> &str {
        self.json.get_or_init(|| serde_json::to_string(&self.value).unwrap_or_default())
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.value[field].as_str()
    }
}

/// Each table is kept newest first.
#[derive(Clone, Debug)]
pub struct Tables(BTreeMap<String, Arc<Vec<Arc<Row>>>>);

impl Tables {
    pub fn new(mut tables: BTreeMap<String, Vec<Arc<Row>>>) -> Self {
        for name in [FILES, FOLDERS, PARTIES, ESCALATIONS, SESSIONS, "Item", "DriveAccessLog"] {
            tables.entry(name.into()).or_default();
        }
        for rows in tables.values_mut() {
            rows.sort_by(|a, b| b.text("created_at").cmp(&a.text("created_at")));
        }
        Self(tables.into_iter().map(|(name, rows)| (name, Arc::new(rows))).collect())
    }

    pub fn has(&self, table: &str) -> bool {
        self.0.contains_key(table)
    }

    pub fn rows(&self, table: &str) -> &[Arc<Row>] {
        self.0.get(table).map_or(&[], |rows| rows)
    }

    pub fn values(&self, table: &str) -> Vec<Value> {
        self.rows(table).iter().map(|row| row.value.clone()).collect()
    }

    pub fn get(&self, table: &str, id: &str) -> Option<&Arc<Row>> {
        self.rows(table).iter().find(|row| row.id == id)
    }

    /// Adds the row as the newest.
    pub fn insert(&mut self, table: &str, id: &str, mut fields: Fields) -> Arc<Row> {
        fields.insert("id".into(), id.into());
        let row = self.build(id, Fields::new(), fields);
        Arc::make_mut(self.0.entry(table.into()).or_default()).insert(0, row.clone());
        row
    }

    pub fn update(&mut self, table: &str, id: &str, changes: Fields) -> Option<Arc<Row>> {
        let row = self.build(id, fields(self.get(table, id)?.value.clone()), changes);
        *Arc::make_mut(self.0.get_mut(table)?).iter_mut().find(|old| old.id == id)? = row.clone();
        Some(row)
    }

    /// The display fields follow the fields they stand for.
    fn build(&self, id: &str, mut fields: Fields, changes: Fields) -> Arc<Row> {
        for (field, table) in REFERENCES {
            let Some(target) = changes.get(field) else { continue };
            let target = target.as_str().and_then(|id| self.get(table, id));
            let key = format!("_{field}_display");
            match target.and_then(|row| row.text("name").or(row.text("_display"))) {
                Some(name) => fields.insert(key, name.into()),
                None => fields.remove(&key),
            };
        }
        if let Some(name) = ["filename", "name", "title", "number"].iter().find_map(|key| changes.get(*key)) {
            fields.insert("_display".into(), name.clone());
        }
        fields.extend(changes);
        Arc::new(Row { id: id.into(), value: fields.into(), json: OnceLock::new() })
    }
}
