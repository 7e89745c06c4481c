//! Moving between questions, trials and tabs.

use super::Session;
use std::time::Instant;

use crate::trial::{Job, Trial, is_held_out};
use crate::tui::app::App;
use crate::tui::keymap::Action;
use crate::tui::screens::Tab;
use crate::workspace::TrialContext;

impl Session {
    pub fn show(&mut self, job: Job) {
        if job == self.job {
            // Variants can be equal though their methods' files or their techniques' tags are not.
            self.job = job;
            return;
        }
        if job.question != self.job.question {
            self.reading.gold_disclosed = false;
            self.position = self
                .set
                .questions
                .iter()
                .position(|question| *question == job.question)
                .unwrap_or(self.position);
        }
        let other_variant = job.variant != self.job.variant;
        if other_variant && self.shown().solution().is_some() {
            self.variant_before = Some(self.job.variant.clone());
        }
        // A chain has the same stages on every question, so the one that is being read stays.
        if job.variant.method != self.job.variant.method || !job.variant.method.is_chain() {
            self.reading.picked = None;
        }
        (self.reading.span, self.reading.quote) = (None, None);
        self.recent = None;
        self.stored.context = TrialContext::default();
        self.looking_up.get_or_insert_with(Instant::now);
        self.asked.clear();
        self.blank = Trial::new(job.clone());
        self.job = job;
        self.focus_a_pane_in_use();
        if other_variant {
            self.refilter();
        }
    }

    /// Shows the current variant's trial of this question.
    pub fn show_variant(&mut self) {
        let rotation = self.job.rotation % self.job.question.arrangements(self.variant.order).max(1);
        self.show(Job { variant: self.home_variant().clone(), rotation, ..self.job.parent() });
    }

    pub fn show_question(&mut self, position: usize) {
        if let Some(question) = self.set.questions.get(position) {
            let job = Job::new(self.variant_at(position), question.clone());
            self.show(job);
            self.position = position;
        }
    }

    /// Opens a trial in the four panes, whatever its variant.
    pub fn visit(&mut self, job: Job) {
        self.came_from = Some(self.tab).filter(|&tab| tab != Tab::Explorer).or(self.came_from);
        self.request(|app| app.stack.clear());
        self.tab = Tab::Explorer;
        self.show(job);
    }

    pub fn go_to_tab(&mut self, tab: Tab) {
        self.request(App::uncover);
        (self.tab, self.came_from) = (tab, None);
        if !matches!(tab, Tab::Explorer | Tab::List) {
            self.end_visit();
        }
    }

    /// Goes back to the user's own variant, unless there is nothing to see of it.
    pub fn end_visit(&mut self) {
        if !self.has_only_imported_results() {
            self.show_variant();
        }
    }

    pub fn step(&mut self, by: isize) {
        let steps = &self.selection.steps;
        let next = if by > 0 {
            steps.iter().find(|&&step| step > self.position)
        } else {
            steps.iter().rfind(|&&step| step < self.position)
        };
        // A read-only bundle opens on any of its questions, so its steps go round.
        let round = if by > 0 { steps.first() } else { steps.last() }.filter(|_| self.set.is_read_only());
        match next.or(round).copied() {
            Some(position) => self.show_question(position),
            None => {
                let among = if self.selection.filter.narrows() { " that passes the filter" } else { "" };
                self.say(format!("This is the {} question{among}.", if by > 0 { "last" } else { "first" }));
            }
        }
    }

    pub fn step_to_failure(&mut self, forward: bool) {
        let open = self
            .selection
            .steps
            .iter()
            .filter(|&&step| !is_held_out(&self.set.questions[step], self.results.held_out));
        let failures: Vec<_> =
            open.flat_map(|&step| self.summaries(step)).filter(|trial| trial.is_counted_failure()).collect();
        let here = (self.position, self.job.sample, self.job.rotation);
        let place =
            |index: &usize| (failures[*index].question, failures[*index].sample, failures[*index].rotation);
        let Some(last) = failures.len().checked_sub(1) else {
            return self.say(format!(
                "This variant has no failure yet. {} runs it over many questions.",
                self.key(Action::RunMany)
            ));
        };
        let index = match forward {
            true => (0..=last).find(|index| place(index) > here).unwrap_or(0),
            false => (0..=last).rfind(|index| place(index) < here).unwrap_or(last),
        };
        let job = self.results.job(failures[index]);
        if !self.is_covered && self.tab != Tab::List {
            self.tab = Tab::Explorer;
        }
        self.show(job);
        let hint = if !self.is_covered {
            format!("; {} inspects it", self.key(Action::Inspect))
        } else {
            String::new()
        };
        self.say(format!("Failure {} of {}{hint}", index + 1, last + 1));
    }

    pub fn step_sample(&mut self, by: isize) {
        let turns = self.job.question.arrangements(self.job.variant.order).max(1);
        let number = (self.job.sample * turns + self.job.rotation).saturating_add_signed(by as i32);
        self.show(Job { sample: number / turns, rotation: number % turns, ..self.job.parent() });
    }

    pub fn pin(&mut self) {
        if self.pinned.take().is_some_and(|pinned| pinned == self.job) {
            return self.say("Unpinned.");
        }
        self.pinned = Some(self.job.clone());
        self.say(format!(
            "Pinned. Change something or go to another trial, and {} compares the two.",
            self.key(Action::Compare)
        ));
    }
}
