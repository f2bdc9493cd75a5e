//! A user with an empty home folder, and a platform in another process.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const BOTH_JOBS: &str = "Find the drawing for part J-BRKT-04, and tidy the incoming folder.";
pub const W9: &str = "81857de6-e6e9-41c5-9da8-67cb5d1903c1";
pub const HR: &str = "13c03c65-ddae-4d61-9e2f-b9167168277f";
pub const PASSWORD: &str = "correct horse 9!";

pub struct User {
    pub home: tempfile::TempDir,
    env: Vec<(String, String)>,
    flags: Vec<String>,
}

impl User {
    pub fn new() -> Self {
        Self { home: tempfile::tempdir().unwrap(), env: Vec::new(), flags: Vec::new() }
    }

    /// Logs in to `url` with every gate open.
    pub fn live(url: &str) -> Self {
        let user = Self::new().env("AGENTSWITCH_BASE_URL", url).env("AS_KEYSTONE_PASSWORD", PASSWORD);
        user.env("AS_ALLOW_WRITES", "1").flags(&["--target", "live", "--live-apply"])
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn flags(mut self, flags: &[&str]) -> Self {
        self.flags.extend(flags.iter().map(ToString::to_string));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Saves a file in the working directory and gives its path.
    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path.to_str().unwrap().into()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_files-agent"));
        command.env_clear().envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command.env("FILES_AGENT_HOME", self.path("state")).envs(self.env.iter().cloned());
        command.current_dir(self.home.path()).args(&self.flags).args(args).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        let output = self.command(args).output().unwrap();
        let (stdout, stderr) =
            (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        Ran { code: output.status.code().unwrap(), stdout, stderr }
    }

    /// Runs with `--json`, checks the exit code, and gives the one object on stdout.
    #[track_caller]
    pub fn json(&self, args: &[&str], code: i32) -> Value {
        let ran = self.run(&[args, &["--json"]].concat());
        assert_eq!(ran.code, code, "{args:?}\n{}\n{}", ran.stdout, ran.stderr);
        serde_json::from_str(&ran.stdout).unwrap()
    }

    /// Everything that the agent has stored.
    pub fn stored(&self) -> String {
        let read = |path: &PathBuf| match std::fs::read(path) {
            // A running server may rename or remove a file after it was listed.
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => String::new(),
            bytes => String::from_utf8_lossy(&bytes.unwrap()).into_owned(),
        };
        files_below(&self.path("state")).iter().map(read).collect()
    }
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap());
    entries
        .flat_map(|entry| {
            if entry.file_type().unwrap().is_dir() { files_below(&entry.path()) } else { vec![entry.path()] }
        })
        .collect()
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Killed, as by `kill -9`, when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub url: String,
    http: reqwest::blocking::Client,
    _process: Process,
}

impl Server {
    pub fn start(args: &[&str]) -> Self {
        let user = User::new().flags(&["harness", "serve", "--port", "0", "--password", PASSWORD]);
        let mut child = user.command(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        assert!(url.starts_with("http://127.0.0.1:"), "harness serve {args:?} did not start");
        let http = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { url: url.trim().into(), http, _process: Process(child) }
    }

    fn post(&self, path: &str) -> reqwest::blocking::RequestBuilder {
        self.http.post(format!("{}{path}", self.url))
    }

    pub fn token(&self) -> String {
        let login = self.post("/api/auth/login").json(&json!({"email": "a@b.example", "password": PASSWORD}));
        text(&login.send().unwrap().json::<Value>().unwrap()["token"]).into()
    }

    /// Edits a file as a person would.
    pub fn update(&self, arguments: Value) {
        let params = json!({"name": "FileAttachment.update", "arguments": arguments});
        let call = self
            .post("/api/mcp")
            .json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
        let reply: Value = call.bearer_auth(self.token()).send().unwrap().json().unwrap();
        assert_eq!(reply["result"]["isError"], false, "{reply}");
    }

    pub fn state(&self) -> State {
        State(self.http.get(format!("{}/fake/state", self.url)).send().unwrap().json().unwrap())
    }
}

/// The platform's own tables and write log: the judge of what a run did.
pub struct State(Value);

impl State {
    pub fn rows(&self, table: &str) -> &[Value] {
        self.0[table].as_array().unwrap()
    }

    /// Each file's folder and description.
    pub fn files(&self) -> HashMap<String, (Value, String)> {
        let entry = |row: &Value| {
            (
                row["id"].to_string(),
                (row["folder_id"].clone(), row["description"].as_str().unwrap_or("").into()),
            )
        };
        self.rows("FileAttachment").iter().map(entry).collect()
    }

    /// How many files have a note and how many are escalated, having checked that none has either twice.
    #[track_caller]
    pub fn noted_and_escalated(&self) -> (usize, usize) {
        let notes: Vec<_> =
            self.files().values().map(|(_, text)| text.matches("[Files Agent").count()).collect();
        assert!(notes.iter().all(|count| *count <= 1), "a file has two notes");
        let file = |row: &Value| {
            row["subject"].as_str().or(row["reason"].as_str()).unwrap().split(' ').nth(1).unwrap().to_string()
        };
        let mut escalated: Vec<_> = self.rows("AgentEscalation").iter().map(file).collect();
        escalated.sort();
        assert!(escalated.windows(2).all(|pair| pair[0] != pair[1]), "a file was escalated twice");
        (notes.iter().sum(), escalated.len())
    }
}

pub fn records<'a>(report: &'a Value, action: &str, status: &str) -> Vec<&'a Value> {
    let all = report["records"].as_array().unwrap().iter();
    all.filter(|record| record["action"] == action && record["status"] == status).collect()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub fn keystone() -> Value {
    serde_json::from_str(include_str!("../../fixtures/keystone.json")).unwrap()
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Serves `router` on loopback until the runtime is dropped.
pub fn serve(router: axum::Router) -> (tokio::runtime::Runtime, String) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(async { axum::serve(listener, router).await });
    (runtime, url)
}
