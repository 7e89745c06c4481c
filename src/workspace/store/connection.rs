//! One connection: how it waits for another process, where it keeps its journal, and the rows it could not read.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::types::FromSql;
use rusqlite::{Connection, Error, ErrorCode, OptionalExtension, Params, Result, Row};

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

/// A write-ahead log needs memory that all its users share, which those on other hosts cannot.
pub fn is_on_network(path: &Path) -> bool {
    if std::env::var_os("SOT_NETWORK_HOME").is_some_and(|value| !value.is_empty() && value != "0") {
        return true;
    }
    #[cfg(target_os = "linux")]
    if let Ok(found) = rustix::fs::statfs(path) {
        // NFS, SMB, CIFS, SMB2, Lustre, GPFS, BeeGFS, Ceph, AFS twice, 9P, PanFS, and FUSE as under sshfs.
        const KINDS: [u32; 13] = [
            0x6969,
            0x517b,
            0xff53_4d42,
            0xfe53_4d42,
            0x0bd0_0bd0,
            0x4750_4653,
            0x1983_0326,
            0x00c3_6400,
            0x5346_414f,
            0x6b41_4653,
            0x0102_1997,
            0xaad7_aaea,
            0x6573_5546,
        ];
        return KINDS.contains(&(found.f_type as u32));
    }
    let _ = path;
    false
}

pub struct Db {
    connection: Connection,
    /// Such as `row 7 of trials`.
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

    /// Either way, nothing is lost when the process is killed.
    pub fn choose_journal(&self, on_network: bool) -> Result<()> {
        let (journal, sync) = if on_network { ("DELETE", "FULL") } else { ("WAL", "NORMAL") };
        let switch = || self.pragma_update(None, "journal_mode", journal);
        let is_busy = |result: &Result<()>| {
            result.as_ref().is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
        };
        // SQLite does not wait for the lock that this needs when two processes make a store at once.
        let (mut switched, began) = (switch(), Instant::now());
        while is_busy(&switched) && began.elapsed() < Duration::from_secs(2) {
            std::thread::sleep(Duration::from_millis(10));
            switched = switch();
        }
        switched?;
        self.pragma_update(None, "synchronous", sync)
    }

    pub fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.prepare_cached(sql)?.execute(params)
    }

    pub fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.prepare_cached(sql)?.query_row(params, read).optional()
    }

    pub fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.prepare_cached(sql)?.query_map(params, read)?.collect()
    }

    /// As [`Self::one`], but a row of `table` that cannot be parsed is noted and taken for missing. The query
    /// must select that table's `rowid`.
    pub fn one_of<T>(
        &self,
        table: &str,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.one(sql, params, |row| self.unless_damaged("", table, row, read(row)))?.flatten())
    }

    /// As [`Self::all`], without the rows that [`Self::one_of`] would take for missing.
    pub fn all_of<T>(
        &self,
        table: &str,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let rows = self.all(sql, params, |row| self.unless_damaged("", table, row, read(row)))?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// A column that the rest of its row can do without.
    pub fn field<T: FromSql>(
        &self,
        part: &str,
        table: &str,
        row: &Row<'_>,
        column: usize,
    ) -> Result<Option<T>> {
        self.unless_damaged(part, table, row, row.get(column))
    }

    /// `part` names what was read, where that is less than the row, as in `the note on `.
    pub fn unless_damaged<T>(
        &self,
        part: &str,
        table: &str,
        row: &Row<'_>,
        read: Result<T>,
    ) -> Result<Option<T>> {
        match read {
            Err(
                Error::FromSqlConversionFailure(..)
                | Error::InvalidColumnType(..)
                | Error::IntegralValueOutOfRange(..)
                | Error::Utf8Error(..),
            ) => {
                self.damaged
                    .borrow_mut()
                    .insert(format!("{part}row {} of {table}", row.get::<_, i64>("rowid")?));
                Ok(None)
            }
            read => read.map(Some),
        }
    }
}
