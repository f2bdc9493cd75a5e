//! `mcp serve` against the official Python client, the inspector and the conformance suite.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::support::{Process, User, records, text};

const TOKEN: &str = "a-long-random-word";

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// An installed program, with a home of its own and the Node that was installed for it, if any.
fn peer(user: &User, program: &str) -> Command {
    let program = in_project("target/peers").join(program);
    assert!(program.exists(), "{} is missing. Run: bash .ci/install-peers", program.display());
    let path = std::env::var_os("PATH").unwrap();
    let path = [in_project("target/peers/node/bin")].into_iter().chain(std::env::split_paths(&path));
    let mut command = Command::new(program);
    command.env_clear().env("PATH", std::env::join_paths(path).unwrap()).env("HOME", user.home.path());
    command.current_dir(user.home.path());
    command
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}

fn serve_http(user: &User, args: &[&str]) -> (Process, String) {
    let mut command = user.command(&[args, &["mcp", "serve", "--http", "127.0.0.1:0"]].concat());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (Process(child), url)
}

/// `command` makes one call, given the user, the path of an assistant's config, the tool and its arguments.
fn find_plan_wait_apply_undo(command: impl Fn(&User, &str, &str, &str) -> Command) {
    for over_http in [false, true] {
        let user = User::new().env("FILES_AGENT_TOKEN", TOKEN);
        user.json(&["demo", "shop"], 0);
        let (root, filed) = (user.path("shop"), user.path("shop/Accounts/Invoices/INV-2045.pdf"));
        let http = over_http.then(|| serve_http(&user, &["--root", "shop"]));
        let server = match &http {
            Some((_, url)) => {
                json!({"type": "http", "url": url, "headers": {"Authorization": format!("Bearer {TOKEN}")}})
            }
            None => json!({
                "command": env!("CARGO_BIN_EXE_files-agent"),
                "args": ["--root", root, "mcp", "serve"],
                "env": {"FILES_AGENT_HOME": user.path("state")},
            }),
        };
        let config = user.save("assistant.json", json!({"mcpServers": {"files": server}}).to_string());
        let call = |tool: &str, arguments: &Value, is_error: bool| {
            let output = command(&user, &config, tool, &arguments.to_string()).output().unwrap();
            let mut result: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
            assert_eq!(result["isError"], is_error, "{tool}, over HTTP: {over_http}\n{}", said(&output));
            result["structuredContent"].take()
        };
        let approved = |tool: &str, arguments: Value| {
            let (was_filed, held) = (filed.exists(), call(tool, &arguments, true));
            assert!(held["error"]["code"] == "approval_pending" && filed.exists() == was_filed, "{held}");
            user.json(&["approvals", "approve", text(&held["approval"]["id"])], 0);
            call(tool, &arguments, false)
        };

        let found = call("find_drawing", &json!({"part_code": "BRK-1040"}), false);
        assert_eq!(records(&found, "current_drawing", "info")[0]["target_id"], "Drawings/BRK-1040_RevC.pdf");
        let planned = call("triage_folder", &json!({}), false);
        let applied = approved("apply_plan", json!({"plan": planned["plan"]}));
        assert!(filed.exists());
        approved("undo_run", json!({"run": applied["run"]}));
        assert!(!filed.exists() && root.join("Incoming/INV-2045.pdf").exists());
    }
}

#[test]
fn the_python_client_tidies_and_undoes() {
    for mode in ["legacy", "2026-07-28"] {
        find_plan_wait_apply_undo(|user, config, tool, arguments| {
            let mut python = peer(user, "python/bin/python");
            python.arg(in_project("tests/tools/peers/call.py")).args([config, mode, tool, arguments]);
            python
        });
    }
}

#[test]
fn the_inspector_tidies_and_undoes() {
    find_plan_wait_apply_undo(|user, config, tool, arguments| {
        let mut inspector = peer(user, "npm/node_modules/.bin/mcp-inspector");
        // By default it opens the keychain of whoever runs the tests.
        inspector.env("MCP_INSPECTOR_SECRET_STORE", "memory");
        inspector.args(["--cli", "--config", config, "--server", "files", "--method", "tools/call"]);
        inspector.args(["--tool-name", tool, "--tool-args-json", arguments]);
        inspector
    });
}

/// The other scenarios need prompts, resources, logging, or tools with the suite's own names.
#[test]
fn the_conformance_scenarios_for_what_we_offer_pass() {
    let user = User::new();
    let (_server, url) = serve_http(&user, &[]);
    for scenario in
        ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]
    {
        let mut suite = peer(&user, "npm/node_modules/.bin/conformance");
        let output = suite.args(["server", "--url", &url, "--scenario", scenario]).output().unwrap();
        let said = said(&output);
        assert!(
            output.status.success() && said.contains(" 0 failed") && !said.contains("Passed: 0/"),
            "{said}"
        );
    }
}
