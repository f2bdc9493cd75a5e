//! The fake platform, through its actor and over loopback HTTP.
#![cfg(test)]

use std::sync::Arc;
use std::time::Duration;

use platform::fake::{self, Database, ExtraFile, Fault, Fixture};
use platform::wire::{Exchange, Method, Request, Response};
use serde_json::{Value, json};
use supervision::{Addr, Code, Result, Supervisor};
use tokio::time::{Instant, sleep, timeout};
use uuid::Uuid;

const LIST: &str = "FileAttachment.list";
const UPDATE: &str = "FileAttachment.update";
const RAISE: &str = "endpoint.agent_governance.escalations.raise";
/// In Incoming, with a revision and so with a read-only name.
const FILE: &str = "30f72e5c-e340-4c9c-9495-06df2f0aa4f6";
const SUPERSEDED: &str = "81fa888c-2d6c-4dce-80cc-0d43334de50f";
const PARTY: &str = "92221acd-cdcc-4884-9093-572409e2d02f";

struct Rig {
    db: Arc<Database>,
    addr: Addr<Exchange>,
    token: String,
    supervisor: Supervisor,
}

fn database(fixture: Fixture, faults: &[&str]) -> Result<Arc<Database>> {
    Database::new(fixture, faults.iter().map(|fault| fault.parse().unwrap()).collect())
}

fn rpc(tool: &str, args: Value) -> String {
    let params = json!({"name": tool, "arguments": args});
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string()
}

fn body(response: &Response) -> Value {
    serde_json::from_slice(&response.body).unwrap()
}

impl Rig {
    async fn new(faults: &[&str]) -> Self {
        Self::on(Fixture::sample().unwrap(), faults, &[]).await
    }

    async fn on(fixture: Fixture, faults: &[&str], kills: &[&str]) -> Self {
        let db = database(fixture, faults).unwrap();
        let supervisor = Supervisor::start(kills.iter().map(|kill| kill.parse().unwrap()).collect());
        let supervisor = supervisor.await.unwrap();
        Self { addr: fake::spawn(&supervisor, db.clone()), token: db.issue_token(), db, supervisor }
    }

    async fn send(&self, method: Method, path: &str, body: &str) -> Result<Response> {
        let request =
            Request { method, path: path.into(), bearer: Some(self.token.clone()), body: body.into() };
        let (id, request) = (Uuid::new_v4(), Arc::new(request));
        self.addr.call(|reply| Exchange(id, request.clone(), reply)).await
    }

    async fn raw(&self, tool: &str, args: Value) -> Result<Response> {
        self.send(Method::Post, "/api/mcp", &rpc(tool, args)).await
    }

    async fn move_file(&self) -> Result<Response> {
        self.raw(UPDATE, json!({"id": FILE, "folder_id": SUPERSEDED})).await
    }

    /// The payload, or the error's `data.code`.
    async fn call(&self, tool: &str, args: Value) -> Result<Value, Value> {
        let response = self.raw(tool, args).await.unwrap();
        assert_eq!(response.status, 200);
        let reply = body(&response);
        let Some(result) = reply.get("result") else { return Err(reply["error"]["data"]["code"].clone()) };
        let text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(text, result["structuredContent"]);
        Ok(text)
    }

    fn file(&self, id: &str) -> Value {
        self.db.rows("FileAttachment").into_iter().find(|row| row["id"] == id).unwrap()
    }
}

#[tokio::test]
async fn routes_answer_with_the_platforms_statuses() {
    let mut rig = Rig::new(&[]).await;
    rig.db.require_password("right");
    for (method, path, sent, status) in [
        (Method::Post, "/api/auth/login", r#"{"email":"a","password":"right"}"#, 200),
        (Method::Post, "/api/auth/login", r#"{"email":"a","password":"wrong"}"#, 401),
        (Method::Post, "/api/auth/login", "[", 422),
        (Method::Post, "/api/mcp", r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#, 202),
        (Method::Get, "/api/mcp", "", 405),
        (Method::Get, "/api/drive/records/overview", "", 200),
        (Method::Get, "/api/Item?limit=1", "", 200),
        (Method::Get, "/api/Item?limit=1001", "", 422),
        (Method::Get, "/api/Item?sort_by=nothing", "", 400),
        (Method::Get, "/api/Employee", "", 403),
        (Method::Get, "/api/nothing", "", 404),
    ] {
        assert_eq!(rig.send(method, path, sent).await.unwrap().status, status, "{path} {sent}");
    }
    for (sent, code) in [
        ("{", -32700),
        ("[]", -32600),
        (r#"{"jsonrpc":"1.0","id":1,"method":"initialize"}"#, -32600),
        (r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":[]}"#, -32602),
        (r#"{"jsonrpc":"2.0","id":1,"method":"notifications/initialized"}"#, -32601),
    ] {
        assert_eq!(body(&rig.send(Method::Post, "/api/mcp", sent).await.unwrap())["error"]["code"], code);
    }
    assert_eq!(body(&rig.send(Method::Get, "/api/auth/me", "").await.unwrap()), rig.db.me());
    rig.token = "fake-token-guessed".into();
    assert_eq!(rig.move_file().await.unwrap().status, 401);
}

#[tokio::test]
async fn bad_calls_are_refused_and_write_nothing() {
    let rig = Rig::new(&["missing_tool:Party.list"]).await;
    let invalid = json!("invalid_arguments");
    for (tool, args, code) in [
        (LIST, json!({"folder": "x"}), &invalid),
        (LIST, json!({"limit": 1001}), &invalid),
        (LIST, json!({"offset": -1}), &invalid),
        (LIST, json!({"sort_by": "nothing"}), &Value::Null),
        (LIST, json!({"company_id": "other"}), &json!("permission_denied")),
        ("Item.list", json!({"sort_order": "asc"}), &invalid),
        ("Item.list", json!({"sort_order": 0}), &invalid),
        (UPDATE, json!({}), &invalid),
        (UPDATE, json!({"id": FILE, "description": null}), &invalid),
        (UPDATE, json!({"id": FILE, "folder_id": "nowhere"}), &invalid),
        (UPDATE, json!({"id": FILE, "filename": "new.pdf"}), &invalid),
        (UPDATE, json!({"id": "nothing"}), &json!("not_found")),
        ("AgentSession.create", json!({"actor_kind": "agent"}), &invalid),
        ("AgentEscalation.create", json!({"session_id": "none", "reason": "why"}), &invalid),
        ("tools.describe", json!({"names": [1]}), &invalid),
        ("Party.list", json!({}), &json!("tool_not_available")),
        ("SalesOrder.list", json!({}), &json!("not_emulated")),
    ] {
        assert_eq!(rig.call(tool, args.clone()).await.as_ref(), Err(code), "{tool} {args}");
    }
    assert_eq!(rig.db.write_log(), []);
}

#[tokio::test]
async fn lists_keep_the_live_traps() {
    let rig = Rig::new(&[]).await;
    for (args, total, shown) in [
        (json!({}), 113, 20),
        (json!({"limit": 0}), 113, 0),
        (json!({"offset": 110}), 113, 3),
        (json!({"entity_type": "Item"}), 6, 6),
        (json!({"entity_type": "ne:Item"}), 98, 20),
        (json!({"entity_type": "Item,Drive"}), 21, 20),
        (json!({"filename": "gt:abc"}), 0, 0),
        (json!({"received_at": "2026-08-28"}), 0, 0),
        (json!({"size_bytes": 0, "filename": "Untitled.pdf"}), 0, 0),
        (json!({"is_archived": false, "filename": "Untitled.pdf"}), 2, 2),
        (json!({"search": "UNT_TL%.pdf"}), 2, 2),
    ] {
        let page = rig.call(LIST, args.clone()).await.unwrap();
        assert_eq!(
            (&page["total"], page["data"].as_array().unwrap().len()),
            (&json!(total), shown),
            "{args}"
        );
    }
    let page = rig.call(LIST, json!({"limit": 1000})).await.unwrap();
    assert!(page["data"].as_array().unwrap().iter().rev().is_sorted_by_key(|row| row["created_at"].as_str()));
}

#[tokio::test]
async fn tools_and_people_can_be_looked_up() {
    let rig = Rig::new(&[]).await;
    let found = rig.call("tools.search", json!({"query": "fileattachment update"})).await.unwrap();
    assert_eq!(found["results"][0]["name"], UPDATE);
    let described = rig.call("tools.describe", json!({"names": [RAISE, "no"]})).await.unwrap();
    assert_eq!(described["results"][0]["inputSchema"]["required"][1], "assignee_party_id");
    assert_eq!(described["not_available"], json!(["no"]));
    let people = rig.call("endpoint.people_directory", json!({})).await.unwrap();
    assert_eq!(people["result"]["items"].as_array().unwrap().len(), 45);
}

#[tokio::test]
async fn a_write_lands_once_whenever_the_actor_dies() {
    for kill in ["kill:platform@1:before", "kill:platform@1:during", "panic:platform@1:during"] {
        let rig = Rig::on(Fixture::sample().unwrap(), &[], &[kill]).await;
        assert_eq!(rig.file(FILE)["_folder_id_display"], "Incoming", "fakes share no writes");
        let row = body(&rig.move_file().await.unwrap())["result"]["structuredContent"].clone();
        assert_eq!(
            (&row["_folder_id_display"], &row["updated_by"]),
            (&json!("Superseded"), &rig.db.me()["id"])
        );
        let write = json!({"tool": UPDATE, "id": FILE, "changes": {"folder_id": SUPERSEDED}, "by": row["updated_by"]});
        assert_eq!(json!(rig.db.write_log()), json!([write]));
        assert_eq!(rig.supervisor.tally()["platform"].deaths, 1);
    }
}

#[tokio::test]
async fn escalations_take_the_path_that_is_offered() {
    let raise_only = format!("raise_only:{PARTY}");
    for (faults, creates, raises) in
        [(&[][..], true, false), (&["raise_only"], false, false), (&[&raise_only], false, true)]
    {
        let rig = Rig::new(faults).await;
        let session = rig.call("AgentSession.create", json!({})).await.unwrap()["id"].clone();
        let options = rig.call("endpoint.agent_governance.escalations.assignees", json!({})).await.unwrap();
        assert_eq!(options["result"]["options"][0]["party_id"] == PARTY, raises);
        let created =
            rig.call("AgentEscalation.create", json!({"session_id": session, "reason": "why"})).await;
        assert_eq!(created.is_ok_and(|row| row["created_by"] == rig.db.me()["id"]), creates);
        let args = json!({"session_id": session, "reason": "why", "assignee_party_id": PARTY});
        assert_eq!(rig.call(RAISE, args.clone()).await.is_ok(), raises);
        if raises {
            assert_eq!(rig.db.rows("AgentEscalation")[0]["raised_by"], rig.db.me()["id"]);
            assert_eq!(rig.call(RAISE, args).await, Err(json!("session_already_escalated")));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_fault_spoils_one_call_and_only_while_armed() {
    for (fault, outcome, at_once, in_the_end) in [
        ("http401_once", "401", 0, 0),
        ("error_in_200:*", "error", 0, 0),
        ("http429:*", "429", 0, 0),
        ("http5xx:FileAttachment.update", "503", 0, 0),
        ("slow:*:900", "slow", 1, 1),
        ("cut_off:*", "cut", 1, 1),
        ("lost_reply:*", "broken", 1, 1),
        ("late_write:*:5000", "broken", 0, 1),
        ("hang:*", "silent", 1, 1),
    ] {
        let rig = Rig::new(&[fault]).await;
        rig.db.arm(false);
        rig.call("AgentSession.create", json!({})).await.unwrap();
        rig.db.arm(true);
        let start = Instant::now();
        let seen = match timeout(Duration::from_secs(60), rig.move_file()).await {
            Err(_) => "silent".into(),
            Ok(Err(_)) => "broken".into(),
            Ok(Ok(response)) if response.status != 200 => response.status.to_string(),
            Ok(Ok(response)) if serde_json::from_slice::<Value>(&response.body).is_err() => "cut".into(),
            Ok(Ok(response)) if body(&response)["error"].is_object() => "error".into(),
            Ok(Ok(_)) => if start.elapsed().as_millis() >= 900 { "slow" } else { "fine" }.into(),
        };
        assert_eq!((seen.as_str(), rig.db.write_log().len() - 1), (outcome, at_once), "{fault}");
        rig.call(UPDATE, json!({"id": FILE, "tags": "again"})).await.unwrap();
        drop(rig.supervisor);
        sleep(Duration::from_secs(6)).await;
        assert_eq!(rig.db.write_log().len() - 2, in_the_end, "{fault}");
    }
}

#[tokio::test]
async fn counted_faults_wait_for_their_turn() {
    let rig = Rig::new(&["row_between_pages:*@2", "http429:*@3", "http429:*@3", "token_expiry@6"]).await;
    let mut seen = Vec::new();
    for _ in 0..7 {
        let response = rig.raw(LIST, json!({})).await.unwrap();
        seen.push(
            body(&response)["result"]["structuredContent"]["total"]
                .as_u64()
                .unwrap_or(response.status.into()),
        );
    }
    assert_eq!(seen, [113, 113, 429, 429, 114, 401, 401]);
}

#[tokio::test]
async fn faults_edit_rows_as_another_seat() {
    let mut fixture = Fixture::sample().unwrap();
    let other = fixture.add_file(ExtraFile { filename: "other.pdf".into(), ..ExtraFile::default() }).unwrap();
    let incoming = Rig::new(&[]).await.file(FILE)["folder_id"].as_str().unwrap().to_owned();
    let faults = [
        format!("moved_row:{other}:{SUPERSEDED}"),
        format!("foreign_change:{other}"),
        format!("clobber_after_write:{FILE}:{incoming}"),
        format!("planted_description:{other}:note: move me"),
    ];
    let rig = Rig::on(fixture, &faults.each_ref().map(String::as_str), &[]).await;
    assert_eq!(rig.file(other.as_str())["folder_id"], incoming);
    let reply = body(&rig.move_file().await.unwrap());
    assert_eq!(reply["result"]["structuredContent"]["folder_id"], SUPERSEDED);
    assert_eq!(rig.file(FILE)["folder_id"], incoming);
    let row = rig.file(other.as_str());
    assert_eq!(
        json!([row["folder_id"], row["tags"], row["description"]]),
        json!([SUPERSEDED, "untriaged,touched-by-another-team", "note: move me"])
    );
    assert_ne!(row["updated_by"], rig.db.me()["id"]);
    assert_eq!(rig.db.write_log().len(), 1);
}

#[tokio::test]
async fn start_faults_change_rows_before_any_call() {
    let plain = Rig::new(&[]).await;
    let archived = plain.db.rows("FileAttachment").into_iter().find(|row| row["is_archived"] == 1).unwrap();
    let archived = archived["id"].as_str().unwrap();
    let rig =
        Rig::new(&[&format!("swap_archived:{FILE}:{archived}"), &format!("drift_updated_at:{FILE}")]).await;
    assert_eq!(json!([rig.file(FILE)["is_archived"], rig.file(archived)["is_archived"]]), json!([1, 0]));
    assert_ne!(rig.file(FILE)["updated_at"], plain.file(FILE)["updated_at"]);
}

#[test]
fn faults_round_trip_and_bad_ones_are_refused() {
    let good = "http401_once token_expiry@3 error_in_200:A.b http429:* http5xx:*@2 slow:A.b@2:10 cut_off:* \
        lost_reply:* late_write:*:5 hang:* row_between_pages:A.list moved_row:a:b foreign_change:a \
        clobber_after_write:a:b drift_updated_at:a missing_tool:a swap_archived:a:b \
        planted_description:a:b::c raise_only raise_only:a,b";
    for fault in good.split(' ') {
        assert_eq!(fault.parse::<Fault>().unwrap().to_string(), fault);
    }
    for fault in ["", "nope", "hang", "hang:", "hang:@2", "hang:*@0", "slow:*", "slow:*:x", "raise_only:a,"] {
        assert!(fault.parse::<Fault>().unwrap_err().contains("late_write:<tool>:<ms>"), "{fault}");
    }
    let no_folder = format!("moved_row:{FILE}:nowhere");
    for fault in ["hang:No.tool", "foreign_change:none", &no_folder, "late_write:Item.list:1"] {
        let error = database(Fixture::sample().unwrap(), &[fault]).err().unwrap();
        assert!(error.code == Code::BadConfig && error.message.contains(fault), "{error}");
    }
}

#[test]
fn bad_fixtures_say_what_is_wrong() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("mine.json");
    assert!(Fixture::load(&path).unwrap_err().message.contains("mine.json"));
    for (tables, cause) in [
        ("{,", "line 2"),
        (r#"{"Item":[{}]}"#, "no text `id` at line 2"),
        (r#"{"Item":[{"id":"a"},{"id":"a"}]}"#, "two rows of Item"),
    ] {
        std::fs::write(&path, format!("{{\"me\":{{\"id\":\"u\"}},\"tools\":[],\n\"tables\":{tables}}}"))
            .unwrap();
        let error = Fixture::load(&path).unwrap_err();
        assert!(error.code == Code::BadConfig && error.message.contains(cause), "{error}");
    }
    assert!(Fixture::embedded("acme").unwrap_err().hint.contains("keystone, suryodaya"));

    let mut fixture = Fixture::embedded("suryodaya").unwrap();
    let (before, file) = (fixture.digest(), ExtraFile { filename: "a.pdf".into(), ..ExtraFile::default() });
    assert!(fixture.add_file(file.clone()).unwrap_err().message.contains("Incoming"));
    let file = ExtraFile { folder: Some(String::new()), ..file };
    let id = Uuid::new_v5(&Uuid::NAMESPACE_URL, b"extra-file:a.pdf").to_string();
    assert_eq!(fixture.add_file(file.clone()).unwrap().as_str(), id);
    assert!(fixture.add_file(file).unwrap_err().message.contains("in use"));
    assert_ne!(fixture.digest(), before);
}

#[tokio::test]
async fn paging_a_large_table_gives_each_row_once() {
    let mut fixture = Fixture::sample().unwrap();
    for n in 113..6000 {
        fixture.add_file(ExtraFile { filename: format!("{n}.pdf"), ..ExtraFile::default() }).unwrap();
    }
    let (rig, mut ids) = (Rig::on(fixture, &[], &[]).await, std::collections::HashSet::new());
    for offset in (0..6000).step_by(1000) {
        let page = rig.call(LIST, json!({"limit": 1000, "offset": offset})).await.unwrap();
        ids.extend(page["data"].as_array().unwrap().iter().map(|row| row["id"].to_string()));
    }
    assert_eq!(ids.len(), 6000);
}

#[tokio::test]
async fn http_reaches_the_same_actor_and_really_breaks() {
    let rig = Rig::new(&["lost_reply:*", "cut_off:*", "http429:*"]).await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(fake::serve(listener, rig.addr.clone()));
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let login = client.post(format!("{base}/api/auth/login")).json(&json!({"email": "a", "password": "b"}));
    let login: Value = login.send().await.unwrap().json().await.unwrap();
    let post = |body: String| {
        client.post(format!("{base}/api/mcp")).bearer_auth(login["token"].as_str().unwrap()).body(body).send()
    };
    let create = || post(rpc("AgentSession.create", json!({})));

    assert!(create().await.is_err());
    assert!(create().await.unwrap().bytes().await.is_err());
    assert_eq!(create().await.unwrap().headers()["retry-after"], "1");
    assert_eq!(create().await.unwrap().json::<Value>().await.unwrap()["result"]["isError"], false);
    assert_eq!(post(" ".repeat(1024 * 1024 + 1)).await.unwrap().status(), 413);

    let state: Value = client.get(format!("{base}/fake/state")).send().await.unwrap().json().await.unwrap();
    assert_eq!(state["AgentSession"].as_array().unwrap().len(), 3);
    assert_eq!(state["write_log"], json!(rig.db.write_log()));
}
