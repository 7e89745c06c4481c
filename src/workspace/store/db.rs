//! A connection to SQLite: how it waits for another process, where it keeps its journal, and how it reads rows that
//! may be damaged.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, Error, ErrorCode, OpenFlags, OptionalExtension, Params, Result, Row};

use crate::signals;

/// Tries of up to 10 ms each, so about half a minute.
const BUSY_TRIES: i32 = 3000;
/// The wait that is left once the user has asked to quit. It is long enough for another process's ordinary write.
const LAST_WAIT: Duration = Duration::from_millis(500);

/// SQLite's busy handler: sleeps a little, and returns whether to try for the lock again.
fn wait_for_lock(tries: i32) -> bool {
    std::thread::sleep(Duration::from_millis(tries.clamp(1, 10) as u64));
    let must_quit = signals::quit_asked_at().is_some_and(|asked| asked.elapsed() >= LAST_WAIT);
    tries < BUSY_TRIES && !must_quit
}

/// Whether `folder` is on a network file system, or the user says so.
pub fn is_on_network(folder: &Path) -> bool {
    if std::env::var_os("SOT_NETWORK_HOME").is_some_and(|value| !value.is_empty() && value != "0") {
        return true;
    }
    #[cfg(target_os = "linux")]
    if let Ok(file_system) = rustix::fs::statfs(folder) {
        return matches!(
            file_system.f_type as u32,
            0x6969 // NFS
            | 0x517b | 0xff53_4d42 | 0xfe53_4d42 // SMB, CIFS and SMB2
            | 0x0bd0_0bd0 | 0x4750_4653 | 0x1983_0326 | 0xaad7_aaea // Lustre, GPFS, BeeGFS and PanFS
            | 0x00c3_6400 | 0x5346_414f | 0x6b41_4653 | 0x0102_1997 // Ceph, AFS twice and 9P
            | 0x6573_5546 // FUSE, as under sshfs
        );
    }
    #[cfg(target_os = "macos")]
    if let Ok(file_system) = rustix::fs::statfs(folder) {
        const MNT_LOCAL: u32 = 0x1000;
        return file_system.f_flags & MNT_LOCAL == 0;
    }
    // Resolving a path turns a mapped drive into its share.
    #[cfg(windows)]
    if let Ok(folder) = folder.canonicalize() {
        return folder.to_string_lossy().starts_with(r"\\?\UNC\");
    }
    let _ = folder;
    false
}

/// Writes a snapshot of a store, on a connection of its own, since SQLite makes no copy inside a transaction.
pub fn write_copy(store: &Path, copy: &Path) -> Result<()> {
    let connection = Connection::open_with_flags(store, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.execute("VACUUM INTO ?", [copy.to_string_lossy()])?;
    Ok(())
}

/// A connection whose statements are cached, and which notes damaged rows.
pub struct Db {
    connection: Connection,
    /// What reads have passed over, such as `row 7 of trials`.
    pub damaged: RefCell<BTreeSet<String>>,
}

impl std::ops::Deref for Db {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl Db {
    pub fn open(path: &Path) -> Result<Self> {
        let mut connection = Connection::open(path)?;
        connection.busy_handler(Some(wait_for_lock))?;
        connection.set_prepared_statement_cache_capacity(64);
        Ok(Self { connection, damaged: RefCell::default() })
    }

    /// The number of the store's format, which is 0 for an empty file.
    pub fn format(&self) -> Result<u32> {
        self.pragma_query_value(None, "user_version", |row| row.get(0))
    }

    /// Takes a write-ahead log, except on a network, where processes cannot share the memory that the log needs.
    /// Either way, nothing is lost when the process is killed.
    pub fn choose_journal(&self, on_network: bool) -> Result<()> {
        let (journal, sync) = if on_network { ("DELETE", "FULL") } else { ("WAL", "NORMAL") };
        let began = Instant::now();
        // SQLite does not wait for the lock that this needs when two processes make a store at once.
        while let Err(error) = self.pragma_update(None, "journal_mode", journal) {
            if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || began.elapsed().as_secs() >= 2 {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        self.pragma_update(None, "synchronous", sync)
    }

    /// Runs a statement, and returns the number of rows that it changed.
    pub fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.prepare_cached(sql)?.execute(params)
    }

    /// Whether a query has a row.
    pub fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        self.prepare_cached(sql)?.exists(params)
    }

    /// Reads the first row of a query, if there is one.
    pub fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.prepare_cached(sql)?.query_row(params, read).optional()
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.prepare_cached(sql)?.query_map(params, read)?.collect()
    }

    /// As [`Self::row`], but a damaged row of `table` is noted and taken for missing. The query must select that
    /// table's `rowid`.
    pub fn intact_row<T>(
        &self,
        table: &str,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.row(sql, params, |row| self.unless_damaged("", table, row, read(row)))?.flatten())
    }

    /// As [`Self::rows`], without the rows that [`Self::intact_row`] would take for missing.
    pub fn intact_rows<T>(
        &self,
        table: &str,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let rows = self.rows(sql, params, |row| self.unless_damaged("", table, row, read(row)))?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// Returns `value`, which was read from a row of `table`. If it is damaged, notes the row and returns `None`.
    /// `part` says what was read, where that is less than the row, as in `the note on `.
    pub fn unless_damaged<T>(
        &self,
        part: &str,
        table: &str,
        row: &Row<'_>,
        value: Result<T>,
    ) -> Result<Option<T>> {
        match value {
            Ok(value) => Ok(Some(value)),
            Err(
                Error::FromSqlConversionFailure(..)
                | Error::InvalidColumnType(..)
                | Error::IntegralValueOutOfRange(..)
                | Error::Utf8Error(..),
            ) => {
                let rowid: i64 = row.get("rowid")?;
                self.damaged.borrow_mut().insert(format!("{part}row {rowid} of {table}"));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}
