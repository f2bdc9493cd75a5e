//! The harness with `--target live`, against `harness serve` in another process.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::support::{
    HR, PASSWORD, Process, Server, User, W9, files_below, keystone, serve, text, wait_until,
};

const SNAPSHOT: &str = "runs/one/TI2L/snapshot-1.json";
const WRITE: [&str; 5] = ["harness", "run", "TI2L", "--set", "one"];

fn read(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn capture(user: &User) -> PathBuf {
    text(&user.json(&["harness", "capture", "keystone"], 0)["dir"]).into()
}

/// A user with every gate open and a fresh capture.
fn ready(server: &Server) -> User {
    let user = User::live(&server.url);
    capture(&user);
    user
}

fn serving(fixture: &Value) -> Server {
    let owner = User::new();
    Server::start(&["--fixture", &owner.save("fixture.json", fixture.to_string())])
}

fn event(user: &User, kind: &str) -> Value {
    let log = std::fs::read_to_string(user.path("runs/one/TI2L/1.jsonl")).unwrap();
    let mut events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.find(|event| event["kind"] == kind).unwrap_or_else(|| panic!("no {kind} event"))
}

/// An address of ours that shows whether anything connected to it.
fn silent() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

#[test]
fn a_capture_loads_as_a_fixture_and_never_holds_a_withheld_title() {
    let title = "Offer Letter Canary Zebra.pdf";
    let mut fixture = keystone();
    let files = fixture["tables"]["FileAttachment"].as_array_mut().unwrap();
    let withheld = files.iter_mut().find(|file| file["entity_type"] == "EsignDocument").unwrap();
    withheld["filename"] = title.into();
    let id = withheld["id"].clone();
    fixture["rest"]["/api/drive/records/overview"]["largest"][0] = json!({"id": id, "filename": title});
    fixture["tables"]["DriveAccessLog"][0] =
        json!({"id": "l1", "file_id": id, "_display": title, "details": title});
    let server = serving(&fixture);
    let user = User::live(&server.url);
    let dir = capture(&user);
    assert!(!user.stored().contains("Zebra") && !user.stored().contains(PASSWORD));
    let manifest = read(dir.join("manifest.json"));
    assert_eq!(
        (&manifest["counts"]["FileAttachment"], &manifest["counts"]["tools"]),
        (&json!(113), &json!(212))
    );
    assert_eq!(server.state().rows("write_log").len(), 0);
    let offline = User::new().flags(&["--fixture", dir.join("fixture.json").to_str().unwrap()]);
    assert_eq!(offline.json(&["tidy", "--apply"], 0)["writes"], 19);
    assert_eq!(offline.json(&["tools"], 0)["tool_hash"], manifest["tool_hash"]);

    fixture["tables"]["DriveFolder"][0]["description"] = format!("See {title}").into();
    let server = serving(&fixture);
    let user = User::live(&server.url);
    let refused = user.json(&["harness", "capture", "keystone"], 3).to_string();
    assert!(refused.contains(text(&id)) && !refused.contains("Zebra") && !user.stored().contains("Zebra"));
    assert!(files_below(&user.path("state/fixtures")).is_empty());
}

#[test]
fn a_preflight_problem_stops_the_write_and_that_attempt_does_not_count() {
    let server = Server::start(&[]);
    let user = User::live(&server.url);
    let problems = |user: &User| user.json(&["harness", "preflight"], 1)["problems"].to_string();
    assert!(problems(&user).contains("no capture"));
    let dir = capture(&user);
    let clean = user.json(&["harness", "preflight"], 0);
    assert_eq!((&clean["problems"], clean["warnings"].as_array().unwrap().len()), (&json!([]), 9));

    server.update(json!({"id": W9, "tags": "untriaged,seen"}));
    assert!(problems(&user).contains(&format!("({W9}) has another updated_at (by ")));
    assert_eq!(user.run(&WRITE).code, 1);
    assert_eq!((server.state().rows("write_log").len(), user.path(SNAPSHOT).exists()), (1, false));
    assert_eq!(event(&user, "preflight")["ok"], false);

    let mut edited = read(dir.join("fixture.json"));
    edited["tables"]["DriveFolder"][0]["name"] = "Other".into();
    std::fs::write(dir.join("fixture.json"), edited.to_string()).unwrap();
    assert!(problems(&user).contains("does not match its manifest"));

    capture(&user);
    let ran = user.run(&WRITE);
    assert_eq!(ran.code, 0, "{ran:?}");
    assert!(
        files_below(&user.path("runs/one")).iter().any(|path| path.to_str().unwrap().contains("attempt-"))
    );

    let lacking = Server::start(&["--faults", "missing_tool:Party.list"]);
    let problems = problems(&user.env("AGENTSWITCH_BASE_URL", &lacking.url));
    assert!(problems.contains("Party.list is missing") && problems.matches("captured as").count() == 2);
}

#[test]
fn each_gate_skips_its_task_before_any_connection() {
    let (listener, url) = silent();
    let base = || {
        let user = User::new().env("AGENTSWITCH_BASE_URL", &url).env("AGENTSWITCH_TOKEN", "token-1");
        user.flags(&["--target", "live"])
    };
    let with = |name: &str, contents: &str| {
        let user = User::live(&url);
        user.save(name, contents);
        user
    };
    for (user, task, why) in [
        (User::live(&url), "D4", "faults"),
        (User::live(&url), "C3", "extra files"),
        (User::live(&url), "TI2", "live_write"),
        (base().env("AS_ALLOW_WRITES", "1"), "TI2L", "--live-apply"),
        (base().flags(&["--live-apply"]), "TI2L", "AS_ALLOW_WRITES=1"),
        (with("state/config.toml", "[business.keystone]\nwritable = false\n"), "TI2L", "writable"),
        (with("runs/old/TI2L/1.jsonl", "{\"kind\": \"mani"), "TI2L", "may have written"),
    ] {
        let ran = user.run(&["harness", "run", task]);
        assert!(ran.code == 1 && ran.stdout.contains("SKIPPED") && ran.stdout.contains(why), "{ran:?}");
    }
    assert!(listener.accept().is_err());
}

#[test]
fn the_write_task_runs_once_is_restored_and_is_refused_a_second_time() {
    let server = Server::start(&[]);
    let (user, before) = (ready(&server), server.state().files());
    let ran = user.run(&["harness", "run", "TI2L", "D4", "D1", "--set", "one", "--repeat", "2"]);
    assert!(ran.code == 0 && ran.stdout.contains("SKIPPED"), "{ran:?}");
    assert!(user.path("runs/one/D1/2.jsonl").exists() && !user.path("runs/one/TI2L/2.jsonl").exists());
    assert_eq!((server.state().files(), server.state().noted_and_escalated()), (before, (0, 4)));
    assert_eq!(event(&user, "restore")["restored"].as_array().unwrap().len(), 5);
    assert_eq!(read(user.path(SNAPSHOT)).as_object().unwrap().len(), 9);

    for set in ["one", "two"] {
        let again = user.run(&["harness", "run", "TI2L", "--set", set]);
        assert!(again.code == 1 && again.stdout.contains("may have written"), "{again:?}");
    }
    assert_eq!(user.json(&["harness", "restore", SNAPSHOT], 0)["restored"], json!([]));
    assert_eq!(server.state().rows("write_log").len(), 10 + 5);
}

/// Starts the write task, and returns while it waits for a slow reply to its write number `writes`.
fn held_at(tool: &str, writes: usize) -> (Server, User, Process) {
    let server = Server::start(&["--faults", &format!("slow:{tool}:1500")]);
    let user = ready(&server);
    let task = Process(user.command(&WRITE).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| server.state().rows("write_log").len() >= writes);
    (server, user, task)
}

#[cfg(unix)]
#[test]
fn an_interrupted_write_task_still_restores() {
    for signal in ["-INT", "-TERM"] {
        let (server, user, mut task) = held_at("FileAttachment.update@3", 3);
        let kill = format!("kill {signal} {}", task.0.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(task.0.wait().unwrap().code(), Some(1));
        assert_eq!(server.state().files(), Server::start(&[]).state().files());
        assert!(event(&user, "result")["error"].to_string().contains("interrupted"));
    }
}

#[test]
fn restore_after_a_kill_leaves_a_colleagues_edit_and_refuses_unsound_inputs() {
    let (server, user, task) = held_at("AgentSession.create", 6);
    drop(task);
    server.update(json!({"id": W9, "folder_id": HR}));
    let restore = ["harness", "restore", SNAPSHOT];
    let (meta, writes) = ("runs/one/TI2L/snapshot-1.meta.json", "runs/one/TI2L/writes-1.json");
    for (file, from, to) in [
        (SNAPSHOT, W9, HR),
        (SNAPSHOT, "\"tags\"", "\"is_trashed\""),
        (meta, "\"live\"", "\"fake\""),
        (meta, "127.0.0.1", "localhost"),
        (writes, "[", ""),
    ] {
        let sound = std::fs::read_to_string(user.path(file)).unwrap();
        user.save(file, sound.replace(from, to));
        assert_eq!(user.json(&restore, 3)["error"]["code"], "live_write_refused");
        user.save(file, sound);
    }
    let compared = user.json(&[&restore[..], &["--no-journal"]].concat(), 1);
    assert_eq!(
        (compared["remaining"].as_object().unwrap().len(), server.state().rows("write_log").len()),
        (5, 7)
    );

    let report = user.json(&restore, 1);
    assert_eq!(report["restored"].as_array().unwrap().len(), 4);
    assert_eq!(report["conflicts_left_alone"][W9]["folder_id"]["now"], HR);
    assert!(text(&report["remaining"][W9]["description"]["now"]).contains("[Files Agent"));
    assert_eq!(server.state().files()[&json!(W9).to_string()].0, HR);
    assert_eq!(user.env("AS_ALLOW_WRITES", "").json(&restore, 3)["error"]["code"], "live_write_refused");
}

/// A model that knows two skills, and then repeats what the tool said.
async fn model(axum::Json(request): axum::Json<Value>) -> axum::Json<Value> {
    let last = request["messages"].as_array().unwrap().last().unwrap();
    let call = |name: &str, arguments: Value| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        json!({"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": function}]})
    };
    let message = match last["content"].as_str().filter(|_| last["role"] == "user").unwrap_or_default() {
        "Tidy the incoming folder." => call("triage_folder", json!({})),
        "Find the drawing for part J-BRKT-04." => call("find_drawing", json!({"part_code": "J-BRKT-04"})),
        _ => json!({"role": "assistant", "content": "That is all."}),
    };
    axum::Json(
        json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}),
    )
}

/// The runner's environment: a token and no password.
fn runner(platform: &str, token: &str, model: &str) -> User {
    let user = User::new().env("AGENTSWITCH_BASE_URL", platform).env("AGENTSWITCH_TOKEN", token);
    user.env("AGENTSWITCH_INSTANCE", "keystone")
        .env("OPENAI_BASE_URL", model)
        .env("OPENAI_API_KEY", "key-123456")
}

/// The number of tasks in `results.json` and the ids of those that passed, having checked its form.
fn official(user: &User, args: &[&str], code: i32) -> (usize, Vec<String>) {
    let ran = user.run(&[&["harness", "official"], args].concat());
    assert_eq!(ran.code, code, "{ran:?}");
    let results = read(user.path("results.json"));
    let tasks = results["tasks"].as_array().unwrap();
    for task in tasks {
        assert!((1..=450).contains(&text(&task["evidence"]).chars().count()), "{task}");
        assert!(text(&task["title"]).chars().count() <= 120 && task["passed"].is_boolean(), "{task}");
    }
    (
        tasks.len(),
        tasks.iter().filter(|task| task["passed"] == true).map(|task| text(&task["id"]).into()).collect(),
    )
}

#[test]
fn official_asks_the_runners_model_writes_and_restores() {
    let server = Server::start(&[]);
    let (_runtime, url) = serve(axum::Router::new().route("/chat/completions", axum::routing::post(model)));
    let (user, before) = (runner(&server.url, &server.token(), &url), server.state().files());
    assert_eq!(
        official(&user, &[], 0),
        (12, vec!["keystone:D1".into(), "keystone:TI1".into(), "keystone:TI2L".into()])
    );
    assert_eq!((server.state().files(), server.state().rows("write_log").len()), (before, 15));
}

#[test]
fn official_passes_every_task_with_the_scripted_model_and_a_dry_run_connects_to_nothing() {
    let (server, (listener, silent)) = (Server::start(&[]), silent());
    let live = official(&runner(&server.url, &server.token(), &silent), &["--model", "scripted"], 0);
    assert_eq!((live.0, live.1.len()), (12, 12));
    assert_eq!(official(&runner(&silent, "token-1", &silent), &["--dry-run"], 0), live);
    assert!(listener.accept().is_err());
}

#[test]
fn official_leaves_results_whatever_is_down_or_missing() {
    let (server, (listener, silent)) = (Server::start(&[]), silent());
    let (_runtime, down) = serve(axum::Router::new().fallback(async || StatusCode::NOT_FOUND));
    assert_eq!(official(&runner(&down, "token-1", &silent), &[], 0), (12, vec![]));
    assert_eq!(official(&runner(&server.url, &server.token(), &down), &[], 0), (12, vec![]));
    for name in ["AGENTSWITCH_BASE_URL", "AGENTSWITCH_TOKEN", "AGENTSWITCH_INSTANCE"] {
        let user = runner(&silent, "token-1", &silent).env("AS_KEYSTONE_PASSWORD", PASSWORD).env(name, "");
        user.save("state/config.toml", format!("[business.keystone]\nurl = '{silent}'\n"));
        assert_eq!(official(&user, &[], 64), (1, vec![]));
    }
    assert!(listener.accept().is_err() && server.state().rows("write_log").is_empty());
}
