//! A typed address that outlives the actor behind it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ractor::ActorRef;
use tokio::sync::{oneshot, watch};
use tracing::Span;

use crate::{Code, Error, Result};

/// A message that is still unanswered after this many deliveries is taken to be what kills the actor.
const DELIVERIES: usize = 5;

/// Where a handler sends its answer. Expected failures travel here; they never end the actor.
pub struct Reply<T> {
    port: oneshot::Sender<Result<T>>,
    severed: Arc<AtomicBool>,
}

impl<T: Send + 'static> Reply<T> {
    pub fn send(self, result: Result<T>) {
        if !self.severed.load(Ordering::Relaxed) {
            // A caller that gave up or was killed has no use for the answer.
            let _ = self.port.send(result);
        }
    }

    /// Sends what a read finds. It is dropped where it stands once its caller has stopped waiting.
    pub async fn read(mut self, read: impl Future<Output = Result<T>>) {
        tokio::select! {
            biased;
            result = read => self.send(result),
            () = self.port.closed() => {}
        }
    }
}

/// What travels with every message.
pub(crate) struct Caller {
    pub span: Span,
    /// Set by a kill point, so that work is done and its reply is lost.
    pub severed: Arc<AtomicBool>,
}

pub(crate) struct Envelope<M> {
    pub message: M,
    pub caller: Caller,
}

/// How many times the actor has been started, or `None` once it is gone for good.
pub(crate) type Generation = Option<u64>;
pub(crate) type Current<M> = Arc<parking_lot::RwLock<Option<ActorRef<Envelope<M>>>>>;

pub struct Addr<M> {
    name: &'static str,
    deadline: Duration,
    generation: watch::Receiver<Generation>,
    post: Arc<dyn Fn(M, Caller) + Send + Sync>,
}

impl<M> Clone for Addr<M> {
    fn clone(&self) -> Self {
        Self { generation: self.generation.clone(), post: self.post.clone(), ..*self }
    }
}

impl<M: Send + 'static> Addr<M> {
    pub(crate) fn new(
        name: &'static str,
        deadline: Duration,
        generation: watch::Receiver<Generation>,
        current: Current<M>,
    ) -> Self {
        let post = move |message, caller| {
            if let Some(actor) = &*current.read() {
                // A refused message drops its reply port, which the caller reads as silence.
                let _ = actor.cast(Envelope { message, caller });
            }
        };
        Self { name, deadline, generation, post: Arc::new(post) }
    }

    /// An address of the same actor that can send only the messages that `wrap` makes.
    pub fn narrow<N: 'static>(&self, wrap: fn(N) -> M) -> Addr<N> {
        let post = self.post.clone();
        Addr {
            name: self.name,
            deadline: self.deadline,
            generation: self.generation.clone(),
            post: Arc::new(move |message, caller| post(wrap(message), caller)),
        }
    }

    /// Sends a message and waits for its reply, sending it again whenever the actor dies first.
    pub async fn call<T: Send + 'static>(&self, message: impl Fn(Reply<T>) -> M) -> Result<T> {
        let answer = tokio::time::timeout(self.deadline, self.deliver(message)).await;
        answer.unwrap_or_else(|_| Err(self.down(&format!("gave no answer in {} s", self.deadline.as_secs()))))
    }

    async fn deliver<T: Send + 'static>(&self, message: impl Fn(Reply<T>) -> M) -> Result<T> {
        let mut generations = self.generation.clone();
        let mut tried = 0;
        for _ in 0..DELIVERIES {
            let next = generations.wait_for(|now| now.is_none_or(|now| now > tried)).await.map(|now| *now);
            tried =
                next.ok().flatten().ok_or_else(|| self.down("stopped too often and was not restarted"))?;
            let (port, answer) = oneshot::channel();
            let severed = Arc::<AtomicBool>::default();
            let reply = Reply { port, severed: severed.clone() };
            (self.post)(message(reply), Caller { span: Span::current(), severed });
            if let Ok(result) = answer.await {
                return result;
            }
        }
        Err(self.down(&format!("stopped {DELIVERIES} times on one message")))
    }

    fn down(&self, what: &str) -> Error {
        Error::new(
            Code::ActorDown,
            format!("The {} actor {what}.", self.name),
            "Run the command again: the journal keeps any write from being made twice.",
        )
    }
}
