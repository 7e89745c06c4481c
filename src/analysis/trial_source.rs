//! How a report gets the texts of trials, which `Results` does not hold.

use anyhow::Result;

use crate::question::Question;
use crate::trial::{Job, JudgeName, Trial};

/// Reads stored trials whole, one at a time. The workspace supplies it.
pub trait TrialSource: Sync {
    /// Reads the job's trial, with its judgement by `judge`. Returns `None` if the trial has been deleted.
    fn read_trial(&self, job: Job, judge: Option<&JudgeName>) -> Result<Option<Trial>>;

    /// Reads the question whose story the control `swapped` gave to the job.
    fn read_donor(&self, job: &Job) -> Result<Option<Question>>;
}

/// A source with no trials, for tests of made-up results.
#[cfg(test)]
pub struct NoTrials;

#[cfg(test)]
impl TrialSource for NoTrials {
    fn read_trial(&self, _: Job, _: Option<&JudgeName>) -> Result<Option<Trial>> {
        Ok(None)
    }

    fn read_donor(&self, _: &Job) -> Result<Option<Question>> {
        Ok(None)
    }
}
