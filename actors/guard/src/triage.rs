//! Running the skills that file: they get the journal's past, and their plan is kept.

use std::collections::HashSet;
use std::sync::Arc;

use drive::record::filing::{Offer, Stage};
use drive::{Fact, FileId, Plan};
use jiff::Timestamp;
use serde_json::json;
use skills::{Past, Request};
use supervision::Result;

use crate::history::History;
use crate::journal::Recall;
use crate::pen::Pen;
use crate::visit::Visit;
use crate::{Done, journal, packs, records};

/// What planning needs of the journal. The history itself may be large, and is let go before the skill runs.
pub(crate) struct Recalled {
    pub past: Past,
    in_flight: HashSet<FileId>,
}

impl Recalled {
    /// Without waiting for a run that is writing.
    pub async fn read(visit: &Visit<'_>) -> Result<Self> {
        let history = journal::for_planning(visit.setup).await?;
        visit.note_damage(&history);
        Ok(Self::of(&history, visit))
    }

    /// With the locks taken, and what an earlier run left settled.
    pub async fn with_pen<'a>(visit: &'a Visit<'a>, done: &'a mut Done) -> Result<(Self, Pen<'a>)> {
        let pen = Pen::take(visit, done, Recall::Filings).await?;
        Ok((Self::of(pen.history(), visit), pen))
    }

    fn of(history: &History, visit: &Visit<'_>) -> Self {
        Self {
            past: Past {
                filings: history.filings(),
                dismissed: history.dismissed.clone(),
                ..Past::default()
            },
            in_flight: history.held(Timestamp::now(), visit.setup.uncertain_hold),
        }
    }
}

pub(crate) async fn plan(visit: &Visit<'_>, request: &Request, done: &mut Done) -> Result<Plan> {
    plan_from(Recalled::read(visit).await?, visit, request, done).await
}

/// The skill's plan, less the escalations that may still be in flight.
pub(crate) async fn plan_from(
    Recalled { mut past, in_flight }: Recalled,
    visit: &Visit<'_>,
    request: &Request,
    done: &mut Done,
) -> Result<Plan> {
    let setup = visit.setup;
    if matches!(request, Request::Place(all) if all.iter().any(|one| one.release)) {
        past.packs = packs::read(&setup.store, &setup.drive);
    }
    let mut finding = setup.skills.run(request.clone(), Arc::new(visit.context(past))).await?;
    let (held, escalations): (Vec<_>, _) =
        finding.escalations.into_iter().partition(|step| in_flight.contains(&step.file));
    // The skill lists each file's tier under `plan`; callers know that key as the plan's id.
    let files = finding.result.remove("plan").map(|files| ("files".to_string(), files));
    done.result = finding.result.into_iter().chain(files).collect();
    done.records.extend(finding.records.into_iter().chain(held.iter().map(records::escalation_held)));
    finding.refusal.map_or(Ok(Plan { drive: setup.drive.clone(), moves: finding.moves, escalations }), Err)
}

/// Says in the result, and in each triage's first record, whether the plan is only shown or is being applied.
pub(crate) fn mark(done: &mut Done, mode: Stage) {
    for record in done.records.iter_mut() {
        if let Fact::Triage(triage) = &mut record.fact {
            triage.offer = Some(Offer { mode, plan: done.plan.clone() });
        }
    }
    done.result.extend([("mode".into(), json!(mode)), ("plan".into(), json!(done.plan))]);
}
