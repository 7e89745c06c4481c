//! Whose story each question gets under the control `swapped`.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Result, Store};
use crate::question::Question;
use crate::trial::{Job, identity};

impl Store {
    /// The question whose story the job's variant gives to the job's question.
    pub fn donor(&self, job: &Job) -> Result<Option<Question>> {
        let sql = "SELECT question, rowid FROM donors WHERE variant = ? AND stem = ?";
        let values = [job.variant.id(), identity::stem(&job.question)];
        self.read(|db| db.intact_row("donors", sql, values, |row| json(row, 0)))
    }

    /// Settles on the job's donor for good, so that no other choice of questions pays for the trial again.
    pub fn save_donor(&self, job: &Job) -> Result<()> {
        let Some(donor) = &job.donor else { return Ok(()) };
        let values = params![job.variant.id(), identity::stem(&job.question), Json(donor)];
        self.execute("INSERT OR IGNORE INTO donors VALUES (?, ?, ?)", values)
    }
}
