//! New digests for old ones, and every place in the tables of format 2 that has a digest.

use std::collections::{HashMap, HashSet};

use regex::{Captures, Regex};
use rusqlite::{Result, params};

use crate::workspace::store::migrations::{Db, Digest, digest};

/// The table and the column of each digest that may be renamed.
const DIGEST_COLUMNS: [(&str, &str); 10] = [
    ("calls", "key"),
    ("trials", "variant"),
    ("trials", "reply"),
    ("notes", "trial"),
    ("corrections", "reply"),
    ("corrections", "trial"),
    ("judgements", "call"),
    ("findings", "subject"),
    ("held", "variant"),
    ("held", "digest"),
];
/// The table and the column of each text that has digests in hex.
const HEX_COLUMNS: [(&str, &str); 3] =
    [("trials", "stages"), ("findings", "author"), ("findings", "finding")];

/// Digests of every kind share one map, as no two things have the same.
#[derive(Default)]
pub struct Renames {
    new: HashMap<Digest, Digest>,
    /// The keys that have been given to calls.
    taken: HashSet<Digest>,
}

impl Renames {
    /// Does nothing if `old` has a new digest already.
    pub fn add(&mut self, old: Digest, new: Digest) {
        self.new.entry(old).or_insert(new);
    }

    pub fn has(&self, old: Digest) -> bool {
        self.new.contains_key(&old)
    }

    /// Renames a call, and the calls that took its place when it was passed over. A call keeps its key if another
    /// has the new one.
    pub fn add_call(&mut self, db: &Db, mut old: Digest, mut new: Digest) -> Result<()> {
        let is_stored = |key: Digest| db.exists("SELECT 1 FROM calls WHERE key = ?", [key]);
        while !self.has(old) && is_stored(old)? {
            if is_stored(new)? || !self.taken.insert(new) {
                break;
            }
            self.add(old, new);
            (old, new) = (digest(&old), digest(&new));
        }
        Ok(())
    }

    /// Returns what `old` will be, which no later `add` changes.
    pub fn settle(&mut self, old: Digest) -> Digest {
        *self.new.entry(old).or_insert(old)
    }

    pub fn apply(&self, db: &Db) -> Result<()> {
        if self.new.is_empty() {
            return Ok(());
        }
        db.execute_batch("CREATE TEMP TABLE renames (old BLOB PRIMARY KEY, new BLOB NOT NULL)")?;
        for (old, new) in &self.new {
            db.run("INSERT INTO renames VALUES (?, ?)", [old, new])?;
        }
        for (table, column) in DIGEST_COLUMNS {
            db.execute_batch(&format!(
                "UPDATE OR REPLACE {table} SET {column} = (SELECT new FROM renames WHERE old = {column})
                 WHERE {column} IN (SELECT old FROM renames)"
            ))?;
        }
        db.execute_batch("DROP TABLE renames")?;
        let hex = Regex::new(r"\b[0-9a-f]{32}\b").expect("a valid pattern");
        let renamed = |found: &Captures<'_>| match Digest::try_from(found[0].to_owned()) {
            Ok(old) if self.has(old) => String::from(self.new[&old]),
            _ => found[0].to_owned(),
        };
        for (table, column) in HEX_COLUMNS {
            rewrite(db, table, column, |text| hex.replace_all(text, renamed).into())?;
        }
        Ok(())
    }
}

/// Passes each text of a column through `change`. Where two rows come to have one key, the later stays.
pub fn rewrite(db: &Db, table: &str, column: &str, mut change: impl FnMut(&str) -> String) -> Result<()> {
    let mut changed: Vec<(i64, String)> = Vec::new();
    db.rows(&format!("SELECT rowid, {column} FROM {table} ORDER BY rowid"), [], |row| {
        let Ok(old) = row.get_ref(1)?.as_str() else { return Ok(()) };
        let new = change(old);
        if new != old {
            changed.push((row.get(0)?, new));
        }
        Ok(())
    })?;
    for (rowid, text) in changed {
        db.run(&format!("UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?"), params![text, rowid])?;
    }
    Ok(())
}
