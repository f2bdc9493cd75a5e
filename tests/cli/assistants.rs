//! What an assistant's author needs of `mcp serve`: pages, the office's own views, and approval in the chat.

use serde_json::{Value, json};

use crate::mcp::{done, hang_up, logs, office, plan, refused};
use crate::mcp_client::{Client, NEW, OLD};
use crate::share::Share;
use crate::support::{User, records, text};

/// What `items` takes from each page's structure, having checked that the page's text has it too.
fn all_pages(
    client: &mut Client,
    tool: &str,
    mut arguments: Value,
    items: fn(&Value) -> Vec<String>,
) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let result = client.call(tool, arguments.clone());
        let (said, page) = (text(&result["content"][0]["text"]), &result["structuredContent"]);
        all.extend(
            items(page).into_iter().inspect(|item| assert!(said.contains(item.trim()), "{item}: {said}")),
        );
        match &page["page"]["next_offset"] {
            Value::Null => return all,
            next => {
                assert!(said.contains(&format!("call again with offset {next}.")), "{said}");
                arguments["offset"] = next.clone();
            }
        }
    }
}

fn at(list: &Value, pointer: &str) -> Vec<String> {
    list.as_array().unwrap().iter().filter_map(|item| Some(item.pointer(pointer)?.as_str()?.into())).collect()
}

#[test]
fn pages_hold_every_file_step_hit_and_character_once() {
    let (share, clauses) = (office(), Vec::from_iter((0..900).map(|number| format!("Clause {number} é."))));
    let invoices = Vec::from_iter((100..325).map(|number| format!("Incoming/INV-{number}.txt")));
    invoices.iter().for_each(|id| _ = share.file(id, format!("Overdue {id}")));
    let notes =
        Vec::from_iter((1000..2500).map(|number| format!("Audit/Year {}/Note {number}.txt", number / 100)));
    notes.iter().for_each(|id| _ = share.file(id, ""));
    share.file("Contract.txt", clauses.join("\n"));
    let client = &mut Client::start(&share.user, &["--permission-mode", "allow"], "desk");

    let listed = |page: &Value| at(&page["records"][0]["details"]["files"], "/id");
    assert_eq!(all_pages(client, "list_files", json!({"folder": "audit"}), listed), notes);
    let excerpt = |page: &Value| at(&page["records"], "/details/excerpt");
    assert_eq!(
        all_pages(client, "file_contents", json!({"file": "Contract"}), excerpt).concat(),
        clauses.join(" ")
    );
    let mut hits = all_pages(client, "search_files", json!({"query": "overdue", "limit": 45}), |it| {
        at(&it["files"], "/id")
    });
    hits.sort();
    assert_eq!(hits, invoices);
    let steps = all_pages(client, "triage_folder", json!({}), |page| {
        assert!(text(&page["answer_text"]).starts_with("Incoming, plan only: 226 moves."));
        assert_eq!(at(&page["files"], "/id"), at(&page["records"], "/target_id"));
        at(&page["files"], "/id")
    });
    assert_eq!(steps[1..], invoices);

    let whole = plan(client);
    assert_eq!(done(client, "apply_plan", whole)["writes"], 226);
    let moves = all_pages(client, "recent_activity", json!({"since": "0d", "limit": 100}), |it| {
        at(&it["records"], "/details/from")
    });
    assert_eq!(moves.len(), 226);
    assert_eq!(all_pages(client, "look_up", json!({"words": "audit"}), listed), notes);
    let past_the_end = done(client, "list_files", json!({"offset": u64::MAX}));
    assert!(
        past_the_end["page"]["count"] == 0 && text(&past_the_end["answer_text"]).contains("past the end")
    );
    for wrong in
        [json!({"offset": -1}), json!({"limit": 0}), json!({"offset": "2"}), json!({"since": "soon"})]
    {
        refused(client, "list_files", wrong, "bad_arguments");
    }
}

#[test]
fn the_last_page_of_a_text_says_if_the_document_goes_on() {
    let share = Share::new();
    share.file("Log.txt", "a line of words\n".repeat(70_000));
    let client = &mut Client::start(&share.user, &[], "desk");
    let last = done(client, "file_contents", json!({"file": "Log.txt", "offset": 999_000}));
    assert!(text(&last["answer_text"]).contains("It was read in part"), "{last}");
}

#[test]
fn a_name_or_a_folder_means_only_what_it_says() {
    let share = office();
    share.file("filing.toml", "incoming = ['Scans', 'Incoming']\n[[doc_type]]\nname = 'i'\npatterns = ['^INV-']\nfolder = 'New/Bills'");
    share.file("Scans/a.txt", "a").file("Incoming/INV-2.txt", "two").file("Incoming/INV-2.csv", "2,");
    let client = &mut Client::start(&share.user, &[], "desk");
    assert_eq!(done(client, "list_files", json!({"folder": "Incoming"}))["shown"], 3);
    for (file, expected, is_planned) in
        [("INV-1", "New/Bills", true), ("INV-1", "Nowhere", false), ("INV-2", "Bills", false)]
    {
        let planned = done(client, "triage_folder", json!({"file": file, "expected": expected}));
        assert_eq!(planned["plan"].is_string(), is_planned, "{planned}");
    }
}

#[test]
fn an_expected_folder_does_not_part_the_formats_of_a_drawing() {
    let share = office();
    for file in ["PDF/K-101_RevA.pdf", "PDF/K-102_RevA.pdf", "DXF/K-101_RevA.dxf", "DXF/K-102_RevA.dxf"] {
        share.file(format!("Drawings/{file}"), file);
    }
    share.file("Incoming/K-150_RevA.pdf", "sheet").file("Incoming/K-150_RevA.dxf", "outline");
    let client = &mut Client::start(&share.user, &[], "desk");
    for (expected, moves) in [("Drawings", 2), ("PDF", 0)] {
        let planned = done(client, "triage_folder", json!({"file": "K-150_RevA.pdf", "expected": expected}));
        assert_eq!(records(&planned, "plan_move", "planned").len(), moves, "{planned}");
    }
}

#[test]
fn only_a_person_files_a_conflict_copy() {
    let (share, copy) = (office(), "Incoming/Prices (conflicted copy).txt");
    share.file(copy, "prices");
    let client = &mut Client::start(&share.user, &[], "desk");
    let refusal = refused(client, "move_file", json!({"file": copy, "to": "Audit"}), "out_of_scope");
    assert!(text(&refusal["error"]["message"]).contains("conflict copy"), "{refusal}");
}

fn demo() -> User {
    let user = User::new();
    user.json(&["demo", "shop"], 0);
    user.flags(&["--root", "shop"])
}

#[test]
fn the_register_questions_history_and_an_approvals_state_can_be_read() {
    let user = demo();
    let client = &mut Client::start(&user, &[], "desk");
    let register = done(client, "drawing_register", json!({"only_problems": true}));
    assert_eq!((&register["parts"], &register["with_problems"]), (&json!(8), &json!(4)));
    let whole = plan(client);
    let id = refused(client, "apply_plan", whole.clone(), "approval_pending")["approval"]["id"].take();
    let state = |client: &mut Client| done(client, "approval_status", json!({"id": id}))["state"].take();
    assert_eq!(state(client), "pending");
    user.json(&["approvals", "approve", text(&id)], 0);
    assert_eq!(state(client), "approved");
    done(client, "apply_plan", whole);
    assert_eq!(state(client), "gone");
    let asked =
        all_pages(client, "open_questions", json!({"limit": 2}), |page| at(&page["records"], "/target_id"));
    assert_eq!(asked.len(), 3);
    let shown = done(client, "show_file", json!({"file": "scan0042.pdf"}));
    assert_eq!(shown["file"], "Dispatch/Delivery Notes/DN-0315.pdf");

    let lean = &mut Client::start(&user, &["--lean"], "desk");
    assert!(lean.request("tools/list", json!({})).to_string().len() < 13_000);
    let found = lean.call("find_drawing", json!({"part_code": "BRK-1040"}));
    assert!(
        found["structuredContent"].to_string().len() < text(&found["content"][0]["text"]).len(),
        "{found}"
    );
}

#[test]
fn no_result_points_to_a_way_round_the_approval() {
    let user = demo();
    user.json(&["tidy", "--file", "INV-2045.pdf", "--apply"], 0);
    let mut seen = String::new();
    for mode in ["prompt", "read-only", "workspace-write", "allow"] {
        let client = &mut Client::start(&user, &["--permission-mode", mode], "desk");
        let (whole, release) = (plan(client), json!({"file": "SHF-2210_RevC.pdf", "to": "Drawings"}));
        let calls = [
            ("triage_folder", json!({})),
            (
                "undo_run",
                json!({"run": user.json(&["show", "INV-2045.pdf"], 0)["records"][2]["details"]["run"]}),
            ),
            ("move_file", release),
            ("move_file", json!({"file": "PO-7714.pdf", "to": "Nowhere"})),
            ("apply_plan", json!({"plan": "0000"})),
            ("apply_plan", whole.clone()),
            ("open_questions", json!({})),
        ];
        seen.extend(calls.map(|(tool, arguments)| client.call(tool, arguments).to_string()));
        for held in user.json(&["approvals", "list"], 0)["pending"].as_array().unwrap() {
            user.json(&["approvals", "reject", text(&held["id"])], 0);
            seen += &client.call("apply_plan", whole.clone()).to_string();
        }
    }
    let journal = crate::support::files_below(&user.path("state")).into_iter().find(|it| {
        it.to_string_lossy().contains("journal") && it.extension().is_some_and(|it| it == "jsonl")
    });
    let journal = journal.unwrap();
    std::fs::write(&journal, std::fs::read_to_string(&journal).unwrap().replacen('\n', "\ngarbage\n", 1))
        .unwrap();
    let damaged = done(&mut Client::start(&user, &[], "desk"), "recent_activity", json!({}));
    assert!(damaged["damage"].is_object(), "{damaged}");
    seen += &damaged.to_string();
    let way_round = regex::Regex::new(r".{0,40}(files-agent \w|\s--[a-z]).{0,40}").unwrap();
    assert_eq!(way_round.find(&seen).map(|found| found.as_str()), None);
    assert!(
        ["approval_pending", "approval_rejected", "plan_gate", "not_own_run"]
            .iter()
            .all(|it| seen.contains(it))
    );
}

#[test]
fn denying_contents_denies_quotations() {
    let user = demo();
    user.json(&["approvals", "deny", "file_contents"], 0);
    let client = &mut Client::start(&user, &[], "desk");
    for (tool, arguments) in [
        ("search_files", json!({"query": "micrometer"})),
        ("look_up", json!({"words": "micrometer"})),
        ("look_up", json!({"words": "CAL-0081"})),
    ] {
        let found = done(client, tool, arguments).to_string();
        assert!(
            found.contains("CAL-0081.pdf") && found.contains("Nothing is quoted") && !found.contains("25 mm"),
            "{found}"
        );
    }
    refused(client, "compare_revisions", json!({"part_code": "BRK-1040"}), "preset_denied");
    refused(client, "show_file", json!({"file": "BRK-1040_RevC.pdf"}), "preset_denied");
    assert!(user.run(&["search", "micrometer"]).stdout.contains("25 mm"));
    user.json(&["approvals", "deny", "search_files"], 0);
    refused(client, "look_up", json!({"words": "micrometer"}), "preset_denied");
}

#[test]
fn a_malformed_call_is_counted_and_logged() {
    for args in [&[][..], &["--http", "127.0.0.1:0"]] {
        let share = office();
        let mut client = Client::start(&share.user, &[args, &["--max-tool-calls", "3"]].concat(), "desk");
        for params in [json!({"name": "list_files", "arguments": [1]}), json!({"name": 7}), json!({})] {
            assert_eq!(client.request("tools/call", params)["error"]["code"], -32602);
        }
        refused(&mut client, "list_files", json!({}), "budget");
        assert_eq!(share.user.stored().matches("not a well-formed tools/call").count(), 3);
    }
}

fn in_a_chat(share: &Share, args: &[&str], version: &'static str) -> Client {
    let mut client = Client::spawn(&share.user, args, "chat", version);
    client.capabilities = json!({"elicitation": {"form": {}}});
    client.greet();
    client
}

fn reply(action: &str, is_ticked: bool) -> Value {
    json!({"action": action, "content": {"approve": is_ticked}})
}

#[test]
fn the_person_in_the_chat_sees_every_step_and_decides() {
    for (action, is_ticked, outcome) in [
        ("accept", true, Value::Null),
        ("accept", false, json!("approval_rejected")),
        ("decline", true, json!("approval_rejected")),
        ("cancel", true, json!("approval_pending")),
    ] {
        let share = office();
        (2..=60).for_each(|number| _ = share.file(format!("Incoming/INV-{number}.txt"), number.to_string()));
        let mut client = in_a_chat(&share, &["--approve-in-chat"], OLD);
        let call = json!({"name": "apply_plan", "arguments": plan(&mut client)});
        let question = client.request("tools/call", call);
        assert_eq!(text(&question["params"]["message"]).matches("would go to Accounts").count(), 60);
        let answer = json!({"jsonrpc": "2.0", "id": question["id"], "result": reply(action, is_ticked)});
        assert_eq!(client.send(&answer.to_string())["result"]["structuredContent"]["error"]["code"], outcome);
        assert_eq!(share.root.join("Accounts/INV-60.txt").exists(), outcome.is_null());
        hang_up(client);
        let allowed = logs(&share.user).concat().into_iter().find(|event| event["kind"] == "write_allowed");
        assert_eq!(
            allowed.map(|it| it["by"].clone()),
            outcome.is_null().then(|| json!("the user of chat, in its chat"))
        );
    }
}

#[test]
fn a_call_that_waits_for_its_person_reports_that_and_takes_its_question_back_if_cancelled() {
    let share = office();
    let mut client = in_a_chat(&share, &["--approve-in-chat"], OLD);
    let call = json!({"name": "apply_plan", "arguments": plan(&mut client), "_meta": {"progressToken": 1}});
    client.write(&json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": call}).to_string());
    let next = |client: &mut Client, method: &str| {
        std::iter::repeat_with(|| client.receive()).find(|message| message["method"] == method).unwrap()
    };
    let question = next(&mut client, "elicitation/create");
    assert!(text(&next(&mut client, "notifications/progress")["params"]["message"]).starts_with("Waiting"));
    client.write(r#"{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}"#);
    assert_eq!(next(&mut client, "notifications/cancelled")["params"]["requestId"], question["id"]);
    assert_eq!(share.user.json(&["approvals", "list"], 0)["pending"].as_array().unwrap().len(), 1);
}

#[test]
fn only_the_reply_to_our_own_question_approves_and_only_once() {
    let share = office();
    let to = |folder: &str| json!({"name": "move_file", "arguments": {"file": "INV-1.txt", "to": folder}});
    let with_a_yes = |client: &mut Client, mut call: Value, state: &Value| {
        (call["inputResponses"], call["requestState"]) =
            (json!({"approve": reply("accept", true)}), state.clone());
        client.request("tools/call", call)["result"]["structuredContent"].take()
    };
    let is_pending = |result: Value| result["error"]["code"] == "approval_pending";
    let unflagged = &mut in_a_chat(&share, &[], NEW);
    let id = refused(unflagged, "move_file", to("Audit")["arguments"].take(), "approval_pending")["approval"]
        ["id"]
        .take();
    assert!(is_pending(with_a_yes(unflagged, to("Audit"), &id)));
    let unable = &mut Client::start(&share.user, &["--approve-in-chat"], "desk");
    refused(unable, "move_file", to("Audit")["arguments"].take(), "approval_pending");

    let client = &mut in_a_chat(&share, &["--approve-in-chat"], NEW);
    let ask =
        |client: &mut Client| client.request("tools/call", to("Audit"))["result"]["requestState"].take();
    let state = ask(client);
    assert!(is_pending(with_a_yes(client, to("Audit"), &id)));
    // The yes was to the file as it was.
    share.file("Incoming/INV-1.txt", "another invoice");
    assert!(is_pending(with_a_yes(client, to("Audit"), &state)));
    let state = ask(client);
    assert!(is_pending(with_a_yes(client, to("Accounts"), &state)));
    let state = ask(client);
    assert!(
        state.is_null() && share.root.join("Audit/INV-1.txt").exists(),
        "the yes held for the call that was shown"
    );
    std::fs::rename(share.root.join("Audit/INV-1.txt"), share.root.join("Incoming/INV-1.txt")).unwrap();
    let state = ask(client);
    assert_eq!(with_a_yes(client, to("Audit"), &state)["writes"], 1);
    std::fs::rename(share.root.join("Audit/INV-1.txt"), share.root.join("Incoming/INV-1.txt")).unwrap();
    assert!(is_pending(with_a_yes(client, to("Audit"), &state)));
}

#[test]
fn an_edited_file_holds_back_only_its_own_set_when_a_servers_whole_run_is_undone() {
    let share = Share::new();
    share.file("filing.toml", std::fs::read(office().root.join("filing.toml")).unwrap()).folder("Accounts");
    let client = &mut Client::start(&share.user, &["--permission-mode", "allow"], "desk");
    let mut file_a_pair = |stem: &str| {
        ["txt", "dxf"]
            .iter()
            .for_each(|kind| _ = share.file(format!("Incoming/{stem}.{kind}"), [stem, kind].concat()));
        let plan = plan(client);
        text(&done(client, "apply_plan", plan)["run"]).to_owned()
    };
    let [_, last] = ["INV-1", "INV-2"].map(&mut file_a_pair);
    share.file("Accounts/INV-1.txt", "edited since");
    share.user.json(&["undo", last.split('.').next().unwrap()], 0);
    let expected = [
        "Accounts/INV-1.dxf",
        "Accounts/INV-1.txt",
        "Incoming/INV-2.dxf",
        "Incoming/INV-2.txt",
        "filing.toml",
    ];
    assert_eq!(share.paths(), expected);
}
