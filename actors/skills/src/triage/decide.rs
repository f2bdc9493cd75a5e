//! From a file's clues to what becomes of it.
//!
//! Invariant: a file moves only if its signals agree on one folder and reach the threshold. Every later rule
//! can hold a file back; none can move one.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use drive::{File, Folder, NOTE_MARK, Signal, text};

use super::evidence::Clue;
use crate::Rules;
use crate::duplicates::Group;
use crate::lookup::{Folders, is_superseded, row};

/// How many files of the same name a question lists.
const MAX_NAMESAKES: usize = 5;
const COMPARISON: &str = "a person's comparison of the files";

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Tier<'a> {
    #[strum(to_string = "move")]
    Move(&'a Folder),
    Escalate,
    Conflict,
    Refuse,
    Leave,
}

pub(super) struct Decision<'a> {
    pub file: &'a File,
    pub clues: Vec<Clue<'a>>,
    pub tier: Tier<'a>,
    pub score: u32,
    /// A sentence or two for a person.
    pub why: String,
    pub missing: Vec<&'static str>,
    pub copy: Option<PossibleCopy<'a>>,
    /// Why this run may not touch the file.
    pub excluded: Option<String>,
}

pub(super) struct PossibleCopy<'a> {
    pub of: &'a File,
    pub basis: String,
    /// The other files, so exactly that a person can find them.
    pub others: String,
}

/// Whether a signal can place a file by itself. Anyone can write a description, and a sender names no folder.
fn places(clue: &&Clue) -> bool {
    !matches!(clue.signal, Signal::Description | Signal::Sender)
}

fn sentence<'a>(clues: impl IntoIterator<Item = &'a Clue<'a>>) -> String {
    clues.into_iter().map(|clue| clue.detail.as_str()).collect::<Vec<_>>().join("; ")
}

impl<'a> Decision<'a> {
    pub fn weigh(file: &'a File, here: &Folder, clues: Vec<Clue<'a>>, rules: &Rules) -> Self {
        let placed = clues.iter().filter(places).find_map(|clue| clue.folder);
        let elsewhere = |clue: &Clue| clue.folder.zip(placed).is_some_and(|(a, b)| a.id != b.id);
        let counts = |clue: &&Clue| clue.folder.is_some() || clue.signal == Signal::Sender;
        let score: u32 = clues.iter().filter(counts).map(|clue| rules.weight(clue.signal)).sum();
        let leave = |why: &str| (Tier::Leave, 0, why.into(), vec![]);
        let (tier, score, why, missing) = match placed {
            _ if row(file).trashed => leave("It is in the trash."),
            _ if row(file).archived => leave("It is archived."),
            _ if is_superseded(here) => leave("It is superseded, and only a person puts it back in use."),
            Some(folder) if clues.iter().any(elsewhere) => {
                let (against, agree): (Vec<_>, Vec<_>) =
                    clues.iter().filter(|clue| clue.folder.is_some()).partition(|clue| elsewhere(clue));
                let (name, agree, against) = (text::name(&folder.name), sentence(agree), sentence(against));
                let why =
                    format!("The evidence is in conflict: it points to {name} ({agree}), but {against}.");
                (Tier::Conflict, 0, why, vec!["evidence that agrees"])
            }
            None if clues.is_empty() => (
                Tier::Refuse,
                0,
                "Nothing says what it is or who sent it.".into(),
                vec!["file contents", "sender"],
            ),
            None => {
                let why = format!("Nothing firm points to a folder, though {}.", sentence(&clues));
                (Tier::Escalate, 0, why, vec!["document type", "folder"])
            }
            Some(folder) if folder.id == here.id => leave("It is already where it belongs."),
            Some(folder) if score >= rules.threshold() => {
                let why = format!("Score {score}: {}.", sentence(clues.iter().filter(counts)));
                (Tier::Move(folder), score, why, vec![])
            }
            Some(folder) => {
                let (name, needed) = (text::name(&folder.name), rules.threshold());
                let why =
                    format!("Perhaps {name}: {}. It scores {score} and needs {needed}.", sentence(&clues));
                (Tier::Escalate, score, why, vec!["stronger evidence"])
            }
        };
        Self { file, clues, tier, score, why, missing, copy: None, excluded: None }
    }

    /// Where this run would move the file.
    pub fn destination(&self) -> Option<&'a Folder> {
        if let (Tier::Move(folder), None) = (self.tier, &self.excluded) { Some(folder) } else { None }
    }

    fn hold(&mut self, why: String, missing: &'static str) {
        (self.tier, self.why, self.missing) = (Tier::Escalate, why, vec![missing]);
    }

    fn hold_as_copy(&mut self, signal: Signal, why: String, copy: PossibleCopy<'a>) {
        self.clues.push(Clue::new(signal, copy.basis.clone(), None).citing(&copy.of.id));
        self.hold(why, COMPARISON);
        self.copy = Some(copy);
    }

    /// A copy never moves, however good its own evidence: filing it would make it look like the record.
    pub fn hold_duplicate(&mut self, Group { original, basis, .. }: &Group<'a>, folders: &Folders) {
        let (name, folder) = (text::name(&original.name), folders.name_of(original));
        let others = format!("The other file is {name} ({}) in {folder}.", original.id);
        let copy = PossibleCopy { of: original, basis: basis.to_string(), others };
        self.hold_as_copy(basis.signal(), format!("It is a possible duplicate of {name} in {folder}."), copy);
        self.score = 0;
    }

    /// A note means that we filed it before and somebody brought it back. No file gets a second note.
    pub fn hold_if_returned(&mut self) {
        if let Tier::Move(folder) = self.tier
            && row(self.file).description.contains(NOTE_MARK)
        {
            let name = text::name(&folder.name);
            let why =
                format!("It looks like a file for {name}, but it was filed once and somebody moved it here.");
            self.hold(why, "a person's decision");
        }
    }
}

/// Lets no two files of one name end up in one folder: at most the best-evidenced of them goes.
pub(super) fn hold_namesakes<'a>(decisions: &mut [Decision<'a>], files: &'a [File]) {
    let mut contests = HashMap::<_, (&Folder, Vec<&mut Decision>, Vec<&File>)>::new();
    for decision in decisions {
        let Some(folder) = decision.destination() else { continue };
        let key = (&folder.id, text::fold(&decision.file.name));
        contests.entry(key).or_insert((folder, Vec::new(), Vec::new())).1.push(decision);
    }
    let destinations: HashSet<_> = contests.keys().map(|(id, _)| *id).collect();
    for file in files.iter().filter(|file| !row(file).trashed) {
        if let Some(id) = file.folder.as_ref().filter(|id| destinations.contains(id))
            && let Some((_, _, residents)) = contests.get_mut(&(id, text::fold(&file.name)))
        {
            residents.push(file);
        }
    }
    for (folder, mut rivals, mut namesakes) in contests.into_values() {
        rivals.sort_by_key(|rival| Reverse(rival.score));
        let folder = text::name(&folder.name);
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
            rival.hold_as_copy(Signal::PossibleCopy, format!("{why} It is a possible duplicate."), copy);
        }
    }
}

fn id_and_size(file: &File) -> String {
    let size = file.size.map_or("size unknown".into(), |size| format!("{size} bytes"));
    format!("{} ({size})", file.id)
}
