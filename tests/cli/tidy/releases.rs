//! What a release makes of title blocks, of other parts and of the parts list.

use super::*;

/// A framed sheet whose title block has captions.
fn sheet(number: &str, revision: &str) -> Vec<u8> {
    let cells = [("Drawing no", number), ("Revision", revision), ("Title", "Shaft"), ("Scale", "1:1")];
    let cell = |((caption, value), left): ((&str, &str), u32)| {
        let text = left + 4;
        format!(
            "{left} 20 120 34 re S BT /F 7 Tf {text} 45 Td ({caption}) Tj ET BT /F 12 Tf {text} 26 Td ({value}) Tj ET\n"
        )
    };
    let cells: String = cells.into_iter().zip([95, 215, 335, 455]).map(cell).collect();
    saved(pdf(&[&format!("20 20 555 802 re S\n{cells}")], None))
}

fn release(file: &str) -> [&str; 4] {
    ["inbox", "resolve", file, "--release"]
}

fn current(share: &Share, part: &str) -> Vec<String> {
    let found = share.user.json(&["find", part], 0);
    records(&found, "current_drawing", "info").iter().map(|it| text(&it["target_id"]).into()).collect()
}

/// Checks that nothing moves, and gives the one disagreement as its file, field, name and block.
#[track_caller]
fn stopped(share: &Share, file: &str) -> String {
    let before = share.snapshot();
    let ran = share.user.run(&[&release(file)[..], &["--json"]].concat());
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!(ran.code != 0 && share.snapshot() == before, "{ran:?}");
    assert!(text(&report["error"]["message"]).contains("its title block shows number"), "{report}");
    says(&report, &["The release was stopped", "Name and title block differ"]);
    let [record] = records(&report, "title_block_differs", "info")[..] else { panic!("{report}") };
    let details = &record["details"];
    [&record["target_id"], &details["field"], &details["name_says"], &details["block_says"]]
        .map(text)
        .join(" ")
}

#[test]
fn a_release_never_retires_a_part_whose_name_only_holds_its_own() {
    for (filed, new) in [
        ("Top Plate RevA.pdf", "Plate RevB.pdf"),
        ("Plate RevA.pdf", "Top Plate RevB.pdf"),
        ("TOP_WINDOW_RevA.dxf", "SIDE_WINDOW_RevB.dxf"),
        ("M605-to-X95-adapter-V1.pdf", "X95carrier-to-M605-adapter-V2.pdf"),
        ("K-1000_RevA.pdf", "K-100_RevB.pdf"),
        ("K-100-01_RevA.pdf", "K-100_RevB.pdf"),
    ] {
        let (filed, new) = (format!("Drawings/{filed}"), format!("Incoming/{new}"));
        let share = drive(&[&filed, &new, "Drawings/Superseded/"]);
        says(&tidy(&share), &["!new revision"]);
        share.user.run(&release(&new));
        share.user.run(&[&release(&new)[..], &["--to", "Drawings", "--superseded-to", "Old"]].concat());
        has(&share, &[&filed]);
    }
}

#[test]
fn a_code_that_several_parts_share_is_released_by_title() {
    let filed = ["Dwg/2020 corner RevA.pdf", "Dwg/2020 end cap RevA.pdf", "Dwg/Superseded/"];
    let share = drive(&[&filed[..], &["Incoming/2020 RevB.pdf", "Incoming/2020 corner RevC.pdf"]].concat());
    refused(&share, &release("2020 RevB.pdf"), "bad_arguments", "Several parts have the code 2020");
    says(&share.user.json(&release("2020 corner RevC.pdf"), 0), &["2 moved"]);
    has(&share, &["Dwg/Superseded/2020 corner RevA.pdf", filed[1]]);
}

#[test]
fn a_sheet_that_contradicts_its_name_is_neither_filed_nor_released() {
    for (number, revision, differs) in [
        ("K-100", "B", "revision C B"),
        ("K-100", "D", "revision C D"),
        ("K-1000", "C", "part K-100 K-1000"),
        ("Z-777", "C", "part K-100 Z-777"),
    ] {
        let share = drive(&["Dwg/Superseded/"]);
        share
            .file("Dwg/K-100_RevB.pdf", sheet("K-100", "b"))
            .file("Dwg/K-1000_RevA.pdf", sheet("K-1000", "A"));
        share.file("Incoming/K-100_RevC.pdf", sheet(number, revision));
        says(&tidy(&share), &["but its title block shows", "Which is right, the name or the title block?"]);
        assert_eq!(stopped(&share, "K-100_RevC.pdf"), format!("Incoming/K-100_RevC.pdf {differs}"));

        // It would be released together with any other format.
        share.file("Incoming/K-100_RevC.step", "model");
        assert_eq!(stopped(&share, "K-100_RevC.step"), format!("Incoming/K-100_RevC.pdf {differs}"));
    }
}

#[test]
fn a_title_block_is_read_whatever_its_folder_is_called() {
    let share = drive(&["Dwg/Superseded/"]);
    share.file("filing.toml", "incoming = [\"~Scans\"]").file("Dwg/K-100_RevB.pdf", sheet("K-100", "B"));
    share.file("~Scans/K-100_RevC.pdf", sheet("K-100", "D"));
    says(&tidy(&share), &["but its title block shows"]);
}

#[test]
fn a_filed_sheet_is_retired_only_if_its_title_block_allows() {
    let with_filed = |number, revision| {
        let share = drive(&["Dwg/Superseded/", "Dwg/K-200_RevA.pdf"]);
        share
            .file("Dwg/K-100_RevB.pdf", sheet(number, revision))
            .file("Incoming/K-100_RevC.pdf", sheet("K-100", "C"));
        share
    };
    assert_eq!(stopped(&with_filed("K-200", "B"), "K-100_RevC.pdf"), "Dwg/K-100_RevB.pdf part K-100 K-200");
    assert_eq!(stopped(&with_filed("K-100", "D"), "K-100_RevC.pdf"), "Dwg/K-100_RevB.pdf revision B D");
    says(&with_filed("K-100", "A").user.json(&release("K-100_RevC.pdf"), 0), &["2 moved"]);
}

#[test]
fn a_block_in_another_scheme_or_one_that_cannot_be_read_is_only_a_warning() {
    let share = drive(&["Dwg/K-100_RevB.pdf", "Dwg/Superseded/"]);
    share.file("Incoming/K-100_RevC.pdf", sheet("K-100", "3"));
    let released = share.user.json(&release("K-100_RevC.pdf"), 0);
    says(&released, &["2 moved", "is named revision C; its title block says 3"]);

    share.file("Incoming/K-100_RevD.pdf", "%PDF-1.4 and no more\n%%EOF\n");
    let released = share.user.json(&release("K-100_RevD.pdf"), 0);
    says(&released, &["2 moved", "The title block of K-100_RevD.pdf was not checked"]);
}

#[test]
fn drawings_with_no_revision_in_their_names_are_released_by_their_title_blocks() {
    let share = drive(&["Dwg/Superseded/"]);
    share.file("Dwg/K-100.pdf", sheet("K-100", "A")).file("filing.toml", rule("^K-", "Elsewhere"));
    for revision in ["B", "C"] {
        let before = share.file("Incoming/K-100.pdf", sheet("K-100", revision)).snapshot();
        says(&tidy(&share), &["Is this revision released?"]);
        share.user.json(&release("K-100.pdf"), 0);
        share.user.json(&["undo", "last"], 0);
        assert_eq!(share.snapshot(), before);
        says(&share.user.json(&release("K-100.pdf"), 0), &["2 moved"]);
        assert_eq!(std::fs::read(share.root.join("Dwg/K-100.pdf")).unwrap(), sheet("K-100", revision));
        assert_eq!(current(&share, "K-100"), ["Dwg/K-100.pdf"]);
    }
    has(&share, &["Dwg/Superseded/K-100.pdf", "Dwg/Superseded/K-100_RevB.pdf"]);
    share.file("Incoming/K-100.pdf", sheet("K-100", "B"));
    refused(&share, &release("K-100.pdf"), "bad_arguments", "older than revision C");
}

#[test]
fn a_sheet_with_no_revision_is_not_filed_beside_one_that_it_would_rival() {
    for (filed, new, phrase) in [
        ("K-100_RevB.pdf", "K-100.pdf", "the same part is filed as Dwg/K-100_RevB.pdf"),
        ("K-100.pdf", "K-100 (1).pdf", "the same part is filed as Dwg/K-100.pdf"),
        ("K-100_RevB.pdf", "K-100.dxf", "moved to Dwg"),
        ("K-100_RevB.pdf", "K-200.pdf", "moved to Dwg"),
    ] {
        let share = drive(&[&format!("Dwg/{filed}")]);
        share.file("filing.toml", rule("^K-", "Dwg")).file(format!("Incoming/{new}"), sheet(&new[..5], ""));
        says(&tidy(&share), &[phrase]);
    }
}

#[test]
fn a_revision_with_no_marker_is_released_like_any_other() {
    let share = drive(&["Dwg/1186-D.pdf", "Dwg/1190-B.pdf", "Dwg/Superseded/", "Incoming/1186-E.pdf"]);
    says(&tidy(&share), &["It is a new revision, E, of a drawing that is filed at D"]);
    share.user.json(&release("1186-E.pdf"), 0);
    assert_eq!(share.paths(), ["Dwg/1186-E.pdf", "Dwg/1190-B.pdf", "Dwg/Superseded/1186-D.pdf"]);

    let share = drive(&["Orders/PO-1001.pdf", "Orders/PO-1002.pdf", "Incoming/PO-1003-B.pdf"]);
    says(&tidy(&share), &["moved to Orders"]);

    let years =
        ["2021-22", "2022-23", "2023-24", "2024-25"].map(|year| format!("Finance/Accounts {year}.pdf"));
    let share =
        drive(&[&years.each_ref().map(String::as_str)[..], &["Incoming/Notice 2024-25.pdf"]].concat());
    says(&tidy(share.file("filing.toml", rule("^Notice", "Finance"))), &["moved to Finance"]);
}

#[test]
fn a_release_says_when_the_parts_list_must_change() {
    for (list, phrase) in [
        ("Part,Rev\nK-100,B", "parts.csv still releases revision B of K-100"),
        ("Part,Rev\nK-100,Rev. c", "!parts.csv"),
        ("Part,Rev\nK-100,\nK-200,B", "!parts.csv"),
        ("", "parts.csv could not be read"),
    ] {
        let share = drive(&["Dwg/K-100_RevB.pdf", "Dwg/Superseded/", "Incoming/K-100_RevC.pdf"]);
        share.file("filing.toml", "[drawings]\nparts = 'parts.csv'").file("parts.csv", list);
        says(&share.user.json(&release("K-100_RevC.pdf"), 0), &["2 moved", phrase]);
    }
}

#[test]
fn the_demos_release_ends_well_and_another_parts_sheet_is_stopped() {
    let share = Share::new();
    crate::support::User::new().json(&["demo", share.root.to_str().unwrap()], 0);
    let bytes = |path| std::fs::read(share.root.join(path)).unwrap();
    let (shaft, bracket) = (bytes("Incoming/SHF-2210_RevC.pdf"), bytes("Drawings/BRK-10400_RevA.pdf"));
    share.file("Incoming/SHF-2210_RevC.pdf", bracket);
    let ran = share.user.run(&release("SHF-2210_RevC.pdf"));
    assert!(
        ran.code != 0 && ran.stderr.contains("number BRK-10400, revision A, title Conveyor bracket"),
        "{ran:?}"
    );

    share.file("Incoming/SHF-2210_RevC.pdf", shaft);
    says(&share.user.json(&release("SHF-2210_RevC.pdf"), 0), &["2 moved", "!parts list", "!title block"]);
    assert_eq!(current(&share, "SHF-2210"), ["Drawings/SHF-2210_RevC.pdf"]);
    assert_eq!(current(&share, "CVR-7150"), ["Drawings/CVR-7150.pdf"]);
    says(&share.user.json(&["find", "GSK-6010"], 1), &["is named revision B; its title block says A"]);
}

#[test]
fn every_folder_for_what_is_out_of_use_keeps_its_files() {
    for folder in ["Superseded", "Superseded/2020", "Obsolete", "Accounts/zz Withdrawn", "Incoming/Obsolete"]
    {
        let share = drive(&[&format!("{folder}/INV-1.pdf")]);
        share.file("filing.toml", rule("^INV-", "Invoices"));
        says(&share.user.json(&["tidy", folder, "--apply"], 0), &["1 left alone", "It is superseded"]);
    }
    let share = drive(&["Archive/Scans/INV-1.pdf"]);
    share.file("filing.toml", format!("incoming = 'Archive/Scans'\n{}", rule("^INV-", "Invoices")));
    says(&tidy(&share), &["moved to Invoices"]);
}

#[test]
fn a_large_batch_by_rule_is_not_opened_unless_it_may_hold_drawings() {
    let share = Share::new();
    share
        .file("filing.toml", rule("^INV", "Bills") + &rule("^scan", "Issued"))
        .file("Issued/CVR-7150.pdf", sheet("CVR-7150", "D"));
    share.file("Incoming/scan1.pdf", sheet("CVR-7150", "E"));
    (0..60).for_each(|n| {
        _ = share.file(format!("Incoming/INV-{n}.pdf"), crate::specimens::typed(&[n.to_string()]))
    });
    says(&tidy(&share), &["60 moved, 1 question", "Is this revision released?"]);
    let index = crate::support::files_below(&share.user.path("state/cache"));
    let index = String::from_iter(index.iter().flat_map(|path| std::fs::read(path).unwrap()).map(char::from));
    assert!(index.contains("blockIncoming/scan1.pdf") && !index.contains("blockIncoming/INV-"));
    share.folder("Issued/Superseded").user.json(&release("scan1.pdf"), 0);
    assert_eq!(current(&share, "CVR-7150"), ["Issued/scan1.pdf"]);
}

#[test]
fn a_conflict_copy_stops_a_release_until_it_is_dismissed_or_renamed() {
    let copy = "Incoming/K-100_RevC (conflicted copy).dxf";
    let made = || drive(&["Dwg/K-100_RevB.pdf", "Dwg/Superseded/", "Incoming/K-100_RevC.pdf", copy]);
    let share = made();
    tidy(&share);
    for file in ["Incoming/K-100_RevC.pdf", copy] {
        refused(&share, &release(file), "bad_arguments", "conflict copy");
    }
    share.user.json(&["inbox", "dismiss", copy], 0);
    share.user.json(&release("Incoming/K-100_RevC.pdf"), 0);
    assert_eq!(current(&share, "K-100"), ["Dwg/K-100_RevC.pdf"]);

    let share = made();
    share.user.json(&[&release(copy)[..], &["--as", "K-100_RevC.dxf"]].concat(), 0);
    assert_eq!(current(&share, "K-100"), ["Dwg/K-100_RevC.pdf", "Dwg/K-100_RevC.dxf"]);
}
