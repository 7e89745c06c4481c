//! Saving what a user says about a trial: notes, corrections, and labels on its narrative.

use super::{Error, Workspace};
use crate::trial::{Note, Review, Trial};

impl Workspace {
    pub fn note(&self, trial: &Trial) -> Result<Note, Error> {
        Ok(self.store().note(trial)?)
    }

    /// Saves a trial's star, tags, text and correction. A correction counts for every trial with the same reply.
    pub fn save_note(&self, trial: &Trial, note: &Note) -> Result<(), Error> {
        Ok(self.store().save_note(trial, note)?)
    }

    /// Saves the user's labels on a narrative, for every trial that has this narrative.
    pub fn save_review(&self, narrative: &str, review: &Review) -> Result<(), Error> {
        Ok(self.store().save_review(narrative, review)?)
    }
}
