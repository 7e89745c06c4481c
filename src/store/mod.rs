//! Everything that is kept, in one SQLite file that several processes can share.

mod calls;
mod columns;
mod deletion;
mod error;
mod format_2;
mod notes;
mod results;
mod revision;
mod schema;
mod sets;
mod state;
#[cfg(test)]
mod tests;
mod trials;
mod variants;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, Transaction, TransactionBehavior};

pub use calls::{Lookup, StoredCall};
pub use deletion::Needed;
pub use error::StoreError;
pub use revision::Revision;
pub use schema::Upgrade;
pub use sets::{OWN_SET, StoredSet};
pub use versions::Version;

use crate::model::Bodies;

type Result<T, E = StoreError> = std::result::Result<T, E>;

pub struct Store {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Store {
    /// Brings a store of an older format up to date, for which it helps to know the servers' `bodies`.
    pub fn open(path: &Path, bodies: &Bodies) -> Result<(Self, Option<Upgrade>)> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)
                .map_err(|cause| StoreError::Folder { folder: folder.into(), cause })?;
        }
        let connection = Connection::open(path).map_err(StoreError::sqlite(path))?;
        let store = Self { path: path.into(), connection: Mutex::new(connection) };
        let upgrade = schema::prepare(&store, bodies)?;
        Ok((store, upgrade))
    }

    /// Another connection to the same file, which never waits behind this one.
    pub fn connect_again(&self) -> Result<Self> {
        Ok(Self::open(&self.path, &Bodies::default())?.0)
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&connection).map_err(StoreError::sqlite(&self.path))
    }

    /// Takes the write lock at the start, since a reader that tries to become a writer is not waited for.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.read(|connection| {
            let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
    }
}

/// Microseconds since 1970, fine enough to order one process's writes.
fn now() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_micros()).unwrap_or(i64::MAX)
}
