//! What every question needs to know of a whole listing. It is kept with the listing, so a second question
//! looks only at the folders that bear on it, and a changed listing is read only where it has changed.
//!
//! Invariant: whatever is taken from an earlier survey was made from the very same names.
//! Held by `a_survey_that_is_handed_on_is_as_one_made_anew`.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use drive::{File, FileId, Listing, path};
use names::Conventions;
use rayon::prelude::*;

use crate::habits::{Habits, sample};
use crate::mention::letters_of;

pub(super) struct Survey {
    /// The places in the listing of each folder's files, in the order of the paths.
    places: Vec<Vec<usize>>,
    names: Vec<Arc<Names>>,
    /// The paths that may stand for files which are only in the cloud.
    pub placeholders: Vec<String>,
    learned: OnceLock<Arc<Learned>>,
    learned_earlier: Option<Arc<Learned>>,
}

/// One folder's.
struct Names {
    ids: Vec<FileId>,
    placeholders: Vec<String>,
    letters: OnceLock<Vec<u8>>,
}

impl Names {
    fn are<'a>(&self, ids: impl ExactSizeIterator<Item = &'a FileId>) -> bool {
        let is_same = |(own, id): (&FileId, &FileId)| std::ptr::eq(own.as_str(), id.as_str()) || own == id;
        self.ids.len() == ids.len() && self.ids.iter().zip(ids).all(is_same)
    }
}

fn is_of_a_cloud(id: &&str) -> bool {
    id.ends_with("cloud")
}

struct Learned {
    from: (Conventions, Vec<FileId>),
    habits: Habits,
}

fn folder_of(id: &FileId) -> &str {
    path::split(id.as_str()).0
}

impl Survey {
    pub fn of(Listing { files, skipped, .. }: &Listing, earlier: Option<&Self>) -> Self {
        let id = |at: &usize| &files[*at].id;
        // A listing's files share their folder's id, so most paths need not be read.
        let are_neighbours = |a: &usize, b: &usize| match (&files[*a].folder, &files[*b].folder) {
            (Some(one), Some(other)) if std::ptr::eq(one.as_str(), other.as_str()) => true,
            _ => folder_of(id(a)) == folder_of(id(b)),
        };
        let (all, mut folders) = (Vec::from_iter(0..files.len()), BTreeMap::<_, Vec<usize>>::new());
        let runs: Vec<_> = all.par_chunk_by(are_neighbours).collect();
        runs.into_iter().for_each(|run| folders.entry(folder_of(id(&run[0]))).or_default().extend(run));

        let known = earlier.into_iter().flat_map(|earlier| &earlier.names);
        let known: HashMap<_, _> = known.filter_map(|it| Some((folder_of(it.ids.first()?), it))).collect();
        let name = |(folder, mut places): (&str, Vec<usize>)| {
            if let Some(&same) = known.get(folder).filter(|known| known.are(places.iter().map(id))) {
                return (places, same.clone());
            }
            places.sort_by_key(id);
            let ids = Vec::from_iter(places.iter().map(id).cloned());
            let placeholders =
                ids.iter().map(FileId::as_str).filter(is_of_a_cloud).map(String::from).collect();
            (places, Arc::new(Names { ids, placeholders, letters: OnceLock::new() }))
        };
        let (places, names): (_, Vec<Arc<Names>>) = folders.into_par_iter().map(name).unzip();

        let skipped = skipped.iter().map(|it| it.id.as_str()).filter(is_of_a_cloud).map(String::from);
        let placeholders = skipped.chain(names.iter().flat_map(|it| &it.placeholders).cloned()).collect();
        let learned_earlier =
            earlier.and_then(|it| it.learned.get().or(it.learned_earlier.as_ref())).cloned();
        Self { places, names, placeholders, learned: OnceLock::new(), learned_earlier }
    }

    /// `listing` is the one that was surveyed.
    pub fn folders<'a>(&self, listing: &'a Listing) -> Vec<Vec<&'a File>> {
        let files_at = |places: &Vec<usize>| places.iter().filter_map(|&at| listing.files.get(at)).collect();
        self.places.iter().map(files_at).collect()
    }

    /// What a question is matched against in the folder at this place among its `folders`.
    pub fn letters(&self, at: usize) -> &[u8] {
        self.names.get(at).map_or(&[], |names| names.letters.get_or_init(|| letters_of(&names.ids)))
    }

    /// No thread waits for another's learning, since a waiting rayon thread may be the one that it needs.
    pub fn habits(&self, folders: &[Vec<&File>], conventions: &Conventions) -> Habits {
        if let Some(learned) = self.learned.get().filter(|learned| learned.from.0 == *conventions) {
            return learned.habits.clone();
        }
        let sample = sample(folders);
        let from = (conventions.clone(), sample.iter().flatten().map(|file| file.id.clone()).collect());
        let same = self.learned_earlier.clone().filter(|earlier| earlier.from == from);
        let learned =
            same.unwrap_or_else(|| Learned { from, habits: Habits::learn(&sample, conventions) }.into());
        self.learned.get_or_init(|| learned.clone());
        learned.habits.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(ids: &[&str]) -> Listing {
        let file = |id: &&str| File {
            id: id.into(),
            name: path::split(id).1.into(),
            folder: None,
            size: None,
            row: None,
            disk: None,
        };
        Listing { files: ids.iter().map(file).collect(), ..Listing::default() }
    }

    fn findings(survey: &Survey, listing: &Listing) -> (Vec<Vec<u8>>, String) {
        let folders = survey.folders(listing);
        let letters = (0..folders.len()).map(|at| survey.letters(at).to_vec()).collect();
        (letters, format!("{:?}", survey.habits(&folders, &Conventions::default())))
    }

    #[test]
    fn a_survey_that_is_handed_on_is_as_one_made_anew() {
        let listings = [
            listing(&["A/1001-B.pdf", "A/1002-C.pdf", "A/1003-B.pdf", "B/x.pdf"]),
            listing(&["A/1001-B.pdf", "A/1002-C.pdf", "A/1003-B.pdf", "B/y.pdf"]),
            listing(&["0/new.pdf", "A/1001.pdf", "A/1002.pdf", "A/1003.pdf", "B/y.pdf"]),
            listing(&[]),
        ];
        for (before, now) in listings.iter().flat_map(|before| listings.iter().map(move |now| (before, now)))
        {
            let earlier = Survey::of(before, None);
            findings(&earlier, before);
            assert_eq!(
                findings(&Survey::of(now, Some(&earlier)), now),
                findings(&Survey::of(now, None), now)
            );
        }
    }
}
