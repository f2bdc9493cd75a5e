//! BudgetActor: the caps on one run's turns, calls and dollars.
//!
//! Invariant: a charge counts once, and a restart refunds nothing. Each reservation holds what it has been
//! charged, and the total lives in the service, not in the actor's state. Held by `a_restart_neither_refunds_nor_charges_twice`.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use supervision::{Addr, Code, Error, Reply, Result, Service, Supervisor};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Caps {
    pub turns: u64,
    /// `None` lets a job make the calls that it needs.
    pub calls: Option<u64>,
    /// Calls through the guard, failed and refused ones included.
    pub tool_calls: Option<u64>,
    pub usd: f64,
}

impl Default for Caps {
    fn default() -> Self {
        Self { turns: 12, calls: Some(80), tool_calls: None, usd: 0.5 }
    }
}

/// One charge, or the sum of a run's charges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub turns: u64,
    #[serde(default)]
    pub tool_calls: u64,
    pub mcp_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub usd: f64,
}

impl Cost {
    pub fn calls(mcp_calls: u64) -> Self {
        Self { mcp_calls, ..Self::default() }
    }

    fn combine(self, other: Self, count: fn(u64, u64) -> u64, sign: f64) -> Self {
        Self {
            turns: count(self.turns, other.turns),
            tool_calls: count(self.tool_calls, other.tool_calls),
            mcp_calls: count(self.mcp_calls, other.mcp_calls),
            input_tokens: count(self.input_tokens, other.input_tokens),
            output_tokens: count(self.output_tokens, other.output_tokens),
            usd: (self.usd + sign * other.usd).max(0.0),
        }
    }

    fn plus(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add, 1.0)
    }

    fn minus(self, other: Self) -> Self {
        self.combine(other, u64::saturating_sub, -1.0)
    }
}

impl Caps {
    fn admit(&self, total: Cost) -> Result<()> {
        let stop = |code, cap: String, setting| {
            Err(Error::new(
                code,
                format!("Stopped by the cap of {cap}."),
                format!("To allow more, raise {setting}."),
            ))
        };
        match (self.calls, self.tool_calls) {
            _ if total.turns > self.turns => {
                stop(Code::MaxTurns, format!("{} model turns", self.turns), "--max-turns (AS_MAX_TURNS)")
            }
            (_, Some(calls)) if total.tool_calls > calls => {
                stop(Code::Budget, format!("{calls} tool calls"), "--max-tool-calls")
            }
            (Some(calls), _) if total.mcp_calls > calls => {
                stop(Code::Budget, format!("{calls} platform calls"), "--max-calls (AS_MAX_MCP_CALLS)")
            }
            _ if total.usd > self.usd => {
                stop(Code::Budget, format!("${}", self.usd), "--max-usd (AS_MAX_USD)")
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Reservation(Arc<Mutex<Cost>>);

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum BudgetMsg {
    Reserve(Reservation, Cost, Reply<()>),
    Settle(Reservation, Cost, Reply<()>),
    Spent(Reply<Cost>),
}

#[derive(Default)]
struct Ledger {
    total: Cost,
}

impl Ledger {
    fn total_with(&self, held: &Reservation, cost: Cost) -> Cost {
        self.total.minus(*held.0.lock()).plus(cost)
    }

    fn set(&mut self, held: &Reservation, cost: Cost) {
        self.total = self.total_with(held, cost);
        *held.0.lock() = cost;
    }
}

struct BudgetActor {
    caps: Caps,
    ledger: Mutex<Ledger>,
}

impl Service for BudgetActor {
    type Msg = BudgetMsg;
    type State = ();
    const IN_FLIGHT: usize = 1;
    const DEADLINE: Duration = Duration::from_secs(60);

    fn label(message: &BudgetMsg) -> &'static str {
        message.into()
    }

    fn is_routine(message: &BudgetMsg) -> bool {
        !matches!(message, BudgetMsg::Spent(_))
    }

    async fn handle(self: &Arc<Self>, (): &(), message: BudgetMsg) {
        let mut ledger = self.ledger.lock();
        match message {
            BudgetMsg::Reserve(held, cost, reply) => {
                reply.send(self.caps.admit(ledger.total_with(&held, cost)).map(|()| ledger.set(&held, cost)));
            }
            BudgetMsg::Settle(held, cost, reply) => {
                ledger.set(&held, cost);
                reply.send(self.caps.admit(ledger.total));
            }
            BudgetMsg::Spent(reply) => {
                reply.send(Ok(Cost { usd: (ledger.total.usd * 1e6).round() / 1e6, ..ledger.total }));
            }
        }
    }
}

#[derive(Clone)]
pub struct Budget(Addr<BudgetMsg>);

impl Budget {
    pub fn start(supervisor: &Supervisor, caps: Caps) -> Self {
        Self(supervisor.spawn("budget", BudgetActor { caps, ledger: Mutex::default() }))
    }

    /// Charges `cost` if it fits under every cap. The charge stands until it is settled at another amount.
    pub async fn reserve(&self, cost: Cost) -> Result<Reservation> {
        let held = Reservation::default();
        self.0.call(|reply| BudgetMsg::Reserve(held.clone(), cost, reply)).await.map(|()| held)
    }

    /// Replaces a reservation by what was really spent. That always counts; the error says a cap is passed.
    pub async fn settle(&self, held: Reservation, actual: Cost) -> Result<()> {
        self.0.call(|reply| BudgetMsg::Settle(held.clone(), actual, reply)).await
    }

    pub async fn spent(&self) -> Result<Cost> {
        self.0.call(BudgetMsg::Spent).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_restart_neither_refunds_nor_charges_twice() {
        let kills = ["kill:budget@1:during", "panic:budget@3:after"].map(|point| point.parse().unwrap());
        let supervisor = Supervisor::start(kills.into()).await.unwrap();
        let budget = Budget::start(&supervisor, Caps { calls: Some(5), ..Caps::default() });
        let held = budget.reserve(Cost::calls(3)).await.unwrap();
        budget.reserve(Cost::calls(2)).await.unwrap();
        assert_eq!(budget.reserve(Cost::calls(1)).await.unwrap_err().code, Code::Budget);
        budget.settle(held, Cost::calls(1)).await.unwrap();
        assert_eq!(budget.spent().await, Ok(Cost::calls(3)));
    }

    #[tokio::test]
    async fn spend_past_the_estimate_counts_and_stops_the_run() {
        let supervisor = Supervisor::start(Vec::new()).await.unwrap();
        let budget = Budget::start(&supervisor, Caps::default());
        let held = budget.reserve(Cost { usd: 0.1, ..Cost::default() }).await.unwrap();
        assert!(budget.settle(held, Cost { usd: 0.6, ..Cost::default() }).await.is_err());
        assert_eq!(budget.spent().await.unwrap().usd, 0.6);
    }
}
