//! Takes a store from format 1 to 2.
//!
//! Format 1 hashed a question's gold answer and subject into its trials' ids, kept corrections by trial, and
//! left a server's `body` out of the variant. Call keys do not change.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rusqlite::{Result, params};
use serde_json::{Map, Value};

use super::columns::{Json, json};
use super::{Db, notes, trials, variants};
use crate::method::StoredVariant;
use crate::model::{Bodies, ServerFields};
use crate::question::Question;
use crate::trial::{Digest, Job, Note, Stage, Trial, TrialId, Variant, identity};

type Body = Map<String, Value>;

/// More fields than this beside the usual ones are not searched for a `body`.
const MOST_FIELDS: usize = 14;

struct OldTrial {
    id: TrialId,
    job: Job,
    is_error: bool,
    reply: Option<Digest>,
    /// By server, for those that it has a stored call of.
    bodies: BTreeMap<String, Body>,
}

/// `bodies` are those of today's settings. Returns the number of damaged rows, which are left as they were.
pub fn upgrade(connection: &Db, bodies: &Bodies) -> Result<usize> {
    connection.execute_batch(include_str!("format-2.sql"))?;
    let mut damaged = add_stems(connection)?;
    let drafts: HashSet<String> = connection
        .all("SELECT key FROM state WHERE key LIKE 'draft %'", [], |row| row.get(0))?
        .into_iter()
        .collect();
    let mut finder = BodyFinder { settings: bodies, found: Vec::new(), searched: HashSet::new() };
    for id in connection.all("SELECT id FROM variants ORDER BY rowid", [], |row| row.get::<_, Digest>(0))? {
        let Some(mut variant) = variants::load(connection, id)? else {
            damaged += 1;
            continue;
        };
        // Format 1 recorded the default techniques even where no prompt asked for them.
        variant.techniques = variant.techniques.take().filter(|_| variant.mentions("techniques"));
        let variant = Arc::new(variant);
        let sql = "SELECT id FROM trials WHERE variant = ? AND stem IS NULL ORDER BY updated";
        let mut old_trials = Vec::new();
        for id in connection.all(sql, [id], |row| row.get(0).map(TrialId))? {
            match read(connection, id, &variant, &mut finder)? {
                Some(trial) => old_trials.push(trial),
                None => damaged += 1,
            }
        }
        add_bodies(&mut old_trials);
        rename_variant(connection, id, &variant, &old_trials)?;
        old_trials.iter().try_for_each(|trial| rename_trial(connection, trial, &drafts))?;
    }
    Ok(damaged)
}

fn add_stems(connection: &Db) -> Result<usize> {
    let sql = "SELECT s.set_name, s.position, q.question FROM set_questions s JOIN questions q ON q.id = s.question";
    let members = connection.all(sql, [], |row| {
        let stem = json::<Question>(row, 2).ok().map(|question| identity::stem(&question));
        Ok((row.get::<_, String>(0)?, row.get::<_, i64>(1)?, stem))
    })?;
    for (set, position, stem) in &members {
        let sql = "UPDATE set_questions SET stem = ? WHERE set_name = ? AND position = ?";
        connection.run(sql, params![stem, set, position])?;
    }
    Ok(members.iter().filter(|(.., stem)| stem.is_none()).count())
}

fn read(
    connection: &Db,
    id: TrialId,
    variant: &Arc<Variant>,
    finder: &mut BodyFinder<'_>,
) -> Result<Option<OldTrial>> {
    let Some(job) = trials::job(connection, id)? else { return Ok(None) };
    let job = Job { variant: variant.clone(), ..job };
    let Some(trial) = trials::load(connection, Trial { id, ..Trial::new(job.clone()) })? else {
        return Ok(None);
    };
    let mut bodies = BTreeMap::new();
    for stage in trial.stages.iter().filter(|stage| stage.key.is_some()) {
        bodies.entry(stage.model.server().to_owned()).or_insert_with(|| finder.body_of(&job, stage));
    }
    let is_error = trial.verdict.as_ref().is_some_and(|verdict| verdict.error.is_some());
    Ok(Some(OldTrial { id, job, is_error, reply: identity::reply(&trial), bodies }))
}

/// A call's key is a hash of its `body` too, so a guess at that can be proved.
struct BodyFinder<'a> {
    settings: &'a Bodies,
    found: Vec<Body>,
    searched: HashSet<String>,
}

impl BodyFinder<'_> {
    /// Empty where there was none, and where it cannot be found.
    fn body_of(&mut self, job: &Job, stage: &Stage) -> Body {
        let plain = job.call(stage.id, stage.messages.clone()).key();
        let fits = |body: &Body| stage.key == Some(plain.with_body(body));
        let todays = self.settings.as_written(&stage.model).map(|own| own.body.clone());
        let likely = [Body::new(), todays.unwrap_or_default()];
        if let Some(body) = likely.iter().chain(&self.found).find(|body| fits(body)) {
            return body.clone();
        }
        // It is some of the fields that were sent, beside those of the call and of the server's preset.
        let mut fields = Vec::new();
        leaves(&stage.completion.sent, &[], &mut fields);
        if fields.len() > MOST_FIELDS || !self.searched.insert(format!("{fields:?}")) {
            return Body::new();
        }
        let body = (1..1 << fields.len()).map(|bits| body_from(&fields, bits)).find(fits);
        self.found.extend(body.clone());
        body.unwrap_or_default()
    }
}

type Leaf<'a> = (Vec<&'a str>, &'a Value);

fn leaves<'a>(value: &'a Value, path: &[&'a str], found: &mut Vec<Leaf<'a>>) {
    match value.as_object().filter(|fields| !fields.is_empty()) {
        None => found.extend((!path.is_empty()).then(|| (path.to_vec(), value))),
        Some(fields) => {
            let is_own =
                |name: &str| !(matches!(path, [] | ["options"]) && crate::model::is_set_by_each_call(name));
            for (name, value) in fields.iter().filter(|(name, _)| is_own(name)) {
                leaves(value, &[path, &[name.as_str()]].concat(), found);
            }
        }
    }
}

/// The fields whose bit is set, in the order of their names, as the settings' reader gives them.
fn body_from(fields: &[Leaf<'_>], bits: usize) -> Body {
    let mut body = Value::Object(Body::new());
    for (_, (path, value)) in fields.iter().enumerate().filter(|(index, _)| bits & (1 << index) != 0) {
        *path.iter().fold(&mut body, |place, name| &mut place[name]) = (*value).clone();
    }
    body.sort_all_objects();
    body.as_object().cloned().unwrap_or_default()
}

/// A trial that failed before it reached a server has the `body` of the trial before it.
fn add_bodies(trials: &mut [OldTrial]) {
    let mut in_force: BTreeMap<String, Body> =
        trials.iter().rev().flat_map(|trial| trial.bodies.clone()).collect();
    let mut variant: Option<Arc<Variant>> = None;
    for trial in trials {
        in_force.append(&mut trial.bodies);
        let bodies = ServerFields::from_bodies(in_force.clone());
        let same = variant.filter(|variant| variant.bodies == bodies);
        trial.job.variant =
            same.unwrap_or_else(|| Arc::new(Variant { bodies, ..Variant::clone(&trial.job.variant) }));
        variant = Some(trial.job.variant.clone());
    }
}

/// Where trials with several bodies were mixed, those with none keep the name, or else the oldest.
fn rename_variant(connection: &Db, old_id: Digest, variant: &Variant, trials: &[OldTrial]) -> Result<()> {
    let variants = || trials.iter().map(|trial| &*trial.job.variant);
    let heir = variants().find(|one| one.bodies.is_empty()).or(variants().next()).unwrap_or(variant);
    let sql =
        "UPDATE OR IGNORE variants SET id = ?1, variant = ?2, former_id = ?3 WHERE id = ?3 AND ?1 != ?3";
    connection.run(sql, params![heir.id(), Json(StoredVariant::of(heir)), old_id]).map(drop)
}

/// Two old trials are one where only the gold answer or the subject differed. The later stays, with both notes.
fn rename_trial(connection: &Db, old: &OldTrial, drafts: &HashSet<String>) -> Result<()> {
    let (variant, _) = variants::save(connection, &old.job.variant)?;
    let id = identity::trial(&old.job, variant);
    connection.run(
        "DELETE FROM trials WHERE id = ? AND (NOT ? OR outcome = 'error')",
        params![id.0, old.is_error],
    )?;
    connection.run(
        "UPDATE OR IGNORE trials SET id = ?, variant = ?, stem = ?, reply = ? WHERE id = ?",
        params![id.0, variant, identity::stem(&old.job.question), old.reply, old.id.0],
    )?;
    connection.run("DELETE FROM trials WHERE id = ?", [old.id.0])?;

    if let Some(note) = notes::of_trial(connection, old.id)? {
        if let Some((reply, answer)) = old.reply.zip(note.correction.as_ref()) {
            connection
                .run("REPLACE INTO corrections VALUES (?, ?, ?)", params![reply, id.0, Json(answer)])?;
        }
        let earlier = notes::of_trial(connection, id)?.unwrap_or_default();
        connection.run("DELETE FROM notes WHERE trial = ?", [old.id.0])?;
        notes::save_for_trial(connection, id, &merged(earlier, note))?;
    }
    for stage in old.job.variant.method.stages.iter().filter(|_| !drafts.is_empty()) {
        let [from, to] = [old.id, id].map(|id| format!("draft {}", identity::draft(id, stage.name.into())));
        if drafts.contains(&from) {
            connection.run("UPDATE OR REPLACE state SET key = ? WHERE key = ?", [to, from])?;
        }
    }
    Ok(())
}

fn merged(mut earlier: Note, later: Note) -> Note {
    let new_tags: Vec<String> = later.tags.into_iter().filter(|tag| !earlier.tags.contains(tag)).collect();
    earlier.tags.extend(new_tags);
    earlier.starred |= later.starred;
    if earlier.text != later.text {
        earlier.text = format!("{} {}", earlier.text, later.text).trim().into();
    }
    earlier
}
