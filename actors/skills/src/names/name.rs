//! The grammar of one file or folder name: its code, revision, sheet and status.

use std::ops::Range;

use super::code;
use super::conventions::Conventions;
use super::marks::{self, Flag, Marks, Sheet};
use super::path::{Drawing, Status};
use super::revision::Revision;
use super::vocabulary::{CHANGES, Medium, Sense};
use super::words::{self, Join, Word, spell, squash, take};

/// The name of a file or a folder, parsed.
#[derive(Default)]
pub(super) struct Name<'a> {
    pub words: Vec<Word<'a>>,
    pub flags: Vec<Flag>,
    pub marks: Marks,
    sheet: Option<Sheet>,
    /// Empty if it has none.
    pub code: String,
    /// Further codes before the revision.
    pub others: Vec<String>,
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
    pub fn by_pattern(file: &str, stem: &str, house: &Conventions, rest: &'a mut String) -> Option<Self> {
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
    pub fn inherit(&mut self, folders: &[Name], format: &str, medium: Medium) {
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

    /// Where it first names an engineering change, as in `ECN-12`, `ECN No 12` and `DCR12`.
    pub fn cited_change(&self, from: usize) -> Option<usize> {
        let cites = |at: &usize| match &self.words[*at..] {
            [word, ..] if word.numbered(CHANGES).is_some() => true,
            [word, after @ ..] if CHANGES.contains(&word.lower.as_str()) => {
                after.iter().find(|word| word.lower != "no").is_some_and(Word::has_digit)
            }
            _ => false,
        };
        (from..self.words.len()).find(cites)
    }

    pub fn status(&self) -> Status {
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

    pub fn drawing(self, id: &str, format: &str) -> Option<Drawing> {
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
