//! GuardActor: checks a call, routes it, and keeps what it did.

use std::sync::Arc;
use std::time::Duration;

use drive::{Progress, Reader, RunId, Writer};
use parking_lot::Mutex;
use serde_json::json;
use skills::{Context, Skills};
use store::Store;
use supervision::{Addr, Once, Reply, Result, Service, Supervisor};
use trace::Trace;
use tracing::Instrument;

use crate::{Call, Done, Policy, dispatch};

/// What the guard needs of its run.
pub struct Setup {
    pub run: RunId,
    /// Names the drive in plans.
    pub drive: String,
    /// Names its journal. It differs from `drive` only where the drive's state dies with the process.
    pub journal: String,
    pub policy: Policy,
    /// How long a create that drew no answer is taken to be in flight.
    pub uncertain_hold: Duration,
    pub context: Arc<Context>,
    pub store: Store,
    pub trace: Trace,
    pub reader: Reader,
    pub skills: Skills,
    pub progress: Progress,
}

struct GuardMsg {
    key: Arc<str>,
    call: Arc<Call>,
    reply: Reply<Arc<Done>>,
}

struct Shared {
    setup: Setup,
    writer: tokio::sync::Mutex<Writer>,
    /// Each running call holds this for reading, so that the run's end can wait for them all.
    running: tokio::sync::RwLock<()>,
    finished: Mutex<Vec<Arc<Done>>>,
}

struct GuardActor {
    shared: Arc<Shared>,
    calls: Once<Arc<str>, Arc<Done>>,
}

impl Service for GuardActor {
    type Msg = GuardMsg;
    type State = ();
    const IN_FLIGHT: usize = 32;
    /// Every wait below the guard has its own deadline; this one only has to outlast the longest apply.
    const DEADLINE: Duration = Duration::from_secs(24 * 3600);

    fn label(_: &GuardMsg) -> &'static str {
        "call"
    }

    async fn handle(self: &Arc<Self>, (): &(), GuardMsg { key, call, reply }: GuardMsg) {
        let work = self.shared.clone().execute(key.clone(), call);
        reply.send(self.calls.run(key, work).await);
    }
}

impl Shared {
    async fn execute(self: Arc<Self>, key: Arc<str>, call: Arc<Call>) -> Result<Arc<Done>> {
        let _running = self.running.read().await;
        let span = tracing::info_span!(
            "execute_tool",
            otel.name = %format_args!("execute_tool {}", call.tool()),
            otel.status_code = tracing::field::Empty,
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = call.tool(),
            gen_ai.tool.call.id = &*key,
            error.type = tracing::field::Empty,
        );
        let mut done = Done::default();
        let result = self.route(&call, &mut done).instrument(span.clone()).await;
        let event = json!({
            "tool": call.tool(), "call": key, "error": result.as_ref().err(),
            "plan": done.plan, "writes": done.writes, "records": done.records,
        });
        done.error = result.and(self.setup.trace.event("tool_call", event).await).err();
        if let Some(error) = &done.error {
            span.record("otel.status_code", "error").record("error.type", error.code.to_string());
        }
        let done = Arc::new(done);
        self.finished.lock().push(done.clone());
        Ok(done)
    }

    async fn route(&self, call: &Call, done: &mut Done) -> Result<()> {
        self.setup.policy.check(call)?;
        dispatch::call(&self.setup, &self.writer, call, done).await
    }
}

#[derive(Clone)]
pub struct Guard {
    addr: Addr<GuardMsg>,
    shared: Arc<Shared>,
}

impl Guard {
    pub fn start(supervisor: &Supervisor, setup: Setup, writer: Writer) -> Self {
        let shared = Arc::new(Shared {
            setup,
            writer: writer.into(),
            running: Default::default(),
            finished: Mutex::default(),
        });
        Self {
            addr: supervisor.spawn("guard", GuardActor { shared: shared.clone(), calls: Once::default() }),
            shared,
        }
    }

    /// Runs `call` once per `key`: asking again gives the first result.
    pub async fn call(&self, key: &str, call: Call) -> Result<Arc<Done>> {
        let (key, call) = (Arc::<str>::from(key), Arc::new(call));
        self.addr.call(|reply| GuardMsg { key: key.clone(), call: call.clone(), reply }).await
    }

    /// Waits for running calls and gives all that were made. It needs no live actor, so that a run which
    /// fails can still say what it wrote.
    pub async fn finished(&self) -> Vec<Arc<Done>> {
        let _idle = self.shared.running.write().await;
        self.shared.finished.lock().clone()
    }
}
