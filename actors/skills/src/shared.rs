//! What several skills need: finding a folder or a file by its name, which matches whole or not at all, and small
//! helpers for rows and text.

use std::collections::HashMap;
use std::sync::LazyLock;

use drive::record::report::FolderNotFound;
use drive::{Fact, File, Folder, FolderId, Gap, Record, Row, Status, text};

use crate::Skill;

/// The folder name, and the tag, that take a drawing out of use.
pub(crate) const SUPERSEDED: &str = "superseded";

pub(crate) struct Folders<'a> {
    by_id: HashMap<&'a FolderId, &'a Folder>,
    /// Open folders only. `None` where several share a name, so that none is picked by chance.
    by_name: HashMap<String, Option<&'a Folder>>,
    /// The length in bytes of the longest key of `by_name`.
    pub longest_name: usize,
}

impl<'a> Folders<'a> {
    pub fn new(folders: &'a [Folder]) -> Self {
        let mut by_name = HashMap::new();
        for folder in folders.iter().filter(|folder| !folder.archived) {
            by_name.entry(normal(&folder.name)).and_modify(|shared| *shared = None).or_insert(Some(folder));
        }
        let longest_name = by_name.keys().map(String::len).max().unwrap_or(0);
        Self { by_id: folders.iter().map(|folder| (&folder.id, folder)).collect(), by_name, longest_name }
    }

    pub fn get(&self, id: &FolderId) -> Option<&'a Folder> {
        self.by_id.get(id).copied()
    }

    pub fn named(&self, name: &str) -> Option<&'a Folder> {
        self.by_name.get(&normal(name)).copied().flatten()
    }

    pub fn of(&self, file: &File) -> Option<&'a Folder> {
        self.get(file.folder.as_ref()?)
    }

    /// Completes "The file is in …".
    pub fn name_of(&self, file: &File) -> String {
        match (self.of(file), &file.folder) {
            (Some(folder), _) => folder.place().name,
            (None, Some(_)) => "an unlisted folder".into(),
            (None, None) => "no folder".into(),
        }
    }

    pub fn not_found(&self, skill: Skill, name: &str) -> Record {
        let namesakes = self
            .by_id
            .values()
            .filter(|folder| folder.disk.is_some() && normal(&folder.name) == normal(name));
        let mut names: Vec<_> = namesakes.map(|folder| folder.place().name).collect();
        if names.is_empty() {
            names.extend(self.by_name.values().flatten().map(|folder| folder.place().name));
        }
        names.sort();
        let refusal = FolderNotFound {
            folder: text::name(name),
            shared: self.by_name.contains_key(&normal(name)),
            folders: text::error(&names.join(", ")),
        };
        Record::new(skill, Status::Refused, Fact::FolderNotFound(refusal))
    }
}

/// What could not be read, as a job's first record tells it.
pub(crate) fn gaps<'a>(gaps: impl IntoIterator<Item = &'a Gap>) -> Vec<Gap> {
    gaps.into_iter().map(|gap| Gap { id: gap.id.clone(), why: text::error(&gap.why) }).collect()
}

/// Text as it is searched: folded, with single spaces.
pub(crate) fn normal(text: &str) -> String {
    text::fold(&text::line(text, usize::MAX))
}

/// On the platform, which has one folder for that. A folder drive asks [`catalogue::Roles`].
pub(crate) fn is_called_superseded(folder: &Folder) -> bool {
    folder.name.trim().eq_ignore_ascii_case(SUPERSEDED)
}

/// A file's row, or an empty one on a drive that keeps none.
pub(crate) fn row(file: &File) -> &Row {
    static EMPTY: LazyLock<Row> = LazyLock::new(Row::default);
    file.row.as_deref().unwrap_or(&EMPTY)
}

/// A field that holds more than blanks.
pub(crate) fn filled(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|value| !value.trim().is_empty())
}

/// The files of exactly this name or id, else those of this name in any case, else on a folder drive the only one that adds an extension.
pub(crate) fn files_named<'a>(files: impl Iterator<Item = &'a File> + Clone, name: &str) -> Vec<&'a File> {
    let exact: Vec<_> = files.clone().filter(|file| file.name == name || file.id.as_str() == name).collect();
    if !exact.is_empty() {
        return exact;
    }
    let name = text::fold(name);
    let whole: Vec<_> = files.clone().filter(|file| text::fold(&file.name) == name).collect();
    if !whole.is_empty() {
        return whole;
    }
    let longer =
        Vec::from_iter(files.filter(|file| file.row.is_none() && text::fold(stem(&file.name)) == name));
    if longer.len() == 1 { longer } else { Vec::new() }
}

/// A name without its extension.
pub(crate) fn stem(name: &str) -> &str {
    let is_an_extension = |ending: &str| ending.contains(char::is_alphabetic) && !ending.contains([' ', '/']);
    name.rsplit_once('.')
        .filter(|(stem, ending)| !stem.is_empty() && is_an_extension(ending))
        .map_or(name, |it| it.0)
}

/// What the formats of one document share: all before the last dot, folded.
pub(crate) fn folded_stem(file: &File) -> String {
    let name = file.name.as_str();
    text::fold(name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

/// By its format alone, since a scanner's name says nothing.
pub(crate) fn may_show_a_block(name: &str) -> bool {
    names::Format::of(name).is_some_and(|(_, format)| format.shows_a_block())
}

pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `text` holds `phrase` with no letter or digit on either side.
pub(crate) fn has_phrase(text: &str, phrase: &str) -> bool {
    text.match_indices(phrase).any(|(at, _)| {
        !text[..at].ends_with(is_word_char) && !text[at + phrase.len()..].starts_with(is_word_char)
    })
}

/// Anyone can be named in an access log, so its word never travels without this label.
pub(crate) fn unverified_uploader(name: &str) -> String {
    format!("{}, named by the upload log (unverified)", text::name(name))
}
