//! Variants: naming, listing and deleting them.

use anyhow::Result;
use rusqlite::{Connection, params};

use super::columns::{Json, Queries};
use super::{Store, now};
use crate::trial::{Digest, Variant};

pub struct Listing {
    pub id: Digest,
    pub name: String,
    pub trials: u32,
    pub interventions: u32,
    pub sets: Vec<String>,
}

/// The name that a variant has in the store, or would get, and whether it is there.
fn name_of(connection: &Connection, variant: &Variant, id: Digest) -> rusqlite::Result<(String, bool)> {
    if let Some(name) = connection.one("SELECT name FROM variants WHERE id = ?", [id], |row| row.get(0))? {
        return Ok((name, true));
    }
    let name = variant.name();
    let taken = connection.one("SELECT 1 FROM variants WHERE name = ?", [&name], |_| Ok(()))?.is_some();
    Ok((if taken { format!("{name}/{}", id.short()) } else { name }, false))
}

pub(super) fn save(connection: &Connection, variant: &Variant) -> rusqlite::Result<(Digest, String)> {
    let id = variant.id();
    let (name, stored) = name_of(connection, variant, id)?;
    if !stored {
        connection
            .run("INSERT INTO variants VALUES (?, ?, ?, ?)", params![id, name, Json(variant), now()])?;
    }
    Ok((id, name))
}

impl Store {
    /// Gives the variant its name for good.
    pub fn save_variant(&self, variant: &Variant) -> Result<String> {
        self.write(|connection| Ok(save(connection, variant)?.1))
    }

    pub fn variants(&self) -> Result<Vec<Listing>> {
        self.read(|connection| {
            let sql = "SELECT v.id, v.name, count(*) - count(t.intervention), count(t.intervention)
                       FROM trials t JOIN variants v ON v.id = t.variant GROUP BY v.id ORDER BY v.rowid";
            let mut listings = connection.all(sql, [], |row| {
                let (trials, interventions) = (row.get(2)?, row.get(3)?);
                Ok(Listing { id: row.get(0)?, name: row.get(1)?, trials, interventions, sets: Vec::new() })
            })?;
            let sql = "SELECT DISTINCT t.variant, s.set_name
                       FROM set_questions s JOIN trials t ON t.question = s.question ORDER BY 2";
            for (id, set) in connection.all(sql, [], |row| Ok((row.get::<_, Digest>(0)?, row.get(1)?)))? {
                if let Some(listing) = listings.iter_mut().find(|listing| listing.id == id) {
                    listing.sets.push(set);
                }
            }
            Ok(listings)
        })
    }

    /// Deletes a variant's trials and notes, and the calls and judgements that no other variant uses.
    /// Returns the number of calls deleted.
    pub fn delete_variant(&self, id: Digest) -> Result<usize> {
        const CALLS: &str = "DELETE FROM calls WHERE key IN (
            SELECT unhex(s.value ->> 'key') FROM trials t, json_each(t.stages) s WHERE t.variant = ?1
            EXCEPT SELECT unhex(s.value ->> 'key') FROM trials t, json_each(t.stages) s WHERE t.variant != ?1)";
        const UNUSED: &str = "narrative NOT IN (SELECT narrative FROM trials WHERE narrative IS NOT NULL)";
        self.write(|connection| {
            let calls = connection.run(CALLS, [id])?;
            connection
                .run("DELETE FROM notes WHERE trial IN (SELECT id FROM trials WHERE variant = ?)", [id])?;
            connection.run("DELETE FROM trials WHERE variant = ?", [id])?;
            connection.run("DELETE FROM variants WHERE id = ?", [id])?;
            let sql = format!("DELETE FROM calls WHERE key IN (SELECT call FROM judgements WHERE {UNUSED})");
            let judge_calls = connection.run(&sql, [])?;
            connection.run(&format!("DELETE FROM judgements WHERE {UNUSED}"), [])?;
            Ok(calls + judge_calls)
        })
    }
}
