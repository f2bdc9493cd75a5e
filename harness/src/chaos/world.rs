//! A drive and our own state, and the runs that are made on them. Each run has a runtime to itself, with a
//! paused clock, and whatever it leaves running is dropped with that runtime, as when a process ends.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use agent::model::Provider;
use agent::{Report, Run, RunConfig};
use drive::{Plan, PlanId, RunId, Scope};
use folder::text::Texts;
use guard::approvals::{Decision, Ledger};
use guard::{Call, Mode, Policy, UndoTarget};
use parking_lot::Mutex;
use skills::{Paging, Request, Rules};
use store::{MemoryDisk, Store, storage_error};
use supervision::Result;
use tempfile::TempDir;

use super::files::Files;
use super::ground::{Ground, Observed, Spot, State, Weather};
use super::layout;
use super::process::Process;
use super::rows::{Rows, Sample};
use super::schedule::{Drive, Job, Meddling, Step, Upset};
use crate::fault::Faults;
use crate::tap::Tapped;

/// On the paused clock. A run that takes longer has hung.
pub const PATIENCE: Duration = Duration::from_secs(1800);

/// What all worlds share.
pub struct Stock {
    sample: Arc<Sample>,
    folder_rules: Rules,
    texts: Texts,
    scratch: TempDir,
}

fn no_scratch(cause: std::io::Error) -> supervision::Error {
    storage_error("work in", &std::env::temp_dir(), &cause)
}

impl Stock {
    pub fn load() -> Result<Self> {
        let scratch = tempfile::tempdir().map_err(no_scratch)?;
        let texts = Texts::new(std::env::current_exe().unwrap_or_default());
        Ok(Self { sample: Arc::new(Sample::load()?), folder_rules: layout::rules()?, texts, scratch })
    }
}

pub enum Ending {
    Reported(Box<Report>),
    /// It died, or could not start.
    Silent,
    Hung,
}

/// One run, as it was seen from outside.
pub struct Ran {
    pub id: Option<RunId>,
    pub job: Job,
    pub upsets: Vec<Upset>,
    pub cap: Option<u64>,
    /// The plans that a person approved just before it.
    pub approved: Vec<PlanId>,
    pub ending: Ending,
    /// The one that it made, or was told to apply.
    pub plan: Option<Plan>,
    /// Files that a person changed before the run's first write, and where that left them.
    pub meddled: BTreeMap<String, Spot>,
    pub observed: Observed,
    pub state: State,
    pub operations: u64,
    pub lost_power: bool,
}

impl Ran {
    pub fn report(&self) -> Option<&Report> {
        if let Ending::Reported(report) = &self.ending { Some(report) } else { None }
    }
}

pub struct World<'a> {
    pub ground: Arc<dyn Ground>,
    pub store: Store,
    memory: MemoryDisk,
    rules: &'a Rules,
    part: &'a str,
    /// The files that a person may meddle with.
    movers: &'a [String],
    plan: Option<Plan>,
    /// How long a create that drew no answer is taken to be in flight.
    hold: Duration,
    _real: Option<TempDir>,
}

impl<'a> World<'a> {
    pub fn new(stock: &'a Stock, drive: Drive, releases: bool, movers: &'a [String]) -> Result<Self> {
        let real = (drive == Drive::Real).then(|| tempfile::tempdir_in(&stock.scratch));
        let (real, memory) = (real.transpose().map_err(no_scratch)?, MemoryDisk::default());
        let (store, root) = match &real {
            Some(folder) => {
                let root = folder.path().join("drive");
                std::fs::create_dir(&root).map_err(no_scratch)?;
                (Store::at(folder.path().join("state")), Some(root.canonicalize().map_err(no_scratch)?))
            }
            None => (Store { disk: Arc::new(memory.clone()), root: "/state".into() }, None),
        };
        let (ground, rules, part): (Arc<dyn Ground>, _, _) = if drive.is_platform() {
            let rows = Rows::new(stock.sample.clone(), drive == Drive::Raising)?;
            (Arc::new(rows), &stock.sample.rules, stock.sample.part.as_str())
        } else {
            (
                Arc::new(Files::new(drive, releases, root, stock.texts.clone())?),
                &stock.folder_rules,
                layout::PART,
            )
        };
        Ok(Self { ground, store, memory, rules, part, movers, plan: None, hold: PATIENCE, _real: real })
    }

    /// Lets time pass until nothing is in flight.
    pub fn wait(&mut self) {
        self.ground.land_late_writes();
        self.hold = Duration::ZERO;
    }

    /// `undo` matters only to an undo.
    pub fn run(&mut self, Step { job, upsets }: &Step, undo: UndoTarget) -> Result<Ran> {
        let (mut faults, mut people, mut events) = (Vec::new(), Vec::new(), Vec::new());
        let (mut cap, mut dies_at, mut cut, mut unplug) = (None, None, None, None);
        for upset in upsets {
            match *upset {
                Upset::Fault(ref fault) => faults.push(fault),
                Upset::Cap(calls) => cap = Some(calls),
                Upset::Die(nth) => dies_at = Some(nth),
                Upset::PowerCut(nth) => (dies_at, cut) = (Some(nth), Some(nth)),
                Upset::Unplug(nth) => unplug = Some(nth),
                Upset::Event(event, nth) => events.push((event, nth)),
                Upset::Person(how, nth) => {
                    people.extend(self.movers.get(nth as usize - 1).map(|file| (file.clone(), how)))
                }
            }
        }
        let faults = Faults::new(faults);
        let process = Arc::new(Process { dies_at, plans: self.store.plans(), ..Process::default() });
        let meddled = self.meddle(people, (*job == Job::Tidy).then_some(&*process));

        let mut id = None;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
        let runtime = runtime.map_err(no_scratch)?;
        let approved = if *job == Job::Approved { runtime.block_on(self.approve())? } else { Vec::new() };
        let ending = runtime.block_on(async {
            let undoes = *job == Job::Undo;
            let weather = Weather { faults: &faults, process: process.clone(), unplug, events, undoes };
            let mut config = self.config(*job, weather);
            config.caps.calls = cap;
            let work = async {
                let call = self.call(*job, undo).map_err(|question| config.question = question);
                let run = Run::start(config).await.ok()?;
                id = Some(run.id.clone());
                Some(match call {
                    Ok(call) => run.call(call).await,
                    Err(()) => run.ask(Provider::Scripted).await,
                })
            };
            tokio::select! {
                biased;
                () = process.death.notified() => Ending::Silent,
                ended = tokio::time::timeout(PATIENCE, work) => match ended {
                    Ok(Some(report)) if !process.is_dead() => Ending::Reported(report.into()),
                    Ok(_) => Ending::Silent,
                    Err(_) => Ending::Hung,
                },
            }
        });
        drop(runtime);
        if let Some(seed) = cut {
            self.memory.power_cut(seed);
            self.ground.power_cut(seed);
        }

        let made = process.plan.lock().take();
        self.plan = made.clone().or(self.plan.take());
        Ok(Ran {
            id,
            job: *job,
            upsets: upsets.clone(),
            cap,
            approved,
            ending,
            plan: if job.applies() { self.plan.clone() } else { made },
            meddled: meddled.lock().drain(..).collect::<Result<_>>()?,
            observed: self.ground.observed(),
            state: self.ground.state(),
            operations: process.operations.load(Relaxed),
            lost_power: cut.is_some(),
        })
    }

    async fn approve(&self) -> Result<Vec<PlanId>> {
        let mut plans = Vec::new();
        for request in Ledger::read(&self.store)?.pending() {
            Ledger::decide(&self.store, &request.id, Decision::Approved, None).await?;
            plans.extend(request.subject.arguments["plan"].as_str().map(PlanId::from));
        }
        Ok(plans)
    }

    /// People act at once or, given a process that makes its own plan, just after it has.
    fn meddle(&self, people: Vec<(String, Meddling)>, planner: Option<&Process>) -> Meddled {
        let (ground, meddled) = (self.ground.clone(), Meddled::default());
        let noted = meddled.clone();
        let act = move || {
            let act =
                |(file, how): (String, _)| Some(ground.meddle(&file, how).transpose()?.map(|it| (file, it)));
            noted.lock().extend(people.into_iter().filter_map(act));
        };
        match planner {
            Some(process) => *process.once_planned.lock() = Some(Box::new(act)),
            None => act(),
        }
        meddled
    }

    fn config(&self, job: Job, weather: Weather) -> RunConfig {
        let mode = match job {
            _ if job.needs_approval() => Mode::Prompt,
            _ if job.writes() => Mode::WorkspaceWrite,
            _ => Mode::ReadOnly,
        };
        let policy = Policy::new(mode, Scope { folders: self.rules.incoming().to_vec(), ids: None });
        let disk = Tapped { inner: weather.faults.store(&self.store).disk, tap: weather.process.clone() };
        let store = Store { disk: Arc::new(disk), root: self.store.root.clone() };
        let kill_points = weather.faults.kill_points.clone();
        let target = self.ground.clone().target(weather);
        let mut config = RunConfig::new(&job.to_string(), target, policy, self.rules.clone(), store);
        (config.kill_points, config.uncertain_hold) = (kill_points, self.hold);
        config
    }

    /// The job as one call, or else as a question for the model.
    fn call(&self, job: Job, target: UndoTarget) -> Result<Call, String> {
        let file = || self.movers.first().cloned().unwrap_or_default();
        Ok(Call::Skill(match job {
            Job::Find => return Err(format!("Find the drawing for part {}.", self.part)),
            Job::Tidy => return Err("Tidy the incoming folder.".into()),
            Job::Apply | Job::Held | Job::Approved => {
                return Ok(Call::ApplyPlan(self.plan.as_ref().map_or("none".into(), Plan::id)));
            }
            Job::Undo => return Ok(Call::Undo { target, file: None, preview: false }),
            Job::Plan | Job::Rerun => Request::TIDY,
            Job::Release => layout::release(),
            Job::Duplicates => Request::FindDuplicates { folder_name: None },
            Job::Overview => Request::DriveOverview,
            Job::List => Request::ListFiles { folder: None, since: None, page: Paging::FIRST },
            Job::Access => Request::ExplainAccess { request: "payslips".into() },
            Job::Remove => Request::RemoveFile { file: file() },
            Job::Search => Request::SearchFiles {
                query: self.part.into(),
                folder: None,
                since: None,
                until: None,
                page: Paging::FIRST,
            },
            Job::Contents => Request::FileContents { file: file(), offset: None, limit: None },
        }))
    }
}

type Meddled = Arc<Mutex<Vec<Result<(String, Spot)>>>>;
