//! What the store knows of models: which the user has named, and where results have come from.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::columns::json;
use super::{Result, Store};
use crate::model::{Fields, ModelSpec};
use crate::trial::Digest;

const NAMED_MODELS: &str = "named-models";

/// An import writes a variant's first call within a few milliseconds of the variant. A model takes longer to reply.
const LEAST_MICROSECONDS_OF_A_REPLY: i64 = 100_000;

/// The models that the user has named, and the request fields that their settings have given them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub models: BTreeSet<ModelSpec>,
    pub fields: Vec<NamedFields>,
}

/// What a server's table adds to a call.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NamedFields {
    server: String,
    body: Fields,
    thinking: Option<Fields>,
}

impl NamedFields {
    pub fn new(model: &ModelSpec, body: Fields, thinking: Option<Fields>) -> Self {
        Self { server: model.server().to_owned(), body, thinking }
    }
}

impl Named {
    /// Adds `model` with this `body`, both with and without the `thinking` fields.
    pub fn add(&mut self, model: &ModelSpec, body: Fields, thinking: Option<Fields>) {
        self.models.insert(model.clone());
        self.add_fields(NamedFields::new(model, body.clone(), None));
        self.add_fields(NamedFields::new(model, body, thinking));
    }

    pub fn extend(&mut self, more: Self) {
        self.models.extend(more.models);
        more.fields.into_iter().for_each(|fields| self.add_fields(fields));
    }

    fn add_fields(&mut self, fields: NamedFields) {
        if !self.fields.contains(&fields) {
            self.fields.push(fields);
        }
    }
}

impl Store {
    /// `None` in a store that has not kept them so far.
    pub fn named_models(&self) -> Result<Option<Named>> {
        self.recall(NAMED_MODELS)
    }

    pub fn add_named_models(&self, more: Named) -> Result<()> {
        let known = self.named_models()?;
        let mut all = known.clone().unwrap_or_default();
        all.extend(more);
        if known.as_ref() == Some(&all) {
            return Ok(());
        }
        self.remember(NAMED_MODELS, &all)
    }

    /// The variants that were run from this store, as far as its dates show: they were stored, and then waited for
    /// their first reply.
    pub fn variants_run_here(&self) -> Result<Vec<Digest>> {
        let sql = "SELECT v.id, v.rowid FROM variants v JOIN trials t ON t.variant = v.id
                   LEFT JOIN call_uses u ON u.owner = t.id AND u.kind = 'trial' LEFT JOIN calls c ON c.key = u.call
                   GROUP BY v.id
                   HAVING min(min(t.updated), min(c.created)) - v.created >= max(?, min(c.seconds) * 1e6)";
        let least = [LEAST_MICROSECONDS_OF_A_REPLY];
        self.read(|connection| connection.all_of("variants", sql, least, |row| row.get(0)))
    }

    /// The keys under which something is remembered, of those that begin with `prefix`.
    pub fn remembered_keys(&self, prefix: &str) -> Result<Vec<String>> {
        let sql = "SELECT key, rowid FROM state WHERE instr(key, ?) = 1";
        self.read(|connection| connection.all_of("state", sql, [prefix], |row| row.get(0)))
    }

    /// The judges that were called from this store. Such a judgement is dated just after its call, while an imported
    /// one keeps the sender's date, and its call gets that of the import.
    pub fn judges_called_here(&self) -> Result<Vec<ModelSpec>> {
        let sql = "SELECT c.model, min(c.rowid) AS rowid FROM judgements j JOIN calls c ON c.key = j.call
                   WHERE j.used - c.created BETWEEN 0 AND 60000000 GROUP BY c.model";
        self.read(|connection| connection.all_of("calls", sql, [], |row| json(row, 0)))
    }
}
