//! Importing and exporting results.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Workspace, command};
use crate::analysis::Scope;
use crate::method::Setup;
use crate::model::ModelSpec;
use crate::question::ReadOptions;
use crate::trial::{JudgeChoice, Results, Summary, Trial};
use crate::workspace::transfer::bundle::{self, Bundle, Recipe, Written};
use crate::workspace::transfer::{self, Imported};

/// The key, in the store's state, of a set that has been imported since the explorer was last opened.
pub const JUST_IMPORTED: &str = "just-imported";

/// Begins the key, in the store's state, of each bundle that has been merged.
pub(super) const MERGED: &str = "merged ";

pub(super) fn merged_key(bundle: &Path) -> Result<String> {
    let file = bundle.metadata()?;
    Ok(format!("{MERGED}{} {} {:?}", bundle.canonicalize()?.display(), file.len(), file.modified().ok()))
}

impl Workspace {
    /// A stored trial, with the judgement whose counts `results` have.
    pub fn stored_trial(&self, results: &Results, summary: &Summary) -> Result<Option<Trial>> {
        let judges = Vec::from_iter(summary.judged.iter().map(|judged| judged.judge.clone()));
        let trial = self.store().trial(results.job(summary), &judges)?;
        let Some(narrative) = trial.as_ref().and_then(Trial::narrative).filter(|_| judges.is_empty()) else {
            return Ok(trial);
        };
        // A judge's reply that could not be read says why there are no counts.
        let failed = self.store().judgements(narrative)?.into_iter().filter(|one| one.judgement.is_err());
        Ok(self.store().trial(results.job(summary), &Vec::from_iter(failed.map(|one| one.judge)))?)
    }

    /// Its set becomes the one that was run last. Each of `same` is a model of the bundle's, which may be left
    /// out if it has only one, and the user's own that is the same. Also returns how many calls that has added.
    pub fn import_bundle(
        &self,
        path: &Path,
        same: &[(Option<ModelSpec>, ModelSpec)],
    ) -> Result<(Imported, usize)> {
        let bundle = Bundle::open(path, self.client.clone())?;
        let variants = bundle.results.variants.iter();
        let models = BTreeSet::from_iter(variants.flat_map(|named| named.variant.models()).cloned());
        let judges = bundle.results.judges().into_iter().filter_map(|judge| judge.spec());
        let known = Vec::from_iter(BTreeSet::from_iter(models.iter().cloned().chain(judges)));
        let pair = |(theirs, own): &(Option<ModelSpec>, ModelSpec)| {
            let theirs = theirs.as_ref().or(models.first().filter(|_| models.len() == 1));
            let names = Vec::from_iter(known.iter().map(ToString::to_string)).join(", ");
            let theirs = theirs.filter(|theirs| known.contains(theirs));
            Ok((
                theirs
                    .with_context(|| {
                        format!(
                            "--reuse-for: say which model is yours, as THEIRS={own}; the bundle has {names}"
                        )
                    })?
                    .clone(),
                own.clone(),
            ))
        };
        let same = same.iter().map(pair).collect::<Result<Vec<_>>>()?;
        // The list of the user's own models is settled while the bundle's cannot be taken for them.
        self.name_earlier_models()?;
        self.keep_named_models()?;
        let imported = self.announced(bundle.merge_into(self.store())?)?;
        self.store().remember(&merged_key(path)?, &imported.set)?;
        let reused = if same.is_empty() {
            0
        } else {
            transfer::reuse_calls(&bundle, self.store(), &same, &self.client.bodies())?
        };
        Ok((imported, reused))
    }

    /// The set of a bundle that has been merged as it is now. Merging it again would bring back what the user has
    /// since taken away.
    pub(super) fn merged_set(&self, path: &Path) -> Result<Option<String>> {
        Ok(self.store().recall(&merged_key(path)?)?)
    }

    /// Another tool's results. Their set becomes the one that was run last.
    pub fn import_log(&self, path: &Path, options: &ReadOptions, model: Option<&str>) -> Result<Imported> {
        ensure!(path.is_file(), "there is no file {}", path.display());
        self.announced(transfer::import_logs(self.store(), path, options, model)?)
    }

    fn announced(&self, imported: Imported) -> Result<Imported> {
        self.store().set_last_run(&imported.set)?;
        self.store().remember(JUST_IMPORTED, &imported.set)?;
        Ok(imported)
    }

    /// `judge` is the one whose counts its reports are to show, if not the usual.
    pub fn export_bundle(
        &self,
        path: &Path,
        results: &Results,
        scope: &Scope,
        judge: Option<String>,
    ) -> Result<Written> {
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
