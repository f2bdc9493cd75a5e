//! The command line. Names and flags are released.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use harness::HarnessCommand;

use super::approvals::ApprovalsCommand;
use super::inbox::InboxCommand;
use super::operator::OperatorCommand;
use super::runs::{AuditCommand, RunsCommand};
use super::tools::ToolsCommand;
use crate::mcp_server::McpCommand;
use crate::settings::Options;

/// Finds the current drawing and files what lands in Incoming. Asks when unsure, never deletes, can undo.
#[derive(Parser)]
#[command(name = "files-agent", version, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Ask in plain words; a model picks the skills
    Ask {
        #[arg(required = true)]
        question: Vec<String>,
        /// Carry out the plan of any tidying that it asks for
        #[arg(long)]
        apply: bool,
    },
    /// Say which drawing is current for a part
    Find {
        /// The part's code, its description, or the name of one of its files
        #[arg(required_unless_present = "all")]
        part: Vec<String>,
        /// Also say whether this revision is the current one
        #[arg(long, value_name = "R")]
        revision: Option<String>,
        /// Exit 1 unless that revision is the current one
        #[arg(long, requires = "revision", conflicts_with = "all")]
        check: bool,
        /// The drawing register: every part, its current revision and its problems
        #[arg(long, conflicts_with_all = ["part", "revision"])]
        all: bool,
        /// Print the register as CSV
        #[arg(long, requires = "all", conflicts_with_all = ["part", "json"])]
        csv: bool,
    },
    /// Show what was read from one file: its kind, its title block and its moves
    Show {
        /// Its path below the root, or a name that it has or had
        file: String,
    },
    /// Make a zip of parts' current drawings, with a cover list
    Pack(super::sending::PackArgs),
    /// Say who was sent which revision
    Holders {
        /// Only this part
        part: Vec<String>,
        /// Only those who hold a drawing that is no longer current
        #[arg(long)]
        stale: bool,
    },
    /// Show what changed between two revisions, as a picture and in words
    Compare(super::sending::CompareArgs),
    /// Plan where each file in Incoming belongs
    Tidy {
        /// Another folder to tidy
        folder: Option<String>,
        /// Only the files of this name
        #[arg(long, value_name = "NAME")]
        file: Option<String>,
        /// Carry out the plan
        #[arg(long)]
        apply: bool,
        /// Give files that a scanner or camera named a name like their neighbours'
        #[arg(long)]
        rename: bool,
    },
    /// Keep tidying as files arrive
    Watch(office::watch::WatchOptions),
    /// Serve the desk, where everyone finds, opens and files in a browser, and watch Incoming
    Serve(super::serve::ServeArgs),
    /// Keep the accounts of the desk
    Users {
        #[command(subcommand)]
        command: Option<super::users::UsersCommand>,
    },
    /// Try the filing on this drive's own documents, and report how it would do
    Evaluate {
        /// Hide each document's name too, as if it came from a scanner
        #[arg(long)]
        without_names: bool,
    },
    /// Find documents by their names and by what they say
    Search(SearchArgs),
    /// Read the drive ahead of need; no other command requires it
    Index {
        /// Forget what was read before
        #[arg(long)]
        rebuild: bool,
    },
    /// Free the space of old logs and plans
    Prune(super::prune::PruneArgs),
    /// List files that are copies of others
    Duplicates {
        /// Only groups with a file in this folder
        folder: Option<String>,
    },
    /// See and answer the questions that wait for a person
    Inbox {
        #[command(subcommand)]
        command: Option<InboxCommand>,
    },
    /// Review saved plans
    Plans {
        #[command(subcommand)]
        command: Option<PlansCommand>,
    },
    /// Carry out a saved plan, skipping files that have changed since
    Apply { plan: String },
    /// Put back the files that a run moved
    Undo {
        /// A run's id, or `last`
        run: String,
        /// Only this file, by name or id
        #[arg(long, value_name = "F")]
        file: Option<String>,
        /// Show what would be put back, and change nothing
        #[arg(long)]
        preview: bool,
        /// Do not ask before undoing `last`
        #[arg(long, short)]
        yes: bool,
    },
    /// Look back at earlier runs
    Runs {
        #[command(subcommand)]
        command: Option<RunsCommand>,
    },
    /// Check the seals on a run's log
    #[command(subcommand)]
    Audit(AuditCommand),
    /// Explain a run's denials, and the evidence for each of its decisions
    Why {
        /// A run's id, the start of one, or `last`
        run: String,
        /// Only this file, by name or id
        file: Option<String>,
    },
    /// Make a small sample office in a new folder, to try things on
    Demo { dir: PathBuf },
    /// Write a first filing.toml for a folder, and make that folder the default drive
    #[command(visible_alias = "setup")]
    Init { dir: Option<PathBuf> },
    /// Approve or reject held calls, and grant or deny calls in advance
    Approvals {
        #[command(subcommand)]
        command: Option<ApprovalsCommand>,
    },
    /// List the drives that have a history here, or say that this root is one of them
    Drives {
        #[command(subcommand)]
        command: Option<super::drives::DrivesCommand>,
    },
    #[command(flatten)]
    Operator(OperatorCommand),
    /// Show who the agent is on the drive
    Whoami,
    /// List the tools that a model or an assistant is offered
    Tools {
        #[command(subcommand)]
        command: Option<ToolsCommand>,
    },
    /// Connect an AI assistant to the drive
    #[command(subcommand)]
    Mcp(McpCommand),
    /// Check that the drive can be reached and offers what the agent needs
    Smoke,
    /// The test bench
    #[command(subcommand)]
    Harness(HarnessCommand),
}

#[derive(clap::Args)]
pub struct SearchArgs {
    #[arg(required = true)]
    pub words: Vec<String>,
    /// Only below this folder
    #[arg(long)]
    pub folder: Option<String>,
    /// Only files last saved on or after this date: 2026-03-31, 2026-03, 2026 or 7d
    #[arg(long, value_name = "DATE")]
    pub since: Option<String>,
    /// Only files last saved on or before this date
    #[arg(long, value_name = "DATE")]
    pub until: Option<String>,
}

#[derive(Subcommand)]
pub enum PlansCommand {
    /// List saved plans, newest first
    List,
    /// Show every step of a plan
    Show { plan: String },
}
