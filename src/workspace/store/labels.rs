//! The names that a user gives to variants and wordings, and which variants are hidden.

use std::collections::{HashMap, HashSet};

use rusqlite::params;

use super::{Db, Result, Store, StoreError, variants};
use crate::trial::{Digest, Variant, WordingNames};

/// The fields are those of `NamedVariant`.
pub(super) struct Naming {
    pub name: String,
    pub alias: Option<String>,
    pub label: String,
    pub hidden: bool,
}

pub(super) fn wording_names(connection: &Db) -> rusqlite::Result<WordingNames> {
    let mut names = WordingNames::default();
    let sql = "SELECT prompt, text, name, rowid FROM versions WHERE name != '' ORDER BY saved";
    connection.all_of("versions", sql, [], |row| {
        names.add(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?);
        Ok(())
    })?;
    Ok(names)
}

/// Of every variant, so that a label means the same in every set. One whose label is taken keeps its name.
pub(super) fn namings(connection: &Db) -> rusqlite::Result<HashMap<Digest, Naming>> {
    let wordings = wording_names(connection)?;
    let sql = "SELECT id, name, alias, hidden, rowid FROM variants ORDER BY alias IS NULL, rowid";
    let mut all = connection.all_of("variants", sql, [], |row| {
        let (name, alias): (String, Option<String>) = (row.get(1)?, row.get(2)?);
        let label = alias.clone().unwrap_or_else(|| wordings.apply(&name));
        Ok((row.get(0)?, Naming { name, alias, label, hidden: row.get(3)? }))
    })?;
    let mut taken: HashSet<String> = all.iter().map(|(_, naming)| naming.name.clone()).collect();
    for (_, naming) in &mut all {
        if !taken.insert(naming.label.clone()) {
            naming.label = naming.name.clone();
        }
    }
    Ok(all.into_iter().collect())
}

impl Store {
    /// The label that it has, or would get now.
    pub fn variant_label(&self, variant: &Variant) -> Result<String> {
        let id = variant.id();
        self.read(|connection| match namings(connection)?.remove(&id) {
            Some(naming) => Ok(naming.label),
            None => Ok(wording_names(connection)?.apply(&variants::name_of(connection, variant, id)?.0)),
        })
    }

    /// `None`, or an empty name, takes the alias away.
    pub fn name_variant(&self, id: Digest, alias: Option<&str>) -> Result<()> {
        let alias = alias.map(str::trim).filter(|alias| !alias.is_empty());
        if alias.is_some_and(|alias| alias.contains(|c: char| c == ',' || c == '"' || c.is_control())) {
            return Err(StoreError::BadName);
        }
        self.write(|connection| {
            let mut others = namings(connection)?;
            if others.remove(&id).is_none() {
                return Ok(Err(StoreError::UnknownVariant));
            }
            let has_it = |other: &Naming| alias == Some(&other.name) || alias == Some(&other.label);
            if let Some((alias, owner)) = alias.zip(others.into_values().find(has_it)) {
                return Ok(Err(StoreError::NameTaken { alias: alias.into(), owner: owner.name }));
            }
            connection.run("UPDATE variants SET alias = ? WHERE id = ?", params![alias, id])?;
            Ok(Ok(()))
        })?
    }

    pub fn hide_variant(&self, id: Digest, hidden: bool) -> Result<()> {
        let sql = "UPDATE variants SET hidden = ? WHERE id = ?";
        match self.write(|connection| connection.run(sql, params![hidden, id]))? {
            0 => Err(StoreError::UnknownVariant),
            _ => Ok(()),
        }
    }
}
