//! What each run asked for, and how its questions were picked.

use std::collections::HashMap;

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store};
use crate::trial::{Digest, Results, RunRecord, RunRequest};

/// The runs of the variants of `results`, with those of their questions that are in its set. `positions` has each
/// question's position in the store.
pub(super) fn of(connection: &Db, results: &Results, positions: &[u32]) -> rusqlite::Result<Vec<RunRecord>> {
    let sql = "SELECT r.run, s.position FROM run_questions r CROSS JOIN
                   (SELECT stem, position FROM set_questions WHERE set_name = ? LIMIT -1) s ON s.stem = r.stem";
    let mut questions: HashMap<Digest, Vec<usize>> = HashMap::new();
    connection.all(sql, [&results.set], |row| {
        if let (Ok(run), Ok(question)) = (row.get(0), positions.binary_search(&row.get(1)?)) {
            questions.entry(run).or_default().push(question);
        }
        Ok(())
    })?;
    questions.values_mut().for_each(|questions| questions.sort_unstable());

    let sql = "SELECT id, variant, set_name, pick, samples, began, set_size, rowid FROM runs ORDER BY began";
    let runs = connection.all_of("runs", sql, [], |row| {
        let id = row.get(0)?;
        let (Some(variant), Some(questions)) = (results.index_of(row.get(1)?), questions.get(&id)) else {
            return Ok(None);
        };
        let is_of_other_set =
            row.get::<_, String>(2)? != results.set || (row.get::<_, u32>(6)? as usize) < positions.len();
        Ok(Some(RunRecord {
            id,
            variant,
            pick: json(row, 3)?,
            samples: row.get(4)?,
            began: row.get(5)?,
            questions: questions.clone(),
            is_of_other_set,
        }))
    })?;
    Ok(runs.into_iter().flatten().collect())
}

const SAVE: &str = "
    INSERT INTO runs VALUES (?1, ?2, ?3, (SELECT count(*) FROM set_questions WHERE set_name = ?3), ?4, ?5, ?6)
    ON CONFLICT DO UPDATE SET set_size = excluded.set_size WHERE set_name = ?3";

impl Store {
    /// A run that is taken up again keeps the time at which it first began.
    pub fn save_run(&self, run: &RunRequest) -> Result<()> {
        self.write(|connection| {
            for variant in &run.variants {
                let values = params![run.id, variant, run.set, Json(run.pick), run.samples, run.began];
                connection.run(SAVE, values)?;
            }
            for stem in &run.stems {
                connection.run("INSERT OR IGNORE INTO run_questions VALUES (?, ?)", [&run.id, stem])?;
            }
            Ok(())
        })
    }
}
