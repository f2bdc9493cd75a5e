//! Which schedules are played: every single fault in turn, and mixtures drawn from a seed.

use fastrand::Rng;
use platform::WRITE_TOOLS;
use platform::fake::{self, Mishap};
use strum::VariantArray;
use supervision::{Code, Error, KillPoint, Manner, Phase, Result};

use super::layout;
use super::play::Stage;
use super::schedule::{Drive, Event, Job, Meddling, Schedule, Step, Upset};
use crate::fault::{Area, Fault};

pub const SIMULATED: [Drive; 8] = [
    Drive::Platform,
    Drive::Raising,
    Drive::Folder,
    Drive::NoRename,
    Drive::NoLinks,
    Drive::Smb,
    Drive::Rclone,
    Drive::TwoDevices,
];
const RIVALS: [Event; 3] = [Event::RivalTakes, Event::RivalSaves, Event::RivalOpens];
/// More deaths in a row than one message survives.
const STORM: u64 = 6;
/// In milliseconds: within the same move, the same run, the next run, and after them all.
const DELAYS: [u32; 6] = [5, 30, 150, 400, 900, 100_000];

/// A job to disturb, and the jobs that lead up to it.
#[derive(Clone, Copy)]
struct Scenario {
    before: &'static [Job],
    job: Job,
}

const APPLY: Scenario = Scenario { before: &[Job::Plan], job: Job::Apply };
const UNDO: Scenario = Scenario { before: &[Job::Tidy], job: Job::Undo };
const RELEASE: Scenario = Scenario { before: &[], job: Job::Release };
const UNDO_RELEASE: Scenario = Scenario { before: &[Job::Release], job: Job::Undo };

impl Scenario {
    fn of(job: Job) -> Self {
        match job {
            Job::Apply => APPLY,
            Job::Undo => UNDO,
            Job::Held => Self { before: &[Job::Plan], job },
            Job::Approved => Self { before: &[Job::Plan, Job::Held], job },
            _ => Self { before: &[], job },
        }
    }

    /// Most drives differ only in how they take a write. Only a folder can be searched or take a release.
    fn all_on(drive: Drive) -> Vec<Self> {
        let all_but = |left_out: &[Job]| {
            Vec::from_iter(
                Job::VARIANTS.iter().filter(|job| !left_out.contains(job)).map(|job| Self::of(*job)),
            )
        };
        match drive {
            Drive::Platform => all_but(&[Job::Rerun, Job::Search, Job::Release]),
            Drive::Folder => [all_but(&[Job::Rerun]), vec![UNDO_RELEASE]].concat(),
            Drive::Raising => vec![APPLY],
            Drive::Smb | Drive::Rclone => vec![APPLY, UNDO, RELEASE, UNDO_RELEASE],
            Drive::NoRename | Drive::NoLinks | Drive::TwoDevices | Drive::Real => vec![APPLY, UNDO],
        }
    }

    fn releases(self) -> bool {
        self.job == Job::Release || self.before.contains(&Job::Release)
    }

    fn lead_up(self) -> Vec<Step> {
        self.before.iter().copied().map(Step::from).collect()
    }

    /// The job with these upsets, and then what would show the harm that they did.
    fn steps(self, upsets: Vec<Upset>) -> Vec<Step> {
        let sequel = match (self.job, &upsets[..]) {
            // The watcher's own retry meets the bare mount point.
            (job, [Upset::Event(Event::Unmount, _)]) if job.writes() => {
                vec![Step { job: Job::Tidy, upsets: vec![Upset::Event(Event::Unmount, 1)] }]
            }
            (Job::Apply, [Upset::Event(Event::RivalSaves, _)]) => vec![Job::Tidy.into()],
            (Job::Approved, _) => vec![Job::Undo.into(), Job::Held.into()],
            (Job::Release, [Upset::Die(_)]) => vec![Job::Release.into()],
            _ => Vec::new(),
        };
        [self.lead_up(), vec![Step { job: self.job, upsets }], sequel].concat()
    }
}

/// How far an undisturbed job goes, and so where a fault can strike it.
struct Extent {
    messages: Vec<(&'static str, u64)>,
    operations: u64,
    /// Those of the operations that are on a folder.
    on_drive: u64,
    calls: u64,
    movers: u64,
}

impl Extent {
    fn of(stage: &Stage, drive: Drive, scenario: Scenario) -> Result<Self> {
        let Scenario { before, job } = scenario;
        let played = stage.undisturbed(drive, &[before, &[job]].concat())?;
        let ran = played.runs.get(before.len()).filter(|_| played.did_its_job(before.len()));
        let (ran, report) = ran.and_then(|ran| Some((ran, ran.report()?))).ok_or_else(|| {
            let message = format!("Even undisturbed, {job} on the drive `{drive}` does not do its job.");
            Error::new(Code::WriteFailed, message, "Run `files-agent harness run all` to find the cause.")
        })?;
        let busy = report.actors.iter().filter(|(_, tally)| tally.messages > 0);
        let members = if scenario.releases() { layout::SET.len() } else { 0 };
        Ok(Self {
            messages: busy.map(|(actor, tally)| (*actor, tally.messages)).collect(),
            operations: ran.operations,
            on_drive: ran.observed.operations,
            calls: ran.observed.calls,
            movers: (stage.movers(drive)?.len() + members) as u64,
        })
    }
}

/// The mount is gone for this many operations from the nth.
fn blink(nth: u64, length: u64) -> Vec<Upset> {
    vec![Upset::Event(Event::Unmount, nth), Upset::Event(Event::Remount, nth + length)]
}

fn kill(actor: &str, nth: u64, phase: Phase, manner: Manner) -> Upset {
    Upset::Fault(Fault::Kill(KillPoint { manner, actor: actor.into(), nth, phase }))
}

/// Every single fault in turn. Of each long series, every `thin`th is kept.
pub fn exhaustive(stage: &Stage, drives: &[Drive], thin: usize) -> Result<Vec<Schedule>> {
    let mut schedules = Vec::new();
    for &drive in drives {
        for scenario in Scenario::all_on(drive) {
            let upsets = every_upset(scenario.job, &Extent::of(stage, drive, scenario)?, thin);
            schedules
                .extend(upsets.into_iter().map(|upsets| Schedule { drive, steps: scenario.steps(upsets) }));
        }
    }
    Ok(schedules)
}

/// Every actor's death at every message. In the jobs that write, also a dead process and a power cut at every
/// disk operation, every cap, a person at every file, and a rival and a lost mount at every step on a folder.
fn every_upset(job: Job, extent: &Extent, thin: usize) -> Vec<Vec<Upset>> {
    let (mut upsets, each) = (vec![Vec::new()], |last: u64| (1..=last).step_by(thin));
    for &(actor, messages) in &extent.messages {
        let ways = || Phase::VARIANTS.iter().flat_map(|it| Manner::VARIANTS.iter().map(move |by| (*it, *by)));
        let kills = (1..=messages).flat_map(|nth| ways().map(move |(phase, by)| kill(actor, nth, phase, by)));
        upsets.extend(kills.step_by(thin).map(|kill| vec![kill]));
    }
    if job.writes() {
        for upset in [Upset::Die, Upset::PowerCut] {
            upsets.extend(each(extent.operations + 1).map(|nth| vec![upset(nth)]));
        }
    }
    // Past its approval, a call is an apply like any other.
    let writes = job.writes() && !job.needs_approval();
    if writes {
        let forgetful = |cap: u64| kill("budget", cap / 3 + 1, Phase::After, Manner::Kill);
        upsets.extend((0..extent.calls).step_by(thin).map(|cap| vec![Upset::Cap(cap), forgetful(cap)]));
        for how in [Meddling::Moves, Meddling::Edits] {
            upsets.extend(each(extent.movers).map(|nth| vec![Upset::Person(how, nth)]));
        }
        for event in RIVALS {
            upsets.extend(each(extent.on_drive).map(|nth| vec![Upset::Event(event, nth)]));
        }
    }
    if writes || job == Job::Find {
        upsets.extend(
            each(extent.on_drive).flat_map(|nth| [vec![Upset::Event(Event::Unmount, nth)], blink(nth, 1)]),
        );
    }
    upsets
}

/// Draws a disturbed job on one of the drives, recoveries that are disturbed too, and perhaps a clean rerun.
pub fn seeded(stage: &Stage, random: &mut Rng, drives: &[Drive]) -> Result<Schedule> {
    let drive = pick(random, drives);
    let [find, tidy, approved] = [Job::Find, Job::Tidy, Job::Approved].map(Scenario::of);
    let firsts = [find, tidy, tidy, tidy, APPLY, APPLY, UNDO, UNDO, approved, RELEASE, RELEASE, UNDO_RELEASE];
    let first = pick(
        random,
        &Vec::from_iter(firsts.into_iter().filter(|it| !(it.releases() && drive.is_platform()))),
    );
    let sequels = match first.job {
        _ if first.releases() => [RELEASE, RELEASE, tidy, UNDO_RELEASE, UNDO_RELEASE],
        Job::Approved => [approved, Scenario::of(Job::Held), Scenario::of(Job::Held), UNDO, UNDO],
        _ => [first, first, tidy, APPLY, UNDO],
    };
    let (mut steps, mut scenario) = (first.lead_up(), first);
    let recoveries = if first.job == Job::Find { 0 } else { random.usize(..=2) };
    for _ in 0..=recoveries {
        let extent = Extent::of(stage, drive, scenario)?;
        let mut upsets = Vec::from_iter((0..random.usize(1..=5)).flat_map(|_| upset(random, drive, &extent)));
        if extent.on_drive > 0 && drive != Drive::Real {
            upsets.extend(events(random, extent.on_drive));
        }
        steps.push(Step { job: scenario.job, upsets });
        scenario = pick(random, &sequels);
    }
    // A tidy leaves alone what an undo brought back, so it would not end as the first one does.
    if first.job != Job::Find && steps.iter().all(|step| step.job != Job::Undo) && random.bool() {
        steps.push(Job::Rerun.into());
    }
    Ok(Schedule { drive, steps })
}

/// Up to two rivals, and at most one loss of the mount.
fn events(random: &mut Rng, operations: u64) -> Vec<Upset> {
    let (rivals, lost_at) = (pick(random, &[0, 0, 1, 2]), random.u64(1..=operations));
    let mut events = match random.u8(..8) {
        0 => vec![Upset::Event(Event::Unmount, lost_at)],
        1 => blink(lost_at, random.u64(1..=8)),
        _ => Vec::new(),
    };
    events.extend((0..rivals).map(|_| Upset::Event(pick(random, &RIVALS), random.u64(1..=operations))));
    events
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
