//! The faults that a fake can be asked for, and how they are written.

use std::fmt;
use std::str::FromStr;

use drive::{FileId, FolderId, PartyId, text};

const FORMS: &str = "http401_once, token_expiry@<n>, error_in_200:<tool>, http429:<tool>, http5xx:<tool>, \
    slow:<tool>:<ms>, cut_off:<tool>, lost_reply:<tool>, late_write:<tool>:<ms>, hang:<tool>, \
    row_between_pages:<tool>, moved_row:<file>:<folder>, foreign_change:<file>, \
    clobber_after_write:<file>:<folder>, drift_updated_at:<file>, swap_archived:<file>:<file>, \
    planted_description:<file>:<text>, missing_tool:<name>, raise_only[:<party>,...]. \
    A <tool> is a name or *, and may end in @<n> for its nth call, counted from 1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    // These fire once.
    Http401Once,
    TokenExpiry(u32),
    Call(Target, Mishap),
    MovedRow(FileId, FolderId),
    ForeignChange(FileId),
    ClobberAfterWrite(FileId, FolderId),
    // These hold from the start.
    DriftUpdatedAt(FileId),
    MissingTool(String),
    SwapArchived(FileId, FileId),
    PlantedDescription(FileId, String),
    RaiseOnly(Vec<PartyId>),
}

/// The nth valid call of one tool, or of any tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub tool: Option<String>,
    pub nth: u32,
}

/// What befalls one tool call. Times are in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Mishap {
    #[strum(serialize = "error_in_200")]
    ErrorIn200,
    #[strum(serialize = "http429")]
    Http429,
    #[strum(serialize = "http5xx")]
    Http5xx,
    Slow(u32),
    CutOff,
    LostReply,
    LateWrite(u32),
    RowBetweenPages,
    Hang,
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(fault: &str) -> Result<Self, String> {
        parse(fault).ok_or_else(|| format!("`{}` is not a fault. The forms are: {FORMS}.", text::name(fault)))
    }
}

fn parse(fault: &str) -> Option<Fault> {
    if let Some(planted) = fault.strip_prefix("planted_description:") {
        let (file, description) = planted.split_once(':').filter(|(file, _)| !file.is_empty())?;
        return Some(Fault::PlantedDescription(file.into(), description.into()));
    }
    if fault.split([':', ',']).any(str::is_empty) {
        return None;
    }
    Some(match *fault.split(':').collect::<Vec<_>>() {
        ["http401_once"] => Fault::Http401Once,
        ["raise_only"] => Fault::RaiseOnly(Vec::new()),
        ["raise_only", parties] => Fault::RaiseOnly(parties.split(',').map(PartyId::from).collect()),
        ["moved_row", file, folder] => Fault::MovedRow(file.into(), folder.into()),
        ["foreign_change", file] => Fault::ForeignChange(file.into()),
        ["clobber_after_write", file, folder] => Fault::ClobberAfterWrite(file.into(), folder.into()),
        ["drift_updated_at", file] => Fault::DriftUpdatedAt(file.into()),
        ["missing_tool", tool] => Fault::MissingTool(tool.into()),
        ["swap_archived", one, other] => Fault::SwapArchived(one.into(), other.into()),
        ["slow", tool, ms] => Fault::Call(target(tool)?, Mishap::Slow(ms.parse().ok()?)),
        ["late_write", tool, ms] => Fault::Call(target(tool)?, Mishap::LateWrite(ms.parse().ok()?)),
        ["slow" | "late_write", _] => return None,
        [mishap, tool] => Fault::Call(target(tool)?, mishap.parse().ok()?),
        [word] => Fault::TokenExpiry(counted(word).filter(|(name, _)| *name == "token_expiry")?.1),
        _ => return None,
    })
}

fn counted(word: &str) -> Option<(&str, u32)> {
    let (name, nth) = word.split_once('@').unwrap_or((word, "1"));
    Some((name, nth.parse().ok().filter(|nth| *nth > 0 && !name.is_empty())?))
}

fn target(word: &str) -> Option<Target> {
    counted(word).map(|(tool, nth)| Target { tool: (tool != "*").then(|| tool.into()), nth })
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http401Once => write!(f, "http401_once"),
            Self::TokenExpiry(nth) => write!(f, "token_expiry@{nth}"),
            Self::Call(Target { tool, nth }, mishap) => {
                write!(f, "{}:{}", <&str>::from(mishap), tool.as_deref().unwrap_or("*"))?;
                if *nth != 1 {
                    write!(f, "@{nth}")?;
                }
                match mishap {
                    Mishap::Slow(ms) | Mishap::LateWrite(ms) => write!(f, ":{ms}"),
                    _ => Ok(()),
                }
            }
            Self::MovedRow(file, folder) => write!(f, "moved_row:{file}:{folder}"),
            Self::ForeignChange(file) => write!(f, "foreign_change:{file}"),
            Self::ClobberAfterWrite(file, folder) => write!(f, "clobber_after_write:{file}:{folder}"),
            Self::DriftUpdatedAt(file) => write!(f, "drift_updated_at:{file}"),
            Self::MissingTool(tool) => write!(f, "missing_tool:{tool}"),
            Self::SwapArchived(one, other) => write!(f, "swap_archived:{one}:{other}"),
            Self::PlantedDescription(file, description) => {
                write!(f, "planted_description:{file}:{description}")
            }
            Self::RaiseOnly(parties) if parties.is_empty() => write!(f, "raise_only"),
            Self::RaiseOnly(parties) => {
                write!(f, "raise_only:{}", parties.iter().map(PartyId::as_str).collect::<Vec<_>>().join(","))
            }
        }
    }
}
