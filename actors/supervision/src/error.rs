//! The one error that crosses actors and reaches the user.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and what to do next. `code` is for programs, the rest for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: String,
}

/// The snake-case names are released as `error.code`: add to them, never rename one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    // The command line or the configuration.
    Usage,
    BadConfig,
    // Caps.
    Budget,
    MaxTurns,
    // Gates and policy.
    LiveWriteRefused,
    ReadOnlyMode,
    PlanGate,
    PresetDenied,
    ApprovalPending,
    ApprovalRejected,
    NotOwnRun,
    OutOfScope,
    WrongDrive,
    // Tool calls.
    UnknownTool,
    BadArguments,
    RefusedFilter,
    /// The caller no longer wanted the answer to a read.
    Cancelled,
    // The platform.
    LoginFailed,
    TransportError,
    BadReply,
    InvalidArguments,
    NotFound,
    PermissionDenied,
    ToolNotAvailable,
    PlatformError,
    WriteToolRefused,
    WriteNotConfirmed,
    /// The run went on to its end, and at least one of its writes failed.
    WriteFailed,
    NoProgress,
    TooManyPages,
    // A folder drive.
    DriveUnreadable,
    /// No file can be moved on it safely.
    DriveUnfit,
    MoveFailed,
    /// A pack was not made, for the doubts that its records give.
    PackInDoubt,
    // The model.
    ModelError,
    // Our own state and actors.
    Storage,
    Busy,
    NothingToUndo,
    BadPlan,
    LogInvalid,
    ActorDown,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into() }
    }

    /// For a warning, which has no place for a hint.
    pub fn with_hint(&self) -> String {
        format!("{} {}", self.message, self.hint)
    }

    /// Whether it is the whole drive's fault, so that no other write is worth trying.
    pub fn is_of_the_drive(&self) -> bool {
        matches!(self.code, Code::DriveUnreadable | Code::DriveUnfit)
    }

    /// Whether the run must end here. Any other error costs one tool call or one file.
    pub fn ends_run(&self) -> bool {
        matches!(
            self.code,
            Code::Budget | Code::MaxTurns | Code::LoginFailed | Code::Storage | Code::ActorDown
        )
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
