//! The store's format and its version.

use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::{Db, Result, Store, StoreError, format_2, format_3};
use crate::model::Bodies;

/// Returns the number of damaged rows that it passed over.
type Migration = fn(&Db, &Bodies) -> rusqlite::Result<usize>;

/// The one at index `n` takes a store from format `n` to `n + 1`. Released ones never change.
const MIGRATIONS: [Migration; 3] = [
    |connection, _| connection.execute_batch(include_str!("format-1.sql")).map(|()| 0),
    format_2::upgrade,
    format_3::upgrade,
];

/// A store has just been brought to the latest format.
#[derive(Debug)]
pub struct Upgrade {
    /// The file as it was.
    pub copy: PathBuf,
    pub damaged_rows: usize,
}

fn version(connection: &Db) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// A view or a trigger would run the sender's SQL when it is read.
pub fn is_plain(connection: &Db) -> rusqlite::Result<bool> {
    let sql =
        "SELECT count(*) = 0 FROM sqlite_schema WHERE type NOT IN ('table', 'index') OR sql LIKE '%VIRTUAL%'";
    let is_whole =
        || connection.pragma_query_value(None, "quick_check", |row| Ok(row.get::<_, String>(0)? == "ok"));
    Ok(connection.query_row(sql, [], |row| row.get(0))? && version(connection)? > 0 && is_whole()?)
}

pub fn prepare(store: &Store, bodies: &Bodies) -> Result<Option<Upgrade>> {
    let latest = MIGRATIONS.len() as u32;
    let found = store.read(version)?;
    if found > latest {
        // Closing would otherwise fold a pending log into the file.
        let pending = store.path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0);
        store.read(|connection| {
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, pending)
        })?;
        return Err(StoreError::Newer { path: store.path.clone(), found, latest });
    }
    store.read(|connection| connection.choose_journal(store.on_network))?;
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
    if copy.is_some() {
        // Free pages and the log still hold the secrets that earlier formats stored, even those of deleted rows.
        store.read(|connection| connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"))?;
    }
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

/// On a second connection, since SQLite makes no copy inside a transaction.
pub fn write_copy(store: &Path, copy: &Path) -> rusqlite::Result<()> {
    Connection::open_with_flags(store, OpenFlags::SQLITE_OPEN_READ_ONLY)?
        .execute("VACUUM INTO ?", [copy.to_string_lossy()])
        .map(drop)
}
