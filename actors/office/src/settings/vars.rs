//! Variables, from the process environment first and then `.env`.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;
use std::str::FromStr;

use supervision::{Code, Error, Result};

use super::{MAX_FILE_BYTES, dotenv};

#[derive(Clone, Default)]
pub struct Vars {
    file: HashMap<String, String>,
}

impl Vars {
    pub fn load(path: &Path, warnings: &mut Vec<String>) -> Result<Self> {
        let bad = |problem: String| Error::new(Code::BadConfig, problem, "Correct .env, or move it away.");
        let text = match store::read_saved(path, MAX_FILE_BYTES) {
            // Python users often call a virtual environment `.env`.
            Err(cause) if cause.kind() == ErrorKind::NotFound || path.is_dir() => return Ok(Self::default()),
            read => read.map_err(|cause| bad(format!("Could not read {}: {cause}.", path.display())))?,
        };
        let file = dotenv::parse(&text)
            .map_err(|line| bad(format!("{}, line {line}: expected KEY=VALUE.", path.display())))?;
        if open_to_others(path) && file.keys().any(|name| is_secret(name)) {
            warnings
                .push(format!("Other users can read the secrets in {0}. Run: chmod 600 {0}", path.display()));
        }
        Ok(Self { file })
    }

    /// An empty value counts as unset.
    pub fn get(&self, name: &str) -> Option<String> {
        let set = |value: &String| !value.is_empty();
        std::env::var(name).ok().filter(set).or_else(|| self.file.get(name).cloned().filter(set))
    }

    /// Those of `.env` that start so, and that the environment does not set.
    pub fn only_in_file(&self, start: &str) -> impl Iterator<Item = (&String, &String)> {
        let is_set = |name: &String| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        self.file
            .iter()
            .filter(move |(name, value)| name.starts_with(start) && !is_set(name) && !value.contains('\0'))
    }

    /// `what` completes "NAME must be …".
    pub fn parsed<T: FromStr>(
        &self,
        name: &str,
        what: &str,
        valid: impl Fn(&T) -> bool,
    ) -> Result<Option<T>> {
        let parse = |value: String| {
            value.trim().parse().ok().filter(&valid).ok_or_else(|| {
                let message = format!("{name} must be {what}, and is \"{}\".", drive::text::line(&value, 40));
                Error::new(
                    Code::BadConfig,
                    message,
                    format!("Correct or unset {name}, in the environment or in .env."),
                )
            })
        };
        self.get(name).map(parse).transpose()
    }
}

fn is_secret(name: &str) -> bool {
    ["_PASSWORD", "_TOKEN", "_API_KEY", "_HEADERS"].iter().any(|ending| name.ends_with(ending))
}

#[cfg(unix)]
fn open_to_others(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o077 != 0)
}

#[cfg(not(unix))]
fn open_to_others(_: &Path) -> bool {
    false
}
