//! Word processor files, slides and spreadsheets.

use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xls, XlsError, Xlsx};
use zip::ZipArchive;

use super::{ENOUGH_BYTES, markup};
use crate::text::limits::{MAX_EXPANDED_BYTES, MAX_PAGES};
use crate::text::reason::{Outcome, Reason};

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn zipped(bytes: &[u8]) -> Outcome {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let names: Vec<String> = archive.file_names().flatten().map(String::from).collect();
    let has = |name: &str| names.iter().any(|entry| entry == name);
    let numbered = |prefix: &str| {
        let mut parts: Vec<_> = names.iter().filter(|name| name.starts_with(prefix)).cloned().collect();
        parts.sort_by_key(|name| (name.len(), name.clone()));
        parts.truncate(MAX_PAGES);
        parts
    };
    let is_workbook = has("xl/workbook.xml");
    let parts = if has("content.xml") {
        vec!["content.xml".into()]
    } else {
        ["word/header", "word/document", "word/footer", "word/footnotes", "ppt/slides/slide"]
            .map(numbered)
            .concat()
    };
    if parts.is_empty() && !is_workbook {
        return Err(Reason::UnknownKind);
    }
    if expanded_size(&mut archive)? > MAX_EXPANDED_BYTES {
        return Err(Reason::ExpandsTooFar);
    }
    if is_workbook {
        return xlsx(bytes);
    }
    if part(&mut archive, "META-INF/manifest.xml").is_ok_and(|list| list.contains(":encryption-data")) {
        return Err(Reason::Encrypted);
    }
    parts.iter().map(|name| markup::xml(&part(&mut archive, name)?, gap).ok_or(Reason::Damaged)).collect()
}

/// As the archive states it. One that lies is stopped by [`part`] or by the worker's memory cap.
fn expanded_size(archive: &mut Archive) -> Outcome<u64> {
    (0..archive.len()).try_fold(0_u64, |sum, index| {
        Ok(sum.saturating_add(archive.by_index_raw(index).map_err(damaged)?.size()))
    })
}

fn part(archive: &mut Archive, name: &str) -> Outcome {
    let mut bytes = Vec::new();
    let entry = archive.by_name(name).map_err(damaged)?;
    let stated = entry.size();
    entry.take(stated.saturating_add(1)).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 > stated { Err(Reason::Damaged) } else { Ok(store::decode(&bytes)) }
}

/// Editors split a word wherever its style changes, so only these elements part one word from the next.
fn gap(element: &str) -> &'static str {
    match element {
        "p" | "h" | "br" | "cr" | "line-break" => "\n",
        "tab" | "s" => " ",
        "noBreakHyphen" => "-",
        _ => "",
    }
}

/// Cell by cell, as one stray value in a far corner would make the whole grid too large to hold.
fn xlsx(bytes: &[u8]) -> Outcome {
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut grid = Grid::default();
    for name in book.sheet_names() {
        let mut cells = match book.worksheet_cells_reader(&name) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(damaged)?,
        };
        grid.sheet(&name);
        while let Some(cell) = cells.next_cell().map_err(damaged)?.filter(|_| grid.has_room()) {
            grid.cell(cell.get_position().0 as usize, &cell.get_value().clone().into());
        }
    }
    Ok(grid.text)
}

pub fn compound(bytes: &[u8]) -> Outcome {
    let has_stream = |name: &str| {
        let name: Vec<u8> = name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
        // Directory entries are 128 bytes long and aligned, and each opens with its name.
        bytes.chunks(128).any(|entry| entry.starts_with(&name))
    };
    let mut book = Xls::new(Cursor::new(bytes)).map_err(|cause| match cause {
        XlsError::Password => Reason::Encrypted,
        _ if has_stream("EncryptedPackage") => Reason::Encrypted,
        _ if has_stream("Workbook") && !has_stream("WordDocument") => Reason::Damaged,
        _ => Reason::UnknownKind,
    })?;
    let mut grid = Grid::default();
    for (name, cells) in book.worksheets() {
        grid.sheet(&name);
        cells.used_cells().for_each(|(row, _, value)| grid.cell(row, value));
    }
    Ok(grid.text)
}

/// Sheets as text, a row to a line.
#[derive(Default)]
struct Grid {
    text: String,
    row: Option<usize>,
}

impl Grid {
    fn has_room(&self) -> bool {
        self.text.len() < ENOUGH_BYTES
    }

    fn sheet(&mut self, name: &str) {
        self.text += &format!("\n{name}");
        self.row = None;
    }

    fn cell(&mut self, row: usize, value: &Data) {
        if !self.has_room() || *value == Data::Empty {
            return;
        }
        self.text.push(if self.row.replace(row) == Some(row) { ' ' } else { '\n' });
        self.text += &match value {
            Data::DateTime(date) if date.is_datetime() && date.as_f64() >= 1.0 => {
                let (year, month, day, ..) = date.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}")
            }
            _ => value.to_string(),
        };
    }
}

fn damaged<E>(_: E) -> Reason {
    Reason::Damaged
}
