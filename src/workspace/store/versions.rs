//! Every wording that a prompt has had, and every text of a method's or the techniques' file.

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
    /// Keeps a wording, and names it if `name` is given. An empty name takes its name away.
    pub fn save_version(&self, prompt: &str, text: &str, name: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO versions VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET name = nullif(?3, '') WHERE ?3 IS NOT NULL";
        self.execute(sql, params![prompt, text, name, now()])
    }

    /// A prompt's versions, the newest first.
    pub fn versions(&self, prompt: &str) -> Result<Vec<Version>> {
        let sql = "SELECT text, name, saved FROM versions WHERE prompt = ? ORDER BY saved DESC";
        self.read(|db| {
            db.rows(sql, [prompt], |row| {
                let micros = u64::try_from(now() - row.get::<_, i64>(2)?).unwrap_or(0);
                Ok(Version { text: row.get(0)?, name: row.get(1)?, age: Duration::from_micros(micros) })
            })
        })
    }
}
