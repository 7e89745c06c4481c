//! Traces, and what a control has settled on.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store, now};
use crate::question::Question;
use crate::trial::{Digest, Job, Trace, Trial, identity};

/// Deletes what only the variant `id` has, before its trials go. Returns the number of calls deleted.
pub(super) fn delete(connection: &Db, id: Digest) -> rusqlite::Result<usize> {
    const ITS_OWN: &str = "subject IN
        (SELECT reply FROM trials WHERE variant = ?1 AND reply IS NOT NULL
            EXCEPT SELECT reply FROM trials WHERE variant != ?1)";
    const CALLS: &str =
        "SELECT unhex(c.value) FROM findings, json_each(iif(json_valid(finding), finding, '{}'), '$.calls') c
        WHERE kind = 'trace'";
    let sql =
        format!("DELETE FROM calls WHERE key IN ({CALLS} AND {ITS_OWN} EXCEPT {CALLS} AND NOT {ITS_OWN})");
    let calls = connection.run(&sql, [id])?;
    connection.run(&format!("DELETE FROM findings WHERE kind = 'trace' AND {ITS_OWN}"), [id])?;
    connection.run("DELETE FROM findings WHERE kind = 'donor' AND author = ?", [String::from(id)])?;
    connection.run("DELETE FROM findings WHERE kind = 'candidates' AND subject = ?", [id])?;
    Ok(calls)
}

impl Store {
    /// A trace belongs to the replies that the answer was read from, in whichever variant they turn up.
    pub fn trace(&self, trial: &Trial) -> Result<Option<Trace>> {
        let sql = "SELECT finding, rowid FROM findings WHERE kind = 'trace' AND subject = ?";
        self.read(|connection| {
            connection.one_of("findings", sql, [identity::reply(trial)], |row| json(row, 0))
        })
    }

    pub fn save_trace(&self, trial: &Trial, trace: &Trace) -> Result<()> {
        // A trial put together from other variants' calls is listed nowhere until it is saved.
        self.save_trial(trial)?;
        let values = params![identity::reply(trial), now(), Json(trace)];
        self.write(|connection| {
            connection.run("REPLACE INTO findings VALUES ('trace', ?, '', ?, ?)", values).map(drop)
        })
    }

    /// The question whose story this variant gives to the job's question.
    pub fn donor(&self, job: &Job) -> Result<Option<Question>> {
        let sql = "SELECT finding, rowid FROM findings WHERE kind = 'donor' AND subject = ? AND author = ?";
        let values = params![identity::stem(&job.question), String::from(job.variant.id())];
        self.read(|connection| connection.one_of("findings", sql, values, |row| json(row, 0)))
    }

    /// Settles on the job's donor for good, so that no other choice of questions pays for the trial again.
    pub fn save_donor(&self, job: &Job) -> Result<()> {
        let Some(donor) = &job.donor else { return Ok(()) };
        let sql = "INSERT OR IGNORE INTO findings VALUES ('donor', ?, ?, ?, ?)";
        let values =
            params![identity::stem(&job.question), String::from(job.variant.id()), now(), Json(donor)];
        self.write(|connection| connection.run(sql, values).map(drop))
    }
}
