//! Text files as editors and spreadsheets save them.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads a text file of at most `max_bytes`, through [`decode`].
pub fn read_saved(path: &Path, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(io::Error::other(format!("it is larger than the limit of {} KiB", max_bytes / 1024)));
    }
    Ok(decode(&bytes))
}

/// Decodes UTF-8, UTF-16 (with or without a byte-order mark) or Windows-1252, and makes every line end `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let unmarked = || match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    let encoding = Encoding::for_bom(bytes).map_or_else(unmarked, |(encoding, _)| encoding);
    let text = encoding.decode_with_bom_removal(bytes).0;
    text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let utf16 =
            |bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for bytes in [
            "a=ü\r\n".into(),
            "\u{feff}a=ü\r".into(),
            b"a=\xfc\n".into(),
            utf16(u16::to_le_bytes, "\u{feff}a=ü\r\n"),
            utf16(u16::to_le_bytes, "a=ü\n"),
            utf16(u16::to_be_bytes, "a=ü\n"),
        ] {
            assert_eq!(super::decode(&bytes), "a=ü\n", "{bytes:?}");
        }
    }
}
