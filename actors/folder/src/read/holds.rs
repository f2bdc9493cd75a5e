//! Signs that a file is not ready to move. Every reason completes "It waits because …".

use std::collections::{BTreeSet, HashMap};
use std::io::{self, ErrorKind, Read, SeekFrom};
use std::path::Path;
use std::time::Duration;

use drive::{FileId, path, text};
use memchr::memmem;

use crate::side;
use crate::tree::{Names, Tree};
use crate::volume::{Meta, cause, is_missing};

/// How far from the end PDF readers look for the end marker.
const PDF_TAIL: u64 = 1024;
const ZIP_END_RECORD: usize = 22;
/// The end record and the longest comment.
const ZIP_TAIL: u64 = ZIP_END_RECORD as u64 + u16::MAX as u64;

#[derive(Default)]
pub struct Holds {
    held: HashMap<FileId, String>,
    /// Files dated in the future, whose time says nothing about when they were last written.
    pub doubtful: Vec<(FileId, Meta)>,
}

impl Holds {
    pub fn look(tree: &Tree, files: &[FileId], settle: Duration) -> Self {
        let folders: BTreeSet<_> = files.iter().map(|id| path::split(id.as_str()).0).collect();
        let beside: HashMap<_, _> = folders.into_iter().map(|folder| (folder, tree.names(folder))).collect();
        let looks = tree.map(files, |id| {
            let (folder, name) = path::split(id.as_str());
            let names = beside[folder].as_ref().map_err(unreadable)?;
            // Listing the folder has entered it.
            let path = tree.path(id.as_str()).map_err(|error| unreadable(&error))?;
            let meta = tree.volume.stat(&path).map_err(|error| unreadable(&error))?;
            in_use(name, names).or_else(|| unfinished(tree, &path, &meta, names, name)).map_or(Ok(meta), Err)
        });
        let (now, mut holds) = (tree.volume.now(), Self::default());
        for (id, look) in files.iter().zip(looks) {
            let reason = match look.map(|meta| (meta, u64::try_from(now.saturating_sub(meta.modified)))) {
                Err(reason) => reason,
                Ok((_, Ok(age))) if Duration::from_nanos(age) < settle => {
                    let span = text::count(settle.as_secs().max(1) as usize, "second");
                    format!("it changed in the last {span} and may still be growing")
                }
                Ok((meta, Err(_))) if !settle.is_zero() => {
                    holds.doubtful.push((id.clone(), meta));
                    continue;
                }
                Ok(_) => continue,
            };
            holds.held.insert(id.clone(), reason);
        }
        holds
    }

    pub fn look_again(mut self, tree: &Tree) -> HashMap<FileId, String> {
        for (id, before) in self.doubtful {
            if !tree.file(id.as_str()).is_ok_and(|(_, now)| now == before) {
                self.held.insert(id, "it is still growing".into());
            }
        }
        self.held
    }
}

pub fn in_use(name: &str, names: &Names) -> Option<String> {
    let lock = names.beside(name, side::locks_of)?;
    Some(format!("it is open in another program ({lock} is beside it)"))
}

pub fn unfinished(tree: &Tree, path: &Path, meta: &Meta, names: &Names, name: &str) -> Option<String> {
    if let Some(partial) = names.beside(name, side::partials_of) {
        return Some(format!("it is still being downloaded or written ({partial} is beside it)"));
    }
    if meta.size == 0 {
        return Some("it is empty, so it may still be arriving".into());
    }
    match cut_format(tree, path) {
        Ok(format) => {
            format.map(|it| format!("it is incomplete: it starts like a {it} but does not end like one"))
        }
        Err(error) => Some(unreadable(&error)),
    }
}

pub fn unreadable(error: &io::Error) -> String {
    match error.kind() {
        _ if is_missing(error) => "it is no longer there".into(),
        ErrorKind::ResourceBusy => cause(error),
        _ => format!("it cannot be read ({})", cause(error)),
    }
}

/// The format that the file starts in, if it lacks that format's ending.
fn cut_format(tree: &Tree, path: &Path) -> io::Result<Option<&'static str>> {
    let (mut source, meta) = tree.volume.open(path)?;
    let mut read = |from: u64, length: u64| {
        let mut bytes = Vec::with_capacity(length as usize);
        source.seek(SeekFrom::Start(from))?;
        source.by_ref().take(length).read_to_end(&mut bytes).map(|_| bytes)
    };
    let (format, tail, ends): (_, _, fn(&[u8]) -> bool) = match read(0, 4)?.as_slice() {
        b"%PDF" => ("PDF", PDF_TAIL, ends_pdf),
        b"PK\x03\x04" => ("ZIP or Office file", ZIP_TAIL, ends_zip),
        _ => return Ok(None),
    };
    let tail = tail.min(meta.size);
    Ok((!ends(&read(meta.size - tail, tail)?)).then_some(format))
}

/// A PDF may hold earlier end markers, so no object may follow the last.
fn ends_pdf(tail: &[u8]) -> bool {
    memmem::rfind(tail, b"%%EOF")
        .is_some_and(|end| memmem::rfind(tail, b" obj").is_none_or(|object| object < end))
}

/// An archive may hold other archives, so only padding may follow the end record and its comment.
fn ends_zip(tail: &[u8]) -> bool {
    memmem::rfind_iter(tail, b"PK\x05\x06").any(|at| {
        let Some(&[.., low, high]) = tail.get(at..at + ZIP_END_RECORD) else { return false };
        let rest = tail.get(at + ZIP_END_RECORD + usize::from(u16::from_le_bytes([low, high]))..);
        rest.is_some_and(|rest| rest.iter().all(|byte| *byte == 0 || byte.is_ascii_whitespace()))
    })
}
