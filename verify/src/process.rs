//! Runs a command under a time limit.
//!
//! Invariant: its process group does not outlive the call, even if this runner is interrupted or killed.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

/// `None` means that the time ran out.
#[cfg(unix)]
pub fn run(command: &mut Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;
    use std::time::Instant;

    const POLL: Duration = Duration::from_millis(10);

    // The group's leader kills the group when its input closes, which our own death causes too.
    let mut leader = Command::new("bash")
        .args(["-c", "read -r _; kill -KILL 0"])
        .stdin(Stdio::piped())
        .process_group(0)
        .spawn()?;
    let group = i32::try_from(leader.id()).map_err(io::Error::other)?;
    let (started, mut child) = (Instant::now(), command.process_group(group).spawn()?);
    let status = loop {
        match child.try_wait()? {
            None if started.elapsed() < limit => std::thread::sleep(POLL),
            status => break status,
        }
    };
    drop(leader.stdin.take());
    leader.wait()?;
    // The command may have left the group.
    child.kill()?;
    child.wait()?;
    Ok(status)
}

#[cfg(not(unix))]
pub fn run(_: &mut Command, _: Duration) -> io::Result<Option<ExitStatus>> {
    Err(io::Error::other("it needs Unix process groups; on Windows, use WSL"))
}
