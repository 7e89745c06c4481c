//! The open set with its results, and the questions that stepping, the sidebar and the results keep to.

use std::collections::HashSet;
use std::sync::Arc;

use crate::analysis::{Filter, FilterTarget, Slice};
use crate::text::fuzzy_matches;
use crate::trial::{NamedVariant, Pick, Results, TrialId, Variant};
use crate::workspace::OpenSet;

pub struct Selection {
    pub set: OpenSet,
    pub results: Arc<Results>,
    /// The questions that the command line selected.
    pub given: Vec<usize>,
    pub given_pick: Pick,
    pub query: String,
    pub filter: Filter,
    /// The given questions that pass the filter, which stepping keeps to.
    pub steps: Vec<usize>,
    /// The steps that also match the words searched for, the best first.
    pub rows: Vec<usize>,
    /// The trials with the text that `reply:` asks for.
    pub with_reply_text: HashSet<TrialId>,
}

impl Selection {
    /// In the recording, the questions that have trials take the place of the `given` ones.
    pub fn new(set: OpenSet, mut given: Vec<usize>, given_pick: Pick) -> Self {
        let mut results = Arc::<Results>::default();
        if let Some(recording) = &set.read_only {
            results = recording.results.clone();
            given = results.trials.iter().map(|trial| trial.question).collect();
            given.sort_unstable();
            given.dedup();
        }
        let (query, filter, with_reply_text) = Default::default();
        let (steps, rows) = (given.clone(), given.clone());
        Self { set, results, given, given_pick, query, filter, steps, rows, with_reply_text }
    }

    pub fn index_of(&self, variant: &Variant) -> Option<usize> {
        self.results.position_of(variant)
    }

    pub fn named(&self, variant: &Variant) -> Option<&NamedVariant> {
        Some(&self.results.variants[self.index_of(variant)?])
    }

    /// The variant's whole name, or the one that the user gave it.
    pub fn label_of(&self, variant: &Variant) -> String {
        match self.named(variant) {
            Some(named) => named.label.clone(),
            None => self.results.reworded(&variant.name()),
        }
    }

    pub fn is_held_out(&self, question: usize) -> bool {
        self.results.held_out.has(&self.set.questions[question])
    }

    /// Where a question stands among the rows, or else the first row.
    pub fn row_of(&self, question: usize) -> usize {
        self.rows.iter().position(|&row| row == question).unwrap_or(0)
    }

    /// How the rows were picked, with `variant` as the one that the filter reads.
    pub fn pick_of_rows(&self, variant: &Variant) -> Pick {
        if self.filter.picks_by_outcome() {
            Pick::Outcome(variant.id())
        } else if self.filter.reads_trials() || !self.filter.words.is_empty() {
            Pick::Hand
        } else {
            self.given_pick
        }
    }

    pub fn slice(&self, variant: &Variant) -> Option<Slice> {
        if !self.filter.narrows() && self.filter.words.is_empty() {
            return None;
        }
        let mut questions = self.rows.clone();
        questions.sort_unstable();
        let picked = self.filter.picked(&self.query, &self.results, self.index_of(variant));
        Some(Slice { questions, label: self.query.clone(), picked })
    }

    /// Finds the steps and the rows anew. The filter reads the trials of `variant`.
    pub fn apply_filter(&mut self, variant: &Variant) {
        let questions = &self.set.questions;
        let mut steps = self.given.clone();
        if self.filter.narrows() {
            let target = FilterTarget::new(&self.results, variant, &self.with_reply_text);
            steps.retain(|&index| self.filter.passes(&target, index, &questions[index]));
        }
        self.rows = if self.filter.words.is_empty() {
            steps.clone()
        } else {
            let searched = steps.iter().map(|&index| &questions[index]);
            let texts =
                searched.map(|question| format!("{} {} {}", question.id, question.subject, question.text));
            fuzzy_matches(&self.filter.words, texts).into_iter().map(|index| steps[index]).collect()
        };
        self.steps = steps;
    }
}
