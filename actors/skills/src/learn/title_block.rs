//! The part codes and the revision that a drawing's text shows.

use super::words;
use crate::names::Revision;

const MAX_CODES: usize = 64;
/// Shorter ones are dimensions and quantities.
const MIN_CODE: usize = 4;

pub(crate) struct TitleBlock {
    /// In the form of [`TitleBlock::key`].
    pub codes: Vec<String>,
    /// `None` unless it shows exactly one.
    pub revision: Option<Revision>,
}

impl TitleBlock {
    pub fn new(text: &str) -> Self {
        let is_code = |word: &&str| word.len() >= MIN_CODE && word.contains(|c: char| c.is_ascii_digit());
        // A title block comes first in a DXF, and most often last in a PDF.
        let pieces = || text.split([' ', '\n', ':', '_']);
        let codes =
            pieces().filter(is_code).take(MAX_CODES).chain(pieces().rev().filter(is_code).take(MAX_CODES));
        let is_label = |word: &str| ["rev", "revision"].iter().any(|label| label.eq_ignore_ascii_case(word));
        let mut after_label = false;
        let mut revisions = words(text).filter_map(|word| {
            // "REV BY" and "REV NO" head a table.
            let is_value = std::mem::replace(&mut after_label, is_label(word))
                && (word.len() == 1 || word.contains(|c: char| c.is_ascii_digit()));
            is_value.then(|| Revision::parse(word))?
        });
        let revision = revisions.next().filter(|first| revisions.all(|other| other == *first));
        Self { codes: codes.map(Self::key).collect(), revision }
    }

    /// A code without separators, and with the characters that OCR confuses made one.
    pub fn key(code: &str) -> String {
        let unconfused = |c: char| match c.to_ascii_lowercase() {
            'o' => '0',
            'i' | 'l' => '1',
            other => other,
        };
        code.chars().filter(|c| c.is_alphanumeric()).map(unconfused).collect()
    }
}
