//! `tools` and `tools lint`: the contracts of what a model or an MCP client is offered.

use agent::Registry;
use drive::text;
use serde_json::json;
use supervision::Result;

use super::inspect::inspect;
use super::output::{DIM, GOOD, table};
use super::{App, Exit};

#[derive(clap::Subcommand)]
pub enum ToolsCommand {
    /// Check each tool's name, description, schemas and annotations
    Lint,
}

pub async fn run(app: &App, command: Option<ToolsCommand>) -> Result<Exit> {
    let mut registry = Registry::new(Vec::new(), true);
    let mut listed = inspect(app, "tools", async |run| {
        registry = Registry::for_drive(&run.reader, true).await?;
        let Some(platform) = &run.platform else { return Ok(json!({})) };
        let catalog = platform.catalog().await?;
        let names: Vec<_> = catalog.tools().iter().map(|tool| &tool.name).collect();
        Ok(json!({"platform_tools": names, "tool_hash": catalog.hash()}))
    })
    .await?;
    if let Some(ToolsCommand::Lint) = command {
        return Ok(lint(app, &registry));
    }
    listed["tools"] = json!(registry.contracts());
    app.out.show(&listed, || {
        let rows = registry.contracts().iter().map(|tool| {
            let gist = tool.description.split(". ").next().unwrap_or_default().trim_end_matches('.');
            let effect = if tool.annotations.read_only { "reads" } else { "writes" };
            [tool.name.clone(), effect.into(), text::line(gist, 90)]
        });
        let platform =
            listed["platform_tools"].as_array().zip(listed["tool_hash"].as_str()).map(|(names, hash)| {
                let count = text::count(names.len(), "tool");
                format!("{DIM}The platform lists {count} (fingerprint {hash}); --json names them.{DIM:#}")
            });
        format!("{}\n{}", table(["Tool", "Effect", "Job"], rows), platform.unwrap_or_default())
    });
    Ok(Exit::Done)
}

fn lint(app: &App, registry: &Registry) -> Exit {
    let (errors, tools) = (registry.lint(), registry.contracts().len());
    let report =
        json!({"ok": errors.is_empty(), "tool_count": tools, "error_count": errors.len(), "errors": errors});
    app.out.show(&report, || {
        let verdict = format!("Checked {}; error_count: {}", text::count(tools, "tool"), errors.len());
        let rows = errors.iter().map(|error| [error.tool.clone(), error.rule.into(), error.message.clone()]);
        match errors.is_empty() {
            true => format!("{GOOD}{verdict}{GOOD:#}"),
            false => format!("{}\n{verdict}", table(["Tool", "Rule", "Problem"], rows)),
        }
    });
    Exit::done_if(errors.is_empty())
}
