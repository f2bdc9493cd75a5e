//! `mcp serve`: the tools for any assistant, behind the same guard as every other door.

mod chat;
mod footing;
mod handler;
mod host;
mod http;
mod progress;
mod result;
mod stdio;

use std::net::SocketAddr;
use std::sync::Arc;

use office::settings::Settings;
use supervision::Result;
use terminal::{Exit, Output, signal};

use self::chat::Chat;
use self::handler::Handler;
use self::host::Host;
use self::result::Detail;

/// The most bytes in one request, on either transport.
const MAX_REQUEST: usize = 1_000_000;

#[derive(clap::Subcommand)]
pub enum McpCommand {
    /// Offer the tools on stdin and stdout, or over HTTP
    Serve {
        /// Listen here instead, at /mcp; port 0 takes a free one. The bearer token is FILES_AGENT_TOKEN
        #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "127.0.0.1:7330")]
        http: Option<SocketAddr>,
        /// Another name or address by which clients reach this machine
        #[arg(long, value_name = "HOST", requires = "http")]
        allow_host: Vec<String>,
        /// Put each write to the client's own user, if the client can ask. Only for a client that you trust to do so
        #[arg(long)]
        approve_in_chat: bool,
        /// Leave records and output schemas out, for a client that shows everything to its model
        #[arg(long)]
        lean: bool,
    },
}

pub async fn run(settings: &Settings, out: Output, command: McpCommand) -> Result<Exit> {
    let McpCommand::Serve { http, allow_host, approve_in_chat, lean } = command;
    let mut stop = signal::stop_requests();
    let door = match http {
        Some(addr) => Some(http::Door::open(settings, addr, allow_host).await?),
        None => None,
    };
    let host = Arc::new(Host::start(settings).await?);
    let handler = Handler {
        host: host.clone(),
        transport: if door.is_some() { "tcp" } else { "pipe" },
        detail: if lean { Detail::Lean } else { Detail::Whole },
        chat: approve_in_chat.then(|| Chat::new(settings.store.clone()).into()),
    };
    let serve = async {
        match door {
            Some(door) => door.serve(handler, out).await,
            None => stdio::serve(handler).await,
        }
    };
    let served = tokio::select! {
        served = serve => served,
        _ = stop.wait_for(|stop| *stop) => Ok(()),
    };
    let report = host.stop(served.clone().err()).await;
    report.iter().for_each(Output::status_line);
    served.and(report.and_then(|report| report.error).map_or(Ok(Exit::Done), Err))
}
