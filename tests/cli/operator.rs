//! `doctor`, `selftest`, `status`, `daily`, `preflight`, `cockpit`, `completions` and `man`.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::share::Share;
use crate::support::{PASSWORD, Server, User, files_below, serve, text};

const LOOKS: [&str; 5] = ["doctor", "status", "daily", "preflight", "cockpit"];
const RULES: &str = "[[doc_type]]\nname = 'invoice'\npatterns = ['^INV-']\nfolder = 'Accounts'\n";

/// A tidy moves two files and asks about one.
fn office() -> Share {
    let share = Share::new();
    share.file("filing.toml", RULES).folder("Accounts").file("Incoming/mystery.bin", [0, 1, 2]);
    share.file("Incoming/INV-1.txt", "one").file("Incoming/Scans/INV-2.txt", "two");
    share
}

/// The checks at this level, having made sure that each has a fix.
#[track_caller]
fn at<'a>(report: &'a Value, level: &str) -> Vec<&'a str> {
    let found = report["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] == level);
    let found =
        found.inspect(|finding| assert!(level == "ok" || text(&finding["fix"]).len() > 10, "{finding}"));
    found.map(|finding| text(&finding["check"])).collect()
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    let mut values: Vec<_> = list.as_array().unwrap().iter().map(|row| text(&row[key])).collect();
    values.sort();
    values
}

fn journal(user: &User) -> PathBuf {
    files_below(&user.path("state/journals"))[0].with_extension("jsonl")
}

#[test]
fn looking_changes_nothing_in_any_mode_and_is_no_run() {
    let share = office();
    let run = share.user.json(&["tidy"], 0)["run"].clone();
    let dates =
        || ["", "Incoming", "Accounts"].map(|it| share.root.join(it).metadata().unwrap().modified().unwrap());
    let before = (share.snapshot(), dates());
    for command in LOOKS {
        for mode in ["workspace-write", "danger-full-access"] {
            assert_eq!(share.user.json(&[command, "--permission-mode", mode], 0)["ok"], true);
        }
        assert_eq!(share.user.run(&[command]).code, 0);
    }
    assert_eq!((share.snapshot(), dates()), before);

    for args in
        [&["inbox", "list"][..], &["whoami"], &["tools"], &["smoke"], &["approvals", "check", "list_files"]]
    {
        share.user.json(args, 0);
    }
    assert_eq!(share.user.json(&["status"], 0)["last_run"]["run"], run);
    assert_eq!(column(&share.user.json(&["cockpit"], 0)["recent_runs"], "run"), [text(&run)]);
}

#[test]
fn a_fresh_machine_is_healthy_and_unused_models_need_no_key() {
    let user = User::new().env("OPENAI_BASE_URL", "not a url");
    for command in LOOKS {
        assert_eq!(user.json(&[command], 0)["ok"], true);
    }
    assert_eq!(at(&user.json(&["doctor"], 0), "note"), [""; 0]);
    assert_eq!(at(&user.json(&["doctor", "--model", "anthropic"], 1), "problem"), ["model"]);
    assert_eq!(at(&user.json(&["doctor", "--model", "openai"], 1), "problem"), ["model"]);
    assert_eq!(user.json(&["status"], 0)["sample"], true);
    assert_eq!(at(&office().user.json(&["doctor"], 0), "note"), ["ocr"]);
}

#[test]
fn doctor_names_each_fault_and_still_checks_the_rest() {
    for (file, bytes, check) in [
        ("state/config.toml", "root = ", "config"),
        (".env", "hunter2", "config"),
        (".env", "OTEL_EXPORTER_OTLP_ENDPOINT=nowhere", "collector"),
        (".env", "AS_MAX_TURNS=many", "settings"),
        ("state", "a file", "state"),
        ("state/seals/audit.key", "short", "key"),
        ("state/runs/old.jsonl", "{}", "key"),
        ("state/approvals.json", "{", "approvals"),
        ("drive/filing.toml", "colour = 1", "filing.toml"),
        ("drive/filing.toml", "incoming = 'Scans'", "incoming"),
        ("drive/filing.toml", "[drawings]\nparts = 'parts.csv'", "parts"),
    ] {
        let share = office();
        share.user.save(file, bytes);
        let report = share.user.json(&["doctor"], 1);
        assert!(report["ok"] == false && at(&report, "problem").contains(&check), "{file}: {report}");
        assert!(
            at(&report, "ok").contains(&"drive") || ["filing.toml", "settings"].contains(&check),
            "{report}"
        );
        assert!(!report.to_string().contains("hunter2"));
    }
    assert_eq!(at(&User::new().json(&["doctor", "--root", "gone"], 1), "problem"), ["drive"]);
}

#[cfg(unix)]
#[test]
fn folders_that_are_shut_to_this_account_are_problems() {
    use std::os::unix::fs::PermissionsExt;
    let share = office();
    let chmod =
        |name, mode| fs::set_permissions(share.root.join(name), fs::Permissions::from_mode(mode)).unwrap();
    share.folder("Private");
    chmod("Private", 0o000);
    chmod("Incoming", 0o555);
    // Permissions do not bind the superuser.
    let bound = fs::read_dir(share.root.join("Private")).is_err();
    for command in ["doctor", "preflight"] {
        let report = share.user.json(&[command], bound.into());
        assert_eq!(at(&report, "problem"), if bound { &["folders", "incoming"][..] } else { &[] });
    }
    chmod("Private", 0o755);
    chmod("Incoming", 0o755);
}

#[test]
fn selftest_passes_whatever_the_user_has_set_and_leaves_nothing() {
    let share = office();
    let temp = share.user.path("temp");
    let user = share.user.env("AS_MAX_TURNS", "many").env("TMPDIR", temp.to_str().unwrap());
    user.save(".env", "broken");
    if cfg!(unix) {
        assert_eq!(user.json(&["selftest"], 1)["ok"], false);
    }
    fs::create_dir(&temp).unwrap();
    assert_eq!(at(&user.json(&["selftest"], 0), "ok").len(), 10);
    assert!(fs::read_dir(temp).unwrap().next().is_none() && !user.path("state").exists());
}

#[test]
fn status_daily_and_cockpit_follow_a_day() {
    let share = office();
    let user = &share.user;
    let counts = || {
        let status = user.json(&["status"], 0);
        json!([status["state"], status["waiting"], status["open_questions"], status["pending_approvals"]])
    };
    assert_eq!(counts(), json!(["idle", 3, 0, 0]));
    let held = user.json(&["tidy", "--permission-mode", "prompt"], 5);
    assert_eq!(counts(), json!(["idle", 3, 0, 1]));
    let id = text(&held["approval"]["id"]);
    assert_eq!(column(&user.json(&["cockpit"], 0)["pending_approvals"], "id"), [id]);

    let run = user.json(&["approvals", "approve", id, "--resume"], 0)["run"].clone();
    assert_eq!(counts(), json!(["idle", 1, 1, 0]));
    assert_eq!(column(&user.json(&["cockpit"], 0)["open_questions"], "file"), ["Incoming/mystery.bin"]);
    user.json(&["undo", "last", "--file", "INV-2.txt"], 0);

    let daily = user.json(&["daily"], 0);
    let filed = daily["filed"].as_array().unwrap().iter();
    let filed =
        filed.map(|it| json!([it["name"], it["from"], it["to"], it["caller"], it["undone"], it["run"]]));
    assert_eq!(
        Vec::from_iter(filed),
        [
            json!(["INV-2.txt", "Incoming/Scans", "Accounts", "person", true, run]),
            json!(["INV-1.txt", "Incoming", "Accounts", "person", false, run]),
        ]
    );
    assert_eq!(column(&daily["waiting"], "name"), ["INV-2.txt", "mystery.bin"]);
    assert!(column(&daily["arrived"], "name").contains(&"mystery.bin"), "its old date is not its arrival");
    assert!(user.run(&["daily", "--since", "7d"]).stdout.contains("Accounts (undone)"));
    let later = user.json(&["daily", "--since", "2999-01-01"], 0);
    assert_eq!(
        [&later["arrived"], &later["filed"], &later["waiting"]],
        [&json!([]), &json!([]), &daily["waiting"]]
    );
    assert_eq!(user.json(&["daily", "--since", "soon"], 64)["error"]["code"], "usage");

    fs::rename(&share.root, user.path("away")).unwrap();
    let cockpit = user.json(&["cockpit"], 1);
    assert_eq!(column(&cockpit["recent_runs"], "command"), ["apply", "tidy", "undo"]);
}

#[test]
fn preflight_goes_by_the_drive_and_the_policy_and_not_by_wording() {
    let share = office();
    let user = &share.user;
    let blockers = |args: &[&str]| at(&user.json(&[&["preflight"], args].concat(), 1), "problem").join(" ");
    let plan = user.json(&["preflight"], 0)["plan"].clone();
    assert_eq!(plan, json!({"id": user.json(&["tidy"], 0)["plan"], "moves": 2, "questions": 1}));
    assert_eq!(blockers(&["--permission-mode", "read-only"]), "mode");
    assert_eq!(blockers(&["--permission-mode", "prompt"]), "policy");
    assert_eq!(user.json(&["status"], 0)["pending_approvals"], 0);

    user.json(&["approvals", "deny", "apply_plan", "--path", "Payroll/**"], 0);
    user.json(&["preflight"], 0);
    let preset = user.json(&["approvals", "deny", "apply_plan", "--path", "Accounts/**"], 0);
    assert_eq!(blockers(&[]), "policy");
    user.json(&["approvals", "revoke", text(&preset["preset"]["id"])], 0);

    user.json(&["approvals", "grant", "apply_plan", "--scope", "once"], 0);
    user.json(&["preflight", "--permission-mode", "prompt"], 0);
    assert_eq!(user.json(&["tidy", "--permission-mode", "prompt"], 0)["writes"], 2);

    let lock = fs::File::open(journal(user).with_extension("lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(blockers(&[]), "journal");
    assert_eq!(user.json(&["status"], 0)["state"], "running");
    drop(lock);
    user.json(&["preflight"], 0);
}

#[test]
fn a_write_without_an_outcome_is_reported_until_a_run_settles_it() {
    let user = office().user;
    user.json(&["tidy", "--apply"], 0);
    let lines = fs::read_to_string(journal(&user)).unwrap();
    let kept: String = lines.split_inclusive('\n').filter(|line| !line.contains("\"outcome\"")).collect();
    fs::write(journal(&user), kept).unwrap();
    assert_eq!(at(&user.json(&["doctor"], 1), "problem"), ["journal"]);
    assert_eq!(at(&user.json(&["preflight"], 0), "note"), ["journal"]);
    assert!(user.run(&["status"]).stdout.contains("2 writes whose outcome is unknown"));
    user.json(&["tidy", "--apply"], 0);
    user.json(&["doctor"], 0);
}

#[test]
fn a_live_drive_is_only_read_and_shut_gates_are_blockers() {
    let server = Server::start(&[]);
    let login = |password| {
        User::new()
            .env("AGENTSWITCH_BASE_URL", &server.url)
            .env("AS_KEYSTONE_PASSWORD", password)
            .flags(&["--target", "live"])
    };
    let shut = login(PASSWORD).json(&["preflight"], 1);
    assert_eq!((at(&shut, "problem"), &shut["plan"]["moves"]), (vec!["gates"], &json!(5)));
    assert_eq!(at(&login("wrong password").json(&["doctor"], 1), "problem"), ["login"]);

    let user = User::live(&server.url);
    for command in LOOKS {
        assert!(!user.json(&[command], 0).to_string().contains(PASSWORD));
    }
    assert!(server.state().rows("write_log").is_empty());
    user.json(&["tidy", "--apply"], 0);
    assert_eq!(user.json(&["status"], 0)["open_questions"], 4);
    assert_eq!(user.json(&["daily"], 0)["filed"].as_array().unwrap().len(), 5);

    user.save("state/config.toml", "broken");
    let report = user.json(&["doctor"], 1);
    assert!(at(&report, "note") == ["login"] && !at(&report, "ok").contains(&"login"), "{report}");
}

#[test]
fn spend_counts_a_resumed_run_once_and_looking_calls_no_model() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    static ASKED: AtomicUsize = AtomicUsize::new(0);
    let reply = async || {
        let function =
            json!({"name": "move_file", "arguments": r#"{"file": "mystery.bin", "to": "Accounts"}"#});
        let message = match ASKED.fetch_add(1, SeqCst) {
            0 => {
                json!({"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]})
            }
            _ => json!({"role": "assistant", "content": "Done."}),
        };
        let usage = json!({"prompt_tokens": 1000, "completion_tokens": 0});
        axum::Json(json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}))
    };
    let (_runtime, url) = serve(axum::Router::new().fallback(reply));
    let user = office()
        .user
        .env("OPENAI_BASE_URL", &url)
        .env("AS_PRICE_IN_PER_MTOK", "3")
        .flags(&["--model", "openai"]);
    let held = user.json(&["ask", "Put mystery.bin in Accounts.", "--permission-mode", "prompt"], 5);
    let usd =
        user.json(&["approvals", "approve", text(&held["approval"]["id"]), "--resume"], 0)["cost"]["usd"]
            .clone();
    assert!(usd.as_f64() > held["cost"]["usd"].as_f64());

    let spend = user.json(&["cockpit"], 0)["spend"]["last_30_days_usd"].as_f64().unwrap();
    assert!((spend - usd.as_f64().unwrap()).abs() < 1e-9, "{spend} is not {usd}");
    LOOKS.iter().for_each(|command| _ = user.json(&[command], 0));
    assert_eq!(ASKED.load(SeqCst), 2);
}

#[test]
fn options_go_anywhere_a_closed_pipe_is_quiet_and_paused_is_not_failed() {
    let (share, user) = (office(), User::new());
    let root = share.root.to_str().unwrap();
    assert_eq!(user.json(&["--root", root, "status"], 0), user.json(&["status", "--root", root], 0));
    assert_eq!(
        user.json(&["--root", root, "runs", "list"], 0),
        user.json(&["runs", "list", "--root", root], 0)
    );
    for args in
        [&["doctor"][..], &["status"], &["daily"], &["cockpit", "--json"], &["man"], &["completions", "zsh"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = user.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{args:?}");
    }
    assert_eq!(share.user.json(&["tidy", "--permission-mode", "prompt"], 5)["status"], "pending_approval");
    assert_eq!(share.user.json(&["apply", "0000"], 1)["ok"], false);
}

#[test]
fn completions_and_the_man_page_reach_nested_commands() {
    let user = User::new();
    user.save("state/config.toml", "broken");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(user.run(&["completions", shell]).stdout.contains("superseded-to"), "{shell}");
    }
    let page = user.run(&["man"]).stdout;
    for part in
        [".TH files-agent 1", ".SS \"files-agent inbox resolve\"", r"\-\-since", r"\-\-permission\-mode"]
    {
        assert!(page.contains(part), "{part}");
    }
    assert_eq!(text(&user.json(&["man"], 0)["text"]).trim_end(), page.trim_end());
}
