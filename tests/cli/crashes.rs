//! Lost replies, late writes and `kill -9`: nothing is done twice, and undo still puts everything back.

use std::process::Stdio;

use crate::support::{Process, Server, User, records, wait_until};

/// The writes of a tidy under Keystone's `write_ids`, in order, as faults name them.
fn writes() -> Vec<String> {
    let tools = [("FileAttachment.update", 5), ("AgentSession.create", 1), ("AgentEscalation.create", 4)];
    tools.into_iter().flat_map(|(tool, times)| (1..=times).map(move |nth| format!("{tool}@{nth}"))).collect()
}

fn kill_after_write(user: &User, server: &Server, command: &[&str], writes: usize) {
    let _killed = Process(user.command(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| server.state().rows("write_log").len() >= writes);
}

/// No test here makes more than three runs that move files. Gives the number of writes.
fn undo_everything(user: &User) -> u64 {
    let undo = || serde_json::from_str::<serde_json::Value>(&user.run(&["undo", "last", "--json"]).stdout);
    (0..3).map(|_| undo().unwrap()["writes"].as_u64().unwrap()).sum()
}

#[test]
fn a_lost_reply_is_settled_by_reading() {
    for write in writes() {
        let server = Server::start(&["--faults", &format!("lost_reply:{write}")]);
        let user = User::live(&server.url);
        assert_eq!(user.json(&["tidy", "--apply"], 0)["writes"], 10, "{write}");
        assert_eq!(
            (server.state().rows("write_log").len(), server.state().noted_and_escalated()),
            (10, (5, 4)),
            "{write}"
        );
    }
}

#[test]
fn kill_9_at_any_write_then_a_rerun_does_each_thing_once() {
    for (before, write) in writes().into_iter().enumerate() {
        let server = Server::start(&["--faults", &format!("hang:{write}")]);
        let (user, start) = (User::live(&server.url), server.state().files());
        kill_after_write(&user, &server, &["tidy", "--apply"], before + 1);
        user.json(&["tidy", "--apply"], 0);
        assert_eq!(server.state().noted_and_escalated(), (5, 4), "{write}");
        undo_everything(&user);
        assert_eq!(server.state().files(), start, "{write}");
    }
}

#[test]
fn an_undo_that_is_killed_is_finished_by_the_next() {
    let server = Server::start(&["--faults", "hang:FileAttachment.update@7"]);
    let (user, start) = (User::live(&server.url), server.state().files());
    user.json(&["tidy", "--apply"], 0);
    kill_after_write(&user, &server, &["undo", "last"], 12);
    assert_eq!(user.json(&["undo", "last"], 0)["writes"], 3);
    assert_eq!(server.state().files(), start);
}

#[test]
fn an_escalation_that_may_land_late_is_neither_resent_nor_planned_until_its_hold_ends() {
    let server = Server::start(&["--faults", "late_write:AgentEscalation.create@2:3600000"]);
    let user = User::live(&server.url);
    let first = user.json(&["tidy", "--apply"], 1);
    assert_eq!(
        records(&first, "escalation_not_confirmed", "failed")[0]["details"]["write_sent"],
        "uncertain"
    );
    assert_eq!(user.json(&["tidy", "--apply"], 0)["writes"], 0);
    assert_eq!(user.json(&["apply", first["plan"].as_str().unwrap()], 0)["writes"], 0);
    assert_eq!(records(&user.json(&["tidy"], 0), "escalate", "skipped").len(), 1);
    assert_eq!(server.state().noted_and_escalated(), (5, 3));

    user.env("FILES_AGENT_UNCERTAIN_HOLD", "0").json(&["tidy", "--apply"], 0);
    assert_eq!(server.state().noted_and_escalated(), (5, 4));
}

#[test]
fn writes_that_land_after_a_rerun_leave_one_note_and_one_escalation() {
    let server = Server::start(&[
        "--faults",
        "late_write:FileAttachment.update@3:3000",
        "late_write:AgentEscalation.create@1:3000",
    ]);
    let (user, start) = (User::live(&server.url), server.state().files());
    user.json(&["tidy", "--apply"], 1);
    let retried = user.json(&["tidy", "--apply"], 0)["writes"].as_u64().unwrap() as usize;
    wait_until(|| server.state().rows("write_log").len() == 10 + retried);
    assert_eq!(user.json(&["tidy", "--apply"], 0)["writes"], 0);
    assert_eq!(server.state().noted_and_escalated(), (5, 4));
    undo_everything(&user);
    assert_eq!(server.state().files(), start);
}

#[test]
fn a_move_that_lands_after_its_retry_was_undone_can_be_undone_too() {
    let server = Server::start(&["--faults", "late_write:FileAttachment.update@1:5000"]);
    let (user, start) = (User::live(&server.url), server.state().files());
    let failed = user.json(&["tidy", "--apply"], 1);
    assert_eq!((&failed["status"], &failed["error"]["code"]), (&"failed".into(), &"write_failed".into()));
    let mut writes = 10 + user.json(&["tidy", "--apply"], 0)["writes"].as_u64().unwrap();
    writes += undo_everything(&user);
    wait_until(|| server.state().rows("write_log").len() as u64 == writes);
    undo_everything(&user);
    assert_eq!(server.state().files(), start);
}

#[test]
fn nothing_is_written_when_the_journal_or_the_log_cannot_be() {
    for folder in ["journals", "runs"] {
        let server = Server::start(&[]);
        let user = User::live(&server.url);
        user.save(&format!("state/{folder}"), "a file where the folder should be");
        assert_eq!(user.json(&["tidy", "--apply"], 1)["error"]["code"], "storage");
        assert_eq!(server.state().rows("write_log").len(), 0);
    }
}

#[test]
fn a_torn_last_line_of_the_journal_is_recovered() {
    let server = Server::start(&["--faults", "raise_only"]);
    let (user, start) = (User::live(&server.url), server.state().files());
    user.json(&["tidy", "--apply"], 0);
    let journals = crate::support::files_below(&user.path("state/journals"));
    let journal = journals.iter().find(|path| path.extension().unwrap() == "jsonl").unwrap();
    let bytes = std::fs::read(journal).unwrap();
    std::fs::write(journal, &bytes[..bytes.len() - 20]).unwrap();
    let undone = user.json(&["undo", "last"], 0);
    assert_eq!(records(&undone, "recovered", "info").len(), 1);
    assert_eq!(server.state().files(), start);
    user.json(&["undo", "last"], 1);
}
