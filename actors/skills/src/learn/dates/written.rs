//! One date, as people write it.

use std::ops::RangeInclusive;

use super::tokens::Token;
use super::{OWN, RELATED, months};

/// They join the parts of a date.
const FILLERS: &str = "of de del";

/// A day, or as much of it as is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day {
    pub year: i16,
    pub month: Option<i8>,
    pub day: Option<i8>,
}

/// Which comes first in `03/04/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

pub const ORDERS: [Order; 2] = [Order::DayFirst, Order::MonthFirst];

/// Its reading in each [`Order`]. Most dates have the same in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date([Day; 2]);

/// Also what follows a number in `27th`, `1er` and `3月`.
fn is_filler(token: &Token) -> bool {
    let is_ending = token.gap.is_empty() && !token.is_number() && token.text.chars().count() <= 3;
    token.is_among(FILLERS) || is_ending && months::lone_month(token.text).is_none()
}

fn number(token: Token, digits: RangeInclusive<usize>, values: RangeInclusive<i16>) -> Option<i16> {
    token.text.parse().ok().filter(|value| digits.contains(&token.text.len()) && values.contains(value))
}

fn year(token: Token) -> Option<i16> {
    number(token, 4..=4, 1950..=2099)
}

fn short_year(token: Token) -> Option<i16> {
    number(token, 2..=2, 0..=99).map(|year| year + if year < 70 { 2000 } else { 1900 })
}

fn small(token: Token) -> Option<i8> {
    number(token, 1..=2, 1..=31).map(|value| value as i8)
}

impl Day {
    fn whole(year: i16, month: i8, day: i8) -> Option<Self> {
        jiff::civil::Date::new(year, month, day).ok().map(|_| Self {
            year,
            month: Some(month),
            day: Some(day),
        })
    }

    fn in_month(year: i16, month: i8) -> Option<Self> {
        Self::whole(year, month, 1).map(|first| Self { day: None, ..first })
    }

    pub fn civil(self) -> Option<jiff::civil::Date> {
        jiff::civil::Date::new(self.year, self.month?, self.day?).ok()
    }

    /// The first and the last month that it may lie in, counted from the year 0.
    pub fn months(self) -> [i32; 2] {
        self.month
            .map_or([1, 12], |month| [month; 2])
            .map(|month| i32::from(self.year) * 12 + i32::from(month) - 1)
    }
}

impl Date {
    pub fn read(self, order: Order) -> Day {
        self.0[order as usize]
    }

    pub fn year(self) -> i16 {
        self.0[0].year
    }

    /// `None` if it depends on the order.
    pub(super) fn is_before(self, other: Self) -> Option<bool> {
        let [a, b] = ORDERS.map(|order| self.read(order) < other.read(order));
        (a == b).then_some(a)
    }

    pub(super) fn without_day(self) -> Self {
        Self(self.0.map(|day| Day { day: None, ..day }))
    }

    /// What both readings agree on.
    pub fn sure(self) -> Day {
        let [a, b] = self.0;
        if a == b { a } else { Day { month: None, day: None, ..a } }
    }

    /// The date that `tokens` start with, and how many of them it takes.
    pub(super) fn at(tokens: &[Token]) -> Option<(Self, usize)> {
        let first = *tokens.first()?;
        let mut rest = (1..).zip(tokens).skip(1).filter(|(_, token)| !is_filler(token));
        let (two, &second) = rest.next()?;
        let whole = rest.next().and_then(|(three, &third)| {
            let is_joined = tokens.get(three).is_some_and(|next| next.is_number() && next.gap == third.gap);
            let date = Self::in_figures([first, second, third], is_joined);
            Some((date.or_else(|| Some(Self([in_words([first, second, third])?; 2])))?, three))
        });
        let is_joined = tokens.get(two).is_some_and(|next| next.gap == second.gap && next.gap != " ");
        whole.or_else(|| Some((Self([month_alone(first, second).filter(|_| !is_joined)?; 2]), two)))
    }

    /// `is_joined` says that a fourth number follows, as in a telephone number.
    fn in_figures([a, b, c]: [Token; 3], is_joined: bool) -> Option<Self> {
        let is_plain = b.gap == c.gap && matches!(b.gap, "/" | "." | "-") && !is_joined;
        if let Some(year) = year(a) {
            // As in `Invoice 2045 12/10/2026`.
            let stands_before = b.gap != c.gap && b.gap.contains(char::is_whitespace);
            let is_date = !stands_before && (is_plain || b.text.len() == 2 || b.gap.is_empty());
            return Some(Self([Day::whole(year, small(b)?, small(c)?).filter(|_| is_date)?; 2]));
        }
        // `1.2.10` is an item of a list.
        let may_be_short = is_plain && (b.gap == "/" || a.text.len() + b.text.len() == 4);
        let (year, a, b) = (year(c).or(short_year(c).filter(|_| may_be_short))?, small(a)?, small(b)?);
        let (day_first, month_first) = (Day::whole(year, b, a), Day::whole(year, a, b));
        Some(Self([day_first.or(month_first)?, month_first.or(day_first)?]))
    }
}

fn in_words([a, b, c]: [Token; 3]) -> Option<Day> {
    let is_tight = b.gap == c.gap && matches!(b.gap, "/" | "-");
    let year = year(c).or(short_year(c).filter(|_| is_tight && a.is_number()))?;
    match (small(a), months::month(b.text)) {
        (Some(day), Some(month)) => Day::whole(year, month, day),
        // A month's name in yet another language: the year at least is known.
        (Some(_), None) if may_be_a_month(b) && c.gap == " " => Some(Day { year, month: None, day: None }),
        _ => Day::whole(year, months::month(a.text)?, small(b)?),
    }
}

/// A word on its day's line, other than a paper's name, as in `Page 1 Invoice 2045`.
fn may_be_a_month(word: Token) -> bool {
    let names_a_paper = word.is_among(OWN) || word.is_among(RELATED);
    word.text.len() > 3 && !word.is_number() && !word.gap.contains('\n') && !names_a_paper
}

fn month_alone(a: Token, b: Token) -> Option<Day> {
    let padded = |token: Token| small(token).filter(|_| token.text.len() == 2 && matches!(b.gap, "/" | "-"));
    match (year(a), year(b)) {
        // `2011/12` is a financial year.
        (Some(year), _) => {
            Day::in_month(year, padded(b).filter(|month| i16::from(*month) != (year + 1) % 100)?)
        }
        (_, Some(year)) => Day::in_month(year, padded(a).or_else(|| months::lone_month(a.text))?),
        _ => None,
    }
}
