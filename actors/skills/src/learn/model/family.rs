//! Families of folders, such as `Invoices/<supplier>/<year>`. Likeness chooses the family; only what a document
//! states, a name or a date, chooses within it.

use std::collections::{BTreeMap, HashMap};

use super::Example;
use super::document::{Document, Term, words};
use super::lineage::{Lineage, split, steps};
use super::period::Period;

/// The share of a family's dated documents that a reading of its periods must put where they are.
const DATES_HOLD: f32 = 0.9;
const MIN_DATED: usize = 3;
const MOSTLY_DATED: f32 = 0.67;

struct Member<'a> {
    id: &'a str,
    period: Option<Period>,
    /// The words of its path that a document must mention to be filed here.
    marks: Vec<Term>,
    /// It is one of several that are named after somebody, such as a supplier.
    named: bool,
}

#[derive(Default)]
struct Family<'a> {
    members: Vec<Member<'a>>,
    /// By how many months its years may start late, as far as the filed documents show.
    shifts: Vec<i32>,
}

pub(super) struct Families<'a> {
    families: Vec<Family<'a>>,
    lineage: Lineage<'a>,
    /// For a name that its examples all have in their headings, the furthest that it stands in them.
    reach: HashMap<Vec<Term>, Option<usize>>,
    /// The family of each example.
    pub of: Vec<usize>,
}

impl<'a> Families<'a> {
    /// `folders` holds every example's folder, and those above it.
    pub fn new(folders: &[&'a str], examples: &[Example<'a>]) -> Self {
        let lineage = Lineage::new(folders, examples);
        let named = lineage.named();
        let (mut families, mut numbers, mut places) = (Vec::<Family>::new(), HashMap::new(), HashMap::new());
        let mut marks = HashMap::new();
        for &id in folders {
            let (mut member, mut pattern) =
                (Member { id, period: None, marks: Vec::new(), named: false }, String::new());
            for (above, name) in steps(id) {
                let is_named = named.contains(above);
                if let Some((period, rest)) = Period::of(name, member.period.as_ref()) {
                    // A year and its months are one family, however deep each year is divided.
                    if member.period.replace(period).is_none() || !rest.is_empty() {
                        pattern += &format!("/\0{rest}");
                    }
                    continue;
                }
                member.named |= is_named;
                pattern += &format!("/{}", if is_named { "" } else { name });
                if is_named || !lineage.below(above).is_empty() {
                    member.marks.extend(marks.entry(above).or_insert_with(|| lineage.marks(above)).iter());
                }
            }
            let number = *numbers.entry(pattern).or_insert(families.len());
            families.resize_with(families.len().max(number + 1), Family::default);
            places.insert(id, (number, member.period.clone()));
            families[number].members.push(member);
        }
        let members = families.iter().flat_map(|family| &family.members).filter(|member| member.named);
        let names: HashMap<_, _> = members.map(|member| (member.id, &member.marks)).collect();
        let mut reach = HashMap::new();
        for (example, &name) in
            examples.iter().filter_map(|example| Some((example, names.get(example.folder)?)))
        {
            let furthest: &mut Option<usize> = reach.entry(name.clone()).or_insert(Some(0));
            *furthest = furthest.zip(example.document.reach(name)).map(|(before, own)| before.max(own));
        }
        let (mut of, mut dated) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for example in examples {
            let (number, period) = places.get(example.folder).cloned().unwrap_or_default();
            dated.entry(number).or_default().extend(period.map(|period| (example.document.date, period)));
            of.push(number);
        }
        for (number, all) in dated {
            let dated: Vec<_> = all.iter().filter_map(|(date, period)| Some(((*date)?, period))).collect();
            // Where many documents show no date, people do not file by it.
            if dated.len() < MIN_DATED || (dated.len() as f32) < MOSTLY_DATED * all.len() as f32 {
                continue;
            }
            let hits =
                |shift| dated.iter().filter(|(date, to)| date.lies_in(to, shift).contains(&true)).count();
            let most = (-11..12).map(hits).max().unwrap_or(0);
            // A year is a calendar year unless the documents, or a name such as `2024-25`, say otherwise.
            let is_calendar = hits(0) == most && !families[number].members.iter().any(|it| spans(it.id));
            let holds = most as f32 >= DATES_HOLD * dated.len() as f32;
            families[number].shifts = (-11..12)
                .filter(|&shift| holds && hits(shift) == most && (shift == 0 || !is_calendar))
                .collect();
        }
        Self { families, lineage, reach, of }
    }

    /// The one folder of the family for `document`, or why there is none. The reason follows "but".
    pub fn folder(&self, family: usize, document: &Document) -> Result<&'a str, String> {
        let Family { members, shifts } = &self.families[family];
        let bears = |member: &&Member| document.bears(&member.marks);
        let mut fitting: Vec<_> = members.iter().filter(bears).collect();
        let Some(fullest) = fitting.iter().copied().max_by_key(|member| member.marks.len()) else {
            return Err("it lacks the name that they and their folder share".into());
        };
        if fitting.iter().any(|member| member.marks.iter().any(|word| !fullest.marks.contains(word))) {
            return Err("it mentions the names of several folders".into());
        }
        // A name further down than in any of that sender's documents is an address or an item, not the sender.
        if let Some(&Some(usual)) = self.reach.get(&fullest.marks)
            && document.reach(&fullest.marks).is_none_or(|reach| reach > usual)
        {
            return Err("it has their folder's name in another place than they do".into());
        }
        fitting.retain(|member| member.marks.len() == fullest.marks.len());
        if fullest.period.is_some() {
            let date = document.date.ok_or("they are filed by date and it shows no one date")?;
            let readings = |member: &Member| -> Vec<_> {
                member
                    .period
                    .iter()
                    .flat_map(|to| shifts.iter().flat_map(|&by| date.lies_in(to, by)))
                    .collect()
            };
            if shifts.is_empty() {
                return Err("their dates do not show how they are divided into folders".into());
            }
            fitting.retain(|member| readings(member).contains(&true));
            // A year that is divided into months takes no documents itself.
            fitting.retain(|member| members.iter().all(|other| split(other.id).0 != member.id));
            if fitting.is_empty() {
                return Err(format!("there is no folder yet for its date in {}", date.year()));
            }
            if fitting.iter().any(|member| readings(member).contains(&false)) {
                return Err("its date may lie in either of two periods".into());
            }
        }
        match fitting[..] {
            [member] if steps(member.id).any(|(id, _)| self.lineage.lacks_heading(id, document)) => {
                Err("its heading lacks the word that theirs and their folder share".into())
            }
            [member] => match self.lineage.silent_rival(member.id, document) {
                Some(rival) => {
                    Err(format!("it may as well belong in {rival}, and too few examples tell them apart"))
                }
                None => Ok(member.id),
            },
            _ => Err("several of their folders fit it".into()),
        }
    }
}

/// Whether the path names a financial year.
fn spans(id: &str) -> bool {
    let words: Vec<_> = words(id).collect();
    let follows = |[a, b]: &[&str; 2]| {
        a.parse::<u32>()
            .ok()
            .zip(b.parse::<u32>().ok())
            .is_some_and(|(a, b)| a > 1900 && (a % 100 + 1) % 100 == b % 100)
    };
    words.array_windows().any(follows) || words.iter().any(|word| word.starts_with("FY"))
}
