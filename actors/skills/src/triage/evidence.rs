//! The signals that say where a file belongs. The drive is walked once, for the vote; a file then costs only
//! look-ups.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use drive::{Evidence, File, FileId, Folder, FolderId, NOTE_MARK, Signal, text};
use supervision::Result;

use super::Facts;
use crate::lookup::{filled, is_superseded, is_word_char, normal, row};
use crate::revision::code_prefix;
use crate::rules::{Kind, Kinds};

/// One stray file must not set an example.
const MIN_VOTERS: usize = 2;
const BELONGS: &str = "belongs in ";

/// A signal, and the folder that it points to.
pub(super) struct Clue<'a> {
    pub signal: Signal,
    /// Completes "We know that …".
    pub detail: String,
    pub folder: Option<&'a Folder>,
    pub source: Option<String>,
}

impl<'a> Clue<'a> {
    pub fn new(signal: Signal, detail: impl Into<String>, folder: Option<&'a Folder>) -> Self {
        Self { signal, detail: detail.into(), folder, source: None }
    }

    pub fn citing(self, source: impl ToString) -> Self {
        Self { source: Some(text::label(&source.to_string())), ..self }
    }

    pub fn evidence(&self) -> Evidence {
        Evidence {
            signal: self.signal,
            detail: self.detail.clone(),
            points_to: self.folder.map(|folder| folder.id.to_string()),
            source_id: self.source.clone(),
        }
    }
}

/// Files that vote together.
#[derive(PartialEq, Eq, Hash)]
enum Family<'a> {
    Kind(&'a str),
    CodePrefix(String),
}

#[derive(Clone, Copy)]
struct Votes<'a> {
    folder: &'a Folder,
    count: usize,
    example: &'a FileId,
}

pub(super) struct Witness<'a> {
    facts: &'a Facts<'a>,
    kinds: Kinds<'a>,
    winners: HashMap<Family<'a>, Votes<'a>>,
}

impl<'a> Witness<'a> {
    pub fn new(facts: &'a Facts<'a>, tidied: &Folder) -> Result<Self> {
        let kinds = facts.rules.kinds()?;
        // Nothing is filed into an incoming folder, so what waits in one is no example.
        let incoming = facts.rules.incoming().iter().filter_map(|name| facts.folders.named(name));
        let silent: HashSet<_> = incoming.chain([tidied]).map(|folder| &folder.id).collect();
        let is_home =
            |folder: &&Folder| !folder.archived && !is_superseded(folder) && !silent.contains(&folder.id);

        let mut ballots = HashMap::<Family, HashMap<&FolderId, Votes>>::new();
        for file in facts.files.iter().filter(|file| may_vote(file, facts.seat)) {
            let Some(folder) = facts.folders.of(file).filter(is_home) else { continue };
            let kind = kinds.of(&file.name).map(|kind| Family::Kind(&kind.name));
            for family in kind.into_iter().chain(code_prefix(&file.name).map(Family::CodePrefix)) {
                let first = Votes { folder, count: 0, example: &file.id };
                ballots.entry(family).or_default().entry(&folder.id).or_insert(first).count += 1;
            }
        }
        let winners =
            ballots.into_iter().filter_map(|(family, votes)| Some((family, winner(&votes)?))).collect();
        Ok(Self { facts, kinds, winners })
    }

    pub fn clues(&self, file: &File) -> Vec<Clue<'a>> {
        let row = row(file);
        let kind = self.kinds.of(&file.name);
        let mut clues = kind.map(|kind| self.by_name(file, kind)).unwrap_or_default();
        if let (Some("Item"), Some(part)) = (row.entity_type.as_deref(), filled(&row.entity_id)) {
            let by_name = clues.first().filter(|_| kind.is_some_and(Kind::is_drawing));
            let folder = by_name.and_then(|clue| clue.folder);
            clues.push(Clue::new(Signal::LinkedRecord, "it is linked to a part", folder).citing(part));
        }
        if let Some(folder) = self.described(&row.description) {
            let detail = format!("its description names {}", text::name(&folder.name));
            clues.push(Clue::new(Signal::Description, detail, Some(folder)));
        }
        if row.party.is_some() || filled(&row.from_email).is_some() {
            clues.push(Clue::new(Signal::Sender, "its sender is known", None));
        }
        clues
    }

    /// The name's own clue, then the vote's.
    fn by_name(&self, file: &File, kind: &'a Kind) -> Vec<Clue<'a>> {
        let (usual, family) = match code_prefix(&file.name).filter(|_| kind.is_drawing()) {
            Some(prefix) => (self.facts.rules.drawing_folder(&prefix), Family::CodePrefix(prefix)),
            None => (None, Family::Kind(&kind.name)),
        };
        let votes = self.winners.get(&family);
        let usual = || self.facts.folders.named(usual.or(kind.folder.as_deref())?);
        let detail = format!("its name fits the {} pattern", text::name(&kind.name).replace('_', " "));
        let pattern =
            Clue::new(Signal::FilenamePattern, detail, votes.map(|votes| votes.folder).or_else(usual));
        let similar = votes.map(|votes| {
            let detail = format!("{} files like it are in {}", votes.count, text::name(&votes.folder.name));
            Clue::new(Signal::SimilarFileInFolder, detail, Some(votes.folder)).citing(votes.example)
        });
        [pattern].into_iter().chain(similar).collect()
    }

    /// The folder with the longest name that follows "belongs in".
    fn described(&self, description: &str) -> Option<&'a Folder> {
        let folders = &self.facts.folders;
        let description = normal(description);
        let rests = description.match_indices(BELONGS).map(|(at, _)| &description[at + BELONGS.len()..]);
        let starts = rests.flat_map(|rest| [Some(rest), rest.strip_prefix("the ")]).flatten();
        let names = starts.flat_map(|rest| {
            let ends = rest.char_indices().chain([(rest.len(), ' ')]);
            let ends = ends.take_while(|(end, _)| *end <= folders.longest_name);
            ends.filter(|(_, next)| !is_word_char(*next)).map(|(end, _)| rest[..end].trim_end())
        });
        let named = names.filter_map(|name| Some((name.chars().count(), folders.named(name)?)));
        // Among equals the drive's list decides. Its folders lie in one slice, so their addresses are its order.
        named
            .min_by_key(|&(length, folder)| (Reverse(length), std::ptr::from_ref(folder)))
            .map(|named| named.1)
    }
}

/// Our own filing is no evidence, or one mistake would breed more. It counts once somebody else edits the row.
fn may_vote(file: &File, seat: Option<&str>) -> bool {
    let row = row(file);
    let edited_by_another = row.updated_by.as_deref().zip(seat).is_some_and(|(editor, seat)| editor != seat);
    !row.trashed && !row.withheld && (edited_by_another || !row.description.contains(NOTE_MARK))
}

fn winner<'a>(votes: &HashMap<&FolderId, Votes<'a>>) -> Option<Votes<'a>> {
    let top = votes.values().max_by_key(|votes| votes.count)?;
    let alone = votes.values().filter(|votes| votes.count == top.count).count() == 1;
    (alone && top.count >= MIN_VOTERS).then_some(*top)
}
