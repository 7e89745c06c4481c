//! What the analyst says of each trial: one cause, and one answer to each of the user's questions.

use std::collections::HashMap;

use rusqlite::params;

use super::call_uses::{self, User};
use super::columns::{Json, json};
use super::{Db, Result, Store, now};
use crate::trial::{Claim, Opinion, Results, TrialId};

/// `insert` is the SQL verb, which says whether an earlier opinion gives way.
pub(super) fn save(connection: &Db, insert: &str, trial: TrialId, opinion: &Opinion) -> rusqlite::Result<()> {
    let values = params![trial.0, opinion.ask().unwrap_or(""), now(), Json(opinion)];
    connection.run(&format!("{insert} INTO opinions VALUES (?, ?, ?, ?)"), values)?;
    call_uses::add(connection, User::Opinion(trial), [opinion.call])
}

/// Gives each trial those that still hold.
pub(super) fn fill(connection: &Db, results: &mut Results) -> rusqlite::Result<()> {
    let sql = "SELECT trial, opinion, rowid FROM opinions ORDER BY ask";
    let mut by_trial: HashMap<TrialId, Vec<Opinion>> = HashMap::new();
    for (trial, opinion) in connection.all_of("opinions", sql, [], |row| Ok((row.get(0)?, json(row, 1)?)))? {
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
        self.write(|connection| save(connection, "REPLACE", trial, opinion))
    }
}
