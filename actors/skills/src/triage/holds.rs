//! What keeps a file back whatever its evidence.
//!
//! Invariant: a file that is held for the sake of another stays held once that other has moved. So a run that
//! was cut short and run again ends as an undisturbed one does.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use drive::{File, FileId, Folder, NOTE_MARK, Signal, path, text};

use super::decide::{COMPARISON, DECISION, Decision, PossibleCopy, Tier};
use crate::copies::{Basis, resolve, seniority};
use crate::facts::Facts;
use crate::shared::{folded_stem, row};

/// How many files of the same name a question lists.
const MAX_NAMESAKES: usize = 5;

impl<'a> Decision<'a> {
    pub fn hold_if_closed(&mut self, Facts { tree, .. }: &Facts) {
        let Tier::Move(folder) = self.tier else { return };
        let name = folder.place().name;
        if let Some(closed) = tree.closed(folder) {
            self.hold(
                format!("It looks like a file for {name}, which {closed}: only a person files there."),
                DECISION,
            );
        } else if tree.is_unreadable(folder.id.as_str()) {
            self.settle(Tier::Wait, format!("It waits because its folder, {name}, could not be read."));
        } else if tree.is_taken(&path::join(&folder.id, path::split(self.file.id.as_str()).1)) {
            self.hold(format!("{name} already has a folder or a link of this name."), COMPARISON);
        }
    }

    /// A folder below the one that the user named will do, as its year does for "Invoices".
    pub fn is_bound_for(&self, named: &str, facts: &Facts) -> bool {
        let Tier::Move(folder) = self.tier else { return false };
        let above = std::iter::successors(Some(folder), |below| facts.folders.get(below.parent.as_ref()?));
        let (meant, named) = (facts.folder(named).map(|meant| &meant.id), text::fold(named));
        let is_named = |one: &Folder| {
            Some(&one.id) == meant || [&one.name, one.id.as_str()].map(text::fold).contains(&named)
        };
        // Rows can make a loop of parents.
        above.take(facts.all_folders.len() + 1).any(is_named)
    }

    pub fn hold_unless_bound_for(&mut self, named: &str, facts: &Facts) {
        if let (Tier::Move(folder), false) = (self.tier, self.is_bound_for(named, facts)) {
            let (name, named) = (folder.place().name, text::name(named));
            self.hold(format!("It looks like a file for {name}, but the request names {named}."), DECISION);
        }
    }

    /// Our note, or the journal, says that we filed it before and somebody brought it back.
    pub fn hold_if_returned(&mut self, facts: &Facts) {
        let Tier::Move(folder) = self.tier else { return };
        let mut earlier = facts.context.past.filings.moved_from.get(&self.file.id).into_iter().flatten();
        if row(self.file).description.contains(NOTE_MARK)
            || earlier.any(|(_, stamp)| *stamp == self.file.stamp())
        {
            let name = folder.place().name;
            let why = format!("It looks like a file for {name}, but it was filed once and then moved back.");
            self.hold(why, DECISION);
        }
    }

    fn hold_identical(&mut self, of: &'a File, which: &str) {
        let mut why = format!("It is a byte-identical copy of {}, {which}.", text::error(of.id.as_str()));
        if self.release {
            why = format!("{} {why}", self.why);
        }
        let copy = PossibleCopy { of, basis: Basis::Bytes.to_string(), others: String::new() };
        self.hold_as_copy(Signal::IdenticalBytes, why, copy);
        self.is_safer_left = true;
    }
}

/// Files no second copy: none of what is filed, and one of several that arrive together.
pub(super) fn hold_identical<'a>(decisions: &mut [Decision<'a>], groups: &[Vec<FileId>], facts: &Facts<'a>) {
    let mut arrivals: HashMap<_, _> =
        decisions.iter_mut().map(|decision| (&decision.file.id, decision)).collect();
    for group in resolve(groups, &facts.listing.files) {
        let (mut twins, mut filed) = (Vec::new(), Vec::new());
        for file in group {
            match arrivals.remove(&file.id) {
                Some(decision) => twins.push(decision),
                None if facts.tree.is_incoming(file.id.as_str()) => {}
                None => filed.push(file),
            }
        }
        let moving = twins.iter().filter(|twin| twin.destination().is_some()).map(|twin| twin.file);
        let filed = filed.into_iter().min_by_key(|file| seniority(file)).map(|file| (file, "which is filed"));
        let first = moving.min_by_key(|file| seniority(file)).map(|file| (file, "which arrived with it"));
        let Some((keeper, which)) = filed.or(first) else { continue };
        for twin in twins.into_iter().filter(|twin| twin.file.id != keeper.id && !twin.is_settled()) {
            twin.hold_identical(keeper, which);
        }
    }
}

/// The formats of one drawing move together or stay together.
pub(super) fn hold_sets(decisions: &mut [Decision], is_drawing: impl Fn(&Decision) -> bool) {
    let mut stems = HashMap::<_, (u32, Vec<&mut Decision>)>::new();
    for (number, decision) in (1..).zip(decisions) {
        let stem = folded_stem(decision.file);
        stems.entry((&decision.here.id, stem)).or_insert((number, Vec::new())).1.push(decision);
    }
    for (number, set) in stems.into_values().filter(|(_, set)| set.len() > 1) {
        if !set.iter().any(|member| is_drawing(member)) {
            continue;
        }
        let staying = set.iter().filter(|member| member.destination().is_none());
        let blocker = staying.min_by_key(|member| member.tier == Tier::Leave);
        let blocker = blocker.map(|member| (text::label(&member.file.name), member.tier == Tier::Leave));
        for member in set.into_iter().filter(|member| member.destination().is_some()) {
            match &blocker {
                None => member.set = Some(number),
                Some((name, true)) => {
                    member.hold(format!("It belongs with {name}, which stays here."), DECISION)
                }
                Some((name, false)) => member.settle(
                    Tier::Wait,
                    format!(
                        "It waits because {name} cannot move yet, and the formats of a drawing move together."
                    ),
                ),
            }
        }
    }
}

/// Lets no two files of one name end up in one folder: at most the best-evidenced of them goes.
pub(super) fn hold_namesakes<'a>(decisions: &mut [Decision<'a>], facts: &Facts<'a>) {
    let mut contests = HashMap::<_, (&Folder, Vec<&mut Decision>, Vec<&File>)>::new();
    for decision in decisions {
        let Some(folder) = decision.destination() else { continue };
        let key = (&folder.id, text::fold(decision.name()));
        contests.entry(key).or_insert((folder, Vec::new(), Vec::new())).1.push(decision);
    }
    let destinations: HashSet<_> = contests.keys().map(|(id, _)| *id).collect();
    for file in facts.listing.files.iter().filter(|file| !row(file).trashed) {
        if let Some(id) = file.folder.as_ref().filter(|id| destinations.contains(id))
            && let Some((_, _, residents)) = contests.get_mut(&(id, text::fold(&file.name)))
        {
            residents.push(file);
        }
    }
    for (folder, mut rivals, mut namesakes) in contests.into_values() {
        rivals.sort_by_key(|rival| Reverse(rival.score));
        let folder = folder.place().name;
        let (winners, why) = match &rivals[..] {
            _ if !namesakes.is_empty() => (0, format!("{folder} already has a file of this name.")),
            [a, b, ..] if a.score == b.score => {
                (0, format!("Other files of this name fit {folder} as well."))
            }
            _ => (1, format!("Another file of this name has stronger evidence for {folder}.")),
        };
        namesakes.extend(rivals.iter().map(|rival| rival.file));
        namesakes.sort_by_key(|file| Reverse(file.size));
        for rival in rivals.into_iter().skip(winners) {
            let others = namesakes.iter().filter(|other| other.id != rival.file.id);
            let Some(&of) = others.clone().next() else { continue };
            let listed: Vec<_> = others.take(MAX_NAMESAKES).map(|other| id_and_size(other)).collect();
            let count = text::count(namesakes.len() - 1, "other file");
            let others = format!("It shares its name with {count}, largest first: {}.", listed.join(", "));
            let copy = PossibleCopy { of, basis: "same filename in the destination".into(), others };
            // Where there are bytes, a true copy is already held.
            let verdict =
                if facts.profile.is_folder() { "Their bytes differ" } else { "It is a possible duplicate" };
            rival.hold_as_copy(Signal::PossibleCopy, format!("{why} {verdict}."), copy);
        }
    }
}

fn id_and_size(file: &File) -> String {
    let size = file.size.map_or("size unknown".into(), |size| format!("{size} bytes"));
    format!("{} ({size})", file.id)
}
