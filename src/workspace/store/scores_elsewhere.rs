//! A variant's scores on the rest of a larger set, which show whether a set was cut from the larger by outcome.

use std::collections::BTreeSet;

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store};
use crate::trial::{Digest, Results};

/// Each variant's score on each question that is outside the set `?1`, but in a set that holds all of `?1`, or in a run
/// that had some of it. Only the subjects `?2` count, since a pick by subject is innocent.
const SCORES: &str = "
    WITH here AS (SELECT stem FROM set_questions WHERE set_name = ?1 AND stem IS NOT NULL),
    larger AS (
        SELECT set_name FROM set_questions WHERE set_name != ?1 AND stem IN here
        GROUP BY set_name HAVING count(DISTINCT stem) = (SELECT count(DISTINCT stem) FROM here)
    ),
    outside AS (
        SELECT stem FROM set_questions WHERE set_name IN larger
        UNION SELECT stem FROM run_questions WHERE run IN (SELECT run FROM run_questions WHERE stem IN here)
        EXCEPT SELECT stem FROM here
    )
    SELECT t.variant, avg(iif(json_valid(t.verdict), t.verdict ->> 'score')) AS score, min(t.rowid) AS rowid
    FROM outside o CROSS JOIN trials t ON t.stem = o.stem JOIN questions q ON q.id = t.question
    WHERE t.sample = 0 AND t.intervention IS NULL
        AND iif(json_valid(q.question), q.question ->> 'subject') IN (SELECT value FROM json_each(?2))
    GROUP BY t.variant, t.stem HAVING score IS NOT NULL";

/// Gives each variant of `results` its scores elsewhere: those of this store, or else those that came in its bundle.
pub(super) fn fill(db: &Db, results: &mut Results) -> rusqlite::Result<()> {
    let subjects = BTreeSet::from_iter(results.questions.iter().map(|question| &question.subject));
    let values = params![results.set, Json(subjects)];
    let own: Vec<(Digest, f64)> =
        db.intact_rows("trials", SCORES, values, |row| Ok((row.get(0)?, row.get(1)?)))?;
    for named in &mut results.variants {
        named.scores_elsewhere =
            own.iter().filter(|(variant, _)| *variant == named.id).map(|(_, score)| *score).collect();
        if named.scores_elsewhere.is_empty() {
            let sql = "SELECT scores, rowid FROM received_scores WHERE variant = ? AND set_name = ?";
            let received =
                db.intact_row("received_scores", sql, params![named.id, results.set], |row| json(row, 0))?;
            named.scores_elsewhere = received.unwrap_or_default();
        }
    }
    Ok(())
}

impl Store {
    /// Keeps a variant's scores on questions that did not come with its bundle.
    pub fn add_scores_elsewhere(&self, variant: Digest, set: &str, scores: &[f64]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO received_scores VALUES (?, ?, ?)";
        self.execute(sql, params![variant, set, Json(scores)])
    }
}
