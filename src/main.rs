//! The front doors. They parse, start a run, and print; the decisions are made under `actors/`.

mod cli;
mod desk;
mod http;
mod mcp_server;

use office::settings;

/// Records are many small allocations, which this makes and frees faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    if std::env::args_os().skip(1).eq([folder::text::WORKER_ARG]) {
        return folder::text::serve_worker();
    }
    cli::main().into()
}
