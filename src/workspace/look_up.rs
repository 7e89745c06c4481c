//! What the store has of a trial. None of it makes a call.

use super::{Error, Workspace};
use crate::method::Setup;
use crate::trial::{Job, Judge, Note, Trial, Verdict};

/// What stands around a trial.
#[derive(Default)]
pub struct TrialContext {
    /// The same question's trial from before the variant changed, which stale panes show.
    pub earlier: Option<Trial>,
    pub interventions: Vec<(Job, Verdict)>,
    pub note: Note,
}

impl Workspace {
    /// With as many stages as are stored, and the judgement of the set-up's judge.
    pub fn look_up(&self, job: Job, setup: &Setup) -> Result<Trial, Error> {
        let judge = setup.judge_of(&job.variant);
        Ok(self.engine.look_up(job, judge.as_ref())?)
    }

    /// Whether the method would get to its end without a new call.
    pub fn is_stored(&self, job: Job) -> Result<bool, Error> {
        Ok(self.engine.is_stored(job)?)
    }

    /// `before` is the job under the variant that was in use before, if there was one.
    pub fn context(&self, trial: &Trial, before: Option<Job>, setup: &Setup) -> Result<TrialContext, Error> {
        let store = self.store();
        let judge = setup.judge_of(&trial.job.variant).as_ref().map(Judge::name);
        let earlier = match before.map(|job| store.trial(job, judge.as_deref())).transpose()? {
            Some(Some(earlier)) => Some(earlier),
            _ => store.latest_trial(&trial.job, judge.as_deref())?,
        };
        Ok(TrialContext {
            earlier,
            interventions: store.interventions(&trial.job)?,
            note: store.note(trial)?,
        })
    }
}
