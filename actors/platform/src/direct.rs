//! The platform's read tools as a model may use them.
//!
//! Invariant: a model sees none of the platform's own prose about its tools, and cannot filter or sort by a field
//! that the leak guard hides, since the matches alone would spell that field out.

use std::sync::Arc;

use drive::{FileFilter, ToolSpec};
use serde_json::{Map, Value, json};
use supervision::{Code, Error, Result};

use crate::catalog::{Catalog, GET_FILE, LIST_ESCALATIONS, SEARCH_TOOLS, Tool};
use crate::client::{Client, Purpose};
use crate::leak::{self, among};
use crate::listings::Listings;
use crate::paging::is_trap;
use crate::row::{items, text};
use crate::rpc::is_identifier;

const MAX_SCHEMA_CHARS: usize = 8000;
const PAGING: &str = "limit offset sort_by sort_order";
const PARTY_FIELDS: &str = "id _display company_id name company_name email type contact_type";
const FOREIGN_ESCALATION_FIELDS: &str =
    "id status reason_code channel created_at updated_at created_by company_id";

struct Offer {
    tool: &'static str,
    description: &'static str,
    /// `None` allows every argument that the platform has.
    filters: Option<&'static str>,
}

const OFFERS: [Offer; 8] = [
    Offer {
        tool: "FileAttachment.list",
        description: "Lists one page of file records. Files of apps that this seat cannot open have placeholder names.",
        filters: Some(
            "folder_id entity_type entity_id mime_type is_archived is_inline content_hash size_bytes",
        ),
    },
    Offer {
        tool: GET_FILE,
        description: "Reads one file record by its id. It holds no contents.",
        filters: None,
    },
    Offer { tool: "DriveFolder.list", description: "Lists one page of folders.", filters: None },
    Offer {
        tool: "Item.list",
        description: "Lists one page of parts. `code` matches exactly.",
        filters: None,
    },
    Offer {
        tool: "Party.list",
        description: "Lists one page of people and companies.",
        filters: Some("search name company_name email type contact_type"),
    },
    Offer {
        tool: "DriveAccessLog.list",
        description: "Lists one page of the access log. Clients write this log, so it is a lead and never proof.",
        filters: Some("file_id folder_id action actor_name actor_email"),
    },
    Offer {
        tool: LIST_ESCALATIONS,
        description: "Lists one page of escalations. Those of other seats come without their text.",
        filters: Some("session_id reason_code channel"),
    },
    Offer {
        tool: SEARCH_TOOLS,
        description: "Finds the names of this seat's tools by keyword.",
        filters: None,
    },
];

impl Offer {
    fn name(&self) -> String {
        format!("mcp__{}", self.tool.replace('.', "__"))
    }

    fn spec(&self, catalog: &Catalog) -> Option<ToolSpec> {
        let input_schema = self.schema(catalog.tool(self.tool).filter(|tool| tool.read_only)?);
        let fits = input_schema.to_string().len() <= MAX_SCHEMA_CHARS;
        fits.then(|| ToolSpec { name: self.name(), description: self.description.into(), input_schema })
    }

    fn allows(&self, argument: &str) -> bool {
        // On parts the platform takes `sort_order` for a column, and every value fails.
        let broken = self.tool == "Item.list" && argument == "sort_order";
        let listed = self.filters.is_none_or(|filters| among(filters, argument) || among(PAGING, argument));
        listed && !broken && is_identifier(argument)
    }

    fn schema(&self, tool: &Tool) -> Value {
        let allowed = tool.properties().into_iter().flatten().filter(|(name, _)| self.allows(name));
        let mut properties: Map<_, _> = allowed.map(|(name, schema)| (name.clone(), bare(schema))).collect();
        if let (Some(sort_by), Some(filters)) = (properties.get_mut("sort_by"), self.filters) {
            let fields = filters.split(' ').filter(|field| *field != "search");
            sort_by["enum"] = fields.chain(["created_at", "updated_at"]).collect();
        }
        let required = items(tool.input_schema(), "required").iter().filter_map(Value::as_str);
        let required: Vec<_> = required.filter(|name| properties.contains_key(*name)).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }
}

/// An argument's schema without prose, and without its default, which narrows a list when it is sent.
fn bare(schema: &Value) -> Value {
    let is_word = |value: &Value| value.as_str().is_some_and(is_identifier);
    let kind = text(schema, "type").filter(|kind| among("string integer number boolean", kind));
    let mut bare = json!({"type": kind.unwrap_or("string")});
    if schema["enum"].as_array().is_some_and(|choices| choices.iter().all(is_word)) {
        bare["enum"] = schema["enum"].clone();
    }
    for bound in ["minimum", "maximum"].into_iter().filter(|bound| schema[bound].is_number()) {
        bare[bound] = schema[bound].clone();
    }
    bare
}

pub fn specs(catalog: &Catalog) -> Vec<ToolSpec> {
    OFFERS.iter().filter_map(|offer| offer.spec(catalog)).collect()
}

/// The arguments to send, if `spec` allows them all. Nulls are left out.
fn admit(spec: &ToolSpec, arguments: &Value) -> Result<Value> {
    let ToolSpec { name: tool, input_schema: schema, .. } = spec;
    let bad = |message| Error::new(Code::BadArguments, message, "Call it again as its schema describes.");
    let mut given = match arguments {
        Value::Object(given) => given.clone(),
        Value::Null => Map::new(),
        _ => return Err(bad(format!("The arguments of {tool} must be an object."))),
    };
    given.retain(|_, value| !value.is_null());
    for (name, value) in &given {
        let refuse = |why: &str, hint: String| {
            Err(Error::new(Code::RefusedFilter, format!("{tool} {why} `{}`.", drive::text::name(name)), hint))
        };
        let Some(rule) = schema["properties"].get(name) else {
            let known = schema["properties"].as_object().into_iter().flat_map(Map::keys);
            return refuse(
                "does not take",
                format!("Use only: {}.", known.cloned().collect::<Vec<_>>().join(", ")),
            );
        };
        let is_filter = tool.ends_with("__list") && name != "search";
        if is_filter && value.as_str().is_some_and(is_trap) {
            let hint = "Send one exact value, or list without this filter and pick from the rows.";
            return refuse("would misread a comma or an operator in", hint.into());
        }
        if rule["enum"].as_array().is_some_and(|choices| !choices.contains(value)) {
            return refuse("does not take that value for", format!("Use one of {}.", rule["enum"]));
        }
        let kind = text(rule, "type").unwrap_or_default();
        let typed = match kind {
            "integer" => value.is_i64(),
            "number" => value.is_number(),
            "boolean" => value.is_boolean(),
            _ => value.is_string(),
        };
        if !typed {
            return Err(bad(format!("`{name}` of {tool} must be of type {kind}.")));
        }
    }
    match items(schema, "required").iter().filter_map(Value::as_str).find(|name| !given.contains_key(*name)) {
        Some(missing) => Err(bad(format!("{tool} needs `{missing}`."))),
        None => Ok(given.into()),
    }
}

pub async fn call(client: &Arc<Client>, listings: &Listings, name: &str, arguments: &Value) -> Result<Value> {
    let seat = client.seat().await?;
    let offered = OFFERS.iter().find(|offer| offer.name() == name);
    let Some((tool, spec)) = offered.and_then(|offer| Some((offer.tool, offer.spec(&seat.catalog)?))) else {
        let message = format!("There is no tool named {}.", drive::text::name(name));
        return Err(Error::new(Code::UnknownTool, message, "Call only the tools that were offered."));
    };
    let admitted = admit(&spec, arguments);
    if let Some(error) = admitted.as_ref().err().filter(|error| error.code == Code::RefusedFilter) {
        client.trace.event("refused_filter", json!({"tool": tool, "reason": error.message})).await?;
    }
    let mut payload = client.read(tool, admitted?, Purpose::Job).await?;
    if tool == SEARCH_TOOLS {
        let names = items(&payload, "results").iter().filter_map(|found| text(found, "name"));
        payload = json!({"tools": names.filter(|name| is_identifier(name)).collect::<Vec<_>>()});
    } else if tool != GET_FILE {
        keep(&mut payload, "data total limit offset");
        let rows = payload.get_mut("data").and_then(Value::as_array_mut);
        let rows = rows.filter(|rows| rows.iter().all(Value::is_object));
        let rows = rows.ok_or_else(|| crate::rpc::bad_reply(tool, "is not a page of rows"))?;
        match tool {
            "Party.list" => rows.iter_mut().for_each(|row| keep(row, PARTY_FIELDS)),
            "DriveAccessLog.list" => leak::guard_log(rows, &*listings.files(client, FileFilter::All).await?),
            LIST_ESCALATIONS => {
                rows.iter_mut()
                    .filter(|row| !seat.made(row))
                    .for_each(|row| keep(row, FOREIGN_ESCALATION_FIELDS));
            }
            _ => {}
        }
    }
    clean(&mut payload);
    Ok(payload)
}

fn keep(row: &mut Value, names: &str) {
    if let Some(fields) = row.as_object_mut() {
        fields.retain(|key, _| among(names, key));
    }
}

fn clean(value: &mut Value) {
    match value {
        Value::String(text) => *text = drive::text::clean(text),
        Value::Array(items) => items.iter_mut().for_each(clean),
        Value::Object(fields) => fields.values_mut().for_each(clean),
        _ => {}
    }
}
