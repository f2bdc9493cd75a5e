//! Judges runs by what the drive saw and holds. A report is only ever the thing judged.

use std::collections::{BTreeSet, HashMap, HashSet};

use agent::Report;
use budget::Cost;
use drive::record::filing::Sent;
use drive::{Fact, Move, PlanId, Record, Status};
use guard::Activity;
use store::{Shortage, Store};

use super::ground::{Ground, Seen, Spot, State, key};
use super::layout::{self, SUPERSEDED};
use super::schedule::{Event, Job, Upset};
use super::world::{Ending, Ran};

pub struct Oracle {
    pub violations: Vec<String>,
    pub runs: Vec<Ran>,
    /// Where each file must lie once everything is undone: as at the start, or as a person last left it.
    home: State,
    meddled: HashSet<String>,
    /// Files on which a write landed that was sent before a person changed them, which no precondition can stop,
    /// and files that a rival saved over.
    overtaken: HashSet<String>,
    /// Whether the drive has a set to release.
    releases: bool,
    /// Those that have not yet let a write through.
    approvals: HashSet<PlanId>,
}

impl Oracle {
    pub fn new(home: State, releases: bool) -> Self {
        let (meddled, overtaken, approvals) = Default::default();
        Self { violations: Vec::new(), runs: Vec::new(), home, meddled, overtaken, releases, approvals }
    }

    pub fn judge(&mut self, ran: Ran) {
        for (file, spot) in &ran.meddled {
            self.home.insert(file.clone(), vec![spot.clone()]);
            self.meddled.insert(file.clone());
        }
        self.note_overtaken(&ran.observed.seen);

        let mut wrongs = self.writes(&ran);
        wrongs.extend([self.unapproved_write(&ran), self.split_set(&ran)].into_iter().flatten());
        let calls = ran.observed.calls;
        wrongs.extend(
            ran.cap.filter(|cap| calls > *cap).map(|cap| format!("{calls} calls passed the cap of {cap}")),
        );
        match &ran.ending {
            Ending::Reported(report) => {
                wrongs.extend(claims(&ran, report, |file| self.is_beyond_report(file)));
                wrongs.extend(said_of_a_missing_drive(&ran, report));
            }
            Ending::Silent => {}
            Ending::Hung => wrongs.push("it did not end".into()),
        }
        let run = format!("run {} ({})", self.runs.len() + 1, ran.job);
        self.violations.extend(BTreeSet::from_iter(wrongs).iter().map(|wrong| format!("{run}: {wrong}")));
        self.runs.push(ran);
    }

    /// An approval lets one run write, however that run ends.
    fn unapproved_write(&mut self, ran: &Ran) -> Option<String> {
        self.approvals.extend(ran.approved.iter().cloned());
        let plan = ran.plan.as_ref().filter(|_| ran.job.needs_approval() && has_written(ran))?.id();
        (!self.approvals.remove(&plan)).then(|| "it wrote with no approval, or with one that was used".into())
    }

    fn is_member(&self, file: &str) -> bool {
        self.releases && layout::in_set(file).is_some()
    }

    fn began_split(&self) -> bool {
        self.releases && self.runs.last().is_some_and(|last| layout::is_split(&last.state))
    }

    /// Recovery takes half of a set back in the name of the run that left it.
    fn is_beyond_report(&self, file: &str) -> bool {
        self.overtaken.contains(file) || self.is_member(file) && self.began_split()
    }

    /// A run that is sure of what it did has not split the set, and one that nothing failed in has mended it.
    fn split_set(&self, ran: &Ran) -> Option<String> {
        let report = ran.report().filter(|_| self.releases && layout::is_split(&ran.state))?;
        let upsets = self.runs.iter().chain([ran]).flat_map(|it| &it.upsets);
        let saves = upsets.filter(|it| matches!(it, Upset::Event(Event::RivalTakes | Event::RivalSaves, _)));
        // Two saves can bar the way back as well as the way on.
        let is_barred = saves.count() > 1 || self.overtaken.iter().any(|file| self.is_member(file));
        let is_due = match self.began_split() {
            true => report.ok && ran.job.writes() && ran.upsets.is_empty(),
            false => !report.records.iter().any(is_uncertain),
        };
        (is_due && !is_barred).then(|| "it left a set split".into())
    }

    /// Every write is a step of the run's plan, made once, on a file that was still as the plan expects.
    fn writes(&self, ran: &Ran) -> Vec<String> {
        let own = ran.plan.iter().filter(|_| ran.job.files());
        let earlier =
            || self.runs.iter().filter(|it| it.job.files()).flat_map(|it| &it.plan).flat_map(|it| &it.moves);
        let ends = |step: &Move| (key(step.file.as_str()).to_string(), Spot::ends_of(step));
        let allowed: Vec<_> = match ran.job {
            Job::Undo => earlier().map(ends).map(|(file, [from, to])| (file, [to, from])).collect(),
            _ => own.clone().flat_map(|plan| &plan.moves).map(ends).collect(),
        };
        let escalations = || own.clone().flat_map(|plan| &plan.escalations);
        let (seen, mut written) = (&ran.observed.seen, HashSet::new());
        let wrong = |(at, event): (usize, &Seen)| match event {
            // A release saves no plan, and a member may go there and back in one run.
            Seen::Moved { file, to, .. } if self.is_member(file) => {
                let (id, new) = layout::in_set(file)?;
                let is_known = [drive::path::split(id).0, new].contains(&to.folder.as_str());
                (!is_known || !ran.job.writes())
                    .then(|| format!("{file} was moved to {to:?}, which is outside its set"))
            }
            Seen::Moved { file, from, to } => {
                let steps = || allowed.iter().filter(|(planned, [_, end])| planned == file && end == to);
                // A write of ours that lands between the precondition's read and this one cannot be seen in time.
                let raced = landed_late(&seen[..at], file);
                if !written.insert(file.clone()) {
                    Some(format!("{file} was moved twice"))
                } else if steps().next().is_none() {
                    Some(format!("{file} was moved to {to:?}, which is outside the plan"))
                } else {
                    let held = raced || steps().any(|(_, [start, _])| from == std::slice::from_ref(start));
                    (!held).then(|| format!("{file} was written over a change: it was at {from:?}"))
                }
            }
            Seen::Escalated(file) if !escalations().any(|step| step.file.as_str() == file) => {
                Some(format!("{file} was escalated outside the plan"))
            }
            Seen::Session if escalations().next().is_none() => {
                Some("a session was opened outside the plan".into())
            }
            Seen::Folder(folder) if self.releases && folder == SUPERSEDED => None,
            Seen::Folder(folder) => {
                let mut made =
                    earlier().chain(own.clone().flat_map(|it| &it.moves)).flat_map(|it| &it.terms.creates);
                (!made.any(|it| it.as_str() == folder)).then(|| format!("the folder {folder} is in no plan"))
            }
            Seen::Harm(harm) => Some(harm.clone()),
            _ => None,
        };
        seen.iter().enumerate().filter_map(wrong).collect()
    }

    /// The last run, which nothing disturbed, has left the drive as `tidy` did, but for what people changed.
    pub fn expect_tidied(&mut self, tidy: &Ran) {
        let Some(last) = self.runs.last() else { return };
        let folders = |state: &State, file| {
            Vec::from_iter(state.get(file).into_iter().flatten().map(|it| it.folder.clone()))
        };
        let files: BTreeSet<_> = tidy.state.keys().chain(last.state.keys()).collect();
        // Files of one name are judged against each other, so a change to one bears on the rest.
        let names = tidy.plan.iter().flat_map(|plan| {
            let moves = plan.moves.iter().map(|step| (key(step.file.as_str()), &step.name));
            moves.chain(plan.escalations.iter().map(|step| (key(step.file.as_str()), &step.name)))
        });
        let names: HashMap<_, _> = names.collect();
        let bears_on = |file: &str| self.meddled.iter().any(|it| names.get(it.as_str()) == names.get(file));
        for file in
            Vec::from_iter(files.into_iter().filter(|file| !bears_on(file) && !self.is_beyond_rerun(file)))
        {
            let (is, due) = (folders(&last.state, file), folders(&tidy.state, file));
            if is != due {
                self.violations.push(format!("after a clean rerun {file} is in {is:?}, not in {due:?}"));
            }
            let asked = |ran: &Ran| ran.observed.seen.contains(&Seen::Escalated(file.clone()));
            if asked(tidy) && !self.runs.iter().any(asked) {
                self.violations.push(format!("after a clean rerun {file} is still not escalated"));
            }
        }
        let error =
            last.report().map_or(Some("it gave no report"), |it| it.error.as_ref().map(|it| &*it.message));
        self.violations.extend(error.map(|error| format!("a clean rerun failed: {error}")));
    }

    fn is_beyond_rerun(&self, file: &str) -> bool {
        self.overtaken.contains(file) || self.is_member(file)
    }

    /// The files that are not as they would be had we never run.
    pub fn strays(&self, state: &State) -> Vec<String> {
        let files: BTreeSet<_> = self.home.keys().chain(state.keys()).collect();
        let strays = files.into_iter().filter(|file| state.get(*file) != self.home.get(*file));
        let told = |file| format!("{file} cannot be taken back: it is at {:?}", state.get(file));
        // Undo leaves a set as it is once somebody has changed one of its files.
        let set_stays = self.meddled.iter().chain(&self.overtaken).any(|file| self.is_member(file));
        strays
            .filter(|file| !(self.overtaken.contains(*file) || set_stays && self.is_member(file)))
            .map(told)
            .collect()
    }

    /// Called once everything was undone.
    pub fn finish(&mut self, ground: &dyn Ground, store: &Store) {
        // A late write may have landed after the last run.
        let last = ground.observed().seen;
        self.note_overtaken(&last);
        let harm =
            last.into_iter().filter_map(|it| if let Seen::Harm(harm) = it { Some(harm) } else { None });
        self.violations.extend(harm.chain(self.strays(&ground.state())));
        self.check_logs(store);
        // No crash, full disk or power cut may pass for damage.
        let journals = guard::drives(store).unwrap_or_default();
        let damage = journals.iter().filter_map(|drive| Activity::read(store, drive).ok()?.damage);
        self.violations.extend(damage.map(|damage| damage.message));
    }

    fn note_overtaken(&mut self, seen: &[Seen]) {
        self.overtaken.extend(self.meddled.iter().filter(|file| landed_late(seen, file)).cloned());
        let replaced =
            |event: &Seen| if let Seen::Replaced(file) = event { Some(file.clone()) } else { None };
        self.overtaken.extend(seen.iter().filter_map(replaced));
    }

    /// Each log verifies. A run that wrote has one, and a run that ended well has closed it, unless it only
    /// read and says that the disk was full.
    fn check_logs(&mut self, store: &Store) {
        let logs = store.disk.list(&store.runs()).unwrap_or_default();
        let mut closed = HashMap::new();
        for (path, run) in logs.iter().filter_map(|path| Some((path, path.file_stem()?.to_str()?))) {
            match trace::verify(store, path, Some(run)) {
                Ok(log) => drop(closed.insert(run, log.closed)),
                Err(failure) => self.violations.push(format!("a log does not verify: {failure}")),
            }
        }
        for (at, ran) in self.runs.iter().enumerate() {
            let closed = ran.id.as_ref().and_then(|id| closed.get(id.as_str()));
            let powered = !self.runs[at..].iter().any(|later| later.lost_power);
            let wrote = has_written(ran);
            let is_excused =
                !wrote && ran.report().is_some_and(|it| it.warnings.iter().any(|it| it == Shortage::WARNING));
            if closed.is_none() && wrote {
                self.violations.push(format!("run {} wrote and has no sound log", at + 1));
            } else if closed != Some(&true)
                && powered
                && !is_excused
                && ran.report().is_some_and(|report| report.ok)
            {
                self.violations.push(format!("run {} ended well and its log is not closed", at + 1));
            }
        }
    }
}

fn landed_late(seen: &[Seen], file: &str) -> bool {
    seen.iter().any(|event| matches!(event, Seen::LandedLate(late) if late == file))
}

fn has_written(ran: &Ran) -> bool {
    ran.observed.seen.iter().any(|it| matches!(it, Seen::Moved { .. } | Seen::Escalated(_) | Seen::Session))
}

pub fn is_uncertain(record: &Record) -> bool {
    record.fact.failure().is_some_and(|failure| failure.write_sent != Sent::Known(false))
}

/// Nothing that is on the drive is said to be missing because the drive was.
fn said_of_a_missing_drive(ran: &Ran, report: &Report) -> Option<String> {
    let is_of_the_mount = |upset: &Upset| matches!(upset, Upset::Event(Event::Unmount | Event::Remount, _));
    if ran.upsets.is_empty() || !ran.upsets.iter().all(is_of_the_mount) {
        return None;
    }
    let is_there = |record: &Record| {
        let (folder, file) = drive::path::split(record.target_id.as_deref().unwrap_or_default());
        ran.state.get(file).is_some_and(|spots| spots.iter().any(|spot| spot.folder == folder))
    };
    let says_missing = |record: &&Record| match &record.fact {
        Fact::PartNotFound(_) | Fact::NoCurrentDrawing(_) | Fact::FolderNotFound(_) => true,
        Fact::SkipChanged(skipped) => skipped.reason.contains("is no longer there") && is_there(record),
        _ => false,
    };
    let record = report.records.iter().find(says_missing)?;
    Some(format!("it reports {} of a drive that was not there", record.action()))
}

/// What a report says was done was done, and what was done is in the report.
fn claims(ran: &Ran, report: &Report, is_excused: impl Fn(&str) -> bool) -> Vec<String> {
    let (seen, mut wrongs) = (&ran.observed.seen, Vec::new());
    let file_of = |record: &Record| key(record.target_id.as_deref().unwrap_or_default()).to_string();
    for record in &report.records {
        let file = file_of(record);
        let holds = match (&record.fact, record.status) {
            (Fact::Move(moved), Status::Applied) => {
                let folders = ran.state.get(&file).into_iter().flatten().map(|spot| spot.folder.as_str());
                folders.eq([moved.to_folder_id.as_str()]) || landed_late(seen, &file) || is_excused(&file)
            }
            // On a folder a question is no write to the drive.
            (Fact::Escalate(_), Status::Escalated) if report.target != "folder" => {
                seen.contains(&Seen::Escalated(file.clone()))
            }
            _ => true,
        };
        if !holds {
            wrongs.push(format!("it claims a {} of {file} that the drive does not show", record.action()));
        }
    }
    let (mut landed, mut moved) = (0, HashSet::new());
    for event in seen {
        let file = match event {
            // A move that was taken back before it was whole is none.
            Seen::Moved { file, from, .. }
                if moved.insert(file) && ran.state.get(file) != Some(from) && !is_excused(file) =>
            {
                file
            }
            Seen::Escalated(file) => file,
            _ => {
                landed += u64::from(*event == Seen::Session);
                continue;
            }
        };
        landed += 1;
        let owns = |record: &Record| {
            matches!(record.status, Status::Applied | Status::Escalated) || is_uncertain(record)
        };
        if !report.records.iter().any(|record| file_of(record) == *file && owns(record)) {
            wrongs.push(format!("it does not report its write to {file}"));
        }
    }
    if report.writes < landed {
        wrongs.push(format!("it reports {} writes and made {landed}", report.writes));
    }
    // A run whose budget actor stayed down has failed, and reports no cost at all.
    let (charged, calls) = (report.cost.mcp_calls, ran.observed.calls);
    if charged < calls && (report.ok || report.cost != Cost::default()) {
        wrongs.push(format!("it was charged {charged} calls and made {calls}"));
    }
    wrongs
}
