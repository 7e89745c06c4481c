//! Finished calls, by key.

use std::sync::Arc;

use rusqlite::{Row, params};

use super::columns::{Json, json};
use super::{Db, Result, Store, now, reply_sources};
use crate::method::judge;
use crate::model::{BRIEF, Completion, Endpoint, Message, ModelSpec, OtherModel};
use crate::trial::{Call, CallKey, Stage, StageId, StageState, Variant};

/// A call's reply, with the key that it is stored under.
#[derive(Clone, Debug)]
pub struct StoredCall {
    pub key: CallKey,
    pub completion: Arc<Completion>,
    pub seconds: f64,
}

pub enum Lookup {
    Hit(StoredCall),
    /// No reply is stored, and the call is to be made under this key.
    Miss(CallKey),
}

/// All that is stored of a call, apart from its key.
#[derive(Clone, Debug)]
pub struct CallRow {
    pub model: ModelSpec,
    pub messages: Vec<Message>,
    pub completion: Completion,
    seconds: f64,
    /// The reply's length for estimates, which is 0 where it says nothing of how long replies are.
    tokens: u32,
}

fn find(db: &Db, mut key: CallKey) -> rusqlite::Result<Lookup> {
    loop {
        let sql = "SELECT completion, seconds, passed_over, rowid FROM calls WHERE key = ?";
        let found = db.intact_row("calls", sql, [key.0], |row| {
            Ok((StoredCall { key, completion: json(row, 0)?, seconds: row.get(1)? }, row.get(2)?))
        })?;
        let Some((call, is_passed_over)): Option<(_, bool)> = found else { return Ok(Lookup::Miss(key)) };
        if !is_passed_over {
            return Ok(Lookup::Hit(call));
        }
        key = key.next();
    }
}

fn load(db: &Db, key: CallKey) -> rusqlite::Result<Option<CallRow>> {
    let sql =
        "SELECT model, messages, completion, seconds, completion_tokens, rowid FROM calls WHERE key = ?";
    db.intact_row("calls", sql, [key.0], read_row)
}

fn read_row(row: &Row<'_>) -> rusqlite::Result<CallRow> {
    let (model, messages, completion) = (json(row, 0)?, json(row, 1)?, json(row, 2)?);
    Ok(CallRow { model, messages, completion, seconds: row.get(3)?, tokens: row.get(4)? })
}

fn is_stored(db: &Db, key: CallKey) -> rusqlite::Result<bool> {
    db.exists("SELECT 1 FROM calls WHERE key = ?", [key.0])
}

/// Writes a call, in place of any row with its key.
fn replace(db: &Db, key: CallKey, call: &CallRow) -> rusqlite::Result<()> {
    let sql = "REPLACE INTO calls (key, model, seconds, completion_tokens, created, completion, messages)
               VALUES (?, ?, ?, ?, ?, ?, ?)";
    let CallRow { model, messages, completion, seconds, tokens } = call;
    db.run(sql, params![key.0, Json(model), seconds, tokens, now(), Json(completion), Json(messages)])?;
    Ok(())
}

/// Puts back a finished stage's call, if that was deleted while its trial ran.
pub(super) fn restore(db: &Db, stage: &Stage) -> rusqlite::Result<()> {
    let (Some(key), &StageState::Done { seconds, .. }) = (stage.key, &stage.state) else { return Ok(()) };
    if is_stored(db, key)? {
        return Ok(());
    }
    let Stage { model, messages, completion, .. } = stage.clone();
    let tokens = completion.usage.completion_tokens;
    replace(db, key, &CallRow { model, messages, completion, seconds, tokens })
}

/// Loads a call as the finished stage `id`.
pub(super) fn load_stage(db: &Db, id: StageId, key: CallKey) -> rusqlite::Result<Option<Stage>> {
    let Some(call) = load(db, key)? else { return Ok(None) };
    let mut stage =
        Stage::new(id, call.model, call.messages, StageState::Done { reused: true, seconds: call.seconds });
    stage.key = Some(key);
    stage.set_completion(call.completion);
    Ok(Some(stage))
}

impl Store {
    /// Returns the stored reply to `call`, or the key under which to make it.
    pub fn look_up(&self, call: &Call) -> Result<Lookup> {
        let key = call.key();
        let found = self.call(key)?;
        // A miss under another key means that a reply was passed over, to be asked for again.
        let was_never_made = matches!(found, Lookup::Miss(free) if free == key);
        if !was_never_made {
            return Ok(found);
        }
        let Some(old) = self.find_by_format_2_key(call)? else {
            return Ok(self.find_with_earlier_request(call)?.map_or(found, Lookup::Hit));
        };
        // The old row stays for the findings that name it.
        let sql = "INSERT OR IGNORE INTO calls
                       (key, model, seconds, completion_tokens, created, completion, messages, reported_model, url)
                   SELECT ?, model, seconds, completion_tokens, created, completion, messages, reported_model, url
                   FROM calls WHERE key = ?";
        self.execute(sql, [key.0, old.key.0])?;
        self.call(key)
    }

    /// Looks a call up by its key alone. Whoever has the [`Call`] uses [`Self::look_up`].
    pub fn call(&self, key: CallKey) -> Result<Lookup> {
        self.read(|db| find(db, key))
    }

    /// Returns the row with exactly this key, even if its reply was passed over.
    pub fn call_row(&self, key: CallKey) -> Result<Option<CallRow>> {
        self.read(|db| load(db, key))
    }

    /// Saves a reply and returns it, or returns another process's reply if that was saved first. A reply from
    /// `endpoint` is refused if it reports another model than the stored replies do.
    pub fn save_call(
        &self,
        call: &Call,
        made: StoredCall,
        endpoint: Option<&Endpoint>,
    ) -> Result<Result<StoredCall, OtherModel>> {
        let is_opinion = call.schema.is_some() && !judge::is_judge_call(call);
        let is_brief = call.max_tokens <= BRIEF || is_opinion;
        let row = CallRow {
            model: call.model.clone(),
            messages: call.messages.clone(),
            completion: Completion::clone(&made.completion),
            seconds: made.seconds,
            tokens: if is_brief { 0 } else { made.completion.usage.completion_tokens },
        };
        self.write(|db| {
            let made = match find(db, made.key)? {
                Lookup::Hit(first) => return Ok(Ok(first)),
                // Any row that has this key is damaged.
                Lookup::Miss(key) => StoredCall { key, ..made },
            };
            if let Some(endpoint) = endpoint
                && let Some(other) = reply_sources::other_model(db, &call.model, &made, endpoint)?
            {
                return Ok(Err(other));
            }
            replace(db, made.key, &row)?;
            if let Some(endpoint) = endpoint {
                reply_sources::save(db, &made, endpoint)?;
            }
            Ok(Ok(made))
        })
    }

    /// Adds a call from another store, unless its key is taken. Returns whether the call was new. With a
    /// `reported_model`, later replies of the call's model must report the same.
    pub fn add_call(&self, key: CallKey, call: &CallRow, reported_model: Option<&str>) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO calls
                       (key, model, seconds, completion_tokens, created, completion, messages, reported_model)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        let CallRow { model, messages, completion, seconds, tokens } = call;
        let values = params![
            key.0,
            Json(model),
            seconds,
            tokens,
            now(),
            Json(completion),
            Json(messages),
            reported_model
        ];
        Ok(self.write(|db| db.run(sql, values))? > 0)
    }

    pub fn has_calls(&self) -> Result<bool> {
        self.read(|db| db.exists("SELECT 1 FROM calls", []))
    }

    /// Reads every call, and returns whether all could be read.
    pub fn are_calls_intact(&self) -> Result<bool> {
        let sql = "SELECT model, messages, completion, seconds, completion_tokens FROM calls";
        Ok(!self.read(|db| db.rows(sql, [], |row| Ok(read_row(row).is_ok())))?.contains(&false))
    }

    /// Keeps a reply that proved unusable, but makes the next look-up miss it.
    pub fn pass_over(&self, key: CallKey) -> Result<()> {
        self.execute("UPDATE calls SET passed_over = 1 WHERE key = ?", [key.0])
    }

    /// The mean length of `model`'s replies in each of the latest trials with the method, the solver and the thinking
    /// of `like`.
    pub fn reply_tokens_of_trials(&self, model: &ModelSpec, like: &Variant) -> Result<Vec<f64>> {
        let sql = "SELECT avg(c.completion_tokens) FROM
                       (SELECT id FROM trials WHERE outcome != 'error' AND variant IN (
                           SELECT id FROM variants WHERE json_valid(variant) AND variant ->> 'method' = ?2
                               AND variant ->> 'solver' = ?3 AND ifnull(variant ->> 'thinking', 'default') = ?4
                       ) ORDER BY rowid DESC LIMIT 100) t
                   CROSS JOIN call_uses u ON u.owner = t.id AND u.kind = 'trial' CROSS JOIN calls c ON c.key = u.call
                   WHERE c.model = ?1 AND c.completion_tokens > 0 GROUP BY t.id";
        let values = params![Json(model), like.method.name, like.solver.to_string(), like.thinking.name()];
        self.read(|db| db.rows(sql, values, |row| row.get(0)))
    }

    /// The mean length of a model's latest replies.
    pub fn typical_reply_tokens(&self, model: &ModelSpec) -> Result<Option<f64>> {
        let sql = "SELECT avg(completion_tokens) FROM
                   (SELECT completion_tokens FROM calls WHERE model = ? AND completion_tokens > 0 ORDER BY rowid DESC LIMIT 200)";
        self.read(|db| db.query_row(sql, [Json(model)], |row| row.get(0)))
    }

    /// How fast the latest calls to a model were. `None` if none of them was timed.
    pub fn pace(&self, model: &ModelSpec) -> Result<Option<Pace>> {
        // The weight of each call is its tokens, so that calls of one token do not pass for a slow model.
        let sql = "SELECT sum(seconds * completion_tokens) / sum(completion_tokens * completion_tokens), min(seconds) FROM
                   (SELECT seconds, completion_tokens FROM calls WHERE model = ? AND completion_tokens > 0 AND seconds > 0
                    ORDER BY rowid DESC LIMIT 200)";
        let (seconds_a_token, shortest_call): (Option<f64>, Option<f64>) =
            self.read(|db| db.query_row(sql, [Json(model)], |row| Ok((row.get(0)?, row.get(1)?))))?;
        Ok(seconds_a_token
            .zip(shortest_call)
            .map(|(seconds_a_token, shortest_call)| Pace { seconds_a_token, shortest_call }))
    }
}

/// How long a model's calls take, in seconds.
#[derive(Clone, Copy)]
pub struct Pace {
    pub seconds_a_token: f64,
    pub shortest_call: f64,
}
