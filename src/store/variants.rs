//! Variants: naming and listing them.

use rusqlite::types::Type;
use rusqlite::{Connection, Row, params};

use super::columns::{Json, Queries, json};
use super::{Result, Store, now};
use crate::method::StoredVariant;
use crate::trial::{Digest, Variant};

pub struct Listing {
    pub id: Digest,
    pub name: String,
    pub trials: u32,
    pub interventions: u32,
    pub sets: Vec<String>,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Variant> {
    let restored = json::<StoredVariant>(row, 0)?.restore();
    restored.map_err(|why| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, why.into()))
}

pub(super) fn load(connection: &Connection, id: Digest) -> rusqlite::Result<Variant> {
    connection.prepare_cached("SELECT variant FROM variants WHERE id = ?")?.query_row([id], read)
}

/// The name that a variant has in the store, or would get, and whether it is there.
fn name_of(connection: &Connection, variant: &Variant, id: Digest) -> rusqlite::Result<(String, bool)> {
    if let Some(name) = connection.one("SELECT name FROM variants WHERE id = ?", [id], |row| row.get(0))? {
        return Ok((name, true));
    }
    let sql = "SELECT variant FROM variants WHERE variant ->> 'method' = ? ORDER BY rowid LIMIT 1";
    let first = connection.one(sql, [&variant.method.name], read)?;
    let departures = first.map(|first| variant.departures_from(&first)).unwrap_or_default();
    let name = [vec![variant.name()], departures].concat().join("/");
    let taken = connection.one("SELECT 1 FROM variants WHERE name = ?", [&name], |_| Ok(()))?.is_some();
    Ok((if taken { format!("{name}/{}", id.short()) } else { name }, false))
}

pub(super) fn save(connection: &Connection, variant: &Variant) -> rusqlite::Result<(Digest, String)> {
    let id = variant.id();
    let (name, stored) = name_of(connection, variant, id)?;
    if !stored {
        connection.run(
            "INSERT INTO variants (id, name, variant, created) VALUES (?, ?, ?, ?)",
            params![id, name, Json(StoredVariant::of(variant)), now()],
        )?;
    }
    Ok((id, name))
}

impl Store {
    /// Gives the variant its name for good.
    pub fn save_variant(&self, variant: &Variant) -> Result<String> {
        self.write(|connection| Ok(save(connection, variant)?.1))
    }

    /// The name that it has, or would get now.
    pub fn variant_name(&self, variant: &Variant) -> Result<String> {
        self.read(|connection| Ok(name_of(connection, variant, variant.id())?.0))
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
                       FROM set_questions s JOIN trials t ON t.stem = s.stem ORDER BY 2";
            for (id, set) in connection.all(sql, [], |row| Ok((row.get::<_, Digest>(0)?, row.get(1)?)))? {
                if let Some(listing) = listings.iter_mut().find(|listing| listing.id == id) {
                    listing.sets.push(set);
                }
            }
            Ok(listings)
        })
    }
}
