//! The shape of a name: `DN-0311.pdf` and `dn-412.PDF` have the same.

use std::hash::{DefaultHasher, Hasher};

/// What scanners, cameras, phones and programs call a file that nobody has named.
const GENERIC: &str = "attachment brn brw capture cce ccf cci copy doc document download dsc dscf dscn epson export fax \
    file from hpscan image img mvimg new noname of output page pdf photo pic picture print pxl scan scanned scans \
    screen screenshot shot skm skmbt untitled wa whatsapp xerox";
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
            |word: &str| GENERIC.split_whitespace().any(|generic| generic.eq_ignore_ascii_case(word));
        let mut words = stem.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1);
        words.next().is_some_and(|first| !is_generic(first))
            && stem.split(|c: char| !c.is_ascii_digit()).all(|digits| digits.len() < STAMP_DIGITS)
    }
}
