//! The text of documents. Parsers run in worker processes, so a bad file costs only itself, and what they
//! find is cached, so a second run reads only what changed.

mod cache;
mod formats;
mod limits;
mod ocr;
mod pool;
mod reason;
mod worker;

use std::fs::{self, File, OpenOptions};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use drive::{Contents, Progress};

use cache::{Cache, Identity};
use formats::Kind;
pub use ocr::ocr_tools_missing;
use pool::Pool;
use reason::{Outcome, Reason};
use worker::Job;
pub use worker::{WORKER_ARG, serve_worker, worker_command};

#[derive(Clone)]
pub struct Texts {
    cache: Arc<Cache>,
    pool: Arc<Pool>,
    deadline: Duration,
}

impl Texts {
    /// `worker` is a program that calls [`serve_worker`] when given [`WORKER_ARG`]. Nothing starts yet.
    pub fn new(cache: PathBuf, worker: PathBuf) -> Self {
        Self { cache: Cache::new(cache).into(), pool: Pool::new(worker).into(), deadline: limits::MAX_TIME }
    }

    /// Sets the time that one file may take.
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// One answer per path, in order. Blocks, and uses every core.
    pub fn read(&self, paths: &[PathBuf], progress: &Progress) -> Vec<Contents> {
        self.each(paths, progress, |path| shown(self.cached(path, true)))
    }

    /// The same with no OCR: `None` for a scan or a photo.
    pub fn layers(&self, paths: &[PathBuf], progress: &Progress) -> Vec<Option<Contents>> {
        let layer = |outcome: Outcome| (outcome != Err(Reason::Scan)).then(|| shown(outcome));
        self.each(paths, progress, |path| layer(self.cached(path, false)))
    }

    fn each<T: Send + Sync>(
        &self,
        paths: &[PathBuf],
        progress: &Progress,
        read: impl Fn(&Path) -> T + Sync,
    ) -> Vec<T> {
        progress.begin("Reading documents", Some(paths.len() as u64));
        let jobs: Vec<_> = paths.iter().map(|path| (path, OnceLock::new())).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((path, answer)) = jobs.get(next.fetch_add(1, Relaxed)) {
                answer.get_or_init(|| read(path));
                progress.advance(1);
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.pool.size.min(paths.len()) {
                // A thread that cannot start leaves its share to the others.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        jobs.into_iter().filter_map(|(_, answer)| answer.into_inner()).collect()
    }

    fn cached(&self, path: &Path, with_ocr: bool) -> Outcome {
        let seen = Identity::of(path, &fs::symlink_metadata(path)?)?;
        let layer = self.cache.get(&seen);
        let is_scan = |outcome: &Outcome| with_ocr && *outcome == Err(Reason::Scan);
        let is_known_scan = layer.as_ref().is_some_and(is_scan);
        let by_ocr = || with_ocr.then(|| self.cache.get(&seen.by_ocr()))?;
        if let Some(outcome) = layer.filter(|outcome| !is_scan(outcome)).or_else(by_ocr) {
            return outcome;
        }
        if is_known_scan && ocr_tools_missing().contains(&ocr::TESSERACT) {
            return Err(Reason::NeedsOcr);
        }
        let file = open(path)?;
        let unchanged = || match Identity::of(path, &file.metadata()?)? == seen {
            true => Ok(()),
            false => Err(Reason::Changed),
        };
        unchanged()?;
        let (mut outcome, mut entry) = (self.extract(file.try_clone()?, seen.size, false), &seen);
        let scanned = seen.by_ocr();
        if is_scan(&outcome) {
            (outcome, entry) = (self.extract(file.try_clone()?, seen.size, true), &scanned);
        }
        unchanged()?;
        self.cache.put(entry, &outcome);
        outcome
    }

    /// The opening bytes are judged here, so that a video or a CAD model is not read any further.
    fn extract(&self, mut file: File, size: u64, with_ocr: bool) -> Outcome {
        let mut head = Vec::new();
        file.rewind()?;
        (&file).take(formats::HEAD_BYTES as u64).read_to_end(&mut head)?;
        Kind::of(&head)?;
        if size > limits::MAX_FILE_BYTES {
            return Err(Reason::TooLarge);
        }
        file.rewind()?;
        self.pool.extract(Job { file, size, with_ocr }, self.deadline)
    }
}

fn shown(outcome: Outcome) -> Contents {
    outcome.map(Arc::from).map_err(|reason| reason.to_string())
}

/// A link or a FIFO that took the file's place since we looked is neither followed nor waited for.
fn open(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags);
    }
    options.read(true).open(path)
}
