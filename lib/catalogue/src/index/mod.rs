//! A drive's drawings by part.

mod boards;
mod family;
mod kinship;
mod renames;
mod strangers;
mod survey;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use drive::{BlockReading, File, FileId, Listing, Part, path};
use names::words::key;
use names::{Conventions, Format, Medium, Revision, Status};
use rayon::prelude::*;

pub use self::family::Family;
use self::survey::Survey;
use crate::decide::{EditionWords, Editions};
use crate::drawing::{Clue, Drawing, Hearing, Witness};
use crate::habits::{Habits, Lesson};
use crate::mention::Scope;
use crate::read::folders::Above;
use crate::read::path::{Reading, Readings, read};
use crate::read::tails;
use crate::roles::Roles;

/// The title blocks that have been read.
pub type Blocks = HashMap<FileId, BlockReading>;

/// A drive's names, with its rules and its habits.
pub struct House<'a> {
    pub listing: &'a Listing,
    pub conventions: &'a Conventions,
    pub roles: &'a Roles,
    pub(crate) parts: &'a [Part],
    /// The keys of `parts`.
    listed: HashSet<String>,
    pub(crate) habits: Habits,
    /// The files of each folder, in the order of the paths.
    folders: Vec<Vec<&'a File>>,
    survey: Arc<Survey>,
}

pub struct Catalogue<'a> {
    pub conventions: &'a Conventions,
    pub(crate) listing: &'a Listing,
    roles: &'a Roles,
    pub(crate) habits: Habits,
    pub(crate) families: BTreeMap<String, Family<'a>>,
    /// Files of which nothing says which part they show.
    pub(crate) nameless: Vec<Drawing>,
    /// Links that are named like a folder of drawings.
    pub(crate) links: Vec<FileId>,
    pub(crate) editions: OnceLock<Editions>,
    pub(crate) edition_words: OnceLock<EditionWords>,
}

/// The files of a scope, a folder at a time.
pub struct Covered<'a>(Vec<Vec<&'a File>>);

impl<'a> House<'a> {
    pub fn new(
        listing: &'a Listing,
        conventions: &'a Conventions,
        roles: &'a Roles,
        parts: &'a [Part],
    ) -> Self {
        let survey = listing.notes.get_or_make(|earlier| Survey::of(listing, earlier));
        let (folders, listed) = (survey.folders(listing), parts.iter().map(|part| key(&part.code)).collect());
        let habits = survey.habits(&folders, conventions);
        Self { listing, conventions, roles, parts, listed, habits, folders, survey }
    }

    /// The files in the incoming folders.
    pub fn waiting(&self) -> impl Iterator<Item = &'a File> {
        let waits = |file: &&File| self.roles.is_incoming(file.id.as_str());
        self.folders.iter().filter(move |files| files.first().is_some_and(waits)).flatten().copied()
    }

    pub fn catalogue(&self, scope: &Scope, blocks: &Blocks) -> Catalogue<'a> {
        self.catalogue_of(&self.cover(scope), blocks)
    }

    /// This searches every path on the drive, so a caller that asks again keeps it.
    pub fn cover(&self, scope: &Scope) -> Covered<'a> {
        Covered(scope.select(&self.folders, |at| self.survey.letters(at), self.roles))
    }

    pub fn catalogue_of(&self, Covered(folders): &Covered<'a>, blocks: &Blocks) -> Catalogue<'a> {
        let (clues, readings): (Vec<_>, Vec<_>) =
            folders.par_iter().map(|files| self.read_folder(files)).unzip();
        let mut readings = self.settle(readings.into_iter().flatten().collect(), blocks);
        kinship::drop_sheet_prefixes(&mut readings);

        let mut catalogue = Catalogue {
            conventions: self.conventions,
            listing: self.listing,
            roles: self.roles,
            habits: self.habits.clone(),
            families: BTreeMap::new(),
            nameless: Vec::new(),
            links: Vec::new(),
            editions: OnceLock::new(),
            edition_words: OnceLock::new(),
        };
        catalogue.add_strangers(self);
        let adopted = kinship::adopt(&mut readings);
        let mut drawings = Vec::new();
        for Reading { drawing, clues, .. } in readings {
            catalogue.add_clues(
                clues.into_iter().filter(|clue| !self.roles.is_incoming(clue.id.as_str()) || clue.is_paper()),
            );
            drawings.extend(drawing);
        }
        catalogue.add_clues(clues.into_iter().flatten());
        catalogue.add_drawings(drawings, adopted);
        catalogue.add_parts_list(self.parts);
        catalogue.cross_refer();
        catalogue
    }

    /// What a file would be at this path, whether or not it is there.
    pub fn read(&self, id: &FileId, blocks: &Blocks) -> Option<Drawing> {
        let readings = read(id, &Above::of(id.as_str()), self.conventions)?;
        self.settle(vec![readings], blocks).pop()?.drawing.filter(|drawing| !drawing.key.is_empty())
    }

    fn read_folder(&self, files: &[&File]) -> (Option<Clue>, Vec<Readings>) {
        let Some(first) = files.first() else { return Default::default() };
        let above = Above::of(first.id.as_str());
        let waits = self.roles.is_incoming(above.path);
        let mut all: Vec<_> =
            files.iter().filter_map(|file| read(&file.id, &above, self.conventions)).collect();
        let is_cad = |one: &Drawing| !one.format.is_general() && !one.is(Medium::Picture);
        let holds_cad = !waits && all.iter().filter_map(|one| one.plain.drawing.as_ref()).any(is_cad);
        for Readings { plain, tailed } in &mut all {
            let tailed = tailed.as_deref_mut().and_then(|(_, reading)| reading.drawing.as_mut());
            for drawing in plain.drawing.iter_mut().chain(tailed) {
                drawing.waits = waits;
                drawing.is_vouched_for |= holds_cad;
                drawing.is_among_drawings |= holds_cad;
            }
        }
        (above.clue().filter(|_| !waits), all)
    }

    fn settle(&self, readings: Vec<Readings>, blocks: &Blocks) -> Vec<Reading> {
        let mut readings = tails::settle(readings, &self.habits, blocks, &self.listed);
        for Reading { drawing, lent, .. } in &mut readings {
            let Some(drawing) = drawing else { continue };
            if let Some(block) = blocks.get(&drawing.id) {
                drawing.hear(block);
            }
            if let Some(lent) =
                lent.as_ref().filter(|_| drawing.claims.is_empty() && drawing.is(Medium::Sheet))
            {
                drawing.claim(lent, Witness::Folder);
            }
        }
        readings
    }
}

impl<'a> Catalogue<'a> {
    pub fn family(&self, key: &str) -> Option<&Family<'a>> {
        self.families.get(key)
    }

    pub(crate) fn is_after(&self, a: &Revision, b: &Revision) -> bool {
        names::order(a, b, self.conventions).is_some_and(|order| order.is_gt())
    }

    pub(crate) fn is_waiting(&self, id: &FileId) -> bool {
        self.roles.is_incoming(id.as_str())
    }

    /// Every drawing, model and picture, once each, under the part that its own name gives.
    pub fn drawings(&self) -> impl Iterator<Item = &Drawing> {
        self.families.values().flat_map(Family::own)
    }

    /// The keys of the parts that the register lists.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.families.iter().filter(|(_, family)| self.is_listed(family)).map(|(key, _)| key.as_str())
    }

    /// Every file in a format that drawings are handed out in.
    pub fn all_sheets(&self) -> impl Iterator<Item = &Drawing> {
        self.drawings().chain(&self.nameless).filter(|one| one.is(Medium::Sheet))
    }

    /// Every PDF and scan of the drive, whatever kind of document it is.
    pub fn documents(&self) -> impl Iterator<Item = &FileId> {
        let is_one =
            |id: &&FileId| Format::of(path::split(id.as_str()).1).is_some_and(|(_, it)| it.is_general());
        self.listing.files.iter().map(|file| &file.id).filter(is_one)
    }

    /// Every file that may have a title block, those that are surely drawings first.
    pub fn sheets(&self) -> Vec<&Drawing> {
        let mut sheets: Vec<_> = self.all_sheets().filter(|one| one.format.shows_a_block()).collect();
        sheets.sort_by_key(|one| (!one.is_vouched_for(), one.status != Status::Live, one.is_serial, &one.id));
        sheets
    }

    /// The files whose title blocks bear on a part: its own, and those near them that have no number in their name.
    pub fn to_hear(&self, key: &str) -> Vec<&Drawing> {
        let Some(family) = self.families.get(key) else { return Vec::new() };
        let own = || family.filed.iter().chain(&family.waiting);
        let near: HashSet<_> =
            own().filter(|one| one.is_serial && one.is(Medium::Sheet)).map(Drawing::folder).collect();
        let clues: HashSet<_> = family.clues.iter().map(|clue| &clue.id).collect();
        let bears = |one: &&Drawing| {
            let has_no_number =
                !one.is_serial && (near.contains(one.folder()) || (one.waits && one.key.is_empty()));
            one.key != key && (has_no_number || clues.contains(&one.id))
        };
        let others = self.drawings().chain(&self.nameless).filter(bears);
        // What a block says cannot bring a retired revision back.
        let may_matter = |one: &&Drawing| one.status == Status::Live || !one.is_named_with_a_revision();
        own()
            .chain(others)
            .filter(may_matter)
            .filter(|one| one.format.shows_a_block() && one.block == Hearing::NotAsked)
            .collect()
    }

    /// Files that wait under a name that says nothing.
    pub fn waiting_scans(&self) -> impl Iterator<Item = &Drawing> {
        self.nameless.iter().filter(|one| one.waits && one.format.shows_a_block())
    }

    /// How the drawings in the register give their revisions.
    pub fn lessons(&self) -> Vec<Lesson> {
        let families = self.families.values().filter(|family| family.has_drawings(self));
        let is_one = |family: &Family, one: &Drawing| {
            family.counts(one, self) && (family.is_vouched_for() || one.looks_like_a_drawing())
        };
        Lesson::of(families.flat_map(|family| family.own().filter(move |one| is_one(family, one))))
    }

    fn add_clues(&mut self, clues: impl Iterator<Item = Clue>) {
        for clue in clues.filter(|clue| !clue.key.is_empty()) {
            let known = &mut self.families.entry(clue.key.clone()).or_default().clues;
            if known.last().is_none_or(|last| (&last.id, last.kind) != (&clue.id, clue.kind)) {
                known.push(clue);
            }
        }
    }
}
