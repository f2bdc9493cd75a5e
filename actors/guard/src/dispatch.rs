//! From an allowed call to the skill, plan or undo that answers it.

use std::sync::Arc;

use drive::{Action, Plan, PlanId, Status, Writer};
use jiff::Timestamp;
use serde_json::{Value, json};
use skills::{Context, Finding, Request};
use supervision::{Code, Error, Result};
use tokio::sync::Mutex;

use crate::history::History;
use crate::pen::{self, Pen};
use crate::{Call, Done, Setup, apply, inbox, journal, plans, records, undo};

pub(crate) async fn call(setup: &Setup, writer: &Mutex<Writer>, call: &Call, done: &mut Done) -> Result<()> {
    match call {
        Call::Direct { tool, arguments } => {
            done.result = match setup.reader.direct(tool, arguments.clone()).await? {
                Value::Object(fields) => fields,
                other => [("result".into(), other)].into_iter().collect(),
            };
            Ok(())
        }
        Call::Skill(request @ Request::TriageFolder { .. }) if !setup.policy.applies_triage() => {
            let plan = make_plan(setup, request, outlook(setup, &read_history(setup)?), "plan", done).await?;
            let planned = |step| records::escalation(step, Action::Escalate, Status::Planned);
            done.records.extend(plan.escalations.iter().map(planned));
            Ok(())
        }
        Call::Skill(request @ (Request::TriageFolder { .. } | Request::Place(_))) => {
            // The locks come first, so that the plan is made from what an earlier run left.
            let mut pen = Pen::take(setup, writer.lock().await, done).await?;
            let approved = matches!(request, Request::Place(placement) if placement.by_person);
            let result =
                match make_plan(setup, request, outlook(setup, pen.history()), "apply", pen.done).await {
                    Ok(plan) => apply::plan(&mut pen, &plan, approved).await,
                    Err(error) => Err(error),
                };
            pen.finish(result)
        }
        Call::Skill(request) => {
            let Finding { records, result, .. } =
                setup.skills.run(request.clone(), setup.context.clone()).await?;
            (done.records, done.result) = (records, result);
            Ok(())
        }
        Call::ApplyPlan(id) => {
            let saved = saved_plan(setup, id)?;
            let mut pen = Pen::take(setup, writer.lock().await, done).await?;
            pen.done.records.push(records::apply_heading(&saved.id, "apply"));
            pen.done.plan = Some(saved.id);
            let result = apply::plan(&mut pen, &saved.plan, false).await;
            pen.finish(result)
        }
        Call::Undo { target, file, preview: true } => {
            let mut history = read_history(setup)?;
            let settled = pen::settle(setup, &*writer.lock().await, &history).await?;
            for (step, outcome) in settled {
                history.add(journal::Entry::Outcome { key: step.key, at: step.at, outcome });
            }
            undo::preview(&history, target, file.as_deref(), done)
        }
        Call::Undo { target, file, preview: false } => {
            let mut pen = Pen::take(setup, writer.lock().await, done).await?;
            let result = undo::run(&mut pen, target, file.as_deref()).await;
            pen.finish(result)
        }
        Call::Inbox => {
            let questions = inbox::open(&setup.reader, &read_history(setup)?).await?;
            done.result.insert("questions".into(), questions.iter().map(records::question).collect());
            Ok(())
        }
        Call::Dismiss(file) => {
            let mut pen = Pen::take(setup, writer.lock().await, done).await?;
            let result = inbox::dismiss(&mut pen, file).await;
            pen.finish(result)
        }
    }
}

fn read_history(setup: &Setup) -> Result<History> {
    journal::read(&setup.store, &journal::path(&setup.store, &setup.journal))
}

/// What planning needs of the journal.
struct Outlook {
    context: Context,
    held: std::collections::HashSet<drive::FileId>,
}

fn outlook(setup: &Setup, history: &History) -> Outlook {
    let context = Context { past: history.past(), ..Context::clone(&setup.context) };
    Outlook { context, held: history.held(Timestamp::now(), setup.uncertain_hold) }
}

/// Runs a skill that files and saves its plan, less the escalations that may still be in flight.
async fn make_plan(
    setup: &Setup,
    request: &Request,
    outlook: Outlook,
    mode: &str,
    done: &mut Done,
) -> Result<Plan> {
    let mut finding = setup.skills.run(request.clone(), Arc::new(outlook.context)).await?;
    let (held, escalations): (Vec<_>, _) =
        finding.escalations.into_iter().partition(|step| outlook.held.contains(&step.file));
    let plan = Plan { drive: setup.drive.clone(), moves: finding.moves, escalations };
    done.plan = (!plan.is_empty()).then(|| plans::save(&setup.store, &setup.run, &plan)).transpose()?;

    let marks = [("mode".to_string(), json!(mode)), ("plan".to_string(), json!(done.plan))];
    for heading in finding.records.iter_mut().filter(|record| record.action == Action::Triage) {
        heading.details.extend(marks.clone());
    }
    // The skill lists each file's tier under `plan`; callers know that key as the plan's id.
    let files = finding.result.remove("plan").map(|files| ("files".to_string(), files));
    done.result = finding.result.into_iter().chain(files).chain(marks).collect();
    done.records.extend(finding.records.into_iter().chain(held.iter().map(records::escalation_held)));
    Ok(plan)
}

fn saved_plan(setup: &Setup, id: &PlanId) -> Result<plans::Saved> {
    let saved = plans::load(&setup.store, id.as_str())?;
    if saved.plan.drive == setup.drive {
        return Ok(saved);
    }
    let message =
        format!("Plan {} was made for {}, and this is {}.", saved.id, saved.plan.drive, setup.drive);
    Err(Error::new(
        Code::WrongDrive,
        message,
        "Choose the drive as you did for the plan, with --root or --target.",
    ))
}
