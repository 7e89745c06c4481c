//! The store's format and its version.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use super::{Result, Store, StoreError, format_2};
use crate::model::Bodies;

/// Returns the number of damaged rows that it passed over.
type Migration = fn(&Connection, &Bodies) -> rusqlite::Result<usize>;

/// The one at index `n` takes a store from format `n` to `n + 1`. Released ones never change.
const MIGRATIONS: [Migration; 2] =
    [|connection, _| connection.execute_batch(include_str!("format-1.sql")).map(|()| 0), format_2::upgrade];

/// A store has just been brought to the latest format.
#[derive(Debug)]
pub struct Upgrade {
    /// The file as it was.
    pub copy: PathBuf,
    pub damaged_rows: usize,
}

fn version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

pub fn prepare(store: &Store, bodies: &Bodies) -> Result<Option<Upgrade>> {
    let latest = MIGRATIONS.len() as u32;
    let found = store.read(|connection| {
        connection.busy_timeout(Duration::from_secs(30))?;
        version(connection)
    })?;
    if found > latest {
        // Closing would otherwise fold a pending log into the file.
        let pending = store.path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0);
        store.read(|connection| {
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, pending)
        })?;
        return Err(StoreError::Newer { path: store.path.clone(), found, latest });
    }
    store.read(|connection| {
        connection.set_prepared_statement_cache_capacity(48);
        use_write_ahead_log(connection)?;
        // With the log, this loses nothing when the process is killed.
        connection.pragma_update(None, "synchronous", "NORMAL")
    })?;
    if found == latest {
        return Ok(None);
    }
    let mut copy = None;
    let migrated = store.write(|connection| {
        // Another process may have got here first.
        let found = version(connection)?;
        if (1..latest).contains(&found) {
            write_copy(&store.path, copy.insert(free_path(&store.path, found)))?;
        }
        let damaged = MIGRATIONS.iter().skip(found as usize).map(|migrate| migrate(connection, bodies)).sum();
        connection.pragma_update(None, "user_version", latest.max(found))?;
        damaged
    });
    if let (Err(_), Some(copy)) = (&migrated, &copy) {
        // The store is as it was, so the next try makes the copy again.
        let _ = std::fs::remove_file(copy);
    }
    let damaged_rows = migrated?;
    Ok(copy.map(|copy| Upgrade { copy, damaged_rows }))
}

/// `results.format-1.db`, or a numbered name, so that an earlier copy is never lost.
fn free_path(store: &Path, format: u32) -> PathBuf {
    let mut path = store.with_extension(format!("format-{format}.db"));
    for number in 2.. {
        if !path.exists() {
            break;
        }
        path = store.with_extension(format!("format-{format}.{number}.db"));
    }
    path
}

/// On a second connection, since SQLite makes no copy inside a transaction. The caller's keeps writers out.
fn write_copy(store: &Path, copy: &Path) -> rusqlite::Result<()> {
    Connection::open(store)?.execute("VACUUM INTO ?", [copy.to_string_lossy()]).map(drop)
}

/// SQLite does not wait for the lock that this needs when two processes make a store at once.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let switch = || connection.pragma_update(None, "journal_mode", "WAL");
    for _ in 0..200 {
        match switch() {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                std::thread::sleep(Duration::from_millis(10));
            }
            done => return done,
        }
    }
    switch()
}
