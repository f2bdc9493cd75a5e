//! The options that work before or after any subcommand.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TargetKind {
    /// Sample data, in memory
    Fake,
    /// AgentSwitch
    Live,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    /// Offline and free; picks skills by pattern
    Scripted,
    /// Anthropic's Messages API
    Anthropic,
    /// Any OpenAI-compatible server, Ollama and llama.cpp included
    Openai,
}

#[derive(Args, Clone, Debug, Default)]
pub struct Options {
    /// A folder or mounted share to work on
    #[arg(long, global = true, value_name = "DIR", help_heading = "Drive", conflicts_with_all = ["target", "fixture", "business"])]
    pub root: Option<PathBuf>,
    /// Another kind of drive [default: the root that `init` saved, else fake]
    #[arg(long, global = true, help_heading = "Drive")]
    pub target: Option<TargetKind>,
    /// Other sample data for the fake
    #[arg(long, global = true, value_name = "FILE", help_heading = "Drive")]
    pub fixture: Option<PathBuf>,
    /// The AgentSwitch profile [default: keystone]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Drive")]
    pub business: Option<String>,
    /// Confirm writing to AgentSwitch (also needs AS_ALLOW_WRITES=1)
    #[arg(long, global = true, help_heading = "Drive")]
    pub live_apply: bool,
    /// Allow plain HTTP to other machines
    #[arg(long, global = true, help_heading = "Drive")]
    pub allow_http: bool,

    /// The model that picks skills for `ask` [default: scripted]
    #[arg(long, global = true, help_heading = "Model and caps")]
    pub model: Option<ModelKind>,
    /// Play the model's turns from a JSON file
    #[arg(long, global = true, value_name = "FILE", help_heading = "Model and caps")]
    pub model_script: Option<PathBuf>,
    /// Most model turns in a run [default: 12]
    #[arg(long, global = true, value_name = "N", help_heading = "Model and caps")]
    pub max_turns: Option<u64>,
    /// Most platform calls in a run [default: 80 for `ask`, else what the job needs]
    #[arg(long, global = true, value_name = "N", help_heading = "Model and caps")]
    pub max_calls: Option<u64>,
    /// Most dollars spent on the model in a run [default: 0.50]
    #[arg(long, global = true, value_name = "USD", help_heading = "Model and caps")]
    pub max_usd: Option<f64>,

    /// Your settings file
    #[arg(long, global = true, value_name = "FILE", help_heading = "General")]
    pub config: Option<PathBuf>,
    /// Print one JSON object and nothing else
    #[arg(long, global = true, help_heading = "General")]
    pub json: bool,
}
