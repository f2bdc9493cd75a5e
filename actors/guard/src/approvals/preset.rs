//! Standing rulings: "allow apply_plan below Incoming and Quality", "deny anything that touches Payroll".

use drive::text::{fold, label};
use globset::{GlobBuilder, GlobMatcher};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use supervision::{Code, Error, Result};

use crate::Subject;

/// Stands for every tool that writes.
pub const ANY_WRITE: &str = "*";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ruling {
    Allow,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preset {
    pub id: String,
    pub ruling: Ruling,
    pub tool: String,
    /// Globs on the whole path below the root, ignoring case. With none, any call of the tool is covered.
    pub paths: Vec<String>,
    /// The first call that it allows uses it up.
    pub once: bool,
    /// Without one, every drive.
    pub drive: Option<String>,
    pub expires_at: Option<Timestamp>,
}

impl Preset {
    /// To allow a call, the globs must match every path in it. To deny one, they need only match one path or
    /// a folder above it. A glob that cannot be read allows nothing and denies everything.
    pub(crate) fn covers(&self, subject: &Subject) -> bool {
        let tool = self.tool == subject.tool
            || (self.tool == ANY_WRITE && crate::WRITE_TOOLS.contains(&subject.tool.as_str()));
        if !tool || self.drive.as_ref().is_some_and(|drive| *drive != subject.drive) {
            return false;
        }
        let Ok(globs) = self.globs() else { return self.ruling == Ruling::Deny };
        let matches = |path: &str| globs.iter().any(|glob| glob.is_match(path));
        let mut paths = subject.paths.iter().map(|path| fold(path));
        match self.ruling {
            _ if globs.is_empty() => true,
            Ruling::Allow => paths.all(|path| matches(&path)),
            Ruling::Deny => paths
                .any(|path| matches(&path) || path.match_indices('/').any(|(at, _)| matches(&path[..at]))),
        }
    }

    pub(crate) fn globs(&self) -> Result<Vec<GlobMatcher>> {
        let compile = |(text, plainly): (&String, bool)| {
            let bad = |why: String| {
                let message = format!("\"{}\" is not a usable path glob: {why}.", label(text));
                Error::new(Code::Usage, message, "Write it from the drive's top folder, as in 'Quality/**'.")
            };
            let mut pattern = fold(&text.replace('\\', "/"));
            if plainly {
                let plain = |c| if "[]{}".contains(c) { format!("[{c}]") } else { String::from(c) };
                pattern = pattern.chars().map(plain).collect();
            }
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            if pattern.is_empty()
                || pattern.starts_with('/')
                || pattern.contains(":/")
                || pattern.split('/').any(|part| part == "..")
            {
                return Err(bad("it does not lie below the root".into()));
            }
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            glob.map(|glob| glob.compile_matcher()).map_err(|cause| bad(cause.kind().to_string()))
        };
        // Whoever denies "Payroll [old]" most likely means the folder of that name, so a denial reads both ways.
        let plain = self.paths.iter().filter(|_| self.ruling == Ruling::Deny).map(|text| (text, true));
        self.paths.iter().map(|text| (text, false)).chain(plain).map(compile).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allowing_takes_every_path_and_denying_any() {
        let paths = ["Incoming/a.pdf", "Accounts/Payroll/2026 [old]/a.pdf"].map(String::from).to_vec();
        let subject =
            Subject { drive: "d".into(), tool: "move_file".into(), arguments: 1.into(), steps: None, paths };
        for (globs, allows, denies) in [
            (&[][..], true, true),
            (&["incoming/*", "Accounts/**"], true, true),
            (&["Incoming/**"], false, true),
            (&["*/*"], false, true),
            (&["Accounts\\Payroll\\"], false, true),
            (&["Payroll/**"], false, false),
            (&["a.pdf"], false, false),
            (&["Incoming/*", "Accounts/*/2026 [old]/*"], false, true),
            (&["Accounts/Payroll/2026 [old]"], false, true),
            (&["Accounts/Payroll/2026 [new]"], false, false),
            (&["**", "["], false, true),
            (&["../**"], false, true),
        ] {
            let covers = |ruling| {
                let paths = globs.iter().map(ToString::to_string).collect();
                Preset {
                    id: "p".into(),
                    ruling,
                    tool: "*".into(),
                    paths,
                    once: false,
                    drive: None,
                    expires_at: None,
                }
                .covers(&subject)
            };
            assert_eq!((covers(Ruling::Allow), covers(Ruling::Deny)), (allows, denies), "{globs:?}");
        }
    }
}
