#![cfg(test)]
//! The models, through ModelActor with a real budget and log.

#[path = "models/hosted.rs"]
mod hosted;
#[path = "models/offline.rs"]
mod offline;

use std::sync::Arc;

use agent::model::{Conversation, Model, Provider, ToolResult, Turn};
use budget::{Budget, Caps};
use drive::ToolSpec;
use serde_json::json;
use store::Store;
use supervision::{Result, Supervisor};
use tempfile::TempDir;
use trace::{Secrets, Trace};

struct Rig {
    model: Model,
    budget: Budget,
    home: TempDir,
    _supervisor: Supervisor,
}

impl Rig {
    async fn new(provider: Provider) -> Self {
        Self::with(provider, Caps { turns: u64::MAX, ..Caps::default() }, &[]).await
    }

    async fn with(provider: Provider, caps: Caps, kills: &[&str]) -> Self {
        let supervisor =
            Supervisor::start(kills.iter().map(|kill| kill.parse().unwrap()).collect()).await.unwrap();
        let home = tempfile::tempdir().unwrap();
        let (store, log) = (Store::at(home.path()), home.path().join("log"));
        let trace = Trace::start(&supervisor, &store, &Secrets::default(), ("r", &log), ("start", json!({})))
            .unwrap();
        let budget = Budget::start(&supervisor, caps);
        let model = Model::start(&supervisor, provider, &budget, &trace).unwrap();
        Self { model, budget, home, _supervisor: supervisor }
    }

    /// The turn after `earlier`. Of each earlier turn's calls, all but the first failed.
    async fn turn(&self, question: &str, earlier: &[&Turn]) -> Result<Turn> {
        let results = |turn: &Turn| {
            let result =
                |at| ToolResult { content: json!({"answer_text": at}).to_string(), is_error: at > 0 };
            (0..turn.calls.len()).map(result).collect()
        };
        let history = earlier.iter().map(|&turn| (turn.clone(), results(turn))).collect();
        self.model
            .turn(
                format!("{} {question}", earlier.len()),
                Arc::new(Conversation { history, ..opening(question) }),
            )
            .await
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.home.path().join("log")).unwrap()
    }
}

fn opening(question: &str) -> Conversation {
    let tool = ToolSpec {
        name: "find".into(),
        description: "Finds.".into(),
        input_schema: json!({"type": "object"}),
    };
    Conversation {
        system: "Be brief.".into(),
        tools: vec![tool],
        question: question.into(),
        history: Vec::new(),
    }
}
