//! `status`: one drive in five lines.

use drive::text::count;
use guard::Activity;
use guard::approvals::Ledger;
use serde::Serialize;
use supervision::Result;

use super::layout::warnings;
use super::look::{Site, incoming};
use crate::cli::output::table;
use crate::cli::runs::summary::{self, Summary};
use crate::settings::Settings;

/// How many of the newest logs are searched for this drive's runs.
const RUNS_SEARCHED: usize = 5_000;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Idle,
    Running,
}

#[derive(Serialize)]
pub struct Status {
    pub ok: bool,
    #[serde(flatten)]
    site: Site,
    state: State,
    running: Vec<Summary>,
    waiting: usize,
    open_questions: usize,
    pending_approvals: usize,
    /// The newest that is over.
    last_run: Option<Summary>,
    warnings: Vec<String>,
}

pub async fn gather(settings: &Settings) -> Result<Status> {
    let (store, (site, survey, questions)) = (&settings.store, incoming(settings, "status").await?);
    let activity = Activity::read(store, &site.drive)?;
    let runs = summary::newest_first(store)?.take(RUNS_SEARCHED);
    let (running, over): (Vec<_>, Vec<_>) = runs
        .filter(|run| run.drive == site.drive && run.did_a_job())
        .partition(|run| run.status == summary::Status::Running);
    let mut warnings = survey.warnings();
    if activity.unsettled > 0 && !activity.locked {
        warnings.push(format!("{} {}", super::health::unsettled(&activity), super::health::SETTLE));
    }
    Ok(Status {
        ok: true,
        state: if activity.locked || !running.is_empty() { State::Running } else { State::Idle },
        running,
        waiting: survey.waiting().count(),
        open_questions: questions.len(),
        pending_approvals: Ledger::read(store)?
            .pending()
            .filter(|one| one.subject.drive == site.drive)
            .count(),
        last_run: over.into_iter().next(),
        warnings,
        site,
    })
}

impl Status {
    pub fn text(&self) -> String {
        let state = match (&self.state, self.running.first()) {
            (State::Idle, _) => "idle".into(),
            (State::Running, None) => "a run is writing".into(),
            (State::Running, Some(run)) => {
                format!("running {} since {} ({})", run.command, run.started(), run.run)
            }
        };
        let (files, questions) = (count(self.waiting, "file"), count(self.open_questions, "open question"));
        let last = self.last_run.as_ref().map_or("none yet".into(), |run| {
            let writes = count(run.writes as usize, "write");
            format!("{} at {}: {}, {writes} ({})", run.command, run.started(), run.status, run.run)
        });
        let rows = [
            ("Drive", self.site.name()),
            ("State", state),
            ("Incoming", format!("{files} waiting, {questions}")),
            ("Approvals", format!("{} pending", self.pending_approvals)),
            ("Last run", last),
        ];
        table(["", ""], rows.map(|(label, value)| [label.into(), value])) + &warnings(&self.warnings)
    }
}
