//! The real trials that ship with `sot`, so that there is something to see before any model has run.

use std::io::Write;

use anyhow::{Context, Result};

use super::{Error, OpenSet, SetSource, Workspace};
use crate::file::TemporaryFolder;
use crate::trial::{Part, RECORDED, RECORDED_ORIGIN, Summary};
use crate::workspace::store::RECORDED_SUFFIX;
use crate::workspace::transfer::bundle::Bundle;

/// Made by `sample_data/record.sh`. It may only grow, since stores hold the trials of earlier releases.
const BUNDLE: &[u8] = include_bytes!("../../sample_data/recording.sot");

/// The key, in the store's state, of the size of the recording that has been added.
const ADDED: &str = "recording-size";

impl Workspace {
    /// The samples, with the recorded trials in place of the user's.
    pub fn open_recording(&self, samples: &OpenSet) -> Result<OpenSet, Error> {
        self.add_recording().context("the recorded trials cannot be opened").map_err(Error::Questions)?;
        let name = samples.name.clone() + RECORDED_SUFFIX;
        let results = self.store().results(&name)?;
        let mut trials = Vec::from_iter(&results.trials);
        trials.sort_by_key(|trial| !is_misled_by_its_story(trial));
        let recorded = trials.into_iter().map(|trial| results.job(trial)).collect();
        Ok(OpenSet { source: SetSource::named(RECORDED), name, recorded, ..samples.clone() })
    }

    /// [`Self::open_set`] for the explorer, which can show the recording too.
    pub fn open_to_explore(&self, source: &SetSource) -> Result<OpenSet, Error> {
        match source.is_recording() {
            true => self.open_recording(&self.open_set(&SetSource::samples())?),
            false => self.open_set(source),
        }
    }

    fn add_recording(&self) -> Result<()> {
        if self.store().recall(ADDED)? == Some(BUNDLE.len()) {
            return Ok(());
        }
        let folder = TemporaryFolder::new()?;
        folder.create("recording.sot")?.write_all(BUNDLE)?;
        Bundle::open(&folder.join("recording.sot"), self.client.clone())?
            .set_apart_in(self.store(), RECORDED_ORIGIN)?;
        Ok(self.store().remember(ADDED, &BUNDLE.len())?)
    }
}

/// Such a trial shows best what the explorer is for, so it comes first.
fn is_misled_by_its_story(trial: &Summary) -> bool {
    trial.needs_cause() && trial.turning_point().is_some_and(|point| point.part == Part::Story)
}

impl OpenSet {
    pub fn is_recording(&self) -> bool {
        !self.recorded.is_empty()
    }

    /// The same questions, with the user's own trials.
    pub fn without_recording(&self) -> Self {
        let name = self.name.trim_end_matches(RECORDED_SUFFIX).into();
        Self { source: SetSource::samples(), name, recorded: Vec::new(), ..self.clone() }
    }
}
