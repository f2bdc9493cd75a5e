//! Whether the files with one code are all of one part: by their folders, their titles and their variants.

use std::collections::BTreeMap;

use drive::path;

use super::decide::{Copies, Verdict, shown};
use super::name::Name;
use super::path::{Drawing, folders};
use super::vocabulary::{DRAWINGS, OWNERS, STAGES};
use super::words::{self, Word};

const ONE_OWNER: &str = "If they are two parts, point --root at one owner's folder or give each its own code. \
                         If they are one, move the earlier file to a superseded folder.";
const VARIANT: &str = "Ask for the whole code, with its hand or suffix.";

pub(super) fn check(
    top: &[&Drawing],
    lower: &[&Drawing],
    retired: &[&Drawing],
    copies: &Copies,
    verdict: &mut Verdict,
) {
    let Some(first) = top.first() else { return };
    let live = || top.iter().chain(lower);
    let lacks =
        |drawing: &Drawing, word: &String| !drawing.variant.contains(word) && !drawing.title.contains(word);
    let mut variants = top.iter().filter(|drawing| !drawing.variant.is_empty());
    let other_variant = variants.find_map(|drawing| {
        Some((drawing, live().find(|other| drawing.variant.iter().any(|word| lacks(other, word)))?))
    });
    let other_title = || lower.iter().find(|old| top.iter().all(|drawing| titles_differ(drawing, old)));
    let (a, b, why, remedy) = if let Some((a, b)) = other_variant {
        (*a, *b, "may be different variants of the part", VARIANT)
    } else if let Some((a, b)) = two_owners(top, lower.iter().chain(retired).copied(), copies) {
        (a, b, "lie in folders that may belong to different owners of the code", ONE_OWNER)
    } else if let Some(old) = other_title() {
        (*first, *old, "have different titles, and may be different parts", ONE_OWNER)
    } else {
        return;
    };
    verdict.refuse(format!("{} and {} {why}.", shown(&a.id), shown(&b.id)), remedy);
}

/// Why a release might retire another part than its own. `placed` is the new drawing in a folder that was chosen.
pub(crate) fn may_be_two_parts(
    new: &Drawing,
    placed: Option<&Drawing>,
    in_use: &[&Drawing],
) -> Option<String> {
    let placed = placed.filter(|drawing| folders(drawing.id.as_str()).any(|folder| folder.has(OWNERS)));
    if let Some((a, b)) = two_owners(in_use, placed.into_iter(), &Copies::default()) {
        return Some(format!("{} and {} may have different owners", shown(&a.id), shown(&b.id)));
    }
    // As if it lay beside the old one, where a title that it gains says nothing.
    let other =
        in_use.iter().find(|old| titles_differ(&Drawing { id: old.id.clone(), ..new.clone() }, old))?;
    Some(format!("{} has another title", shown(&other.id)))
}

/// Neither title holds a word of the other. A title that `a` gains in place says nothing, but in another
/// folder it may be a kind of document that the vocabulary lacks.
fn titles_differ(a: &Drawing, b: &Drawing) -> bool {
    let prose = |drawing: &Drawing| -> Vec<String> {
        drawing
            .title
            .iter()
            .filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic))
            .cloned()
            .collect()
    };
    let folder = |drawing: &'_ Drawing| path::split(drawing.id.as_str()).0.to_owned();
    let is_apart = a.format == b.format && folder(a) != folder(b) && !is_among_drawings(a);
    let (a, b) = (prose(a), prose(b));
    let shares = |a: &[String], b: &[String]| a.iter().any(|word| b.concat().contains(word));
    !a.is_empty() && if b.is_empty() { is_apart } else { !shares(&a, &b) && !shares(&b, &a) }
}

fn is_among_drawings(drawing: &Drawing) -> bool {
    folders(drawing.id.as_str())
        .any(|folder| folder.has(DRAWINGS) || folder.has(STAGES) || folder.has_revision())
}

/// Two files whose folders part ways at names that are no stage, format, revision or date.
fn two_owners<'a>(
    top: &[&'a Drawing],
    others: impl Iterator<Item = &'a Drawing>,
    copies: &Copies,
) -> Option<(&'a Drawing, &'a Drawing)> {
    let mut by_folder = BTreeMap::new();
    for drawing in top.iter().copied().chain(others) {
        by_folder.entry(path::split(drawing.id.as_str()).0).or_insert(drawing);
    }
    if by_folder.len() < 2 {
        return None;
    }
    let owners: Vec<_> = by_folder.into_values().map(|drawing| (owner(drawing), drawing)).collect();
    let (longest, a) = owners.iter().max_by_key(|(owner, _)| owner.len())?;
    // A folder that holds a true copy of the other's file holds the same part.
    let differs = |(owner, b): &&(Vec<String>, &Drawing)| {
        !owner.iter().all(|name| longest.contains(name)) && !copies.equal(&a.id, &b.id)
    };
    owners.iter().find(differs).map(|(_, b)| (*a, *b))
}

/// The names of the folders above a drawing that say whose it is. How an archive is divided says nothing.
fn owner(drawing: &Drawing) -> Vec<String> {
    let code = drawing.key();
    let names_nobody = |word: &Word| {
        word.meaning.is_some()
            || words::is_year(word.text)
            || drawing.title.contains(&word.lower)
            || drawing.revision.is_called(word.text)
            || (word.is_number() && word.len() <= 2)
    };
    let name = |folder: Name| {
        let own = Some(words::key(&folder.code)).filter(|other| {
            folder.has_number()
                && *other != code
                && !words::is_year(other)
                && other.len() > 2
                && !drawing.revision.is_called(&folder.code)
        });
        let free = folder.words.iter().filter(|word| !word.taken && !names_nobody(word));
        own.into_iter().chain(free.map(|word| word.lower.clone())).collect::<String>()
    };
    let mut above: Vec<_> = folders(drawing.id.as_str()).collect();
    above.reverse();
    let filed = above.into_iter().take_while(|folder| folder.flags.iter().all(|flag| !flag.certain));
    filed.map(name).filter(|name| !name.is_empty() && *name != words::squash(&code)).collect()
}
