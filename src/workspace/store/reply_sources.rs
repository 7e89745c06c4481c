//! Where each model's stored replies came from: the server's URL, and the model that the server reported.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store, StoredCall};
use crate::model::{Endpoint, ModelSpec, OtherModel};
use crate::trial::CallKey;

/// The values that a model's calls have in `column`. Unlike `DISTINCT`, this takes one look into the index for each.
fn distinct(db: &Db, column: &str, model: &ModelSpec) -> rusqlite::Result<Vec<String>> {
    let sql =
        format!("SELECT {column} FROM calls WHERE model = ? AND {column} > ? ORDER BY {column} LIMIT 1");
    let mut values = Vec::new();
    let mut last = String::new();
    while let Some(next) = db.row(&sql, params![Json(model), last], |row| row.get(0))? {
        last = next;
        values.push(last.clone());
    }
    Ok(values)
}

/// Returns the mismatch if a new reply of `model` reports another model than its stored replies do.
pub(super) fn other_model(
    db: &Db,
    model: &ModelSpec,
    made: &StoredCall,
    endpoint: &Endpoint,
) -> rusqlite::Result<Option<OtherModel>> {
    match made.completion.reported_model.as_deref() {
        None | Some("") => Ok(None),
        Some(reported) => {
            Ok(endpoint.check_reported(reported, &distinct(db, "reported_model", model)?).err())
        }
    }
}

/// Saves where a stored call came from.
pub(super) fn save(db: &Db, made: &StoredCall, endpoint: &Endpoint) -> rusqlite::Result<()> {
    let values = params![made.completion.reported_model, endpoint.url(), made.key.0];
    db.run("UPDATE calls SET reported_model = ?, url = ? WHERE key = ?", values)?;
    Ok(())
}

impl Store {
    /// The URLs that the calls of `model` went to, where that is known.
    pub fn urls_of(&self, model: &ModelSpec) -> Result<Vec<String>> {
        self.read(|db| distinct(db, "url", model))
    }

    /// The models with calls that format 2 stored without their URL.
    pub fn models_awaiting_a_url(&self) -> Result<Vec<ModelSpec>> {
        let sql = "SELECT model, min(rowid) AS rowid FROM calls WHERE url = '' GROUP BY model";
        self.read(|db| db.intact_rows("calls", sql, [], |row| json(row, 0)))
    }

    pub fn note_awaited_url(&self, model: &ModelSpec, url: &str) -> Result<()> {
        self.execute("UPDATE calls SET url = ? WHERE model = ? AND url = ''", params![url, Json(model)])
    }

    /// Makes later replies have to report the same model as this imported call, since one score counts both.
    pub fn note_reported_model(&self, key: CallKey) -> Result<()> {
        let sql = "UPDATE calls SET reported_model = completion ->> 'reported_model'
                   WHERE key = ? AND reported_model IS NULL AND json_valid(completion)
                       AND completion ->> 'adaptations' NOT LIKE '%the reply was imported from %'";
        self.execute(sql, [key.0])
    }
}
