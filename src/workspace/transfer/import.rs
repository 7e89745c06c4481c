//! Imports a bundle, or another tool's log, into the user's store.

use std::path::Path;

use anyhow::{Result, ensure};

use super::bundle::Bundle;
use super::copy::copy_results;
use super::{Imported, SameModel, logs, reuse, sets};
use crate::analysis::Scope;
use crate::question::ReadOptions;
use crate::trial::Results;
use crate::workspace::store::Store;
use crate::workspace::{Workspace, damage_warning};

impl Workspace {
    /// Merges a bundle into the store, and makes its sets those that were run last. The bundle's calls to each model
    /// in `same_models` are also stored for the user's own model.
    pub fn import_bundle(&self, path: &Path, same_models: &[SameModel]) -> Result<Imported> {
        let bundle = Bundle::open(path, self.client.clone())?;
        let own_models = reuse::own_models(&bundle.sets, same_models)?;
        // The copy needs a connection that no other thread uses.
        let mut imported = merge(&bundle, &self.store().connect_again()?)?;
        if !own_models.is_empty() {
            imported.reused_calls =
                reuse::reuse_calls(&bundle, self.store(), &own_models, &self.client.bodies())?;
        }
        drop(bundle);
        for (index, set) in imported.sets.iter().enumerate() {
            self.store().remember(&merged_key(path, index)?, set)?;
        }
        self.finish_import(imported)
    }

    /// Returns the sets of a bundle that has been merged and has not changed since. Merging it again would bring back
    /// what the user has since taken away.
    pub(in crate::workspace) fn merged_sets(&self, path: &Path) -> Result<Option<Vec<String>>> {
        let mut sets = Vec::new();
        while let Some(set) = self.store().recall(&merged_key(path, sets.len())?)? {
            sets.push(set);
        }
        Ok(if sets.is_empty() { None } else { Some(sets) })
    }

    /// Imports another tool's results, and makes their set the one that was run last.
    pub fn import_log(&self, path: &Path, options: &ReadOptions, model: Option<&str>) -> Result<Imported> {
        ensure!(path.is_file(), "there is no file {}", path.display());
        self.finish_import(logs::import_logs(self.store(), path, options, model)?)
    }

    /// Makes the first imported set the one that opens next, and fills in what only the store can say of each variant.
    fn finish_import(&self, mut imported: Imported) -> Result<Imported> {
        let store = self.store();
        store.set_last_run(&imported.sets)?;
        self.set_just_imported(imported.sets.first().map(String::as_str))?;
        for set in &imported.sets {
            let results = store.results(set)?;
            for added in imported.variants.iter_mut().filter(|added| added.set == *set) {
                added.label = store.variant_label(&added.variant)?;
                if let Some(index) = results.index_of(added.variant.id()) {
                    added.disputed_trials =
                        results.of_variant(index).iter().filter(|trial| trial.is_disputed()).count();
                }
            }
        }
        Ok(imported)
    }
}

/// Returns the key, in the store's state, of the name that a bundle's set at `index` was merged under. It holds for
/// as long as the file is unchanged.
fn merged_key(bundle: &Path, index: usize) -> Result<String> {
    let file = bundle.metadata()?;
    let key =
        format!("merged {} {} {:?}", bundle.canonicalize()?.display(), file.len(), file.modified().ok());
    Ok(if index == 0 { key } else { format!("{key} {index}") })
}

/// Adds all of a bundle to `store`. Merging twice is the same as merging once.
fn merge(bundle: &Bundle, store: &Store) -> Result<Imported> {
    // In a store that has results, favouring the bundle's judge would change whose counts those show.
    if let Some(judge) = bundle.store.favoured_judge()?
        && store.variants()?.is_empty()
    {
        store.favour_judge(&judge)?;
    }
    let mut imported = Imported::default();
    for results in &bundle.sets {
        let Results { set, questions, is_gpqa, held_out, variants, .. } = results;
        let held_out = held_out.share;
        let set = sets::find_or_add(store, set, questions, *is_gpqa, held_out, &imported.sets)?;
        let own_share = store.held_out(&set)?;
        if own_share != held_out {
            imported.warnings.push(format!(
                "the bundle holds out {held_out} of the questions, and your set {set} {own_share}, so reports split \
                 them otherwise; `sot {set} --held-out {held_out}` takes its share"
            ));
        }
        let everything = Scope { variants: (0..variants.len()).collect(), ..Scope::default() };
        let copy = || copy_results(&bundle.store, store, &set, results, &everything);
        imported.variants.extend(bundle.store.in_one_transaction(copy)?);
        imported.is_gpqa |= is_gpqa;
        imported.sets.push(set);
    }
    imported.warnings.extend(damage_warning(&store.take_damaged()));
    imported.notes = bundle.left_out.iter().map(|note| format!("the bundle says: {note}")).collect();
    Ok(imported)
}
