//! Which files bear on a question. Matching letters and digits is much quicker than reading a name.

use drive::{File, FileId, path};
use memchr::memmem::Finder;
use names::words::spelling;
use names::{Format, Medium};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::roles::Roles;

/// A larger folder is a heap, and tells nothing of one file in it.
const MAX_NEIGHBOURS: usize = 1000;

/// How much of a drive a catalogue covers.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    Everything,
    /// The files in a format that drawings, models or pictures have. No other can be an issue of a part.
    KnownFormats,
    /// The files whose path may mention one of these codes, their neighbours, and what is waiting.
    About(Vec<String>),
}

impl Scope {
    /// Takes in further codes, and says whether any was new.
    pub fn widen<'c>(&mut self, more: impl Iterator<Item = &'c str>) -> bool {
        let Self::About(codes) = self else { return false };
        let before = codes.len();
        for code in more {
            let known: Vec<_> = codes.iter().flat_map(|code| needles(code)).collect();
            if !needles(code).iter().all(|needle| known.contains(needle)) {
                codes.push(code.into());
            }
        }
        codes.len() > before
    }

    /// The files that it covers, a folder at a time. `letters` gives [`letters_of`] the folder at a place.
    pub(crate) fn select<'a, 'l>(
        &self,
        folders: &[Vec<&'a File>],
        letters: impl Fn(usize) -> &'l [u8] + Sync,
        roles: &Roles,
    ) -> Vec<Vec<&'a File>> {
        let is_known =
            |file: &&File| Format::of(&file.name).is_some_and(|(_, it)| it.medium != Medium::Unknown);
        let in_known_formats = |files: &Vec<&'a File>| files.iter().copied().filter(is_known).collect();
        let codes = match self {
            Self::Everything => return folders.to_vec(),
            Self::KnownFormats => return folders.par_iter().map(in_known_formats).collect(),
            Self::About(codes) => codes,
        };
        let needles: Vec<_> = codes.iter().flat_map(|code| needles(code)).collect();
        let finders: Vec<_> = needles.iter().map(Finder::new).collect();
        let mentions = |letters: &[u8]| finders.iter().any(|finder| finder.find(letters).is_some());
        let select = |(at, files): (usize, &Vec<&'a File>)| {
            let (folder, letters) = (path::split(files.first()?.id.as_str()).0, letters(at));
            let paths = mentions(letters).then(|| letters.split(|byte| *byte == b'\n')).into_iter().flatten();
            let hits: Vec<_> =
                files.iter().zip(paths).filter(|(_, path)| mentions(path)).map(|(file, _)| *file).collect();
            let is_whole = files.len() <= MAX_NEIGHBOURS && (!hits.is_empty() || roles.is_incoming(folder));
            Some(if is_whole { files.clone() } else { hits }).filter(|files| !files.is_empty())
        };
        folders.par_iter().enumerate().filter_map(select).collect()
    }
}

/// The paths of a folder's files, reduced and end to end.
pub(crate) fn letters_of(files: &[FileId]) -> Vec<u8> {
    let (mut folder, mut letters) = (Vec::new(), Vec::new());
    reduce(files.first().map_or("", |file| path::split(file.as_str()).0), &mut folder);
    for file in files {
        letters.extend(&folder);
        reduce(path::split(file.as_str()).1, &mut letters);
        letters.push(b'\n');
    }
    letters
}

/// Text in the path of every file that bears on a code, and of those whose codes are a little shorter or longer:
/// its start up to its first number, since a variant may stand anywhere after that, and its serial number alone.
fn needles(code: &str) -> Vec<Vec<u8>> {
    let spelled = spelling(code);
    let words: Vec<_> = spelled.split('-').collect();
    let first_number = words.iter().position(|word| word.contains(|c: char| c.is_ascii_digit()));
    let start = words.iter().take(first_number.unwrap_or(0) + 1).copied().collect::<String>();
    let serial = spelled.split(|c: char| !c.is_ascii_digit()).max_by_key(|run| run.len());
    let needle = |text: &str| {
        let mut letters = Vec::new();
        reduce(text.trim_start_matches('0'), &mut letters);
        letters.truncate(letters.len() - usize::from(letters.len() > 3));
        letters
    };
    [start.as_str()].into_iter().chain(serial.filter(|run| run.len() >= 3)).map(needle).collect()
}

/// Lower-cased letters and digits. Accents go too, so that composed and decomposed names match alike.
fn reduce(text: &str, into: &mut Vec<u8>) {
    if text.is_ascii() {
        into.extend(text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()));
        return;
    }
    for letter in text.nfkd().flat_map(char::to_lowercase).filter(|letter| letter.is_alphanumeric()) {
        let letter = if letter == 'ς' { 'σ' } else { letter };
        into.extend(letter.encode_utf8(&mut [0; 4]).bytes());
    }
}
