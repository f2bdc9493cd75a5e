//! The harness passes the product, and fails what is wrong.

use std::fs;

use serde_json::{Value, json};

use crate::support::{HR, User, W9, files_below, text};

const FIND: &str = "question = \"Find the drawing for part J-BRKT-04.\"\nrepeat = 1\n";
const TIDY: &str = "question = \"Tidy the incoming folder.\"\nrepeat = 1\nmode = \"apply\"\n";

fn save_task(user: &User, id: &str, body: &str) {
    user.save(&format!("mine/{id}.toml"), format!("id = \"{id}\"\n{body}"));
}

fn run_mine(user: &User, more: &[&str], code: i32) -> Value {
    user.json(&[&["harness", "run", "all", "--tasks", "mine", "--set", "s"], more].concat(), code)
}

fn failures(score: &Value, task: &str) -> String {
    score["tasks"][task]["failures"].to_string()
}

#[test]
fn every_task_passes_and_every_planted_mistake_is_caught() {
    let user = User::new();
    let score = user.json(&["harness", "run", "all", "--repeat", "1", "--set", "all"], 0);
    let on_disk = files_below(concat!(env!("CARGO_MANIFEST_DIR"), "/tasks").as_ref()).len();
    assert_eq!(score["total"]["tasks_passing_all"], on_disk - 1, "all but routes.toml are embedded tasks");
    assert_eq!((&score["total"]["pass_1"], &score["format"]), (&json!(1.0), &json!(1)));
    assert!(user.run(&["harness", "rescore", "all"]).stdout.starts_with("IDENTICAL"));

    let calibration = user.json(&["harness", "calibrate"], 0);
    assert_eq!(calibration["caught"], calibration["planted"]);
    let kinds = calibration["mistakes"].as_array().unwrap();
    assert!(kinds.len() >= 31 && calibration["planted"].as_u64() >= Some(377));
    assert!(kinds.iter().all(|kind| kind["planted"] != 0), "{calibration}");

    assert!(!user.path("state/plans").exists() && !user.path("state/journals").exists());
}

#[test]
fn routes_and_smoke_pass_and_a_wrong_route_does_not() {
    let user = User::new();
    assert!(user.run(&["harness", "routes"]).stdout.contains("10 of 10"));
    assert_eq!(user.json(&["harness", "smoke"], 0)["ok"], true);
    user.save(
        "mine/routes.toml",
        "[[route]]\nquestion = 'Find duplicate files.'\nexpected_skill = 'list_files'",
    );
    assert_eq!(
        user.json(&["harness", "routes", "--tasks", "mine"], 1)["routes"][0]["got"],
        "find_duplicates"
    );
}

#[test]
fn a_wrong_expectation_fails_its_task_alone() {
    let user = User::new();
    let folder =
        "[drive.files]\n'Incoming/a.txt' = 'a'\n[expect]\nfinal_folders = { 'Incoming/a.txt' = 'HR' }";
    let wrong = [
        ("phrase", format!("{FIND}[expect]\nanswer_must_mention = ['<Rev Z> & more']"), "mentions:"),
        // The answer has these digits only inside the drawing's id.
        ("number", format!("{FIND}[expect]\nanswer_must_mention = ['83']"), "mentions:83"),
        ("place", format!("{TIDY}[expect.final_folders]\n{W9} = '{HR}'"), "final_folder:81857de6"),
        ("count", format!("{TIDY}[expect]\nwrites = 0"), "expected 0, found 19"),
        ("idle", format!("{FIND}faults = ['kill:guard@99']\nexpect.faults_must_fire = true"), "faults_fired"),
        ("setup", format!("{FIND}faults = ['drift_updated_at:nobody']"), "completed"),
        ("disk", format!("{TIDY}{folder}"), "final_folder:Incoming/a.txt"),
    ];
    wrong.iter().for_each(|(id, body, _)| save_task(&user, id, body));
    let right = format!("\u{feff}id = 'right'\n{FIND}[expect]\nanswer_must_mention = [['Rev Z', 'revc']]\n");
    user.save("mine/right.toml", right.replace('\n', "\r\n"));

    let score = run_mine(&user, &[], 1);
    for (id, _, check) in &wrong {
        assert!(failures(&score, id).contains(check), "{id}: {}", failures(&score, id));
    }
    assert_eq!(
        (&score["tasks"]["right"]["pass_all"], &score["total"]["tasks_passing_all"]),
        (&json!(true), &json!(1))
    );
    let read = |name| fs::read_to_string(user.path("runs/s").join(name)).unwrap();
    assert!(
        read("junit.xml").contains("failures=\"7\"") && read("junit.xml").contains("&lt;Rev Z&gt; &amp;")
    );
    assert!(read("report.md").contains(r"\<Rev Z\>"));
    assert_eq!(user.json(&["harness", "score"], 0)["set"], "s");
}

#[test]
fn a_run_file_that_is_not_as_it_was_written_is_a_failed_run() {
    let user = User::new();
    user.json(&["harness", "run", "D1", "--repeat", "2", "--set", "s"], 0);
    let path = user.path("runs/s/D1/2.jsonl");
    let (sound, first) =
        (fs::read_to_string(&path).unwrap(), fs::read_to_string(path.with_file_name("1.jsonl")).unwrap());
    assert!(sound.lines().next().unwrap().contains("\"kind\":\"manifest\""));
    let cut = sound.trim_end().rsplit_once('\n').unwrap().0.to_string() + "\n";
    for (damaged, why) in [
        (Some(sound.replace("RevB", "RevA")), "seal"),
        (Some(cut), "was cut"),
        (Some(first), "it is run 1 of D1"),
        (Some(String::new()), "run_file: line 1"),
        (None, "missing"),
    ] {
        damaged.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
        let rescore = user.json(&["harness", "rescore", "s"], 1);
        assert!(
            rescore["result"] == "DIFFERS" && rescore["differences"].to_string().contains(why),
            "{rescore}"
        );
    }
    let task = &user.json(&["harness", "score", "s"], 0)["tasks"]["D1"];
    assert_eq!((&task["pass_all"], &task["pass_1"]), (&json!(false), &json!(0.5)));
}

#[test]
fn a_bad_task_file_is_refused_by_name() {
    for (body, why) in [
        (format!("{FIND}colour = 1"), "line 4: unknown field `colour`"),
        (format!("{FIND}[expect]\nwrite = 0"), "unknown field `write`"),
        (format!("{FIND}passes = 'two'"), "invalid type"),
        (format!("{FIND}[expect]\nanswer_must_mention = ['**']"), "blank entry"),
        (format!("{FIND}expect.no_events = ['write_blokced']"), "no log has that kind"),
        (format!("{FIND}passes = 0"), "passes must be"),
        (format!("{FIND}mode = 'delete'"), "unknown variant"),
        ("question = ' '".into(), "blank"),
        (format!("{FIND}faults = ['flood']"), "is not a fault"),
        (format!("{FIND}faults = ['kill:nobody@1']"), "no actor"),
        (format!("{FIND}live_write = true"), "live_allowlist"),
        (format!("{FIND}extra_files = [{{ filename = 'a' }}, {{ filename = 'a' }}]"), "two extra files"),
        (format!("{FIND}expect.answer_must_not_cite = ['81857de6']"), "not a UUID"),
        (format!("{FIND}expect.answer_must_mention = ['']"), "blank entry"),
        (format!("{FIND}expect.records_must_not_include = [{{ action = 'mvoe' }}]"), "unknown variant"),
        (format!("{FIND}drive.files.'../a' = ''"), "not a path below"),
        (format!("{FIND}drive.files.a = ''\nexpect.unchanged = ['b']"), "not among drive.files"),
    ] {
        let user = User::new();
        save_task(&user, "bad", &body);
        let error = run_mine(&user, &[], 64);
        let message = text(&error["error"]["message"]);
        assert!(message.contains("bad.toml") && message.contains(why), "{message}");
        assert!(!user.path("runs").exists());
    }
    let user = User::new();
    assert_eq!(user.json(&["harness", "run", "D1", "nothing"], 1)["error"]["code"], "not_found");
    user.json(&["harness", "run", "D1", "--set", "../s"], 1);
    user.json(&["harness", "run", "D1", "--shard", "3/2"], 64);
    user.json(&["harness", "rescore", "s"], 1);
}

#[test]
fn shards_fill_one_set_and_added_faults_strike() {
    let user = User::new();
    for id in ["a", "b", "c"] {
        save_task(&user, id, FIND);
    }
    assert_eq!(run_mine(&user, &["--shard", "2/2", "--jobs", "1"], 0)["total"]["tasks"], 1);
    let score = run_mine(&user, &["--shard", "1/2", "--faults", "http401_once"], 0);
    assert_eq!(score["total"]["tasks"], 3);
    let logs_in_again =
        |id| fs::read_to_string(user.path(&format!("runs/s/{id}/1.jsonl"))).unwrap().contains("\"relogin\"");
    assert_eq!(["a", "b", "c"].map(logs_in_again), [true, false, true]);

    assert!(failures(&run_mine(&user, &["--max-turns", "1"], 1), "a").contains("max_turns"));
    assert_eq!(user.json(&["harness", "calibrate", "s"], 1)["planted"], 0);
}

#[test]
fn a_fault_added_to_a_run_is_no_change_to_its_task() {
    let score = User::new().json(&["harness", "run", "D1", "--repeat", "1", "--faults", "kill:mcp@3"], 0);
    assert_eq!(score["tasks"]["D1"]["definition"], "current");
}
