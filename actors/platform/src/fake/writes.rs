//! Every change to the tables: the seat's, which are logged, and those that faults make as another seat.

use drive::FileId;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::catalogue::{CREATE_ESCALATION, CREATE_SESSION, RAISE, UPDATE_FILE};
use super::database::State;
use super::mcp::Refusal;
use super::table::{ESCALATIONS, FILES, Fields, REFERENCES, SESSIONS, fields, timestamp};
use super::{ExtraFile, Fault};

pub const FOREIGN_USER: &str = "00000000-0000-0000-0000-0000000f0e19";
const FOREIGN_TAG: &str = "touched-by-another-team";
const FOREIGN_NAME: &str = "added-by-another-team";

/// One write that landed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Write {
    pub tool: String,
    /// The row that was changed or made.
    pub id: String,
    /// What an update set; null for a create.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub changes: Value,
    /// What a create was given; null for an update.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub args: Value,
    pub by: String,
}

impl State {
    /// Never the same twice, so that every edit shows in `updated_at`.
    pub fn stamp(&mut self) -> String {
        let next = self.last_stamp.checked_add(SignedDuration::from_micros(1)).unwrap_or(Timestamp::MAX);
        self.last_stamp = next.max(Timestamp::now());
        timestamp(self.last_stamp)
    }

    pub fn file_field(&self, file: &FileId, field: &str) -> Value {
        self.data.tables.get(FILES, file.as_str()).map_or(Value::Null, |row| row.value[field].clone())
    }

    pub fn update_file(&mut self, args: &Value) -> Result<Value, Refusal> {
        let id = FileId::from(args["id"].as_str().unwrap_or_default());
        let mut changes = fields(args.clone());
        changes.remove("id");
        let row = &self.data.tables.get(FILES, id.as_str()).ok_or_else(|| Refusal::not_found(FILES))?.value;
        if row["_permissions"]["write"] == false {
            return Err(Refusal::argument("id", "names a row that you may not change"));
        }
        let mut locked = row["_readonly_fields"].as_array().into_iter().flatten().filter_map(Value::as_str);
        if let Some(field) = locked.find(|field| changes.contains_key(*field)) {
            return Err(Refusal::argument(field, "is read-only"));
        }
        self.check_references(args)?;

        self.interfere(|fault| matches!(fault, Fault::MovedRow(..) | Fault::ForeignChange(_)));
        let stored = changes.iter().map(|(field, value)| (field.clone(), as_stored(value))).collect();
        let row = self.edit_file(&id, stored, &self.seat());
        self.log(UPDATE_FILE, id.as_str(), changes.into(), Value::Null);
        self.interfere(|fault| matches!(fault, Fault::ClobberAfterWrite(file, _) if *file == id));
        Ok(row)
    }

    pub fn create_session(&mut self, args: &Value) -> Result<Value, Refusal> {
        self.create(CREATE_SESSION, SESSIONS, args, fields(json!({"status": "active"})))
    }

    pub fn create_escalation(&mut self, args: &Value) -> Result<Value, Refusal> {
        self.create(CREATE_ESCALATION, ESCALATIONS, args, self.new_escalation())
    }

    pub fn raise(&mut self, args: &Value) -> Result<Value, Refusal> {
        if !self.assignees.iter().any(|party| args["assignee_party_id"] == party.as_str()) {
            return Err(Refusal::argument("assignee_party_id", "names nobody who can be assigned"));
        }
        if self.data.tables.rows(ESCALATIONS).iter().any(|row| row.value["session_id"] == args["session_id"])
        {
            return Err(Refusal::params("session_already_escalated", "This session is already escalated."));
        }
        let mut row = self.new_escalation();
        row.extend(fields(json!({"raised_by": self.seat(), "created_by": null})));
        self.create(RAISE, ESCALATIONS, args, row)
    }

    /// The row is in no folder and names no part, so it shifts pages without changing any answer.
    pub fn add_foreign_row(&mut self, table: &str) {
        let now = self.stamp();
        let mut row = self.data.new_row(&now, FOREIGN_USER.into());
        row.extend(match table {
            FILES => ExtraFile { filename: FOREIGN_NAME.into(), ..ExtraFile::default() }.fields(None),
            _ => fields(json!({"name": FOREIGN_NAME, "code": FOREIGN_NAME})),
        });
        self.data.tables.insert(table, &Uuid::new_v4().to_string(), row);
    }

    fn new_escalation(&self) -> Fields {
        let number = format!("ESC-{:05}", self.data.tables.rows(ESCALATIONS).len() + 1);
        fields(json!({
            "number": number, "status": "open", "subject": null, "reason_code": "unresolved_after_retries",
        }))
    }

    fn create(&mut self, tool: &str, table: &str, args: &Value, defaults: Fields) -> Result<Value, Refusal> {
        self.check_references(args)?;
        let (id, now) = (Uuid::new_v4().to_string(), self.stamp());
        let mut row = self.data.new_row(&now, self.seat().into());
        row.extend(defaults.into_iter().chain(fields(args.clone())));
        self.log(tool, &id, Value::Null, args.clone());
        Ok(self.data.tables.insert(table, &id, row).value.clone())
    }

    fn check_references(&self, args: &Value) -> Result<(), Refusal> {
        for (field, table) in REFERENCES {
            if args[field].as_str().is_some_and(|id| self.data.tables.get(table, id).is_none()) {
                return Err(Refusal::argument(field, &format!("names no {table}")));
            }
        }
        Ok(())
    }

    /// Makes the foreign edits that are due.
    fn interfere(&mut self, concerns: impl Fn(&Fault) -> bool) {
        while let Some(fault) = self.faults.fire(&concerns) {
            let (file, changes) = match fault {
                Fault::MovedRow(file, folder) | Fault::ClobberAfterWrite(file, folder) => {
                    (file, json!({"folder_id": folder}))
                }
                Fault::ForeignChange(file) => {
                    let tags = self.file_field(&file, "tags");
                    (file, json!({"tags": format!("{},{FOREIGN_TAG}", tags.as_str().unwrap_or_default())}))
                }
                _ => continue,
            };
            self.edit_file(&file, fields(changes), FOREIGN_USER);
        }
    }

    pub fn edit_file(&mut self, file: &FileId, mut changes: Fields, by: &str) -> Value {
        changes.extend(fields(json!({"updated_at": self.stamp(), "updated_by": by})));
        self.data.tables.update(FILES, file.as_str(), changes).map_or(Value::Null, |row| row.value.clone())
    }

    fn seat(&self) -> String {
        self.data.me["id"].as_str().unwrap_or_default().into()
    }

    fn log(&mut self, tool: &str, id: &str, changes: Value, args: Value) {
        self.write_log.push(Write { tool: tool.into(), id: id.into(), changes, args, by: self.seat() });
    }
}

/// File rows keep flags as 0 or 1, and every other number as a float.
fn as_stored(value: &Value) -> Value {
    match value {
        Value::Bool(flag) => u8::from(*flag).into(),
        Value::Number(number) => number.as_f64().into(),
        other => other.clone(),
    }
}
