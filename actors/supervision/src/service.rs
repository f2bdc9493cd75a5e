//! The one ractor actor type. Every actor of the product is this shell around a [`Service`].

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::FutureExt;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::task::JoinSet;
use tracing::{Instrument, Span};

use crate::addr::Envelope;
use crate::{KillPoint, Manner, Phase};

/// An actor's behaviour. `self` survives a restart; `State` and every running handler do not.
pub trait Service: Send + Sync + 'static {
    /// `&'static str` names the message in spans: derive `strum::IntoStaticStr`.
    type Msg: Send + 'static;
    type State: Default + Send + Sync + 'static;

    /// How many handlers may run at once. At 1, messages are handled strictly in order.
    const IN_FLIGHT: usize;
    /// How long a caller waits, restarts included.
    const DEADLINE: Duration;

    fn label(message: &Self::Msg) -> &'static str;

    /// Bookkeeping that would drown a trace. It gets a span only if the actor is killed on it.
    fn is_routine(_: &Self::Msg) -> bool {
        false
    }

    /// Must answer the message's [`Reply`](crate::Reply) on every path.
    fn handle(self: &Arc<Self>, state: &Self::State, message: Self::Msg) -> impl Future<Output = ()> + Send;
}

pub(crate) struct Shell<S> {
    pub name: &'static str,
    pub service: Arc<S>,
    pub received: Arc<AtomicU64>,
    pub kill_points: Arc<[KillPoint]>,
}

pub(crate) struct Running<S: Service> {
    state: Arc<S::State>,
    /// Dropped with the actor, which cancels the handlers in it.
    handlers: JoinSet<()>,
}

/// Marks the span of a handler that dies with its actor, wherever it is cut off.
struct Unfinished(Span);

impl Unfinished {
    fn finish(mut self) {
        self.0 = Span::none();
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        self.0.record("otel.status_code", "error").record("error.type", "actor_killed");
    }
}

impl<S: Service> Actor for Shell<S> {
    type Msg = Envelope<S::Msg>;
    type State = Running<S>;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Self::Msg>, (): ()) -> Result<Running<S>, ActorProcessingErr> {
        Ok(Running { state: Arc::default(), handlers: JoinSet::new() })
    }

    async fn handle(
        &self,
        myself: ActorRef<Self::Msg>,
        Envelope { message, caller }: Self::Msg,
        running: &mut Running<S>,
    ) -> Result<(), ActorProcessingErr> {
        let nth = self.received.fetch_add(1, Ordering::Relaxed) + 1;
        let kill_point = self.kill_points.iter().find(|point| point.nth == nth);
        // A message from outside any run would be a trace of its own.
        let span = if caller.span.is_disabled() || (S::is_routine(&message) && kill_point.is_none()) {
            Span::none()
        } else {
            tracing::info_span!(
                parent: &caller.span,
                "message",
                otel.name = %format_args!("{} {}", self.name, S::label(&message)),
                otel.status_code = tracing::field::Empty,
                error.type = tracing::field::Empty,
                actor = self.name,
            )
        };
        let unfinished = Unfinished(span.clone());
        let (service, state) = (self.service.clone(), running.state.clone());
        let mut work = Box::pin(async move { service.handle(&state, message).await }.instrument(span));

        if let Some(point) = kill_point {
            match point.phase {
                Phase::Before => {}
                Phase::During => {
                    caller.severed.store(true, Ordering::Relaxed);
                    let _ = futures::poll!(&mut work);
                }
                Phase::After => work.await,
            }
            match point.manner {
                Manner::Kill => myself.kill(),
                Manner::Panic => std::panic::resume_unwind(Box::new("kill point")),
            }
            std::future::pending().await
        } else if S::IN_FLIGHT == 1 {
            work.await;
            unfinished.finish();
        } else {
            while running.handlers.try_join_next().is_some() {}
            if running.handlers.len() >= S::IN_FLIGHT {
                running.handlers.join_next().await;
            }
            running.handlers.spawn(async move {
                // A panic may have left the shared state half updated, so the whole actor restarts.
                match AssertUnwindSafe(work).catch_unwind().await {
                    Ok(()) => unfinished.finish(),
                    Err(_) => myself.kill(),
                }
            });
        }
        Ok(())
    }
}
