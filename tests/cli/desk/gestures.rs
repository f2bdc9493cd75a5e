//! One gesture is one action, on what its page showed.

use std::time::{Duration, Instant};

use super::client::{Desk, forms, has, lacks, office};
use crate::share::Share;
use crate::sheets::{drawing, sheet};
use crate::support::{files_below, text, wait_until};

fn asked(files: &[&str]) -> Share {
    let share = office();
    files.iter().for_each(|file| _ = share.file(format!("Incoming/{file}"), format!("\0\u{1}{file}")));
    share.user.json(&["tidy", "--apply"], 0);
    share
}

#[test]
fn a_repeated_request_gets_its_first_result_and_another_persons_finds_it_answered() {
    let odd = if cfg!(windows) { "line & more.bin" } else { "line\nbreak & more.bin" };
    let share = asked(&["A/scan.bin", "B/scan.bin", odd]);
    let desk = Desk::start(&share, &[]);
    let (finn, cora) = (desk.sign_in("finn"), desk.sign_in("cora"));
    let form = |person: &super::client::Person| {
        person.form("/question", "/questions/file").with("folder", "sales").named("Offer 7")
    };
    let (first, stale) = (form(&finn), form(&cora));
    let pages = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| finn.submit(&first))).map(|it| it.join().unwrap())
    });
    for page in pages.into_iter().chain([finn.submit(&first)]) {
        has(&page, "Filed scan.bin in Sales as Offer 7.bin.");
        has(&page, "Incoming/B/scan.bin");
    }
    has(&cora.submit(&stale), "Incoming/A/scan.bin has changed or moved");

    let taken = finn.submit(&form(&finn));
    has(&taken, "The name Offer 7.bin is taken in Sales.");
    assert_eq!(forms(&taken, "/questions/file")[0].field("folder"), "sales");
    has(
        &finn.submit(&finn.form("/question?at=1", "/questions/file").with("folder", "Sales").named("Other")),
        "as Other.bin",
    );
    assert_eq!(share.paths().iter().filter(|path| path.starts_with("Sales/")).count(), 2);
}

#[test]
fn a_group_is_filed_in_one_run_and_any_run_can_be_undone() {
    let names = Vec::from_iter((0..14).map(|number| format!("f{number:02}.bin")));
    let share = asked(&Vec::from_iter(names.iter().map(String::as_str)));
    let (desk, start) = (Desk::start(&share, &[]), share.snapshot());
    let finn = desk.sign_in("finn");
    let mut group = finn.form("/questions", "/questions/file").with("folder", "Sales/New");
    has(&finn.submit(&group), "No file was ticked");
    let picks = Vec::from_iter(
        group
            .fields
            .iter()
            .filter_map(|(name, _)| Some(("pick".into(), name.strip_prefix("name ")?.into())))
            .take(3),
    );
    group.fields.extend(picks);
    has(&finn.submit(&group), "Filed 3 files.");
    for _ in 0..11 {
        has(&finn.submit(&finn.form("/question", "/questions/file").with("folder", "Sales")), "Filed f");
    }
    let undos = forms(&finn.page("/activity"), "/undo");
    let (whole, single) = (&undos[11], &undos[12]);
    has(&finn.submit(single), "Put back f00.bin in Incoming.");
    has(&finn.submit(whole), "no longer as they were shown");
    while let Some(form) = forms(&finn.page("/activity"), "/undo").pop() {
        has(&finn.submit(&form), "Put back");
    }
    assert!(share.snapshot() == start);
    has(&finn.page("/view/Incoming/f00.bin"), "Undone");
}

#[test]
fn a_release_moves_only_what_its_card_listed_and_a_left_revision_can_be_asked_about_again() {
    let share = office();
    share.file("Incoming/AB-100_RevC.pdf", drawing(&sheet("AB-100", "C"))).user.json(&["tidy", "--apply"], 0);
    let desk = Desk::start(&share, &[]);
    let cora = desk.sign_in("cora");
    has(&cora.submit(&cora.form("/question", "/questions/file").to("/questions/leave")), "stays where it is");
    has(&cora.page("/activity"), "where it was");
    has(&cora.submit(&cora.form("/questions/left", "/questions/reopen")), "is a question again");

    has(&cora.page("/question"), "Drawings/Superseded/AB-100_RevB.pdf");
    let shown = cora.form("/question", "/questions/release");
    let start = share.file("Incoming/AB-100_RevC.dxf", "0\nEOF\n").snapshot();
    let again = cora.submit(&shown);
    has(&again, "no longer those that were shown");
    has(&again, "Drawings/AB-100_RevC.dxf");
    let form = |page: &str| forms(page, "/questions/release").remove(0);
    let misnamed = cora.submit(&form(&again).with("name", "AB-100_RevD"));
    has(&misnamed, "does not say revision C of AB-100");
    let renamed = cora.submit(&form(&misnamed).with("name", "AB-100 Rev C"));
    assert!(share.snapshot() == start);
    has(&cora.submit(&form(&renamed)), "Released AB-100_RevC.pdf.");
    assert_eq!(
        cora.bytes("/part/AB-100/drawing"),
        std::fs::read(share.root.join("Drawings/AB-100 Rev C.pdf")).unwrap()
    );
}

#[test]
fn a_release_that_needs_a_folder_has_a_field_for_it() {
    let share = office();
    share
        .file("Parts/PDF/KEY-9_RevA.pdf", drawing(&sheet("KEY-9", "A")))
        .file("Incoming/KEY-9_RevB.step", "model");
    share.user.json(&["tidy", "--apply"], 0);
    let desk = Desk::start(&share, &[]);
    let cora = desk.sign_in("cora");
    has(&cora.page("/question"), "Name the folder for the");
    let typed = cora
        .form("/question", "/questions/release")
        .with("folder", "Parts/STEP")
        .with("superseded", "Parts/Old");
    let shown = cora.submit(&typed);
    has(&shown, "Parts/STEP/KEY-9_RevB.step");
    has(&cora.submit(&forms(&shown, "/questions/release")[0]), "Released");
}

#[test]
fn a_long_plan_is_shown_whole_and_a_decided_call_stays_decided() {
    let share = office();
    (100..333)
        .for_each(|number| _ = share.file(format!("Incoming/INV-{number}.txt"), format!("invoice {number}")));
    let held = share.user.json(&["tidy", "--permission-mode", "prompt"], 5);
    let desk = Desk::start(&share, &[]);
    let cora = desk.sign_in("cora");
    let plan = cora.send(&cora.form("/", "/plans")).headers()["location"].to_str().unwrap().to_owned();
    for page in [cora.page("/approvals"), cora.page(&plan), cora.page(plan.split('?').next().unwrap())] {
        assert_eq!(page.matches("Accounts/INV-").count(), 233);
    }
    let reject = cora.form("/approvals", "/reject");
    let approve = reject.clone().to(&reject.action.replace("reject", "approve"));
    has(&cora.submit(&approve), "Approved.");
    has(&cora.submit(&reject), "was already approved by cora");
    assert_eq!(share.user.json(&["approvals"], 0)["decided"][0]["decided_by"], "cora");
    let applied = share.user.json(&["apply", text(&held["plan"]), "--permission-mode", "prompt"], 0);
    has(&share.user.run(&["why", text(&applied["run"])]).stdout, "from cora");
    has(&cora.page("/activity"), "approved by cora");
}

#[test]
fn a_write_that_waits_blocks_no_read() {
    let share = asked(&["one.bin"]);
    let desk = Desk::start(&share, &[]);
    let finn = desk.sign_in("finn");
    let form = finn.form("/question", "/questions/file").with("folder", "Sales");
    let lock = files_below(&share.user.path("state/journals"))
        .into_iter()
        .find(|it| it.extension().unwrap() == "lock");
    let lock = std::fs::File::open(lock.unwrap()).unwrap();
    lock.lock().unwrap();
    std::thread::scope(|scope| {
        let answer = scope.spawn(|| finn.submit(&form));
        wait_until(|| {
            share.user.stored().contains("write_allowed\"") && share.user.stored().contains("\"by\":\"finn\"")
        });
        let began = Instant::now();
        for address in
            ["/part/AB-100", "/questions", "/question", "/activity", "/search?q=gaskets", "/register"]
        {
            assert_eq!(finn.status(address), 200, "{address}");
        }
        assert!(began.elapsed() < Duration::from_secs(25) && !answer.is_finished());
        drop(lock);
        has(&answer.join().unwrap(), "Filed one.bin");
    });
}

#[test]
fn a_killed_desk_has_lost_no_answer_that_it_confirmed() {
    let share = asked(&["a.bin", "b.bin", "c.bin", "d.bin"]);
    for (action, open) in [("/questions/file", 3), ("/questions/leave", 2), ("/questions/file", 1)] {
        let desk = Desk::start(&share, &[]);
        let finn = desk.sign_in("finn");
        assert_eq!(
            finn.send(&finn.form("/question", "/questions/file").to(action).with("folder", "Sales")).status(),
            303
        );
        drop(desk);
        assert_eq!(share.user.json(&["inbox", "list"], 0)["questions"].as_array().unwrap().len(), open);
    }
    let desk = Desk::start(&share, &[]);
    let finn = desk.sign_in("finn");
    forms(&finn.page("/activity"), "/undo").iter().for_each(|form| has(&finn.submit(form), "Put back"));
    has(&finn.page("/questions"), "3 questions");
}

#[test]
fn a_read_only_desk_offers_no_button_that_would_fail() {
    let share = asked(&["one.bin"]);
    let desk = Desk::start(&share, &["--permission-mode", "read-only"]);
    let cora = desk.sign_in("cora");
    for page in ["/question", "/questions", "/activity"].map(|address| cora.page(address)) {
        ["File it", "Leave", "Undo"].iter().for_each(|button| lacks(&page, button));
    }
}
