//! TraceSink, the only writer of a run's log.
//!
//! Invariant: an acknowledged event is in the log exactly once, and after one failed write every later event
//! fails too, so a run cannot carry on unrecorded. Held by `a_restart_neither_drops_nor_repeats_an_event`.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use store::{Lock, Log, Store, storage_error};
use supervision::{Addr, Error, Reply, Result, Service, Supervisor};
use uuid::Uuid;

use crate::Secrets;
use crate::seal::{Head, Key};

/// The version of the log and of its head.
pub const FORMAT: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Durability {
    Written,
    /// Synced, with the head saved.
    Checkpoint,
    /// The last line.
    Closed,
}

/// Every delivery of a message shares it.
struct Line {
    kind: &'static str,
    fields: String,
    durability: Durability,
    /// Of the lines with one key, only the first is written.
    key: Option<Uuid>,
    is_taken: AtomicBool,
}

struct TraceMsg(Arc<Line>, Reply<()>);

/// The members of `fields`, masked, each after a comma.
fn members(secrets: &Secrets, fields: &impl Serialize) -> io::Result<String> {
    let (mut json, redacted) = secrets.masked_json(fields)?;
    if !json.starts_with('{') {
        return Err(io::Error::other("an event is not an object"));
    }
    json.pop();
    json.replace_range(..1, if json.len() > 1 { "," } else { "" });
    json.extend((redacted > 0).then(|| format!(",\"_redacted\":{redacted}")));
    Ok(json)
}

struct Chain {
    log: Box<dyn Log>,
    heads: Box<dyn Log>,
    head: Head,
    head_synced: bool,
    seen: HashSet<Uuid>,
    broken: Option<Error>,
}

struct TraceSink {
    path: PathBuf,
    key: Key,
    chain: Mutex<Chain>,
    _live: Option<Lock>,
}

impl TraceSink {
    fn append(&self, chain: &mut Chain, kind: &str, fields: &str, durability: Durability) -> io::Result<()> {
        let opening = format!(r#"{{"t":"{:.3}","kind":"{kind}""#, jiff::Timestamp::now());
        let line = chain.head.extend(&self.key, [&opening, fields]);
        chain.log.write(line.as_bytes())?;
        chain.head.closed = durability == Durability::Closed;
        if durability != Durability::Written {
            chain.log.sync()?;
            chain.head.save(&mut *chain.heads)?;
        }
        // A head that a power cut loses leaves an earlier one, which proves less but nothing false.
        if durability == Durability::Checkpoint && !chain.head_synced {
            chain.heads.sync()?;
            chain.head_synced = true;
        }
        Ok(())
    }
}

impl Service for TraceSink {
    type Msg = TraceMsg;
    type State = ();
    const IN_FLIGHT: usize = 1;
    const DEADLINE: Duration = Duration::from_secs(120);

    fn label(TraceMsg(line, _): &TraceMsg) -> &'static str {
        line.kind
    }

    fn is_routine(TraceMsg(line, _): &TraceMsg) -> bool {
        line.durability == Durability::Written
    }

    async fn handle(self: &Arc<Self>, (): &(), TraceMsg(line, reply): TraceMsg) {
        let mut chain = self.chain.lock();
        let is_new = !line.is_taken.swap(true, Relaxed) && line.key.is_none_or(|key| chain.seen.insert(key));
        // Reads that a stopped run left in flight may still report; the log ends at its last line.
        if chain.broken.is_none() && !chain.head.closed && is_new {
            let written = self.append(&mut chain, line.kind, &line.fields, line.durability);
            chain.broken =
                written.err().map(|cause| storage_error("write the run's log", &self.path, &cause));
        }
        reply.send(chain.broken.clone().map_or(Ok(()), Err));
    }
}

/// A run's log. `fields` is always a JSON object without the keys `t`, `kind` and `seal`.
#[derive(Clone)]
pub struct Trace {
    sink: Addr<TraceMsg>,
    secrets: Secrets,
    path: Arc<Path>,
    /// Keeps the keys of one run apart from those of another in the same log.
    namespace: Uuid,
    key_damage: Option<Error>,
}

impl Trace {
    /// Opens the log at `path`, whose first line is `kind` with `fields`, the format and the run id.
    pub fn start(
        supervisor: &Supervisor,
        store: &Store,
        secrets: &Secrets,
        (run, path): (&str, &Path),
        (kind, mut fields): (&'static str, Value),
    ) -> Result<Self> {
        let (key, key_damage) = Key::for_run(store)?;
        let failed = |cause| storage_error("write the run's log", path, &cause);
        let mut heads = store.disk.append(&Head::path(store, run)).map_err(failed)?;
        let _live = store.disk.try_lock(&Head::live_path(store, run)).ok().flatten();
        let head = Head { format: FORMAT, lines: 0, seal: run.into(), closed: false };
        // The head is durable before the log exists, or a power cut would leave a log that looks tampered with.
        head.save(&mut *heads).and_then(|()| heads.sync()).map_err(failed)?;
        let log = store.disk.append(path).map_err(failed)?;
        let sink = TraceSink {
            path: path.into(),
            key,
            _live,
            chain: Mutex::new(Chain {
                log,
                heads,
                head,
                head_synced: false,
                seen: HashSet::new(),
                broken: None,
            }),
        };
        if let Some(fields) = fields.as_object_mut() {
            fields.extend([("format".into(), json!(FORMAT)), ("run".into(), json!(run))]);
        }
        let fields = members(secrets, &fields).map_err(failed)?;
        sink.append(&mut sink.chain.lock(), kind, &fields, Durability::Written).map_err(failed)?;
        Ok(Self {
            sink: supervisor.spawn("trace", sink),
            secrets: secrets.clone(),
            path: path.into(),
            namespace: Uuid::new_v4(),
            key_damage,
        })
    }

    /// The same log, for one more run to write to.
    pub fn shared(&self) -> Self {
        Self { namespace: Uuid::new_v4(), ..self.clone() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Why this log is sealed with the spare key, if it is.
    pub fn key_damage(&self) -> Option<&Error> {
        self.key_damage.as_ref()
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    pub async fn event(&self, kind: &'static str, fields: impl Serialize) -> Result<()> {
        self.send(None, kind, fields, Durability::Written).await
    }

    /// For work that is redone after a restart: of the events with one `kind` and `key`, the first is kept.
    pub async fn event_once(&self, key: &str, kind: &'static str, fields: Value) -> Result<()> {
        let id = Uuid::new_v5(&self.namespace, format!("{kind} {key}").as_bytes());
        self.send(Some(id), kind, fields, Durability::Written).await
    }

    /// Returns once this event and all before it would survive a power cut.
    pub async fn checkpoint(&self, kind: &'static str, fields: Value) -> Result<()> {
        self.send(None, kind, fields, Durability::Checkpoint).await
    }

    /// Writes the last line.
    pub async fn close(&self, kind: &'static str, fields: Value) -> Result<()> {
        self.send(None, kind, fields, Durability::Closed).await
    }

    async fn send(
        &self,
        key: Option<Uuid>,
        kind: &'static str,
        fields: impl Serialize,
        durability: Durability,
    ) -> Result<()> {
        let failed = |cause| storage_error("write the run's log", &self.path, &cause);
        let fields = members(&self.secrets, &fields).map_err(failed)?;
        let line = Arc::new(Line { kind, fields, durability, key, is_taken: false.into() });
        self.sink.call(|reply| TraceMsg(line.clone(), reply)).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_log_that_outlives_a_power_cut_verifies() {
        let (supervisor, path) = (Supervisor::start(Vec::new()).await.unwrap(), Path::new("/runs/r.jsonl"));
        for seed in 0..40 {
            let disk = store::MemoryDisk::default();
            let store = Store { disk: Arc::new(disk.clone()), root: "/".into() };
            Trace::start(&supervisor, &store, &Secrets::default(), ("r", path), ("first", json!({})))
                .unwrap();
            disk.power_cut(seed);
            if store.disk.read(path).is_ok() {
                assert!(!crate::verify(&store, path, Some("r")).unwrap().closed);
            }
        }
    }

    #[tokio::test]
    async fn a_restart_neither_drops_nor_repeats_an_event() {
        let home = tempfile::tempdir().unwrap();
        let (store, path, secrets) =
            (Store::at(home.path()), home.path().join("r.jsonl"), Secrets::default());
        secrets.register("hunter22");
        let kills = ["kill:trace@1:during", "kill:trace@3:before"].map(|point| point.parse().unwrap());
        let supervisor = Supervisor::start(kills.into()).await.unwrap();
        let trace = Trace::start(&supervisor, &store, &secrets, ("r", &path), ("first", json!({}))).unwrap();
        trace.event("second", json!({"said": "hunter22"})).await.unwrap();
        trace.close("last", json!({})).await.unwrap();

        assert!(!std::fs::read_to_string(&path).unwrap().contains("hunter22"));
        let log = crate::verify(&store, &path, Some("r")).unwrap();
        assert_eq!(
            Vec::from_iter(log.events.iter().map(|event| &event["kind"])),
            ["first", "second", "last"]
        );
        assert!(log.closed);
    }
}
