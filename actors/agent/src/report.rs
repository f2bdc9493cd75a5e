//! What a run did, as `--json` prints it. The field names are released.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use budget::Cost;
use drive::{PlanId, Record, Records, RunId, Status, text};
use events::RunStatus;
use guard::Done;
use serde::{Deserialize, Serialize};
use supervision::{Code, Error, Tally};

pub const SAMPLE: &str = "This is sample data, held in memory: no real drive was read or changed.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// False exactly when there is an `error`.
    pub ok: bool,
    pub run: RunId,
    pub target: String,
    pub status: RunStatus,
    /// The facts, rendered from `records`, and then the [`Report::remarks`].
    pub answer: String,
    /// The model's own words.
    pub prose: String,
    pub plan: Option<PlanId>,
    pub writes: u64,
    /// Ids, file names and part codes in `prose` that no tool returned.
    pub unverified_ids: Vec<String>,
    pub warnings: Vec<String>,
    pub trace: PathBuf,
    pub cost: Cost,
    pub records: Records,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// Whether the drive is sample data.
    pub sample: bool,
    /// The kind of model, if one was asked.
    pub model: Option<String>,
    /// The call that waits: its `id`, `tool`, `arguments` and `digest`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<serde_json::Value>,
    #[serde(skip)]
    pub paused: Option<crate::Paused>,
    /// The call, in a run that made just one without a model.
    #[serde(skip)]
    pub done: Option<Arc<Done>>,
    #[serde(skip)]
    pub actors: BTreeMap<&'static str, Tally>,
}

/// A paragraph that follows the facts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    Prose(String),
    Warning(String),
    Note(String),
}

impl Report {
    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = Vec::new();
        if !self.prose.is_empty() {
            remarks.push(Remark::Prose(match self.model.as_deref() {
                Some("scripted") => self.prose.clone(),
                // Indented, so that the model cannot pass its lines off as ours.
                _ => format!("In the model's words:\n  {}", self.prose.replace('\n', "\n  ")),
            }));
        }
        if !self.unverified_ids.is_empty() {
            let names = text::line(&self.unverified_ids.join(", "), 1000);
            remarks.push(Remark::Warning(format!(
                "Unverified: no tool returned {names}. Do not rely on the model's words."
            )));
        }
        remarks.extend(self.warnings.iter().cloned().map(Remark::Warning));
        if self.error.as_ref().is_some_and(|error| {
            !matches!(error.code, Code::WriteFailed | Code::ApprovalPending | Code::PackInDoubt)
        }) && (self.writes > 0 || !self.records.is_empty())
        {
            let writes = text::count(self.writes as usize, "write");
            remarks.push(Remark::Warning(format!("The run stopped early, after {writes}.")));
        }
        if self.sample && !(remarks.is_empty() && self.records.is_empty()) {
            remarks.push(Remark::Note(SAMPLE.into()));
        }
        remarks
    }

    /// For a job that goes on after its call, and has more to tell than that did.
    pub fn with_records(mut self, records: Vec<Record>) -> Self {
        self.records = records.into();
        self.worded_anew()
    }

    pub fn worded_anew(self) -> Self {
        Self { answer: self.plain_answer(), ..self }
    }

    pub(crate) fn plain_answer(&self) -> String {
        let remarks = self
            .remarks()
            .into_iter()
            .map(|(Remark::Prose(text) | Remark::Warning(text) | Remark::Note(text))| text);
        let paragraphs =
            [answer::render(&self.records).plain().trim_end().to_string()].into_iter().chain(remarks);
        paragraphs.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

pub fn failed_writes(records: &[Record]) -> Option<Error> {
    let failed = records.iter().filter(|record| record.status == Status::Failed).count();
    let message = format!("{} failed or could not be confirmed.", text::count(failed, "write"));
    (failed > 0).then(|| {
        Error::new(Code::WriteFailed, message, "The answer gives each cause. Running it again is safe.")
    })
}

/// The records of all calls, less those of a call that wrote nothing and found what an earlier one did.
pub(crate) fn records_of(calls: &[Arc<Done>]) -> Records {
    if let [only] = calls {
        return only.records.clone();
    }
    let mut seen = HashSet::new();
    let gist = |done: &Done| {
        let fields =
            done.records.iter().map(|record| (&record.fact, &record.target_id, &record.target_label));
        serde_json::to_string(&fields.collect::<Vec<_>>()).ok()
    };
    let new = calls.iter().filter(|done| done.writes > 0 || seen.insert(gist(done)));
    new.flat_map(|done| done.records.iter().cloned()).collect::<Vec<_>>().into()
}
