//! Filing: a decision for each file of a folder, or one file put where somebody says.

mod case;
mod clue;
mod conflicts;
mod decide;
mod destination;
mod evaluate;
mod evidence;
mod finding;
mod formats;
mod fresh;
mod holds;
mod learned;
mod observe;
mod papers;
mod parts;
mod place;
mod question;
mod release;
mod renaming;
mod shown;
mod standing;
mod vote;

use std::collections::{BTreeSet, HashMap, HashSet};

use drive::{File, FileId, Gap, Reader, text};
use supervision::Result;

use self::case::Case;
use self::clue::Clue;
use self::decide::{Decision, Tier};
pub(crate) use self::evaluate::evaluate;
use self::evidence::Witness;
use self::observe::Observed;
use self::parts::Parts;
pub(crate) use self::place::place;
use crate::duplicates::Duplicates;
use crate::facts::Facts;
use crate::shared::{files_named, row};

pub(crate) struct Triage<'a> {
    facts: &'a Facts<'a>,
    only: Option<&'a str>,
    withheld: usize,
    gaps: Vec<Gap>,
    decisions: Vec<Decision<'a>>,
}

impl<'a> Triage<'a> {
    /// Decides on the files of the tidied folders, or on those of them that `only` names.
    pub async fn new(
        reader: &Reader,
        facts: &'a Facts<'a>,
        only: Option<&'a str>,
        standing: &BTreeSet<FileId>,
    ) -> Result<Self> {
        let is_inside = |file: &&File| file.folder.as_ref().is_some_and(|folder| facts.is_tidied(folder));
        let (withheld, mut files): (Vec<_>, Vec<_>) =
            facts.listing.files.iter().filter(is_inside).partition(|file| row(file).withheld);
        files.sort_by_key(|&file| (&file.folder, &file.name));
        let files = fresh::worth_deciding(reader, facts, files, standing).await?;
        let observed = Observed::read(reader, facts, &files).await?;
        let mut decisions = decide(reader, facts, &files, &observed).await?;

        // Narrowing comes last, so that asking for one file never moves what a whole tidy would hold.
        if let Some(name) = only {
            let named: HashSet<_> =
                files_named(files.iter().copied(), name).iter().map(|file| &file.id).collect();
            let is_named = |decision: &Decision| named.contains(&decision.file.id);
            let sets: HashSet<_> =
                decisions.iter().filter(|one| is_named(one)).filter_map(|one| one.set).collect();
            decisions.retain(|one| is_named(one) || one.set.is_some_and(|set| sets.contains(&set)));
        }
        let waits_in_cloud = |entry: &&Gap| {
            entry.why == Gap::PLACEHOLDER && facts.is_tidied(&drive::path::split(&entry.id).0.into())
        };
        let gaps = facts.listing.gaps.iter().chain(facts.listing.skipped.iter().filter(waits_in_cloud));
        let gaps = gaps.cloned().chain(observed.gaps).collect();
        Ok(Self { facts, only, withheld: withheld.len(), gaps, decisions })
    }

    /// Holds whatever is bound for another folder than the one named. False if those words name no folder at all,
    /// and so are nothing to ask a person about.
    pub fn keep_to(&mut self, named: &str) -> bool {
        let facts = self.facts;
        let is_a_folder = facts.folder(named).is_some()
            || facts.all_folders.iter().any(|folder| text::fold(&folder.name) == text::fold(named))
            || self.decisions.iter().any(|decision| decision.is_bound_for(named, facts));
        self.decisions.iter_mut().for_each(|decision| decision.hold_unless_bound_for(named, facts));
        holds::hold_sets(&mut self.decisions, |decision| decision.set.is_some());
        is_a_folder
    }
}

/// A house rule leaves no room for other signals.
fn first_clues<'a>(
    by_rules: Vec<Clue<'a>>,
    file: &File,
    witness: &Witness<'a>,
    parts: &Parts<'a>,
) -> Vec<Clue<'a>> {
    if by_rules.is_empty() { witness.clues(file, parts) } else { by_rules }
}

async fn decide<'a>(
    reader: &Reader,
    facts: &'a Facts<'a>,
    files: &[&'a File],
    observed: &Observed<'a>,
) -> Result<Vec<Decision<'a>>> {
    let papers = papers::papers(reader, facts, observed).await?;
    let (witness, parts) = (Witness::new(facts)?, Parts::read(reader, facts, files, false, &papers).await?);
    let case = |&file: &&'a File| {
        let clues = first_clues(observed.house_clues(file, facts), file, &witness, &parts);
        Some(Case::new(file, facts.folders.of(file)?, clues))
    };
    let mut cases: Vec<_> = files.iter().filter_map(case).collect();
    if facts.profile.is_folder() {
        let is_ready =
            |case: &&mut Case| !observed.holds.contains_key(&case.file.id) && !facts.is_dismissed(case.file);
        learned::consult(reader, facts, &parts, cases.iter_mut().filter(is_ready).collect()).await?;
    }
    let remarks: Vec<_> = cases.iter_mut().map(|case| case.remark.take()).collect();
    // Without bytes to compare, copies are told by what the drive records of them.
    let groups =
        if facts.profile.is_folder() { Vec::new() } else { Duplicates::among(&facts.listing.files).groups };
    let copies: HashMap<_, _> =
        groups.iter().flat_map(|group| group.copies.iter().map(move |copy| (&copy.id, group))).collect();
    let alone = |case: Case<'a>| {
        let (file, here, mut decision) = (case.file, case.here, case.weigh(facts));
        if decision.tier == Tier::Leave {
            return decision;
        }
        decision.excluded = facts.context.scope.excludes(&file.id, &here.place());
        if let Some(why) = observed.holds.get(&file.id) {
            decision.settle(Tier::Wait, format!("It waits because {}.", drive::text::error(why)));
        } else if facts.is_dismissed(file) {
            decision.settle(Tier::Leave, "A person dismissed the question about it.".into());
        } else if let Some(group) = copies.get(&file.id) {
            decision.hold_duplicate(group, &facts.folders);
        } else {
            parts.hold_revision(&mut decision);
            decision.hold_if_closed(facts);
            decision.hold_if_conflict_copy();
        }
        decision
    };
    let mut decisions: Vec<_> = cases.into_iter().map(alone).collect();
    holds::hold_identical(&mut decisions, &observed.identical, facts);
    parts.hold_rivals(&mut decisions);
    if facts.profile.is_folder() && facts.rules.renames() {
        renaming::name_all(reader, facts, &parts, &mut decisions).await?;
    }
    // A returned file still competes for its name, or a poorer namesake would be filed in its stead.
    holds::hold_namesakes(&mut decisions, facts);
    decisions.iter_mut().for_each(|decision| decision.hold_if_returned(facts));
    if facts.profile.is_folder() {
        holds::hold_sets(&mut decisions, |Decision { file, .. }| {
            parts.issue(file).is_some() || formats::is_cad(&file.name)
        });
    }
    for (decision, remark) in decisions.iter_mut().zip(remarks) {
        if let Some(why) = observed.unreadable.get(&decision.file.id) {
            decision.why += &format!(" Its text could not be read: {why}.");
        } else if let Some(remark) = remark.filter(|_| decision.copy.is_none() && !decision.is_settled()) {
            decision.why += &format!(" {remark}");
        }
    }
    Ok(decisions)
}
