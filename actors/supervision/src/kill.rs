//! Kill points: "end this actor at its nth message". They are the only fault switch for actors.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    /// The message is lost unread.
    Before,
    /// The handler runs up to its first wait, and any reply is lost.
    During,
    /// The reply is delivered first.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Manner {
    Kill,
    Panic,
}

/// Written `kill:<actor>@<n>[:<phase>]` or `panic:…`. Messages count from 1, across restarts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KillPoint {
    pub manner: Manner,
    pub actor: String,
    pub nth: u64,
    pub phase: Phase,
}

impl FromStr for KillPoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (manner, rest) = text.split_once(':')?;
            let (actor, rest) = rest.split_once('@')?;
            let (nth, phase) = rest.split_once(':').unwrap_or((rest, "during"));
            let nth = nth.parse().ok().filter(|nth| *nth > 0)?;
            Some(Self { manner: manner.parse().ok()?, actor: actor.into(), nth, phase: phase.parse().ok()? })
        };
        parse().ok_or_else(|| format!("`{text}` is not of the form kill:<actor>@<n>[:before|during|after]"))
    }
}

impl fmt::Display for KillPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}@{}:{}", self.manner, self.actor, self.nth, self.phase)
    }
}
