//! One actor per skill. An actor only gathers what its skill decides on, so asking it twice is safe.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use drive::{About, File, FileFilter, FileId, Folder, Listing, Reader};
use futures::try_join;
use serde_json::json;
use strum::VariantArray;
use supervision::{Addr, Code, Error, Reply, Result, Service, Supervisor};

use crate::lookup::{Folders, row};
use crate::triage::{self, Facts, Triage};
use crate::{
    Context, Finding, Request, Rules, Skill, access, census, drawing, duplicates, identical, names, one_file,
    search,
};

#[derive(Clone)]
pub struct Skills(Arc<HashMap<Skill, Addr<Run>>>);

type WholeDrive = (Arc<Listing>, Arc<[Folder]>, About);

struct Run(Request, Arc<Context>, Reply<Finding>);

struct SkillActor {
    reader: Reader,
    rules: Rules,
}

impl Skills {
    pub fn start(supervisor: &Supervisor, reader: &Reader, rules: Rules) -> Self {
        let spawn = |&skill: &Skill| {
            (
                skill,
                supervisor.spawn(skill.into(), SkillActor { reader: reader.clone(), rules: rules.clone() }),
            )
        };
        Self(Arc::new(Skill::VARIANTS.iter().map(spawn).collect()))
    }

    pub async fn run(&self, request: Request, context: Arc<Context>) -> Result<Finding> {
        self.0[&request.skill()].call(|reply| Run(request.clone(), context.clone(), reply)).await
    }
}

impl Service for SkillActor {
    type Msg = Run;
    type State = ();

    const IN_FLIGHT: usize = 8;
    /// Each read has a deadline of its own; this one only has to outlast a few of them.
    const DEADLINE: Duration = Duration::from_secs(3600);

    fn label(_: &Run) -> &'static str {
        "run"
    }

    async fn handle(self: &Arc<Self>, (): &(), Run(request, context, reply): Run) {
        reply.send(self.run(&request, &context).await);
    }
}

impl SkillActor {
    async fn run(&self, request: &Request, context: &Context) -> Result<Finding> {
        let reader = &self.reader;
        let whole_drive = || async { try_join!(reader.files(FileFilter::All), reader.folders()) };
        Ok(match request {
            Request::Register => names::register(reader, &self.rules).await?,
            Request::FindDrawing { part_code, revision } if !reader.about().await?.release_status => {
                names::find(reader, &self.rules, part_code, revision.as_deref()).await?
            }
            Request::FindDrawing { part_code, revision } => {
                let parts = reader.parts().await?;
                let search = drawing::Search::new(&parts, part_code);
                let Some(part) = search.part() else { return Ok(search.refusal()) };
                let (linked, folders) =
                    try_join!(reader.files(FileFilter::LinkedTo(part.id.clone())), reader.folders())?;
                search.decide(part, &linked.files, &Folders::new(&folders), revision.as_deref())
            }
            Request::TriageFolder { folder_name, file, expected } => {
                reader.refresh().await?;
                let drive = self.whole_drive().await?;
                let facts = self.facts(&drive, context).tidying(folder_name.as_deref())?;
                if facts.tidied.is_empty() {
                    let name =
                        folder_name.as_ref().or(self.rules.incoming().first()).map_or("", String::as_str);
                    let refusal = facts.folders.not_found(Skill::TriageFolder, name);
                    return Ok(Finding::new(vec![refusal], json!({"folder": null, "plan": []})));
                }
                let triage = Triage::new(reader, &facts, file.as_deref(), expected.as_deref()).await?;
                let unknown = ids(triage.without_a_person());
                triage.finding(&self.uploaders(unknown).await?)
            }
            Request::Place(placement) => {
                reader.refresh().await?;
                triage::place(reader, &self.facts(&self.whole_drive().await?, context), placement).await?
            }
            Request::Evaluate { .. } | Request::SearchFiles { .. } if !reader.about().await?.contents => {
                let message = "This drive stores no file contents, so there is no text to read.";
                return Err(Error::new(Code::Usage, message, "Use a folder as the drive: --root DIR."));
            }
            Request::Evaluate { without_names } => {
                let drive = self.whole_drive().await?;
                triage::evaluate(reader, &self.facts(&drive, context), &drive.2, *without_names).await?
            }
            Request::SearchFiles { query } => {
                reader.refresh().await?;
                search::search(reader, &*reader.files(FileFilter::All).await?, query).await?
            }
            Request::FindDuplicates { folder_name } => {
                let drive = self.whole_drive().await?;
                if !drive.2.contents {
                    return Ok(duplicates::report(&drive.0.files, &drive.1, folder_name.as_deref()));
                }
                let facts = self.facts(&drive, context);
                match folder_name.as_deref().map(|name| facts.folder(name).ok_or(name)).transpose() {
                    Ok(folder) => identical::report(reader, &facts, folder).await?,
                    Err(name) => Finding::new(
                        vec![facts.folders.not_found(Skill::FindDuplicates, name)],
                        json!({"groups": []}),
                    ),
                }
            }
            Request::DriveOverview => {
                let total = async {
                    // Only a drive with logins has a summary screen to compare with.
                    let Some(_) = reader.about().await?.seat else { return Ok(None) };
                    optional(reader.overview_total().await).map(Some)
                };
                let ((listing, folders), total) = try_join!(whole_drive(), total)?;
                census::overview(&listing, &Folders::new(&folders), total).with_gaps(&listing)
            }
            Request::ListFiles if reader.about().await?.contents => {
                let listing = reader.files(FileFilter::Names).await?;
                census::list(&listing.files, |file| drive::path::place_of(&file.id).name).with_gaps(&listing)
            }
            Request::ListFiles => {
                let (listing, folders) = whole_drive().await?;
                let folders = Folders::new(&folders);
                census::list(&listing.files, |file| folders.name_of(file)).with_gaps(&listing)
            }
            Request::ExplainAccess { request } => {
                access::explain(&context.question, request, reader.about().await?.seat.as_ref())
            }
            Request::RemoveFile { file } => {
                let (listing, folders) = whole_drive().await?;
                one_file::remove(file, &one_file::identify(&listing.files, file), &Folders::new(&folders))
                    .with_gaps(&listing)
            }
            Request::FileContents { file } => {
                let (listing, folders) = whole_drive().await?;
                let found = one_file::identify(&listing.files, file);
                let uploaders = self.uploaders(ids(found.iter().copied())).await?;
                let stored = found.iter().filter(|file| file.disk.is_some()).take(one_file::MAX_QUOTED);
                let stored: Arc<[_]> = stored.map(|file| file.id.clone()).collect();
                let texts = if stored.is_empty() { Vec::new() } else { reader.contents(stored).await? };
                one_file::contents(file, &found, &Folders::new(&folders), &uploaders, &texts)
                    .with_gaps(&listing)
            }
        })
    }

    async fn whole_drive(&self) -> Result<WholeDrive> {
        try_join!(self.reader.files(FileFilter::All), self.reader.folders(), self.reader.about())
    }

    fn facts<'a>(&'a self, (listing, folders, about): &'a WholeDrive, context: &'a Context) -> Facts<'a> {
        Facts::new((listing, folders, about), &self.rules, context)
    }

    /// A failed look-up costs only the names.
    async fn uploaders(&self, files: Arc<[FileId]>) -> Result<HashMap<FileId, String>> {
        if files.is_empty() {
            return Ok(HashMap::new());
        }
        Ok(optional(self.reader.uploaders(files).await)?.unwrap_or_default())
    }
}

/// The files whose uploader is looked up.
fn ids<'a>(files: impl Iterator<Item = &'a File>) -> Arc<[FileId]> {
    files.filter(|file| file.disk.is_none() && !row(file).withheld).map(|file| file.id.clone()).collect()
}

/// For a read that a skill can do without: the outer error is one that ends the run.
fn optional<T>(read: Result<T>) -> Result<Result<T>> {
    match read {
        Err(error) if error.ends_run() => Err(error),
        read => Ok(read),
    }
}
