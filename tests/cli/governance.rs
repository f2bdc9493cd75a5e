//! Every mode, tool and door, and the life of an approval.

use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::share::Share;
use crate::support::text;

const MODES: [&str; 5] = ["read-only", "prompt", "workspace-write", "allow", "danger-full-access"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Door {
    Cli,
    Model,
    Mcp,
}

const DOORS: [Door; 3] = [Door::Cli, Door::Model, Door::Mcp];

fn office() -> Share {
    let share = Share::new();
    share.file("filing.toml", "[[doc_type]]\nname = 'invoice'\npatterns = ['^INV-']\nfolder = 'Accounts'\n");
    share.file("Incoming/INV-1.txt", "one").file("Incoming/odd.bin", "odd").file("Sales/offer.bin", "offer");
    share.folder("Accounts");
    share
}

fn plan(share: &Share) -> Value {
    json!({"plan": share.user.json(&["tidy"], 0)["plan"]})
}

fn script(share: &Share, calls: &[(&str, &Value)]) -> String {
    let turns =
        calls.iter().map(|(name, arguments)| json!({"tool_calls": [{"name": name, "arguments": arguments}]}));
    share.user.save("turns.json", Value::from_iter(turns.chain([json!({"text": "Done."})])).to_string())
}

/// `ran`, or the reason code. Checks that the drive changed exactly when a write ran.
fn attempt(share: &Share, door: Door, flags: &[&str], tool: &str, arguments: &Value) -> String {
    let before = share.snapshot();
    let argument = |name: &str| text(&arguments[name]);
    let run = |command: &[&str]| {
        let ran = share.user.run(&[command, flags, &["--json"]].concat());
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        let expected = match report["error"]["code"].as_str() {
            None => 0,
            Some("approval_pending") => 5,
            Some(_) => 3,
        };
        assert_eq!(ran.code, expected, "{report}");
        report
    };
    let outcome = match (door, tool) {
        (Door::Cli, "apply_plan") => run(&["apply", argument("plan")]),
        (Door::Cli, "undo_run") => run(&["undo", argument("run")]),
        (Door::Cli, "move_file") => run(&["inbox", "resolve", argument("file"), "--to", argument("to")]),
        (Door::Cli, _) => run(&["duplicates"]),
        (Door::Model, _) => run(&["ask", "Help.", "--model-script", &script(share, &[(tool, arguments)])]),
        (Door::Mcp, _) => {
            Client::start(&share.user, flags, "assistant").call(tool, arguments.clone())["structuredContent"]
                .take()
        }
    };
    let not_offered = outcome["warnings"].to_string().contains("is not offered").then_some("not_offered");
    let verdict = outcome["error"]["code"].as_str().or(not_offered).unwrap_or("ran");
    assert_eq!(
        share.snapshot() != before,
        verdict == "ran" && tool != "find_duplicates",
        "{door:?} {tool}: {outcome}"
    );
    verdict.into()
}

fn mode(mode: &str) -> [&str; 2] {
    ["--permission-mode", mode]
}

fn pending(share: &Share) -> Vec<Value> {
    share.user.json(&["approvals", "list"], 0)["pending"].as_array().unwrap().clone()
}

#[test]
fn every_mode_tool_and_door() {
    let (denied, held, absent) = ("read_only_mode", "approval_pending", "not_offered");
    for door in DOORS {
        for tool in ["find_duplicates", "apply_plan", "undo_run", "move_file"] {
            let expected = match (door, tool) {
                (_, "find_duplicates") => ["ran"; 5],
                (Door::Model, _) => [absent, held, absent, "ran", "ran"],
                // At the command line a move is a person's own answer.
                (Door::Cli, "move_file") => [denied, "ran", "ran", "ran", "ran"],
                (Door::Mcp, "move_file") => [denied, held, "plan_gate", "ran", "ran"],
                _ => [denied, held, "ran", "ran", "ran"],
            };
            let found = MODES.map(|name| {
                let share = office();
                let arguments = match tool {
                    "apply_plan" => plan(&share),
                    "move_file" => json!({"file": "Incoming/odd.bin", "to": "Sales"}),
                    "undo_run" => {
                        assert_eq!(attempt(&share, door, &mode("allow"), "apply_plan", &plan(&share)), "ran");
                        json!({"run": "last"})
                    }
                    _ => json!({}),
                };
                attempt(&share, door, &mode(name), tool, &arguments)
            });
            assert_eq!(found, expected, "{door:?} {tool}");
        }
    }
}

#[test]
fn only_full_access_reaches_beyond_incoming_and_other_peoples_runs() {
    for door in [Door::Model, Door::Mcp] {
        let share = office();
        let run = json!({"run": share.user.json(&["tidy", "--apply"], 0)["run"]});
        let filed = json!({"file": "Sales/offer.bin", "to": "Accounts"});
        assert_eq!(attempt(&share, door, &mode("allow"), "undo_run", &run), "not_own_run");
        assert_eq!(attempt(&share, door, &mode("allow"), "move_file", &filed), "out_of_scope");
        let full = mode("danger-full-access");
        assert_eq!(attempt(&share, door, &full, "undo_run", &run), "ran");
        assert_eq!(attempt(&share, door, &full, "move_file", &filed), "ran");
        for to in ["../elsewhere", "Nowhere"] {
            assert_eq!(
                attempt(&share, door, &full, "move_file", &json!({"file": "odd.bin", "to": to})),
                "out_of_scope"
            );
        }
    }
}

#[test]
fn a_deny_preset_wins_in_every_mode_and_read_only_beats_a_grant() {
    let share = office();
    let plan = plan(&share);
    share.user.json(&["approvals", "grant", "*"], 0);
    assert_eq!(attempt(&share, Door::Cli, &mode("read-only"), "apply_plan", &plan), "read_only_mode");
    let denial = share.user.json(&["approvals", "deny", "*", "--path", "accounts"], 0);
    for (door, name) in
        DOORS.into_iter().flat_map(|door| ["prompt", "allow", "danger-full-access"].map(|name| (door, name)))
    {
        assert_eq!(attempt(&share, door, &mode(name), "apply_plan", &plan), "preset_denied");
    }
    assert_eq!(share.user.json(&["tidy", "--apply"], 3)["error"]["code"], "preset_denied");
    share.user.json(&["approvals", "revoke", text(&denial["preset"]["id"])], 0);
    assert_eq!(attempt(&share, Door::Mcp, &[], "apply_plan", &plan), "ran");
}

#[test]
fn a_grant_covers_only_its_paths_and_a_single_use_is_spent() {
    let share = office();
    share.file("Incoming/odd2.bin", "odder");
    share.user.json(
        &["approvals", "grant", "move_file", "--path", "Incoming/*", "--path", "Sales/*", "--scope", "once"],
        0,
    );
    let moved = |file, to| attempt(&share, Door::Mcp, &[], "move_file", &json!({"file": file, "to": to}));
    assert_eq!(
        [moved("odd.bin", "Accounts"), moved("odd.bin", "Sales"), moved("odd2.bin", "Sales")],
        ["approval_pending", "ran", "approval_pending"]
    );
}

#[test]
fn an_approval_fits_one_call_once() {
    let share = office();
    let (asked, other) =
        (json!({"file": "odd.bin", "to": "Sales"}), json!({"file": "odd.bin", "to": "Accounts"}));
    let call = |arguments| attempt(&share, Door::Mcp, &[], "move_file", arguments);
    assert_eq!([call(&asked), call(&asked)], ["approval_pending"; 2]);
    let [request] = &pending(&share)[..] else { panic!("the same call waits once") };
    assert_eq!((&request["tool"], &request["arguments"]), (&json!("move_file"), &asked));

    share.user.json(&["approvals", "approve", text(&request["id"])], 0);
    assert_eq!([call(&other), call(&asked)], ["approval_pending", "ran"]);
    share.user.json(&["undo", "last"], 0);
    assert_eq!(call(&asked), "approval_pending");
    share.user.json(&["approvals", "reject", text(&pending(&share)[0]["id"])], 0);
    assert_eq!(call(&other), "approval_rejected");
}

#[test]
fn of_racing_callers_one_gets_the_approval() {
    let share = office();
    let plan = plan(&share);
    let apply = ["apply", text(&plan["plan"]), "--permission-mode", "prompt"];
    let held = share.user.json(&apply, 5);
    share.user.json(&["approvals", "approve", text(&held["approval"]["id"])], 0);
    let mut codes = std::thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(|| share.user.run(&apply).code)).map(|run| run.join().unwrap())
    });
    codes.sort();
    assert_eq!(codes, [0, 5, 5, 5, 5, 5]);
}

#[test]
fn an_approval_expires_and_damaged_approvals_stop_every_call() {
    let share = office();
    let held = share.user.json(&["tidy", "--permission-mode", "prompt"], 5);
    share.user.json(&["approvals", "approve", text(&held["approval"]["id"])], 0);
    let path = share.user.path("state/approvals.json");
    let mut ledger: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    for (expiry, code) in [("2020-01-01T00:00:00Z", 5), ("soon", 1)] {
        ledger["requests"][0]["expires_at"] = expiry.into();
        std::fs::write(&path, ledger.to_string()).unwrap();
        assert_eq!(share.user.json(&["tidy", "--permission-mode", "prompt"], code)["writes"], 0);
    }
}

#[test]
fn the_digest_that_a_held_call_prints_approves_it_in_advance_and_check_agrees() {
    let share = office();
    let plan = plan(&share);
    let check = |flags: &[&str], code| {
        share.user.json(&[&["approvals", "check", "apply_plan", &plan.to_string()], flags].concat(), code)
    };
    let digest = share.user.json(&["apply", text(&plan["plan"]), "--permission-mode", "prompt"], 5)["approval"]["digest"].take();
    assert_eq!(check(&[], 5)["digest"], digest);
    assert_eq!(check(&mode("read-only"), 3)["reason"]["code"], "read_only_mode");

    let [right, wrong] = ["apply_plan", "undo_run"].map(|tool| format!("{tool}:{}", text(&digest)));
    assert_eq!(check(&["--approve-scoped", &right], 0)["decision"], "allow");
    assert_eq!(
        attempt(&share, Door::Mcp, &["--approve-scoped", &wrong], "apply_plan", &plan),
        "approval_pending"
    );
    let mut client = Client::start(&share.user, &["--approve-scoped", &right], "assistant");
    assert_eq!([(); 2].map(|()| client.call("apply_plan", plan.clone())["isError"] == true), [false, true]);
}

#[test]
fn a_paused_question_carries_on_from_the_call_that_waited() {
    let share = office();
    let moves = [("Incoming/odd.bin", "Sales"), ("Incoming/INV-1.txt", "Accounts")]
        .map(|(file, to)| json!({"file": file, "to": to}));
    let script = script(
        &share,
        &[("find_duplicates", &json!({})), ("move_file", &moves[0]), ("move_file", &moves[1])],
    );
    let first =
        share.user.json(&["ask", "Help.", "--model-script", &script, "--permission-mode", "prompt"], 5);
    assert_eq!((&first["status"], &first["writes"]), (&json!("pending_approval"), &json!(0)));

    // From another folder and with no flags: the approval holds all that the run needs.
    let elsewhere =
        crate::support::User::new().env("FILES_AGENT_HOME", share.user.path("state").to_str().unwrap());
    let resume = |held: &Value, code| {
        elsewhere.json(&["approvals", "approve", text(&held["approval"]["id"]), "--resume"], code)
    };
    let second = resume(&first, 5);
    assert_eq!((&second["writes"], &second["approval"]["arguments"]), (&json!(1), &moves[1]));
    let third = resume(&second, 0);
    assert_eq!(
        (&third["prose"], &third["cost"]["turns"], &third["cost"]["tool_calls"]),
        (&json!("Done."), &json!(4), &json!(3))
    );
    assert_eq!(share.paths(), ["Accounts/INV-1.txt", "Sales/odd.bin", "Sales/offer.bin", "filing.toml"]);
    resume(&first, 1);
}

#[test]
fn the_offline_model_and_tidy_are_held_and_resumed_too() {
    for command in [
        &["ask", "Tidy the incoming folder."][..],
        &["ask", "Tidy the incoming folder.", "--apply"],
        &["tidy"],
    ] {
        let share = office();
        let held = share.user.json(&[command, &mode("prompt")].concat(), 5);
        let resumed =
            share.user.json(&["approvals", "approve", text(&held["approval"]["id"]), "--resume"], 0);
        assert_eq!((&resumed["writes"], pending(&share).len()), (&json!(1), 0), "{command:?}");
    }
}

#[test]
fn the_cap_on_tool_calls_counts_refused_ones() {
    let share = office();
    let none = json!({});
    let script = script(&share, &[("no_such_tool", &none), ("list_files", &none), ("list_files", &none)]);
    let ask = |cap, code| {
        share.user.json(&["ask", "Help.", "--model-script", &script, "--max-tool-calls", cap], code)
    };
    assert_eq!(
        (ask("2", 2)["cost"]["tool_calls"].as_u64(), ask("3", 0)["cost"]["tool_calls"].as_u64()),
        (Some(2), Some(3))
    );
}

fn approve(share: &Share) {
    share.user.json(&["approvals", "approve", text(&pending(share)[0]["id"])], 0);
}

#[test]
fn an_approval_covers_only_the_file_that_was_shown() {
    let share = office();
    let call = || attempt(&share, Door::Mcp, &[], "move_file", &json!({"file": "odd.bin", "to": "Sales"}));
    assert_eq!(call(), "approval_pending");
    approve(&share);
    share.file("Incoming/odd.bin", "another document");
    assert_eq!(call(), "approval_pending");
    approve(&share);
    assert_eq!(call(), "ran");
}

#[test]
fn an_approved_undo_does_not_cover_what_a_server_moves_later() {
    let share = office();
    let mut client = Client::start(&share.user, &mode("allow"), "assistant");
    let first = client.call("move_file", json!({"file": "odd.bin", "to": "Sales"}));
    let (run, _) = text(&first["structuredContent"]["run"]).split_once('.').unwrap();
    let undo = || attempt(&share, Door::Cli, &mode("prompt"), "undo_run", &json!({"run": run}));
    assert_eq!(undo(), "approval_pending");
    approve(&share);
    client.call("move_file", json!({"file": "INV-1.txt", "to": "Accounts"}));
    assert_eq!(undo(), "approval_pending");
}

#[test]
fn a_grant_for_other_folders_does_not_cover_a_plan_of_questions() {
    let share = Share::new();
    share.file("Incoming/odd.bin", "odd").folder("Sales");
    for (glob, code) in [("Sales/**", 5), ("Incoming/*", 0)] {
        share.user.json(&["approvals", "grant", "apply_plan", "--path", glob], 0);
        share.user.json(&["tidy", "--permission-mode", "prompt"], code);
    }
}

#[test]
fn a_preview_that_is_cut_says_where_the_rest_is() {
    for (more, cut) in [(0, false), (60, true)] {
        let share = office();
        (0..more)
            .for_each(|number| _ = share.file(format!("Incoming/INV-9{number}.txt"), number.to_string()));
        let held = share.user.json(&["tidy", "--permission-mode", "prompt"], 5);
        let command = format!("plans show {}", text(&held["plan"]));
        assert_eq!(text(&pending(&share)[0]["preview"]).contains(&command), cut);
    }
}

#[test]
fn resuming_refunds_no_advance_approval() {
    let share = office();
    let (moved, last) = (json!({"file": "odd.bin", "to": "Sales"}), json!({"run": "last"}));
    let digest =
        share.user.json(&["approvals", "check", "move_file", &moved.to_string()], 5)["digest"].take();
    let script = script(&share, &[("move_file", &moved), ("undo_run", &last), ("move_file", &moved)]);
    let scoped = format!("move_file:{}", text(&digest));
    let ask = ["ask", "Help.", "--model-script", &script, "--approve-scoped", &scoped];
    let held = share.user.json(&[&ask[..], &mode("prompt")].concat(), 5);
    assert_eq!(held["approval"]["tool"], "undo_run");
    let again = share.user.json(&["approvals", "approve", text(&held["approval"]["id"]), "--resume"], 5);
    assert_eq!(again["approval"]["tool"], "move_file");
}

#[test]
fn secrets_typed_into_a_question_are_not_stored() {
    let share = office();
    let secrets =
        ["password=", "API_KEY = 'two ", "sk-ant-", "eyJhbGciOiJub25lIn0.e30.", "ghp_", "github_pat_"]
            .map(|start| format!("{start}Canary0123456789abcdefgh'"))
            .join(" ");
    let kept =
        "sk-1040-bracket-assembly-rev-b.pdf from jo@acme.example for ASIAPACIFICSALES2024, max_tokens=5";
    let script = script(&share, &[("move_file", &json!({"file": "odd.bin", "to": "Sales"}))]);
    let question = format!("{secrets} AKIA{} {kept}", "CANARY0123456789");
    let held =
        share.user.json(&["ask", &question, "--model-script", &script, "--permission-mode", "prompt"], 5);
    for path in [text(&held["trace"]).into(), share.user.path("state/approvals.json")] {
        let stored = std::fs::read_to_string(path).unwrap();
        assert!(stored.contains(kept) && !stored.to_lowercase().contains("canary"), "{stored}");
    }
}
