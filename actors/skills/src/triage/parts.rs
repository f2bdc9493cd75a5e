//! What the filed drawings say of one that arrives.
//!
//! Invariant: a drawing that would change which revision is current never moves without a person.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use drive::{File, FileId, Folder, Signal, path, text};

use super::Facts;
use super::decide::{COMPARISON, Decision, Tier};
use super::evidence::Clue;
use super::formats::{self, Format, Layout};
use super::holds::DECISION;
use super::vote::Tally;
use crate::names::{self, Conventions, Drawing, Status};

pub(super) type Filed<'a> = (&'a File, Drawing);

/// How a drawing stands to the filed ones of its part.
#[derive(Default)]
pub(super) struct Standing<'f, 'a> {
    /// In use, at the same revision.
    pub fellows: Vec<&'f Filed<'a>>,
    /// In use, at a lower revision.
    pub older: Vec<&'f Filed<'a>>,
    /// Why it can be neither filed nor released.
    pub doubt: Option<String>,
}

impl<'f, 'a> Standing<'f, 'a> {
    pub fn of(new: &Drawing, filed: &'f [Filed<'a>], facts: &Facts) -> Self {
        let (mut standing, conventions) = (Self::default(), facts.rules.drawings());
        if new.status != Status::Live {
            standing.doubt = Some("Its name marks it as a draft or as out of use.".into());
        }
        if new.has_rival_revisions() {
            standing.doubt = Some("Its name and its folder give it more than one revision.".into());
        }
        let issued = filed.iter().filter(|(_, old)| old.status != Status::Draft);
        let own = issued.clone().filter(|(_, old)| old.same_part(new));
        let mut variants =
            issued.filter(|(file, old)| !old.same_part(new) && facts.voting_from(file).is_some());
        let is_known = own.clone().any(|(file, _)| !facts.is_unconfirmed(file));
        if let Some((file, _)) = variants.next().filter(|_| !is_known) {
            let id = text::error(file.id.as_str());
            standing.doubt = Some(format!("It may be the part that is filed as {id}, or a variant of it."));
        }
        for other @ (file, old) in own {
            let (id, ours, theirs) = (text::error(file.id.as_str()), &new.revision, &old.revision);
            let doubt = match (names::order(ours, theirs, conventions), old.status == Status::Live) {
                (Some(Ordering::Less), _) => {
                    format!("It is revision {ours}, older than revision {theirs} in {id}.")
                }
                (None, true) => format!("Its revision {ours} has no order with revision {theirs} in {id}."),
                (Some(Ordering::Equal), true) if new.same_issue(old) => {
                    format!("Revision {ours} is already filed in this format, as {id}.")
                }
                (Some(Ordering::Equal), false) => format!("Revision {ours} is already out of use: see {id}."),
                (Some(Ordering::Equal), true) => {
                    standing.fellows.push(other);
                    continue;
                }
                (Some(Ordering::Greater), true) => {
                    standing.older.push(other);
                    continue;
                }
                (Some(Ordering::Greater) | None, false) => continue,
            };
            standing.doubt.get_or_insert(doubt);
        }
        standing
    }
}

/// The one folder that `examples` suggest for `file`. Those of its own format decide, if there are any.
pub(super) fn home<'a>(
    file: &File,
    examples: &[&File],
    facts: &Facts<'a>,
    layout: &Layout<'a>,
) -> Option<&'a Folder> {
    let format = formats::of(&file.name);
    let has_own = examples.iter().any(|example| formats::of(&example.name) == format);
    let examples = examples.iter().filter(|example| !has_own || formats::of(&example.name) == format);
    let mut homes =
        examples.map(|example| layout.beside(facts.folders.of(example)?, formats::of(&example.name), format));
    let first = homes.next()??;
    homes.all(|other| other.is_some_and(|other| other.id == first.id)).then_some(first)
}

/// Whether the file would still be the same revision of the same part in `folder`, whose name may say otherwise.
pub(super) fn keeps_its_meaning(
    file: &File,
    drawing: &Drawing,
    folder: &Folder,
    conventions: &Conventions,
) -> bool {
    names::read(&path::join(&folder.id, path::split(file.id.as_str()).1), conventions).is_some_and(|there| {
        there.status == Status::Live && !there.has_rival_revisions() && there.same_issue(drawing)
    })
}

/// The first group of a code. A code of one group gives its shape, so that `1042` and `1043` vote together.
fn prefix(drawing: &Drawing) -> String {
    let code = drawing.code.to_uppercase();
    match code.split_once(['-', '_', ' ']) {
        Some((first, _)) => first.into(),
        None => code.replace(|c: char| c.is_ascii_digit(), "#"),
    }
}

pub(super) struct Parts<'a> {
    facts: &'a Facts<'a>,
    layout: Layout<'a>,
    arrived: HashMap<&'a FileId, Drawing>,
    /// The parts that arrive in more than one revision.
    mixed: HashSet<String>,
    /// By part, for those that arrived.
    filed: HashMap<String, Vec<Filed<'a>>>,
    /// By code prefix and format. A part has one vote in a folder, however many files.
    tallies: HashMap<String, HashMap<Format, Tally<'a>>>,
}

impl<'a> Parts<'a> {
    pub fn new(facts: &'a Facts<'a>, arrivals: &[&'a File]) -> Self {
        let conventions = facts.rules.drawings();
        let read =
            |file: &'a File| Some((file, names::read(file.disk.map(|_| file.id.as_str())?, conventions)?));
        let layout = Layout::new(&facts.tree, facts.homes.values().copied());
        let (arrived, mixed, filed, tallies) = Default::default();
        let mut parts = Self { facts, layout, arrived, mixed, filed, tallies };
        let mut first = HashMap::new();
        for (file, drawing) in arrivals.iter().filter_map(|&file| read(file)) {
            if !facts.is_dismissed(file) {
                let revision = first.entry(drawing.key()).or_insert_with(|| drawing.revision.clone());
                if names::order(revision, &drawing.revision, conventions) != Some(Ordering::Equal) {
                    parts.mixed.insert(drawing.key());
                }
            }
            parts.filed.entry(drawing.key()).or_default();
            parts.tallies.entry(prefix(&drawing)).or_default().entry(formats::of(&file.name)).or_default();
            parts.arrived.insert(&file.id, drawing);
        }
        if parts.arrived.is_empty() {
            return parts;
        }
        let mut voted = HashSet::new();
        for (file, drawing) in names::read_all(&facts.listing.files, conventions) {
            let folder = facts.voting_from(file).filter(|_| drawing.status == Status::Live);
            if let Some((folder, tallies)) = folder.zip(parts.tallies.get_mut(&prefix(&drawing))) {
                for (&format, tally) in tallies {
                    if let Some(to) = parts.layout.beside(folder, formats::of(&file.name), format)
                        && voted.insert((drawing.key(), format, &to.id))
                    {
                        tally.count(to, &file.id);
                    }
                }
            }
            if let Some(filed) = parts.filed.get_mut(&drawing.key())
                && !parts.arrived.contains_key(&file.id)
                && !facts.tree.is_incoming(file.id.as_str())
            {
                filed.push((file, drawing));
            }
        }
        parts
    }

    fn standing(&self, file: &File) -> Option<(&Drawing, &[Filed<'a>], Standing<'_, 'a>)> {
        let drawing = self.arrived.get(&file.id)?;
        let filed = self.filed.get(&drawing.key())?;
        Some((drawing, filed, Standing::of(drawing, filed, self.facts)))
    }

    /// For a drawing: its code prefix, and where other parts with that prefix are.
    pub fn vote(&self, file: &File) -> Option<(String, Option<&Tally<'a>>)> {
        let prefix = prefix(self.arrived.get(&file.id)?);
        let tally = self.tallies.get(&prefix).and_then(|tallies| tallies.get(&formats::of(&file.name)));
        Some((prefix, tally))
    }

    /// Where people keep this part: its files of the same revision, or else of the one before.
    pub fn fellows(&self, file: &File) -> Option<Clue<'a>> {
        let (_, _, standing) = self.standing(file)?;
        let near = if standing.fellows.is_empty() { standing.older } else { standing.fellows };
        let examples: Vec<_> = near
            .iter()
            .map(|(file, _)| *file)
            .filter(|file| self.facts.voting_from(file).is_some())
            .collect();
        let example = examples.first()?;
        let folder = home(file, &examples, self.facts, &self.layout);
        let guesses =
            examples.iter().filter(|_| folder.is_none()).filter_map(|file| self.facts.folders.of(file));
        let detail = format!("the same part is filed as {}", text::error(example.id.as_str()));
        Some(
            Clue { guesses: guesses.collect(), ..Clue::new(Signal::SamePart, detail, folder) }
                .citing(&example.id),
        )
    }

    pub fn hold_revision(&self, decision: &mut Decision<'a>) {
        let Some((new, filed, Standing { fellows, older, doubt })) = self.standing(decision.file) else {
            return;
        };
        let same_sheet =
            |(_, old): &&&Filed| new.sheet.zip(old.sheet).is_some_and(|(a, b)| a.number == b.number);
        let replaced = match fellows[..] {
            [] => older
                .first()
                .copied()
                .or(filed.iter().find(|(_, old)| old.status != Status::Draft && old.same_part(new))),
            _ if fellows.iter().any(|fellow| same_sheet(&fellow)) => None,
            _ => older.iter().find(same_sheet).copied(),
        };
        let mixed = self.mixed.contains(&new.key());
        let several = format!("Several revisions of {} arrived together.", text::name(&new.code));
        if let Some(doubt) = doubt {
            decision.hold(doubt, DECISION);
        } else if let Some((file, old)) = replaced {
            let (id, ours, theirs) = (text::error(file.id.as_str()), &new.revision, &old.revision);
            let why = format!("It is a new revision, {ours}, of a drawing that is filed at {theirs}: {id}.");
            decision.hold(if mixed { format!("{why} {several}") } else { why }, "a release decision");
            decision.release = true;
        } else if mixed {
            decision.hold(several, DECISION);
        } else if let Tier::Move(to) = decision.tier
            && self.facts.tree.is_home(to)
            && !keeps_its_meaning(decision.file, new, to, self.facts.rules.drawings())
        {
            let why = format!("In {} it would no longer read as revision {}.", to.place().name, new.revision);
            decision.hold(why, DECISION);
        }
    }

    /// Holds files that arrive together, differ, and claim one revision, sheet and format.
    pub fn hold_rivals(&self, decisions: &mut [Decision<'a>]) {
        let mut claims = HashMap::<_, Vec<(&File, &Drawing)>>::new();
        for decision in decisions.iter().filter(|one| one.copy.is_none() && one.tier != Tier::Leave) {
            if let Some(drawing) = self.arrived.get(&decision.file.id) {
                claims.entry(drawing.key()).or_default().push((decision.file, drawing));
            }
        }
        for decision in decisions.iter_mut().filter(|one| one.destination().is_some()) {
            let Some(drawing) = self.arrived.get(&decision.file.id) else { continue };
            let mut others = claims.get(&drawing.key()).into_iter().flatten();
            if let Some((rival, _)) = others.find(|(file, other)| {
                file.id != decision.file.id && other.same_issue(drawing) && other.same_part(drawing)
            }) {
                let why = format!("{} claims the same revision and format.", text::error(rival.id.as_str()));
                decision.hold(why, COMPARISON);
            }
        }
    }
}
