//! `cargo verify`: judges the built product from outside, by the map that VERIFY.md describes.

mod agent;
mod bench;
mod error;
mod feature;
mod item;
mod json;
mod lock;
mod map;
mod process;
mod refresh;
mod repo;
mod secrets;
mod sweep;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::bench::Bench;
use crate::error::{Context, Exit, Result};
use crate::item::Suite;
use crate::repo::Repo;

/// How many items, or agents, run at once.
const AT_ONCE: usize = 2;

/// Checks files-agent against its verification map. See VERIFY.md.
#[derive(Parser)]
#[command(bin_name = "cargo verify")]
struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check that the product starts and that the map can be run
    Doctor {
        /// Also run `cargo test`
        #[arg(long)]
        tests: bool,
    },
    /// Run the features' drive items
    Drive {
        /// FEATURE or FEATURE/ITEM [default: all]
        names: Vec<String>,
    },
    /// Run the acceptance oracle
    Acceptance {
        /// Checks, such as A1 [default: all]
        names: Vec<String>,
    },
    /// Check the lock, the metadata and staleness, then run every drive item and the oracle
    Map,
    /// Drive features, and write the commit, date and status into those that pass
    Stamp { features: Vec<String> },
    /// Have AGENT_CMD review each feature, read-only
    Sweep { features: Vec<String> },
    /// Have AGENT_CMD correct the feature files until the map holds
    Refresh,
    /// Look for secrets in tracked files, runs/ and fixtures/
    Secrets {
        /// Also in every commit
        #[arg(long)]
        history: bool,
        /// Also look for this exact text
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        also: Vec<String>,
    },
    /// Check that the oracle, the drive items and this runner are as they were locked
    Lock {
        /// Lock them as they are now, and record why
        #[arg(long, value_name = "REASON", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        update: Option<String>,
    },
    /// Print the values at a path in a JSON file, for the items' `field`
    #[command(hide = true)]
    Json { file: PathBuf, path: String },
}

pub fn main() -> ExitCode {
    let exit = match Args::try_parse() {
        Ok(args) => run(args.command).unwrap_or_else(|error| {
            eprintln!("{}", error.message);
            error.exit
        }),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { Exit::Usage } else { Exit::Holds }
        }
    };
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> Result<Exit> {
    rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build_global().context("start threads")?;
    let repo = Repo::find();
    match command {
        Command::Json { file, path } => json::print(&file, &path),
        Command::Doctor { tests } => doctor(&repo?, tests),
        Command::Drive { names } => {
            let repo = repo?;
            judge(&repo, feature::load(&repo)?.iter().map(feature::Feature::suite).collect(), &names)
        }
        Command::Acceptance { names } => {
            let repo = repo?;
            judge(&repo, vec![Suite::load(&repo, item::ORACLE)?], &names)
        }
        Command::Map => {
            let repo = repo?;
            Ok(map::report(&map::problems(&repo, &Bench::new(&repo)?)?))
        }
        Command::Stamp { features } => map::stamp(&repo?, &features),
        Command::Sweep { features } => sweep::run(&repo?, &features),
        Command::Refresh => refresh::run(&repo?),
        Command::Secrets { history, also } => secrets::run(&repo?, history, &also),
        Command::Lock { update: Some(reason) } => lock::update(&repo?, reason),
        Command::Lock { update: None } => Ok(map::report(&lock::problems(&repo?)?)),
    }
}

/// Items run under a broken lock too, so that they can be worked on, but then their passing proves nothing.
fn judge(repo: &Repo, suites: Vec<Suite>, names: &[String]) -> Result<Exit> {
    let suites = item::select(suites, names)?;
    let mut problems = lock::problems(repo)?;
    problems.extend(Bench::new(repo)?.run(&suites)?);
    Ok(map::report(&problems))
}

fn doctor(repo: &Repo, tests: bool) -> Result<Exit> {
    Suite::load(repo, item::ORACLE)?;
    let exit = judge(repo, vec![Suite::load(repo, item::DOCTOR)?], &[])?;
    if tests && !repo.cargo().args(["test", "--locked"]).status().context("start cargo")?.success() {
        return Ok(Exit::Fails);
    }
    Ok(exit)
}
