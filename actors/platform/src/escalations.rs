//! Sessions and escalations, by whichever path the catalogue offers.
//!
//! Invariant: a create is sent once. If its answer is unclear we look for it, and not finding it proves nothing.

use budget::Cost;
use drive::{Escalation, FileId, Handover, Outcome, PartyId, Question, Route, SUBJECT_MARK};
use serde_json::{Value, json};
use supervision::{Code, Result};

use crate::catalog::{ASSIGNEES, CREATE_ESCALATION, CREATE_SESSION, LIST_ESCALATIONS, RAISE};
use crate::client::{Client, Purpose, Seat};
use crate::retry::Failure;
use crate::row::{self, items, owned, text};
use crate::rpc;

impl Client {
    pub async fn handover(&self) -> Result<Handover> {
        let seat = self.seat().await?;
        if !seat.catalog.has(LIST_ESCALATIONS) {
            let why = "this seat cannot list escalations, so it could not tell a repeat";
            return Ok(Handover { route: Route::Closed(why.into()), asked: Vec::new() });
        }
        let (route, asked) = tokio::try_join!(self.route(&seat), self.questions(&seat, Purpose::Job))?;
        Ok(Handover { route, asked })
    }

    async fn route(&self, seat: &Seat) -> Result<Route> {
        let closed = |why: &str| Ok(Route::Closed(why.into()));
        if !seat.catalog.has(CREATE_SESSION) {
            return closed("this seat cannot open the session that an escalation needs");
        }
        if seat.catalog.has(CREATE_ESCALATION) {
            return Ok(Route::SharedSession);
        }
        if !seat.catalog.raises() {
            return closed("the platform offers this seat no escalation tool");
        }
        let reply = match self.read(ASSIGNEES, json!({}), Purpose::Job).await {
            Err(error)
                if matches!(
                    error.code,
                    Code::PermissionDenied | Code::ToolNotAvailable | Code::PlatformError
                ) =>
            {
                return closed("the platform would not say who can be assigned an escalation");
            }
            reply => reply?,
        };
        let options = items(&reply["result"], "options").iter();
        let people = options.filter_map(|option| text(option, "party_id").or(text(option, "id")));
        match people.map(PartyId::from).collect::<Vec<_>>() {
            people if people.is_empty() => closed("the platform lists nobody to assign an escalation to"),
            people => Ok(Route::Assigned(people)),
        }
    }

    pub async fn questions(&self, seat: &Seat, purpose: Purpose) -> Result<Vec<Question>> {
        let rows = self.table("AgentEscalation", None, purpose).await?;
        let question =
            |row| Some(Question { id: row::id(row).into(), file: file_named(row)?, ours: seat.made(row) });
        Ok(rows.iter().filter_map(question).collect())
    }

    pub async fn open_session(&self, seat: &Seat, title: &str) -> Result<Outcome> {
        let arguments = json!({"title": full_title(seat, title), "actor_label": label(seat), "actor_kind": self.actor_kind});
        self.create(seat, CREATE_SESSION, arguments, self.find_session(seat, title, Purpose::Search)).await
    }

    pub async fn find_session(&self, seat: &Seat, title: &str, purpose: Purpose) -> Result<Option<Outcome>> {
        if !seat.catalog.has("AgentSession.list") {
            return Ok(None);
        }
        let rows = self.table("AgentSession", Some(("title", &full_title(seat, title))), purpose).await?;
        // The title holds our run's id, so only a row that names another author is not ours.
        let ours = rows.iter().find(|row| seat.made(row) || text(row, "created_by").is_none());
        Ok(ours.map(|row| Outcome::landed(owned(row, "id"))))
    }

    pub async fn escalate(
        &self,
        seat: &Seat,
        escalation: &Escalation,
        session: &str,
        assignee: Option<&PartyId>,
    ) -> Result<Outcome> {
        let Escalation { reason, party, .. } = escalation;
        let subject = escalation.subject();
        let mut arguments =
            json!({"session_id": session, "reason": format!("{subject}: {reason}"), "reason_code": "other"});
        let tool = if assignee.is_some() { RAISE } else { CREATE_ESCALATION };
        if assignee.is_some() {
            arguments["assignee_party_id"] = json!(assignee);
        } else {
            arguments["party_id"] = json!(party);
            // The subject is how a repeat is known, so without a field of its own it opens the reason.
            if seat.tool(tool)?.accepts("subject") {
                (arguments["subject"], arguments["reason"]) = (json!(subject), json!(reason));
            }
        }
        let look = async { Ok(find_escalation(&self.questions(seat, Purpose::Search).await?, escalation)) };
        self.create(seat, tool, arguments, look).await
    }

    /// An error means that nothing was written. `look` runs only after an unclear answer.
    async fn create(
        &self,
        seat: &Seat,
        tool: &str,
        arguments: Value,
        look: impl Future<Output = Result<Option<Outcome>>>,
    ) -> Result<Outcome> {
        self.budget.reserve(Cost::calls(1)).await?;
        let doubt = match self.write(seat, tool, arguments).await {
            Ok(reply) => {
                let made = [&reply["result"]["escalation"], &reply["result"], &reply];
                match made.into_iter().find_map(|row| owned(row, "id")) {
                    Some(id) => return Ok(Outcome::landed(Some(id))),
                    None => rpc::bad_reply(tool, "names no new row"),
                }
            }
            Err(Failure::Clear(error)) => return Err(error),
            Err(Failure::Unclear(error)) => error,
        };
        Ok(look.await.ok().flatten().unwrap_or(Outcome::Uncertain(doubt)))
    }
}

pub fn find_escalation(asked: &[Question], escalation: &Escalation) -> Option<Outcome> {
    let ours = asked.iter().find(|question| question.ours && question.file == escalation.file)?;
    Some(Outcome::landed(Some(ours.id.clone())))
}

/// The file that an escalation of our form is about. It is known by id alone, so a rename changes nothing.
fn file_named(row: &Value) -> Option<FileId> {
    ["subject", "reason"].into_iter().find_map(|field| {
        let mut words = text(row, field)?.split_whitespace();
        words.next().filter(|first| *first == SUBJECT_MARK)?;
        Some(words.next()?.trim_end_matches(':').into())
    })
}

fn label(seat: &Seat) -> String {
    let login = text(&seat.me, "email").and_then(|email| email.split('@').next());
    format!("Files Agent ({})", drive::text::name(login.unwrap_or(row::id(&seat.me))))
}

fn full_title(seat: &Seat, title: &str) -> String {
    format!("{} {title}", label(seat))
}
