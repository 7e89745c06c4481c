//! New digests for old ones, and every place in the tables of format 2 that names one.

use std::collections::{HashMap, HashSet};

use regex::{Captures, Regex};
use rusqlite::{Result, params};

use crate::trial::{CallKey, Digest};
use crate::workspace::store::Db;

/// Each is a table and its column.
const BLOBS: [[&str; 2]; 10] = [
    ["calls", "key"],
    ["trials", "variant"],
    ["trials", "reply"],
    ["notes", "trial"],
    ["corrections", "reply"],
    ["corrections", "trial"],
    ["judgements", "call"],
    ["findings", "subject"],
    ["held", "variant"],
    ["held", "digest"],
];
/// These have digests in hex.
const TEXTS: [[&str; 2]; 3] = [["trials", "stages"], ["findings", "author"], ["findings", "finding"]];

/// Digests of every kind share one map, as no two things have the same.
#[derive(Default)]
pub struct Renames {
    new: HashMap<Digest, Digest>,
    /// The keys that have been given to calls.
    taken: HashSet<CallKey>,
}

fn is_stored(connection: &Db, key: CallKey) -> Result<bool> {
    Ok(connection.one("SELECT 1 FROM calls WHERE key = ?", [key.0], |_| Ok(()))?.is_some())
}

impl Renames {
    /// The first that is given for a digest holds.
    pub fn add(&mut self, old: Digest, new: Digest) {
        self.new.entry(old).or_insert(new);
    }

    pub fn has(&self, old: Digest) -> bool {
        self.new.contains_key(&old)
    }

    /// With the calls that took its place when it was passed over. It keeps its key if another call has the new one.
    pub fn add_call(&mut self, connection: &Db, mut old: CallKey, mut new: CallKey) -> Result<()> {
        while !self.has(old.0) && is_stored(connection, old)? {
            if is_stored(connection, new)? || !self.taken.insert(new) {
                break;
            }
            self.add(old.0, new.0);
            (old, new) = (old.next(), new.next());
        }
        Ok(())
    }

    /// The key that a call will have. It is not renamed after this.
    pub fn settle_call(&mut self, old: CallKey) -> CallKey {
        CallKey(*self.new.entry(old.0).or_insert(old.0))
    }

    pub fn apply(&self, connection: &Db) -> Result<()> {
        if self.new.is_empty() {
            return Ok(());
        }
        connection.execute_batch("CREATE TEMP TABLE renames (old BLOB PRIMARY KEY, new BLOB NOT NULL)")?;
        for (old, new) in &self.new {
            connection.run("INSERT INTO renames VALUES (?, ?)", [old, new])?;
        }
        for [table, column] in BLOBS {
            connection.execute_batch(&format!(
                "UPDATE OR REPLACE {table} SET {column} = (SELECT new FROM renames WHERE old = {column})
                 WHERE {column} IN (SELECT old FROM renames)"
            ))?;
        }
        connection.execute_batch("DROP TABLE renames")?;
        let hex = Regex::new(r"\b[0-9a-f]{32}\b").expect("a valid pattern");
        let renamed = |found: &Captures<'_>| {
            let new = Digest::try_from(found[0].to_owned()).ok().and_then(|old| self.new.get(&old));
            new.map_or_else(|| found[0].to_owned(), |&new| new.into())
        };
        for [table, column] in TEXTS {
            rewrite(connection, table, column, |text| hex.replace_all(text, renamed).into())?;
        }
        Ok(())
    }
}

/// Passes each text of a column through `change`. Where two rows come to have one key, the later stays.
pub fn rewrite(connection: &Db, table: &str, column: &str, change: impl Fn(&str) -> String) -> Result<()> {
    let sql = format!("SELECT rowid, {column} FROM {table} ORDER BY rowid");
    let changed = connection.all(&sql, [], |row| {
        let Ok(old) = row.get_ref(1)?.as_str() else { return Ok(None) };
        let new = change(old);
        Ok(if new == old { None } else { Some((row.get::<_, i64>(0)?, new)) })
    })?;
    let sql = format!("UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?");
    for (rowid, text) in changed.into_iter().flatten() {
        connection.run(&sql, params![text, rowid])?;
    }
    Ok(())
}
