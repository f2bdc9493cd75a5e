//! `watch` files what settles, by events or by polling alone, and stops cleanly.
#![cfg(unix)]

use std::io::Read;
use std::process::{Command, Stdio};

use crate::share::Share;
use crate::support::{Process, wait_until};

fn office(settle: u32) -> Share {
    let share = Share::new();
    share.file(
        "filing.toml",
        format!(
            "settle_seconds = {settle}\n[[doc_type]]\nname = 'i'\npatterns = ['^INV-']\nfolder = 'Accounts'\n"
        ),
    );
    share.file("Incoming/INV-0.txt", "there from the start");
    share
}

fn watch(share: &Share, flags: &[&str]) -> Process {
    Process(
        share
            .user
            .command(&[&["watch"], flags].concat())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    )
}

fn stop(mut watcher: Process, signal: &str) -> String {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", watcher.0.id())])
            .status()
            .unwrap()
            .success()
    );
    let mut said = String::new();
    watcher.0.stdout.take().unwrap().read_to_string(&mut said).unwrap();
    assert_eq!(watcher.0.wait().unwrap().code(), Some(0));
    said
}

fn runs(share: &Share) -> usize {
    crate::support::files_below(&share.user.path("state/runs")).len()
}

#[test]
fn a_new_file_is_filed_once_it_has_settled() {
    for (flags, signal) in [(&["--poll", "3600"][..], "INT"), (&["--poll", "1", "--no-events"], "TERM")] {
        let share = office(1);
        let watcher = watch(&share, &[&["--apply"], flags].concat());
        wait_until(|| share.root.join("Accounts/INV-0.txt").exists());
        let dropped = std::time::Instant::now();
        std::fs::write(share.root.join("Incoming/INV-1.txt"), "fresh").unwrap();
        wait_until(|| share.root.join("Accounts/INV-1.txt").exists());
        assert!(dropped.elapsed().as_millis() >= 900);
        assert_eq!(stop(watcher, signal).matches("filed in Accounts").count(), 2);
        assert!(runs(&share) <= 3, "an idle watcher makes no runs");
    }
}

#[test]
fn an_open_workbook_is_filed_when_it_is_closed_and_broken_rules_only_pause_the_watcher() {
    let share = office(0);
    share.file("Incoming/INV-1.xlsx", "book").file("Incoming/~$INV-1.xlsx", "lock");
    let watcher = watch(&share, &["--apply", "--poll", "1"]);
    wait_until(|| share.root.join("Accounts/INV-0.txt").exists());
    let rules = std::fs::read(share.root.join("filing.toml")).unwrap();
    share.file("filing.toml", "nonsense");
    std::fs::remove_file(share.root.join("Incoming/~$INV-1.xlsx")).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(1500));
    assert!(share.root.join("Incoming/INV-1.xlsx").exists());
    share.file("filing.toml", rules);
    wait_until(|| share.root.join("Accounts/INV-1.xlsx").exists());
    stop(watcher, "TERM");
}

#[test]
fn an_advance_approval_serves_a_watcher_once() {
    let (share, prompt) = (office(0), ["--permission-mode", "prompt"]);
    let plan = format!(r#"{{"plan": {}}}"#, share.user.json(&["tidy"], 0)["plan"]);
    let check = share.user.json(&[&["approvals", "check", "apply_plan", &plan][..], &prompt].concat(), 5);
    let scoped = format!("apply_plan:{}", check["digest"].as_str().unwrap());
    let watcher =
        watch(&share, &[&prompt[..], &["--apply", "--poll", "1", "--approve-scoped", &scoped]].concat());
    let (filed, waiting) = (share.root.join("Accounts/INV-0.txt"), share.root.join("Incoming/INV-0.txt"));
    wait_until(|| filed.exists());
    wait_until(|| {
        share.user.json(&["runs", "list"], 0).to_string().matches("completed").count() == runs(&share)
    });
    // With no journal and the drive as it was, the next plan is the same one.
    std::fs::remove_dir_all(share.user.path("state/journals")).unwrap();
    std::fs::rename(&filed, &waiting).unwrap();
    std::fs::remove_dir(share.root.join("Accounts")).unwrap();
    share.file("Incoming/.nudge", "makes the watcher look");
    wait_until(|| share.user.json(&["approvals", "list"], 0)["pending"] != serde_json::json!([]));
    stop(watcher, "TERM");
    assert!(waiting.exists());
}

#[test]
fn without_apply_it_only_plans() {
    let share = office(0);
    let (start, watcher) = (share.snapshot(), watch(&share, &[]));
    wait_until(|| runs(&share) == 1);
    assert!(stop(watcher, "TERM").contains("would go to Accounts") && share.snapshot() == start);
    assert_eq!(Share::new().user.json(&["watch"], 1)["error"]["code"], "not_found");
}

#[test]
fn a_watcher_stays_on_its_drive_when_the_rules_that_implied_it_go() {
    let (share, saved, user) = (office(0), office(0), crate::support::User::new());
    user.save("state/config.toml", format!("root = '{}'", saved.root.display()));
    let mut command = user.command(&["watch", "--apply", "--poll", "1"]);
    command.current_dir(&share.root).stdout(Stdio::piped()).stderr(Stdio::null());
    let (untouched, watcher) = (saved.snapshot(), Process(command.spawn().unwrap()));
    wait_until(|| share.root.join("Accounts/INV-0.txt").exists());
    std::fs::remove_file(share.root.join("filing.toml")).unwrap();
    share.file("Incoming/odd.bin", "odd");
    wait_until(|| crate::support::files_below(&user.path("state/runs")).len() > 1);
    assert!(stop(watcher, "TERM").contains("odd.bin") && saved.snapshot() == untouched);
}
