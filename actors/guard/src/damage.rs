//! Lines of a journal that were once whole and no longer are, and the moves that went with them.

use std::path::PathBuf;

use drive::{StepKey, text};
use events::{Announced, Event};
use store::Store;
use supervision::{Code, Error};

const NAMED: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Damage {
    pub journal: PathBuf,
    /// From 1: those that cannot be read, and outcomes whose intent is gone.
    pub lines: Vec<usize>,
    /// Writes that may have landed and whose intent is gone, each with how many steps the history has before
    /// its outcome.
    pub lost: Vec<(StepKey, usize)>,
}

impl Damage {
    /// `None` for a sound journal.
    pub fn error(&self, store: &Store) -> Option<Error> {
        if self.lines.is_empty() {
            return None;
        }
        let lines = listed(self.lines.len(), self.lines.iter().map(ToString::to_string));
        let plural = if self.lines.len() > 1 { "s" } else { "" };
        let mut message =
            format!("The journal {} is damaged at line{plural} {lines}.", self.journal.display());
        if !self.lost.is_empty() {
            let moves = listed(self.lost.len(), self.lost.iter().map(|(key, _)| named_in_log(store, key)));
            message += &format!(" This cannot be undone: {moves}.");
        }
        let hint = "Restore it from a backup. Or move back by hand what `files-agent runs show RUN` lists, and then delete those lines.";
        Some(Error::new(Code::Storage, message, hint))
    }

    /// Whether the step just before or after `key` is lost.
    pub fn borders(&self, key: &StepKey) -> bool {
        self.lost.iter().any(|(lost, _)| lost.run == key.run && lost.step.abs_diff(key.step) == 1)
    }
}

fn listed(total: usize, items: impl Iterator<Item = String>) -> String {
    let shown = Vec::from_iter(items.take(NAMED)).join(", ");
    if total > NAMED { format!("{shown} and {} more", total - NAMED) } else { shown }
}

/// The run's log announced the same write, so it may still say what that was.
fn named_in_log(store: &Store, StepKey { run, step }: &StepKey) -> String {
    let log = store.disk.read(&store.run_log(&text::name(run.as_str()))).unwrap_or_default();
    let mut lines = log.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    let announced = lines.find_map(|line| {
        let Event::WriteIntent(batch) = Event::read(&line) else { return None };
        batch.effects.into_iter().nth(step.checked_sub(batch.step?)? as usize)
    });
    let what = match announced {
        Some(Announced::Move { file, to, .. }) => {
            format!("the move of {} to {}", text::label(file.as_str()), text::label(&to))
        }
        _ => format!("write {}", step.saturating_add(1)),
    };
    format!("{what} by run {}", text::name(run.as_str()))
}
