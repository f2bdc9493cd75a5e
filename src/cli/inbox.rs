//! `inbox`: what waits for a person, and their answers.

use agent::Report;
use clap::Subcommand;
use drive::text::{count, label, line};
use guard::Call;
use serde_json::{Map, Value, json};
use skills::{Placement, Request};
use supervision::{Code, Error, Result};

use super::output::{BOLD, DIM, WARN};
use super::{App, Exit};
use crate::settings::Job;

#[derive(Subcommand)]
pub enum InboxCommand {
    /// List the open questions
    List,
    /// Answer one: say where the file goes, or release it as a new revision
    Resolve {
        /// The file's path below the root, or its name
        file: String,
        /// The folder that it belongs in; made if it does not exist
        #[arg(long, value_name = "FOLDER", required_unless_present = "release")]
        to: Option<String>,
        /// Give it another name there
        #[arg(long = "as", value_name = "NAME", conflicts_with = "release")]
        name: Option<String>,
        /// File this new revision, and supersede the one that it replaces
        #[arg(long)]
        release: bool,
        /// Where the replaced revision goes, if the drive has no superseded folder or several
        #[arg(long, value_name = "FOLDER", requires = "release")]
        superseded_to: Option<String>,
    },
    /// Stop asking about a file, and leave it where it is
    Dismiss { file: String },
}

pub async fn run(app: &App, command: Option<InboxCommand>) -> Result<Exit> {
    let job = Job { command: "inbox", writes: true, ..Job::default() };
    let id = |typed: String| app.settings.id_of(&typed);
    match command.unwrap_or(InboxCommand::List) {
        InboxCommand::Resolve { file, to, name, release, superseded_to } => {
            let placement = Placement {
                file: id(file),
                to: to.map(id),
                name,
                release,
                superseded_to: superseded_to.map(id),
                by_person: true,
            };
            Ok(app.conclude(&app.call(job, Call::Skill(Request::Place(placement))).await?))
        }
        _ if app.settings.root()?.is_none() => {
            let message = "Only a folder drive has an inbox. On AgentSwitch, questions are its escalations.";
            Err(Error::new(Code::Usage, message, "Choose a folder with --root DIR."))
        }
        InboxCommand::List => {
            let job = Job { command: "inbox list", ..Job::default() };
            let result = result_of(app.call(job, Call::Inbox).await?)?;
            app.out.show(&result, || {
                questions(result.get("questions").and_then(Value::as_array).map_or(&[], Vec::as_slice))
            });
            Ok(Exit::Done)
        }
        InboxCommand::Dismiss { file } => {
            let file = result_of(app.call(job, Call::Dismiss(id(file))).await?)?.remove("dismissed");
            let shown = label(file.as_ref().and_then(Value::as_str).unwrap_or_default());
            app.out.show(&json!({"ok": true, "dismissed": file}), || {
                format!("{shown} stays where it is, and will not be asked about unless it changes.")
            });
            Ok(Exit::Done)
        }
    }
}

fn result_of(report: Report) -> Result<Map<String, Value>> {
    report.error.map_or_else(|| Ok(report.done.map(|done| done.result.clone()).unwrap_or_default()), Err)
}

fn questions(open: &[Value]) -> String {
    if open.is_empty() {
        return "No question is open. `files-agent tidy --apply` asks about what it cannot file.".into();
    }
    let text = |value: &Value| line(value.as_str().unwrap_or_default(), 1500);
    // A run of spaces is part of the name.
    let pasted = |id: &Value| {
        super::output::quoted(&drive::text::clean(id.as_str().unwrap_or_default()).replace('\n', " "))
    };
    let entry = |question: &Value| {
        let answer = match &question["guesses"][0] {
            _ if question["release"] == true => "--release".into(),
            Value::Null => "--to FOLDER".into(),
            guess => format!("--to {}", pasted(guess)),
        };
        let (file, asked) = (text(&question["file"]), text(&question["asked_at"]));
        format!(
            "{WARN}{file}{WARN:#}  {DIM}asked {}{DIM:#}\n    {}\n    {DIM}files-agent inbox resolve {} {answer}{DIM:#}\n\n",
            asked.split('T').next().unwrap_or_default(),
            text(&question["reason"]),
            pasted(&question["file"]),
        )
    };
    format!(
        "{BOLD}{} open.{BOLD:#}\n\n{}",
        count(open.len(), "question"),
        open.iter().map(entry).collect::<String>()
    )
}
