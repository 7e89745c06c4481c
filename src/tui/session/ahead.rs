//! Running the next questions while the user reads.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Plan, Purpose, RunId, Session};
use crate::trial::{Job, TrialId, Variant};
use crate::tui::keymap::Action;
use crate::tui::screens::Tab;

/// How far the key runs ahead where the settings say nothing.
const USUAL: usize = 2;

#[derive(Default)]
pub struct Ahead {
    /// Zero while it is off.
    pub count: usize,
    when_on: usize,
    /// The variant on which Enter was pressed. No other is paid for unasked.
    variant: Option<Arc<Variant>>,
    /// The trials begun since then, so that one that fails is not tried for ever.
    begun: HashMap<TrialId, RunId>,
}

impl Ahead {
    pub fn new(count: usize) -> Self {
        Self { count, when_on: if count == 0 { USUAL } else { count }, ..Self::default() }
    }

    /// Until Enter is pressed again.
    pub fn rest(&mut self) {
        self.variant = None;
    }
}

impl Session {
    pub fn run_and_go_ahead(&mut self) {
        self.leave_bundle();
        let started = self.runs_started;
        self.run_shown(None);
        if (self.runs_started > started || self.is_running()) && self.job.intervention.is_none() {
            self.ahead.variant = Some(self.job.variant.clone());
            self.ahead.begun.retain(|_, id| self.runs.iter().any(|run| run.id == *id));
        }
    }

    pub fn toggle_ahead(&mut self) {
        self.ahead.count = if self.ahead.count == 0 { self.ahead.when_on } else { 0 };
        self.ahead.rest();
        self.say(match self.ahead.count {
            0 => "Nothing runs ahead of you now.".into(),
            count => format!(
                "Once you press {}, the next {count} questions run as you read.",
                self.key(Action::Run)
            ),
        });
    }

    /// Starts the trials that have come within reach, and cancels those that have left it.
    pub(super) fn keep_ahead(&mut self) {
        self.ahead.variant.take_if(|variant| *variant != self.job.variant);
        let count = if self.ahead.variant.is_some() && !self.paused { self.ahead.count } else { 0 };
        // Moving through a list or typing a filter is not reading.
        if count > 0 && self.tab != Tab::Explorer {
            return;
        }
        let job = |&index: &usize| Job::new(self.job.variant.clone(), self.set.questions[index].clone());
        let next: Vec<Job> =
            self.selection.steps.iter().filter(|&&step| step > self.position).take(count).map(job).collect();
        let wanted: Vec<TrialId> = next.iter().map(Job::id).chain([self.blank.id]).collect();
        let mut begun = std::mem::take(&mut self.ahead.begun);
        begun.retain(|trial, _| wanted.contains(trial));
        self.cancel(|run| run.purpose == Purpose::Ahead && !begun.values().any(|id| *id == run.id));
        for (job, id) in next.into_iter().zip(wanted) {
            begun.entry(id).or_insert_with(|| self.launch(Plan::new(Purpose::Ahead, "", vec![job]), None));
        }
        self.ahead.begun = begun;
    }
}
