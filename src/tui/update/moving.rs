//! Moving between questions, trials and tabs.

use crate::trial::{Job, Trial, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::state::{App, Tab};

impl App {
    pub(super) fn show(&mut self, job: Job) {
        if job == self.job {
            // Variants can be equal though their methods' files or their techniques' tags are not.
            self.job = job;
            return;
        }
        if job.question != self.job.question {
            self.explorer.gold_disclosed = false;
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
            self.explorer.picked = None;
        }
        self.explorer.span = None;
        self.recent = None;
        self.blank = Trial::new(job.clone());
        self.job = job;
        self.focus_a_pane_in_use();
        if other_variant {
            self.refilter();
        }
    }

    /// Shows the current variant's trial of this question.
    pub(super) fn show_variant(&mut self) {
        let rotation = self.job.rotation % self.job.question.arrangements(self.variant.order).max(1);
        self.show(Job { variant: self.variant.clone(), rotation, ..self.job.parent() });
    }

    pub(super) fn show_question(&mut self, position: usize) {
        if let Some(question) = self.set.questions.get(position) {
            let job = Job::new(self.job.variant.clone(), question.clone());
            self.show(job);
            self.position = position;
        }
    }

    /// Opens a trial in the four panes, whatever its variant.
    pub(super) fn visit(&mut self, job: Job) {
        self.came_from = Some(self.tab).filter(|&tab| tab != Tab::Explorer).or(self.came_from);
        self.overlays.clear();
        self.tab = Tab::Explorer;
        self.show(job);
    }

    pub(super) fn go_to_tab(&mut self, tab: Tab) {
        while !self.overlays.is_empty() {
            self.act(Action::Back);
        }
        (self.tab, self.came_from) = (tab, None);
        if !matches!(tab, Tab::Explorer | Tab::List) {
            self.show_variant();
        }
    }

    pub(super) fn step(&mut self, by: isize) {
        let steps = &self.list.steps;
        let next = if by > 0 {
            steps.iter().find(|&&step| step > self.position)
        } else {
            steps.iter().rfind(|&&step| step < self.position)
        };
        match next.copied() {
            Some(position) => self.show_question(position),
            None => {
                let among = if self.list.filter.narrows() { " that passes the filter" } else { "" };
                self.say(format!("This is the {} question{among}.", if by > 0 { "last" } else { "first" }));
            }
        }
    }

    pub(super) fn step_to_failure(&mut self, forward: bool) {
        let open = self
            .list
            .steps
            .iter()
            .filter(|&&step| !is_held_out(&self.set.questions[step], self.results.held_out));
        let failures: Vec<_> =
            open.flat_map(|&step| self.summaries(step)).filter(|trial| trial.outcome.is_failure()).collect();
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
        if self.overlays.is_empty() && self.tab != Tab::List {
            self.tab = Tab::Explorer;
        }
        self.show(job);
        let hint = if self.overlays.is_empty() {
            format!("; {} inspects it", self.key(Action::Inspect))
        } else {
            String::new()
        };
        self.say(format!("Failure {} of {}{hint}", index + 1, last + 1));
    }

    pub(super) fn step_sample(&mut self, by: isize) {
        let turns = self.job.question.arrangements(self.job.variant.order).max(1);
        let number = (self.job.sample * turns + self.job.rotation).saturating_add_signed(by as i32);
        self.show(Job { sample: number / turns, rotation: number % turns, ..self.job.parent() });
    }
}
