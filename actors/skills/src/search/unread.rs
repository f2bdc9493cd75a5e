//! How much of the drive a search can see, and reading it ahead of need.

use std::collections::HashMap;
use std::sync::Arc;

use drive::query::{Scanned, Searched};
use drive::{File, Gap, Listing, Reader, text};
use serde::Serialize;
use supervision::Result;

use super::narrowing::Within;
use crate::shared::{gaps, may_show_a_block};

#[derive(Serialize)]
pub struct Coverage {
    /// Files with text, whole or in part.
    pub read: usize,
    /// The rarest reasons come first, so that one locked contract is not lost among a thousand CAD models.
    pub unread: Vec<Gap>,
    pub in_part: Vec<Gap>,
}

impl Coverage {
    pub(super) fn of(
        files: &[(&File, &Result<Scanned, String>)],
        listing: &Listing,
        within: &Within,
    ) -> Self {
        let (mut read, mut unread, mut in_part) = (0, Vec::new(), Vec::new());
        for (file, scanned) in files {
            let gap = |why: &str| Gap { id: file.id.to_string(), why: text::error(why) };
            match scanned {
                Ok(Scanned { left_out, .. }) => {
                    read += 1;
                    in_part.extend((!left_out.is_empty()).then(|| gap(&left_out.join("; "))));
                }
                Err(why) => unread.push(gap(why)),
            }
        }
        let is_elsewhere =
            |it: &&Gap| [Gap::LINK, Gap::PLACEHOLDER].contains(&&*it.why) && within.holds(&it.id);
        unread.extend(listing.skipped.iter().filter(is_elsewhere).cloned());
        let mut counts = HashMap::<_, usize>::new();
        unread.iter().for_each(|gap| *counts.entry(gap.why.clone()).or_default() += 1);
        unread.sort_by_cached_key(|gap| counts.get(&gap.why).copied());
        Self { read, unread, in_part }
    }
}

/// Has the index take in every text and title block. Also gives the folders that could not be listed.
pub async fn read_ahead(reader: &Reader) -> Result<(Coverage, Vec<Gap>)> {
    let Searched { listing, texts } = reader.search(Arc::default()).await?;
    let sheets = listing
        .files
        .iter()
        .filter(|file| may_show_a_block(&file.name))
        .map(|file| file.id.clone())
        .collect();
    reader.title_blocks(sheets, false).await?;
    let files = Vec::from_iter(listing.files.iter().zip(&texts));
    Ok((Coverage::of(&files, &listing, &Within::default()), gaps(&listing.gaps)))
}
