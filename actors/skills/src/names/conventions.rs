//! The `[drawings]` table of `filing.toml`: what a house says that its names cannot.

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conventions {
    pub(super) pattern: Option<Pattern>,
    pub(super) order: Option<Order>,
    /// C1 and C2 are steps towards C, not changes to it.
    pub(super) minor_first: bool,
    /// The parts list, as a path below the root.
    pub parts: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Order {
    NumbersThenLetters,
    LettersThenNumbers,
}

/// Has the groups `part` and `revision`, and perhaps `sheet`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let regex =
            RegexBuilder::new(&text).case_insensitive(true).build().map_err(|error| error.to_string())?;
        let groups: Vec<_> = regex.capture_names().flatten().collect();
        if let Some(missing) = ["part", "revision"].iter().find(|name| !groups.contains(name)) {
            return Err(format!("the pattern needs a group (?<{missing}>...)"));
        }
        if let Some(unknown) = groups.iter().find(|name| !["part", "revision", "sheet"].contains(name)) {
            return Err(format!("the pattern's groups are part, revision and sheet, not {unknown}"));
        }
        Ok(Self(regex))
    }
}
