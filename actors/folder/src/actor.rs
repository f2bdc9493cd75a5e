//! FolderActor: a folder as a drive.
//!
//! Invariant: one batch of writes, or one recovery, runs at a time, and keeps its turn until it ends even
//! if the actor is killed. Held by `a_kill_around_a_write_neither_repeats_nor_loses_it`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use drive::query::{Query, Searched};
use drive::{
    BytesMsg, Compare, Effect, FileFilter, FileId, FolderId, Handover, Outcome, Progress, ReadMsg, Reader,
    Route, StepKey, WriteMsg, Writer,
};
use index::Index;
use parking_lot::Mutex;
use supervision::{Once, Result, Service, Supervisor};
use tokio::sync::OnceCell;

use crate::anchor::Anchor;
use crate::read::documents::Asked;
use crate::read::holds::Holds;
use crate::read::identical::{Comparison, Groups};
use crate::read::kept::KeptListing;
use crate::read::walk::{Walk, free_aside, walk};
use crate::text::{Library, Texts};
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
    /// The name of its history, where that is not `root`: the drive was first reached by another path.
    pub history: Option<String>,
    /// Without one, any folder at `root` counts as the drive.
    pub anchor: Option<Anchor>,
    /// The folder for its index. Without one, that lasts only as long as the run.
    pub cache: Option<PathBuf>,
    /// Without one, each run lists the drive for itself.
    pub kept: Option<KeptListing>,
    /// Stands in for the drive's own listing, of which it may be an older or a lesser one.
    pub listed: Option<Walk>,
}

/// Nothing is read until something is asked.
pub fn start(supervisor: &Supervisor, setup: Setup, index: Index) -> (Reader, Writer) {
    let Setup { root, settle, parts, skip, progress, texts, volume, anchor, kept, listed, .. } = setup;
    let tree = Arc::new(Tree::new(root, volume, &skip, anchor));
    let library = Library { tree: tree.clone(), texts, index, progress: progress.clone() };
    let actor = FolderActor {
        tree,
        settle,
        parts,
        progress,
        library,
        kept,
        listed,
        writes: Once::of_recent_keys(),
        turn: Arc::default(),
    };
    let addr = supervisor.spawn("folder", actor);
    let reader = Reader::of_folder(addr.narrow(FolderMsg::Read), addr.narrow(FolderMsg::Bytes));
    (reader, Writer::new(addr.narrow(FolderMsg::Write), BATCH))
}

enum FolderMsg {
    Read(ReadMsg),
    Bytes(BytesMsg),
    Write(WriteMsg),
}

struct FolderActor {
    tree: Arc<Tree>,
    settle: Duration,
    parts: Option<String>,
    progress: Progress,
    library: Library,
    kept: Option<KeptListing>,
    listed: Option<Walk>,
    writes: Once<StepKey, Vec<Outcome>>,
    turn: Arc<tokio::sync::Mutex<()>>,
}

/// Callers that ask while a walk is under way share it, and a failure is not remembered.
#[derive(Default)]
struct Walks(Mutex<HashMap<FileFilter, Arc<OnceCell<Walk>>>>);

impl Drop for Walks {
    fn drop(&mut self) {
        let walks = std::mem::take(self.0.get_mut());
        free_aside(walks.values().filter_map(|walk| Some(walk.get()?.listing.files.len())).sum(), walks);
    }
}

impl Service for FolderActor {
    type Msg = FolderMsg;
    type State = Walks;
    const IN_FLIGHT: usize = 16;
    /// A backstop: comparing a large share over a slow network takes hours.
    const DEADLINE: Duration = Duration::from_secs(24 * 3600);

    fn label(message: &FolderMsg) -> &'static str {
        match message {
            FolderMsg::Read(read) => read.into(),
            FolderMsg::Bytes(read) => read.into(),
            FolderMsg::Write(write) => write.into(),
        }
    }

    async fn handle(self: &Arc<Self>, walks: &Walks, message: FolderMsg) {
        match message {
            FolderMsg::Read(read) => self.read(walks, read).await,
            FolderMsg::Bytes(read) => self.read_bytes(walks, read).await,
            FolderMsg::Write(WriteMsg::Write(key, effects, reply)) => {
                let work = |actor: &Self, effects: &[Effect]| {
                    Ok(write::write(&actor.tree, effects, actor.settle, &actor.progress))
                };
                let outcomes = self.writes.run(key, self.clone().in_turn(effects, work)).await;
                walks.0.lock().clear();
                reply.send(outcomes);
            }
            FolderMsg::Write(WriteMsg::Finish(effects, reply)) => {
                let outcomes =
                    self.clone().in_turn(effects, |actor, all| write::finish(&actor.tree, all)).await;
                walks.0.lock().clear();
                reply.send(outcomes);
            }
            FolderMsg::Write(WriteMsg::Settle(effects, reply)) => {
                let outcomes =
                    self.clone().in_turn(effects, |actor, all| write::settle(&actor.tree, all)).await;
                walks.0.lock().clear();
                reply.send(outcomes.map(|outcomes| outcomes.into_iter().map(Some).collect()));
            }
        }
    }
}

impl FolderActor {
    async fn read(self: &Arc<Self>, walks: &Walks, message: ReadMsg) {
        match message {
            ReadMsg::Refresh(reply) => {
                walks.0.lock().clear();
                reply.send(Ok(()));
            }
            ReadMsg::Files(filter, reply) => reply.send(self.walk(walks, filter).await.map(|it| it.listing)),
            ReadMsg::Folders(reply) => {
                reply.send(self.walk(walks, FileFilter::All).await.map(|walk| walk.folders))
            }
            ReadMsg::Parts(reply) => {
                let list = self.look(|actor| match &actor.parts {
                    Some(id) => read::parts_list(&actor.tree, id).map(Arc::from),
                    None => Ok(Arc::default()),
                });
                reply.send(list.await.flatten());
            }
            ReadMsg::Handover(reply) => reply.send(Ok(Handover { route: Route::Inbox, asked: Vec::new() })),
        }
    }

    async fn read_bytes(self: &Arc<Self>, walks: &Walks, message: BytesMsg) {
        match message {
            BytesMsg::Holds(files, reply) => reply.send(self.holds(files).await),
            BytesMsg::Identical(compare, reply) => reply.read(self.identical(walks, compare)).await,
            BytesMsg::Contents(files, reply) => {
                reply.read(self.library.contents(Self::asked(walks, &files, |_| true))).await;
            }
            BytesMsg::TextLayers(files, reply) => {
                reply.read(self.library.layers(Self::asked(walks, &files, |_| true))).await;
            }
            BytesMsg::TitleBlocks(files, ocr, reply) => {
                // A drawing may have been saved over since an earlier run listed it.
                let is_fresh = |id: &FileId| {
                    self.listed.is_none() && self.kept.as_ref().is_none_or(|kept| kept.is_fresh(id.as_str()))
                };
                reply.read(self.library.title_blocks(Self::asked(walks, &files, is_fresh), ocr)).await;
            }
            BytesMsg::Members(files, reply) => {
                reply.read(self.library.members(Self::asked(walks, &files, |_| true))).await;
            }
            BytesMsg::Document(file, reply) => reply.send(self.library.document(file).await),
            BytesMsg::Checksums(files, reply) => {
                reply.send(
                    self.look(move |actor| actor.tree.map(&files, |id| read::checksum(&actor.tree, id)))
                        .await,
                );
            }
            BytesMsg::Overlay(revisions, reply) => {
                reply
                    .send(self.look(move |actor| actor.library.texts.overlay(&actor.tree, &revisions)).await);
            }
            BytesMsg::Search(query, reply) => reply.read(self.search(walks, query)).await,
            BytesMsg::LookAgain(folders, reply) => reply.send(self.look_again(walks, folders).await),
        }
    }

    async fn walk(self: &Arc<Self>, walks: &Walks, filter: FileFilter) -> Result<Walk> {
        let cell = walks.0.lock().entry(filter.clone()).or_default().clone();
        let read = || async { self.look(move |actor| actor.list(&filter)).await? };
        cell.get_or_try_init(read).await.cloned()
    }

    fn list(&self, filter: &FileFilter) -> Result<Walk> {
        match (filter, &self.listed, &self.kept) {
            (FileFilter::All | FileFilter::Names, Some(listed), _) => Ok(listed.clone()),
            (FileFilter::All, _, Some(kept)) => kept.walk(&self.tree, &self.progress),
            _ => walk(&self.tree, filter, &self.progress),
        }
    }

    async fn look_again(self: &Arc<Self>, walks: &Walks, folders: Arc<[FolderId]>) -> Result<bool> {
        let Some(kept) = self.kept.clone() else { return Ok(false) };
        let changed =
            self.run(move |actor| kept.look_again(&actor.tree, &folders, &actor.progress)).await??;
        let Some(walk) = changed else { return Ok(false) };
        walks.0.lock().insert(FileFilter::All, Arc::new(walk.into()));
        Ok(true)
    }

    /// The files, with what this run's listing of the drive tells of those that it `may_speak_for`.
    fn asked(walks: &Walks, files: &[FileId], may_speak_for: impl Fn(&FileId) -> bool) -> Asked {
        let whole = walks.0.lock().get(&FileFilter::All).and_then(|cell| cell.get().cloned());
        let find = |id: &FileId| whole.as_ref()?.file(id.as_str()).cloned();
        files.iter().map(|id| (id.clone(), Some(id).filter(|id| may_speak_for(id)).and_then(find))).collect()
    }

    async fn search(self: &Arc<Self>, walks: &Walks, query: Arc<Query>) -> Result<Searched> {
        let searched = self.library.search(self.walk(walks, FileFilter::All).await?.listing, query).await?;
        if self.listed.is_none() {
            self.library.index.sweep(searched.listing.clone()).await;
        }
        Ok(searched)
    }

    async fn holds(self: &Arc<Self>, files: Arc<[FileId]>) -> Result<HashMap<FileId, String>> {
        let holds = self.run(move |actor| Holds::look(&actor.tree, &files, actor.settle)).await?;
        if !holds.doubtful.is_empty() {
            tokio::time::sleep(self.settle.min(SECOND_LOOK)).await;
        }
        self.look(|actor| holds.look_again(&actor.tree)).await
    }

    async fn identical(self: &Arc<Self>, walks: &Walks, compare: Compare) -> Result<Groups> {
        let (drive, asked) = match compare {
            Compare::Everything => (self.walk(walks, FileFilter::All).await?.listing, None),
            Compare::WithDrive(files) => (self.walk(walks, FileFilter::All).await?.listing, Some(files)),
            Compare::Among(files) => (Arc::default(), Some(files)),
        };
        let (tree, index, progress) = (&self.tree, &self.library.index, &self.progress);
        Comparison { tree, index, progress, gaps: Vec::new() }.groups(drive, asked).await
    }

    async fn in_turn(
        self: Arc<Self>,
        effects: Arc<[Effect]>,
        work: fn(&Self, &[Effect]) -> Result<Vec<Outcome>>,
    ) -> Result<Vec<Outcome>> {
        let turn = self.turn.clone().lock_owned().await;
        self.run(move |actor| {
            let _turn = turn;
            if let Some(kept) = &actor.kept {
                let ends = |effect: &Effect| match effect {
                    Effect::Move(step) => vec![step.from.id.clone(), step.to.id.clone()],
                    _ => Vec::new(),
                };
                kept.touch(effects.iter().flat_map(ends));
            }
            work(actor, &effects)
        })
        .await?
    }

    async fn look<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let actor = self.clone();
        self.tree.look_with(move |_| read(&actor)).await
    }

    async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let actor = self.clone();
        self.tree.run(move |_| work(&actor)).await
    }
}
