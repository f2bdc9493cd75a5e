//! How sure the learner must be of each family, from trials on this drive's own examples.
//!
//! An example is tried twice. Hidden alone, it shows what members of its family score, and which other family
//! it is mistaken for. Hidden with its whole family, it is a stranger, and shows what strangers score.

use std::collections::HashMap;

use rayon::prelude::*;

use super::index::Index;
use super::judge::{Opinion, TWIN, VOTERS, judge};

/// More are tried if that is what it takes to try [`VOTERS`] of each family.
const TRIALS: usize = 400;
/// These floors hold where trials show nothing, as on a drive with one folder.
const MIN_SCORE: f32 = 0.3;
const MIN_MARGIN: f32 = 0.5;
/// The share that a document must reach of what the weaker members of its family score.
const MIN_OF_MEMBERS: f32 = 0.6;
/// How far above a mistake the bar is set.
const CLEARANCE: f32 = 0.05;
/// People misfile too. One confident mistake in this many trials is taken for theirs.
const STRAY_IN: usize = 25;

pub(super) struct Bar {
    pub score: f32,
    pub margin: f32,
}

#[derive(Default)]
struct Trials {
    right: Vec<Opinion>,
    wrong: Vec<Opinion>,
    strangers: Vec<Opinion>,
}

fn quantile(opinions: &[Opinion], score: fn(&Opinion) -> f32, share: f32) -> f32 {
    let mut scores: Vec<_> = opinions.iter().map(score).collect();
    scores.sort_by(f32::total_cmp);
    scores.get((scores.len().saturating_sub(1) as f32 * share).round() as usize).copied().unwrap_or(0.0)
}

/// A family in which fewer than two trials ended rightly has no bar, and so is no destination.
pub(super) fn calibrate(index: &Index, family_of: &[usize]) -> HashMap<usize, Bar> {
    let mut seen = HashMap::<_, usize>::new();
    let mut turns: Vec<_> = (0..)
        .zip(family_of)
        .map(|(example, &family)| {
            (*seen.entry(family).and_modify(|turn| *turn += 1).or_default(), example, family)
        })
        .collect();
    turns.sort_unstable();
    let tried = turns.partition_point(|turn| turn.0 < VOTERS).max(TRIALS);
    let trial = |&(_, example, family): &(usize, usize, usize)| {
        let ranking = index.ranking(&index.vectors[example]).into_iter();
        let alone = judge(index, family_of, ranking.clone().filter(|near| near.0 != example));
        (family, alone, judge(index, family_of, ranking.filter(|near| family_of[near.0] != family)))
    };
    let mut trials = HashMap::<_, Trials>::new();
    for (family, alone, stranger) in turns.par_iter().take(tried).map(trial).collect::<Vec<_>>() {
        if let Some(opinion) = alone {
            let chosen = opinion.families[0];
            let trials = trials.entry(chosen).or_default();
            if chosen == family {
                trials.right.push(opinion)
            } else if opinion.agreed || opinion.likeness > TWIN {
                trials.wrong.push(opinion)
            }
        }
        if let Some(opinion) = stranger.filter(|opinion| !opinion.is_outlier() && opinion.agreed) {
            trials.entry(opinion.families[0]).or_default().strangers.push(opinion);
        }
    }
    trials.into_iter().filter_map(|(family, trials)| Some((family, trials.bar()?))).collect()
}

impl Trials {
    fn bar(&self) -> Option<Bar> {
        self.right.get(1)?;
        let strange = quantile(&self.strangers, |it| it.score, 0.9) + CLEARANCE;
        let score = MIN_SCORE.max(strange).max(MIN_OF_MEMBERS * quantile(&self.right, |it| it.score, 0.25));
        let mut mistakes: Vec<_> =
            self.wrong.iter().filter(|it| it.score >= score).map(|it| it.margin).collect();
        mistakes.sort_by(|a, b| b.total_cmp(a));
        let confident = quantile(&self.right, |it| it.margin, 0.25);
        let strays = mistakes.iter().take(self.right.len() / STRAY_IN).filter(|it| **it >= confident).count();
        let margin = mistakes.get(strays).map_or(0.0, |worst| worst + CLEARANCE).max(MIN_MARGIN);
        Some(Bar { score, margin })
    }
}
