//! Variants: naming and listing them.

use rusqlite::types::Type;
use rusqlite::{Row, params};

use super::columns::{Json, json};
use super::{Db, Result, Store, labels, now};
use crate::method::StoredVariant;
use crate::trial::{Digest, Variant};

pub struct Listing {
    pub id: Digest,
    pub name: String,
    pub label: String,
    pub hidden: bool,
    pub trials: u32,
    pub interventions: u32,
    pub sets: Vec<String>,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Variant> {
    let restored = json::<StoredVariant>(row, 0)?.restore();
    restored.map_err(|why| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, why.into()))
}

pub(super) fn load(connection: &Db, id: Digest) -> rusqlite::Result<Option<Variant>> {
    connection.one_of("variants", "SELECT variant, rowid FROM variants WHERE id = ?", [id], read)
}

/// The name that a variant has in the store, or would get, and whether it is there.
pub(super) fn name_of(connection: &Db, variant: &Variant, id: Digest) -> rusqlite::Result<(String, bool)> {
    let sql = "SELECT name, rowid FROM variants WHERE id = ?";
    if let Some(name) = connection.one_of("variants", sql, [id], |row| row.get(0))? {
        return Ok((name, true));
    }
    let sql = "SELECT variant, rowid FROM variants WHERE iif(json_valid(variant), variant ->> 'method', '') = ? ORDER BY rowid LIMIT 1";
    let first = connection.one_of("variants", sql, [&variant.method.name], read)?;
    let departures = first.map(|first| variant.departures_from(&first)).unwrap_or_default();
    let name = [vec![variant.name()], departures].concat().join("/");
    let taken = connection.one("SELECT 1 FROM variants WHERE name = ?", [&name], |_| Ok(()))?.is_some();
    Ok((if taken { format!("{name}/{}", id.short()) } else { name }, false))
}

pub(super) fn save(connection: &Db, variant: &Variant) -> rusqlite::Result<(Digest, String)> {
    let id = variant.id();
    let (name, stored) = name_of(connection, variant, id)?;
    if !stored {
        connection.run(
            "INSERT INTO variants (id, name, variant, created) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (id) DO UPDATE SET name = ?2",
            params![id, name, Json(StoredVariant::of(variant)), now()],
        )?;
    }
    Ok((id, name))
}

impl Store {
    /// Gives the variant its name for good, and mends its row if that is damaged.
    pub fn save_variant(&self, variant: &Variant) -> Result<String> {
        self.write(|connection| {
            let (id, name) = save(connection, variant)?;
            if load(connection, id)?.is_none() {
                connection.run(
                    "UPDATE variants SET variant = ? WHERE id = ?",
                    params![Json(StoredVariant::of(variant)), id],
                )?;
            }
            Ok(name)
        })
    }

    /// The user's variants of a method, the oldest first.
    pub fn variants_of(&self, method: &str) -> Result<Vec<Variant>> {
        let sql = "SELECT variant, rowid FROM variants WHERE iif(json_valid(variant), variant ->> 'method', '') = ? ORDER BY rowid";
        let all = self.read(|connection| connection.all_of("variants", sql, [method], read))?;
        Ok(all.into_iter().filter(|variant| !variant.is_recorded()).collect())
    }

    /// The name that it has, or would get now.
    pub fn variant_name(&self, variant: &Variant) -> Result<String> {
        self.read(|connection| Ok(name_of(connection, variant, variant.id())?.0))
    }

    /// The user's variants with trials, and those for whose unfinished run calls are kept.
    pub fn variants(&self) -> Result<Vec<Listing>> {
        self.read(|connection| {
            let sql =
                "SELECT v.id, v.name, count(t.id) - count(t.intervention), count(t.intervention), v.rowid
                       FROM variants v LEFT JOIN trials t ON v.id = t.variant GROUP BY v.id
                       HAVING count(t.id) > 0 OR v.id IN (SELECT variant FROM held) ORDER BY v.rowid";
            let mut namings = labels::namings(connection)?;
            let listings = connection.all_of("variants", sql, [], |row| {
                let (id, name): (Digest, String) = (row.get(0)?, row.get(1)?);
                let (label, hidden) =
                    namings.remove(&id).map_or((name.clone(), false), |one| (one.label, one.hidden));
                let (trials, interventions) = (row.get(2)?, row.get(3)?);
                let is_own = load(connection, id)?.is_none_or(|variant| !variant.is_recorded());
                Ok(is_own.then(|| Listing {
                    id,
                    name,
                    label,
                    hidden,
                    trials,
                    interventions,
                    sets: Vec::new(),
                }))
            })?;
            let mut listings: Vec<Listing> = listings.into_iter().flatten().collect();
            let sql = "SELECT t.variant, s.set_name, min(t.rowid) AS rowid
                       FROM set_questions s JOIN trials t ON t.stem = s.stem GROUP BY 1, 2 ORDER BY 2";
            for (id, set) in
                connection.all_of("trials", sql, [], |row| Ok((row.get::<_, Digest>(0)?, row.get(1)?)))?
            {
                if let Some(listing) = listings.iter_mut().find(|listing| listing.id == id) {
                    listing.sets.push(set);
                }
            }
            Ok(listings)
        })
    }
}
