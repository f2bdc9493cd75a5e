//! A question as words. Quoted text and file names have no key, so nothing in them can match a job.

/// What follows a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stop {
    None,
    Comma,
    Sentence,
    Question,
}

#[derive(Clone, Debug)]
pub(super) struct Word {
    /// As typed, without the punctuation around it.
    pub text: String,
    /// Lower case and without apostrophes.
    pub key: String,
    pub is_file: bool,
    pub stop: Stop,
}

const QUOTES: [(char, char); 6] = [('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('`', '`'), ('«', '»')];
/// Words that a colon joins to their value, as in "part:A-1".
const LABEL: &str = "part pn p/n item code drawing dwg rev revision folder";
/// The words that only hold a question together.
const FILLER: &str = "a about actually after again all already also am an and any anybody anyone anything are arent as at \
    be been before being but by called can cant cheers could copy current currently date did didnt do document documents does \
    doesnt doing done dont each else ever every everything exactly except far file filed files find for from get getting \
    give go going got had has have havent hello help here hey hi how i id if im in inside into is isnt it its ive just keep \
    kept kindly know last latest let lets like located look looking many may me might month months most much my named need \
    needed needs newer newest no not now of off ok okay on once one ones only or other our out please pls pull put quick quickly \
    really recent recently right saved say says see seen sent send shall should show so some somebody someone something \
    somewhere still stored tell thank thanks that thats the their them then there theres these they this those thx to today \
    u under unless until up up-to-date us use used using valid version versions want wanted was wasnt we wed week weeks were \
    weve what whats when where wheres whether which while who whos whose why will with without would yesterday yet you \
    youve your";
const LONGEST_EXTENSION: usize = 10;

impl Word {
    fn new(text: &str, quoted: bool) -> Self {
        let is_file = has_extension(text) || (text.len() == 36 && drive::text::uuids(text).next().is_some());
        let key =
            if quoted || is_file { String::new() } else { text.to_lowercase().replace(['\'', '’'], "") };
        Self { text: text.into(), key, is_file, stop: Stop::None }
    }

    /// `list` holds words with spaces between them.
    pub fn is(&self, list: &str) -> bool {
        list.split_ascii_whitespace().any(|word| word == self.key)
    }

    /// It says nothing of what is sought.
    pub fn is_filler(&self) -> bool {
        self.is(FILLER)
    }
}

fn has_extension(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty()
            && !stem.eq_ignore_ascii_case("rev")
            && (2..=LONGEST_EXTENSION).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && extension.bytes().any(|byte| byte.is_ascii_alphabetic())
    })
}

/// The text inside the quotes that `text` opens with, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let (rest, close) = QUOTES.iter().find_map(|(open, close)| Some((text.strip_prefix(*open)?, *close)))?;
    let mut ends = rest.match_indices(close).filter_map(|(at, _)| rest.split_at_checked(at));
    ends.find_map(|(inside, after)| {
        Some((inside, after.strip_prefix(close).filter(|after| !after.starts_with(char::is_alphanumeric))?))
    })
}

pub(super) fn split(question: &str) -> Vec<Word> {
    let mut rest = question.trim();
    if let Some((inside, "")) = quoted(rest) {
        rest = inside;
    }
    let mut words: Vec<Word> = Vec::new();
    while !rest.is_empty() {
        let tail;
        if let Some((inside, after)) = quoted(rest) {
            words.push(Word::new(inside.trim().trim_end_matches(['.', ',', '?']), true));
            (tail, rest) = after.split_at(after.find(char::is_whitespace).unwrap_or(after.len()));
        } else {
            let end = rest.char_indices().find_map(|(at, c)| match c {
                ',' | ';' | '?' => Some(at + 1),
                ':' if rest.get(..at).is_some_and(|label| Word::new(label, false).is(LABEL)) => Some(at + 1),
                _ => c.is_whitespace().then_some(at),
            });
            let token;
            (token, rest) = rest.split_at(end.unwrap_or(rest.len()));
            let body = token.trim_end_matches(|c| ".,;:?!…\"”'’`*".contains(c));
            tail = token.strip_prefix(body).unwrap_or_default();
            let body = body.trim_start_matches(['"', '“', '*', '#']);
            match body {
                "" => {}
                "-" | "–" | "—" if !words.last().is_some_and(|word| word.is_file) && opens_a_name(rest) =>
                {
                    words.push(Word::new(body, false));
                }
                "-" | "–" | "—" => end_with(&mut words, Stop::Comma),
                // The brackets of "scan (1).pdf" are part of its name.
                _ if has_extension(body) && body.contains('(') == body.contains(')') => {
                    words.push(Word::new(body, false))
                }
                _ => {
                    words.push(Word { text: body.into(), ..Word::new(body.trim_matches(['(', ')']), false) })
                }
            }
        }
        let shortened = words.last().is_some_and(|word| word.is("rev dwg no nr")) && tail == ".";
        let gap = rest.strip_suffix(rest.trim_start()).unwrap_or_default();
        if tail.contains('?') {
            end_with(&mut words, Stop::Question);
        } else if gap.contains('\n') || (tail.contains(['.', '!', ';']) && !shortened) {
            end_with(&mut words, Stop::Sentence);
        } else if tail.contains(',')
            || (tail.contains(':') && !words.last().is_some_and(|word| word.is(LABEL)))
        {
            end_with(&mut words, Stop::Comma);
        }
        rest = rest.trim_start();
    }
    words
}

/// Whether a dash before `rest` belongs to a name, as in "Quote - Acme.pdf".
fn opens_a_name(rest: &str) -> bool {
    rest.trim_start().starts_with(|c: char| !c.is_lowercase())
        || rest.split_whitespace().next().is_some_and(|next| has_extension(next.trim_end_matches(['.', '?'])))
}

fn end_with(words: &mut [Word], stop: Stop) {
    if let Some(last) = words.last_mut() {
        last.stop = last.stop.max(stop);
    }
}

/// Reading and narrowing a run of words. Every `list` is as for [`Word::is`].
pub(super) trait Words {
    fn has(&self, list: &str) -> bool;
    fn opens(&self, list: &str) -> bool;
    fn closes(&self, list: &str) -> bool;
    fn has_file(&self) -> bool;
    fn skip_any(&self, list: &str) -> &Self;
    fn text(&self) -> String;
}

impl Words for [Word] {
    fn has(&self, list: &str) -> bool {
        self.iter().any(|word| word.is(list))
    }

    fn opens(&self, list: &str) -> bool {
        self.first().is_some_and(|word| word.is(list))
    }

    fn closes(&self, list: &str) -> bool {
        self.last().is_some_and(|word| word.is(list))
    }

    fn has_file(&self) -> bool {
        self.iter().any(|word| word.is_file)
    }

    fn skip_any(&self, list: &str) -> &Self {
        &self[self.iter().take_while(|word| word.is(list)).count()..]
    }

    fn text(&self) -> String {
        let gap = |word: &Word| match word.stop {
            Stop::None => " ",
            Stop::Comma => ", ",
            Stop::Sentence => ". ",
            Stop::Question => "? ",
        };
        let Some((last, others)) = self.split_last() else { return String::new() };
        others.iter().flat_map(|word| [&word.text, gap(word)]).chain([last.text.as_str()]).collect()
    }
}
