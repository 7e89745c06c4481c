//! The trials behind a row of a table, and how they come down to one value for each question.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Cell;
use super::statistics::mean;
use crate::trial::{NamedVariant, Results, Summary, Variant};

/// The mean score of the `trials` that count and have a score.
pub fn mean_score<'a>(trials: impl IntoIterator<Item = &'a Summary>) -> Option<f64> {
    mean(trials.into_iter().filter(|trial| trial.is_counted).filter_map(|trial| trial.score))
}

/// Some trials of one variant, in the order of their questions.
#[derive(Clone)]
pub struct VariantTrials<'a> {
    pub results: &'a Results,
    /// An index into `Results::variants`.
    pub variant_index: usize,
    /// What tables call the variant.
    pub name: Arc<str>,
    /// Indices into `Results::trials`.
    pub indices: Vec<usize>,
}

impl<'a> VariantTrials<'a> {
    pub fn empty(results: &'a Results, variant_index: usize, name: &str) -> Self {
        Self { results, variant_index, name: name.into(), indices: Vec::new() }
    }

    fn with_indices(&self, indices: Vec<usize>) -> Self {
        Self { indices, name: self.name.clone(), ..*self }
    }

    pub fn named(&self) -> &'a NamedVariant {
        &self.results.variants[self.variant_index]
    }

    pub fn variant(&self) -> &'a Variant {
        &self.named().variant
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a Summary> {
        self.indices.iter().map(|&index| &self.results.trials[index])
    }

    /// The cell that names a row after the variant.
    pub fn label(&self) -> Cell {
        Cell::name("variant", &self.name).with_variant(self.named()).opening(self.indices.clone())
    }

    /// The cell that counts the trials that `keep` accepts.
    pub fn tally(&self, header: &str, keep: impl Fn(&Summary) -> bool) -> Cell {
        Cell::tally(header, self.indices_of(keep))
    }

    pub fn indices_of(&self, keep: impl Fn(&Summary) -> bool) -> Vec<usize> {
        self.indices.iter().copied().filter(|&index| keep(&self.results.trials[index])).collect()
    }

    pub fn filter(&self, keep: impl Fn(&Summary) -> bool) -> Self {
        self.with_indices(self.indices_of(keep))
    }

    /// The trials on `questions`, which must ascend, and on their repeats.
    pub fn on(&self, questions: &[usize]) -> Self {
        self.filter(|trial| questions.binary_search(&self.results.counts_as(trial.question)).is_ok())
    }

    /// Sorts the trials into a group for each `key`.
    pub fn group_by<K: Ord>(&self, key: impl Fn(&Summary) -> K) -> BTreeMap<K, Self> {
        let mut groups = BTreeMap::new();
        for &index in &self.indices {
            let group = groups.entry(key(&self.results.trials[index]));
            group.or_insert_with(|| self.with_indices(Vec::new())).indices.push(index);
        }
        groups
    }

    /// Cuts the trials wherever `key` changes.
    pub fn chunk_by<K: PartialEq>(&self, key: impl Fn(&Summary) -> K) -> impl Iterator<Item = Self> {
        let trials = &self.results.trials;
        let chunks = self.indices.chunk_by(move |&a, &b| key(&trials[a]) == key(&trials[b]));
        chunks.map(|indices| self.with_indices(indices.to_vec()))
    }

    /// Averages `value` over each question's samples, rotations and repeats. A question without a value is left out.
    pub fn by_question(&self, value: impl Fn(&Summary) -> Option<f64>) -> PerQuestion {
        let trials = &self.results.trials;
        let mut rows = Vec::new();
        for chunk in self.indices.chunk_by(|&a, &b| trials[a].question == trials[b].question) {
            if let Some(mean) = mean(chunk.iter().filter_map(|&index| value(&trials[index]))) {
                rows.push((self.results.counts_as(trials[chunk[0]].question), mean));
            }
        }
        rows.sort_by_key(|&(question, _)| question);
        let mut means = PerQuestion::default();
        for repeats in rows.chunk_by(|a, b| a.0 == b.0) {
            means.questions.push(repeats[0].0);
            means.values.extend(mean(repeats.iter().map(|&(_, value)| value)));
        }
        means
    }

    /// For each question, the share of its trials of which `holds` is true.
    pub fn shares(&self, holds: impl Fn(&Summary) -> bool) -> PerQuestion {
        self.by_question(|trial| Some(f64::from(holds(trial))))
    }

    /// The mean tokens of a trial that has a score, both read and written.
    pub fn tokens_per_trial(&self) -> Option<f64> {
        let tokens =
            |trial: &Summary| f64::from(trial.usage.prompt_tokens) + f64::from(trial.usage.completion_tokens);
        self.by_question(|trial| trial.score.and(Some(tokens(trial)))).mean()
    }

    /// The mean dollars of a trial that has a score. `None` if the price of some is unknown.
    pub fn cost_per_trial(&self) -> Option<f64> {
        if self.iter().any(|trial| trial.score.is_some() && trial.cost.is_none()) {
            return None;
        }
        self.by_question(|trial| trial.score.and(trial.cost)).mean()
    }

    pub fn scores(&self) -> PerQuestion {
        self.by_question(|trial| trial.score)
    }
}

/// The cell that counts groups of trials, such as questions or narratives, and opens all their trials.
pub fn count_groups<'a>(header: &str, groups: impl Iterator<Item = &'a VariantTrials<'a>> + Clone) -> Cell {
    let trials = groups.clone().flat_map(|group| &group.indices).copied().collect();
    Cell::count(header, groups.count()).opening(trials)
}

/// A value for each of some questions.
#[derive(Clone, Default)]
pub struct PerQuestion {
    /// Ascending indices into `Results::questions`.
    pub questions: Vec<usize>,
    pub values: Vec<f64>,
}

impl PerQuestion {
    pub fn n(&self) -> usize {
        self.values.len()
    }

    pub fn mean(&self) -> Option<f64> {
        mean(self.values.iter().copied())
    }

    /// This value and the `other`, on each question that has both.
    pub fn paired_with(&self, other: &Self) -> Vec<(f64, f64)> {
        let theirs = |question| Some(other.values[other.questions.binary_search(question).ok()?]);
        let own = self.questions.iter().zip(&self.values);
        own.filter_map(|(question, &value)| Some((value, theirs(question)?))).collect()
    }
}
