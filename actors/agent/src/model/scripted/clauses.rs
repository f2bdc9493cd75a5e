//! Cuts a question into clauses, one job each. An "and" cuts only where a new job starts after it.

use super::vocabulary::*;
use super::words::{Stop, Word, Words};

pub(super) struct Clause<'a> {
    pub words: &'a [Word],
    /// The person says not to do this.
    pub forbidden: bool,
}

pub(super) fn clauses(words: &[Word]) -> Vec<Clause<'_>> {
    let mut clauses = Vec::new();
    for mut rest in words.split_inclusive(|word| word.stop == Stop::Sentence) {
        let mut forbidden = false;
        while !rest.is_empty() {
            let mut cuts = (1..rest.len()).map(|at| rest.split_at(at));
            let (words, after) = cuts.find(|(left, right)| cuts_here(left, right)).unwrap_or((rest, &[]));
            // A "don't" reaches to the end of its sentence, or to a word that turns it round.
            let turned = words.skip_any("and").opens("but just only instead");
            forbidden = forbids(words) || (forbidden && !turned);
            clauses.push(Clause { words: words.skip_any(JOIN).trim_any(JOIN), forbidden });
            rest = after;
        }
    }
    clauses
}

fn forbids(words: &[Word]) -> bool {
    let head = words.skip_any(LEAD).skip_any("do");
    head.opens("dont not never no") && !head.has("know remember sure idea forget")
}

fn cuts_here(left: &[Word], right: &[Word]) -> bool {
    let joined = right.opens(JOIN) || left.last().is_some_and(|word| word.stop == Stop::Comma);
    if !joined || left.skip_any(LEAD).skip_any(JOIN).is_empty() {
        return false;
    }
    let right = right.skip_any(JOIN);
    let head = right.skip_any(LEAD).skip_any(ARTICLE);
    let starts_a_job = [TIDY, PLACE, DELETE, READ, ASK, NEGATION, EXCEPT].iter().any(|list| head.opens(list))
        || right.opens("i im we its")
        || opens_an_unknown_order(left, right);
    starts_a_job && !inside_a_name(left, right)
}

/// As in "and order me a pizza". After an order to file such words may limit it, so there they stay uncut.
fn opens_an_unknown_order(left: &[Word], right: &[Word]) -> bool {
    let [verb, object, ..] = right.skip_any(LEAD) else { return false };
    verb.text.chars().all(char::is_lowercase)
        && !verb.is("in on for of from with to into at")
        && (object.is("me us it them") || object.is(ARTICLE))
        && ![TIDY, TIDIED, PLACE].iter().any(|list| left.has(list))
}

/// As in "delete Cut and sort list.pdf" and "tidy the Cut and Sort folder".
fn inside_a_name(left: &[Word], right: &[Word]) -> bool {
    let right = right.before(JOIN);
    let is_complete = left.has_file()
        || [FOLDER, FILES, INCOMING, PRONOUN, SAYS, GOES, DUPLICATE, "anything"]
            .iter()
            .any(|list| left.has(list))
        || left.closes("file");
    let head = left.skip_any(LEAD);
    let wants_a_file = [DELETE, PLACE, READ].iter().any(|list| head.opens(list))
        || head.has_pair("what where", "does should")
        || head.has_pair("content contents", "of");
    let capital = right.first().is_some_and(|word| word.text.starts_with(char::is_uppercase));
    let names_a_folder = capital && right.has(FOLDER) && !right.has(ARTICLE) && !right.has(INCOMING);
    if wants_a_file {
        !is_complete && right.has_file()
    } else {
        names_a_folder && !left.has(FOLDER) && !left.has(INCOMING)
    }
}
