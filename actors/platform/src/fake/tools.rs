//! What each tool does with arguments that fit its schema.

use serde_json::{Value, json};

use super::catalogue::{CREATE_ESCALATION, CREATE_SESSION, RAISE, UPDATE_FILE};
use super::database::State;
use super::list;
use super::mcp::Refusal;
use super::table::PARTIES;

impl State {
    /// The payload, as JSON text.
    pub fn call(&mut self, tool: &str, args: &Value) -> Result<String, Refusal> {
        if args.get("company_id").is_some_and(|company| *company != self.data.me["company_id"]) {
            return Err(Refusal::new(-32001, "permission_denied", "This company is not yours."));
        }
        let payload = match tool {
            UPDATE_FILE => self.update_file(args)?,
            CREATE_SESSION => self.create_session(args)?,
            CREATE_ESCALATION => self.create_escalation(args)?,
            RAISE => endpoint(json!({"ok": true, "escalation": self.raise(args)?})),
            "endpoint.agent_governance.escalations.assignees" => endpoint(self.assignee_options()),
            "endpoint.people_directory" => endpoint(json!({"items": self.data.people})),
            "tools.search" => self.data.tools.search(args),
            "tools.describe" => self.data.tools.describe(args),
            _ => return self.read(tool, args),
        };
        Ok(payload.to_string())
    }

    fn read(&self, tool: &str, args: &Value) -> Result<String, Refusal> {
        let tables = &self.data.tables;
        match tool.split_once('.').filter(|(table, _)| tables.has(table)) {
            // `Item.list` declares a number here, so its schema and this check leave no value that works.
            Some((_, "list")) if args["sort_order"].is_number() => {
                Err(Refusal::argument("sort_order", "must be asc or desc"))
            }
            Some((table, "list")) => {
                list::page(tables.rows(table), args).ok_or_else(|| Refusal::bare(-32602, "Unknown sort_by."))
            }
            Some((table, "get")) => {
                let row = args["id"].as_str().and_then(|id| tables.get(table, id));
                row.map(|row| row.json().into()).ok_or_else(|| Refusal::not_found(table))
            }
            _ => Err(Refusal::params("not_emulated", &format!("The fake platform does not emulate {tool}."))),
        }
    }

    fn assignee_options(&self) -> Value {
        if self.assignees.is_empty() {
            return json!({"options": [], "reason_code": "assignees.noLinkedSignIns"});
        }
        let options = self.assignees.iter().map(|party| {
            let name = self.data.tables.get(PARTIES, party.as_str()).and_then(|row| row.text("name"));
            json!({"party_id": party, "display": name.unwrap_or(party.as_str())})
        });
        json!({"options": options.collect::<Vec<_>>()})
    }
}

fn endpoint(result: Value) -> Value {
    json!({"status": "ok", "result": result})
}
