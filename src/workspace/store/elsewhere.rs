//! A variant's scores on the rest of a larger set, which show whether this one was cut from it by outcome.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store};
use crate::trial::{Digest, Results};

/// The larger set is one that holds all of this one, or the questions of a run that had some of them. Other
/// subjects are left out, since a pick by subject is innocent.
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

/// Gives each variant those that the store has, or else those that came with it in a bundle.
pub(super) fn fill(connection: &Db, results: &mut Results) -> rusqlite::Result<()> {
    let subjects = std::collections::BTreeSet::from_iter(results.questions.iter().map(|one| &one.subject));
    let values = params![results.set, Json(subjects)];
    let own: Vec<(Digest, f64)> =
        connection.all_of("trials", SCORES, values, |row| Ok((row.get(0)?, row.get(1)?)))?;
    let sql = "SELECT scores, rowid FROM received_scores WHERE variant = ? AND set_name = ?";
    for named in &mut results.variants {
        named.scores_elsewhere =
            own.iter().filter(|(variant, _)| *variant == named.id).map(|(_, score)| *score).collect();
        if named.scores_elsewhere.is_empty() {
            let received =
                connection
                    .one_of("received_scores", sql, params![named.id, results.set], |row| json(row, 0))?;
            named.scores_elsewhere = received.unwrap_or_default();
        }
    }
    Ok(())
}

impl Store {
    /// Keeps a variant's scores on questions that did not come with its bundle.
    pub fn add_scores_elsewhere(&self, variant: Digest, set: &str, scores: &[f64]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO received_scores VALUES (?, ?, ?)";
        self.write(|connection| connection.run(sql, params![variant, set, Json(scores)]).map(drop))
    }
}
