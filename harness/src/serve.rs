//! `harness serve`: the fake platform in a process of its own.

use std::net::SocketAddr;
use std::time::Duration;

use platform::fake::{self, Database, Fault};
use serde_json::json;
use supervision::{Code, Error, Result, Supervisor};
use terminal::{Exit, output};
use tokio::net::TcpListener;

use crate::App;

#[derive(clap::Args)]
pub struct ServeArgs {
    /// A loopback address to listen on
    #[arg(long, default_value = "127.0.0.1:8750")]
    addr: SocketAddr,
    /// Another port; 0 takes a free one
    #[arg(long)]
    port: Option<u16>,
    /// Faults to inject, as docs/fake-platform.md lists them
    #[arg(long, alias = "fault", value_name = "FAULT", num_args = 1..)]
    faults: Vec<Fault>,
    /// Accept only this password [default: any]
    #[arg(long)]
    password: Option<String>,
    /// Delay every request
    #[arg(long, value_name = "MS", default_value_t = 0)]
    latency_ms: u32,
}

pub(crate) async fn run(app: &App<'_>, mut args: ServeArgs) -> Result<Exit> {
    args.addr.set_port(args.port.unwrap_or(args.addr.port()));
    if !args.addr.ip().is_loopback() {
        let message = "The fake platform lets anyone log in, so it listens only on loopback.";
        return Err(Error::new(Code::Usage, message, "Use an address such as 127.0.0.1:8750."));
    }
    let database = Database::new(app.settings.fixture()?, args.faults)?;
    database.set_latency(Duration::from_millis(args.latency_ms.into()));
    args.password.iter().for_each(|password| database.require_password(password));

    let failed = |cause| {
        let message = format!("Could not serve on {}: {cause}.", args.addr);
        Error::new(Code::TransportError, message, "Choose another port, or --port 0 for a free one.")
    };
    let listener = TcpListener::bind(args.addr).await.map_err(failed)?;
    let url = format!("http://{}", listener.local_addr().map_err(failed)?);
    app.out.show(&json!({"url": url}), || url.clone());
    // One that was given is not repeated, as it may be a real one.
    let password = if args.password.is_some() { "<the --password>" } else { "sample" };
    output::aside(&format!(
        "Serving sample data until Ctrl-C. In another terminal:\n  AGENTSWITCH_BASE_URL={url} AS_KEYSTONE_PASSWORD={password} files-agent --target live tidy"
    ));
    let supervisor = Supervisor::start(Vec::new()).await?;
    fake::serve(listener, fake::spawn(&supervisor, database)).await.map_err(failed)?;
    Ok(Exit::Done)
}
