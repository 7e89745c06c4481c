//! Finds stored variants by the words that a user calls them.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::spelling;
use crate::trial::{Digest, Results, Variant};
use crate::workspace::Workspace;

/// The variants that a flag may name.
pub struct VariantNames(Vec<Entry>);

struct Entry {
    id: Digest,
    name: String,
    label: String,
    hidden: bool,
}

impl VariantNames {
    /// Every variant with a trial on some of these sets.
    pub fn of_sets<'a>(sets: impl IntoIterator<Item = &'a Results>) -> Self {
        let mut entries: Vec<Entry> = Vec::new();
        for named in sets.into_iter().flat_map(|results| &results.variants) {
            if entries.iter().all(|entry| entry.id != named.id) {
                let (name, label) = (named.name.clone(), named.label.clone());
                entries.push(Entry { id: named.id, name, label, hidden: named.hidden });
            }
        }
        Self(entries)
    }

    /// Every variant with a trial in the store.
    pub fn of_store(workspace: &Workspace) -> Result<Self> {
        let listings = workspace.variants()?.into_iter();
        let entries =
            listings.map(|one| Entry { id: one.id, name: one.name, label: one.label, hidden: one.hidden });
        Ok(Self(entries.collect()))
    }

    /// Whether `word` is the whole name of a variant.
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|entry| entry.label == word || entry.name == word)
    }

    /// Returns the variant that is called `words`, or else the variants whose names contain any item of that comma list.
    pub fn find(&self, words: &str) -> Result<Vec<Digest>> {
        Ok(self.entries(words)?.iter().map(|entry| entry.id).collect())
    }

    /// Returns the one variant that `word` finds. Among several, that is the variant whose name the others only add
    /// to, such as `story-of-thought` among its ablations.
    pub fn find_one(&self, flag: &str, word: &str) -> Result<Digest> {
        let found = self.entries(word)?;
        for entry in &found {
            let prefix = format!("{}/", entry.name);
            if found.iter().all(|other| other.id == entry.id || other.name.starts_with(&prefix)) {
                return Ok(entry.id);
            }
        }
        let labels = Vec::from_iter(found.iter().map(|entry| entry.label.as_str()));
        bail!("{flag} \"{word}\" fits several variants; choose one of {}", labels.join(", "))
    }

    /// Reads the variant that [`Self::find_one`] finds.
    pub fn load(&self, workspace: &Workspace, flag: &str, word: &str) -> Result<Arc<Variant>> {
        ensure!(
            !self.0.is_empty(),
            "{flag} names a stored variant, and nothing is stored yet; start with `sot run`"
        );
        Ok(workspace.stored_variant(self.find_one(flag, word)?)?.into())
    }

    /// An item of a list finds hidden variants only if it finds no others.
    fn entries(&self, words: &str) -> Result<Vec<&Entry>> {
        if let Some(entry) = self.0.iter().find(|entry| entry.label == words || entry.name == words) {
            return Ok(vec![entry]);
        }
        if let Some((first, rest)) = words.split_once(',') {
            return Ok([self.entries(first.trim())?, self.entries(rest.trim())?].concat());
        }
        let fitting = self.0.iter().filter(|entry| entry.label.contains(words) || entry.name.contains(words));
        let (hidden, shown): (Vec<&Entry>, _) = fitting.partition(|entry| entry.hidden);
        let found = if shown.is_empty() { hidden } else { shown };
        let labels = self.0.iter().map(|entry| entry.label.as_str());
        ensure!(!found.is_empty() && !words.is_empty(), spelling::unknown("variant", words, labels));
        Ok(found)
    }
}
