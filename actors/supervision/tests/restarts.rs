#![cfg(test)]

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use strum::VariantArray;
use supervision::{Code, KillPoint, MAX_RESTARTS, Manner, Once, Phase, Reply, Service, Supervisor};

#[derive(strum::IntoStaticStr)]
enum Msg {
    Write(u32, Reply<u64>),
    CountSinceStart(Reply<u64>),
    Crash(Reply<()>),
}

#[derive(Default)]
struct Probe {
    writes: Arc<AtomicU64>,
    once: Once<u32, u64>,
}

impl Service for Probe {
    type Msg = Msg;
    type State = AtomicU64;
    const IN_FLIGHT: usize = 4;
    const DEADLINE: Duration = Duration::from_secs(5);

    fn label(message: &Msg) -> &'static str {
        message.into()
    }

    async fn handle(self: &Arc<Self>, state: &AtomicU64, message: Msg) {
        match message {
            Msg::Write(key, reply) => {
                let writes = self.writes.clone();
                let work = async move {
                    tokio::time::sleep(Duration::from_secs(1)).await;
                    Ok(writes.fetch_add(1, Relaxed) + 1)
                };
                reply.send(self.once.run(key, work).await);
            }
            Msg::CountSinceStart(reply) => reply.send(Ok(state.fetch_add(1, Relaxed) + 1)),
            Msg::Crash(_reply) => std::panic::resume_unwind(Box::new("bug")),
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_keyed_write_happens_once_however_its_actor_dies() {
    for (&manner, &phase) in Manner::VARIANTS.iter().flat_map(|m| Phase::VARIANTS.iter().map(move |p| (m, p)))
    {
        let point = KillPoint { manner, actor: "probe".into(), nth: 1, phase };
        assert_eq!(point.to_string().parse(), Ok(point.clone()));
        let supervisor = Supervisor::start(vec![point.clone()]).await.unwrap();
        let probe = supervisor.spawn("probe", Probe::default());
        assert_eq!(probe.call(|reply| Msg::Write(7, reply)).await, Ok(1), "{point}");
        assert_eq!(probe.call(|reply| Msg::Write(8, reply)).await, Ok(2), "{point}");
        assert_eq!(supervisor.tally()["probe"].deaths, 1, "{point}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_restart_starts_from_fresh_state() {
    let supervisor = Supervisor::start(vec!["kill:probe@3:before".parse().unwrap()]).await.unwrap();
    let probe = supervisor.spawn("probe", Probe::default());
    for expected in [1, 2, 1, 2] {
        assert_eq!(probe.call(Msg::CountSinceStart).await, Ok(expected));
    }
}

#[tokio::test(start_paused = true)]
async fn restarts_are_bounded() {
    let supervisor = Supervisor::start(Vec::new()).await.unwrap();
    let probe = supervisor.spawn("probe", Probe::default());
    assert_eq!(probe.call(Msg::Crash).await.unwrap_err().code, Code::ActorDown);
    assert_eq!(probe.call(Msg::CountSinceStart).await, Ok(1), "one bad message does not end the actor");
    assert!(probe.call(Msg::Crash).await.is_err());
    assert!(probe.call(Msg::CountSinceStart).await.unwrap_err().message.contains("not restarted"));
    assert_eq!(supervisor.tally()["probe"].deaths, MAX_RESTARTS as u64 + 1);
}
