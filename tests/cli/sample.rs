//! The main job on the built-in sample, and on data that the agent has never seen.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BOTH_JOBS, User, keystone, records, text};

#[track_caller]
fn assert_both_jobs(user: &User, question: &str, part: &str) {
    let labels = |report: &Value, action| {
        Vec::from_iter(records(report, action, "info").iter().map(|record| record["target_label"].clone()))
    };
    let planned = user.json(&["ask", question], 0);
    assert_eq!(labels(&planned, "current_drawing"), [format!("{part}_RevC_JigBracket.pdf")]);
    assert_eq!(labels(&planned, "superseded_drawing"), [format!("{part}_RevB_JigBracket.pdf")]);
    assert_eq!(records(&planned, "lookalike_part", "info").len(), 1);
    assert!(text(&planned["answer"]).contains(&format!("K{part}")));
    assert_eq!(records(&planned, "plan_move", "planned").len(), 5);
    assert_eq!(records(&planned, "escalate", "planned").len(), 13);
    assert_eq!((&planned["writes"], &planned["status"]), (&json!(0), &json!("completed")));

    let applied = user.json(&["ask", question, "--apply"], 0);
    assert_eq!(records(&applied, "move", "applied").len(), 5);
    assert_eq!(records(&applied, "escalate", "escalated").len(), 13);
    assert_eq!((&applied["writes"], &applied["plan"]), (&json!(19), &planned["plan"]));
}

#[test]
fn the_sample_question_finds_the_drawing_and_tidies() {
    assert_both_jobs(&User::new(), BOTH_JOBS, "J-BRKT-04");
}

#[test]
fn it_holds_with_other_ids_and_part_numbers_among_5000_more_rows() {
    let mut fixture = keystone();
    let files = fixture["tables"]["FileAttachment"].as_array_mut().unwrap();
    let filed = files
        .iter()
        .find(|row| row["_folder_id_display"] == "Quality" && row["entity_type"].is_null())
        .unwrap()
        .clone();
    files.extend((0..5000).map(|n| {
        let mut row = filed.clone();
        row["id"] = json!(uuid::Uuid::from_u128(n + 1));
        (row["filename"], row["content_hash"]) =
            (json!(format!("Minutes {n}.pdf")), json!(format!("{n:016x}")));
        row["created_at"] = json!("2026-10-01T00:00:00");
        row
    }));
    let ids = regex::Regex::new("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").unwrap();
    let other =
        |id: &regex::Captures| uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_OID, id[0].as_bytes()).to_string();
    let renamed =
        ids.replace_all(&fixture.to_string(), other).replace("BRKT-04", "ARM-71").replace("KNOB-09", "CAM-3");

    let user = User::new();
    let path = user.save("other.json", renamed);
    assert_both_jobs(&user.flags(&["--fixture", &path]), &BOTH_JOBS.replace("BRKT-04", "ARM-71"), "J-ARM-71");
}

#[test]
fn find_exits_1_unless_it_names_a_current_drawing() {
    let user = User::new();
    for (part, code) in [("j-brkt-04", 0), ("BRKT-04", 1), ("RM-POWDER", 1)] {
        assert_eq!(
            records(&user.json(&["find", part], code), "current_drawing", "info").len(),
            1 - code as usize
        );
    }
    assert_eq!(records(&user.json(&["duplicates"], 0), "duplicate", "info").len(), 2);
}

#[test]
fn a_saved_plan_is_applied_later_unless_it_was_edited_or_is_for_another_drive() {
    let user = User::new();
    let plan = text(&user.json(&["tidy"], 0)["plan"]).to_string();
    assert_eq!(user.json(&["plans", "list"], 0)["plans"][0]["id"], plan);
    assert!(user.run(&["plans", "show", &plan[..6]]).stdout.contains("timesheet_week33.xlsx"));
    assert_eq!(user.json(&["apply", &plan], 0)["writes"], 19);
    assert_eq!(user.json(&["apply", &plan, "--business", "suryodaya"], 3)["error"]["code"], "wrong_drive");

    let path = user.path(&format!("state/plans/{plan}.json"));
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("\"HR\"", "\"Quality\"")).unwrap();
    assert_eq!(user.json(&["apply", &plan], 1)["error"]["code"], "bad_plan");
}

#[test]
fn a_cap_on_calls_stops_between_moves_and_says_what_was_written() {
    let user = User::new();
    let reads = user.json(&["tidy"], 0)["cost"]["mcp_calls"].as_u64().unwrap();
    let report = user.json(&["tidy", "--apply", "--max-calls", &(reads + 8).to_string()], 2);
    assert_eq!((&report["status"], &report["writes"]), (&json!("aborted"), &json!(2)));
    assert_eq!(report["cost"]["mcp_calls"], reads + 6);
    assert!(text(&report["answer"]).contains("after 2 writes"));
}

#[test]
fn a_withheld_title_reaches_no_answer_and_no_log() {
    let (user, mut fixture) = (User::new(), keystone());
    for row in fixture["tables"]["FileAttachment"].as_array_mut().unwrap() {
        if row["entity_type"] == "EsignDocument" {
            (row["filename"], row["description"]) =
                (json!("Offer to Canary Zebra.pdf"), json!("Canary Zebra's pay"));
        }
    }
    let calls =
        [("list_files", json!({})), ("mcp__FileAttachment__list", json!({"entity_type": "EsignDocument"}))];
    let turns = json!([{"tool_calls": calls.map(|(name, arguments)| json!({"name": name, "arguments": arguments}))}, {"text": "Done."}]);
    let (fixture, script) =
        (user.save("f.json", fixture.to_string()), user.save("s.json", turns.to_string()));
    let report = user.json(&["ask", "List the files.", "--fixture", &fixture, "--model-script", &script], 0);
    assert!(text(&report["answer"]).contains("withheld") && text(&report["answer"]).contains("Untitled.pdf"));
    assert!(user.stored().contains("EsignDocument-attachment-"));
    assert!(!format!("{report}{}", user.stored()).contains("Canary"));
}

#[test]
fn colour_follows_the_terminal_and_a_closed_pipe_is_quiet() {
    let coloured = |user: User| user.run(&["tidy"]).stdout.contains('\u{1b}');
    assert!(!coloured(User::new()));
    assert!(coloured(User::new().env("CLICOLOR_FORCE", "1")));
    assert!(!coloured(User::new().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")));

    let (user, (reader, writer)) = (User::new(), std::io::pipe().unwrap());
    drop(reader);
    let output = user.command(&["tidy"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8(output.stderr).unwrap().lines().count()),
        (Some(0), 1)
    );
}

#[test]
fn whoami_tools_and_smoke_describe_the_drive() {
    let user = User::new();
    assert_eq!(user.json(&["whoami"], 0)["email"], "team20@keystone.example");
    assert_eq!(user.json(&["tools"], 0)["tools"].as_array().unwrap().len(), 8 + 4 + 8);
    assert_eq!(user.json(&["smoke"], 0)["files"], 113);

    let mut fixture = keystone();
    fixture["tools"].as_array_mut().unwrap().retain(|tool| tool["name"] != "Item.list");
    let broken = user.json(&["smoke", "--fixture", &user.save("f.json", fixture.to_string())], 1);
    assert!(broken["problems"].to_string().contains("Item.list"));
}
