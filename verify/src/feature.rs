//! A feature file: TOML front matter between `+++` lines, then prose.

use serde::Deserialize;

use crate::error::{Context, Exit, Result};
use crate::item::{self, Item, Suite};
use crate::repo::{self, Repo};

const FOLDER: &str = "verify/features";
const FENCE: &str = "+++\n";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    #[serde(rename = "feature")]
    pub name: String,
    pub source_commit: String,
    pub last_verified_at: String,
    pub verification_status: Verification,
    #[serde(default)]
    pub known_findings: Vec<String>,
    pub covers: Vec<String>,
    pub drive: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    Passed,
    Failed,
    Unverified,
}

impl Feature {
    pub fn path(&self) -> String {
        format!("{FOLDER}/{}.md", self.name)
    }

    pub fn suite(&self) -> Suite {
        Suite { name: self.name.clone(), items: self.drive.clone() }
    }

    pub fn covers(&self, file: &str) -> bool {
        self.covers.iter().any(|path| holds(path, file))
    }

    /// Records a pass at `commit`, today, and leaves the rest of the file as it is.
    pub fn stamp(&self, repo: &Repo, commit: &str) -> Result<()> {
        let (path, doing) = (self.path(), format!("stamp {}", self.name));
        let text = repo.read(&path)?;
        let (front, prose) = split(&text).context(&doing)?;
        let mut front: toml_edit::DocumentMut = front.parse().context(&doing)?;
        let today = jiff::Timestamp::now().strftime("%F").to_string();
        for (key, value) in
            [("source_commit", commit), ("last_verified_at", &today), ("verification_status", "passed")]
        {
            front[key] = toml_edit::value(value);
        }
        repo::write(&repo.root.join(path), &format!("{FENCE}{front}{FENCE}{prose}"))
    }
}

/// Whether `path` is `file` or a folder above it.
pub fn holds(path: &str, file: &str) -> bool {
    std::path::Path::new(file).starts_with(path)
}

pub fn is_feature_file(path: &str) -> bool {
    path.rsplit_once('/').is_some_and(|(folder, name)| folder == FOLDER && name.ends_with(".md"))
}

pub fn load(repo: &Repo) -> Result<Vec<Feature>> {
    let paths = repo.files_below(FOLDER)?.into_iter().filter(|path| is_feature_file(path));
    paths.map(|path| parse(&path, &repo.read(&path)?).context(format!("load {path}"))).collect()
}

/// The features with these names, or all if there is none.
pub fn named(repo: &Repo, names: &[String]) -> Result<Vec<Feature>> {
    let mut features = load(repo)?;
    if let Some(name) = names.iter().find(|name| features.iter().all(|feature| feature.name != **name)) {
        return Err(Exit::Usage.because(format!("No feature is called {name}. Name a file of {FOLDER}.")));
    }
    features.retain(|feature| names.is_empty() || names.contains(&feature.name));
    Ok(features)
}

fn split(text: &str) -> std::result::Result<(&str, &str), &'static str> {
    let parts = text.strip_prefix(FENCE).and_then(|rest| rest.split_once(FENCE));
    parts.ok_or("it must open with front matter between two +++ lines")
}

fn parse(path: &str, text: &str) -> std::result::Result<Feature, String> {
    let feature: Feature = toml::from_str(split(text)?.0).map_err(|error| error.to_string())?;
    if feature.path() != path || !item::is_name(&feature.name) {
        return Err("`feature` must be the file's stem, made of letters, digits and `-`".into());
    }
    item::validate(&feature.drive).map(|()| feature)
}
