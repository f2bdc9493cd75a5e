//! A name for a file that a scanner or a camera named, like those of its neighbours. Pure.
//!
//! Invariant: every number and date in a new name is read from that document's own text.

mod form;
mod machine;

use std::collections::HashSet;

use self::form::Form;
pub use self::machine::{MAKERS, is_machines};
use super::dates::{Dates, Day, Label, Order, Pick, tokens};
use super::model::is_stamp;

/// A number or a word further down is one that the document only mentions.
const OPENING_TOKENS: usize = 150;
/// The neighbours most like the document have a say.
const VOTERS: usize = 8;
/// A form must give the names of this many of them, or of all if there are only two.
const SUPPORT: usize = 3;
/// The share that a document must reach of the likeness among those whose form it takes.
const USUAL_SHARE: f32 = 0.6;
/// A line that ends in one of these is half a title.
const RUNS_ON: &str = "of for to and the der und de du et";
const HEADING_TOKENS: usize = 40;
const MAX_HEADING_CHARS: usize = 60;

/// Where a number stands in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Place {
    after: Label,
    /// It is only the start of a code, as in `1217/2` and `0346-B`.
    goes_on: bool,
}

/// What a name can be made from.
pub struct Source {
    dates: Dates,
    numbers: Vec<(Place, String)>,
    words: HashSet<String>,
    first_line: String,
}

impl Source {
    pub fn new(text: &str) -> Self {
        let opening: Vec<_> = tokens(text).take(OPENING_TOKENS).collect();
        let numbers = opening.iter().enumerate().filter(|(_, token)| token.is_number());
        let place = |at: usize| Place {
            after: Label::of(&opening[..at]),
            goes_on: opening.get(at + 1).is_some_and(|next| matches!(next.gap, "" | "-" | "/")),
        };
        Self {
            numbers: numbers.map(|(at, token)| (place(at), token.text.into())).collect(),
            words: opening.iter().map(|it| it.text.to_lowercase()).collect(),
            first_line: text
                .lines()
                .find(|line| !is_stamp(line))
                .unwrap_or_default()
                .chars()
                .take(MAX_HEADING_CHARS + 1)
                .collect(),
            dates: Dates::of(text),
        }
    }

    fn day(&self, (pick, order): (Pick, Order)) -> Option<Day> {
        Some(self.dates.pick(pick)?.read(order))
    }

    fn number_at(&self, place: Place) -> Option<&str> {
        self.numbers.iter().find(|number| number.0 == place).map(|number| number.1.as_str())
    }

    fn places_of<'s>(&'s self, digits: &'s str) -> impl Iterator<Item = Place> {
        let places = self.numbers.iter().map(|number| number.0);
        places.filter(move |place| self.number_at(*place) == Some(digits)).take(2)
    }

    /// Whether the text prints this number.
    pub fn has_number(&self, digits: &str) -> bool {
        self.numbers.iter().any(|number| number.1 == digits)
    }

    fn has_word(&self, word: &str) -> bool {
        self.words.contains(&word.to_lowercase())
    }

    /// A notice that is filed among minutes is not named as they are. `others` has the likest first.
    fn is_of_a_kind_with(&self, others: &[&Self]) -> bool {
        let [likest, rest @ ..] = others else { return false };
        let usual = rest.iter().map(|other| likest.likeness(other)).fold(1.0, f32::min);
        self.likeness(likest) >= USUAL_SHARE * usual
    }

    fn likeness(&self, other: &Self) -> f32 {
        self.words.intersection(&other.words).count() as f32
            / self.words.union(&other.words).count().max(1) as f32
    }
}

/// A filed document: its name without the extension, and its text.
pub type Neighbour<'a> = (String, &'a Source);

/// Without an extension. It may hold signs that no file name can.
pub fn name(source: &Source, mut neighbours: Vec<Neighbour>) -> Option<String> {
    neighbours.sort_by_cached_key(|(_, other)| std::cmp::Reverse(source.likeness(other).to_bits()));
    like_theirs(source, &neighbours).or_else(|| date_and_title(source, &neighbours))
}

fn like_theirs(source: &Source, all: &[Neighbour]) -> Option<String> {
    let neighbours = all.get(..VOTERS).unwrap_or(all);
    let mut forms: Vec<_> = neighbours.iter().flat_map(|(stem, theirs)| Form::all_of(stem, theirs)).collect();
    let mut seen = HashSet::new();
    forms.retain(|form| seen.insert(form.clone()));
    let supported = |form: Form| {
        let given: Vec<_> =
            neighbours.iter().filter(|(stem, theirs)| form.gives(theirs, stem)).map(|it| it.1).collect();
        // A word that they all take from their texts, such as a sender, must be in this one too.
        let is_true = |word| source.has_word(word) || !given.iter().all(|theirs| theirs.has_word(word));
        let is_clear = given.len() >= neighbours.len().clamp(2, SUPPORT)
            && form.words().all(is_true)
            && source.is_of_a_kind_with(&given);
        is_clear.then(|| ((given.len(), form.dated_pieces()), form, given))
    };
    let (_, form, given) = forms.into_iter().rev().filter_map(supported).max_by_key(|found| found.0)?;
    let name = form.name(source, &given)?;
    // Only a running number would tell it from that one, whose heading it may have been made from.
    let is_anothers = |(stem, _): &Neighbour| *stem != name && form::without_serial(stem) == name;
    (!all.iter().any(is_anothers)).then_some(name)
}

/// Only where the first line is a title, and the document leaves no doubt of its date. A line that a neighbour
/// opens with too is a letterhead.
fn date_and_title(
    Source { dates, first_line: title, .. }: &Source,
    neighbours: &[Neighbour],
) -> Option<String> {
    let is_title = title.chars().count() <= MAX_HEADING_CHARS
        && !title.contains(|c: char| c.is_numeric() || c == ':')
        && !tokens(title).last().is_none_or(|last| last.is_among(RUNS_ON))
        && neighbours.iter().all(|(_, other)| other.first_line != *title);
    let date = dates.pick(Pick::Own).filter(|own| dates.pick(Pick::Latest) == Some(*own))?.sure().civil()?;
    (is_title && dates.place(Pick::Own)? < HEADING_TOKENS).then(|| format!("{date} {title}"))
}
