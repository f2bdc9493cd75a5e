//! The supervisor of one run. It restarts any child that ends, and never waits for a child's reply.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt};
use parking_lot::Mutex;
use ractor::{Actor, ActorCell, ActorId, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::sync::watch;
use tokio::time::Instant;
use tracing::Span;

use crate::addr::{Current, Generation};
use crate::service::Shell;
use crate::{Addr, Code, Error, KillPoint, Result, Service};

/// An actor that needs more restarts than this within a minute stays down, and calls to it fail.
pub const MAX_RESTARTS: usize = 8;
const RESTART_WINDOW: Duration = Duration::from_secs(60);

/// What one actor went through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub messages: u64,
    pub deaths: u64,
}

#[derive(Clone, Default)]
struct Counters {
    messages: Arc<AtomicU64>,
    deaths: Arc<AtomicU64>,
}

/// Dropping it stops every actor of the run.
pub struct Supervisor {
    root: ActorRef<Child>,
    kill_points: Vec<KillPoint>,
    counters: Mutex<BTreeMap<&'static str, Counters>>,
}

impl Supervisor {
    /// Restarts are reported under the span that is current here.
    pub async fn start(kill_points: Vec<KillPoint>) -> Result<Self> {
        let (root, _) = Actor::spawn(None, Root { run: Span::current() }, ()).await.map_err(|cause| {
            Error::new(Code::ActorDown, format!("The supervisor did not start: {cause}"), "Run it again.")
        })?;
        Ok(Self { root, kill_points, counters: Mutex::default() })
    }

    /// Starts an actor. `name` appears in spans and kill points only; ractor's registry is not used.
    pub fn spawn<S: Service>(&self, name: &'static str, service: S) -> Addr<S::Msg> {
        let counters = self.counters.lock().entry(name).or_default().clone();
        let kill_points: Arc<[_]> =
            self.kill_points.iter().filter(|point| point.actor == name).cloned().collect();
        let (generation, generations) = watch::channel(Some(0));
        let current = Current::<S::Msg>::default();
        let addr = Addr::new(name, S::DEADLINE, generations, current.clone());
        let service = Arc::new(service);
        let launch = move |parent| {
            let (service, received) = (service.clone(), counters.messages.clone());
            let shell = Shell { name, service, received, kill_points: kill_points.clone() };
            let current = current.clone();
            async move {
                let (actor, _) = Actor::spawn_linked(None, shell, (), parent).await.ok()?;
                Some(current.write().insert(actor).get_id())
            }
            .boxed()
        };
        let child = Child {
            name,
            launch: Box::new(launch),
            generation,
            deaths: counters.deaths,
            recent: VecDeque::new(),
        };
        // If the root is gone the child is dropped, which closes its address.
        let _ = self.root.cast(child);
        addr
    }

    pub fn tally(&self) -> BTreeMap<&'static str, Tally> {
        let read = |counter: &AtomicU64| counter.load(Ordering::Relaxed);
        let tally = |counters: &Counters| Tally {
            messages: read(&counters.messages),
            deaths: read(&counters.deaths),
        };
        self.counters.lock().iter().map(|(name, counters)| (*name, tally(counters))).collect()
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.root.stop(None);
    }
}

struct Child {
    name: &'static str,
    launch: Box<dyn Fn(ActorCell) -> BoxFuture<'static, Option<ActorId>> + Send + Sync>,
    generation: watch::Sender<Generation>,
    deaths: Arc<AtomicU64>,
    recent: VecDeque<Instant>,
}

impl Child {
    async fn start(self, parent: ActorCell, children: &mut HashMap<ActorId, Child>) {
        let allowed = self.recent.len() <= MAX_RESTARTS;
        let started = if allowed { (self.launch)(parent).await } else { None };
        self.generation.send_modify(|now| *now = started.and(now.map(|now| now + 1)));
        children.extend(started.map(|id| (id, self)));
    }
}

struct Root {
    run: Span,
}

impl Actor for Root {
    type Msg = Child;
    type State = HashMap<ActorId, Child>;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Child>, (): ()) -> Result<Self::State, ActorProcessingErr> {
        Ok(HashMap::new())
    }

    async fn handle(
        &self,
        myself: ActorRef<Child>,
        child: Child,
        children: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        child.start(myself.get_cell(), children).await;
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Child>,
        event: SupervisionEvent,
        children: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        // A killed actor hands over its state, which may be half updated: it is dropped here.
        let (ended, cause) = match event {
            SupervisionEvent::ActorTerminated(cell, ..) => (cell.get_id(), "killed"),
            SupervisionEvent::ActorFailed(cell, _) => (cell.get_id(), "panicked"),
            _ => return Ok(()),
        };
        let Some(mut child) = children.remove(&ended) else { return Ok(()) };
        let _span = tracing::info_span!(
            parent: &self.run,
            "restart",
            otel.name = %format_args!("restart {}", child.name),
            actor = child.name,
            cause,
        );
        child.deaths.fetch_add(1, Ordering::Relaxed);
        child.recent.retain(|at| at.elapsed() < RESTART_WINDOW);
        child.recent.push_back(Instant::now());
        child.start(myself.get_cell(), children).await;
        Ok(())
    }
}
