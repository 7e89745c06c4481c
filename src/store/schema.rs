//! The store's format and its version.

use std::time::Duration;

use anyhow::{Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use super::Store;

/// The script at index `n` takes a store from version `n` to `n + 1`. Released ones never change.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];

fn version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

pub fn prepare(store: &Store) -> Result<()> {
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
        bail!(
            "{} was written by a newer sot (format {found}; this one reads up to {latest}) and is left \
             untouched; update sot, or set SOT_HOME to another folder",
            store.path.display()
        );
    }
    store.read(|connection| {
        connection.set_prepared_statement_cache_capacity(48);
        use_write_ahead_log(connection)?;
        // With the log, this loses nothing when the process is killed.
        connection.pragma_update(None, "synchronous", "NORMAL")
    })?;
    if found < latest {
        store.write(|connection| {
            // Another process may have got here first.
            for script in MIGRATIONS.iter().skip(version(connection)? as usize) {
                connection.execute_batch(script)?;
            }
            connection.pragma_update(None, "user_version", latest)
        })?;
    }
    Ok(())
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
