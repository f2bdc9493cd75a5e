//! Which model a run talks to.

use std::fmt;
use std::time::Duration;

use url::Url;

use super::Script;

pub const OPENAI_HOST: &str = "api.openai.com";

#[derive(Clone, Debug)]
pub enum Provider {
    /// Offline: picks skills by the words of the question.
    Scripted,
    /// Plays given turns, whatever the question.
    Script(Script),
    Anthropic(Endpoint),
    /// Any server with OpenAI's chat completions, Ollama and llama.cpp among them.
    OpenAi(Endpoint),
}

#[derive(Clone)]
pub struct Endpoint {
    pub base_url: Url,
    pub key: Option<String>,
    pub model: String,
    pub usd_per_mtok_in: f64,
    pub usd_per_mtok_out: f64,
    /// For one turn, all attempts together.
    pub timeout: Duration,
}

/// Leaves out the key, and the URL, which can hold a password.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("model", &self.model).finish_non_exhaustive()
    }
}

impl Provider {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Scripted => "scripted",
            Self::Script(_) => "script",
            Self::Anthropic(_) => "anthropic",
            Self::OpenAi(_) => "openai",
        }
    }

    pub fn model_name(&self) -> &str {
        self.endpoint().map_or(self.kind(), |endpoint| &endpoint.model)
    }

    /// Whether a turn's text is a model's own, and so needs checking against what the tools returned.
    pub fn writes_prose(&self) -> bool {
        !matches!(self, Self::Scripted)
    }

    pub(super) fn endpoint(&self) -> Option<&Endpoint> {
        match self {
            Self::Scripted | Self::Script(_) => None,
            Self::Anthropic(endpoint) | Self::OpenAi(endpoint) => Some(endpoint),
        }
    }
}
