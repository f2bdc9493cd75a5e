//! FakePlatformActor: AgentSwitch in memory, with the live platform's traps and with faults on request.
//!
//! The actor holds nothing. Its [`Database`] stands for the platform's storage and outlives any restart.

mod catalogue;
mod database;
mod fault;
mod fixture;
mod http;
mod list;
mod mcp;
mod rest;
mod schedule;
mod schema;
mod table;
mod tools;
mod witness;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use supervision::{Addr, Code, Error, Service, Supervisor};

pub use database::Database;
pub use fault::{Fault, Mishap, Target};
pub use fixture::{ExtraFile, Fixture};
pub use http::serve;
pub use witness::Arrival;
pub use writes::Write;

use crate::wire::Exchange;
use database::Answer;

pub fn spawn(supervisor: &Supervisor, database: Arc<Database>) -> Addr<Exchange> {
    supervisor.spawn("platform", FakePlatformActor(database))
}

struct FakePlatformActor(Arc<Database>);

impl Service for FakePlatformActor {
    type Msg = Exchange;
    type State = ();

    const IN_FLIGHT: usize = 256;
    /// Longer than any client waits, so that the client's own deadline is the one under test.
    const DEADLINE: Duration = Duration::from_secs(3600);

    fn label(_: &Exchange) -> &'static str {
        "exchange"
    }

    async fn handle(self: &Arc<Self>, (): &(), Exchange(id, request, reply): Exchange) {
        let (answer, latency) = self.0.exchange(id, &request);
        wait(latency).await;
        reply.send(match answer {
            Answer::Now(response) => Ok(response),
            Answer::After(delay, response) => {
                wait(delay).await;
                Ok(response)
            }
            Answer::Broken => Err(Error::new(
                Code::TransportError,
                "The connection to the platform broke before the reply arrived.",
                "Run the command again.",
            )),
            Answer::Never => std::future::pending().await,
        });
    }
}

/// Even an empty sleep costs a tick of the timer.
async fn wait(time: Duration) {
    if !time.is_zero() {
        tokio::time::sleep(time).await;
    }
}
