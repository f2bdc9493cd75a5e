//! A type per id, so that swapped arguments do not compile.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl<T: AsRef<str>> From<T> for $name {
            fn from(id: T) -> Self {
                Self(id.as_ref().into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

ids! {
    FileId,
    FolderId,
    PartId,
    PartyId,
    /// The digest of a plan's content.
    PlanId,
    RunId,
}

/// A server's run lasts for days, so each of its calls writes under an id of its own, `<run>.<n>`, and can be undone
/// by itself.
impl RunId {
    pub fn of_call(&self, call: &str) -> Self {
        format!("{self}.{call}").into()
    }

    /// The run that has the log.
    pub fn without_call(&self) -> &str {
        self.in_order().0
    }

    /// A key to sort by, in which the tenth call comes after the ninth.
    pub fn in_order(&self) -> (&str, u64) {
        let numbered = self.0.rsplit_once('.').and_then(|(run, call)| Some((run, call.parse().ok()?)));
        numbered.unwrap_or((&self.0, 0))
    }

    /// Whether it is `run`, or one of its calls.
    pub fn is_part_of(&self, run: &Self) -> bool {
        self == run || self.without_call() == run.as_str()
    }
}
