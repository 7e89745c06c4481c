//! The history of each file that a user can edit: the prompts, the methods and the list of techniques.

use std::time::Duration;

use rusqlite::params;

use super::{Result, Store, now};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub text: String,
    pub name: Option<String>,
    /// How long ago the text was first saved.
    pub age: Duration,
}

impl Store {
    /// Adds `text` to the versions of the file called `file`, unless it is among them. A `name` is given to that
    /// version, and an empty name takes its name away.
    pub fn save_version(&self, file: &str, text: &str, name: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO versions (prompt, text, name, saved) VALUES (?1, ?2, nullif(?3, ''), ?4)
                   ON CONFLICT DO UPDATE SET name = nullif(?3, '') WHERE ?3 IS NOT NULL";
        self.execute(sql, params![file, text, name, now()])
    }

    /// A file's versions, by when each was first saved, the newest first.
    pub fn versions(&self, file: &str) -> Result<Vec<Version>> {
        let sql = "SELECT text, name, saved FROM versions WHERE prompt = ? ORDER BY saved DESC, rowid DESC";
        self.read(|db| {
            db.rows(sql, [file], |row| {
                let micros = u64::try_from(now() - row.get::<_, i64>(2)?).unwrap_or(0);
                Ok(Version { text: row.get(0)?, name: row.get(1)?, age: Duration::from_micros(micros) })
            })
        })
    }
}
