//! A trial of the filing on the drive's own documents: each is hidden, and decided on as if it had just arrived.

use std::collections::BTreeMap;

use drive::record::report::{Cause, Evaluation, FolderScore, Score};
use drive::{Fact, File, Folder, Reader, Status, path, text};
use serde_json::json;
use supervision::Result;

use super::case::Case;
use super::evidence::Witness;
use super::finding::record;
use super::first_clues;
use super::learned::{Learner, Lessons};
use super::observe::Observed;
use super::parts::Parts;
use crate::facts::{Facts, WholeDrive};
use crate::learn::{self, Read, Reading};
use crate::shared::gaps;
use crate::{Context, Finding};

/// Documents are hidden in this many groups, and everything is learned afresh without each group.
const FOLDS: usize = 20;

/// A filed document, and the same as it would lie in Incoming.
struct Hidden<'a> {
    filed: &'a File,
    arrived: File,
    read: &'a Read,
}

pub(crate) async fn evaluate(
    reader: &Reader,
    facts: &Facts<'_>,
    drive: &WholeDrive,
    without_names: bool,
) -> Result<Finding> {
    let examples = learn::examples(facts);
    let read = learn::read(reader, &examples, learn::MAX_SCANS, &Reading::new).await?;
    let incoming =
        facts.tree.target(facts.rules.incoming().first().map_or(path::ROOT, String::as_str), &[]).folder;
    let is_tried =
        |file: &File| facts.voting_from(file).is_some_and(|folder| folder.id.as_str() != path::ROOT);
    let mut hidden = Vec::new();
    for (&filed, read) in examples.iter().zip(&read).filter(|(file, _)| is_tried(file)) {
        let extension = filed.name.rsplit_once('.').map(|(_, it)| format!(".{it}")).unwrap_or_default();
        let name = if without_names {
            format!("scan{:04}{extension}", hidden.len() + 1)
        } else {
            filed.name.clone()
        };
        let id = path::join(&incoming.id, &name).into();
        hidden.push(Hidden {
            filed,
            arrived: File { id, name, folder: Some(incoming.id.clone()), ..filed.clone() },
            read,
        });
    }
    // Neighbours in this order go to different folds, so each folder loses as few examples as it can.
    hidden.sort_by_key(|it| (&it.filed.folder, &it.filed.id));
    let named: Vec<_> = hidden.iter().map(|it| (it.filed, it.arrived.name.as_str())).collect();
    let mut observed = Observed::default();
    observed.fit_rules(reader, facts, &named).await?;

    let (mut folders, mut total, mut misfiles) = (BTreeMap::<_, Score>::new(), Score::default(), Vec::new());
    let mut causes = BTreeMap::new();
    for fold in 0..FOLDS.min(hidden.len()) {
        let fold: Vec<_> = hidden.iter().skip(fold).step_by(FOLDS).collect();
        let mut context: Context = facts.context.clone();
        // What we filed ourselves is no evidence, which hides these from every signal.
        context.past.filings.filed.extend(fold.iter().map(|it| it.filed.id.clone()));
        let facts = Facts::new(drive, facts.rules, &context);
        let rest = examples
            .iter()
            .copied()
            .zip(&read)
            .filter(|(file, _)| !context.past.filings.filed.contains(&file.id));
        let lessons = Lessons::new(&facts, rest);
        for (it, to) in fold.iter().zip(destinations(&facts, &fold, &incoming, &observed, &lessons)?) {
            let to = to.inspect_err(|cause| *causes.entry(*cause).or_default() += 1).ok();
            let home = path::split(it.filed.id.as_str()).0;
            let is_right = to.map(|to| to.id.as_str() == home);
            for counts in [folders.entry(home).or_default(), &mut total] {
                counts.documents += 1;
                counts.right += usize::from(is_right == Some(true));
                counts.misfiled += usize::from(is_right == Some(false));
                counts.asked += usize::from(to.is_none());
                counts.unreadable += usize::from(to.is_none() && it.read.is_err());
            }
            misfiles.extend(to.filter(|_| is_right == Some(false)).map(|to| {
                record(Status::Info, Fact::Misfile { to: to.place().name })
                    .about(&it.filed.id, &it.filed.name)
            }));
        }
    }
    misfiles.sort_by(|a, b| a.target_id.cmp(&b.target_id));
    let folders: Vec<_> =
        folders.into_iter().map(|(id, counts)| FolderScore { folder: text::error(id), counts }).collect();
    let result = json!({"total": total, "folders": folders, "causes": causes});
    let limited_to = (examples.len() == learn::MAX_EXAMPLES).then_some(learn::MAX_EXAMPLES);
    let trial =
        Evaluation { without_names, total, folders, causes, limited_to, gaps: gaps(&facts.listing.gaps) };
    let head = record(Status::Info, Fact::Evaluation(trial));
    Ok(Finding::new([head].into_iter().chain(misfiles).collect(), result))
}

/// Where a tidy would send each, or why it would ask. Holds that concern other files, such as copies and revisions, are left out.
fn destinations<'a>(
    facts: &'a Facts<'a>,
    fold: &[&'a Hidden<'a>],
    incoming: &'a Folder,
    observed: &Observed<'a>,
    lessons: &Lessons<'a, '_>,
) -> Result<Vec<std::result::Result<&'a Folder, Cause>>> {
    let arrivals: Vec<_> = fold.iter().map(|it| &it.arrived).collect();
    let (witness, parts) = (Witness::new(facts)?, Parts::new(facts, &arrivals, Default::default()));
    let case = |it: &&'a Hidden| {
        let by_rules = observed.house_clues(it.filed, facts);
        Case::new(&it.arrived, incoming, first_clues(by_rules, &it.arrived, &witness, &parts))
    };
    let mut cases: Vec<_> = fold.iter().map(case).collect();
    let learner = Learner::new(facts, &parts, cases.iter());
    learner.advise_all(cases.iter_mut().zip(fold.iter().map(|it| it.read)).collect(), Some(lessons));
    let destination = |case: Case<'a>| {
        let (cause, mut decision) = (case.cause, case.weigh(facts));
        decision.hold_if_closed(facts);
        decision.destination().ok_or(cause.unwrap_or(Cause::Other))
    };
    Ok(cases.into_iter().map(destination).collect())
}
