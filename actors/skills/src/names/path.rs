//! What one path says by itself: the drawing that it is, and the parts that it casts doubt on.

use drive::{FileId, path, text};

use super::conventions::Conventions;
use super::marks::{Flag, Sheet};
use super::name::Name;
use super::revision::Revision;
use super::vocabulary::{self, Medium, OWNERS, Sense};
use super::words::{Word, key};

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
    /// Another kind of document that gives the part a revision.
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

    pub fn is_picture(&self) -> bool {
        matches!(self.format.as_str(), "png" | "jpg")
    }

    pub(super) fn slot(&self) -> (&str, Option<u32>, &[String]) {
        (&self.format, self.sheet.map(|sheet| sheet.number), &self.views)
    }

    pub(super) fn claims(&self) -> impl Iterator<Item = &Revision> {
        [&self.revision].into_iter().chain(&self.rivals)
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
    let is_other_kind = name.flags.iter().any(|flag| flag.certain && flag.sense == Sense::Kind)
        || name.marks.at.and_then(|mark| name.cited_change(mark)).is_some();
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
        return other_kind(&name, id);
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

/// A name that says it is another kind of document. If it opens with the code, it may be a drawing all the same.
fn other_kind(name: &Name, id: &str) -> Option<Reading> {
    let revision = Some(name.marks.claims.first()?.clone());
    let (kind, change) =
        (name.words.iter().position(|word| word.taken && word.is(Sense::Kind)), name.cited_change(0));
    let first = kind.into_iter().chain(change).min()?;
    let follows_the_code =
        name.marks.at.is_none_or(|mark| mark < first) || name.words[..first].iter().any(Word::has_digit);
    let clue = Clue { id: id.into(), key: key(&name.code), status: name.status(), revision, unmarked: false };
    // "Rev C per ECN-12" may be the change notice, or the drawing that it brought about.
    let clues = Vec::from_iter((follows_the_code && change == Some(first)).then(|| clue.clone()));
    let paper = (follows_the_code || change.is_some()).then_some(clue);
    Some(Reading { drawing: None, clues, paper, code: name.code.clone() })
}

/// `J-100-C`, `J-100.C` and `J-100C` may be revision C of `J-100`.
fn bare_revision(code: &str) -> Option<(&str, Revision)> {
    let glued = code
        .strip_suffix(|c: char| c.is_ascii_alphabetic())
        .filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    let (code, revision) = match glued {
        Some(rest) => code.split_at(rest.len()),
        None => code.rsplit_once(['-', '_', ' ', '.'])?,
    };
    Some((code, Revision::parse(revision)?))
}
