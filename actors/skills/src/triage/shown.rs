//! A drawing whose name says nothing, but whose title block shows a part that is filed.
//!
//! Invariant: it is filed only as a further format of the revision in use.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::OnceLock;

use drive::{Signal, text};

use super::Facts;
use super::decide::Decision;
use super::evidence::Clue;
use super::formats::{self, Layout};
use super::holds::DECISION;
use super::learned::Case;
use super::parts::{Filed, home};
use crate::learn::TitleBlock;
use crate::names::{self, Status};

pub(super) struct Doubt {
    why: String,
    release: bool,
}

impl Doubt {
    pub fn hold(self, decision: &mut Decision) {
        decision.hold(self.why, if self.release { "a release decision" } else { DECISION });
        decision.release = self.release;
    }
}

/// The filed drawings by code. Names are parsed only once a title block asks.
pub(super) struct Known<'a> {
    facts: &'a Facts<'a>,
    parts: OnceLock<HashMap<String, Vec<Filed<'a>>>>,
}

impl<'a> Known<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        Self { facts, parts: OnceLock::new() }
    }

    fn parts(&self) -> &HashMap<String, Vec<Filed<'a>>> {
        self.parts.get_or_init(|| {
            let (facts, mut parts) = (self.facts, HashMap::<_, Vec<_>>::new());
            for (file, drawing) in names::read_all(&facts.listing.files, facts.rules.drawings()) {
                let is_filed = !facts.tree.is_incoming(file.id.as_str()) && !facts.is_unconfirmed(file);
                if is_filed && drawing.status != Status::Draft {
                    parts.entry(TitleBlock::key(&drawing.code)).or_default().push((file, drawing));
                }
            }
            parts
        })
    }

    pub fn advise(&self, case: &mut Case<'a>, block: &TitleBlock) {
        let facts = self.facts;
        // A bare number may be a year or a quantity, unless a revision goes with it.
        let codes =
            block.codes.iter().filter(|code| block.revision.is_some() || code.contains(char::is_alphabetic));
        let mut shown = codes.filter_map(|code| self.parts().get_key_value(code));
        let Some((key, filed)) = shown.next() else { return };
        let in_use = || filed.iter().filter(|(_, old)| old.status == Status::Live);
        let Some((example, old)) = in_use().next().or(filed.first()) else { return };
        let (code, id) = (text::name(&old.code), text::error(example.id.as_str()));
        let revision = block.revision.as_ref().filter(|_| shown.all(|other| other.0 == key));
        let stands = |old: &Filed| names::order(revision?, &old.1.revision, facts.rules.drawings());
        let fellows: Vec<_> =
            in_use().filter(|old| stands(old) == Some(Ordering::Equal)).map(|old| old.0).collect();
        let is_further_format = !fellows.is_empty()
            && fellows.iter().all(|fellow| formats::of(&fellow.name) != formats::of(&case.file.name))
            && in_use().count() == fellows.len();
        let to = is_further_format
            .then(|| {
                home(case.file, &fellows, facts, &Layout::new(&facts.tree, facts.homes.values().copied()))
            })
            .flatten();
        let detail = format!("its text shows part {code}, which is filed as {id}");
        let guesses = facts.voting_from(example).into_iter().collect();
        // A letter may quote a part and its revision too, so the text must also be like the drawings'.
        let to = to.filter(|_| {
            case.clues.iter().any(|clue| clue.signal == Signal::SimilarText && clue.folder.is_some())
        });
        case.clues.insert(0, Clue { guesses, ..Clue::new(Signal::SamePart, detail, to) }.citing(&example.id));
        let release = filed.iter().all(|old| stands(old) == Some(Ordering::Greater));
        let why = match revision {
            _ if to.is_some() => return,
            Some(new) if release => format!(
                "Its text shows a new revision, {new}, of a drawing that is filed at {}: {id}. \
                 To release it, first rename it after that file, with the new revision.",
                old.revision
            ),
            Some(new) => {
                format!("Its text shows revision {new} of {code}, which is filed at {}: {id}.", old.revision)
            }
            None => {
                format!("Its text shows part {code}, which is filed as {id}, but not plainly which revision.")
            }
        };
        (case.doubt, case.remark) = (Some(Doubt { why, release }), None);
    }
}
