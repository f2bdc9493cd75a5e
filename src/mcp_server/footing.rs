//! What a run on a folder was started from, so that a change to it is seen before the next call.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use folder::volume::Meta;
use office::drives::{self, Known};
use office::settings::rules_text;
use parking_lot::Mutex;
use store::Store;

/// A top folder that seems as it was is recognised anew after this long, since a share's times can lag.
const RECOGNISED_FOR: Duration = Duration::from_secs(1);

#[derive(PartialEq)]
pub struct Footing {
    /// The text of `filing.toml`. Its size and time would miss a quick edit.
    rules: Result<String, ErrorKind>,
    drive: Option<Known>,
}

pub struct Ground {
    store: Store,
    /// Absent on AgentSwitch.
    root: Option<PathBuf>,
    last: Mutex<Option<Recognised>>,
}

struct Recognised {
    at: Instant,
    stamp: [Option<Meta>; 2],
    drive: Option<Known>,
}

impl Ground {
    pub fn new(store: Store, root: Option<PathBuf>) -> Self {
        Self { store, root, last: Mutex::default() }
    }

    pub fn footing(&self) -> Option<Footing> {
        let root = self.root.as_ref()?;
        let (stamp, mut last) = (drives::stamp(&self.store, root), self.last.lock());
        last.take_if(|last| last.stamp != stamp || last.at.elapsed() > RECOGNISED_FOR);
        let look = || Recognised { at: Instant::now(), stamp, drive: drives::look(&self.store, root).ok() };
        let drive = last.get_or_insert_with(look).drive.clone();
        Some(Footing { rules: rules_text(root).map_err(|cause| cause.kind()), drive })
    }
}
