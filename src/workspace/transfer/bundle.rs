//! A study in one file: a zip of a manifest, a store with the chosen results, and each variant's prompts.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::archive::{self, Archive};
use super::completeness::{Contents, Inventory};
use super::{Exported, Imported, copy, paths, sets};
use crate::analysis::{BorrowedStories, GENERATOR, GPQA_REMINDER, Scope, withhold_proposed_causes};
use crate::file::TemporaryFolder;
use crate::model::{Bodies, Models};
use crate::trial::{Digest, JudgeName, Results};
use crate::workspace::run::Engine;
use crate::workspace::store::Store;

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
    /// The first release wrote none.
    contents: Option<Contents>,
    /// What a slice does not hold, and why.
    #[serde(default)]
    left_out: Vec<String>,
}

fn temporary_folder() -> Result<TemporaryFolder> {
    TemporaryFolder::new().context("cannot make a temporary folder; set TMPDIR to one with room")
}

/// How to run a variant again: a command line, and the files that it names.
pub struct Recipe {
    pub command: String,
    pub files: Vec<(String, String)>,
}

/// Writes the trials in `scope`, with no text from outside its slice. `judge` is the one whose counts its reports are to show.
/// `recipe` gets each variant as the bundle has it.
pub fn write(
    path: &Path,
    store: &Store,
    results: &Results,
    scope: &Scope,
    judge: Option<String>,
    recipe: impl Fn(&Results, usize) -> Result<Option<Recipe>>,
) -> Result<Exported> {
    let borrowed = BorrowedStories::find(results, scope, store)?;
    let mut results = std::borrow::Cow::Borrowed(results);
    results.to_mut().trials.retain(|trial| !borrowed.has(trial.id));
    let mut left_out = Vec::from_iter(borrowed.note_on_trials());
    left_out.extend(withhold_proposed_causes(&mut results, scope));
    let results = &results;
    ensure!(
        results.trials.iter().any(|trial| scope.has_trial(results, trial)),
        "the slice leaves no trial to export; choose other variants or questions. {}",
        left_out.join(" ")
    );

    let folder = temporary_folder()?;
    folder.create(STORE)?;
    let file = folder.join(STORE);
    let (inner, _) = Store::open(&file, &Bodies::default())?;
    let kept = (0..results.questions.len()).filter(|&index| scope.has_question(index));
    let questions = Vec::from_iter(kept.map(|index| results.questions[index].clone()));
    let set = sets::find_or_add(&inner, &results.set, &questions, results.is_gpqa, results.held_out)?;
    copy::results(store, &inner, &set, results, scope)?;
    judge.map_or(Ok(()), |judge| inner.favour_judge(&paths::judge(&JudgeName(judge)).0))?;
    let held = inner.results(&set)?;
    let contents = Some(Inventory::take(&inner, &held)?.contents);
    // Closing it folds its log into the file.
    drop(inner);
    archive::check_size(file.metadata()?.len(), MOST_BYTES - (MOST_BYTES >> 6))?;

    let (mut commands, mut files) = (BTreeMap::new(), Vec::new());
    for (index, named) in held.variants.iter().enumerate() {
        if let Some(recipe) = recipe(&held, index)? {
            commands.insert(named.name.clone(), recipe.command);
            files.extend(recipe.files);
        }
    }
    let reminder = results.is_gpqa.then(|| GPQA_REMINDER.into());
    let manifest =
        Manifest { version: VERSION, generator: GENERATOR.into(), reminder, commands, contents, left_out };
    archive::write(path, |archive| {
        archive.add_json(MANIFEST, &manifest)?;
        files.iter().try_for_each(|(name, text)| archive.add(name, text.as_bytes()))?;
        archive.add(STORE, File::open(&file)?)
    })?;
    Ok(Exported { trials: held.trials.len(), variants: held.variants.len(), left_out: manifest.left_out })
}

/// A bundle that has been unpacked and read through.
pub struct Bundle {
    pub store: Store,
    pub results: Results,
    left_out: Vec<String>,
    _folder: TemporaryFolder,
}

impl Bundle {
    /// Its replies are read again if an older reader read them. None of `models` is called.
    pub fn open(path: &Path, models: Arc<dyn Models>) -> Result<Self> {
        Self::unpack(path, models).with_context(|| format!("nothing is imported from {}", path.display()))
    }

    fn unpack(path: &Path, models: Arc<dyn Models>) -> Result<Self> {
        const DAMAGED: &str = "it is damaged; have it exported again";
        let mut archive = Archive::open(path, MOST_BYTES)?;
        let Manifest { version, commands, contents, left_out, .. } =
            serde_json::from_slice(&archive.read(MANIFEST)?).context(DAMAGED)?;
        ensure!(
            version <= VERSION,
            "it was written by a newer sot (bundle format {version}; this one reads up to {VERSION}); update sot"
        );
        let folder = temporary_folder()?;
        for name in archive.names().iter().filter(|name| *name != STORE) {
            archive.copy(name, &mut std::io::sink())?;
        }
        archive.copy(STORE, &mut folder.create(STORE)?)?;
        let store = Store::open_received(&folder.join(STORE))?.context(DAMAGED)?;
        let set = store.sets().context(DAMAGED)?.into_iter().next().context(DAMAGED)?.name;
        let mut results = store.results(&set).context(DAMAGED)?;
        let inventory = Inventory::take(&store, &results).context(DAMAGED)?;
        match &contents {
            Some(listed) => inventory.check_against(listed)?,
            None => inventory.check_references(&store, &results, commands.values())?,
        }
        let outdated = store.outdated_trials().context(DAMAGED)?;
        if !outdated.is_empty() {
            Engine::new(store.connect_again()?, models, Default::default(), 1, None)
                .rescore(&outdated)
                .context(DAMAGED)?;
            results = store.results(&set).context(DAMAGED)?;
        }
        copy::read_through(&store, &results).context(DAMAGED)?;
        ensure!(store.take_damaged().is_empty() && !results.trials.is_empty(), DAMAGED);
        Ok(Self { store, results, left_out, _folder: folder })
    }

    /// Adds its trials alone, to whichever sets have their questions.
    pub fn set_apart_in(&self, store: &Store, origin: Digest) -> Result<()> {
        Ok(copy::set_apart(&self.store, store, &self.results, origin)?)
    }

    /// Doing it twice is the same as once.
    pub fn merge_into(&self, store: &Store) -> Result<Imported> {
        let Results { set, questions, is_gpqa, held_out, .. } = &self.results;
        let set = sets::find_or_add(store, set, questions, *is_gpqa, *held_out)?;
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
        let notes = self.left_out.iter().map(|note| format!("the bundle says: {note}")).collect();
        Ok(Imported {
            set,
            variants,
            reused_calls: 0,
            is_gpqa: *is_gpqa,
            warnings: Vec::from_iter(warning),
            notes,
        })
    }
}
