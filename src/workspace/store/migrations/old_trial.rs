//! A trial as formats 1 to 3 store it, and the ids that formats 2 and 3 give to it and to its reply.

use rusqlite::{Result, Row};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::old_call::{CallRow, OldCall};
use super::old_variant::OldVariant;
use super::{Db, Digest, Fields, digest, today};
use crate::workspace::store::columns::{json, nullable_json};

/// A trial without its stages.
pub struct OldTrial {
    pub id: Digest,
    pub is_error: bool,
    pub question: Value,
    /// The options in the order that the model saw.
    options: Vec<String>,
    /// The number of earlier rotations that show the same options.
    twins: usize,
    sample: u32,
    intervention: Option<Intervention>,
}

/// Each table is by `STAGE` or `STAGE#DRAW`.
#[derive(Serialize, Deserialize)]
struct Intervention {
    rolls: Fields,
    texts: Fields,
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    starts: Fields,
}

#[derive(Deserialize)]
pub struct StageId {
    prompt: String,
    draw: u32,
}

/// An entry of the column `stages`.
#[derive(Deserialize)]
pub struct OldStage {
    pub id: StageId,
    key: Option<Digest>,
    /// What a control made without a call.
    text: Option<String>,
    #[serde(skip)]
    pub call: Option<CallRow>,
}

pub struct Stages {
    /// The stage that the answer was read from.
    solution: Option<StageId>,
    pub all: Vec<OldStage>,
}

/// The digest by which a question's trials are found.
pub fn stem(question: &Value) -> Digest {
    digest(&(&question["id"], &question["text"]))
}

/// Sorts a table of an [`Intervention`] as a trial's id has it: by stage, then by draw.
fn sort_by_stage(table: &mut Fields) {
    let mut entries = Vec::from_iter(std::mem::take(table));
    entries.sort_by_cached_key(|(part, _)| match part.split_once('#') {
        Some((stage, draw)) => (stage.to_owned(), draw.parse::<u32>().ok()),
        None => (part.clone(), None),
    });
    table.extend(entries);
}

/// What a table of an [`Intervention`] has for this draw of a stage, or else for the whole stage.
fn entry<'a>(table: &'a Fields, stage: &StageId) -> Option<&'a Value> {
    table.get(&format!("{}#{}", stage.prompt, stage.draw)).or(table.get(&stage.prompt))
}

impl OldTrial {
    /// `None` if the trial or its question is damaged.
    pub fn load(db: &Db, id: Digest, variant: &OldVariant) -> Result<Option<Self>> {
        let sql = "SELECT q.question, t.rotation, t.intervention, t.sample, t.outcome = 'error', t.rowid
                   FROM trials t JOIN questions q ON q.id = t.question WHERE t.id = ?";
        let read = |row: &Row<'_>| {
            let (question, rotation): (Value, u32) = (json(row, 0)?, row.get(1)?);
            let shown = |rotation| today::options_as_shown(&question, &variant.order, variant.seed, rotation);
            let Some(options) = shown(rotation) else { return Ok(None) };
            let twins = (0..rotation).filter(|&earlier| shown(earlier).as_ref() == Some(&options)).count();
            let mut intervention: Option<Intervention> = nullable_json(row, 2)?;
            if let Some(Intervention { rolls, texts, starts }) = &mut intervention {
                [rolls, texts, starts].into_iter().for_each(sort_by_stage);
            }
            Ok(Some(Self {
                id,
                is_error: row.get(4)?,
                question,
                options,
                twins,
                sample: row.get(3)?,
                intervention,
            }))
        };
        Ok(db.intact_row("trials", sql, [id], read)?.flatten())
    }

    /// The stages with their stored calls. `None` if they are damaged.
    pub fn stages(&self, db: &Db) -> Result<Option<Stages>> {
        #[derive(Deserialize)]
        struct Verdict {
            solution: Option<StageId>,
        }
        let sql = "SELECT verdict, stages, rowid FROM trials WHERE id = ?";
        let read =
            |row: &Row<'_>| Ok(Stages { solution: json::<Verdict>(row, 0)?.solution, all: json(row, 1)? });
        let Some(mut stages) = db.intact_row("trials", sql, [self.id], read)? else { return Ok(None) };
        for stage in &mut stages.all {
            if let Some(key) = stage.key {
                stage.call = CallRow::load(db, key)?;
            }
        }
        Ok(Some(stages))
    }

    /// The id that this trial has as a trial of `variant`.
    pub fn id_under(&self, variant: Digest) -> Digest {
        self.id_with(variant, self.intervention.as_ref())
    }

    /// The id of the trial that this one is an intervention on.
    pub fn parent_id(&self, variant: Digest) -> Digest {
        self.id_with(variant, None)
    }

    fn id_with(&self, variant: Digest, intervention: Option<&Intervention>) -> Digest {
        digest(&json!({
            "variant": variant,
            "question": self.question["id"],
            "text": self.question["text"],
            "options": self.options,
            "options_in_text": self.question["layout"] == "in-text",
            "kind": self.question["kind"],
            "sample": self.sample,
            "twins": self.twins,
            "intervention": intervention,
        }))
    }

    /// The digest of the replies that the answer was read from. A stage without a call counts under `self.id`.
    pub fn reply_id(&self, stages: &Stages) -> Option<Digest> {
        let solution = stages.solution.as_ref()?;
        let mut replies = Vec::new();
        for stage in &stages.all {
            if stage.id.prompt != solution.prompt && stage.id.prompt != "follow-up" {
                continue;
            }
            let given =
                self.intervention.as_ref().and_then(|change| entry(&change.texts, &stage.id)?.as_str());
            replies.push(match &stage.call {
                Some(call) => (call.key, call.whole_text()),
                None => (self.id, given.or(stage.text.as_deref()).unwrap_or("").to_owned()),
            });
        }
        Some(digest(&(solution.draw, replies)))
    }

    /// The call that `variant` makes for a stage of this trial, with the model and the messages of `row`.
    pub fn call(&self, variant: &OldVariant, stage: &StageId, row: &CallRow) -> OldCall {
        let default_cap = if row.model.server() == "builtin" { 256 } else { 8000 };
        let roll = self.intervention.as_ref().and_then(|change| entry(&change.rolls, stage)?.as_u64());
        OldCall {
            model: row.model.clone(),
            messages: row.messages.clone(),
            temperature: variant.temperature,
            top_p: variant.top_p,
            max_tokens: variant.max_tokens.unwrap_or(default_cap),
            thinking: variant.thinking.clone(),
            body: variant.body_of(&row.model),
            seed: variant.seed,
            sample: self.sample,
            draw: stage.draw,
            roll: roll.unwrap_or(0) as u32,
            ..OldCall::default()
        }
    }

    /// Moves the user's unsaved edits of this trial's replies to the trial `new_id`.
    pub fn move_drafts(&self, db: &Db, variant: &OldVariant, new_id: Digest) -> Result<()> {
        for stage in variant.prompts.keys() {
            let key = |trial: Digest| format!("draft {}", String::from(digest(&(trial, stage))));
            db.run("UPDATE OR REPLACE state SET key = ? WHERE key = ?", [key(new_id), key(self.id)])?;
        }
        Ok(())
    }
}
