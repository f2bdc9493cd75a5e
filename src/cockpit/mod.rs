//! `cockpit --web`: one local page for people who do not use a terminal.
//!
//! Invariant: the page has no script, and every request is answered here, one at a time, by the same guarded
//! calls that the command line makes.

mod act;
mod door;
mod page;
mod preview;
mod view;

use std::net::Ipv4Addr;

use serde_json::json;
use supervision::{Code, Error, Result};
use tokio::net::TcpListener;

use self::door::{Answer, Fields, Visit};
use crate::cli::{App, Exit, output, signal};

pub async fn serve(app: &App, port: u16) -> Result<Exit> {
    app.settings.look_config("cockpit")?;
    let failed = |cause| {
        let message = format!("Could not serve on port {port}: {cause}.");
        Error::new(
            Code::TransportError,
            message,
            "Choose another with --port, or leave it out for a free one.",
        )
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
    let addr = listener.local_addr().map_err(failed)?;
    let token = uuid::Uuid::new_v4().simple().to_string();
    app.settings.secrets.register(&token);
    let (mut stop, mut visits) = (signal::stop_requests(), door::open(listener, addr.port(), token.clone()));
    let url = format!("http://{addr}/?token={token}");
    app.out.show(&json!({"url": url}), || url.clone());
    output::aside(
        "Open that address in a browser on this machine. Whoever has it can file and undo as you. Ctrl-C stops.",
    );

    let mut desk = Desk { app, token, outcome: None, previewable: Vec::new() };
    loop {
        tokio::select! {
            _ = stop.changed() => return Ok(Exit::Done),
            Some(Visit { path, fields, reply }) = visits.recv() => drop(reply.send(desk.answer(&path, &fields).await)),
        }
    }
}

struct Desk<'a> {
    app: &'a App,
    token: String,
    /// Of the last button, shown once by the page that follows it. A reload then repeats nothing.
    outcome: Option<act::Outcome>,
    /// The files that the page asks about. No other is ever served.
    previewable: Vec<drive::FileId>,
}

impl Desk<'_> {
    async fn answer(&mut self, path: &str, fields: &Fields) -> Answer {
        let settings = &self.app.settings;
        match path {
            "/" => {
                let part = fields.get("part");
                let outcome = match part {
                    Some(part) => Some(act::find(settings, part).await),
                    None => self.outcome.take(),
                };
                let view = view::gather(
                    settings,
                    fields.get("from").and_then(|from| from.parse().ok()).unwrap_or(0),
                )
                .await;
                self.previewable = view
                    .iter()
                    .flat_map(|view| &view.cockpit.open_questions)
                    .map(|question| question.file.clone())
                    .collect();
                Answer::Page(page::render(&self.token, &view, outcome.as_ref(), part.unwrap_or_default()))
            }
            "/preview" => {
                let file = self.previewable.iter().find(|file| Some(file.as_str()) == fields.get("file"));
                let path = settings
                    .root()
                    .ok()
                    .flatten()
                    .zip(file)
                    .and_then(|(root, file)| preview::locate(&root, file));
                path.map_or(Answer::NotFound, Answer::Picture)
            }
            _ => {
                self.outcome = Some(act::perform(settings, fields).await);
                Answer::SeePage
            }
        }
    }
}
