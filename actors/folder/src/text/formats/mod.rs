//! Bytes to text. A file's kind comes from its opening bytes, never from its name.

mod dxf;
mod mail;
mod markup;
mod office;
mod pdf;

use unicode_normalization::UnicodeNormalization;

use super::limits::MAX_CHARS;
use super::ocr;
use super::reason::{Outcome, Reason};

/// How much of a file decides its kind.
pub const HEAD_BYTES: usize = 4096;
/// Parsers stop once they have this much, which is `MAX_CHARS` in any script.
const ENOUGH_BYTES: usize = 4 * MAX_CHARS;

pub enum Kind {
    Pdf,
    Zip,
    /// The container of older Office files, and of encrypted newer ones.
    Compound,
    Photo,
    Tiff,
    Text,
}

impl Kind {
    pub fn of(bytes: &[u8]) -> Outcome<Self> {
        let head = bytes.get(..HEAD_BYTES).unwrap_or(bytes);
        Ok(match head {
            [] => return Err(Reason::Empty),
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Compound,
            [0xff, 0xd8, 0xff, ..] | [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => Self::Photo,
            [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => Self::Tiff,
            _ if pdf::start(head).is_some() => Self::Pdf,
            _ if is_text(head) => Self::Text,
            _ => return Err(Reason::UnknownKind),
        })
    }
}

/// Any bytes decode as something, so text is known by having next to no control characters.
fn is_text(head: &[u8]) -> bool {
    let text = store::decode(head);
    let is_odd = |c: &char| c.is_ascii_control() && !c.is_whitespace() || *c == char::REPLACEMENT_CHARACTER;
    // Nearly every pair of bytes is a character in UTF-16, so without a byte-order mark it must be mostly ASCII.
    let unmarked_wide = matches!(head, [0, ..] | [_, 0, ..]);
    let ascii = text.chars().filter(char::is_ascii).count();
    text.chars().filter(is_odd).count() * 100 <= text.len() && (!unmarked_wide || ascii * 2 > text.len())
}

pub fn extract(bytes: &[u8], with_ocr: bool) -> Outcome {
    let text = tidy(&match Kind::of(bytes)? {
        Kind::Pdf => pdf::text(bytes, with_ocr)?,
        Kind::Zip => office::zipped(bytes)?,
        Kind::Compound => office::compound(bytes)?,
        Kind::Photo | Kind::Tiff if !with_ocr => return Err(Reason::Scan),
        Kind::Photo => ocr::photo(bytes)?,
        Kind::Tiff => ocr::tiff(bytes)?,
        Kind::Text => textual(bytes),
    });
    if text.contains(char::is_alphanumeric) { Ok(text) } else { Err(Reason::NoText) }
}

fn textual(bytes: &[u8]) -> String {
    let text = store::decode(bytes);
    dxf::text(&text).or_else(|| mail::text(&text, bytes)).or_else(|| markup::text(&text)).unwrap_or(text)
}

/// Clean, composed lines with single spaces, at most `MAX_CHARS` in all.
fn tidy(text: &str) -> String {
    let mut plain = String::new();
    for c in text.trim_start().chars().take(8 * MAX_CHARS).nfc() {
        match c {
            // Typeset ligatures and soft hyphens would keep a word from matching as it is typed.
            'ﬀ'..='ﬆ' => plain.extend(c.nfkc()),
            '\u{ad}' => {}
            _ => plain.push(c),
        }
    }
    let lines = plain.lines().map(|line| drive::text::line(line, usize::MAX)).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n").chars().take(MAX_CHARS).collect()
}
