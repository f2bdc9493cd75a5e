use std::time::Duration;

use drive::{Effect, Escalation, FileFilter, Move, Outcome, PartyId, Route};
use serde_json::{Value, json};

use crate::rig::*;

const CREATE: &str = "AgentEscalation.create";
const RAISE: &str = "endpoint.agent_governance.escalations.raise";
const SUPERSEDED: &str = "81fa888c-2d6c-4dce-80cc-0d43334de50f";
const PARTY: &str = "92221acd-cdcc-4884-9093-572409e2d02f";

fn kind(outcome: &Outcome) -> String {
    json!(outcome).as_object().unwrap().keys().next().unwrap().clone()
}

/// Opens a session and returns the effect that escalates `step`'s file in it.
async fn escalation(rig: &Rig, step: Move, assignee: Option<PartyId>) -> Effect {
    let opened = rig.write(2, Effect::OpenSession { title: "run r".into() }).await;
    let Outcome::Landed { id: Some(session), .. } = opened else { panic!("{opened:?}") };
    let Move { file, name, from: folder, .. } = step;
    let escalation =
        Escalation { file, name, folder, reason: "Unclear.".into(), person: None, party: None, ticket: None };
    Effect::Escalate { escalation, session, assignee }
}

#[tokio::test]
async fn a_move_lands_once_and_can_be_taken_back() {
    let rig = with_faults(&[]).await;
    let step = rig.planned_move().await;
    for _ in 0..2 {
        assert_eq!(rig.write(1, Effect::Move(step.clone())).await, Outcome::landed(None));
    }
    let sent = json!({"id": TIMESHEET, "folder_id": step.to.id, "description": "Filed."});
    assert_eq!(rig.sent(UPDATE), [json!({"name": UPDATE, "arguments": sent})]);
    let files = rig.reader.files(FileFilter::All).await.unwrap();
    assert!(files.files.iter().any(|file| file.id == step.file && file.folder.as_ref() == Some(&step.to.id)));
    let again = rig.write(2, Effect::Move(step.clone())).await;
    assert_eq!(again, Outcome::Skipped { reason: "it is already there".into(), now_in: Some("HR".into()) });
    assert_eq!(rig.write(3, Effect::Move(step.reversed())).await, Outcome::landed(None));
}

#[tokio::test(start_paused = true)]
async fn each_fault_around_a_move_has_its_outcome() {
    // The fault, then the outcome, the event, the calls charged and whether a later look finds the move.
    for (fault, outcome, event, calls, found) in [
        (format!("foreign_change:{TIMESHEET}"), "landed", "concurrent_change", 3, true),
        (
            format!("clobber_after_write:{TIMESHEET}:{SUPERSEDED}"),
            "not_confirmed",
            "write_not_confirmed",
            3,
            false,
        ),
        (format!("lost_reply:{UPDATE}"), "landed", "mcp_call", 3, true),
        (format!("http429:{UPDATE}"), "landed", "mcp_call", 3, true),
        (format!("error_in_200:{UPDATE}"), "uncertain", "write_not_confirmed", 3, false),
        (format!("late_write:{UPDATE}:90000"), "uncertain", "write_not_confirmed", 3, true),
        (format!("missing_tool:{UPDATE}"), "refused", "write_blocked", 1, false),
    ] {
        let rig = with_faults(&[&fault]).await;
        let effect = Effect::Move(rig.planned_move().await);
        assert_eq!(kind(&rig.write(1, effect.clone()).await), outcome, "{fault}");
        assert_eq!(rig.calls().await, 2 + calls, "{fault}");
        tokio::time::sleep(Duration::from_secs(100)).await;
        assert_eq!(rig.writer.settle([effect].into()).await.unwrap()[0].is_some(), found, "{fault}");
        assert!(rig.events(event) > 0 && rig.database.write_log().len() <= 1, "{fault}");
    }
}

#[tokio::test]
async fn a_file_that_changed_or_is_locked_is_not_written() {
    let step = with_faults(&[]).await.planned_move().await;
    for (field, value, outcome) in [
        ("folder_id", json!(SUPERSEDED), "skipped"),
        ("description", json!("Mine."), "skipped"),
        ("updated_at", json!("2027-01-01T00:00:00"), "skipped"),
        ("is_archived", json!(true), "skipped"),
        ("is_trashed", json!(1), "skipped"),
        ("entity_type", json!("Payslip"), "skipped"),
        ("id", json!("another"), "skipped"),
        ("_permissions", json!({"write": false}), "refused"),
        ("_readonly_fields", json!(["description"]), "refused"),
        ("_readonly_fields", json!(["filename"]), "landed"),
    ] {
        let fixture = edited(|fixture| {
            let rows = fixture["tables"]["FileAttachment"].as_array_mut().unwrap();
            rows.iter_mut().find(|row| row["id"] == TIMESHEET).unwrap()[field] = value;
        });
        let rig = Setup { fixture, ..setup() }.start().await;
        assert_eq!(kind(&rig.write(1, Effect::Move(step.clone())).await), outcome, "{field}");
        assert_eq!(rig.sent(UPDATE).len(), usize::from(outcome == "landed"), "{field}");
    }
    let rig = Setup { calls: Some(2), ..setup() }.start().await;
    assert!(matches!(rig.write(1, Effect::Move(step)).await, Outcome::Refused(error) if error.ends_run()));
    assert_eq!(rig.calls().await, 0);
}

#[tokio::test(start_paused = true)]
async fn the_reply_stands_in_for_a_confirming_read_that_fails() {
    let script = |what: &str, nth| (what == "FileAttachment.get" && nth > 1).then(|| response(500, &[], ""));
    let rig = Setup { script: Box::new(script), ..setup() }.start().await;
    assert_eq!(rig.write(1, Effect::Move(rig.planned_move().await)).await, Outcome::landed(None));
}

#[tokio::test(start_paused = true)]
async fn a_create_is_sent_once_by_either_path() {
    let raise_only = format!("raise_only:{PARTY}");
    for (faults, outcome, made) in [
        (vec!["lost_reply:AgentSession.create", &format!("lost_reply:{CREATE}")], "landed", 1),
        (vec![&format!("late_write:{CREATE}:90000")], "uncertain", 1),
        (vec![&format!("error_in_200:{CREATE}")], "uncertain", 0),
        (vec![&raise_only], "landed", 1),
        (vec![&raise_only, &format!("lost_reply:{RAISE}")], "landed", 1),
    ] {
        let rig = with_faults(&faults).await;
        let assignee = match rig.reader.handover().await.unwrap().route {
            Route::Assigned(people) => people.first().cloned(),
            _ => None,
        };
        let effect = escalation(&rig, rig.planned_move().await, assignee).await;
        assert_eq!(kind(&rig.write(3, effect.clone()).await), outcome, "{faults:?}");
        tokio::time::sleep(Duration::from_secs(100)).await;
        assert_eq!(rig.sent(CREATE).len() + rig.sent(RAISE).len(), 1, "{faults:?}");
        let asked = rig.reader.handover().await.unwrap().asked;
        assert_eq!(asked.iter().filter(|asked| asked.ours && asked.file.as_str() == TIMESHEET).count(), made);
        assert_eq!(rig.writer.settle([effect].into()).await.unwrap().iter().flatten().count(), made);
        let titles: Vec<Value> =
            rig.database.rows("AgentSession").iter().map(|row| row["title"].clone()).collect();
        assert_eq!(titles, ["Files Agent (team20) run r"]);
    }
}

#[tokio::test]
async fn the_route_closes_and_a_refusal_inside_a_success_is_a_refusal() {
    for faults in
        [vec!["raise_only"], vec!["missing_tool:AgentEscalation.create", &format!("missing_tool:{RAISE}")]]
    {
        assert!(matches!(
            with_faults(&faults).await.reader.handover().await.unwrap().route,
            Route::Closed(_)
        ));
    }
    let script = |what: &str, _| match what.rsplit('.').next()? {
        "assignees" => Some(payload(json!({"status": "ok", "result": {"options": [{"id": "p1"}]}}))),
        "raise" => Some(payload(json!({"status": "ok", "result": {"ok": false}}))),
        _ => None,
    };
    let rig = Setup { faults: vec!["raise_only".into()], script: Box::new(script), ..setup() }.start().await;
    assert_eq!(rig.reader.handover().await.unwrap().route, Route::Assigned(vec!["p1".into()]));
    let effect = escalation(&rig, rig.planned_move().await, Some("p1".into())).await;
    assert_eq!(kind(&rig.write(3, effect).await), "refused");
}

#[tokio::test(start_paused = true)]
async fn a_kill_around_a_write_neither_repeats_nor_loses_it() {
    for (actor, messages) in [("session", 9), ("mcp", 5), ("platform", 10)] {
        for (nth, phase) in
            (1..=messages).flat_map(|nth| ["before", "during", "after"].map(|phase| (nth, phase)))
        {
            let kill = format!("kill:{actor}@{nth}:{phase}");
            let rig = Setup { kills: vec![kill.clone()], ..setup() }.start().await;
            rig.database.set_latency(Duration::from_millis(5));
            let step = rig.planned_move().await;
            assert_eq!(kind(&rig.write(1, Effect::Move(step.clone())).await), "landed", "{kill}");
            assert_eq!(kind(&rig.write(3, escalation(&rig, step, None).await).await), "landed", "{kill}");
            tokio::time::sleep(Duration::from_secs(1)).await;
            assert_eq!(
                (rig.database.write_log().len(), rig.supervisor.tally()[actor].deaths),
                (3, 1),
                "{kill}"
            );
        }
    }
}

#[tokio::test]
async fn a_trace_that_fails_stops_a_move_before_its_update_and_hides_none_after() {
    // The fifth event is the read before the update, and the sixth the update.
    for (first, outcome, writes) in [(5, "refused", 0), (6, "landed", 1)] {
        let kills = (first..first + 20).map(|nth| format!("kill:trace@{nth}:before")).collect();
        let rig = Setup { kills, ..setup() }.start().await;
        assert_eq!(kind(&rig.write(1, Effect::Move(rig.planned_move().await)).await), outcome);
        assert_eq!(rig.database.write_log().len(), writes);
    }
}
