//! Replays a trial: runs its method on stored replies alone, to see what the store has of it. No call is made.
//!
//! A *job* says what to run, and a *trial* is a job with its replies. A trial's *verdict* is how it ended: right, wrong,
//! without an answer or in error. The judge has no part in that, and only marks the techniques in the story.

use std::sync::Arc;

use futures_util::FutureExt;

use super::judging::{self, JudgeReuse};
use super::runner::{LookedUp, Runner, with_flags};
use super::{Engine, lock};
use crate::method;
use crate::trial::{Job, Judge, Outcome, StageName, Trial, TrialId, identity};
use crate::workspace::store::{Needed, StoreError};

/// A trial as far as the stored replies go.
pub struct Replay {
    pub trial: Trial,
    /// Every call that the trial came across, stored or not.
    pub calls: Vec<LookedUp>,
}

impl Engine {
    /// Replays the method, and then the judge if one is given.
    pub(super) fn replay(
        self: &Arc<Self>,
        job: Job,
        judge: Option<&Judge>,
        reuse: JudgeReuse,
    ) -> Result<Replay, StoreError> {
        let runner = Runner::new(self, job, None);
        let replay = async {
            if let (Ok(()), Some(judge)) = (runner.solve().await, judge) {
                // The trial's record shows why a judge did not get to its end.
                let _ = runner.judge(judge, reuse).await;
            }
        };
        // A runner without options only reads the store, so the future never waits and has ended after one poll.
        replay.now_or_never();
        if let Some(error) = lock(&runner.store_error).take() {
            return Err(error);
        }
        let calls = std::mem::take(&mut *lock(&runner.looked_up));
        Ok(Replay { trial: runner.into_trial(), calls })
    }

    fn replay_method(self: &Arc<Self>, job: Job) -> Result<Trial, StoreError> {
        Ok(self.replay(job, None, JudgeReuse::default())?.trial)
    }

    /// Whether the method would get to its end without a new call.
    pub fn is_stored(self: &Arc<Self>, job: Job) -> Result<bool, StoreError> {
        let trial = self.replay_method(job)?;
        if trial.verdict.is_some() {
            return Ok(true);
        }
        if trial.stages.iter().any(|stage| !stage.is_finished() && stage.id.name != StageName::FOLLOW_UP) {
            return Ok(false);
        }
        // Only the follow-up is missing, which asks again for an answer. If it failed for good, the stored trial has
        // no answer, and that is a result.
        let stored = self.store.trial(trial.job, &[])?;
        Ok(stored.is_some_and(|stored| stored.outcome() == Some(Outcome::NoAnswer)))
    }

    /// What the store has of a trial, with the error that it last ended in, if any.
    pub fn look_up(self: &Arc<Self>, job: Job, judge: Option<&Judge>) -> Result<Trial, StoreError> {
        let mut trial = self.replay(job, judge, JudgeReuse::default())?.trial;
        if trial.verdict.is_some() {
            return Ok(trial);
        }
        let Some(stored) = self.store.trial(trial.job.clone(), judge.map(Judge::name).as_slice())? else {
            return Ok(trial);
        };
        if stored.outcome() != Some(Outcome::Error) {
            // The trial is finished though the replay lacks a reply: an older `sot` made it with other prompts.
            return Ok(stored);
        }
        for stage in &mut trial.stages {
            if let Some(failed) = stored.stage(stage.id)
                && !stage.is_finished()
                && !failed.is_finished()
            {
                stage.state = failed.state.clone();
            }
        }
        Ok(Trial { verdict: stored.verdict, ..trial })
    }

    /// The stored calls and stories that these jobs would use, and that a deletion must therefore keep.
    pub fn needed_by(self: &Arc<Self>, jobs: Vec<Job>) -> Result<Vec<Needed>, StoreError> {
        let mut needed = Vec::new();
        for job in jobs {
            let variant = job.variant.id();
            let trial = self.replay_method(job)?;
            for stage in &trial.stages {
                if let (true, Some(key)) = (stage.is_finished(), stage.key) {
                    needed.push(Needed { variant, digest: key.0 });
                }
            }
            if let Some(narrative) = trial.narrative() {
                needed.push(Needed { variant, digest: identity::text(narrative) });
            }
        }
        Ok(needed)
    }

    /// Reads the answers and judgements of stored trials again, and saves what comes out.
    pub fn rescore(self: &Arc<Self>, trials: &[TrialId]) -> Result<(), StoreError> {
        for &id in trials {
            let Some(job) = self.store.job(id)? else { continue };
            let replayed = self.replay_method(job.clone())?;
            if let Some(narrative) = replayed.narrative() {
                judging::read_again(&self.store, narrative)?;
            }
            // Replaying an imported trial only copies its old verdict, so its answer is read again below instead.
            let is_copied = job.variant.origin.is_some() && job.variant.method.last().is_single();
            if replayed.verdict.is_some() && !is_copied {
                self.store.save_trial(&replayed)?;
            } else if let Some(stored) = self.store.trial(job, &[])? {
                self.rescore_last_replies(stored)?;
            }
        }
        Ok(())
    }

    /// Rescores a trial that cannot be replayed, such as one for which the method would now make another call.
    fn rescore_last_replies(&self, stored: Trial) -> Result<(), StoreError> {
        let Some(verdict) = method::reread(&stored) else { return Ok(()) };
        if let Some(narrative) = stored.narrative() {
            judging::read_again(&self.store, narrative)?;
        }
        self.store.save_trial(&Trial { verdict: Some(with_flags(verdict, &stored)), ..stored })
    }
}
