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

    /// Whether its correction counts for every trial with its reply. One from format 1 counts for it alone.
    pub fn is_correction_shared(&self, trial: &Trial) -> Result<bool> {
        let sql = "SELECT 1 FROM corrections WHERE reply = ? AND trial = x''";
        Ok(self.read(|connection| connection.one(sql, [identity::reply(trial)], |_| Ok(())))?.is_some())
    }

    /// Merges a note from another store into that of a stored trial, and changes no correction that is here.
    pub fn add_note(&self, trial: &Trial, theirs: &Note, is_correction_shared: bool) -> Result<()> {
        let own = self.note(trial)?;
        let merged = own.clone().merged(theirs);
        if merged == own {
            return Ok(());
        }
        self.write(|connection| {
            if let (None, Some(answer), Some(reply)) =
                (&own.correction, &merged.correction, identity::reply(trial))
            {
                let sql = "INSERT OR IGNORE INTO corrections
                           VALUES (?1, iif(?2 AND ?1 NOT IN (SELECT reply FROM corrections), x'', ?3), ?4)";
                connection.run(sql, params![reply, is_correction_shared, trial.id.0, Json(answer)])?;
            }
            save_for_trial(connection, trial.id, &merged)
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
