//! What one person may not see.
//!
//! Invariant: a look-up runs on a listing from which the hidden folders are gone. What was worded for the whole
//! drive, such as a question's reason, is shown only if it names nothing in them. Held by
//! `a_canary_in_a_private_folder_appears_in_no_response`.

use std::collections::HashSet;

use drive::query::plain;
use drive::text::fold;
use drive::{File, Folder, Gap, Listing, path};
use folder::Walk;
use skills::has_folder;

use crate::settings::Private;

/// A longer name is known by this many of its first words.
const NAME_WORDS: usize = 8;

/// Folders, each hidden at any depth and in any case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Veil(Vec<String>);

impl Veil {
    pub fn of(account: Option<&str>, Private(private): &Private, never_file_to: &[String]) -> Self {
        let is_listed =
            |accounts: &[String]| accounts.iter().any(|name| Some(fold(name)) == account.map(fold));
        let (open, hidden): (Vec<_>, Vec<_>) = private.iter().partition(|(_, accounts)| is_listed(accounts));
        let barred =
            never_file_to.iter().filter(|never| !open.iter().any(|(folder, _)| has_folder(never, folder)));
        Self(hidden.into_iter().map(|(folder, _)| folder).chain(barred).cloned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hides(&self, id: &str) -> bool {
        self.0.iter().any(|folder| has_folder(id, folder))
    }
}

/// A listing as it looks through a veil.
pub struct Sight {
    pub walk: Walk,
    /// Nothing was left out.
    pub is_whole: bool,
    /// The words of the veil's own folders, with which the path of anything hidden is written.
    tops: HashSet<String>,
    /// The words of each name that only something hidden has.
    names: HashSet<String>,
}

fn words_of(name: &str) -> String {
    Vec::from_iter(plain(name).split_whitespace().take(NAME_WORDS)).join(" ")
}

impl Sight {
    pub fn of(whole: &Walk, veil: &Veil) -> Self {
        if veil.is_empty() {
            return Self { walk: whole.clone(), is_whole: true, tops: HashSet::new(), names: HashSet::new() };
        }
        let tops: HashSet<_> = veil.0.iter().map(|folder| words_of(folder)).collect();
        let (hidden, open): (Vec<&Folder>, Vec<_>) =
            whole.folders.iter().partition(|it| veil.hides(it.id.as_str()));
        let Listing { files, gaps, skipped, .. } = &*whole.listing;
        let in_sight = |gaps: &[Gap]| Vec::from_iter(gaps.iter().filter(|gap| !veil.hides(&gap.id)).cloned());
        let (open_gaps, open_skipped) = (in_sight(gaps), in_sight(skipped));
        if hidden.is_empty() && (open_gaps.len(), open_skipped.len()) == (gaps.len(), skipped.len()) {
            return Self { walk: whole.clone(), is_whole: true, tops, names: HashSet::new() };
        }
        let hidden_ids: HashSet<_> = hidden.iter().map(|folder| folder.id.as_str()).collect();
        let is_hidden = |file: &&File| hidden_ids.contains(path::split(file.id.as_str()).0);
        let (hidden_files, open_files): (Vec<_>, Vec<_>) = files.iter().partition(is_hidden);

        let mut own: HashSet<_> =
            hidden_files.iter().map(|it| &it.name).chain(hidden.iter().map(|it| &it.name)).collect();
        for name in open_files.iter().map(|it| &it.name).chain(open.iter().map(|it| &it.name)) {
            own.remove(name);
        }
        // One word or a date gives nothing away, and stands in many a sentence.
        let is_telling = |words: &String| words.contains(' ') && words.contains(char::is_alphabetic);
        let names = own.into_iter().map(|name| words_of(name)).filter(is_telling).collect();
        let listing = Listing {
            files: open_files.into_iter().cloned().collect(),
            gaps: open_gaps,
            skipped: open_skipped,
            notes: whole.listing.notes.handed_on(),
        };
        Self {
            walk: Walk { listing: listing.into(), folders: open.into_iter().cloned().collect() },
            is_whole: false,
            tops,
            names,
        }
    }

    /// Whether the sentence names nothing that is hidden.
    pub fn may_show(&self, sentence: &str) -> bool {
        self.may_answer("", sentence)
    }

    /// The same of an answer that may repeat what was `typed`. Withholding that would confirm a guess.
    pub fn may_answer(&self, typed: &str, sentence: &str) -> bool {
        if self.tops.is_empty() {
            return true;
        }
        let (typed, sentence) = (plain(typed), plain(sentence));
        let is_typed = |word: &&str| typed.split_whitespace().any(|it| it == *word);
        let is_hidden = |phrase: &[&str]| {
            let name = phrase.join(" ");
            self.tops.contains(&name) || (self.names.contains(&name) && !phrase.iter().all(is_typed))
        };
        let words = Vec::from_iter(sentence.split_whitespace());
        let mut phrases = (1..=NAME_WORDS).flat_map(|length| words.windows(length));
        // A folder whose name has no letter or digit cannot be looked for.
        !self.tops.contains("") && !phrases.any(is_hidden)
    }
}

/// Whether a sentence holds a path or a file's name besides these.
pub fn names_another_file<'a>(sentence: &str, known: impl Iterator<Item = &'a str>) -> bool {
    let forms =
        known.flat_map(|id| [id, path::split(id).0, path::split(id).1]).filter(|form| *form != path::ROOT);
    let mut forms = Vec::from_iter(forms.map(drive::text::label));
    forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
    let rest = forms.iter().fold(sentence.to_owned(), |rest, form| rest.replace(form, " "));
    rest.contains('/') || rest.split('.').skip(1).any(|after| after.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_sees_the_folders_that_are_listed_for_it() {
        let private = Private([("HR".into(), vec!["Ann".into()]), ("HR/Board".into(), Vec::new())].into());
        let never = ["HR/Payroll".to_string(), "Legal".into()];
        for (account, id, is_hidden) in [
            (Some("ann"), "HR/Payroll/a.pdf", false),
            (Some("ann"), "HR/Board/a.pdf", true),
            (Some("ann"), "Legal/a.pdf", true),
            (Some("bob"), "Site 2/hr/a.pdf", true),
            (None, "HR", true),
            (None, "HRM/a.pdf", false),
        ] {
            assert_eq!(Veil::of(account, &private, &never).hides(id), is_hidden, "{account:?} {id}");
        }
    }

    #[test]
    fn a_file_is_noticed_in_a_sentence() {
        for (sentence, names_one) in [
            ("Dwg/A-1_RevB.pdf is at 1.2, and A-1_RevB.pdf lies in Dwg.", false),
            ("Revision C is waiting to be released: Incoming/order 17.", true),
            ("Its code is in quote.pdf too.", true),
            ("Dwg/A-1 quote.pdf names it.", true),
        ] {
            assert_eq!(
                names_another_file(sentence, ["Dwg/A-1_RevB.pdf"].into_iter()),
                names_one,
                "{sentence}"
            );
        }
    }
}
