//! GuardActor: checks a call, routes it, and keeps what it did.

use std::sync::Arc;
use std::time::Duration;

use drive::{Action, Plan, PlanId, Reader, RunId, Status, Writer};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use skills::{Context, Request, Skills};
use store::Store;
use supervision::{Addr, Code, Error, Once, Reply, Result, Service, Supervisor};
use trace::Trace;
use tracing::Instrument;

use crate::history::History;
use crate::pen::Pen;
use crate::{Call, Done, Policy, apply, journal, plans, records, undo};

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
        let setup = &self.setup;
        setup.policy.check(call)?;
        match call {
            Call::Direct { tool, arguments } => {
                done.result = match setup.reader.direct(tool, arguments.clone()).await? {
                    Value::Object(fields) => fields,
                    other => [("result".into(), other)].into_iter().collect(),
                };
                Ok(())
            }
            Call::Skill(request @ Request::TriageFolder { .. }) if setup.policy.applies_triage() => {
                // The locks come first, so that the plan is made from what an earlier run left.
                let mut pen = self.pen(done).await?;
                let held = pen.history().held(Timestamp::now(), setup.uncertain_hold);
                let result = match self.triage(request, &held, "apply", pen.done).await {
                    Ok(plan) => apply::plan(&mut pen, &plan).await,
                    Err(error) => Err(error),
                };
                pen.finish(result)
            }
            Call::Skill(request @ Request::TriageFolder { .. }) => {
                let held = self.history()?.held(Timestamp::now(), setup.uncertain_hold);
                let plan = self.triage(request, &held, "plan", done).await?;
                let planned = |step| records::escalation(step, Action::Escalate, Status::Planned);
                done.records.extend(plan.escalations.iter().map(planned));
                Ok(())
            }
            Call::Skill(request) => {
                let finding = setup.skills.run(request.clone(), setup.context.clone()).await?;
                (done.records, done.result) = (finding.records, finding.result);
                Ok(())
            }
            Call::ApplyPlan(id) => self.apply_saved(id, done).await,
            Call::Undo { target, file, preview: true } => {
                undo::preview(&self.history()?, target, file.as_deref(), done)
            }
            Call::Undo { target, file, preview: false } => {
                let mut pen = self.pen(done).await?;
                let result = undo::run(&mut pen, target, file.as_deref()).await;
                pen.finish(result)
            }
        }
    }

    async fn pen<'a>(&'a self, done: &'a mut Done) -> Result<Pen<'a>> {
        Pen::take(&self.setup, self.writer.lock().await, done).await
    }

    fn history(&self) -> Result<History> {
        journal::read(&self.setup.store, &journal::path(&self.setup.store, &self.setup.journal))
    }

    /// Runs the skill and saves its plan, less the escalations of `held` files.
    async fn triage(
        &self,
        request: &Request,
        held: &std::collections::HashSet<drive::FileId>,
        mode: &str,
        done: &mut Done,
    ) -> Result<Plan> {
        let setup = &self.setup;
        let mut finding = setup.skills.run(request.clone(), setup.context.clone()).await?;
        let (held, escalations): (Vec<_>, _) =
            finding.escalations.into_iter().partition(|step| held.contains(&step.file));
        let plan = Plan { drive: setup.drive.clone(), moves: finding.moves, escalations };
        done.plan = (!plan.is_empty()).then(|| plans::save(&setup.store, &setup.run, &plan)).transpose()?;

        let marks = [("mode".to_string(), json!(mode)), ("plan".to_string(), json!(done.plan))];
        if let Some(heading) = finding.records.iter_mut().find(|record| record.action == Action::Triage) {
            heading.details.extend(marks.clone());
        }
        // The skill lists each file's tier under `plan`; callers know that key as the plan's id.
        let files = finding.result.remove("plan").map(|files| ("files".to_string(), files));
        done.result = finding.result.into_iter().chain(files).chain(marks).collect();
        done.records.extend(finding.records.into_iter().chain(held.iter().map(records::escalation_held)));
        Ok(plan)
    }

    async fn apply_saved(&self, id: &PlanId, done: &mut Done) -> Result<()> {
        let saved = plans::load(&self.setup.store, id.as_str())?;
        if saved.plan.drive != self.setup.drive {
            let message = format!(
                "Plan {} was made for {}, and this is {}.",
                saved.id, saved.plan.drive, self.setup.drive
            );
            return Err(Error::new(
                Code::WrongDrive,
                message,
                "Choose the drive as you did when you made the plan.",
            ));
        }
        let mut pen = self.pen(done).await?;
        pen.done.records.push(records::apply_heading(&saved.id, "apply"));
        pen.done.plan = Some(saved.id);
        let result = apply::plan(&mut pen, &saved.plan).await;
        pen.finish(result)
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
