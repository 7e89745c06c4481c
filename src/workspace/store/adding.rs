//! Adding what was made elsewhere. Nothing that is here is replaced.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Result, Store, labels, now, opinions, variants};
use crate::model::{Completion, Message, ModelSpec};
use crate::trial::{CallKey, NamedVariant, Opinion, TheirReading, TrialId, Variant};

/// A call, apart from its key.
#[derive(Clone, Debug)]
pub struct CallRow {
    pub model: ModelSpec,
    pub messages: Vec<Message>,
    pub completion: Completion,
    seconds: f64,
    /// Those that estimates go by.
    tokens: u32,
}

impl Store {
    pub fn call_row(&self, key: CallKey) -> Result<Option<CallRow>> {
        let sql =
            "SELECT model, messages, completion, seconds, completion_tokens, rowid FROM calls WHERE key = ?";
        self.read(|connection| {
            connection.one_of("calls", sql, [key.0], |row| {
                let (model, messages, completion) = (json(row, 0)?, json(row, 1)?, json(row, 2)?);
                Ok(CallRow { model, messages, completion, seconds: row.get(3)?, tokens: row.get(4)? })
            })
        })
    }

    /// Returns whether it was new.
    pub fn add_call(&self, key: CallKey, call: &CallRow) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO calls (key, model, seconds, completion_tokens, created, completion, messages)
                   VALUES (?, ?, ?, ?, ?, ?, ?)";
        let CallRow { model, messages, completion, seconds, tokens } = call;
        let values = params![key.0, Json(model), seconds, tokens, now(), Json(completion), Json(messages)];
        self.write(|connection| Ok(connection.run(sql, values)? > 0))
    }

    /// A variant that is new here is called as it was `there`, as far as those names are free.
    pub fn add_variant(&self, variant: &Variant, there: &NamedVariant) -> Result<()> {
        self.write(|connection| {
            let (taken, id) = (labels::namings(connection)?, variant.id());
            if taken.contains_key(&id) {
                return Ok(());
            }
            variants::save(connection, variant)?;
            let is_free = |name: &&String| taken.values().all(|one| ![&one.name, &one.label].contains(name));
            let name = Some(&there.name).filter(is_free).filter(|_| id == there.id);
            let former_id = Some(there.exported_id).filter(|&former| former != id && id == there.id);
            let sql = "UPDATE variants SET name = ifnull(?, name), alias = ?, former_id = ? WHERE id = ?";
            connection.run(sql, params![name, there.alias.as_ref().filter(is_free), former_id, id]).map(drop)
        })
    }

    /// Unless the trial has another answer to the same question.
    pub fn add_opinion(&self, trial: TrialId, opinion: &Opinion) -> Result<()> {
        self.write(|connection| opinions::save(connection, "INSERT OR IGNORE", trial, opinion))
    }

    pub fn add_their_reading(&self, trial: TrialId, reading: &TheirReading) -> Result<()> {
        let sql = "UPDATE trials SET imported = ifnull(imported, ?) WHERE id = ?";
        self.write(|connection| connection.run(sql, params![Json(reading), trial.0]).map(drop))
    }

    /// When a variant was first stored, in the form of ISO 8601.
    pub fn date_of(&self, variant: &NamedVariant) -> Result<String> {
        let sql = "SELECT strftime('%Y-%m-%dT%H:%M:%S+00:00', created / 1000000, 'unixepoch') FROM variants WHERE id = ?";
        Ok(self.read(|connection| connection.one(sql, [variant.id], |row| row.get(0)))?.unwrap_or_default())
    }
}
