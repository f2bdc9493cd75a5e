//! How this house names its drawings, learned from the names themselves.
//!
//! A revision and a dash number look alike in one name, but vary differently across many: dash numbers are live
//! side by side and start at 1, while a part has one live revision, and often not the first.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use drive::File;
use names::{Conventions, Format, Medium, Revision, Shape, Sign, Status};
use rayon::prelude::*;

use crate::drawing::{Drawing, Mark, Witness};
use crate::read::folders::Above;
use crate::read::path::{Readings, read};

/// On a large drive, habits are learned from this many folders, evenly spaced, and this many files of each.
const SAMPLE: (usize, usize) = (200, 40);
/// No more names are read than this.
const MAX_NAMES: usize = 1200;
/// Fewer parts than this show no habit.
const MIN_PARTS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Habits {
    tails: BTreeSet<Shape>,
    /// Drawings are handed out as PDFs or the like, so one that only its CAD program opens was never issued.
    pub(crate) issues_sheets: bool,
}

impl Habits {
    pub(crate) fn learn(sample: &[Vec<&File>], house: &Conventions) -> Self {
        let read_folder = |files: &Vec<&File>| {
            let above = files.first().map(|file| Above::of(file.id.as_str()));
            files.iter().filter_map(|file| read(&file.id, above.as_ref()?, house)).collect::<Vec<_>>()
        };
        let all: Vec<Readings> = sample.par_iter().flat_map_iter(read_folder).collect();
        let drawings = || all.iter().filter_map(|readings| readings.plain.drawing.as_ref());
        let drawn: HashSet<_> = drawings().filter(|one| one.is(Medium::Source)).map(|one| &one.key).collect();
        let is_issued = |one: &&Drawing| {
            one.is_vouched_for || one.is_serial || one.mark.is_some() || drawn.contains(&one.key)
        };
        let sheets = drawings().filter(|one| one.is(Medium::Sheet)).filter(is_issued).count();
        let sources = drawings().filter(|one| one.is(Medium::Source)).count();

        let unmarked = |serial: bool| {
            let is_one = |one: &&Drawing| one.is(Medium::Sheet) && one.mark.is_none() && !one.is_among_papers;
            drawings().filter(is_one).filter(|one| one.is_serial || !serial).count()
        };
        let mut by_shape = BTreeMap::<Shape, Vec<&Drawing>>::new();
        for (shape, reading) in all.iter().filter_map(|readings| readings.tailed.as_deref()) {
            let sheet = reading.drawing.as_ref().filter(|one| one.is(Medium::Sheet) && !one.is_among_papers);
            by_shape.entry(*shape).or_default().extend(sheet);
        }
        let is_habit = |(shape, tailed): &(Shape, Vec<&Drawing>)| {
            // A size would be in the CAD file's name too, and a version only in that of its print.
            if shape.sign == Sign::Decimal {
                let prints = tailed.iter().filter(|one| one.format.is_general() && drawn.contains(&one.key));
                return prints.map(|one| &one.key).collect::<HashSet<_>>().len() >= MIN_PARTS;
            }
            let is_common = shape.is_usual() || tailed.len() * 2 >= unmarked(shape.after_serial);
            is_common && varies_like_a_revision(*shape, tailed)
        };
        let tails: BTreeSet<_> = by_shape.into_iter().filter(is_habit).map(|(shape, _)| shape).collect();
        Self { issues_sheets: !tails.is_empty() || (sheets > 0 && sheets * 20 >= sources), tails }
    }

    pub(crate) fn has(&self, shape: Shape) -> bool {
        self.tails.contains(&shape)
    }
}

pub(crate) fn sample<'a>(folders: &[Vec<&'a File>]) -> Vec<Vec<&'a File>> {
    let is_a_drawing = |file: &&File| {
        let format = Format::of(drive::path::split(file.id.as_str()).1);
        format.is_some_and(|(_, format)| matches!(format.medium, Medium::Sheet | Medium::Source))
    };
    let (most_folders, most_files) = SAMPLE;
    let spaced = folders.iter().step_by(folders.len().div_ceil(most_folders).max(1));
    let each = most_files.max(MAX_NAMES / folders.len().max(1));
    let some = spaced.map(|files| files.iter().copied().filter(is_a_drawing).take(each).collect::<Vec<_>>());
    let some: Vec<_> = some.filter(|files| !files.is_empty()).collect();
    let step = some.iter().map(Vec::len).sum::<usize>().div_ceil(MAX_NAMES).max(1);
    some.into_iter().step_by(step).collect()
}

fn varies_like_a_revision(shape: Shape, tailed: &[&Drawing]) -> bool {
    let mut live = HashMap::<_, Vec<&Revision>>::new();
    for drawing in tailed.iter().filter(|drawing| drawing.status == Status::Live) {
        let tails = live.entry(&drawing.key).or_default();
        tails.extend(drawing.revision().filter(|tail| !tails.contains(tail)));
    }
    let side_by_side = live.values().filter(|tails| tails.len() > 1).count();
    let moved_on = live.values().filter(|tails| matches!(tails[..], [only] if !only.is_first())).count();
    live.len() >= MIN_PARTS
        && match shape.sign {
            _ if shape.is_usual() => side_by_side * 2 < live.len(),
            Sign::Letter if shape.separator.is_some() => moved_on > side_by_side,
            Sign::Letter => shape.after_serial && moved_on >= MIN_PARTS && moved_on > side_by_side * 2,
            Sign::Number => shape.after_serial && moved_on >= 2 && moved_on > side_by_side,
            Sign::Decimal | Sign::Hand => false,
        }
}

/// One way in which the drawings of a drive give their revisions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lesson {
    /// Such as "the letter after the last dash is the revision".
    pub rule: String,
    pub drawings: usize,
    pub example: drive::FileId,
}

impl Lesson {
    /// The commonest comes first.
    pub(crate) fn of<'a>(drawings: impl Iterator<Item = &'a Drawing>) -> Vec<Self> {
        let mut lessons = BTreeMap::<String, Self>::new();
        for drawing in drawings {
            let new = |rule: &String| Self { rule: rule.clone(), drawings: 0, example: drawing.id.clone() };
            lessons.entry(rule(drawing)).or_insert_with_key(new).drawings += 1;
        }
        let mut lessons: Vec<_> = lessons.into_values().collect();
        lessons.sort_by_key(|lesson| std::cmp::Reverse(lesson.drawings));
        lessons
    }
}

fn rule(drawing: &Drawing) -> String {
    match (drawing.claims.first().map(|claim| claim.by), drawing.mark) {
        (None, _) => "there is no revision".into(),
        (Some(Witness::Folder), _) => "the folder's name gives the revision".into(),
        (Some(Witness::TitleBlock), _) => "only the title block gives the revision".into(),
        (_, Some(Mark::Tail(shape) | Mark::Guess(shape))) => format!("{} is the revision", describe(shape)),
        (_, Some(Mark::Short)) => "the number after v or R is the revision".into(),
        _ => "the name marks the revision, as with Rev".into(),
    }
}

/// Such as "the letter after the last dash".
pub(crate) fn describe(shape: Shape) -> String {
    let sign = if matches!(shape.sign, Sign::Letter | Sign::Hand) { "letter" } else { "number" };
    let place = match shape.separator {
        None => "right after the part number",
        Some('-') => "after the last dash",
        Some('_') => "after the last underscore",
        Some('.') => "after the last dot",
        Some(_) => "at the end of the name",
    };
    format!("the {sign} {place}")
}
