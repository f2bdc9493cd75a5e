use crate::checkout::{Checkout, FEATURE};

#[test]
fn a_sweep_tallies_verdicts_and_trusts_nothing_else() {
    let checkout = Checkout::new();
    checkout.feature("two", "true");
    checkout.says("$V sweep", 4, "AGENT_CMD");
    for (agent, code, words) in [
        ("echo Evidence$AS_KEYSTONE_PASSWORD | grep -x Evidence && echo VERDICT: PASS", 0, "| two | PASS |"),
        (
            "grep -q two.md && echo VERDICT: DOC_DRIFT || echo VERDICT: PASS",
            2,
            "| one | PASS |\n| two | DOC_DRIFT |",
        ),
        ("echo VERDICT: PASS; echo or not", 3, "not a verdict"),
        ("echo VERDICT: PASS; exit 1", 3, "ended with"),
        ("echo b >src/one/a.rs; echo VERDICT: PASS", 3, "no verdict stands"),
    ] {
        checkout.sh(&format!("AS_KEYSTONE_PASSWORD=x AGENT_CMD='{agent}' $V sweep"), code);
        checkout.says("cat target/verify/_sweep/summary.md", 0, words);
    }
    checkout.says("AGENT_TIMEOUT=1 AGENT_CMD='sleep 60 & wait' $V sweep one", 3, "did not end within 1 s");
    assert!(!checkout.path("target/verify/_sweep/two.out").exists());
}

#[test]
fn a_refresh_ends_by_the_map_or_at_a_limit() {
    for (agent, code, words) in [
        ("grep STALE && $V stamp one".into(), 0, "It holds."),
        (format!("echo More >>{FEATURE}"), 2, "All 5 rounds"),
        ("echo All is verified.".into(), 3, "changed nothing"),
        ("echo STOP: a regression".into(), 3, "a regression"),
        ("exit 1".into(), 3, "ended with"),
        ("echo c >src/one/a.rs".into(), 3, "changed src/one/a.rs"),
        ("$V stamp; git commit -qam Stamp".into(), 3, "moved HEAD"),
        (format!("sed s/true/:/ {FEATURE} >new; mv new {FEATURE}"), 3, "a drive item"),
        (
            format!("sed s/true/:/ {FEATURE} >new; mv new {FEATURE}; $V lock --update x"),
            3,
            "verify/lock.toml",
        ),
        ("touch verify/features/{1,2,3,4,5,6}.md".into(), 3, "more than 5 files"),
    ] {
        let checkout = Checkout::new();
        checkout.says(
            &format!("echo b >src/one/a.rs; git commit -qam Edit; AGENT_CMD='{agent}' $V refresh"),
            code,
            words,
        );
        assert!(checkout.read(FEATURE).matches("More").count() <= 5);
    }
}

#[test]
fn a_refresh_starts_no_agent_unless_it_can_help() {
    let checkout = Checkout::new();
    let refresh = "AGENT_CMD='touch started' $V refresh";
    checkout.says(refresh, 0, "It holds.");
    checkout.says(&format!("echo >>VERIFY.md; {refresh}"), 3, "uncommitted");
    checkout.says(&format!("git commit -qam Edit; {refresh}"), 4, "LOCK");
    assert!(!checkout.path("started").exists());
}
