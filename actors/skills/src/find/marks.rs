//! From files to their parts: which are current drawings and which are superseded, decided as for the register.

use std::collections::{BTreeSet, HashMap, HashSet};

use catalogue::{Catalogue, Family, House, Scope};
use drive::record::report::Mark;
use drive::{FileFilter, FileId, Reader, path};
use futures::try_join;
use serde_json::json;
use supervision::Result;

use super::decide;
use super::gather::SMALL_DRIVE;
use super::hearing::Hearing;
use crate::issues::hear;
use crate::shared::may_show_a_block;
use crate::{Finding, Rules};

pub(crate) struct Marked {
    pub mark: Mark,
    /// The key of its part.
    pub part: String,
}

pub(crate) async fn marks(
    reader: &Reader,
    house: &House<'_>,
    files: &[&FileId],
) -> Result<HashMap<FileId, Marked>> {
    let Some(catalogue) = catalogue_about(reader, house, files).await? else { return Ok(HashMap::new()) };
    let keys = parts_of(&catalogue, files);
    let cases: Vec<_> = keys.iter().filter_map(|key| catalogue.case(key)).collect();
    let mut marked = HashMap::new();
    for (key, (_, verdict)) in keys.iter().zip(decide(reader, &cases, &[]).await?.verdicts) {
        let old = verdict.superseded.iter().chain(&verdict.stale).map(|one| (one, Mark::Superseded));
        for (one, mark) in verdict.current.iter().map(|one| (one, Mark::Current)).chain(old) {
            marked.insert(one.id.clone(), Marked { mark, part: key.to_string() });
        }
    }
    Ok(marked)
}

pub(crate) async fn part_of(reader: &Reader, rules: &Rules, file: &FileId) -> Result<Finding> {
    let (listing, parts) = try_join!(reader.files(FileFilter::Names), reader.parts())?;
    let house = House::new(&listing, rules.drawings(), rules.roles(), &parts);
    let code = |catalogue: Catalogue| {
        let has_it = |family: &&Family| family.all().any(|one| one.id == *file);
        catalogue
            .parts()
            .filter_map(|key| catalogue.family(key))
            .find(has_it)
            .map(|family| family.code.clone())
    };
    let part = catalogue_about(reader, &house, &[file]).await?.and_then(code);
    Ok(Finding::new(Vec::new(), json!({"part": part})))
}

/// With the title blocks of these files' parts heard. `None` if none of them shows a part.
async fn catalogue_about<'a>(
    reader: &Reader,
    house: &House<'a>,
    files: &[&FileId],
) -> Result<Option<Catalogue<'a>>> {
    let mut hearing = Hearing::new(reader);
    let sheets = files.iter().copied().filter(|id| may_show_a_block(path::split(id.as_str()).1)).collect();
    hear(reader, sheets, false, &mut hearing.blocks).await?;
    let drawings = files.iter().filter_map(|id| house.read(id, &hearing.blocks));
    let codes: BTreeSet<_> =
        drawings.map(|one| one.code).chain(hearing.numbers().map(String::from)).collect();
    if codes.is_empty() {
        return Ok(None);
    }
    let is_small = house.listing.files.len() <= SMALL_DRIVE;
    let scope = if is_small { Scope::Everything } else { Scope::About(codes.into_iter().collect()) };
    let mut catalogue = house.catalogue(&scope, &hearing.blocks);
    let mut has_news = false;
    for key in parts_of(&catalogue, files) {
        has_news |= hearing.listen(&catalogue.to_hear(key)).await?;
    }
    if has_news {
        catalogue = house.catalogue(&scope, &hearing.blocks);
    }
    Ok(Some(catalogue))
}

/// The parts in the register that these files show.
fn parts_of<'c>(catalogue: &'c Catalogue, files: &[&FileId]) -> Vec<&'c str> {
    let files: HashSet<_> = files.iter().copied().collect();
    let shown: HashSet<_> =
        catalogue.drawings().filter(|one| files.contains(&one.id)).map(|one| &*one.key).collect();
    catalogue.parts().filter(|key| shown.contains(key)).collect()
}
