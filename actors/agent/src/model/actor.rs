//! ModelActor: reserves a turn, asks the model, settles and logs.
//!
//! Invariant: one key is paid for once and always gives the same turn, so a loop that restarts can replay.
//! Held by `a_turn_is_paid_for_once_however_the_actor_dies`.

use std::sync::Arc;
use std::time::Duration;

use budget::{Budget, Cost};
use events::{Event, ModelTurn, Said};
use serde_json::json;
use supervision::{Addr, Once, Reply, Result, Service, Supervisor};
use trace::Trace;
use tracing::field::Empty;
use tracing::{Instrument, Span};

use super::answer::{Answer, Usage};
use super::hosted::{Failure, Hosted, LONGEST_TIMEOUT};
use super::{Conversation, Provider, Script, Turn, scripted};
use crate::span::signed;

const TOKENS_PER_MTOK: f64 = 1e6;

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum ModelMsg {
    Turn(String, Arc<Conversation>, Reply<Turn>),
}

enum Backend {
    Scripted,
    Script(Script),
    Hosted(Box<Hosted>),
}

struct ModelActor {
    provider: Provider,
    backend: Backend,
    budget: Budget,
    trace: Trace,
    turns: Once<String, Turn>,
}

impl ModelActor {
    async fn take_turn(self: Arc<Self>, conversation: Arc<Conversation>) -> Result<Turn> {
        let span = self.chat_span();
        let turn = self.pay_and_ask(&conversation).instrument(span.clone()).await;
        if let Err(error) = &turn {
            span.record("otel.status_code", "error").record("error.type", error.code.to_string());
        }
        turn
    }

    async fn pay_and_ask(&self, conversation: &Conversation) -> Result<Turn> {
        let estimate = match &self.backend {
            Backend::Hosted(hosted) => hosted.estimate(conversation),
            Backend::Scripted | Backend::Script(_) => Usage::default(),
        };
        let reservation = self.budget.reserve(self.cost(estimate)).await?;
        let mut answer = match self.ask(conversation).await {
            Ok(answer) => answer,
            Err(Failure { error, maybe_billed, .. }) => {
                if !maybe_billed {
                    self.budget.settle(reservation, self.cost(Usage::default())).await?;
                }
                return Err(error);
            }
        };
        answer.name_calls(conversation);
        let usage = answer.usage.unwrap_or(estimate);
        let within_caps = self.budget.settle(reservation, self.cost(usage)).await;
        self.report(&answer, usage).await?;
        within_caps?;
        answer.into_turn(!self.provider.writes_prose() || !conversation.history.is_empty())
    }

    async fn ask(&self, conversation: &Conversation) -> Result<Answer, Failure> {
        match &self.backend {
            Backend::Scripted => Ok(scripted::answer(conversation)),
            Backend::Script(script) => Ok(script.answer(conversation)?),
            Backend::Hosted(hosted) => hosted.answer(conversation).await,
        }
    }

    /// Cache tokens are priced as plain input.
    fn cost(&self, Usage { input_tokens, output_tokens, .. }: Usage) -> Cost {
        let usd = self.provider.endpoint().map_or(0.0, |price| {
            input_tokens as f64 * price.usd_per_mtok_in + output_tokens as f64 * price.usd_per_mtok_out
        });
        Cost {
            turns: 1,
            tool_calls: 0,
            mcp_calls: 0,
            input_tokens,
            output_tokens,
            usd: usd / TOKENS_PER_MTOK,
        }
    }

    /// Spans leave the machine, so this one holds no message text.
    fn chat_span(&self) -> Span {
        tracing::info_span!(
            "chat",
            otel.name = %format_args!("chat {}", self.provider.model_name()),
            otel.kind = "client",
            otel.status_code = Empty,
            error.type = Empty,
            gen_ai.operation.name = "chat",
            gen_ai.provider.name = self.provider.kind(),
            gen_ai.request.model = self.provider.model_name(),
            gen_ai.response.id = Empty,
            gen_ai.response.model = Empty,
            gen_ai.response.finish_reasons = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.cache_write.input_tokens = Empty,
            server.address = self.provider.endpoint().and_then(|endpoint| endpoint.base_url.host_str()),
        )
    }

    async fn report(&self, answer: &Answer, usage: Usage) -> Result<()> {
        let Turn { text, calls, stop_reason, .. } = &answer.turn;
        let stop_reason = drive::text::name(stop_reason);
        Span::current()
            .record("gen_ai.response.id", answer.id.as_deref())
            .record("gen_ai.response.model", answer.model.as_deref())
            .record("gen_ai.response.finish_reasons", &stop_reason)
            .record("gen_ai.usage.input_tokens", signed(usage.input_tokens))
            .record("gen_ai.usage.output_tokens", signed(usage.output_tokens))
            .record("gen_ai.usage.cache_read.input_tokens", signed(usage.cache_read_tokens))
            .record("gen_ai.usage.cache_write.input_tokens", signed(usage.cache_write_tokens));
        let said = (!text.is_empty()).then(|| Said::Text { text: drive::text::clean(text) });
        let calls = calls.iter().map(|call| Said::ToolUse {
            id: call.id.clone(),
            name: drive::text::name(&call.name),
            input: call.arguments.clone(),
        });
        let content = said.into_iter().chain(calls).collect();
        let turn = ModelTurn { stop_reason: json!(stop_reason), content, usage: json!(usage) };
        Event::ModelTurn(turn).log(&self.trace).await
    }
}

impl Service for ModelActor {
    type Msg = ModelMsg;
    type State = ();
    const IN_FLIGHT: usize = 4;
    /// The endpoint's own timeout always comes first.
    const DEADLINE: Duration = LONGEST_TIMEOUT.saturating_mul(2);

    fn label(message: &ModelMsg) -> &'static str {
        message.into()
    }

    async fn handle(self: &Arc<Self>, (): &(), ModelMsg::Turn(key, conversation, reply): ModelMsg) {
        reply.send(self.turns.run(key, self.clone().take_turn(conversation)).await);
    }
}

#[derive(Clone)]
pub struct Model {
    addr: Addr<ModelMsg>,
    /// See [`Provider::writes_prose`].
    pub writes_prose: bool,
}

impl Model {
    pub fn start(
        supervisor: &Supervisor,
        provider: Provider,
        budget: &Budget,
        trace: &Trace,
    ) -> Result<Self> {
        let backend = match &provider {
            Provider::Scripted => Backend::Scripted,
            Provider::Script(script) => Backend::Script(script.clone()),
            Provider::Anthropic(endpoint) => {
                Backend::Hosted(Hosted::anthropic(endpoint, trace.secrets())?.into())
            }
            Provider::OpenAi(endpoint) => Backend::Hosted(Hosted::openai(endpoint, trace.secrets())?.into()),
        };
        let writes_prose = provider.writes_prose();
        let actor = ModelActor {
            provider,
            backend,
            budget: budget.clone(),
            trace: trace.clone(),
            turns: Once::default(),
        };
        Ok(Self { addr: supervisor.spawn("model", actor), writes_prose })
    }

    /// Asking again under the same `key` gives the same result, and costs nothing.
    pub async fn turn(&self, key: String, conversation: Arc<Conversation>) -> Result<Turn> {
        self.addr.call(|reply| ModelMsg::Turn(key.clone(), conversation.clone(), reply)).await
    }
}
