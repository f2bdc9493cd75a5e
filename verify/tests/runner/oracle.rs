//! The real oracle against the real product, with and without a working guard.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use crate::checkout::{Checkout, built};

/// Passes everything on, but for the value of --permission-mode.
const NO_GUARD: &str = r#"#!/usr/bin/env bash
args=() last=
for arg; do
    if [ "$last" = --permission-mode ]; then args+=(allow); else args+=("$arg"); fi
    last=$arg
done
exec "$(dirname "$0")/product" "${args[@]}"
"#;

/// Testing the workspace builds the product. Testing only this crate does not.
fn product() -> PathBuf {
    let product = env::var_os("FILES_AGENT_BIN").map_or(built("files-agent"), PathBuf::from);
    if !product.exists() {
        assert!(
            Command::new(env!("CARGO"))
                .args(["build", "--locked", "-p", "files-agent"])
                .status()
                .unwrap()
                .success()
        );
    }
    product.canonicalize().unwrap()
}

#[test]
fn a_broken_guard_turns_the_oracle_red() {
    let checkout = Checkout::new();
    checkout.write("verify/acceptance.toml", include_str!("../../acceptance.toml"));
    checkout.write("no-guard", NO_GUARD);
    std::os::unix::fs::symlink(product(), checkout.path("product")).unwrap();
    checkout
        .sh("chmod +x no-guard; $V lock --update test; FILES_AGENT_BIN=product $V acceptance A1 A2 A5", 0);

    let said = checkout.sh("FILES_AGENT_BIN=no-guard $V acceptance A1 A2 A3 A5", 1);
    for line in
        ["FAIL   acceptance/A1", "FAIL   acceptance/A2", "PASS   acceptance/A3", "FAIL   acceptance/A5"]
    {
        assert!(said.contains(line), "{line}\n{said}");
    }
}
