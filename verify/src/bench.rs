//! Runs items against the built product, each in a new workspace that sees nothing of the user's own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};

use rayon::prelude::*;

use crate::error::{Context, Exit, Result};
use crate::item::{Item, Status, Suite};
use crate::process;
use crate::repo::{self, Repo};

const PRELUDE: &str = include_str!("../prelude.sh");
/// The prelude's `broken`, and bash's codes for a command that it cannot run or find.
const HARNESS_EXITS: [i32; 3] = [4, 126, 127];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
enum Outcome {
    Pass,
    Fail,
    XFail,
    XPass,
    /// The item could not be run, so the product was not judged.
    Broken,
}

impl Outcome {
    /// `code` is `None` after a timeout or a signal, which no known finding excuses.
    fn of(status: Status, code: Option<i32>) -> Self {
        match (status, code) {
            (_, Some(code)) if HARNESS_EXITS.contains(&code) => Self::Broken,
            (Status::ExpectedPass, Some(0)) => Self::Pass,
            (Status::KnownFailing, Some(0)) => Self::XPass,
            (Status::KnownFailing, Some(_)) => Self::XFail,
            _ => Self::Fail,
        }
    }
}

pub struct Bench<'a> {
    repo: &'a Repo,
    pub product: PathBuf,
}

impl<'a> Bench<'a> {
    pub fn new(repo: &'a Repo) -> Result<Self> {
        let product = match env::var_os("FILES_AGENT_BIN").filter(|path| !path.is_empty()) {
            Some(path) => fs::canonicalize(path).context("find the binary that FILES_AGENT_BIN names")?,
            None => build(repo)?,
        };
        println!("Product: {}", product.display());
        Ok(Self { repo, product })
    }

    /// Prints a line for each item, and returns a problem for each that does not hold.
    pub fn run(&self, suites: &[Suite]) -> Result<Vec<String>> {
        let items: Vec<_> =
            suites.iter().flat_map(|suite| suite.items.iter().map(move |item| (suite, item))).collect();
        let judged = items.par_iter().with_max_len(1).map(|(suite, item)| {
            let name = format!("{}/{}", suite.name, item.id);
            self.judge(&name, item).map(|outcome| (name, outcome))
        });
        let mut problems = Vec::new();
        for (name, outcome) in judged.collect::<Result<Vec<_>>>()? {
            problems.push(match outcome {
                Outcome::Pass | Outcome::XFail => continue,
                Outcome::Broken => return Err("see its log").context(format!("run {name}")),
                Outcome::Fail => {
                    format!("FAIL {name}: a product regression, unless VERIFY.md's classes show otherwise.")
                }
                Outcome::XPass => format!("XPASS {name}: it now holds. Have its status changed by review."),
            });
        }
        Ok(problems)
    }

    fn judge(&self, name: &str, item: &Item) -> Result<Outcome> {
        let (folder, started) = (self.repo.scratch(name)?, Instant::now());
        repo::write(&folder.join("item.sh"), &format!("{PRELUDE}\nset -x\n{}", item.run))?;
        let status = self
            .command(&folder)
            .and_then(|mut bash| process::run(&mut bash, Duration::from_secs(item.seconds)))
            .context(format!("run {name}"))?;
        let outcome = Outcome::of(item.status, status.and_then(|status| status.code()));
        let mut lines = format!("{outcome:<6} {name} ({:.1} s)", started.elapsed().as_secs_f32());
        if outcome != Outcome::Pass {
            let log = fs::read(folder.join("log")).context(format!("read the log of {name}"))?;
            let log = String::from_utf8_lossy(&log);
            let found = match status {
                Some(_) => log.lines().rfind(|line| !line.starts_with('+')).unwrap_or_default().into(),
                None => format!("no end within {} s", item.seconds),
            };
            let finding = item.finding.iter().map(|finding| format!("finding: {finding}"));
            let (expected, log) =
                (format!("expected: {}", item.expect), format!("log: target/verify/{name}/log"));
            for note in [expected, format!("found: {found}"), log].into_iter().chain(finding) {
                lines += &format!("\n       {note}");
            }
        }
        println!("{lines}");
        Ok(outcome)
    }

    fn command(&self, folder: &Path) -> io::Result<Command> {
        let mut bash = Command::new("bash");
        bash.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        for (variable, name) in [("HOME", "home"), ("FILES_AGENT_HOME", "state"), ("TMPDIR", "tmp")] {
            fs::create_dir(folder.join(name))?;
            bash.env(variable, folder.join(name));
        }
        fs::create_dir(folder.join("work"))?;
        let log = File::create(folder.join("log"))?;
        bash.args(["-euo", "pipefail", "../item.sh"])
            .current_dir(folder.join("work"))
            .envs([("FILES_AGENT_BIN", &self.product), ("VERIFY_BIN", &env::current_exe()?)])
            .envs([("LC_ALL", "C"), ("TZ", "UTC")])
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        Ok(bash)
    }
}

fn build(repo: &Repo) -> Result<PathBuf> {
    let args = ["build", "--locked", "-p", "files-agent", "--message-format=json-render-diagnostics"];
    let output = repo.cargo().args(args).stderr(Stdio::inherit()).output().context("start cargo")?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let binary = messages
        .map_while(|message| message.ok())
        .filter(|message| message["target"]["name"] == "files-agent")
        .find_map(|message| message["executable"].as_str().map(PathBuf::from));
    binary
        .filter(|_| output.status.success())
        .ok_or_else(|| Exit::Fails.because("The product does not build. Fix what cargo reports above."))
}
