//! The commands that make one run and print its answer.

use std::collections::BTreeSet;

use agent::{Report, Run};
use drive::Action;
use guard::{Call, UndoTarget};
use serde_json::{Value, json};
use skills::{Request, Skill};
use supervision::{Code, Error, Result};

use super::{App, Exit, output};
use crate::settings::Job;

const LONGEST_QUESTION: usize = 8_000;

impl App {
    pub async fn start(&self, job: Job) -> Result<Run> {
        Run::start(self.settings.run_config(job)?).await
    }

    /// One run that makes one call.
    pub async fn call(&self, job: Job, call: Call) -> Result<Report> {
        Ok(self.with_progress(self.start(job).await?.call(call)).await)
    }

    pub fn conclude(&self, report: &Report) -> Exit {
        self.out.report(report);
        report.into()
    }
}

/// A person's arguments pass the same checks as a model's.
fn skill(skill: Skill, arguments: Value) -> Result<Call> {
    let request = Request::parse(skill, &arguments);
    request
        .map(Call::Skill)
        .map_err(|error| Error::new(Code::Usage, error.message, "See `files-agent --help`."))
}

pub async fn ask(app: &App, question: String, apply: bool) -> Result<Exit> {
    if question.trim().is_empty() || question.chars().count() > LONGEST_QUESTION {
        let message = format!("A question has from 1 to {LONGEST_QUESTION} characters.");
        return Err(Error::new(Code::Usage, message, "Try: files-agent ask \"Tidy the incoming folder.\""));
    }
    let config = app.settings.run_config(Job {
        command: "ask",
        question: Some(question),
        writes: apply,
        ..Job::default()
    })?;
    let provider = app.settings.provider()?;
    Ok(app.conclude(&app.with_progress(Run::start(config).await?.ask(provider)).await))
}

pub async fn find(app: &App, part: String, revision: Option<String>) -> Result<Exit> {
    let call = skill(Skill::FindDrawing, json!({"part_code": part, "revision": revision}))?;
    let report = app.call(Job { command: "find", ..Job::default() }, call).await?;
    Ok(match app.conclude(&report) {
        Exit::Done => {
            Exit::done_if(report.records.iter().any(|record| record.action == Action::CurrentDrawing))
        }
        other => other,
    })
}

pub async fn tidy(app: &App, folder: Option<String>, file: Option<String>, apply: bool) -> Result<Exit> {
    let folder = folder.map(|folder| app.settings.id_of(&folder));
    let call = skill(Skill::TriageFolder, json!({"folder_name": folder, "file": file}))?;
    let job = Job { command: "tidy", writes: apply, folders: Vec::from_iter(folder), ..Job::default() };
    Ok(app.conclude(&app.call(job, call).await?))
}

pub async fn duplicates(app: &App, folder: Option<String>) -> Result<Exit> {
    let folder = folder.map(|folder| app.settings.id_of(&folder));
    let call = skill(Skill::FindDuplicates, json!({"folder_name": folder}))?;
    Ok(app.conclude(&app.call(Job { command: "duplicates", ..Job::default() }, call).await?))
}

pub async fn apply(app: &App, plan: &str) -> Result<Exit> {
    let mut config = app.settings.run_config(Job { command: "apply", writes: true, ..Job::default() })?;
    let saved = guard::plans::load(&app.settings.store, plan)?;
    // Whoever names a plan names the folders that it tidies.
    let (moves, escalations) = (saved.plan.moves.iter(), saved.plan.escalations.iter());
    let folders: BTreeSet<_> =
        moves.map(|step| &step.from.id).chain(escalations.map(|step| &step.folder.id)).collect();
    config.policy.scope.folders.extend(folders.into_iter().map(ToString::to_string));
    Ok(app.conclude(&app.with_progress(Run::start(config).await?.call(Call::ApplyPlan(saved.id))).await))
}

pub async fn undo(app: &App, run: &str, file: Option<String>, preview: bool, yes: bool) -> Result<Exit> {
    let file = file.map(|file| app.settings.id_of(&file));
    let job = Job { command: "undo", writes: !preview, ..Job::default() };
    let mut target =
        if run.eq_ignore_ascii_case("last") { UndoTarget::Last } else { UndoTarget::Run(run.into()) };
    if target == UndoTarget::Last && !preview && !yes && app.out.is_interactive() {
        let shown = app.call(job.clone(), Call::Undo { target, file: file.clone(), preview: true }).await?;
        let heading = shown.records.iter().find(|record| record.action == Action::Undo);
        let Some(run) = heading.and_then(|record| record.text("run")) else {
            return Ok(app.conclude(&shown));
        };
        app.out.show(&shown, || output::styled_answer(&shown));
        if !output::confirm("Undo this run?") {
            output::aside("Nothing was changed.");
            return Ok(Exit::Done);
        }
        // The run that was shown, even if another has ended meanwhile.
        target = UndoTarget::Run(run.into());
    }
    Ok(app.conclude(&app.call(job, Call::Undo { target, file, preview }).await?))
}
