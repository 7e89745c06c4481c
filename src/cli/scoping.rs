//! The flags that choose stored results: a set, its variants, a judge and a slice.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::output;
use super::slice::Slicing;
use crate::analysis::Scope;
use crate::model::ModelSpec;
use crate::spelling;
use crate::trial::Results;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Scoping {
    /// The questions, by name or file [default: the set that was run last]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// Only these variants: a whole name, or a part for all that hold it; may be repeated
    #[arg(long = "variant", value_name = "NAME")]
    variants: Vec<String>,
    /// Go by this judge's counts: a model, or a name that `sot report judges` gives [default: each variant's usual]
    #[arg(long, value_name = "MODEL")]
    pub judge: Option<String>,
    #[command(flatten)]
    slicing: Slicing,
}

impl Scoping {
    pub fn results(&self, workspace: &Workspace) -> Result<Results> {
        let results = workspace.results(&workspace.find_set(self.set.as_deref())?)?;
        output::warn(workspace.staleness_of(&results.set)?.as_slice());
        output::warn(workspace.damage_warning().as_slice());
        ensure!(!results.trials.is_empty(), "{} has no results yet; start with `sot run`", results.set);
        Ok(results)
    }

    /// Also gives `results` the counts of the judge that was chosen.
    pub fn scope(
        &self,
        workspace: &Workspace,
        results: &mut Results,
        against: Option<&str>,
    ) -> Result<Scope> {
        if let Some(word) = &self.judge {
            results.show_judge(&judge(results, word)?);
        }
        let variants =
            self.variants.iter().map(|words| variants(results, words)).collect::<Result<Vec<_>>>()?;
        let baseline = against.map(|word| one_variant(results, "--baseline", word)).transpose()?;
        let scope = Scope { variants: variants.concat(), baseline, ..Scope::default() };
        ensure!(
            (0..results.variants.len()).any(|index| scope.has_variant(results, index)),
            "every variant of {} is hidden; name one with --variant, or use `sot results show`",
            results.set
        );
        Ok(Scope { slice: self.slicing.slice(results, &scope, workspace)?, ..scope })
    }
}

/// The name of the judge that is called `word`, or else of the only one that it is part of.
pub fn judge(results: &Results, word: &str) -> Result<String> {
    let all = results.judges();
    ensure!(!all.is_empty(), "no narrative of {} is judged yet; run `sot judge --judge MODEL`", results.set);
    let mut spellings =
        [word.to_owned()].into_iter().chain(word.parse().map(|model: ModelSpec| model.to_string()));
    if let Some(called) = spellings.find(|word| all.iter().any(|name| name.is_called(word))) {
        return Ok(called);
    }
    let families: BTreeSet<String> = all.iter().map(|name| name.family()).collect();
    match Vec::from_iter(families.iter().filter(|family| family.contains(word)))[..] {
        [only] => Ok(only.clone()),
        _ => bail!(
            "--judge: {} was judged by {}; choose one",
            results.set,
            Vec::from_iter(families).join(", ")
        ),
    }
}

/// The variant of that name, or else those that any word of the comma list is part of.
/// A part finds hidden variants only if it finds no others.
fn variants(results: &Results, words: &str) -> Result<Vec<usize>> {
    let all = &results.variants;
    if let Some(index) = all.iter().position(|named| named.names().contains(&words)) {
        return Ok(vec![index]);
    }
    if let Some((first, rest)) = words.split_once(',') {
        return Ok([variants(results, first.trim())?, variants(results, rest.trim())?].concat());
    }
    let fits = |&index: &usize| all[index].names().iter().any(|name| name.contains(words));
    let (hidden, shown): (Vec<usize>, _) = (0..all.len()).filter(fits).partition(|&index| all[index].hidden);
    let found = if shown.is_empty() { hidden } else { shown };
    let labels = all.iter().map(|named| named.label.as_str());
    ensure!(!found.is_empty() && !words.is_empty(), spelling::unknown("variant", words, labels));
    Ok(found)
}

/// Of several that fit, the one whose name the others only add to: `story-of-thought` among its ablations.
pub fn one_variant(results: &Results, flag: &str, word: &str) -> Result<usize> {
    let found = variants(results, word)?;
    let name = |index: &usize| results.variants[*index].name.as_str();
    let is_stem = |stem: &&usize| {
        let prefix = format!("{}/", name(stem));
        found.iter().all(|other| other == *stem || name(other).starts_with(&prefix))
    };
    match found.iter().find(is_stem) {
        Some(&index) => Ok(index),
        None => {
            let labels = found.iter().map(|&index| results.variants[index].label.as_str());
            let names = labels.collect::<Vec<_>>().join(", ");
            bail!("{flag} \"{word}\" fits several variants; choose one of {names}")
        }
    }
}
