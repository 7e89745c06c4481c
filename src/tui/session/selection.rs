//! The questions that stepping, the lists and the results keep to.

use std::collections::HashSet;
use std::sync::Arc;

use super::Session;
use crate::analysis::{Filter, FilterTarget, Slice, counted};
use crate::trial::{Job, Pick, Techniques, TrialId};
use crate::tui::keymap::Action;
use crate::tui::message::Lane;
use crate::tui::screens::Tab;
use crate::tui::widgets::rank;
use crate::workspace::OpenSet;

pub struct Selection {
    /// The questions that the command line selected.
    pub given: Vec<usize>,
    pub given_pick: Pick,
    pub query: String,
    pub filter: Filter,
    /// Those that pass the filters, which stepping and the grid keep to.
    pub steps: Vec<usize>,
    /// Those that also match the words searched for, the best first.
    pub rows: Vec<usize>,
    /// The trials with the text that `reply:` asks for.
    found: HashSet<TrialId>,
}

impl Selection {
    pub fn new(given: Vec<usize>, given_pick: Pick) -> Self {
        let (query, filter, found) = Default::default();
        Self { steps: given.clone(), rows: given.clone(), given, given_pick, query, filter, found }
    }
}

impl Session {
    pub fn take_set(&mut self, set: OpenSet, position: usize) {
        let Some(question) = set.questions.get(position).cloned() else { return };
        match set.warnings.as_slice() {
            [] if set.is_own() => self.say(format!(
                "Your questions are kept as the set \"own\". {} runs this one.",
                self.key(Action::Run)
            )),
            [] if set.is_read_only() => self.notice = None,
            [] => self.say(format!("{}: {}", set.name, counted(set.questions.len(), "question"))),
            warnings => self.fail(warnings.join("; ")),
        }
        self.selection = Selection::new((0..set.questions.len()).collect(), Pick::Blind);
        self.results = Arc::default();
        self.ahead.rest();
        if set.is_read_only() || self.set.is_read_only() {
            self.forget_trials();
        }
        (self.set, self.position, self.tab, self.came_from) = (set, position, Tab::Explorer, None);
        self.follow_results();
        self.show(Job::new(self.variant.clone(), question));
        self.enter_bundle(None);
    }

    /// Where the question on show stands among the rows.
    pub fn row(&self) -> usize {
        self.selection.rows.iter().position(|&row| row == self.position).unwrap_or(0)
    }

    /// How the questions that pass the query are picked.
    pub fn pick_of_rows(&self) -> Pick {
        let filter = &self.selection.filter;
        if filter.picks_by_outcome() {
            Pick::Outcome(self.job.variant.id())
        } else if filter.reads_trials() || !filter.words.is_empty() {
            Pick::Hand
        } else {
            self.selection.given_pick
        }
    }

    /// What the query keeps, for the results.
    pub fn slice(&self) -> Option<Slice> {
        let Selection { filter, query, rows, .. } = &self.selection;
        (filter.narrows() || !filter.words.is_empty()).then(|| {
            let mut questions = rows.clone();
            questions.sort_unstable();
            Slice {
                questions,
                label: query.clone(),
                picked: filter.picked(query, &self.results, self.variant_index()),
            }
        })
    }

    pub fn set_query(&mut self, query: String) {
        self.selection.query = query;
        self.refilter();
        if let Some(&first) = self.selection.rows.first().filter(|_| {
            !self.selection.filter.words.is_empty() || !self.selection.rows.contains(&self.position)
        }) {
            self.show_question(first);
        }
    }

    pub fn refilter(&mut self) {
        self.selection.filter = Filter::parse(&self.selection.query, &self.results, &self.known_techniques());
        if let Some(needle) = self.selection.filter.reply_text() {
            let (variant, needle, asked) = (self.job.variant.id(), needle.to_owned(), needle.to_owned());
            self.read_trials(
                Lane::Any,
                move |workspace| workspace.trials_with_text(variant, &needle),
                move |session, trials| session.take_found(&asked, trials),
            );
        }
        self.apply_filter();
    }

    fn take_found(&mut self, needle: &str, trials: HashSet<TrialId>) {
        if self.selection.filter.reply_text() == Some(needle) {
            self.selection.found = trials;
            self.apply_filter();
        }
    }

    fn apply_filter(&mut self) {
        let (list, questions) = (&mut self.selection, &self.set.questions);
        let mut steps = list.given.clone();
        if list.filter.narrows() {
            let target = FilterTarget::new(&self.results, &self.job.variant, &list.found);
            steps.retain(|&index| list.filter.passes(&target, index, &questions[index]));
        }
        let text = |&index: &usize| {
            format!("{} {} {}", questions[index].id, questions[index].subject, questions[index].text)
        };
        list.rows = match list.filter.words.as_str() {
            "" => steps.clone(),
            words => rank(words, steps.iter().map(text)).into_iter().map(|index| steps[index]).collect(),
        };
        list.steps = steps;
    }

    /// Those of the library, and any other that a stored variant or the one on show asks for.
    pub fn known_techniques(&self) -> Techniques {
        let stored = self.results.techniques();
        let sets =
            self.setup.library.techniques().into_iter().chain(&self.job.variant.techniques).chain([&stored]);
        Techniques::papers_and(sets)
    }
}
