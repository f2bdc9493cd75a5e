//! The answers of `evaluate` and `search`.

use drive::text::count;
use drive::{Action, Record};
use serde_json::Value;

use super::layout::{Row, Section, Tone};
use super::{field, flag, items, number, row, text, with_action};

fn counts(counts: &Value) -> [usize; 5] {
    ["documents", "right", "asked", "misfiled", "unreadable"]
        .map(|key| counts[key].as_u64().unwrap_or(0) as usize)
}

pub(super) fn evaluation(head: &Record, job: &[&Record]) -> Section {
    let [all, right, asked, misfiled, unreadable] = counts(head.details.get("total").unwrap_or(&Value::Null));
    if all == 0 {
        return Section::new(
            "No document is filed in a folder yet, so there is nothing to try the filing on.",
        );
    }
    let how = if flag(head, "without_names") == Some(true) {
        "without their names"
    } else {
        "under their own names"
    };
    let verdict = format!(
        "Had {} arrived {how}, tidy would file {right} rightly ({}%), ask about {asked} and misfile {misfiled}.",
        count(all, "filed document"),
        right * 100 / all
    );
    let folder = |folder: &Value| {
        let [_, right, asked, misfiled, _] = counts(&folder["counts"]);
        Row::new(
            field(folder, "folder"),
            None,
            format!("{right:>4} right {asked:>4} asked {misfiled:>4} misfiled"),
        )
    };
    let misfile = |record| row(record, format!("would go to {}", text(record, "to")));
    let meaning = match misfiled {
        0 if right == 0 => {
            "It would ask about everything. It needs several similar documents in a folder, or a house rule."
        }
        0 => "So on documents like these, expect it to be right or to ask. Nothing was moved.",
        _ => {
            "Look at the misfiles: a person may have filed them wrongly. If not, add a house rule or never_file_to \
              for those folders, and review each plan before applying it."
        }
    };
    let limit = number(head, "limited_to");
    Section::new(verdict)
        .group("Folders", Tone::Neutral, items(head, "folders").iter().map(folder))
        .group("Misfiled", Tone::Bad, with_action(job, Action::Misfile).map(misfile))
        .closing((unreadable > 0).then(|| format!("Of those asked about, {unreadable} could not be read.")))
        .closing((limit > 0).then(|| format!("Only {limit} files were tried: the newest of each folder.")))
        .closing(meaning.to_owned())
}

pub(super) fn search(head: &Record, job: &[&Record]) -> Section {
    let [matches, searched, unreadable, left_out] =
        ["matches", "searched", "unreadable", "left_out"].map(|key| number(head, key));
    let verdict =
        format!("\"{}\" is in {matches} of {} with text.", text(head, "query"), count(searched, "document"));
    let hits = with_action(job, Action::SearchHit)
        .map(|hit| row(hit, "").under(format!("\"{}\"", text(hit, "snippet"))));
    Section::new(verdict)
        .group("Best matches", Tone::Neutral, hits)
        .closing(
            (unreadable > 0)
                .then(|| format!("{} could not be read, and may match too.", count(unreadable, "file"))),
        )
        .closing((left_out > 0).then(|| {
            format!("The drive is too large to search whole: {left_out} older files were left out.")
        }))
}
