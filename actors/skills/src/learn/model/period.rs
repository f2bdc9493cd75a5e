//! Folders that stand for a year, a quarter or a month.

use std::collections::HashSet;
use std::ops::Range;

use super::super::dates::{Token, months, tokens};
use super::words;

/// Ways of writing one name that are tried.
const MAX_FORMS: usize = 16;

fn number(word: &str, range: Range<i32>) -> Option<i32> {
    word.parse().ok().filter(|number| range.contains(number))
}

fn year(word: &str) -> Option<i32> {
    number(word, 1950..2100)
}

/// From 0.
fn month(word: &str) -> Option<i32> {
    number(word, 1..13).or_else(|| months::lone_month(word).map(i32::from)).map(|month| month - 1)
}

/// Months since the year 0, as if every year began in January. `2024-25` is 2024.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Period(pub Range<i32>);

impl Period {
    /// The period that a folder's name gives, inside the one `above` it, and the rest of the name.
    pub fn of(name: &str, above: Option<&Self>) -> Option<(Self, String)> {
        let words: Vec<_> = words(name).collect();
        let as_year = |word: &str| match word.strip_prefix("FY").or(word.strip_prefix("fy")) {
            Some(digits) => year(digits).or(number(digits, 0..100).map(|year| 2000 + year)),
            None => year(word),
        };
        let own = words.iter().find_map(|word| as_year(word));
        // A number inside a month is a day.
        let year = own.or(above.filter(|above| above.0.len() > 1).map(|above| above.0.start / 12))?;
        let is_next =
            |word: &str| number(word, 0..2100).is_some_and(|n| n == year + 1 || n == (year + 1) % 100);
        let (mut months, mut rest) = (None, Vec::new());
        for word in words {
            let quarter = word.strip_prefix(['Q', 'q']).and_then(|digit| number(digit, 1..5));
            if own.is_some() && (as_year(word).is_some() || is_next(word)) {
                months = months.or(Some(0..12));
            } else if let Some(month) = month(word) {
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

    /// That of the folder, or of the nearest above it that has one.
    pub fn of_path(id: &str) -> Option<Self> {
        id.split('/').fold(None, |above, name| Self::of(name, above.as_ref()).map(|own| own.0).or(above))
    }

    /// Whether the path names a financial year.
    pub fn spans_years(id: &str) -> bool {
        let words: Vec<_> = words(id).collect();
        let follows = |[a, b]: &[&str; 2]| {
            year(a).zip(b.parse::<i32>().ok()).is_some_and(|(a, b)| (a + 1) % 100 == b % 100)
        };
        words.array_windows().any(follows) || words.iter().any(|word| word.starts_with("FY"))
    }
}

/// What the folder `id` would be called in the period that holds `month`. A month's name may be that of several
/// languages, so there can be several.
pub(super) fn in_month(id: &str, month: i32) -> Vec<String> {
    let (mut paths, mut above) = (vec![String::new()], None);
    for name in id.split('/') {
        let own = Period::of(name, above.as_ref()).map(|own| own.0);
        let names =
            own.as_ref().map_or_else(|| vec![name.into()], |own| respelt(name, own.0.start / 12, month));
        paths =
            paths.iter().flat_map(|path| names.iter().map(move |name| format!("{path}/{name}"))).collect();
        above = own.or(above);
    }
    paths.into_iter().map(|path| path[1..].into()).collect()
}

fn respelt(name: &str, old_year: i32, month: i32) -> Vec<String> {
    let (new_year, month) = (month / 12, month % 12 + 1);
    let (mut names, mut last, mut length) = (vec![String::new()], Token::default(), 0);
    for token in tokens(name) {
        let (value, digits) = (token.text.parse::<i32>().ok(), token.text.len());
        let is_after = |word: &str| last.text.eq_ignore_ascii_case(word) && token.gap.is_empty();
        let spellings = months::lone_month(token.text).map(|_| months::readings(token.text));
        let mut forms = match (value, spellings) {
            (Some(year), _) if (old_year..=old_year + 1).contains(&year) => {
                vec![(year + new_year - old_year).to_string()]
            }
            (Some(_), _) if is_after("Q") => vec![((month + 2) / 3).to_string()],
            (Some(year), _) if is_after("FY") || last.is_number() && year == (old_year + 1) % 100 => {
                vec![format!("{:02}", (year + new_year - old_year).rem_euclid(100))]
            }
            (Some(10..=12), _) => vec![format!("{month:02}"), month.to_string()],
            (Some(1..=9), _) => vec![format!("{month:0digits$}")],
            (None, Some(spellings)) => spellings.iter().map(|(_, how)| how.of(month as i8)).collect(),
            _ => vec![token.text.into()],
        };
        let mut seen = HashSet::new();
        forms.retain(|form| seen.insert(form.clone()));
        names = names
            .iter()
            .flat_map(|name| forms.iter().map(move |form| format!("{name}{}{form}", token.gap)))
            .take(MAX_FORMS)
            .collect();
        (last, length) = (token, length + token.gap.len() + digits);
    }
    names.into_iter().map(|start| start + &name[length..]).collect()
}

/// Whether the folder, or one above it, stands for a period.
pub fn is_dated(folder: &str) -> bool {
    Period::of_path(folder).is_some()
}

/// Whether `name` has every year that stands as a word in the folder's path. `J-2041` is no year.
pub fn has_years_of(folder: &str, name: &str) -> bool {
    folder.split(['/', ' ', '_', '(', ')']).all(|word| {
        let is_a_day = |period: &Period, rest: &str| period.0.len() == 1 && number(rest, 1..32).is_some();
        let period = Period::of(word, None).filter(|(own, rest)| rest.is_empty() || is_a_day(own, rest));
        period.is_none_or(|(period, _)| {
            name.contains(word) || name.contains(&(period.0.start / 12).to_string())
        })
    })
}

/// The path with one mark for its periods, which the folders of a series share.
pub fn series_of(folder: &str) -> String {
    let (mut series, mut above) = (String::new(), None);
    for name in folder.split('/') {
        series += &step_of_series(name, &mut above).unwrap_or_else(|| format!("/{name}"));
    }
    series
}

/// `None` unless `name` is a period. A year and its months are one series, however deep each year is divided.
pub(super) fn step_of_series(name: &str, above: &mut Option<Period>) -> Option<String> {
    let (period, rest) = Period::of(name, above.as_ref())?;
    let adds = above.replace(period).is_none() || !rest.is_empty();
    Some(if adds { format!("/\0{rest}") } else { String::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_read_as_people_write_them() {
        let whole = Period(2024 * 12..2025 * 12);
        for (name, months) in [
            ("FY24", Some(0..12)),
            ("Invoices 2024-25", Some(0..12)),
            ("2024-03", Some(2..3)),
            ("03 March", Some(2..3)),
            ("März", Some(2..3)),
            ("Q2", Some(3..6)),
            ("01 Invoices", None),
            ("Out", None),
        ] {
            let expected = months.map(|months| Period(2024 * 12 + months.start..2024 * 12 + months.end));
            assert_eq!(Period::of(name, Some(&whole)).map(|found| found.0), expected, "{name}");
        }
    }

    #[test]
    fn a_name_needs_every_year_of_its_folder() {
        for (folder, name, expected) in [
            ("Pay/FY24", "timesheet FY24", true),
            ("Pay/FY24", "timesheet 2024", true),
            ("Pay (2024)", "timesheet 2025", false),
            ("Inspections/2026-03-25", "report 2024-07-09", false),
            ("Inspections/25.03.2026", "report 2026-03-25", true),
            ("Jobs/J-2041/ISO 9001-2015", "PO-7714", true),
            ("2024/Job 2041", "PO job 2041", false),
        ] {
            assert_eq!(has_years_of(folder, name), expected, "{folder} {name}");
        }
    }

    #[test]
    fn a_series_goes_on_as_it_is_written() {
        for (folder, in_may_2027) in [
            ("Plant 7/2026/Paid", "Plant 7/2027/Paid"),
            ("Bank (2026)/12 Dezember", "Bank (2027)/05 Mai"),
            ("2026-03", "2027-05"),
            ("Account 5010 - 2026", "Account 5010 - 2027"),
            ("Accounts 2025-26/Q4", "Accounts 2027-28/Q2"),
            ("FY26/3", "FY27/5"),
            ("2026/OCT", "2027/MAY"),
        ] {
            assert_eq!(in_month(folder, 2027 * 12 + 4)[0], in_may_2027);
        }
    }
}
