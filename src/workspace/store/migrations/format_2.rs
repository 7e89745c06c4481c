//! Takes a store from format 1 to 2.
//!
//! Format 1 hashed a question's gold answer and subject into its trials' ids, kept corrections by trial, and
//! left a server's `body` out of the variant. Call keys do not change.

use std::collections::HashSet;

use regex::Regex;
use rusqlite::{Result, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::old_call::{CallRow, is_set_by_each_call, key_with_body};
use super::old_trial::{OldTrial, stem};
use super::old_variant::{ByServer, OldVariant, VariantRow};
use super::{Db, Digest, Fields, Settings};
use crate::workspace::store::columns::{Json, json};

/// A request with more fields than this, beside the call's own, is not searched for a `body`.
const MOST_FIELDS: usize = 14;

/// A trial, with what format 2 must know of it.
struct ExaminedTrial {
    trial: OldTrial,
    reply: Option<Digest>,
    /// The `body` of each server that the trial has a stored call of, even if empty.
    bodies: ByServer,
}

/// Returns the number of damaged rows, which are left as they were.
pub fn upgrade(db: &Db, settings: Settings<'_>) -> Result<usize> {
    db.execute_batch(include_str!("format-2.sql"))?;
    let rows = VariantRow::all(db)?;
    let stored: u32 = db.query_row("SELECT count(*) FROM variants", [], |row| row.get(0))?;
    let mut damaged = stored as usize - rows.len() + add_stems(db)?;
    let mut finder = BodyFinder { settings, found: Vec::new(), searched: HashSet::new() };
    let placeholder = Regex::new(r"\{\{[ \t]*techniques[ \t]*\}\}").expect("a valid pattern");
    for mut row in rows {
        // Format 1 recorded the default techniques even where no prompt asked for them.
        if !row.variant.prompts.values().filter_map(Value::as_str).any(|text| placeholder.is_match(text)) {
            row.variant.techniques = None;
        }
        let sql = "SELECT id FROM trials WHERE variant = ? AND stem IS NULL ORDER BY updated";
        let mut trials = Vec::new();
        for id in db.rows(sql, [row.id], |row| row.get(0))? {
            match finder.examine(db, id, &row.variant)? {
                Some(trial) => trials.push(trial),
                None => damaged += 1,
            }
        }
        split_by_body(db, &row, &trials)?;
    }
    Ok(damaged)
}

/// Fills `set_questions.stem`, and returns the number of rows whose question is damaged.
fn add_stems(db: &Db) -> Result<usize> {
    let sql = "SELECT id, question FROM questions WHERE id IN (SELECT question FROM set_questions)";
    let stems =
        db.rows(sql, [], |row| Ok((row.get::<_, Digest>(0)?, json(row, 1).ok().as_ref().map(stem))))?;
    db.execute_batch("CREATE INDEX by_question ON set_questions (question)")?;
    let mut damaged = 0;
    for (question, stem) in stems {
        let changed =
            db.run("UPDATE set_questions SET stem = ? WHERE question = ?", params![stem, question])?;
        if stem.is_none() {
            damaged += changed;
        }
    }
    db.execute_batch("DROP INDEX by_question")?;
    Ok(damaged)
}

/// Recovers the `body` that a call was sent with. The call's key is a hash of that too, so a guess can be proved.
struct BodyFinder<'a> {
    settings: Settings<'a>,
    found: Vec<Fields>,
    /// The requests whose fields have been searched, so that a fruitless search is not repeated.
    searched: HashSet<Vec<Leaf>>,
}

/// A value in a request that is no table, with the names that lead to it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Leaf {
    path: Vec<String>,
    value: Value,
}

impl BodyFinder<'_> {
    /// `None` if the trial is damaged.
    fn examine(&mut self, db: &Db, id: Digest, variant: &OldVariant) -> Result<Option<ExaminedTrial>> {
        let Some(trial) = OldTrial::load(db, id, variant)? else { return Ok(None) };
        let Some(stages) = trial.stages(db)? else { return Ok(None) };
        let mut bodies = ByServer::new();
        for stage in &stages.all {
            let Some(call) = &stage.call else { continue };
            if !bodies.contains_key(call.model.server()) {
                let key_without_body = trial.call(variant, &stage.id, call).key();
                bodies.insert(call.model.server().into(), self.body_of(call, key_without_body));
            }
        }
        Ok(Some(ExaminedTrial { reply: trial.reply_id(&stages), trial, bodies }))
    }

    /// Empty where the call had none, and where it cannot be found.
    fn body_of(&mut self, call: &CallRow, key_without_body: Digest) -> Fields {
        let fits = |body: &Fields| key_with_body(key_without_body, body) == call.key;
        let none = Fields::new();
        let todays = self.settings.server_of(&call.model).map(|server| server.body);
        if let Some(body) = [&none].into_iter().chain(todays).chain(&self.found).find(|body| fits(body)) {
            return body.clone();
        }
        // The body is some of the fields that were sent, beside those of the server's preset.
        let mut leaves = Vec::new();
        if let Value::Object(sent) = &call.reply.sent {
            add_leaves(sent, &[], &mut leaves);
        }
        if leaves.len() > MOST_FIELDS || !self.searched.insert(leaves.clone()) {
            return none;
        }
        let Some(body) = (1..1 << leaves.len()).map(|bits| body_from(&leaves, bits)).find(fits) else {
            return none;
        };
        self.found.push(body.clone());
        body
    }
}

/// Adds the leaves of the table at `path` that a `body` could have given.
fn add_leaves(table: &Fields, path: &[String], leaves: &mut Vec<Leaf>) {
    for (name, value) in table {
        if (path.is_empty() || path == ["options"]) && is_set_by_each_call(name) {
            continue;
        }
        let path = [path, std::slice::from_ref(name)].concat();
        match value {
            Value::Object(inner) if !inner.is_empty() => add_leaves(inner, &path, leaves),
            _ => leaves.push(Leaf { path, value: value.clone() }),
        }
    }
}

/// The table of the leaves whose bit is set, in the order of their names, as the settings' reader gives them.
fn body_from(leaves: &[Leaf], bits: usize) -> Fields {
    let mut body = Value::Object(Fields::new());
    for (index, leaf) in leaves.iter().enumerate() {
        if bits & (1 << index) != 0 {
            let place = leaf.path.iter().fold(&mut body, |table, name| &mut table[name]);
            *place = leaf.value.clone();
        }
    }
    body.sort_all_objects();
    body.as_object().cloned().unwrap_or_default()
}

/// Gives each trial a variant with its `body`. The trials without one keep the row and its name, or else the oldest.
fn split_by_body(db: &Db, row: &VariantRow, trials: &[ExaminedTrial]) -> Result<()> {
    // A trial that failed before it reached a server has the `body` of the trial before it, or else the first.
    let mut in_force: ByServer = trials.iter().rev().flat_map(|trial| trial.bodies.clone()).collect();
    let mut bodies = Vec::new();
    for trial in trials {
        in_force.extend(trial.bodies.clone());
        let mut body = in_force.clone();
        body.retain(|_, fields| !fields.is_empty());
        bodies.push(body);
    }

    let mut heir = row.variant.clone();
    if !bodies.iter().any(ByServer::is_empty) {
        heir.body = bodies.first().cloned().unwrap_or_default();
    }
    let heir_id = heir.id();
    let sql =
        "UPDATE OR IGNORE variants SET id = ?1, variant = ?2, former_id = ?3 WHERE id = ?3 AND ?1 != ?3";
    db.run(sql, params![heir_id, Json(&heir), row.id])?;

    for (trial, body) in trials.iter().zip(bodies) {
        if body == heir.body {
            rename_trial(db, trial, &heir, heir_id)?;
        } else {
            let mut variant = row.variant.clone();
            variant.body = body;
            variant.insert(db, &variant.reworded_name(&row.name, &row.variant), heir_id)?;
            rename_trial(db, trial, &variant, variant.id())?;
        }
    }
    Ok(())
}

/// Two old trials become one where only the gold answer or the subject differed. The later stays, with both notes.
fn rename_trial(db: &Db, examined: &ExaminedTrial, variant: &OldVariant, variant_id: Digest) -> Result<()> {
    let ExaminedTrial { trial: old, reply, .. } = examined;
    let id = old.id_under(variant_id);
    db.run("DELETE FROM trials WHERE id = ? AND (NOT ? OR outcome = 'error')", params![id, old.is_error])?;
    let sql = "UPDATE OR IGNORE trials SET id = ?, variant = ?, stem = ?, reply = ? WHERE id = ?";
    db.run(sql, params![id, variant_id, stem(&old.question), reply, old.id])?;
    db.run("DELETE FROM trials WHERE id = ?", [old.id])?;

    if let Some(note) = load_note(db, old.id)? {
        let sql = "REPLACE INTO corrections SELECT ?1, ?2, note -> 'correction' FROM notes
                   WHERE trial = ?3 AND ?1 IS NOT NULL AND note -> 'correction' IS NOT NULL";
        db.run(sql, params![reply, id, old.id])?;
        let merged = load_note(db, id)?.unwrap_or_default().merged(note);
        db.run("DELETE FROM notes WHERE trial = ?", [old.id])?;
        db.run("REPLACE INTO notes VALUES (?, ?)", params![id, Json(merged)])?;
    }
    old.move_drafts(db, variant, id)
}

/// A note without its correction.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct OldNote {
    starred: bool,
    text: String,
    tags: Vec<String>,
}

fn load_note(db: &Db, trial: Digest) -> Result<Option<OldNote>> {
    db.intact_row("notes", "SELECT note, rowid FROM notes WHERE trial = ?", [trial], |row| json(row, 0))
}

impl OldNote {
    fn merged(mut self, mut later: Self) -> Self {
        later.tags.retain(|tag| !self.tags.contains(tag));
        self.tags.extend(later.tags);
        self.starred |= later.starred;
        if self.text != later.text {
            self.text = format!("{} {}", self.text, later.text).trim().into();
        }
        self
    }
}
