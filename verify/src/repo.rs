//! The checkout under test: its files, and what git says of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use sha2::{Digest, Sha256};

use crate::error::{Context, Exit, Result};

pub struct Repo {
    pub root: PathBuf,
}

/// HEAD and each uncommitted file's digest. Two are equal only if nothing that git sees has changed.
#[derive(PartialEq, Eq)]
pub struct Snapshot {
    pub head: String,
    pub changed: BTreeMap<String, Option<String>>,
}

impl Repo {
    pub fn find() -> Result<Self> {
        let here = env::current_dir().context("read the working directory")?;
        let root = here.ancestors().find(|folder| folder.join("VERIFY.md").is_file());
        let lost = || Exit::Harness.because("No VERIFY.md is here or above. Run this inside the checkout.");
        Ok(Self { root: root.ok_or_else(lost)?.into() })
    }

    pub fn read(&self, path: &str) -> Result<String> {
        let text = fs::read_to_string(self.root.join(path)).context(format!("read {path}"))?;
        Ok(text.replace("\r\n", "\n"))
    }

    /// Everything but folders at or below `path`, whether git tracks it or not.
    pub fn files_below(&self, path: &str) -> Result<Vec<String>> {
        let top = self.root.join(path);
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(&top).sort_by_file_name().into_iter().filter(|_| top.exists()) {
            let entry = entry.context(format!("list {path}"))?;
            if !entry.file_type().is_dir() {
                let file = entry.path().strip_prefix(&self.root).unwrap_or(entry.path());
                files.push(file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
            }
        }
        Ok(files)
    }

    /// An empty folder for logs, in place of the last run's.
    pub fn scratch(&self, name: &str) -> Result<PathBuf> {
        let folder = self.root.join("target/verify").join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder).context(format!("clear {}", folder.display()))?;
        }
        fs::create_dir_all(&folder).context(format!("make {}", folder.display()))?;
        Ok(folder)
    }

    pub fn cargo(&self) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(&self.root);
        // `cargo run` describes this crate in variables that build scripts watch, which would rebuild them.
        for (name, _) in env::vars_os() {
            if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start))
            {
                cargo.env_remove(name);
            }
        }
        cargo
    }

    pub fn git(&self, args: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.arg("--no-optional-locks").args(args).current_dir(&self.root);
        git
    }

    /// The NUL-separated entries of git's answer.
    pub fn ask_git(&self, args: &[&str]) -> Result<Vec<String>> {
        let output = self.git(args).output().context("start git")?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr))
                .context(format!("run git {}", args.join(" ")));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        Ok(text
            .split('\0')
            .map(|entry| entry.trim_matches('\n'))
            .filter(|entry| !entry.is_empty())
            .map(Into::into)
            .collect())
    }

    /// The files that commits after `commit` touched, or `None` if HEAD does not descend from it.
    pub fn touched_since(&self, commit: &str) -> Result<Option<Vec<String>>> {
        // A name such as HEAD moves along with the code, and so would never be stale.
        let is_id = commit.len() >= 7 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_id || self.ask_git(&["merge-base", "--is-ancestor", commit, "HEAD"]).is_err() {
            return Ok(None);
        }
        let range = format!("{commit}..HEAD");
        self.ask_git(&["log", "-z", "-c", "--format=", "--name-only", "--no-renames", &range]).map(Some)
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        let entries = self.ask_git(&["status", "--porcelain", "-z", "-uall", "--no-renames"])?;
        let paths = entries.iter().filter_map(|entry| entry.get("XY ".len()..));
        Ok(Snapshot {
            head: self.ask_git(&["rev-parse", "HEAD"])?.concat(),
            changed: paths
                .map(|path| (path.into(), fs::read(self.root.join(path)).ok().map(digest)))
                .collect(),
        })
    }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).context(format!("write {}", path.display()))
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
