//! Rounds in which an agent corrects the feature files and the map judges them.
//!
//! Invariant: the agent's word never ends the loop as verified, and its reach is checked before the map is.

use std::collections::BTreeSet;

use crate::agent::Agent;
use crate::bench::Bench;
use crate::error::{Context, Exit, Result};
use crate::repo::{Repo, Snapshot};
use crate::{feature, lock, map};

const MAX_ROUNDS: usize = 5;
const MAX_FILES_A_ROUND: usize = 5;

pub fn run(repo: &Repo) -> Result<Exit> {
    let (agent, mut before) = (Agent::from_env()?, repo.snapshot()?);
    if let Some(path) = before.changed.keys().find(|path| !feature::is_feature_file(path)) {
        return Err(Exit::Stopped.because(format!("{path} has uncommitted changes. Commit them first.")));
    }
    if let Some(problem) = lock::problems(repo)?.pop() {
        return Err(Exit::Harness.because(problem));
    }
    // Outside the checkout, which is the agent's to work in.
    let ledger =
        tempfile::Builder::new().prefix("files-agent-refresh-").tempdir().context("make a ledger")?.keep();
    println!("Ledger: {}", ledger.display());

    let bench = Bench::new(repo).map_err(|error| Exit::Harness.because(error.message))?;
    let mut problems = map::problems(repo, &bench)?;
    for round in 1..=MAX_ROUNDS {
        if problems.is_empty() {
            break;
        }
        let stop = |cause| {
            Exit::Stopped
                .because(format!("Stopped in round {round}: {cause}. Review `git status` and the ledger."))
        };
        let reply = agent.ask(repo, &bench, &task(&problems), &ledger.join(format!("round-{round}")))?;
        let after = repo.snapshot()?;
        if let Some(cause) = overreach(repo, &before, &after) {
            return Err(stop(cause));
        }
        if let Some(line) = reply.map_err(stop)?.lines().find(|line| line.starts_with("STOP:")) {
            return Err(stop(format!("the agent said {line:?}")));
        }
        if after == before {
            return Err(stop("the agent changed nothing".into()));
        }
        (before, problems) = (after, map::problems(repo, &bench)?);
    }
    if map::report(&problems) == Exit::Holds {
        return Ok(Exit::Holds);
    }
    Err(Exit::Unsettled.because(format!("All {MAX_ROUNDS} rounds are used up. A person must take over.")))
}

fn overreach(repo: &Repo, before: &Snapshot, after: &Snapshot) -> Option<String> {
    let paths = before.changed.keys().chain(after.changed.keys());
    let edited: BTreeSet<_> =
        paths.filter(|path| before.changed.get(*path) != after.changed.get(*path)).collect();
    if after.head != before.head {
        Some("the agent moved HEAD".into())
    } else if let Some(path) = edited.iter().find(|path| !feature::is_feature_file(path)) {
        Some(format!("the agent changed {path}"))
    } else if edited.len() > MAX_FILES_A_ROUND {
        Some(format!("the agent changed more than {MAX_FILES_A_ROUND} files"))
    } else if !lock::problems(repo).is_ok_and(|problems| problems.is_empty()) {
        Some("the agent changed a drive item or damaged a feature file".into())
    } else {
        None
    }
}

fn task(problems: &[String]) -> String {
    format!(
        "The verification map of files-agent does not hold. Read VERIFY.md, then correct the prose and `covers` of\n\
         at most {MAX_FILES_A_ROUND} files in verify/features/, and run `cargo verify stamp FEATURE` for each.\n\
         Change no drive item and no other file. Do not commit, use the network or read credentials.\n\
         If the cause is not doc drift, change nothing and print a line that starts with `STOP:` and says why.\n\n{}\n",
        problems.join("\n"),
    )
}
