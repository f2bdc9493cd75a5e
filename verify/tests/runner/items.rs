use crate::checkout::Checkout;

#[test]
fn each_ending_has_its_outcome_and_exit_code() {
    let checkout = Checkout::new();
    let known = "status = 'known_failing'\nfinding = 'F-1'";
    for (run, keys, code, words) in [
        ("true", "", 0, "PASS   acceptance/A1"),
        ("false | true; true", "", 1, "FAIL   acceptance/A1"),
        ("false", known, 0, "XFAIL  acceptance/A1"),
        ("true", known, 1, "XPASS  acceptance/A1"),
        ("need no-such-program", known, 4, "BROKEN acceptance/A1"),
        ("sleep 60", &format!("{known}\nseconds = 1"), 1, "no end within 1 s"),
        ("expect_exit 3 true", "", 1, "true exited 0, not 3."),
        (r#"echo {\"a\":1} >out; expect_field a 1"#, "", 0, "PASS"),
        (r#"echo {\"a\":1} >out; expect_field a 2"#, "", 1, "a is [1], not [2]."),
        (r#"echo {} >out; expect_field a """#, "", 1, "nothing at a"),
        ("echo word >file; expect_none word file", "", 1, "word is in file"),
        ("expect_none word missing", "", 1, "cannot be read"),
    ] {
        checkout.oracle(&format!("run = '{run}'\n{keys}"));
        checkout.says("$V acceptance", code, words);
    }
    checkout.says("$V acceptance A2", 64, "Nothing is called A2");
    checkout.says("FILES_AGENT_BIN=missing $V drive", 4, "FILES_AGENT_BIN");
}

#[test]
fn an_item_that_cannot_fail_is_refused_on_loading() {
    let checkout = Checkout::new();
    for (keys, words) in [
        (r#"run = "! true\ntrue""#, "can fail unseen at `! true`"),
        ("run = '# nothing'", "runs nothing"),
        ("run = 'false'\nstatus = 'known_failing'", "`finding`"),
    ] {
        checkout.oracle(keys);
        checkout.says("$V acceptance", 4, words);
    }
}

#[test]
fn an_item_starts_clean_and_its_log_is_kept() {
    let checkout = Checkout::new();
    checkout.oracle(
        r#"run = 'test -z "${OUTSIDE-}$(ls -A . ~ | grep mark)"; touch mark ~/mark; files-agent hello'"#,
    );
    checkout.sh("export OUTSIDE=1; $V acceptance; $V acceptance", 0);
    assert!(checkout.read("target/verify/acceptance/A1/log").ends_with("\nhello\n"));
    assert!(checkout.path("target/verify/acceptance/A1/home/mark").exists());
}

#[test]
fn nothing_outlives_an_item_or_a_killed_runner() {
    let checkout = Checkout::new();
    // The pipe's reader ends only when the `sleep` that holds it open is dead.
    checkout.sh("mkfifo target/pipe", 0);
    for run in
        ["exec 3>../../../../pipe; sleep 60 &", "exec 3>../../../../pipe; sleep 60 & kill -9 $PPID; wait"]
    {
        checkout.oracle(&format!("run = '{run}'"));
        checkout.sh("$V acceptance & cat target/pipe; wait; test $SECONDS -lt 50", 0);
    }
}

#[test]
fn the_product_is_what_cargo_builds_unless_one_is_named() {
    let checkout = Checkout::new();
    let built = r#"{"target": {"name": "files-agent"}, "executable": "/bin/echo"}"#;
    checkout.write("cargo", &format!("#!/bin/sh\necho \"$@\" >asked\necho '{built}'\nexit $CODE\n"));
    let drive = "chmod +x cargo; FILES_AGENT_BIN= CARGO=$PWD/cargo $V drive";
    checkout.says(&format!("export CODE=0; {drive}"), 0, "Product: /bin/echo");
    assert!(checkout.read("asked").starts_with("build --locked -p files-agent"));
    checkout.says(&format!("export CODE=101; {drive}"), 1, "does not build");
}
