//! The format of a bundle, and opening one. A bundle is a zip of a manifest, each variant's prompts, and a store.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::archive::Archive;
use super::completeness;
use crate::file::TemporaryFolder;
use crate::model::Models;
use crate::trial::Results;
use crate::workspace::run::Engine;
use crate::workspace::store::Store;

pub(super) const MANIFEST: &str = "sot-bundle.json";
pub(super) const STORE: &str = "results.db";

/// Raise this when an older release would misread a bundle. The store inside has a version of its own.
pub(super) const VERSION: u32 = 1;

/// The most that a bundle may expand to, on disk.
pub(super) const MOST_BYTES: u64 = 2 << 30;

const DAMAGED: &str = "it is damaged; have it exported again";

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub version: u32,
    #[serde(default)]
    pub generator: String,
    #[serde(default)]
    pub reminder: Option<String>,
    /// The command that runs each variant again, by the variant's name. These are for people, and never run.
    #[serde(default)]
    pub commands: BTreeMap<String, String>,
    /// How many things of each kind the store holds. A bundle of version 1 may have no counts.
    pub contents: Option<Map<String, Value>>,
    /// Notes on what a slice does not hold, and why.
    #[serde(default)]
    pub left_out: Vec<String>,
}

pub(super) fn temporary_folder() -> Result<TemporaryFolder> {
    TemporaryFolder::new().context("cannot make a temporary folder; set TMPDIR to one with room")
}

/// A bundle that has been unpacked and found whole.
pub struct Bundle {
    pub store: Store,
    /// The results on each set, of which there is at least one.
    pub sets: Vec<Results>,
    pub(super) left_out: Vec<String>,
    _folder: TemporaryFolder,
}

impl Bundle {
    /// Unpacks and checks a bundle. Answers that an older release read are read again. None of `models` is called.
    pub fn open(path: &Path, models: Arc<dyn Models>) -> Result<Self> {
        Self::unpack(path, models).with_context(|| format!("nothing is imported from {}", path.display()))
    }

    fn unpack(path: &Path, models: Arc<dyn Models>) -> Result<Self> {
        let mut archive = Archive::open(path, MOST_BYTES)?;
        let manifest: Manifest = serde_json::from_slice(&archive.read(MANIFEST)?).context(DAMAGED)?;
        ensure!(
            manifest.version <= VERSION,
            "it was written by a newer sot (bundle format {}; this one reads up to {VERSION}); update sot",
            manifest.version
        );
        // Reading an entry tests its checksum.
        for name in archive.names().iter().filter(|name| *name != STORE) {
            archive.copy(name, std::io::sink())?;
        }
        let folder = temporary_folder()?;
        archive.copy(STORE, folder.create(STORE)?)?;
        let store = Store::open_received(&folder.join(STORE))?.context(DAMAGED)?;
        // The calls are most of a store, so another thread reads those meanwhile.
        let second_connection = store.connect_again()?;
        let (sets, calls_are_intact) = std::thread::scope(|threads| {
            let calls = threads.spawn(move || second_connection.are_calls_intact());
            (checked_results(&store, &manifest, models), matches!(calls.join(), Ok(Ok(true))))
        });
        let sets = sets?;
        ensure!(calls_are_intact, DAMAGED);
        Ok(Self { store, sets, left_out: manifest.left_out, _folder: folder })
    }
}

/// Reads the results in a bundle's store, and fails if any row of them is lacking or damaged.
fn checked_results(store: &Store, manifest: &Manifest, models: Arc<dyn Models>) -> Result<Vec<Results>> {
    // The store lists the newest set first.
    let names = store.sets().context(DAMAGED)?;
    let read_sets = || names.iter().rev().map(|set| store.results(&set.name).context(DAMAGED)).collect();
    let read: Result<Vec<Results>> = read_sets();
    let mut sets = read?;
    match (&manifest.contents, &sets[..]) {
        (Some(listed), [_, ..]) => completeness::check_counts(store, &sets, listed)?,
        (None, [results]) => completeness::check_references(store, results, manifest.commands.values())?,
        _ => bail!(DAMAGED),
    }
    let outdated = store.outdated_trials().context(DAMAGED)?;
    if !outdated.is_empty() {
        Engine::new(store.connect_again()?, models, Default::default(), 1, None)
            .rescore(&outdated)
            .context(DAMAGED)?;
        sets = read_sets()?;
    }
    for results in &sets {
        store.in_one_transaction(|| completeness::read_trials(store, results)).context(DAMAGED)?;
        ensure!(store.take_damaged().is_empty() && !results.trials.is_empty(), DAMAGED);
    }
    Ok(sets)
}
