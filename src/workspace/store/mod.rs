//! Everything that is kept, in one SQLite file that several processes can share.

mod adding;
mod call_uses;
mod calls;
mod claims;
mod columns;
mod connection;
mod deletion;
mod donors;
mod elsewhere;
mod error;
mod format_2;
mod format_3;
mod former_keys;
mod judgements;
mod labels;
mod models;
mod notes;
mod opinions;
mod races;
mod results;
mod revision;
mod runs;
mod schema;
mod sets;
mod sources;
mod state;
#[cfg(test)]
mod tests;
mod traces;
mod trials;
mod variants;
mod versions;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::{Transaction, TransactionBehavior};

pub use calls::{Lookup, StoredCall};
pub use claims::{Claim, Claims};
pub use deletion::Needed;
pub use error::StoreError;
pub use judgements::StoredJudgement;
pub use models::{Named, NamedFields};
pub use results::RECORDED_SUFFIX;
pub use revision::Revision;
pub use schema::Upgrade;
pub use sets::{OWN_SET, StoredSet};
pub use variants::Listing;
pub use versions::Version;

use crate::file::TemporaryFolder;
use crate::model::Bodies;
use connection::Db;

type Result<T, E = StoreError> = std::result::Result<T, E>;

pub struct Store {
    path: PathBuf,
    on_network: bool,
    connection: Mutex<Db>,
    /// Today's settings, by which a call is found under its former key.
    bodies: Bodies,
    /// Holds the file, where that is a copy of one that cannot be written.
    _temporary: Option<TemporaryFolder>,
}

impl Store {
    /// Brings a store of an older format up to date, for which it helps to know the servers' `bodies`.
    pub fn open(path: &Path, bodies: &Bodies) -> Result<(Self, Option<Upgrade>)> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)
                .map_err(|cause| StoreError::Folder { folder: folder.into(), cause })?;
        }
        let on_network = connection::is_on_network(path.parent().unwrap_or(path));
        let connection =
            Db::open(path).map_err(|cause| StoreError::Sqlite { path: path.into(), cause, on_network })?;
        let store = Self {
            path: path.into(),
            on_network,
            connection: Mutex::new(connection),
            bodies: bodies.clone(),
            _temporary: None,
        };
        let upgrade = schema::prepare(&store, bodies)?;
        Ok((store, upgrade))
    }

    /// As [`Self::open`], but a store that cannot be written is read through a temporary copy, since even a
    /// reader needs a place for SQLite's log, an upgrade or new scores.
    pub fn open_for_reading(path: &Path, bodies: &Bodies) -> Result<(Self, Option<Upgrade>)> {
        match Self::open(path, bodies) {
            Err(error) if error.is_read_only() && path.is_file() => {}
            Ok((store, _)) if store.read(|connection| connection.is_readonly("main"))? => {}
            opened => return opened,
        }
        let failed = |cause| StoreError::Copy { path: path.into(), cause };
        let folder = TemporaryFolder::new().map_err(failed)?;
        folder.create("results.db").map_err(failed)?;
        let copy = folder.join("results.db");
        // SQLite can take a snapshot only while some writer keeps its log open. Otherwise the files are at rest.
        if schema::write_copy(path, &copy).is_err() {
            for extension in
                ["db", "db-wal"].into_iter().filter(|extension| path.with_extension(extension).exists())
            {
                let mut from = File::open(path.with_extension(extension)).map_err(failed)?;
                std::io::copy(
                    &mut from,
                    &mut folder.create(&format!("results.{extension}")).map_err(failed)?,
                )
                .map_err(failed)?;
            }
        }
        Ok((Self { _temporary: Some(folder), ..Self::open(&copy, bodies)?.0 }, None))
    }

    /// Opens a file that came from someone else. `None` unless it is whole and holds nothing but a store's tables.
    pub fn open_received(path: &Path) -> Result<Option<Self>> {
        let is_plain = Db::open(path).and_then(|connection| schema::is_plain(&connection));
        is_plain.unwrap_or(false).then(|| Ok(Self::open(path, &Bodies::default())?.0)).transpose()
    }

    /// The rows that reads have passed over since this was last asked, such as `row 7 of trials`.
    pub fn take_damaged(&self) -> Vec<String> {
        self.read(|connection| Ok(connection.damaged.take().into_iter().collect())).unwrap_or_default()
    }

    /// Another connection to the same file, which never waits behind this one.
    pub fn connect_again(&self) -> Result<Self> {
        Ok(Self::open(&self.path, &self.bodies)?.0)
    }

    fn read<T>(&self, work: impl FnOnce(&Db) -> rusqlite::Result<T>) -> Result<T> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&connection).map_err(|cause| StoreError::Sqlite {
            path: self.path.clone(),
            cause,
            on_network: self.on_network,
        })
    }

    /// Takes the write lock at the start, since a reader that tries to become a writer is not waited for.
    fn write<T>(&self, work: impl FnOnce(&Db) -> rusqlite::Result<T>) -> Result<T> {
        self.read(|connection| {
            let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let value = work(connection)?;
            transaction.commit()?;
            Ok(value)
        })
    }
}

/// Microseconds since 1970, fine enough to order one process's writes.
pub fn now() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_micros()).unwrap_or(i64::MAX)
}
