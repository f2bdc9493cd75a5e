//! Putting a held call to the client's person, in their chat.
//!
//! Invariant: a reply counts only if it answers a question that this server asked, with every step in it, and it
//! counts once. It then becomes an ordinary approval of that exact call. No argument of a tool reaches this module.
//! Held by `only_the_reply_to_our_own_question_approves_and_only_once`.

use std::collections::VecDeque;
use std::time::Duration;

use drive::Progress;
use guard::Done;
use guard::approvals::{Decision, Ledger};
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CancelledNotificationParam, ClientResult, ElicitRequest, ElicitResult,
    ElicitationAction, InputRequest, InputRequiredResult, ProtocolVersion, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use serde_json::json;
use store::Store;
use supervision::Result;

use super::progress::Reporter;

/// The name of the question, and of its one tick box.
const APPROVE: &str = "approve";
/// In bytes. A call with more steps than a chat can show stays with the desk and the terminal.
const LONGEST_QUESTION: usize = 50_000;
/// Past this many unanswered questions, the oldest is forgotten. Its call still waits.
const MOST_OPEN: usize = 200;
const PATIENCE: Duration = Duration::from_secs(3600);

type Context = RequestContext<RoleServer>;

pub struct Chat {
    store: Store,
    /// The random name of each question that a client has yet to answer, with the id of its approval.
    open: Mutex<VecDeque<(String, String)>>,
}

pub struct Question {
    approval: String,
    request: ElicitRequest,
}

impl Question {
    /// `None` unless the call was held, and its steps can be shown to this client's person.
    pub fn about(done: &Done, context: &Context) -> Option<Self> {
        let held = done.result.get("approval").filter(|_| !done.held_steps.is_empty())?;
        context.client_capabilities()?.elicitation.filter(|it| it.supports_form())?;
        let steps = answer::for_approval(&done.held_steps).for_assistant().plain();
        let tool = held["tool"].as_str()?;
        let message = format!("The assistant wants to call {tool}. This is all that it would do:\n\n{steps}");
        let tick_box = json!({"type": "boolean", "title": "Do these steps", "default": false});
        let form = json!({"type": "object", "properties": {APPROVE: tick_box}, "required": [APPROVE]});
        let params = json!({"mode": "form", "message": message, "requestedSchema": form});
        let request = ElicitRequest::new(serde_json::from_value(params).ok()?);
        (message.len() <= LONGEST_QUESTION).then_some(Self { approval: held["id"].as_str()?.into(), request })
    }
}

/// From this revision on a server sends no requests: its result asks, and the client repeats the call with the reply.
pub fn asks_by_result(context: &Context) -> bool {
    context.protocol_version().is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

impl Chat {
    pub fn new(store: Store) -> Self {
        Self { store, open: Mutex::default() }
    }

    pub fn ask_by_result(&self, Question { approval, request }: Question) -> InputRequiredResult {
        let (name, mut open) = (uuid::Uuid::new_v4().to_string(), self.open.lock());
        let is_full = open.len() >= MOST_OPEN;
        open.pop_front_if(|_| is_full);
        open.push_back((name.clone(), approval));
        InputRequiredResult::new(
            Some([(APPROVE.into(), InputRequest::Elicitation(request))].into()),
            Some(name),
        )
    }

    /// Takes in the reply that a repeated call brings, if it does.
    pub async fn hear(&self, call: &CallToolRequestParams, client: &str) -> Result<()> {
        let asked = |name: &String| {
            let mut open = self.open.lock();
            let at = open.iter().position(|(known, _)| known == name)?;
            open.remove(at).map(|(_, approval)| approval)
        };
        let reply = || serde_json::from_value(call.input_responses.as_ref()?.get(APPROVE)?.clone()).ok();
        match call.request_state.as_ref().and_then(asked).zip(reply()) {
            Some((approval, reply)) => self.decide(&approval, &reply, client).await.map(drop),
            None => Ok(()),
        }
    }

    /// Says whether the person has decided.
    pub async fn ask_and_wait(
        &self,
        question: Question,
        reporter: &mut Reporter<'_>,
        client: &str,
    ) -> Result<bool> {
        let context = reporter.context;
        let (request, mut options) =
            (ServerRequest::ElicitRequest(question.request), PeerRequestOptions::no_options());
        options.timeout = Some(PATIENCE);
        let Ok(asked) = context.peer.send_request_with_option(request, options).await else {
            return Ok(false);
        };
        let (id, waiting) = (asked.id.clone(), Progress::default());
        waiting.begin("Waiting for the user", Some(1));
        let reply = tokio::select! {
            reply = context.ct.run_until_cancelled(asked.await_response()) => reply,
            never = reporter.report(&waiting) => match never {},
        };
        match reply {
            Some(Ok(ClientResult::ElicitResult(reply))) => {
                self.decide(&question.approval, &reply, client).await
            }
            Some(_) => Ok(false),
            None => {
                let _ = context.peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None)).await;
                Ok(false)
            }
        }
    }

    /// A question that was closed unanswered decides nothing, and neither does one that was decided elsewhere.
    async fn decide(&self, approval: &str, reply: &ElicitResult, client: &str) -> Result<bool> {
        let is_ticked = reply.content.as_ref().is_some_and(|form| form[APPROVE] == true);
        let decision = match reply.action {
            ElicitationAction::Accept if is_ticked => Decision::Approved,
            ElicitationAction::Accept | ElicitationAction::Decline => Decision::Rejected,
            _ => return Ok(false),
        };
        let by = format!("the user of {}, in its chat", drive::text::name(client));
        let decide = |ledger: &mut Ledger| {
            if let Some(held) = ledger.get_mut(approval).ok().filter(|it| it.decision == Decision::Pending) {
                (held.decision, held.decided_by) = (decision, Some(by));
            }
            Ok(true)
        };
        Ledger::update(&self.store, decide).await
    }
}
