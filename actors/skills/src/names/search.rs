//! `find` and the register: what they read from the drive, and how a parts list joins the files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use drive::{Compare, FileFilter, FileId, Gap, Listing, Part, Reader};
use futures::try_join;
use supervision::{Code, Error, Result};

use super::conventions::Conventions;
use super::decide::{Case, Copies, Verdict};
use super::index::{Family, Index};
use super::report;
use super::words::{key, squash};
use crate::{Finding, Rules};

const MAX_LOOKALIKES: usize = 12;

struct Catalogue<'a> {
    index: Index,
    /// The parts list, by the key under which the files have each part.
    listed: BTreeMap<String, Vec<&'a Part>>,
    /// The files' keys for codes that have lost their leading zeros.
    padded: BTreeMap<String, Vec<String>>,
    house: &'a Conventions,
    nothing: Family,
}

pub(crate) async fn find(
    reader: &Reader,
    rules: &Rules,
    code: &str,
    revision: Option<&str>,
) -> Result<Finding> {
    let (listing, parts) =
        try_join!(reader.files(FileFilter::Mentioning(vec![needle(code)])), reader.parts())?;
    let catalogue = Catalogue::new(&listing, &parts, rules);
    let asked = key(code);
    let key =
        if parts.iter().any(|part| key(&part.code) == asked) { catalogue.resolve(asked) } else { asked };
    let case = catalogue.case(&key, code);
    let (verdicts, gaps) = decide(reader, std::slice::from_ref(&case), &listing).await?;
    let verdict = verdicts.into_iter().next().unwrap_or_default();
    Ok(report::one_part(&case, &verdict, revision, &catalogue.lookalikes(&key), &gaps))
}

pub(crate) async fn register(reader: &Reader, rules: &Rules) -> Result<Finding> {
    if reader.about().await?.release_status {
        let message =
            "The drawing register is made from file names, and this drive keeps its own release status.";
        return Err(Error::new(Code::Usage, message, "Ask for one part, or choose a folder with --root."));
    }
    let (listing, parts) =
        try_join!(reader.files(FileFilter::Mentioning(vec![String::new()])), reader.parts())?;
    let catalogue = Catalogue::new(&listing, &parts, rules);
    let drawn = catalogue.index.families.iter().filter(|(_, family)| family.listed).map(|(key, _)| key);
    let released =
        catalogue.listed.iter().filter(|(_, rows)| rows.iter().any(|part| part.released.is_some()));
    let keys: BTreeSet<_> = drawn.chain(released.map(|(key, _)| key)).collect();
    let cases: Vec<_> = keys.into_iter().map(|key| catalogue.case(key, key)).collect();
    let (verdicts, gaps) = decide(reader, &cases, &listing).await?;
    Ok(report::register(cases.iter().zip(&verdicts), &gaps))
}

/// Decides from names, and reads bytes only where they could settle a conflict.
async fn decide<'a>(
    reader: &Reader,
    cases: &[Case<'a>],
    listing: &Listing,
) -> Result<(Vec<Verdict<'a>>, Vec<Gap>)> {
    let mut verdicts: Vec<_> = cases.iter().map(|case| case.decide(&Copies::default())).collect();
    let mut gaps = listing.gaps.clone();
    let is_open = |verdict: &Verdict| verdict.to_compare.len() > 1;
    let open = verdicts.iter().filter(|verdict| is_open(verdict));
    let files: BTreeSet<&FileId> = open.flat_map(|verdict| verdict.to_compare.iter().copied()).collect();
    if !files.is_empty() {
        let (groups, unread) =
            reader.identical(Compare::Among(Arc::from_iter(files.into_iter().cloned()))).await?;
        gaps.extend(unread);
        let copies = Copies::new(groups);
        for (verdict, case) in verdicts.iter_mut().zip(cases).filter(|(verdict, _)| is_open(verdict)) {
            *verdict = case.decide(&copies);
        }
    }
    Ok((verdicts, gaps))
}

/// Text in the path of every file that bears on a code, and of those whose codes are a little shorter or longer.
/// It ends with the code's number, since a variant may stand anywhere in a name.
fn needle(code: &str) -> String {
    let key = key(code);
    let words: Vec<_> = key.split('-').collect();
    let has_digit = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
    let first = words.iter().position(has_digit).unwrap_or(0);
    let numbers = words
        .iter()
        .skip(first + 1)
        .take(1)
        .filter(|word| word.parse::<u64>().is_ok() && words[first].len() < 3);
    let stem = words[..=first + numbers.count()].concat();
    // Accents are spelled in two ways, so only plain letters are sure to match.
    let plain = stem.split(|c: char| !c.is_ascii()).max_by_key(|run| run.len()).unwrap_or_default();
    let plain = plain.trim_start_matches('0');
    plain[..plain.len() - usize::from(plain.len() > 3)].into()
}

impl<'a> Catalogue<'a> {
    fn new(listing: &'a Listing, parts: &'a [Part], rules: &'a Rules) -> Self {
        let house = rules.drawings();
        let index = Index::new(listing, house, rules.incoming());
        let mut padded = BTreeMap::<_, Vec<_>>::new();
        let is_padded = |key: &String| key.starts_with('0') && key.bytes().all(|byte| byte.is_ascii_digit());
        for (key, _) in index.families.iter().filter(|(key, family)| family.listed && is_padded(key)) {
            padded.entry(key.trim_start_matches('0').to_owned()).or_default().push(key.clone());
        }
        // A list that has a code with its zeros has not lost them.
        for kept in parts.iter().map(|part| key(&part.code)).filter(is_padded) {
            padded.remove(kept.trim_start_matches('0'));
        }
        let mut catalogue =
            Self { index, listed: BTreeMap::new(), padded, house, nothing: Family::default() };
        for part in parts {
            let key = catalogue.resolve(key(&part.code));
            catalogue.listed.entry(key).or_default().push(part);
        }
        catalogue
    }

    /// A spreadsheet turns 00417 into 417.
    fn resolve(&self, key: String) -> String {
        match self.padded.get(&key).map(Vec::as_slice) {
            Some([only]) if self.index.drawings_of(&key).is_empty() => only.clone(),
            _ => key,
        }
    }

    fn case<'b>(&'b self, key: &str, asked: &'b str) -> Case<'b> {
        let family = self.index.families.get(key).unwrap_or(&self.nothing);
        let listed = self.listed.get(key).map_or(&[][..], Vec::as_slice);
        let spellings = [&family.code].into_iter().chain(listed.iter().map(|part| &part.code));
        let code = spellings.map(String::as_str).find(|code| !code.is_empty()).unwrap_or(asked);
        Case { code, family, listed, index: &self.index, house: self.house }
    }

    /// Other parts whose code holds this one or lies within it, the nearest in length first.
    fn lookalikes(&self, key: &str) -> Vec<Case<'_>> {
        let asked = squash(key);
        let own = self.index.drawings_of(key);
        let is_other = |family: &Family| {
            family.listed || (family.filed.is_empty() && own.is_empty() && !family.code.is_empty())
        };
        let drawn = self.index.families.iter().filter(|(_, family)| is_other(family)).map(|(key, _)| key);
        let is_alike = |other: &&String| {
            let other = other.replace('-', "");
            !asked.is_empty() && (other.contains(&asked) || (other.len() > 2 && asked.contains(&other)))
        };
        let others: BTreeSet<_> =
            drawn.chain(self.listed.keys()).filter(|other| *other != key).filter(is_alike).collect();
        let mut others = Vec::from_iter(others);
        others.sort_by_key(|other| other.len().abs_diff(key.len()));
        others.into_iter().take(MAX_LOOKALIKES).map(|other| self.case(other, other)).collect()
    }
}
