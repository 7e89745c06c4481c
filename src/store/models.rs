//! What the store knows of models: which the user has named, and where results have come from.

use std::collections::BTreeSet;

use super::columns::json;
use super::{Result, Store};
use crate::model::ModelSpec;

const NAMED_MODELS: &str = "named-models";

impl Store {
    /// `None` in a store that has not kept them so far.
    pub fn named_models(&self) -> Result<Option<BTreeSet<ModelSpec>>> {
        self.recall(NAMED_MODELS)
    }

    pub fn add_named_models(&self, mut models: BTreeSet<ModelSpec>) -> Result<()> {
        match self.named_models()? {
            Some(known) if models.is_subset(&known) => return Ok(()),
            known => models.extend(known.into_iter().flatten()),
        }
        self.remember(NAMED_MODELS, &models)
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
