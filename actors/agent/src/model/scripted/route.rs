//! From a request to its jobs, a clause at a time.

use super::job::Job;
use super::order::{self, PLACE, TIDY, bare};
use super::question::{Drive, Question};
use super::words::{Stop, Word, Words, split};

/// After "and" or a comma, one of these starts a clause.
const OPENERS: &str = "find show list count give get tell check look search compare what whats which where wheres when \
    how is are any does do did who why whether i im we its it dont not never no except leave delete remove read quote open \
    undo email send order duplicates drawing drawings thanks";

pub(super) struct Routing {
    pub jobs: Vec<Job>,
    /// The whole request is a plain order, so its filing may be carried out.
    pub is_ordered: bool,
    /// Where it may be meant as one and is not, the words that stand in the way.
    pub doubt: Option<String>,
    /// The clauses that led to no job, as typed.
    pub passed_over: Vec<String>,
}

pub(super) fn route(request: &str, drive: Drive) -> Routing {
    let words = split(request);
    let order = if order::is_set_apart(request) { Err(&words[..0]) } else { order::plain(&words) };
    let clauses = Vec::from_iter(clauses(&words).into_iter().map(bare).filter(|it| !it.is_empty()));
    let (mut jobs, mut unrouted, mut is_forbidden) = (Vec::new(), Vec::new(), false);
    for &clause in &clauses {
        // A "don't" reaches over the verbs that are listed after it.
        is_forbidden = forbids(clause) || (is_forbidden && (clause.len() == 1 || clause.has("or")));
        let found = if is_forbidden { Vec::new() } else { Question::new(clause, &words, drive).jobs() };
        unrouted.extend(found.is_empty().then_some((clause, is_forbidden)));
        for job in found {
            let meant = match &order {
                Ok(ordered) if job.is_filing() => ordered.clone(),
                _ => vec![job],
            };
            let new = Vec::from_iter(meant.into_iter().filter(|job| !jobs.contains(job)));
            jobs.extend(new);
        }
    }
    let has_filing = jobs.iter().any(Job::is_filing);
    let is_ordered = has_filing && order.is_ok();
    let said = unrouted.iter().filter(|(_, is_forbidden)| !is_forbidden);
    let said = Vec::from_iter(said.flat_map(|(clause, _)| clause.iter().cloned()));
    if jobs.is_empty() {
        jobs = Question::new(&said, &words, drive).last_resort();
        unrouted.retain(|(_, is_forbidden)| *is_forbidden);
    }

    let is_a_question = clauses.iter().all(|clause| clause.opens("what whats where which is are anything"));
    let doubt =
        order.as_ref().err().filter(|_| has_filing && !is_a_question).map(|words| match words.last() {
            Some(last) if last.stop == Stop::Question => words.text() + "?",
            _ => words.text(),
        });
    // What follows an order is more likely a condition than something to look for.
    jobs.retain(|job| doubt.is_none() || !matches!(job, Job::Read("look_up", _)));
    let passed_over = unrouted.iter().filter(|_| !is_ordered && doubt.is_none());
    Routing { passed_over: passed_over.map(|(it, _)| it.text()).collect(), is_ordered, doubt, jobs }
}

fn forbids(clause: &[Word]) -> bool {
    let clause = clause.skip_any("do");
    clause.opens("dont not never no except leave") && !clause.has("know remember sure idea forget")
}

fn clauses(words: &[Word]) -> Vec<&[Word]> {
    let (mut clauses, mut start) = (Vec::new(), 0);
    for at in 1..words.len() {
        if cuts(&words[start..at], &words[at..]) {
            clauses.push(&words[start..at]);
            start = at;
        }
    }
    clauses.push(&words[start..]);
    clauses
}

fn cuts(left: &[Word], right: &[Word]) -> bool {
    const JOIN: &str = "and & then but plus also";
    let Some(last) = left.last() else { return false };
    if last.stop >= Stop::Sentence || !(last.stop == Stop::Comma || right.opens(JOIN)) {
        return last.stop >= Stop::Sentence;
    }
    let next = bare(&right[..right.len().min(8)]).skip_any(JOIN);
    // As in "the Cut and Sort folder" and "delete Cut and sort list.pdf".
    let is_capitalised =
        |word: &Word| word.text.starts_with(char::is_uppercase) && word.text.chars().all(char::is_alphabetic);
    let goes_on = right.get(1).is_some_and(is_capitalised) || next.get(1).is_some_and(|word| word.is_file);
    let is_in_a_name = last.stop == Stop::None && left.len() > 1 && is_capitalised(last) && goes_on;
    !is_in_a_name && [OPENERS, TIDY, PLACE].iter().any(|list| next.opens(list))
}
