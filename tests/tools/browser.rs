//! A day at the desk: a scan lands in a watched Incoming, and a person deals with it in a real browser.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::pdfs;
use crate::support::{Process, User, wait_until};

fn browse(arguments: &[&str]) -> String {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut browser = Command::new(project.join("target/peers/python/bin/python"));
    let output = browser
        .arg(project.join("tests/tools/peers/desk.py"))
        .args(arguments)
        .output()
        .expect("run: bash .ci/install-peers");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_dropped_file_is_asked_about_answered_in_the_browser_and_undone() {
    let user = User::new().env("PATH", &std::env::var("PATH").unwrap()).flags(&["--root", "drive"]);
    user.save("drive/filing.toml", "settle_seconds = 1");
    user.save("drive/Sales/offer.txt", "An offer.");
    std::fs::create_dir(user.path("drive/Incoming")).unwrap();
    let start = |args: &[&str]| {
        Process(user.command(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
    };
    let (_watcher, mut web) = (start(&["watch", "--apply"]), start(&["cockpit", "--web"]));
    let url = BufReader::new(web.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();

    let scan = pdfs::saved(pdfs::pdf(&[&pdfs::saying("A letter from somebody new")], None));
    user.save("drive/Incoming/scan0001.pdf", &scan);
    wait_until(|| user.json(&["inbox", "list"], 0)["questions"][0]["file"] == "Incoming/scan0001.pdf");

    assert!(browse(&[&url, "answer", "Sales"]).contains("moved to Sales"));
    assert_eq!(std::fs::read(user.path("drive/Sales/scan0001.pdf")).unwrap(), scan);
    assert!(browse(&[&url, "undo"]).contains("put back"));
    assert_eq!(std::fs::read(user.path("drive/Incoming/scan0001.pdf")).unwrap(), scan);
    assert!(!user.path("drive/Sales/scan0001.pdf").exists());
}
