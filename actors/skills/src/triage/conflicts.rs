//! Copies that a sync client makes when two people change one file. Only they know which is right.

use std::sync::LazyLock;

use regex::Regex;

use super::decide::{COMPARISON, Decision};

/// How sync clients mark such a copy. "Conflict of interest" has none of these.
const MARKS: [&str; 8] = [
    // Dropbox, Nextcloud and iCloud, in the larger languages.
    r"[(\[].*(conflicted copy|conflicting copy|in konflikt stehende kopie|copie en conflit|copia en conflicto|copia in conflitto|cópia em conflito|conflicterende kopie|kopia powodująca konflikt|конфликтующая копия)",
    // Dropbox's other kinds, Google Drive, pCloud and Seafile.
    r"[(\[]((case|unicode encoding|whitespace|selective sync) )?(conflict(ed)?|konflikt)( \d[^)\]]*)?[)\]]|\(sfconflict ",
    // Syncthing, and older ownCloud.
    r"[._](sync-)?conflict-\d{8}-\d{6}",
    // Synology Drive.
    r"-\d{6}-\d{4}_\w*conflict",
    // Resilio.
    r"\.conflict\d*(\.\w+)?$",
    // Box adds the address of the other person.
    r" \([\w.+-]+@[\w-]+(\.[\w-]+)+( \d+)?\)(\.\w+)?$",
    // OneDrive adds the computer's name, which only shows while it is the one that the system chose.
    r"(?-i)-(DESKTOP|LAPTOP)-[A-Z0-9]{7,8}(-\d+)?(\.\w+)?$",
    r"-[^-]+['’]s (macbook|imac|mac mini)[^.]*(\.\w+)?$",
];

pub(super) fn is_conflict_copy(name: &str) -> bool {
    static MARK: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(&MARKS.map(|mark| format!("(?i:{mark})")).join("|")).ok());
    MARK.as_ref().is_some_and(|mark| mark.is_match(&crate::rules::composed(name)))
}

impl Decision<'_> {
    pub fn hold_if_conflict_copy(&mut self) {
        if !self.is_settled() && is_conflict_copy(&self.file.name) {
            let why = "It is a sync client's conflict copy: two people changed one file. Compare the two, and keep one.";
            self.hold(why.into(), COMPARISON);
            self.release = false;
        }
    }
}
