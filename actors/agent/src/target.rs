//! The drive that a run works on, and the starting of its actors.

use std::sync::Arc;
use std::time::Duration;

use budget::Budget;
use drive::{Reader, RunId, Writer};
use platform::fake::{self, Database};
use platform::{Connection, Credentials, Platform, Transport};
use supervision::{Result, Supervisor};
use trace::Trace;
use url::Url;

pub enum Target {
    /// `data` names the fixture, so that a plan made in one process can be applied in the next.
    Fake {
        database: Arc<Database>,
        data: String,
    },
    Live {
        url: Url,
        credentials: Credentials,
        actor_kind: Option<String>,
        timeout: Duration,
    },
}

impl Target {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Fake { .. } => "fake",
            Self::Live { .. } => "live",
        }
    }

    /// Stored in plans and journals: changing its form would orphan them.
    pub fn drive(&self) -> String {
        match self {
            Self::Fake { data, .. } => format!("the sample drive {data}"),
            Self::Live { url, .. } => url.as_str().trim_end_matches('/').into(),
        }
    }

    /// An in-memory drive starts anew in every process, so no earlier journal describes it.
    pub(crate) fn journal(&self, run: &RunId) -> String {
        match self {
            Self::Fake { .. } => format!("{} in {run}", self.drive()),
            Self::Live { .. } => self.drive(),
        }
    }

    pub(crate) fn start(
        self,
        supervisor: &Supervisor,
        trace: &Trace,
        budget: &Budget,
    ) -> Result<(Reader, Writer, Platform)> {
        let connection = match self {
            Self::Fake { database, .. } => Connection {
                credentials: Credentials::Password {
                    email: "sample@example.com".into(),
                    password: "sample-password".into(),
                },
                transport: Transport::InProcess(fake::spawn(supervisor, database)),
                actor_kind: None,
                timeout: Duration::from_secs(60),
            },
            Self::Live { url, credentials, actor_kind, timeout } => {
                Connection { transport: Transport::Http(url), credentials, actor_kind, timeout }
            }
        };
        platform::start(supervisor, connection, trace, budget)
    }
}
