//! The command line: from arguments to an exit code.

pub mod approvals;
mod args;
mod demo;
mod drives;
mod evaluate;
mod help;
mod inbox;
mod index;
mod init;
mod inspect;
mod jobs;
pub mod operator;
mod plans;
mod prune;
mod register;
mod resume;
pub mod runs;
mod sending;
mod serve;
mod tools;
mod users;
mod watch;
pub mod waterfall;

use clap::Parser;
use clap::error::ErrorKind;
use supervision::{Code, Error, Result};
pub use terminal::{Exit, Output, output, signal};
use trace::{Collector, Destination, Telemetry};

use self::args::{Cli, Command};
use crate::settings::{Options, Settings};

/// What every command works with.
pub struct App {
    pub settings: Settings,
    pub out: Output,
}

impl App {
    pub async fn with_progress<T>(&self, work: impl Future<Output = T>) -> T {
        terminal::with_progress(&self.settings, work).await
    }
}

pub fn main() -> Exit {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(problem)
            if matches!(
                problem.kind(),
                ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
            ) =>
        {
            return usage(&help::command().try_get_matches().err().unwrap_or(problem));
        }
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
    let collector = collector(&app.settings);
    // A look-up leaves nothing in flight but the freeing of its listing, which only spans are worth waiting for.
    let grace = if collector.is_none() && matches!(cli.command, Command::Find { .. }) { 0 } else { 100 };
    let telemetry = Telemetry::start(collector);
    let runtime = tokio::runtime::Runtime::new().map_err(|cause| {
        Error::new(
            Code::ActorDown,
            format!("Could not start threads: {cause}."),
            "Close some programs and try again.",
        )
    })?;
    let result = runtime.block_on(dispatch(&app, cli.command));
    // Ends the spans of whatever is still in flight.
    runtime.shutdown_timeout(std::time::Duration::from_millis(grace));
    telemetry.finish().iter().for_each(|warning| output::warn(warning));
    result.map_err(|error| Error { message: app.settings.secrets.mask(&error.message), ..error })
}

/// Call it before any thread is started.
fn collector(settings: &Settings) -> Option<Collector> {
    for (name, value) in settings.vars.only_in_file("OTEL_") {
        // SAFETY: this is still the process's only thread.
        #[allow(unsafe_code, reason = "OpenTelemetry's SDK reads the environment and nothing else")]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    let collector = Destination::from_environment().and_then(|to| to.map(Destination::connect).transpose());
    collector.inspect_err(|why| output::warn(&format!("{why} No spans are sent."))).ok().flatten()
}

async fn dispatch(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Ask { question, apply } => jobs::ask(app, question.join(" "), apply, None).await,
        Command::Find { all: true, csv, .. } => register::run(app, csv).await,
        Command::Find { part, revision, check, .. } => jobs::find(app, part.join(" "), revision, check).await,
        Command::Show { file } => jobs::show(app, &file).await,
        Command::Pack(args) => sending::pack(app, args).await,
        Command::Holders { part, stale } => sending::holders(app, part, stale).await,
        Command::Compare(args) => sending::compare(app, args).await,
        Command::Inbox { command } => inbox::run(app, command).await,
        Command::Tidy { folder, file, apply, rename } => jobs::tidy(app, folder, file, apply, rename).await,
        Command::Evaluate { without_names } => evaluate::run(app, without_names).await,
        Command::Search(args) => jobs::search(app, args).await,
        Command::Index { rebuild } => index::run(app, rebuild).await,
        Command::Prune(args) => prune::run(app, args).await,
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
        Command::Drives { command } => drives::run(app, command),
        Command::Watch(args) => watch::run(app, args).await,
        Command::Serve(args) => serve::run(app, args).await,
        Command::Users { command } => users::run(app, command).await,
        Command::Operator(command) => operator::run(app, command).await,
        Command::Whoami => inspect::whoami(app).await,
        Command::Tools { command } => tools::run(app, command).await,
        Command::Mcp(command) => crate::mcp_server::run(&app.settings, app.out, command).await,
        Command::Smoke => inspect::smoke(app).await,
        Command::Harness(command) => harness::run(&app.settings, app.out, command).await,
    }
}
