//! Photos and scans in picture files, which Tesseract decodes itself.

use std::collections::HashSet;

use super::pages::Pages;
use crate::effort::Effort;
use crate::extract::Draft;
use crate::ocr;
use crate::reason::Outcome;

pub fn read(bytes: &[u8], effort: &mut Effort) -> Outcome<Draft> {
    let mut pages = Pages::default();
    for index in 0..page_count(bytes) {
        let pixels = || super::pdf::pixels(&ocr::as_pdf(bytes, index)?);
        pages.scanned(index, "", effort, |languages| ocr::read(bytes, index, languages, pixels))?;
    }
    pages.close(false)
}

/// Each page of a TIFF has a table, which ends with the place of the next. Any other picture is one page.
pub fn page_count(bytes: &[u8]) -> usize {
    let is_little_endian = match bytes {
        [b'I', b'I', ..] => true,
        [b'M', b'M', ..] => false,
        _ => return 1,
    };
    let number = |at: usize, size: usize| {
        let mut digits = bytes.get(at..)?.get(..size)?.to_vec();
        if is_little_endian {
            digits.reverse();
        }
        Some(digits.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    };
    let tables = std::iter::successors(number(4, 4), |&table| number(table + 2 + 12 * number(table, 2)?, 4));
    let mut seen = HashSet::new();
    tables.take_while(|&table| table != 0 && seen.insert(table)).count().max(1)
}
