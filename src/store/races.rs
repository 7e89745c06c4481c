//! The candidates for a variant's prompt, and how often a set's held-out questions have been used.
//! How a race stands is not stored: it follows from its calls.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Result, Store, now};
use crate::trial::{Candidate, Digest, StageName, identity};

impl Store {
    pub fn candidates(&self, set: &str, variant: Digest, stage: StageName) -> Result<Vec<Candidate>> {
        let sql =
            "SELECT finding, rowid FROM findings WHERE kind = 'candidates' AND subject = ? AND author = ?";
        let values = params![variant, format!("{stage} {set}")];
        Ok(self
            .read(|connection| connection.one_of("findings", sql, values, |row| json(row, 0)))?
            .unwrap_or_default())
    }

    pub fn save_candidates(
        &self,
        set: &str,
        variant: Digest,
        stage: StageName,
        all: &[Candidate],
    ) -> Result<()> {
        let values = params![variant, format!("{stage} {set}"), now(), Json(all)];
        self.write(|connection| {
            connection.run("REPLACE INTO findings VALUES ('candidates', ?, ?, ?, ?)", values).map(drop)
        })
    }

    /// Counts one opening for a pair of variants, however often their race is taken up again.
    pub fn open_held_out(&self, set: &str, present: Digest, winner: Digest) -> Result<()> {
        let pair = format!("{} {}", String::from(present), String::from(winner));
        let sql = "INSERT OR IGNORE INTO findings VALUES ('held-out', ?, ?, ?, 'null')";
        self.write(|connection| connection.run(sql, params![identity::text(set), pair, now()]).map(drop))
    }

    pub fn held_out_openings(&self, set: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM findings WHERE kind = 'held-out' AND subject = ?";
        let count = self.read(|connection| connection.one(sql, [identity::text(set)], |row| row.get(0)))?;
        Ok(count.map_or(0, |count: u32| count as usize))
    }
}
