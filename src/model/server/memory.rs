//! What calls have shown of each model. Refusals are kept in a file, so that each is met once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::lock;
use crate::model::{Thinking, secrets};

/// The name of token probabilities among refused fields.
pub const PROBABILITIES: &str = "logprobs";

/// How requests to one model, at one level of thinking, differ from the usual.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    /// Request fields, by OpenAI's names.
    pub refused: BTreeSet<String>,
    pub limits: Limits,
    /// The mark that closes thinking, where the model's template opens it before every reply.
    pub closing_mark: Option<&'static str>,
    /// Replies with text come without usage, so its absence says nothing of an empty one.
    pub lacks_usage: bool,
}

/// What holds for a model at every level of thinking.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Limits {
    pub token_field: Option<String>,
    /// The highest token cap that the model takes.
    pub max_tokens: Option<u32>,
    /// The lowest cap under which it gives its first token.
    pub min_tokens: Option<u32>,
    /// The most tokens whose probabilities it gives.
    pub top_logprobs: Option<u32>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Entry {
    /// At the default level of thinking. A model may take a field at one level and not at another.
    refused: BTreeSet<String>,
    refused_by_thinking: BTreeMap<Thinking, BTreeSet<String>>,
    #[serde(flatten)]
    limits: Limits,
    #[serde(skip)]
    closing_marks: BTreeMap<Thinking, &'static str>,
    #[serde(skip)]
    lacks_usage: bool,
}

impl Entry {
    fn refused_at(&mut self, level: Thinking) -> &mut BTreeSet<String> {
        if level.is_default() {
            &mut self.refused
        } else {
            self.refused_by_thinking.entry(level).or_default()
        }
    }

    /// The part that outlives this process. Probabilities are asked for again by the next, since a refusal
    /// costs nothing, and sampling in their place costs five times as much.
    fn lasting(&self) -> Self {
        let mut entry = Self { closing_marks: BTreeMap::new(), lacks_usage: false, ..self.clone() };
        entry.refused.remove(PROBABILITIES);
        for refused in entry.refused_by_thinking.values_mut() {
            refused.remove(PROBABILITIES);
        }
        entry.refused_by_thinking.retain(|_, refused| !refused.is_empty());
        entry
    }
}

/// By `MODEL@URL`.
type Entries = BTreeMap<String, Entry>;

pub struct Memory {
    file: PathBuf,
    /// Read on first use.
    entries: Mutex<Option<Entries>>,
    /// The models that have answered a call for probabilities. Holding the lock is the turn to try another.
    pub(super) gave_first_token: tokio::sync::Mutex<BTreeSet<String>>,
}

impl Memory {
    pub fn new(file: PathBuf) -> Self {
        Self { file, entries: Mutex::default(), gave_first_token: Default::default() }
    }

    pub(super) fn recall(&self, model: &str, level: Thinking) -> Learned {
        let mut entries = lock(&self.entries);
        let mut entry = entries.get_or_insert_with(|| self.read()).get(model).cloned().unwrap_or_default();
        Learned {
            refused: std::mem::take(entry.refused_at(level)),
            closing_mark: entry.closing_marks.get(&level).copied(),
            lacks_usage: entry.lacks_usage,
            limits: entry.limits,
        }
    }

    pub(super) fn remember(&self, model: &str, level: Thinking, learned: Learned) {
        let mut entries = lock(&self.entries);
        let entry = entries.get_or_insert_default().entry(model.into()).or_default();
        let before = entry.lasting();
        entry.refused_at(level).extend(learned.refused);
        entry.closing_marks.extend(learned.closing_mark.map(|mark| (level, mark)));
        entry.lacks_usage |= learned.lacks_usage;
        entry.limits = Limits {
            token_field: learned.limits.token_field.or(before.limits.token_field.clone()),
            max_tokens: learned.limits.max_tokens.or(before.limits.max_tokens),
            min_tokens: learned.limits.min_tokens.or(before.limits.min_tokens),
            top_logprobs: learned.limits.top_logprobs.or(before.limits.top_logprobs),
        };
        let after = entry.lasting();
        if after != before {
            // Another process may have learned something since this one read the file.
            let mut all = self.read();
            all.insert(model.into(), after);
            // Failing to write only means meeting the refusal again in the next run.
            let _ = self.write(&all);
        }
    }

    /// Rewrites the file if a URL in it holds a secret.
    pub fn scrub(&self) {
        let written = self.read();
        let public = |(model, entry): (&String, &Entry)| (secrets::without_in_urls(model), entry.clone());
        let scrubbed: Entries = written.iter().map(public).collect();
        if scrubbed != written {
            // A folder that cannot be written has no store to upgrade either.
            let _ = self.write(&scrubbed);
        }
    }

    fn read(&self) -> Entries {
        let bytes = std::fs::read(&self.file).unwrap_or_default();
        let entries: Entries = serde_json::from_slice(&bytes).unwrap_or_default();
        entries.into_iter().map(|(model, entry)| (model, entry.lasting())).collect()
    }

    fn write(&self, entries: &Entries) -> anyhow::Result<()> {
        crate::file::replace(&self.file, &serde_json::to_string_pretty(entries)?)
    }
}
