//! The index's file. It is made when first written, made anew if it is damaged or of another version, and left for
//! memory if it cannot be used. Any number may read it at once; a message that writes has it alone.

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};
use store::{Disk, Lock, RealDisk};

use crate::{notes, readings, seal, words};

/// Raise it when a table, or the form of what is in one, changes.
const VERSION: u32 = 1;
const LOCK_POLL: Duration = Duration::from_millis(2);

pub enum Fault {
    /// A new file will do.
    Damaged(String),
    /// It will not: the disk is full, say.
    Unusable(String),
}

pub type Attempt<T> = Result<T, Fault>;

impl Fault {
    pub fn unless(is_sound: bool, what: &str) -> Attempt<()> {
        if is_sound { Ok(()) } else { Err(Self::Damaged(what.into())) }
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::DatabaseBusy | ErrorCode::OutOfMemory) => {
                Self::Unusable(error.to_string())
            }
            _ => Self::Damaged(error.to_string()),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Unusable(error.to_string())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Damaged(why) | Self::Unusable(why)) = self;
        f.write_str(why)
    }
}

/// What a message needs of the index.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// With no file there is nothing to read, and none is made.
    Read,
    Write,
    /// To write, and a table of words that can be believed.
    Words,
}

impl Need {
    /// How long another process's turn is waited for. Going without costs a search far more than a look-up.
    fn patience(self) -> Duration {
        Duration::from_secs(if self == Self::Words { 120 } else { 3 })
    }
}

pub struct Database {
    /// `None` once it is in memory.
    path: Option<PathBuf>,
    /// Why it is not in its file.
    pub trouble: Option<String>,
    open: Option<Open>,
}

struct Open {
    connection: Connection,
    /// The file as our last turn left it.
    state: Option<String>,
    is_sealed: bool,
}

impl Database {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self { path, trouble: None, open: None }
    }

    /// Does `work`, which must be safe to repeat: on a new file if this one is damaged, and else in memory.
    pub fn with<T: Default>(&mut self, need: Need, work: impl Fn(&Connection) -> Attempt<T>) -> Attempt<T> {
        if let Some(path) = self.path.clone() {
            match self.in_turn(&path, need, &work) {
                Ok(done) => return Ok(done),
                Err(fault) => {
                    tracing::debug!(%fault, "the index cannot be used, so this run keeps one in memory");
                    *self = Self { path: None, trouble: Some(fault.to_string()), open: None };
                }
            }
        }
        if self.open.is_none() && need == Need::Read {
            return Ok(T::default());
        }
        let mut open = self.open.take().map_or_else(Open::in_memory, Ok)?;
        if need == Need::Words && !open.is_sealed {
            words::start_anew(&open.connection)?;
            open.is_sealed = true;
        }
        let done = work(&open.connection)?;
        self.open = Some(open);
        Ok(done)
    }

    /// Forgets everything.
    pub fn discard(&mut self) -> Attempt<()> {
        self.open = None;
        let Some(path) = &self.path else { return Ok(()) };
        let _turn = take_turn(path, Need::Words)?;
        Ok(remove(path)?)
    }

    fn in_turn<T: Default>(
        &mut self,
        path: &Path,
        need: Need,
        work: &impl Fn(&Connection) -> Attempt<T>,
    ) -> Attempt<T> {
        if need == Need::Read && self.open.is_none() && !path.exists() {
            return Ok(T::default());
        }
        if need == Need::Read {
            let _turn = take_turn(path, need)?;
            match self.on_disk(path, need, work) {
                // Only one who has it alone may mend it.
                Err(Fault::Damaged(_)) => {}
                done => return done,
            }
        }
        let need = if need == Need::Read { Need::Write } else { need };
        let _turn = take_turn(path, need)?;
        match self.on_disk(path, need, work) {
            Err(Fault::Damaged(why)) => {
                tracing::debug!(why, "the index is made anew");
                remove(path)?;
                self.on_disk(path, need, work)
            }
            done => done,
        }
    }

    /// After a fault the file is closed.
    fn on_disk<T>(
        &mut self,
        path: &Path,
        need: Need,
        work: &impl Fn(&Connection) -> Attempt<T>,
    ) -> Attempt<T> {
        let untouched = self.open.take().filter(|open| open.state == seal::state_of(path));
        let mut open = untouched.map_or_else(|| Open::at(path, need), Ok)?;
        if need == Need::Words && !open.is_sealed {
            open.make_sound(path)?;
        }
        let done = work(&open.connection)?;
        let before = std::mem::replace(&mut open.state, seal::state_of(path));
        if let Some(state) = open.state.as_ref().filter(|_| open.is_sealed && before != open.state) {
            // Without a seal, the next search only has more to do.
            let _ = seal::put(path, state);
        }
        self.open = Some(open);
        Ok(done)
    }
}

impl Open {
    fn in_memory() -> Attempt<Self> {
        let connection = Connection::open_in_memory()?;
        create_tables(&connection)?;
        Ok(Self { connection, state: None, is_sealed: false })
    }

    fn at(path: &Path, need: Need) -> Attempt<Self> {
        // It holds the text of documents, so it is made private before SQLite sees it.
        drop(RealDisk.append(path)?);
        let state = seal::state_of(path);
        let is_sealed = state.as_ref().is_some_and(|state| seal::holds(path, state));
        let connection = Connection::open(path)?;
        // Checksums are enough for all but the words, so a file that is not sealed waits for no disk.
        connection.pragma_update(None, "synchronous", if is_sealed { "FULL" } else { "OFF" })?;
        connection.execute_batch("PRAGMA cell_size_check = ON; PRAGMA cache_size = -16000;")?;
        match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 if need != Need::Read => create_tables(&connection)?,
            version => Fault::unless(VERSION == version, "it is of another version")?,
        }
        Ok(Self { connection, state, is_sealed })
    }

    /// Checks the file's structure, and empties the words, to be entered again from the checked texts.
    fn make_sound(&mut self, path: &Path) -> Attempt<()> {
        words::start_anew(&self.connection)?;
        let verdict: String = self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        Fault::unless(verdict == "ok", &verdict)?;
        RealDisk.append(path)?.sync()?;
        self.connection.pragma_update(None, "synchronous", "FULL")?;
        self.is_sealed = true;
        Ok(())
    }
}

fn create_tables(connection: &Connection) -> Attempt<()> {
    let tables = [readings::TABLES, notes::TABLE].concat();
    Ok(connection.execute_batch(&format!(
        "PRAGMA page_size = 16384; BEGIN; {tables} PRAGMA user_version = {VERSION}; COMMIT;"
    ))?)
}

fn take_turn(path: &Path, need: Need) -> Attempt<Lock> {
    let (lock, began) = (path.with_extension("lock"), Instant::now());
    while began.elapsed() < need.patience() {
        let turn =
            if need == Need::Read { RealDisk.try_lock_shared(&lock) } else { RealDisk.try_lock(&lock) };
        match turn? {
            Some(turn) => return Ok(turn),
            None => std::thread::sleep(LOCK_POLL),
        }
    }
    Err(Fault::Unusable("another run is holding it".into()))
}

fn remove(path: &Path) -> io::Result<()> {
    let mut rollback = path.as_os_str().to_owned();
    rollback.push("-journal");
    for file in [seal::beside(path), rollback.into(), path.into()] {
        match std::fs::remove_file(file) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Digest, Extras, Origin, Reading};

    fn entry(number: u8) -> (Digest, Reading) {
        let text = format!("text {number} ").repeat(20);
        (
            Digest::of(&[&[number]]),
            Reading::new(format!("value {number}"), Some(text.into()), None, Origin::default()),
        )
    }

    fn read(database: &mut Database, key: Digest) -> Option<Reading> {
        database.with(Need::Read, |db| readings::reading(db, key, Extras::Texts)).ok().unwrap()
    }

    #[test]
    fn a_changed_byte_loses_readings_and_never_alters_one() {
        let folder = tempfile::tempdir().unwrap();
        let (path, entries) = (folder.path().join("a.sqlite"), Vec::from_iter((0..10).map(entry)));
        let fill =
            |db: &Connection| entries.iter().try_for_each(|(key, it)| readings::put_reading(db, *key, it));
        assert!(Database::new(Some(path.clone())).with(Need::Write, fill).is_ok());
        let sound = std::fs::read(&path).unwrap();
        let used = Vec::from_iter((0..sound.len()).filter(|at| sound[*at] != 0));
        let (mut random, mut lost) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..300 {
            let mut bytes = sound.clone();
            bytes[*random.choice(&used).unwrap()] ^= random.u8(1..);
            std::fs::write(&path, bytes).unwrap();
            let mut database = Database::new(Some(path.clone()));
            for (key, reading) in &entries {
                match read(&mut database, *key) {
                    Some(kept) => assert_eq!(kept, *reading),
                    None => lost += 1,
                }
            }
        }
        assert!((1..3000).contains(&lost), "{lost}");
    }

    #[test]
    fn a_reader_does_not_wait_for_another() {
        let folder = tempfile::tempdir().unwrap();
        let (path, (key, reading)) = (folder.path().join("a.sqlite"), entry(1));
        let mut database = Database::new(Some(path.clone()));
        assert!(database.with(Need::Write, |db| readings::put_reading(db, key, &reading)).is_ok());
        let _other = take_turn(&path, Need::Read).ok().unwrap();
        assert_eq!((read(&mut database, key), database.trouble), (Some(reading), None));
    }

    #[test]
    fn a_doubtful_reading_expires() {
        let (mut database, key) = (Database::new(None), Digest::default());
        for (seconds, lasts) in [(Some(3600), true), (Some(0), false), (None, true)] {
            let reading = Reading::new("too slow".into(), None, seconds, Origin::default());
            assert!(database.with(Need::Write, |db| readings::put_reading(db, key, &reading)).is_ok());
            assert_eq!(read(&mut database, key).is_some(), lasts);
        }
    }
}
