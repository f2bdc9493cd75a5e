//! A document's own date, and folders that stand for a year, a quarter or a month.

use std::ops::Range;

use super::document::words;

/// A date further down is one that the document mentions, not its own.
const DATED_WITHIN_WORDS: usize = 200;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Months since the year 0. `03/04/2024` has two readings, and any other date the same one twice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Date([i32; 2]);

fn number(word: &str, range: Range<i32>) -> Option<i32> {
    word.parse().ok().filter(|number| range.contains(number))
}

fn year(word: &str) -> Option<i32> {
    number(word, 1950..2100)
}

fn month(word: &str) -> Option<i32> {
    number(word, 1..13).map(|month| month - 1)
}

fn month_name(word: &str) -> Option<i32> {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    MONTHS.iter().position(starts).filter(|_| word.len() >= 3).map(|at| at as i32)
}

fn is_day(word: &str) -> bool {
    number(word.trim_end_matches(char::is_alphabetic), 1..32).is_some()
}

/// The year of `04/01/25`. Such a date is too unsure to file by, and sure enough to cast doubt on another.
fn short_year(word: &str) -> Option<i32> {
    let word = word.trim_matches(|c: char| !c.is_ascii_digit());
    let parts: Vec<_> = word.split(['/', '.', '-']).collect();
    let [a, b, year] = parts[..] else { return None };
    let is_date = is_day(a) && is_day(b) && year.len() == 2 && (word.contains('/') || word.len() == 8);
    number(year, 0..100).filter(|_| is_date)
}

impl Date {
    /// The first date of the text. With dates in several years, as in a comparison with last year, there is none.
    pub fn of(text: &str) -> Option<Self> {
        let words: Vec<_> = words(text).take(DATED_WITHIN_WORDS).chain([""]).collect();
        let mut dates = words.array_windows().filter_map(|&[a, b, c]| {
            let (year, months) = match (year(a), year(b), year(c)) {
                (Some(year), ..) if is_day(c) && b.len() == 2 => (year, [month(b)?; 2]),
                (_, Some(year), _) => (year, [month_name(a)?; 2]),
                (.., Some(year)) if is_day(b) && month_name(a).is_some() => (year, [month_name(a)?; 2]),
                (.., Some(year)) if is_day(a) && is_day(b) => {
                    (year, [month(b).or(month(a))?, month(a).or(month(b))?])
                }
                // A month's name in another language: the year at least is known.
                (.., Some(year)) if is_day(a) && b.len() >= 3 && b.chars().all(char::is_alphabetic) => {
                    (year, month_name(b).map_or([0, 11], |month| [month; 2]))
                }
                _ => return None,
            };
            Some(Self(months.map(|month| year * 12 + month)))
        });
        let mut short_years = text.split_whitespace().take(DATED_WITHIN_WORDS).filter_map(short_year);
        let first = dates.next().filter(|first| dates.all(|other| other.year() == first.year()))?;
        short_years.all(|year| year == first.year() % 100).then_some(first)
    }

    pub fn year(self) -> i32 {
        self.0[0] / 12
    }

    /// For each reading, whether it lies in `period` if that starts `shift` months late.
    pub fn lies_in(self, period: &Period, shift: i32) -> [bool; 2] {
        self.0.map(|month| period.0.contains(&(month - shift)))
    }
}

/// Months, as if every year began in January. `2024-25` is 2024.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Period(Range<i32>);

impl Period {
    /// The period that a folder's name gives, inside the one `above` it, and the rest of the name.
    pub fn of(name: &str, above: Option<&Self>) -> Option<(Self, String)> {
        let words: Vec<_> = words(name).collect();
        let as_year = |word: &str| match word.strip_prefix("FY").or(word.strip_prefix("fy")) {
            Some(digits) => year(digits).or(number(digits, 0..100).map(|year| 2000 + year)),
            None => year(word),
        };
        let own = words.iter().find_map(|word| as_year(word));
        let year = own.or(above.map(|above| above.0.start / 12))?;
        let is_next =
            |word: &str| number(word, 0..2100).is_some_and(|n| n == year + 1 || n == (year + 1) % 100);
        let (mut months, mut rest) = (None, Vec::new());
        for word in words {
            let quarter = word.strip_prefix(['Q', 'q']).and_then(|digit| number(digit, 1..5));
            if own.is_some() && (as_year(word).is_some() || is_next(word)) {
                months = months.or(Some(0..12));
            } else if let Some(month) = month(word).or(month_name(word)) {
                months = Some(month..month + 1);
            } else if let Some(quarter) = quarter {
                months = Some(quarter * 3 - 3..quarter * 3);
            } else {
                rest.push(word);
            }
        }
        // "01 Invoices" inside a year is a numbered folder, not January.
        let months = months.filter(|_| own.is_some() || rest.is_empty())?;
        Some((Self(year * 12 + months.start..year * 12 + months.end), rest.join(" ")))
    }
}

/// Whether the folder, or one above it, stands for a period.
pub fn is_dated(folder: &str) -> bool {
    folder.split('/').any(|name| Period::of(name, None).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_and_periods_are_read_as_people_write_them() {
        for (text, months) in [
            ("No. 17 of 2024-03-09", Some([2, 2])),
            ("27th March 2024, due 1 May 2024", Some([2, 2])),
            ("31 March 2023 and 31 March 2024", None),
            ("Date: 04/01/25. Your order of 12 December 2024", None),
            ("Item 1.2.10 of 27 March 2024, due 9/4/24", Some([2, 2])),
            ("March 27, 2024", Some([2, 2])),
            ("27.03.2024", Some([2, 2])),
            ("04/03/2024", Some([2, 3])),
            ("27. März 2024", Some([0, 11])),
            ("Order 2024 for 12 brackets", None),
        ] {
            assert_eq!(Date::of(text), months.map(|two| Date(two.map(|m| 2024 * 12 + m))), "{text}");
        }
        let whole = Period(2024 * 12..2025 * 12);
        for (name, months) in [
            ("FY24", Some(0..12)),
            ("Invoices 2024-25", Some(0..12)),
            ("2024-03", Some(2..3)),
            ("03 March", Some(2..3)),
            ("Q2", Some(3..6)),
            ("01 Invoices", None),
        ] {
            let expected = months.map(|months| Period(2024 * 12 + months.start..2024 * 12 + months.end));
            assert_eq!(Period::of(name, Some(&whole)).map(|found| found.0), expected, "{name}");
        }
    }
}
