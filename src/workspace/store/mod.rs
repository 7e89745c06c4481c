//! The store: every call, trial and finding, in one SQLite file that several processes can share.

mod call_uses;
mod calls;
mod claims;
mod columns;
mod db;
mod deletion;
mod diagnoses;
mod donors;
mod earlier_requests;
mod error;
mod format_2_keys;
mod judgements;
mod migrations;
mod named_models;
mod notes;
mod opinions;
mod plain_trials;
mod races;
mod reply_sources;
mod results;
mod reviews;
mod revision;
mod row_counts;
mod runs;
mod scores_elsewhere;
mod sets;
mod state;
#[cfg(test)]
mod tests;
mod traces;
mod trials;
mod upgrade;
mod variant_names;
mod variants;
mod versions;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::{Params, Transaction, TransactionBehavior};

pub use calls::{CallRow, Lookup, Pace, StoredCall};
pub use claims::{Claim, Claims};
pub use deletion::Needed;
pub use earlier_requests::EARLIER_REQUEST;
pub use error::StoreError;
pub use judgements::StoredJudgement;
pub use named_models::{Named, NamedFields};
pub use plain_trials::PlainTrial;
pub use revision::Revision;
pub use sets::{OWN_SET, StoredSet};
pub use upgrade::Upgrade;
pub use variants::Listing;
pub use versions::Version;

use crate::file::TemporaryFolder;
use crate::model::Bodies;
use db::Db;

type Result<T, E = StoreError> = std::result::Result<T, E>;

pub struct Store {
    path: PathBuf,
    on_network: bool,
    db: Mutex<Db>,
    /// The servers' tables in today's settings, which migrations and `format_2_keys.rs` need.
    bodies: Bodies,
    /// The folder of the file, where that is a copy of a store that cannot be written.
    _temporary: Option<TemporaryFolder>,
}

impl Store {
    /// Opens or makes a store. A store of an older format is upgraded, which the second value tells.
    pub fn open(path: &Path, bodies: &Bodies) -> Result<(Self, Option<Upgrade>)> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)
            .map_err(|cause| StoreError::Folder { folder: folder.into(), cause })?;
        let on_network = db::is_on_network(folder);
        let db =
            Db::open(path).map_err(|cause| StoreError::Sqlite { path: path.into(), cause, on_network })?;
        let store = Self {
            path: path.into(),
            on_network,
            db: Mutex::new(db),
            bodies: bodies.clone(),
            _temporary: None,
        };
        let upgrade = store.upgrade()?;
        Ok((store, upgrade))
    }

    /// As [`Self::open`], but a store that cannot be written is read through a temporary copy, since even a
    /// reader needs a place for SQLite's log, an upgrade or new scores.
    pub fn open_for_reading(path: &Path, bodies: &Bodies) -> Result<(Self, Option<Upgrade>)> {
        let opened = Self::open(path, bodies);
        let is_read_only = match &opened {
            Ok((store, _)) => store.read(|db| db.is_readonly("main"))?,
            Err(error) => error.is_read_only() && path.is_file(),
        };
        if !is_read_only {
            return opened;
        }
        drop(opened);
        let folder = temporary_copy(path).map_err(|cause| StoreError::Copy { path: path.into(), cause })?;
        let (store, _) = Self::open(&folder.join("results.db"), bodies)?;
        Ok((Self { _temporary: Some(folder), ..store }, None))
    }

    /// Makes a store that is thrown away after any failure, and so needs no journal.
    pub fn open_scratch(path: &Path) -> Result<Self> {
        let (store, _) = Self::open(path, &Bodies::default())?;
        store.read(|db| db.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"))?;
        Ok(store)
    }

    /// Opens a copy of someone else's store. `None` unless the file is whole and holds nothing but a store's tables.
    pub fn open_received(path: &Path) -> Result<Option<Self>> {
        match Db::open(path).and_then(|db| disarm(&db)) {
            Ok(true) => Ok(Some(Self::open(path, &Bodies::default())?.0)),
            Ok(false) | Err(_) => Ok(None),
        }
    }

    /// Returns and forgets the damaged rows that reads have passed over, such as `row 7 of trials`.
    pub fn take_damaged(&self) -> Vec<String> {
        self.read(|db| Ok(Vec::from_iter(db.damaged.take()))).unwrap_or_default()
    }

    /// Opens a second connection to the same file, so that the reads of one never wait behind the other's.
    pub fn connect_again(&self) -> Result<Self> {
        Ok(Self::open(&self.path, &self.bodies)?.0)
    }

    /// Makes the reads and writes of `work` one transaction, which is far faster than one for each. No other thread may use
    /// this connection meanwhile.
    pub fn in_one_transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // A cache of 16 MB keeps the pages of the indexes, which would otherwise be written again for each row.
        self.read(|db| db.execute_batch("PRAGMA cache_size = -16000; BEGIN IMMEDIATE"))?;
        let outcome = work();
        let ended = self.read(|db| db.execute_batch(if outcome.is_ok() { "COMMIT" } else { "ROLLBACK" }));
        let value = outcome?;
        ended.map(|()| value)
    }

    fn read<T>(&self, work: impl FnOnce(&Db) -> rusqlite::Result<T>) -> Result<T> {
        let db = self.db.lock().unwrap_or_else(PoisonError::into_inner);
        work(&db).map_err(|cause| StoreError::Sqlite {
            path: self.path.clone(),
            cause,
            on_network: self.on_network,
        })
    }

    /// Runs `work` in a transaction. The write lock is taken at the start, since SQLite does not let a reader wait
    /// to become a writer.
    fn write<T>(&self, work: impl FnOnce(&Db) -> rusqlite::Result<T>) -> Result<T> {
        self.read(|db| {
            // `in_one_transaction` has begun a transaction already.
            if !db.is_autocommit() {
                return work(db);
            }
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            let value = work(db)?;
            transaction.commit()?;
            Ok(value)
        })
    }

    /// Runs one statement that writes.
    fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.write(|db| db.run(sql, params))?;
        Ok(())
    }
}

/// Copies the store at `path` to `results.db` in a new folder.
fn temporary_copy(path: &Path) -> std::io::Result<TemporaryFolder> {
    let folder = TemporaryFolder::new()?;
    folder.create("results.db")?;
    // SQLite can take a snapshot only while some writer keeps its log open. Otherwise the files are at rest.
    if db::write_copy(path, &folder.join("results.db")).is_ok() {
        return Ok(folder);
    }
    for extension in ["db", "db-wal"] {
        let original = path.with_extension(extension);
        if original.exists() {
            std::io::copy(&mut File::open(original)?, &mut folder.create(&format!("results.{extension}"))?)?;
        }
    }
    Ok(folder)
}

/// Makes a received store safe to read, and returns whether that can be done.
fn disarm(db: &Db) -> rusqlite::Result<bool> {
    // A view or a trigger would run the sender's SQL.
    let sql = "SELECT 1 FROM sqlite_schema WHERE type NOT IN ('table', 'index') OR sql LIKE '%VIRTUAL%'";
    if db.exists(sql, [])? || db.format()? == 0 {
        return Ok(false);
    }
    let check: String = db.pragma_query_value(None, "quick_check", |row| row.get(0))?;
    if check == "ok" && db.format()? <= 2 {
        // These keys name files, which the migration to format 3 would open.
        db.run("DELETE FROM state WHERE key LIKE 'merged %'", [])?;
    }
    Ok(check == "ok")
}

/// Microseconds since 1970, fine enough to order one process's writes.
pub fn now() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_micros()).unwrap_or(i64::MAX)
}
