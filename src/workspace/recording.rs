//! The recording: a bundle of real trials that ships with `sot`, so that there is something to see before any model has run.

use std::io::Write;

use anyhow::Context;

use super::{Error, OpenSet, SetSource, Workspace};
use crate::file::TemporaryFolder;

/// The name that opens the recording in place of a file.
pub const RECORDING: &str = "recorded";

/// Made by `sample_data/record.sh`.
const BUNDLE: &[u8] = include_bytes!("../../sample_data/recording.sot");

impl Workspace {
    /// Opens a set for the explorer, which can show the recording too.
    pub fn open_to_explore(&self, source: &SetSource) -> Result<OpenSet, Error> {
        if source.is_named(RECORDING) {
            return self.open_recording(&self.open_set(&SetSource::samples())?);
        }
        self.open_set(source)
    }

    /// Opens the recording as a read-only bundle, from which a live model goes on with the `samples`.
    pub fn open_recording(&self, samples: &OpenSet) -> Result<OpenSet, Error> {
        let open = || {
            let folder = TemporaryFolder::new()?;
            folder.create("recording.sot")?.write_all(BUNDLE)?;
            self.open_read_only(&folder.join("recording.sot"), SetSource::named(RECORDING), samples.clone())
        };
        open().context("the recorded trials cannot be opened").map_err(Error::Questions)
    }
}
