//! Questions that mean other files than just one part's: several documents of one board, or one owner's files.
//!
//! Invariant: a selection leaves a file of its part out only for another owner, view or version than was asked for.

use std::collections::{BTreeMap, BTreeSet};

use drive::path;
use drive::record::drawing::Match;
use names::vocabulary::{OWNERS, Sense};
use names::words::{self, Word, key, spelling};
use names::{Medium, Name, Revision, Status};

use super::fit::is_specific;
use super::words::{described, descriptions};
use super::{Asked, Found, stem};
use crate::decide::owner;
use crate::drawing::{Clue, ClueKind, Drawing, Witness};
use crate::index::{Catalogue, Family};
use crate::read::folders::Above;

/// No part's key has this character, so no question is taken for the selection's code.
const SELECTION: &str = "?";
/// A word with this many digits numbers a document.
const MIN_DOCUMENT_NUMBER: usize = 5;

pub(super) struct Selection<'a> {
    family: Family<'a>,
    by: Match,
}

impl<'a> Catalogue<'a> {
    /// Makes the selection a part of this catalogue, which the register does not list.
    pub(super) fn admit(&mut self, Selection { mut family, by }: Selection<'a>) -> Found {
        (family.guests, family.listed) = (family.all().map(|one| one.id.clone()).collect(), Some(false));
        self.families.insert(SELECTION.into(), family);
        Found::One(Asked { key: SELECTION.into(), by, revision: None })
    }

    /// The key of the part that was asked for, or that a selection was made from.
    pub fn whole_part<'k>(&'k self, asked: &'k Asked) -> &'k str {
        let selection = self.families.get(&asked.key).filter(|_| asked.key == SELECTION);
        selection.and_then(|family| family.all().next()).map_or(&asked.key, |one| self.part_of(one))
    }

    /// Of several parts, the only one in use, or the latest version of one product.
    pub(super) fn foremost(&self, keys: &[String]) -> Option<Found> {
        let families = keys.iter().filter_map(|key| Some((key, self.families.get(key)?)));
        let is_retired = |family: &Family| {
            family.rows.is_empty()
                && family.all().all(|one| one.status == Status::Superseded && !one.is_serial)
        };
        let live: Vec<_> = families.filter(|(_, family)| !is_retired(family)).collect();
        let found = |key: &String, by| Some(Found::One(Asked { key: key.clone(), by, revision: None }));
        if let [(only, _)] = live[..] {
            return found(only, Match::Description);
        }
        let products: Vec<_> =
            live.iter().map(|(key, family)| Some((*key, family.product()?))).collect::<Option<_>>()?;
        let (latest, (name, version)) = products.iter().find(|(key, (name, version))| {
            products.iter().all(|(other, (its_name, its))| {
                other == key || (its_name == name && self.is_after(version, its))
            })
        })?;
        // A still later version may have only a model, or a placeholder.
        let versions =
            self.families.keys().filter_map(|key| key.strip_prefix(name.as_str())?.strip_prefix('v'));
        let mut versions =
            versions.filter_map(|rest| Revision::parse(&rest.replace('-', "."))?.into_version());
        if versions.any(|other| self.is_after(&other, version)) {
            return None;
        }
        found(latest, Match::Product)
    }

    /// A board's schematic and layout, where each has a number of its own and both name the board.
    pub(super) fn documents_of(&self, question: &str) -> Option<Selection<'a>> {
        let phrase = format!("-{}-", spelling(question));
        let holds_it = |one: &Drawing| format!("-{}-", spelling(name_of(one))).contains(&phrase);
        let documents: Vec<_> =
            self.real_drawings().filter(|one| one.is_of_a_board() && holds_it(one)).collect();
        let subject = |one: &Drawing| {
            let is_a_number =
                |word: &Word| word.text.bytes().filter(u8::is_ascii_digit).count() >= MIN_DOCUMENT_NUMBER;
            let name = Name::parse(name_of(one));
            let words = words::split(&name.code)
                .into_iter()
                .chain(name.words.iter().filter(|word| !word.taken).cloned());
            words
                .filter(|word| word.meaning.is_none() && !is_a_number(word))
                .map(|word| word.lower)
                .collect::<BTreeSet<_>>()
        };
        let first = documents.first()?;
        let are_of_one_board = documents.iter().all(|one| {
            one.is_serial
                && subject(one) == subject(first)
                && documents.iter().all(|other| other.key == one.key || other.views != one.views)
        });
        let is_its_folder = documents.iter().all(|one| {
            let is_its_name = |folder: &Name| key(&folder.code) == key(question);
            Above::of(one.id.as_str()).names.iter().any(is_its_name)
        });
        if !(are_of_one_board && is_its_folder) {
            return None;
        }
        // Whatever bears on one of the numbers bears on the board.
        let mut board = Family::default();
        let views: BTreeMap<_, _> = documents.iter().map(|one| (&one.key, &one.views)).collect();
        for (number, views) in &views {
            let family = self.families.get(*number)?;
            for one in family.all().cloned() {
                let views = if one.views.is_empty() { views.to_vec() } else { one.views.clone() };
                let (code, title, variant) = (question.into(), Vec::new(), Vec::new());
                board.add(Drawing { code, title, variant, views, ..one });
            }
            board.clues.extend(family.clues.iter().cloned());
            board.rows.extend(&family.rows);
        }
        let others = self.real_drawings().filter(|one| !views.contains_key(&one.key) && holds_it(one));
        let others = others.filter(|one| subject(one) == subject(first));
        board.clues.extend(others.map(|one| one.clue(key(question), ClueKind::IfLater)));
        Some(Selection { family: board, by: Match::Code })
    }

    /// A part by its name and its folder's or its view's: `lathe hopper`, where the mill has a hopper too.
    pub(super) fn narrowed(&self, question: &str) -> Option<Selection<'a>> {
        let asked = described(question);
        let hits: Vec<_> = self.real_drawings().filter(|one| is_placed_by(one, &asked)).collect();
        let first = hits.first()?;
        let part = self.part_of(first);
        let whole = self.families.get(part).filter(|family| self.is_listed(family))?;
        if hits.iter().any(|one| self.part_of(one) != part) {
            return None;
        }
        let owners: BTreeSet<_> = hits.iter().flat_map(|one| owner(one)).collect();
        let views: Vec<_> = first.views.iter().filter(|view| asked.contains(view)).collect();
        let is_its_view =
            |one: &Drawing| one.views.is_empty() || views.iter().all(|view| one.views.contains(view));
        let is_its_owners = |one: &Drawing| one.waits || owner(one).iter().all(|name| owners.contains(name));
        let mut family = whole.only(|one| is_its_view(one) && is_its_owners(one));
        // Only a customer's or a job's folder is surely another owner's: `Sent to laser` may hold the next revision.
        let may_be_later = |one: &&Drawing| is_its_view(one) && !Above::of(one.id.as_str()).has(OWNERS);
        let others = whole.filed.iter().filter(|one| !is_its_owners(one)).filter(may_be_later);
        family.clues.extend(others.map(|one| one.clue(one.key.clone(), ClueKind::IfLater)));
        family.code = views.iter().fold(whole.code.clone(), |code, view| format!("{code} {view}"));
        Some(Selection { family, by: Match::Description })
    }

    /// A board that was built at v1.0 keeps the schematic in that version's folder, though a v1.1 has followed.
    pub(super) fn earlier_board(&self, question: &str, asked: &Asked) -> Option<Selection<'a>> {
        let version = asked
            .revision
            .as_ref()
            .filter(|_| Name::parse(question).marks.weak && stem(question) == question)?;
        let whole = self.families.get(&asked.key)?;
        let is_of_it =
            |one: &Drawing| one.edition.as_ref().is_some_and(|edition| edition.version == *version);
        let is_later = |one: &Drawing| one.revision().is_some_and(|own| self.is_after(own, version));
        let is_kept = |one: &Drawing| is_of_it(one) && one.is_of_a_board() && one.status == Status::Live;
        if !(whole.filed.iter().any(is_kept) && whole.filed.iter().any(is_later)) {
            return None;
        }
        let mut family = whole.only(is_of_it);
        family.filed.iter_mut().for_each(|one| one.edition = None);
        family.clues.retain(|clue| clue.kind == ClueKind::Beside);
        (family.code, family.rows) = (question.into(), Vec::new());
        Some(Selection { family, by: Match::EarlierVersion })
    }
}

impl Family<'_> {
    /// The drawings that are left out are still mentioned.
    fn only(&self, is_meant: impl Fn(&Drawing) -> bool) -> Self {
        let others = self.all().filter(|one| !is_meant(one) && one.is(Medium::Sheet));
        let others = others.map(|one| one.clue(one.key.clone(), ClueKind::Beside));
        let clues: Vec<Clue> = self.clues.iter().cloned().chain(others).collect();
        let mut family = Self { rows: self.rows.clone(), clues, ..Self::default() };
        self.all().filter(|one| is_meant(one)).for_each(|one| family.add(one.clone()));
        family
    }
}

fn name_of(drawing: &Drawing) -> &str {
    stem(path::split(drawing.id.as_str()).1)
}

/// Whether the question has all that tells of one of its names, and otherwise only words of its folders and views.
fn is_placed_by(drawing: &Drawing, asked: &[String]) -> bool {
    let around = [described(drawing.folder()), drawing.views.clone()].concat();
    let is_a_view = |view: &&String| words::split(view).iter().all(|word| word.is(Sense::View));
    // A file that is only called Front is a piece of what its folder names.
    let piece = drawing.views.iter().filter(is_a_view).filter(|_| drawing.code_by == Witness::Folder);
    let piece: Vec<_> = piece.cloned().collect();
    let mut names = descriptions(drawing);
    names.extend([described(&drawing.code), piece.clone()]);
    names.iter().any(|name| {
        let is_needed = |word: &&String| !is_specific(word) || drawing.is_serial;
        let mut needed = name.iter().filter(is_needed).peekable();
        let is_around = |word: &String| around.contains(word) && !is_specific(word);
        needed.peek().is_some()
            && needed.all(|word| asked.contains(word))
            && asked.iter().all(|word| name.contains(word) || is_around(word))
            && (*name == piece || asked.iter().any(|word| !name.contains(word)))
    })
}
