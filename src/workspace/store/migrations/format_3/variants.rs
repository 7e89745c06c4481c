//! Gives new ids to a variant with a secret or a `thinking` table, and to its trials and their calls.

use std::collections::HashMap;

use rusqlite::{Result, params};
use serde_json::{Value, json};

use super::{Renames, upgraded_call};
use crate::workspace::store::columns::Json;
use crate::workspace::store::migrations::old_trial::OldTrial;
use crate::workspace::store::migrations::old_variant::{ByServer, OldVariant, VariantRow, free_name};
use crate::workspace::store::migrations::today::{self, secrets};
use crate::workspace::store::migrations::{Db, Digest, Fields, Model, Settings, digest};

/// What a bundle of format 2 has in place of a secret.
const LEFT_OUT: &str = "\"left-out\"";

/// The trials of one old variant that were sent the same thinking fields.
struct Group {
    thinking_fields: ByServer,
    trials: Vec<OldTrial>,
}

/// The upgrade of one row of `variants`.
struct VariantUpgrade<'a> {
    db: &'a Db,
    settings: Settings<'a>,
    old: &'a VariantRow,
    /// The old variant without its secrets.
    public: OldVariant,
    renames: &'a mut Renames,
}

/// Changes the rows of `variants` and `trials` at once, and leaves all else that has their ids to `renames`.
pub fn rename(db: &Db, settings: Settings<'_>, old: &VariantRow, renames: &mut Renames) -> Result<()> {
    let public = without_secrets(&old.variant);
    let may_have_thinking_table = public.thinking.is_some() && public.origin.is_none();
    if public == old.variant && !may_have_thinking_table {
        return Ok(());
    }
    VariantUpgrade { db, settings, old, public, renames }.split_by_thinking_fields()
}

fn without_secrets(old: &OldVariant) -> OldVariant {
    let mut variant = old.clone();
    variant.narrator = old.narrator.as_ref().map(Model::without_secrets);
    variant.solver = old.solver.without_secrets();
    variant.body.clear();
    for model in old.models() {
        variant.body.insert(model.without_secrets().server().into(), secrets::without(&old.body_of(model)));
    }
    variant.body.retain(|_, body| !body.is_empty());
    let cut_by = variant.rest.get_mut("cut_by").and_then(Value::as_object_mut);
    for judge in variant.cut_judge.iter_mut().chain(cut_by) {
        remove_judges_secrets(judge);
    }
    variant
}

fn remove_judges_secrets(judge: &mut Fields) {
    for (field, value) in judge {
        match (field.as_str(), value) {
            ("name" | "model", Value::String(model)) => *model = secrets::without_in_urls(model),
            ("body", Value::Object(body)) => *body = secrets::without(body),
            _ => {}
        }
    }
}

impl VariantUpgrade<'_> {
    fn split_by_thinking_fields(&mut self) -> Result<()> {
        let public_name = self.public.reworded_name(&self.old.name, &self.old.variant);
        let mut groups = self.groups()?;
        // The last group inherits the row and its name: the one with no table, or else the latest.
        groups.sort_by_key(|group| group.thinking_fields.is_empty());
        let last = groups.len() - 1;
        for (position, group) in groups.into_iter().enumerate() {
            let mut variant = self.public.clone();
            variant.thinking_fields = group.thinking_fields;
            if variant == self.old.variant {
                continue;
            }
            if self.repeats_a_result(variant.id(), &group.trials)? {
                // The same trials were paid for under two secrets. Both are kept, but only one can go on.
                variant.origin = Some(digest(&format!("{} {}", String::from(variant.id()), self.old.name)));
            }
            if position == last {
                self.inherit_row(&variant, &public_name)?;
                self.rename_raced(&variant)?;
            } else {
                self.add_row(&variant, &variant.reworded_name(&public_name, &self.public))?;
            }
            let id = variant.id();
            for trial in group.trials {
                self.rename_trial(trial, id)?;
            }
        }
        Ok(())
    }

    /// Returns at least one group, the one with the latest trial last.
    fn groups(&self) -> Result<Vec<Group>> {
        let mut groups: Vec<Group> = Vec::new();
        let mut fields_by_trial: HashMap<Digest, ByServer> = HashMap::new();
        let mut without_calls = Vec::new();
        let sql = "SELECT id FROM trials WHERE variant = ? ORDER BY intervention IS NOT NULL, updated";
        for id in self.db.rows(sql, [self.old.id], |row| row.get(0))? {
            let Some(trial) = OldTrial::load(self.db, id, &self.old.variant)? else { continue };
            // An intervention is listed under its parent, so it goes where that does.
            let fields = match fields_by_trial.get(&trial.parent_id(self.old.id)) {
                Some(parents) => Some(parents.clone()),
                None => self.thinking_fields(&trial)?,
            };
            let Some(thinking_fields) = fields else {
                without_calls.push(trial);
                continue;
            };
            fields_by_trial.insert(id, thinking_fields.clone());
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
                groups.push(Group { thinking_fields: self.todays_thinking_fields(), trials: without_calls })
            }
        }
        Ok(groups)
    }

    fn todays_thinking_fields(&self) -> ByServer {
        let mut by_server = ByServer::new();
        let (Some(level), None) = (&self.public.thinking, self.public.origin) else { return by_server };
        for model in self.public.models() {
            if let Some(fields) = self.settings.thinking_fields(model, level) {
                by_server.insert(model.server().into(), fields);
            }
        }
        by_server
    }

    /// The thinking fields of the trial's last call to each server, or else today's. `None` if it has no call.
    fn thinking_fields(&self, trial: &OldTrial) -> Result<Option<ByServer>> {
        if self.public.origin.is_some() {
            return Ok(Some(ByServer::new()));
        }
        let Some(stages) = trial.stages(self.db)? else { return Ok(None) };
        if stages.all.iter().all(|stage| stage.call.is_none()) {
            return Ok(None);
        }
        let mut by_server = self.todays_thinking_fields();
        for stage in &stages.all {
            let Some(row) = &stage.call else { continue };
            let call =
                upgraded_call(&trial.call(&self.old.variant, &stage.id, row), &row.reply, self.settings);
            match call.thinking_fields {
                Some(fields) => by_server.insert(call.model.server().into(), fields),
                None => by_server.remove(call.model.server()),
            };
        }
        by_server.retain(|server, _| self.public.models().any(|model| model.server() == server));
        Ok(Some(by_server))
    }

    fn has_result(&self, trial: Digest) -> Result<bool> {
        self.db.exists("SELECT 1 FROM trials WHERE id = ? AND outcome != 'error'", [trial])
    }

    /// Whether one of `trials` has a result, and `variant` has a result for the same trial already.
    fn repeats_a_result(&self, variant: Digest, trials: &[OldTrial]) -> Result<bool> {
        for trial in trials {
            if !trial.is_error && self.has_result(trial.id_under(variant))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn inherit_row(&mut self, variant: &OldVariant, name: &str) -> Result<()> {
        let (db, old_id, id) = (self.db, self.old.id, variant.id());
        self.renames.add(old_id, id);
        // Exports go on giving the former id, unless that is the hash of a secret.
        let sql = "UPDATE OR IGNORE variants SET id = ?1, name = ?2, variant = ?3,
                       former_id = iif(?4, ifnull(former_id, id), NULL) WHERE id = ?5";
        let had_no_secret = self.public == self.old.variant;
        db.run(
            sql,
            params![id, free_name(db, name, id, Some(old_id))?, Json(variant), had_no_secret, old_id],
        )?;
        // The old row is still there only if another has the new id. The two are then one.
        let sql = "UPDATE variants SET alias = (SELECT alias FROM variants WHERE id = ?) WHERE id = ? AND alias IS NULL";
        db.run(sql, [old_id, id])?;
        db.run("DELETE FROM variants WHERE id = ?", [old_id])?;
        Ok(())
    }

    fn add_row(&self, variant: &OldVariant, name: &str) -> Result<()> {
        variant.insert(self.db, name, self.old.id)?;
        let sql = "INSERT OR IGNORE INTO findings SELECT kind, subject, ?, updated, finding FROM findings
                   WHERE kind = 'donor' AND author = ?";
        self.db.run(sql, [String::from(variant.id()), String::from(self.old.id)])?;
        Ok(())
    }

    /// Renames the variant that the old one raced against as a candidate, if that was never stored. Its id is found
    /// by trying each known wording in place of the candidate's.
    fn rename_raced(&mut self, new: &OldVariant) -> Result<()> {
        let sql = "SELECT subject FROM findings WHERE kind = 'candidates' AND subject NOT IN (SELECT id FROM variants)";
        let mut unstored: Vec<Digest> = self.db.rows(sql, [], |row| row.get(0))?;
        unstored.retain(|&id| !self.renames.has(id));
        if unstored.is_empty() {
            return Ok(());
        }
        let sql = "SELECT text FROM versions WHERE typeof(text) = 'text'
                   UNION SELECT p.value FROM variants, json_each(iif(json_valid(variant), variant, '{}'), '$.prompts') p
                   WHERE p.type = 'text'";
        let stored_wordings: Vec<String> = self.db.rows(sql, [], |row| row.get(0))?;
        for prompt in new.prompts.keys() {
            for wording in stored_wordings.iter().map(String::as_str).chain(today::built_in_wording(prompt)) {
                let id_with_wording = |variant: &OldVariant| {
                    let mut raced = variant.clone();
                    raced.prompts.insert(prompt.clone(), wording.into());
                    raced.id()
                };
                let old_id = id_with_wording(&self.old.variant);
                if unstored.contains(&old_id) {
                    self.renames.add(old_id, id_with_wording(new));
                }
            }
        }
        Ok(())
    }

    fn rename_trial(&mut self, mut trial: OldTrial, variant: Digest) -> Result<()> {
        let (db, old_variant) = (self.db, &self.old.variant);
        let (old_id, id) = (trial.id, trial.id_under(variant));
        if trial.is_error && self.has_result(id)? {
            db.run("DELETE FROM trials WHERE id = ?", [old_id])?;
            return Ok(());
        }
        trial.move_drafts(db, old_variant, id)?;
        if let Some(mut stages) = trial.stages(db)? {
            let old_reply = trial.reply_id(&stages);
            let lost_its_secret = json!(old_variant.body).to_string().contains(LEFT_OUT);
            for stage in &mut stages.all {
                let Some(row) = &mut stage.call else { continue };
                let call = trial.call(old_variant, &stage.id, row);
                // The calls of a variant with an origin are kept where no run finds them.
                if old_variant.origin.is_none() && (call.key() == row.key || lost_its_secret) {
                    self.renames.add_call(
                        db,
                        row.key,
                        upgraded_call(&call, &row.reply, self.settings).key(),
                    )?;
                }
                row.key = self.renames.settle(row.key);
            }
            trial.id = id;
            if let (Some(old_reply), Some(reply)) = (old_reply, trial.reply_id(&stages)) {
                self.renames.add(old_reply, reply);
            }
        }
        self.renames.add(old_id, id);
        db.run("UPDATE OR REPLACE trials SET id = ?, variant = ? WHERE id = ?", [id, variant, old_id])?;
        Ok(())
    }
}
