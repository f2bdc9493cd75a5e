//! What a watcher's tidy decides on: the files that are new to it, and those standing questions that bear on them.
//!
//! Invariant: a new file is decided as a whole tidy would decide it. One waiting file can hold another back only as a
//! format of the same drawing, a namesake, a copy, or another revision of its part, so those are taken up again.

use std::collections::{BTreeSet, HashSet};

use catalogue::{Blocks, Drawing};
use drive::{Compare, File, FileId, FolderId, Reader};
use supervision::Result;

use super::Triage;
use crate::facts::Facts;
use crate::issues::hear;
use crate::shared::folded_stem;

/// `files` less those of the `standing` that have nothing to do with the others.
pub(super) async fn worth_deciding<'a>(
    reader: &Reader,
    facts: &Facts<'a>,
    mut files: Vec<&'a File>,
    standing: &BTreeSet<FileId>,
) -> Result<Vec<&'a File>> {
    if standing.is_empty() {
        return Ok(files);
    }
    let (old, new): (Vec<&File>, Vec<&File>) = files.iter().partition(|file| standing.contains(&file.id));
    let mut wanted: HashSet<_> = new.iter().map(|file| file.id.clone()).collect();
    wanted.extend(copies(reader, &new, &old).await?);
    wanted.extend(kin(reader, facts, &new, &old).await?);
    let stems: HashSet<_> =
        files.iter().filter(|file| wanted.contains(&file.id)).map(|file| folded_stem(file)).collect();
    files.retain(|file| stems.contains(&folded_stem(file)));
    Ok(files)
}

async fn copies(reader: &Reader, new: &[&File], old: &[&File]) -> Result<Vec<FileId>> {
    let sizes: HashSet<_> = old.iter().map(|file| file.size).collect();
    let alike: Vec<_> =
        new.iter().filter(|file| sizes.contains(&file.size)).map(|file| file.id.clone()).collect();
    if alike.is_empty() {
        return Ok(alike);
    }
    Ok(reader.identical(Compare::WithDrive(alike.into())).await?.0.concat())
}

/// The old files that may show the same part as a new drawing.
async fn kin(reader: &Reader, facts: &Facts<'_>, new: &[&File], old: &[&File]) -> Result<Vec<FileId>> {
    let mut arrived = drawings(reader, facts, new).await?;
    arrived.retain(|one| one.revision().is_some() || one.is_vouched_for());
    if arrived.is_empty() {
        return Ok(Vec::new());
    }
    let numbers: HashSet<_> = arrived.iter().flat_map(numbers).collect();
    let is_kin = |one: &Drawing| self::numbers(one).any(|number| numbers.contains(number));
    Ok(drawings(reader, facts, old).await?.into_iter().filter(is_kin).map(|one| one.id).collect())
}

/// What its name and its title block each call the part, cut down to the longest number. Neighbours can change how
/// the rest of a name is read.
fn numbers(drawing: &Drawing) -> impl Iterator<Item = &str> {
    fn longest(code: &str) -> Option<&str> {
        let runs = code.split(|c: char| !c.is_ascii_digit()).map(|run| run.trim_start_matches('0'));
        runs.filter(|run| !run.is_empty()).min_by_key(|run| std::cmp::Reverse(run.len()))
    }
    let printed = drawing.title_block().and_then(|block| block.number.as_deref());
    [drawing.code.as_str()].into_iter().chain(printed).filter_map(longest).chain([drawing.key.as_str()])
}

async fn drawings(reader: &Reader, facts: &Facts<'_>, files: &[&File]) -> Result<Vec<Drawing>> {
    let mut blocks = Blocks::new();
    let is_a_sheet = |id: &&FileId| facts.may_show_a_block(id);
    hear(reader, files.iter().map(|file| &file.id).filter(is_a_sheet).collect(), false, &mut blocks).await?;
    Ok(files.iter().filter_map(|file| facts.drawing(&file.id, &blocks)).collect())
}

impl Triage<'_> {
    /// The folders that a file would go to, that a question suggests, or that hold a file which it cites.
    pub fn relies_on(&self) -> BTreeSet<FolderId> {
        let mut folders = BTreeSet::new();
        for decision in &self.decisions {
            let named = decision.clues.iter().flat_map(|clue| clue.folder.iter().chain(&clue.guesses));
            folders.extend(named.copied().chain(decision.destination()).map(|folder| folder.id.clone()));
            folders.extend(decision.copy.as_ref().and_then(|copy| copy.of.folder.clone()));
        }
        folders
    }
}
