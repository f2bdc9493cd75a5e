//! Starts the agent that `AGENT_CMD` names. There is no default, so nothing is ever spent unasked.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use crate::bench::Bench;
use crate::error::{Context, Exit, Result};
use crate::process;
use crate::repo::Repo;

const DEFAULT_SECONDS: u64 = 1800;
/// The agent keeps its own login, and gets none for a real drive.
const WITHHELD: [&str; 3] = ["AS_", "AGENTSWITCH_", "FILES_AGENT_"];

pub struct Agent {
    command: String,
    limit: Duration,
}

/// What the agent printed, or how it failed.
pub type Reply = std::result::Result<String, String>;

impl Agent {
    pub fn from_env() -> Result<Self> {
        let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let command = variable("AGENT_CMD").ok_or_else(|| {
            Exit::Harness
                .because("No agent is named. Set AGENT_CMD to a command that reads its task on stdin.")
        })?;
        let seconds = variable("AGENT_TIMEOUT").map_or(Ok(DEFAULT_SECONDS), |seconds| seconds.parse());
        Ok(Self { command, limit: Duration::from_secs(seconds.context("read AGENT_TIMEOUT as seconds")?) })
    }

    /// Keeps the task and the agent's output beside `stem`, as `.task`, `.out` and `.err`.
    pub fn ask(&self, repo: &Repo, bench: &Bench<'_>, task: &str, stem: &Path) -> Result<Reply> {
        let run = || -> io::Result<Reply> {
            fs::write(stem.with_extension("task"), task)?;
            let mut bash = Command::new("bash");
            for (name, _) in env::vars_os() {
                if WITHHELD.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                    bash.env_remove(name);
                }
            }
            bash.args(["-c", &self.command])
                .current_dir(&repo.root)
                .env("FILES_AGENT_BIN", &bench.product)
                .env("FILES_AGENT_HOME", stem.with_extension("state"))
                .stdin(File::open(stem.with_extension("task"))?)
                .stdout(File::create(stem.with_extension("out"))?)
                .stderr(File::create(stem.with_extension("err"))?);
            Ok(match process::run(&mut bash, self.limit)? {
                None => Err(format!("the agent did not end within {} s", self.limit.as_secs())),
                Some(status) if !status.success() => Err(format!("the agent ended with {status}")),
                Some(_) => Ok(String::from_utf8_lossy(&fs::read(stem.with_extension("out"))?).into()),
            })
        };
        run().context("run AGENT_CMD")
    }
}
