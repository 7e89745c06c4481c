//! What calls have shown of each model. Refusals are kept in `adaptations.json`, so that each is met once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::lock;
use crate::model::{Thinking, secrets};

/// The name of token probabilities in the `omit` setting and among refused fields.
pub const PROBABILITIES: &str = "logprobs";

/// How requests to one model, at one level of thinking, must differ from the usual.
#[derive(Clone, Debug, Default)]
pub struct Quirks {
    /// The request fields that the model refuses, by OpenAI's names.
    pub refused: BTreeSet<String>,
    pub limits: TokenLimits,
    /// The mark that closes thinking, where the model's template opens thinking before every reply.
    pub closing_mark: Option<&'static str>,
    /// Replies with text come without usage, so missing usage says nothing about an empty reply.
    pub lacks_usage: bool,
}

/// The quirks that hold at every level of thinking.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct TokenLimits {
    /// The name under which the model takes the token cap.
    pub token_field: Option<String>,
    /// The highest token cap that the model takes.
    pub max_tokens: Option<u32>,
    /// The lowest cap under which the model gives its first token.
    pub min_tokens: Option<u32>,
    /// The most tokens whose probabilities the model gives.
    pub top_logprobs: Option<u32>,
}

/// One model's quirks at all levels of thinking.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct ModelQuirks {
    /// The fields refused at the default level. A model may take a field at one level and not at another.
    refused: BTreeSet<String>,
    refused_by_thinking: BTreeMap<Thinking, BTreeSet<String>>,
    #[serde(flatten)]
    limits: TokenLimits,
    #[serde(skip)]
    closing_marks: BTreeMap<Thinking, &'static str>,
    #[serde(skip)]
    lacks_usage: bool,
}

impl ModelQuirks {
    fn refused_at(&mut self, level: Thinking) -> &mut BTreeSet<String> {
        if level.is_default() {
            &mut self.refused
        } else {
            self.refused_by_thinking.entry(level).or_default()
        }
    }

    /// The quirks that outlive this process. The next process asks for probabilities again, since a refusal
    /// costs nothing, and sampling in their place costs five times as much.
    fn lasting(&self) -> Self {
        let mut quirks = Self { closing_marks: BTreeMap::new(), lacks_usage: false, ..self.clone() };
        quirks.refused.remove(PROBABILITIES);
        for refused in quirks.refused_by_thinking.values_mut() {
            refused.remove(PROBABILITIES);
        }
        quirks.refused_by_thinking.retain(|_, refused| !refused.is_empty());
        quirks
    }
}

/// Keyed by `MODEL@URL`.
type QuirksByModel = BTreeMap<String, ModelQuirks>;

pub struct QuirkCache {
    file: PathBuf,
    /// Read from the file on first use.
    models: Mutex<Option<QuirksByModel>>,
    /// The models that have answered a call for probabilities. Holding the lock is the turn to try another.
    pub(super) answered_for_probabilities: tokio::sync::Mutex<BTreeSet<String>>,
}

impl QuirkCache {
    pub fn new(file: PathBuf) -> Self {
        Self { file, models: Mutex::default(), answered_for_probabilities: Default::default() }
    }

    pub(super) fn recall(&self, model: &str, level: Thinking) -> Quirks {
        let mut models = lock(&self.models);
        let mut known = models.get_or_insert_with(|| self.read()).get(model).cloned().unwrap_or_default();
        Quirks {
            refused: known.refused_at(level).clone(),
            closing_mark: known.closing_marks.get(&level).copied(),
            lacks_usage: known.lacks_usage,
            limits: known.limits,
        }
    }

    /// Adds `learned` to what is known of `model`, and saves any lasting change.
    pub(super) fn remember(&self, model: &str, level: Thinking, learned: Quirks) {
        let mut models = lock(&self.models);
        let known = models.get_or_insert_default().entry(model.into()).or_default();
        let before = known.lasting();
        known.refused_at(level).extend(learned.refused);
        if let Some(mark) = learned.closing_mark {
            known.closing_marks.insert(level, mark);
        }
        known.lacks_usage |= learned.lacks_usage;
        known.limits = TokenLimits {
            token_field: learned.limits.token_field.or(before.limits.token_field.clone()),
            max_tokens: learned.limits.max_tokens.or(before.limits.max_tokens),
            min_tokens: learned.limits.min_tokens.or(before.limits.min_tokens),
            top_logprobs: learned.limits.top_logprobs.or(before.limits.top_logprobs),
        };
        let after = known.lasting();
        if after != before {
            // Another process may have learned something since this process read the file.
            let mut saved = self.read();
            saved.insert(model.into(), after);
            self.write(&saved);
        }
    }

    /// Rewrites the file if a URL in it holds a secret.
    pub fn remove_secrets(&self) {
        let saved = self.read();
        let public =
            saved.iter().map(|(model, quirks)| (secrets::without_in_urls(model), quirks.clone())).collect();
        if saved != public {
            self.write(&public);
        }
    }

    /// Reads the file. A missing or damaged file holds no quirks.
    fn read(&self) -> QuirksByModel {
        let bytes = std::fs::read(&self.file).unwrap_or_default();
        let models: QuirksByModel = serde_json::from_slice(&bytes).unwrap_or_default();
        models.into_iter().map(|(model, quirks)| (model, quirks.lasting())).collect()
    }

    /// Replaces the file if it can. A failure only means meeting the refusals again in the next run.
    fn write(&self, models: &QuirksByModel) {
        if let Ok(json) = serde_json::to_string_pretty(models) {
            let _ = crate::file::replace(&self.file, &json);
        }
    }
}
