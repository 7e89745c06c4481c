//! Writes results as a bundle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};

use super::bundle::{MANIFEST, MOST_BYTES, Manifest, STORE, VERSION, temporary_folder};
use super::copy::copy_results;
use super::{Exported, archive, local_paths};
use crate::analysis::{BorrowedStories, GENERATOR, GPQA_REMINDER, ScopedResults, withhold_proposed_causes};
use crate::method::Setup;
use crate::trial::{IMPORTED, JudgeChoice, JudgeName, Results};
use crate::workspace::store::Store;
use crate::workspace::{Workspace, command};

/// How to run a variant of a bundle again.
struct Recipe {
    command: String,
    /// The name in the bundle and the text of each file that the command needs.
    files: Vec<(String, String)>,
}

impl Workspace {
    /// Writes the trials in each set's scope as a bundle, with no text from outside its slice. `judge` is the judge
    /// whose counts the bundle's reports are to show, if not the usual one.
    pub fn export_bundle(
        &self,
        path: &Path,
        study: Vec<ScopedResults>,
        judge: Option<String>,
    ) -> Result<Exported> {
        let folder = temporary_folder()?;
        folder.create(STORE)?;
        let store = Store::open_scratch(&folder.join(STORE))?;
        let mut left_out = Vec::new();
        let mut names = Vec::new();
        // The summaries of the trials are most of the memory in use, so each set's are dropped once it is copied.
        for ScopedResults { mut results, scope } in study {
            let borrowed = BorrowedStories::find(&results, &scope, self.store())?;
            results.to_mut().trials.retain(|trial| !borrowed.has(trial.id));
            left_out.extend(borrowed.note_on_trials());
            left_out.extend(withhold_proposed_causes(&mut results, &scope));
            if scope.trials(&results).next().is_none() {
                continue;
            }
            let in_scope = (0..results.questions.len()).filter(|&index| scope.has_question(index));
            let questions = Vec::from_iter(in_scope.map(|index| results.questions[index].clone()));
            let Results { set, is_gpqa, held_out, .. } = &*results;
            let name = store.save_set(&format!("{IMPORTED}:{set}:1"), set, *is_gpqa, &questions)?;
            store.hold_out(&name, held_out.share)?;
            copy_results(self.store(), &store, &name, &results, &scope)?;
            names.push(name);
        }
        ensure!(
            !names.is_empty(),
            "the slice leaves no trial to export; choose other variants or questions. {}",
            left_out.join(" ")
        );
        if let Some(judge) = judge.or(self.store().favoured_judge()?) {
            store.favour_judge(&local_paths::hidden_in_judge(&JudgeName(judge)).0)?;
        }
        let bundled = names.iter().map(|name| store.results(name)).collect::<Result<Vec<_>, _>>()?;
        let counts = store.row_counts()?.into_iter().map(|rows| (rows.field.into(), rows.count.into()));
        let mut manifest = Manifest {
            version: VERSION,
            generator: GENERATOR.into(),
            reminder: bundled.iter().any(|set| set.is_gpqa).then(|| GPQA_REMINDER.into()),
            commands: BTreeMap::new(),
            contents: Some(counts.collect()),
            left_out,
        };
        drop(store);
        let store_file = File::open(folder.join(STORE))?;
        // The rest of the limit is for the manifest and the prompts.
        archive::check_size(store_file.metadata()?.len(), MOST_BYTES - MOST_BYTES / 64)?;

        let bundle_name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut files = BTreeMap::new();
        for results in &bundled {
            // The bundle's own name would run all its sets.
            let (first_step, place) = match bundled.len() {
                1 => (None, &*bundle_name),
                _ => (Some(shlex::try_join(["sot", "import", &bundle_name])?), results.set.as_str()),
            };
            for (index, named) in
                results.variants.iter().enumerate().filter(|(_, one)| one.variant.origin.is_none())
            {
                let recipe = self.recipe(results, index, place)?;
                let earlier = manifest.commands.remove(&named.name).or(first_step.clone());
                let steps = Vec::from_iter(earlier.into_iter().chain([recipe.command]));
                manifest.commands.insert(named.name.clone(), steps.join(" && "));
                files.extend(recipe.files);
            }
        }
        archive::write(path, |archive| {
            archive.add_json(MANIFEST, &manifest)?;
            for (name, text) in &files {
                archive.add(name, text.as_bytes())?;
            }
            archive.add_large(STORE, store_file)
        })?;
        Ok(Exported {
            trials: bundled.iter().map(|set| set.trials.len()).sum(),
            variants: BTreeSet::from_iter(bundled.iter().flat_map(|set| &set.variants).map(|named| named.id))
                .len(),
            left_out: manifest.left_out,
        })
    }

    /// Returns how to run the variant at `index` again on the questions at `place`, with its prompts in a folder of the bundle.
    fn recipe(&self, results: &Results, index: usize, place: &str) -> Result<Recipe> {
        let named = &results.variants[index];
        let trials = results.of_variant(index);
        let samples = trials.iter().filter(|trial| trial.is_counted).map(|trial| trial.sample + 1).max();
        let judge = named.judge_model().map_or(JudgeChoice::Off, JudgeChoice::Model);
        let setup = Setup { judge, ..Setup::new(named.variant.solver.clone()) }.adopting(&named.variant);
        let folder = format!("prompts/{}", named.id.short());
        let mut words = vec!["sot".into(), "run".into(), place.into()];
        words.extend(self.flags(&named.variant, &setup, samples.unwrap_or(1)));
        words.extend(["--prompts".into(), folder.clone()]);
        let asked = BTreeSet::from_iter(trials.iter().map(|trial| trial.question));
        // By its name, a set may be a larger one of the receiver's.
        if asked.len() < results.questions.len() || place == results.set {
            let ids = Vec::from_iter(asked.iter().map(|&question| results.questions[question].id.as_str()));
            words.push(format!("--id={}", ids.join(",")));
        }
        let mut files = Vec::new();
        for (name, text) in command::files(&named.variant, &setup)? {
            files.push((format!("{folder}/{name}"), text + "\n"));
        }
        Ok(Recipe { command: shlex::try_join(words.iter().map(String::as_str))?, files })
    }
}
