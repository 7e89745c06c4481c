//! Brings a store to the latest format when it is opened, and keeps a copy of the old file.

use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;

use super::migrations::{MIGRATIONS, Settings};
use super::{Db, Result, Store, StoreError, db};

const LATEST_FORMAT: u32 = MIGRATIONS.len() as u32;

/// What a user must be told when their store has been brought to the latest format.
#[derive(Debug)]
pub struct Upgrade {
    /// The file as it was.
    pub copy: PathBuf,
    pub damaged_rows: usize,
}

impl Store {
    /// Returns `None` for a store that is new or up to date. A store of a newer format is refused untouched.
    pub(super) fn upgrade(&self) -> Result<Option<Upgrade>> {
        let found = self.read(Db::format)?;
        if found > LATEST_FORMAT {
            // Closing would otherwise fold a pending log into the file.
            let is_pending = self.path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0);
            self.read(|db| db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_pending))?;
            return Err(StoreError::Newer { path: self.path.clone(), found, latest: LATEST_FORMAT });
        }
        self.read(|db| db.choose_journal(self.on_network))?;
        if found == LATEST_FORMAT {
            return Ok(None);
        }
        let mut copy = None;
        let migrated = self.write(|db| {
            // Another process may have got here first.
            let found = db.format()?;
            if (1..LATEST_FORMAT).contains(&found) {
                db::write_copy(&self.path, copy.insert(free_path(&self.path, found)))?;
            }
            let mut damaged_rows = 0;
            for migrate in MIGRATIONS.iter().skip(found as usize) {
                damaged_rows += migrate(db, Settings(&self.bodies))?;
            }
            db.pragma_update(None, "user_version", LATEST_FORMAT.max(found))?;
            Ok(damaged_rows)
        });
        if let (Err(_), Some(copy)) = (&migrated, &copy) {
            // The store is as it was, so the next try makes the copy again.
            let _ = std::fs::remove_file(copy);
        }
        let damaged_rows = migrated?;
        let Some(copy) = copy else { return Ok(None) };
        // Free pages and the log still hold the secrets that earlier formats stored, even those of deleted rows.
        self.read(|db| db.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"))?;
        Ok(Some(Upgrade { copy, damaged_rows }))
    }
}

/// A path such as `results.format-1.db`, numbered if need be, so that an earlier copy is never lost.
fn free_path(store: &Path, format: u32) -> PathBuf {
    let mut path = store.with_extension(format!("format-{format}.db"));
    let mut number = 2;
    while path.exists() {
        path = store.with_extension(format!("format-{format}.{number}.db"));
        number += 1;
    }
    path
}
