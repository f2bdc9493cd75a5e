//! FolderActor: a folder as a drive.
//!
//! Invariant: one batch of writes, or one recovery, runs at a time, and keeps its turn until it ends even
//! if the actor is killed. Held by `a_kill_around_a_write_neither_repeats_nor_loses_it`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use drive::{
    About, Compare, Effect, FileFilter, FileId, Handover, Outcome, Progress, ReadMsg, Reader, Route, StepKey,
    WriteMsg, Writer,
};
use parking_lot::Mutex;
use supervision::{Code, Error, Once, Result, Service, Supervisor};
use tokio::sync::OnceCell;

use crate::read::holds::Holds;
use crate::read::identical::{Groups, identical};
use crate::read::walk::{Walk, walk};
use crate::text::Texts;
use crate::tree::Tree;
use crate::volume::Volume;
use crate::{read, write};

/// Moves per journal sync.
const BATCH: usize = 4000;
/// The longest wait between two looks at a file that is dated in the future.
const SECOND_LOOK: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Setup {
    /// As [`open_root`](crate::open_root) gives it.
    pub root: PathBuf,
    /// How long a file must have been left alone before it may move.
    pub settle: Duration,
    /// The id of the parts list.
    pub parts: Option<String>,
    /// Canonical paths of our own folders, which are no part of the drive even if they lie inside it.
    pub skip: Vec<PathBuf>,
    pub progress: Progress,
    pub texts: Texts,
    pub volume: Arc<dyn Volume>,
}

/// Nothing is read until something is asked.
pub fn start(supervisor: &Supervisor, setup: Setup) -> (Reader, Writer) {
    let Setup { root, settle, parts, skip, progress, texts, volume } = setup;
    let tree = Tree::new(root, volume, &skip);
    let actor =
        FolderActor { tree, settle, parts, progress, texts, writes: Once::default(), turn: Arc::default() };
    let addr = supervisor.spawn("folder", actor);
    (Reader(addr.narrow(FolderMsg::Read)), Writer::new(addr.narrow(FolderMsg::Write), BATCH))
}

enum FolderMsg {
    Read(ReadMsg),
    Write(WriteMsg),
}

struct FolderActor {
    tree: Tree,
    settle: Duration,
    parts: Option<String>,
    progress: Progress,
    texts: Texts,
    writes: Once<StepKey, Vec<Outcome>>,
    turn: Arc<tokio::sync::Mutex<()>>,
}

/// Callers that ask while a walk is under way share it, and a failure is not remembered.
type Walks = Mutex<HashMap<FileFilter, Arc<OnceCell<Walk>>>>;

impl Service for FolderActor {
    type Msg = FolderMsg;
    type State = Walks;
    const IN_FLIGHT: usize = 16;
    /// A backstop: comparing a large share over a slow network takes hours.
    const DEADLINE: Duration = Duration::from_secs(24 * 3600);

    fn label(message: &FolderMsg) -> &'static str {
        match message {
            FolderMsg::Read(read) => read.into(),
            FolderMsg::Write(write) => write.into(),
        }
    }

    async fn handle(self: &Arc<Self>, walks: &Walks, message: FolderMsg) {
        match message {
            FolderMsg::Read(read) => self.read(walks, read).await,
            FolderMsg::Write(WriteMsg::Write(key, effects, reply)) => {
                let work =
                    |actor: &Self, effects: &[Effect]| write::write(&actor.tree, effects, &actor.progress);
                let outcomes = self.writes.run(key, self.clone().in_turn(effects, work)).await;
                walks.lock().clear();
                reply.send(outcomes);
            }
            FolderMsg::Write(WriteMsg::Finish(effects, reply)) => {
                let outcomes =
                    self.clone().in_turn(effects, |actor, all| write::finish(&actor.tree, all)).await;
                walks.lock().clear();
                reply.send(outcomes);
            }
            FolderMsg::Write(WriteMsg::Settle(effects, reply)) => {
                let outcomes =
                    self.clone().in_turn(effects, |actor, all| write::settle(&actor.tree, all)).await;
                walks.lock().clear();
                reply.send(outcomes.map(|outcomes| outcomes.into_iter().map(Some).collect()));
            }
        }
    }
}

impl FolderActor {
    async fn read(self: &Arc<Self>, walks: &Walks, message: ReadMsg) {
        let everything = self.walk(walks, FileFilter::All);
        match message {
            ReadMsg::About(reply) => {
                reply.send(Ok(About { seat: None, contents: true, release_status: false }))
            }
            ReadMsg::Refresh(reply) => {
                walks.lock().clear();
                reply.send(Ok(()));
            }
            ReadMsg::Files(filter, reply) => reply.send(self.walk(walks, filter).await.map(|it| it.listing)),
            ReadMsg::Folders(reply) => reply.send(everything.await.map(|walk| walk.folders)),
            ReadMsg::OverviewTotal(reply) => {
                reply.send(everything.await.map(|it| it.listing.files.len() as u64))
            }
            ReadMsg::Parts(reply) => {
                let list = self.run(|actor| match &actor.parts {
                    Some(id) => read::parts_list(&actor.tree, id).map(Arc::from),
                    None => Ok(Arc::default()),
                });
                reply.send(list.await.flatten());
            }
            ReadMsg::Holds(files, reply) => reply.send(self.holds(files).await),
            ReadMsg::Identical(compare, reply) => reply.send(self.identical(walks, compare).await),
            ReadMsg::Contents(files, reply) => {
                reply.send(
                    self.run(move |it| read::contents(&it.tree, &it.texts, &files, &it.progress)).await,
                );
            }
            ReadMsg::TextLayers(files, reply) => {
                reply.send(self.run(move |it| read::layers(&it.tree, &it.texts, &files, &it.progress)).await);
            }
            ReadMsg::Handover(reply) => reply.send(Ok(Handover { route: Route::Inbox, asked: Vec::new() })),
            ReadMsg::Uploaders(_, reply) => reply.send(Ok(HashMap::new())),
            ReadMsg::DirectTools(reply) => reply.send(Ok(Vec::new())),
            ReadMsg::Direct(tool, _, reply) => reply.send(Err(Error::new(
                Code::UnknownTool,
                format!("A folder has no tool named {}.", drive::text::name(&tool)),
                "Use one of the tools that were offered.",
            ))),
        }
    }

    async fn walk(self: &Arc<Self>, walks: &Walks, filter: FileFilter) -> Result<Walk> {
        let cell = walks.lock().entry(filter.clone()).or_default().clone();
        let read = || async { self.run(move |actor| walk(&actor.tree, &filter, &actor.progress)).await? };
        cell.get_or_try_init(read).await.cloned()
    }

    async fn holds(self: &Arc<Self>, files: Arc<[FileId]>) -> Result<HashMap<FileId, String>> {
        let holds = self.run(move |actor| Holds::look(&actor.tree, &files, actor.settle)).await?;
        if !holds.doubtful.is_empty() {
            tokio::time::sleep(self.settle.min(SECOND_LOOK)).await;
        }
        self.run(|actor| holds.look_again(&actor.tree)).await
    }

    async fn identical(self: &Arc<Self>, walks: &Walks, compare: Compare) -> Result<Groups> {
        let (drive, asked) = match compare {
            Compare::Everything => (self.walk(walks, FileFilter::All).await?.listing, None),
            Compare::WithDrive(files) => (self.walk(walks, FileFilter::All).await?.listing, Some(files)),
            Compare::Among(files) => (Arc::default(), Some(files)),
        };
        self.run(move |actor| identical(&actor.tree, &drive.files, asked.as_deref(), &actor.progress)).await
    }

    async fn in_turn(
        self: Arc<Self>,
        effects: Arc<[Effect]>,
        work: fn(&Self, &[Effect]) -> Vec<Outcome>,
    ) -> Result<Vec<Outcome>> {
        let turn = self.turn.clone().lock_owned().await;
        self.run(move |actor| {
            let _turn = turn;
            work(actor, &effects)
        })
        .await
    }

    /// Runs `work` where it may block. Once begun, it is not cancelled.
    async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        if !self.tree.volume.blocks() {
            return Ok(work(self));
        }
        let actor = self.clone();
        tokio::task::spawn_blocking(move || work(&actor)).await.map_err(|_| {
            Error::new(
                Code::ActorDown,
                "Work on the drive crashed, so its outcome is unknown.",
                "Run the command again: it first settles whatever was left half done.",
            )
        })
    }
}
