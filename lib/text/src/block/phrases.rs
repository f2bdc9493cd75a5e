//! Words joined into phrases, and phrases told apart as captions and values.

use kurbo::{Point, Rect};

use super::cells::Grid;
use super::labels::{self, Meaning};
use super::values::Field;
use crate::page::{Heading, Word};

#[derive(Clone, Debug)]
pub struct Phrase {
    pub text: String,
    pub place: Rect,
    /// The height of a capital.
    pub size: f64,
    /// It runs across the sheet as that is being read.
    pub is_turned: bool,
    pub caption: Option<Caption>,
}

#[derive(Clone, Debug)]
pub struct Caption {
    pub meaning: Meaning,
    /// What follows in the same phrase.
    pub value: String,
    pub has_colon: bool,
}

impl Phrase {
    pub fn meaning(&self) -> Option<Meaning> {
        self.caption.as_ref().map(|caption| caption.meaning)
    }

    /// "Rev B", which may be a caption with its value, or the value of another caption.
    pub fn is_bare_revision(&self) -> bool {
        let is_bare = |caption: &Caption| !caption.has_colon && !caption.value.is_empty();
        self.meaning() == Some(Meaning::Revision) && self.caption.as_ref().is_some_and(is_bare)
    }

    /// A caption by its colon, with letters that could not be made out.
    pub fn is_lost_caption(&self) -> bool {
        self.meaning() == Some(Meaning::Other)
            && self.text.ends_with(':')
            && self.text.contains(char::REPLACEMENT_CHARACTER)
    }

    /// Upright, and no caption.
    pub fn is_plain(&self) -> bool {
        !self.is_turned && self.caption.is_none()
    }

    pub fn is_level_with(&self, other: &Self) -> bool {
        let (a, b) = (self.place, other.place);
        a.y1.min(b.y1) - a.y0.max(b.y0) > a.height().min(b.height()) * 0.4
    }

    pub fn is_sized_like(&self, other: &Self) -> bool {
        self.size.max(other.size) < self.size.min(other.size) * 1.2
    }

    /// Whether `next` is the following line of one paragraph.
    pub fn runs_on_to(&self, next: &Self) -> bool {
        let (a, b) = (self.place, next.place);
        self.is_sized_like(next)
            && (0.0..self.size * 1.1).contains(&(b.y0 - a.y1))
            && a.x0 < b.x1
            && b.x0 < a.x1
    }
}

/// The phrases of a sheet that is turned so that `heading` is upright, as `grid` is.
pub fn phrases(words: &[Word], heading: Heading, grid: &Grid) -> Vec<Phrase> {
    let continues = |word: &Word, next: &Word| {
        let (a, b) = (word.heading.turn(word.place), word.heading.turn(next.place));
        let (size, gap) = (a.height().max(b.height()), b.x0 - a.x1);
        // Captions spill over the wall between them. A long value runs across walls, so only its gaps count.
        let is_caption = |word: &Word| labels::meaning(&word.text).is_some_and(|it| it != Meaning::Other);
        let spills = || grid.parts(a.center(), b.center().x) && is_caption(word) && is_caption(next);
        let is_walled =
            || word.heading == heading && (grid.parts(Point::new(a.x1, a.center().y), b.x0) || spills());
        word.heading == next.heading
            && (a.y1 - b.y1).abs() < size * 0.3
            && size < a.height().min(b.height()) * 1.15
            && (-0.5 * size..1.5 * size).contains(&gap)
            && !is_walled()
    };
    let mut pieces: Vec<&[Word]> = Vec::new();
    for mut line in words.chunk_by(continues) {
        while !line.is_empty() {
            pieces.extend(line.split_off(..next_caption(line)));
        }
    }
    let pieces = pieces.chunk_by(|above, below| is_one_caption(above, below));
    pieces.filter_map(|lines| phrase(&lines.concat(), heading)).collect()
}

/// A caption on two lines, such as "PART" over "NUMBER".
fn is_one_caption(above: &[Word], below: &[Word]) -> bool {
    let line = |words: &[Word]| phrase(words, words.first()?.heading);
    above.len() + below.len() <= 3
        && labels::meaning(&text_of(&[above, below].concat())).is_some()
        && above.iter().chain(below).all(|word| word.text.starts_with(char::is_alphabetic))
        && !text_of(above).contains(':')
        && line(above).zip(line(below)).is_some_and(|(above, below)| above.runs_on_to(&below))
        && below.iter().all(|word| word.text.len() > 1 && !word.text.contains(|c: char| c.is_ascii_digit()))
}

/// Where a second caption starts, in a line such as "Size: A4 Rev: B" or "SIZE DWG NO. REV".
fn next_caption(words: &[Word]) -> usize {
    const LONGEST_LINE: usize = 16;
    let is_caption = |words: &[Word]| caption(&text_of(words)).filter(|it| it.meaning != Meaning::Other);
    if words.len() > LONGEST_LINE || labels::opening(&text_of(words)).is_none() {
        return words.len();
    }
    let whole = text_of(words);
    let own = labels::opening(&whole).map_or(0, |(_, rest)| whole.len() - rest.len());
    let starts_one = |at: &usize| {
        let (before, after) = words.split_at(*at);
        let after_text = text_of(after);
        let has_colon = labels::opening(&after_text)
            .is_some_and(|(_, rest)| rest.trim_start_matches(['.', ' ']).starts_with(':'));
        let is_set_apart = before.last().zip(after.first()).is_some_and(|(a, b)| {
            let (a, b) = (a.heading.turn(a.place), a.heading.turn(b.place));
            b.x0 - a.x1 > a.height() * 0.8
        });
        text_of(before).len() >= own
            && is_caption(before).is_some()
            && (has_colon
                || is_set_apart && labels::opening(&after_text).is_some_and(|(it, _)| it != Meaning::Other))
    };
    (1..words.len()).find(starts_one).unwrap_or(words.len())
}

fn text_of(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

fn phrase(words: &[Word], heading: Heading) -> Option<Phrase> {
    let (first, text) = (words.first()?, text_of(words));
    Some(Phrase {
        place: heading.turn(words.iter().fold(first.place, |all, word| all.union(word.place))),
        size: first.heading.turn(first.place).height(),
        is_turned: first.heading != heading,
        caption: caption(&text),
        text,
    })
}

fn caption(text: &str) -> Option<Caption> {
    let unknown = || {
        let (words, value) = text.split_once(':')?;
        let is_caption = words.chars().count() > 1 && !words.contains(|c: char| c.is_ascii_digit());
        is_caption.then(|| Caption { meaning: Meaning::Other, value: value.trim().into(), has_colon: true })
    };
    known(text).or_else(|| known(after_other_language(text)?)).or_else(unknown)
}

/// The second half of a caption in two languages, such as "Rysunek / Drawing no." or "図番 DWG NO".
fn after_other_language(text: &str) -> Option<&str> {
    let latin =
        text.find(|c: char| c.is_ascii_alphanumeric()).filter(|at| text[..*at].contains(char::is_alphabetic));
    let after_slash = || {
        let (first, second) = text.split_once('/')?;
        (first.len() > 3 && !first.contains(|c: char| c.is_ascii_digit() || c == ':'))
            .then(|| second.trim_start())
    };
    latin.filter(|at| *at > 2).map(|at| &text[at..]).or_else(after_slash)
}

fn known(text: &str) -> Option<Caption> {
    let (meaning, rest) = labels::opening(text)?;
    let mut rest = rest.trim_start_matches(['.', ' ', '°', '_']);
    let translation = rest.split(':').next().unwrap_or_default();
    let is_foreign = translation.contains(char::is_alphabetic)
        && !translation.contains(|c: char| c.is_ascii_alphanumeric());
    if is_foreign
        || translation.starts_with(['/', '(']) && !translation.contains(|c: char| c.is_ascii_digit())
    {
        rest = &rest[translation.len()..];
    }
    let (has_colon, value) =
        rest.strip_prefix([':', '：']).map_or((false, rest), |value| (true, value.trim()));
    // After "Id:" some templates give the sheet.
    let is_id =
        text.split([':', '：']).next().is_some_and(|words| words.trim_end_matches(['.', ' ']) == "Id");
    let meaning = if has_colon && is_id { Meaning::Sheet } else { meaning };
    let has_digit = value.split(' ').next().is_some_and(|word| word.contains(|c: char| c.is_ascii_digit()));
    let is_set_apart = text.strip_suffix(value).is_some_and(|words| words.ends_with([' ', '.', '#', '°']));
    let is_caption = match meaning {
        _ if has_colon || value.is_empty() => true,
        Meaning::Revision | Meaning::Version => Field::Revision.fits(value) || value == "-",
        Meaning::Remark => true,
        Meaning::Sheet => Field::Sheet.fits(value) || labels::meaning(value) == Some(Meaning::Of),
        Meaning::Scale => has_digit,
        Meaning::Size | Meaning::Date | Meaning::Weight => has_digit && is_set_apart,
        // "ART-100" and "DWG100" are numbers themselves.
        Meaning::DrawingNumber | Meaning::DocumentNumber | Meaning::PartNumber => has_digit && is_set_apart,
        _ => false,
    };
    is_caption.then(|| Caption { meaning, value: value.into(), has_colon })
}
