//! From a call, through the gate, to the skill, plan or undo that answers it.

use std::sync::Arc;

use drive::Plan;
use drive::record::filing::Stage;
use serde_json::{Map, Value};
use skills::{Context, Finding, Past, Request, Skill};
use supervision::{Code, Result};

use crate::call::Reach;
use crate::journal::Recall;
use crate::pen::Pen;
use crate::policy::mode_permits;
use crate::proposal::{self, Proposal};
use crate::triage::Recalled;
use crate::visit::Visit;
use crate::{
    APPLY_PLAN, Call, Caller, Done, Subject, gate, inbox, packs, paging, plans, records, triage, undo,
};

fn object(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        other => [("result".into(), other)].into_iter().collect(),
    }
}

impl Visit<'_> {
    pub async fn answer(&self, call: &Call, done: &mut Done) -> Result<()> {
        let (call, only_check) = if let Call::Check(call) = call { (&**call, true) } else { (call, false) };
        if let Call::Invalid { error, .. } = call {
            return Err(error.clone());
        }
        mode_permits(self.setup.policy.mode, call.tool(), call.reach())?;
        let needs_nobody = call.reach() == Reach::Answered || !self.may_prompt();
        if matches!(call, Call::Skill(Request::Place(_))) && needs_nobody && !only_check {
            self.recover(done).await?;
        }
        let proposal = Proposal::of(self, call, done).await?;
        let subject =
            proposal.as_ref().map_or_else(|| self.reading(call.tool()), |proposal| proposal.subject.clone());
        if only_check {
            done.result = object(gate::check(self, &subject, call.reach())?);
            return Ok(());
        }
        let preview = proposal.as_ref().map_or(&[][..], |proposal| &proposal.preview);
        gate::pass(self, subject, call.reach(), preview, done).await?;
        match proposal {
            Some(proposal) => self.write(proposal, done).await,
            None => self.read(call, done).await,
        }
    }

    /// A denial of contents covers whatever quotes them. It fails a call that does little else.
    fn may_quote(&self, request: &Request) -> Result<bool> {
        let only_quotes = matches!(request, Request::ShowFile { .. } | Request::CompareRevisions { .. });
        let quotes = only_quotes || matches!(request, Request::SearchFiles { .. } | Request::LookUp { .. });
        if !quotes || *self.caller == Caller::Person {
            return Ok(true);
        }
        match self.may_call(Skill::FileContents) {
            Err(denial) if denial.code == Code::PresetDenied && !only_quotes => Ok(false),
            allowed => allowed.map(|()| true),
        }
    }

    fn may_call(&self, skill: Skill) -> Result<()> {
        gate::check(self, &self.reading(skill.into()), Reach::Reads).map(drop)
    }

    fn reading(&self, tool: &str) -> Subject {
        let drive = self.setup.drive.clone();
        Subject { drive, tool: tool.into(), arguments: Value::Null, steps: None, paths: Vec::new() }
    }

    /// A release that was planned from half of an earlier one would leave the other half in use.
    async fn recover(&self, done: &mut Done) -> Result<()> {
        if self.lately().await?.open().is_empty() {
            return Ok(());
        }
        Pen::take(self, done, Recall::Nothing).await?.finish(Ok(()))
    }

    async fn write(&self, proposal: Proposal, done: &mut Done) -> Result<()> {
        let mut pen = Pen::take(self, done, proposal.recall()).await?;
        let result = proposal.carry_out(&mut pen).await;
        pen.finish(result)
    }

    async fn read(&self, call: &Call, done: &mut Done) -> Result<()> {
        let setup = self.setup;
        match call {
            Call::Skill(request @ (Request::TriageFolder { .. } | Request::Arrivals { .. })) => {
                return self.triage(request, done).await;
            }
            Call::Skill(request) => {
                let past = match request {
                    Request::Evaluate { .. } => Recalled::read(self).await?.past,
                    Request::Show { .. } | Request::ShowFile { .. } | Request::RecentActivity { .. } => {
                        Past { moves: self.history()?.moves(), ..Past::default() }
                    }
                    Request::LookUp { .. } if self.may_call(Skill::DrawingHolders).is_err() => {
                        Past::default()
                    }
                    Request::DrawingHolders { .. } | Request::LookUp { .. } => {
                        Past { packs: packs::read(&setup.store, &setup.drive), ..Past::default() }
                    }
                    _ => Past::default(),
                };
                // A tool that does the work of others is no way round a denial of one.
                let does_for: &[_] = match request {
                    Request::LookUp { .. } => &[Skill::FindDrawing, Skill::ListFiles, Skill::SearchFiles],
                    Request::DrawingRegister { .. } => &[Skill::FindDrawing],
                    _ => &[],
                };
                does_for.iter().try_for_each(|skill| self.may_call(*skill))?;
                let context = Context { may_not_quote: !self.may_quote(request)?, ..self.context(past) };
                let Finding { records, result, picture, page, .. } =
                    setup.skills.run(request.clone(), Arc::new(context)).await?;
                (done.records, done.result, done.picture) = (records.into(), result, picture);
                match (page, request.paging()) {
                    (Some(page), _) if *self.caller != Caller::Person => paging::note(done, page),
                    (None, Some(wanted)) => paging::turn_to(done, wanted, self.caller),
                    _ => {}
                }
            }
            Call::Direct { tool, arguments } => {
                done.result = object(setup.reader.direct(tool, arguments.clone()).await?)
            }
            Call::Undo { target, file, .. } => {
                let (run, moves) = undo::propose(self, target, file.as_deref()).await?;
                done.records = undo::preview(&run, &moves).into();
            }
            Call::Rehearse(placement) => {
                let plan = triage::plan(self, &Request::Place(vec![placement.clone()]), done).await?;
                done.result.insert("steps".into(), proposal::digest(plan.moves.iter()).into());
            }
            Call::Inbox => {
                let questions = inbox::open(&setup.reader, &self.lately().await?).await?;
                done.result.insert("questions".into(), questions.iter().map(records::question).collect());
            }
            Call::Questions(wanted) => {
                let questions = inbox::open(&setup.reader, &self.lately().await?).await?;
                done.result.insert("open".into(), questions.len().into());
                done.records = records::questions(&questions).into();
                paging::turn_to(done, (*wanted, "question"), self.caller);
            }
            Call::Approval(id) => done.result = object(gate::status(self, id)?),
            Call::ApplyPlan(_)
            | Call::Dismiss(_)
            | Call::Reopen(_)
            | Call::Check(_)
            | Call::Invalid { .. } => {}
        }
        Ok(())
    }

    async fn triage(&self, request: &Request, done: &mut Done) -> Result<()> {
        let policy = &self.setup.policy;
        let applies =
            policy.applies_triage && !matches!(request, Request::TriageFolder { preview: Some(true), .. });
        if applies && mode_permits(policy.mode, APPLY_PLAN, Reach::Planned).is_ok() && !self.may_prompt() {
            // Nobody will be asked, so the locks can come first, and the plan is made from what an earlier run left.
            let (recalled, mut pen) = Recalled::with_pen(self, done).await?;
            let result = async {
                let plan = triage::plan_from(recalled, self, request, pen.done).await?;
                let Some(proposal) = self.offer(plan, applies, pen.done).await? else { return Ok(()) };
                proposal.carry_out(&mut pen).await
            };
            let result = result.await;
            return pen.finish(result);
        }
        let plan = triage::plan(self, request, done).await?;
        let Some(proposal) = self.offer(plan, applies, done).await? else {
            request.paging().into_iter().for_each(|wanted| paging::turn_to(done, wanted, self.caller));
            return Ok(());
        };
        self.write(proposal, done).await
    }

    /// Saves a triage's plan, and gives it back if it is to be applied now.
    async fn offer(&self, plan: Plan, applies: bool, done: &mut Done) -> Result<Option<Proposal>> {
        let setup = self.setup;
        done.plan = (!plan.is_empty()).then(|| plans::save(&setup.store, &setup.run, &plan)).transpose()?;
        let planned: Vec<_> = plan.escalations.iter().map(records::escalation_planned).collect();
        let passed = match done.plan.clone().filter(|_| applies) {
            Some(id) => {
                let proposal = Proposal::of_plan(self, id, plan, true);
                match gate::pass(self, proposal.subject.clone(), Reach::Planned, &proposal.preview, done)
                    .await
                {
                    Ok(()) => return Ok(Some(proposal)),
                    Err(refusal) => Err(refusal),
                }
            }
            None => Ok(None),
        };
        triage::mark(done, if applies && passed.is_ok() { Stage::Apply } else { Stage::Plan });
        done.records.extend(planned);
        passed
    }
}
