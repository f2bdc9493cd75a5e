//! A run that stopped for an approval: what is kept of it, and how it carries on in a later process.

use std::path::{PathBuf, absolute};

use agent::{Paused, Report};
use budget::Cost;
use guard::approvals::{Ledger, Request};
use serde::{Deserialize, Serialize};
use supervision::{Code, Error, Result};

use super::{App, Exit, Output, jobs};
use crate::settings::{Options, Settings, TargetKind};

/// Stored with the pending approval. It holds no secret: those come from the environment again.
#[derive(Serialize, Deserialize)]
struct Resume {
    options: Options,
    spent: Cost,
    conversation: Option<Conversation>,
}

#[derive(Serialize, Deserialize)]
struct Conversation {
    question: String,
    apply: bool,
    paused: Paused,
}

/// Does nothing unless the run waits. `asked` is its question, and whether it came with `--apply`.
pub async fn keep(app: &App, report: &Report, asked: Option<(String, bool)>) -> Result<()> {
    let Some(id) = report.approval.as_ref().and_then(|approval| approval["id"].as_str()) else {
        return Ok(());
    };
    // The later process has another working directory, and perhaps another default drive.
    let (options, root) = (app.settings.options.clone(), app.settings.root()?);
    let pinned = |path: Option<PathBuf>| path.map(|path| absolute(&path).unwrap_or(path));
    let options = Options {
        target: options.target.or(root.is_none().then_some(TargetKind::Fake)),
        root,
        fixture: pinned(options.fixture),
        model_script: pinned(options.model_script),
        config: pinned(options.config),
        ..options
    };
    let conversation = asked.zip(report.paused.clone()).map(|((question, apply), paused)| Conversation {
        question,
        apply,
        paused,
    });
    // The call that waited is made again, and counts then.
    let spent = Cost { tool_calls: report.cost.tool_calls.saturating_sub(1), ..report.cost };
    let mut resume = serde_json::to_value(Resume { options, spent, conversation }).ok();
    resume.iter_mut().for_each(|resume| _ = app.settings.secrets.mask_json(resume));
    Ledger::update(&app.settings.store, |ledger| {
        if let Ok(request) = ledger.get_mut(id) {
            (request.run, request.resume) = (report.run.clone(), resume);
        }
        Ok(())
    })
    .await
}

/// `None` where no run of ours waits, as when an MCP client made the call.
pub async fn carry_on(app: &App, request: Request) -> Result<Option<Exit>> {
    let Some(resume) = request.resume else { return Ok(None) };
    let Resume { options, spent, conversation } = serde_json::from_value(resume).map_err(|_| {
        let message = "The call is approved, but what was kept of its run cannot be read.";
        Error::new(Code::Storage, message, "Run the same command again: it now goes through.")
    })?;
    let options = Options { json: app.out.json, ..options };
    let mut app = App { out: Output::new(&options), settings: Settings::load(options)? };
    app.settings.resumed = Some((request.run, spent));
    let argument = |name: &str| request.subject.arguments[name].as_str();
    let exit = match (conversation, argument("plan")) {
        (Some(Conversation { question, apply, paused }), _) => {
            jobs::ask(&app, question, apply, Some(paused)).await
        }
        (None, Some(plan)) => jobs::apply(&app, plan).await,
        (None, None) => {
            jobs::undo(
                &app,
                argument("run").unwrap_or_default(),
                argument("file").map(String::from),
                false,
                true,
            )
            .await
        }
    };
    exit.map(Some)
}
