//! Deleting a variant, and what must outlive it.

use std::sync::Arc;

use rusqlite::params;

use super::columns::json;
use super::{Result, Store, variants};
use crate::trial::{Digest, Job, RERUN, rerun_roll};

/// A call's key or a narrative's digest that a variant's unfinished run will use, though no stored trial does yet.
pub struct Needed {
    pub variant: Digest,
    pub digest: Digest,
}

impl Store {
    pub fn begin_run(&self, variants: &[Digest]) -> Result<()> {
        self.count_runs(variants, 1)
    }

    pub fn end_run(&self, variants: &[Digest]) -> Result<()> {
        self.count_runs(variants, -1)
    }

    fn count_runs(&self, variants: &[Digest], change: i32) -> Result<()> {
        let sql = "UPDATE variants SET open_runs = max(0, open_runs + ?) WHERE id = ?";
        self.write(|connection| {
            variants.iter().try_for_each(|id| connection.run(sql, params![change, id]).map(drop))
        })
    }

    /// The jobs of running and interrupted variants that could share a call with variant `id`.
    pub fn open_jobs_beside(&self, id: Digest) -> Result<Vec<Job>> {
        self.read(|connection| {
            let sql = "SELECT id FROM variants WHERE open_runs > 0 AND id != ?";
            let open = connection.all(sql, [id], |row| variants::load(connection, row.get(0)?))?;
            let open: Vec<_> = open.into_iter().flatten().map(Arc::new).collect();
            let sql = "SELECT q.question, max(t.sample), q.rowid FROM trials t JOIN questions q ON q.id = t.question
                       WHERE t.variant = ? GROUP BY q.id";
            let asked = connection.all_of("questions", sql, [id], |row| Ok((json(row, 0)?, row.get::<_, u32>(1)?)))?;
            Ok(asked
                .into_iter()
                .flat_map(|(question, last)| Job::all(open.clone(), vec![question], last + 1))
                .collect())
        })
    }

    /// Deletes a variant's trials and notes, and the calls, corrections, judgements and findings that nothing else
    /// needs. Returns the number of calls deleted.
    pub fn delete_variant(&self, id: Digest, needed: &[Needed]) -> Result<usize> {
        self.write(|connection| {
            for Needed { variant, digest } in needed {
                connection.run("INSERT OR IGNORE INTO held VALUES (?, ?)", [variant, digest])?;
            }
            connection.execute_batch("CREATE TEMP TABLE gone (digest BLOB PRIMARY KEY)")?;
            for sql in OWNERS_THAT_GO {
                connection.execute(&format!("INSERT OR IGNORE INTO gone {sql}"), [id])?;
            }
            connection.execute(RERUNS_THAT_GO, params![RERUN, rerun_roll(id)])?;
            let calls = connection.execute(DELETE_CALLS, [id])?;
            connection.execute_batch(DELETE_OWNERS)?;
            for table in ["held", "donors", "candidates", "runs", "received_scores"] {
                connection.execute(&format!("DELETE FROM {table} WHERE variant = ?"), [id])?;
            }
            connection.execute("DELETE FROM variants WHERE id = ?", [id])?;
            connection.execute("DELETE FROM run_questions WHERE run NOT IN (SELECT id FROM runs)", [])?;
            Ok(calls)
        })
    }
}

/// The variant `?1`, its trials, and the replies and narratives that no other variant has or holds.
const OWNERS_THAT_GO: [&str; 4] = [
    "VALUES (?1)",
    "SELECT id FROM trials WHERE variant = ?1",
    "SELECT reply FROM trials WHERE variant = ?1 AND reply IS NOT NULL EXCEPT SELECT reply FROM trials WHERE variant != ?1",
    "SELECT narrative FROM trials WHERE variant = ?1 AND narrative IS NOT NULL UNION SELECT digest FROM held WHERE variant = ?1
     EXCEPT SELECT narrative FROM trials WHERE variant != ?1 EXCEPT SELECT digest FROM held WHERE variant != ?1",
];

/// Other variants' plain reruns beside it, by their label and roll.
const RERUNS_THAT_GO: &str = "
    INSERT OR IGNORE INTO gone SELECT id FROM trials
    WHERE iif(json_valid(intervention), intervention ->> 'label' = ?1 AND ?2 IN (SELECT value FROM json_each(intervention, '$.rolls')))";

const DELETE_CALLS: &str = "
    DELETE FROM calls WHERE key IN (
        SELECT call FROM call_uses WHERE owner IN gone UNION SELECT digest FROM held WHERE variant = ?1
        EXCEPT SELECT call FROM call_uses WHERE owner NOT IN gone
        EXCEPT SELECT digest FROM held WHERE variant != ?1)";

const DELETE_OWNERS: &str = "
    DELETE FROM call_uses WHERE owner IN gone;
    DELETE FROM judgements WHERE narrative IN gone;
    DELETE FROM traces WHERE reply IN gone;
    DELETE FROM opinions WHERE trial IN gone;
    DELETE FROM corrections WHERE trial IN gone OR reply IN gone;
    DELETE FROM notes WHERE trial IN gone;
    DELETE FROM trials WHERE id IN gone;
    DROP TABLE gone;";
