//! Whether the `D` of `1186-D` or the `7` of `025441_7` is a revision, or part of the code.
//!
//! It is decided for all the names that differ only in their tails, by their title blocks, the parts list and
//! the house's habit, in that order.

use std::collections::{HashMap, HashSet};

use names::words::key;
use names::{Medium, Shape, Sign, Status};

use super::block::printed_revision;
use super::folders::Above;
use super::path::{Reading, Readings};
use crate::drawing::{ClueKind, Drawing, Mark, Witness};
use crate::habits::Habits;
use crate::index::Blocks;

/// The names that differ only in their tails. Numbers may count sheets in one format and revisions in another.
type Kin = (String, Shape, Option<&'static str>);

#[derive(Default)]
struct Evidence {
    /// Title blocks or folders that give the tail as the revision, and those of them that are not A, 0 or 1.
    agree: usize,
    agree_beyond_the_first: usize,
    /// Title blocks that give another revision.
    differ: usize,
    /// A title block, a folder or the parts list has the tail as part of the number.
    is_in_the_number: bool,
    live: HashSet<String>,
    /// Every tail, live or not.
    seen: HashSet<String>,
}

fn kin(shape: Shape, tailed: &Drawing) -> Kin {
    (tailed.key.clone(), shape, (shape.sign == Sign::Number).then_some(tailed.format.name))
}

impl Readings {
    fn both(&self) -> Option<(Shape, &Drawing, &Drawing)> {
        let (shape, tailed) = self.tailed.as_deref()?;
        Some((*shape, self.plain.drawing.as_ref()?, tailed.drawing.as_ref()?))
    }
}

impl Evidence {
    fn weigh(
        &mut self,
        (shape, plain, tailed): (Shape, &Drawing, &Drawing),
        blocks: &Blocks,
        listed: &HashSet<String>,
    ) {
        let Some(tail) = tailed.revision() else { return };
        self.seen.insert(tail.to_string());
        if tailed.status == Status::Live && !tailed.waits {
            self.live.insert(tail.to_string());
        }
        let block = blocks.get(&plain.id).and_then(|block| block.as_ref().ok());
        let printed = block.and_then(printed_revision);
        let number = block.and_then(|block| block.number.as_deref()).map(key);
        let is_printed_whole = number.is_some_and(|number| number.ends_with(&plain.key));
        let is_other_scheme = printed.as_ref().is_some_and(|printed| printed.is_number() != tail.is_number());
        let is_dash_number = shape.sign == Sign::Number && printed.is_some();
        self.is_in_the_number |=
            listed.contains(&plain.key) || (is_printed_whole && (is_other_scheme || is_dash_number));
        self.is_in_the_number |=
            shape.sign == Sign::Number && Above::of(plain.id.as_str()).is_home_of(&plain.key);
        let by_folder =
            tailed.claims.iter().any(|claim| claim.by == Witness::Folder && claim.revision == *tail);
        if by_folder || printed.as_ref() == Some(tail) {
            self.agree += 1;
            self.agree_beyond_the_first += usize::from(!tail.is_first());
        } else {
            self.differ += usize::from(printed.is_some());
        }
    }

    /// Whether one of the two letters before this L or R is among the tails.
    fn leads_up_to(&self, hand: &str) -> bool {
        let before = if hand == "L" { ["J", "K"] } else { ["P", "Q"] };
        before.iter().any(|letter| self.seen.contains(*letter))
    }

    /// `None` if the tail is part of the code.
    fn mark(&self, shape: Shape, habits: &Habits, drawing: &Drawing) -> Option<Mark> {
        // `Plate_A` at revision A may be chance.
        let is_shown =
            self.differ == 0 && (self.agree_beyond_the_first > 0 || (self.agree > 0 && self.live.len() < 2));
        // Dash numbers are live side by side, whatever the house does elsewhere.
        let is_habit = habits.has(shape) && (shape.sign != Sign::Number || self.live.len() < 2);
        if self.is_in_the_number {
            None
        } else if is_shown || is_habit {
            Some(Mark::Tail(shape))
        } else {
            // A schematic has no thickness, so its 1.2 is a version. Its 1v2 may be a voltage, unless a 1v0 went before.
            let may_be_volts =
                self.seen.iter().all(|tail| tail.contains('V') && !["1V0", "1V1"].contains(&tail.as_str()));
            let is_a_version = shape.sign == Sign::Decimal && drawing.is_of_a_board() && !may_be_volts;
            let is_customary = shape.is_usual() || is_a_version;
            is_customary.then_some(Mark::Guess(shape))
        }
    }
}

/// One reading for each file. `listed` holds the keys of the parts list.
pub(crate) fn settle(
    all: Vec<Readings>,
    habits: &Habits,
    blocks: &Blocks,
    listed: &HashSet<String>,
) -> Vec<Reading> {
    let mut evidence = HashMap::<Kin, Evidence>::new();
    for both @ (shape, _, tailed) in all.iter().filter_map(Readings::both) {
        evidence.entry(kin(shape, tailed)).or_default().weigh(both, blocks, listed);
    }
    // The other letters that end this code, where an L or an R may be one more of them: it stands alone, or they lead up to it.
    let letters_beside = |shape: Shape, drawing: &Drawing| {
        let is_alone = evidence.get(&kin(shape, drawing)).is_some_and(|hands| hands.seen.len() == 1);
        let letters = evidence.get(&kin(Shape { sign: Sign::Letter, ..shape }, drawing));
        letters
            .filter(|letters| shape.sign == Sign::Hand && !letters.is_in_the_number)
            .filter(|letters| is_alone || letters.leads_up_to("L") || letters.leads_up_to("R"))
    };
    let choose = |Readings { mut plain, tailed }: Readings| {
        let Some((shape, mut reading)) = tailed.map(|tailed| *tailed) else { return plain };
        let (Some(whole), Some(drawing)) = (&mut plain.drawing, &mut reading.drawing) else { return plain };
        let Some(evidence) = evidence.get(&kin(shape, drawing)) else { return plain };
        let letters = letters_beside(shape, drawing);
        // An L and an R that are both in use are two letters or two hands.
        let is_a_letter = letters.zip(drawing.revision()).is_some_and(|(letters, own)| {
            evidence.live.iter().chain([&own.to_string()]).all(|hand| letters.leads_up_to(hand))
        });
        let is_small = whole.code.ends_with(char::is_lowercase) && drawing.code.contains(char::is_uppercase);
        // One small letter after capitals is written unlike a revision, unless something shows that it is one.
        let is_a_suffix = shape.is_usual() && is_small && evidence.seen.len() == 1 && evidence.agree == 0;
        if let Some(mark) = evidence
            .mark(shape, habits, drawing)
            .filter(|_| !is_a_suffix)
            .or(is_a_letter.then_some(Mark::Guess(shape)))
        {
            drawing.mark = Some(mark);
            drawing.is_vouched_for = whole.is_vouched_for || (shape.after_serial && !whole.is_among_papers);
            drawing.called.push(whole.key.clone());
            return reading;
        }
        if shape.sign == Sign::Hand && letters.is_none() {
            return plain;
        }
        whole.stem = Some(drawing.key.clone());
        if whole.is(Medium::Sheet) && !evidence.is_in_the_number && evidence.differ == 0 {
            let kind = match shape.sign {
                Sign::Letter | Sign::Hand | Sign::Decimal => ClueKind::Lettered,
                Sign::Number if whole.format.is_general() => ClueKind::IfLater,
                Sign::Number => ClueKind::Beside,
            };
            plain.clues.push(drawing.clue(drawing.key.clone(), kind));
        }
        plain
    };
    all.into_iter().map(choose).collect()
}
