//! One run: a supervisor, its actors, a log, and a report at the end whatever happened.

use std::sync::Arc;
use std::time::Duration;

use budget::{Budget, Caps};
use drive::{Progress, Reader, RunId};
use guard::{Call, Guard, Policy, Setup};
use platform::Platform;
use serde_json::json;
use skills::{Context, Rules, Skills};
use store::Store;
use supervision::{Error, KillPoint, Result, Supervisor};
use trace::{Secrets, Trace};
use tracing::{Instrument, Span};

use crate::actor::{AgentActor, Ask, Conclusion};
use crate::model::{Model, Provider};
use crate::report::{Report, RunStatus, failed_writes, records_of};
use crate::target::Target;

pub struct RunConfig {
    /// The subcommand, for the log.
    pub command: String,
    /// The user's own words. Empty where no model is asked.
    pub question: String,
    pub target: Target,
    pub policy: Policy,
    pub caps: Caps,
    pub rules: Rules,
    pub uncertain_hold: Duration,
    pub store: Store,
    pub secrets: Secrets,
    pub progress: Progress,
    pub kill_points: Vec<KillPoint>,
    /// A log to add to, which its owner closes. Without one the run has a log of its own.
    pub log: Option<Trace>,
}

pub struct Run {
    pub id: RunId,
    pub reader: Reader,
    /// Absent on a folder drive.
    pub platform: Option<Platform>,
    supervisor: Supervisor,
    question: Arc<str>,
    target: &'static str,
    owns_log: bool,
    trace: Trace,
    budget: Budget,
    guard: Guard,
    span: Span,
}

impl Run {
    /// Makes no request: the drive is first reached by the first call.
    pub async fn start(config: RunConfig) -> Result<Self> {
        let RunConfig {
            command,
            question,
            target,
            policy,
            caps,
            rules,
            uncertain_hold,
            store,
            secrets,
            progress,
            kill_points,
            log,
        } = config;
        let now = jiff::Zoned::now();
        let id = RunId::from(format!(
            "{}-{:06x}",
            now.timestamp().strftime("%Y%m%d-%H%M%S"),
            fastrand::u32(..1 << 24)
        ));
        let span = tracing::info_span!(
            parent: None,
            "run",
            otel.name = "invoke_agent files-agent",
            otel.status_code = tracing::field::Empty,
            gen_ai.operation.name = "invoke_agent",
            gen_ai.agent.name = "files-agent",
            gen_ai.provider.name = tracing::field::Empty,
            gen_ai.conversation.id = id.as_str(),
            error.type = tracing::field::Empty,
            command,
        );
        let supervisor = Supervisor::start(kill_points).instrument(span.clone()).await?;
        let (kind, drive, journal) = (target.kind(), target.drive(), target.journal());
        let started = json!({"run": id, "command": command, "question": question, "target": kind, "drive": drive, "mode": policy.mode.to_string()});
        let owns_log = log.is_none();
        let trace = match log {
            Some(log) => {
                log.event("run_started", started).instrument(span.clone()).await.map(|()| log.shared())?
            }
            None => Trace::start(
                &supervisor,
                &store,
                &secrets,
                (id.as_str(), &store.run_log(id.as_str())),
                ("run_started", started),
            )?,
        };
        let budget = Budget::start(&supervisor, caps);
        let (reader, writer, platform) = target.start(&supervisor, &trace, &budget)?;
        let setup = Setup {
            run: id.clone(),
            drive,
            journal,
            context: Arc::new(Context {
                question: question.clone(),
                scope: policy.scope.clone(),
                today: now.date(),
                past: Default::default(),
            }),
            policy,
            uncertain_hold,
            store,
            progress,
            trace: trace.clone(),
            reader: reader.clone(),
            skills: Skills::start(&supervisor, &reader, rules),
        };
        let guard = Guard::start(&supervisor, setup, writer);
        Ok(Self {
            id,
            reader,
            platform,
            supervisor,
            question: question.into(),
            target: kind,
            owns_log,
            trace,
            budget,
            guard,
            span,
        })
    }

    /// Puts the run's question to a model.
    pub async fn ask(self, provider: Provider) -> Report {
        let kind = provider.kind();
        self.span.record("gen_ai.provider.name", kind);
        let converse = async {
            let model = Model::start(&self.supervisor, provider, &self.budget, &self.trace)?;
            let agent = AgentActor {
                model,
                guard: self.guard.clone(),
                reader: self.reader.clone(),
                trace: self.trace.clone(),
            };
            self.supervisor.spawn("agent", agent).call(|reply| Ask(self.question.clone(), reply)).await
        };
        let conclusion = converse.instrument(self.span.clone()).await;
        self.conclude(
            conclusion.unwrap_or_else(|error| Conclusion { error: Some(error), ..Conclusion::default() }),
            Some(kind),
        )
        .await
    }

    /// Makes one call with no model.
    pub async fn call(self, call: Call) -> Report {
        let done = self.guard.call("1", call).instrument(self.span.clone()).await;
        let report = self
            .finish(done.as_ref().map_or_else(|error| Some(error.clone()), |done| done.error.clone()))
            .await;
        Report { done: done.ok(), ..report }
    }

    pub async fn finish(self, error: Option<Error>) -> Report {
        self.conclude(Conclusion { error, ..Conclusion::default() }, None).await
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }

    async fn conclude(self, conclusion: Conclusion, model: Option<&str>) -> Report {
        let secrets = self.trace.secrets();
        let calls = self.guard.finished().await;
        let cost = self.budget.spent().instrument(self.span()).await;
        let mut report = Report {
            ok: true,
            run: self.id.clone(),
            target: self.target.into(),
            status: RunStatus::Completed,
            answer: String::new(),
            prose: secrets.mask(&conclusion.prose),
            plan: calls.iter().rev().find_map(|done| done.plan.clone()),
            writes: calls.iter().map(|done| done.writes).sum(),
            unverified_ids: conclusion.unverified,
            warnings: conclusion.warnings,
            trace: self.trace.path().into(),
            cost: cost.clone().unwrap_or_default(),
            records: records_of(&calls),
            error: None,
            done: None,
            actors: Default::default(),
            sample: self.target == "fake",
            model: model.map(String::from),
        };
        let end = |report: &mut Report, error: Option<Error>| {
            report.error = error.map(|error| Error { message: secrets.mask(&error.message), ..error });
            (report.ok, report.status) = (report.error.is_none(), RunStatus::after(report.error.as_ref()));
            report.answer = report.plain_answer();
        };
        let failed_writes = failed_writes(&report.records);
        end(&mut report, conclusion.error.or(cost.err()).or(failed_writes));
        let last = json!({
            "status": report.status, "error": report.error, "answer": report.answer, "plan": report.plan,
            "writes": report.writes, "unverified_ids": report.unverified_ids, "cost": report.cost,
        });
        let log_end = async {
            if self.owns_log {
                self.trace.close("run_ended", last).await
            } else {
                self.trace.event("run_ended", last).await
            }
        };
        if let (Err(error), true) = (log_end.instrument(self.span()).await, report.ok) {
            end(&mut report, Some(error));
        }
        report.actors = self.supervisor.tally();
        if let Some(error) = &report.error {
            self.span.record("otel.status_code", "error").record("error.type", error.code.to_string());
        }
        report
    }
}
