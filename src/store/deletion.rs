//! Deleting a variant, and what must outlive it.

use std::sync::Arc;

use rusqlite::params;

use super::columns::{Json, Queries, json};
use super::{Result, Store, variants};
use crate::trial::{CallKey, Digest, Job};

/// What runs that have not ended will use, though no stored trial of theirs does yet.
#[derive(Default)]
pub struct Needed {
    pub calls: Vec<CallKey>,
    pub narratives: Vec<Digest>,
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
            let open =
                connection.all(sql, [id], |row| variants::load(connection, row.get(0)?).map(Arc::new))?;
            let sql = "SELECT q.question, max(t.sample) FROM trials t JOIN questions q ON q.id = t.question
                       WHERE t.variant = ? GROUP BY q.id";
            let asked = connection.all(sql, [id], |row| Ok((json(row, 0)?, row.get::<_, u32>(1)?)))?;
            Ok(asked
                .into_iter()
                .flat_map(|(question, last)| Job::all(open.clone(), vec![question], last + 1))
                .collect())
        })
    }

    /// Deletes a variant's trials and notes, and the calls, corrections and judgements that nothing else
    /// needs. Returns the number of calls deleted.
    pub fn delete_variant(&self, id: Digest, needed: &Needed) -> Result<usize> {
        const CALLS: &str = "DELETE FROM calls WHERE key IN (
            SELECT unhex(s.value ->> 'key') FROM trials t, json_each(t.stages) s WHERE t.variant = ?1
            EXCEPT SELECT unhex(s.value ->> 'key') FROM trials t, json_each(t.stages) s WHERE t.variant != ?1
            EXCEPT SELECT unhex(value) FROM json_each(?2))";
        const CORRECTIONS: &str = "DELETE FROM corrections WHERE trial IN (SELECT id FROM trials WHERE variant = ?1)
            OR reply IN (SELECT reply FROM trials WHERE variant = ?1 EXCEPT SELECT reply FROM trials WHERE variant != ?1)";
        const UNUSED: &str = "narrative IN (SELECT narrative FROM trials WHERE variant = ?1
            EXCEPT SELECT narrative FROM trials WHERE variant != ?1 EXCEPT SELECT unhex(value) FROM json_each(?2))";
        self.write(|connection| {
            let calls = connection.run(CALLS, params![id, Json(&needed.calls)])?;
            let narratives = params![id, Json(&needed.narratives)];
            let sql = format!("DELETE FROM calls WHERE key IN (SELECT call FROM judgements WHERE {UNUSED})");
            let judge_calls = connection.run(&sql, narratives)?;
            connection.run(&format!("DELETE FROM judgements WHERE {UNUSED}"), narratives)?;
            connection.run(CORRECTIONS, [id])?;
            connection
                .run("DELETE FROM notes WHERE trial IN (SELECT id FROM trials WHERE variant = ?)", [id])?;
            connection.run("DELETE FROM trials WHERE variant = ?", [id])?;
            connection.run("DELETE FROM variants WHERE id = ?", [id])?;
            Ok(calls + judge_calls)
        })
    }
}
