//! Acts on the policy's verdict: uses up an approval, asks a person, or leaves the call pending.

use drive::Record;
use events::{Basis, Event, WriteAllowed};
use jiff::Timestamp;
use serde_json::{Value, json};
use supervision::{Code, Error, Result};

use crate::approvals::{self, Decision, Ledger, Request};
use crate::call::Reach;
use crate::policy::{Verdict, decide};
use crate::visit::Visit;
use crate::{Author, Done, Subject};

const PREVIEW_CHARS: usize = 2_000;

/// Logs a write that is let through. Denials are logged with their call.
pub(crate) async fn pass(
    visit: &Visit<'_>,
    subject: Subject,
    reach: Reach,
    steps: &[Record],
    done: &mut Done,
) -> Result<()> {
    let setup = visit.setup;
    let verdict = match verdict(visit, &subject, reach, &Ledger::read(&setup.store)?) {
        // Something may be used up, so the verdict is reached again under the lock.
        Verdict::Allow(Basis::Approval(_) | Basis::Preset(_) | Basis::Scoped) => {
            Ledger::update(&setup.store, |ledger| Ok(spend(visit, &subject, reach, ledger))).await?
        }
        verdict => verdict,
    };
    let basis = match (verdict, setup.prompter.clone()) {
        (Verdict::Allow(_), _) if reach == Reach::Reads => return Ok(()),
        (Verdict::Allow(basis), _) => basis,
        (Verdict::Deny(denial), _) => return Err(denial),
        (Verdict::Ask, None) => return Err(hold(visit, subject, steps, done).await?),
        (Verdict::Ask, Some(prompter)) => {
            let (shown, steps) = (subject.clone(), steps.to_vec());
            if !tokio::task::spawn_blocking(move || prompter(&shown, &steps)).await.unwrap_or(false) {
                let message = format!("You declined {}, so nothing was changed.", subject.tool);
                return Err(Error::new(Code::ApprovalRejected, message, "Run it again to be asked again."));
            }
            // A prompt can stand for hours, and a denial that came meanwhile still wins.
            if let Verdict::Deny(denial) = self::verdict(visit, &subject, reach, &Ledger::read(&setup.store)?)
            {
                return Err(denial);
            }
            Basis::Person
        }
    };
    let (digest, Author { person, approver, .. }) = (subject.digest(), visit.author());
    let Subject { tool, arguments, .. } = subject;
    let by = approver.or(person.filter(|_| basis == Basis::Person));
    Event::WriteAllowed(WriteAllowed { tool, arguments, digest, basis, by }).log(&setup.trace).await
}

/// What [`pass`] would do now, with nothing used up and nobody asked.
pub(crate) fn check(visit: &Visit<'_>, subject: &Subject, reach: Reach) -> Result<Value> {
    let (decision, basis) = match verdict(visit, subject, reach, &Ledger::read(&visit.setup.store)?) {
        Verdict::Allow(basis) => ("allow", Some(basis)),
        Verdict::Ask => ("prompt", None),
        Verdict::Deny(denial) => return Err(denial),
    };
    Ok(
        json!({"decision": decision, "basis": basis, "tool": subject.tool, "arguments": subject.arguments, "digest": subject.digest()}),
    )
}

/// A call that is no longer held is `gone`: it went through, expired or was revoked.
pub(crate) fn status(visit: &Visit<'_>, id: &str) -> Result<Value> {
    let ledger = Ledger::read(&visit.setup.store)?;
    let held = ledger.requests.iter().find(|it| it.id == id.trim() && it.subject.drive == visit.setup.drive);
    let Some(Request { decision, subject, decided_by, expires_at, .. }) = held else {
        return Ok(
            json!({"state": "gone", "answer_text": "No call is held under that id. It went through, expired or was revoked."}),
        );
    };
    let next = match decision {
        Decision::Pending => "still waits for a person",
        Decision::Approved => "is approved. Make the same call again, and it goes through once",
        Decision::Rejected => "was rejected. Do not repeat it",
    };
    Ok(json!({
        "state": decision, "tool": subject.tool, "arguments": subject.arguments, "decided_by": decided_by,
        "expires_at": expires_at, "answer_text": format!("The call of {} {next}.", subject.tool),
    }))
}

fn verdict(visit: &Visit<'_>, subject: &Subject, reach: Reach, ledger: &Ledger) -> Verdict {
    let policy = &visit.setup.policy;
    decide(policy.mode, subject, reach, ledger, &policy.scoped.lock())
}

fn spend(visit: &Visit<'_>, subject: &Subject, reach: Reach, ledger: &mut Ledger) -> Verdict {
    let verdict = verdict(visit, subject, reach, ledger);
    if let Verdict::Allow(basis) = &verdict {
        // However it was allowed, the call no longer waits.
        let digest = subject.digest();
        if let (Basis::Approval(_), Some(name)) =
            (basis, ledger.request(subject).and_then(|it| it.decided_by.clone()))
        {
            visit.approver.get_or_init(|| name);
        }
        ledger.requests.retain(|request| request.subject.digest() != digest);
        match basis {
            Basis::Preset(id) => ledger.presets.retain(|preset| !(preset.once && preset.id == *id)),
            Basis::Scoped => visit.setup.policy.scoped.lock().retain(|scoped| *scoped != subject.scoped()),
            Basis::Approval(_) | Basis::Mode | Basis::Person => {}
        }
    }
    verdict
}

/// One that leaves steps out says where they all are.
fn preview(subject: &Subject, steps: &[Record]) -> String {
    let answer = answer::for_approval(steps);
    let (brief, argument) = (answer.brief(PREVIEW_CHARS), |name: &str| subject.arguments[name].as_str());
    let plan = argument("plan").map(|plan| format!("plans show {plan}"));
    match plan.or_else(|| argument("run").map(|run| format!("undo {run} --preview"))) {
        Some(command) if brief != answer.plain() => {
            format!("{}\nNot every step is shown. See them all with: files-agent {command}", brief.trim_end())
        }
        _ => brief,
    }
}

/// Gives the error that tells the caller to wait.
async fn hold(visit: &Visit<'_>, subject: Subject, steps: &[Record], done: &mut Done) -> Result<Error> {
    let request = Request {
        id: approvals::new_id(),
        digest: subject.digest(),
        preview: preview(&subject, steps),
        subject,
        decision: Decision::Pending,
        decided_by: None,
        caller: visit.caller.to_string(),
        run: visit.setup.run.clone(),
        created_at: Timestamp::now(),
        expires_at: approvals::after(visit.setup.approval_lifetime),
        resume: None,
    };
    let Request { id, subject, digest, .. } =
        Ledger::update(&visit.setup.store, |ledger| Ok(ledger.hold(request))).await?;
    let message = format!("{} waits for a person's approval, so nothing was changed.", subject.tool);
    let hint = format!(
        "Approve it with `files-agent approvals approve {id}` and make the same call again, or start with --approve-scoped {}.",
        subject.scoped()
    );
    done.held_steps = steps.to_vec().into();
    done.result.insert(
        "approval".into(),
        json!({"id": id, "tool": subject.tool, "arguments": subject.arguments, "digest": digest}),
    );
    Ok(Error::new(Code::ApprovalPending, message, hint))
}
