//! Drawings at the desk: lasting links, the warm listing, and a share that goes away.

use super::client::{Desk, has, lacks, office};
use crate::pdfs::{pdf, saved, saying};
use crate::sheets::{drawing, sheet};

#[test]
fn a_lasting_link_gives_the_current_drawing_or_says_why_not() {
    let share = office();
    share
        .file("Drawings/AB-100_RevB.dxf", "lines")
        .file("Drawings/CD-200_RevB.pdf", "b")
        .file("Drawings/CD-200_Rev2.pdf", "2");
    share.file("Drawings/EF-300_RevA_Sheet1.pdf", "1").file("Drawings/EF-300_RevA_Sheet2.pdf", "2");
    let desk = Desk::start(&share, &[]);
    let vera = desk.sign_in("vera");
    let reply = vera.get("/part/ab-100/drawing").send().unwrap();
    assert_eq!(
        (&reply.headers()["content-type"], &reply.headers()["cache-control"]),
        (&"application/pdf".parse().unwrap(), &"no-store".parse().unwrap())
    );
    assert_eq!(reply.bytes().unwrap(), drawing(&sheet("AB-100", "B")));
    for (code, status, words) in [
        ("CD-200", 409, "CD-200_Rev2.pdf"),
        ("EF-300", 300, "Sheet 2"),
        ("AB-101", 404, "No part is called"),
        ("AB-100%20rev%20A", 409, "Revision A is superseded"),
        ("mounting%20bracket", 300, "AB-100"),
    ] {
        assert_eq!(vera.status(&format!("/part/{code}/drawing")), status, "{code}");
        has(&vera.page(&format!("/part/{code}/drawing")), words);
    }
    has(&vera.page("/view/Drawings/Superseded/AB-100_RevA.pdf"), "Superseded. Do not use it.");
    has(&vera.page("/print/Drawings/Superseded/AB-100_RevA.pdf"), "stamp bad");

    let link = desk.nobody().get("/part/AB-100/drawing").send().unwrap();
    let form = desk.nobody().form(link.headers()["location"].to_str().unwrap(), "/login");
    let signed_in = desk.nobody().send(&form.with("name", "Vera").with("password", crate::support::PASSWORD));
    assert_eq!(signed_in.headers()["location"], "/part/AB-100/drawing");
}

/// The drive is too large to be listed for each question.
#[test]
fn it_looks_again_at_the_parts_folders_and_at_incoming_before_it_names_a_drawing() {
    let share = office();
    (0..4000).for_each(|number| _ = share.file(format!("Jobs/{}/note {number}.txt", number / 20), ""));
    let desk = Desk::start(&share, &[]);
    let finn = desk.sign_in("finn");
    has(&finn.page("/part/AB-100"), "Revision B");
    has(&finn.page("/part/AB-100"), "The whole drive was listed");
    share.file("Incoming/Post/AB-100_RevE.pdf", drawing(&sheet("AB-100", "E")));
    has(&finn.page("/part/AB-100"), "Incoming/Post/AB-100_RevE.pdf");
    for (file, revision) in [("Drawings/AB-100_RevC.pdf", "C"), ("Drawings/AB-100/AB-100_RevD.pdf", "D")] {
        share.file(file, drawing(&sheet("AB-100", revision)));
        assert_eq!(finn.bytes("/part/AB-100/drawing"), drawing(&sheet("AB-100", revision)), "{file}");
    }
    share.file("Drawings/AB-100/AB-100_RevD.pdf", drawing(&sheet("AB-100", "A")));
    assert_eq!(finn.status("/part/AB-100/drawing"), 409);

    share.file("Jobs/7/GH-400_RevA.pdf", drawing(&sheet("GH-400", "A")));
    has(&finn.submit(&finn.form("/part/GH-400", "/listing")), "Revision A");
}

#[test]
fn a_share_that_is_away_is_named_on_every_page() {
    let share = office();
    share
        .file("Incoming/INV-2.txt", "Another.")
        .file("Incoming/one.bin", "1")
        .user
        .json(&["tidy", "--apply"], 0);
    let desk = Desk::start(&share, &["--apply"]);
    let cora = desk.sign_in("cora");
    let answer = cora.form("/question", "/questions/file").with("folder", "Sales");
    share.unmount();
    let addresses = [
        "/",
        "/?part=AB-100",
        "/part/AB-100/drawing",
        "/register",
        "/questions",
        "/question",
        "/search?q=a",
        "/activity",
        "/file/Accounts/INV-1.txt",
    ];
    for page in addresses.map(|address| cora.page(address)).into_iter().chain([cora.submit(&answer)]) {
        has(&page, "The share is not there.");
        ["No question", "No part", "Nothing has been", ">Undo<"].iter().for_each(|words| lacks(&page, words));
    }
    has(&cora.page("/activity"), "Accounts/INV-2.txt");
    assert_eq!(cora.status("/part/AB-100/drawing"), 503);
    share.remount();
    has(&cora.submit(&answer.with("gesture", "again")), "Filed one.bin");
}

#[test]
fn the_register_sorts_filters_and_exports_with_problems_first() {
    let share = office();
    share
        .file("Drawings/AB-20_RevA.pdf", "a")
        .file("Drawings/ZZ-900_RevB.pdf", drawing(&sheet("ZZ-900", "A")));
    let desk = Desk::start(&share, &[]);
    let parts = |query: &str| {
        let sheet = desk.sign_in("vera").page(&format!("/register.csv?{query}"));
        assert!(sheet.starts_with("\u{feff}part,name,revision"));
        Vec::from_iter(sheet.lines().skip(1).map(|row| row.split(',').next().unwrap())).join(" ")
    };
    assert_eq!(parts(""), "ZZ-900 AB-100 AB-20");
    assert_eq!(parts("sort=part"), "AB-20 AB-100 ZZ-900");
    assert_eq!(parts("sort=part&reverse=1&q=ab"), "AB-100 AB-20");
    assert_eq!(parts("problems=1"), "ZZ-900");
}

#[test]
fn no_file_runs_as_a_page_and_every_page_of_a_document_is_shown() {
    let share = office();
    share
        .file("Sales/a.html", "<script>alert(1)</script>")
        .file("Sales/b.pdf", "<svg onload=alert(1)>")
        .file("Sales/torn.pdf", "%PDF-1.4 torn");
    let (name, three) = match cfg!(windows) {
        true => ("Sales/&'three.pdf", "Sales/%26%27three.pdf"),
        false => ("Sales/<i>&\"three.pdf", "Sales/%3Ci%3E%26%22three.pdf"),
    };
    share.file(name, saved(pdf(&[&saying("one"), &saying("two"), &saying("three")], None)));
    #[cfg(unix)]
    std::os::unix::fs::symlink(share.user.path("state/accounts.json"), share.root.join("Sales/link.txt"))
        .unwrap();
    let desk = Desk::start(&share, &[]);
    let finn = desk.sign_in("finn");
    for file in ["a.html", "b.pdf"] {
        let reply = finn.get(&format!("/file/Sales/{file}")).send().unwrap();
        let header = |name: &str| reply.headers()[name].to_str().unwrap();
        assert_eq!(header("content-type"), "application/octet-stream");
        assert!(
            header("content-disposition").starts_with("attachment")
                && header("content-security-policy").contains("sandbox")
        );
        ["<script>alert", "<svg onload"]
            .iter()
            .for_each(|tag| lacks(&finn.page(&format!("/view/Sales/{file}")), tag));
    }
    assert_eq!(finn.status("/file/Sales/link.txt"), 404);
    has(&finn.page("/view/Sales/torn.pdf"), "it is damaged");
    has(&finn.page("/picture/Sales/torn.pdf"), "it is damaged");

    has(&finn.page(&format!("/view/{three}")), "Page 3 of 3");
    lacks(&finn.page("/search?q=three"), "<i>");
    let reply = finn.get(&format!("/picture/{three}?view=thumbnail")).send().unwrap();
    let again = finn
        .get(&format!("/picture/{three}?view=thumbnail"))
        .header("if-none-match", &reply.headers()["etag"]);
    assert_eq!(again.send().unwrap().status(), 304);
    assert!(reply.bytes().unwrap().starts_with(b"\x89PNG"));
}
