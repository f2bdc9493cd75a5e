//! The dates that a document shows, and the ways of choosing the one that it is filed by.

pub mod months;
mod tokens;
mod written;

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::civil::Weekday;

pub use self::tokens::{Token, tokens};
pub use self::written::{Date, Day, ORDERS, Order};

/// A date further down is one that the document mentions, not its own.
const WITHIN_TOKENS: usize = 260;
const MAX_DATES: usize = 12;
/// How many words before a date may say what date it is.
const LABEL_WORDS: usize = 4;
/// They mark a deadline, a stamp, or a number that only looks like a date.
const NOT_OWN: &str = "due pay payable before until deadline expires expiry fällig fälligkeit zahlbar échéance \
    vencimiento vencimento scadenza vervaldatum received scanned paid printed eingegangen eingang reçu recibido \
    ricevuto ontvangen sort code blz tel phone fax established founded gegründet";
const OWN: &str = "bill billing invoice statement issue issued dated rechnungsdatum datum facture factura fattura \
    factuurdatum emisión emissão point";
/// They mark the date of another paper, unless the document is that paper.
const RELATED: &str = "order ordered delivery delivered despatched dispatched shipped bestellung bestelldatum auftrag \
    lieferung lieferdatum leistungsdatum commande livraison pedido entrega ordine consegna";
const DATE: &str = "date fecha data";
/// They stand between the two ends of a period, or between two years that are compared.
const LINKS: &str = "to and until till through thru bis und au et al a y e tot";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Plain,
    /// Its caption calls it the document's date.
    Own,
    /// It counts only if there is no other.
    Related,
    NotOwn,
    /// The weekday before it is that of the year after, as when a heading is left from last year.
    Stale,
}

/// The last two words before something, with any number as the same word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u64);

impl Label {
    pub fn of(before: &[Token]) -> Self {
        let mut hasher = DefaultHasher::new();
        for token in before.iter().rev().take(2) {
            (!token.is_number()).then(|| token.text.to_lowercase()).hash(&mut hasher);
        }
        Self(hasher.finish())
    }
}

#[derive(Clone, Copy, Debug)]
struct Shown {
    date: Date,
    /// How many words and numbers come before it.
    place: usize,
    label: Label,
    role: Role,
    /// It closes a period that the date before it opens.
    closes: bool,
}

/// A way of choosing one of a document's dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pick {
    /// The one that is captioned as its date, or else the first, unless that opens a period of several years.
    Own,
    First,
    Latest,
    After(Label),
}

#[derive(Clone, Debug, Default)]
pub struct Dates(Vec<Shown>);

/// The words before a date on its line or in its sentence. For a date that opens a line, those of the line before.
fn caption<'t>(before: &'t [Token<'t>]) -> &'t [Token<'t>] {
    let opens = |token: &Token| token.gap.contains('\n') || token.gap.contains(". ");
    &before[before.iter().rposition(opens).unwrap_or(0)..]
}

fn role(caption: &[Token]) -> Role {
    let has = |list| caption.iter().rev().take(LABEL_WORDS).any(|word| word.is_among(list));
    match caption {
        _ if has(NOT_OWN) => Role::NotOwn,
        _ if has(RELATED) => Role::Related,
        [word] if word.is_among(DATE) => Role::Own,
        _ if caption.len() < LABEL_WORDS && has(OWN) => Role::Own,
        _ => Role::Plain,
    }
}

/// Whether a row of captions has the document's own date after its deadline.
fn ends_with_own(captions: &[Token]) -> bool {
    captions.iter().rev().take_while(|word| !word.is_among(NOT_OWN)).any(|word| word.is_among(OWN))
}

impl Shown {
    /// A day that did not fall on its weekday is a misprint.
    fn check(&mut self, weekday: Weekday) {
        let falls = |day: Day, year| Some(Day { year, ..day }.civil()?.weekday() == weekday);
        let (days, year) = (ORDERS.map(|order| self.date.read(order)), self.date.year());
        if days.iter().all(|&day| falls(day, year) == Some(false)) {
            self.date = self.date.without_day();
            if days.iter().any(|&day| falls(day, year + 1) == Some(true)) {
                self.role = Role::Stale;
            }
        }
    }
}

impl Dates {
    pub fn of(text: &str) -> Self {
        let tokens: Vec<_> = tokens(text).take(WITHIN_TOKENS).collect();
        let (mut shown, mut at, mut last_end) = (Vec::<Shown>::new(), 0, 0);
        while at < tokens.len() && shown.len() < MAX_DATES {
            let is_inside_a_code =
                at > 0 && matches!(tokens[at].gap, "" | "." | "/") && tokens[at - 1].is_number();
            let Some((date, length)) = Date::at(&tokens[at..]).filter(|_| !is_inside_a_code) else {
                at += 1;
                continue;
            };
            let between = &tokens[last_end..at];
            let mut new = Shown {
                date,
                place: at,
                label: Label::of(&tokens[..at]),
                role: role(caption(between)),
                closes: false,
            };
            if let Some(weekday) = between.last().and_then(|word| months::weekday(word.text)) {
                new.check(weekday);
            }
            match (shown.last_mut(), between) {
                // Captions in one row and dates in the next: a document is never dated after its own deadline.
                (Some(last), []) if last.role == Role::NotOwn && !tokens[at].gap.contains('\n') => {
                    let opens_with_deadline = date
                        .is_before(last.date)
                        .unwrap_or_else(|| ends_with_own(caption(&tokens[..last.place])));
                    (last.role, new.role) = if opens_with_deadline {
                        (Role::NotOwn, Role::Own)
                    } else {
                        (Role::Own, Role::NotOwn)
                    };
                }
                (Some(_), []) => new.closes = !tokens[at].gap.contains('\n'),
                (Some(_), [link]) if link.is_among(LINKS) => (new.closes, new.role) = (true, Role::Plain),
                _ => {}
            }
            shown.push(new);
            at += length;
            last_end = at;
        }
        Self(shown)
    }

    pub fn pick(&self, pick: Pick) -> Option<Date> {
        self.shown(pick).map(|it| it.date)
    }

    /// How many words and numbers come before it.
    pub fn place(&self, pick: Pick) -> Option<usize> {
        self.shown(pick).map(|it| it.place)
    }

    fn shown(&self, pick: Pick) -> Option<&Shown> {
        let mut usable = self.0.iter().enumerate().filter(|(_, it)| it.role != Role::NotOwn);
        let (at, chosen) = match pick {
            Pick::Own => usable.min_by_key(|(_, it)| (it.role != Role::Own, it.role == Role::Related)),
            Pick::First => usable.next(),
            Pick::Latest => usable.max_by_key(|(_, it)| it.date),
            Pick::After(label) => self.0.iter().enumerate().find(|(_, it)| it.label == label),
        }?;
        let spans_years =
            self.0.get(at + 1).is_some_and(|end| end.closes && end.date.year() != chosen.date.year());
        (chosen.role != Role::Stale && !(pick == Pick::Own && spans_years)).then_some(chosen)
    }

    /// The plainest first.
    pub fn picks(&self) -> impl Iterator<Item = Pick> {
        [Pick::Own, Pick::First, Pick::Latest]
            .into_iter()
            .chain(self.0.iter().map(|it| Pick::After(it.label)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_documents_own_date_is_read_as_people_write_it() {
        let shown = |day: Day| {
            let parts = [day.month, day.day].into_iter().flatten().map(|part| format!("-{part}"));
            format!("{}{}", day.year, String::from_iter(parts))
        };
        for (text, expected) in [
            ("No. 17 of 2024-03-09", "2024-3-9"),
            ("27th March 2024, due 1 May 2024", "2024-3-27"),
            ("31 March 2023 and 31 March 2024", ""),
            ("Date: 24/01/25. Your order of 12 December 2024", "2025-1-24"),
            ("Item 1.2.10 of 27 March 2024, due 9/4/24", "2024-3-27"),
            ("Due date 2024-04-18 Bill date 2024-03-18", "2024-3-18"),
            ("Please pay by 18 April 2024. Period from 1 February 2024. Issued 18 March 2024", "2024-3-18"),
            ("Invoice date Due date\n2024-03-18 2024-04-18", "2024-3-18"),
            ("Due date Invoice date\n2024-04-18 2024-03-18", "2024-3-18"),
            ("Amount due 18 April 2024", ""),
            ("Sort code 20-11-09\nStatement of 31 January 2026", "2026-1-31"),
            ("RECEIVED\n03 JAN 2027\nAcme, 20 December 2026", "2026-12-20"),
            ("Minutes, 27 January 2021\nThose of 25 November 2020 were approved", "2021-1-27"),
            ("Tuesday, June 10, 2007. The notice was dated May 15, 2008", ""),
            ("Monday, June 10, 2008", "2008-6"),
            ("Tuesday, June 10, 2008", "2008-6-10"),
            ("Your order dated 15 December 2026\nInvoice date: 5 January 2027", "2027-1-5"),
            ("Despatched 18/12/2026\nMill Lane Date 15/01/2027", "2027-1-15"),
            ("Order date 18/12/2026", "2026-12-18"),
            ("Established 1 May 1987\n20 October 2026", "2026-10-20"),
            ("CYFARFOD 9fed TACHWEDD 2016", "2016"),
            ("March 27, 2024", "2024-3-27"),
            ("27.03.2024", "2024-3-27"),
            ("04/03/2024", "2024"),
            ("27. März 2024", "2024-3-27"),
            ("le 1er aout 2024", "2024-8-1"),
            ("Chihuahua, a 5 de diciembre de 2019", "2019-12-5"),
            ("5 października 2019", "2019-10-5"),
            ("5. maaliskuuta 2019", "2019"),
            ("2024年3月9日", "2024-3-9"),
            ("10-Oct-19", "2019-10-10"),
            ("Abrechnung 2024/03", "2024-3"),
            ("Accounts 2011/12", ""),
            ("Tel. 02.43.12.11.10", ""),
            ("30 February 2024", "2024-2"),
            ("Order 2024 for 12 brackets", ""),
            ("Invoice 2045\n12/10/2026", "2026"),
            ("Sydney NSW 2000 12/13/26", "2026-12-13"),
            ("Page 1 of 1\nLager 2045\n14 October 2026", "2026-10-14"),
            ("Page 1 of 1 Invoice 2045 14 October 2026", "2026-10-14"),
        ] {
            let own = Dates::of(text).pick(Pick::Own).map(|date| shown(date.sure()));
            assert_eq!(own.unwrap_or_default(), expected, "{text}");
        }
    }

    #[test]
    fn captions_tell_a_deadline_where_either_date_could_be_the_later() {
        for (text, order, month) in [
            ("Invoice date Due date\n03/10/2026 04/09/2026", Order::MonthFirst, 3),
            ("Due date Invoice date\n04/09/2026 03/10/2026", Order::MonthFirst, 3),
            ("Invoice date Due date\n03/10/2026 02/11/2026", Order::DayFirst, 10),
            ("Due date Invoice date\n02/11/2026 03/10/2026", Order::DayFirst, 10),
        ] {
            assert_eq!(Dates::of(text).pick(Pick::Own).unwrap().read(order).month, Some(month), "{text}");
        }
    }
}
