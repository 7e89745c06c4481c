//! What each run asked for, and how its questions were picked.

use std::collections::HashMap;

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store};
use crate::trial::{Digest, Results, RunRecord, RunRequest};

/// The runs of the variants of `results`, each with its questions that are in this set. `positions` has the stored
/// position of each question of `results`.
pub(super) fn of_results(db: &Db, results: &Results, positions: &[u32]) -> rusqlite::Result<Vec<RunRecord>> {
    // `LIMIT -1` makes SQLite read the set once and index it, where it would scan it for every row.
    let sql = "SELECT r.run, s.position FROM run_questions r CROSS JOIN
                   (SELECT stem, position FROM set_questions WHERE set_name = ? LIMIT -1) s ON s.stem = r.stem";
    let mut questions_by_run: HashMap<Digest, Vec<usize>> = HashMap::new();
    db.rows(sql, [&results.set], |row| {
        if let (Ok(run), Ok(question)) = (row.get(0), positions.binary_search(&row.get(1)?)) {
            questions_by_run.entry(run).or_default().push(question);
        }
        Ok(())
    })?;
    questions_by_run.values_mut().for_each(|questions| questions.sort_unstable());

    let sql = "SELECT id, variant, set_name, pick, samples, began, set_size, rowid FROM runs ORDER BY began";
    let mut runs = Vec::new();
    db.intact_rows("runs", sql, [], |row| {
        let id = row.get(0)?;
        let Some(variant) = results.index_of(row.get(1)?) else { return Ok(()) };
        let Some(questions) = questions_by_run.get(&id) else { return Ok(()) };
        let (set, set_size): (String, u32) = (row.get(2)?, row.get(6)?);
        runs.push(RunRecord {
            id,
            variant,
            pick: json(row, 3)?,
            samples: row.get(4)?,
            began: row.get(5)?,
            questions: questions.clone(),
            is_of_other_set: set != results.set || (set_size as usize) < positions.len(),
        });
        Ok(())
    })?;
    Ok(runs)
}

impl Store {
    /// Saves what a run asks for. A run that is resumed keeps the time at which it first began.
    pub fn save_run(&self, run: &RunRequest) -> Result<()> {
        let sql = "INSERT INTO runs VALUES (?1, ?2, ?3, (SELECT count(*) FROM set_questions WHERE set_name = ?3), ?4, ?5, ?6)
                   ON CONFLICT DO UPDATE SET set_size = excluded.set_size WHERE set_name = ?3";
        self.write(|db| {
            for variant in &run.variants {
                db.run(sql, params![run.id, variant, run.set, Json(run.pick), run.samples, run.began])?;
            }
            for stem in &run.stems {
                db.run("INSERT OR IGNORE INTO run_questions VALUES (?, ?)", [&run.id, stem])?;
            }
            Ok(())
        })
    }
}
