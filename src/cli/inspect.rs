//! `whoami`, `tools` and `smoke`: what the drive is and offers. They change nothing.

use agent::{Registry, Run};
use drive::{FileFilter, text};
use serde_json::{Value, json};
use supervision::Result;
use tracing::Instrument;

use super::output::{BAD, BOLD, DIM, GOOD, table};
use super::{App, Exit};
use crate::settings::Job;

/// Runs `look` inside a logged run, and adds the drive's name to the object that it gives.
async fn inspect(
    app: &App,
    command: &'static str,
    look: impl AsyncFnOnce(&Run) -> Result<Value>,
) -> Result<Value> {
    let config = app.settings.run_config(Job { command, ..Job::default() })?;
    let about = json!({"target": config.target.kind(), "drive": config.target.drive()});
    let run = Run::start(config).await?;
    let seen = look(&run).instrument(run.span()).await;
    run.finish(seen.as_ref().err().cloned()).await;
    let mut seen = seen?;
    if let (Value::Object(fields), Value::Object(about)) = (&mut seen, about) {
        fields.extend(about);
    }
    Ok(seen)
}

/// A table of the named fields.
fn fields<const N: usize>(value: &Value, names: [(&str, &str); N]) -> String {
    fn words(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
            other => other.to_string(),
        }
    }
    let rows = names.map(|(label, key)| [label.into(), words(&value[key])]);
    table(["", ""], rows.into_iter().filter(|[_, value]: &[String; 2]| !value.is_empty()))
}

pub async fn whoami(app: &App) -> Result<Exit> {
    let me = inspect(app, "whoami", async |run| {
        let me = run.platform.me().await?;
        let known = ["id", "name", "email", "roles", "allowed_apps", "company_id"];
        Ok(known.into_iter().map(|key| (key, me[key].clone())).collect())
    })
    .await?;
    let names = [
        ("Drive", "drive"),
        ("Name", "name"),
        ("E-mail", "email"),
        ("Id", "id"),
        ("Roles", "roles"),
        ("Apps", "allowed_apps"),
    ];
    app.out.show(&me, || fields(&me, names));
    Ok(Exit::Done)
}

pub async fn tools(app: &App) -> Result<Exit> {
    let mut specs = Vec::new();
    let listed = inspect(app, "tools", async |run| {
        specs = Registry::new(run.reader.direct_tools().await?).specs();
        let catalog = run.platform.catalog().await?;
        let names: Vec<_> = catalog.tools().iter().map(|tool| &tool.name).collect();
        let tools = specs.iter().map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}));
        Ok(json!({"tools": tools.collect::<Vec<_>>(), "platform_tools": names, "tool_hash": catalog.hash()}))
    })
    .await?;
    app.out.show(&listed, || {
        let gist = |description: &str| {
            text::line(description.split(". ").next().unwrap_or_default().trim_end_matches('.'), 90)
        };
        let offered =
            table(["Tool", "Job"], specs.iter().map(|tool| [tool.name.clone(), gist(&tool.description)]));
        let platform =
            listed["platform_tools"].as_array().zip(listed["tool_hash"].as_str()).map(|(names, hash)| {
                format!(
                    "{DIM}The platform lists {} (fingerprint {hash}); --json names them.{DIM:#}",
                    text::count(names.len(), "tool")
                )
            });
        format!("{offered}\n{}", platform.unwrap_or_default())
    });
    Ok(Exit::Done)
}

pub async fn smoke(app: &App) -> Result<Exit> {
    let scope = app.settings.run_config(Job::default())?.policy.scope;
    let mut problems = Vec::new();
    let seen = inspect(app, "smoke", async |run| {
        let (me, catalog) = tokio::try_join!(run.platform.me(), run.platform.catalog())?;
        problems = catalog.problems();
        let mut seen = json!({
            "ok": problems.is_empty(), "email": me["email"], "tools": catalog.tools().len(),
            "tool_hash": catalog.hash(), "problems": problems,
        });
        if problems.is_empty() {
            let (listing, folders) =
                tokio::try_join!(run.reader.files(FileFilter::All), run.reader.folders())?;
            let in_scope = listing.files.iter().filter(|file| {
                let folder = folders.iter().find(|folder| file.folder.as_ref() == Some(&folder.id));
                folder.is_some_and(|folder| scope.excludes(&file.id, &folder.place()).is_none())
            });
            (seen["files"], seen["in_scope"]) = (listing.files.len().into(), in_scope.count().into());
        }
        Ok(seen)
    })
    .await?;
    app.out.show(&seen, || {
        let names = [
            ("Drive", "drive"),
            ("Logged in as", "email"),
            ("Tools", "tools"),
            ("Fingerprint", "tool_hash"),
            ("Files", "files"),
            ("In scope", "in_scope"),
        ];
        let verdict = match problems.is_empty() {
            true => format!("{GOOD}{BOLD}The drive is ready.{BOLD:#}"),
            false => problems
                .iter()
                .map(|problem| format!("{BAD}problem:{BAD:#} {}\n", text::error(problem)))
                .collect(),
        };
        format!("{}\n{verdict}", fields(&seen, names))
    });
    Ok(Exit::done_if(problems.is_empty()))
}
