//! Where each model's stored replies came from: the server's URL, and the model that it reported.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store, StoredCall};
use crate::model::{Endpoint, ModelSpec, OtherModel};
use crate::trial::CallKey;

/// The values that a model's calls have in `column`, at one look into its index for each.
fn distinct(connection: &Db, column: &str, model: &ModelSpec) -> rusqlite::Result<Vec<String>> {
    let sql =
        format!("SELECT {column} FROM calls WHERE model = ? AND {column} > ? ORDER BY {column} LIMIT 1");
    let mut values: Vec<String> = Vec::new();
    loop {
        let after = values.last().map_or("", String::as_str);
        match connection.one(&sql, params![Json(model), after], |row| row.get(0))? {
            Some(value) => values.push(value),
            None => return Ok(values),
        }
    }
}

/// Whether a new reply of `model` reports what its stored ones do.
pub(super) fn check_reply(
    connection: &Db,
    model: &ModelSpec,
    made: &StoredCall,
    endpoint: &Endpoint,
) -> rusqlite::Result<Result<(), OtherModel>> {
    match made.completion.reported_model.as_deref() {
        None | Some("") => Ok(Ok(())),
        Some(reported) => {
            Ok(endpoint.check_reported(reported, &distinct(connection, "reported_model", model)?))
        }
    }
}

/// Notes where a call that has just been stored came from.
pub(super) fn note(connection: &Db, made: &StoredCall, endpoint: &Endpoint) -> rusqlite::Result<()> {
    let values = params![made.completion.reported_model, endpoint.url(), made.key.0];
    connection.run("UPDATE calls SET reported_model = ?, url = ? WHERE key = ?", values).map(drop)
}

impl Store {
    /// The URLs that the calls of `model` went to, where that is known.
    pub fn urls_of(&self, model: &ModelSpec) -> Result<Vec<String>> {
        self.read(|connection| distinct(connection, "url", model))
    }

    /// The models with calls that an older format stored without their URL.
    pub fn models_awaiting_a_url(&self) -> Result<Vec<ModelSpec>> {
        let sql = "SELECT model, min(rowid) AS rowid FROM calls WHERE url = '' GROUP BY model";
        self.read(|connection| connection.all_of("calls", sql, [], |row| json(row, 0)))
    }

    pub fn note_awaited_url(&self, model: &ModelSpec, url: &str) -> Result<()> {
        let sql = "UPDATE calls SET url = ? WHERE model = ? AND url = ''";
        self.write(|connection| connection.run(sql, params![url, Json(model)]).map(drop))
    }

    /// Holds later replies to the model that this imported call reported, since a score has both.
    pub fn note_reported_model(&self, key: CallKey) -> Result<()> {
        let sql = "UPDATE calls SET reported_model = completion ->> 'reported_model'
                   WHERE key = ? AND reported_model IS NULL AND json_valid(completion)
                       AND completion ->> 'adaptations' NOT LIKE '%the reply was imported from %'";
        self.write(|connection| connection.run(sql, [key.0]).map(drop))
    }
}
