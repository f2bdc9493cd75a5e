//! The command line as somebody meets it for the first time.

use crate::support::User;

#[test]
fn help_leads_with_everyday_commands_and_shows_only_the_options_that_apply() {
    let user = User::new();
    let help = |args: &[&str]| user.run(&[args, &["--help"]].concat()).stdout;
    let top = help(&[]);
    assert!(top.find("Every day:\n  find ").unwrap() < top.find("  harness ").unwrap(), "{top}");
    assert!(user.run(&[]).stderr.contains("Every day:"));
    for (command, shown, hidden) in [
        (&["find"][..], "--target", "--model"),
        (&["search"], "--root", "--target"),
        (&["inbox", "resolve"], "--permission-mode", "--max-usd"),
        (&["demo"], "Example:\n  files-agent demo shop", "--root"),
        (&["ask"], "--max-usd", "--revision"),
    ] {
        let help = help(command);
        assert!(help.contains(shown) && !help.contains(hidden), "{help}");
    }
    user.json(&["demo", "shop", "--max-turns", "1"], 0);
}

#[test]
fn find_says_when_search_has_a_document() {
    let user = User::new();
    user.json(&["demo", "shop"], 0);
    let find = |words| user.run(&["--root", "shop", "find", words]);
    let (document, nothing) = (find("Tarnhollow"), find("XYZ-999"));
    assert!(document.code == 1 && document.stdout.contains("`search` finds those words in "), "{document:?}");
    assert!(!nothing.stdout.contains("`search`"), "{nothing:?}");
}
