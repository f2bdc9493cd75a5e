//! Worker processes: at most one per core, started on demand, and kept until one fails.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::reason::{Outcome, Reason};
use super::worker::{self, Job};

pub struct Pool {
    pub size: usize,
    program: PathBuf,
    /// The places that nobody is using. One without a worker gets a new one when it is taken.
    free: Mutex<Vec<Option<Worker>>>,
    freed: Condvar,
}

impl Pool {
    pub fn new(program: PathBuf) -> Self {
        let size = thread::available_parallelism().map_or(1, usize::from);
        Self { size, program, free: Mutex::new((0..size).map(|_| None).collect()), freed: Condvar::new() }
    }

    pub fn extract(&self, job: Job, deadline: Duration) -> Outcome {
        let mut place = {
            let mut free = self.free.lock();
            self.freed.wait_while(&mut free, |free| free.is_empty());
            free.pop().flatten()
        };
        // A worker that died while idle is not this file's fault.
        let alive = place.take_if(|worker| matches!(worker.child.try_wait(), Ok(None)));
        let answered = alive
            .map_or_else(|| Worker::start(&self.program), Ok)
            .map_err(|cause| Reason::NoWorker(cause.to_string()))
            .and_then(|worker| Ok((worker.ask(job, deadline)?, worker)));
        let (outcome, kept) = match answered {
            Ok((outcome, worker)) => (outcome, Some(worker)),
            Err(reason) => (Err(reason), None),
        };
        self.free.lock().push(kept);
        self.freed.notify_one();
        outcome
    }
}

struct Worker {
    child: Child,
    requests: Sender<Job>,
    answers: Receiver<Outcome<Outcome>>,
}

impl Worker {
    fn start(program: &Path) -> io::Result<Self> {
        let mut command = worker::worker_command(program);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take().map(BufReader::new));
        let ((requests, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
        let started = Self { child, requests, answers };
        let (mut input, mut output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        // Pipes have no timeouts, so a thread does the waiting and the caller watches the clock.
        thread::Builder::new().spawn(move || {
            for job in inbox {
                let _ = outbox.send(worker::ask(job, &mut input, &mut output));
            }
        })?;
        Ok(started)
    }

    fn ask(&self, job: Job, deadline: Duration) -> Outcome<Outcome> {
        self.requests.send(job).map_err(|_| Reason::Crashed)?;
        self.answers.recv_timeout(deadline).map_err(|cause| match cause {
            RecvTimeoutError::Timeout => Reason::TooSlow,
            RecvTimeoutError::Disconnected => Reason::Crashed,
        })?
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        #[cfg(unix)]
        worker::kill_group(self.child.id());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
