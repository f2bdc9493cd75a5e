//! Learning from the drive itself: which documents are read, and what is kept of each.

mod dates;
mod model;
pub(crate) mod naming;
mod shape;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use catalogue::Shown;
use drive::{Contents, File, FileId, Folder, Reader, text};
use rayon::prelude::*;
use supervision::Result;

pub(crate) use self::dates::{Dates, Day, Pick, Token, tokens};
pub(crate) use self::model::{Doubt, Example, Model, Paper, Verdict, has_years_of, is_dated, series_of};
pub(crate) use self::shape::Shape;
use crate::facts::Facts;

/// The most filed documents that are read as examples.
pub(crate) const MAX_EXAMPLES: usize = 3000;
/// The most filed scans that one run reads by OCR, which takes seconds for each.
pub(crate) const MAX_SCANS: usize = 200;
/// How many texts are in memory at once.
const TEXTS_AT_ONCE: usize = 512;
const SCAN_NOT_READ: &str = "it is a scan, and past the limit on scans read in one run";

/// What is kept of a text.
pub(crate) struct Reading {
    pub paper: Option<Paper>,
    pub shown: Shown,
    /// It has words that were passed over, such as a stamp or a cover.
    pub has_aside: bool,
}

impl Reading {
    pub fn new(text: &str) -> Self {
        Self::with(text, Paper::new)
    }

    /// Of an example, which is not looked at page by page.
    pub fn of_filed(text: &str) -> Self {
        Self::with(text, Paper::filed)
    }

    fn with(text: &str, paper: fn(&str) -> Option<Paper>) -> Self {
        let (has_aside, text) = (text.contains(text::ASIDE_ENDS), text::substance(text));
        Self { paper: paper(text), shown: Shown::in_text(text), has_aside }
    }
}

pub(crate) fn is_month(word: &str) -> bool {
    dates::months::lone_month(word).is_some()
}

/// What was kept of a file's text, or why it has none.
pub(crate) type Read<T = Reading> = std::result::Result<T, String>;

/// One answer per file, in order. Only the first `scans` of the scans among them are read, whatever is cached,
/// so that the answer does not depend on earlier runs.
pub(crate) async fn read<T: Send>(
    reader: &Reader,
    files: &[&File],
    mut scans: usize,
    keep: &(dyn Fn(&str) -> T + Sync),
) -> Result<Vec<Read<T>>> {
    let mut kept = Vec::with_capacity(files.len());
    for batch in files.chunks(TEXTS_AT_ONCE) {
        let ids: Arc<[FileId]> = batch.iter().map(|file| file.id.clone()).collect();
        let mut texts = reader.text_layers(ids.clone()).await?;
        texts.resize(batch.len(), None);
        let unread = ids.iter().zip(&texts).filter(|(_, text)| text.is_none());
        let unread: Arc<[FileId]> = unread.take(scans).map(|(id, _)| id.clone()).collect();
        scans -= unread.len();
        let mut seen =
            if unread.is_empty() { Vec::new() } else { reader.contents(unread).await? }.into_iter();
        let or_seen =
            |text: Option<Contents>| text.or_else(|| seen.next()).unwrap_or(Err(SCAN_NOT_READ.into()));
        let texts: Vec<_> = texts.into_iter().map(or_seen).collect();
        kept.par_extend(
            texts.par_iter().map(|text| text.as_deref().map(keep).map_err(|why| text::error(why))),
        );
    }
    Ok(kept)
}

/// Every folder's newest file, then every folder's second newest, and so on up to `limit`.
pub(crate) fn balanced<'a>(files: impl Iterator<Item = &'a File>, limit: usize) -> Vec<&'a File> {
    let age = |file: &'a File| (Reverse(file.disk.map(|disk| disk.modified)), &file.id);
    let mut folders = HashMap::<_, Vec<_>>::new();
    files.for_each(|file| folders.entry(&file.folder).or_default().push(file));
    let turns = |mut files: Vec<&'a File>| {
        files.sort_unstable_by_key(|&file| age(file));
        files.into_iter().take(limit).enumerate()
    };
    let mut turns: Vec<_> = folders.into_values().flat_map(turns).collect();
    let order = |&(turn, file): &(usize, &'a File)| (turn, age(file));
    if turns.len() > limit {
        turns.select_nth_unstable_by_key(limit, order);
        turns.truncate(limit);
    }
    turns.sort_unstable_by_key(order);
    turns.into_iter().map(|(_, file)| file).collect()
}

/// The folders whose documents are examples: the homes, and those for superseded files, which only make it ask.
pub(crate) fn teaching<'a>(facts: &Facts<'a>) -> HashMap<&'a str, &'a Folder> {
    let teaches = |folder: &&Folder| {
        facts.homes.contains_key(&folder.id)
            || !(facts.tree.is_home(folder)
                || facts.tree.is_incoming(folder.id.as_str())
                || facts.is_tidied(&folder.id))
    };
    facts.all_folders.iter().filter(teaches).map(|folder| (folder.id.as_str(), folder)).collect()
}

/// The filed documents to learn from. Our own unconfirmed moves are none of them.
pub(crate) fn examples<'a>(facts: &Facts<'a>) -> Vec<&'a File> {
    let folders = teaching(facts);
    let is_example = |file: &&File| {
        file.folder.as_ref().is_some_and(|folder| folders.contains_key(folder.as_str()))
            && !facts.is_unconfirmed(file)
    };
    balanced(facts.listing.files.iter().filter(is_example), MAX_EXAMPLES)
}
