//! A study in one file: a zip of a manifest, a store with the chosen results, and each variant's prompts.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::archive::{self, Archive};
use super::{Imported, copy, paths, sets};
use crate::analysis::{GENERATOR, GPQA_REMINDER, Scope};
use crate::model::{Bodies, Models};
use crate::run::Engine;
use crate::store::Store;
use crate::trial::{Digest, JudgeName, Results};

pub const MANIFEST: &str = "sot-bundle.json";
const STORE: &str = "results.db";

/// Raise it when an older release would misread a bundle. The store inside has a version of its own.
const VERSION: u32 = 1;

/// What a bundle may expand to, on disk.
const MOST_BYTES: u64 = 2 << 30;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    #[serde(default)]
    generator: String,
    #[serde(default)]
    reminder: Option<String>,
    /// For people. Nothing runs them.
    #[serde(default)]
    commands: BTreeMap<String, String>,
}

/// How to run a variant again: a command line, and the files that it names.
pub struct Recipe {
    pub command: String,
    pub files: Vec<(String, String)>,
}

/// Writes the trials in `scope`, and returns what it holds. `judge` is the one whose counts its reports are to show.
/// `recipe` gets each variant as the bundle has it.
pub fn write(
    path: &Path,
    store: &Store,
    results: &Results,
    scope: &Scope,
    judge: Option<String>,
    recipe: impl Fn(&Results, usize) -> Result<Option<Recipe>>,
) -> Result<Imported> {
    let folder =
        tempfile::tempdir().context("cannot make a temporary folder; set TMPDIR to one with room")?;
    let file = folder.path().join(STORE);
    let (inner, _) = Store::open(&file, &Bodies::default())?;
    let is_kept =
        |index: &usize| scope.slice.as_ref().is_none_or(|slice| slice.questions.binary_search(index).is_ok());
    let questions = Vec::from_iter(
        (0..results.questions.len()).filter(is_kept).map(|index| results.questions[index].clone()),
    );
    let set = sets::receive(&inner, &results.set, &questions, results.is_gpqa, results.held_out)?;
    let variants = copy::results(store, &inner, &set, results, scope)?;
    judge.map_or(Ok(()), |judge| inner.favour_judge(&paths::judge(&JudgeName(judge)).0))?;
    let held = inner.results(&set)?;
    // Closing it folds its log into the file.
    drop(inner);
    archive::within_limit(file.metadata()?.len().into(), MOST_BYTES - (MOST_BYTES >> 6))?;

    let (mut commands, mut files) = (BTreeMap::new(), Vec::new());
    for (index, named) in held.variants.iter().enumerate() {
        if let Some(recipe) = recipe(&held, index)? {
            commands.insert(named.name.clone(), recipe.command);
            files.extend(recipe.files);
        }
    }
    let reminder = results.is_gpqa.then(|| GPQA_REMINDER.into());
    archive::write(path, |archive| {
        archive.add_json(
            MANIFEST,
            &Manifest { version: VERSION, generator: GENERATOR.into(), reminder, commands },
        )?;
        files.iter().try_for_each(|(name, text)| archive.add(name, text.as_bytes()))?;
        archive.add(STORE, File::open(&file)?)
    })?;
    Ok(Imported { set, variants, is_gpqa: results.is_gpqa, warnings: Vec::new() })
}

/// A bundle that has been unpacked and read through.
pub struct Bundle {
    pub store: Store,
    pub results: Results,
    _folder: tempfile::TempDir,
}

impl Bundle {
    /// Its replies are read again if an older reader read them. None of `models` is called.
    pub fn open(path: &Path, models: Arc<dyn Models>) -> Result<Self> {
        Self::unpack(path, models).with_context(|| format!("nothing is imported from {}", path.display()))
    }

    fn unpack(path: &Path, models: Arc<dyn Models>) -> Result<Self> {
        const DAMAGED: &str = "it is damaged; have it exported again";
        let mut archive = Archive::open(path, MOST_BYTES)?;
        let Manifest { version, .. } = serde_json::from_slice(&archive.read(MANIFEST)?).context(DAMAGED)?;
        ensure!(
            version <= VERSION,
            "it was written by a newer sot (bundle format {version}; this one reads up to {VERSION}); update sot"
        );
        let folder =
            tempfile::tempdir().context("cannot make a temporary folder; set TMPDIR to one with room")?;
        for name in archive.names().iter().filter(|name| *name != STORE) {
            archive.copy(name, &mut std::io::sink())?;
        }
        archive.copy(STORE, &mut File::create(folder.path().join(STORE))?)?;
        let store = Store::open_received(&folder.path().join(STORE))?.context(DAMAGED)?;
        Engine::new(store.connect_again()?, models, 1, None)
            .rescore(&store.outdated_trials().context(DAMAGED)?)
            .context(DAMAGED)?;
        let results =
            store.results(&store.sets().context(DAMAGED)?.first().context(DAMAGED)?.name).context(DAMAGED)?;
        copy::read_through(&store, &results).context(DAMAGED)?;
        ensure!(store.take_damaged().is_empty() && !results.trials.is_empty(), DAMAGED);
        Ok(Self { store, results, _folder: folder })
    }

    /// Adds its trials alone, to whichever sets have their questions.
    pub fn set_apart_in(&self, store: &Store, origin: Digest) -> Result<()> {
        Ok(copy::set_apart(&self.store, store, &self.results, origin)?)
    }

    /// Doing it twice is the same as once.
    pub fn merge_into(&self, store: &Store) -> Result<Imported> {
        let Results { set, questions, is_gpqa, held_out, .. } = &self.results;
        let set = sets::receive(store, set, questions, *is_gpqa, *held_out)?;
        // In a store that has results, this would change whose counts those show.
        if let Some(judge) =
            self.store.favoured_judge()?.filter(|_| store.variants().is_ok_and(|all| all.is_empty()))
        {
            store.favour_judge(&judge)?;
        }
        let own_share = store.held_out(&set)?;
        let warning = (own_share != *held_out).then(|| {
            format!("the bundle holds out {held_out} of the questions, and your set {set} {own_share}, so reports split them otherwise; `sot {set} --held-out {held_out}` takes its share")
        });
        let all = Scope { variants: (0..self.results.variants.len()).collect(), ..Scope::default() };
        let variants = copy::results(&self.store, store, &set, &self.results, &all)?;
        Ok(Imported { set, variants, is_gpqa: *is_gpqa, warnings: Vec::from_iter(warning) })
    }
}
