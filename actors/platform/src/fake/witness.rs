//! What a harness that runs several clients in turn needs of the fake: a record of what arrived, a second
//! seat's edits, and late writes that outlive the client which sent them.

use std::sync::Arc;
use std::time::Duration;

use drive::FileId;
use serde_json::Value;

use super::database::State;
use super::schedule::Schedule;
use super::table::{FILES, fields};
use super::writes::FOREIGN_USER;
use super::{Database, Fault, Mishap};

/// A valid tool call, as it reached the platform.
#[derive(Clone, Debug)]
pub struct Arrival {
    /// The JSON-RPC id, which a resend repeats. `None` marks the moment when a late write lands.
    pub request: Option<String>,
    pub tool: String,
    pub args: Value,
    /// For a write to a file, its row just before. Otherwise null.
    pub row: Value,
    pub mishap: Option<Mishap>,
}

pub(super) struct LateWrite {
    pub delay: Duration,
    pub tool: String,
    pub args: Value,
}

impl Database {
    /// What has arrived since the last call of this. Nothing is kept until the first.
    pub fn arrivals(&self) -> Vec<Arrival> {
        self.0.lock().arrivals.replace(Vec::new()).unwrap_or_default()
    }

    /// Replaces the one-shot faults that have yet to fire.
    pub fn expect_faults(&self, faults: Vec<Fault>) {
        self.0.lock().faults = Schedule::new(faults);
    }

    pub fn file_field(&self, file: &FileId, field: &str) -> Value {
        self.0.lock().file_field(file, field)
    }

    /// Changes a file as another seat would, outside the write log.
    pub fn edit_as_other(&self, file: &FileId, changes: Value) {
        self.0.lock().edit_file(file, fields(changes), FOREIGN_USER);
    }

    /// Starts the wait of each write in flight again, for when the runtime that timed it is gone.
    pub fn resume_late_writes(self: &Arc<Self>) {
        let state = self.0.lock();
        (0..state.late.len()).for_each(|index| self.time_late_write(&state, index));
    }

    pub fn land_late_writes(&self) {
        let mut state = self.0.lock();
        (0..state.late.len()).for_each(|index| state.land(index));
    }

    pub(super) fn write_late(self: &Arc<Self>, state: &mut State, write: LateWrite) {
        state.late.push(Some(write));
        self.time_late_write(state, state.late.len() - 1);
    }

    fn time_late_write(self: &Arc<Self>, state: &State, index: usize) {
        let Some(Some(write)) = state.late.get(index) else { return };
        let (database, delay) = (self.clone(), tokio::time::sleep(write.delay));
        tokio::spawn(async move {
            delay.await;
            database.0.lock().land(index);
        });
    }
}

impl State {
    pub fn witness(&mut self, request: Option<&Value>, tool: &str, args: &Value, mishap: Option<Mishap>) {
        let Some(arrivals) = &mut self.arrivals else { return };
        let file = args["id"].as_str().filter(|_| super::catalogue::writes(tool));
        let row = file.and_then(|id| self.data.tables.get(FILES, id)).map(|row| row.value.clone());
        arrivals.push(Arrival {
            request: request.map(Value::to_string),
            tool: tool.into(),
            args: args.clone(),
            row: row.unwrap_or_default(),
            mishap,
        });
    }

    fn land(&mut self, index: usize) {
        if let Some(LateWrite { tool, args, .. }) = self.late.get_mut(index).and_then(Option::take) {
            self.witness(None, &tool, &args, None);
            // The caller is gone, so a refusal has nobody to reach.
            let _ = self.call(&tool, &args);
        }
    }
}
