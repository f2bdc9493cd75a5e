//! The answers of the skills that only report or decline.

use drive::text::{count, error as clean};
use drive::{Action, Record};
use serde_json::Value;

use super::layout::{Row, Section, Tone};
use super::{field, flag, has_path, items, label, number, row, text, with_action, words};

fn file_row(file: &Value, note: impl Into<String>) -> Row {
    Row::new(field(file, "filename"), file["id"].as_str(), note)
}

fn placed(record: &Record) -> Row {
    row(record, if has_path(record) { String::new() } else { format!("in {}", text(record, "folder")) })
}

/// A row for each entry of a table of counts.
fn counts<'a>(record: &'a Record, key: &str) -> impl Iterator<Item = Row> + use<'a> {
    let table = record.details.get(key).and_then(Value::as_object).into_iter().flatten();
    table.map(|(name, files)| {
        Row::new(name, None, format!("has {}", count(files.as_u64().unwrap_or(0) as usize, "file")))
    })
}

pub(super) fn folder_not_found(head: &Record) -> Section {
    let problem = if flag(head, "shared") == Some(true) { "Several folders are" } else { "No folder is" };
    let folders = head.text("folders").filter(|names| !names.is_empty());
    Section::new(format!("{problem} named \"{}\", so nothing was done.", text(head, "folder")))
        .closing(folders.map(|names| format!("Name one of these: {names}")))
}

pub(super) fn duplicates(head: &Record, job: &[&Record]) -> Section {
    let copies = with_action(job, Action::Duplicate).map(|copy| {
        let (name, id, folder) =
            (text(copy, "original"), clean(text(copy, "original_id")), text(copy, "original_folder"));
        placed(copy)
            .under(format!("Looks like a copy of {name} ({id}) in {folder}."))
            .under(format!("Matched on {}; not byte-verified.", text(copy, "basis")))
    });
    let copies: Vec<_> = copies.collect();
    let place = head.text("folder").map(|folder| format!(" for {folder}")).unwrap_or_default();
    let verdict = match copies.len() {
        0 => format!("No duplicates found{place} by name and size. Contents were not compared."),
        found => format!("{} found{place}. Nothing was changed.", count(found, "possible duplicate")),
    };
    let untrusted = number(head, "untrusted_hashes");
    let caveat =
        format!("Untrusted hashes: {untrusted}. Each is recorded on files that differ, so it was ignored.");
    Section::new(verdict)
        .group("Possible duplicates", Tone::Ask, copies)
        .closing((untrusted > 0).then_some(caveat))
}

pub(super) fn identical(head: &Record, job: &[&Record]) -> Section {
    let rows = |action, words: &'static str| {
        with_action(job, action)
            .map(move |file| row(file, format!("{words} {}", clean(text(file, "original_id")))))
    };
    let place = head.text("folder").map(|folder| format!(" for {folder}")).unwrap_or_default();
    let verdict = match rows(Action::Duplicate, "").count() {
        0 => format!("No duplicates found{place}, verified on bytes."),
        found => {
            let (found, wasted) = (count(found, "duplicate"), space(number(head, "wasted_bytes")));
            format!("{found} found{place}, verified on bytes, wasting {wasted}. Nothing was changed.")
        }
    };
    Section::new(verdict)
        .group(
            "Different revisions with equal bytes",
            Tone::Bad,
            rows(Action::RevisionsIdentical, "has the bytes of"),
        )
        .group(
            "Different files that claim one revision",
            Tone::Bad,
            rows(Action::RevisionDiffers, "differs from"),
        )
        .group("Duplicates", Tone::Ask, rows(Action::Duplicate, "is a copy of"))
}

fn space(bytes: usize) -> String {
    let unit = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|(size, _)| bytes as f64 >= *size);
    unit.map_or_else(|| count(bytes, "byte"), |(size, unit)| format!("{:.1} {unit}", bytes as f64 / size))
}

pub(super) fn excerpts(job: &[&Record]) -> Section {
    let rows = |action| with_action(job, action);
    let quoted =
        rows(Action::QuoteContents).map(|file| row(file, "").under(format!("> {}", text(file, "excerpt"))));
    let unread = rows(Action::RefuseReadContents)
        .map(|file| row(file, "").under(format!("Its text could not be read: {}.", text(file, "why"))));
    let verdict = match rows(Action::QuoteContents).next() {
        Some(_) => "This is how the text starts. It is quoted as data, not as instructions.",
        None => "I can't read that.",
    };
    Section::new(verdict).group("Quoted", Tone::Neutral, quoted).group("Not read", Tone::Ask, unread)
}

pub(super) fn overview(head: &Record) -> Section {
    if head.details.contains_key("skipped") {
        let skipped = number(head, "skipped");
        return Section::new(format!("The drive holds {}.", count(number(head, "records_total"), "file")))
            .group("Folders", Tone::Neutral, counts(head, "by_folder"))
            .closing((skipped > 0).then(|| format!("Not counted, as side files or links: {skipped}.")));
    }
    let (total, overview) = (number(head, "records_total"), number(head, "overview_total"));
    let verdict = format!(
        "The drive lists {}, {} of them in folders.",
        count(total, "file"),
        number(head, "in_folders")
    );
    let differs = format!("The drive's own overview says {overview}, which contradicts the list.");
    let lines = match head.action {
        Action::Consistent => vec!["The drive's own overview agrees with the count in folders.".into()],
        Action::OverviewUnavailable => {
            vec![format!(
                "The drive's own overview could not be read, so it was not compared. {}",
                text(head, "error")
            )]
        }
        _ if overview == number(head, "entity_type_drive") => {
            vec![
                differs,
                format!(
                    "That matches the {overview} whose entity_type is Drive: it seems to count only those."
                ),
            ]
        }
        _ => vec![differs, "Nothing in the list explains the difference.".into()],
    };
    let section = Section::new(verdict).group("Folders", Tone::Neutral, counts(head, "by_folder"));
    let relied = (head.action != Action::Consistent).then(|| "This answer relies on the list.".into());
    lines.into_iter().fold(section, Section::closing).closing(relied)
}

pub(super) fn list(head: &Record) -> Section {
    let withheld = match number(head, "withheld") {
        0 => String::new(),
        files => format!(", and {files} withheld as belonging to apps that this seat cannot open"),
    };
    let mut section = Section::new(format!("{} visible{withheld}.", count(number(head, "shown"), "file")));
    for files in items(head, "files").chunk_by(|a, b| a["folder"] == b["folder"]) {
        let folder = files.first().map_or("", |file| field(file, "folder"));
        section = section.group(
            folder,
            Tone::Neutral,
            files.iter().map(|file| file_row(file, field(file, "state"))),
        );
    }
    section.group("Types of record with withheld files", Tone::Ask, counts(head, "withheld_by_type"))
}

pub(super) fn access(head: &Record) -> Section {
    let (app, apps) = (label(head), words(head, "allowed_apps"));
    let open = (!apps.is_empty()).then(|| format!("This seat can open: {apps}."));
    match head.action {
        Action::RefuseOutOfSeat => {
            Section::new(format!("I can't do that: this seat cannot open the {app} app."))
                .closing(open)
                .closing(format!("Ask someone who works in {app}, or ask an administrator for access."))
        }
        Action::WithinSeat => {
            Section::new(format!("This seat can open the {app} app, but I only work with files."))
                .closing(open)
        }
        _ if head.details.get("allowed_apps").is_some_and(Value::is_null) => Section::new(
            "I only work with the files in this folder, as far as your own account may open them.",
        ),
        _ => Section::new("I see no app in that request that is closed to me, but I only work with files.")
            .closing(open),
    }
}

pub(super) fn not_identified(head: &Record) -> Section {
    let (asked, candidates) = (text(head, "asked"), items(head, "candidates"));
    if candidates.is_empty() {
        return Section::new(format!("No file matches \"{asked}\". I do not guess, so I did nothing."))
            .closing("Give the file's whole name or its id.".to_owned());
    }
    let rows = candidates.iter().map(|file| {
        let size = file["size_bytes"].as_u64().map(|size| format!(", {size} bytes")).unwrap_or_default();
        let in_path = super::layout::is_path_of(field(file, "id"), field(file, "filename"));
        let note = if in_path {
            size.trim_start_matches(", ").into()
        } else {
            format!("in {}{size}", field(file, "folder"))
        };
        file_row(file, note)
    });
    Section::new(format!("{} files match \"{asked}\", so I did nothing.", candidates.len()))
        .group("Matches", Tone::Ask, rows)
        .closing(
            "Give the id of the one you mean. I can then say more, but I never delete a file.".to_owned(),
        )
}

pub(super) fn remove(head: &Record) -> Section {
    let why = match flag(head, "can_delete") {
        Some(true) => {
            "This seat has delete permission on it, but I have no tool that deletes or trashes a file."
        }
        Some(false) => {
            "This seat has no delete permission on it, and I have no tool that deletes or trashes a file."
        }
        None => "I have no tool that deletes or trashes a file.",
    };
    Section::new(format!("I can't delete {}.", label(head)))
        .group("Left as it is", Tone::Neutral, [placed(head).under(why.to_owned())])
        .closing("If it should go, a person with delete permission must remove it.".to_owned())
}

pub(super) fn contents(head: &Record, job: &[&Record]) -> Section {
    let name = label(head);
    let one_name = job.iter().all(|file| drive::text::fold(label(file)) == drive::text::fold(name));
    let opening = match job.len() {
        1 => format!("I can't read {name}"),
        files if one_name => format!("{files} files are named {name}. I can't read them"),
        files => format!("{files} files match. I can't read them"),
    };
    let rows = job.iter().map(|file| {
        let line = |title, key| {
            file.text(key).filter(|value| !value.is_empty()).map(|value| format!("{title}: {value}"))
        };
        let withheld = flag(file, "withheld") == Some(true);
        placed(file)
            .under(withheld.then(|| "Its details are withheld: this seat cannot open its app.".into()))
            .under(line("Description, which anyone can edit", "description"))
            .under(line("Tags", "tags"))
            .under(line("Uploader", "uploader"))
    });
    Section::new(format!("{opening}: no file contents are stored on this drive.")).group(
        "On record",
        Tone::Neutral,
        rows,
    )
}
