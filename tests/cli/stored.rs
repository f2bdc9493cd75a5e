//! What each release stored still opens. tests/stored holds real files, which are never regenerated.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::desk::client::{Desk, office};
use crate::share::Share;
use crate::support::{Server, User, files_below, text};

/// Gives `user` a copy of the state and working folders that format 1 left.
fn inherit(user: &User) {
    inherit_from("1", user);
}

fn inherit_from(sample: &str, user: &User) {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(sample);
    for path in files_below(&stored) {
        user.save(path.strip_prefix(&stored).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
}

#[test]
fn logs_verify_and_are_retold() {
    let user = User::new();
    inherit(&user);
    let runs = user.json(&["runs", "list"], 0)["runs"].take();
    assert_eq!(runs.as_array().unwrap().len(), 5);
    for run in runs.as_array().unwrap() {
        assert_eq!(user.json(&["audit", "verify", text(&run["run"])], 0)["status"], "valid");
        assert_eq!(user.json(&["runs", "show", text(&run["run"])], 0)["writes"], run["writes"]);
    }
}

#[test]
fn stored_records_are_read_whole() {
    let logs = files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/1/state/runs"));
    let logs: String = logs.iter().map(|log| std::fs::read_to_string(log).unwrap()).collect();
    let events: Vec<Value> = logs.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let records: Vec<_> = events.iter().filter_map(|event| event["records"].as_array()).flatten().collect();
    assert!(records.len() > 40);
    for stored in records {
        let mut expected = stored.clone();
        if stored["action"] == "plan_move" {
            expected["details"]["new_name"] = stored["details"]["new_name"].clone();
        }
        assert_eq!(json!(serde_json::from_value::<drive::Record>(stored.clone()).unwrap()), expected);
    }
}

#[test]
fn a_paused_question_is_resumed_with_its_plan_its_presets_and_its_config() {
    let user = User::new();
    inherit(&user);
    let path = user.path("state/approvals.json");
    let mut ledger: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    ledger["requests"][0]["expires_at"] = json!("9000-01-01T00:00:00Z");
    std::fs::write(&path, ledger.to_string()).unwrap();

    let listed = user.json(&["approvals", "list"], 0);
    assert_eq!(listed["presets"][0]["paths"], json!(["Payroll"]));
    assert_eq!(
        user.json(&["approvals", "approve", text(&listed["pending"][0]["id"]), "--resume"], 0)["writes"],
        19
    );
    assert!(
        text(&user.json(&["tidy", "--target", "live"], 64)["error"]["hint"]).contains("AS_ACME_PASSWORD")
    );
}

#[test]
fn a_journal_keeps_its_inbox_and_can_be_undone() {
    opens_whole(true);
}

#[cfg(unix)]
#[test]
fn a_journal_of_a_drive_that_has_moved_since_can_be_linked() {
    opens_whole(false);
}

/// A journal is named by its drive's path, so renaming it puts this copy of the drive in its old place.
fn opens_whole(is_in_its_old_place: bool) {
    let share = Share::new();
    inherit(&share.user);
    if is_in_its_old_place {
        let journal =
            |root: &str| share.user.path(&format!("state/journals/{}.jsonl", store::short_digest(root)));
        let root = folder::open_root(&share.root).unwrap();
        std::fs::rename(journal("/srv/workshop"), journal(root.to_str().unwrap())).unwrap();
    }
    share.file("filing.toml", std::fs::read(share.user.path("filing.toml")).unwrap());
    share
        .file("Accounts/INV-1.txt", "invoice")
        .file("Incoming/asked.bin", "asked")
        .file("Incoming/dismissed.bin", "dismissed");
    if !is_in_its_old_place {
        assert!(text(&share.user.json(&["inbox", "list"], 3)["error"]["hint"]).contains("/srv/workshop"));
        share.user.json(&["drives", "link", "/srv/workshop"], 0);
    }

    share.user.json(&["doctor"], 0);
    let questions = share.user.json(&["inbox", "list"], 0)["questions"].take();
    assert_eq!(
        (questions.as_array().unwrap().len(), &questions[0]["file"]),
        (1, &json!("Incoming/asked.bin"))
    );
    assert_eq!(share.user.json(&["undo", "last"], 0)["writes"], 1);
    assert!(share.root.join("Incoming/INV-1.txt").exists() && !share.root.join("Accounts").exists());
}

#[test]
fn a_set_rescores_and_its_task_and_fixture_load() {
    let user = User::new();
    inherit(&user);
    std::fs::rename(user.path("sets"), user.path("runs")).unwrap();
    assert!(user.run(&["harness", "rescore", "stored", "--tasks", "tasks"]).stdout.contains("IDENTICAL"));
    user.json(&["harness", "run", "D1", "--tasks", "tasks", "--repeat", "1"], 0);
    assert_eq!(user.json(&["smoke", "--fixture", "fixture.json"], 0)["files"], 25);
}

/// The demo after a pack for Acme, a tidy, a release and a dismissal, by a controller who has an account.
#[test]
fn an_office_keeps_its_accounts_packs_questions_and_releases() {
    let share = Share::new();
    let user = &share.user;
    inherit_from("1-office", user);
    let times: BTreeMap<String, u64> =
        serde_json::from_slice(&std::fs::read(user.path("times.json")).unwrap()).unwrap();
    for (path, seconds) in times {
        let file = std::fs::File::options().write(true).open(share.root.join(path)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    }
    user.json(&["drives", "link", "/srv/shop"], 0);

    let runs = user.json(&["runs", "list"], 0)["runs"].take();
    let verify = |run: &Value| user.json(&["audit", "verify", text(&run["run"])], 0)["status"].take();
    assert_eq!(Vec::from_iter(runs.as_array().unwrap().iter().map(verify)), ["valid"; 4]);
    let questions = user.json(&["inbox", "list"], 0)["questions"].take();
    assert_eq!((&questions[0]["file"], questions.get(1)), (&json!("Incoming/Summer barbecue.pdf"), None));
    assert!(user.run(&["holders", "--stale"]).stdout.contains("Acme  has SHF-2210, revision B, sent "));
    assert_eq!([2, 5], [(); 2].map(|()| user.json(&["undo", "last"], 0)["writes"].as_u64().unwrap()));
    assert!(share.root.join("Incoming/scan0042.pdf").exists());
    assert!(share.root.join("Drawings/SHF-2210_RevB.pdf").exists());
    let desk = Desk::start(&share, &[]);
    assert_eq!(desk.sign_in("cora").get("/register").send().unwrap().status(), 200);
}

/// A write task that was killed after its five moves. The platform is first put as the task left it.
#[test]
fn a_live_snapshot_is_restored_from_its_journal() {
    const OLD_URL: &str = "http://127.0.0.1:33447";
    let server = Server::start(&[]);
    let (user, before) = (User::live(&server.url), server.state().files());
    inherit_from("1-live", &user);
    let read = |name: &str| std::fs::read_to_string(user.path(name)).unwrap();
    let journal = |url: &str| format!("state/journals/{}.jsonl", store::short_digest(url));
    user.save("snapshot-1.meta.json", read("snapshot-1.meta.json").replace(OLD_URL, &server.url));
    std::fs::rename(user.path(&journal(OLD_URL)), user.path(&journal(&server.url))).unwrap();
    for line in read(&journal(&server.url)).lines().filter(|line| !line.is_empty()) {
        if let Some(moved) = serde_json::from_str::<Value>(line).unwrap()["effect"].get("move") {
            let (id, folder) = (&moved["file"], &moved["to"]["id"]);
            server.update(json!({"id": id, "folder_id": folder, "description": moved["description"]}));
        }
    }

    let report = user.json(&["harness", "restore", "snapshot-1.json"], 0);
    assert_eq!(report["restored"].as_array().unwrap().len(), 5);
    assert_eq!(server.state().files(), before);
}

/// No private key is committed, so the sample's is blank. It gets a new pair, and an end that never nears.
#[test]
fn a_certificate_is_found_by_its_name_and_kept() {
    const NAME: &str = "state/certificates/141f2ae6726c9419.json";
    let share = office();
    inherit_from("1-certificate", &share.user);
    let path = share.user.path(NAME);
    let mut kept: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let params = rcgen::CertificateParams::new(vec!["127.0.0.1".to_owned()]).unwrap();
    kept["certificate"] = json!(params.self_signed(&key).unwrap().pem());
    kept["key"] = json!(key.serialize_pem());
    kept["ends"] = json!("9000-01-01");
    share.user.save(NAME, kept.to_string());

    assert!(Desk::start(&share, &["--tls"]).origin.starts_with("https://"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), kept.to_string());
    assert_eq!(files_below(&share.user.path("state/certificates")), [path]);
}
