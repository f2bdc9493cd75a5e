//! Where documents like this one are filed. Pure and deterministic: examples in, a verdict out.
//!
//! Invariant: a folder is named only if the vote and the linear model agree on its family, the lead clears the bar
//! that trials on this drive set, and the document itself picks the folder within the family.

mod bars;
mod dating;
mod document;
mod doubt;
mod family;
mod heading;
mod index;
mod judge;
mod lineage;
mod paper;
mod period;

use std::collections::HashMap;

use drive::record::report::Cause;
use drive::text::{MEMBER_ENDS, PAGE_ENDS};

use self::document::Document;
pub use self::doubt::Doubt;
use self::family::Families;
pub use self::heading::is_stamp;
use self::index::Index;
pub use self::paper::Paper;
use self::period::Period;
pub use self::period::{has_years_of, is_dated, series_of};
use super::dates::{Date, Dates, ORDERS, Pick};

/// So many of its nearest examples show how long such a document is.
const USUAL_AMONG: usize = 8;
/// The pages of a longer kind of document, such as minutes, may be about anything.
const SHORT_PAGES: usize = 2;
const TITLE_LINES: usize = 3;

pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub folder: &'a str,
    pub document: &'a Document,
}

pub struct Model<'a> {
    examples: Vec<Example<'a>>,
    index: Index,
    families: Families<'a>,
    bars: HashMap<usize, f32>,
}

pub struct Verdict {
    /// It may be the next of a series, and not exist yet.
    pub folder: Result<String, Doubt>,
    /// Only likeness is wanting: nothing that the document states speaks against its first guess.
    pub is_open: bool,
    /// The positions of the most similar examples in the likeliest family.
    pub nearest: Vec<usize>,
    /// Best first. They need not exist.
    pub guesses: Vec<String>,
}

impl<'a> Model<'a> {
    pub fn new(folders: &[&'a str], examples: Vec<Example<'a>>) -> Self {
        let index = Index::new(&examples.iter().map(|example| example.document).collect::<Vec<_>>());
        let families = Families::new(folders, &examples);
        let bars = bars::calibrate(&index, &families.of);
        Self { examples, index, families, bars }
    }

    /// `None` for a document unlike anything filed. `name` is one that a person gave it.
    pub fn verdict(&self, paper: &Paper, name: Option<&str>) -> Option<Verdict> {
        let mut verdict = self.of_one(&paper.first)?;
        let Ok(folder) = &verdict.folder else { return Some(verdict) };
        let goes_along = |member: &Document| {
            heading::is_small_print(&member.heading)
                || self.of_one(member).is_some_and(|it| it.folder.as_ref() == Ok(folder))
        };
        let doubt = if !paper.members.iter().all(|member| member.as_ref().is_some_and(goes_along)) {
            Some(Doubt::MixedContents)
        } else if name.is_some_and(|name| dates_disagree(name, &paper.first, folder)) {
            Some(Doubt::NameDisagrees)
        } else {
            self.strange_page(paper, self.families.of[verdict.nearest[0]]).map(Doubt::StrangePage)
        };
        if let Some(doubt) = doubt {
            // A suggestion may be accepted with its whole group, and nobody would look inside this file.
            verdict = Verdict { folder: Err(doubt), is_open: false, guesses: Vec::new(), ..verdict };
        }
        Some(verdict)
    }

    fn of_one(&self, document: &Document) -> Option<Verdict> {
        let ranking = self.index.ranking(&self.index.vector(document));
        let &(closest, _) = ranking.first().filter(|nearest| nearest.1 >= judge::MIN_LIKENESS)?;
        if document.repeats(self.examples[closest].document) {
            let folder = Err(Doubt::Resent);
            return Some(Verdict { folder, is_open: false, nearest: vec![closest], guesses: Vec::new() });
        }
        let opinion = judge::judge(&self.index, &self.families.of, ranking.iter().copied())?;
        let family = opinion.families[0];
        let stated = self.families.folder(family, document);
        let is_close = self.bars.get(&family).is_some_and(|bar| opinion.lead < *bar);
        let doubt = opinion.doubt().or(is_close.then_some(Doubt::Rivals));
        let guess = |&family: &usize| match self.families.folder(family, document) {
            Ok(folder) => Some(folder),
            Err(Doubt::OtherKind(_) | Doubt::SeveralNames) => None,
            Err(doubt) if doubt.cause() == Cause::Sender || self.families.is_by_date(family) => {
                self.families.proposal(family, document)
            }
            Err(_) => Some(
                self.examples[ranking.iter().find(|near| self.families.of[near.0] == family)?.0]
                    .folder
                    .into(),
            ),
        };
        let open_families = if doubt.is_some() { &opinion.families[..] } else { &opinion.families[..1] };
        let guesses = open_families.iter().filter_map(guess).collect();
        Some(Verdict {
            is_open: stated.is_ok(),
            folder: doubt.map_or(stated, Err),
            nearest: opinion.nearest,
            guesses,
        })
    }

    /// The first page, past the usual length of its kind, that has another kind or date in its heading or is
    /// unlike any document of its family.
    fn strange_page(&self, paper: &Paper, family: usize) -> Option<usize> {
        let kin = |document| {
            let ranking = self.index.ranking(&self.index.vector(document));
            ranking.into_iter().filter(|near| self.families.of[near.0] == family)
        };
        let lengths = kin(&paper.first).take(USUAL_AMONG).map(|near| self.examples[near.0].document.pages);
        let usual = lengths.max().filter(|usual| *usual <= SHORT_PAGES)?;
        let heading = |it: &Document| {
            let kind = heading::kind(it.heading.iter().take(TITLE_LINES).flat_map(|line| words(line)))?;
            Some((kind.row, it.dates.pick(Pick::Own)?))
        };
        let opens_another =
            |page| heading(page).zip(heading(&paper.first)).is_some_and(|(own, first)| own != first);
        let is_unlike = |page| kin(page).next().is_none_or(|near| near.1 < judge::MIN_LIKENESS);
        let mut further = paper
            .pages
            .iter()
            .filter(|(number, page)| *number > usual && !heading::is_small_print(&page.heading));
        further.find(|(_, page)| opens_another(page) || is_unlike(page)).map(|page| page.0)
    }
}

/// Whether the name has a date that is not the text's own, and that lies outside the folder's period.
fn dates_disagree(name: &str, document: &Document, folder: &str) -> bool {
    let Some((named, period)) = Dates::of(name).pick(Pick::Own).zip(Period::of_path(folder)) else {
        return false;
    };
    let readings = |date: Date| ORDERS.map(|order| date.read(order).months());
    let is_printed = document.dates.pick(Pick::Own).is_some_and(|own| readings(own) == readings(named));
    !is_printed && !readings(named).as_flattened().iter().any(|month| period.0.contains(month))
}
