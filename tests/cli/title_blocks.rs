//! What `show` reads from a title block, and what it must not take for one.

use crate::pdfs::{pdf, saved};
use crate::share::Share;
use crate::sheets::{BORDER, cell, drawing, outlined, row, sheet, text};
use crate::support::records;

/// A file's name and bytes, and its number and revision. Empty stands for none.
type Case<'a> = (&'a str, Vec<u8>, [&'a str; 2]);

fn check(cases: &[Case]) {
    let share = Share::new();
    let read = |(name, bytes, _): &Case| {
        let report = share.file(name, bytes).user.json(&["show", name], 0);
        let block = records(&report, "title_block", "info").first().map(|it| it["details"].clone());
        let block = block.unwrap_or_default();
        ["number", "revision"].map(|field| block[field].as_str().unwrap_or_default().to_owned())
    };
    let misread =
        cases.iter().map(|case| (case.0, read(case), case.2)).filter(|(_, got, wanted)| got != wanted);
    let misread: Vec<_> = misread.collect();
    assert!(misread.is_empty(), "{misread:#?}");
}

fn made(parts: &[&str]) -> Vec<u8> {
    drawing(&parts.concat())
}

/// A block with these captions for the number, the revision, the scale and the drafter.
fn captioned([number, revision, scale, drawn]: [&str; 4]) -> Vec<u8> {
    let (top, bottom) = (cell(325, 50, 170, number, "40-118") + &cell(495, 50, 80, revision, "02"), 20);
    made(&[BORDER, &top, &cell(325, bottom, 170, drawn, "Office"), &cell(495, bottom, 80, scale, "1:1")])
}

#[test]
fn values_are_read_as_printed_in_each_layout() {
    let usual = sheet("BRK-1040", "C");
    let inline = [
        text(300, 66, 9, "Title: Motor board"),
        text(300, 46, 8, "Size: A4    Date: 2024-03-01"),
        text(500, 46, 8, "Rev: Rev.G"),
        text(300, 28, 8, "Sheet: 1/1"),
    ];
    let beside = [
        row(375, 52, 100, &["DRAWING NO.", "7731-02"]),
        row(375, 36, 100, &["ISSUE", "3"]),
        row(375, 20, 100, &["SCALE", "1:5"]),
    ];
    check(&[
        ("usual", drawing(&usual), ["BRK-1040", "C"]),
        ("spaced", drawing(&sheet("B 1011-A2", "c")), ["B 1011-A2", "c"]),
        ("dotted", drawing(&sheet("1548-I", "2.1.2")), ["1548-I", "2.1.2"]),
        ("two values", drawing(&sheet("BRK-1040", "- E")), ["BRK-1040", ""]),
        ("inline", made(&[BORDER, &inline.concat()]), ["", "Rev.G"]),
        ("beside", made(&[BORDER, &beside.concat()]), ["7731-02", "3"]),
        ("turned", made(&["0 .7 -.7 0 590 0 cm ", &usual]), ["BRK-1040", "C"]),
        ("no border", drawing(&usual.replace(BORDER, "")), ["BRK-1040", "C"]),
        ("german", captioned(["Zeichnungsnummer", "Index", "Ma\\337stab", "Gezeichnet"]), ["40-118", "02"]),
        (
            "french",
            captioned(["N\\260 de plan", "Indice", "\\311chelle", "Dessin\\351 par"]),
            ["40-118", "02"],
        ),
        ("both", captioned(["Rysunek / Drawing no.", "Zmiana / Rev.", "Skala", "Drawn"]), ["40-118", "02"]),
    ]);
}

#[test]
fn what_only_looks_like_a_value_is_left_out() {
    let (usual, blank) = (sheet("BRK-1040", "C"), sheet("BRK-1040", ""));
    let history = row(275, 126, 75, &["REV", "DESCRIPTION", "DATE", "APPROVED"])
        + &row(275, 110, 75, &["A", "First issue", "2024-01-05", "QA"]);
    let list = row(275, 126, 75, &["ITEM", "PART NUMBER", "REV", "QTY"])
        + &row(275, 110, 75, &["1", "PIN-7", "F", "2"]);
    let letter = ["Order no. 4471", "Date: 1 May 2024", "Revision: 2", "Page 1 of 1"];
    let letter: String = (60..).step_by(20).zip(letter).map(|(y, line)| text(60, y, 10, line)).collect();
    check(&[
        ("revision table", made(&[&usual, &history]), ["BRK-1040", "C"]),
        ("revision table and an empty cell", made(&[&blank, &history]), ["BRK-1040", ""]),
        ("parts list", made(&[&sheet("", ""), &list]), ["", ""]),
        ("zone mark", made(&[&blank, &text(580, 60, 10, "D")]), ["BRK-1040", ""]),
        ("section", made(&[&blank, &text(500, 130, 12, "SECTION C-C")]), ["BRK-1040", ""]),
        ("dash", drawing(&sheet("-", "-")), ["", ""]),
        ("prompt", drawing(&sheet("<number>", "*")), ["", ""]),
        ("date", drawing(&sheet("2024-01-05", "5.1.2024")), ["", ""]),
        ("overprinted", made(&[&usual, &text(524, 55, 12, "D")]), ["BRK-1040", ""]),
        (
            "patched",
            made(&[&usual, "1 g 520 52 30 16 re f 0 g ", &text(524, 55, 12, "D")]),
            ["BRK-1040", "D"],
        ),
        ("echoed caption", made(&[&blank, &text(528, 71, 7, "V")]), ["BRK-1040", ""]),
        (
            "stray line",
            made(&[
                &sheet("", "C"),
                &text(340, 63, 6, "BRK-1040"),
                &text(315, 56, 6, "Files/Drawings/Brackets"),
            ]),
            ["", "C"],
        ),
        (
            "unknown heading",
            made(&[&sheet("", "C"), &row(275, 110, 150, &["DWG NO", "TITLE MODIFIER"])]),
            ["", "C"],
        ),
        ("letter", drawing(&letter), ["", ""]),
    ]);
}

#[test]
fn letters_drawn_as_shapes_are_read_without_ocr() {
    let (usual, blank) = (sheet("BRK-1040", "C"), sheet("BRK-1040", ""));
    let blot = "523 55 m 531 55 l 527 64 l f";
    check(&[
        ("outlined", drawing(&outlined(&usual)), ["BRK-1040", "C"]),
        ("look-alikes", drawing(&outlined(&sheet("B8S5-Z27-D6G", "B"))), ["B8S5-Z27-D6G", "B"]),
        ("turned", made(&["0 .7 -.7 0 590 0 cm ", &outlined(&usual)]), ["BRK-1040", "C"]),
        ("typed value", made(&[&outlined(&blank), &text(523, 55, 12, "E")]), ["BRK-1040", "E"]),
        ("no letter", made(&[&outlined(&blank), blot]), ["BRK-1040", ""]),
        ("unknown letter", drawing(&outlined(&sheet("BRK-10\\24740", "C"))), ["", "C"]),
        ("O or nought", drawing(&outlined(&sheet("BRK-1O40", "C"))), ["", "C"]),
    ]);
    let share = Share::new();
    let report = share.file("a.pdf", drawing(&outlined(&usual))).user.json(&["show", "a.pdf"], 0);
    assert_eq!(records(&report, "title_block", "info")[0]["details"]["by_ocr"], true);
}

#[test]
fn a_page_of_any_size_gives_an_answer() {
    let sized = |side: i64| {
        let mut pdf = pdf(&[&sheet("BRK-1040", "C")], None);
        let page = pdf.get_dictionary_mut(pdf.get_pages()[&1]).unwrap();
        page.set("MediaBox", [0, 0, side, side].map(lopdf::Object::from).to_vec());
        saved(pdf)
    };
    let dots = "9 9 2 2 re f ".repeat(60_000);
    check(&[
        ("speck", sized(1), ["", ""]),
        ("vast", sized(2_000_000), ["BRK-1040", "C"]),
        ("crowded", made(&[&dots, &sheet("BRK-1040", "C")]), ["BRK-1040", "C"]),
        ("crowded and outlined", made(&[&dots, &outlined(&sheet("BRK-1040", "C"))]), ["", ""]),
    ]);
}

/// `entities` has `|` between its lines.
fn dxf(blocks: &str, entities: &str) -> Vec<u8> {
    let file = format!("0|SECTION|2|BLOCKS|{blocks}0|ENDSEC|0|SECTION|2|ENTITIES|{entities}0|ENDSEC|0|EOF|");
    file.replace('|', "\r\n").into()
}

fn insert(attributes: &[(&str, &str)]) -> String {
    let attributes = attributes.iter().map(|(tag, value)| format!("0|ATTRIB|1|{value}|2|{tag}|"));
    format!("0|INSERT|2|FRAME|66|1|{}0|SEQEND|", attributes.collect::<String>())
}

#[test]
fn a_dxf_is_read_by_its_attributes_or_its_captions() {
    let block = |revision| insert(&[("DWG_NO", "PLT-22"), ("REV", revision), ("SCALE", "1:1")]);
    let triangle = insert(&[("REV", "A")]);
    let listed = insert(&[("ITEM", "1"), ("PART_NO", "PIN-7"), ("REV", "F"), ("QTY", "2")]);
    let lines = ["DWG NO: PLT-22", "REV: E", "SCALE: 1:1", "DRAWN: Office"];
    let printed: String = (0..)
        .step_by(6)
        .zip(lines)
        .map(|(y, line)| format!("0|TEXT|10|200|20|{y}|40|2.5|1|{line}|"))
        .collect();
    let endless = "0|BLOCK|2|FRAME|0|INSERT|2|FRAME|0|INSERT|2|FRAME|0|ENDBLK|";
    check(&[
        ("tagged", dxf("", &[triangle, listed.clone(), block("D")].concat()), ["PLT-22", "D"]),
        ("two sheets differ", dxf("", &(block("C") + &block("D"))), ["PLT-22", ""]),
        ("parts list", dxf("", &listed), ["", ""]),
        ("default only", dxf("0|BLOCK|2|FRAME|0|ATTDEF|1|A|2|REV|0|ENDBLK|", &block("")), ["PLT-22", ""]),
        ("said twice", dxf("", &block("D|101|Embedded Object|1|D")), ["PLT-22", "D"]),
        ("printed", dxf("", &printed), ["PLT-22", "E"]),
        ("block in itself", dxf(endless, &block("D")), ["PLT-22", "D"]),
    ]);
}

#[test]
fn the_kind_of_sheet_is_no_number() {
    let code = cell(325, 80, 250, "DOCUMENT CODE", "PART DRAWING");
    let rest = cell(325, 50, 170, "PART NO", "227-0012") + &cell(495, 50, 80, "REV", "B");
    check(&[("a.pdf", made(&[BORDER, &code, &rest, &cell(495, 20, 80, "SCALE", "1:1")]), ["227-0012", "B"])]);
}

#[test]
fn only_a_bare_id_captions_the_sheet() {
    let with = |caption: &str| {
        let lines = [&format!("{caption} J-100"), "REV: B", "SCALE: 1:1", "DRAWN: JB"];
        let lines = lines.into_iter().zip([88, 68, 48, 28]).map(|(line, y)| text(400, y, 9, line));
        made(&[BORDER, &lines.collect::<String>()])
    };
    check(&[
        ("german", with("Ident-Nr.:"), ["J-100", "B"]),
        ("english", with("Identification no:"), ["J-100", "B"]),
        ("bare", with("Id:"), ["", "B"]),
    ]);
}
