use crate::checkout::{Checkout, FEATURE};

#[test]
fn the_map_fails_on_whatever_was_not_verified() {
    let edit = |from: &str, to: &str| format!("sed 's|{from}|{to}|' {FEATURE} >new; mv new {FEATURE}");
    for (change, code, words) in [
        ("echo b >README.md; git add -A; git commit -qm Unrelated".into(), 0, "It holds."),
        (edit("Prose", "Better prose"), 0, "It holds."),
        (
            "echo b >src/one/a.rs; git commit -qam Edit".into(),
            1,
            "STALE one: a later commit changed src/one/a.rs",
        ),
        ("echo b >src/one/a.rs".into(), 1, "STALE one: src/one/a.rs has uncommitted"),
        ("echo b >src/one/new.rs".into(), 1, "STALE one: src/one/new.rs has uncommitted"),
        ("echo b >src/one.rs; git add -A; git commit -qm Add".into(), 1, "UNCOVERED src/one.rs"),
        (edit("^source_commit.*", "source_commit = \"0123456789\""), 1, "is not a commit"),
        (edit("^source_commit.*", "source_commit = \"HEAD\""), 1, "is not a commit"),
        (edit("passed", "failed"), 1, "`failed` needs `known_findings`"),
        (edit("src/one", "src/gone"), 1, "where there is no file"),
        (edit("true", "exit 0") + "; git commit -qam Weaken", 1, "LOCK verify/features/one.md#drive"),
        (format!("git rm -q {FEATURE}; git commit -qm Drop"), 1, "LOCK verify/features/one.md#drive"),
        ("echo >>verify/acceptance.toml; git commit -qam Weaken".into(), 1, "LOCK verify/acceptance.toml"),
        ("echo >>VERIFY.md".into(), 1, "LOCK VERIFY.md"),
        ("echo >verify/build.rs".into(), 1, "LOCK verify/build.rs"),
        ("rm verify/lock.toml".into(), 4, "harness failure"),
    ] {
        Checkout::new().says(&format!("{change}; $V map"), code, words);
    }
}

#[test]
fn a_committed_weakening_fails_until_it_is_locked_on_purpose() {
    let checkout = Checkout::new();
    checkout.sh("echo 'seconds = 999' >>verify/acceptance.toml; git commit -qam Weaken", 0);
    for command in ["lock", "drive", "acceptance", "stamp"] {
        checkout.says(&format!("$V {command}"), 1, "LOCK");
    }
    checkout.sh("$V lock --update 'Slow machines'; $V map", 0);
    assert!(checkout.read("verify/lock.toml").contains("Slow machines"));
}

#[test]
fn only_a_feature_that_passes_at_a_commit_is_stamped() {
    let checkout = Checkout::new();
    checkout.feature("two", "false");
    let before = (checkout.read(FEATURE), checkout.read("verify/features/two.md"));
    checkout.says("git add -A; git commit -qm Two; echo b >src/one/a.rs; $V stamp", 1, "uncommitted");
    assert_eq!(checkout.read(FEATURE), before.0);

    checkout.says("git commit -qam Edit; $V stamp", 1, "FAIL two/item");
    assert!(checkout.read(FEATURE).contains(checkout.sh("git rev-parse HEAD", 0).trim()));
    assert!(checkout.read(FEATURE).ends_with("+++\nProse\n"));
    assert_eq!(checkout.read("verify/features/two.md"), before.1);
}
