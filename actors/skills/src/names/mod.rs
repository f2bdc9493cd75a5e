//! Drawings on a drive that has only names to go by.
//!
//! A path is split into words, read by a grammar, and indexed by part. One function then decides each part.
//! Invariant: a drawing is named only if no reading of any name makes another one current.

mod code;
mod conventions;
mod decide;
mod index;
mod marks;
mod name;
mod owners;
mod path;
mod report;
mod revision;
mod search;
mod sheets;
mod vocabulary;
mod words;

use drive::File;

pub use conventions::Conventions;
pub use marks::Sheet;
pub(crate) use owners::may_be_two_parts;
pub use path::{Drawing, Status};
pub use revision::{Revision, order};
pub(crate) use search::{find, register};
pub(crate) use sheets::is_left_behind;

/// What one path says, if it is a drawing with a code and a revision.
pub fn read(id: &str, house: &Conventions) -> Option<Drawing> {
    path::read(id, &path::folders(id).collect::<Vec<_>>(), house)?.drawing
}

/// Every drawing among `files`. Neighbours in one folder share the parsing of its path.
pub fn read_all<'a>(files: &'a [File], house: &'a Conventions) -> impl Iterator<Item = (&'a File, Drawing)> {
    let folder = |file: &'a File| drive::path::split(file.id.as_str()).0;
    let mut above = (None, Vec::new());
    files.iter().filter_map(move |file| {
        if above.0 != Some(folder(file)) {
            above = (Some(folder(file)), path::folders(file.id.as_str()).collect());
        }
        Some((file, path::read(file.id.as_str(), &above.1, house)?.drawing?))
    })
}

/// Whether the drawings in the folder `from` would still be their owner's in `to`, an archive that is not in it.
/// "Archive" and "Old" could be for anything, so they count only in a folder above.
pub(crate) fn is_archive_for(to: &str, from: &str) -> bool {
    use vocabulary::Sense::{Filler, Place, Retired};
    let shared = to.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
    let (own, known) = (words::split(to.splitn(shared + 1, '/').last().unwrap_or(to)), words::split(from));
    let is_neutral = |word: &words::Word| {
        word.is_number()
            || [Retired, Filler, Place].iter().any(|sense| word.is(*sense))
            || known.iter().any(|other| other.lower == word.lower)
    };
    let is_plain = |word: &words::Word| word.meaning.is_some_and(|it| it.sense == Retired && !it.in_titles);
    own.iter().all(is_neutral)
        && (drive::path::is_within(from, drive::path::split(to).0) || own.iter().any(is_plain))
}

/// Whether a folder of this name is for drawings that are out of use.
pub fn is_superseded_folder(name: &str) -> bool {
    name::Name::parse(name).flags.iter().any(|flag| flag.certain && flag.sense == vocabulary::Sense::Retired)
}

#[cfg(test)]
mod tests {
    use super::decide::{Case, Copies};
    use super::index::Index;
    use super::*;

    /// Every part's current files and conflicts.
    fn verdicts(ids: &[String]) -> Vec<String> {
        let file = |id: &String| File {
            id: id.as_str().into(),
            name: String::new(),
            folder: None,
            size: None,
            row: None,
            disk: None,
        };
        let house = Conventions::default();
        let index = Index::new(
            &drive::Listing { files: ids.iter().map(file).collect(), ..Default::default() },
            &house,
            &[],
        );
        let verdict = |(code, family): (&String, _)| {
            let verdict =
                Case { code, family, listed: &[], index: &index, house: &house }.decide(&Copies::default());
            assert!(verdict.current.is_empty() || verdict.conflicts.is_empty());
            let conflicts: Vec<_> = verdict.conflicts.iter().map(|conflict| &conflict.why).collect();
            format!("{code} {:?} {conflicts:?}", verdict.current)
        };
        index.families.iter().map(verdict).collect()
    }

    #[test]
    fn any_names_in_any_order_give_one_answer() {
        let pieces: Vec<_> = "K-210|K-210|Rev|RevB|rev2|C|P01|v3|SH|2|of|LH|old|draft|top|2024-01-05|ä|ẞ|İ|u\u{308}|٣|[|]|(|)|.|-|_|_| | |/"
            .split('|')
            .collect();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let mut name =
                || (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
            let mut ids: Vec<_> = (0..12).map(|_| format!("{}.pdf", name())).collect();
            let expected = verdicts(&ids);
            random.shuffle(&mut ids);
            assert_eq!(verdicts(&ids), expected, "{ids:?}");
        }
    }
}
