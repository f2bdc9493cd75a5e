//! `find` and the register where title blocks, the parts list and the question's own words have a say.

use serde_json::{Value, json};

use crate::drawings::{register, says, targets};
use crate::pdfs::{pdf, saved, saying};
use crate::share::Share;
use crate::sheets::{drawing, sheet};
use crate::support::records;

/// Each file with the number and the revision that its block prints.
fn drawn(files: &[(&str, &str, &str)]) -> Share {
    let share = Share::new();
    for (file, number, revision) in files {
        share.file(file, drawing(&sheet(number, revision)));
    }
    share
}

fn verdict(report: &Value) -> &Value {
    &report["records"][0]["details"]
}

fn difference(report: &Value) -> Value {
    let found = records(report, "title_block_differs", "info");
    assert_eq!(found.len(), 1, "{report}");
    let details = &found[0]["details"];
    json!([found[0]["target_id"], details["field"], details["name_says"], details["block_says"]])
}

#[test]
fn an_answer_names_its_witnesses() {
    let share = drawn(&[
        ("K-210_RevB.pdf", "K-210", "B"),
        ("K-300.pdf", "K-300", "D"),
        ("26D_Bracket v2.pdf", "26", "D"),
    ]);
    share.file("K-400_RevA.pdf", "%PDF-1.4 torn").file("K-500.dwg", "lines").file("26_Bracket v2.idw", "CAD");
    for (part, revision, witnesses) in [
        ("K-210", json!("B"), json!(["name", "title_block"])),
        ("K-300", json!("D"), json!(["name", "title_block"])),
        ("26", json!("D"), json!(["name", "title_block"])),
        ("K-400", json!("A"), json!(["name"])),
        ("K-500", json!(null), json!(["name"])),
    ] {
        let report = share.user.json(&["find", part], 0);
        assert_eq!(
            (&verdict(&report)["revision"], &verdict(&report)["witnesses"]),
            (&revision, &witnesses),
            "{part}"
        );
        let is_unchecked = report["answer"].as_str().unwrap().contains("Its title block was not checked");
        assert_eq!(is_unchecked, witnesses == json!(["name"]), "{part}");
    }
}

#[test]
fn a_block_that_contradicts_its_name_is_a_refusal_and_one_in_another_scheme_a_warning() {
    let share = drawn(&[
        ("K-210_RevB.pdf", "K-210", "A"),
        ("K-300_RevA.pdf", "K-400", "A"),
        ("K-400_RevG.pdf", "K-400", "2.1"),
    ]);
    for (part, exit, expected) in [
        ("K-210", 1, json!(["K-210_RevB.pdf", "revision", "B", "A"])),
        ("K-300", 1, json!(["K-300_RevA.pdf", "part", "K-300", "K-400"])),
        ("K-400", 0, json!(["K-400_RevG.pdf", "revision", "G", "2.1"])),
    ] {
        assert_eq!(difference(&share.user.json(&["find", part], exit)), expected);
    }
    assert_eq!(targets(&share.user.json(&["find", "--all"], 0), "title_block_differs").len(), 3);
}

#[test]
fn a_block_that_no_version_has_changed_is_only_a_warning() {
    let share = drawn(&[("K-210_v1.3.pdf", "K-210", "1.0")]);
    says(&share.user.json(&["find", "K-210"], 1), "its title block says 1.0");

    share.file("K-210_v1.2.pdf", drawing(&sheet("K-210", "1.0")));
    let report = share.user.json(&["find", "K-210"], 0);
    assert_eq!(targets(&report, "current_drawing"), ["K-210_v1.3.pdf"]);
    says(&report, "is named as revision 1.3, but its title block says 1.0");

    // An identical copy would be harmless.
    share.file("K-210.pdf", [drawing(&sheet("K-210", "1.0")), "\n".into()].concat());
    says(&share.user.json(&["find", "K-210"], 1), "K-210.pdf has no revision");
}

#[test]
fn blocks_order_and_place_files_whose_names_do_not() {
    let share = drawn(&[
        ("D/K-210.pdf", "K-210", "B"),
        ("D/K-210 final.pdf", "K-210", "A"),
        ("D/hinge.pdf", "K-777", "C"),
    ]);
    assert_eq!(targets(&share.user.json(&["find", "K-210"], 0), "current_drawing"), ["D/K-210.pdf"]);
    assert_eq!(targets(&share.user.json(&["find", "K-777"], 0), "current_drawing"), ["D/hinge.pdf"]);
    share.file("Issued/scan0001.pdf", drawing(&sheet("K-210", "C")));
    assert_eq!(targets(&share.user.json(&["find", "K-210"], 0), "current_drawing"), ["Issued/scan0001.pdf"]);
}

#[test]
fn another_printed_number_is_a_rival_or_a_warning() {
    let share = drawn(&[
        ("Bracket RevA.pdf", "10-2001", "A"),
        ("Bracket RevB.pdf", "10-3417", "B"),
        ("J-100 RevB.pdf", "K-250", "B"),
    ]);
    says(&share.user.json(&["find", "10-2001"], 1), "show different numbers");
    assert_eq!(
        difference(&share.user.json(&["find", "J-100"], 0)),
        json!(["J-100 RevB.pdf", "part", "J-100", "K-250"])
    );
}

#[test]
fn a_drawing_with_no_title_block_is_found_by_its_name() {
    let share = Share::new();
    for (file, part) in [("tx_13_battery.pdf", "tx_13_battery"), ("Relay Board v1.1.pdf", "Relay Board")] {
        let report = share.file(file, saved(pdf(&[&saying("The outline of the pack, seen from above and from its side, with every size in millimetres")], None))).user.json(&["find", part], 0);
        says(&report, "Nothing but its name suggests");
    }
}

#[test]
fn a_scan_that_shows_a_new_revision_is_waiting() {
    let share = drawn(&[("D/SPC-5005_RevA.pdf", "SPC-5005", "A")]);
    for scan in [saved(pdf(&[&saying("Spacer SPC-5005 REV B")], None)), drawing(&sheet("SPC-5005", "B"))] {
        let report =
            share.file("Incoming/scan0100.pdf", scan).user.json(&["find", "SPC-5005", "--revision", "B"], 0);
        assert_eq!(targets(&report, "waiting_drawing"), ["Incoming/scan0100.pdf"]);
        assert_eq!(verdict(&report)["verdict"], "waiting");
        says(&report, "Revision B is waiting to be released");
    }
}

#[test]
fn a_part_is_found_however_it_is_asked_for() {
    let share = drawn(&[("D/BRK-1040_RevB.pdf", "BRK-1040", "B"), ("D/BRK-1040_RevC.pdf", "BRK-1040", "C")]);
    share.file("filing.toml", "[drawings]\nparts = 'parts.csv'\n");
    share.file("parts.csv", "Part number,Name\nBRK-1040,Motor bracket\nBRK-2000,Lid bracket\n");
    for (question, standing) in [
        ("brk1040", None),
        ("1040", None),
        ("motor bracket", None),
        ("Motor brackets", None),
        ("motor braket", None),
        ("BRK-1040 Rev B", Some("superseded")),
        ("BRK-1040_RevB.pdf", Some("superseded")),
        ("D/BRK-1040_RevC.pdf", Some("current")),
        ("motor bracket rev C", Some("current")),
    ] {
        let words: Vec<_> = ["find"].into_iter().chain(question.split(' ')).collect();
        let report = share.user.json(&words, 0);
        assert_eq!(targets(&report, "current_drawing"), ["D/BRK-1040_RevC.pdf"], "{question}");
        assert_eq!(verdict(&report)["verdict"].as_str(), standing, "{question}");
    }
    says(&share.user.json(&["find", "bracket"], 1), "\"bracket\" fits 2 parts");
}

#[test]
fn check_fails_unless_the_revision_is_current() {
    let share = drawn(&[("K-210_RevB.pdf", "K-210", "B"), ("K-210_RevC.pdf", "K-210", "C")]);
    for (part, revision, exit) in [("K-210", "C", 0), ("K-210", "B", 1), ("K-210", "D", 1), ("K-999", "C", 1)]
    {
        share.user.json(&["find", part, "--revision", revision, "--check"], exit);
    }
    share.user.json(&["find", "K-210", "--revision", "B"], 0);
    assert_eq!(share.user.run(&["find", "K-210", "--check"]).code, 64);
}

#[test]
fn a_parts_list_that_lags_a_release_is_told_so() {
    let share = drawn(&[("D/Superseded/K-210_RevB.pdf", "K-210", "B"), ("D/K-210_RevC.pdf", "K-210", "C")]);
    share
        .file("filing.toml", "[drawings]\nparts = 'parts.csv'\n")
        .file("parts.csv", "Part number,Revision\nK-210,B\n");
    says(&share.user.json(&["find", "K-210"], 1), "Revision C was released in place of B");
}

#[test]
fn the_register_accounts_for_every_drawing() {
    let share = drawn(&[("J-100_RevA.pdf", "J-100", "A"), ("J-100_RevB.pdf", "J-100", "B")]);
    share.file("1690-20-8311.PDF", "unreadable").file("Drawings/scan0007.pdf", "unreadable");
    share.file("Post/Letter to the bank.pdf", saved(pdf(&[&saying("Dear Sirs")], None)));
    let row = |entry: &Value| json!([entry["part"], entry["revision"], entry["files"], entry["other_files"]]);
    assert_eq!(
        register(&share).iter().map(row).collect::<Value>(),
        json!([
            ["1690-20-8311", null, ["1690-20-8311.PDF"], null],
            ["J-100", "B", ["J-100_RevB.pdf"], ["J-100_RevA.pdf"]]
        ])
    );
    let report = share.user.json(&["find", "--all"], 0);
    assert_eq!(targets(&report, "unread_drawing"), ["Drawings/scan0007.pdf"]);
    says(
        &report,
        "2 parts: 2 with a current drawing, 0 without. 1 possible drawing could be given to no part.",
    );
    says(&report, "Left out: 1 document");
}

#[test]
fn a_sheet_that_stays_at_a_lower_revision_must_agree_with_its_block_too() {
    for (printed, exit) in [("J-100", 0), ("K-200", 1)] {
        let share = drawn(&[
            ("J-100_RevB_SH1.pdf", "J-100", "B"),
            ("J-100_RevA_SH2.pdf", printed, "A"),
            ("Superseded/J-100_RevA_SH1.pdf", "J-100", "A"),
            ("K-200_RevC.pdf", "K-200", "C"),
        ]);
        let report = share.user.json(&["find", "J-100"], exit);
        assert_eq!(targets(&report, "current_drawing").len(), if exit == 0 { 2 } else { 0 });
    }
}

#[test]
fn blocks_show_that_l_and_r_are_revisions() {
    let share =
        drawn(&[("1186-L.pdf", "1186", "L"), ("1186-P.pdf", "1186", "P"), ("1186-R.pdf", "1186", "R")]);
    assert_eq!(targets(&share.user.json(&["find", "1186"], 0), "current_drawing"), ["1186-R.pdf"]);
}
