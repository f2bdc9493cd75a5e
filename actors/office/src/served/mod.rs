//! The office as it is kept open for many people at once. Each request is a [`Visit`] by one person, and every
//! rule on who may see and do what is held here, not in the pages.
//!
//! Invariant: a read takes no lock that a write, the watcher or a slow share can hold, and waits only so long.

mod activity;
mod acts;
mod approvals;
mod board;
mod documents;
mod drawings;
mod footing;
mod lanes;
mod memo;
mod outcome;
mod plans;
mod questions;
mod register;
mod search;
mod sending;
mod veil;
mod verdict;
mod visit;

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};
use std::time::Duration;

use drive::{FileId, Records};
use parking_lot::Mutex;
use supervision::{Code, Error, Result};
use tokio::sync::Semaphore;

pub use self::activity::{Deed, Undoing, done_by};
pub use self::acts::{Act, Filing, Release, Seen};
pub use self::approvals::Held;
use self::board::Board;
pub use self::documents::{Document, Media, Opened, Picture};
use self::footing::{Footing, blocking, share_is_away};
use self::lanes::Lane;
use self::memo::Memo;
pub use self::outcome::Outcome;
pub use self::plans::{PlanView, Step};
pub use self::questions::{Questions, Rehearsal};
pub use self::register::Register;
pub use self::search::{Hit, Hits};
pub use self::sending::{Overlaid, Story};
use self::veil::Veil;
pub use self::verdict::{Ruling, Sheet, Use, Verdict};
pub use self::visit::{Person, Visit};
use crate::settings::Settings;

/// How long a page waits for a look-up before it says that it is still working.
const PATIENCE: Duration = Duration::from_secs(8);
/// After this long without a word from the share, pages that can do without it go on.
const SHARE_PATIENCE: Duration = Duration::from_secs(2);
const LOOKUPS_AT_ONCE: usize = 64;
/// A first search reads the whole drive.
const SEARCHES_AT_ONCE: usize = 8;
/// For each of registers, lists of holders and comparisons.
const REPORTS_AT_ONCE: usize = 4;
const PICTURES_AT_ONCE: usize = 2;
const FILES_AT_ONCE: usize = 128;
/// This and the next two: how many results are kept, and for how long.
const GESTURES: (usize, Duration) = (500, Duration::from_secs(24 * 3600));
const REGISTERS: (usize, Duration) = (4, Duration::from_secs(180));
/// Each is known by its files' sizes and times.
const COMPARISONS: (usize, Duration) = (8, Duration::from_secs(600));
/// Long enough for the page that waited for it.
const JUST_MADE: Duration = Duration::from_secs(10);
/// The pause between listings of the whole drive: a multiple of the time that the last took, its least and its most.
const RELIST: (u32, Duration, Duration) = (100, Duration::from_secs(10), Duration::from_secs(600));

/// What tells one look-up from another. One that began before a write is not joined after it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Lookup {
    veil: Veil,
    only_drawings: bool,
    words: String,
    writes: u64,
}

pub struct Office {
    pub settings: Arc<Settings>,
    foreground: Lane,
    background: Lane,
    /// The last that was found.
    footing: Mutex<Arc<Footing>>,
    footings: Memo<(), Arc<Footing>>,
    listings: Memo<(), ()>,
    board: Mutex<Option<Arc<Board>>>,
    boards: Memo<board::JournalStamp, Arc<Board>>,
    verdicts: Memo<Lookup, Arc<Verdict>>,
    standings: Memo<(Lookup, FileId), Option<Arc<Verdict>>>,
    registers: Memo<Lookup, Arc<Register>>,
    searches: Memo<Lookup, Records>,
    holdings: Memo<Lookup, Records>,
    comparisons: Memo<Lookup, Arc<Overlaid>>,
    packs: Mutex<sending::KeptPacks>,
    gestures: Memo<String, Arc<Outcome>>,
    /// Held through each write, so that the next is checked against what this one has left.
    writing: tokio::sync::Mutex<()>,
    writes: AtomicU64,
    pictures: Semaphore,
    files: Arc<Semaphore>,
    /// Why the watcher's last tidy failed.
    watcher_trouble: Mutex<Option<Error>>,
}

impl Office {
    /// Fails if the drive cannot be chosen. The first listing is made in the background.
    pub fn open(settings: &Settings) -> Result<Arc<Self>> {
        // A drive that is remembered can be told from its bare mount point later.
        settings.drive()?;
        let settings = Arc::new(settings.clone());
        let (foreground, background) = (Lane::foreground()?, Lane::background()?);
        let (now, later) = (&foreground.handle, &background.handle);
        let office = Arc::new(Self {
            footing: Arc::new(Footing::find(&settings, None)?).into(),
            footings: Memo::new(now, 1),
            listings: Memo::new(later, 1),
            board: Mutex::default(),
            boards: Memo::new(now, 4).keeping(1, board::FRESH),
            verdicts: Memo::new(now, LOOKUPS_AT_ONCE),
            standings: Memo::new(now, LOOKUPS_AT_ONCE),
            registers: Memo::new(later, REPORTS_AT_ONCE).keeping(REGISTERS.0, REGISTERS.1),
            searches: Memo::new(later, SEARCHES_AT_ONCE),
            holdings: Memo::new(later, REPORTS_AT_ONCE).keeping(REGISTERS.0, JUST_MADE),
            comparisons: Memo::new(later, REPORTS_AT_ONCE).keeping(COMPARISONS.0, COMPARISONS.1),
            packs: Mutex::default(),
            gestures: Memo::new(later, LOOKUPS_AT_ONCE).keeping(GESTURES.0, GESTURES.1),
            writing: Default::default(),
            writes: AtomicU64::new(0),
            pictures: Semaphore::new(PICTURES_AT_ONCE),
            files: Semaphore::new(FILES_AT_ONCE).into(),
            watcher_trouble: Mutex::default(),
            settings,
            foreground,
            background,
        });
        office.background.handle.spawn(keep_warm(Arc::downgrade(&office)));
        Ok(office)
    }

    /// Where the watcher is to run.
    pub fn background(&self) -> &tokio::runtime::Handle {
        &self.background.handle
    }

    /// Takes in what a tidy of the watcher has done.
    pub fn hear(self: &Arc<Self>, round: &crate::watch::Round) {
        self.watcher_trouble.lock().clone_from(&round.error);
        let footing = self.footing.lock().clone();
        drop(self.begin_board(&footing));
    }

    /// Waits for the write that is under way, and lets no other begin.
    pub async fn close(&self) {
        std::mem::forget(self.writing.lock().await);
    }

    /// The drive as it is now. Requests that come while it is being looked at share the look.
    async fn find_footing(self: &Arc<Self>) -> Result<Arc<Footing>> {
        let office = self.clone();
        let find = blocking(move || {
            let before = office.footing.lock().clone();
            office.settings.root().map_err(|_| share_is_away())?;
            let found = Footing::find(&office.settings, Some(&before)).map_err(|error| match error.code {
                Code::DriveUnreadable | Code::NotFound => share_is_away(),
                _ => error,
            });
            found.map(Arc::new).inspect(|found| *office.footing.lock() = found.clone())
        });
        let work = self.footings.begin((), find)?;
        let patience = SHARE_PATIENCE.saturating_sub(work.age());
        work.within(patience).await.map_err(|error| match error.code {
            Code::Busy => Error::new(
                Code::Busy,
                "The share is not answering.",
                "It may only be slow. Try again in a moment.",
            ),
            _ => error,
        })
    }

    /// Lists the whole drive, or joins the listing that is under way.
    async fn relist(&self, footing: &Footing, patience: Duration) -> Result<()> {
        let Some(warm) = footing.warm.clone() else { return Ok(()) };
        let join = async || {
            let warm = warm.clone();
            self.listings.begin((), blocking(move || warm.listing.list().map(drop)))?.within(patience).await
        };
        match join().await {
            // That listing may have begun while the share was still away.
            Err(error) if error.code == Code::DriveUnreadable => join().await,
            listed => listed,
        }
    }
}

async fn keep_warm(office: Weak<Office>) {
    let (times, shortest, longest) = RELIST;
    // The drive was found just now. The first request would join a second look, which is older than that request.
    let mut at_start = office.upgrade().map(|office| office.footing.lock().clone());
    while let Some(office) = office.upgrade() {
        let mut took = Duration::ZERO;
        let found = match at_start.take() {
            Some(footing) => Ok(footing),
            None => office.find_footing().await,
        };
        if let Ok(footing) = found
            && office.relist(&footing, Duration::MAX).await.is_ok()
        {
            took = footing.latest().map_or(took, |listed| listed.took);
        }
        drop(office);
        tokio::time::sleep((took * times).clamp(shortest, longest)).await;
    }
}
