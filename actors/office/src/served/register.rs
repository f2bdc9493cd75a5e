//! The drawing register. It reads every title block, so one is kept, and says when it was made.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use drive::record::drawing::RegisterEntry;
use drive::{Fact, Record, text};
use folder::Notice;
use skills::Request;
use supervision::Result;

use super::Visit;
use super::veil::{Veil, names_another_file};
use super::verdict::BEHIND_THE_VEIL;
use crate::accounts::Role;

/// A register of this age is made again, and is still shown until the new one is ready.
const FRESH: Duration = Duration::from_secs(60);

pub struct Register {
    pub at: SystemTime,
    pub entries: Vec<RegisterEntry>,
    /// The files that look like drawings and were given to no part, each with why.
    pub unread: Vec<(String, String)>,
    /// What was not read.
    pub notes: Vec<String>,
}

fn entries(records: &[Record]) -> impl Iterator<Item = &RegisterEntry> {
    records
        .iter()
        .filter_map(|record| if let Fact::RegisterEntry(entry) = &record.fact { Some(entry) } else { None })
}

impl Visit {
    pub async fn register(&self) -> Result<Arc<Register>> {
        let work = |visit: Self| async move { visit.make_register().await.map(Arc::new) };
        let register = self.patiently(&self.office.registers, self.lookup(""), work(self.clone())).await?;
        self.office.registers.renew(&self.lookup(""), FRESH, work(self.clone()));
        Ok(register)
    }

    async fn make_register(&self) -> Result<Register> {
        let listed = self.footing.look_again(BTreeSet::new(), Notice::Names).await?;
        let sight = listed.as_ref().map(|listed| self.footing.sight(listed, &self.veil));
        let request = Request::Register { parts: self.parts() };
        let records = self.records(sight.as_ref().map(|it| &it.walk), &self.veil, request.clone()).await?;
        let mut register = Register::of(&records, listed.as_ref().map_or_else(SystemTime::now, |it| it.at));
        if let Some(listed) = listed.filter(|_| sight.is_some_and(|it| !it.is_whole)) {
            register.confirm(&self.records(Some(&listed.walk), &Veil::default(), request).await?);
        }
        if !self.is(Role::Filer) {
            register.keep_to_drawings(self.site().rules.parts_list());
        }
        Ok(register)
    }
}

impl Register {
    fn of(records: &[Record], at: SystemTime) -> Self {
        let mut register =
            Self { at, entries: entries(records).cloned().collect(), unread: Vec::new(), notes: Vec::new() };
        for record in records {
            match (&record.fact, &record.target_id) {
                (Fact::UnreadDrawing { why }, Some(file)) => {
                    register.unread.push((file.clone(), why.clone()))
                }
                (Fact::Register(head), _) => {
                    let gaps = head
                        .gaps
                        .iter()
                        .map(|gap| format!("{} could not be read: {}.", text::label(&gap.id), gap.why));
                    register.notes.extend(gaps.chain(head.unseen.iter().cloned()));
                }
                _ => {}
            }
        }
        register
    }

    /// Names no drawing that the `whole` drive does not name too.
    fn confirm(&mut self, whole: &[Record]) {
        let whole: HashMap<_, _> = entries(whole)
            .flat_map(|entry| entry.files.iter().map(move |file| (file, &entry.revision)))
            .collect();
        for entry in &mut self.entries {
            if entry.files.iter().any(|file| whole.get(file) != Some(&&entry.revision)) {
                (entry.revision, entry.files) = (None, Vec::new());
                entry.problems = vec![format!("No current drawing: {BEHIND_THE_VEIL}.")];
            }
        }
    }

    fn keep_to_drawings(&mut self, parts_list: Option<&str>) {
        for RegisterEntry { files, other_files, problems, .. } in &mut self.entries {
            other_files.clear();
            let names_another = |problem: &mut String| {
                names_another_file(problem, files.iter().map(String::as_str).chain(parts_list))
            };
            if problems.extract_if(.., names_another).count() > 0 {
                problems.push("Other files bear on it: see its page.".into());
            }
        }
        self.unread.clear();
        self.notes.retain(|note| !names_another_file(note, [].into_iter()) && !note.contains(':'));
    }
}
