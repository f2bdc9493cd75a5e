//! A client in front of the fake, with a script between them that sees every request and may answer it.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Uri};
use budget::{Budget, Caps};
use drive::{Effect, FileFilter, Move, Outcome, Reader, StepKey, Writer};
use parking_lot::Mutex;
use platform::fake::{self, Database, Fixture};
use platform::wire::{Exchange, Method, Request, Response};
use platform::{Connection, Credentials, Platform, Transport};
use serde_json::{Value, json};
use supervision::{Addr, Service, Supervisor};
use trace::{Secrets, Trace};

pub const PASSWORD: &str = "correct horse";
pub const LOGIN: &str = "/api/auth/login";
pub const UPDATE: &str = "FileAttachment.update";
/// A scripted response with this header is sent over HTTP as a body that never ends.
pub const ENDLESS: &str = "x-endless";

/// Given what is asked for (a tool, a method or a path) and how often so far, counting from 1.
type Script = Box<dyn Fn(&str, usize) -> Option<Response> + Send + Sync>;
type Seen = Arc<Mutex<Vec<(String, Value)>>>;

pub struct Setup {
    pub fixture: Fixture,
    pub faults: Vec<String>,
    pub kills: Vec<String>,
    pub script: Script,
    pub http: bool,
    pub url: Option<String>,
    pub credentials: Credentials,
    pub calls: Option<u64>,
}

pub fn setup() -> Setup {
    Setup {
        fixture: Fixture::sample().unwrap(),
        faults: Vec::new(),
        kills: Vec::new(),
        script: Box::new(|_, _| None),
        http: false,
        url: None,
        credentials: Credentials::Password {
            email: "team20@keystone.example".into(),
            password: PASSWORD.into(),
        },
        calls: None,
    }
}

pub async fn with_faults(faults: &[&str]) -> Rig {
    Setup { faults: faults.iter().map(|fault| fault.to_string()).collect(), ..setup() }.start().await
}

pub fn response(status: u16, headers: &[(&str, &str)], body: &str) -> Response {
    let headers = headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Response { status, headers, body: body.into() }
}

pub fn payload(payload: Value) -> Response {
    response(
        200,
        &[],
        &json!({"result": {"content": [{"type": "text", "text": payload.to_string()}]}}).to_string(),
    )
}

/// The sample, edited as JSON.
pub fn edited(edit: impl FnOnce(&mut Value)) -> Fixture {
    let mut fixture = serde_json::from_str(include_str!("../../../../fixtures/keystone.json")).unwrap();
    edit(&mut fixture);
    Fixture::parse(&fixture.to_string()).unwrap()
}

struct Scripted {
    script: Script,
    seen: Seen,
    fake: Addr<Exchange>,
}

impl Service for Scripted {
    type Msg = Exchange;
    type State = ();
    const IN_FLIGHT: usize = 64;
    const DEADLINE: Duration = Duration::from_secs(3600);

    fn label(_: &Exchange) -> &'static str {
        "exchange"
    }

    async fn handle(self: &Arc<Self>, (): &(), Exchange(id, request, reply): Exchange) {
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let what = body["params"]["name"].as_str().or(body["method"].as_str()).unwrap_or(&request.path);
        self.seen.lock().push((what.into(), body["params"].clone()));
        let nth = self.seen.lock().iter().filter(|(seen, _)| seen == what).count();
        reply.send(match (self.script)(what, nth) {
            Some(response) => Ok(response),
            None => self.fake.call(|reply| Exchange(id, request.clone(), reply)).await,
        });
    }
}

async fn serve(scripted: Addr<Exchange>) -> String {
    let forward = async move |method: axum::http::Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        let bearer = headers.get("authorization").map(|value| value.to_str().unwrap().replace("Bearer ", ""));
        let method = if method == "GET" { Method::Get } else { Method::Post };
        let request = Arc::new(Request { method, path: uri.to_string(), bearer, body: body.into() });
        let answer =
            scripted.call(|reply| Exchange(uuid::Uuid::new_v4(), request.clone(), reply)).await.unwrap();
        let (mut builder, mut body) = (axum::http::Response::builder(), Body::from(answer.body));
        for (name, value) in answer.headers {
            if name == ENDLESS {
                let chunk = Bytes::from(vec![b' '; 1 << 20]);
                body = Body::from_stream(futures::stream::repeat(Ok::<_, &str>(chunk)));
            }
            builder = builder.header(name, value);
        }
        builder.status(answer.status).body(body).unwrap()
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(forward)).into_future());
    url
}

pub struct Rig {
    pub reader: Reader,
    pub writer: Writer,
    pub platform: Platform,
    pub database: Arc<Database>,
    pub budget: Budget,
    pub supervisor: Supervisor,
    seen: Seen,
    home: tempfile::TempDir,
}

impl Setup {
    pub async fn start(self) -> Rig {
        let home = tempfile::tempdir().unwrap();
        let supervisor =
            Supervisor::start(self.kills.iter().map(|kill| kill.parse().unwrap()).collect()).await.unwrap();
        let (store, log) = (store::Store::at(home.path()), home.path().join("log"));
        let trace =
            Trace::start(&supervisor, &store, &Secrets::default(), ("r", &log), ("run", json!({}))).unwrap();
        let budget = Budget::start(&supervisor, Caps { calls: self.calls, ..Caps::default() });
        let faults = self.faults.iter().map(|fault| fault.parse().unwrap()).collect();
        let (database, seen) = (Database::new(self.fixture, faults).unwrap(), Seen::default());
        database.require_password(PASSWORD);
        database.arm(true);
        let fake = fake::spawn(&supervisor, database.clone());
        let scripted = supervisor.spawn("script", Scripted { script: self.script, seen: seen.clone(), fake });
        let transport = match self.url {
            Some(url) => Transport::Http(url.parse().unwrap()),
            None if self.http => Transport::Http(serve(scripted).await.parse().unwrap()),
            None => Transport::InProcess(scripted),
        };
        let connection = Connection {
            transport,
            credentials: self.credentials,
            actor_kind: None,
            timeout: Duration::from_secs(60),
        };
        let (reader, writer, platform) = platform::start(&supervisor, connection, &trace, &budget).unwrap();
        Rig { reader, writer, platform, database, budget, supervisor, seen, home }
    }
}

impl Rig {
    /// The `params` of each request for `what`.
    pub fn sent(&self, what: &str) -> Vec<Value> {
        self.seen.lock().iter().filter(|(seen, _)| seen == what).map(|(_, params)| params.clone()).collect()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.home.path().join("log")).unwrap()
    }

    pub fn events(&self, kind: &str) -> usize {
        self.log().matches(&format!("\"kind\":\"{kind}\"")).count()
    }

    pub async fn calls(&self) -> u64 {
        self.budget.spent().await.unwrap().mcp_calls
    }

    /// A move of one file from Incoming to HR.
    pub async fn planned_move(&self) -> Move {
        let (files, folders) =
            (self.reader.files(FileFilter::All).await.unwrap(), self.reader.folders().await.unwrap());
        let file = files.files.iter().find(|file| file.id.as_str() == TIMESHEET).unwrap();
        let place = |name| folders.iter().find(|folder| folder.name == name).unwrap().place();
        let (id, name, description) = (file.id.clone(), file.name.clone(), Some("Filed.".into()));
        Move {
            file: id,
            name,
            from: place("Incoming"),
            to: place("HR"),
            expect: file.stamp(),
            description,
            terms: Default::default(),
        }
    }

    pub async fn write(&self, step: u64, effect: Effect) -> Outcome {
        self.writer.write(&StepKey { run: "r".into(), step }, [effect].into()).await.unwrap().remove(0)
    }
}

pub const TIMESHEET: &str = "6477085f-2a2a-4da8-9009-a86af39e69a0";
