use crate::checkout::Checkout;

/// Joined to each shape at run time, so that this file holds none.
const RANDOM: &str = "Q7W8E9R0T1Y2U3I4";

#[test]
fn each_shape_is_reported_by_file_line_and_rule_alone() {
    let checkout = Checkout::new();
    for (text, rule) in [
        ("-----BEGIN RSA PRIVATE %-----", "private-key"),
        ("AKIA{}", "aws-key"),
        ("ghp_{}{}", "github-token"),
        ("xoxb-{}", "slack-token"),
        ("sk-ant-{}{}", "api-key"),
        ("eyJ{}.{}.{}", "jwt"),
        ("Authorization: Bearer {}{}", "bearer-token"),
        ("https://me:{}@host.example", "url-password"),
        (r#"{\"password\":\"{}\"}"#, "quoted-secret"),
        ("AS_ACME_PASSWORD={}", "variable-secret"),
    ] {
        checkout.write(
            "runs/set/1.jsonl",
            &format!("first\n{}\n", text.replace("{}", RANDOM).replace('%', "KEY")),
        );
        assert_eq!(checkout.sh("$V secrets 2>/dev/null", 1), format!("runs/set/1.jsonl:2: {rule}\n"));
    }
    checkout.write(
        "runs/set/1.jsonl",
        r#"{"password":"[REDACTED]","input_tokens":"123456789"} A_TOKEN=$(make one)"#,
    );
    checkout.sh("$V secrets --history", 0);
}

#[test]
fn history_names_and_given_text_are_searched_without_being_shown() {
    let checkout = Checkout::new();
    checkout.write("old.txt", &format!("AKIA{RANDOM}"));
    checkout
        .sh("git add -A; git commit -qm 'Add plum'; git rm -q old.txt; git commit -qm Remove; $V secrets", 0);
    checkout.write("fixtures/plum.json", "\n\nplum");
    let said = checkout.sh("$V secrets --history --also plum", 1);
    for finding in
        [":old.txt:1: aws-key", "::6: also", "fixtures/***.json:0: also", "fixtures/***.json:3: also"]
    {
        assert!(said.contains(finding), "{finding}\n{said}");
    }
    assert!(!said.contains("plum") && !said.contains(RANDOM), "{said}");
}

#[test]
fn only_the_exact_listed_value_is_passed_over() {
    let checkout = Checkout::new();
    checkout.write("verify/not-secrets.toml", &format!("xoxb-{RANDOM} = 'Made up'"));
    checkout.sh(&format!("echo xoxb-{RANDOM} >src/one/a.rs; $V secrets"), 0);
    checkout.says(&format!("$V secrets --also xoxb-{RANDOM}"), 1, "src/one/a.rs:1: also");
    checkout.says(
        &format!("echo xoxb-{RANDOM}0 >>src/one/a.rs; $V secrets"),
        1,
        "src/one/a.rs:2: slack-token",
    );
    checkout.says("touch .env; git add .env; $V secrets", 1, ".env:0: secret-file");
}
