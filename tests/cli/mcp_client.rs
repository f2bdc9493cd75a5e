//! MCP clients that write the wire format by hand: one over stdio, and one over HTTP.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use crate::support::{Process, User};

/// The last revision with a handshake, and the first without.
pub const OLD: &str = "2025-11-25";
pub const NEW: &str = "2026-07-28";

pub struct Client {
    pub process: Process,
    stdout: BufReader<ChildStdout>,
    /// Absent over stdio.
    pub url: Option<String>,
    pub headers: Vec<(&'static str, String)>,
    http: reqwest::blocking::Client,
    name: String,
    version: &'static str,
    pub capabilities: Value,
}

impl Client {
    /// Runs `mcp serve` with `args`, over HTTP if they ask for it, and shakes hands.
    pub fn start(user: &User, args: &[&str], name: &str) -> Self {
        let mut client = Self::spawn(user, args, name, OLD);
        client.greet();
        client
    }

    /// Sends nothing yet.
    pub fn spawn(user: &User, args: &[&str], name: &str, version: &'static str) -> Self {
        let log = std::fs::File::create(user.path("mcp-stderr")).unwrap();
        let mut command = user.command(&[&["mcp", "serve"], args].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let url = args.contains(&"--http").then(|| (&mut stdout).lines().next().unwrap().unwrap());
        let http = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self {
            process: Process(child),
            stdout,
            url,
            headers: Vec::new(),
            http,
            name: name.into(),
            version,
            capabilities: json!({}),
        }
    }

    /// The handshake, or in the newest revision the discovery. Over HTTP it starts a new session.
    pub fn greet(&mut self) -> Value {
        if self.version == NEW {
            return self.request("server/discover", json!({}));
        }
        self.headers.retain(|(name, _)| *name != "mcp-session-id");
        let info = json!({"name": self.name, "version": "1"});
        let hello = self.request(
            "initialize",
            json!({"protocolVersion": self.version, "capabilities": self.capabilities, "clientInfo": info}),
        );
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string();
        match self.url {
            Some(_) => assert_eq!(self.post(&ready).send().unwrap().status(), 202),
            None => self.write(&ready),
        }
        hello
    }

    /// The tool's result, with `isError`, `content` and `structuredContent`.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(reply["result"].is_object(), "{tool}: {reply}");
        reply["result"].take()
    }

    /// The whole reply.
    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.version == NEW {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": NEW,
                "io.modelcontextprotocol/clientInfo": {"name": self.name, "version": "1"},
                "io.modelcontextprotocol/clientCapabilities": self.capabilities,
            });
        }
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string())
    }

    /// Over HTTP, a reply that is not JSON comes back as `{"status": N}`.
    pub fn send(&mut self, message: &str) -> Value {
        if self.url.is_none() {
            self.write(message);
            return self.receive();
        }
        let response = self.post(message).send().unwrap();
        if matches!(response.status().as_u16(), 401 | 413) {
            assert_eq!(response.headers()["connection"], "close", "the body was left unread");
        }
        let session = response.headers().get("mcp-session-id");
        self.headers.extend(session.map(|id| ("mcp-session-id", id.to_str().unwrap().into())));
        let (status, body) = (response.status().as_u16(), response.text().unwrap_or_default());
        let json = |line: &str| serde_json::from_str(line.trim_start_matches("data:")).ok();
        body.lines().find_map(json).unwrap_or(json!({"status": status}))
    }

    pub fn post(&self, message: &str) -> RequestBuilder {
        let sent: Value = serde_json::from_str(message).unwrap_or_default();
        let routing =
            [("mcp-method", sent["method"].as_str()), ("mcp-name", sent["params"]["name"].as_str())];
        let headers = [
            ("accept", "application/json, text/event-stream"),
            ("content-type", "application/json"),
            ("mcp-protocol-version", self.version),
        ]
        .into_iter()
        .chain(routing.into_iter().filter_map(|(name, value)| Some((name, value?))))
        .chain(self.headers.iter().map(|(name, value)| (*name, value.as_str())));
        let request = self.http.post(self.url.as_ref().unwrap()).body(message.to_string());
        headers.fold(request, |request, (name, value)| request.header(name, value))
    }

    /// The next message on stdio.
    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&(&mut self.stdout).lines().next().expect("the server has gone").unwrap())
            .unwrap()
    }

    pub fn write(&mut self, line: &str) {
        self.process.0.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}
