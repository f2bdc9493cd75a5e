//! `mcp serve` against the official Python and TypeScript clients, the inspector and the conformance suite.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::ocr::{drawn, scanned};
use crate::pdfs::{pdf, saved, saying};
use crate::share::Share;
use crate::support::{Process, User, records, text, wait_until};

const TOKEN: &str = "a-long-random-word";

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// An installed program, with a home of its own and the Node that was installed for it, if any.
fn peer(user: &User, program: &str) -> Command {
    let program = in_project("target/peers").join(program);
    assert!(program.exists(), "{} is missing. Run: bash .ci/install-peers", program.display());
    installed(user, &program)
}

fn installed(user: &User, program: &Path) -> Command {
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
    let mut command = user.command(&[&["mcp", "serve", "--http", "127.0.0.1:0"], args].concat());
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

const SCANS: usize = 40;

/// Its user's PATH leads to `tesseract`.
fn with_scans() -> Share {
    let mut share = Share::new();
    share.user = share.user.env("PATH", &std::env::var("PATH").unwrap());
    for number in 0..SCANS {
        let page = saved(pdf(&[&saying(&format!("Order {number} for twelve steel brackets"))], None));
        share.file(format!("Scans/{number}.pdf"), scanned(&drawn(page, 1.5), ""));
    }
    share
}

/// `command` runs the session, given the path of an assistant's config and the protocol's revision.
fn page_read_search_decline_and_approve(command: impl Fn(&User, &str, &str) -> Command) {
    let share = with_scans();
    let jobs =
        Vec::from_iter((1000..4000).map(|number| format!("Jobs/Job {}/Card {number}.bin", number / 100)));
    jobs.iter().for_each(|id| _ = share.file(id, ""));
    let clauses = Vec::from_iter((1..=800).map(|number| format!("Clause {number}: the tenant pays.")));
    share.file("Lease.txt", clauses.join("\n")).folder("Accounts");
    share.file("filing.toml", "[[doc_type]]\nname = 'invoice'\npatterns = ['^INV-']\nfolder = 'Accounts'\n");
    let user = &share.user;
    for (over_http, mode) in
        [(false, "legacy"), (false, "2026-07-28"), (true, "legacy"), (true, "2026-07-28")]
    {
        let _ = std::fs::remove_dir_all(user.path("state"));
        let _ = std::fs::remove_file(share.root.join("Accounts/INV-1.txt"));
        share.file("Incoming/INV-1.txt", "An invoice.");
        let http = over_http.then(|| serve_http(user, &["--approve-in-chat"]));
        let server = http.as_ref().map(|(_, url)| json!({"url": url})).unwrap_or(json!({
            "command": env!("CARGO_BIN_EXE_files-agent"),
            "args": ["--root", share.root, "mcp", "serve", "--approve-in-chat"],
            "env": {"FILES_AGENT_HOME": user.path("state")},
        }));
        let config = user.save("assistant.json", json!({"mcpServers": {"files": server}}).to_string());
        let output = command(user, &config, mode).output().unwrap();
        let seen: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{mode}: {}", said(&output)));
        let each = |name: &str| seen[name].as_array().unwrap();

        let listed = each("listed").iter().flat_map(|page| page["files"].as_array().unwrap());
        assert_eq!(Vec::from_iter(listed.map(|file| text(&file["id"]))), jobs);
        assert_eq!(
            String::from_iter(each("read").iter().map(|page| text(&page["excerpt"]))),
            clauses.join(" ")
        );
        let progress = each("progress");
        assert!(
            progress.is_sorted_by(|a, b| a["progress"].as_f64() < b["progress"].as_f64()),
            "{progress:?}"
        );
        assert!(
            progress.iter().any(|it| text(&it["message"]).ends_with(&format!("of {SCANS}"))),
            "{progress:?}"
        );
        assert_eq!(seen["found"]["matches"], SCANS);
        assert!(text(&each("asked")[1]).contains("Incoming/INV-1.txt would go to Accounts"), "{mode}");
        assert_eq!(
            (&seen["declined"]["error"]["code"], &seen["approved"]["writes"]),
            (&json!("approval_rejected"), &json!(1))
        );
        assert!(share.root.join("Accounts/INV-1.txt").exists());
    }
}

#[test]
fn the_python_client_pages_hears_progress_and_asks_its_person() {
    page_read_search_decline_and_approve(|user, config, mode| {
        let mut python = peer(user, "python/bin/python");
        python.arg(in_project("tests/tools/peers/session.py")).args([config, mode]);
        python
    });
}

#[test]
fn the_typescript_client_pages_hears_progress_and_asks_its_person() {
    page_read_search_decline_and_approve(|user, config, mode| {
        let mut node = installed(user, Path::new("node"));
        node.arg(in_project("target/peers/npm/session.mjs")).args([config, mode]);
        node
    });
}

#[test]
fn a_cancelled_search_stops_reading() {
    let share = with_scans();
    let mut client = Client::start(&share.user, &[], "desk");
    let search =
        json!({"name": "search_files", "arguments": {"query": "brackets"}, "_meta": {"progressToken": 1}});
    let mut heard = client.request("tools/call", search);
    while !text(&heard["params"]["message"]).starts_with("Reading scans") {
        heard = client.receive();
    }
    client.write(r#"{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}"#);
    wait_until(|| share.user.stored().contains("The call was cancelled."));

    // Each scan that is read starts a program, and the server's workers count those that have ended.
    let faults_of_children = || {
        let stats = std::fs::read_dir("/proc").unwrap().flatten().map(|it| it.path().join("stat"));
        let stats = stats.filter_map(|path| std::fs::read_to_string(path).ok());
        let fields = stats
            .filter_map(|stat| Some(Vec::from_iter(stat.rsplit_once(") ")?.1.split(' ').map(String::from))));
        Vec::from_iter(fields.filter(|it| it[1] == client.process.0.id().to_string()).map(|it| it[8].clone()))
    };
    wait_until(|| {
        let before = faults_of_children();
        std::thread::sleep(std::time::Duration::from_secs(3));
        faults_of_children() == before
    });
    assert!(share.user.stored().matches("twelve steel").count() < SCANS);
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
