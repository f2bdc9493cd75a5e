//! The lock: a digest of everything that judges the product.
//!
//! Invariant: it never consults git, so committing a weakened check does not make it accepted.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::error::{Context, Exit, Result};
use crate::feature;
use crate::repo::{self, Repo};

const PATH: &str = "verify/lock.toml";
const LOCKED: [&str; 3] = ["VERIFY.md", "verify", ".cargo/config.toml"];

#[derive(Serialize, Deserialize)]
struct Lock {
    reason: String,
    sha256: BTreeMap<String, String>,
}

fn digests(repo: &Repo) -> Result<BTreeMap<String, String>> {
    let mut digests = BTreeMap::new();
    for top in LOCKED {
        for path in repo.files_below(top)? {
            // Editors and file managers leave hidden files, and the runner reads none.
            if path != PATH && !feature::is_feature_file(&path) && !path.contains("/.") {
                digests.insert(path.clone(), repo::digest(repo.read(&path)?));
            }
        }
    }
    // A feature's prose and stamp are meant to change.
    for feature in feature::load(repo)? {
        let items = serde_json::to_string(&feature.drive).context("digest the drive items")?;
        digests.insert(format!("{}#drive", feature.path()), repo::digest(items));
    }
    Ok(digests)
}

pub fn problems(repo: &Repo) -> Result<Vec<String>> {
    let locked = toml::from_str::<Lock>(&repo.read(PATH)?).context(format!("load {PATH}"))?.sha256;
    let now = digests(repo)?;
    let paths: BTreeSet<_> = locked.keys().chain(now.keys()).collect();
    let changed = paths.into_iter().filter(|path| locked.get(*path) != now.get(*path));
    let cure = "Put it back or, after review, run `cargo verify lock --update REASON`.";
    Ok(changed.map(|path| format!("LOCK {path} is not as it was locked. {cure}")).collect())
}

pub fn update(repo: &Repo, reason: String) -> Result<Exit> {
    let lock = toml::to_string(&Lock { reason, sha256: digests(repo)? }).context("write the lock")?;
    repo::write(
        &repo.root.join(PATH),
        &format!("# Written by `cargo verify lock --update REASON`.\n{lock}"),
    )?;
    println!("Locked. Commit {PATH} with the change that it accepts.");
    Ok(Exit::Holds)
}
