//! McpActor: AgentSwitch as a drive.
//!
//! Invariant: writes go one at a time, and each is keyed by its step and finishes in a task that outlives the
//! actor. Held by `a_kill_around_a_write_neither_repeats_nor_loses_it`.

use std::sync::Arc;
use std::time::Duration;

use budget::{Budget, Cost};
use drive::{Effect, FileFilter, Outcome, ReadMsg, Reader, SeatMsg, StepKey, WriteMsg, Writer};
use serde_json::Value;
use supervision::{Addr, Code, Error, Once, Reply, Result, Service, Supervisor};
use trace::Trace;

use crate::cache::Cache;
use crate::client::{Client, Purpose};
use crate::escalations::find_escalation;
use crate::listings::Listings;
use crate::session::Session;
use crate::{Catalog, Connection, direct, leak, row, rpc};

const OVERVIEW: &str = "/api/drive/records/overview";
/// Other routes can return file rows, which only tool calls pass through the leak guard.
const OPEN_ROUTES: [&str; 3] = [OVERVIEW, "/api/agent/office", "/api/auth/me"];

/// Spawns SessionActor and McpActor. Nothing is sent until something is asked.
pub fn start(
    supervisor: &Supervisor,
    connection: Connection,
    trace: &Trace,
    budget: &Budget,
) -> Result<(Reader, Writer, Platform)> {
    let client = Client {
        actor_kind: connection.actor_kind.clone().filter(|kind| !kind.is_empty()),
        session: Session::start(supervisor, connection, trace)?,
        trace: trace.clone(),
        budget: budget.clone(),
        seat: Cache::default(),
        withheld: Default::default(),
    };
    let actor =
        McpActor { client: Arc::new(client), writes: Once::of_recent_keys(), turn: Default::default() };
    let addr = supervisor.spawn("mcp", actor);
    let reader = Reader::of_platform(addr.narrow(McpMsg::Read), addr.narrow(McpMsg::Seat));
    Ok((reader, Writer::new(addr.narrow(McpMsg::Write), 1), Platform(addr)))
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum McpMsg {
    Read(ReadMsg),
    Seat(SeatMsg),
    Write(WriteMsg),
    Me(Reply<Value>),
    Catalog(Reply<Arc<Catalog>>),
    Rows(String, Reply<Vec<Value>>),
    Call(String, Value, Reply<Value>),
    Get(String, Reply<Value>),
    WithheldIn(Value, Reply<Option<String>>),
}

struct McpActor {
    client: Arc<Client>,
    writes: Once<StepKey, Vec<Outcome>>,
    turn: tokio::sync::Mutex<()>,
}

impl Service for McpActor {
    type Msg = McpMsg;
    type State = Listings;
    const IN_FLIGHT: usize = 32;
    /// A backstop: every request has a deadline of its own.
    const DEADLINE: Duration = Duration::from_secs(4 * 3600);

    fn label(message: &McpMsg) -> &'static str {
        match message {
            McpMsg::Read(read) => read.into(),
            McpMsg::Seat(read) => read.into(),
            McpMsg::Write(write) => write.into(),
            own => own.into(),
        }
    }

    async fn handle(self: &Arc<Self>, listings: &Listings, message: McpMsg) {
        let client = &self.client;
        match message {
            McpMsg::Read(read) => self.read(listings, read).await,
            McpMsg::Seat(read) => self.read_as_seat(listings, read).await,
            McpMsg::Write(WriteMsg::Write(key, effects, reply)) => {
                let outcomes = self.writes.run(key, self.clone().write(effects)).await;
                listings.forget();
                reply.send(outcomes);
            }
            // A row is updated whole or not at all.
            McpMsg::Write(WriteMsg::Finish(_, reply)) => reply.send(Ok(Vec::new())),
            McpMsg::Write(WriteMsg::Settle(effects, reply)) => {
                let outcomes = self.settle(&effects).await;
                listings.forget();
                reply.send(outcomes);
            }
            McpMsg::Me(reply) => reply.send(client.seat().await.map(|seat| seat.me.clone())),
            McpMsg::Catalog(reply) => reply.send(client.seat().await.map(|seat| seat.catalog.clone())),
            McpMsg::Rows(entity, reply) => reply.send(self.rows(&entity).await),
            McpMsg::Call(tool, arguments, reply) => reply.send(self.call(&tool, arguments).await),
            McpMsg::WithheldIn(fixture, reply) => reply.send(Ok(client.withheld.found_in(&fixture))),
            McpMsg::Get(path, reply) => reply.send(client.session.get(&path).await),
        }
    }
}

impl McpActor {
    async fn read(&self, listings: &Listings, message: ReadMsg) {
        let client = &self.client;
        match message {
            ReadMsg::Refresh(reply) => {
                listings.forget();
                reply.send(Ok(()));
            }
            ReadMsg::Files(filter, reply) => reply.send(listings.files(client, filter).await),
            ReadMsg::Folders(reply) => reply.send(listings.folders(client).await),
            ReadMsg::Parts(reply) => reply.send(listings.parts(client).await),
            ReadMsg::Handover(reply) => reply.send(client.handover().await),
        }
    }

    async fn read_as_seat(&self, listings: &Listings, message: SeatMsg) {
        let client = &self.client;
        match message {
            SeatMsg::Seat(reply) => reply.send(client.seat().await.map(|seat| seat_of(&seat.me))),
            SeatMsg::Uploaders(files, reply) => reply.send(listings.uploaders(client, &files).await),
            SeatMsg::OverviewTotal(reply) => reply.send(self.overview_total().await),
            SeatMsg::DirectTools(reply) => {
                reply.send(client.seat().await.map(|seat| direct::specs(&seat.catalog)))
            }
            SeatMsg::Direct(tool, arguments, reply) => {
                reply.send(direct::call(client, listings, &tool, &arguments).await);
            }
        }
    }

    async fn overview_total(&self) -> Result<u64> {
        self.client.budget.reserve(Cost::calls(1)).await?;
        let overview = self.client.session.get(OVERVIEW).await?;
        row::count(&overview["files"], "total").ok_or_else(|| rpc::bad_reply(OVERVIEW, "holds no total"))
    }

    async fn rows(&self, entity: &str) -> Result<Vec<Value>> {
        let mut rows = self.client.table(entity, None, Purpose::Unbilled).await?;
        self.guard_log(entity, &mut rows).await?;
        Ok(rows)
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let mut payload = self.client.read(tool, arguments, Purpose::Unbilled).await?;
        let entity = tool.split('.').next().unwrap_or_default();
        match payload.get_mut("data").and_then(Value::as_array_mut) {
            Some(rows) => self.guard_log(entity, rows).await?,
            None => self.guard_log(entity, std::slice::from_mut(&mut payload)).await?,
        }
        Ok(payload)
    }

    async fn guard_log(&self, entity: &str, rows: &mut [Value]) -> Result<()> {
        if entity == "DriveAccessLog" && !rows.is_empty() {
            leak::guard_log(rows, &self.client.listing(&FileFilter::All, Purpose::Unbilled).await?);
        }
        Ok(())
    }

    async fn write(self: Arc<Self>, effects: Arc<[Effect]>) -> Result<Vec<Outcome>> {
        let _turn = self.turn.lock().await;
        let mut outcomes = Vec::new();
        for effect in effects.iter() {
            outcomes.push(self.make(effect).await.unwrap_or_else(Outcome::Refused));
        }
        Ok(outcomes)
    }

    /// An error means that nothing was written.
    async fn make(&self, effect: &Effect) -> Result<Outcome> {
        let (client, seat) = (&self.client, self.client.seat().await?);
        match effect {
            Effect::Move(step) => client.move_file(&seat, step).await,
            Effect::OpenSession { title } => client.open_session(&seat, title).await,
            Effect::Escalate { escalation, session, assignee } => {
                client.escalate(&seat, escalation, session, assignee.as_ref()).await
            }
        }
    }

    async fn settle(&self, effects: &[Effect]) -> Result<Vec<Option<Outcome>>> {
        // A write of ours that is still under way ends first.
        let _turn = self.turn.lock().await;
        let (client, seat) = (&self.client, self.client.seat().await?);
        let escalates = effects.iter().any(|effect| matches!(effect, Effect::Escalate { .. }));
        let asked = if escalates { client.questions(&seat, Purpose::Job).await? } else { Vec::new() };
        let mut outcomes = Vec::new();
        for effect in effects {
            outcomes.push(match effect {
                Effect::Move(step) => client.find_move(step).await?,
                Effect::OpenSession { title } => client.find_session(&seat, title, Purpose::Job).await?,
                Effect::Escalate { escalation, .. } => find_escalation(&asked, escalation),
            });
        }
        Ok(outcomes)
    }
}

fn seat_of(me: &Value) -> drive::Seat {
    let apps = row::items(me, "allowed_apps").iter().filter_map(Value::as_str).map(drive::text::name);
    drive::Seat { id: row::id(me).into(), company_id: row::owned(me, "company_id"), apps: apps.collect() }
}

/// The platform itself, for diagnostics and captures. It only reads, never from memory, and free of charge.
#[derive(Clone)]
pub struct Platform(Addr<McpMsg>);

impl Platform {
    /// The seat, as the platform described it at the start of the run.
    pub async fn me(&self) -> Result<Value> {
        self.0.call(McpMsg::Me).await
    }

    /// The tools, as the platform listed them at the start of the run.
    pub async fn catalog(&self) -> Result<Arc<Catalog>> {
        self.0.call(McpMsg::Catalog).await
    }

    /// A whole table. Files and the access log pass the leak guard.
    pub async fn rows(&self, entity: &str) -> Result<Vec<Value>> {
        self.0.call(|reply| McpMsg::Rows(entity.into(), reply)).await
    }

    /// Calls a read-only tool. Files and the access log pass the leak guard.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        self.0.call(|reply| McpMsg::Call(tool.into(), arguments.clone(), reply)).await
    }

    /// The id of a withheld file, among those listed in this run, whose title or description `fixture` repeats.
    pub async fn withheld_in(&self, fixture: &Value) -> Result<Option<String>> {
        self.0.call(|reply| McpMsg::WithheldIn(fixture.clone(), reply)).await
    }

    /// Reads the drive's overview, the office or the seat.
    pub async fn get(&self, path: &str) -> Result<Value> {
        if !OPEN_ROUTES.contains(&path) {
            let message = format!("{} is not a route that this client reads.", drive::text::label(path));
            return Err(Error::new(
                Code::BadArguments,
                message,
                format!("Use one of {}.", OPEN_ROUTES.join(", ")),
            ));
        }
        self.0.call(|reply| McpMsg::Get(path.into(), reply)).await
    }
}
