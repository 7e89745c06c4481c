//! Saves, loads and lists variants.

use rusqlite::types::Type;
use rusqlite::{Row, params};

use super::columns::{Json, json};
use super::{Db, Result, Store, now, variant_names};
use crate::method::StoredVariant;
use crate::trial::{Digest, NamedVariant, Variant};

/// A variant's row in `sot results`.
pub struct Listing {
    pub id: Digest,
    pub name: String,
    pub label: String,
    pub hidden: bool,
    pub trials: u32,
    pub interventions: u32,
    pub sets: Vec<String>,
}

const OF_METHOD: &str = "SELECT variant, rowid FROM variants WHERE iif(json_valid(variant), variant ->> 'method', '') = ? ORDER BY rowid";

fn read(row: &Row<'_>) -> rusqlite::Result<Variant> {
    let restored = json::<StoredVariant>(row, 0)?.restore();
    restored.map_err(|why| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, why.into()))
}

pub(super) fn load(db: &Db, id: Digest) -> rusqlite::Result<Option<Variant>> {
    db.intact_row("variants", "SELECT variant, rowid FROM variants WHERE id = ?", [id], read)
}

fn stored_name(db: &Db, id: Digest) -> rusqlite::Result<Option<String>> {
    db.intact_row("variants", "SELECT name, rowid FROM variants WHERE id = ?", [id], |row| row.get(0))
}

/// The name that a variant has in the store, or would get now.
pub(super) fn name(db: &Db, variant: &Variant) -> rusqlite::Result<String> {
    let id = variant.id();
    if let Some(name) = stored_name(db, id)? {
        return Ok(name);
    }
    let mut words = vec![variant.name()];
    if let Some(first) = db.intact_row("variants", OF_METHOD, [&variant.method.name], read)? {
        words.extend(variant.departures_from(&first));
    }
    if db.exists("SELECT 1 FROM variants WHERE name = ?", [words.join("/")])? {
        words.push(id.short());
    }
    Ok(words.join("/"))
}

/// Stores a variant that is new, or mends its name, and returns its id.
pub(super) fn save(db: &Db, variant: &Variant) -> rusqlite::Result<Digest> {
    let id = variant.id();
    if stored_name(db, id)?.is_none() {
        let sql = "INSERT INTO variants (id, name, variant, created) VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT (id) DO UPDATE SET name = ?2";
        db.run(sql, params![id, name(db, variant)?, Json(StoredVariant::of(variant)), now()])?;
    }
    Ok(id)
}

impl Store {
    pub fn variant(&self, id: Digest) -> Result<Option<Variant>> {
        self.read(|db| load(db, id))
    }

    /// Stores a variant, or mends its row, and returns the name that it has from now on.
    pub fn save_variant(&self, variant: &Variant) -> Result<String> {
        self.write(|db| {
            let id = save(db, variant)?;
            if load(db, id)?.is_none() {
                db.run(
                    "UPDATE variants SET variant = ? WHERE id = ?",
                    params![Json(StoredVariant::of(variant)), id],
                )?;
            }
            name(db, variant)
        })
    }

    /// Adds a variant from another store. If it is new, it keeps the names that it had `there`, as far as they are free.
    pub fn add_variant(&self, variant: &Variant, there: &NamedVariant) -> Result<()> {
        self.write(|db| {
            let (here, id) = (variant_names::all(db)?, variant.id());
            if here.contains_key(&id) {
                return Ok(());
            }
            save(db, variant)?;
            let is_free = |name: &str| !here.values().any(|names| names.has(name));
            if id == there.id && is_free(&there.name) {
                db.run("UPDATE variants SET name = ? WHERE id = ?", params![there.name, id])?;
            }
            if id == there.id && id != there.exported_id {
                db.run("UPDATE variants SET former_id = ? WHERE id = ?", [there.exported_id, id])?;
            }
            if there.alias.as_deref().is_some_and(is_free) {
                db.run("UPDATE variants SET alias = ? WHERE id = ?", params![there.alias, id])?;
            }
            Ok(())
        })
    }

    /// The variants of a method that an import may add trials to, the oldest first. A hidden variant from elsewhere
    /// is not among them, or the new trials would be hidden with it.
    pub fn variants_open_to_import(&self, method: &str) -> Result<Vec<Variant>> {
        let sql = "SELECT variant, rowid FROM variants
                   WHERE iif(json_valid(variant), variant ->> 'method' = ? AND NOT (hidden AND variant ->> 'origin' NOT NULL), 0)
                   ORDER BY rowid";
        self.read(|db| db.intact_rows("variants", sql, [method], read))
    }

    /// The name that a variant has in the store, or would get now.
    pub fn variant_name(&self, variant: &Variant) -> Result<String> {
        self.read(|db| name(db, variant))
    }

    /// When a variant was first stored, in the form of ISO 8601.
    pub fn date_of(&self, variant: &NamedVariant) -> Result<String> {
        let sql = "SELECT strftime('%Y-%m-%dT%H:%M:%S+00:00', created / 1000000, 'unixepoch') FROM variants WHERE id = ?";
        Ok(self.read(|db| db.row(sql, [variant.id], |row| row.get(0)))?.unwrap_or_default())
    }

    /// Lists the user's variants that have trials, or an unfinished run for which calls are kept.
    pub fn variants(&self) -> Result<Vec<Listing>> {
        self.read(listings)
    }
}

fn listings(db: &Db) -> rusqlite::Result<Vec<Listing>> {
    let sql = "SELECT v.id, v.name, count(t.id) - count(t.intervention), count(t.intervention), v.rowid
               FROM variants v LEFT JOIN trials t ON v.id = t.variant GROUP BY v.id
               HAVING count(t.id) > 0 OR EXISTS (SELECT 1 FROM call_uses WHERE owner = v.id AND kind = 'open run')
               ORDER BY v.rowid";
    let mut names = variant_names::all(db)?;
    let mut listings = Vec::new();
    db.intact_rows("variants", sql, [], |row| {
        let (id, name): (Digest, String) = (row.get(0)?, row.get(1)?);
        let (label, hidden) = match names.remove(&id) {
            Some(names) => (names.label, names.hidden),
            None => (name.clone(), false),
        };
        let (trials, interventions) = (row.get(2)?, row.get(3)?);
        listings.push(Listing { id, name, label, hidden, trials, interventions, sets: Vec::new() });
        Ok(())
    })?;
    let sql = "SELECT t.variant, s.set_name, min(t.rowid) AS rowid
               FROM set_questions s JOIN trials t ON t.stem = s.stem GROUP BY 1, 2 ORDER BY 2";
    db.intact_rows("trials", sql, [], |row| {
        let id: Digest = row.get(0)?;
        if let Some(listing) = listings.iter_mut().find(|listing| listing.id == id) {
            listing.sets.push(row.get(1)?);
        }
        Ok(())
    })?;
    Ok(listings)
}
