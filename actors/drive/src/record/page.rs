//! Answers that are too long for one result.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Which part of a whole answer a result holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// What is counted, such as "file".
    pub of: String,
    pub offset: usize,
    pub count: usize,
    pub total: usize,
    /// Null on the last page.
    pub next_offset: Option<usize>,
    /// The first line of the whole answer, where the records of one page would give other counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole: Option<String>,
}

impl Page {
    pub fn new(of: &str, offset: usize, most: usize, total: usize) -> Self {
        let count = most.min(total.saturating_sub(offset));
        let next_offset = Some(offset + count).filter(|next| *next < total);
        Self { of: of.into(), offset, count, total, next_offset, whole: None }
    }

    /// Within `0..total`, and empty for a page past the end.
    pub fn range(&self) -> Range<usize> {
        let start = self.offset.min(self.total);
        start..start + self.count
    }

    pub fn is_all(&self) -> bool {
        self.count == self.total
    }
}
