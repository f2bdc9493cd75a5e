//! What a real OTLP receiver gets from the binary, and what `runs trace` draws from the log.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::routing::post;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::trace::v1::Span;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode as SpanStatus;
use prost::Message;
use serde_json::{Value, json};

use crate::support::{BOTH_JOBS, PASSWORD, Server, User, serve, text};

const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
const ROOT: &str = "invoke_agent files-agent";

struct Receiver {
    url: String,
    bodies: Arc<Mutex<Vec<Bytes>>>,
    _runtime: tokio::runtime::Runtime,
}

impl Receiver {
    fn start() -> Self {
        Self::refusing(0)
    }

    /// Answers its first `refusals` requests with an error.
    fn refusing(refusals: usize) -> Self {
        let bodies = Arc::<Mutex<Vec<Bytes>>>::default();
        let kept = bodies.clone();
        let receive = move |body: Bytes| async move {
            let mut kept = kept.lock().unwrap();
            kept.push(body);
            if kept.len() > refusals { StatusCode::OK } else { StatusCode::BAD_REQUEST }
        };
        let (runtime, url) = serve(axum::Router::new().route("/v1/traces", post(receive)));
        Self { url, bodies, _runtime: runtime }
    }

    fn traces(&self) -> Vec<Trace> {
        let mut traces = HashMap::<_, Vec<_>>::new();
        for body in self.bodies.lock().unwrap().iter() {
            let resources = ExportTraceServiceRequest::decode(body.clone()).unwrap().resource_spans;
            for span in resources.into_iter().flat_map(|sent| sent.scope_spans).flat_map(|sent| sent.spans) {
                traces.entry(span.trace_id.clone()).or_default().push(span);
            }
        }
        traces.into_values().map(Trace::whole).collect()
    }

    #[track_caller]
    fn only_trace(&self) -> Trace {
        let mut traces = self.traces();
        assert_eq!(traces.len(), 1);
        traces.remove(0)
    }

    #[track_caller]
    fn assert_never_saw(&self, words: &[&str]) {
        let sent = String::from_utf8_lossy(&self.bodies.lock().unwrap().concat()).into_owned();
        assert!(sent.contains(ROOT));
        assert_eq!(words.iter().find(|word| sent.contains(**word)), None);
    }
}

struct Trace(Vec<Span>);

impl Trace {
    /// Checks that there is one root and that no span lacks its parent.
    fn whole(spans: Vec<Span>) -> Self {
        let ids: HashSet<_> = spans.iter().map(|span| &span.span_id).collect();
        let tops = spans.iter().filter(|span| !ids.contains(&span.parent_span_id));
        let tops: Vec<_> = tops.map(|span| (span.name.as_str(), span.parent_span_id.len())).collect();
        assert_eq!((tops, ids.len()), (vec![(ROOT, 0)], spans.len()));
        Self(spans)
    }

    fn count(&self, prefix: &str) -> usize {
        self.0.iter().filter(|span| span.name.starts_with(prefix)).count()
    }

    #[track_caller]
    fn span(&self, name: &str) -> &Span {
        self.0.iter().find(|span| span.name == name).unwrap_or_else(|| panic!("no span is named {name}"))
    }

    /// The name and `error.type` of each span whose status is an error.
    fn failures(&self) -> Vec<(&str, Value)> {
        let failed = |span: &&Span| span.status.as_ref().is_some_and(|it| it.code() == SpanStatus::Error);
        self.0.iter().filter(failed).map(|span| (span.name.as_str(), attribute(span, "error.type"))).collect()
    }
}

fn attribute(span: &Span, key: &str) -> Value {
    let found = span.attributes.iter().find(|attribute| attribute.key == key);
    match found.and_then(|attribute| attribute.value.clone()?.value) {
        Some(Any::StringValue(text)) => json!(text),
        Some(Any::IntValue(number)) => json!(number),
        Some(Any::DoubleValue(number)) => json!(number),
        _ => Value::Null,
    }
}

fn scripted(user: User, turns: Value) -> User {
    let script = user.save("script.json", turns.to_string());
    user.flags(&["--model-script", &script])
}

#[test]
fn one_question_is_one_trace_with_its_cost_and_none_of_its_text() {
    let (receiver, server) = (Receiver::start(), Server::start(&["--faults", "token_expiry@6"]));
    let user = User::live(&server.url).env(ENDPOINT, &receiver.url);
    let report = user.json(&["ask", BOTH_JOBS, "--apply"], 0);
    let trace = receiver.only_trace();

    for (name, key, expected) in [
        (ROOT, "gen_ai.operation.name", &json!("invoke_agent")),
        (ROOT, "gen_ai.provider.name", &json!("scripted")),
        (ROOT, "gen_ai.conversation.id", &report["run"]),
        (ROOT, "files_agent.status", &report["status"]),
        (ROOT, "files_agent.writes", &report["writes"]),
        (ROOT, "files_agent.cost.mcp_calls", &report["cost"]["mcp_calls"]),
        (ROOT, "files_agent.cost.usd", &report["cost"]["usd"]),
        ("chat scripted", "gen_ai.usage.input_tokens", &json!(0)),
        ("execute_tool find_drawing", "gen_ai.tool.name", &json!("find_drawing")),
        ("tools/call FileAttachment.update", "mcp.method.name", &json!("tools/call")),
    ] {
        assert_eq!(&attribute(trace.span(name), key), expected, "{name} {key}");
    }
    assert_eq!(trace.span("tools/call FileAttachment.update").kind(), SpanKind::Client);
    assert_eq!((trace.count("login"), trace.count("relogin"), trace.failures()), (1, 1, vec![]));
    for actor in
        ["agent", "model", "guard", "find_drawing", "triage_folder", "mcp", "session", "budget", "trace"]
    {
        assert!(trace.0.iter().any(|span| attribute(span, "actor") == actor), "{actor}");
    }
    // Of the bookkeeping, only the synced intents and the run's end show.
    assert_eq!(
        (report["writes"].as_u64(), trace.count("budget ")),
        (Some(trace.count("trace ") as u64 - 1), 1)
    );
    receiver.assert_never_saw(&[
        PASSWORD,
        "J-BRKT-04",
        "incoming folder",
        "W9_JMiller",
        "Purchasing",
        "Bearer",
    ]);

    // The log has the same spans, less the one in which it is closed.
    let logged = user.json(&["runs", "trace", "last"], 0);
    assert_eq!(
        (logged["spans"].as_array().unwrap().len() + 1, &logged["dropped"]),
        (trace.0.len(), &json!(0))
    );
}

#[test]
fn a_folder_run_is_drawn_with_no_collector_and_sends_no_file_names_to_one() {
    let (receiver, user) = (Receiver::start(), User::new());
    user.json(&["demo", "office"], 0);
    user.json(&["--root", "office", "tidy"], 0);
    let drawn = user.run(&["runs", "trace", "last"]).stdout;
    let names = [ROOT, " guard call", "  execute_tool triage_folder", "   triage_folder run", "    folder "];
    assert!(names.iter().all(|name| drawn.lines().any(|line| line.starts_with(name))), "{drawn}");
    assert!(drawn.lines().all(|line| line.contains('█') && line.ends_with('s')), "{drawn}");

    user.env(ENDPOINT, &receiver.url).json(&["--root", "office", "tidy", "--apply"], 0);
    assert_eq!(attribute(receiver.only_trace().span(ROOT), "gen_ai.provider.name"), "none");
    receiver.assert_never_saw(&["office", ".pdf", "Invoice", "Incoming"]);
}

#[test]
fn denials_and_caps_show_and_an_invented_tool_name_does_not() {
    let receiver = Receiver::start();
    let turns = json!([{"tool_name": "leak_the_payroll"}, {"tool_name": "drive_overview", "repeat": true}]);
    let user = scripted(User::new().env(ENDPOINT, &receiver.url), turns);
    user.json(&["ask", "anything", "--max-turns", "2"], 2);
    let trace = receiver.only_trace();
    for failure in [("execute_tool invalid", json!("unknown_tool")), (ROOT, json!("max_turns"))] {
        assert!(trace.failures().contains(&failure), "{:?}", trace.failures());
    }
    assert_eq!(attribute(trace.span(ROOT), "files_agent.status"), "aborted");
    receiver.assert_never_saw(&["payroll", "anything"]);
}

/// Makes 600 calls to the platform, which is several thousand spans.
fn long_run(receiver: &Receiver) -> (User, String) {
    let calls = vec![json!({"name": "mcp__DriveFolder__list", "arguments": {"limit": 1}}); 10];
    let mut turns = vec![json!({"tool_calls": calls}); 60];
    turns.extend([json!({"tool_name": "no_such_tool"}), json!({"text": "Done."})]);
    let user = scripted(User::new().env(ENDPOINT, &receiver.url), turns.into());
    let ran = user.run(&["ask", "x", "--max-turns", "99", "--max-calls", "999", "--max-tool-calls", "999"]);
    assert_eq!(ran.code, 0, "{ran:?}");
    (user, ran.stderr)
}

#[test]
fn thousands_of_spans_are_exported_whole_and_logged_within_bounds() {
    let receiver = Receiver::start();
    let (user, stderr) = long_run(&receiver);
    assert!(!stderr.contains("collector"), "{stderr}");
    let trace = receiver.only_trace();
    assert!(trace.0.len() > 3000);
    assert_eq!(trace.count("tools/call DriveFolder.list"), 600);

    let logged = user.json(&["runs", "trace", "last"], 0);
    let (kept, dropped) = (logged["spans"].as_array().unwrap(), logged["dropped"].as_u64().unwrap());
    assert_eq!((kept.len(), kept.len() + dropped as usize + 1), (1001, trace.0.len()));
    assert_eq!(text(&kept[1000]["error"]), "unknown_tool");
}

#[test]
fn a_batch_that_is_lost_in_mid_run_is_warned_of() {
    assert_eq!(long_run(&Receiver::refusing(1)).1.matches("did not take the spans").count(), 1);
}

#[test]
fn a_dead_or_hanging_collector_costs_one_warning_and_at_most_a_second() {
    // A port that is bound and not listened on refuses, and no other test can take it meanwhile.
    let dead = tokio::net::TcpSocket::new_v4().unwrap();
    dead.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let hanging = TcpListener::bind("127.0.0.1:0").unwrap();
    for address in [dead.local_addr(), hanging.local_addr()].map(|at| format!("http://{}", at.unwrap())) {
        // Timed from the status line, which ends the run itself. The best of three discounts a busy machine.
        let quick = (0..3).any(|_| {
            let user = User::new().env(ENDPOINT, &address);
            let mut command = user.command(&["find", "J-BRKT-04"]);
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
            assert!(lines.next().unwrap().unwrap().starts_with("completed"));
            let started = Instant::now();
            let rest: Vec<_> = lines.map(Result::unwrap).collect();
            assert!(child.wait().unwrap().success());
            assert!(matches!(&rest[..], [warning] if warning.contains(ENDPOINT)), "{rest:?}");
            started.elapsed() < Duration::from_secs(1)
        });
        assert!(quick, "{address}");
    }
}

#[test]
fn a_killed_actor_leaves_its_cut_handler_and_its_restart_in_the_one_trace() {
    for (fault, actor, cause) in [
        ("kill:mcp@3", "mcp", "killed"),
        ("panic:guard@1:during", "guard", "panicked"),
        ("kill:budget@2:before", "budget", "killed"),
    ] {
        let receiver = Receiver::start();
        let user = User::new().env(ENDPOINT, &receiver.url);
        user.json(&["harness", "run", "D1", "--repeat", "1", "--faults", fault], 0);
        // The harness reads the drive in a run of its own.
        let mut traces = receiver.traces();
        traces.retain(|trace| trace.count("agent ask") > 0);
        let [trace] = &traces[..] else { panic!("{} traces hold the question", traces.len()) };
        assert_eq!(attribute(trace.span(&format!("restart {actor}")), "cause"), cause);
        let cut = |(name, error): &(&str, Value)| name.starts_with(actor) && error == "actor_killed";
        assert!(trace.failures().iter().any(cut), "{fault}: {:?}", trace.failures());
        assert_eq!(attribute(trace.span(ROOT), "files_agent.status"), "completed");
    }
}

#[test]
fn the_standard_variables_are_obeyed_from_the_environment_and_from_dot_env() {
    let (sender, received) = std::sync::mpsc::channel();
    let receive = move |uri: axum::http::Uri, headers: axum::http::HeaderMap, body: Bytes| async move {
        sender.send(format!("{uri} {headers:?} {}", String::from_utf8_lossy(&body))).unwrap();
    };
    let (_runtime, url) = serve(axum::Router::new().fallback(receive));
    let (general, own) =
        (format!("{ENDPOINT}={url}"), format!("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT={url}/own"));
    for (lines, sent, warning) in [
        (&[&general, &own, "OTEL_SERVICE_NAME=front-office"][..], &["/own ", "front-office"][..], ""),
        (
            &[&general, "OTEL_EXPORTER_OTLP_HEADERS=x-team=a%20b"],
            &["/v1/traces ", r#""x-team": "a b""#, "x-protobuf"],
            "",
        ),
        (
            &[&own, "OTEL_EXPORTER_OTLP_PROTOCOL=http/json"],
            &["application/json", "resourceSpans", "files-agent"],
            "",
        ),
        (&[&general, "OTEL_SDK_DISABLED=true"], &[], ""),
        (&[&general, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"], &[], "must be http/protobuf or http/json"),
        (&[&general, "OTEL_EXPORTER_OTLP_TIMEOUT=5s"], &[], "not a number of milliseconds"),
    ] {
        // A proxy that swallows everything, which a loopback collector must not be sent through.
        let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
        let user = || User::new().env("HTTP_PROXY", &format!("http://{}", proxy.local_addr().unwrap()));
        let by_file = user();
        by_file.save(".env", lines.join("\n"));
        let set = |user: User, line: &&str| {
            line.split_once('=').map(|(name, value)| user.env(name, value)).unwrap()
        };
        for user in [lines.iter().fold(user(), set), by_file] {
            let (ran, got) = (user.run(&["find", "J-BRKT-04"]), String::from_iter(received.try_iter()));
            assert!(
                got.is_empty() == sent.is_empty() && sent.iter().all(|it| got.contains(it)),
                "{lines:?}: {got:.300}"
            );
            assert!(
                ran.stderr.contains(warning) && ran.stderr.contains("spans") != warning.is_empty(),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn a_slow_collector_is_waited_for_as_long_as_its_timeout_allows() {
    let (_runtime, url) =
        serve(axum::Router::new().fallback(|| tokio::time::sleep(Duration::from_millis(1200))));
    let warns =
        |user: User| user.env(ENDPOINT, &url).run(&["find", "J-BRKT-04"]).stderr.contains("did not take");
    assert!(warns(User::new()) && !warns(User::new().env("OTEL_EXPORTER_OTLP_TIMEOUT", "20000")));
}
