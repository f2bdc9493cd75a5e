//! The front doors. They parse, start a run, and print; the decisions are made under `actors/`.

mod cli;
mod harness;
mod settings;

fn main() -> std::process::ExitCode {
    cli::main().into()
}
