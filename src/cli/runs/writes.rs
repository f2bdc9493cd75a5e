//! A run's writes, from the intents and outcomes in its log.
//!
//! Invariant: an intent is logged before its write starts, so one without an outcome may have landed, and
//! nothing without an intent did.

use serde::Serialize;
use serde_json::Value;

use super::log::{items, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Landed,
    /// It may have landed.
    Unknown,
    NotWritten,
}

impl Outcome {
    fn read(logged: &Value) -> Self {
        let is = |name| logged.get(name).is_some();
        match () {
            () if is("landed") => Self::Landed,
            () if is("skipped") || is("refused") => Self::NotWritten,
            () => Self::Unknown,
        }
    }

    pub fn counts(self) -> bool {
        self != Self::NotWritten
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Write {
    /// `effect`, and for most also `file`, `name` and `to`.
    #[serde(flatten)]
    pub effect: Value,
    pub outcome: Outcome,
    /// The index of the event that announced it.
    #[serde(skip)]
    pub intent: usize,
}

impl Write {
    /// As in "move a.pdf to Drawings".
    pub fn action(&self) -> String {
        let [effect, name, to] = ["effect", "name", "to"].map(|key| words(&self.effect[key]));
        match effect.as_str() {
            "move" => format!("move {name} to {to}"),
            _ => format!("{} {name}", effect.replace('_', " ")).trim_end().into(),
        }
    }

    pub fn story(&self) -> String {
        let outcome = match self.outcome {
            Outcome::Landed => "done",
            Outcome::Unknown => "may have been done",
            Outcome::NotWritten => "not done",
        };
        format!("{}: {outcome}", self.action())
    }
}

pub fn of(events: &[Value]) -> Vec<Write> {
    // A run writes under one lock, so an outcome belongs to the intent before it.
    let (mut writes, mut open) = (Vec::<Write>::new(), 0);
    for (intent, event) in events.iter().enumerate() {
        match event["kind"].as_str() {
            Some("write_intent" | "finish_intent") => {
                open = writes.len();
                let effects = items(&event["effects"]).iter().filter(|effect| effect.is_object()).cloned();
                writes.extend(effects.map(|effect| Write { effect, outcome: Outcome::Unknown, intent }));
            }
            Some("write_outcome" | "finish_outcome") => {
                for (write, logged) in writes.iter_mut().skip(open).zip(items(&event["outcomes"])) {
                    write.outcome = Outcome::read(logged);
                }
            }
            _ => {}
        }
    }
    writes
}
