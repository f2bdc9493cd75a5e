//! Why a file has no text, in words for a person.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::limits::{MAX_EXPANDED_BYTES, MAX_FILE_BYTES, MIB};

pub type Outcome<T = String> = Result<T, Reason>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    Empty,
    UnknownKind,
    Encrypted,
    Damaged,
    NoText,
    TooLarge,
    ExpandsTooFar,
    TooSlow,
    Crashed,
    OcrFailed,
    NeedsOcr,
    /// Only OCR can read it, and that was not asked for.
    Scan,
    NotAFile,
    Changed,
    Io(String),
    NoWorker(String),
}

impl From<io::Error> for Reason {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause.to_string())
    }
}

/// Completes "Its text could not be read: …".
impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Empty => "it is empty",
            Self::UnknownKind => "it is an unknown kind of file",
            Self::Encrypted => "it is encrypted and needs a password",
            Self::Damaged => "it is damaged",
            Self::NoText => "no text was found in it",
            Self::TooSlow => "reading it took too long",
            Self::Crashed => "it is damaged or needs too much memory",
            Self::OcrFailed => "OCR failed on it; it is damaged, or tesseract lacks its English data",
            Self::NeedsOcr => {
                "it has no text layer; install tesseract and pdftoppm (part of Poppler) to read scans and photos"
            }
            Self::Scan => "it is a scan",
            Self::NotAFile => "it is a link or not an ordinary file",
            Self::Changed => "it changed while it was being read",
            Self::TooLarge => return write!(out, "it is too large (over {} MiB)", MAX_FILE_BYTES / MIB),
            Self::ExpandsTooFar => {
                return write!(out, "it is too large when unpacked (over {} MiB)", MAX_EXPANDED_BYTES / MIB);
            }
            Self::Io(cause) => return write!(out, "it could not be opened ({cause})"),
            Self::NoWorker(cause) => return write!(out, "the program that reads it did not start ({cause})"),
        })
    }
}
