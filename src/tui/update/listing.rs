//! The question list, the grid and the results.

use std::collections::HashSet;
use std::sync::Arc;

use crate::analysis::{Report, Scope, Table};
use crate::trial::{Job, Results, TrialId};
use crate::tui::keymap::Action;
use crate::tui::message::Effect;
use crate::tui::state::{App, Choice, Filter, Item, ListTab, Menu, Purpose, Tab, rank};
use crate::workspace::{OpenSet, damage_warning};

impl App {
    pub(super) fn take_set(&mut self, set: OpenSet, position: usize) {
        let Some(question) = set.questions.get(position).cloned() else { return };
        match set.warnings.as_slice() {
            [] if set.is_own() => self.say(format!(
                "Your questions are kept as the set \"own\". {} runs this one.",
                self.key(Action::Run)
            )),
            [] => self.say(format!("{}: {} questions", set.name, set.questions.len())),
            warnings => self.fail(warnings.join("; ")),
        }
        self.list = ListTab::new((0..set.questions.len()).collect());
        self.results = Arc::default();
        self.report = Default::default();
        self.effects.push(Effect::Follow(set.name.clone()));
        (self.set, self.position, self.tab, self.came_from) = (set, position, Tab::Explorer, None);
        self.show(Job::new(self.variant.clone(), question));
    }

    pub(super) fn take_results(&mut self, results: Arc<Results>) {
        if results.set != self.set.name {
            return;
        }
        if let Some(warning) =
            damage_warning(&results.damaged).filter(|_| results.damaged != self.results.damaged)
        {
            self.fail(warning);
        }
        if results.questions != self.set.questions {
            if !results.damaged.is_empty() {
                return;
            }
            return self.fail(format!(
                "{} has changed since it was opened; {} opens it again.",
                self.set.name,
                self.key(Action::Open)
            ));
        }
        self.results = results;
        self.report.stale = true;
        self.refilter();
        // Another process may have run the trial on show.
        if self.runs.iter().all(|run| run.purpose != Purpose::Trial) {
            self.asked.clear();
        }
    }

    pub(super) fn set_query(&mut self, query: String) {
        self.list.query = query;
        self.refilter();
        if let Some(&first) = self
            .list
            .rows
            .first()
            .filter(|_| !self.list.filter.words.is_empty() || !self.list.rows.contains(&self.position))
        {
            self.show_question(first);
        }
    }

    pub(super) fn refilter(&mut self) {
        self.list.filter = Filter::parse(&self.list.query, &self.results, &self.known_techniques());
        if let Some(needle) = self.list.filter.needle() {
            self.effects.push(Effect::Search { variant: self.job.variant.id(), needle: needle.into() });
        }
        self.apply_filter();
    }

    pub(super) fn take_found(&mut self, needle: &str, trials: HashSet<TrialId>) {
        if self.list.filter.needle() == Some(needle) {
            self.list.found = trials;
            self.apply_filter();
        }
    }

    fn apply_filter(&mut self) {
        let (list, questions) = (&mut self.list, &self.set.questions);
        let mut steps = list.selection.clone();
        if list.filter.narrows() {
            let subject = Filter::subject(&self.results, &self.job.variant, &list.found);
            steps.retain(|&index| list.filter.passes(&subject, index, &questions[index]));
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

    pub(super) fn open_filters(&mut self) {
        let item = |(term, keeps): (String, String)| Item::new(term.clone(), keeps, Choice::Filter(term));
        let items = Filter::suggestions(&self.results, &self.known_techniques(), &self.set.questions)
            .into_iter()
            .map(item)
            .collect();
        self.open_menu(Menu::new("Add a filter", items).searchable());
    }

    pub(super) fn open_grid_cell(&mut self) {
        if let Some(variant) = self.grid_variants().get(self.grid_column) {
            self.visit(Job::new(variant.clone(), self.job.question.clone()));
        }
    }

    pub(super) fn report_scope(&self) -> Scope {
        Scope { baseline: self.report.baseline.and_then(|id| self.results.index_of(id)), ..Scope::default() }
    }

    /// Similarity takes minutes and may download an encoder, so it waits to be asked for.
    pub(super) fn tabulate(&mut self) {
        let tab = &self.report;
        if self.tab == Tab::Results && tab.stale && !tab.computing && tab.report != Report::Similarity {
            self.measure();
        }
    }

    pub(super) fn measure_similarity(&mut self) {
        if !std::mem::replace(&mut self.report.measuring, true) {
            self.effects.push(Effect::Tabulate(
                self.results.clone(),
                Report::Similarity,
                self.report_scope(),
            ));
        }
    }

    fn measure(&mut self) {
        (self.report.stale, self.report.computing) = (false, true);
        self.effects.push(Effect::Tabulate(self.results.clone(), self.report.report, self.report_scope()));
    }

    pub(super) fn take_tables(&mut self, source: Arc<Results>, report: Report, tables: Vec<Table>) {
        let tab = &mut self.report;
        *if report == Report::Similarity { &mut tab.measuring } else { &mut tab.computing } = false;
        if source.set != self.results.set {
            return;
        }
        if report == Report::Similarity {
            tab.similarity = (source.clone(), tables.clone());
        }
        if report == tab.report {
            (tab.source, tab.tables) = (source, tables);
            tab.row = tab.row.min(tab.rows().count().saturating_sub(1));
        }
    }

    pub(super) fn choose_report(&mut self, report: Report) {
        let tab = &mut self.report;
        (tab.report, tab.stale, tab.row, tab.column) = (report, true, 0, 0);
        (tab.source, tab.tables) =
            if report == Report::Similarity { tab.similarity.clone() } else { Default::default() };
    }

    pub(super) fn open_baselines(&mut self) {
        let named = self.results.variants.iter().map(|named| (named.name.as_str(), Some(named.id)));
        let item =
            |(name, id)| Item::new(name, "", Choice::Baseline(id)).current_if(id == self.report.baseline);
        let items = [("none: every pair", None)].into_iter().chain(named).map(item).collect();
        self.open_menu(Menu::new("Baseline", items).searchable());
    }

    pub(super) fn open_report_cell(&mut self) {
        let Some(row) = self.report.rows().nth(self.report.row) else { return };
        // A cell that only names its row opens the row's first figure.
        let cells = row.iter().skip(self.report.column.min(row.len().saturating_sub(1)));
        let Some(cell) = cells
            .take(if self.report.column == 0 { row.len() } else { 1 })
            .find(|cell| !cell.trials.is_empty())
        else {
            return self.say("There is no trial behind this cell.");
        };
        let results = &self.report.source;
        let item = |trial: &crate::trial::Summary| {
            let sample = if trial.sample + trial.rotation > 0 {
                format!(" ({}.{})", trial.sample + 1, trial.rotation + 1)
            } else {
                String::new()
            };
            let detail = format!("{} · {}", trial.outcome.name(), results.variants[trial.variant].name);
            Item::new(
                format!("{}{sample}", results.questions[trial.question].id),
                detail,
                Choice::Show(results.job(trial)),
            )
        };
        let items: Vec<Item> =
            cell.trials.iter().filter_map(|&index| results.trials.get(index)).map(item).collect();
        self.open_menu(Menu::new(format!("{} trials", items.len()), items).searchable());
    }
}
