//! The pieces that the operator's reports are printed from.

use crate::cli::output::{BOLD, DIM, WARN, table};

/// The most rows of a list that are printed.
const SHOWN: usize = 20;

/// A title with the number of rows, and the first of them.
pub fn section<const N: usize>(
    title: &str,
    heading: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> String {
    let total = rows.len();
    if total == 0 {
        return format!("{BOLD}{title}:{BOLD:#} none\n\n");
    }
    let rows: String = table(heading, rows.take(SHOWN)).lines().map(|row| format!("  {row}\n")).collect();
    let more =
        (total > SHOWN).then(|| format!("  {DIM}and {} more; --json lists all{DIM:#}\n", total - SHOWN));
    format!("{BOLD}{title}:{BOLD:#} {total}\n{rows}{}\n", more.unwrap_or_default())
}

pub fn warnings(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("{WARN}warning:{WARN:#} {warning}\n")).collect()
}
