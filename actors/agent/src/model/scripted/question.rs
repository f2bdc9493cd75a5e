//! What one clause asks. The first reading that fits wins, and none of them writes: whether a filing is carried out
//! is decided on the whole request.

use serde_json::json;

use super::codes::{Codes, has_a_digit};
use super::job::{INCOMING, Job};
use super::order::{self, INBOX, PLACE, TIDY};
use super::pattern::{blank, fits_any};
use super::words::{Word, Words};

const DRAWING: &str = "drawing drawings dwg dwgs drg drw prints blueprint blueprints rev revs revision revisions dxf \
    part parts superseded obsolete released";
/// Said of a drawing, these do not describe its part.
const ASIDE: &str = "print pdf number letter level issue make build cut machine manufacture approved correct good safe \
    wrong problem status work working tell notify";
/// Verbs that say nothing of what is sought, where they open a clause.
const ASKING: &str = "list search fetch open read check locate count print bring display grab remind";

const UNDO: &str =
    "I undo nothing from words. To see what an undo would put back: files-agent undo last --preview";
const SEND: &str =
    "I send nothing from words. To zip a part's current drawing: files-agent pack PART --out FILE.zip";
const RELEASE: &str =
    "I release nothing from words. To put a new revision in use: files-agent inbox resolve FILE --release";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Drive {
    Folder,
    /// It stores no contents, and has other apps.
    Platform,
}

pub(super) struct Question<'a> {
    words: &'a [Word],
    request: &'a [Word],
    codes: Codes,
    drive: Drive,
}

type Jobs = Option<Vec<Job>>;

fn read(tool: &'static str, arguments: serde_json::Value) -> Jobs {
    Some(vec![Job::Read(tool, arguments)])
}

/// The words that say what is sought, less those in `cues`.
fn subject(words: &[Word], cues: &[&str]) -> Option<String> {
    let matters = |word: &&Word| !word.is_filler() && !cues.iter().any(|list| word.is(list));
    let text = |word: &Word| {
        let text = word.text.trim_matches(['(', ')']);
        let of_several =
            text.strip_suffix('s').filter(|one| one.len() > 1 && !one.contains(char::is_lowercase));
        text.strip_suffix("'s").or(text.strip_suffix("’s")).or(of_several).unwrap_or(text).to_string()
    };
    Some(Vec::from_iter(words.skip_any(ASKING).iter().filter(matters).map(text)).join(" "))
        .filter(|it| !it.is_empty())
}

impl<'a> Question<'a> {
    pub fn new(words: &'a [Word], request: &'a [Word], drive: Drive) -> Self {
        let mut codes = Codes::of(words);
        // As in "I'm on SHF-2210. Is rev B still good?"
        let is_of_a_part = words.has(DRAWING)
            || !codes.revisions.is_empty()
            || fits_any(words, &["who .. tell|notify|sent|has it?"]);
        if is_of_a_part
            && codes.parts.is_empty()
            && !words.has("drawings parts")
            && subject(&codes.others, &[DRAWING, ASIDE]).is_none()
        {
            codes.parts = Some(Codes::of(request).parts).filter(|parts| parts.len() == 1).unwrap_or_default();
        }
        Self { words, request, codes, drive }
    }

    pub fn jobs(&self) -> Vec<Job> {
        let on_a_folder =
            |reading: fn(&Self) -> Jobs| Some(self).filter(|it| it.drive == Drive::Folder).and_then(reading);
        (self
            .removal()
            .or_else(|| self.duplicates())
            .or_else(|| on_a_folder(Self::command))
            .or_else(|| self.filing()))
        .or_else(|| {
            [Self::mentions, Self::holders, Self::changes, Self::history].into_iter().find_map(on_a_folder)
        })
        .or_else(|| self.contents())
        .or_else(|| [Self::questions, Self::activity, Self::register].into_iter().find_map(on_a_folder))
        .or_else(|| self.drawings().or_else(|| self.other_app()).or_else(|| self.listing()))
        .or_else(|| self.something_else())
        .unwrap_or_default()
    }

    /// For words that ask nothing known.
    pub fn last_resort(&self) -> Vec<Job> {
        let newest_first = self.fits(&[".. latest|newest|recent|current *"]).then_some(true);
        let look_up = |words| Job::Read("look_up", json!({"words": words, "newest_first": newest_first}));
        let are_only_codes = subject(&self.codes.others, &[]).is_none();
        match self.drive {
            Drive::Platform if are_only_codes => self.of_each_part(),
            Drive::Platform => Vec::new(),
            Drive::Folder if are_only_codes && self.codes.parts.len() > 1 => {
                self.codes.parts.iter().cloned().map(look_up).collect()
            }
            Drive::Folder => Vec::from_iter(subject(self.words, &[]).map(look_up)),
        }
    }

    fn fits(&self, patterns: &[&str]) -> bool {
        fits_any(self.words, patterns)
    }

    /// Nothing but these words is left to say what it is about.
    fn is_only_of(&self, cues: &str) -> bool {
        subject(self.words, &[cues, INBOX, "folder drive share system things stuff new"]).is_none()
    }

    /// The files that it names with their extensions. A name starts after the last word of the question before it.
    fn files(&self) -> Vec<String> {
        let name = |words: &[Word]| {
            let is_of_the_question = |word: &&Word| {
                word.is_filler()
                    || [
                        ASKING,
                        TIDY,
                        PLACE,
                        "content contents quote summarise summarize history happened moved folder belong",
                    ]
                    .iter()
                    .any(|list| word.is(list))
            };
            let start = words.iter().take_while(is_of_the_question).count();
            words.last().filter(|last| last.is_file).map(|_| words[start..].text())
        };
        self.words.split_inclusive(|word| word.is_file).filter_map(name).collect()
    }

    /// A part by its code, or else by the words that describe it.
    fn part(&self, cues: &str) -> Option<String> {
        self.codes.parts.first().cloned().or_else(|| subject(&self.codes.others, &[DRAWING, cues]))
    }

    fn of_each_part(&self) -> Vec<Job> {
        let find =
            |(part, revision)| Job::Read("find_drawing", json!({"part_code": part, "revision": revision}));
        self.codes.pairs().into_iter().map(find).collect()
    }

    fn since(&self) -> Option<&'static str> {
        let days = [
            ("today todays morning afternoon", "0d"),
            ("yesterday", "1d"),
            ("week weeks", "7d"),
            ("month months", "31d"),
        ];
        match days.iter().find(|(names, _)| self.request.has(names))?.1 {
            "7d" if self.words.has("last") => Some("14d"),
            "31d" if self.words.has("last") => Some("62d"),
            days => Some(days),
        }
    }

    fn removal(&self) -> Jobs {
        let object = blank(self.words, &["delete|remove|trash|erase|discard|purge|bin *", "get rid of *"])?;
        let object = object.skip_any("the a an my our this that").skip_any("file");
        let names = match object.has_file() {
            true => Vec::from_iter(
                object.split_inclusive(|word| word.is_file).map(|it| it.skip_any("and or &").text()),
            ),
            false => vec![blank(object, &["* file"]).unwrap_or(object).text()],
        };
        let names = names.into_iter().filter(|name| !name.is_empty());
        Some(names.map(|name| Job::Read("remove_file", json!({"file": name}))).collect())
    }

    fn duplicates(&self) -> Jobs {
        const DUPLICATE: &str =
            "duplicate duplicates duplicated dupe dupes dups copies identical twice dedupe deduplicate";
        let place = blank(self.words, &["check|search|scan * for ..", ".. in|inside|under|within *"]);
        let folder =
            place.filter(|it| !it.has("drive share system") && !it.has(DUPLICATE)).and_then(order::folder);
        let asks =
            self.words.has(DUPLICATE) || self.fits(&[".. files .. the same ..", ".. same file|document .."]);
        read("find_duplicates", json!({"folder_name": folder})).filter(|_| asks)
    }

    /// An order to file, or a question about what one would do.
    fn filing(&self) -> Jobs {
        let of_one = blank(
            self.words,
            &[
                "where|which|what folder? should|does|do|would|will|shall * go|belong in?",
                "where|which|what folder? should|does|would|will * be|get filed|put|moved in?",
                "where|which|what folder? should|do|would|shall|to i|we|you? put|file|move *",
                "what would|will|should you|i|we do with *",
            ],
        );
        let is_filing =
            |word: &Word| word.is(TIDY) && !word.is("process sort clean") || word.is("tidying tidied");
        let is_an_order = self.words.opens(TIDY)
            || self.words.opens(PLACE)
            || (self.words.opens("clear empty deal handle") && self.words.has(INBOX));
        let wonders = self
            .fits(&[".. would|will|should|if .. file|move|do|go|moved|filed|happen|sort|clean .."])
            && (self.words.has(INBOX) || self.is_only_of("file move moved happen happens"));
        let asks_for_it = self.fits(&[".. plan|preview|dry-run ..", ".. dry run .."])
            && self.is_only_of("plan preview dry run dry-run filing");
        let asks_for_it = asks_for_it
            || self
                .fits(&[".. anything|something|whats|what|much left|needs|there? to? file|filing|tidy .."]);
        let is_past = self.words.has("did undo was were why");
        // As in "we need to file a.pdf".
        let later = (1..self.words.len())
            .filter(|at| self.words[..*at].closes("to you should") && of_one.is_none() && !is_past);
        let mut starts = [0]
            .into_iter()
            .chain(later.filter(|at| self.words[*at].is(TIDY) || self.words[*at].is("file move")));
        if let Some((_, ordered)) = starts.find_map(|at| order::understood(&self.words[at..])) {
            return Some(ordered);
        }
        if let Some(kind) =
            blank(self.words, &["where do * go|belong"]).filter(|it| !it.has(INBOX) && !it.has_file())
        {
            return subject(kind, &[]).and_then(|words| read("look_up", json!({"words": words})));
        }
        if !(of_one.is_some()
            || is_an_order
            || !is_past
                && (wonders || asks_for_it || self.words.iter().any(is_filing) && !self.words.has_file()))
        {
            return None;
        }
        let named = match of_one.filter(|it| !it.has(INBOX) || it.has_file()) {
            Some(object) if object.last().is_some_and(|last| last.is_file) && self.files().len() == 1 => {
                vec![object.skip_any("the my our").skip_any("file").text()]
            }
            Some(object) if !object.has_file() && object.iter().any(has_a_digit) && object.len() == 1 => {
                vec![object.text()]
            }
            _ if self.words.has("it") && !self.words.has_file() => {
                Question::new(self.request, self.request, self.drive).files()
            }
            _ => self.files(),
        };
        let one = |file| Job::file(INCOMING.into(), file, None);
        Some(if named.is_empty() {
            vec![Job::tidy(INCOMING.into())]
        } else {
            named.into_iter().map(one).collect()
        })
    }

    fn command(&self) -> Jobs {
        let lately = Job::Read("recent_activity", json!({"limit": 10}));
        if self.fits(&[".. undo|revert|reverse|rollback ..", "roll|take|put .. back .."])
            && !self.words.has_file()
        {
            return Some(vec![lately, Job::Pointer(UNDO)]);
        }
        let (pointer, shown) = match self.words.first()? {
            verb if verb.is("release approve") => (RELEASE, Job::Read("open_questions", json!({}))),
            verb if verb.is("pack zip send email") && !self.words.has("me") => {
                (SEND, self.of_each_part().pop()?)
            }
            _ => return None,
        };
        Some(vec![shown, Job::Pointer(pointer)])
    }

    fn mentions(&self) -> Jobs {
        let sought = blank(
            self.words,
            &[
                ".. document|documents|file|files|anything|everything .. mention|mentions|mentioning|contain|contains|containing *",
                "search .. for *",
            ],
        );
        let query = subject(sought.filter(|it| !it.has(DRAWING))?, &["word words"])?;
        read("search_files", json!({"query": query}))
    }

    fn holders(&self) -> Jobs {
        const SENDING: &str = "sent send issued holds holding holders held received notify told";
        const HOLDING: &str = "hold working old older outdated out-of-date stale wrong date new supplier suppliers customer \
            customers vendor vendors subcontractors people given gave tell";
        let asks = self.words.has(SENDING)
            || self.fits(&[
                ".. who|whos|anyone|anybody|someone|supplier|suppliers|customer|customers|vendors .. has|have|hold|got|working|using|given|tell ..",
            ]);
        let (is_of_drawings, cues) = (self.words.has(DRAWING), [SENDING, HOLDING].join(" "));
        let holders = |part| read("drawing_holders", json!({"part_code": part}));
        match self.part(&cues) {
            _ if !asks => None,
            None => holders(None).filter(|_| is_of_drawings || self.words.has("holders")),
            Some(code)
                if !self.codes.parts.is_empty()
                    && (is_of_drawings || !self.words.iter().any(has_a_digit)) =>
            {
                holders(Some(code))
            }
            Some(_) => {
                let words = subject(self.words, &[DRAWING, SENDING, "working using"])?;
                Some(vec![
                    Job::Read("look_up", json!({"words": words})),
                    Job::OfThePart("drawing_holders", json!({})),
                ])
            }
        }
    }

    fn changes(&self) -> Jobs {
        const CHANGE: &str = "changed change changes difference differences different differ differs compare compared diff vs versus";
        let part =
            self.part(&format!("{CHANGE} between two previous new old since against")).filter(|_| {
                self.words.has(CHANGE) || (self.words.opens("why") && !self.codes.revisions.is_empty())
            })?;
        let (from, to) = match &self.codes.revisions[..] {
            [from] if self.words.has("since") => (Some(from), None),
            [from, to, ..] => (Some(from), Some(to.as_str())),
            [to] => (None, Some(to.as_str())),
            [] => (None, self.words.has("new incoming").then_some("new")),
        };
        if !self.codes.parts.is_empty()
            && (self.words.has(DRAWING) || from.or(self.codes.revisions.first()).is_some())
        {
            return read("compare_revisions", json!({"part_code": part, "from": from, "to": to}));
        }
        let words =
            if self.words.has(DRAWING) { part } else { subject(self.words, &[CHANGE, "between new"])? };
        let compare = Job::OfThePart("compare_revisions", json!({"from": from, "to": to}));
        Some(vec![Job::Read("look_up", json!({"words": words})), compare]).filter(|_| !self.words.has_file())
    }

    fn history(&self) -> Jobs {
        let object = blank(
            self.words,
            &[
                "where did|has * go|gone|end|ended|get|got to|up?",
                "where|when|why did|have|has you|we|it? put|move|moved|file|filed|rename *",
                "where|when|why was|has|did * been|get? moved|filed|put|renamed ..",
                ".. happened|history to|of|for *",
                "what was|did * called|named ..",
                ".. original|old|previous name of|for *",
                "* history",
                "who moved|filed|renamed *",
                "has|was|did * been|get? moved|filed ..",
            ],
        );
        let is_of_a_place =
            self.words.has_file() && self.words.has("where wheres when who why history moved");
        let files = match object.and_then(|object| subject(object, &[])) {
            _ if is_of_a_place || (object.is_some() && self.words.has_file()) => self.files(),
            Some(name) if !name.contains(' ') && name.contains(char::is_numeric) => vec![name],
            Some(words) => return read("look_up", json!({"words": words})),
            None => return None,
        };
        Some(files.into_iter().map(|file| Job::Read("show_file", json!({"file": file}))).collect())
    }

    fn contents(&self) -> Jobs {
        let named = blank(self.words, &["what does * say|contain", ".. content|contents of *", "quote *"]);
        let files = match named.map(|name| name.skip_any("the my our").skip_any("file")) {
            Some(name) if name.last().is_some_and(|last| last.is_file) && self.files().len() == 1 => {
                vec![name.text()]
            }
            Some(name)
                if self.drive == Drive::Platform
                    && !name.is_empty()
                    && !name.has_file()
                    && !name.has("drive folder") =>
            {
                vec![name.text()]
            }
            _ => self.files(),
        };
        let jobs = files.into_iter().map(|file| Job::Read("file_contents", json!({"file": file})));
        Some(Vec::from_iter(jobs)).filter(|jobs| !jobs.is_empty())
    }

    fn questions(&self) -> Jobs {
        const WAITING: &str = "decide decided decision decisions question questions pending outstanding attention input \
            approval approve review unsure stuck answer answers unresolved";
        let asks = self.words.has(WAITING)
            || (self.words.has("waiting") && fits_any(self.request, &[".. waiting for me|us .."]))
            || self.fits(&[
                ".. waiting|need|needs|want .. me|us|my ..",
                ".. not sure ..",
                ".. couldnt|cant|unable .. file ..",
                ".. i need to do ..",
                ".. waiting|awaiting .. release|released ..",
            ]);
        let is_general = self.is_only_of(&format!("{WAITING} {DRAWING} open waiting awaiting sure couldnt unable make sign release person human items require requires"));
        let is_of_a_delay =
            self.words.has("why") && self.words.has("still stuck wasnt didnt isnt hasnt havent not");
        read("open_questions", json!({})).filter(|_| is_of_a_delay || (asks && is_general))
    }

    fn activity(&self) -> Jobs {
        const ARRIVING: &str = "came come coming arrived arrive arrivals landed received new turned dropped";
        const MOVING: &str = "moved move moves renamed activity history happened happening log tidied tidy filing sorted \
            summary recap catch miss missed";
        const SAVING: &str = "changed changes modified updated edited added";
        const WHEN: &str = "morning afternoon night overnight weekend lately since past few days agent time run away holiday \
            monday tuesday wednesday thursday friday";
        let is_of =
            |cues: &str| self.words.has(cues) && self.is_only_of(&[ARRIVING, MOVING, SAVING, WHEN].join(" "));
        let moves = Job::Read("recent_activity", json!({"since": self.since(), "limit": 50}));
        let is_of_a_time =
            self.fits(&["what|whats has? happened|been while|since|during|when|over|after|before .."]);
        if is_of_a_time
            || is_of(MOVING)
            || is_of("filed")
            || (is_of("did done doing") && self.words.has("you youve been"))
        {
            Some(vec![moves])
        } else if is_of(ARRIVING) {
            Some(vec![Job::Read("list_files", json!({"folder": INCOMING})), moves])
        } else {
            read("list_files", json!({"since": self.since().unwrap_or("7d")})).filter(|_| is_of(SAVING))
        }
    }

    fn register(&self) -> Jobs {
        const TROUBLE: &str = "dont no not without missing lack lacks lacking problem problems issue issues conflict conflicts \
            conflicting wrong stale outdated out-of-date date mismatch mismatches trouble attention havent";
        let is_general = self.is_only_of(&format!(
            "{DRAWING} {TROUBLE} register list full complete whole status numbers overview table levels"
        ));
        let is_of_all = self.words.has("drawings parts revisions register")
            || self.fits(&[".. drawing list|status|problems|issues|conflicts .."]);
        if let Some(old) =
            self.words.iter().find(|word| word.is("superseded obsolete")).filter(|_| is_general && is_of_all)
        {
            return read("look_up", json!({"words": old.text}));
        }
        let only_problems = self.words.has(TROUBLE).then_some(true);
        read("drawing_register", json!({"only_problems": only_problems})).filter(|_| is_general && is_of_all)
    }

    fn drawings(&self) -> Jobs {
        let is_of_a_print = self.fits(&[".. the|a|latest|current print .."]);
        let is_of_one = self.words.has(DRAWING) || !self.codes.revisions.is_empty() || is_of_a_print;
        let asks_which = self.words.has("current latest newest valid up-to-date version print");
        if !self.codes.parts.is_empty() {
            let is_meant =
                is_of_one || (asks_which && self.drive == Drive::Platform && self.other_app().is_none());
            return is_meant.then(|| self.of_each_part());
        }
        let words = subject(&self.codes.others, &[DRAWING, ASIDE])
            .filter(|_| is_of_one && self.drive == Drive::Folder)?;
        match self.codes.revisions.first() {
            Some(revision) => read("find_drawing", json!({"part_code": words, "revision": revision})),
            None => read("look_up", json!({"words": words})),
        }
    }

    fn other_app(&self) -> Jobs {
        let request = self.words.text();
        let is_of_one =
            skills::app_in(&request).is_some() && !self.words.has(INBOX) || self.words.has("apps access");
        read("explain_access", json!({"request": request}))
            .filter(|_| self.drive == Drive::Platform && is_of_one && !self.words.has("folder"))
    }

    fn listing(&self) -> Jobs {
        const WHOLE: &str = "overview total number big size describe summarise summarize folders whole entire waiting sitting left unfiled empty list";
        if self.is_only_of(WHOLE) && (self.words.has(INBOX) || self.words.has("waiting unfiled")) {
            return read("list_files", json!({"folder": INCOMING})).filter(|_| !self.words.has("mess fine"));
        }
        if self.is_only_of(WHOLE) {
            let counts = self.words.has("many count overview total number big size folders")
                || !self.words.has("files documents everything");
            let is_asked = self.words.has("files documents everything drive share overview folders");
            return read(if counts { "drive_overview" } else { "list_files" }, json!({}))
                .filter(|_| is_asked);
        }
        let place =
            blank(self.words, &[".. in|inside|under|of|list|show|open me? the|our|my? * folder|directory"])?;
        let place = blank(place, &[".. in|inside|under the|our|my? *"]).unwrap_or(place);
        let rest = subject(self.words, &[WHOLE, "folder directory contents"]);
        let listing = match self.drive == Drive::Folder && !place.iter().any(has_a_digit) {
            true => read("look_up", json!({"words": place.text()})),
            false => read("list_files", json!({"folder": place.text()})),
        };
        listing.filter(|_| rest == subject(place, &[]))
    }

    /// Beside other clauses, one is looked up only if it is a question of its own.
    fn something_else(&self) -> Jobs {
        let asks = self.words.opens("find show search look where wheres what whats which when who how")
            || self.words.opens(ASKING);
        Some(self.last_resort()).filter(|_| asks)
    }
}
