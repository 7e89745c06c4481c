//! Writes results as a bundle.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};

use super::bundle::{MANIFEST, MOST_BYTES, Manifest, STORE, VERSION, temporary_folder};
use super::copy::copy_results;
use super::{Exported, archive, local_paths, sets};
use crate::analysis::{BorrowedStories, GENERATOR, GPQA_REMINDER, Scope, withhold_proposed_causes};
use crate::method::Setup;
use crate::trial::{JudgeChoice, JudgeName, Results};
use crate::workspace::store::Store;
use crate::workspace::{Workspace, command};

/// How to run a variant of a bundle again.
struct Recipe {
    command: String,
    /// The name in the bundle and the text of each file that the command needs.
    files: Vec<(String, String)>,
}

impl Workspace {
    /// Writes the trials in `scope` as a bundle, with no text from outside the scope's slice. `judge` is the judge
    /// whose counts the bundle's reports are to show, if not the usual one.
    pub fn export_bundle(
        &self,
        path: &Path,
        mut results: Results,
        scope: &Scope,
        judge: Option<String>,
    ) -> Result<Exported> {
        let borrowed = BorrowedStories::find(&results, scope, self.store())?;
        results.trials.retain(|trial| !borrowed.has(trial.id));
        let mut results = Cow::Owned(results);
        let causes_note = withhold_proposed_causes(&mut results, scope);
        let left_out: Vec<String> = [borrowed.note_on_trials(), causes_note].into_iter().flatten().collect();
        ensure!(
            scope.trials(&results).next().is_some(),
            "the slice leaves no trial to export; choose other variants or questions. {}",
            left_out.join(" ")
        );

        let folder = temporary_folder()?;
        folder.create(STORE)?;
        let store = Store::open_scratch(&folder.join(STORE))?;
        let in_scope = (0..results.questions.len()).filter(|&index| scope.has_question(index));
        let questions = Vec::from_iter(in_scope.map(|index| results.questions[index].clone()));
        let set = sets::find_or_add(&store, &results.set, &questions, results.is_gpqa, results.held_out)?;
        copy_results(self.store(), &store, &set, &results, scope)?;
        if let Some(judge) = judge.or(self.store().favoured_judge()?) {
            store.favour_judge(&local_paths::hidden_in_judge(&JudgeName(judge)).0)?;
        }
        // The summaries of the trials are most of the memory in use, so only one set of them is kept at a time.
        drop(results);
        let bundled = store.results(&set)?;
        let counts = store.row_counts()?.into_iter().map(|rows| (rows.field.into(), rows.count.into()));
        let mut manifest = Manifest {
            version: VERSION,
            generator: GENERATOR.into(),
            reminder: bundled.is_gpqa.then(|| GPQA_REMINDER.into()),
            commands: BTreeMap::new(),
            contents: Some(counts.collect()),
            left_out,
        };
        drop(store);
        let store_file = File::open(folder.join(STORE))?;
        // The rest of the limit is for the manifest and the prompts.
        archive::check_size(store_file.metadata()?.len(), MOST_BYTES - MOST_BYTES / 64)?;

        let bundle_name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut files = Vec::new();
        for (index, named) in bundled.variants.iter().enumerate() {
            if named.variant.origin.is_none() {
                let recipe = self.recipe(&bundled, index, &bundle_name)?;
                manifest.commands.insert(named.name.clone(), recipe.command);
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
            trials: bundled.trials.len(),
            variants: bundled.variants.len(),
            left_out: manifest.left_out,
        })
    }

    /// Returns how to run the variant at `index` again, with its prompts in a folder of the bundle.
    fn recipe(&self, results: &Results, index: usize, bundle_name: &str) -> Result<Recipe> {
        let named = &results.variants[index];
        let trials = results.of_variant(index);
        let samples = trials.iter().filter(|trial| trial.is_counted).map(|trial| trial.sample + 1).max();
        let judge = named.judge_model().map_or(JudgeChoice::Off, JudgeChoice::Model);
        let setup = Setup { judge, ..Setup::new(named.variant.solver.clone()) }.adopting(&named.variant);
        let folder = format!("prompts/{}", named.id.short());
        let mut words = vec!["sot".into(), "run".into(), bundle_name.into()];
        words.extend(self.flags(&named.variant, &setup, samples.unwrap_or(1)));
        words.extend(["--prompts".into(), folder.clone()]);
        let asked = BTreeSet::from_iter(trials.iter().map(|trial| trial.question));
        if asked.len() < results.questions.len() {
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
