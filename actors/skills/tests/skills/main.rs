//! The skills as real actors, on a drive in memory that holds the sample scenario.
#![cfg(test)]

mod answers;
mod drawings;
mod filing;
mod placing;
mod reports;

use std::sync::Arc;
use std::time::Duration;

use drive::{
    Action, File, FileFilter, Folder, Listing, Part, ReadMsg, Reader, Record, Row, Scope, Seat, SeatMsg,
};
use serde_json::Value;
use skills::{Context, Finding, Request, Rules, Skill, Skills};
use supervision::{Code, Error, KillPoint, Result, Service, Supervisor};

const SEAT: &str = "our-seat";

#[derive(Clone)]
struct Sample {
    files: Vec<File>,
    folders: Vec<Folder>,
    parts: Vec<Part>,
    scope: Scope,
    /// How the access log and the overview fail, if they do.
    fault: Option<Code>,
    kill_points: Vec<KillPoint>,
}

impl Sample {
    fn new() -> Self {
        let fixture: Value =
            serde_json::from_str(include_str!("../../../../fixtures/keystone.json")).unwrap();
        let table = |name: &str| fixture["tables"][name].as_array().unwrap().iter();
        let string = |value: &Value| value.as_str().map(String::from);
        let file = |row: &Value| File {
            id: row["id"].as_str().unwrap().into(),
            name: string(&row["filename"]).unwrap(),
            folder: row["folder_id"].as_str().map(Into::into),
            size: row["size_bytes"].as_f64().map(|size| size as u64),
            disk: None,
            row: Some(Box::new(Row {
                entity_type: string(&row["entity_type"]),
                entity_id: string(&row["entity_id"]),
                description: string(&row["description"]).unwrap_or_default(),
                tags: row["tags"]
                    .as_str()
                    .into_iter()
                    .flat_map(|tags| tags.split(','))
                    .map(str::to_lowercase)
                    .collect(),
                party: row["party_id"].as_str().map(Into::into),
                party_name: string(&row["_party_id_display"]),
                from_email: string(&row["from_email"]),
                content_hash: string(&row["content_hash"]),
                archived: row["is_archived"] == 1,
                withheld: row["entity_type"] == "EsignDocument",
                created_at: string(&row["created_at"]),
                ..Row::default()
            })),
        };
        let folder = |row: &Value| Folder {
            id: row["id"].as_str().unwrap().into(),
            name: string(&row["name"]).unwrap(),
            parent: None,
            archived: false,
            disk: None,
        };
        let part = |row: &Value| Part {
            id: row["id"].as_str().unwrap().into(),
            code: string(&row["code"]).unwrap(),
            name: string(&row["name"]),
            released: None,
        };
        Self {
            files: table("FileAttachment").map(file).collect(),
            folders: table("DriveFolder").map(folder).collect(),
            parts: table("Item").map(part).collect(),
            scope: Scope { folders: vec!["Incoming".into()], ids: None },
            fault: None,
            kill_points: Vec::new(),
        }
    }

    /// Adds a file of 1,000 bytes.
    fn add(&mut self, id: &str, name: &str, folder: &str) -> &mut Row {
        let folder = self.folders.iter().find(|known| known.name == folder).map(|folder| folder.id.clone());
        self.files.push(File {
            id: id.into(),
            name: name.into(),
            folder,
            size: Some(1000),
            row: Some(Box::default()),
            disk: None,
        });
        self.files.last_mut().unwrap().row.as_mut().unwrap()
    }

    /// The file whose id starts with `id`.
    fn file(&mut self, id: &str) -> &mut File {
        self.files.iter_mut().find(|file| file.id.as_str().starts_with(id)).unwrap()
    }

    fn row(&mut self, id: &str) -> &mut Row {
        self.file(id).row.as_mut().unwrap()
    }

    fn unless_faulty<T>(&self, value: T) -> Result<T> {
        self.fault.map_or(Ok(value), |code| Err(Error::new(code, "It broke.", "Try again.")))
    }

    async fn try_run(&self, skill: Skill, arguments: Value) -> Result<Finding> {
        self.ask(Request::parse(skill, &arguments)?).await
    }

    async fn ask(&self, request: Request) -> Result<Finding> {
        let supervisor = Supervisor::start(self.kill_points.clone()).await?;
        let drive = supervisor.spawn("drive", self.clone());
        let reader = Reader::of_platform(drive.narrow(Asked::Read), drive.narrow(Asked::Seat));
        let skills = Skills::start(&supervisor, &reader, Rules::built_in()?);
        let context = Context {
            may_not_quote: false,
            question: String::new(),
            scope: self.scope.clone(),
            today: jiff::civil::date(2026, 1, 2),
            past: Default::default(),
        };
        skills.run(request, Arc::new(context)).await
    }

    async fn run(&self, skill: Skill, arguments: Value) -> Finding {
        self.try_run(skill, arguments).await.unwrap()
    }

    async fn tidy(&self) -> Finding {
        self.run(Skill::TriageFolder, Value::Null).await
    }
}

enum Asked {
    Read(ReadMsg),
    Seat(SeatMsg),
}

impl Service for Sample {
    type Msg = Asked;
    type State = ();

    const IN_FLIGHT: usize = 4;
    const DEADLINE: Duration = Duration::from_secs(30);

    fn label(message: &Asked) -> &'static str {
        match message {
            Asked::Read(read) => read.into(),
            Asked::Seat(read) => read.into(),
        }
    }

    async fn handle(self: &Arc<Self>, (): &(), message: Asked) {
        match message {
            Asked::Seat(SeatMsg::Seat(reply)) => {
                let apps = vec!["drive".into(), "email".into()];
                reply.send(Ok(Seat { id: SEAT.into(), company_id: None, apps }));
            }
            Asked::Read(ReadMsg::Refresh(reply)) => reply.send(Ok(())),
            Asked::Read(ReadMsg::Files(filter, reply)) => {
                let mut files = self.files.clone();
                if let FileFilter::LinkedTo(part) = filter {
                    files.retain(|file| {
                        file.row.as_ref().unwrap().entity_id.as_deref() == Some(part.as_str())
                    });
                }
                reply.send(Ok(Arc::new(Listing { files, ..Listing::default() })));
            }
            Asked::Read(ReadMsg::Folders(reply)) => reply.send(Ok(self.folders.clone().into())),
            Asked::Read(ReadMsg::Parts(reply)) => reply.send(Ok(self.parts.clone().into())),
            Asked::Seat(SeatMsg::Uploaders(files, reply)) => {
                reply.send(
                    self.unless_faulty(files.iter().map(|id| (id.clone(), "Scanner".into())).collect()),
                );
            }
            Asked::Seat(SeatMsg::OverviewTotal(reply)) => reply.send(self.unless_faulty(15)),
            other => panic!("no skill asks for {}", Self::label(&other)),
        }
    }
}

/// The first record about the file whose id starts with `id`.
fn about<'a>(finding: &'a Finding, id: &str) -> Option<&'a Record> {
    finding
        .records
        .iter()
        .find(|record| record.target_id.as_ref().is_some_and(|target| target.starts_with(id)))
}

fn action(finding: &Finding, id: &str) -> Option<Action> {
    about(finding, id).map(|record| record.action())
}

/// Checks the plain answer for each phrase. One that starts with `!` must be absent.
#[track_caller]
fn says(records: &[Record], phrases: &[&str]) {
    let text = answer::render(records).plain();
    for phrase in phrases {
        let holds =
            phrase.strip_prefix('!').map_or_else(|| text.contains(phrase), |absent| !text.contains(absent));
        assert!(holds, "{phrase}\n\n{text}");
    }
}
