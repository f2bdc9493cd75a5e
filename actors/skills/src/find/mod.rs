//! `find` and the register on a folder: what they read from the drive. The catalogue decides.

mod enclosed;
mod gather;
mod hearing;
mod marks;
mod register;
mod report;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use catalogue::{Case, Catalogue, Copies, Family, Found, House, Scope, Verdict};
use drive::{Compare, FileFilter, FileId, Gap, Reader};
use futures::try_join;
use supervision::Result;

use self::hearing::Hearing;
pub(crate) use self::marks::{Marked, marks, part_of};
pub(crate) use self::register::listed;
pub(crate) use self::report::differences;
use crate::{Finding, Parts, Rules};

/// Besides the sure drawings, the register reads the title blocks of this many other PDFs and scans.
const MAX_DOUBTFUL: usize = 5000;

pub(crate) async fn find(
    reader: &Reader,
    rules: &Rules,
    question: &str,
    revision: Option<&str>,
    among: Parts,
) -> Result<Finding> {
    let (listing, parts) = try_join!(reader.files(FileFilter::Names), reader.parts())?;
    let house = House::new(&listing, rules.drawings(), rules.roles(), &parts);
    find_in(reader, &house, question, revision, among).await
}

pub(crate) async fn find_in(
    reader: &Reader,
    house: &House<'_>,
    question: &str,
    revision: Option<&str>,
    among: Parts,
) -> Result<Finding> {
    let (listing, mut hearing) = (house.listing, Hearing::new(reader));
    let (catalogue, found) = gather::gather(house, &mut hearing, question).await?;
    let inquiry = report::Question { words: question, revision, among, catalogue: &catalogue };
    let found = found.keep(|key| among.admit(&catalogue, key));
    let case = match &found {
        Found::One(asked) => {
            catalogue.case(&asked.key).map(|case| (Case { asked: asked.revision.as_ref(), ..case }, asked))
        }
        Found::Several(keys) => return Ok(inquiry.several(keys, &listing.gaps, hearing.unseen)),
        Found::Nothing => None,
    };
    let key = case.as_ref().map_or_else(
        || names::words::key(&Found::code_in(question)),
        |(_, it)| catalogue.whole_part(it).into(),
    );
    let enclosed = enclosed::waiting(reader, (house, &catalogue), &key, &mut hearing.unseen).await?;
    let Some((case, asked)) = case else {
        hearing.unseen.extend(enclosed.iter().map(enclosed::remark));
        return Ok(inquiry.nothing(&listing.gaps, hearing.unseen));
    };
    let checked = decide(reader, &[case], &listing.gaps).await?;
    let mut scans = hearing.waiting_scans(&case).await?;
    scans.extend(enclosed);
    Ok(inquiry.one_part(asked, &checked, &scans, hearing.unseen))
}

pub(crate) async fn register(reader: &Reader, rules: &Rules, among: Parts) -> Result<Finding> {
    let (listing, parts) = try_join!(reader.files(FileFilter::Names), reader.parts())?;
    let house = House::new(&listing, rules.drawings(), rules.roles(), &parts);
    let mut hearing = Hearing::new(reader);
    let mut catalogue = house.catalogue(&Scope::Everything, &hearing.blocks);
    let sure = catalogue.sheets().iter().filter(|sheet| sheet.is_vouched_for()).count();
    if hearing.sweep(&catalogue, sure + MAX_DOUBTFUL).await? {
        catalogue = house.catalogue(&Scope::Everything, &hearing.blocks);
    }
    hearing.unseen.extend(enclosed::unopened(&house));
    let cases = catalogue.parts().filter(|key| among.admit(&catalogue, key));
    let cases: Vec<_> = cases.filter_map(|key| catalogue.case(key)).collect();
    Ok(register::report(&catalogue, &decide(reader, &cases, &listing.gaps).await?, hearing.unseen))
}

impl Parts {
    fn admit(self, catalogue: &Catalogue, key: &str) -> bool {
        self == Self::All || catalogue.family(key).is_some_and(Family::is_surely_a_part)
    }
}

/// Verdicts, with what the files' bytes added to them.
struct Checked<'a> {
    verdicts: Vec<(Case<'a>, Verdict<'a>)>,
    /// Current files of no length.
    empty: HashSet<FileId>,
    gaps: Vec<Gap>,
}

impl Checked<'_> {
    /// What somebody who takes the current drawing must know.
    fn warnings(&self, case: &Case, verdict: &Verdict) -> Vec<String> {
        let empty = verdict.current.iter().find(|drawing| self.empty.contains(&drawing.id));
        let empty = empty.map(|drawing| format!("{} is an empty file.", report::shown(&drawing.id)));
        empty.into_iter().chain(case.warnings(verdict)).collect()
    }
}

/// Compares bytes only where they could settle a conflict.
async fn decide<'a>(reader: &Reader, cases: &[Case<'a>], gaps: &[Gap]) -> Result<Checked<'a>> {
    let mut verdicts: Vec<_> = cases.iter().map(|case| (*case, case.decide(&Copies::default()))).collect();
    let mut gaps = gaps.to_vec();
    let is_open = |verdict: &Verdict| verdict.to_compare.len() > 1;
    let open = verdicts.iter().filter(|(_, verdict)| is_open(verdict));
    let files: BTreeSet<&FileId> = open.flat_map(|(_, verdict)| verdict.to_compare.iter().copied()).collect();
    if !files.is_empty() {
        let (groups, unread) =
            reader.identical(Compare::Among(Arc::from_iter(files.into_iter().cloned()))).await?;
        gaps.extend(unread);
        let copies = Copies::new(groups);
        for (case, verdict) in verdicts.iter_mut().filter(|(_, verdict)| is_open(verdict)) {
            *verdict = case.decide(&copies);
        }
    }
    let current =
        verdicts.iter().flat_map(|(_, verdict)| &verdict.current).map(|drawing| drawing.id.clone()).collect();
    let current = reader.files(FileFilter::These(current)).await?;
    let empty =
        current.files.iter().filter(|file| file.size == Some(0)).map(|file| file.id.clone()).collect();
    Ok(Checked { verdicts, empty, gaps })
}
