//! What a job may touch, whichever door asks for it.

use std::collections::BTreeSet;

use agent::{Run, RunConfig};
use drive::Plan;
use drive::text::{self, fold};
use guard::Call;
use supervision::{Code, Error, Result};

use crate::look::glance;
use crate::settings::Settings;

/// The folders that join the scope when a person names one to tidy.
pub async fn named_folders(settings: &Settings, named: Option<&str>) -> Result<Vec<String>> {
    let mut folders = Vec::from_iter(named.map(String::from));
    // The skill finds a folder by its bare name too, and the scope knows only paths.
    if let Some((name, root)) = named.zip(settings.root().ok().flatten())
        && !root.join(name).is_dir()
    {
        let all = glance(settings.look_config("tidy")?, async |run: &Run| run.reader.folders().await).await?;
        folders.extend(all.iter().filter(|one| fold(&one.name) == fold(name)).map(|one| one.id.to_string()));
    }
    Ok(folders)
}

/// Whoever names a plan names the folders that it tidies.
pub fn widen_to_plan(config: &mut RunConfig, plan: &Plan) {
    let (moves, escalations) = (plan.moves.iter(), plan.escalations.iter());
    let folders: BTreeSet<_> =
        moves.map(|step| &step.from.id).chain(escalations.map(|step| &step.folder.id)).collect();
    config.policy.scope.folders.extend(folders.into_iter().map(ToString::to_string));
}

/// The skills never leave the drive, but they would take such a path for a name and say only that it is unknown.
pub fn inside_the_drive(call: Call) -> Result<Call> {
    use skills::Request::{
        FileContents, FindDuplicates, ListFiles, RemoveFile, SearchFiles, ShowFile, TriageFolder,
    };
    let paths = match &call {
        Call::Skill(FileContents { file, .. } | RemoveFile { file } | ShowFile { file }) => {
            [Some(file), None]
        }
        Call::Skill(TriageFolder { folder_name, file, .. }) => [folder_name.as_ref(), file.as_ref()],
        Call::Skill(FindDuplicates { folder_name }) => [folder_name.as_ref(), None],
        Call::Skill(SearchFiles { folder, .. } | ListFiles { folder, .. }) => [folder.as_ref(), None],
        _ => [None, None],
    };
    let leaves = |path: &&String| {
        let is_absolute =
            path.len() > 1 && path.starts_with(['/', '\\']) || matches!(path.get(1..3), Some(":\\" | ":/"));
        is_absolute || path.split(['/', '\\']).any(|name| name == "..")
    };
    let outside = paths.into_iter().flatten().find(leaves).map(|path| text::label(path));
    match outside {
        None => Ok(call),
        Some(path) => Err(Error::new(
            Code::OutOfScope,
            format!("\"{path}\" is not a path inside the drive."),
            "Start from the drive's top folder, with no leading / and no \"..\".",
        )),
    }
}
