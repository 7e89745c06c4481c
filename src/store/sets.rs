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
    /// A set's name, or a file's absolute path with `#SHEET` if a sheet was chosen.
    pub source: String,
    /// When its questions were last read, if that is known.
    pub opened: Option<SystemTime>,
}

pub(super) fn save_question(connection: &Db, question: &Question) -> rusqlite::Result<Digest> {
    let id = identity::question(question);
    let sql =
        "INSERT INTO questions VALUES (?1, ?2) ON CONFLICT DO UPDATE SET question = ?2 WHERE question != ?2";
    connection.run(sql, params![id, Json(question)])?;
    Ok(id)
}

/// With their positions.
pub(super) fn members(connection: &Db, set: &str) -> rusqlite::Result<Vec<(u32, Arc<Question>)>> {
    let sql =
        "SELECT s.position, q.question, q.rowid FROM set_questions s JOIN questions q ON q.id = s.question
               WHERE s.set_name = ? ORDER BY s.position";
    connection.all_of("questions", sql, [set], |row| Ok((row.get(0)?, json(row, 1)?)))
}

fn save(
    connection: &Db,
    source: &str,
    name: &str,
    is_gpqa: bool,
    questions: &[Arc<Question>],
) -> rusqlite::Result<String> {
    let content = identity::set_content(questions);
    let sql = "SELECT name, content FROM sets WHERE source = ?";
    let name = match connection.one(sql, [source], |row| Ok((row.get(0)?, row.get::<_, Digest>(1)?)))? {
        Some((name, stored)) if stored == content => return Ok(name),
        Some((name, _)) => name,
        None => free_name(connection, source, name)?,
    };
    connection.run(
        "INSERT INTO sets (name, source, is_gpqa, content) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (name) DO UPDATE SET is_gpqa = ?3, content = ?4",
        params![name, source, is_gpqa, content],
    )?;
    connection.run("DELETE FROM set_questions WHERE set_name = ?", [&name])?;
    for (position, question) in (0_i64..).zip(questions) {
        let id = save_question(connection, question)?;
        connection.run(
            "INSERT INTO set_questions VALUES (?, ?, ?, ?)",
            params![name, position, id, identity::stem(question)],
        )?;
    }
    Ok(name)
}

/// Files of one name in two folders are two sets.
fn free_name(connection: &Db, source: &str, wanted: &str) -> rusqlite::Result<String> {
    let mut taken: Vec<String> = connection.all("SELECT name FROM sets", [], |row| row.get(0))?;
    taken.extend((source != OWN_SET).then(|| OWN_SET.into()));
    let numbered = (2..taken.len() + 2).map(|number| format!("{wanted}-{number}"));
    Ok([wanted.to_owned()].into_iter().chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default())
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
        self.write(|connection| {
            let name = save(connection, source, name, is_gpqa, questions)?;
            connection.run("UPDATE sets SET opened = ? WHERE name = ?", params![now(), name])?;
            Ok(name)
        })
    }

    /// The newest first.
    pub fn sets(&self) -> Result<Vec<StoredSet>> {
        let set = |row: &rusqlite::Row<'_>| {
            Ok(StoredSet {
                name: row.get(0)?,
                source: row.get(1)?,
                opened: row
                    .get::<_, Option<i64>>(2)?
                    .map(|micros| UNIX_EPOCH + Duration::from_micros(micros.unsigned_abs())),
            })
        };
        self.read(|connection| {
            connection.all("SELECT name, source, opened FROM sets ORDER BY rowid DESC", [], set)
        })
    }

    /// The [stem](identity::stem) of each of a set's questions.
    pub fn stems(&self, set: &str) -> Result<Vec<Digest>> {
        let sql = "SELECT stem FROM set_questions WHERE set_name = ? AND stem IS NOT NULL";
        self.read(|connection| connection.all(sql, [set], |row| row.get(0)))
    }

    pub fn move_set(&self, set: &str, source: &str) -> Result<()> {
        let sql = "UPDATE OR IGNORE sets SET source = ? WHERE name = ?";
        self.write(|connection| connection.run(sql, [source, set]).map(drop))
    }

    /// The share of a set that is held out.
    pub fn held_out(&self, set: &str) -> Result<f64> {
        let sql = "SELECT held_out FROM sets WHERE name = ?";
        self.read(|connection| Ok(connection.one(sql, [set], |row| row.get(0))?.unwrap_or(0.0)))
    }

    pub fn hold_out(&self, set: &str, share: f64) -> Result<()> {
        let sql = "UPDATE sets SET held_out = ? WHERE name = ?";
        self.write(|connection| connection.run(sql, params![share, set]).map(drop))
    }

    pub fn own_questions(&self) -> Result<Vec<Arc<Question>>> {
        self.read(|connection| {
            Ok(members(connection, OWN_SET)?.into_iter().map(|(_, question)| question).collect())
        })
    }

    /// Returns the question's position among the user's own.
    pub fn add_own_question(&self, question: Question) -> Result<usize> {
        self.write(|connection| {
            let mut own: Vec<_> =
                members(connection, OWN_SET)?.into_iter().map(|(_, question)| question).collect();
            let position = own.iter().position(|kept| kept.id == question.id).unwrap_or(own.len());
            own.splice(position..own.len().min(position + 1), [Arc::new(question)]);
            save(connection, OWN_SET, OWN_SET, false, &own)?;
            Ok(position)
        })
    }
}
