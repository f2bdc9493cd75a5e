//! Clauses that name a file. The name is set aside first, and only the words around it choose the job.

use super::job::{DEFAULT_FOLDER, Job};
use super::route::{destination, folder_name};
use super::vocabulary::*;
use super::words::{Stop, Word, Words};

/// Words after which a name can start, when no verb comes before it.
const OPENER: &str = "what whats where wheres which does do did should would will is was has of in inside about for to \
    uploaded sent find show leave skip";
const FILLER: &str = "folder i we you me up out away of the a an my our this that";

pub(super) fn jobs(words: &[Word]) -> Vec<Job> {
    let (Some(first), Some(last)) =
        (words.iter().position(|word| word.is_file), words.iter().rposition(|word| word.is_file))
    else {
        return Vec::new();
    };
    let tail = &words[last + 1..];
    let start = name_start(words, first, tail);
    let (head, names) = (&words[..start], names(&words[start..=last]));
    let verb = head.skip_any(LEAD);
    let around = |list| head.has(list) || tail.has(list);
    let asks_where = head.has("where which")
        && (tail.has(GOES)
            || tail.has_pair("be", "filed")
            || head.has("put move")
            || head.has_pair("i we to", "file"));
    let asks_what = around(SAYS) || head.has(READ) || head.has("content contents");
    if head.has(DELETE) {
        names.map(Job::Remove).collect()
    } else if !asks_what
        && (verb.opens(PLACE) || verb.opens(TIDY) || asks_where)
        && !tail.opens("is was has looks")
    {
        // One destination for each file is more than this model can follow.
        if words[first..last].windows(2).any(|pair| pair[0].is_file && pair.closes("to into in under")) {
            return Vec::new();
        }
        let folder = tail.after("from").and_then(|from| folder_name(from.before("to into")));
        let folder = folder.unwrap_or_else(|| DEFAULT_FOLDER.into());
        names
            .map(|file| Job::Triage { folder: folder.clone(), file: Some(file), expected: destination(tail) })
            .collect()
    } else if !asks_what && around(DUPLICATE) {
        vec![Job::Duplicates { folder: None }]
    } else {
        names.map(Job::Contents).collect()
    }
}

/// An unquoted name can hold spaces, so it starts right after the words that frame it.
fn name_start(words: &[Word], first: usize, tail: &[Word]) -> usize {
    let before = &words[..first];
    if words[first].text.contains(' ') {
        return first;
    }
    let is_verb = |(at, word): &(usize, &Word)| {
        [DELETE, PLACE, TIDY, READ].iter().any(|list| word.is(list))
            && (*at == 0 || before[..*at].closes(LEAD) || before[..*at].closes("get dont not never"))
    };
    let verb = before.iter().enumerate().find(is_verb).filter(|_| !tail.opens(SAYS) && !tail.opens(GOES));
    let name = match (verb, before.after("content contents duplicates duplicate copies")) {
        (Some((at, _)), _) => &before[at + 1..],
        (None, Some(rest)) if rest.opens("of") => rest,
        _ => before.after(OPENER).unwrap_or(before.skip_any(LEAD)).skip_any(FILLER).skip_any(OPENER),
    };
    // A capital marks "The Plan.pdf" as a name from its first word.
    let is_filler = |word: &&Word| {
        (word.is(FILLER) || word.is("file document called named"))
            && (word.key == word.text || !words[first].text.contains(char::is_lowercase) || word.is("i"))
    };
    first - name.len() + name.iter().take_while(is_filler).count()
}

fn names(words: &[Word]) -> impl Iterator<Item = String> {
    words.split_inclusive(|word| word.is_file).map(|name| {
        let name = name.skip_any("and or &");
        let after_comma = name.iter().rposition(|word| word.stop == Stop::Comma && word.is(LEAD));
        let name = after_comma.and_then(|at| name.get(at + 1..)).unwrap_or(name).text();
        name.strip_prefix('(').and_then(|name| name.strip_suffix(')')).unwrap_or(&name).into()
    })
}
