//! Where documents like this one are filed. Pure and deterministic: examples in, a verdict out.
//!
//! Invariant: a folder is named only if the vote and the linear model agree on its family, both clear the bars
//! that trials on this drive set, and the document itself picks the folder within the family.

mod bars;
mod document;
mod family;
mod index;
mod judge;
mod lineage;
mod period;

use std::collections::HashMap;

use self::bars::Bar;
pub use self::document::{Document, words};
use self::family::Families;
use self::index::Index;
pub use self::period::is_dated;

#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub folder: &'a str,
    pub document: &'a Document,
}

pub struct Model<'a> {
    examples: Vec<Example<'a>>,
    index: Index,
    families: Families<'a>,
    bars: HashMap<usize, Bar>,
}

pub struct Verdict<'a> {
    /// Or why not, in words that follow "It is most like these, but".
    pub folder: Result<&'a str, String>,
    /// What the document states rules out the folder of its nearest examples.
    pub ruled_out: bool,
    /// The positions of the most similar examples in the likeliest family.
    pub nearest: Vec<usize>,
    /// Best first.
    pub guesses: Vec<&'a str>,
}

impl<'a> Model<'a> {
    pub fn new(folders: &[&'a str], examples: Vec<Example<'a>>) -> Self {
        let index = Index::new(&examples.iter().map(|example| example.document).collect::<Vec<_>>());
        let families = Families::new(folders, &examples);
        let bars = bars::calibrate(&index, &families.of);
        Self { examples, index, families, bars }
    }

    /// `None` for a document unlike anything filed.
    pub fn verdict(&self, document: &Document) -> Option<Verdict<'a>> {
        let ranking = self.index.ranking(&self.index.vector(document));
        ranking.first().filter(|nearest| nearest.1 >= judge::MIN_LIKENESS)?;
        let opinion = judge::judge(&self.index, &self.families.of, ranking.iter().copied())?;
        let family = *opinion.families.first()?;
        let folder = match self.bars.get(&family) {
            None => Err("too few documents like it are filed together".into()),
            Some(bar) if opinion.is_outlier() || opinion.score < bar.score => {
                Err("the likeness is too weak".into())
            }
            Some(bar) if !opinion.agreed || opinion.margin < bar.margin => {
                Err("documents in other folders are too much like it".into())
            }
            Some(_) => self.families.folder(family, document),
        };
        let guess = |&family: &usize| {
            let nearest = ranking.iter().find(|near| self.families.of[near.0] == family)?;
            Some(self.families.folder(family, document).unwrap_or(self.examples[nearest.0].folder))
        };
        let guesses = opinion.families.iter().filter_map(guess).collect();
        let ruled_out = self.families.folder(family, document).is_err();
        Some(Verdict { folder, ruled_out, nearest: opinion.nearest, guesses })
    }
}
