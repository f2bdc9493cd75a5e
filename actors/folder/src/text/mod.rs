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
pub use worker::{WORKER_ARG, serve_worker};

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
        progress.begin("Reading documents", Some(paths.len() as u64));
        let jobs: Vec<_> = paths.iter().map(|path| (path, OnceLock::new())).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((path, answer)) = jobs.get(next.fetch_add(1, Relaxed)) {
                answer.get_or_init(|| self.contents(path));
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

    fn contents(&self, path: &Path) -> Contents {
        self.cached(path).map(Arc::from).map_err(|reason| reason.to_string())
    }

    fn cached(&self, path: &Path) -> Outcome {
        let seen = Identity::of(path, &fs::symlink_metadata(path)?)?;
        if let Some(outcome) = self.cache.get(&seen) {
            return outcome;
        }
        let file = open(path)?;
        let unchanged = || match Identity::of(path, &file.metadata()?)? == seen {
            true => Ok(()),
            false => Err(Reason::Changed),
        };
        unchanged()?;
        let outcome = self.extract(file.try_clone()?, seen.size);
        unchanged()?;
        self.cache.put(&seen, &outcome);
        outcome
    }

    /// The opening bytes are judged here, so that a video or a CAD model is not read any further.
    fn extract(&self, mut file: File, size: u64) -> Outcome {
        let mut head = Vec::new();
        (&file).take(formats::HEAD_BYTES as u64).read_to_end(&mut head)?;
        Kind::of(&head)?;
        if size > limits::MAX_FILE_BYTES {
            return Err(Reason::TooLarge);
        }
        file.rewind()?;
        self.pool.extract(file, size, self.deadline)
    }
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
