//! Finished calls, by key.

use std::sync::Arc;

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store, now, sources};
use crate::method::judge;
use crate::model::{BRIEF, Completion, Endpoint, Message, ModelSpec, OtherModel};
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

fn find(connection: &Db, mut key: CallKey) -> rusqlite::Result<Lookup> {
    loop {
        let sql = "SELECT completion, seconds, passed_over, rowid FROM calls WHERE key = ?";
        let found = connection.one_of("calls", sql, [key.0], |row| {
            Ok((StoredCall { key, completion: json(row, 0)?, seconds: row.get(1)? }, row.get(2)?))
        })?;
        match found {
            None => return Ok(Lookup::Miss(key)),
            Some((call, false)) => return Ok(Lookup::Hit(call)),
            Some((_, true)) => key = key.next(),
        }
    }
}

fn insert(
    connection: &Db,
    model: &ModelSpec,
    messages: &[Message],
    call: &StoredCall,
    is_brief: bool,
) -> rusqlite::Result<()> {
    let sql = "REPLACE INTO calls (key, model, seconds, completion_tokens, created, completion, messages)
               VALUES (?, ?, ?, ?, ?, ?, ?)";
    // The column is for estimates, and a forced answer or an analyst's says nothing of how long replies are.
    let tokens = if is_brief { 0 } else { call.completion.usage.completion_tokens };
    let values =
        params![call.key.0, Json(model), call.seconds, tokens, now(), Json(&call.completion), Json(messages)];
    connection.run(sql, values).map(drop)
}

/// Puts back a finished stage's call, if that was deleted while its trial ran.
pub(super) fn restore(connection: &Db, stage: &Stage) -> rusqlite::Result<()> {
    let (Some(key), StageState::Done { seconds, .. }) = (stage.key, &stage.state) else { return Ok(()) };
    if connection.one("SELECT 1 FROM calls WHERE key = ?", [key.0], |_| Ok(()))?.is_none() {
        let call = StoredCall { key, completion: stage.completion.clone().into(), seconds: *seconds };
        insert(connection, &stage.model, &stage.messages, &call, false)?;
    }
    Ok(())
}

pub(super) fn as_stage(connection: &Db, id: StageId, key: CallKey) -> rusqlite::Result<Option<Stage>> {
    connection.one_of(
        "calls",
        "SELECT model, messages, seconds, completion, rowid FROM calls WHERE key = ?",
        [key.0],
        |row| {
            let state = StageState::Done { reused: true, seconds: row.get(2)? };
            let mut stage = Stage { key: Some(key), ..Stage::new(id, json(row, 0)?, json(row, 1)?, state) };
            stage.set_completion(json(row, 3)?);
            Ok(stage)
        },
    )
}

impl Store {
    /// By its key alone. Whoever has the [`Call`] uses [`Self::look_up`].
    pub fn call(&self, key: CallKey) -> Result<Lookup> {
        self.read(|connection| find(connection, key))
    }

    /// The first write wins: this returns another process's reply if that came first. A reply from `endpoint`
    /// is refused if it reports another model than the stored ones.
    pub fn save_call(
        &self,
        call: &Call,
        made: StoredCall,
        endpoint: Option<&Endpoint>,
    ) -> Result<Result<StoredCall, OtherModel>> {
        self.write(|connection| {
            let made = match find(connection, made.key)? {
                Lookup::Hit(first) => return Ok(Ok(first)),
                // The row that this replaces, if any, is damaged.
                Lookup::Miss(key) => StoredCall { key, ..made },
            };
            if let Some(endpoint) = endpoint
                && let Err(other) = sources::check_reply(connection, &call.model, &made, endpoint)?
            {
                return Ok(Err(other));
            }
            let is_brief = call.max_tokens <= BRIEF || call.schema.is_some() && !judge::is_its(call);
            insert(connection, &call.model, &call.messages, &made, is_brief)?;
            if let Some(endpoint) = endpoint {
                sources::note(connection, &made, endpoint)?;
            }
            Ok(Ok(made))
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
                   (SELECT completion_tokens FROM calls WHERE model = ? AND completion_tokens > 0 ORDER BY rowid DESC LIMIT 200)";
        self.read(|connection| Ok(connection.one(sql, [Json(model)], |row| row.get(0))?.flatten()))
    }
}
