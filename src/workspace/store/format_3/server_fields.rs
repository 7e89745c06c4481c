//! Takes secrets out of the variants, and puts in the fields of the user's `thinking` tables.
//!
//! Both are hashed, so the variants, their trials and their calls get new ids. This works on the tables of
//! format 2.

use std::collections::HashMap;
use std::sync::Arc;

use rusqlite::{Result, params};

use super::renames::Renames;
use super::{other_calls, scrubbing};
use crate::method::StoredVariant;
use crate::model::{Bodies, ModelSpec, ServerFields, secrets};
use crate::trial::{Call, Digest, Job, Trial, TrialId, Variant, identity};
use crate::workspace::store::columns::Json;
use crate::workspace::store::former_keys::thinking_fields_sent;
use crate::workspace::store::{Db, trials, variants};

/// What a bundle of format 2 has in place of a secret.
const LEFT_OUT: &str = "\"left-out\"";

struct OldVariant {
    id: Digest,
    name: String,
    variant: Variant,
}

struct OldTrial {
    id: TrialId,
    job: Job,
    is_error: bool,
}

/// The trials of one old variant that were sent the same thinking fields.
struct Group {
    thinking_fields: ServerFields,
    trials: Vec<OldTrial>,
}

struct Upgrade<'a> {
    connection: &'a Db,
    bodies: &'a Bodies,
    renames: Renames,
}

/// `bodies` are those of today's settings.
pub fn upgrade(connection: &Db, bodies: &Bodies) -> Result<()> {
    let sql = "SELECT id, name, rowid FROM variants ORDER BY rowid DESC";
    let mut old_variants = Vec::new();
    for (id, name) in connection.all_of("variants", sql, [], |row| Ok((row.get(0)?, row.get(1)?)))? {
        old_variants.extend(variants::load(connection, id)?.map(|variant| OldVariant { id, name, variant }));
    }
    // Where two differ only by a secret, the one that today's settings give goes on.
    old_variants.sort_by_key(|old| !has_todays_secrets(&old.variant, bodies));
    let mut upgrade = Upgrade { connection, bodies, renames: Renames::default() };
    for old in &old_variants {
        let may_have_table = !old.variant.thinking.is_default() && old.variant.origin.is_none();
        if may_have_table || without_secrets(&old.variant) != old.variant {
            upgrade.rename(old)?;
        }
    }
    let variants: Vec<Variant> = old_variants.into_iter().map(|old| old.variant).collect();
    other_calls::rename(connection, bodies, &variants, &mut upgrade.renames)?;
    upgrade.renames.apply(connection)?;
    scrubbing::scrub(connection, bodies, &variants)
}

fn has_todays_secrets(variant: &Variant, bodies: &Bodies) -> bool {
    variant.models().all(|model| {
        bodies.as_written(model).is_some_and(|own| {
            let has_its_url = !matches!(model, ModelSpec::Url { url, .. } if *url != own.url);
            has_its_url && own.body == variant.bodies.of(model)
        })
    })
}

fn without_secrets(old: &Variant) -> Variant {
    let body = |model: &ModelSpec| {
        (model.without_secrets().server().to_owned(), secrets::without(&old.bodies.of(model)))
    };
    let mut variant = Variant {
        narrator: old.narrator.as_ref().map(ModelSpec::without_secrets),
        solver: old.solver.without_secrets(),
        bodies: ServerFields::from_bodies(old.models().map(body)),
        ..old.clone()
    };
    if let Some(judge) = &mut variant.judge {
        judge.model = judge.model.without_secrets();
        judge.body = secrets::without(&judge.body);
    }
    variant
}

/// The stored name, which users may have in scripts, with the words that `new` has in place of those of `old`.
fn reworded(name: &str, old: &Variant, new: &Variant) -> String {
    let (before, after) = (old.departures(), new.departures());
    let is_gone = |word: &String| before.contains(word) && !after.contains(word);
    let mut words: Vec<String> = name.split('/').map(String::from).filter(|word| !is_gone(word)).collect();
    let place = name.split('/').position(|word| is_gone(&word.to_owned())).unwrap_or(words.len());
    words.splice(place..place, after.iter().filter(|word| !before.contains(word)).cloned());
    words.join("/")
}

impl Upgrade<'_> {
    fn rename(&mut self, old: &OldVariant) -> Result<()> {
        let public = without_secrets(&old.variant);
        let public_name = reworded(&old.name, &old.variant, &public);
        let mut groups = self.groups(old)?;
        // The last group inherits the row and its name: the one with no table, or else the latest.
        groups.sort_by_key(|group| group.thinking_fields.is_empty());
        let last = groups.len() - 1;
        for (position, group) in groups.iter().enumerate() {
            let mut variant = Variant { thinking_fields: group.thinking_fields.clone(), ..public.clone() };
            if variant == old.variant {
                continue;
            }
            if self.has_results_for(&variant, &group.trials)? {
                // The same trials were paid for under two secrets. Both are kept, but only one can go on.
                variant.origin =
                    Some(identity::text(&format!("{} {}", String::from(variant.id()), old.name)));
            }
            if position == last {
                self.inherit_row(old, &variant, &public_name)?;
                self.rename_raced(&old.variant, &variant)?;
            } else {
                self.add_row(old, &variant, &reworded(&public_name, &public, &variant))?;
            }
            let variant = Arc::new(variant);
            for trial in &group.trials {
                self.rename_trial(trial, &variant)?;
            }
        }
        Ok(())
    }

    /// At least one, the latest last.
    fn groups(&self, old: &OldVariant) -> Result<Vec<Group>> {
        let sql = "SELECT id, outcome = 'error' FROM trials WHERE variant = ? ORDER BY intervention IS NOT NULL, updated";
        let rows = self.connection.all(sql, [old.id], |row| Ok((TrialId(row.get(0)?), row.get(1)?)))?;
        let mut groups: Vec<Group> = Vec::new();
        let mut fields_of: HashMap<TrialId, ServerFields> = HashMap::new();
        let mut without_calls = Vec::new();
        for (id, is_error) in rows {
            let Some(job) = trials::job(self.connection, id)? else { continue };
            // An intervention is listed under its parent, so it goes where that does.
            let fields = match fields_of.get(&identity::trial(&job.parent(), old.id)) {
                Some(parents) => Some(parents.clone()),
                None => self.thinking_fields(id, &job)?,
            };
            let trial = OldTrial { id, job, is_error };
            let Some(thinking_fields) = fields else {
                without_calls.push(trial);
                continue;
            };
            fields_of.insert(id, thinking_fields.clone());
            let mut group = match groups.iter().position(|group| group.thinking_fields == thinking_fields) {
                Some(position) => groups.remove(position),
                None => Group { thinking_fields, trials: Vec::new() },
            };
            group.trials.push(trial);
            groups.push(group);
        }
        match groups.last_mut() {
            Some(latest) => latest.trials.append(&mut without_calls),
            None => {
                let public = without_secrets(&old.variant);
                let runs = public.models().filter(|_| public.origin.is_none());
                let thinking_fields = self.bodies.thinking_for(runs, public.thinking);
                groups.push(Group { thinking_fields, trials: without_calls });
            }
        }
        Ok(groups)
    }

    fn load(&self, id: TrialId, job: &Job) -> Result<Option<Trial>> {
        trials::load(self.connection, Trial { id, ..Trial::new(job.clone()) })
    }

    /// What the trial's last call to each server was sent with, or else today's. `None` if it has no call.
    fn thinking_fields(&self, id: TrialId, job: &Job) -> Result<Option<ServerFields>> {
        if job.variant.origin.is_some() {
            return Ok(Some(ServerFields::default()));
        }
        let Some(trial) = self.load(id, job)? else { return Ok(None) };
        let called = || trial.stages.iter().rev().filter(|stage| stage.key.is_some());
        if called().next().is_none() {
            return Ok(None);
        }
        let fields = |model: &ModelSpec| {
            let sent = match called().find(|stage| stage.model.server() == model.server()) {
                Some(stage) => {
                    let call = other_calls::without_secrets(&job.call(stage.id, Vec::new()));
                    thinking_fields_sent(&call, &stage.completion, self.bodies)
                }
                None => self.bodies.thinking_of(model, job.variant.thinking),
            };
            Some((model.without_secrets().server().to_owned(), sent?))
        };
        Ok(Some(job.variant.models().filter_map(fields).collect()))
    }

    fn has_result(&self, id: TrialId) -> Result<bool> {
        let sql = "SELECT 1 FROM trials WHERE id = ? AND outcome != 'error'";
        Ok(self.connection.one(sql, [id.0], |_| Ok(()))?.is_some())
    }

    /// Whether `variant` has a result already for one of these trials that has one too.
    fn has_results_for(&self, variant: &Variant, trials: &[OldTrial]) -> Result<bool> {
        let id = variant.id();
        for trial in trials.iter().filter(|trial| !trial.is_error) {
            if self.has_result(identity::trial(&trial.job, id))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `name`, with the new id added if another variant than `except` has it.
    fn free_name(&self, name: &str, id: Digest, except: Option<Digest>) -> Result<String> {
        let sql = "SELECT 1 FROM variants WHERE name = ? AND id IS NOT ?";
        let is_taken = self.connection.one(sql, params![name, except], |_| Ok(()))?.is_some();
        Ok(if is_taken { format!("{name}/{}", id.short()) } else { name.into() })
    }

    fn inherit_row(&mut self, old: &OldVariant, variant: &Variant, name: &str) -> Result<()> {
        let id = variant.id();
        self.renames.add(old.id, id);
        // Exports go on giving the former id, unless that is the hash of a secret.
        let sql = "UPDATE OR IGNORE variants SET id = ?1, name = ?2, variant = ?3,
                       former_id = iif(?4, ifnull(former_id, id), NULL) WHERE id = ?5";
        let had_no_secret = without_secrets(&old.variant) == old.variant;
        let name = self.free_name(name, id, Some(old.id))?;
        self.connection
            .run(sql, params![id, name, Json(StoredVariant::of(variant)), had_no_secret, old.id])?;
        // The old row is still there only if another has the new id. The two are then one.
        let sql = "UPDATE variants SET alias = (SELECT alias FROM variants WHERE id = ?) WHERE id = ? AND alias IS NULL";
        self.connection.run(sql, [old.id, id])?;
        self.connection.run("DELETE FROM variants WHERE id = ?", [old.id]).map(drop)
    }

    /// Candidates are kept under the variant that they race against, which may never have been stored. It is then
    /// `old`, a candidate's variant, with a wording that the store knows in place of the candidate's.
    fn rename_raced(&mut self, old: &Variant, new: &Variant) -> Result<()> {
        let sql = "SELECT subject FROM findings
                   WHERE kind = 'candidates' AND subject NOT IN (SELECT id FROM variants)";
        let mut unstored: Vec<Digest> = self.connection.all(sql, [], |row| row.get(0))?;
        unstored.retain(|&id| !self.renames.has(id));
        if unstored.is_empty() {
            return Ok(());
        }
        let sql = "SELECT text FROM versions WHERE typeof(text) = 'text'
                   UNION SELECT p.value FROM variants, json_each(iif(json_valid(variant), variant, '{}'), '$.prompts') p
                   WHERE p.type = 'text'";
        let known: Vec<String> = self.connection.all(sql, [], |row| row.get(0))?;
        for (stage, _) in old.wordings() {
            for wording in known.iter().map(String::as_str).chain(stage.built_in) {
                let [old_id, new_id] = [old, new].map(|variant| {
                    let mut present = variant.clone();
                    present.prompts.insert(stage.name, wording.into());
                    present.id()
                });
                if unstored.contains(&old_id) {
                    self.renames.add(old_id, new_id);
                }
            }
        }
        Ok(())
    }

    fn add_row(&self, old: &OldVariant, variant: &Variant, name: &str) -> Result<()> {
        let id = variant.id();
        let sql = "INSERT OR IGNORE INTO variants (id, name, variant, created, hidden)
                   SELECT ?, ?, ?, created, hidden FROM variants WHERE id = ?";
        let name = self.free_name(name, id, None)?;
        self.connection.run(sql, params![id, name, Json(StoredVariant::of(variant)), old.id])?;
        let sql = "INSERT OR IGNORE INTO findings SELECT kind, subject, ?, updated, finding FROM findings
                   WHERE kind = 'donor' AND author = ?";
        self.connection.run(sql, [String::from(id), String::from(old.id)]).map(drop)
    }

    fn rename_trial(&mut self, old: &OldTrial, variant: &Arc<Variant>) -> Result<()> {
        let variant_id = variant.id();
        let id = identity::trial(&old.job, variant_id);
        if old.is_error && self.has_result(id)? {
            return self.connection.run("DELETE FROM trials WHERE id = ?", [old.id.0]).map(drop);
        }
        if let Some(mut trial) = self.load(old.id, &old.job)? {
            let old_reply = identity::reply(&trial);
            self.rename_calls(&mut trial)?;
            trial.id = id;
            if let Some((old_reply, reply)) = old_reply.zip(identity::reply(&trial)) {
                self.renames.add(old_reply, reply);
            }
        }
        self.renames.add(old.id.0, id.0);
        for stage in &variant.method.stages {
            let [from, to] =
                [old.id, id].map(|id| format!("draft {}", identity::draft(id, stage.name.into())));
            self.connection.run("UPDATE OR REPLACE state SET key = ? WHERE key = ?", [to, from])?;
        }
        let sql = "UPDATE OR REPLACE trials SET id = ?, variant = ? WHERE id = ?";
        self.connection.run(sql, [id.0, variant_id, old.id.0]).map(drop)
    }

    /// Gives the stages of `trial` the keys that their calls will have.
    fn rename_calls(&mut self, trial: &mut Trial) -> Result<()> {
        let variant = &trial.job.variant;
        let lost_its_secret = serde_json::json!(variant.bodies).to_string().contains(LEFT_OUT);
        for stage in &mut trial.stages {
            let Some(key) = stage.key else { continue };
            let old = trial.job.call(stage.id, stage.messages.clone());
            // The calls of a variant with an origin are kept where no run finds them.
            if variant.origin.is_none() && (old.key() == key || lost_its_secret) {
                let public = other_calls::without_secrets(&old);
                let thinking_fields = thinking_fields_sent(&public, &stage.completion, self.bodies);
                self.renames.add_call(self.connection, key, Call { thinking_fields, ..public }.key())?;
            }
            stage.key = Some(self.renames.settle_call(key));
        }
        Ok(())
    }
}
