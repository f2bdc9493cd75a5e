//! From a question to its jobs.
//!
//! Invariant: a whole folder is triaged only on an order to do so, and never when the question also says to
//! leave something alone. Words that are not understood stay in the folder's name, which the skill then refuses.

use super::clauses::{Clause, clauses};
use super::job::{DEFAULT_FOLDER, Job};
use super::vocabulary::*;
use super::words::{Word, Words, split};
use super::{drawings, files};

pub(super) struct Routing {
    pub jobs: Vec<Job>,
    /// The question says not to move something.
    pub held_back: bool,
    /// The clauses that led to no job, as typed.
    pub passed_over: Vec<String>,
}

/// What the clause before was about, which is what "tidy it" or a bare "tidy up" refers to.
enum Topic {
    Unsaid,
    Filing(Job),
    Other,
}

pub(super) fn route(question: &str) -> Routing {
    let words = split(question);
    let clauses = clauses(&words);
    let (mut jobs, mut held_back) = (Vec::new(), false);
    let (mut topic, mut read) = (Topic::Unsaid, Vec::new());
    for Clause { words, forbidden } in &clauses {
        let request = if clauses.len() == 1 { question.trim().into() } else { words.text() };
        let found = clause_jobs(words, &topic, request);
        held_back |= holds_back(words, &found, *forbidden);
        topic = match found.last() {
            Some(Job::Contents(file) | Job::Remove(file)) => {
                Topic::Filing(Job::file_from_incoming(file.clone(), None))
            }
            Some(job @ Job::Triage { .. }) => Topic::Filing(job.clone()),
            None | Some(Job::Overview | Job::List) if words.has(INCOMING) => {
                Topic::Filing(whole(DEFAULT_FOLDER.into()))
            }
            None if words.skip_any(LEAD).is_empty() => topic,
            _ => Topic::Other,
        };
        read.push((*words, if *forbidden { Vec::new() } else { found }));
    }
    let mut passed_over = Vec::new();
    for (words, mut found) in read {
        found.retain(|job| !(held_back && job.may_write()));
        if found.is_empty() && !is_small_talk(words) {
            passed_over.push(words.text());
        }
        for job in found {
            if !jobs.contains(&job) {
                jobs.push(job);
            }
        }
    }
    // In "Where does a.pdf go? Move it to HR", the question must not file it first.
    let directed: Vec<_> = jobs.iter().filter_map(Job::undirected).collect();
    jobs.retain(|job| !directed.contains(job));
    Routing { jobs, held_back, passed_over }
}

fn is_small_talk(words: &[Word]) -> bool {
    words.skip_any(LEAD).trim_any(TAIL).is_empty() || words.trim_any(TAIL).closes("mess")
}

/// Any negation or doubt does, unless it is plainly about something else, as in "don't delete anything".
fn holds_back(words: &[Word], found: &[Job], forbidden: bool) -> bool {
    let negated = match found.first() {
        // "Do not use.pdf" is a name, but "Scans except a.pdf" is not.
        Some(Job::Triage { file: Some(name), .. }) if !words.has(EXCEPT) && !words.has(INCOMING) => {
            words.iter().any(|word| word.is(NEGATION) && !name.split(' ').any(|part| part == word.text))
        }
        _ => words.has(NEGATION) || words.has(EXCEPT),
    };
    let only_a_plan = words.has("just only") && words.has("plan preview");
    let doubted = found.is_empty()
        && (words.opens("should did only") || words.has("happen happens wait") || only_a_plan);
    let about_another_job = !found.is_empty()
        && found.iter().all(|job| !job.may_write() && !matches!(job, Job::Contents(_)))
        && !words.has(CHANGE)
        && !words.has(TIDY);
    (forbidden || negated || doubted) && !about_another_job
}

fn whole(folder: String) -> Job {
    Job::Triage { folder, file: None, expected: None }
}

/// The words that a clause asks to find in documents. "Search for duplicates" or for a drawing is another job.
fn searched_words(words: &[Word]) -> Option<String> {
    const MENTION: &str = "mention mentions mentioning contain contains containing";
    let head = words.skip_any(LEAD);
    let sought = match head.after(MENTION) {
        Some(rest) if head.opens("find search show list which what") && !head.before(MENTION).has_file() => {
            Some(rest)
                .filter(|_| head.before(MENTION).has("document documents file files anything everything"))?
        }
        _ if head.opens("search") => {
            head.after("for").filter(|rest| !rest.has(DUPLICATE) && !rest.has(DRAWING))?
        }
        _ => return None,
    };
    Some(sought.skip_any("the a an word words").text()).filter(|query| !query.is_empty())
}

fn clause_jobs(words: &[Word], topic: &Topic, request: String) -> Vec<Job> {
    if let Some(query) = searched_words(words) {
        return vec![Job::Search(query)];
    }
    if words.has_file() {
        return files::jobs(words);
    }
    let head = words.skip_any(LEAD);
    if (head.opens(TIDY) || head.opens(PLACE)) && !head.has(DUPLICATE) {
        return filing(head, topic);
    }
    if let [order @ .., last] = head.trim_any(TAIL)
        && order.opens("get")
        && last.is(TIDIED)
    {
        return filing(order, topic);
    }
    if let Some(folder) = words
        .after("needs")
        .filter(|rest| rest.skip_any("a to be").opens(TIDY))
        .and_then(|_| folder_name(head.before("needs")))
    {
        return vec![whole(folder)];
    }
    if let Some(job) = unnamed_file(words) {
        return vec![job];
    }
    let drawings = drawings::jobs(words);
    let other_app = (words.has(OTHER_APP) && !words.has(FOLDER))
        || OTHER_APP_PAIRS.iter().any(|(first, second)| words.has_pair(first, second));
    let of_files = words.has(FILES) || words.has(DRIVE) || words.has("file");
    let asks_how_many = words.has("count overview")
        || of_files && (words.has_pair("how", "many big") || words.has_pair("number", "of"));
    let asks_what_is_there =
        words.has(DRIVE) && head.opens("what whats describe summarise summarize") && !words.has(FILES);
    let job = if words.has(DUPLICATE) || of_files && words.has_pair("the", "same") {
        Job::Duplicates { folder: searched_folder(words) }
    } else if !drawings.is_empty() && (words.has(DRAWING) || !other_app) {
        return drawings;
    } else if other_app {
        Job::Access(request)
    } else if asks_how_many || asks_what_is_there {
        Job::Overview
    } else if words.has("list show see what whats which")
        && (of_files || words.has(INCOMING) || words.has(FOLDER))
    {
        Job::List
    } else {
        return Vec::new();
    };
    vec![job]
}

/// `order` opens with a verb of tidying or of placing.
fn filing(order: &[Word], topic: &Topic) -> Vec<Job> {
    let mut object = order.get(1..).unwrap_or_default().skip_any("up out away through").trim_any(TAIL);
    if object.has_pair("into to in", ARTICLE) && object.has("right correct proper")
        || object.has_pair("where", "it they")
    {
        let destination = object.iter().rposition(|word| word.is("into to in where"));
        object = &object[..destination.unwrap_or(object.len())];
    }
    if object.skip_any(PRONOUN).skip_any("all").is_empty() {
        return match topic {
            Topic::Filing(job) => vec![job.clone()],
            Topic::Unsaid if object.is_empty() && order.opens(TIDY) => vec![whole(DEFAULT_FOLDER.into())],
            Topic::Unsaid | Topic::Other => Vec::new(),
        };
    }
    let subject = object.before("into in to");
    if let (Topic::Filing(Job::Triage { folder, file: file @ Some(_), .. }), [it]) = (topic, subject)
        && it.is(PRONOUN)
    {
        return vec![Job::Triage {
            folder: folder.clone(),
            file: file.clone(),
            expected: destination(object),
        }];
    }
    let is_bulk = [FILES, FOLDER, INCOMING, "whats whatever"].iter().any(|list| subject.has(list));
    if order.opens(PLACE) && !is_bulk {
        return Vec::from_iter(
            cleaned(subject).map(|file| Job::file_from_incoming(file, destination(object))),
        );
    }
    // "Move everything to Archive" names a destination, which triage would not honour.
    if order.opens(PLACE) && object.has("to into") {
        return Vec::new();
    }
    let several = object.closes("folders") || object.has_pair("and", "the") || object.has_pair(FOLDER, "and");
    let folders = object.split(|word| several && word.is("and"));
    folders.map(|folder| whole(folder_name(folder).unwrap_or_else(|| DEFAULT_FOLDER.into()))).collect()
}

/// A file that is described, or named without its extension.
fn unnamed_file(words: &[Word]) -> Option<Job> {
    if let Some(object) = words.after(DELETE).filter(|_| !words.before(DELETE).closes("in the")) {
        return Some(Job::Remove(cleaned(object.skip_any("of")).unwrap_or_else(|| words.text())));
    }
    let subject =
        |verbs| words.after("does should").filter(|rest| rest.has(verbs)).map(|rest| rest.before(verbs));
    if let Some(file) = subject(GOES).filter(|_| words.has("where")) {
        return cleaned(file).map(|file| Job::file_from_incoming(file, None));
    }
    let quoted =
        || words.skip_any(LEAD).split_first().filter(|(verb, _)| verb.is("quote")).map(|(_, rest)| rest);
    let contents =
        || words.after("content contents").filter(|rest| rest.opens("of")).map(|rest| rest.skip_any("of"));
    let file = subject(SAYS).filter(|_| words.has("what")).or_else(contents).or_else(quoted)?;
    cleaned(file).filter(|_| !file.has(DRIVE) && !file.has(FOLDER)).map(Job::Contents)
}

fn cleaned(file: &[Word]) -> Option<String> {
    let file = file.skip_any(ARTICLE).trim_any("please thanks for me").trim_any("file");
    Some(file.text()).filter(|file| !file.is_empty())
}

/// "the files in our Scans folder, please" gives "Scans".
pub(super) fn folder_name(words: &[Word]) -> Option<String> {
    let mut name = words.skip_any(ARTICLE).skip_any("all whole entire of").skip_any(ARTICLE);
    let inner = name.skip_any("new").skip_any(FILES).skip_any("whats whatever that is are mess");
    if inner.opens("in inside from") || (inner.is_empty() && !name.opens("documents docs uploads new")) {
        name = inner.skip_any("in inside from").skip_any(ARTICLE);
    }
    let name = name.skip_any(FOLDER).skip_any("called named");
    let name = if name.before(FOLDER).len() + 1 >= name.trim_any(TAIL).len() && name.has(FOLDER) {
        name.before(FOLDER)
    } else {
        name.trim_any(TAIL)
    };
    match name {
        [] => None,
        [first, rest @ ..]
            if (first.is(INCOMING) || first.text.trim_matches('/').eq_ignore_ascii_case(DEFAULT_FOLDER))
                && rest.skip_any(FILES).is_empty() =>
        {
            Some(DEFAULT_FOLDER.into())
        }
        _ => Some(name.text()),
    }
}

/// "from Scans into the HR folder" gives "HR". "Into the right folder" leaves it to the evidence.
pub(super) fn destination(words: &[Word]) -> Option<String> {
    let words = words.before("according");
    let place = words.after("to into under").or_else(|| words.after("in"))?.before("from");
    let is_open =
        place.has("right correct proper appropriate best suitable usual normal its where wherever place");
    // "To keep things tidy" is no folder.
    let is_a_name =
        |name: &String| place.has(FOLDER) || !name.contains(' ') || name.contains(char::is_uppercase);
    folder_name(place).filter(|name| {
        !is_open && is_a_name(name) && name != DEFAULT_FOLDER && !place.skip_any(ARTICLE).opens(DRIVE)
    })
}

/// "duplicates in Quality" and "check Quality for duplicates".
fn searched_folder(words: &[Word]) -> Option<String> {
    let checked =
        || words.after("check search scan").filter(|rest| rest.has("for")).map(|rest| rest.before("for"));
    let place = words.after("in inside under within").map(|rest| rest.before("for")).or_else(checked)?;
    folder_name(place)
        .filter(|_| !place.has(DRIVE) && !place.has(DUPLICATE) && !place.closes("folders files"))
}
