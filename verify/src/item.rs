//! An item is a bash script that exits 0 when its claim holds. Drive items and the oracle's checks are items.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::error::{Context, Exit, Result};
use crate::repo::Repo;

pub const ORACLE: &str = "acceptance";
pub const DOCTOR: &str = "doctor";
const VERSION: u32 = 1;
const DEFAULT_SECONDS: u64 = 120;

/// `set -e` ignores the failure of a negated command, and of any command before `&&`.
static UNCHECKED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(^|[;&|({)]|\b(then|do|else|time)\s)\s*!(\s|\()|&&").ok());

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub id: String,
    #[serde(alias = "invariant")]
    pub expect: String,
    pub run: String,
    #[serde(default)]
    pub status: Status,
    pub finding: Option<String>,
    #[serde(default = "default_seconds")]
    pub seconds: u64,
}

fn default_seconds() -> u64 {
    DEFAULT_SECONDS
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    ExpectedPass,
    KnownFailing,
}

pub struct Suite {
    pub name: String,
    pub items: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Checks {
    version: u32,
    checks: Vec<Item>,
}

impl Suite {
    pub fn load(repo: &Repo, name: &str) -> Result<Self> {
        let path = format!("verify/{name}.toml");
        let parse = |text: &str| {
            let file: Checks = toml::from_str(text).map_err(|error| error.to_string())?;
            if file.version != VERSION {
                return Err(format!("this runner reads only version {VERSION}"));
            }
            validate(&file.checks).map(|()| Self { name: name.into(), items: file.checks })
        };
        parse(&repo.read(&path)?).context(format!("load {path}"))
    }
}

/// A name becomes a folder, which is cleared before each run.
pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

pub fn validate(items: &[Item]) -> std::result::Result<(), String> {
    let mut ids = BTreeSet::new();
    for item in items {
        let flaw = if !is_name(&item.id) || !ids.insert(&item.id) {
            "needs an id of its own, made of letters, digits and `-`".into()
        } else if statements(&item.run).next().is_none() {
            "runs nothing".into()
        } else if (item.status == Status::KnownFailing) != item.finding.is_some() {
            "must have a `finding` exactly when it is `known_failing`".into()
        } else if let Some(line) = statements(&item.run).find(|line| can_fail_unseen(line)) {
            format!("can fail unseen at `{line}`; use expect_exit or expect_none, one assertion to a line")
        } else {
            continue;
        };
        return Err(format!("item {:?} {flaw}", item.id));
    }
    if items.is_empty() { Err("it has no items".into()) } else { Ok(()) }
}

fn statements(script: &str) -> impl Iterator<Item = &str> {
    script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn can_fail_unseen(line: &str) -> bool {
    UNCHECKED.as_ref().is_none_or(|unchecked| unchecked.is_match(line))
}

/// Keeps the items named as SUITE, SUITE/ITEM or ITEM. No name, or `all`, keeps every one.
pub fn select(mut suites: Vec<Suite>, names: &[String]) -> Result<Vec<Suite>> {
    let names_it = |name: &str, suite: &str, item: &Item| {
        ["all", suite, &item.id, &format!("{suite}/{}", item.id)].contains(&name)
    };
    for name in names {
        if !suites.iter().any(|suite| suite.items.iter().any(|item| names_it(name, &suite.name, item))) {
            return Err(Exit::Usage.because(format!("Nothing is called {name}. VERIFY.md lists the names.")));
        }
    }
    for Suite { name: suite, items } in &mut suites {
        items.retain(|item| names.is_empty() || names.iter().any(|name| names_it(name, suite, item)));
    }
    Ok(suites)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_whose_failure_bash_ignores_is_found() {
        for line in
            ["! grep a b", "x; ! y", "if x; then ! y; fi", "{ ! y; }", "x || ! y", "!(y)", "test a && test b"]
        {
            assert!(can_fail_unseen(line), "{line}");
        }
        for line in
            ["test ! -e a", "[ ! -e a ]", "if ! x; then fail; fi", "pid=$!", "kill $! ; x", "[ a != b ]"]
        {
            assert!(!can_fail_unseen(line), "{line}");
        }
    }
}
