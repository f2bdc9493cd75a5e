//! The front doors. They parse, start a run, and print; the decisions are made under `actors/`.

mod cli;
mod cockpit;
mod harness;
mod mcp_server;
mod settings;

fn main() -> std::process::ExitCode {
    if std::env::args_os().skip(1).eq([folder::text::WORKER_ARG]) {
        return folder::text::serve_worker();
    }
    cli::main().into()
}
