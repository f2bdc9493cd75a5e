//! Which files of a part stand for two revisions. The drive lays them over each other.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use drive::record::drawing::{Current, Match};
use drive::record::sending::Compared;
use drive::{Fact, FileId, Reader, Record, Status, path, text};
use names::{Conventions, Format, Revision};
use supervision::{Code, Error, Result};

use super::{Said, any_revision, find_all};
use crate::{Finding, Rules, Skill};

/// A file of the part that says its revision.
struct Issue {
    file: FileId,
    revision: Revision,
    /// It is, or once was, in use.
    is_released: bool,
}

fn issues(Said(records): &Said) -> Vec<Issue> {
    let issue = |record: &Record| {
        let (drawing, is_released) = match &record.fact {
            Fact::CurrentDrawing(Current { drawing, .. })
            | Fact::SupersededDrawing(drawing)
            | Fact::StaleExport(drawing) => (drawing, true),
            Fact::CandidateDrawing(drawing) | Fact::DraftDrawing(drawing) | Fact::WaitingDrawing(drawing) => {
                (drawing, false)
            }
            _ => return None,
        };
        Some(Issue {
            file: record.target_id.as_ref()?.into(),
            revision: Revision::parse(drawing.revision.as_ref()?)?,
            is_released,
        })
    };
    records.iter().filter_map(issue).collect()
}

/// The latest released revision before `to`, if the order is plain.
fn previous<'a>(all: &'a [Issue], to: &Revision, house: &Conventions) -> Option<&'a Revision> {
    let is_before = |a: &Revision, b: &Revision| names::order(a, b, house) == Some(Ordering::Less);
    let earlier = Vec::from_iter(
        all.iter().filter(|it| it.is_released && is_before(&it.revision, to)).map(|it| &it.revision),
    );
    earlier
        .iter()
        .copied()
        .find(|latest| earlier.iter().all(|other| other == latest || is_before(other, latest)))
}

/// Its PDFs, or else its scans. A second copy under the same name is left out.
fn sheets_of(all: &[Issue], revision: &Revision) -> Vec<FileId> {
    let name = |issue: &Issue| text::fold(path::split(issue.file.as_str()).1);
    let is_pictured =
        |issue: &&Issue| Format::of(&name(issue)).is_some_and(|(_, format)| format.is_general());
    let mut sheets =
        Vec::from_iter(all.iter().filter(|issue| issue.revision == *revision).filter(is_pictured));
    let (has_pdf, is_released) =
        (sheets.iter().any(|it| name(it).ends_with(".pdf")), sheets.iter().any(|it| it.is_released));
    let mut seen = HashSet::new();
    sheets.retain(|it| {
        (!has_pdf || name(it).ends_with(".pdf")) && it.is_released == is_released && seen.insert(name(it))
    });
    sheets.into_iter().map(|issue| issue.file.clone()).collect()
}

pub(crate) async fn compare(
    reader: &Reader,
    rules: &Rules,
    words: &str,
    from: Option<&str>,
    to: Option<&str>,
) -> Result<Finding> {
    let missing = |message: String, hint: &str| Error::new(Code::NotFound, message, hint);
    let said = find_all(reader, rules, &[any_revision(words)]).await?.pop().unwrap_or(Said(Vec::new()));
    let inquiry = said
        .part()
        .filter(|it| !it.grounds.iter().flat_map(|it| &it.read_as).any(|it| it.by == Match::Spelling));
    let Some(part) = inquiry.map(|inquiry| inquiry.part.clone()) else {
        return Err(missing(
            format!("\"{}\" is not the code of one part.", text::name(words)),
            "Find the part first, and give its code.",
        ));
    };
    let all = issues(&said);
    let mut known = Vec::from_iter(all.iter().map(|issue| issue.revision.to_string()));
    known.sort();
    known.dedup();
    let hint = if known.len() < 2 {
        "It takes two revisions to compare.".into()
    } else {
        format!("Name two of these: {}.", known.join(", "))
    };
    let called = |typed: &str| {
        let found = all.iter().map(|issue| &issue.revision).find(|revision| revision.is_called(typed));
        found.ok_or_else(|| missing(format!("{part} has no revision {}.", text::name(typed)), &hint))
    };
    let current = said.named().and_then(|(_, revision)| revision).cloned();
    let waiting = said
        .0
        .iter()
        .find_map(|it| if let Fact::WaitingDrawing(it) = &it.fact { it.revision.clone() } else { None });
    let is_later = |new: &String| {
        let [new, current] = [Some(new), current.as_ref()].map(|it| Revision::parse(it?));
        new.zip(current).and_then(|(new, current)| names::order(&new, &current, rules.drawings()))
            == Some(Ordering::Greater)
    };
    let new = waiting.filter(is_later).or(current.clone());
    let to = match if to == Some("new") { new.as_deref() } else { to.or(current.as_deref()) } {
        Some(typed) => called(typed)?,
        None => return Err(missing(format!("No revision of {part} can be named as current."), &hint)),
    };
    let from = match from {
        Some(typed) => called(typed)?,
        None => previous(&all, to, rules.drawings())
            .ok_or_else(|| missing(format!("No revision of {part} plainly comes before {to}."), &hint))?,
    };
    let [from_files, to_files] = [from, to].map(|revision| sheets_of(&all, revision));
    if let Some((revision, _)) =
        [(from, &from_files), (to, &to_files)].into_iter().find(|(_, files)| files.is_empty())
    {
        return Err(missing(
            format!("Revision {revision} of {part} has no PDF or scan."),
            "Keep a PDF of each revision.",
        ));
    }
    let overlay = reader.overlay([&from_files, &to_files].map(|files| Arc::from(&files[..]))).await?;
    let (comparison, picture) = overlay.map_err(|why| {
        missing(
            format!("Revisions {from} and {to} of {part} could not be compared: {}.", text::error(&why)),
            "Open them side by side.",
        )
    })?;
    let compared = Compared {
        part: part.clone(),
        from: from.to_string(),
        to: to.to_string(),
        from_files,
        to_files,
        comparison,
    };
    let record = Record::new(Skill::CompareRevisions, Status::Info, Fact::Comparison(compared.clone()))
        .about(&part, &part);
    Ok(Finding { picture: Some(picture), ..Finding::new(vec![record], compared) })
}
