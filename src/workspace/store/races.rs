//! The candidates for a variant's prompt, and how often a set's held-out questions have been used.
//! How a race stands is not stored: it follows from its calls.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Result, Store};
use crate::trial::{Candidate, Digest, StageName, identity};

impl Store {
    pub fn candidates(&self, set: &str, variant: Digest, stage: StageName) -> Result<Vec<Candidate>> {
        let sql =
            "SELECT candidates, rowid FROM candidates WHERE variant = ? AND prompt = ? AND set_name = ?";
        let values = params![variant, stage.as_str(), set];
        Ok(self
            .read(|connection| connection.one_of("candidates", sql, values, |row| json(row, 0)))?
            .unwrap_or_default())
    }

    pub fn save_candidates(
        &self,
        set: &str,
        variant: Digest,
        stage: StageName,
        all: &[Candidate],
    ) -> Result<()> {
        let values = params![variant, stage.as_str(), set, Json(all)];
        self.write(|connection| {
            connection.run("REPLACE INTO candidates VALUES (?, ?, ?, ?)", values).map(drop)
        })
    }

    /// Counts one opening for a pair of variants, however often their race is taken up again.
    pub fn open_held_out(&self, set: &str, present: Digest, winner: Digest) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO held_out_openings VALUES (?, ?, ?)";
        self.write(|connection| connection.run(sql, [identity::text(set), present, winner]).map(drop))
    }

    pub fn held_out_openings(&self, set: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM held_out_openings WHERE set_digest = ?";
        let count = self.read(|connection| connection.one(sql, [identity::text(set)], |row| row.get(0)))?;
        Ok(count.map_or(0, |count: u32| count as usize))
    }
}
