//! Which files of one part are current. `find` and the register both ask this one function.
//!
//! Invariant: a verdict with a conflict names no current file.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::collections::{BTreeMap, HashMap};

use drive::{FileId, Gap, Part, path, text};

use super::conventions::Conventions;
use super::index::{Family, Index};
use super::marks::Flag;
use super::name::Name;
use super::path::{Clue, Drawing, Status, folders};
use super::revision::{Revision, order};
use super::vocabulary::{DRAWINGS, RELEASED, STAGES};
use super::words::{is_year, squash};
use super::{owners, sheets};

/// Which files have equal bytes.
#[derive(Default)]
pub(super) struct Copies(HashMap<FileId, usize>);

impl Copies {
    pub fn new(groups: Vec<Vec<FileId>>) -> Self {
        let numbered = |(number, group): (usize, Vec<FileId>)| group.into_iter().map(move |id| (id, number));
        Self(groups.into_iter().enumerate().flat_map(numbered).collect())
    }

    pub fn equal(&self, a: &FileId, b: &FileId) -> bool {
        a == b || self.0.get(a).is_some_and(|group| self.0.get(b) == Some(group))
    }
}

/// What is known of one part.
pub(super) struct Case<'a> {
    pub code: &'a str,
    pub family: &'a Family,
    /// Its rows in the parts list.
    pub listed: &'a [&'a Part],
    pub index: &'a Index,
    pub house: &'a Conventions,
}

pub(super) struct Conflict {
    pub why: String,
    /// What would settle it.
    pub remedy: &'static str,
}

#[derive(Default)]
pub(super) struct Verdict<'a> {
    pub revision: Option<&'a Revision>,
    pub current: Vec<&'a Drawing>,
    /// Live, and perhaps current, when there are conflicts.
    pub candidates: Vec<&'a Drawing>,
    /// Lower revisions in a format that the current one lacks.
    pub stale: Vec<&'a Drawing>,
    pub superseded: Vec<&'a Drawing>,
    pub drafts: Vec<&'a Drawing>,
    /// Files that cannot be read as drawings of this part, and might be newer ones.
    pub doubts: Vec<&'a Clue>,
    pub conflicts: Vec<Conflict>,
    /// Equal bytes among these could settle a conflict.
    pub to_compare: Vec<&'a FileId>,
}

const ORDER: &str = "Move the earlier series to a superseded folder, or set order = \"numbers-then-letters\" or \
                     \"letters-then-numbers\" under [drawings] in filing.toml.";
const MINOR: &str = "If C1 comes before C in this house, set minor_first = true under [drawings] in filing.toml. \
                     Otherwise file the superseded revision back, or issue a new one.";
pub(super) const PATTERN: &str = "Put the revision in the name, as in _RevB, or describe the house's names with \
                                  pattern under [drawings] in filing.toml.";
const TITLE_BLOCK: &str = "Check the title block, then correct the name or the folder. A pattern under [drawings] \
                           in filing.toml makes the name alone count.";
const LINKED: &str = "Links are never followed. Put the files there instead, or remove the link.";
const SUPERSEDE: &str = "Move whichever is not to be used to a superseded folder.";

pub(super) fn shown(id: &FileId) -> String {
    text::label(id.as_str())
}

impl<'a> Verdict<'a> {
    pub fn refuse(&mut self, why: String, remedy: &'static str) {
        self.conflicts.push(Conflict { why, remedy });
    }
}

impl<'a> Case<'a> {
    pub fn decide(&self, copies: &Copies) -> Verdict<'a> {
        let mut verdict = Verdict::default();
        let filed = &self.family.filed;
        let with = |status| filed.iter().filter(move |drawing| drawing.status == status);
        let replaced: Vec<_> = with(Status::Live).flat_map(|drawing| &drawing.replaces).collect();
        let (mut retired, live): (Vec<_>, Vec<_>) =
            with(Status::Live).partition(|drawing| replaced.contains(&&drawing.revision));
        retired.extend(with(Status::Superseded));
        verdict.drafts = with(Status::Draft).collect();

        let highest = live
            .iter()
            .map(|drawing| &drawing.revision)
            .reduce(|a, b| if self.is_after(b, a) { b } else { a });
        let (mut top, mut lower): (Vec<_>, Vec<_>) =
            live.iter().copied().partition(|drawing| Some(&drawing.revision) == highest);
        self.weigh_clues(highest, &top, copies, &mut verdict);
        if let Some(highest) = highest {
            self.check_order(highest, &live, &retired, &mut verdict);
            self.check_flags(&top, &mut verdict);
            check_standing(&top, &lower, &mut verdict);
            self.check_parts_list(highest, &mut verdict);
            owners::check(&top, &lower, &retired, copies, &mut verdict);
            let kept = sheets::check(&top, &lower, &retired, self.house, &mut verdict);
            lower.retain(|drawing| kept.iter().all(|sheet| sheet.id != drawing.id));
            top.extend(kept);
            check_copies(&top, copies, &mut verdict);
        }
        self.check_gaps(&mut verdict);

        if verdict.conflicts.is_empty() {
            let is_stale = |old: &&Drawing| top.iter().all(|drawing| drawing.format != old.format);
            (verdict.stale, verdict.superseded) = lower.into_iter().partition(is_stale);
            (verdict.revision, verdict.current) = (highest, top);
        } else {
            verdict.to_compare.extend(top.iter().map(|drawing| &drawing.id));
            verdict.to_compare.extend(verdict.doubts.iter().map(|clue| &clue.id));
            verdict.candidates = live;
        }
        verdict.superseded.extend(retired);
        verdict
    }

    pub fn is_after(&self, a: &Revision, b: &Revision) -> bool {
        order(a, b, self.house) == Some(Greater)
    }

    fn check_order(
        &self,
        highest: &Revision,
        live: &[&Drawing],
        retired: &[&Drawing],
        verdict: &mut Verdict,
    ) {
        let against = |revision| order(revision, highest, self.house);
        if let Some(other) =
            live.iter().find(|drawing| against(&drawing.revision).is_none_or(|order| order == Greater))
        {
            let why = format!(
                "Revisions {highest} and {} are both live, and nothing says which is later.",
                other.revision
            );
            verdict.refuse(why, ORDER);
        }
        // A path that contradicts itself is harmless only if every reading of it is out of date.
        for drawing in live.iter().filter(|drawing| !drawing.rivals.is_empty()) {
            if drawing.claims().any(|claim| against(claim) != Some(Less)) {
                let claims: Vec<_> = drawing.claims().map(ToString::to_string).collect();
                verdict.refuse(
                    format!("{} is marked as revision {}.", shown(&drawing.id), claims.join(" and as ")),
                    TITLE_BLOCK,
                );
            }
        }
        let later = retired.iter().find_map(|drawing| {
            Some((drawing, drawing.claims().find(|claim| against(claim) == Some(Greater))?))
        });
        if let Some((drawing, later)) = later {
            let why = format!(
                "Revision {later} is out of use ({}) while the earlier {highest} is live: a roll-back or a misfile.",
                shown(&drawing.id)
            );
            let other_way = Conventions { minor_first: true, ..Conventions::default() };
            verdict
                .refuse(why, if order(later, highest, &other_way) == Some(Less) { MINOR } else { SUPERSEDE });
        }
    }

    /// A doubtful status word is part of the title only if every file of the part has it, and it reads
    /// like one or recurs in another revision.
    fn check_flags(&self, top: &[&Drawing], verdict: &mut Verdict) {
        let is_title = |flag: &Flag| {
            let has_it = |drawing: &Drawing| drawing.flags.iter().any(|other| other.word == flag.word);
            let mut issued = self.family.filed.iter().filter(|drawing| drawing.status != Status::Draft);
            let recurs = issued.clone().any(|drawing| top.iter().all(|own| own.revision != drawing.revision));
            flag.may_title && (flag.is_prose || recurs) && issued.all(has_it)
        };
        let doubtful = top
            .iter()
            .find_map(|drawing| Some((drawing, drawing.flags.iter().find(|flag| !is_title(flag))?)));
        if let Some((drawing, flag)) = doubtful {
            let why = format!(
                "\"{}\" in {} may mean that it is no released drawing.",
                flag.word,
                shown(&drawing.id)
            );
            verdict.refuse(why, "Rename or move that file so that its status is plain.");
        }
    }

    fn weigh_clues(
        &self,
        highest: Option<&Revision>,
        top: &[&Drawing],
        copies: &Copies,
        verdict: &mut Verdict<'a>,
    ) {
        let might_be_newer = |clue: &&Clue| match (&clue.revision, highest) {
            (None, _) => clue.status == Status::Live,
            (Some(revision), Some(highest)) => match order(revision, highest, self.house) {
                Some(Greater) => clue.status != Status::Draft,
                Some(Less | Equal) => false,
                None => clue.status == Status::Live && !clue.unmarked,
            },
            (Some(_), None) => {
                clue.status == Status::Live && self.family.papers.iter().any(|paper| paper.id == clue.id)
            }
        };
        let matters = |link: &&Clue| {
            highest.is_none()
                || might_be_newer(link) && (link.revision.is_some() || self.is_above_its_files(&link.id))
        };
        if let Some(link) = self.family.links.iter().find(matters) {
            verdict.refuse(linked(&link.id), LINKED);
        }
        let is_a_copy = |clue: &&Clue| top.iter().any(|drawing| copies.equal(&drawing.id, &clue.id));
        verdict.doubts =
            self.family.clues.iter().filter(might_be_newer).filter(|clue| !is_a_copy(clue)).collect();
        let Some(first) = verdict.doubts.first() else { return };
        let file = shown(&first.id);
        let why = match (&first.revision, highest) {
            (Some(revision), _) => format!("{file} might be revision {revision} of this part."),
            (None, Some(highest)) => {
                format!("{file} has no revision that can be read, and might be newer than {highest}.")
            }
            (None, None) => {
                format!("{file} has no revision that can be read; words such as final or new give no order.")
            }
        };
        verdict.refuse(why, PATTERN);
    }

    fn check_parts_list(&self, highest: &Revision, verdict: &mut Verdict) {
        let Some(released) = self.released().find(|released| !highest.is_called(released)) else { return };
        let is_other = |other: &&str| {
            Revision::parse(&crate::revision::requested(released))
                .map_or(*other != released, |revision| !revision.is_called(other))
        };
        let (other, released) = (self.released().find(is_other).map(text::name), text::name(released));
        match other {
            Some(other) => verdict.refuse(
                format!(
                    "The parts list has this code more than once, at revisions {released} and {other}. \
                     The highest filed is {highest}."
                ),
                "Keep only the released revision's row in the parts list.",
            ),
            None => verdict.refuse(
                format!("The parts list releases revision {released}, but the highest filed is {highest}."),
                "File the released drawing, or bring the parts list up to date.",
            ),
        }
    }

    pub fn released(&self) -> impl Iterator<Item = &'a str> {
        self.listed.iter().filter_map(|part| part.released.as_deref())
    }

    /// A link elsewhere, as in a job's folder, is taken for a shortcut to the drawings that are filed.
    fn is_above_its_files(&self, link: &FileId) -> bool {
        let folder = path::split(link.as_str()).0;
        self.family.filed.iter().any(|drawing| path::is_within(drawing.id.as_str(), folder))
    }

    /// What could not be read matters where this part's next revision would be put.
    fn check_gaps(&self, verdict: &mut Verdict) {
        let is_near = |gap: &&Gap| {
            let mut folders = self.family.filed.iter().map(|drawing| path::split(drawing.id.as_str()).0);
            let (parent, name) = path::split(&gap.id);
            let name = Name::parse(name);
            let is_a_stage = name.has(STAGES) || name.has_revision();
            // What has a code of its own holds another part.
            let is_open = !name.has_number() || is_year(&name.code);
            squash(&gap.id).contains(&squash(self.code))
                || (is_open && name.has(DRAWINGS))
                || folders.any(|folder| {
                    path::is_within(&gap.id, folder)
                        || (is_open && is_a_stage && path::is_within(folder, parent))
                })
        };
        if let Some(gap) = self.index.gaps.iter().find(is_near) {
            let why = format!(
                "{} could not be read ({}), and may hold a newer revision.",
                text::label(&gap.id),
                text::name(&gap.why)
            );
            verdict.refuse(why, "Ask again as somebody who can read it.");
        } else if let Some(link) = self.index.links.iter().find(|link| self.is_above_its_files(link)) {
            verdict.refuse(linked(link), LINKED);
        }
    }
}

fn linked(id: &FileId) -> String {
    format!("{} is a link, and may lead to a newer revision.", shown(id))
}

/// A higher revision does not count for being higher if it is only a picture, or if the folder for released
/// drawings beside it has not taken it in.
fn check_standing(top: &[&Drawing], lower: &[&Drawing], verdict: &mut Verdict) {
    let Some(first) = top.first() else { return };
    // The folder that holds the nearest folder for released drawings.
    let library = |drawing: &Drawing| {
        let up = folders(drawing.id.as_str())
            .position(|folder| folder.has(RELEASED) && folder.flags.is_empty())?;
        Some((0..up + 2).fold(drawing.id.as_str(), |id, _| path::split(id).0).to_owned())
    };
    let is_passed_over = |old: &&&Drawing| {
        library(old).is_some_and(|library| top.iter().all(|new| path::is_within(new.id.as_str(), &library)))
    };
    let newer = shown(&first.id);
    if top.iter().all(|new| new.is_picture()) && lower.iter().any(|old| !old.is_picture()) {
        verdict.refuse(
            format!("{newer} is only a picture of a later revision."),
            "File that revision's drawing, or move the picture to a folder of drafts.",
        );
    } else if let Some(old) =
        lower.iter().find(is_passed_over).filter(|_| top.iter().all(|new| library(new).is_none()))
    {
        let why = format!("{} is filed as released, and the later {newer} is not.", shown(&old.id));
        verdict.refuse(
            why,
            "If the later one is released, file it with the other. If not, move it to a folder of drafts.",
        );
    }
}

/// Files that claim to be the same format, sheet and view must have the same bytes.
fn check_copies(current: &[&Drawing], copies: &Copies, verdict: &mut Verdict) {
    let mut firsts = BTreeMap::new();
    for drawing in current {
        let first = *firsts.entry(drawing.slot()).or_insert(drawing);
        if !copies.equal(&first.id, &drawing.id) {
            let why = format!(
                "{} and {} both claim to be revision {}, and are not the same file.",
                shown(&first.id),
                shown(&drawing.id),
                drawing.revision
            );
            return verdict.refuse(why, SUPERSEDE);
        }
    }
}
