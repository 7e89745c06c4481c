//! Everything that is kept, in one SQLite file that several processes can share.

mod calls;
mod columns;
mod results;
mod revision;
mod schema;
mod sets;
mod state;
mod trials;
mod variants;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

pub use calls::StoredCall;
pub use revision::Revision;
pub use sets::OWN_SET;
pub use versions::Version;

pub struct Store {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).with_context(|| {
                format!("cannot make the folder {}; set SOT_HOME to one you can write to", folder.display())
            })?;
        }
        let connection = Connection::open(path).map_err(|error| explain(path, &error))?;
        let store = Self { path: path.into(), connection: Mutex::new(connection) };
        schema::prepare(&store)?;
        Ok(store)
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&connection).map_err(|error| explain(&self.path, &error))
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

fn explain(path: &Path, error: &rusqlite::Error) -> anyhow::Error {
    let advice = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "the disk is full or failing; free some space and run the same command again, as what was stored is safe"
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "another program holds it; close that and try again"
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            "check that you can write there, or set SOT_HOME to another folder"
        }
        _ => "move the file away to start a new store, or set SOT_HOME to another folder",
    };
    anyhow!("{}: {error}; {advice}", path.display())
}

/// Microseconds since 1970, fine enough to order one process's writes.
fn now() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_micros()).unwrap_or(i64::MAX)
}
