//! One message per line on stdin and stdout. Every line that is no message gets an error, and reading goes on.
//!
//! Each direction has a thread of its own, so a client that stops reading or writing cannot hold up the shutdown.

use std::io::{self, BufRead, Read, Write};

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ErrorData, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde_json::{Value, json};
use supervision::{Code, Error, Result};
use tokio::sync::{mpsc, oneshot};

use super::{Handler, MAX_REQUEST};

/// How many messages may wait in each direction.
const QUEUE: usize = 32;

struct Lines {
    requests: mpsc::Receiver<ClientJsonRpcMessage>,
    replies: mpsc::Sender<String>,
    has_asked: bool,
}

pub async fn serve(handler: Handler) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        let message =
            format!("Could not serve on stdin and stdout: {}.", drive::text::error(&cause.to_string()));
        Error::new(Code::TransportError, message, "Have the assistant start the server again.")
    };
    let ((arrived, requests), (replies, to_write)) = (mpsc::channel(QUEUE), mpsc::channel(QUEUE));
    let (writing, written) = oneshot::channel::<()>();
    let refusals = replies.downgrade();
    let (host, runtime) = (handler.host.clone(), tokio::runtime::Handle::current());
    let count = move |request: &Value| runtime.block_on(host.count_malformed(request));
    let reader =
        std::thread::Builder::new().spawn(move || read(io::stdin().lock(), &arrived, &refusals, count));
    let writer = std::thread::Builder::new().spawn(move || write(to_write, writing));
    reader.and(writer).map_err(|cause| failed(&cause))?;
    match handler.serve(Lines { requests, replies, has_asked: false }).await {
        Ok(service) => drop(service.waiting().await),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(cause) => return Err(failed(&cause)),
    }
    let _ = written.await;
    Ok(())
}

/// Dropping `_writing` tells that the last reply is out, or that nobody reads them any more.
fn write(mut replies: mpsc::Receiver<String>, _writing: oneshot::Sender<()>) -> io::Result<()> {
    while let Some(reply) = replies.blocking_recv() {
        io::stdout().write_all((reply + "\n").as_bytes())?;
    }
    Ok(())
}

/// Ends with the input, or when either channel has closed.
fn read(
    mut input: impl BufRead,
    requests: &mpsc::Sender<ClientJsonRpcMessage>,
    refusals: &mpsc::WeakSender<String>,
    count_malformed: impl Fn(&Value),
) -> Option<()> {
    loop {
        let mut line = Vec::new();
        input
            .by_ref()
            .take(MAX_REQUEST as u64 + 1)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|read| *read > 0)?;
        let message = if line.len() > MAX_REQUEST && !line.ends_with(b"\n") {
            input.skip_until(b'\n').ok()?;
            let message = format!("A request may have at most {MAX_REQUEST} bytes.");
            Err(refusal(&Value::Null, ErrorData::invalid_request(message, None)))
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            parse(&line)
        };
        let is_custom = matches!(&message, Ok(JsonRpcMessage::Request(it)) if matches!(it.request, ClientRequest::CustomRequest(_)));
        if is_custom || message.is_err() {
            count_malformed(&serde_json::from_slice(&line).unwrap_or_default());
        }
        match message {
            Ok(message) => requests.blocking_send(message).ok()?,
            Err(refusal) => refusals.upgrade()?.blocking_send(refusal).ok()?,
        }
    }
}

fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, String> {
    serde_json::from_slice(line).map_err(|_| match serde_json::from_slice::<Value>(line) {
        Err(cause) => {
            refusal(&Value::Null, ErrorData::parse_error(format!("That is not JSON: {cause}."), None))
        }
        Ok(json) => {
            let message = "Send one JSON-RPC 2.0 request per line, and no batches.";
            refusal(&json["id"], ErrorData::invalid_request(message, None))
        }
    })
}

fn refusal(id: &Value, error: ErrorData) -> String {
    let id = Some(id).filter(|id| id.is_string() || id.is_number());
    json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string()
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_asked |= matches!(message, JsonRpcMessage::Request(_));
        let replies = self.replies.clone();
        async move {
            replies.send(serde_json::to_string(&message)?).await.map_err(|_| io::ErrorKind::BrokenPipe.into())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let message = tokio::select! {
                message = self.requests.recv() => message?,
                () = self.replies.closed() => return None,
            };
            // An answer to nothing would end the handshake.
            if self.has_asked || !matches!(message, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
