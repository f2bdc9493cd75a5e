//! The `console` examples in docs/ are what the program prints. Each page's commands run in turn on a demo of their own.

use std::path::Path;

use regex::Regex;

use crate::support::{User, files_below};

/// Each command after its `$ files-agent`, and the output that is shown for it.
fn examples(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let commands = blocks.flat_map(|block| block.split("$ files-agent ").skip(1));
    commands.map(|example| example.split_once('\n').unwrap()).collect()
}

/// `…` stands for any lines where it is alone, and otherwise for part of one.
fn pattern(shown: &str) -> Regex {
    let line = |line| match line {
        "…" => "(?:.*\n)*".into(),
        line => regex::escape(line).replace('…', ".*") + "\n",
    };
    Regex::new(&format!("^{}$", shown.lines().map(line).collect::<String>())).unwrap()
}

#[test]
fn the_examples_are_what_the_program_prints() {
    let mut tried = 0;
    for path in files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")) {
        let page = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let user = User::new();
        for (at, (command, shown)) in examples(&page).into_iter().enumerate() {
            if at == 0 {
                user.json(&["demo", "shop"], 0);
            }
            let mut run = user.command(&[]);
            let output = run.args(shlex::split(command).unwrap()).current_dir(user.path("shop")).output();
            let printed = String::from_utf8(output.unwrap().stdout).unwrap();
            assert!(pattern(shown).is_match(&printed), "{}: {command}\n{printed}", path.display());
            tried += 1;
        }
    }
    assert!(tried > 20);
}
