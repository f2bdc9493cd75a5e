//! Reads a whole table by offset, while other seats edit it.
//!
//! Invariant: a row that exists throughout the read is in the result, or the read fails. Each page starts on the
//! last row of the one before, which shows when rows have slid past a page boundary. Held by
//! `a_table_that_changes_between_pages_loses_no_row`.

use std::collections::HashSet;

use futures::{StreamExt, stream};
use serde_json::{Value, json};
use supervision::{Code, Error, Result};

use crate::client::{Client, Purpose};
use crate::{row, rpc};

const PAGE_ROWS: usize = 1000;
const MAX_PAGES: usize = 200;
const PAGES_AT_ONCE: usize = 4;
const READS_OF_A_CHANGING_TABLE: usize = 3;

/// A field and the text that it must equal.
pub type Filter<'a> = Option<(&'a str, &'a str)>;

/// Whether the platform would read `value` as a list or a comparison instead of as text to match.
pub fn is_trap(value: &str) -> bool {
    let operator = value.trim_start().split_once(':').map(|(operator, _)| operator.to_ascii_lowercase());
    value.contains(',') || matches!(operator.as_deref(), Some("ne" | "gt" | "lt" | "gte" | "lte"))
}

struct Page {
    rows: Vec<Value>,
    total: Option<usize>,
}

impl Client {
    /// Every row of `entity` that passes `filter`. The platform's filter only saves pages: ours decides.
    pub async fn table(&self, entity: &str, filter: Filter<'_>, purpose: Purpose) -> Result<Vec<Value>> {
        let (seat, name) = (self.seat().await?, format!("{entity}.list"));
        let tool = seat.tool(&name)?;
        let page = |offset: usize| {
            let mut arguments = json!({"limit": PAGE_ROWS, "offset": offset});
            if let Some((field, value)) = filter.filter(|(_, value)| !value.is_empty() && !is_trap(value)) {
                arguments[field] = value.into();
            }
            self.page(&tool.name, tool.fit(arguments), purpose)
        };
        for _ in 0..READS_OF_A_CHANGING_TABLE {
            if let Some(mut rows) = read_through(&name, &page).await? {
                rows.retain(|row| filter.is_none_or(|(field, value)| row[field] == value));
                return Ok(rows);
            }
        }
        Err(Error::new(
            Code::NoProgress,
            format!("The pages of {name} did not add up in {READS_OF_A_CHANGING_TABLE} reads."),
            "Somebody may be changing many rows. Try again when the platform is quieter.",
        ))
    }

    async fn page(&self, tool: &str, arguments: Value, purpose: Purpose) -> Result<Page> {
        let mut payload = self.read(tool, arguments, purpose).await?;
        let total = row::count(&payload, "total").map(|total| total.try_into().unwrap_or(usize::MAX));
        match payload.get_mut("data").map(Value::take) {
            Some(Value::Array(rows)) if rows.iter().all(|row| !row::id(row).is_empty()) => {
                Ok(Page { rows, total })
            }
            _ => Err(rpc::bad_reply(tool, "is not a page of rows with ids")),
        }
    }
}

#[derive(Default)]
struct Gathered {
    rows: Vec<Value>,
    ids: HashSet<String>,
}

impl Gathered {
    /// Returns whether any row was new.
    fn add(&mut self, rows: Vec<Value>) -> bool {
        let before = self.rows.len();
        self.rows.extend(rows.into_iter().filter(|row| self.ids.insert(row::id(row).into())));
        self.rows.len() > before
    }
}

/// One pass over the table. `None` if it changed under us.
async fn read_through<F>(tool: &str, page: &(impl Fn(usize) -> F + Sync)) -> Result<Option<Vec<Value>>>
where
    F: Future<Output = Result<Page>>,
{
    let Page { rows, total } = page(0).await?;
    // The platform may serve fewer rows than we ask for, so the first page sets the size.
    let size = rows.len();
    let mut gathered = Gathered::default();
    gathered.add(rows);
    if size == 0 || total.is_some_and(|total| size >= total) {
        return Ok((size >= total.unwrap_or(0)).then_some(gathered.rows));
    }
    let overlap = usize::from(size > 1);
    let (stride, mut next, mut pages) = (size - overlap, size - overlap, 1);
    while total.is_none_or(|total| gathered.rows.len() < total) {
        let wanted = total.map_or(0, |total| total.saturating_sub(next + overlap).div_ceil(stride)).max(1);
        if wanted > MAX_PAGES - pages {
            let message = format!("{tool} has more than {MAX_PAGES} pages of {size} rows.");
            return Err(Error::new(
                Code::TooManyPages,
                message,
                "Ask about one folder, or archive old rows.",
            ));
        }
        pages += wanted;
        let start = next;
        let mut wave = stream::iter(0..wanted).map(|nth| page(start + nth * stride)).buffered(PAGES_AT_ONCE);
        while let Some(Page { rows, total: now }) = wave.next().await.transpose()? {
            let joins = overlap == 0 || rows.first().is_some_and(|row| gathered.ids.contains(row::id(row)));
            let length = rows.len();
            if now != total || !joins {
                return Ok(None);
            }
            if length <= overlap {
                return Ok(total.is_none().then_some(gathered.rows));
            }
            if !gathered.add(rows) {
                return Err(Error {
                    code: Code::NoProgress,
                    ..rpc::bad_reply(tool, "repeats an earlier page")
                });
            }
            next += length - overlap;
            if length != size {
                // The offsets of the pages still to come no longer fit.
                break;
            }
        }
    }
    Ok(Some(gathered.rows))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    /// Reads a table whose ids are `table(nth request)`, served `cap` rows at a time.
    async fn read(
        cap: usize,
        counted: bool,
        table: impl Fn(usize) -> Vec<usize> + Sync,
    ) -> Result<Option<Vec<usize>>> {
        let requests = AtomicUsize::new(0);
        let page = |offset| {
            let ids = table(requests.fetch_add(1, Ordering::Relaxed));
            let rows = ids.iter().skip(offset).take(cap).map(|id| json!({"id": id.to_string()})).collect();
            std::future::ready(Ok(Page { rows, total: counted.then_some(ids.len()) }))
        };
        let rows = read_through("T.list", &page).await?;
        Ok(rows.map(|rows| rows.iter().map(|row| row::id(row).parse().unwrap()).collect()))
    }

    #[tokio::test]
    async fn any_page_size_gives_every_row_once() {
        for (cap, rows) in (1..7).flat_map(|cap| (0..20).map(move |rows| (cap, rows))) {
            for counted in [true, false] {
                assert_eq!(read(cap, counted, |_| (0..rows).collect()).await, Ok(Some((0..rows).collect())));
            }
        }
        assert_eq!(read(9, true, |_| vec![1, 2, 1]).await, Ok(Some(vec![1, 2])));
    }

    #[tokio::test]
    async fn a_table_that_changes_between_pages_loses_no_row() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let (before, when) = ((0..20).collect::<Vec<_>>(), random.usize(1..5));
            let mut after = before.clone();
            let gone = random.bool().then(|| after.remove(random.usize(..20)));
            if random.bool() {
                after.insert(random.usize(..=after.len()), 99);
            }
            let found = read(5, true, |nth| if nth < when { before.clone() } else { after.clone() }).await;
            if let Some(found) = found.unwrap() {
                assert!(before.iter().all(|id| Some(*id) == gone || found.contains(id)), "{after:?} {when}");
            }
        }
    }

    #[tokio::test]
    async fn endless_and_repeating_tables_are_refused() {
        assert_eq!(read(2, true, |_| (0..500).collect()).await.unwrap_err().code, Code::TooManyPages);
        assert_eq!(read(3, true, |_| [1, 2, 3].repeat(3)).await.unwrap_err().code, Code::NoProgress);
    }
}
