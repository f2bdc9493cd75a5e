//! Revisions and their order. The order is partial: where firms differ, there is none without a house rule.

use std::cmp::Ordering;
use std::fmt;

use super::conventions::{Conventions, Order};

/// Longer numbers are years, dates and part numbers.
const MAX_DIGITS: usize = 3;

/// Equal revisions may be spelled differently: 2, 02 and 2.0 are one.
#[derive(Clone, Debug)]
pub struct Revision {
    text: String,
    major: Major,
    minor: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Major {
    /// The dash of a first release.
    Initial,
    Number(u32),
    /// A `v3` counts saves, which need not keep step with numbered revisions.
    Version(u32),
    /// A is 1, Z is 26 and AA is 27.
    Letter(u32),
}

const fn letter(letter: u8) -> Major {
    Major::Letter((letter - b'A') as u32 + 1)
}

fn number(digits: &str) -> Option<u32> {
    (digits.len() <= MAX_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| digits.parse().ok())?
}

fn letters(letters: &str) -> Option<u32> {
    let valid = matches!(letters.len(), 1 | 2) && letters.bytes().all(|byte| byte.is_ascii_uppercase());
    valid.then(|| letters.bytes().fold(0, |rank, letter| rank * 26 + u32::from(letter - b'A') + 1))
}

impl Revision {
    /// `-`, `C`, `AA`, `10`, `B2`, `A.10`, `1.5.7`, `2a` or `P03.01`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_uppercase();
        if matches!(text.as_str(), "-" | "NC" | "IR") {
            return Some(Self { text, major: Major::Initial, minor: Vec::new() });
        }
        let mut fields = text.split('.');
        let first = fields.next()?;
        let numeric = first.starts_with(|c: char| c.is_ascii_digit());
        let (major, step) =
            first.split_at(first.find(|c: char| c.is_ascii_digit() != numeric).unwrap_or(first.len()));
        let major = if numeric { Major::Number(number(major)?) } else { Major::Letter(letters(major)?) };
        let step = (!step.is_empty())
            .then(|| if numeric { letters(step).filter(|_| step.len() == 1) } else { number(step) });
        let mut minor: Vec<_> = step.into_iter().chain(fields.map(number)).collect::<Option<_>>()?;
        while minor.last() == Some(&0) {
            minor.pop();
        }
        Some(Self { text, major, minor })
    }

    pub(super) fn into_version(self) -> Option<Self> {
        let Major::Number(number) = self.major else { return None };
        Some(Self { major: Major::Version(number), ..self })
    }

    /// Whether a person or a parts list means this revision by `words`, such as "Rev. b" or "v3".
    pub(super) fn is_called(&self, words: &str) -> bool {
        let words = crate::revision::requested(words);
        let marked =
            ["ISSUE", "ISS", "VERSION", "V", "R"].iter().filter_map(|marker| words.strip_prefix(marker));
        let bare = if words.is_empty() { "-" } else { words.as_str() };
        let mut readings = marked.chain([bare]).filter_map(Self::parse);
        readings.any(|other| other == *self || other.into_version().as_ref() == Some(self))
    }

    /// Spelled as ISO 19650 does: P or C, and two digits.
    pub(super) fn is_iso(&self) -> bool {
        matches!(
            self.text.as_bytes(),
            [b'P' | b'C', b'0'..=b'9', b'0'..=b'9'] | [b'P' | b'C', b'0'..=b'9', b'0'..=b'9', b'.', ..]
        )
    }

    pub(super) fn is_preliminary(&self) -> bool {
        self.is_iso() && self.major == letter(b'P')
    }

    /// P03.01 is a step towards P03 that has not been issued.
    pub(super) fn is_unissued(&self) -> bool {
        self.is_iso() && self.minor.len() > 1
    }

    /// P1 and X1 often mark prototypes that come before A, so they have no order with the early letters.
    fn may_precede(&self, other: &Self) -> bool {
        [letter(b'P'), letter(b'X')].contains(&self.major)
            && !self.minor.is_empty()
            && matches!(other.major, Major::Letter(..=12))
    }
}

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        self.major == other.major && self.minor == other.minor
    }
}

impl Eq for Revision {}

impl fmt::Display for Revision {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// `Greater` if `a` is the later one; `None` if nothing says which is.
pub fn order(a: &Revision, b: &Revision, house: &Conventions) -> Option<Ordering> {
    use Major::*;
    if a.is_iso() && b.is_iso() && a.major != b.major {
        return Some(b.is_preliminary().cmp(&a.is_preliminary()));
    }
    if a.may_precede(b) || b.may_precede(a) {
        return None;
    }
    let major = match (a.major, b.major) {
        (Initial, Initial) => Ordering::Equal,
        (Number(a), Number(b)) | (Version(a), Version(b)) | (Letter(a), Letter(b)) => a.cmp(&b),
        (Number(_) | Version(_), Letter(_)) => match house.order? {
            Order::NumbersThenLetters => Ordering::Less,
            Order::LettersThenNumbers => Ordering::Greater,
        },
        (Initial, Letter(_)) => Ordering::Less,
        // The dash opens the lettered series, so numbered prototypes come before it too.
        (Initial, _) if house.order == Some(Order::NumbersThenLetters) => Ordering::Greater,
        (Initial, _) => Ordering::Less,
        (Number(_), Version(_)) => return None,
        _ => return order(b, a, house).map(Ordering::reverse),
    };
    let is_last = |revision: &Revision| {
        house.minor_first && matches!(revision.major, Letter(_)) && revision.minor.is_empty()
    };
    Some(major.then(is_last(a).cmp(&is_last(b))).then_with(|| a.minor.cmp(&b.minor)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_series_ascends_and_mixed_ones_have_no_order() {
        let parse = |text| Revision::parse(text).unwrap();
        for (house, series) in [
            ("", "- A A.2 A.10 B B01 C C1 Y AA AB"),
            ("", "0 1 1.5 1.5.7 1.10 2 2a 2b 10"),
            ("", "P01 P02 P10 C01 C02"),
            ("minor_first = true", "B C1 C2 C D1"),
            ("order = 'numbers-then-letters'", "1 12 - A B"),
            ("order = 'letters-then-numbers'", "- A B 0 1"),
        ] {
            let house = toml::from_str(house).unwrap();
            for (i, a) in series.split(' ').enumerate() {
                for (j, b) in series.split(' ').enumerate() {
                    assert_eq!(order(&parse(a), &parse(b), &house), Some(i.cmp(&j)), "{a} {b}");
                }
            }
        }
        for (a, b) in [("2", "B"), ("P1", "C1"), ("X1", "A")] {
            assert_eq!(order(&parse(a), &parse(b), &Conventions::default()), None, "{a} {b}");
        }
        for text in ["", "ABC", "2024", "A1B", "1.", "É", "2mm"] {
            assert_eq!(Revision::parse(text), None, "{text}");
        }
    }
}
