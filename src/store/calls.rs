//! Finished calls, by key.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::{Connection, params};

use super::columns::{Json, Queries, json};
use super::{Store, now};
use crate::model::{Completion, ModelSpec};
use crate::trial::{Call, CallKey};

#[derive(Clone, Debug)]
pub struct StoredCall {
    pub key: CallKey,
    pub completion: Arc<Completion>,
    pub seconds: f64,
}

fn find(connection: &Connection, mut key: CallKey) -> rusqlite::Result<Result<StoredCall, CallKey>> {
    loop {
        let sql = "SELECT completion, seconds, passed_over FROM calls WHERE key = ?";
        let found = connection.one(sql, [key.0], |row| {
            Ok((StoredCall { key, completion: json(row, 0)?, seconds: row.get(1)? }, row.get(2)?))
        })?;
        match found {
            None => return Ok(Err(key)),
            Some((call, false)) => return Ok(Ok(call)),
            Some((_, true)) => key = key.next(),
        }
    }
}

impl Store {
    /// The stored call, or else the key under which to make it.
    pub fn call(&self, key: CallKey) -> Result<Result<StoredCall, CallKey>> {
        self.read(|connection| find(connection, key))
    }

    /// The first write wins: this returns another process's reply if that came first.
    pub fn save_call(&self, call: &Call, made: StoredCall) -> Result<StoredCall> {
        self.write(|connection| {
            let inserted = connection.run(
                "INSERT OR IGNORE INTO calls (key, model, seconds, completion_tokens, created, completion, messages)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![
                    made.key.0,
                    Json(&call.model),
                    made.seconds,
                    made.completion.usage.completion_tokens,
                    now(),
                    Json(&made.completion),
                    Json(&call.messages)
                ],
            )?;
            Ok(if inserted == 1 { made } else { find(connection, made.key)?.unwrap_or(made) })
        })
    }

    /// Keeps a reply that proved unusable, but makes the next look-up miss it.
    pub fn pass_over(&self, key: CallKey) -> Result<()> {
        self.write(|connection| {
            connection.run("UPDATE calls SET passed_over = 1 WHERE key = ?", [key.0]).map(drop)
        })
    }

    /// The mean length of a model's latest replies.
    pub fn typical_reply_tokens(&self, model: &ModelSpec) -> Result<Option<f64>> {
        let sql = "SELECT avg(completion_tokens) FROM
                   (SELECT completion_tokens FROM calls WHERE model = ? ORDER BY rowid DESC LIMIT 200)";
        self.read(|connection| Ok(connection.one(sql, [Json(model)], |row| row.get(0))?.flatten()))
    }
}
