//! Which trials a figure is made from, and how they come down to one value a question.

use std::collections::BTreeMap;

use super::statistics::mean;
use super::{Cell, Scope, Table};
use crate::trial::{NamedVariant, Results, Summary, is_held_out};

/// Of the trials that count and have a score.
pub fn mean_score<'a>(trials: impl IntoIterator<Item = &'a Summary>) -> Option<f64> {
    mean(trials.into_iter().filter(|trial| trial.is_counted).filter_map(|trial| trial.score))
}

/// The questions that are held out, or the rest. No figure mixes the two.
pub struct Split<'a> {
    pub results: &'a Results,
    pub scope: &'a Scope,
    /// One for each variant in scope with a trial here.
    pub selections: Vec<Selection<'a>>,
    held_out: bool,
}

impl<'a> Split<'a> {
    /// `labels` are the [scope's](Scope::labels).
    pub fn both(results: &'a Results, scope: &'a Scope, labels: &'a [String]) -> [Self; 2] {
        let held: Vec<bool> =
            results.questions.iter().map(|one| is_held_out(one, results.held_out)).collect();
        let counted = scope.counted(results);
        [false, true].map(|held_out| {
            let mut indices = vec![Vec::new(); results.variants.len()];
            for &index in &counted {
                let trial = &results.trials[index];
                if held[trial.question] == held_out {
                    indices[trial.variant].push(index);
                }
            }
            let selections = indices.into_iter().enumerate();
            let selections = selections.map(|(variant, indices)| Selection {
                results,
                variant,
                name: &labels[variant],
                indices,
            });
            let selections = selections.filter(|one| !one.indices.is_empty());
            Self { results, scope, selections: selections.collect(), held_out }
        })
    }

    /// Says of each table which questions it covers, and under the first what a reader must know of the trials.
    pub fn qualified(&self, mut tables: Vec<Table>) -> Vec<Table> {
        if let Some(first) = tables.first_mut() {
            super::caveats::note(self, first);
        }
        for table in &mut tables {
            if let Some(family) = table.holm_family.take() {
                table.note(&format!("The family that Holm p corrects for: {family}."));
            }
        }
        if let Some(first) = tables.first_mut() {
            super::caveats::note_counting(self, first);
        }
        for table in tables.iter_mut().filter(|_| self.results.held_out > 0.0) {
            table.held_out = self.held_out;
            table.title += if self.held_out { " (held-out questions)" } else { " (tuning questions)" };
        }
        tables
    }

    /// Whether the trial is in scope and on these questions, whether or not it counts.
    pub fn has(&self, trial: &Summary) -> bool {
        let results = self.results;
        self.scope.has_trial(results, trial)
            && is_held_out(&results.questions[trial.question], results.held_out) == self.held_out
    }

    pub fn trials(&self) -> impl Iterator<Item = &'a Summary> {
        self.selections.iter().flat_map(Selection::trials)
    }
}

/// Some trials of one variant, in the order of their questions.
#[derive(Clone)]
pub struct Selection<'a> {
    pub results: &'a Results,
    pub variant: usize,
    name: &'a str,
    /// Into `Results::trials`.
    pub indices: Vec<usize>,
}

impl<'a> Selection<'a> {
    pub fn named(&self) -> &'a NamedVariant {
        &self.results.variants[self.variant]
    }

    /// What people are shown.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The cell that names a row after the variant.
    pub fn label(&self) -> Cell {
        let cell = Cell { fields: Vec::new(), ..Cell::label("variant", self.name()) };
        cell.with_variant(self.named()).opening(self.indices.clone())
    }

    pub fn trials(&self) -> impl Iterator<Item = &'a Summary> {
        self.indices.iter().map(|&index| &self.results.trials[index])
    }

    pub fn filter(&self, keep: impl Fn(&Summary) -> bool) -> Self {
        let indices = self.indices.iter().copied().filter(|&index| keep(&self.results.trials[index]));
        Self { indices: indices.collect(), ..*self }
    }

    /// The trials on `questions`, which ascend.
    pub fn on(&self, questions: &[usize]) -> Self {
        self.filter(|trial| questions.binary_search(&trial.question).is_ok())
    }

    /// One for each `key` that its trials have.
    pub fn parts<K: Ord>(&self, key: impl Fn(&Summary) -> K) -> BTreeMap<K, Self> {
        let mut parts = BTreeMap::new();
        for (&index, trial) in self.indices.iter().zip(self.trials()) {
            parts.entry(key(trial)).or_insert(Self { indices: Vec::new(), ..*self }).indices.push(index);
        }
        parts
    }

    /// One for each run of trials with the same `key`.
    pub fn groups<K: PartialEq>(&self, key: impl Fn(&Summary) -> K) -> impl Iterator<Item = Self> {
        let trials = &self.results.trials;
        let groups = self.indices.chunk_by(move |&a, &b| key(&trials[a]) == key(&trials[b]));
        groups.map(|indices| Self { indices: indices.to_vec(), ..*self })
    }

    /// The mean of `value` over each question's samples and rotations, for the questions that have one.
    pub fn by_question(&self, value: impl Fn(&Summary) -> Option<f64>) -> PerQuestion {
        let trials = &self.results.trials;
        let groups = self.indices.chunk_by(|&a, &b| trials[a].question == trials[b].question);
        let (questions, values) = groups
            .filter_map(|group| {
                let mean = mean(group.iter().filter_map(|&index| value(&trials[index])))?;
                Some((trials[*group.first()?].question, mean))
            })
            .unzip();
        PerQuestion { questions, values }
    }

    pub fn scores(&self) -> PerQuestion {
        self.by_question(|trial| trial.score)
    }
}

/// A value for each of some questions.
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

    pub fn get(&self, question: usize) -> Option<f64> {
        self.questions.binary_search(&question).ok().map(|index| self.values[index])
    }

    /// The questions that both have, and on each this one's value and the other's.
    pub fn beside(&self, other: &Self) -> (Vec<usize>, Vec<(f64, f64)>) {
        let mine = self.questions.iter().zip(&self.values);
        mine.filter_map(|(&question, &value)| Some((question, (value, other.get(question)?)))).unzip()
    }
}
