//! The run behind a server, and its replacement when the drive or its rules change or an actor is down for good.
//!
//! Invariant: a new run refunds nothing. It is on the same drive, and starts with the old one's spend.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use agent::{Contract, Registry, Report, Run, RunConfig};
use budget::Cost;
use drive::{Progress, RunId, text};
use guard::{Call, Done, Mode};
use office::jobs::inside_the_drive;
use office::settings::{Job, Options, Settings};
use rmcp::model::CallToolRequestParams;
use serde::Deserialize;
use serde_json::Value;
use supervision::{Code, Error, Result};
use terminal::output;
use tokio::sync::{OnceCell, RwLock, RwLockReadGuard};
use tracing::{Instrument, Span};

use super::footing::{Footing, Ground};

/// How long a listing of the tools waits for the drive's own.
const LISTING_PATIENCE: Duration = Duration::from_secs(5);

pub struct Host {
    settings: Settings,
    mode: Mode,
    ground: Ground,
    pub sample: bool,
    ours: Registry,
    /// With the drive's own reads, once it has named them.
    all: OnceCell<Registry>,
    /// Each call holds this for reading, so that no run ends under it.
    state: RwLock<State>,
}

struct State {
    /// Absent if the next run could not start, and after the server has stopped.
    run: Option<Run>,
    footing: Option<Footing>,
    down: AtomicBool,
    stopped: bool,
    resumed: Option<(RunId, Cost)>,
}

fn config(settings: &Settings, mode: Mode) -> Result<RunConfig> {
    let mut config = settings.run_config(Job { command: "mcp serve", mode: Some(mode), ..Job::default() })?;
    // Clients are told that triage_folder only reads.
    config.policy.applies_triage = false;
    Ok(config)
}

impl Host {
    pub async fn start(given: &Settings) -> Result<Self> {
        // A root that only its filing.toml implied stays the root when that file goes.
        let root = given.root()?;
        let mut settings = Settings::load(Options { root: root.clone(), ..given.options.clone() })?;
        settings.secrets = given.secrets.clone();
        let ground = Ground::new(settings.store.clone(), root);
        let footing = ground.footing();
        let first = match config(&settings, Mode::Prompt) {
            Err(shut)
                if shut.code == Code::LiveWriteRefused && settings.options.permission_mode.is_none() =>
            {
                let first = config(&settings, Mode::ReadOnly)?;
                output::warn(&format!("Serving read-only, as writing to AgentSwitch is off. {}", shut.hint));
                first
            }
            first => first?,
        };
        let (mode, sample) = (first.policy.mode, first.target.kind() == "fake");
        let about = if sample { "sample data".into() } else { text::error(&first.target.place()) };
        let run = Some(Run::start(first).await?);
        output::aside(&format!("Serving {about} over MCP in {mode} mode."));
        let state = State { run, footing, down: false.into(), stopped: false, resumed: None };
        let ours = Registry::new(Vec::new(), true);
        Ok(Self { settings, mode, ground, sample, ours, all: OnceCell::new(), state: state.into() })
    }

    /// Without the drive's own reads if it cannot be reached.
    pub async fn contracts(&self) -> &[Contract] {
        let state = self.state.read().await;
        let Some(run) = &state.run else { return self.ours.contracts() };
        let all = tokio::time::timeout(LISTING_PATIENCE, self.all(run).instrument(run.span())).await;
        all.ok().and_then(Result::ok).unwrap_or(&self.ours).contracts()
    }

    async fn all(&self, run: &Run) -> Result<&Registry> {
        self.all.get_or_try_init(|| Registry::for_drive(&run.reader, true)).await
    }

    /// `span` makes the call's span from the run's, and from the tool's name if there is such a tool.
    pub async fn call(
        &self,
        client: &str,
        tool: &str,
        arguments: &Value,
        span: impl FnOnce(&Span, Option<&str>) -> Span,
        cancelled: impl Future,
    ) -> Result<Arc<Done>> {
        let (state, ready) = self.current().await;
        let Some(run) = &state.run else { return ready.and(Err(stopping())) };
        let registry = match self.ours.contract(tool) {
            Some(_) => Ok(&self.ours),
            None => self.all(run).instrument(run.span()).await,
        };
        let span = span(&run.span(), registry.as_ref().ok().and_then(|it| it.contract(tool)).map(|_| tool));
        let read = ready.and(registry.clone()).and_then(|registry| registry.read(tool, arguments));
        let call = read
            .and_then(inside_the_drive)
            .unwrap_or_else(|error| Call::Invalid { tool: text::name(tool), error });
        let done = run.guard.serve(client, call, cancelled).instrument(span.clone()).await;
        let done = done.map(|done| registry.unwrap_or(&self.ours).vouch(tool, done));
        if let Some(error) = done.as_ref().map_or_else(Some, |done| done.error.as_ref()) {
            span.record("otel.status_code", "error").record("error.type", "tool_error");
            state.down.fetch_or(error.code == Code::ActorDown, Relaxed);
        }
        done
    }

    /// The protocol's own layer refuses a `tools/call` that is malformed. It is counted and logged all the same.
    pub async fn count_malformed(&self, request: &Value) {
        let params = &request["params"];
        let has_a_null = ["arguments", "inputResponses", "requestState"]
            .iter()
            .any(|it| params.get(it) == Some(&Value::Null));
        if request["method"] != "tools/call"
            || (!has_a_null && CallToolRequestParams::deserialize(params).is_ok())
        {
            return;
        }
        let error = Error::new(
            Code::BadArguments,
            "The request is not a well-formed tools/call.",
            "Give a name, and an object of arguments.",
        );
        let call = Call::Invalid { tool: text::name(params["name"].as_str().unwrap_or("unnamed")), error };
        if let Some(run) = &self.state.read().await.run {
            let _ =
                run.guard.serve("unnamed", call, std::future::pending::<()>()).instrument(run.span()).await;
        }
    }

    /// Calls that run at once share it.
    pub fn progress(&self) -> &Progress {
        &self.settings.progress
    }

    pub fn mask(&self, error: Error) -> Error {
        Error { message: self.settings.secrets.mask(&error.message), ..error }
    }

    /// On an error the old run, if there is one, stays to log the calls that this error refuses.
    async fn current(&self) -> (RwLockReadGuard<'_, State>, Result<()>) {
        let is_current = |state: &State, footing: &Option<Footing>| {
            state.stopped || state.run.is_some() && !state.down.load(Relaxed) && state.footing == *footing
        };
        let state = self.state.read().await;
        if is_current(&state, &self.ground.footing()) {
            return (state, Ok(()));
        }
        drop(state);
        let mut state = self.state.write().await;
        let now = self.ground.footing();
        let ready = if is_current(&state, &now) { Ok(()) } else { self.renew(&mut state, now).await };
        (state.downgrade(), ready)
    }

    async fn renew(&self, state: &mut State, footing: Option<Footing>) -> Result<()> {
        let mut next = config(&self.settings, self.mode)?;
        if let Some(run) = state.run.take() {
            let down = state.down.swap(false, Relaxed).then(|| {
                Error::new(Code::ActorDown, "An actor stayed down.", "The server went on in a new run.")
            });
            let Report { run, mut cost, .. } = run.finish(down.clone()).await;
            if down.is_some() && cost == Cost::default() {
                // The budget itself may be what is down, and an unknown spend counts as all of it.
                (cost.tool_calls, cost.mcp_calls) =
                    (next.caps.tool_calls.unwrap_or(0), next.caps.calls.unwrap_or(0));
            }
            state.resumed = Some((run, cost));
        }
        next.resumed = state.resumed.clone();
        (state.run, state.footing) = (Some(Run::start(next).await?), footing);
        Ok(())
    }

    /// Waits for the calls that are running, and ends the log.
    pub async fn stop(&self, error: Option<Error>) -> Option<Report> {
        let mut state = self.state.write().await;
        state.stopped = true;
        Some(state.run.take()?.finish(error).await)
    }
}

fn stopping() -> Error {
    Error::new(
        Code::Busy,
        "The server is stopping, so nothing was done.",
        "Start it again and repeat the call.",
    )
}
