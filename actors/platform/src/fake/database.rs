//! Everything that outlives the actor. A request is worked out under one lock, with no wait inside it, so a
//! kill finds it either done and remembered or not begun.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use drive::PartyId;
use parking_lot::Mutex;
use serde_json::{Value, json};
use supervision::Result;
use uuid::Uuid;

use super::catalogue::CREATE_ESCALATION;
use super::schedule::{self, Schedule};
use super::table::{FILES, fields};
use super::witness::{Arrival, LateWrite};
use super::{Fault, Fixture, Write, rest};
use crate::wire::{Request, Response};

/// What the caller gets for a request.
#[derive(Clone)]
pub(super) enum Answer {
    Now(Response),
    After(Duration, Response),
    Broken,
    Never,
}

pub struct Database(pub(super) Mutex<State>);

pub(super) struct State {
    pub data: Fixture,
    pub faults: Schedule,
    pub assignees: Vec<PartyId>,
    pub tokens: HashSet<String>,
    pub password: Option<String>,
    pub write_log: Vec<Write>,
    pub last_stamp: jiff::Timestamp,
    pub arrivals: Option<Vec<Arrival>>,
    /// `None` once it has landed.
    pub late: Vec<Option<LateWrite>>,
    latency: Duration,
    answered: HashMap<Uuid, Answer>,
}

impl Database {
    pub fn new(fixture: Fixture, faults: Vec<Fault>) -> Result<Arc<Self>> {
        faults.iter().try_for_each(|fault| schedule::check(fault, &fixture))?;
        let mut state = State {
            data: fixture,
            faults: Schedule::new(Vec::new()),
            assignees: Vec::new(),
            tokens: HashSet::new(),
            password: None,
            write_log: Vec::new(),
            last_stamp: jiff::Timestamp::UNIX_EPOCH,
            arrivals: None,
            late: Vec::new(),
            latency: Duration::ZERO,
            answered: HashMap::new(),
        };
        let one_shots = faults.into_iter().filter_map(|fault| state.start_with(fault)).collect();
        state.faults = Schedule::new(one_shots);
        Ok(Arc::new(Self(Mutex::new(state))))
    }

    /// Newest first. An unknown table has none.
    pub fn rows(&self, table: &str) -> Vec<Value> {
        self.0.lock().data.tables.values(table)
    }

    /// What clients wrote, oldest first. The edits that faults make are not in it.
    pub fn write_log(&self) -> Vec<Write> {
        self.0.lock().write_log.clone()
    }

    /// The reply of `/api/auth/me`.
    pub fn me(&self) -> Value {
        Value::clone(&self.0.lock().data.me)
    }

    /// One-shot faults count and fire only while armed, as they are at first.
    pub fn arm(&self, armed: bool) {
        self.0.lock().faults.armed = armed;
    }

    /// How many one-shot faults have not fired.
    pub fn idle_faults(&self) -> usize {
        self.0.lock().faults.waiting()
    }

    /// Until this is called, any login passes.
    pub fn require_password(&self, password: &str) {
        self.0.lock().password = Some(password.into());
    }

    /// Delays every reply.
    pub fn set_latency(&self, latency: Duration) {
        self.0.lock().latency = latency;
    }

    /// A token that is valid without a login.
    pub fn issue_token(&self) -> String {
        self.0.lock().issue_token()
    }

    /// The answer, and the latency to add to it.
    pub(super) fn exchange(self: &Arc<Self>, id: Uuid, request: &Request) -> (Answer, Duration) {
        let mut state = self.0.lock();
        if let Some(answer) = state.answered.get(&id) {
            return (answer.clone(), state.latency);
        }
        let effects = |state: &State| (state.write_log.len(), state.faults.waiting());
        let before = effects(&state);
        let answer = rest::route(self, &mut state, request);
        // A plain read can be worked out again, and keeping it would keep every page ever listed.
        if effects(&state) != before {
            state.answered.insert(id, answer.clone());
        }
        (answer, state.latency)
    }
}

impl State {
    pub fn issue_token(&mut self) -> String {
        let token = format!("fake-token-{}", Uuid::new_v4().simple());
        self.tokens.insert(token.clone());
        token
    }

    /// Applies a fault that holds from the start, and hands any other back.
    fn start_with(&mut self, fault: Fault) -> Option<Fault> {
        let edits = match fault {
            Fault::DriftUpdatedAt(file) => vec![(file, json!({"updated_at": self.stamp()}))],
            Fault::PlantedDescription(file, text) => vec![(file, json!({"description": text}))],
            Fault::SwapArchived(one, other) => {
                let flag = |file| json!({"is_archived": self.file_field(file, "is_archived")});
                vec![(one.clone(), flag(&other)), (other.clone(), flag(&one))]
            }
            Fault::MissingTool(tool) => {
                self.data.tools.remove(&tool);
                Vec::new()
            }
            Fault::RaiseOnly(parties) => {
                self.data.tools.remove(CREATE_ESCALATION);
                self.assignees.extend(parties);
                Vec::new()
            }
            one_shot => return Some(one_shot),
        };
        for (file, changes) in edits {
            self.data.tables.update(FILES, file.as_str(), fields(changes));
        }
        None
    }
}
