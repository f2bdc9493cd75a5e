//! Snapshots of what people and programs see: text, `--json`, the tools' contracts and MCP results.
//!
//! To accept a deliberate change, run `INSTA_UPDATE=always cargo test --test cli surface` and read the diff of
//! tests/cli/snapshots. A released JSON field may be added to, but never renamed or removed.

use std::collections::HashSet;
use std::fmt::Write;

use regex::Regex;
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::support::{BOTH_JOBS, User, W9, text};

/// What differs from one run to the next, and what stands for it.
const VARYING: [(&str, &str); 10] = [
    (r"\[home\]\\(\w+)\\(\w+)\\", "[home]/$1/$2/"),
    (r"\[home\]\\", "[home]/"),
    (r"\d{8}-\d{6}-[0-9a-f]{6}", "[run]"),
    (r#""(session_id|escalation_id)":"[^"]*""#, r#""$1":"[id]""#),
    (r"\b([0-9a-f]{8})(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "$1"),
    (r"\b[0-9a-f]{64}\b", "[digest]"),
    (r"\b[0-9a-f]{16}\b", "[plan]"),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[:\d.]*Z?", "[time]"),
    (r"\d\d:\d\d:\d\d\.\d+Z", "[time]"),
    (r"(asked|Files Agent) \d{4}-\d\d-\d\d", "$1 [date]"),
];
/// In JSON. The text snapshots have the whole of what is cut.
const MOST_ITEMS: usize = 2;
const MOST_CHARS: usize = 240;

#[derive(Clone, Copy)]
enum Form {
    Text,
    Json,
}

/// Commands and what they printed.
struct Transcript {
    user: User,
    varying: Vec<(Regex, &'static str)>,
    /// The shapes of record that have been shown.
    shapes: HashSet<String>,
    lines: String,
}

impl Transcript {
    fn sample() -> Self {
        let user = User::new();
        let home = [folder::open_root(user.home.path()).unwrap(), user.home.path().into()];
        let home = home.map(|home| (regex::escape(home.to_str().unwrap()), "[home]"));
        let patterns = home.into_iter().chain(VARYING.map(|(pattern, mask)| (pattern.into(), mask)));
        let varying = patterns.map(|(pattern, mask)| (Regex::new(&pattern).unwrap(), mask)).collect();
        Self { user, varying, shapes: HashSet::new(), lines: String::new() }
    }

    fn demo() -> Self {
        let sample = Self::sample();
        sample.user.json(&["demo", "shop"], 0);
        Self { user: sample.user.flags(&["--root", "shop"]), ..sample }
    }

    fn steady(&self, text: &str) -> String {
        let mask = |text: String, (pattern, mask): &(Regex, &str)| pattern.replace_all(&text, *mask).into();
        self.varying.iter().fold(text.into(), mask)
    }

    fn run(&mut self, form: Form, args: &[&str]) {
        let flags: &[&str] = if let Form::Json = form { &["--json"] } else { &[] };
        let ran = self.user.run(&[args, flags].concat());
        writeln!(self.lines, "\n$ {} (exit {})", args.join(" "), ran.code).unwrap();
        match form {
            Form::Text => self.lines.extend([ran.stdout, ran.stderr]),
            Form::Json => self.object(&serde_json::from_str(&ran.stdout).unwrap()),
        }
    }

    fn call(&mut self, client: &mut Client, tool: &str, arguments: Value) -> Value {
        let mut result = client.call(tool, arguments.clone());
        writeln!(self.lines, "\n> {tool} {arguments} (isError {})", result["isError"]).unwrap();
        self.field("text", &result["content"][0]["text"]);
        self.object(&result["structuredContent"]);
        result["structuredContent"].take()
    }

    /// A line for each field, and one for each record of a shape that is new.
    fn object(&mut self, object: &Value) {
        for (name, value) in object.as_object().unwrap() {
            let Some(records) = value.as_array().filter(|_| name == "records") else {
                self.field(name, value);
                continue;
            };
            writeln!(self.lines, "records: {}", records.len()).unwrap();
            for mut record in records.iter().cloned() {
                let read: drive::Record = serde_json::from_value(record.clone()).unwrap();
                assert_eq!(json!(read), record, "a record is read back whole");
                let keys = Vec::from_iter(record["details"].as_object().unwrap().keys());
                if self.shapes.insert(json!([record["action"], record["status"], keys]).to_string()) {
                    record["id"] = "[id]".into();
                    self.field("  record", &record);
                }
            }
        }
    }

    fn field(&mut self, name: &str, value: &Value) {
        let value = self.shortened(value);
        writeln!(self.lines, "{name}: {value}").unwrap();
    }

    fn shortened(&self, value: &Value) -> Value {
        match value {
            Value::Array(items) => {
                let more = (items.len() > MOST_ITEMS).then(|| format!("… {} in all", items.len()).into());
                items.iter().take(MOST_ITEMS).map(|item| self.shortened(item)).chain(more).collect()
            }
            Value::Object(fields) => fields.iter().map(|(key, it)| (key, self.shortened(it))).collect(),
            Value::String(text) => self.steady(text).chars().take(MOST_CHARS).collect::<String>().into(),
            other => other.clone(),
        }
    }

    #[track_caller]
    fn matches(self, name: &str) {
        let settings = &mut insta::Settings::clone_current();
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, self.steady(&self.lines)));
    }
}

fn in_both_forms(name: &str, start: fn() -> Transcript, commands: &[&[&str]]) {
    for (form, suffix) in [(Form::Text, "text"), (Form::Json, "json")] {
        let mut transcript = start();
        commands.iter().for_each(|args| transcript.run(form, args));
        transcript.matches(&format!("{name}_{suffix}"));
    }
}

#[test]
fn the_sample() {
    let commands: &[&[&str]] = &[
        &["find", "J-BRKT-04"],
        &["find", "J-BRKT-04", "--revision", "B"],
        &["find", "BRKT-04"],
        &["find", "RM-POWDER"],
        &["duplicates"],
        &["tidy", "Attic"],
        &["tidy", "--apply"],
        &["search", "bracket"],
        &["ask", "How many files are there?"],
        &["ask", "Show me the payslips."],
        &["ask", "What does scan0042.pdf say?"],
        &["ask", "Delete the duplicate PO."],
    ];
    in_both_forms("sample", Transcript::sample, commands);
}

#[test]
fn the_demos_drawings() {
    let commands: &[&[&str]] = &[
        &["find", "BRK-1040"],
        &["find", "SHF-2210", "--revision", "C"],
        &["find", "FLG-4120"],
        &["find", "SPC-5005"],
        &["find", "PLT-3300"],
        &["find", "XYZ-999"],
        &["find", "--all"],
    ];
    in_both_forms("drawings", Transcript::demo, commands);
}

#[test]
fn the_demos_reports() {
    let commands: &[&[&str]] = &[
        &["duplicates"],
        &["search", "calibration", "micrometer"],
        &["evaluate"],
        &["ask", "How many files are there?"],
        &["ask", "What does INV-2041.pdf say?"],
        &["ask", "Delete INV-2041.pdf."],
    ];
    in_both_forms("reports", Transcript::demo, commands);
}

#[test]
fn the_demos_filing() {
    let commands: &[&[&str]] = &[
        &["tidy"],
        &["tidy", "--apply"],
        &["runs", "show", "last"],
        &["runs", "replay", "last"],
        &["why", "last"],
        &["inbox", "list"],
        &["inbox", "resolve", "SHF-2210_RevC.pdf", "--release"],
        &["inbox", "resolve", "nothing.pdf", "--to", "HR"],
        &["undo", "last", "--preview"],
        &["undo", "last"],
    ];
    in_both_forms("filing", Transcript::demo, commands);
}

#[test]
fn a_models_turns_are_retold() {
    let mut transcript = Transcript::sample();
    transcript.user.json(&["ask", BOTH_JOBS], 0);
    transcript.run(Form::Text, &["runs", "replay", "last"]);
    transcript.run(Form::Text, &["why", "last", W9]);
    transcript.matches("replay");
}

#[test]
fn the_tools_contracts() {
    let mut transcript = Transcript::demo();
    let listed = Client::start(&transcript.user, &[], "desk").request("tools/list", json!({}));
    let mut shown = HashSet::new();
    for mut tool in listed["result"]["tools"].as_array().unwrap().iter().cloned() {
        let lines = &mut transcript.lines;
        writeln!(lines, "\n{}", text(&tool["name"])).unwrap();
        for schema in ["inputSchema", "outputSchema"] {
            let properties = tool[schema]["properties"].take();
            let mut known = Vec::new();
            for (name, property) in properties.as_object().unwrap() {
                match shown.insert(format!("{schema} {name} {property}")) {
                    true => writeln!(lines, "  {schema}.{name}: {property}").unwrap(),
                    false => known.push(name.as_str()),
                }
            }
            tool[schema]["properties"] = format!("as above: {}", known.join(" ")).into();
        }
        tool.as_object().unwrap().iter().for_each(|(key, it)| writeln!(lines, "  {key}: {it}").unwrap());
    }
    transcript.matches("contracts");
}

#[test]
fn mcp_results() {
    for (name, mut transcript, part, file) in [
        ("mcp_sample", Transcript::sample(), "J-BRKT-04", "scan0042.pdf"),
        ("mcp_demo", Transcript::demo(), "BRK-1040", "INV-2041.pdf"),
    ] {
        let client = &mut Client::start(&transcript.user, &["--permission-mode", "workspace-write"], "desk");
        for (tool, arguments) in [
            ("find_drawing", json!({"part_code": part})),
            ("find_drawing", json!({"part": part})),
            ("find_duplicates", json!({})),
            ("drive_overview", json!({})),
            ("list_files", json!({})),
            ("explain_access", json!({"request": "my mailbox"})),
            ("remove_file", json!({"file": file})),
            ("file_contents", json!({"file": file})),
            ("move_file", json!({"file": file, "to": "HR"})),
        ] {
            transcript.call(client, tool, arguments);
        }
        let planned = transcript.call(client, "triage_folder", json!({}));
        let applied = transcript.call(client, "apply_plan", json!({"plan": planned["plan"]}));
        transcript.call(client, "undo_run", json!({"run": applied["run"]}));
        transcript.matches(name);
    }
}
