//! `--target live` against `harness serve` in another process.

use serde_json::json;

use crate::support::{BOTH_JOBS, HR, PASSWORD, Server, User, W9, records, text};

#[test]
fn a_tidy_is_made_once_and_can_be_undone() {
    let server = Server::start(&[]);
    let (user, before) = (User::live(&server.url), server.state().files());
    assert_eq!(user.json(&["ask", BOTH_JOBS], 0)["writes"], 0);
    assert_eq!(user.json(&["ask", BOTH_JOBS, "--apply"], 0)["writes"], 10);
    assert_eq!(user.json(&["ask", BOTH_JOBS, "--apply"], 0)["writes"], 0);
    assert_eq!((server.state().rows("write_log").len(), server.state().noted_and_escalated()), (10, (5, 4)));

    assert_eq!(records(&user.json(&["undo", "last", "--preview"], 0), "move", "planned").len(), 5);
    assert_eq!(user.json(&["undo", "last", "--file", "timesheet_week33.xlsx"], 0)["writes"], 1);
    assert_eq!(user.json(&["undo", "last"], 0)["writes"], 4);
    assert_eq!(server.state().files(), before);
    assert_eq!(user.json(&["undo", "last"], 1)["error"]["code"], "nothing_to_undo");
    assert!(!user.stored().contains(PASSWORD) && !user.stored().contains("fake-token"));
}

#[test]
fn a_business_without_write_ids_may_tidy_all_of_incoming() {
    let server = Server::start(&[]);
    let user = User::live(&server.url).env("AS_ACME_PASSWORD", PASSWORD).flags(&["--business", "acme"]);
    user.save("state/config.toml", "[business.acme]\nemail = 'a@acme.example'\nwritable = true\n");
    assert_eq!(user.json(&["tidy", "--apply"], 0)["writes"], 19);
}

#[test]
fn undo_leaves_what_somebody_else_has_moved_since() {
    let server = Server::start(&[]);
    let (user, colleague) = (User::live(&server.url), User::live(&server.url));
    let run = text(&user.json(&["tidy", "--apply"], 0)["run"]).to_string();
    server.update(json!({"id": W9, "folder_id": HR}));
    assert_eq!(colleague.json(&["undo", "last"], 1)["error"]["code"], "nothing_to_undo");

    let undone = user.json(&["undo", &run], 0);
    assert_eq!(
        (&undone["writes"], &records(&undone, "skip_changed", "skipped")[0]["target_id"]),
        (&json!(4), &json!(W9))
    );
    assert_eq!(server.state().files()[&json!(W9).to_string()].0, HR);
}

#[test]
fn a_saved_plan_skips_what_changed_and_a_rename_is_not_escalated_again() {
    let server = Server::start(&[]);
    let user = User::live(&server.url);
    let plan = text(&user.json(&["tidy"], 0)["plan"]).to_string();
    server.update(json!({"id": W9, "description": "Hold this one."}));
    let applied = user.json(&["apply", &plan], 0);
    assert_eq!((&applied["writes"], records(&applied, "skip_changed", "skipped").len()), (&json!(9), 1));
    assert_eq!(user.json(&["apply", &plan], 0)["writes"], 0);

    server.update(
        json!({"id": records(&applied, "escalate", "escalated")[0]["target_id"], "filename": "renamed.bin"}),
    );
    assert_eq!(records(&user.json(&["tidy", "--apply"], 0), "already_escalated", "skipped").len(), 4);
}

#[test]
fn both_escalation_paths_work_and_neither_is_recorded() {
    let server = Server::start(&["--faults", "raise_only:92221acd-cdcc-4884-9093-572409e2d02f"]);
    let user = User::live(&server.url);
    assert_eq!(user.json(&["tidy", "--apply"], 0)["writes"], 5 + 4 + 4);
    assert_eq!(user.json(&["tidy", "--apply"], 0)["writes"], 0);
    assert_eq!(server.state().noted_and_escalated(), (5, 4));

    let server = Server::start(&["--faults", "raise_only"]);
    let report = User::live(&server.url).json(&["tidy", "--apply"], 0);
    assert_eq!((&report["writes"], records(&report, "cannot_escalate", "skipped").len()), (&json!(5), 4));
}

#[test]
fn a_move_that_is_overwritten_at_once_is_reported_as_failed() {
    let server = Server::start(&["--faults", &format!("clobber_after_write:{W9}:{HR}")]);
    let report = User::live(&server.url).json(&["tidy", "--apply"], 1);
    assert_eq!(records(&report, "move", "failed")[0]["details"]["write_sent"], true);
    assert_eq!(records(&report, "move", "applied").len(), 4);
}

#[test]
fn two_runs_at_once_write_each_thing_once() {
    let server = Server::start(&["--latency-ms", "5"]);
    let user = User::live(&server.url);
    let writes = std::thread::scope(|scope| {
        let runs =
            [(); 2].map(|()| scope.spawn(|| user.json(&["tidy", "--apply"], 0)["writes"].as_u64().unwrap()));
        runs.map(|run| run.join().unwrap())
    });
    assert_eq!((writes.iter().sum::<u64>(), server.state().noted_and_escalated()), (10, (5, 4)));
}

#[test]
fn each_gate_alone_stops_a_live_write_before_any_connection() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let base = || {
        User::new()
            .env("AGENTSWITCH_BASE_URL", &url)
            .env("AGENTSWITCH_TOKEN", "token-1")
            .flags(&["--target", "live"])
    };
    let from_file = base().flags(&["--live-apply"]);
    from_file.save(".env", "AS_ALLOW_WRITES=1\n");
    for (user, step) in [
        (base().env("AS_ALLOW_WRITES", "1"), "--live-apply"),
        (from_file, "AS_ALLOW_WRITES=1"),
        (base().env("AS_ALLOW_WRITES", "1").flags(&["--live-apply", "--business", "suryodaya"]), "writable"),
    ] {
        for command in
            [&["tidy", "--apply"][..], &["ask", "Tidy.", "--apply"], &["apply", "abcd"], &["undo", "last"]]
        {
            assert!(text(&user.json(command, 3)["error"]["hint"]).contains(step));
        }
    }
    assert!(listener.accept().is_err());
}
