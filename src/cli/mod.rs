//! The command line: from arguments to an exit code.

pub mod approvals;
mod args;
mod demo;
mod evaluate;
mod exit;
mod inbox;
mod init;
mod inspect;
mod jobs;
pub mod operator;
pub mod output;
mod plans;
mod progress;
mod register;
mod resume;
pub mod runs;
pub mod signal;
mod tools;
mod watch;
pub mod waterfall;

use clap::Parser;
use supervision::{Code, Error, Result};
use trace::{Collector, Telemetry};

use self::args::{Cli, Command};
pub use self::exit::Exit;
pub use self::output::Output;
use crate::settings::{Options, Settings};

/// What every command works with.
pub struct App {
    pub settings: Settings,
    pub out: Output,
}

pub fn main() -> Exit {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(problem) => return usage(&problem),
    };
    let out = Output::new(&cli.options);
    start(cli, out).unwrap_or_else(|error| {
        out.error(&error);
        Exit::from(&error)
    })
}

fn usage(problem: &clap::Error) -> Exit {
    if problem.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        let text = problem.render().to_string();
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let error = Error::new(Code::Usage, drive::text::error(message), "See `files-agent --help`.");
        Output::new(&Options { json: true, ..Options::default() }).error(&error);
    } else {
        let _ = problem.print();
    }
    if problem.use_stderr() { Exit::Usage } else { Exit::Done }
}

fn start(cli: Cli, out: Output) -> Result<Exit> {
    let settings = match &cli.command {
        Command::Operator(command) if command.bears_faults() => Settings::load_despite_faults(cli.options)?,
        _ => Settings::load(cli.options)?,
    };
    let app = App { settings, out };
    app.settings.warnings.iter().for_each(|warning| output::warn(warning));
    let collector = app.settings.vars.get("OTEL_EXPORTER_OTLP_ENDPOINT").map(|url| Collector::at(&url));
    if matches!(collector, Some(None)) {
        output::warn("OTEL_EXPORTER_OTLP_ENDPOINT is not a URL, so no spans are sent.");
    }
    let telemetry = Telemetry::start(collector.flatten());
    let runtime = tokio::runtime::Runtime::new().map_err(|cause| {
        Error::new(
            Code::ActorDown,
            format!("Could not start threads: {cause}."),
            "Close some programs and try again.",
        )
    })?;
    let result = runtime.block_on(dispatch(&app, cli.command));
    // Ends the spans of whatever is still in flight.
    runtime.shutdown_timeout(std::time::Duration::from_millis(100));
    if !telemetry.finish() {
        output::warn("The collector at OTEL_EXPORTER_OTLP_ENDPOINT did not take the spans. Is it running?");
    }
    result.map_err(|error| Error { message: app.settings.secrets.mask(&error.message), ..error })
}

async fn dispatch(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Ask { question, apply } => jobs::ask(app, question.join(" "), apply, None).await,
        Command::Find { part: Some(part), revision, .. } => jobs::find(app, part, revision).await,
        Command::Find { part: None, csv, .. } => register::run(app, csv).await,
        Command::Inbox { command } => inbox::run(app, command).await,
        Command::Tidy { folder, file, apply } => jobs::tidy(app, folder, file, apply).await,
        Command::Evaluate { without_names } => evaluate::run(app, without_names).await,
        Command::Search { words } => jobs::search(app, words.join(" ")).await,
        Command::Duplicates { folder } => jobs::duplicates(app, folder).await,
        Command::Plans { command } => plans::run(app, command),
        Command::Apply { plan } => jobs::apply(app, &plan).await,
        Command::Undo { run, file, preview, yes } => jobs::undo(app, &run, file, preview, yes).await,
        Command::Runs { command } => runs::run(app, command),
        Command::Audit(command) => runs::audit(app, command),
        Command::Why { run, file } => runs::why(app, &run, file.as_deref()),
        Command::Demo { dir } => demo::run(app, &dir),
        Command::Init { dir } => init::run(app, dir).await,
        Command::Approvals { command } => approvals::run(app, command).await,
        Command::Watch(args) => watch::run(app, args).await,
        Command::Operator(command) => operator::run(app, command).await,
        Command::Whoami => inspect::whoami(app).await,
        Command::Tools { command } => tools::run(app, command).await,
        Command::Mcp(command) => crate::mcp_server::run(app, command).await,
        Command::Smoke => inspect::smoke(app).await,
        Command::Harness(command) => crate::harness::run(app, command).await,
    }
}
