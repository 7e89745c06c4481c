//! Question sets, as they were last opened, and the user's own questions.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::params;

use super::columns::{Json, json};
use super::{Db, Result, Store, now};
use crate::question::Question;
use crate::trial::{Digest, identity};

/// The name and source of the set of questions typed into the explorer.
pub const OWN_SET: &str = "own";

pub struct StoredSet {
    pub name: String,
    /// A set's name, or a file's absolute path with `#SHEET` if a sheet was chosen, or `imported:NAME`.
    pub source: String,
    /// When the questions were last read, if that is known.
    pub opened: Option<SystemTime>,
}

/// Saves a question, or mends its row, and returns its id.
pub(super) fn save_question(db: &Db, question: &Question) -> rusqlite::Result<Digest> {
    let id = identity::question(question);
    let sql =
        "INSERT INTO questions VALUES (?1, ?2) ON CONFLICT DO UPDATE SET question = ?2 WHERE question != ?2";
    db.run(sql, params![id, Json(question)])?;
    Ok(id)
}

/// The questions of a set that are not damaged, in their order.
pub(super) struct Members {
    pub questions: Vec<Arc<Question>>,
    /// The stored position of each question.
    pub positions: Vec<u32>,
}

pub(super) fn members(db: &Db, set: &str) -> rusqlite::Result<Members> {
    let sql =
        "SELECT s.position, q.question, q.rowid FROM set_questions s JOIN questions q ON q.id = s.question
               WHERE s.set_name = ? ORDER BY s.position";
    let rows: Vec<(u32, Arc<Question>)> =
        db.intact_rows("questions", sql, [set], |row| Ok((row.get(0)?, json(row, 1)?)))?;
    let (positions, questions) = rows.into_iter().unzip();
    Ok(Members { questions, positions })
}

/// What reports must know of a set, beside its questions.
#[derive(Default)]
pub(super) struct Properties {
    pub is_gpqa: bool,
    pub held_out: f64,
}

pub(super) fn properties(db: &Db, set: &str) -> rusqlite::Result<Option<Properties>> {
    // Where a row's name is damaged, its questions still have the name.
    let sql = "SELECT is_gpqa, held_out, iif(name = ?1, name), rowid FROM sets WHERE name = ?1
               OR name NOT IN (SELECT set_name FROM set_questions) AND ?1 IN (SELECT set_name FROM set_questions)
               ORDER BY name != ?1";
    db.row(sql, [set], |row| {
        db.unless_damaged("the name in ", "sets", row, row.get::<_, String>(2))?;
        Ok(Properties {
            // In doubt, the questions' text is kept out of exports.
            is_gpqa: db.unless_damaged("the GPQA mark in ", "sets", row, row.get(0))?.unwrap_or(true),
            held_out: db.unless_damaged("the held-out share in ", "sets", row, row.get(1))?.unwrap_or(0.0),
        })
    })
}

/// Returns the set's name in the store.
fn save(
    db: &Db,
    source: &str,
    name: &str,
    is_gpqa: bool,
    questions: &[Arc<Question>],
) -> rusqlite::Result<String> {
    let content = identity::set_content(questions);
    // A row whose source or name is damaged is mended, so that the set keeps its held-out share.
    db.run(
        "UPDATE OR IGNORE sets SET source = ? WHERE name = ? AND typeof(source) != 'text'",
        [source, name],
    )?;
    let sql = "SELECT name, content = ? AND is_gpqa IN (0, 1) AND name IN (SELECT set_name FROM set_questions), rowid
               FROM sets WHERE source = ?";
    let name =
        match db.intact_row("sets", sql, params![content, source], |row| Ok((row.get(0)?, row.get(1)?)))? {
            Some((name, is_unchanged)) if is_unchanged => return Ok(name),
            Some((name, _)) => name,
            None => free_name(db, source, name)?,
        };
    db.run("UPDATE sets SET name = ? WHERE source = ?", [&name, source])?;
    let sql = "INSERT INTO sets (name, source, is_gpqa, content) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (name) DO UPDATE SET is_gpqa = ?3, content = ?4";
    db.run(sql, params![name, source, is_gpqa, content])?;
    db.run("DELETE FROM set_questions WHERE set_name = ?", [&name])?;
    for (position, question) in (0_i64..).zip(questions) {
        let values = params![name, position, save_question(db, question)?, identity::stem(question)];
        db.run("INSERT INTO set_questions VALUES (?, ?, ?, ?)", values)?;
    }
    Ok(name)
}

/// Returns `wanted`, numbered if it is taken, since files of one name in two folders are two sets.
fn free_name(db: &Db, source: &str, wanted: &str) -> rusqlite::Result<String> {
    let mut taken: Vec<String> =
        db.intact_rows("sets", "SELECT name, rowid FROM sets", [], |row| row.get(0))?;
    if source != OWN_SET {
        taken.push(OWN_SET.into());
    }
    let mut name = wanted.to_owned();
    let mut number = 2;
    while taken.contains(&name) {
        name = format!("{wanted}-{number}");
        number += 1;
    }
    Ok(name)
}

impl Store {
    /// Records what the set from `source` holds now, and returns its name in the store.
    pub fn save_set(
        &self,
        source: &str,
        name: &str,
        is_gpqa: bool,
        questions: &[Arc<Question>],
    ) -> Result<String> {
        self.write(|db| {
            let name = save(db, source, name, is_gpqa, questions)?;
            db.run("UPDATE sets SET opened = ? WHERE name = ?", params![now(), name])?;
            Ok(name)
        })
    }

    /// Every set, the newest first.
    pub fn sets(&self) -> Result<Vec<StoredSet>> {
        let sql = "SELECT name, source, opened, rowid FROM sets ORDER BY rowid DESC";
        self.read(|db| {
            db.intact_rows("sets", sql, [], |row| {
                let micros: Option<i64> =
                    db.unless_damaged("the date in ", "sets", row, row.get(2))?.flatten();
                Ok(StoredSet {
                    name: row.get(0)?,
                    source: db.unless_damaged("the source in ", "sets", row, row.get(1))?.unwrap_or_default(),
                    opened: micros.map(|micros| UNIX_EPOCH + Duration::from_micros(micros.unsigned_abs())),
                })
            })
        })
    }

    /// The [stem](identity::stem) of each of a set's questions.
    pub fn stems(&self, set: &str) -> Result<Vec<Digest>> {
        let sql = "SELECT stem FROM set_questions WHERE set_name = ? AND stem IS NOT NULL";
        self.read(|db| db.rows(sql, [set], |row| row.get(0)))
    }

    /// Gives a set a new source, unless another set has that source.
    pub fn move_set(&self, set: &str, source: &str) -> Result<()> {
        self.execute("UPDATE OR IGNORE sets SET source = ? WHERE name = ?", [source, set])
    }

    /// The share of a set that is held out.
    pub fn held_out(&self, set: &str) -> Result<f64> {
        Ok(self.read(|db| properties(db, set))?.unwrap_or_default().held_out)
    }

    pub fn hold_out(&self, set: &str, share: f64) -> Result<()> {
        self.execute("UPDATE sets SET held_out = ? WHERE name = ?", params![share, set])
    }

    /// A set's questions, as they were when it was last opened.
    pub fn questions(&self, set: &str) -> Result<Vec<Arc<Question>>> {
        Ok(self.read(|db| members(db, set))?.questions)
    }

    pub fn is_gpqa(&self, set: &str) -> Result<bool> {
        Ok(self.read(|db| properties(db, set))?.unwrap_or_default().is_gpqa)
    }

    pub fn own_questions(&self) -> Result<Vec<Arc<Question>>> {
        self.questions(OWN_SET)
    }

    /// Adds a question to the user's own, in place of any with its id, and returns its position.
    pub fn add_own_question(&self, question: Question) -> Result<usize> {
        self.write(|db| {
            let mut own = members(db, OWN_SET)?.questions;
            let position = own.iter().position(|kept| kept.id == question.id).unwrap_or(own.len());
            match own.get_mut(position) {
                Some(kept) => *kept = question.into(),
                None => own.push(question.into()),
            }
            save(db, OWN_SET, OWN_SET, false, &own)?;
            Ok(position)
        })
    }
}
