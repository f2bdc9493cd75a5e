//! What the journal says that we have moved.

use drive::record::report::Activity;
use drive::{Fact, Record, Status};
use supervision::Result;

use crate::search::start_of;
use crate::show::past_move;
use crate::{Finding, Landed, Skill};

/// `moves` are oldest first.
pub(crate) fn recent(moves: &[Landed], since: Option<&str>) -> Result<Finding> {
    let since = since.map(start_of).transpose()?;
    let is_recent = |landed: &&Landed| since.as_ref().is_none_or(|since| since.timestamp() <= landed.at);
    let moves: Vec<_> = moves.iter().rev().filter(is_recent).map(|landed| past_move(landed, None)).collect();
    let head = Activity { moves: moves.len(), since: since.map(|since| since.date().to_string()) };
    let facts = [Fact::Activity(head.clone())].into_iter().chain(moves.into_iter().map(Fact::PastMove));
    let records = facts.map(|fact| Record::new(Skill::RecentActivity, Status::Info, fact));
    Ok(Finding::new(records.collect(), head))
}
