//! What the analyst says of each trial: one cause, and one answer to each of the user's questions.

use std::collections::HashMap;

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store, now};
use crate::trial::{Claim, Digest, Opinion, Results, TrialId};

/// Deletes those on the trials of the variant `id`, before they go. Returns the number of calls deleted.
pub(super) fn delete(connection: &Db, id: Digest) -> rusqlite::Result<usize> {
    const ITS_OWN: &str = "subject IN (SELECT id FROM trials WHERE variant = ?1)";
    const CALLS: &str =
        "SELECT unhex(finding ->> 'call') FROM findings WHERE kind = 'opinion' AND json_valid(finding)";
    let sql =
        format!("DELETE FROM calls WHERE key IN ({CALLS} AND {ITS_OWN} EXCEPT {CALLS} AND NOT {ITS_OWN})");
    let calls = connection.run(&sql, [id])?;
    connection.run(&format!("DELETE FROM findings WHERE kind = 'opinion' AND {ITS_OWN}"), [id])?;
    Ok(calls)
}

/// Gives each trial those that still hold.
pub(super) fn fill(connection: &Db, results: &mut Results) -> rusqlite::Result<()> {
    let sql = "SELECT subject, finding, rowid FROM findings WHERE kind = 'opinion' ORDER BY author";
    let mut by_trial: HashMap<TrialId, Vec<Opinion>> = HashMap::new();
    for (trial, opinion) in connection.all_of("findings", sql, [], |row| Ok((row.get(0)?, json(row, 1)?)))? {
        by_trial.entry(TrialId(trial)).or_default().push(opinion);
    }
    for index in 0..results.trials.len() {
        let trial = &results.trials[index];
        let Some(mut opinions) = by_trial.remove(&trial.id) else { continue };
        let today = results.job(trial).arranged().gold.map(|gold| gold.to_string());
        opinions.retain(|opinion| match &opinion.claim {
            Claim::Cause { gold, .. } => trial.needs_cause() && today.as_ref() == Some(gold),
            Claim::Hunch { .. } => true,
        });
        results.trials[index].opinions = opinions;
    }
    Ok(())
}

impl Store {
    /// It takes the place of another analyst's, whose call stays.
    pub fn save_opinion(&self, trial: TrialId, opinion: &Opinion) -> Result<()> {
        let values = params![trial.0, opinion.ask().unwrap_or(""), now(), Json(opinion)];
        self.write(|connection| {
            connection.run("REPLACE INTO findings VALUES ('opinion', ?, ?, ?, ?)", values).map(drop)
        })
    }
}
