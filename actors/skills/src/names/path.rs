//! What one path says by itself: the drawing that it is, and the parts that it casts doubt on.

use std::ops::Range;

use drive::{FileId, path, text};

use super::code;
use super::conventions::Conventions;
use super::marks::{self, Flag, Marks, Sheet};
use super::revision::Revision;
use super::vocabulary::{self, CHANGES, Medium, OWNERS, Sense};
use super::words::{self, Join, Word, key, spell, squash, take};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Live,
    Draft,
    Superseded,
}

#[derive(Clone, Debug)]
pub struct Drawing {
    pub id: FileId,
    /// As the name spells it.
    pub code: String,
    pub revision: Revision,
    pub sheet: Option<Sheet>,
    pub status: Status,
    /// The extension in lower case, with `stp` as `step` and the like.
    pub format: String,
    /// Other revisions that the path gives it.
    pub(super) rivals: Vec<Revision>,
    pub(super) replaces: Vec<Revision>,
    pub(super) flags: Vec<Flag>,
    /// The name's other words, in lower case.
    pub(super) title: Vec<String>,
    pub(super) views: Vec<String>,
    /// Words that may make it another part: a hand, or a doubtful end of the code.
    pub(super) variant: Vec<String>,
}

/// A file that is no drawing of the part with this key by the grammar, yet might be one.
#[derive(Clone, Debug)]
pub(super) struct Clue {
    pub id: FileId,
    pub key: String,
    pub status: Status,
    /// Without one, it might be any.
    pub revision: Option<Revision>,
    /// The revision has no marker, and may as well be the end of a longer code.
    pub unmarked: bool,
}

#[derive(Debug, Default)]
pub(super) struct Reading {
    pub drawing: Option<Drawing>,
    pub clues: Vec<Clue>,
    /// It opens as a drawing's name does, and goes on as another kind of document.
    pub paper: Option<Clue>,
    /// The code that the name opens with, whether or not it has a revision.
    pub code: String,
}

impl Drawing {
    pub fn key(&self) -> String {
        key(&self.code)
    }

    /// Whether both are of one part, and of one hand or variant of it.
    pub fn same_part(&self, other: &Self) -> bool {
        self.variant == other.variant && self.key() == other.key()
    }

    /// Whether the path gives it more than one revision.
    pub fn has_rival_revisions(&self) -> bool {
        !self.rivals.is_empty()
    }

    /// Whether both claim to be the very same file: one part, revision, format, sheet and view.
    pub fn same_issue(&self, other: &Self) -> bool {
        self.revision == other.revision && self.slot() == other.slot() && self.key() == other.key()
    }

    pub(super) fn slot(&self) -> (&str, Option<u32>, &[String]) {
        (&self.format, self.sheet.map(|sheet| sheet.number), &self.views)
    }

    pub(super) fn claims(&self) -> impl Iterator<Item = &Revision> {
        [&self.revision].into_iter().chain(&self.rivals)
    }
}

/// The name of a file or a folder, parsed.
#[derive(Default)]
pub(super) struct Name<'a> {
    pub words: Vec<Word<'a>>,
    pub flags: Vec<Flag>,
    marks: Marks,
    sheet: Option<Sheet>,
    /// Empty if it has none.
    pub code: String,
    /// Further codes before the revision.
    others: Vec<String>,
    variant: Vec<String>,
}

impl<'a> Name<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut words = words::split(text);
        let dates = words::dates(&words);
        dates.iter().for_each(|date| take(&mut words, date.clone()));
        let marks = marks::revisions(&mut words);
        let sheet = marks::sheet(&mut words, false);
        let flags = marks::flags(&mut words);
        // With no other number in the name, what looks like a date is the code.
        if let Some(date) = dates.first().filter(|_| code::candidates(&words).is_empty()) {
            words[date.clone()].iter_mut().for_each(|word| word.taken = false);
        }
        let mut name = Self { words, flags, marks, sheet, ..Self::default() };
        name.find_code();
        name
    }

    fn find_code(&mut self) {
        let words = &self.words;
        let head = &words[..self.marks.at.unwrap_or(words.len())];
        let is_distinct = |span: &Range<usize>| code::is_distinct(&words[span.clone()]);
        let spans = code::candidates(head);
        let opening = head.iter().position(|word| !word.taken && !word.is(Sense::Filler));
        let found = spans
            .iter()
            .find(|span| is_distinct(span))
            .or(spans.first().filter(|span| Some(span.start) == opening));
        // The code may follow the revision, unless a name such as LCD-DRIVER precedes it.
        let is_named =
            head.iter().any(|word| word.join() == Join::Hyphen && word.is_capitals() && !word.taken);
        let late = code::candidates(words).into_iter().find(|span| !is_named && is_distinct(span));
        let span = found.cloned().or(late);
        let Some(span) = span else {
            // A part may have a name and no number.
            let named = head.iter().skip(opening.unwrap_or(head.len())).filter(|word| !word.taken);
            let named: Vec<_> = named.filter(|word| !word.is(Sense::View)).cloned().collect();
            self.code = spell(&named);
            return;
        };
        let is_version = |word: &&Word| !word.taken && word.numbered(&["v"]).is_some();
        let after = head.get(span.end..).unwrap_or_default();
        let versions = after.iter().filter(is_version).map(|word| word.text.to_owned());
        self.code = [spell(&words[span.clone()])].into_iter().chain(versions).collect::<Vec<_>>().join(" ");
        let is_aside =
            |other: &Range<usize>| words[..other.start].last().is_some_and(|word| word.lower == "for");
        let others = spans.iter().filter(|other| **other != span && is_distinct(other) && !is_aside(other));
        // Two runs may also be one code that the grammar has cut in two.
        let joined = |other: &Range<usize>| span.start.min(other.start)..span.end.max(other.end);
        self.others =
            others.flat_map(|other| [other.clone(), joined(other)]).map(|run| spell(&words[run])).collect();
        self.others.extend(code::core(&words[span.clone()]).map(spell));
        let suffix = code::suffix(&words[span.clone()], after).iter().filter(|word| !is_version(word));
        self.variant = suffix
            .chain(words[head.len()..].iter().filter(is_version))
            .map(|word| word.lower.clone())
            .collect();
        take(&mut self.words, span);
    }

    /// Reads a name by the house pattern. `rest` receives what the pattern's groups leave over.
    fn by_pattern(file: &str, stem: &str, house: &Conventions, rest: &'a mut String) -> Option<Self> {
        let pattern = &house.pattern.as_ref()?.0;
        let groups = pattern.captures(file).or_else(|| pattern.captures(stem))?;
        let (part, revision, sheet) = (groups.name("part")?, groups.name("revision"), groups.name("sheet"));
        let is_used =
            |at| [Some(part), revision, sheet].iter().flatten().any(|group| group.range().contains(&at));
        *rest = stem.char_indices().map(|(at, c)| if is_used(at) { '/' } else { c }).collect();
        let mut words = words::split(rest);
        marks::revisions(&mut words);
        let sheet = sheet.and_then(|sheet| Some(Sheet { number: sheet.as_str().parse().ok()?, of: None }));
        let claims = revision.and_then(|revision| Revision::parse(revision.as_str())).into_iter().collect();
        Some(Self {
            sheet: sheet.or(marks::sheet(&mut words, true)),
            flags: marks::flags(&mut words),
            marks: Marks { claims, ..Marks::default() },
            code: part.as_str().into(),
            words,
            ..Self::default()
        })
    }

    pub fn has_number(&self) -> bool {
        self.code.contains(|c: char| c.is_ascii_digit())
    }

    pub fn has(&self, any: &[&str]) -> bool {
        self.words.iter().any(|word| any.contains(&word.lower.as_str()))
    }

    pub fn has_revision(&self) -> bool {
        !self.marks.claims.is_empty()
    }

    /// Such as `PDF`, `Rev C` or `Released drawings`.
    fn is_generic(&self) -> bool {
        !self.has_number() && self.words.iter().all(|word| word.taken || word.meaning.is_some())
    }

    /// Takes from `folders`, nearest first, the revision and the code that they give to this file.
    fn inherit(&mut self, folders: &[Name], format: &str, medium: Medium) {
        // A folder such as `PDF` only sorts a drawing's files; one such as `3d` may hold bought-in parts.
        let sorts = |folder: &Name| {
            let is_own = |word: &Word| {
                word.taken || word.lower.starts_with(format) || word.lower.starts_with("drawing")
            };
            folder.is_generic() && folder.words.iter().any(is_own)
        };
        let holder = folders.iter().find(|folder| !folder.is_generic()).filter(|folder| folder.has_number());
        if let Some(holder) = holder.filter(|_| !self.has_number()) {
            let is_direct =
                medium == Medium::Issue && folders.iter().take_while(|folder| folder.is_generic()).all(sorts);
            if self.is_generic() || (self.marks.claims.is_empty() && is_direct) {
                self.code.clone_from(&holder.code);
            } else {
                self.others.push(holder.code.clone());
            }
        }
        let Some(at) = folders.iter().position(|folder| !folder.marks.claims.is_empty()) else { return };
        let (between, from) = folders.split_at(at);
        // The revision of an assembly's folder is not that of the other parts in it.
        let applies =
            match from.iter().find(|folder| !folder.is_generic()).filter(|folder| folder.has_number()) {
                Some(owner) => squash(&owner.code) == squash(&self.code),
                None => between.iter().all(sorts),
            };
        for claim in from.iter().take(usize::from(applies)).flat_map(|folder| &folder.marks.claims) {
            if !self.marks.claims.contains(claim) && !self.marks.replaces.contains(claim) {
                self.marks.claims.push(claim.clone());
            }
        }
    }

    /// The reading of a name that says it is another kind of document.
    fn other_kind(&self, id: &str) -> Option<Reading> {
        let at = self.words.iter().position(|word| word.taken && word.is(Sense::Kind))?;
        let revision =
            Some(self.marks.claims.first().filter(|_| self.marks.at.is_none_or(|mark| mark < at))?.clone());
        let clue =
            Clue { id: id.into(), key: key(&self.code), status: self.status(), revision, unmarked: false };
        // "Rev C per ECN-12" may be the change notice, or the drawing that it brought about.
        let cites_a_change = matches!(&self.words[at..], [word, number, ..] if CHANGES.contains(&word.lower.as_str()) && number.has_digit());
        Some(match cites_a_change {
            true => Reading { clues: vec![clue], code: self.code.clone(), ..Reading::default() },
            false => Reading { paper: Some(clue), ..Reading::default() },
        })
    }

    fn status(&self) -> Status {
        let says = |sense| self.flags.iter().any(|flag| flag.certain && flag.sense == sense);
        if says(Sense::Retired) {
            Status::Superseded
        } else if says(Sense::Draft)
            || self.marks.unshared
            || self.marks.claims.iter().any(Revision::is_unissued)
        {
            Status::Draft
        } else {
            Status::Live
        }
    }

    fn drawing(self, id: &str, format: &str) -> Option<Drawing> {
        let status = self.status();
        let free = || self.words.iter().filter(|word| !word.taken);
        let is_a_view = free().any(|word| word.is(Sense::View) || word.lower == "view");
        let lower = |word: &Word| word.lower.clone();
        let is_view = |word: &&Word| {
            word.is(Sense::View) || word.is(Sense::Rendering) || (is_a_view && word.is(Sense::Hand))
        };
        // Left and LH are one hand.
        let hands = free().filter(|word| word.is(Sense::Hand) && !word.rest.to_lowercase().contains("view"));
        let hands = hands.chain(free().next_back().filter(|word| matches!(word.text, "L" | "R")));
        let hands = hands.map(|word| if word.lower.starts_with('l') { "lh".into() } else { "rh".into() });
        let mut claims = self.marks.claims.into_iter();
        Some(Drawing {
            id: id.into(),
            revision: claims.next()?,
            rivals: claims.collect(),
            sheet: self.sheet,
            status,
            format: format.into(),
            replaces: self.marks.replaces,
            title: free()
                .filter(|word| word.meaning.is_none_or(|meaning| meaning.in_titles))
                .map(lower)
                .collect(),
            views: free().filter(is_view).map(lower).collect(),
            variant: self.variant.into_iter().chain(hands).collect(),
            flags: self.flags,
            code: self.code,
        })
    }
}

/// The folders above a file, nearest first.
pub(super) fn folders(id: &str) -> impl Iterator<Item = Name<'_>> {
    id.rsplit('/').skip(1).map(Name::parse)
}

pub(super) fn read(id: &str, folders: &[Name], house: &Conventions) -> Option<Reading> {
    let file = path::split(id).1;
    let (stem, extension) = file.rsplit_once('.').filter(|_| !file.starts_with(['.', '~']))?;
    let extension = text::fold(extension);
    let (format, medium) = vocabulary::format(&extension)?;
    let mut rest = String::new();
    let mut name = Name::by_pattern(file, stem, house, &mut rest).unwrap_or_else(|| {
        let mut name = Name::parse(stem);
        name.inherit(folders, format, medium);
        name
    });
    if key(&name.code).is_empty() {
        return None;
    }
    let is_other_kind = name.flags.iter().any(|flag| flag.certain && flag.sense == Sense::Kind);
    for (at, folder) in folders.iter().enumerate() {
        // Old Mill Brewery is a customer, and so is Old Mill among customers, but Old Server is an archive.
        let plain = || folder.words.iter().filter(|word| word.meaning.is_none() && !word.has_digit());
        let is_a_name = || {
            folder.has_number() || plain().count() > 1 || folders.get(at + 1).is_some_and(|up| up.has(OWNERS))
        };
        for flag in &folder.flags {
            // A folder of quotations may hold true drawings, so it only casts doubt.
            let certain = flag.certain && flag.sense != Sense::Kind;
            let may_title =
                flag.may_title && (flag.sense != Sense::Retired || is_a_name() || name.has(&[&flag.word]));
            name.flags.push(Flag { certain, may_title, ..flag.clone() });
        }
    }
    if is_other_kind {
        return name.other_kind(id);
    }

    let status = name.status();
    let clue =
        |code: &str, revision| Clue { id: id.into(), key: key(code), status, revision, unmarked: false };
    let revision = name.marks.claims.first().cloned();
    let mut clues = Vec::new();
    if revision.is_some() || medium == Medium::Issue {
        let own = (revision.is_none() || medium == Medium::Unknown).then_some(&name.code);
        let others = name.others.iter().filter(|_| revision.is_some() || name.has_number());
        clues.extend(own.into_iter().chain(others).map(|code| clue(code, revision.clone())));
    }
    if revision.is_none() && medium != Medium::Unknown {
        clues.extend(
            bare_revision(&name.code)
                .map(|(code, revision)| Clue { unmarked: true, ..clue(code, Some(revision)) }),
        );
    }
    let code = name.code.clone();
    Some(Reading {
        drawing: name.drawing(id, format).filter(|_| medium != Medium::Unknown),
        clues,
        paper: None,
        code,
    })
}

/// `J-100-C` and `J-100C` may be revision C of `J-100`.
fn bare_revision(code: &str) -> Option<(&str, Revision)> {
    let glued = code
        .strip_suffix(|c: char| c.is_ascii_alphabetic())
        .filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    let (code, revision) = match glued {
        Some(rest) => code.split_at(rest.len()),
        None => code.rsplit_once(['-', '_', ' '])?,
    };
    Some((code, Revision::parse(revision)?))
}
