//! The worker process, and the protocol that it speaks. It is sent whether to use OCR and a file's length and
//! bytes, never a path, and answers with one marked line of JSON. Any other line is a library's chatter.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::process::{self, Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::{panic, thread};

use super::formats;
use super::limits::MAX_FILE_BYTES;
use super::reason::{Outcome, Reason};

/// The only argument of a worker process.
pub const WORKER_ARG: &str = "--text-worker";
const MARK: &str = "files-agent-text:";

pub struct Job {
    pub file: File,
    pub size: u64,
    pub with_ocr: bool,
}

pub fn worker_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.arg(WORKER_ARG).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Otherwise the allocator starts by taking more address space than the worker's cap on memory allows.
    command.env("MIMALLOC_ARENA_EAGER_COMMIT", "0");
    command
}

/// Answers requests until standard input closes.
pub fn serve_worker() -> ExitCode {
    #[cfg(unix)]
    limit_resources();
    let (sender, requests) = mpsc::channel();
    // Input closes when the parent dies. A thread of its own sees that even while a parser hangs.
    thread::spawn(move || {
        while receive().is_ok_and(|request| sender.send(request).is_ok()) {}
        #[cfg(unix)]
        kill_group(process::id());
        process::exit(0);
    });
    for (bytes, with_ocr) in requests {
        let outcome =
            panic::catch_unwind(|| formats::extract(&bytes, with_ocr)).unwrap_or(Err(Reason::Damaged));
        if answer(&outcome).is_err() {
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn receive() -> io::Result<(Vec<u8>, bool)> {
    let mut head = [0; 9];
    io::stdin().read_exact(&mut head)?;
    let [with_ocr, size @ ..] = head;
    let mut bytes = vec![0; u64::from_le_bytes(size).min(MAX_FILE_BYTES) as usize];
    io::stdin().read_exact(&mut bytes)?;
    Ok((bytes, with_ocr == 1))
}

fn answer(outcome: &Outcome) -> io::Result<()> {
    writeln!(io::stdout(), "\n{MARK}{}", serde_json::to_string(outcome)?)
}

/// The parent's side of one exchange. After an outer error the worker is of no further use.
pub fn ask(
    Job { file, size, with_ocr }: Job,
    input: &mut impl Write,
    output: &mut impl BufRead,
) -> Outcome<Outcome> {
    let blame = |cause: io::Error| match cause.kind() {
        io::ErrorKind::BrokenPipe => Reason::Crashed,
        _ => cause.into(),
    };
    input.write_all(&[&[u8::from(with_ocr)], &size.to_le_bytes()[..]].concat()).map_err(blame)?;
    if io::copy(&mut file.take(size), input).map_err(blame)? < size {
        return Err(Reason::Changed);
    }
    let mut lines = output.split(b'\n').map_while(Result::ok);
    lines
        .find_map(|line| serde_json::from_slice(line.strip_prefix(MARK.as_bytes())?).ok())
        .ok_or(Reason::Crashed)
}

/// The OCR tools inherit these. A core dump would hold a document's text.
#[cfg(unix)]
fn limit_resources() {
    use rustix::process::{Resource, Rlimit, setrlimit};
    for (resource, limit) in [(Resource::Data, super::limits::MAX_MEMORY_BYTES), (Resource::Core, 0)] {
        // It is refused when a lower limit is in force already.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
}

/// Each worker leads a process group, so this ends it together with any OCR tool that it runs.
#[cfg(unix)]
pub fn kill_group(worker: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = Pid::from_raw(worker.cast_signed()).filter(|leader| !leader.is_init()) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}
