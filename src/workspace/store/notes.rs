//! What a user has added to trials. Stars, tags and texts belong to a trial, and a correction to its reply.
//!
//! A correction counts for every trial with that reply. Only where the column `trial` is not empty, as for a
//! correction made in format 1, does it count for that trial alone.

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store};
use crate::trial::{Note, Trial, TrialId, identity};

fn load(db: &Db, trial: &Trial) -> rusqlite::Result<Note> {
    let sql = "SELECT note, rowid FROM notes WHERE trial = ?";
    let note: Note = db.intact_row("notes", sql, [trial.id.0], |row| json(row, 0))?.unwrap_or_default();
    let sql = "SELECT answer FROM corrections WHERE reply = ? AND trial IN (?, x'')";
    // A damaged correction is taken for none. Reports name it.
    let correction = db.row(sql, params![identity::reply(trial), trial.id.0], |row| Ok(json(row, 0).ok()))?;
    Ok(Note { correction: correction.flatten(), ..note })
}

fn save_without_correction(db: &Db, trial: TrialId, note: &Note) -> rusqlite::Result<()> {
    db.run(
        "REPLACE INTO notes VALUES (?, ?)",
        params![trial.0, Json(Note { correction: None, ..note.clone() })],
    )?;
    Ok(())
}

impl Store {
    pub fn note(&self, trial: &Trial) -> Result<Note> {
        self.read(|db| load(db, trial))
    }

    /// Whether the trial has a correction that counts for every trial with the same reply.
    pub fn is_correction_shared(&self, trial: &Trial) -> Result<bool> {
        let sql = "SELECT 1 FROM corrections WHERE reply = ? AND trial = x''";
        self.read(|db| db.exists(sql, [identity::reply(trial)]))
    }

    /// Merges a note from another store into the note of a stored trial, and changes no correction that is here.
    pub fn add_note(&self, trial: &Trial, theirs: &Note, is_correction_shared: bool) -> Result<()> {
        let own = self.note(trial)?;
        let merged = own.clone().merged(theirs);
        if merged == own {
            return Ok(());
        }
        self.write(|db| {
            if own.correction.is_none()
                && let Some(answer) = &merged.correction
                && let Some(reply) = identity::reply(trial)
            {
                let sql = "INSERT OR IGNORE INTO corrections
                           VALUES (?1, iif(?2 AND ?1 NOT IN (SELECT reply FROM corrections), x'', ?3), ?4)";
                db.run(sql, params![reply, is_correction_shared, trial.id.0, Json(answer)])?;
            }
            save_without_correction(db, trial.id, &merged)
        })
    }

    /// Saves a trial's note. A new correction counts for every trial with the same reply.
    pub fn save_note(&self, trial: &Trial, note: &Note) -> Result<()> {
        // A trial put together from other variants' calls is listed nowhere until it is saved.
        self.save_trial(trial)?;
        self.write(|db| {
            if let Some(reply) = identity::reply(trial)
                && load(db, trial)?.correction != note.correction
            {
                db.run("DELETE FROM corrections WHERE reply = ?", [reply])?;
                if let Some(answer) = &note.correction {
                    db.run("INSERT INTO corrections VALUES (?, x'', ?)", params![reply, Json(answer)])?;
                }
            }
            save_without_correction(db, trial.id, note)
        })
    }
}
