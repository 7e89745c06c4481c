//! Browsing a read-only bundle, and going on from it with a live model.

use std::sync::Arc;

use super::{Selection, Session, Stored};
use crate::method::Setup;
use crate::trial::{Job, Pick, Techniques, Variant};
use crate::tui::keymap::Action;

fn has_every_technique(job: &Job) -> bool {
    job.variant.techniques.as_ref().is_some_and(Techniques::is_papers)
}

impl Session {
    /// The jobs of the read-only bundle on show. Any other set has none.
    fn bundle_jobs(&self) -> &[Job] {
        match &self.set.read_only {
            Some(bundle) => &bundle.jobs,
            None => &[],
        }
    }

    /// If the set is a read-only bundle, keeps to the questions that have trials, and shows the question called `id`
    /// or else the bundle's first trial.
    pub(super) fn enter_bundle(&mut self, id: Option<&str>) {
        let Some(bundle) = self.set.read_only.clone() else { return };
        self.results = bundle.results.clone();
        let mut with_trials: Vec<usize> = self.results.trials.iter().map(|trial| trial.question).collect();
        with_trials.sort_unstable();
        with_trials.dedup();
        self.selection = Selection::new(with_trials, Pick::Blind);

        let first = &bundle.jobs[0];
        let stories = bundle.jobs.iter().filter(|job| has_every_technique(job));
        let asked = [first].into_iter().chain(stories).find(|job| Some(job.question.id.as_str()) == id);
        self.show(asked.unwrap_or(first).clone());
        let baseline = bundle.jobs.iter().find(|job| !job.variant.narrates());
        self.variant_before = baseline.map(|job| job.variant.clone());
    }

    /// If the set is a read-only bundle, shows the user's own trial of the same question instead.
    pub(super) fn leave_bundle(&mut self) {
        let Some(bundle) = self.set.read_only.clone() else { return };
        let place = self.set.source.place.display().to_string();
        let position = bundle.live_set.questions.iter().position(|own| own.id == self.job.question.id);
        self.take_set(bundle.live_set.clone(), position.unwrap_or(0));
        self.say(format!("This is a live model now. {} opens \"{place}\" again.", self.key(Action::Open)));
    }

    /// Forgets every trial that has been read, as a bundle and the user's store can hold different ones under one id.
    pub(super) fn forget_trials(&mut self) {
        self.stored = Stored::default();
        self.pinned = None;
        self.variant_before = None;
        self.tracing = None;
        self.reviews.clear();
        self.look_up_again();
    }

    /// The bundle's trial with every technique, then those with one each: of the question on show if it has them,
    /// or else of another.
    pub fn bundle_ablation(&self) -> Vec<Job> {
        let stories = Vec::from_iter(self.bundle_jobs().iter().filter(|job| job.variant.narrates()));
        let ablated = Vec::from_iter(stories.iter().filter(|job| !has_every_technique(job)));
        let here = ablated.iter().find(|job| job.question == self.job.question);
        let Some(chosen) = here.or(ablated.first()) else { return Vec::new() };
        let mut jobs =
            Vec::from_iter(stories.iter().copied().filter(|job| job.question == chosen.question).cloned());
        jobs.sort_by_key(|job| !has_every_technique(job));
        jobs
    }

    /// The variant to which a visit returns: the user's own, or in a read-only bundle the paper's method.
    pub fn home_variant(&self) -> &Arc<Variant> {
        match self.bundle_jobs().iter().find(|job| has_every_technique(job)) {
            Some(job) => &job.variant,
            None => &self.variant,
        }
    }

    /// The variant to show on the question at `position`: that on show, unless a read-only bundle lacks its trial there.
    pub(super) fn variant_at(&self, position: usize) -> Arc<Variant> {
        if self.set.is_read_only() && self.summaries(position).is_empty() {
            return self.home_variant().clone();
        }
        self.job.variant.clone()
    }

    /// The set-up whose judge marks the trial on show.
    pub fn judging_setup(&self) -> &Setup {
        match &self.set.read_only {
            Some(bundle) => &bundle.setup,
            None => &self.setup,
        }
    }

    /// Whether the set is a read-only bundle. If so, tells the user how to get a trial that can be changed.
    pub fn refuses_as_read_only(&mut self) -> bool {
        if self.set.is_read_only() {
            self.say(format!(
                "That takes a live model; these trials are read-only. {} on one runs a model; {} chooses which.",
                self.key(Action::Run),
                self.key(Action::Model)
            ));
        }
        self.set.is_read_only()
    }
}
