//! Orders to file.
//!
//! Invariant: a request is plain only if every word of it is accounted for: by one order, by politeness, or by a
//! clause that has no blank in which a condition could hide. A blank in the order itself must be the whole name of
//! a file or a folder, or the skill does nothing. Held by `no_order_writes_with_a_clause_that_is_not_understood`.

use super::codes::{Codes, has_a_digit};
use super::job::{INCOMING, Job};
use super::pattern::{LONGEST_CLAUSE, fit, fits_any};
use super::words::{Stop, Word, Words};

pub(super) const TIDY: &str =
    "tidy tidy-up triage clean clean-up cleanup sort organise organize process declutter";
pub(super) const PLACE: &str = "file refile move put";
pub(super) const INBOX: &str = "incoming incoming/ inbox in-box intray in-tray";
const JOIN: &str = "and & then also";
const ARTICLE: &str = "the my our";

/// These ask for something to be done, though a question mark may follow.
const ASKING: [&str; 2] = ["can|could|will you|u", "would you please|kindly"];
const LEADS: [&str; 6] = [
    "please|pls|kindly|hi|hey|hello|ok|okay|so|now|just|and|then|also|lets|but",
    "good? morning|afternoon",
    "go ahead",
    "i|we|id|wed would? want|need|like you to",
    "its? time to",
    "help me",
];
const TAILS: [&str; 4] =
    ["please|pls|thanks|thx|cheers|now|today|again|asap", "thank you", "for me|us", "right now|away"];
/// Said beside an order, these take nothing from it.
const HARMLESS: [&str; 5] = [
    "the? incoming|inbox|it folder? is a mess",
    "its a mess",
    "but? dont|never delete anything",
    "find|list|show|count me? all? the? duplicate? files|duplicates",
    "how many files are there",
];
/// The same, where the blank holds only codes.
const OF_PARTS: [&str; 2] = [
    "find|show|get me? the? current|latest? drawing|drawings for|of part|parts? *",
    "which drawing is current for part? *",
];
/// Endings that leave the folder to the evidence.
const WHEREVER: [&str; 3] = [
    "into|in|to the|its|their right|correct|proper|usual folder|folders|place|places",
    "where it|they belongs|belong|goes|go",
    "according to the rules",
];

/// Without the politeness before and after.
pub(super) fn bare(mut words: &[Word]) -> &[Word] {
    let is_a_lead = |words: &[Word]| fits_any(words, &LEADS) || fits_any(words, &ASKING);
    while let Some(length) = lengths(words).find(|length| is_a_lead(&words[..*length])) {
        words = &words[length..];
    }
    without_tails(words)
}

fn without_tails(mut words: &[Word]) -> &[Word] {
    while let Some(length) = lengths(words).find(|length| fits_any(&words[words.len() - length..], &TAILS)) {
        words = &words[..words.len() - length];
    }
    words
}

/// Those that a polite phrase among these words may have, the longest first.
fn lengths(words: &[Word]) -> impl Iterator<Item = usize> + use<> {
    (1..=words.len().min(6)).rev()
}

/// The filing that the whole request plainly orders now. The error is the words that stand in the way.
pub(super) fn plain(request: &[Word]) -> Result<Vec<Job>, &[Word]> {
    let starts = |at: &usize| {
        *at == 0 || request[at - 1].stop != Stop::None || request[*at].is(JOIN) || request[*at].is("but")
    };
    let mut cuts = Vec::from_iter((0..request.len()).filter(starts).chain([request.len()]));
    while cuts.len() > 1 && is_harmless(&request[cuts[0]..cuts[1]]) {
        cuts.remove(0);
    }
    while let [.., start, end] = cuts[..]
        && ends_well(&request[start..end])
    {
        cuts.pop();
    }
    let (start, end) = (cuts[0], cuts[cuts.len() - 1]);
    let (words, is_of_incoming) = (bare(&request[start..end]), request[..start].has(INBOX));
    // "Tidy incoming?" only wonders.
    let is_wondering = |sentence: &[Word]| {
        let asks = (2..=3).flat_map(|length| sentence.windows(length)).any(|it| fits_any(it, &ASKING))
            || sentence.has("which how");
        !asks && sentence.last().is_some_and(|last| last.stop == Stop::Question)
    };
    let doubt = request.split_inclusive(|word| word.stop >= Stop::Sentence).find(|it| is_wondering(it));
    match (read(words, is_of_incoming), doubt) {
        (Some(jobs), None) => Ok(jobs),
        (Some(_), Some(sentence)) => Err(sentence),
        (None, _) => Err(&words[understood(words).map_or(0, |(length, _)| length)..]),
    }
}

/// Quoted, bracketed or trailing off, the words of an order are only being mentioned.
pub(super) fn is_set_apart(request: &str) -> bool {
    !request.trim_start().starts_with(char::is_alphanumeric)
        || request.contains("..")
        || request.contains('…')
}

/// After an order, words that only lead up to something are the start of a clause that was cut short.
fn ends_well(piece: &[Word]) -> bool {
    if bare(piece).is_empty() {
        without_tails(piece.skip_any("and &")).is_empty()
    } else {
        is_harmless(piece)
    }
}

fn is_harmless(piece: &[Word]) -> bool {
    let words = bare(piece);
    let is_of_parts = |pattern: &&str| fit(words, pattern).is_some_and(|blanks| Codes::are_all(blanks[0]));
    words.is_empty() || fits_any(words, &HARMLESS) || OF_PARTS.iter().any(is_of_parts)
}

/// The longest opening of these words that is an order, with its length.
pub(super) fn understood(words: &[Word]) -> Option<(usize, Vec<Job>)> {
    let order = |length: usize| Some((length, read(bare(&words[..length]), false)?));
    (1..=words.len().min(LONGEST_CLAUSE)).rev().find_map(order)
}

/// `is_of_incoming` says that "it" can only be the incoming folder.
fn read(words: &[Word], is_of_incoming: bool) -> Option<Vec<Job>> {
    let (last, others) = words.split_last()?;
    if words.len() > LONGEST_CLAUSE || others.iter().any(|word| word.stop >= Stop::Sentence) {
        return None;
    }
    if fits_any(words, &["do the|todays filing"]) {
        return Some(vec![Job::tidy(INCOMING.into())]);
    }
    if let Some(blanks) = fit(words, "get * tidied|sorted|cleaned|filed|organised|organized up|out|away?") {
        return Some(vec![Job::tidy(folder(blanks[0])?)]);
    }
    let (verb, object) = words.split_first().filter(|(verb, _)| verb.is(TIDY) || verb.is(PLACE))?;
    if verb.stop != Stop::None && !object.is_empty() {
        return None;
    }
    let is_away = object.opens("away") || last.is("away");
    let object = object.skip_any("up out away through");
    let object = object.split_last().filter(|(last, _)| last.is("up out away")).map_or(object, |it| it.1);
    if object.is_empty() || (is_of_incoming && fits_any(object, &["it"])) {
        let is_clear = verb.is("tidy tidy-up triage") || (verb.is(TIDY) && words.len() > 1);
        return is_clear.then(|| vec![Job::tidy(INCOMING.into())]);
    }

    let wherever = (1..object.len()).find(|at| fits_any(&object[*at..], &WHEREVER));
    let object = &object[..wherever.unwrap_or(object.len())];
    // "Move" and "put" say nothing of where to.
    let is_open = !verb.is("move put") || wherever.is_some() || is_away;
    let named_to = fit(object, "* to|into|in|under *").filter(|_| wherever.is_none() && verb.is(PLACE));
    let to = named_to.and_then(|blanks| Some((blanks[0], folder(blanks[1]).filter(|to| to != INCOMING)?)));
    let (object, to) = to.map_or((object, None), |(object, to)| (object, Some(to)));
    let from = fit(object, "* from *").and_then(|blanks| Some((files(blanks[0], verb)?, folder(blanks[1])?)));
    match from.or_else(|| Some((files(object, verb)?, INCOMING.into()))) {
        Some((files, from)) if is_open || to.is_some() => {
            Some(files.into_iter().map(|file| Job::file(from.clone(), file, to.clone())).collect())
        }
        // "Move everything to Archive" names a destination that a tidy would not honour.
        None if is_open && to.is_none() => Some(vec![Job::tidy(folder(object)?)]),
        _ => None,
    }
}

/// "all the files in our Scans folder" gives "Scans".
pub(super) fn folder(words: &[Word]) -> Option<String> {
    const ALL: &str = "files documents docs everything stuff uploads arrivals whats whatevers";
    let words = words.skip_any("all").skip_any(ARTICLE);
    let place = match words.skip_any("new").split_first() {
        Some((all, [])) if all.is(ALL) => return Some(INCOMING.into()),
        Some((all, [within, place @ ..])) if all.is(ALL) && within.is("in inside from") => {
            place.skip_any(ARTICLE)
        }
        _ => words,
    };
    let said = fit(place, "* folder|directory").or_else(|| fit(place, "folder|directory called|named? *"));
    let name = said.map_or(place, |blanks| blanks[0]);
    match name {
        [first, rest @ ..] if first.is(INBOX) => rest.skip_any(ALL).is_empty().then(|| INCOMING.into()),
        _ if name.len() < place.len() && fits_any(name, &["documents|files"]) => Some(name.text()),
        _ => is_a_name(name).then(|| name.text()),
    }
}

/// Several files are taken only if each is one word: a name with its extension, or a code.
fn files(words: &[Word], verb: &Word) -> Option<Vec<String>> {
    let words = words.skip_any(ARTICLE).skip_any("file");
    let is_one =
        |word: &Word| word.is_file || (word.text.starts_with(char::is_alphabetic) && has_a_digit(word));
    let is_a_list = words.has("and &") || words.iter().filter(|word| word.is_file).count() > 1;
    if is_a_list && words.iter().filter(|word| is_one(word)).count() > 1 {
        let names = words.iter().filter(|word| !word.is("and &"));
        return names.map(|word| is_one(word).then(|| word.text.clone())).collect();
    }
    let is_whole = words.last()?.is_file && words.iter().all(|word| word.stop == Stop::None || word.is_file);
    let is_a_folder = words.has(INBOX) || words.has("folder directory");
    let lacks_its_extension = is_a_name(words) && (verb.is(PLACE) || words.iter().any(has_a_digit));
    (!is_a_folder && (is_whole || lacks_its_extension)).then(|| vec![words.text()])
}

fn is_a_name(words: &[Word]) -> bool {
    let is_part_of_one = |word: &Word| !word.is_file && !word.is_filler();
    let joins =
        |word: &Word| word.stop == Stop::None && (is_part_of_one(word) || word.is("and of week month"));
    words.split_last().is_some_and(|(last, others)| {
        is_part_of_one(last) && is_part_of_one(&words[0]) && others.iter().all(joins)
    })
}
