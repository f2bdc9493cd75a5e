//! `watch`: tidies whenever a file has settled in Incoming.
//!
//! Each tidy is a run of its own, and between runs only the names in Incoming are kept, so memory stays flat.
//! Events only make the next look come sooner: a share sends none, and the looks alone are enough.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use agent::{Report, Run, Target};
use drive::{Action, Record, Status, text};
use guard::Call;
use notify::Watcher;
use serde_json::json;
use skills::Request;
use supervision::{Code, Error, Result};
use tokio::sync::Notify;

use super::output::{BAD, DIM, GOOD, WARN, aside, warn};
use super::{App, Exit};
use crate::settings::{Job, RULES_FILE};

/// Lets a burst of events end before the look.
const DEBOUNCE: Duration = Duration::from_millis(200);
/// A file that stays held is tried again ever less often, but at least this often.
const LONGEST_RETRY: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
pub struct WatchArgs {
    /// File what settles; without it, only say what would be filed
    #[arg(long)]
    apply: bool,
    /// Seconds between looks at Incoming
    #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    poll: u64,
    /// Do not listen for file events, only poll
    #[arg(long)]
    no_events: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Seen {
    path: PathBuf,
    size: u64,
    modified: Option<SystemTime>,
    settled: bool,
}

/// What is looked at, which a changed `filing.toml` can alter.
struct Watched {
    incoming: Vec<PathBuf>,
    /// A change to one of these can change a decision.
    controls: [PathBuf; 2],
    settle: Duration,
}

impl Watched {
    fn look(&self) -> BTreeSet<Seen> {
        let files = self.incoming.iter().chain(&self.controls).flat_map(walkdir::WalkDir::new).flatten();
        let seen = |entry: walkdir::DirEntry| {
            let file = entry.metadata().ok().filter(|file| file.is_file())?;
            let (path, modified) = (entry.into_path(), file.modified().ok());
            let young = modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age <= self.settle);
            Some(Seen { settled: !young || self.controls.contains(&path), path, size: file.len(), modified })
        };
        files.filter_map(seen).collect()
    }
}

/// A file that goes matters only while another is held, as a workbook is by its lock file.
fn has_news(before: &BTreeSet<Seen>, now: &BTreeSet<Seen>, something_held: bool) -> bool {
    let present: BTreeSet<_> = now.iter().map(|seen| &seen.path).collect();
    now.difference(before).any(|seen| seen.settled)
        || (something_held && before.iter().any(|seen| !present.contains(&seen.path)))
}

pub async fn run(app: &App, args: WatchArgs) -> Result<Exit> {
    let writes = args.apply || app.settings.options.names_a_writing_mode();
    let configure = || {
        let config = app.settings.run_config(Job { command: "watch", writes, ..Job::default() })?;
        let Target::Folder(setup) = &config.target else {
            return Err(Error::new(
                Code::Usage,
                "Only a folder can be watched.",
                "Choose one with --root DIR.",
            ));
        };
        let watched = Watched {
            incoming: config.rules.incoming().iter().map(|name| in_any_case(&setup.root, name)).collect(),
            controls: [setup.root.join(RULES_FILE), config.store.approvals()],
            settle: setup.settle,
        };
        Ok((config, watched))
    };
    let mut watched = configure()?.1;
    let (mut stop, woken, poll) =
        (super::signal::stop_requests(), Arc::new(Notify::new()), Duration::from_secs(args.poll));
    let mut events = None;
    let (mut seen, mut told, mut retry) = (BTreeSet::new(), BTreeSet::new(), Some((Instant::now(), poll)));
    let (mut runs, mut moves) = (0u64, 0);
    let what = if writes { "filing what settles" } else { "planning only (add --apply to file)" };
    aside(&text::clean(&format!(
        "Watching {}, {what}. Ctrl-C stops.",
        watched.incoming.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
    )));

    while !*stop.borrow() {
        let now = watched.look();
        let news = has_news(&seen, &now, retry.is_some());
        if news || retry.is_some_and(|(due, _)| due <= Instant::now()) {
            let tidy = async {
                let config;
                (config, watched) = configure()?;
                // Made anew each time, since a folder that was unmounted or replaced sends no more events.
                events = (!args.no_events).then(|| listen(&watched, &woken)).flatten();
                Ok(Run::start(config).await?.call(Call::Skill(Request::TIDY)).await)
            };
            let report: Result<Report> = tidy.await;
            let error = report.as_ref().map_or_else(Some, |report| report.error.as_ref());
            if let Some(error) =
                error.filter(|error| runs == 0 && matches!(error.code, Code::NotFound | Code::ReadOnlyMode))
            {
                return Err(error.clone());
            }
            let records = report.as_ref().map_or(&[][..], |report| &report.records);
            tell(app, records, error, &mut told);
            (runs, moves) = (runs + 1, moves + report.as_ref().map_or(0, |report| report.writes));
            let held = error.is_some()
                || records.iter().any(|record| record.action == Action::SkipChanged || waits(record));
            let pause = retry.filter(|_| !news).map_or(poll, |(_, pause)| (pause * 2).min(LONGEST_RETRY));
            retry = held.then(|| (Instant::now() + pause, pause));
        }
        let settling = now.iter().any(|seen| !seen.settled);
        seen = now;
        tokio::select! {
            _ = stop.changed() => {}
            () = woken.notified() => tokio::time::sleep(DEBOUNCE).await,
            () = tokio::time::sleep(if settling { poll.min(Duration::from_secs(1)) } else { poll }) => {}
        }
    }
    drop(events);
    app.out.show(&json!({"ok": true, "runs": runs, "writes": moves}), || {
        format!("Stopped, after filing {}.", text::count(moves as usize, "file"))
    });
    Ok(Exit::Done)
}

/// The rules name a folder without regard to case.
fn in_any_case(root: &std::path::Path, id: &str) -> PathBuf {
    id.split('/').fold(root.into(), |folder: PathBuf, name| {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let alike = || {
            entries.map(|entry| entry.path()).find(|path| {
                path.file_name().is_some_and(|found| text::fold(&found.to_string_lossy()) == text::fold(name))
            })
        };
        Some(folder.join(name))
            .filter(|exact| exact.is_dir())
            .or_else(alike)
            .unwrap_or_else(|| folder.join(name))
    })
}

/// `None` where the system offers no events.
fn listen(watched: &Watched, woken: &Arc<Notify>) -> Option<impl Watcher + use<>> {
    let woken = woken.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Our own looks would otherwise wake us.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            woken.notify_one();
        }
    })
    .ok()?;
    watched
        .incoming
        .iter()
        .try_for_each(|folder| watcher.watch(folder, notify::RecursiveMode::Recursive))
        .ok()?;
    Some(watcher)
}

fn waits(record: &Record) -> bool {
    record.details.get("waits").is_some_and(|waits| *waits == true)
}

/// Prints what is new since the last run. Under `--json` that goes to stderr, as stdout has the one last object.
fn tell(app: &App, records: &[Record], error: Option<&Error>, told: &mut BTreeSet<String>) {
    let plan_only = records.iter().any(|record| record.text("mode") == Some("plan"));
    let line = |record: &Record| {
        let said = |key| record.text(key).unwrap_or_default();
        let (style, verdict, detail) = match (record.action, record.status) {
            (Action::Move, Status::Applied) => (GOOD, "filed in", said("to")),
            (Action::Move, Status::Failed) => (BAD, "FAILED:", said("error")),
            (Action::PlanMove, _) if plan_only => (GOOD, "would go to", said("to")),
            (Action::Escalate, Status::Escalated | Status::Planned) => {
                (WARN, "needs a person:", said("reason"))
            }
            (Action::SkipChanged, _) => (WARN, "skipped:", said("reason")),
            (Action::PlanLeave, _) if waits(record) => (DIM, "waits:", said("why")),
            _ => return None,
        };
        let file = text::label(record.target_id.as_deref()?);
        Some((
            record.status == Status::Applied,
            format!("{file} {style}{verdict}{style:#} {}", text::line(detail, 400)),
        ))
    };
    let before = std::mem::take(told);
    let time = jiff::Zoned::now().strftime("%Y-%m-%d %H:%M:%S");
    for (moved, line) in records.iter().filter_map(line) {
        if moved || !before.contains(&line) {
            let stamped = format!("{DIM}{time}{DIM:#}  {line}");
            if app.out.json { aside(&stamped) } else { app.out.show(&(), || stamped) }
        }
        told.insert(line);
    }
    if let Some(problem) = error.map(|error| format!("{} {}", error.message, error.hint)) {
        if !before.contains(&problem) {
            warn(&problem);
        }
        told.insert(problem);
    }
}
