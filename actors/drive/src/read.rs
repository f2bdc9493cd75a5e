//! The questions that any drive answers. Asking twice is always safe.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use supervision::{Addr, Reply, Result};

use crate::{FileId, Folder, FolderId, Gap, Listing, Part, PartId, PartyId};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct About {
    /// Who we are there, on a drive with logins.
    pub seat: Option<Seat>,
    /// Files have bytes: `Holds`, `Identical` and `Contents` give real answers.
    pub contents: bool,
    /// Files are linked to parts and carry a release status. Without it, only names say what is current.
    pub release_status: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seat {
    pub id: String,
    pub company_id: Option<String>,
    pub apps: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FileFilter {
    All,
    /// All, where sizes and times may be left out for speed.
    Names,
    In(FolderId),
    LinkedTo(PartId),
    /// For speed, at least the files whose path holds one of these, when both are reduced to
    /// their lower-cased letters and digits. An empty one matches every file.
    Mentioning(Vec<String>),
}

/// Which files to compare byte for byte.
#[derive(Clone, Debug, PartialEq)]
pub enum Compare {
    Everything,
    /// These, with each other and with the rest of the drive.
    WithDrive(Arc<[FileId]>),
    /// These, with each other only.
    Among(Arc<[FileId]>),
}

/// A file's text, or why it has none: that completes "Its text could not be read: …".
pub type Contents = std::result::Result<Arc<str>, String>;

/// A tool as a model is told of it.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    /// Letters, digits, `_` and `-`; at most 64.
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

/// How this drive hands a file to a person, and what it has been handed before.
#[derive(Clone, Debug, PartialEq)]
pub struct Handover {
    pub route: Route,
    /// Every escalation whose subject has our form, whoever made it.
    pub asked: Vec<Question>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// One session holds all of a run's escalations.
    SharedSession,
    /// Each file needs a session of its own and one of these people. Never empty.
    Assigned(Vec<PartyId>),
    /// The drive has no place for questions, so the guard keeps them.
    Inbox,
    /// There is no way to escalate, for this reason.
    Closed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub id: String,
    pub file: FileId,
    /// Another seat's escalation never stands in for ours.
    pub ours: bool,
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ReadMsg {
    About(Reply<About>),
    /// Forgets remembered listings, so that the next reads see the drive as it is. So does any write.
    Refresh(Reply<()>),
    Files(FileFilter, Reply<Arc<Listing>>),
    Folders(Reply<Arc<[Folder]>>),
    Parts(Reply<Arc<[Part]>>),
    /// The one uploader that the access log names for a file. Files with none or several are left out.
    Uploaders(Arc<[FileId]>, Reply<HashMap<FileId, String>>),
    /// The number of files that the drive's own summary screen reports.
    OverviewTotal(Reply<u64>),
    /// Those of the files that must not move yet. Each reason completes "It waits because …".
    Holds(Arc<[FileId]>, Reply<HashMap<FileId, String>>),
    /// Sorted groups of files with equal bytes, and the files that could not be read. Empty files form no
    /// group. Hard links to one file count as its first name, except that a file asked about always counts.
    Identical(Compare, Reply<(Vec<Vec<FileId>>, Vec<Gap>)>),
    /// One answer per file, in order.
    Contents(Arc<[FileId]>, Reply<Vec<Contents>>),
    /// The same without the cost of OCR: `None` for a file that only `Contents` can answer for.
    TextLayers(Arc<[FileId]>, Reply<Vec<Option<Contents>>>),
    /// Always read afresh.
    Handover(Reply<Handover>),
    /// The drive's own read tools that a model may call.
    DirectTools(Reply<Vec<ToolSpec>>),
    /// Calls one of those by its offered name. The result is safe to show to a model.
    Direct(Arc<str>, Arc<Value>, Reply<Value>),
}

#[derive(Clone)]
pub struct Reader(pub Addr<ReadMsg>);

impl Reader {
    pub async fn about(&self) -> Result<About> {
        self.0.call(ReadMsg::About).await
    }

    pub async fn refresh(&self) -> Result<()> {
        self.0.call(ReadMsg::Refresh).await
    }

    pub async fn files(&self, filter: FileFilter) -> Result<Arc<Listing>> {
        self.0.call(|reply| ReadMsg::Files(filter.clone(), reply)).await
    }

    pub async fn folders(&self) -> Result<Arc<[Folder]>> {
        self.0.call(ReadMsg::Folders).await
    }

    pub async fn parts(&self) -> Result<Arc<[Part]>> {
        self.0.call(ReadMsg::Parts).await
    }

    pub async fn uploaders(&self, files: Arc<[FileId]>) -> Result<HashMap<FileId, String>> {
        self.0.call(|reply| ReadMsg::Uploaders(files.clone(), reply)).await
    }

    pub async fn overview_total(&self) -> Result<u64> {
        self.0.call(ReadMsg::OverviewTotal).await
    }

    pub async fn holds(&self, files: Arc<[FileId]>) -> Result<HashMap<FileId, String>> {
        self.0.call(|reply| ReadMsg::Holds(files.clone(), reply)).await
    }

    pub async fn identical(&self, compare: Compare) -> Result<(Vec<Vec<FileId>>, Vec<Gap>)> {
        self.0.call(|reply| ReadMsg::Identical(compare.clone(), reply)).await
    }

    pub async fn contents(&self, files: Arc<[FileId]>) -> Result<Vec<Contents>> {
        self.0.call(|reply| ReadMsg::Contents(files.clone(), reply)).await
    }

    pub async fn text_layers(&self, files: Arc<[FileId]>) -> Result<Vec<Option<Contents>>> {
        self.0.call(|reply| ReadMsg::TextLayers(files.clone(), reply)).await
    }

    pub async fn handover(&self) -> Result<Handover> {
        self.0.call(ReadMsg::Handover).await
    }

    pub async fn direct_tools(&self) -> Result<Vec<ToolSpec>> {
        self.0.call(ReadMsg::DirectTools).await
    }

    pub async fn direct(&self, tool: &str, arguments: Value) -> Result<Value> {
        let (tool, arguments) = (Arc::<str>::from(tool), Arc::new(arguments));
        self.0.call(|reply| ReadMsg::Direct(tool.clone(), arguments.clone(), reply)).await
    }
}
