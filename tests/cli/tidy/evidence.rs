//! What is enough to file a document with no rule written.

use super::*;

#[test]
fn a_kind_goes_to_its_usual_folder_unless_the_office_does_otherwise() {
    let arrival = "Incoming/week/timesheet_33.txt";
    for (others, expected) in [
        (&["Office/HR/"][..], "Office/HR"),
        (&["HR/timesheet_1.txt"], "HR"),
        (&["HR/", "Pay/timesheet_1.txt", "Pay/timesheet_2.txt"], "Pay"),
        (&["HR/", "Old/timesheet_1.txt", "Old/timesheet_2.txt", "Old/HR/"], "HR"),
        (&["A/HR/", "B/HR/"], "belong in A/HR, or in B/HR?"),
        (&["HR/", "Pay/timesheet_1.txt"], "belong in Pay, or in HR?"),
        (&["A/timesheet_1.txt", "A/timesheet_2.txt", "B/timesheet_3.txt"], "belong in A, or in B?"),
        (&["Pay/2024/timesheet_1.txt", "Pay/2024/timesheet_2.txt"], "belong in Pay/2024?"),
        (&["Pay/FY24/timesheet_1.txt", "Pay/FY24/timesheet_2.txt"], "belong in Pay/FY24?"),
        (&["Pay 2024/timesheet_1.txt", "Pay 2024/timesheet_2.txt"], "belong in Pay 2024?"),
        (&["HR/", "Secret/timesheet_1.txt", "Secret/timesheet_2.txt"], "only a person files there."),
    ] {
        let share = drive(&[others, &[arrival]].concat());
        share.file("filing.toml", "never_file_to = ['secret']");
        let report = tidy(&share);
        if expected.ends_with(['.', '?']) {
            assert_eq!(asked(&report), [arrival]);
            says(
                &report,
                &[expected, "1 question", "inbox resolve FILE --to FOLDER", "!escalat", "!(Incoming/"],
            );
        } else {
            has(&share, &[&format!("{expected}/timesheet_33.txt")]);
        }
    }
}

#[test]
fn a_name_of_two_kinds_is_a_question() {
    let share = drive(&["Purchasing/", "Invoices/", "Incoming/PO_7 invoice.pdf", "Incoming/invoice 8.pdf"]);
    assert_eq!(asked(&tidy(&share)), ["Incoming/PO_7 invoice.pdf"]);
    has(&share, &["Invoices/invoice 8.pdf"]);
}

#[test]
fn no_second_copy_is_filed() {
    let share = drive(&["Purchasing/PO_1.txt"]);
    share.file("Incoming/PO_9.txt", "Purchasing/PO_1.txt");
    for name in ["PO_2 (1).txt", "PO_2.txt", "A scan.txt"] {
        share.file(format!("Incoming/{name}"), "two");
    }
    says(&tidy(&share), &["1 moved, 3 questions", "byte-identical copy of Purchasing/PO_1.txt"]);
    has(&share, &["Purchasing/PO_2.txt"]);
    says(&tidy(&share), &["Incoming: 3 already waiting"]);
}

#[test]
fn our_own_moves_and_folders_are_no_evidence() {
    let share = drive(&["Incoming/X invoice 1.txt", "Incoming/X invoice 2.txt", "Incoming/invoice 3.txt"]);
    share.file("filing.toml", rule("^X ", "Accounts/Invoices"));
    says(&tidy(&share), &["2 moved, 1 question", "Accounts/Invoices is a new folder"]);
    says(&tidy(&share), &["Incoming: 1 already waiting"]);
    share.user.json(&["inbox", "dismiss", "Incoming/invoice 3.txt"], 0);
    says(&tidy(&share), &["Incoming/invoice 3.txt left alone", "dismissed", "!inbox resolve"]);
}

#[cfg(unix)]
#[test]
fn wider_permissions_draw_a_warning() {
    use std::os::unix::fs::PermissionsExt;
    let share = drive(&["HR/", "Purchasing/", "Incoming/timesheet.txt", "Incoming/PO_1.txt"]);
    for (path, mode) in [
        ("HR", 0o700),
        ("Purchasing", 0o755),
        ("Incoming/timesheet.txt", 0o644),
        ("Incoming/PO_1.txt", 0o644),
    ] {
        std::fs::set_permissions(share.root.join(path), PermissionsExt::from_mode(mode)).unwrap();
    }
    says(&tidy(&share), &["2 moved", "(644) are wider than its new folder's (700)", "!(755)"]);
}

#[test]
fn a_rerun_after_any_part_of_a_plan_ends_in_the_same_tree() {
    let office = || {
        let filed = ["HR/", "Dwg/K-100_RevA.pdf", "Dwg/K-200_RevA.pdf"];
        let arrivals = "X invoice 1.txt,X invoice 2.txt,invoice 3.txt,timesheet 1.txt,timesheet 2.txt,\
            A-1.dxf,K-100_RevA.dxf,K-300 LH RevA.pdf,K-300 RH RevA.pdf,K-400_RevA_SH1.pdf,K-400_RevA_SH2.pdf";
        let arrivals: Vec<_> = arrivals.split(',').map(|name| format!("Incoming/{name}")).collect();
        let share = drive(&arrivals.iter().map(String::as_str).chain(filed).collect::<Vec<_>>());
        share.file("Incoming/timesheet 3.txt", "Incoming/timesheet 1.txt");
        share.file("filing.toml", rule("^X ", "Invoices") + &rule("^A-", "Dwg/DXF"));
        share
    };
    let undisturbed = office();
    let moves = records(&tidy(&undisturbed), "move", "applied").len();
    assert_eq!(moves, 10);
    for done in 1..moves {
        let share = office();
        let plan = share.user.json(&["tidy"], 0);
        // A file that is away is skipped, which leaves what a killed run leaves.
        let later = &records(&plan, "plan_move", "planned")[done..];
        let places = (0..)
            .zip(later)
            .map(|(n, file)| (share.root.join(text(&file["target_id"])), share.user.path(&format!("{n}"))));
        places.clone().for_each(|(here, away)| std::fs::rename(here, away).unwrap());
        share.user.json(&["apply", text(&plan["plan"])], 0);
        places.for_each(|(here, away)| std::fs::rename(away, here).unwrap());
        tidy(&share);
        assert_eq!(share.paths(), undisturbed.paths(), "after {done} moves");
    }
}

#[test]
fn a_kind_goes_to_the_folder_that_is_named_after_it() {
    let folders = ["HR/Timesheets/", "Purchase Orders/", "Quality/Mill Certs/", "Accounts/Invoices/"];
    let arrivals = ["timesheet 3.txt", "PO-7.txt", "MillCert 4.txt", "INV-1004.pdf"];
    let share = drive(&folders);
    for name in arrivals {
        share.file(format!("Incoming/{name}"), page(name));
    }
    tidy(&share);
    for (folder, name) in folders.iter().zip(arrivals) {
        has(&share, &[&format!("{folder}{name}")]);
    }
}
