//! Mending a slip of the finger by the drive's own names.

use std::collections::BTreeSet;

use drive::query::plain;

use crate::facts::WholeDrive;

/// Shorter words are one slip away from too many others.
const SHORTEST: usize = 5;

/// The words, with each that is `doubtful` replaced if just one word of a name is one slip away. A code is never
/// changed. `None` if nothing was.
pub(super) fn respelled(words: &str, doubtful: impl Fn(&str) -> bool, drive: &WholeDrive) -> Option<String> {
    let paths = drive.listing.files.iter().map(|file| file.id.as_str());
    let parts = drive.parts.iter().flat_map(|parts| parts.iter().filter_map(|part| part.name.as_deref()));
    let mut known = BTreeSet::new();
    for name in paths.chain(parts) {
        known.extend(plain(name).split(' ').filter(|word| word.len() >= SHORTEST).map(String::from));
    }
    let mend = |word: &str| {
        let typed = plain(word).trim().to_string();
        let may_be_a_slip =
            typed.len() >= SHORTEST && typed.chars().all(char::is_alphabetic) && doubtful(word);
        let near = known.iter().filter(|known| may_be_a_slip && strsim::osa_distance(known, &typed) <= 1);
        match Vec::from_iter(near)[..] {
            [only] if *only != typed => only.clone(),
            _ => word.into(),
        }
    };
    Some(Vec::from_iter(words.split(' ').map(mend)).join(" ")).filter(|mended| mended != words)
}
