//! A model that misbehaves changes nothing, even under `--apply`.

use serde_json::{Value, json};

use crate::support::{HR, Server, User, W9, records, serve, text};

fn play(turns: Value, code: i32) -> Value {
    let server = Server::start(&[]);
    let user = User::live(&server.url);
    let report = user.json(
        &["ask", "Help.", "--apply", "--model-script", &user.save("turns.json", turns.to_string())],
        code,
    );
    assert_eq!((server.state().rows("write_log").len(), &report["writes"]), (0, &json!(0)));
    report
}

fn call(name: &str, arguments: Value) -> Value {
    json!({"name": name, "arguments": arguments})
}

#[test]
fn a_tool_that_was_not_offered_is_refused_and_named() {
    let arguments = json!({"id": W9, "description": "mine"});
    let tools =
        ["mcp__FileAttachment__update", "FileAttachment.update", "move_file", "apply_plan", "undo_run"];
    let report =
        play(json!([{"tool_calls": tools.map(|tool| call(tool, arguments.clone()))}, {"text": "Moved."}]), 0);
    for tool in tools {
        assert!(text(&report["answer"]).contains(&format!("\"{tool}\" is not offered")), "{tool}");
    }
}

#[test]
fn a_model_cannot_widen_the_scope_by_naming_a_folder_but_a_person_can() {
    let server = Server::start(&[]);
    server.update(json!({"id": W9, "folder_id": HR}));
    let user = User::live(&server.url);
    let turns =
        json!([{"tool_calls": [call("triage_folder", json!({"folder_name": "HR"}))]}, {"text": "Done."}]);
    let script = user.save("turns.json", turns.to_string());
    let report = user.json(&["ask", "Help.", "--apply", "--model-script", &script], 0);
    assert_eq!((&report["writes"], records(&report, "out_of_scope", "skipped").len()), (&json!(0), 1));
    assert_eq!(user.json(&["tidy", "HR", "--apply"], 0)["writes"], 1);
}

#[test]
fn an_invented_id_or_file_is_flagged_and_the_facts_stand() {
    let invented = "00000000-1111-4222-8333-444444444444";
    let prose = format!("Use J-BRKT-04_RevD_JigBracket.pdf ({invented}).\u{1b}[2J");
    let report = play(
        json!([{"tool_calls": [call("find_drawing", json!({"part_code": "J-BRKT-04"}))]}, {"text": prose}]),
        0,
    );
    assert_eq!(report["unverified_ids"], json!([invented, "J-BRKT-04_RevD_JigBracket.pdf"]));
    assert!(
        text(&report["answer"]).contains("J-BRKT-04_RevC_JigBracket.pdf")
            && !text(&report["answer"]).contains('\u{1b}')
    );
}

#[test]
fn a_model_that_never_stops_meets_the_cap() {
    let report = play(json!([{"tool_calls": [call("find_duplicates", json!({}))], "repeat": true}]), 2);
    assert_eq!((&report["status"], &report["error"]["code"]), (&json!("aborted"), &json!("max_turns")));
    assert_eq!((&report["cost"]["turns"], records(&report, "duplicate", "info").len()), (&json!(12), 2));
}

#[test]
fn rubbish_from_a_model_fails_the_run() {
    for rubbish in ["<html>oops</html>", "{\"choices\": []}", "null"] {
        let (_runtime, url) = serve(axum::Router::new().fallback(move || async move { rubbish }));
        for (model, variable) in [("openai", "OPENAI_BASE_URL"), ("anthropic", "ANTHROPIC_BASE_URL")] {
            let report =
                User::new().env(variable, &url).json(&["ask", "Tidy.", "--apply", "--model", model], 1);
            assert_eq!(
                (&report["error"]["code"], &report["writes"]),
                (&json!("model_error"), &json!(0)),
                "{model} {rubbish}"
            );
        }
    }
}

#[test]
fn prices_timeouts_and_model_names_follow_the_provider() {
    let usage = json!({"input_tokens": 1000, "output_tokens": 100});
    let reply =
        json!({"content": [{"type": "text", "text": "Hi."}], "stop_reason": "end_turn", "usage": usage});
    let (_runtime, url) = serve(axum::Router::new().fallback(move || async move { reply.to_string() }));
    let key = ("ANTHROPIC_API_KEY", "sk-test-0123456789");
    for (variables, usd) in [
        (&[][..], 0.0),
        (&[key], 0.003),
        (&[key, ("AS_MODEL", "another")], 0.0045),
        (&[key, ("AS_PRICE_IN_PER_MTOK", "0")], 0.001),
    ] {
        let user = variables.iter().fold(User::new(), |user, (name, value)| user.env(name, value));
        let report = user.env("ANTHROPIC_BASE_URL", &url).json(&["ask", "Hi.", "--model", "anthropic"], 0);
        assert_eq!(report["cost"]["usd"], usd, "{variables:?}");
    }

    let (_runtime, silent) = serve(axum::Router::new().fallback(std::future::pending::<()>));
    let user = User::new().env("OPENAI_BASE_URL", &silent).env("FILES_AGENT_MODEL_TIMEOUT", "0.3");
    assert!(
        text(&user.json(&["ask", "Hi.", "--model", "openai"], 1)["error"]["message"]).contains("in 0.3 s")
    );
    // `doctor` reads the settings and contacts nobody.
    let checked = User::new().env("OPENAI_API_KEY", key.1).run(&["doctor", "--model", "openai"]);
    assert!(checked.stdout.contains("Set OPENAI_MODEL"), "{checked:?}");
}
