//! Reviews, which are a person's labels on a narrative. They are kept when the narrative's variant is deleted.

use std::collections::{HashMap, HashSet};

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store, now};
use crate::trial::{Digest, Narrative, Review, identity};

/// The author of the review that is in force.
const USER: &str = "user";

/// Each narrative in `wanted` that the user has reviewed, with that review alone.
pub(super) fn reviewed_narratives(
    db: &Db,
    wanted: &HashSet<Digest>,
) -> rusqlite::Result<HashMap<Digest, Narrative>> {
    let sql = "SELECT narrative, labels, rowid FROM labels WHERE author = ?";
    let mut reviewed = db.intact_rows("labels", sql, [USER], |row| {
        Ok((row.get(0)?, Narrative { judged: Vec::new(), review: Some(json(row, 1)?) }))
    })?;
    reviewed.retain(|(narrative, _)| wanted.contains(narrative));
    Ok(HashMap::from_iter(reviewed))
}

impl Store {
    /// The user's own review of a narrative.
    pub fn review(&self, narrative: &str) -> Result<Option<Review>> {
        let sql = "SELECT labels, rowid FROM labels WHERE narrative = ? AND author = ?";
        self.read(|db| {
            db.intact_row("labels", sql, params![identity::text(narrative), USER], |row| json(row, 0))
        })
    }

    /// The user's own review, if there is one, and then the reviews that were imported beside it.
    pub fn reviews(&self, narrative: &str) -> Result<Vec<Review>> {
        let sql = "SELECT labels, rowid FROM labels WHERE narrative = ? ORDER BY author != ?, rowid";
        self.read(|db| {
            db.intact_rows("labels", sql, params![identity::text(narrative), USER], |row| json(row, 0))
        })
    }

    /// Adds a review from another store. Returns whether the user has a different review, which stays in force.
    pub fn add_review(&self, narrative: &str, review: &Review) -> Result<bool> {
        let here = self.reviews(narrative)?;
        if !here.contains(review) {
            let author = if here.is_empty() { USER.into() } else { format!("imported {}", here.len()) };
            let values = params![identity::text(narrative), author, now(), Json(review)];
            self.execute("INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?)", values)?;
        }
        Ok(here.first().is_some_and(|own| own != review))
    }

    pub fn save_review(&self, narrative: &str, review: &Review) -> Result<()> {
        let values = params![identity::text(narrative), USER, now(), Json(review)];
        self.execute("REPLACE INTO labels VALUES (?, ?, ?, ?)", values)
    }
}
