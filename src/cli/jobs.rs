//! The commands that make one run and print its answer.

use std::sync::Arc;

use agent::{Paused, Report, Run, RunConfig};
use drive::record::drawing::{Current, NotFound, Role, Standing};
use drive::{Fact, Record};
use guard::{Author, Call, Mode, Prompter, UndoTarget};
use office::jobs::{named_folders, widen_to_plan};
use serde_json::{Value, json};
use skills::{Request, Skill};
use supervision::{Code, Error, Result};

use super::args::SearchArgs;
use super::{App, Exit, output, resume};
use crate::settings::{Job, account_name};

const LONGEST_QUESTION: usize = 8_000;

impl App {
    /// In `prompt` mode on a terminal, the person there is asked.
    pub fn config(&self, job: Job) -> Result<RunConfig> {
        let ask: Prompter =
            Arc::new(|subject, steps| output::confirm_steps(steps, &format!("Allow {}?", subject.tool)));
        let job = Job { author: Author { person: account_name(), ..Author::default() }, ..job };
        Ok(RunConfig { prompter: self.out.is_interactive().then_some(ask), ..self.settings.run_config(job)? })
    }

    pub async fn start(&self, job: Job) -> Result<Run> {
        Run::start(self.config(job)?).await
    }

    /// One run that makes one call.
    pub async fn call(&self, job: Job, call: Call) -> Result<Report> {
        self.call_with(self.config(job)?, call).await
    }

    async fn call_with(&self, config: RunConfig, call: Call) -> Result<Report> {
        let report = self.with_progress(Run::start(config).await?.call(call)).await;
        resume::keep(self, &report, None).await.map(|()| report)
    }

    pub fn conclude(&self, report: &Report) -> Exit {
        self.out.report(report);
        // The process is about to end, which frees a large report far faster than dropping it does.
        std::mem::forget((report.records.clone(), report.done.clone()));
        report.into()
    }
}

/// A person's arguments pass the same checks as a model's.
pub fn skill(skill: Skill, arguments: Value) -> Result<Call> {
    let request = Request::parse(skill, &arguments);
    request
        .map(Call::Skill)
        .map_err(|error| Error::new(Code::Usage, error.message, "See `files-agent --help`."))
}

pub async fn ask(app: &App, question: String, apply: bool, paused: Option<Paused>) -> Result<Exit> {
    if question.trim().is_empty() || question.chars().count() > LONGEST_QUESTION {
        let message = format!("A question has from 1 to {LONGEST_QUESTION} characters.");
        return Err(Error::new(Code::Usage, message, "Try: files-agent ask \"Tidy the incoming folder.\""));
    }
    // The first tool call needs both, and another core can see to them while the run starts.
    tokio::spawn(async {
        jiff::tz::TimeZone::system();
        agent::Schema::warm_up();
    });
    let config = app.config(Job {
        command: "ask",
        question: Some(question.clone()),
        writes: apply,
        ..Job::default()
    })?;
    let provider = app.settings.provider()?;
    let report = app.with_progress(Run::start(config).await?.resume(provider, paused)).await;
    resume::keep(app, &report, Some((question, apply))).await?;
    Ok(app.conclude(&report))
}

pub async fn find(app: &App, part: String, revision: Option<String>, check: bool) -> Result<Exit> {
    let call = skill(Skill::FindDrawing, json!({"part_code": part, "revision": revision}))?;
    let mut report = app.call(Job { command: "find", ..Job::default() }, call).await?;
    if let Some(Fact::PartNotFound(NotFound::InNames { .. })) = report.records.first().map(|head| &head.fact)
    {
        let documents = office::look::documents_with(&app.settings, &part).await;
        report = Report { warnings: [report.warnings, Vec::from_iter(documents)].concat(), ..report }
            .worded_anew();
    }
    let names_it = |record: &Record| match &record.fact {
        Fact::CurrentDrawing(Current { role: Role::Verdict { inquiry, .. }, .. }) => {
            !check || inquiry.asked.as_ref().is_some_and(|asked| asked.verdict == Standing::Current)
        }
        _ => false,
    };
    Ok(match app.conclude(&report) {
        Exit::Done => Exit::done_if(report.records.iter().any(names_it)),
        other => other,
    })
}

pub async fn show(app: &App, file: &str) -> Result<Exit> {
    let call = Call::Skill(Request::Show { file: app.settings.id_of(file) });
    let report = app.call(Job { command: "show", ..Job::default() }, call).await?;
    Ok(match app.conclude(&report) {
        Exit::Done => Exit::done_if(report.records.iter().any(|it| matches!(it.fact, Fact::Document(_)))),
        other => other,
    })
}

pub async fn tidy(
    app: &App,
    folder: Option<String>,
    file: Option<String>,
    apply: bool,
    renames: bool,
) -> Result<Exit> {
    let folder = folder.map(|folder| app.settings.id_of(&folder));
    let call = skill(Skill::TriageFolder, json!({"folder_name": folder, "file": file}))?;
    let writes = apply || app.settings.options.names_a_writing_mode();
    let folders = named_folders(&app.settings, folder.as_deref()).await?;
    Ok(app.conclude(
        &app.call(Job { command: "tidy", writes, folders, renames, ..Job::default() }, call).await?,
    ))
}

pub async fn duplicates(app: &App, folder: Option<String>) -> Result<Exit> {
    let folder = folder.map(|folder| app.settings.id_of(&folder));
    let call = skill(Skill::FindDuplicates, json!({"folder_name": folder}))?;
    Ok(app.conclude(&app.call(Job { command: "duplicates", ..Job::default() }, call).await?))
}

pub async fn search(app: &App, SearchArgs { words, folder, since, until }: SearchArgs) -> Result<Exit> {
    let folder = folder.map(|folder| app.settings.id_of(&folder));
    let arguments = json!({"query": words.join(" "), "folder": folder, "since": since, "until": until});
    let call = skill(Skill::SearchFiles, arguments)?;
    Ok(app.conclude(&app.call(Job { command: "search", ..Job::default() }, call).await?))
}

pub async fn apply(app: &App, plan: &str) -> Result<Exit> {
    let mut config = app.config(Job { command: "apply", writes: true, ..Job::default() })?;
    let saved = guard::plans::load(&app.settings.store, plan)?;
    widen_to_plan(&mut config, &saved.plan);
    Ok(app.conclude(&app.call_with(config, Call::ApplyPlan(saved.id)).await?))
}

pub async fn undo(app: &App, run: &str, file: Option<String>, preview: bool, yes: bool) -> Result<Exit> {
    let file = file.map(|file| app.settings.id_of(&file));
    let job = Job { command: "undo", writes: !preview, ..Job::default() };
    let mut target = UndoTarget::from(run);
    let asks_anyway = app.settings.options.permission_mode == Some(Mode::Prompt);
    if target == UndoTarget::Last && !preview && !yes && !asks_anyway && app.out.is_interactive() {
        let shown = app.call(job.clone(), Call::Undo { target, file: file.clone(), preview: true }).await?;
        let Some(Fact::Undo(undo)) = shown.records.first().map(|heading| &heading.fact) else {
            return Ok(app.conclude(&shown));
        };
        if !output::confirm_steps(&shown.records, "Undo this run?") {
            output::aside("Nothing was changed.");
            return Ok(Exit::Done);
        }
        // The run that was shown, even if another has ended meanwhile.
        target = UndoTarget::Run(undo.run.clone());
    }
    Ok(app.conclude(&app.call(job, Call::Undo { target, file, preview }).await?))
}
