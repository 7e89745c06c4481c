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

/// What reports must know of a set.
pub(super) struct Head {
    pub is_gpqa: bool,
    pub held_out: f64,
}

pub(super) fn head(connection: &Db, set: &str) -> rusqlite::Result<Option<Head>> {
    // Where a row's name is damaged, its questions still have it.
    let sql = "SELECT is_gpqa, held_out, iif(name = ?1, name), rowid FROM sets WHERE name = ?1
               OR name NOT IN (SELECT set_name FROM set_questions) AND ?1 IN (SELECT set_name FROM set_questions)
               ORDER BY name != ?1";
    connection.one(sql, [set], |row| {
        connection.field::<String>("the name in ", "sets", row, 2)?;
        Ok(Head {
            // In doubt, its text is kept out of exports.
            is_gpqa: connection.field("the GPQA mark in ", "sets", row, 0)?.unwrap_or(true),
            held_out: connection.field("the held-out share in ", "sets", row, 1)?.unwrap_or(0.0),
        })
    })
}

fn save(
    connection: &Db,
    source: &str,
    name: &str,
    is_gpqa: bool,
    questions: &[Arc<Question>],
) -> rusqlite::Result<String> {
    let content = identity::set_content(questions);
    // A row whose source or name is damaged is mended, so that the set keeps its held-out share.
    connection.run(
        "UPDATE OR IGNORE sets SET source = ? WHERE name = ? AND typeof(source) != 'text'",
        [source, name],
    )?;
    let sql = "SELECT name, content = ? AND is_gpqa IN (0, 1) AND name IN (SELECT set_name FROM set_questions), rowid
               FROM sets WHERE source = ?";
    let found =
        connection.one_of("sets", sql, params![content, source], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let name = match found {
        Some((name, true)) => return Ok(name),
        Some((name, false)) => name,
        None => free_name(connection, source, name)?,
    };
    connection.run("UPDATE sets SET name = ? WHERE source = ?", [&name, source])?;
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
    let mut taken: Vec<String> =
        connection.all_of("sets", "SELECT name, rowid FROM sets", [], |row| row.get(0))?;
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
        self.read(|connection| {
            connection.all_of(
                "sets",
                "SELECT name, source, opened, rowid FROM sets ORDER BY rowid DESC",
                [],
                |row| {
                    let opened = connection.field::<Option<i64>>("the date in ", "sets", row, 2)?.flatten();
                    Ok(StoredSet {
                        name: row.get(0)?,
                        source: connection.field("the source in ", "sets", row, 1)?.unwrap_or_default(),
                        opened: opened
                            .map(|micros| UNIX_EPOCH + Duration::from_micros(micros.unsigned_abs())),
                    })
                },
            )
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
        self.read(|connection| Ok(head(connection, set)?.map_or(0.0, |head| head.held_out)))
    }

    pub fn hold_out(&self, set: &str, share: f64) -> Result<()> {
        let sql = "UPDATE sets SET held_out = ? WHERE name = ?";
        self.write(|connection| connection.run(sql, params![share, set]).map(drop))
    }

    /// As the set was last opened.
    pub fn questions(&self, set: &str) -> Result<Vec<Arc<Question>>> {
        self.read(|connection| {
            Ok(members(connection, set)?.into_iter().map(|(_, question)| question).collect())
        })
    }

    pub fn is_gpqa(&self, set: &str) -> Result<bool> {
        self.read(|connection| Ok(head(connection, set)?.is_some_and(|head| head.is_gpqa)))
    }

    pub fn own_questions(&self) -> Result<Vec<Arc<Question>>> {
        self.questions(OWN_SET)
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
