//! A drive's drawings by part, from one pass over its paths.

use std::collections::{BTreeMap, HashMap, HashSet};

use drive::{FileId, Gap, Listing, path, text};

use super::conventions::Conventions;
use super::name::Name;
use super::path::{Clue, Drawing, Status, folders, read};
use super::vocabulary::{self, DRAWINGS, Medium, STAGES};
use super::words::{is_year, key};

/// All that bears on one code, in the order of the paths.
#[derive(Debug, Default)]
pub(super) struct Family {
    /// As the first file spells it.
    pub code: String,
    pub filed: Vec<Drawing>,
    pub waiting: Vec<Drawing>,
    pub clues: Vec<Clue>,
    /// In an incoming folder, with no revision to read.
    pub unread: Vec<Clue>,
    /// Other kinds of document that give the part a revision.
    pub papers: Vec<Clue>,
    /// Links that are named after the part.
    pub links: Vec<Clue>,
    /// Some drawing has exactly this code, not only this code and a variant.
    pub listed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Index {
    pub families: BTreeMap<String, Family>,
    pub gaps: Vec<Gap>,
    /// Links that are named like a folder of drawings.
    pub links: Vec<FileId>,
    pub empty: HashSet<FileId>,
}

impl Index {
    pub fn new(Listing { files, gaps, skipped }: &Listing, house: &Conventions, incoming: &[String]) -> Self {
        let incoming: Vec<_> = incoming.iter().map(|folder| text::fold(folder)).collect();
        let is_waiting = |id: &str| incoming.iter().any(|folder| path::is_within(&text::fold(id), folder));
        let mut ids: Vec<_> = files.iter().map(|file| file.id.as_str()).collect();
        ids.sort_unstable_by_key(|id| path::split(id));
        let empty = files.iter().filter(|file| file.size == Some(0)).map(|file| file.id.clone()).collect();
        let mut index = Self { gaps: gaps.clone(), empty, ..Self::default() };
        for link in skipped.iter().filter(|entry| entry.why == Gap::LINK && !is_waiting(&entry.id)) {
            index.add_link(link, house);
        }
        let mut drawings = Vec::new();
        for siblings in ids.chunk_by(|a, b| path::split(a).0 == path::split(b).0) {
            let Some(first) = siblings.first() else { continue };
            let above: Vec<_> = folders(first).collect();
            let waits = is_waiting(first);
            for reading in siblings.iter().filter_map(|id| read(id, &above, house)) {
                if reading.drawing.is_some() || !reading.clues.is_empty() {
                    index.family(&reading.code).listed |= reading.drawing.is_some();
                }
                for clue in reading.clues {
                    let family = index.families.entry(clue.key.clone()).or_default();
                    match (waits, &clue.revision) {
                        (false, _) => family.clues.push(clue),
                        (true, None) => family.unread.push(clue),
                        (true, Some(_)) => {}
                    }
                }
                if let Some(paper) = reading.paper {
                    index.families.entry(paper.key.clone()).or_default().papers.push(paper);
                }
                drawings.extend(reading.drawing.map(|drawing| (drawing, waits)));
            }
        }
        drawings.into_iter().for_each(|(drawing, waits)| index.add(drawing, waits));
        index
            .families
            .values_mut()
            .for_each(|family| family.listed &= family.filed.len() + family.waiting.len() > 0);
        index.cross_refer();
        index
    }

    fn family(&mut self, code: &str) -> &mut Family {
        let family = self.families.entry(key(code)).or_default();
        if family.code.is_empty() {
            family.code = code.into();
        }
        family
    }

    /// A link is never followed, so it is no drawing, but it may lead to a newer one.
    fn add_link(&mut self, link: &Gap, house: &Conventions) {
        let name = path::split(&link.id).1;
        let medium = |(_, extension): (_, &str)| vocabulary::format(&text::fold(extension)).map(|(_, it)| it);
        let is_a_file = name.rsplit_once('.').is_some_and(|parts| medium(parts) != Some(Medium::Unknown));
        let may_be_a_folder = !is_a_file && !link.id.split('/').any(super::is_superseded_folder);
        let name = Name::parse(name);
        let (key, status, revision) = match super::read(&link.id, house) {
            Some(drawing) => (drawing.key(), drawing.status, Some(drawing.revision)),
            None if !may_be_a_folder => return,
            None if name.has_number() && !is_year(&name.code) && !name.has(STAGES) => {
                (key(&name.code), Status::Live, None)
            }
            None => {
                let holds_drawings = name.has(DRAWINGS) || name.has(STAGES) || name.has_revision();
                return self.links.extend(holds_drawings.then(|| link.id.as_str().into()));
            }
        };
        let clue = Clue { id: link.id.as_str().into(), key: key.clone(), status, revision, unmarked: false };
        self.families.entry(key).or_default().links.push(clue);
    }

    /// A drawing with a variant can also be asked for by its code and that variant.
    fn add(&mut self, drawing: Drawing, waits: bool) {
        // Other names may show that the variant, or its start, is part of the code.
        let mut longer = (1..=drawing.variant.len()).rev().map(|words| lengthened(&drawing, words));
        let known =
            longer.find(|longer| self.families.get(&longer.key()).is_some_and(|family| family.listed));
        let drawing = known.unwrap_or(drawing);
        let whole = (!drawing.variant.is_empty()).then(|| lengthened(&drawing, drawing.variant.len()));
        for drawing in whole.into_iter().chain([drawing]) {
            let family = self.family(&drawing.code);
            if waits { &mut family.waiting } else { &mut family.filed }.push(drawing);
        }
    }

    /// `J100` may be a slip for `J-100`, and `J-100 LID` may be `J-100` with its title.
    fn cross_refer(&mut self) {
        let mut spellings: HashMap<_, Vec<_>> = HashMap::new();
        let mut doubts = Vec::new();
        for (key, family) in self.families.iter().filter(|(_, family)| !family.filed.is_empty()) {
            spellings.entry(unspaced(key)).or_default().push((key, family));
            let stem = key
                .rmatch_indices('-')
                .find_map(|(at, _)| self.families.get(&key[..at]).filter(|stem| stem.listed));
            let plain = stem.filter(|_| !family.listed).into_iter().flat_map(|stem| &stem.filed);
            doubts.extend(plain.filter(|drawing| drawing.variant.is_empty()).map(|drawing| (key, drawing)));
        }
        for twins in spellings.values() {
            for (key, _) in twins {
                let others = twins.iter().filter(|(other, _)| other != key);
                doubts.extend(others.flat_map(|(_, family)| &family.filed).map(|drawing| (*key, drawing)));
            }
        }
        let clue = |(key, drawing): (&String, &Drawing)| Clue {
            id: drawing.id.clone(),
            key: key.clone(),
            status: drawing.status,
            revision: Some(drawing.revision.clone()),
            unmarked: false,
        };
        for clue in doubts.into_iter().map(clue).collect::<Vec<_>>() {
            self.families.entry(clue.key.clone()).or_default().clues.push(clue);
        }
    }

    /// The filed drawings of the part with this [`Drawing::key`], live or not.
    pub fn drawings_of(&self, key: &str) -> &[Drawing] {
        self.families.get(key).map_or(&[], |family| &family.filed)
    }
}

/// The drawing with this many words of its variant read as the end of its code.
fn lengthened(drawing: &Drawing, words: usize) -> Drawing {
    let (end, variant) = drawing.variant.split_at(words);
    let code = format!("{}-{}", drawing.code, end.join("-").to_uppercase());
    Drawing { code, variant: variant.to_vec(), ..drawing.clone() }
}

/// A key with only the separators that stand between two digits.
fn unspaced(key: &str) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    key.split('-').fold(String::new(), |joined, word| {
        let separator = if joined.ends_with(is_digit) && word.starts_with(is_digit) { "-" } else { "" };
        joined + separator + word
    })
}
