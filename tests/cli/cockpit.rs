//! The web page over real HTTP: who gets in, and what is served. tests/tools/browser.rs uses it as a person would.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use reqwest::blocking::{Client, RequestBuilder};

use crate::share::Share;
use crate::support::{Process, text};

struct Web {
    origin: String,
    token: String,
    http: Client,
    _server: Process,
}

impl Web {
    fn start(share: &Share) -> Self {
        Self::with(share, &[])
    }

    fn with(share: &Share, flags: &[&str]) -> Self {
        let mut server = share
            .user
            .command(&[&["cockpit", "--web"], flags].concat())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (origin, token) = url.split_once("/?token=").unwrap();
        let http = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { origin: origin.into(), token: token.into(), http, _server: Process(server) }
    }

    fn encode(&self, fields: &[(&str, &str)]) -> String {
        url::form_urlencoded::Serializer::new(String::new())
            .append_pair("token", &self.token)
            .extend_pairs(fields)
            .finish()
    }

    fn get(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.http.get(format!("{}{path}?{}", self.origin, self.encode(fields)))
    }

    fn post(&self, fields: &[(&str, &str)]) -> RequestBuilder {
        self.http.post(format!("{}/act", self.origin)).body(self.encode(fields))
    }
}

fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

fn page(request: RequestBuilder) -> String {
    request.send().unwrap().text().unwrap()
}

fn office() -> Share {
    let share = Share::new();
    share.file("filing.toml", "[[doc_type]]\nname = 'i'\npatterns = ['^INV-']\nfolder = 'Accounts'\n");
    share.file("Incoming/INV-1.txt", "invoice").file("Drawings/AB-100_RevB.pdf", "drawing");
    share
}

#[test]
fn only_the_page_itself_with_its_token_gets_in() {
    let share = office();
    let (web, plan) = (Web::start(&share), share.user.json(&["tidy"], 0)["plan"].take());
    let (start, apply) = (share.snapshot(), [("do", "apply"), ("plan", text(&plan))]);
    for (request, expected) in [
        (web.http.get(&web.origin), 403),
        (web.get("/", &[("token", "guess")]), 403),
        (web.get("/", &[]).header("host", "rebound.example"), 403),
        (web.post(&apply).body(format!("do=apply&plan={}", text(&plan))), 403),
        (web.post(&apply).header("origin", "http://elsewhere.example"), 403),
        (web.post(&apply).header("origin", "null"), 403),
        (web.get("/act", &apply), 404),
        (web.post(&[("do", &"x".repeat(70_000))]), 413),
    ] {
        assert_eq!(status(request), expected);
    }
    assert!(share.snapshot() == start);
    assert!(page(web.get("/", &[("part", "ab-100")])).contains("Drawings/AB-100_RevB.pdf"));
    assert!(page(web.post(&[("do", "plan")])).contains("house rule"));
    assert!(page(web.post(&apply).header("origin", &web.origin)).contains("moved to Accounts"));
    assert!(!share.user.stored().contains(&web.token));
}

#[test]
fn a_request_that_follows_an_unread_form_is_answered() {
    let share = office();
    let web = Web::start(&share);
    let long = "x".repeat(70_000);
    for request in [web.post(&[]), web.post(&[]).header("origin", "null"), web.get("/", &[])] {
        let refusal = request.body(long.clone()).send().unwrap();
        assert_eq!(refusal.headers()["connection"], "close");
        refusal.text().unwrap();
        assert_eq!(status(web.get("/act", &[])), 404);
    }
}

#[test]
fn drive_content_is_never_served_as_a_page() {
    let share = office();
    share
        .file("Incoming/a&b'.html", "<script>alert(1)</script> words")
        .file("Incoming/note.txt", "see <img src=x onerror=alert(1)> here");
    share
        .file("Incoming/photo.svg", b"\x89PNG....IEND\xae\x42\x60\x82")
        .file("Drawings/private.png", b"\x89PNG private");
    share.user.json(&["tidy", "--apply"], 0);
    let web = Web::start(&share);
    let response = web.get("/", &[]).send().unwrap();
    assert!(
        response.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'")
    );
    let others = [
        web.get("/", &[("part", "\"><script>")]),
        web.get("/question", &[]),
        web.get("/question", &[("at", "1")]),
    ];
    let shown = response.text().unwrap() + &others.map(page).concat();
    assert!(
        shown.contains("a&amp;b") && !shown.contains("<script>") && !shown.contains("<img src=x"),
        "{shown}"
    );
    assert_eq!(
        web.get("/preview", &[("file", "Incoming/photo.svg")]).send().unwrap().headers()["content-type"],
        "image/png"
    );
    for file in ["Incoming/a&b'.html", "Drawings/private.png", "../state/seals/audit.key"] {
        assert_eq!(status(web.get("/preview", &[("file", file)])), 404, "{file}");
    }
}

#[test]
fn an_answer_from_an_old_page_does_not_move_a_newer_file_and_a_held_call_can_be_approved() {
    let share = office();
    share.file("Incoming/scan.bin", "first");
    let held = share.user.json(&["tidy", "--permission-mode", "prompt"], 5);
    let web = Web::start(&share);
    assert!(page(web.get("/", &[])).contains(text(&held["approval"]["id"])));
    page(web.post(&[("do", "approve"), ("id", text(&held["approval"]["id"]))]));
    assert_eq!(share.user.json(&["tidy", "--permission-mode", "prompt"], 0)["writes"], 1);

    let asked = share.user.json(&["inbox", "list"], 0)["questions"][0]["asked_at"].take();
    share.file("Incoming/scan.bin", "another document");
    share.user.json(&["tidy", "--apply"], 0);
    let answer =
        [("do", "file"), ("file", "Incoming/scan.bin"), ("asked", text(&asked)), ("folder", "Accounts")];
    assert!(page(web.post(&answer)).contains("has changed or moved"));
    assert!(share.root.join("Incoming/scan.bin").exists());
}

#[test]
fn a_read_only_page_neither_writes_nor_approves() {
    let share = office();
    let held = share.user.json(&["tidy", "--permission-mode", "prompt"], 5);
    let web = Web::with(&share, &["--permission-mode", "read-only"]);
    for button in [
        [("do", "approve"), ("id", text(&held["approval"]["id"]))],
        [("do", "apply"), ("plan", text(&held["plan"]))],
    ] {
        assert!(page(web.post(&button)).contains("is read-only"));
    }
    share.user.json(&["tidy", "--permission-mode", "prompt"], 5);
}

#[test]
fn the_page_names_a_drive_that_is_away_and_a_journal_that_is_damaged() {
    let share = office();
    share.user.json(&["tidy", "--apply"], 0);
    let web = Web::start(&share);
    share.unmount();
    for request in [web.get("/", &[]), web.get("/", &[("part", "AB-100")])] {
        let shown = page(request);
        assert!(shown.contains("is not there") && !shown.contains("No question"), "{shown}");
    }
    share.remount();
    let shown = page(web.get("/", &[("part", "AB-100")]));
    assert!(shown.contains("AB-100_RevB.pdf"), "{shown}");
    for journal in crate::support::files_below(&share.user.path("state/journals")) {
        std::fs::write(journal, "spoilt").unwrap();
    }
    assert!(page(web.get("/", &[])).contains("is damaged at line 1"));
}
