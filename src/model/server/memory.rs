//! What models have refused, kept in a file so that each refusal is met once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::lock;

/// How requests to one model differ from the usual.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Learned {
    /// Request fields, by OpenAI's names.
    pub refused: BTreeSet<String>,
    pub token_field: Option<String>,
    /// The highest token cap that the model takes.
    pub max_tokens: Option<u32>,
}

/// By `MODEL@URL`.
type Entries = BTreeMap<String, Learned>;

pub struct Memory {
    file: PathBuf,
    /// Read on first use.
    entries: Mutex<Option<Entries>>,
}

impl Memory {
    pub fn new(file: PathBuf) -> Self {
        Self { file, entries: Mutex::default() }
    }

    pub(super) fn recall(&self, model: &str) -> Learned {
        lock(&self.entries).get_or_insert_with(|| self.read()).get(model).cloned().unwrap_or_default()
    }

    pub(super) fn remember(&self, model: &str, learned: Learned) {
        let mut entries = lock(&self.entries);
        let entries = entries.get_or_insert_default();
        let entry = entries.entry(model.into()).or_default();
        let before = entry.clone();
        entry.refused.extend(learned.refused);
        entry.token_field = learned.token_field.or(before.token_field.clone());
        entry.max_tokens = learned.max_tokens.or(before.max_tokens);
        if *entry != before {
            // Another process may have learned something since this one read the file.
            let mut all = self.read();
            all.insert(model.into(), entry.clone());
            // Failing to write only means meeting the refusal again in the next run.
            let _ = self.write(&all);
        }
    }

    fn read(&self) -> Entries {
        std::fs::read(&self.file)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    fn write(&self, entries: &Entries) -> anyhow::Result<()> {
        crate::file::replace(&self.file, &serde_json::to_string_pretty(entries)?)
    }
}
