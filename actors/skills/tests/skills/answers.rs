use drive::Status;
use serde_json::json;

use super::*;

const W9: &str = "81857de6-e6e9-41c5-9da8-67cb5d1903c1";
const SCAN: &str = "b1d3894c-12e9-4ee1-b1da-82c7191ed4a0";

fn record(action: Action, status: Status, id: &str) -> Record {
    Record::new("guard", action, status).about(id, "a.pdf").with("to", "Purchasing")
}

fn heading(action: Action, mode: &str) -> Record {
    Record::new("guard", action, Status::Info).with("mode", mode).with("plan", "p1").with("run", "r1")
}

/// The sample's triage, marked as the guard marks it.
async fn triage(mode: &str) -> Vec<Record> {
    let mut records = Sample::new().tidy().await.records;
    records[0].details.extend(heading(Action::Triage, mode).details);
    records
}

#[tokio::test]
async fn each_outcome_joins_its_file_and_only_a_confirmed_move_reads_as_one() {
    let planned = triage("apply").await;
    let failed = |sent: Value| {
        record(Action::Move, Status::Failed, W9).with("write_sent", sent).with("error", "It broke.")
    };
    for (outcome, words) in [
        (record(Action::Move, Status::Applied, W9), "moved to Purchasing"),
        (failed(json!(false)), "FAILED to move"),
        (failed(json!(true)), "FAILED: the move to Purchasing did not hold"),
        (failed(json!("uncertain")), "FAILED to confirm; uncertain"),
        (record(Action::SkipChanged, Status::Skipped, W9).with("now_in", "HR"), "SKIPPED, now in HR"),
        (record(Action::Escalate, Status::Escalated, SCAN), "not filed, escalated"),
        (record(Action::Escalate, Status::Failed, SCAN), "not filed, escalation FAILED"),
        (record(Action::AlreadyEscalated, Status::Skipped, SCAN), "not filed, already asked"),
        (record(Action::CannotEscalate, Status::Skipped, SCAN), "not filed, cannot escalate"),
        (
            record(Action::Escalate, Status::Skipped, SCAN).with("write_sent", "uncertain"),
            "not filed, escalation uncertain",
        ),
    ] {
        let text = answer::render(&[planned.clone(), vec![outcome.clone()]].concat()).plain();
        let id = outcome.target_id.unwrap();
        assert!(
            text.contains(&format!(".pdf ({id}) {words}")) && text.matches(&id).count() == 1,
            "{words}\n{text}"
        );
        assert_eq!(text.contains("moved to"), outcome.status == Status::Applied, "{text}");
        assert!(
            text.contains("Not attempted because the run stopped (17)") && !text.contains("plan only"),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_run_is_told_job_by_job() {
    let plan = triage("plan").await;
    says(&plan, &["plan only: 5 moves, 13 escalations.", "duplicate", "files-agent apply p1", "!moved to"]);
    let contents = Sample::new().run(Skill::FileContents, json!({"file": "Untitled.pdf"})).await.records;
    assert_eq!(answer::render(&[contents.clone(), contents.clone()].concat()), answer::render(&contents));

    let moved = record(Action::Move, Status::Applied, W9);
    let recovered =
        record(Action::Recovered, Status::Info, "f2").with("what", "its escalation").with("run", "r0");
    let applied = vec![heading(Action::Apply, "apply"), recovered, moved.clone()];
    says(
        &[plan, contents, applied].concat(),
        &[
            "plan only",
            "2 files are named",
            "Plan p1: 1 moved.",
            "(f2) its escalation went through",
            "!files-agent apply",
        ],
    );
    let shown = [heading(Action::Apply, "plan"), record(Action::Move, Status::Planned, W9)];
    says(&shown, &["would go to Purchasing", "files-agent apply p1"]);
    let [head, step] = shown;
    let asking = head.with("asking", true);
    says(&[asking.clone(), step.clone()], &["Plan p1: 1 move.", "!plan only", "!To apply it"]);
    says(&[asking.with("plan", None::<&str>), step], &["Plan: 1 move."]);
    says(
        &[heading(Action::Undo, "apply"), moved],
        &["Undo of run r1: 1 put back.", "put back in Purchasing", "!moved to"],
    );
}

#[tokio::test]
async fn a_brief_answer_fits_and_is_made_of_whole_lines() {
    let answer = answer::render(&triage("plan").await);
    let plain = answer.plain();
    assert_eq!(answer.brief(usize::MAX), plain);
    for limit in (0..plain.len()).step_by(37) {
        let brief = answer.brief(limit);
        assert!(brief.chars().count() <= limit);
        assert!(
            brief.lines().all(|line| line.ends_with("more") || plain.lines().any(|whole| whole == line)),
            "{brief}"
        );
        assert!(
            limit < 250 || ["(5)", "(13)", "apply p1"].iter().all(|kept| brief.contains(kept)),
            "{brief}"
        );
    }
}

#[test]
fn columns_line_up_by_width_on_the_screen() {
    let moved = |id, name| record(Action::Move, Status::Applied, id).about(id, name);
    let styled =
        answer::render(&[heading(Action::Apply, "apply"), moved("f1", "図面.pdf"), moved("f2", "a.pdf")])
            .styled();
    let note = "\u{1b}[32mmoved to Purchasing\u{1b}[0m  \u{1b}[2m";
    assert!(
        styled.contains(&format!("  図面.pdf  {note}f1"))
            && styled.contains(&format!("  a.pdf     {note}f2")),
        "{styled}"
    );
}
