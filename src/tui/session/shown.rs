//! Which trial is on show, and what the store has said of it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use crate::trial::{Digest, Job, Review, Trial, TrialId, Variant};
use crate::workspace::{OpenSet, TrialContext};

/// The store's answer about the trials on screen.
#[derive(Default)]
pub struct Stored {
    /// The trial on show, and then those that the screen has asked for.
    pub trials: Vec<Trial>,
    pub context: TrialContext,
}

#[derive(Default)]
pub struct LookUps {
    /// The trials of the latest look-up. Emptying this asks for them again.
    pub trials: Vec<TrialId>,
    /// The numbers of the latest look-up, and of the latest that was answered.
    pub asked: u64,
    pub answered: u64,
    /// Since when a trial that is to be shown has been awaited.
    pub awaited_since: Option<Instant>,
}

pub struct ShownTrial {
    pub job: Job,
    /// The index of the job's question in the set.
    pub position: usize,
    /// The job's trial with nothing run.
    blank: Trial,
    pub stored: Stored,
    pub look_ups: LookUps,
    /// How the trial's last run ended, with what the store does not keep: a cancelled text, a judge's error.
    pub last_run: Option<Trial>,
    /// The last other variant whose result was on show.
    pub variant_before: Option<Arc<Variant>>,
    /// The recorded trial from which the user went on with a live model. It fills the panes until that has run.
    pub left_recording: Option<Trial>,
    pub pinned: Option<Job>,
    /// The labels that were edited here, by story. The store may not have them yet.
    pub edited_reviews: HashMap<Digest, Review>,
}

impl ShownTrial {
    pub fn new(job: Job, set: &OpenSet) -> Self {
        // In the recording, a story is compared with the same model's answer without one.
        let recorded = set.read_only.iter().flat_map(|recording| &recording.jobs);
        let without_story = recorded.map(|job| &job.variant).find(|variant| !variant.narrates());
        Self {
            position: set.questions.iter().position(|question| *question == job.question).unwrap_or(0),
            blank: Trial::new(job.clone()),
            job,
            stored: Stored::default(),
            look_ups: LookUps::default(),
            last_run: None,
            variant_before: without_story.cloned(),
            left_recording: None,
            pinned: None,
            edited_reviews: HashMap::new(),
        }
    }

    pub fn id(&self) -> TrialId {
        self.blank.id
    }

    pub fn blank(&self) -> &Trial {
        &self.blank
    }

    pub fn find(&self, id: TrialId) -> Option<&Trial> {
        self.last_run.iter().chain(&self.stored.trials).find(|trial| trial.id == id)
    }

    /// The recorded trial that the user went on from, while its question is on show.
    pub fn recorded_before(&self) -> Option<&Trial> {
        self.left_recording.as_ref().filter(|recorded| recorded.question.id == self.job.question.id)
    }

    /// Whether the store has yet to answer about the trials on screen.
    pub fn is_awaited(&self) -> bool {
        self.look_ups.awaited_since.is_some()
    }

    /// Puts another job on show, and has it looked up.
    pub fn replace(&mut self, job: Job, set: &OpenSet) {
        if job.question != self.job.question {
            let position = set.questions.iter().position(|question| *question == job.question);
            self.position = position.unwrap_or(self.position);
        }
        self.blank = Trial::new(job.clone());
        self.job = job;
        self.stored.context = TrialContext::default();
        self.look_ups.awaited_since.get_or_insert_with(Instant::now);
        self.look_up_again();
    }

    pub fn look_up_again(&mut self) {
        self.last_run = None;
        self.look_ups.trials.clear();
    }
}
