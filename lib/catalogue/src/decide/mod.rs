//! Which files of one part are current. `find`, the register and a release all ask this one function.
//!
//! Invariant: a verdict with a conflict names no current file.

mod doubts;
mod editions;
mod order;
mod owners;
mod sheets;
mod verdict;
mod warnings;

use std::collections::HashMap;

use names::{Medium, Revision, Status};

pub(crate) use self::editions::{EditionWords, Editions};
pub use self::owners::may_be_two_parts;
pub(crate) use self::owners::owner;
pub use self::sheets::is_left_behind;
pub use self::verdict::{Conflict, Copies, PATTERN, Verdict};
use self::verdict::{SUPERSEDE, shown};
use crate::drawing::Drawing;
use crate::index::{Catalogue, Family};

/// What is known of one part.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub family: &'a Family<'a>,
    pub catalogue: &'a Catalogue<'a>,
    /// The revision that the question named as the end of a code, as in `4410-A`.
    pub asked: Option<&'a Revision>,
}

impl Catalogue<'_> {
    pub fn case(&self, key: &str) -> Option<Case<'_>> {
        Some(Case { family: self.family(key)?, catalogue: self, asked: None })
    }
}

impl<'a> Case<'a> {
    pub fn decide(&self, copies: &Copies) -> Verdict<'a> {
        let mut verdict = Verdict::default();
        let with = |status| self.family.filed.iter().filter(move |file| file.status == status);
        let replaced: Vec<_> = with(Status::Live).flat_map(|file| &file.replaces).collect();
        let (mut retired, live): (Vec<_>, Vec<_>) =
            with(Status::Live).partition(|file| file.revision().is_some_and(|own| replaced.contains(&own)));
        retired.extend(with(Status::Superseded));
        verdict.drafts = with(Status::Draft).collect();
        let has_sheets = live.iter().any(|file| file.is(Medium::Sheet) && self.counts(file));
        let (drawings, others): (Vec<_>, Vec<_>) =
            live.into_iter().partition(|file| self.counts(file) && !(has_sheets && file.is(Medium::Source)));

        let (latest, mut lower) = self.latest_edition(&drawings, &mut verdict);
        let highest = self.highest(&latest);
        let (mut top, rest): (Vec<&Drawing>, Vec<_>) =
            latest.iter().partition(|one| one.revision() == highest);
        let (revised, unrevised): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|one| one.revision().is_some());
        lower.extend(revised);

        self.weigh_unrevised(&unrevised, &top, copies, &mut verdict);
        self.weigh_clues(&top, copies, &mut verdict);
        self.check_title_blocks(&top, &lower, &mut verdict);
        if let Some(highest) = highest {
            self.check_order(highest, &latest, &retired, &mut verdict);
            self.check_parts_list(highest, &mut verdict);
        }
        self.check_spelling(&top, &lower, &mut verdict);
        self.check_flags(&top, &mut verdict);
        order::check_standing(&top, &lower, &mut verdict);
        set_variants_aside(&mut top, &mut verdict);
        let retired_drawings: Vec<_> = retired.iter().copied().filter(|file| self.counts(file)).collect();
        owners::check(&top, &lower, &retired_drawings, copies, &mut verdict);
        let kept = sheets::check(&top, &lower, &retired, self.catalogue.conventions, &mut verdict);
        if verdict.conflicts.is_empty() {
            self.check_title_blocks(&kept, &[], &mut verdict);
        }
        lower.retain(|drawing| kept.iter().all(|sheet| sheet.id != drawing.id));
        top.extend(kept);
        check_copies(&top, copies, &mut verdict);
        let (alongside, behind) = self.weigh_others(&others, &top, &mut verdict);
        self.check_gaps(&mut verdict);
        if verdict.conflicts.is_empty() {
            self.check_later_edition(&top, &mut verdict);
        }

        if verdict.conflicts.is_empty() {
            top.extend(alongside);
            lower.extend(behind);
            let is_stale = |old: &&Drawing| top.iter().all(|drawing| drawing.format != old.format);
            (verdict.stale, verdict.superseded) = lower.into_iter().partition(is_stale);
            // What is printed comes first.
            top.sort_by_key(|file| (!file.format.is_general(), !file.is(Medium::Sheet)));
            (verdict.revision, verdict.current) = (highest, top);
        } else {
            verdict.to_compare.extend(top.iter().chain(&unrevised).map(|drawing| &drawing.id));
            verdict
                .to_compare
                .extend(verdict.doubts.iter().filter(|clue| clue.is_a_file()).map(|clue| &clue.id));
            verdict.related.retain(|file| drawings.iter().all(|drawing| drawing.id != file.id));
            verdict.related.extend(alongside.into_iter().chain(behind));
            verdict.candidates.extend(drawings);
        }
        verdict.superseded.extend(retired);
        verdict
    }

    fn counts(&self, file: &Drawing) -> bool {
        self.family.counts(file, self.catalogue)
    }

    pub fn is_after(&self, a: &Revision, b: &Revision) -> bool {
        self.catalogue.is_after(a, b)
    }

    fn highest(&self, drawings: &[&'a Drawing]) -> Option<&'a Revision> {
        drawings
            .iter()
            .filter_map(|one| one.revision())
            .reduce(|a, b| if self.is_after(b, a) { b } else { a })
    }

    /// The revisions that the parts list releases, as written there.
    pub fn released(&self) -> impl Iterator<Item = &'a str> {
        self.family.rows.iter().filter_map(|part| part.released.as_deref())
    }
}

/// Beside a drawing in the part's plain name, one that adds a further code, as `RevC_4GB` does, is a variant's.
/// A board's test fixture is none of its documents.
fn set_variants_aside<'a>(top: &mut Vec<&'a Drawing>, verdict: &mut Verdict<'a>) {
    let plain: Vec<_> = top
        .iter()
        .filter(|one| one.title.is_empty() && one.variant.is_empty())
        .map(|one| one.slot())
        .collect();
    let adds_a_code = |one: &Drawing| one.title.iter().any(|word| is_a_code(word));
    let is_a_board = top.iter().any(|one| one.is_of_a_board() && !one.is_of_a_tool());
    let is_aside = |one: &Drawing| {
        (adds_a_code(one) && plain.contains(&one.slot())) || (is_a_board && one.is_of_a_tool())
    };
    verdict.related.extend(top.extract_if(.., |one| is_aside(one)));
}

/// `4gb`, `m8` and `dn50` are codes. `fix2`, `final10` and `2nd` count somebody's tries.
fn is_a_code(word: &str) -> bool {
    let (name, count) = word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let is_a_try = name.chars().all(char::is_alphabetic)
        && match name.chars().count() {
            0 | 1 => false,
            2 | 3 => count.trim_start_matches('0').len() < 2,
            _ => true,
        };
    word.contains(|c: char| c.is_ascii_digit()) && !is_a_try && !["1st", "2nd", "3rd"].contains(&word)
}

/// Files that claim to be the same format, sheet and view must have the same bytes.
fn check_copies(current: &[&Drawing], copies: &Copies, verdict: &mut Verdict) {
    let mut firsts = HashMap::new();
    for drawing in current {
        let first = *firsts.entry(drawing.slot()).or_insert(drawing);
        if !copies.equal(&first.id, &drawing.id) {
            let (a, b) = (shown(&first.id), shown(&drawing.id));
            let why = match drawing.revision() {
                Some(revision) => {
                    format!("{a} and {b} both claim to be revision {revision}, and are not the same file.")
                }
                None => format!(
                    "{a} and {b} have no revision and are not the same file. Dates and words such as final or new do not show which is later."
                ),
            };
            return verdict.refuse(why, SUPERSEDE);
        }
    }
}
