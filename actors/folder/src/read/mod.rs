//! What the drive answers. Nothing here changes it.

pub mod holds;
pub mod identical;
mod mention;
pub mod walk;

use std::io::{self, Read};
use std::path::PathBuf;

use drive::{Contents, FileId, Part, Progress, text};
use supervision::{Code, Error, Result};

use crate::parts;
use crate::text::Texts;
use crate::tree::Tree;
use crate::volume::cause;

pub fn parts_list(tree: &Tree, id: &str) -> Result<Vec<Part>> {
    let read = || -> io::Result<Vec<u8>> {
        let (source, _) = tree.volume.open(&tree.file(id)?.0)?;
        let mut bytes = Vec::new();
        // One byte past the limit is enough for the parser to refuse the list.
        source.take(parts::MAX_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = read().map_err(|error| {
        Error::new(
            Code::BadConfig,
            format!("The parts list {} cannot be read: {}.", text::label(id), cause(&error)),
            "Put the list there, or correct `parts` under [drawings] in filing.toml.",
        )
    })?;
    parts::read(id, &bytes)
}

pub fn contents(tree: &Tree, texts: &Texts, files: &[FileId], progress: &Progress) -> Vec<Contents> {
    by_path(tree, files, |paths| texts.read(paths, progress), Err)
}

pub fn layers(tree: &Tree, texts: &Texts, files: &[FileId], progress: &Progress) -> Vec<Option<Contents>> {
    by_path(tree, files, |paths| texts.layers(paths, progress), |why| Some(Err(why)))
}

fn by_path<T>(
    tree: &Tree,
    files: &[FileId],
    read: impl Fn(&[PathBuf]) -> Vec<T>,
    failed: fn(String) -> T,
) -> Vec<T> {
    let found = tree.map(files, |id| tree.file(id.as_str()).map_err(|error| cause(&error)));
    let paths: Vec<_> = found.iter().flatten().map(|(path, _)| path.clone()).collect();
    let mut read = read(&paths).into_iter();
    let mut next = || read.next().ok_or_else(|| "the reader gave no answer".into());
    found.into_iter().map(|file| file.and_then(|_| next()).unwrap_or_else(failed)).collect()
}
