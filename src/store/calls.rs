//! Finished calls, by key.

use std::sync::Arc;

use rusqlite::{Connection, params};

use super::columns::{Json, Queries, json};
use super::{Result, Store, now};
use crate::model::{Completion, Message, ModelSpec};
use crate::trial::{Call, CallKey, Stage, StageId, StageState};

#[derive(Clone, Debug)]
pub struct StoredCall {
    pub key: CallKey,
    pub completion: Arc<Completion>,
    pub seconds: f64,
}

pub enum Lookup {
    Hit(StoredCall),
    /// With the key under which to make the call.
    Miss(CallKey),
}

fn find(connection: &Connection, mut key: CallKey) -> rusqlite::Result<Lookup> {
    loop {
        let sql = "SELECT completion, seconds, passed_over FROM calls WHERE key = ?";
        let found = connection.one(sql, [key.0], |row| {
            Ok((StoredCall { key, completion: json(row, 0)?, seconds: row.get(1)? }, row.get(2)?))
        })?;
        match found {
            None => return Ok(Lookup::Miss(key)),
            Some((call, false)) => return Ok(Lookup::Hit(call)),
            Some((_, true)) => key = key.next(),
        }
    }
}

/// False if the key was taken.
fn insert(
    connection: &Connection,
    model: &ModelSpec,
    messages: &[Message],
    call: &StoredCall,
) -> rusqlite::Result<bool> {
    let sql =
        "INSERT OR IGNORE INTO calls (key, model, seconds, completion_tokens, created, completion, messages)
               VALUES (?, ?, ?, ?, ?, ?, ?)";
    let tokens = call.completion.usage.completion_tokens;
    let values =
        params![call.key.0, Json(model), call.seconds, tokens, now(), Json(&call.completion), Json(messages)];
    Ok(connection.run(sql, values)? == 1)
}

/// Puts back a finished stage's call, if that was deleted while its trial ran.
pub(super) fn restore(connection: &Connection, stage: &Stage) -> rusqlite::Result<()> {
    let (Some(key), StageState::Done { seconds, .. }) = (stage.key, &stage.state) else { return Ok(()) };
    if connection.one("SELECT 1 FROM calls WHERE key = ?", [key.0], |_| Ok(()))?.is_none() {
        let call = StoredCall { key, completion: stage.completion.clone().into(), seconds: *seconds };
        insert(connection, &stage.model, &stage.messages, &call)?;
    }
    Ok(())
}

pub(super) fn as_stage(
    connection: &Connection,
    id: StageId,
    key: CallKey,
) -> rusqlite::Result<Option<Stage>> {
    connection.one("SELECT model, messages, seconds, completion FROM calls WHERE key = ?", [key.0], |row| {
        let state = StageState::Done { reused: true, seconds: row.get(2)? };
        Ok(Stage {
            key: Some(key),
            completion: json(row, 3)?,
            ..Stage::new(id, json(row, 0)?, json(row, 1)?, state)
        })
    })
}

impl Store {
    pub fn call(&self, key: CallKey) -> Result<Lookup> {
        self.read(|connection| find(connection, key))
    }

    /// The first write wins: this returns another process's reply if that came first.
    pub fn save_call(&self, call: &Call, made: StoredCall) -> Result<StoredCall> {
        self.write(|connection| {
            if insert(connection, &call.model, &call.messages, &made)? {
                return Ok(made);
            }
            Ok(if let Lookup::Hit(first) = find(connection, made.key)? { first } else { made })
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
