//! On real files: no byte is lost, whatever the drive holds and wherever the process dies.

use std::process::Stdio;

use serde_json::json;

use crate::share::{Share, Snapshot};
use crate::support::{Process, records, text, wait_until};

fn contents(snapshot: &Snapshot) -> Vec<&Vec<u8>> {
    let mut all: Vec<_> = snapshot.values().flatten().map(|(bytes, _)| bytes).collect();
    all.sort();
    all
}

fn rules(folders: &[(&str, &str)]) -> String {
    let rule = |(prefix, folder): &(&str, &str)| {
        format!("[[doc_type]]\nname = '{prefix}'\npatterns = ['^{prefix}-']\nfolder = '{folder}'\n")
    };
    folders.iter().map(rule).collect()
}

fn random_drive(seed: u64) -> Share {
    let (share, mut rng) = (Share::new(), fastrand::Rng::with_seed(seed));
    share.folder("Incoming").file(
        "filing.toml",
        rules(&[("INV", "Accounts/Invoices"), ("prüf", "quality/Prüfung"), ("DN", "New/Deep/Down")]),
    );
    let folders = [
        "Incoming",
        "Incoming",
        "Incoming",
        "Incoming/Scanner",
        "HR",
        "Purchasing",
        "Quality",
        "Drawings",
        "Drawings/Superseded",
        "Accounts/invoices",
    ];
    let stems = [
        "INV-#",
        "inv-#",
        "INV-# (1)",
        "pru\u{308}f-#",
        "DN-#",
        "PO_#",
        "timesheet #",
        "J-10#_RevA",
        "J-10#_RevB",
        "scan#",
        "._INV-#",
        "~$INV-#",
    ];
    for _ in 0..rng.usize(10..60) {
        let stem = rng.choice(stems).unwrap().replace('#', &rng.u8(..3).to_string());
        // A lock file beside a filed document would rightly hold it back from an undo.
        let folder = if stem.starts_with('~') { "Incoming" } else { rng.choice(folders).unwrap() };
        let path = format!("{folder}/{stem}.{}", rng.choice(["pdf", "PDF", "dxf", "txt"]).unwrap());
        let bytes =
            if rng.u8(..4) == 0 { vec![7; rng.usize(..3)] } else { rng.u64(..).to_string().into_bytes() };
        share.file(&path, bytes);
        let modified = std::time::UNIX_EPOCH + std::time::Duration::from_nanos(rng.u64(..1 << 60));
        std::fs::File::options()
            .write(true)
            .open(share.root.join(path))
            .unwrap()
            .set_modified(modified)
            .unwrap();
    }
    share
}

#[test]
fn apply_then_undo_restores_every_path_byte_and_time_on_random_drives() {
    let mut moved = 0;
    for seed in 0..40 {
        let share = random_drive(seed);
        let start = share.snapshot();
        let planned = share.user.json(&["tidy"], 0);
        assert_eq!(share.snapshot(), start, "seed {seed}");
        let writes = share.user.json(&["tidy", "--apply"], 0)["writes"].as_u64().unwrap();
        assert_eq!(writes as usize, records(&planned, "plan_move", "planned").len(), "seed {seed}");
        assert_eq!(contents(&share.snapshot()), contents(&start), "seed {seed}");
        assert_eq!(share.user.json(&["tidy", "--apply"], 0)["writes"], 0, "seed {seed}");
        let undone = share.user.json(&["undo", "last"], i32::from(writes == 0));
        assert!(share.snapshot() == start, "seed {seed}: {}", text(&undone["answer"]));
        moved += writes;
    }
    assert!(moved > 100, "only {moved} moves were tried");
}

fn busy_drive(files: usize) -> Share {
    let share = Share::new();
    let kinds = [("A", "Filed/A"), ("B", "Filed/B"), ("C", "C"), ("D", "D/2026"), ("E", "E")];
    share.folder("Filed/A").file("filing.toml", rules(&kinds));
    for (number, (prefix, _)) in (0..files).zip(kinds.iter().cycle()) {
        share.file(format!("Incoming/{prefix}-{number}.txt"), format!("document {number}"));
    }
    share
}

/// Kills the run once `first`, an early step of its plan, has been moved.
fn kill_mid_apply(share: &Share, first: &str) {
    let mut command = share.user.command(&["tidy", "--apply"]);
    let killed = Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| !share.root.join(first).exists());
    drop(killed);
    assert!(share.paths().iter().any(|path| path.starts_with("Incoming/")), "the run ended before the kill");
}

#[test]
fn kill_9_in_a_10000_file_apply_is_undone_or_finished_by_the_next_run() {
    let (share, undisturbed) = (busy_drive(10_000), busy_drive(10_000));
    let start = share.snapshot();
    kill_mid_apply(&share, "Incoming/B-1.txt");
    share.user.json(&["undo", "last"], 0);
    assert!(share.snapshot() == start);

    // With another history, so that the files which were just put back count as new.
    std::fs::remove_dir_all(share.user.path("state")).unwrap();
    kill_mid_apply(&share, "Incoming/C-2.txt");
    share.user.json(&["tidy", "--apply"], 0);
    assert_eq!(undisturbed.user.json(&["tidy", "--apply"], 0)["writes"], 10_000);
    assert!(share.snapshot() == undisturbed.snapshot());
}

#[test]
fn two_runs_at_once_move_each_file_once_even_from_two_accounts() {
    for other_home in ["state", "elsewhere"] {
        let (share, undisturbed) = (busy_drive(500), busy_drive(500));
        let other = crate::support::User::new()
            .env("FILES_AGENT_HOME", share.user.path(other_home).to_str().unwrap());
        let other = other.flags(&["--root", share.root.to_str().unwrap()]);
        let writes = std::thread::scope(|scope| {
            let runs = [&share.user, &other]
                .map(|user| scope.spawn(|| user.json(&["tidy", "--apply"], 0)["writes"].as_u64().unwrap()));
            runs.map(|run| run.join().unwrap())
        });
        undisturbed.user.json(&["tidy", "--apply"], 0);
        assert_eq!(writes.iter().sum::<u64>(), 500);
        assert!(share.snapshot() == undisturbed.snapshot());
    }
}

#[test]
fn undo_leaves_and_names_what_was_edited_moved_or_taken() {
    let share = busy_drive(5);
    share.user.json(&["tidy", "--apply"], 0);
    share.file("Filed/A/A-0.txt", "edited since").file("Incoming/B-1.txt", "a newcomer of the same name");
    std::fs::rename(share.root.join("C/C-2.txt"), share.root.join("C-2.txt")).unwrap();

    assert_eq!(share.user.json(&["undo", "last", "--file", "E/E-4.txt"], 0)["writes"], 1);
    let undone = share.user.json(&["undo", "last"], 0);
    assert_eq!((&undone["writes"], records(&undone, "skip_changed", "skipped").len()), (&json!(1), 3));
    assert!(["A-0.txt", "B-1.txt", "C-2.txt"].iter().all(|name| text(&undone["answer"]).contains(name)));
    let expected = [
        "C-2.txt",
        "Filed/A/A-0.txt",
        "Filed/B/B-1.txt",
        "Incoming/B-1.txt",
        "Incoming/D-3.txt",
        "Incoming/E-4.txt",
        "filing.toml",
    ];
    assert_eq!(share.paths(), expected);
    assert_eq!(share.user.json(&["tidy", "--apply"], 0)["writes"], 0, "what was undone is not filed again");
}

#[test]
fn a_plan_applies_only_to_its_own_root() {
    let (share, twin) = (busy_drive(2), busy_drive(2));
    let plan = text(&share.user.json(&["tidy"], 0)["plan"]).to_string();
    let user = twin.user.env("FILES_AGENT_HOME", share.user.path("state").to_str().unwrap());
    assert_eq!(user.json(&["apply", &plan], 3)["error"]["code"], "wrong_drive");
    assert_eq!(share.user.json(&["apply", &plan], 0)["writes"], 2);
}

#[test]
fn a_drive_gives_rules_but_never_settings() {
    let user = crate::support::User::new();
    user.save("filing.toml", "settle_seconds = 0");
    user.save("Incoming/note.txt", "hello");
    user.save(".env", "AS_MAX_TURNS=0");
    let ran = user.run(&["ask", "Tidy the incoming folder."]);
    assert!(ran.code == 0 && ran.stdout.contains("note.txt") && ran.stderr.contains(".env"), "{ran:?}");
    user.save("filing.toml", "permission_mode = 'allow'");
    assert!(text(&user.json(&["tidy"], 64)["error"]["message"]).contains("line 1"));
}

#[test]
fn a_missing_root_or_incoming_is_named() {
    let share = Share::new();
    assert!(text(&share.user.json(&["tidy"], 1)["error"]["message"]).contains("Incoming"));
    std::fs::remove_dir(&share.root).unwrap();
    assert!(text(&share.user.json(&["tidy"], 64)["error"]["message"]).contains(share.root.to_str().unwrap()));
}
