//! Between ids and paths.
//!
//! Invariant: every name has exactly one id, and no id names anything outside the root.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use drive::{path, text};
use supervision::{Code, Error, Result};

/// Followed by hex digits, it stands for one unit of a name that is not Unicode, or of this mark itself.
const MARK: char = '\u{fffd}';

/// Where `id` is. It does not look at the disk.
pub fn path_of(root: &Path, id: &str) -> Result<PathBuf> {
    let mut path = root.to_path_buf();
    for name in id.split('/').filter(|_| id != path::ROOT) {
        let is_special = matches!(name, "" | "." | "..")
            || name.contains('\0')
            || cfg!(windows) && name.contains(['\\', ':']);
        // Any other spelling could hide a separator in an escape.
        let Some(name) = unescape(name).filter(|real| !is_special && escape(real) == name) else {
            return Err(Error::new(
                Code::BadArguments,
                format!("\"{}\" is not a path inside the drive.", text::label(id)),
                "Give the path from the drive's top folder, with / between names and without \"..\".",
            ));
        };
        path.push(name);
    }
    Ok(path)
}

/// A name as ids have it.
pub(crate) fn escape(name: &OsStr) -> Cow<'_, str> {
    match name.to_str() {
        Some(name) if name.is_ascii() || !name.contains(MARK) => name.into(),
        _ => escape_units(name).into(),
    }
}

#[cfg(unix)]
fn escape_units(name: &OsStr) -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{MARK}{byte:02X}")).collect::<String>();
    let mark = hex(MARK.to_string().as_bytes());
    let chunks = name.as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| chunk.valid().replace(MARK, &mark) + &hex(chunk.invalid())).collect()
}

#[cfg(unix)]
fn unescape(name: &str) -> Option<OsString> {
    let mut pieces = name.split(MARK);
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(std::os::unix::ffi::OsStringExt::from_vec(bytes))
}

#[cfg(windows)]
fn escape_units(name: &OsStr) -> String {
    let spell = |unit: std::result::Result<char, std::char::DecodeUtf16Error>| match unit {
        Ok(MARK) => format!("{MARK}FFFD"),
        Ok(plain) => plain.to_string(),
        Err(lone) => format!("{MARK}{:04X}", lone.unpaired_surrogate()),
    };
    char::decode_utf16(std::os::windows::ffi::OsStrExt::encode_wide(name)).map(spell).collect()
}

#[cfg(windows)]
fn unescape(name: &str) -> Option<OsString> {
    let mut pieces = name.split(MARK);
    let mut units: Vec<u16> = pieces.next()?.encode_utf16().collect();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(4)?;
        units.push(u16::from_str_radix(digits, 16).ok()?);
        units.extend(rest.encode_utf16());
    }
    Some(std::os::windows::ffi::OsStringExt::from_wide(&units))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_id_leaves_the_root() {
        let root = Path::new("/drive");
        for id in
            ["", "..", "a/../..", "/etc", "a//b", "a/", "./a", "a\0", "..\u{fffd}2Fx", "\u{fffd}2E\u{fffd}2E"]
        {
            assert_eq!(path_of(root, id).unwrap_err().code, Code::BadArguments, "{id:?}");
        }
        assert_eq!(path_of(root, ".").unwrap(), root);
        assert_eq!(path_of(root, "a/..b").unwrap(), root.join("a").join("..b"));
    }

    #[test]
    #[cfg(unix)]
    fn any_name_survives_its_id() {
        let pieces: [&[u8]; 6] = [b"a", b"FF", b"\xff", b"\xef\xbf", "\u{fffd}".as_bytes(), "ü".as_bytes()];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let bytes = (0..5).flat_map(|_| random.choice(pieces).unwrap()).copied().collect();
            let name: OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
            assert_eq!(path_of(Path::new(""), &escape(&name)).unwrap().as_os_str(), name);
        }
    }
}
