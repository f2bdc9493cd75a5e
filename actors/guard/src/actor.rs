//! GuardActor: counts a call, has it answered once, and keeps what it did.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use budget::Cost;
use drive::Writer;
use events::{Event, ToolCall};
use parking_lot::Mutex;
use serde_json::json;
use supervision::{Addr, Code, Error, Once, Reply, Result, Service, Supervisor};
use tokio::sync::Notify;
use tracing::Instrument;

use crate::call::Reach;
use crate::visit::Visit;
use crate::{Call, Caller, Done, Outline, Setup};

struct Invocation {
    key: String,
    caller: Caller,
    call: Call,
    /// Ends a read that nobody waits for any more.
    cancelled: Notify,
}

struct GuardMsg(Arc<Invocation>, Reply<Arc<Done>>);

struct Shared {
    setup: Setup,
    writer: tokio::sync::Mutex<Writer>,
    calls: Once<String, Arc<Done>>,
    /// Each running call holds this for reading, so that the run's end can wait for them all.
    running: tokio::sync::RwLock<()>,
    finished: Mutex<Vec<Arc<Done>>>,
    served: AtomicU64,
}

struct GuardActor(Arc<Shared>);

impl Service for GuardActor {
    type Msg = GuardMsg;
    type State = ();
    const IN_FLIGHT: usize = 32;
    /// Every wait below the guard has its own deadline; this one only has to outlast the longest apply.
    const DEADLINE: Duration = Duration::from_secs(24 * 3600);

    fn label(_: &GuardMsg) -> &'static str {
        "call"
    }

    async fn handle(self: &Arc<Self>, (): &(), GuardMsg(invocation, reply): GuardMsg) {
        reply.send(self.0.calls.run(invocation.key.clone(), self.0.clone().execute(invocation)).await);
    }
}

impl Shared {
    async fn execute(self: Arc<Self>, invocation: Arc<Invocation>) -> Result<Arc<Done>> {
        let _running = self.running.read().await;
        let (setup, Invocation { key, caller, call, cancelled }) = (&self.setup, &*invocation);
        // Spans leave the machine, and a caller can put any text in a tool name that it invents.
        let tool = if let Call::Invalid { .. } = call { "invalid" } else { call.tool() };
        let span = tracing::info_span!(
            "execute_tool",
            otel.name = %format_args!("execute_tool {tool}"),
            otel.status_code = tracing::field::Empty,
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = tool,
            gen_ai.tool.call.id = key,
            error.type = tracing::field::Empty,
        );
        let served = matches!(caller, Caller::Client(_));
        let run = if served { setup.run.of_call(key) } else { setup.run.clone() };
        let (damage, approver) = Default::default();
        let visit = Visit { setup, writer: &self.writer, caller, run: &run, damage, approver };
        let mut done = Done::default();
        let work = async {
            setup.budget.reserve(Cost { tool_calls: 1, ..Cost::default() }).await?;
            if served {
                setup.reader.refresh().await?;
            }
            tokio::select! {
                biased;
                answered = visit.answer(call, &mut done) => answered,
                () = cancelled.notified() => {
                    Err(Error::new(Code::Cancelled, "The call was cancelled.", "What was read so far is kept."))
                }
            }
        };
        let result = work.instrument(span.clone()).await;
        done.damage =
            visit.damage.into_inner().flatten().filter(|damage| result.as_ref().err() != Some(damage));
        done.result.extend(done.damage.as_ref().map(|damage| ("damage".into(), json!(damage))));
        if call.reach() != Reach::Reads || done.writes > 0 {
            done.result.extend([("run".into(), run.as_str().into()), ("writes".into(), done.writes.into())]);
        }
        let event = Event::ToolCall(ToolCall {
            tool: call.tool().into(),
            call: key.clone(),
            caller: caller.to_string(),
            error: result.clone().err(),
            plan: done.plan.clone(),
            writes: done.writes,
            records: done.records.clone(),
        });
        let logged = event.log(&setup.trace).instrument(span.clone()).await;
        done.error = result.and(logged).err();
        if let Some(error) = &done.error {
            span.record("otel.status_code", "error").record("error.type", error.code.to_string());
        }
        let done = Arc::new(done);
        let mut finished = self.finished.lock();
        if served {
            let writes = finished.drain(..).map(|earlier| earlier.writes).sum::<u64>() + done.writes;
            finished.push(Arc::new(Done { writes, ..Done::default() }));
        } else {
            finished.push(done.clone());
        }
        Ok(done)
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
            calls: Once::default(),
            running: Default::default(),
            finished: Mutex::default(),
            served: AtomicU64::new(0),
        });
        Self { addr: supervisor.spawn("guard", GuardActor(shared.clone())), shared }
    }

    /// Runs `call` once per `key`: asking again gives the first result.
    pub async fn call(&self, key: &str, caller: Caller, call: Call) -> Result<Arc<Done>> {
        self.invoke(&Arc::new(Invocation { key: key.into(), caller, call, cancelled: Notify::new() })).await
    }

    async fn invoke(&self, invocation: &Arc<Invocation>) -> Result<Arc<Done>> {
        self.addr.call(|reply| GuardMsg(invocation.clone(), reply)).await
    }

    /// For a server: the call sees the drive as it is now, and nothing of it is kept but its count of writes.
    /// The caller must await it to its end, even if the client goes away. A read stops when `cancelled` ends, and a
    /// write goes on.
    pub async fn serve(&self, client: &str, call: Call, cancelled: impl Future) -> Result<Arc<Done>> {
        let key = (self.shared.served.fetch_add(1, Relaxed) + 1).to_string();
        let may_write = call.writes() || self.shared.setup.policy.applies_triage;
        let caller = Caller::Client(drive::text::name(client));
        let invocation = Arc::new(Invocation { key, caller, call, cancelled: Notify::new() });
        let cancel = async {
            cancelled.await;
            invocation.cancelled.notify_one();
            std::future::pending().await
        };
        let done = tokio::select! {
            done = self.invoke(&invocation) => done,
            never = cancel, if !may_write => never,
        };
        self.shared.calls.forget(&invocation.key);
        done
    }

    /// It waits for no run and adds no line.
    pub async fn outline(&self) -> Result<Outline> {
        Outline::read(&self.shared.setup).await
    }

    /// Waits for running calls and gives all that were made. It needs no live actor, so that a run which
    /// fails can still say what it wrote.
    pub async fn finished(&self) -> Vec<Arc<Done>> {
        let _idle = self.shared.running.write().await;
        self.shared.finished.lock().clone()
    }
}
