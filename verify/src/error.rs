//! The exit codes, and the error that ends a command with one of them.

use std::fmt::Display;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Holds = 0,
    Fails = 1,
    /// A sweep has a verdict other than PASS, or a refresh used up its rounds.
    Unsettled = 2,
    /// An agent failed, gave up or went beyond its limits.
    Stopped = 3,
    Harness = 4,
    Usage = 64,
}

#[derive(Debug)]
pub struct Error {
    pub exit: Exit,
    pub message: String,
}

impl Exit {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { exit: self, message: message.into() }
    }
}

pub trait Context<T> {
    /// Makes the error a harness failure. `doing` completes "Cannot …".
    fn context(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.map_err(|cause| {
            Exit::Harness.because(format!(
                "Cannot {doing}: {cause}\nThis is a harness failure and says nothing of the product. Repair it and run again."
            ))
        })
    }
}
