//! What a user has added: stars, tags and notes by trial, and corrections by reply.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store};
use crate::answer::Answer;
use crate::trial::{Note, Trial, TrialId, identity};

pub(super) fn of_trial(connection: &Db, trial: TrialId) -> rusqlite::Result<Option<Note>> {
    connection.one_of("notes", "SELECT note, rowid FROM notes WHERE trial = ?", [trial.0], |row| json(row, 0))
}

/// Leaves the correction out.
pub(super) fn save_for_trial(connection: &Db, trial: TrialId, note: &Note) -> rusqlite::Result<()> {
    let note = Note { correction: None, ..note.clone() };
    connection.run("REPLACE INTO notes VALUES (?, ?)", params![trial.0, Json(note)]).map(drop)
}

fn correction(connection: &Db, trial: &Trial) -> rusqlite::Result<Option<Option<Answer>>> {
    let sql = "SELECT answer FROM corrections WHERE reply = ? AND trial IN (?, x'')";
    // Reports name one that is damaged.
    Ok(connection
        .one(sql, params![identity::reply(trial), trial.id.0], |row| Ok(json(row, 0).ok()))?
        .flatten())
}

impl Store {
    pub fn note(&self, trial: &Trial) -> Result<Note> {
        self.read(|connection| {
            let note = of_trial(connection, trial.id)?.unwrap_or_default();
            Ok(Note { correction: correction(connection, trial)?, ..note })
        })
    }

    /// A new correction counts for every trial that ends with the same reply.
    pub fn save_note(&self, trial: &Trial, note: &Note) -> Result<()> {
        // A trial put together from other variants' calls is listed nowhere until it is saved.
        self.save_trial(trial)?;
        self.write(|connection| {
            if let Some(reply) = identity::reply(trial)
                && correction(connection, trial)? != note.correction
            {
                connection.run("DELETE FROM corrections WHERE reply = ?", [reply])?;
                if let Some(answer) = &note.correction {
                    connection
                        .run("INSERT INTO corrections VALUES (?, x'', ?)", params![reply, Json(answer)])?;
                }
            }
            save_for_trial(connection, trial.id, note)
        })
    }
}
