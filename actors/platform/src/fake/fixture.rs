//! What one business holds when a fake starts.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use drive::{FileId, text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use supervision::{Code, Error, Result};
use uuid::Uuid;

use super::catalogue::Catalogue;
use super::table::{FILES, FOLDERS, Fields, Row, Tables, fields, timestamp};

const MAX_FIXTURE_BYTES: u64 = 64 * 1024 * 1024;
const SAMPLE: &str = "keystone";

/// Each is parsed at most once in a process.
static EMBEDDED: [(&str, &str, OnceLock<Result<Fixture>>); 2] = [
    (SAMPLE, include_str!("../../../../fixtures/keystone.json"), OnceLock::new()),
    ("suryodaya", include_str!("../../../../fixtures/suryodaya.json"), OnceLock::new()),
];

/// Cheap to clone: copies share rows and tools.
#[derive(Clone, Debug)]
pub struct Fixture {
    digest: String,
    pub(super) me: Arc<Value>,
    pub(super) people: Arc<Vec<Value>>,
    pub(super) rest: Arc<Fields>,
    pub(super) tables: Tables,
    pub(super) tools: Catalogue,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `me`, `tables` and `tools`")]
struct Saved {
    me: Row,
    #[serde(default)]
    people_directory: Vec<Value>,
    #[serde(default)]
    rest: Fields,
    tables: BTreeMap<String, Vec<Arc<Row>>>,
    tools: Catalogue,
}

/// A file row that a task adds to a fixture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExtraFile {
    pub filename: String,
    /// By default, made from the file name.
    pub id: Option<String>,
    /// A name in any case. `Incoming` by default; `""` is no folder.
    pub folder: Option<String>,
    /// `untriaged` by default.
    pub tags: Option<String>,
    /// 1000 by default.
    pub size_bytes: Option<u64>,
    pub entity_type: Option<String>,
    pub entity_id: Option<String>,
    pub description: Option<String>,
    pub party_id: Option<String>,
    pub from_email: Option<String>,
    pub content_hash: Option<String>,
}

impl ExtraFile {
    pub fn id(&self) -> FileId {
        let derive =
            || Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("extra-file:{}", self.filename).as_bytes());
        self.id.clone().unwrap_or_else(|| derive().to_string()).into()
    }

    /// The fields that only a file row has.
    pub(super) fn fields(&self, folder_id: Option<&str>) -> Fields {
        fields(json!({
            "filename": self.filename, "folder_id": folder_id, "description": self.description,
            "tags": self.tags.as_deref().unwrap_or("untriaged"),
            "size_bytes": self.size_bytes.unwrap_or(1000) as f64, "content_hash": self.content_hash,
            "entity_type": self.entity_type, "entity_id": self.entity_id,
            "party_id": self.party_id, "from_email": self.from_email,
            "is_archived": 0, "is_trashed": 0, "is_purged": 0, "is_inline": 0,
            "_readonly_fields": [
                "is_trashed", "trashed_at", "trashed_by", "restored_at", "is_purged", "purged_at",
                "purged_by", "retention_expires_at", "retention_policy_id",
            ],
        }))
    }
}

impl Fixture {
    pub fn sample() -> Result<Self> {
        Self::embedded(SAMPLE)
    }

    pub fn embedded(business: &str) -> Result<Self> {
        let Some((_, json, parsed)) = EMBEDDED.iter().find(|(name, ..)| *name == business) else {
            let names: Vec<_> = EMBEDDED.iter().map(|(name, ..)| *name).collect();
            return Err(Error::new(
                Code::BadConfig,
                format!("There is no sample data for the business `{}`.", text::label(business)),
                format!("Choose one of {}, or load your own with --fixture FILE.", names.join(", ")),
            ));
        };
        parsed.get_or_init(|| Self::parse(json)).clone()
    }

    pub fn load(path: &Path) -> Result<Self> {
        let json = store::read_saved(path, MAX_FIXTURE_BYTES).map_err(|cause| cause.to_string());
        json.and_then(|json| Self::read(&json))
            .map_err(|cause| unusable(&format!("The fixture {}", path.display()), &cause))
    }

    pub fn parse(json: &str) -> Result<Self> {
        Self::read(json).map_err(|cause| unusable("The fixture", &cause))
    }

    fn read(json: &str) -> Result<Self, String> {
        let saved: Saved = serde_json::from_str(json).map_err(|cause| cause.to_string())?;
        for (table, rows) in &saved.tables {
            let mut ids = HashSet::new();
            if let Some(row) = rows.iter().find(|row| !ids.insert(&row.id)) {
                return Err(format!("two rows of {table} have the id {}", row.id));
            }
        }
        Ok(Self {
            digest: store::short_digest(json),
            me: Arc::new(saved.me.value),
            people: Arc::new(saved.people_directory),
            rest: Arc::new(saved.rest),
            tables: Tables::new(saved.tables),
            tools: saved.tools,
        })
    }

    /// Names the data: the text it was read from, and every file added since.
    pub fn digest(&self) -> String {
        self.digest.clone()
    }

    pub fn add_file(&mut self, file: ExtraFile) -> Result<FileId> {
        let refuse = |cause: String, hint| {
            let name = text::name(&file.filename);
            Error::new(Code::BadConfig, format!("The extra file `{name}` {}.", text::error(&cause)), hint)
        };
        let id = file.id();
        if self.tables.get(FILES, id.as_str()).is_some() {
            return Err(refuse(format!("has the id {id}, which is in use"), "Give it an `id` of its own."));
        }
        let folder_id = match file.folder.as_deref().unwrap_or("Incoming") {
            "" => None,
            name => Some(self.folder_named(name).ok_or_else(|| {
                let cause = format!("names the folder `{name}`, which the fixture lacks");
                refuse(cause, "Set `folder` to the name of a folder, or to \"\" for none.")
            })?),
        };
        let mut row = self.new_row(&timestamp(jiff::Timestamp::now()), Value::Null);
        row.extend(file.fields(folder_id));
        self.tables.insert(FILES, id.as_str(), row);
        self.digest = store::short_digest(json!([self.digest, file]).to_string());
        Ok(id)
    }

    fn folder_named(&self, name: &str) -> Option<&str> {
        let name = name.to_lowercase();
        let mut folders = self.tables.rows(FOLDERS).iter();
        Some(&folders.find(|row| row.text("name").is_some_and(|own| own.to_lowercase() == name))?.id)
    }

    /// The fields that every row starts with.
    pub(super) fn new_row(&self, now: &str, author: Value) -> Fields {
        fields(json!({
            "created_at": now, "updated_at": now, "created_by": author, "updated_by": null,
            "company_id": self.me["company_id"], "_permissions": {"write": true, "delete": false},
        }))
    }
}

fn unusable(what: &str, cause: &str) -> Error {
    Error::new(
        Code::BadConfig,
        format!("{what} cannot be used: {}.", text::error(cause)),
        "Give a JSON file in the format of fixtures/README.md, or leave out --fixture to use the sample.",
    )
}
