//! Who holds which revision. What they hold is set against the drive as it is now, so it does not matter how a
//! revision came to be superseded.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use drive::record::sending::{Holder, Holders, Holding, Packed, Release, Sent};
use drive::{Fact, File, FileFilter, FileId, Reader, Record, Status, text};
use names::words::key;
use serde_json::json;
use supervision::Result;

use super::{Said, any_revision, find_all};
use crate::{Finding, Rules, Skill};

/// The packs that have gone out from a drive.
#[derive(Clone, Debug, Default)]
pub struct Packs {
    /// Oldest first.
    pub sent: Arc<[Sent]>,
    /// The records that could not be read, in sentences.
    pub unread: Vec<String>,
}

/// For each part and each who was sent it, the last pack that had it. With `code`, of that part only.
pub fn last_sent<'a>(packs: &'a Packs, code: Option<&str>) -> Vec<(&'a Sent, &'a Packed)> {
    let (wanted, mut last) = (code.map(key), BTreeMap::new());
    for (sent, packed) in
        packs.sent.iter().flat_map(|sent| sent.parts.iter().map(move |packed| (sent, packed)))
    {
        let part = key(&packed.part);
        if wanted.as_ref().is_none_or(|wanted| *wanted == part) {
            last.insert((part, text::fold(&sent.to)), (sent, packed));
        }
    }
    last.into_values().collect()
}

fn holder(sent: &Sent, packed: &Packed, standing: Holding, current: (Option<String>, Vec<FileId>)) -> Holder {
    Holder {
        who: sent.to.clone(),
        part: packed.part.clone(),
        revision: packed.revision.clone(),
        files: packed.files.iter().map(|it| it.file.clone()).collect(),
        sent_at: sent.at,
        sent_by: sent.by.clone(),
        standing,
        current_revision: current.0,
        current_files: current.1,
    }
}

fn record(holder: Holder) -> Record {
    Record::new(Skill::DrawingHolders, Status::Info, Fact::Holder(holder))
}

/// Those who hold another revision than the one that is being released.
pub(crate) fn replaced(
    packs: &Packs,
    Release { part, revision, .. }: &Release,
) -> impl Iterator<Item = Record> {
    let others = last_sent(packs, Some(part))
        .into_iter()
        .filter(move |(_, held)| held.revision.as_ref() != Some(revision));
    others.map(|(sent, held)| {
        record(holder(sent, held, Holding::Superseded, (Some(revision.clone()), Vec::new())))
    })
}

pub(crate) async fn holders(
    reader: &Reader,
    rules: &Rules,
    packs: &Packs,
    words: Option<&str>,
    only_stale: bool,
) -> Result<Finding> {
    // A part that has left the drive is still held, under the code that it was sent by.
    let mut part = words.map(text::name);
    if let Some(words) = words.filter(|words| last_sent(packs, Some(words)).is_empty()) {
        let said = find_all(reader, rules, &[any_revision(words)]).await?;
        part = said.first().and_then(Said::part).map(|inquiry| inquiry.part.clone()).or(part);
    }
    let held = last_sent(packs, part.as_deref());
    let codes = BTreeSet::from_iter(held.iter().map(|(_, packed)| packed.part.as_str()));
    let said = find_all(reader, rules, &Vec::from_iter(codes.iter().copied().map(any_revision))).await?;
    let present =
        reader.files(FileFilter::These(said.iter().flat_map(Said::current_files).collect())).await?;
    let said = BTreeMap::from_iter(codes.into_iter().zip(&said));

    let mut holders = Vec::new();
    for (sent, packed) in held {
        // A near spelling is another part.
        let now = said
            .get(packed.part.as_str())
            .filter(|it| it.named().is_some_and(|(it, _)| key(&it.part) == key(&packed.part)));
        let (revision, files) = (
            now.and_then(|it| it.named()?.1.cloned()),
            Vec::from_iter(now.into_iter().flat_map(|it| it.current_files())),
        );
        let standing = match now {
            None => Holding::Unconfirmed,
            Some(_) if revision != packed.revision => Holding::Superseded,
            Some(_) if are_as_sent(reader, packed, &files, &present.files).await? => Holding::Current,
            Some(_) => Holding::Changed,
        };
        holders.push(holder(sent, packed, standing, (revision, files)));
    }
    holders.retain(|holder| !only_stale || holder.standing != Holding::Current);
    holders.sort_by_cached_key(|holder| (holder.standing, text::fold(&holder.who)));
    let head = Holders { part, only_stale, sent_to: None, unread: packs.unread.clone() };
    let mut finding = Finding::new(
        vec![Record::new(Skill::DrawingHolders, Status::Info, Fact::Holders(head))],
        json!({"holders": holders}),
    );
    finding.records.extend(holders.into_iter().map(record));
    Ok(finding)
}

/// Whether the current files are all of those that were sent, and no others. A file is read only if its size and time
/// do not show that.
async fn are_as_sent(reader: &Reader, packed: &Packed, current: &[FileId], present: &[File]) -> Result<bool> {
    let as_sent = |id: &FileId| {
        let stamp = present.get(present.binary_search_by(|file| file.id.cmp(id)).ok()?)?.stamp();
        packed
            .files
            .iter()
            .find(|sent| sent.file == *id && sent.stamp == stamp)
            .map(|sent| sent.sha256.clone())
    };
    let mut checksums = BTreeSet::from_iter(current.iter().map(as_sent).filter(Option::is_some));
    let doubtful: Arc<[_]> = current.iter().filter(|id| as_sent(id).is_none()).cloned().collect();
    if !doubtful.is_empty() {
        checksums.extend(reader.checksums(doubtful).await?);
    }
    Ok(checksums == packed.files.iter().map(|sent| Some(sent.sha256.clone())).collect())
}
