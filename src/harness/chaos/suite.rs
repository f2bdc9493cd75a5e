//! Which schedules are played: every single fault in turn, and mixtures drawn from a seed.

use fastrand::Rng;
use platform::WRITE_TOOLS;
use platform::fake::{self, Mishap};
use strum::VariantArray;
use supervision::{Code, Error, KillPoint, Manner, Phase, Result};

use super::play::Stage;
use super::schedule::{Drive, Job, Meddling, Schedule, Step, Upset};
use crate::harness::fault::{Area, Fault};

const SIMULATED: [Drive; 6] =
    [Drive::Platform, Drive::Raising, Drive::Folder, Drive::NoRename, Drive::NoLinks, Drive::TwoDevices];
/// More deaths in a row than one message survives.
const STORM: u64 = 6;
/// In milliseconds: within the same move, the same run, the next run, and after them all.
const DELAYS: [u32; 6] = [5, 30, 150, 400, 900, 100_000];

/// The jobs that lead up to `job`, and then it.
fn scenario(job: Job) -> Vec<Job> {
    match job {
        Job::Apply => vec![Job::Plan, job],
        Job::Undo => vec![Job::Tidy, job],
        _ => vec![job],
    }
}

/// How far an undisturbed job goes, and so where a fault can strike it.
struct Extent {
    messages: Vec<(&'static str, u64)>,
    operations: u64,
    calls: u64,
    movers: u64,
}

impl Extent {
    fn of(stage: &Stage, drive: Drive, job: Job) -> Result<Self> {
        let jobs = scenario(job);
        let (played, at) = (stage.undisturbed(drive, &jobs)?, jobs.len() - 1);
        // Where files have no safe way to move, holding them is the job.
        let sound = played.did_its_job(at) || drive == Drive::NoLinks;
        let ran = played.runs.get(at).filter(|_| sound);
        let (ran, report) = ran.and_then(|ran| Some((ran, ran.report()?))).ok_or_else(|| {
            let message = format!("Even undisturbed, {job} on the drive `{drive}` does not do its job.");
            Error::new(Code::WriteFailed, message, "Run `files-agent harness run all` to find the cause.")
        })?;
        let busy = report.actors.iter().filter(|(_, tally)| tally.messages > 0);
        Ok(Self {
            messages: busy.map(|(actor, tally)| (*actor, tally.messages)).collect(),
            operations: ran.operations,
            calls: ran.observed.calls,
            movers: stage.movers(drive)?.len() as u64,
        })
    }
}

fn kill(actor: &str, nth: u64, phase: Phase, manner: Manner) -> Upset {
    Upset::Fault(Fault::Kill(KillPoint { manner, actor: actor.into(), nth, phase }))
}

/// Every actor's death at every message. In the jobs that write, also a dead process and a power cut at every
/// disk operation, every cap, and a person at every file. Of each long series, every `thin`th is kept.
pub fn exhaustive(stage: &Stage, thin: usize) -> Result<Vec<Schedule>> {
    let mut schedules = Vec::new();
    for drive in SIMULATED {
        for &job in Job::VARIANTS.iter().filter(|job| **job != Job::Rerun) {
            let writes = job.files() || job == Job::Undo;
            // The other drives differ only in how they take a write, and only a folder can be searched.
            if !matches!(drive, Drive::Platform | Drive::Folder) && !matches!(job, Job::Apply | Job::Undo)
                || matches!((drive, job), (Drive::Raising, Job::Undo) | (Drive::Platform, Job::Search))
            {
                continue;
            }
            let extent = Extent::of(stage, drive, job)?;
            let mut upsets = vec![Vec::new()];
            for &(actor, messages) in &extent.messages {
                let ways = || {
                    Phase::VARIANTS.iter().flat_map(|it| Manner::VARIANTS.iter().map(move |by| (*it, *by)))
                };
                let kills =
                    (1..=messages).flat_map(|nth| ways().map(move |(phase, by)| kill(actor, nth, phase, by)));
                upsets.extend(kills.step_by(thin).map(|kill| vec![kill]));
            }
            if writes {
                for upset in [Upset::Die, Upset::PowerCut] {
                    upsets.extend((1..=extent.operations + 1).step_by(thin).map(|nth| vec![upset(nth)]));
                }
                let forgetful = |cap: u64| kill("budget", cap / 3 + 1, Phase::After, Manner::Kill);
                upsets
                    .extend((0..extent.calls).step_by(thin).map(|cap| vec![Upset::Cap(cap), forgetful(cap)]));
                for how in [Meddling::Moves, Meddling::Edits] {
                    upsets.extend((1..=extent.movers).step_by(thin).map(|nth| vec![Upset::Person(how, nth)]));
                }
            }
            schedules.extend(upsets.into_iter().map(|upsets| {
                let mut steps: Vec<_> = scenario(job).into_iter().map(Step::from).collect();
                steps.pop();
                steps.push(Step { job, upsets });
                Schedule { drive, steps }
            }));
        }
    }
    Ok(schedules)
}

/// Draws a disturbed job, recoveries that are disturbed too, and perhaps a clean rerun.
pub fn seeded(stage: &Stage, random: &mut Rng, real: bool) -> Result<Schedule> {
    let drive = if real { Drive::Real } else { pick(random, &SIMULATED) };
    let first = pick(
        random,
        &[Job::Tidy, Job::Tidy, Job::Tidy, Job::Apply, Job::Apply, Job::Undo, Job::Undo, Job::Find],
    );
    let mut steps: Vec<_> = scenario(first).into_iter().map(Step::from).collect();
    steps.pop();
    let recoveries = if first == Job::Find { 0 } else { random.usize(..=2) };
    let mut job = first;
    for _ in 0..=recoveries {
        let extent = Extent::of(stage, drive, job)?;
        let upsets = (0..random.usize(1..=5)).flat_map(|_| upset(random, drive, &extent)).collect();
        steps.push(Step { job, upsets });
        job = pick(random, &[first, first, Job::Tidy, Job::Apply, Job::Undo]);
    }
    // A tidy leaves alone what an undo brought back, so it would not end as the first one does.
    if first != Job::Find && steps.iter().all(|step| step.job != Job::Undo) && random.bool() {
        steps.push(Job::Rerun.into());
    }
    Ok(Schedule { drive, steps })
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn upset(random: &mut Rng, drive: Drive, extent: &Extent) -> Vec<Upset> {
    let operation = random.u64(1..=extent.operations + extent.operations / 8);
    let (actor, messages) = pick(random, &extent.messages);
    let (nth, phase) = (random.u64(1..=messages), pick(random, Phase::VARIANTS));
    let manner = pick(random, Manner::VARIANTS);
    vec![match random.u8(..if drive.is_platform() { 28 } else { 20 }) {
        0..7 => kill(actor, nth, phase, manner),
        7 => return (nth..nth + STORM).map(|nth| kill(actor, nth, phase, manner)).collect(),
        8 | 9 => Upset::Die(operation),
        10..13 if drive == Drive::Real => Upset::Die(operation),
        10..13 => Upset::PowerCut(operation),
        13 | 14 => Upset::Person(
            pick(random, &[Meddling::Moves, Meddling::Edits]),
            random.u64(1..=extent.movers.max(1)),
        ),
        15 | 16 => {
            let (area, most) =
                pick(random, &[(Area::Journal, 12), (Area::Log, extent.operations / 2), (Area::Plan, 2)]);
            Upset::Fault(Fault::Disk(area, random.u64(1..=most.max(1))))
        }
        17 if drive.is_platform() => Upset::Cap(random.u64(..=extent.calls)),
        18.. if drive.is_platform() => Upset::Fault(Fault::Platform(platform_fault(random, extent))),
        17 if drive != Drive::Real => Upset::Unplug(operation),
        _ => Upset::Fault(Fault::Disk(Area::Drive, operation)),
    }]
}

fn platform_fault(random: &mut Rng, extent: &Extent) -> fake::Fault {
    let (call, delay) = (random.u32(1..=extent.calls.max(1) as u32), pick(random, &DELAYS));
    let (late, lost) = (Mishap::LateWrite(delay), Mishap::LostReply);
    let mishaps = [Mishap::Http429, Mishap::Http5xx, Mishap::ErrorIn200, Mishap::CutOff, Mishap::Hang, lost];
    let mishap = if random.u8(..7) == 0 { Mishap::Slow(delay) } else { pick(random, &mishaps) };
    let (tool, nth, mishap) = match random.u8(..10) {
        0 => return fake::Fault::TokenExpiry(call),
        1 => (None, random.u32(1..=4), Mishap::RowBetweenPages),
        2..5 => (None, random.u32(1..=extent.movers as u32 * 2 + 1), late),
        5..7 => (Some(pick(random, &WRITE_TOOLS).into()), random.u32(1..=3), mishap),
        _ => (None, call, mishap),
    };
    fake::Fault::Call(fake::Target { tool, nth }, mishap)
}
