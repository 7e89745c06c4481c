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
        let stored = self.read(|db| db.intact_row("candidates", sql, values, |row| json(row, 0)))?;
        Ok(stored.unwrap_or_default())
    }

    pub fn save_candidates(
        &self,
        set: &str,
        variant: Digest,
        stage: StageName,
        all: &[Candidate],
    ) -> Result<()> {
        self.execute(
            "REPLACE INTO candidates VALUES (?, ?, ?, ?)",
            params![variant, stage.as_str(), set, Json(all)],
        )
    }

    /// Counts a use of the held-out questions, once for a pair of variants, however often their race is resumed.
    pub fn open_held_out(&self, set: &str, present: Digest, winner: Digest) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO held_out_openings VALUES (?, ?, ?)";
        self.execute(sql, [identity::text(set), present, winner])
    }

    pub fn held_out_openings(&self, set: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM held_out_openings WHERE set_digest = ?";
        let count: u32 = self.read(|db| db.query_row(sql, [identity::text(set)], |row| row.get(0)))?;
        Ok(count as usize)
    }
}
