//! Reads each document once: from the index if the file is as it was, and else by its bytes.
//!
//! Invariant: a reading is the same whether it was kept or made just now. So what OCR read is kept apart from what
//! needs none, and an outcome that may pass is not kept for good.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use drive::query::{Query, Scanned, Searched};
use drive::{FileId, Listing, OnDisk, Progress};
use futures::future::try_join_all;
use index::{Digest, Extras, Index, Origin, Shelf, Sighting};
use supervision::{Code, Error, Result};
use text::{Extract, Outcome, Reason};
use tokio::time::Instant;

use super::{Reading, Texts, load, unopened};
use crate::tree::Tree;

/// A busy machine can cause a timeout or a crash, so those are tried again, though not on every run.
const RETRY_AFTER_SECONDS: i64 = 3600;
/// What an interrupted run may lose.
const KEEP_EVERY: Duration = Duration::from_secs(2);
const KEEP_EVERY_FILES: usize = 500;
/// Rows that are recalled in one turn at the index. Whoever must write to it can do so between two turns.
const RECALLED_AT_ONCE: usize = 1000;
/// Files that are fetched while the workers are busy.
const READ_AHEAD: usize = 2;
/// The index may lose what was just put in it: to damage, then to a full disk.
const SEARCH_ATTEMPTS: usize = 3;

pub(crate) struct Library {
    pub tree: Arc<Tree>,
    pub texts: Texts,
    pub index: Index,
    pub progress: Progress,
}

/// A file that is there, as it was last seen.
pub(crate) type Seen = (FileId, OnDisk, u64);

pub(crate) struct Known<T> {
    /// With [`Extras::Words`], its text is empty.
    pub outcome: Outcome<T>,
    text: Option<Digest>,
}

type News = (Sighting, Option<index::Reading>);

/// One state of a file, for one `version` of whatever reads it. `None` if it cannot be told from the next.
pub(crate) fn stamp(version: &str, disk: OnDisk, size: u64) -> Option<Digest> {
    let state = disk.state?.get().to_le_bytes();
    Some(Digest::of(&[version.as_bytes(), &size.to_le_bytes(), &disk.modified.to_le_bytes(), &state]))
}

/// One way of reading files.
#[derive(Clone)]
struct Pass {
    shelf: Shelf,
    version: Arc<str>,
    with_ocr: bool,
    extras: Extras,
}

impl<T: Reading> Known<T> {
    fn unread(reason: Reason) -> Self {
        Self { outcome: Err(reason), text: None }
    }

    fn from_index(kept: &index::Reading, extras: Extras) -> Option<Self> {
        let mut outcome: Outcome<T> = serde_json::from_str(&kept.value).ok()?;
        if let Some(text) = outcome.as_mut().ok().and_then(T::text).filter(|_| extras == Extras::Texts) {
            text.push_str(kept.text.as_deref()?);
        }
        Some(Self { outcome, text: kept.text_digest })
    }
}

fn for_index<T: Reading>(mut outcome: Outcome<T>, origin: Origin) -> index::Reading {
    let text = outcome.as_mut().ok().and_then(T::text).map(|text| std::mem::take(text).into());
    let lasts =
        outcome.as_ref().map_or_else(Reason::is_doubtful, T::is_doubtful).then_some(RETRY_AFTER_SECONDS);
    index::Reading::new(serde_json::to_string(&outcome).unwrap_or_default(), text, lasts, origin)
}

impl Library {
    /// One answer per file, in order. OCR is tried only where a reading without it asks for it.
    pub async fn read<T: Reading>(
        &self,
        files: &[Seen],
        with_ocr: bool,
        extras: Extras,
    ) -> Result<Vec<Known<T>>> {
        let version: Arc<str> = self.texts.pool.version().into();
        let [shelf, by_ocr] = T::SHELVES;
        let pass = Pass { shelf, version, with_ocr: false, extras };
        let mut known = self.pass::<T>(&pass, &Vec::from_iter(files)).await?;
        let (scans, places): (Vec<_>, Vec<_>) =
            files.iter().zip(&mut known).filter(|(_, it)| with_ocr && T::wants_ocr(&it.outcome)).unzip();
        let read = self.pass::<T>(&Pass { shelf: by_ocr, with_ocr: true, ..pass }, &scans).await?;
        places.into_iter().zip(read).for_each(|(place, read)| *place = read);
        Ok(known)
    }

    /// Brings the index up to date with the listing's files, and searches them.
    pub async fn search(&self, listing: Arc<Listing>, query: Arc<Query>) -> Result<Searched> {
        let seen =
            |file: &drive::File| (file.id.clone(), file.disk.unwrap_or_default(), file.size.unwrap_or(0));
        let files: Vec<_> = listing.files.iter().map(seen).collect();
        for _ in 0..SEARCH_ATTEMPTS {
            let known = self.read::<Extract>(&files, true, Extras::Words).await?;
            // A share that went away must not empty the index.
            self.tree.run(Tree::require).await??;
            let texts = known.iter().filter_map(|it| it.text).collect();
            let Some(found) = self.index.search(texts, query.clone()).await? else { continue };
            let scanned = |Known { outcome, text }: Known<Extract>| {
                let left_out = outcome.map_err(|why| why.to_string())?.left_out;
                let matched = text.and_then(|text| found.get(&text)).cloned().unwrap_or_default();
                Ok(Scanned { matched, left_out })
            };
            return Ok(Searched { texts: known.into_iter().map(scanned).collect(), listing });
        }
        let message = "The index keeps losing what is put in it, so the search would miss documents.";
        Err(Error::new(Code::Storage, message, "Run `files-agent index --rebuild`."))
    }

    async fn pass<T: Reading>(&self, pass: &Pass, files: &[&Seen]) -> Result<Vec<Known<T>>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let stage = if pass.with_ocr { "Reading scans" } else { "Reading documents" };
        self.progress.begin(stage, Some(files.len() as u64));
        let mut known = self.recall(pass, files).await;
        self.progress.advance(known.len() as u64);

        let unread: Vec<_> = files.iter().enumerate().filter(|(at, _)| !known.contains_key(at)).collect();
        let next = AtomicUsize::new(0);
        let take = || unread.get(next.fetch_add(1, Relaxed)).map(|&(at, (file, ..))| (at, file.clone()));
        let lanes = if self.tree.volume.blocks() { self.texts.pool.size + READ_AHEAD } else { 1 };
        let read = try_join_all((0..lanes.min(unread.len())).map(|_| self.lane(pass, &take))).await?;
        let (read, news): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        self.index.keep(pass.shelf, news.into_iter().flatten().collect(), pass.extras).await;
        known.extend(read.into_iter().flatten());
        Ok((0..files.len()).filter_map(|at| known.remove(&at)).collect())
    }

    /// By their places in `files`.
    async fn recall<T: Reading>(&self, pass: &Pass, files: &[&Seen]) -> HashMap<usize, Known<T>> {
        let stamped = |(at, (file, disk, size)): (usize, &&Seen)| {
            Some((at, (file.clone(), stamp(&pass.version, *disk, *size)?)))
        };
        let (mut left, mut known) = (files.iter().enumerate(), HashMap::with_capacity(files.len()));
        while left.len() > 0 {
            let (places, batch): (Vec<_>, Vec<_>) =
                left.by_ref().take(RECALLED_AT_ONCE).filter_map(stamped).unzip();
            let kept = self.index.recall(pass.shelf, batch.into(), pass.extras).await;
            let read = |(at, kept): (usize, Option<_>)| Some((at, Known::from_index(&kept?, pass.extras)?));
            known.extend(places.into_iter().zip(kept).filter_map(read));
        }
        known
    }

    /// Reads one file after another, and hands what is new to the index now and then. Gives back the last of that.
    async fn lane<T: Reading>(
        &self,
        pass: &Pass,
        take: &(dyn Fn() -> Option<(usize, FileId)> + Sync),
    ) -> Result<(Vec<(usize, Known<T>)>, Vec<News>)> {
        let (mut read, mut news, mut kept_at) = (Vec::new(), Vec::new(), Instant::now());
        while let Some((at, file)) = take() {
            let (known, new) = self.fetch(pass, file).await?;
            read.push((at, known));
            news.extend(new);
            self.progress.advance(1);
            if news.len() >= KEEP_EVERY_FILES || kept_at.elapsed() >= KEEP_EVERY {
                self.index.keep(pass.shelf, std::mem::take(&mut news).into(), pass.extras).await;
                kept_at = Instant::now();
            }
        }
        Ok((read, news))
    }

    async fn fetch<T: Reading>(&self, pass: &Pass, file: FileId) -> Result<(Known<T>, Option<News>)> {
        let (for_opening, extras) = (pass.clone(), pass.extras);
        let Opened { sighting, origin, bytes } =
            match self.tree.run(move |tree| open::<T>(tree, &for_opening, file)).await? {
                Ok(opened) => opened,
                Err(reason) => return Ok((Known::unread(reason), None)),
            };
        if bytes.is_ok()
            && let Some(kept) = self.index.by_key(sighting.key, extras).await
            && let Some(known) = Known::from_index(&kept, extras)
        {
            return Ok((known, Some((sighting, None))));
        }
        let (texts, with_ocr) = (self.texts.clone(), pass.with_ocr);
        let parse = move |_: &Tree| match bytes.and_then(|bytes| T::read(&texts, bytes, with_ocr)) {
            Err(reason) if reason.is_passing() => (Known::unread(reason), None),
            outcome => {
                let reading = for_index(outcome, origin);
                let known = Known::from_index(&reading, extras);
                (known.unwrap_or_else(|| Known::unread(Reason::Crashed)), Some((sighting, Some(reading))))
            }
        };
        self.tree.run(parse).await
    }
}

struct Opened {
    sighting: Sighting,
    origin: Origin,
    /// Or why its opening bytes are enough to pass it over.
    bytes: Outcome<Vec<u8>>,
}

fn open<T: Reading>(tree: &Tree, pass: &Pass, file: FileId) -> Outcome<Opened> {
    let path = tree.path(file.as_str()).map_err(unopened)?;
    let before = tree.volume.stat(&path).map_err(unopened)?;
    let stamp = stamp(&pass.version, tree.on_disk(&before), before.size);
    let bytes = load(&*tree.volume, &path, |kind| T::admits(kind, pass.with_ocr));
    let after = tree.volume.stat(&path).map_err(unopened)?;
    if (after.size, after.modified, after.identity) != (before.size, before.modified, before.identity) {
        return Err(Reason::Changed);
    }
    let (shelf, version) = (pass.shelf.as_bytes(), pass.version.as_bytes());
    let key = match &bytes {
        Ok(bytes) => Digest::of(&[shelf, version, bytes]),
        Err(_) => Digest::of(&[shelf, version, file.as_str().as_bytes(), stamp.unwrap_or_default().bytes()]),
    };
    Ok(Opened {
        sighting: Sighting { file, stamp, key },
        origin: Origin::of(before.size, before.modified),
        bytes,
    })
}
