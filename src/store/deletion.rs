//! Deleting a variant, and what must outlive it.

use std::sync::Arc;

use rusqlite::params;

use super::columns::json;
use super::{Result, Store, findings, opinions, variants};
use crate::trial::{Digest, Job};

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
        // The digests that this variant has or holds, and no other does.
        let only_its = |has: &str| {
            format!(
                "{has} AND t.variant = ?1 UNION SELECT digest FROM held WHERE variant = ?1
                 EXCEPT {has} AND t.variant != ?1 EXCEPT SELECT digest FROM held WHERE variant != ?1"
            )
        };
        let calls = only_its(
            "SELECT unhex(s.value ->> 'key') FROM trials t, json_each(iif(json_valid(t.stages), t.stages, '[]')) s WHERE true",
        );
        let narratives = only_its("SELECT narrative FROM trials t WHERE narrative IS NOT NULL");
        const CORRECTIONS: &str = "DELETE FROM corrections WHERE trial IN (SELECT id FROM trials WHERE variant = ?1)
            OR reply IN (SELECT reply FROM trials WHERE variant = ?1 EXCEPT SELECT reply FROM trials WHERE variant != ?1)";
        self.write(|connection| {
            for Needed { variant, digest } in needed {
                connection.run("INSERT OR IGNORE INTO held VALUES (?, ?)", [variant, digest])?;
            }
            let calls = connection.run(&format!("DELETE FROM calls WHERE key IN ({calls})"), [id])?;
            let sql = format!("DELETE FROM calls WHERE key IN (SELECT call FROM judgements WHERE narrative IN ({narratives}))");
            let judge_calls = connection.run(&sql, [id])?;
            connection.run(&format!("DELETE FROM judgements WHERE narrative IN ({narratives})"), [id])?;
            connection.run("DELETE FROM held WHERE variant = ?", [id])?;
            connection.run(CORRECTIONS, [id])?;
            let probe_calls = findings::delete(connection, id)? + opinions::delete(connection, id)?;
            connection
                .run("DELETE FROM notes WHERE trial IN (SELECT id FROM trials WHERE variant = ?)", [id])?;
            connection.run("DELETE FROM trials WHERE variant = ?", [id])?;
            connection.run("DELETE FROM variants WHERE id = ?", [id])?;
            Ok(calls + judge_calls + probe_calls)
        })
    }
}
