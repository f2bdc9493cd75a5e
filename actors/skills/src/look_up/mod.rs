//! Words that may name a part, a file or a folder, or only stand in some documents. The drive itself tells which.
//!
//! Invariant: words are taken for a part only if every one of them is in that part's code or name. Otherwise the
//! answer opens with the search, and says which words its best match lacks.

mod spelling;

use std::collections::BTreeSet;

use drive::query::{Query, plain};
use drive::record::drawing::{Current, NoCurrent, Role};
use drive::record::page::Page;
use drive::record::report::Search;
use drive::{Fact, FileId, Reader, Record, path};
use names::words::key;
use serde_json::json;
use supervision::Result;

use crate::facts::WholeDrive;
use crate::one_file::{Meant, with_what_was_left_out};
use crate::search::{self, Narrowing, Sought, Within, stems};
use crate::shared::files_named;
use crate::{Context, Finding, Packs, Paging, Parts, Rules, find, inventory, sending};

/// With no more matches than this, the best most likely holds the answer.
const FEW: usize = 3;

pub(crate) struct LookUp<'a> {
    pub reader: &'a Reader,
    pub rules: &'a Rules,
    pub drive: &'a WholeDrive,
    pub context: &'a Context,
    pub newest_first: bool,
    pub page: Paging,
}

/// Some words, as what they were taken, and what was found.
struct Taken {
    words: String,
    what: &'static str,
    /// The part that they name, or that the best match shows.
    part: Option<String>,
    records: Vec<Record>,
    page: Option<Page>,
}

impl Taken {
    fn new(words: &str, what: &'static str, found: Finding) -> Self {
        Self { words: words.into(), what, part: None, records: found.records, page: found.page }
    }

    fn search(&self) -> Option<&Search> {
        self.records
            .iter()
            .find_map(|it| if let Fact::Search(search) = &it.fact { Some(search) } else { None })
    }

    fn lacks(&self, word: &str) -> bool {
        self.search().is_some_and(|search| search.matches == 0 || search.lacking.iter().any(|it| it == word))
    }

    fn shortfall(&self) -> usize {
        self.words.split(' ').filter(|word| self.lacks(word)).count()
    }
}

impl LookUp<'_> {
    pub async fn answer(&self, words: &str) -> Result<Finding> {
        let mut taken = self.take(words).await?;
        let mend = || spelling::respelled(words, |word| taken.lacks(word), self.drive);
        if let Some(mended) = (taken.shortfall() > 0).then(mend).flatten() {
            let other = self.take(&mended).await?;
            taken = if other.shortfall() < taken.shortfall() { other } else { taken };
        }
        let Taken { words, what, part, records, page } = taken;
        let held = if what == "folder" { Vec::new() } else { self.sent_to(&words).await? };
        let records = [held, records].concat();
        Ok(Finding { page, ..Finding::new(records, json!({"as": what, "words": words, "part": part})) })
    }

    async fn take(&self, words: &str) -> Result<Taken> {
        let listing = &self.drive.listing;
        let folders = folders_called(self.drive, words);
        if !folders.is_empty() && !self.newest_first {
            let listed =
                inventory::list(listing, &Within::below(folders), |file| path::place_of(&file.id).name);
            return Ok(Taken::new(words, "folder", listed));
        }
        let found = self.part(words).await?;
        let head = found.records.first().map(|head| &head.fact);
        if let Some(part) = head.and_then(|head| part_named(head, words)) {
            let page = Some(Page::new("part", 0, 1, 1));
            return Ok(Taken { part: Some(part), page, ..Taken::new(words, "part", found) });
        }
        if let ([file], false) = (&files_named(listing.files.iter(), words)[..], self.context.may_not_quote) {
            return Ok(Taken::new(words, "file", self.quote(&file.id, self.page).await?));
        }
        let mut taken = self.search(words).await?;
        if let Some(Fact::AmbiguousPart(_)) = head {
            taken.records.splice(..0, found.records);
        } else if self.newest_first || taken.page.as_ref().is_some_and(Page::is_all) {
            self.add_the_best(&mut taken).await?;
        }
        // Whatever is asked about a part, the asker must hear if its drawings conflict.
        if taken.part.is_none()
            && let Some(code) = words.split(' ').find(|word| is_a_code(word))
        {
            self.add_the_verdict(&mut taken, code).await?;
        }
        Ok(taken)
    }

    /// Without its parts list no drawing is named, but documents can still be found.
    async fn part(&self, words: &str) -> Result<Finding> {
        match self.drive.parts {
            Ok(_) => find::find(self.reader, self.rules, words, None, Parts::Sure).await,
            Err(_) => Ok(Finding::default()),
        }
    }

    async fn search(&self, words: &str) -> Result<Taken> {
        let search = async |needs_all| {
            let (may_quote, newest_first) = (!self.context.may_not_quote, self.newest_first);
            let sought = Sought { words, needs_all, newest_first, may_quote, page: self.page };
            let found = search::search(self.reader, self.rules, sought, Narrowing::default()).await;
            found.map(|found| Taken::new(words, "search", found))
        };
        let exact =
            if Query::new(words).is_ok() && !self.newest_first { Some(search(true).await?) } else { None };
        match exact.filter(|exact| exact.shortfall() == 0) {
            Some(exact) => Ok(exact),
            None => search(false).await,
        }
    }

    /// The text of a match that stands out, and the verdict on its part if it is a drawing.
    async fn add_the_best(&self, taken: &mut Taken) -> Result<()> {
        let best = taken.records.iter().find(|record| matches!(record.fact, Fact::SearchHit { .. }));
        let Some(best) = best.and_then(|hit| hit.target_id.as_ref()).map(FileId::from) else { return Ok(()) };
        if self.drive.parts.is_ok() && taken.shortfall() * 2 <= taken.words.split(' ').count() + 1 {
            let part = find::part_of(self.reader, self.rules, &best).await?.result.remove("part");
            if let Some(code) = part.as_ref().and_then(|part| part.as_str()) {
                self.add_the_verdict(taken, code).await?;
            }
        }
        let stands_out =
            self.newest_first || taken.part.is_some() || taken.search().is_some_and(|it| it.matches <= FEW);
        if stands_out && !self.context.may_not_quote {
            taken.records.extend(self.quote(&best, Paging::FIRST).await?.records);
        }
        Ok(())
    }

    /// Adds nothing unless `code` names a part.
    async fn add_the_verdict(&self, taken: &mut Taken, code: &str) -> Result<()> {
        // Words are searched for only once they have failed to name a part.
        if code == taken.words {
            return Ok(());
        }
        let verdict = self.part(code).await?.records;
        taken.part = verdict.first().and_then(|head| part_named(&head.fact, code));
        taken.records.extend(verdict.into_iter().filter(|_| taken.part.is_some()));
        Ok(())
    }

    async fn quote(&self, file: &FileId, page: Paging) -> Result<Finding> {
        let texts = self.reader.contents([file.clone()].into()).await?;
        let quoted = Meant::new(file.as_str(), self.drive).contents(&Default::default(), &texts, page);
        with_what_was_left_out(self.reader, quoted).await
    }

    /// What is held by those who were sent a pack and whose names start with one of the words.
    async fn sent_to(&self, words: &str) -> Result<Vec<Record>> {
        let (words, all) = (plain(words), &self.context.past.packs);
        let is_named = |who: &str| {
            plain(who).split_whitespace().next().is_some_and(|it| words.contains(&format!(" {it} ")))
        };
        let packs = Packs {
            sent: all.sent.iter().filter(|sent| is_named(&sent.to)).cloned().collect(),
            ..all.clone()
        };
        if packs.sent.is_empty() || self.drive.parts.is_err() {
            return Ok(Vec::new());
        }
        let mut records = sending::holders(self.reader, self.rules, &packs, None, false).await?.records;
        if let Some(Fact::Holders(head)) = records.first_mut().map(|head| &mut head.fact) {
            let names = BTreeSet::from_iter(packs.sent.iter().map(|sent| sent.to.as_str()));
            head.sent_to = Some(Vec::from_iter(names).join(", "));
        }
        Ok(records)
    }
}

fn is_a_code(word: &str) -> bool {
    word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
}

/// In the singular or the plural, by name or by path.
fn folders_called(drive: &WholeDrive, words: &str) -> Vec<String> {
    let wanted = stems(&plain(words));
    let ids = drive.folders.iter().map(|folder| folder.id.as_str()).filter(|id| *id != path::ROOT);
    let is_called = |id: &&str| [id, path::split(id).1].iter().any(|name| stems(&plain(name)) == wanted);
    // A folder that is named for a number most likely holds that part's drawings.
    let has_a_number = words.contains(|c: char| c.is_ascii_digit());
    ids.filter(is_called).filter(|_| !has_a_number && !wanted.is_empty()).map(String::from).collect()
}

/// The code of the verdict's part, if the words are all of it.
fn part_named(verdict: &Fact, words: &str) -> Option<String> {
    let (Fact::CurrentDrawing(Current { role: Role::Verdict { inquiry, .. }, .. })
    | Fact::NoCurrentDrawing(NoCurrent { inquiry, .. })) = verdict
    else {
        return None;
    };
    let known = plain(&format!("{} {}", inquiry.part, inquiry.part_name.as_deref().unwrap_or_default()));
    let is_known = |stem: &str| {
        known.contains(&format!(" {stem}{}", if stem.contains(char::is_numeric) { " " } else { "" }))
    };
    (key(words) == key(&inquiry.part) || stems(&plain(words)).split(' ').all(is_known))
        .then(|| inquiry.part.clone())
}
