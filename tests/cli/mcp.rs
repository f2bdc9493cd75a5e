//! `mcp serve` and `tools`, over both transports and in both generations of the protocol.

use std::time::Duration;

use serde_json::{Value, json};

use crate::mcp_client::{Client, NEW, OLD};
use crate::share::Share;
use crate::support::{PASSWORD, Server, User, files_below, records, text};

const HTTP: &[&str] = &["--http", "127.0.0.1:0"];
const WAYS: [(&[&str], &str); 4] = [(&[], OLD), (&[], NEW), (HTTP, OLD), (HTTP, NEW)];
const PING: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#;
const TOKEN: &str = "a-long-random-word";

fn rules(folder: &str) -> String {
    format!("[[doc_type]]\nname = 'invoice'\npatterns = ['^INV-']\nfolder = '{folder}'\n")
}

pub fn office() -> Share {
    let share = Share::new();
    share
        .file("filing.toml", rules("Accounts"))
        .file("Incoming/INV-1.txt", "one")
        .folder("Accounts")
        .folder("Audit");
    share.file("Drawings/BRK-1040_RevA.pdf", "a").file("Drawings/BRK-1040_RevB.pdf", "b");
    share
}

#[track_caller]
pub fn done(client: &mut Client, tool: &str, arguments: Value) -> Value {
    let mut result = client.call(tool, arguments);
    assert_eq!(result["isError"], false, "{result}");
    result["structuredContent"].take()
}

/// A client that shows only the text must learn as much as one that reads the structure.
#[track_caller]
pub fn refused(client: &mut Client, tool: &str, arguments: Value, code: &str) -> Value {
    let mut result = client.call(tool, arguments);
    let error = &result["structuredContent"]["error"];
    assert_eq!((&result["isError"], &error["code"]), (&json!(true), &json!(code)), "{result}");
    assert!(text(&result["content"][0]["text"]).contains(&error.to_string()), "{result}");
    result["structuredContent"].take()
}

pub fn plan(client: &mut Client) -> Value {
    json!({"plan": text(&done(client, "triage_folder", json!({}))["plan"])})
}

/// The events of each server's log, having checked that it is whole and sealed.
pub fn logs(user: &User) -> Vec<Vec<Value>> {
    let read = |path: &std::path::PathBuf| {
        let log = std::fs::read_to_string(path).ok()?;
        log.lines().next().filter(|first| first.contains("mcp serve"))?;
        user.json(&["audit", "verify", "--path", path.to_str().unwrap()], 0);
        assert!(log.lines().last().unwrap().contains("run_ended"), "{log}");
        Some(log.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    };
    files_below(&user.path("state/runs")).iter().filter_map(read).collect()
}

pub fn hang_up(mut client: Client) {
    drop(client.process.0.stdin.take());
    assert_eq!(client.process.0.wait().unwrap().code(), Some(0));
}

#[test]
fn a_client_finds_plans_is_held_applies_and_undoes() {
    for (args, version) in WAYS {
        let share = office();
        let (before, client) = (share.snapshot(), &mut Client::spawn(&share.user, args, "desk", version));
        assert!(client.greet()["result"]["capabilities"]["tools"].is_object());
        assert_eq!(client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(), 20);
        let found = done(client, "find_drawing", json!({"part_code": "BRK-1040"}));
        assert_eq!(records(&found, "current_drawing", "info")[0]["target_id"], "Drawings/BRK-1040_RevB.pdf");
        assert!(text(&found["answer_text"]).contains("BRK-1040_RevB.pdf"));

        let plan = plan(client);
        let held = refused(client, "apply_plan", plan.clone(), "approval_pending");
        assert_eq!(share.snapshot(), before);
        assert_eq!(share.user.json(&["approvals", "list"], 0)["pending"][0]["caller"], "mcp:desk");
        share.user.json(&["approvals", "approve", text(&held["approval"]["id"])], 0);
        let applied = done(client, "apply_plan", plan.clone());
        assert!(applied["writes"] == 1 && share.root.join("Accounts/INV-1.txt").exists(), "{applied}");
        refused(client, "apply_plan", plan, "approval_pending");

        let run = json!({"run": applied["run"]});
        let held = refused(client, "undo_run", run.clone(), "approval_pending");
        share.user.json(&["approvals", "approve", text(&held["approval"]["id"])], 0);
        done(client, "undo_run", run);
        assert_eq!(share.snapshot(), before);
    }
}

#[test]
fn bad_requests_get_errors_and_the_server_carries_on() {
    for (args, version) in WAYS {
        let share = office();
        share.user.save("outside.txt", "not for the assistant");
        let args = [args, &["--permission-mode", "danger-full-access"]].concat();
        let (before, client) = (share.snapshot(), &mut Client::spawn(&share.user, &args, "desk", version));
        assert_eq!(client.send("{")["error"]["code"], -32700);
        client.greet();
        for (message, code) in [("{\"jsonrpc\": ", -32700), (&format!("[{PING}]"), -32600), ("7", -32600)] {
            assert_eq!(client.send(message)["error"]["code"], code, "{message}");
        }
        let huge = client.request("tools/call", json!({"name": "list_files", "pad": "x".repeat(1_000_000)}));
        assert!(
            if client.url.is_some() { huge["status"] == 413 } else { huge["error"]["code"] == -32600 },
            "{huge}"
        );
        for (method, params, code) in [
            ("files/delete", json!({}), -32601),
            ("tools/call", json!({"name": "delete_file"}), -32602),
            ("tools/call", json!({"name": "list_files", "arguments": [1]}), -32602),
        ] {
            let reply = client.request(method, params);
            assert_eq!(reply["error"]["code"], code, "{reply}");
        }
        for (tool, arguments) in [
            ("file_contents", json!({"file": "../outside.txt"})),
            ("file_contents", json!({"file": share.user.path("outside.txt")})),
            ("triage_folder", json!({"folder_name": ".."})),
            ("move_file", json!({"file": "Incoming/INV-1.txt", "to": ".."})),
            ("move_file", json!({"file": "../outside.txt", "to": "Accounts"})),
        ] {
            refused(client, tool, arguments, "out_of_scope");
        }
        assert!(version == NEW || client.send(PING)["result"] == json!({}));
        assert!(
            text(&done(client, "file_contents", json!({"file": "Incoming/INV-1.txt"}))["answer_text"])
                .contains("one")
        );
        assert_eq!(share.snapshot(), before);
    }
}

#[test]
fn every_call_is_counted_and_logged_and_reads_never_write() {
    let share = office();
    let before = share.snapshot();
    let mut client = Client::start(
        &share.user,
        &["--permission-mode", "workspace-write", "--max-tool-calls", "4"],
        "desk",
    );
    plan(&mut client);
    refused(&mut client, "move_file", json!({"file": "INV-1.txt", "to": "Audit"}), "plan_gate");
    client.request("tools/call", json!({"name": "delete_file"}));
    refused(&mut client, "find_drawing", json!({"part": "BRK-1040"}), "bad_arguments");
    refused(&mut client, "list_files", json!({}), "budget");
    hang_up(client);
    assert_eq!(share.snapshot(), before);
    let calls = logs(&share.user).concat().into_iter().filter(|event| event.to_string().contains("mcp:desk"));
    assert_eq!(calls.count(), 5);
}

#[test]
fn it_sees_new_files_and_new_rules_and_refunds_nothing() {
    let share = office();
    let to_audit = json!({"file": "Incoming/INV-1.txt", "to": "Audit"});
    let held = refused(
        &mut Client::start(&share.user, &[], "desk"),
        "move_file",
        to_audit.clone(),
        "approval_pending",
    );
    std::fs::remove_dir_all(share.user.path("state")).unwrap();
    let scoped = format!("move_file:{}", text(&held["approval"]["digest"]));
    let mut client =
        Client::start(&share.user, &["--approve-scoped", &scoped, "--max-tool-calls", "7"], "desk");

    assert_eq!(done(&mut client, "list_files", json!({}))["by_folder"]["Incoming"], 1);
    share.file("Incoming/INV-2.txt", "two");
    assert_eq!(done(&mut client, "list_files", json!({}))["by_folder"]["Incoming"], 2);
    share.file("filing.toml", "incomming = 'x'");
    let broken = refused(&mut client, "move_file", to_audit.clone(), "bad_config");
    assert!(text(&broken["error"]["message"]).contains("incomming"));
    share.file("filing.toml", rules("Accounts") + "# Mended.");
    done(&mut client, "move_file", to_audit.clone());

    std::fs::rename(share.root.join("Audit/INV-1.txt"), share.root.join("Incoming/INV-1.txt")).unwrap();
    share.file("filing.toml", rules("Audit"));
    refused(&mut client, "move_file", to_audit, "approval_pending");
    let planned = done(&mut client, "triage_folder", json!({"file": "INV-2.txt"}));
    assert_eq!(records(&planned, "plan_move", "planned")[0]["details"]["to_folder_id"], "Audit");
    done(&mut client, "list_files", json!({}));
    refused(&mut client, "list_files", json!({}), "budget");
    hang_up(client);
    assert_eq!(logs(&share.user).len(), 3);
}

#[test]
fn a_drive_that_loses_its_rules_file_stays_the_drive() {
    let user = User::new();
    let rules = user.save("filing.toml", "");
    user.save("Drawings/BRK-1040_RevA.pdf", "a");
    let client = &mut Client::start(&user, &[], "desk");
    std::fs::remove_file(rules).unwrap();
    assert_eq!(done(client, "find_drawing", json!({"part_code": "BRK-1040"}))["found"], true);
}

#[test]
fn a_huge_listing_is_cut_and_says_so() {
    let share = Share::new();
    (0..1500).for_each(|n| _ = share.file(format!("Job {n}/Delivery note {n}.txt"), "x"));
    let result = Client::start(&share.user, &[], "desk").call("list_files", json!({}));
    let listed = &result["structuredContent"];
    assert!(listed["shown"] == 1500 && listed["summarised"].is_object() && listed["by_folder"].is_object());
    assert!(result.to_string().len() < 130_000);
}

#[cfg(unix)]
#[test]
fn signals_end_the_log_cleanly() {
    for (args, signal) in [(&[][..], "-INT"), (&[], "-TERM"), (HTTP, "-INT"), (HTTP, "-TERM")] {
        let user = User::new();
        let mut client = Client::start(&user, args, "desk");
        let listed = client.call("list_files", json!({}));
        assert!(text(&listed["content"][0]["text"]).contains("sample data"));
        let (child, kill) = (&mut client.process.0, &mut std::process::Command::new("sh"));
        assert!(kill.arg("-c").arg(format!("kill {signal} {}", child.id())).status().unwrap().success());
        crate::support::wait_until(|| child.try_wait().unwrap().is_some());
        assert_eq!((child.wait().unwrap().code(), logs(&user).len()), (Some(0), 1));
    }
}

#[test]
fn a_call_joins_its_callers_trace() {
    let (spans, received) = std::sync::mpsc::channel();
    let receive = move |body: axum::body::Bytes| async move { spans.send(body).unwrap() };
    let (_runtime, url) = crate::support::serve(axum::Router::new().fallback(receive));
    let user = User::new().env("OTEL_EXPORTER_OTLP_ENDPOINT", &url);
    let mut client = Client::start(&user, &[], "desk");
    // The ids spell T and P, which protobuf keeps as they are.
    let meta = json!({"traceparent": format!("00-{}-{}-01", "54".repeat(16), "50".repeat(8))});
    client.request("tools/call", json!({"name": "list_files", "_meta": meta}));
    client.request("tools/call", json!({"name": "private_words"}));
    hang_up(client);
    let sent: String = received.try_iter().map(|body| String::from_utf8_lossy(&body).into_owned()).collect();
    assert!(sent.matches(&"T".repeat(16)).count() > 1 && sent.contains("PPPPPPPP"));
    assert!(sent.contains("tools/call list_files") && sent.contains("tools/call _OTHER"));
    assert!(!sent.contains("private_words"));
}

#[test]
fn http_checks_the_token_the_host_and_the_origin() {
    let user = User::new().env("FILES_AGENT_TOKEN", TOKEN);
    let mut client = Client::spawn(&user, &[HTTP, &["--allow-host", "files.example"]].concat(), "desk", NEW);
    let own_origin = client.url.clone().unwrap().replace("/mcp", "");
    let bearer = ("authorization", format!("Bearer {TOKEN}"));
    let with = |name, value: &str| vec![bearer.clone(), (name, value.to_string())];
    for (headers, status) in [
        (vec![], Some(401)),
        (vec![("authorization", format!("Bearer {TOKEN}x"))], Some(401)),
        (vec![("authorization", format!("Basic {TOKEN}"))], Some(401)),
        (with("host", "rebound.example"), Some(403)),
        (with("origin", "https://page.example"), Some(403)),
        (with("origin", "http://localhost:1"), Some(403)),
        (with("origin", "null"), Some(403)),
        (with("origin", &own_origin), None),
        (with("host", "files.example"), None),
    ] {
        client.headers = headers;
        let reply = client.greet();
        assert_eq!(
            (reply["status"].as_u64(), reply["result"].is_object()),
            (status, status.is_none()),
            "{reply}"
        );
    }
    let echoed = refused(&mut client, "list_files", json!({TOKEN: "x"}), "bad_arguments");
    assert!(!echoed.to_string().contains(TOKEN) && !user.stored().contains(TOKEN));

    let open = User::new().json(&[&["mcp", "serve", "--allow-host", "files.example"], HTTP].concat(), 64);
    assert!(text(&open["error"]["hint"]).contains("FILES_AGENT_TOKEN"));
}

#[test]
fn sessions_expire_and_are_bounded_in_number() {
    let user = User::new().env("FILES_AGENT_SESSION_TTL", "1");
    let mut client = Client::start(&user, HTTP, "desk");
    std::thread::sleep(Duration::from_millis(2500));
    assert_eq!(client.send(PING)["status"], 404);

    let user = User::new();
    let mut client = Client::start(&user, HTTP, "desk");
    let sessions: Vec<_> = (0..65).map(|_| (client.greet(), client.headers.clone()).1).collect();
    for (headers, status) in [(&sessions[0], 404), (&sessions[1], 200), (&sessions[64], 200), (&vec![], 400)]
    {
        client.headers.clone_from(headers);
        assert_eq!(client.post(PING).send().unwrap().status(), status);
    }
}

#[test]
fn with_the_live_gates_shut_it_serves_read_only() {
    let platform = Server::start(&[]);
    let user = User::new().env("AGENTSWITCH_BASE_URL", &platform.url).env("AS_KEYSTONE_PASSWORD", PASSWORD);
    let user = user.flags(&["--target", "live"]);
    let client = &mut Client::start(&user, &[], "desk");
    assert!(std::fs::read_to_string(user.path("mcp-stderr")).unwrap().contains("--live-apply"));
    let plan = plan(client);
    refused(client, "apply_plan", plan, "read_only_mode");
    assert!(done(client, "mcp__FileAttachment__list", json!({}))["data"].is_array());
    assert_eq!(user.run(&["mcp", "serve", "--permission-mode", "prompt"]).code, 3);
}

#[test]
fn a_failed_write_is_an_error_that_names_its_run() {
    let platform = Server::start(&["--faults", "error_in_200:FileAttachment.update"]);
    let user = User::live(&platform.url);
    let client = &mut Client::start(&user, &["--permission-mode", "allow"], "desk");
    let plan = plan(client);
    let failed = refused(client, "apply_plan", plan, "write_failed");
    assert!(failed["run"].is_string() && !records(&failed, "move", "failed").is_empty());
}

#[test]
fn every_read_keeps_the_contract_that_tools_shows() {
    for user in [User::new(), office().user] {
        let (shown, lint) = (user.json(&["tools"], 0), user.json(&["tools", "lint"], 0));
        let client = &mut Client::start(&user, &[], "desk");
        let listed = client.request("tools/list", json!({}));
        let (shown, listed) =
            (shown["tools"].as_array().unwrap(), listed["result"]["tools"].as_array().unwrap());
        assert!(
            lint["error_count"] == 0 && lint["tool_count"] == listed.len() && shown.len() == listed.len()
        );
        for (shown, listed) in shown.iter().zip(listed) {
            assert_eq!(
                (&shown["input_schema"], &shown["output_schema"]),
                (&listed["inputSchema"], &listed["outputSchema"])
            );
            assert_eq!(shown["annotations"]["read_only"], listed["annotations"]["readOnlyHint"]);
        }
        for (tool, words) in
            shown[..8].iter().flat_map(|tool| [(tool, "Incoming"), (tool, "nothing of that name")])
        {
            let properties = tool["input_schema"]["properties"].as_object().unwrap();
            let is_words =
                |name: &&String| properties[*name]["type"] == "string" && tool["name"] != "list_files";
            let names = properties.keys().filter(is_words);
            done(client, text(&tool["name"]), names.map(|name| (name.clone(), words)).collect());
        }
    }
}
