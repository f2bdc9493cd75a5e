//! Files with equal bytes: by size, then by their first block, then by a hash of everything.
//!
//! Each round opens only the files that the round before could not tell apart.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read};

use drive::{File, FileId, Gap, Progress};

use crate::tree::Tree;
use crate::volume::{cause, is_missing};

const PREFIX: u64 = 4096;

pub type Groups = (Vec<Vec<FileId>>, Vec<Gap>);

struct Candidate<'a> {
    id: &'a FileId,
    asked: bool,
    /// Equal for files that may still be equal.
    key: (u64, [u8; 32]),
    identity: Option<(u64, u64)>,
}

/// Compares `asked` with each other and with `drive`; or, without `asked`, all of `drive`, which is sorted.
pub fn identical(tree: &Tree, drive: &[File], asked: Option<&[FileId]>, progress: &Progress) -> Groups {
    let candidate = |id, asked, size| Candidate { id, asked, key: (size, [0; 32]), identity: None };
    let (mut left, mut gaps) = (Vec::new(), Vec::new());
    let mut note = |id: &FileId, error: io::Error| {
        gaps.extend((!is_missing(&error)).then(|| Gap { id: id.to_string(), why: cause(&error) }));
    };
    let named: BTreeSet<_> = asked.into_iter().flatten().collect();
    let unique: Vec<_> = named.iter().copied().collect();
    let size = |id: &&FileId| {
        let listed = drive.binary_search_by(|file| file.id.cmp(id)).ok().and_then(|at| drive[at].size);
        listed.map_or_else(|| Ok(tree.file(id.as_str())?.1.size), Ok)
    };
    for (&id, found) in unique.iter().zip(tree.map(&unique, size)) {
        match found {
            Ok(size) => left.push(candidate(id, true, size)),
            Err(error) => note(id, error),
        }
    }
    let sizes: HashSet<_> = left.iter().map(|file| Some(file.key.0)).collect();
    let others = drive
        .iter()
        .filter(|file| asked.is_none() || sizes.contains(&file.size) && !named.contains(&file.id));
    left.extend(others.map(|file| candidate(&file.id, false, file.size.unwrap_or(0))));
    left.retain(|file| file.key.0 > 0);

    for (stage, limit) in [("Comparing files", PREFIX), ("Verifying copies", u64::MAX)] {
        let alike = groups(left, asked.is_some()).into_iter().flatten();
        let (known, unread): (Vec<_>, Vec<_>) =
            alike.partition(|file| limit > PREFIX && file.key.0 <= PREFIX);
        left = known;
        progress.begin(stage, Some(unread.len() as u64));
        let read = tree.map(&unread, |file| {
            progress.advance(1);
            hashed(tree, file, limit)
        });
        for (file, read) in unread.iter().zip(read) {
            match read {
                Ok(file) => left.push(file),
                Err(error) => note(file.id, error),
            }
        }
    }
    let ids = |group: Vec<Candidate>| group.into_iter().map(|file| file.id.clone()).collect::<Vec<_>>();
    let mut found: Vec<_> = groups(left, asked.is_some()).into_iter().map(ids).collect();
    found.sort();
    gaps.sort_by(|a, b| a.id.cmp(&b.id));
    (found, gaps)
}

/// The files that share their key with another, without the later names of hard links.
fn groups(mut files: Vec<Candidate>, only_asked: bool) -> Vec<Vec<Candidate>> {
    files.sort_unstable_by(|a, b| a.key.cmp(&b.key).then_with(|| a.id.cmp(b.id)));
    let (mut groups, mut seen) = (Vec::<Vec<Candidate>>::new(), HashSet::new());
    for file in files {
        if !file.asked && file.identity.is_some_and(|identity| !seen.insert((identity, file.key))) {
            continue;
        }
        match groups.last_mut() {
            Some(group) if group.first().is_some_and(|first| first.key == file.key) => group.push(file),
            _ => groups.push(vec![file]),
        }
    }
    groups.retain(|group| group.len() > 1 && (!only_asked || group.iter().any(|file| file.asked)));
    groups
}

fn hashed<'a>(tree: &Tree, file: &Candidate<'a>, limit: u64) -> io::Result<Candidate<'a>> {
    let (source, meta) = tree.volume.open(&tree.path(file.id.as_str())?)?;
    let (size, mut hasher) = (file.key.0, blake3::Hasher::new());
    let mut source = source.take(limit.min(size));
    if limit == PREFIX {
        // The hasher's own buffer is large, and clearing it would cost more than this read.
        let mut prefix = Vec::with_capacity(PREFIX as usize);
        source.read_to_end(&mut prefix)?;
        hasher.update(&prefix);
    } else {
        hasher.update_reader(source)?;
    }
    if meta.size != size || hasher.count() != limit.min(size) {
        return Err(io::Error::other("it changed while it was being compared"));
    }
    Ok(Candidate { key: (size, hasher.finalize().into()), identity: meta.identity, ..*file })
}
