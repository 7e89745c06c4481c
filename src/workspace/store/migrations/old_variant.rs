//! A variant as formats 1 to 3 store it, with its id and the words that its request fields add to its name.

use std::collections::BTreeMap;

use rusqlite::{Result, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Db, Digest, Fields, Model, digest};
use crate::workspace::store::columns::{Json, json};

/// Request fields, by the server that gets them.
pub type ByServer = BTreeMap<String, Fields>;

/// The JSON of the column `variant`. The id depends on the order of these fields.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OldVariant {
    method: String,
    pub prompts: Fields,
    pub techniques: Option<Vec<String>>,
    pub narrator: Option<Model>,
    pub solver: Model,
    pub temperature: f64,
    pub top_p: f64,
    pub max_tokens: Option<u32>,
    pub order: String,
    pub seed: u64,
    widths: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stages: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    definitions: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<String>,
    #[serde(default, skip_serializing_if = "ByServer::is_empty")]
    pub thinking_fields: ByServer,
    #[serde(default, skip_serializing_if = "ByServer::is_empty")]
    pub body: ByServer,
    #[serde(skip_serializing_if = "Option::is_none")]
    control: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_judge: Option<Fields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Digest>,
    /// The fields that are no part of the id, such as `method_file` and `cut_by`.
    #[serde(flatten)]
    pub rest: Fields,
}

/// A row of `variants`.
pub struct VariantRow {
    pub id: Digest,
    pub name: String,
    pub variant: OldVariant,
}

impl VariantRow {
    /// Every row that is not damaged, the oldest first.
    pub fn all(db: &Db) -> Result<Vec<Self>> {
        let sql = "SELECT id, name, variant, rowid FROM variants ORDER BY rowid";
        db.intact_rows("variants", sql, [], |row| {
            Ok(Self { id: row.get(0)?, name: row.get(1)?, variant: json(row, 2)? })
        })
    }
}

impl OldVariant {
    pub fn id(&self) -> Digest {
        digest(&Self { rest: Fields::new(), ..self.clone() })
    }

    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.narrator.iter().chain([&self.solver])
    }

    pub fn body_of(&self, model: &Model) -> Fields {
        self.body.get(model.server()).cloned().unwrap_or_default()
    }

    /// Stores this variant, unless it is stored, with the date and the hiding of the variant `split_from`.
    pub fn insert(&self, db: &Db, name: &str, split_from: Digest) -> Result<()> {
        let id = self.id();
        let sql = "INSERT OR IGNORE INTO variants (id, name, variant, created, hidden)
                   SELECT ?, ?, ?, created, hidden FROM variants WHERE id = ?";
        db.run(sql, params![id, free_name(db, name, id, None)?, Json(self), split_from])?;
        Ok(())
    }

    /// Returns `name`, the name of `old`, with this variant's request fields in place of those of `old`. The rest
    /// stays, since users may have the name in scripts.
    pub fn reworded_name(&self, name: &str, old: &Self) -> String {
        let (old_words, new_words) = (old.field_words(), self.field_words());
        let is_gone = |word: &String| old_words.contains(word) && !new_words.contains(word);
        let mut words: Vec<String> = name.split('/').map(String::from).collect();
        // A name ends with the edited prompts, such as `solve~1a2b3c`.
        let before_prompts = words.iter().rposition(|word| !word.contains('~')).map_or(0, |last| last + 1);
        let place = words.iter().position(is_gone).unwrap_or(before_prompts);
        words.retain(|word| !is_gone(word));
        words.splice(place..place, new_words.iter().filter(|word| !old_words.contains(word)).cloned());
        words.join("/")
    }

    /// The words of the name that a migration can change, such as `top_k=1`.
    fn field_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        if self.origin.is_some() {
            words.push("imported".into());
        }
        for fields in self.thinking_fields.values().chain(self.body.values()) {
            add_field_words(fields, &mut words);
        }
        words
    }
}

fn add_field_words(fields: &Fields, words: &mut Vec<String>) {
    let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
    for (name, value) in fields {
        let text = match value {
            Value::Object(inner) => {
                add_field_words(inner, words);
                continue;
            }
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let name: String = name.chars().filter(|&c| is_plain(c)).take(32).collect();
        let is_shown = text.len() <= 16 && text.chars().all(is_plain);
        let word =
            if is_shown { format!("{name}={text}") } else { format!("{name}~{}", short(digest(&text))) };
        if !words.contains(&word) {
            words.push(word);
        }
    }
}

fn short(digest: Digest) -> String {
    String::from(digest)[..6].into()
}

/// Returns `name`, with the start of `id` added if a variant other than `owner` has that name.
pub fn free_name(db: &Db, name: &str, id: Digest, owner: Option<Digest>) -> Result<String> {
    let is_taken =
        db.exists("SELECT 1 FROM variants WHERE name = ? AND id IS NOT ?", params![name, owner])?;
    Ok(if is_taken { format!("{name}/{}", short(id)) } else { name.into() })
}
