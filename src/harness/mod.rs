//! The test bench.

mod calibrate;
mod calls;
mod chaos;
mod checks;
mod commands;
mod expectations;
mod fault;
mod live;
mod report;
mod routes;
mod run_file;
mod runner;
mod score;
mod serve;
mod set;
mod stage;
mod tap;
mod task;

use clap::Subcommand;
use supervision::Result;

use crate::cli::{App, Exit};

#[derive(Subcommand)]
pub enum HarnessCommand {
    #[command(flatten)]
    Tasks(commands::TaskCommand),
    #[command(flatten)]
    Live(live::LiveCommand),
    /// Kill actors, cut the power and fail the platform on schedule, and check the drive afterwards
    Chaos(chaos::ChaosArgs),
    /// Put the fake platform on loopback HTTP, for use with --target live
    Serve(serve::ServeArgs),
}

pub async fn run(app: &App, command: HarnessCommand) -> Result<Exit> {
    match command {
        HarnessCommand::Tasks(command) => commands::run(app, command).await,
        HarnessCommand::Live(command) => live::run(app, command).await,
        HarnessCommand::Chaos(args) => chaos::run(app, args).await,
        HarnessCommand::Serve(args) => serve::run(app, args).await,
    }
}
