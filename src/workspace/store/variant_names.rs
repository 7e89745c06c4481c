//! The names that a user gives to variants and wordings, and which variants are hidden.

use std::collections::{HashMap, HashSet};

use rusqlite::params;

use super::{Db, Result, Store, StoreError, variants};
use crate::trial::{Digest, Variant, WordingNames};

/// What a variant is called.
pub(super) struct VariantNames {
    /// The name that the store gave, which never changes.
    pub name: String,
    /// The user's own name for the variant.
    pub alias: Option<String>,
    /// What is shown: the alias, or else the name with the user's names of wordings in it.
    pub label: String,
    pub hidden: bool,
}

impl VariantNames {
    pub fn has(&self, name: &str) -> bool {
        self.name == name || self.label == name
    }
}

pub(super) fn wording_names(db: &Db) -> rusqlite::Result<WordingNames> {
    let mut names = WordingNames::default();
    let sql = "SELECT prompt, text, name, rowid FROM versions WHERE name != '' ORDER BY saved";
    db.intact_rows("versions", sql, [], |row| {
        names.add(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?);
        Ok(())
    })?;
    Ok(names)
}

/// The names of every variant, so that a label means the same in every set. A label that is taken gives way to the
/// variant's name.
pub(super) fn all(db: &Db) -> rusqlite::Result<HashMap<Digest, VariantNames>> {
    let wordings = wording_names(db)?;
    let sql = "SELECT id, name, alias, hidden, rowid FROM variants ORDER BY alias IS NULL, rowid";
    let mut all = db.intact_rows("variants", sql, [], |row| {
        let (name, alias): (String, Option<String>) = (row.get(1)?, row.get(2)?);
        let label = alias.clone().unwrap_or_else(|| wordings.apply(&name));
        Ok((row.get(0)?, VariantNames { name, alias, label, hidden: row.get(3)? }))
    })?;
    let mut taken: HashSet<String> = all.iter().map(|(_, names)| names.name.clone()).collect();
    for (_, names) in &mut all {
        if !taken.insert(names.label.clone()) {
            names.label = names.name.clone();
        }
    }
    Ok(HashMap::from_iter(all))
}

impl Store {
    /// The label that a variant has, or would get now.
    pub fn variant_label(&self, variant: &Variant) -> Result<String> {
        self.read(|db| match all(db)?.remove(&variant.id()) {
            Some(names) => Ok(names.label),
            None => Ok(wording_names(db)?.apply(&variants::name(db, variant)?)),
        })
    }

    /// Gives a variant an alias. `None`, or an empty alias, takes its alias away.
    pub fn name_variant(&self, id: Digest, alias: Option<&str>) -> Result<()> {
        let alias = alias.unwrap_or("").trim();
        if alias.contains(|c: char| c == ',' || c == '"' || c.is_control()) {
            return Err(StoreError::BadName);
        }
        self.write(|db| {
            let mut others = all(db)?;
            if others.remove(&id).is_none() {
                return Ok(Err(StoreError::UnknownVariant));
            }
            if let Some(owner) = others.into_values().find(|other| other.has(alias)) {
                return Ok(Err(StoreError::NameTaken { alias: alias.into(), owner: owner.name }));
            }
            db.run("UPDATE variants SET alias = nullif(?, '') WHERE id = ?", params![alias, id])?;
            Ok(Ok(()))
        })?
    }

    pub fn hide_variant(&self, id: Digest, hidden: bool) -> Result<()> {
        let changed =
            self.write(|db| db.run("UPDATE variants SET hidden = ? WHERE id = ?", params![hidden, id]))?;
        if changed == 0 { Err(StoreError::UnknownVariant) } else { Ok(()) }
    }
}
