//! What the store has of a trial. None of it makes a call.

use super::{Error, Workspace};
use crate::method::Setup;
use crate::trial::{Job, Judge, JudgeName, Judgement, Note, Review, Trace, Trial, Verdict};

/// What stands around a trial.
#[derive(Default)]
pub struct TrialContext {
    /// The same question's trial from before the variant changed, which stale panes show.
    pub earlier: Option<Trial>,
    pub interventions: Vec<(Job, Verdict)>,
    pub note: Note,
    /// The user's labels on its narrative.
    pub review: Option<Review>,
    /// Every judge's that could be read, the oldest first.
    pub judgements: Vec<(JudgeName, Judgement)>,
    pub trace: Option<Trace>,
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
        let earlier = match before.map(|job| store.trial(job, judge.as_slice())).transpose()? {
            Some(Some(earlier)) => Some(earlier),
            _ => store.latest_trial(&trial.job, judge.as_slice())?,
        };
        let stored = trial.narrative().map(|narrative| store.judgements(narrative)).transpose()?;
        Ok(TrialContext {
            earlier,
            interventions: store.interventions(&trial.job)?,
            trace: store.trace(trial)?,
            note: store.note(trial)?,
            review: trial.narrative().map(|narrative| store.review(narrative)).transpose()?.flatten(),
            judgements: stored
                .into_iter()
                .flatten()
                .filter_map(|one| Some((one.judge, one.judgement.ok()?)))
                .collect(),
        })
    }
}
