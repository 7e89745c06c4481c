//! Importing and exporting results.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{Workspace, command};
use crate::analysis::Scope;
use crate::method::Setup;
use crate::question::ReadOptions;
use crate::trial::{JudgeChoice, Results};
use crate::workspace::transfer::bundle::{self, Bundle, Recipe};
use crate::workspace::transfer::{self, Exported, Imported, SameModel};

/// The key, in the store's state, that marks a bundle as merged for as long as its file is unchanged.
fn merged_key(bundle: &Path) -> Result<String> {
    let file = bundle.metadata()?;
    Ok(format!("merged {} {} {:?}", bundle.canonicalize()?.display(), file.len(), file.modified().ok()))
}

impl Workspace {
    /// Merges a bundle into the store, and makes its set the one that was run last. The bundle's calls to each model
    /// in `same_models` are also stored for the user's own model.
    pub fn import_bundle(&self, path: &Path, same_models: &[SameModel]) -> Result<Imported> {
        let bundle = Bundle::open(path, self.client.clone())?;
        let own_models = transfer::own_models(&bundle.results, same_models)?;
        let mut imported = self.finish_import(bundle.merge_into(self.store())?)?;
        self.store().remember(&merged_key(path)?, &imported.set)?;
        if !own_models.is_empty() {
            imported.reused_calls =
                transfer::reuse_calls(&bundle, self.store(), &own_models, &self.client.bodies())?;
        }
        Ok(imported)
    }

    /// The set of a bundle that has been merged as it is now. Merging it again would bring back what the user has
    /// since taken away.
    pub(super) fn merged_set(&self, path: &Path) -> Result<Option<String>> {
        Ok(self.store().recall(&merged_key(path)?)?)
    }

    /// Another tool's results. Their set becomes the one that was run last.
    pub fn import_log(&self, path: &Path, options: &ReadOptions, model: Option<&str>) -> Result<Imported> {
        ensure!(path.is_file(), "there is no file {}", path.display());
        self.finish_import(transfer::import_logs(self.store(), path, options, model)?)
    }

    /// Makes the imported set the one that opens next, and fills in what only the store can say of each variant.
    fn finish_import(&self, mut imported: Imported) -> Result<Imported> {
        let store = self.store();
        store.set_last_run(&imported.set)?;
        self.set_just_imported(Some(&imported.set))?;
        let results = store.results(&imported.set)?;
        for added in &mut imported.variants {
            added.label = store.variant_label(&added.variant)?;
            if let Some(index) = results.index_of(added.variant.id()) {
                added.disputed_trials =
                    results.of_variant(index).iter().filter(|trial| trial.is_disputed()).count();
            }
        }
        Ok(imported)
    }

    /// Writes the trials in `scope`, which must be of one variant, as a log that Inspect reads.
    pub fn export_inspect_log(&self, path: &Path, results: &Results, scope: &Scope) -> Result<Exported> {
        transfer::inspect_export::write(path, self.store(), results, scope)
    }

    /// `judge` is the one whose counts its reports are to show, if not the usual.
    pub fn export_bundle(
        &self,
        path: &Path,
        results: &Results,
        scope: &Scope,
        judge: Option<String>,
    ) -> Result<Exported> {
        let (file, judge) = (
            path.file_name().unwrap_or_default().to_string_lossy(),
            judge.or(self.store().favoured_judge()?),
        );
        bundle::write(path, self.store(), results, scope, judge, |held, variant| {
            self.recipe(held, variant, &file)
        })
    }

    /// With the prompts in a folder of the bundle. `None` for a variant that cannot be run.
    fn recipe(&self, results: &Results, index: usize, file: &str) -> Result<Option<Recipe>> {
        let (named, trials) = (&results.variants[index], results.of_variant(index));
        let (variant, samples) = (
            &named.variant,
            trials.iter().filter(|trial| trial.is_counted).map(|trial| trial.sample + 1).max().unwrap_or(1),
        );
        if variant.origin.is_some() {
            return Ok(None);
        }
        let judge = named.judge_model().map_or(JudgeChoice::Off, JudgeChoice::Model);
        let setup = Setup { judge, ..Setup::new(variant.solver.clone()) }.adopting(variant);
        let folder = format!("prompts/{}", named.id.short());
        let asked = BTreeSet::from_iter(trials.iter().map(|trial| trial.question));
        let ids = Vec::from_iter(asked.iter().map(|&question| &*results.questions[question].id)).join(",");
        let words = [
            vec!["sot".into(), "run".into(), file.into()],
            self.flags(variant, &setup, samples),
            vec!["--prompts".into(), folder.clone()],
            Vec::from_iter((asked.len() < results.questions.len()).then(|| format!("--id={ids}"))),
        ];
        let files = command::files(variant, &setup)?
            .into_iter()
            .map(|(which, text)| (format!("{folder}/{which}"), text + "\n"));
        Ok(Some(Recipe {
            command: shlex::try_join(words.concat().iter().map(String::as_str))?,
            files: files.collect(),
        }))
    }
}
