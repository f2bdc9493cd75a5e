//! The questions that wait for a person, on a drive that has no place for them. They live in its journal.
//!
//! Invariant: a question is open only while its file lies where it was asked about, unchanged. So one that
//! people settle by hand drops out by itself, and an undo brings one back.

use std::collections::{BTreeSet, HashMap};

use drive::text::{fold, label};
use drive::{Action, Escalation, File, FileFilter, FileId, FolderId, Reader, Status};
use futures::future::try_join_all;
use jiff::Timestamp;
use serde::Serialize;
use supervision::{Code, Error, Result};

use crate::history::History;
use crate::journal::Entry;
use crate::pen::Pen;
use crate::records::escalation;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Asked {
    pub asked_at: Timestamp,
    pub question: Escalation,
}

/// The files that lie in these questions' folders now.
pub(crate) async fn present<'a>(
    reader: &Reader,
    questions: impl Iterator<Item = &'a Escalation>,
) -> Result<HashMap<FileId, File>> {
    let folders: BTreeSet<&FolderId> = questions.map(|question| &question.folder.id).collect();
    let listings =
        try_join_all(folders.into_iter().map(|folder| reader.files(FileFilter::In(folder.clone())))).await?;
    Ok(listings
        .iter()
        .flat_map(|listing| &listing.files)
        .map(|file| (file.id.clone(), file.clone()))
        .collect())
}

pub(crate) fn still_stands(question: &Escalation, present: &HashMap<FileId, File>) -> bool {
    let unchanged = |file: &File| question.ticket.as_ref().is_none_or(|ticket| ticket.stamp == file.stamp());
    present.get(&question.file).is_some_and(unchanged)
}

/// By path.
pub(crate) async fn open(reader: &Reader, history: &History) -> Result<Vec<Asked>> {
    let present = present(reader, history.asked.values().map(|asked| &asked.question)).await?;
    Ok(history.asked.values().filter(|asked| still_stands(&asked.question, &present)).cloned().collect())
}

/// Adds each question once. One that is already open keeps its date and takes the newer wording.
pub(crate) fn ask(pen: &mut Pen<'_>, questions: Vec<&Escalation>) -> Result<()> {
    let (mut entries, mut records) = (Vec::new(), Vec::new());
    for question in questions {
        let stamp = |question: &Escalation| question.ticket.as_ref().map(|ticket| ticket.stamp.clone());
        let earlier =
            pen.history().asked.get(&question.file).filter(|asked| stamp(&asked.question) == stamp(question));
        records.push(match earlier {
            Some(_) => escalation(question, Action::AlreadyEscalated, Status::Skipped),
            None => escalation(question, Action::Escalate, Status::Escalated),
        });
        if earlier.is_none_or(|earlier| earlier.question != *question) {
            let at = earlier.map_or_else(Timestamp::now, |earlier| earlier.asked_at);
            entries.push(Entry::Asked { at, question: Box::new(question.clone()) });
        }
    }
    pen.note(entries)?;
    pen.done.records.append(&mut records);
    Ok(())
}

pub(crate) async fn dismiss(pen: &mut Pen<'_>, file: &str) -> Result<()> {
    let open = open(&pen.setup.reader, pen.history()).await?;
    let by_id: Vec<_> = open.iter().filter(|asked| asked.question.file.as_str() == file).collect();
    let by_name = || open.iter().filter(|asked| fold(&asked.question.name) == fold(file)).collect();
    let problem = match if by_id.is_empty() { by_name() } else { by_id }[..] {
        [Asked { question: Escalation { file, ticket: Some(ticket), .. }, .. }] => {
            pen.done.result.insert("dismissed".into(), file.as_str().into());
            let (file, stamp) = (file.clone(), ticket.stamp.clone());
            return pen.note(vec![Entry::Dismissed { at: Timestamp::now(), file, stamp }]);
        }
        [_, _, ..] => "Several open questions are",
        _ => "No open question is",
    };
    let message = format!("{problem} about \"{}\".", label(file));
    Err(Error::new(Code::NotFound, message, "Give the file's path as `files-agent inbox list` shows it."))
}
