//! The test bench.

mod serve;

use clap::Subcommand;
use supervision::Result;

use crate::cli::{App, Exit};

#[derive(Subcommand)]
pub enum HarnessCommand {
    /// Put the fake platform on loopback HTTP, for use with --target live
    Serve(serve::ServeArgs),
}

pub async fn run(app: &App, command: HarnessCommand) -> Result<Exit> {
    match command {
        HarnessCommand::Serve(args) => serve::run(app, args).await,
    }
}
