//! The shape of a name: `DN-0311.pdf` and `dn-412.PDF` have the same.

use std::hash::{DefaultHasher, Hasher};

use super::naming::{MAKERS, is_machines};

/// Like the name of a maker, a first word of these says nothing of the file.
const GENERIC: &str =
    "brn brw copy epson export fax file from new of output page pdf print screen shot wa whatsapp xerox";
/// So many digits in a row are a machine's time stamp.
const STAMP_DIGITS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shape(u64);

impl Shape {
    pub fn of(name: &str) -> Self {
        let (mut hasher, mut last) = (DefaultHasher::new(), 0);
        for byte in
            name.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte.to_ascii_lowercase() })
        {
            if (byte, last) != (b'0', b'0') {
                hasher.write_u8(byte);
            }
            last = byte;
        }
        Self(hasher.finish())
    }

    /// Whether a person or a business system chose the name, so that its shape can mean something.
    pub fn is_telling(name: &str) -> bool {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let is_generic =
            |word: &str| GENERIC.split(' ').chain(MAKERS.split(' ')).any(|generic| generic == word);
        let mut words = stem.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1);
        words.next().is_some_and(|first| !is_generic(&first.to_lowercase()))
            && !is_machines(stem)
            && stem.split(|c: char| !c.is_ascii_digit()).all(|digits| digits.len() < STAMP_DIGITS)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_machines_name_tells_nothing() {
        let is_telling = |stem: &str| super::Shape::is_telling(&format!("{stem}.pdf"));
        let machines =
            "Scan0042|Scannen0042|Numérisation 7|GOPR0113|Adobe Scan 16 Oct 2026|Copy of 12|EPSON012";
        machines.split('|').for_each(|stem| assert!(!is_telling(stem), "{stem}"));
        "DN-0311|Adobe 2026-10|Scanlon 4".split('|').for_each(|stem| assert!(is_telling(stem), "{stem}"));
    }
}
