//! Browsing the recorded trials, and going on from them with a live model.

use std::sync::Arc;

use super::{Selection, Session};
use crate::trial::{Job, Pick, Techniques, Variant};
use crate::tui::keymap::Action;

fn has_every_technique(job: &&Job) -> bool {
    job.variant.techniques.as_ref().is_some_and(Techniques::is_papers)
}

impl Session {
    /// Keeps to the recorded questions, and shows the one called `id` or else the first trial.
    pub(super) fn begin_recording(&mut self, id: Option<&str>) {
        let stories = || self.set.recorded.iter().filter(has_every_technique);
        let Some(first) = self.set.recorded.first() else { return };
        let asked = [first].into_iter().chain(stories()).find(|job| Some(job.question.id.as_str()) == id);
        let job = asked.unwrap_or(first).clone();
        let is_recorded = |&at: &usize| stories().any(|job| job.question == self.set.questions[at]);
        self.selection =
            Selection::new((0..self.set.questions.len()).filter(is_recorded).collect(), Pick::Blind);
        self.show(job);
        let baseline = self.set.recorded.iter().find(|job| !job.variant.narrates());
        self.variant_before = baseline.map(|job| job.variant.clone());
    }

    /// The trial with every technique, then those with one each: of this question if it has them, else of another.
    pub fn recorded_ablation(&self) -> Vec<Job> {
        let stories = || self.set.recorded.iter().filter(|job| job.variant.narrates());
        let ablated = stories().filter(|job| !has_every_technique(job)).map(|job| &job.question);
        let ablated = ablated.min_by_key(|&question| *question != self.job.question);
        let mut jobs = Vec::from_iter(stories().filter(|job| Some(&job.question) == ablated).cloned());
        jobs.sort_by_key(|job| !has_every_technique(&job));
        jobs
    }

    /// The variant to which a visit returns: the user's own, or in the recording the paper's method.
    pub fn home_variant(&self) -> &Arc<Variant> {
        self.set.recorded.iter().find(has_every_technique).map_or(&self.variant, |job| &job.variant)
    }

    /// The variant on show, unless the recording has no trial of it on that question.
    pub(super) fn variant_at(&self, position: usize) -> Arc<Variant> {
        let is_it =
            |job: &Job| job.variant == self.job.variant && job.question == self.set.questions[position];
        let lacks_it = self.set.is_recording() && !self.set.recorded.iter().any(is_it);
        if lacks_it { self.home_variant() } else { &self.job.variant }.clone()
    }

    /// Shows the user's own trial of the same question.
    pub(super) fn leave_recording(&mut self) {
        if self.set.is_recording() {
            self.take_set(self.set.without_recording(), self.position);
            self.say(format!(
                "This is a live model now. {} opens \"recorded\" again.",
                self.key(Action::Open)
            ));
        }
    }

    /// Whether the recording is on show. If so, it says how to get a trial that a model can go on with.
    pub fn refuses_as_recorded(&mut self) -> bool {
        if self.set.is_recording() {
            self.say(format!(
                "That takes a live model, and this is a recording. {} on a trial runs one; {} chooses which.",
                self.key(Action::Run),
                self.key(Action::Model)
            ));
        }
        self.set.is_recording()
    }
}
