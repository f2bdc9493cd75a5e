//! `daily`: what arrived in Incoming, what was filed, and what waits.

use std::collections::{HashMap, HashSet};

use agent::Run;
use drive::{File, FileId, text};
use folder::{RealVolume, Volume};
use guard::{Activity, Filed};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use supervision::Result;

use crate::look::{Site, Survey, glance};
use crate::questions;
use crate::settings::Settings;

#[derive(Serialize)]
pub struct Daily {
    pub ok: bool,
    #[serde(flatten)]
    pub site: Site,
    pub since: Timestamp,
    /// Each list is newest first.
    pub arrived: Vec<Arrival>,
    pub filed: Vec<Filed>,
    /// All that is in Incoming now, whenever it came.
    pub waiting: Vec<Arrival>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Arrival {
    /// The file's id now.
    pub file: FileId,
    pub name: String,
    pub at: Option<Timestamp>,
    /// The open question about it.
    pub question: Option<String>,
}

/// A date means its start, in local time.
pub fn since(text: &str) -> Result<Timestamp, &'static str> {
    let since = match text.strip_suffix('d').and_then(|days| days.parse::<u16>().ok()) {
        Some(days) => Timestamp::now().checked_sub(SignedDuration::from_hours(24 * i64::from(days))),
        None => {
            text.parse::<Date>().and_then(|date| Ok(date.to_zoned_datetime(TimeZone::system())?.timestamp()))
        }
    };
    since.map_err(|_| "give a date such as 2026-03-31, or a number of days such as 7d")
}

/// A copy keeps the date of its original, so the time of modification says little. Putting a file in a
/// folder sets its time of change, but so do our own moves: after one, only its birth is left to go by.
fn arrival(site: &Site, file: &File, moved_by_us: bool) -> Option<Timestamp> {
    let Some(root) = &site.root else {
        let written = file.row.as_ref()?.created_at.as_deref()?;
        let as_utc = || TimeZone::UTC.to_timestamp(written.parse::<DateTime>().ok()?).ok();
        return written.parse().ok().or_else(as_utc);
    };
    let path = folder::path_of(root, file.id.as_str()).ok()?;
    let metadata = path.symlink_metadata().ok()?;
    let born = metadata.created().ok().and_then(|born| born.try_into().ok());
    if moved_by_us {
        return born.or_else(|| metadata.modified().ok()?.try_into().ok());
    }
    // On Windows a copy may keep its original's time of change too.
    Timestamp::from_nanosecond(RealVolume.stat(&path).ok()?.changed.into()).ok().max(born)
}

pub async fn gather(settings: &Settings, since: Timestamp) -> Result<Daily> {
    let config = settings.look_config("daily")?;
    let site = Site::of(&config);
    let read = async |run: &Run| {
        Ok((Survey::read(&run.reader, &site.rules).await?, questions::open(run, &site.rules).await?))
    };
    let (survey, open) = glance(config, read).await?;
    let Activity { moves, damage, .. } = Activity::read(&settings.store, &site.history)?;
    let ours: HashSet<_> =
        moves.iter().map(|one| if one.undone { &one.file } else { &one.moved_to }).collect();
    let open: HashMap<_, _> = open.iter().map(|question| (&question.file, &question.reason)).collect();
    let entry = |file: &File| Arrival {
        file: file.id.clone(),
        name: text::label(&file.name),
        at: arrival(&site, file, ours.contains(&file.id)),
        question: open.get(&file.id).map(ToString::to_string),
    };
    let filed: Vec<_> = moves.iter().rev().filter(|one| one.at >= since).cloned().collect();
    let waits: HashSet<_> = survey.waiting().map(|file| &file.id).collect();
    let went: HashSet<_> = filed.iter().filter(|one| !one.undone).map(|one| &one.moved_to).collect();
    let came = survey.listing.files.iter().filter(|file| waits.contains(&file.id) || went.contains(&file.id));
    let mut arrived: Vec<_> = came.map(entry).collect();
    arrived.sort_by(|a, b| (b.at, &a.name).cmp(&(a.at, &b.name)));
    let waiting = arrived.iter().filter(|one| waits.contains(&one.file)).cloned().collect();
    arrived.retain(|one| one.at >= Some(since));
    let warnings = survey.warnings().into_iter().chain(damage.map(|damage| damage.with_hint())).collect();
    Ok(Daily { ok: true, site, since, arrived, filed, waiting, warnings })
}
