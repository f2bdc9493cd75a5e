//! Parts lists as people save them.
#![cfg(test)]

use std::io::{Cursor, Write};

use folder::parts::{MAX_BYTES, read};
use supervision::Code;

/// `code/name/revision` for each part, or the error's message.
fn outcome(bytes: &[u8]) -> String {
    match read("parts.csv", bytes) {
        Ok(parts) => {
            let show = |part: drive::Part| {
                [part.code, part.name.unwrap_or_default(), part.released.unwrap_or_default()].join("/")
            };
            parts.into_iter().map(show).collect::<Vec<_>>().join(" + ")
        }
        Err(error) => {
            assert!(error.code == Code::BadConfig && error.hint.ends_with('.'), "{error:?}");
            assert!(error.message.contains("parts.csv"), "{error}");
            error.message
        }
    }
}

/// A workbook. A cell is text, or `STYLE:NUMBER` where style 1 is a date and style 2 is `00000`.
/// A sheet whose name starts with `_` is hidden.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let cell = |cell: &str| match cell.split_once(':') {
        Some((style, number)) => format!(r#"<c s="{style}"><v>{number}</v></c>"#),
        None => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: &str, kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{target}"/>"#)
    };
    let (mut list, mut links) = (String::new(), String::new());
    for (name, rows) in sheets {
        let row = |row: &str| format!("<row>{}</row>", row.split(',').map(cell).collect::<String>());
        let rows: String = rows.lines().map(row).collect();
        add(
            &format!("xl/worksheets/{name}.xml"),
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
        let state = if name.starts_with('_') { "hidden" } else { "visible" };
        list += &format!(r#"<sheet name="{name}" state="{state}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
    }
    add(
        "_rels/.rels",
        &format!("<Relationships>{}</Relationships>", link("a", "officeDocument", "xl/workbook.xml")),
    );
    add("xl/workbook.xml", &format!("<workbook><sheets>{list}</sheets></workbook>"));
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/styles.xml",
        r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>"#,
    );
    zip.finish().unwrap().into_inner()
}

#[test]
fn every_way_of_saving_one_list_gives_the_same_parts() {
    let plain = "Part No.,Description,Rev\n00123,Bügel,B\nA-7,Pin,02\n";
    let texts = [
        plain,
        &format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        &plain.replace(',', ";"),
        &plain.replace(',', "\t"),
        &plain.replace(',', " | "),
        &format!("sep=:\n{}", plain.replace(',', ":")),
        &format!("Parts, all sites\nItem:,all\n\n{plain},,\nTotal,,2\n2 items\nPrinted on 3 May 2025\n"),
        ";;;;\n;REV;;artikelnummer;Bezeichnung\n;B;;00123;Bügel\n\n;02;;A-7;Pin\n;Summe;;2;\n",
        "Stock\nSKU,Name,Issue\n---,---,---\n00123,Bügel,B\nStock\nSKU,Name,Issue\nA-7,Pin,02",
        "SKU,Name,Index\n00123,Bügel,B\nRev,Part #,Name\n02,A-7,Pin",
        "Item Code,Name,Revision\n=\"00123\",Bügel,B\n\"=\"\"A-7\"\"\",\"Pin\",'02",
        "Item No.,Part Number,Name,Rev,Released Rev\n1,00123,Bügel,C,B\n2,A-7,Pin,03,02",
        "Index,Item,SKU,Name,Version\n0,x,00123,Bügel,B\n1,y,A-7,Pin,02",
        "Code,Name,Rev\n00123,,\n00123,Bügel,B\nA-7,Pin,02\na-7,Pin,02\nA-7,Pin,n/a",
    ]
    .map(|text| text.as_bytes().to_vec());
    let others = [
        plain.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        plain.chars().map(|c| c as u8).collect(),
        workbook(&[("One", plain)]),
        workbook(&[
            ("Cover", "Exported for review"),
            ("Made", "Made parts\n\n,SKU,Name,Rev\n,2:123,Bügel,B"),
            ("_Old", "SKU,Rev\n00123,A"),
            ("Bought", "Rev,SKU,Name\n02,A-7,Pin"),
        ]),
    ];
    for bytes in texts.into_iter().chain(others) {
        assert_eq!(outcome(&bytes), "00123/Bügel/B + A-7/Pin/02", "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn what_is_ambiguous_is_named_and_what_only_looks_so_is_read() {
    for (text, expected) in [
        ("", "is empty"),
        ("A-1,Pin,B\nA-2,Nut,C", "row 1: \"A-1, Pin, B\" is no heading"),
        ("SKU,Part No\nA-1,B-1", "row 1: both \"SKU\" and \"Part No\" could be the part code"),
        ("SKU,Part No\nA-1,A-1", "A-1//"),
        ("SKU,Rev,Revision\nA-1,A,B", "could be the revision"),
        ("SKU,Rev\n\n\n1.2E+07,A", "row 4: the code \"1.2E+07\" looks like a rounded number"),
        ("SKU;Rev\n1,2E+07;A", "a rounded number"),
        ("SKU,Rev\n01-Mar,A", "row 2: the code \"01-Mar\" looks like a date"),
        ("SKU,Rev\n3/1/2024,A", "a date"),
        ("SKU;Rev\nA-1;01. Feb", "the revision \"01. Feb\" looks like a date"),
        ("SKU,Rev\nA-1,#N/A", "an error"),
        ("SKU\n'01-Mar\nDEC-01\n12E4\nTOTAL-1", "01-Mar// + DEC-01// + 12E4// + TOTAL-1//"),
        ("SKU,Rev\nA-1,B\nA-1,C", "A-1//B + A-1//C"),
        ("SKU,Rev\nA-1,B\n,C", "row 3: the revision \"C\" has no part code"),
        ("SKU,Name,Rev\nA-1,Pin, long,B", "row 2: \"A-1, Pin, long, B\" has more cells"),
        ("SKU,Name,Rev\nA-1,\"Pin,B\nA-2,Nut,C", "row 2: a double quote"),
        ("SKU,Name,Rev\nA-1,3\" pin\u{1b},-\nA-2,\"Nut,\nthin\",C", "A-1/3\" pin/- + A-2/Nut, thin/C"),
        ("%PDF-1.4\n\0\0", "neither text nor"),
    ] {
        let outcome = outcome(text.as_bytes());
        assert!(
            outcome == expected || outcome.starts_with("The") && outcome.contains(expected),
            "{text}\n{outcome}"
        );
    }
}

#[test]
fn a_workbook_gives_numbers_as_shown_and_refuses_the_damaged() {
    let of = |row: &str| outcome(&workbook(&[("List", &format!("SKU,Rev\n{row}"))]));
    assert_eq!(of("0:1058.0,0:2"), "1058//2");
    assert_eq!(of("0:12000000,A"), "12000000//A");
    assert!(of("1:45352,A").contains("sheet \"List\", row 2: the code \"2024-03-01\" looks like a date"));
    assert!(of("0:1234567890123450000,A").contains("a rounded number"));
}

#[test]
fn damaged_and_oversized_files_are_errors() {
    let whole = workbook(&[("List", "SKU,Rev\nA-1,B")]);
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] = random.u8(..);
        let outcome = outcome(&bytes);
        assert!(outcome == "A-1//B" || outcome.starts_with("The parts list"), "{outcome}");
    }
    assert!(outcome(&whole[..whole.len() / 2]).contains("not a readable XLSX"));
    assert!(outcome(b"\xd0\xcf\x11\xe0\xa1\xb1").contains("old .xls"));
    assert!(outcome(&vec![b'a'; MAX_BYTES as usize + 1]).contains("limit of 32 MiB"));
}
