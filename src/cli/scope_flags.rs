//! The flags that choose stored results: sets, their variants, a judge and a slice.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::output;
use super::slice_flags::SliceFlags;
use super::variant_names::VariantNames;
use crate::analysis::{Scope, ScopedResults};
use crate::answer::Tolerance;
use crate::model::ModelSpec;
use crate::trial::{Digest, Results};
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct ScopeFlags {
    /// The questions, by name or file; may be a list [default: the sets that were run last]
    #[arg(long, value_name = "LIST")]
    set: Vec<String>,
    /// Only these variants: a whole name, or a part for all that hold it; may be repeated
    #[arg(long = "variant", value_name = "NAME")]
    pub variants: Vec<String>,
    /// Go by this judge's counts: a model, or a name that `sot report judges` gives [default: each variant's usual]
    #[arg(long, value_name = "MODEL")]
    pub judge: Option<String>,
    /// Grade numbers by this, such as 2% or 0.01 [default: as the set was last opened]
    #[arg(long, value_name = "AMOUNT")]
    tolerance: Option<Tolerance>,
    #[command(flatten)]
    slice_flags: SliceFlags,
}

impl ScopeFlags {
    /// Reads the results of the chosen sets, of which one at least must have some.
    pub fn results(&self, workspace: &Workspace) -> Result<Vec<Results>> {
        let mut sets = Vec::new();
        for set in workspace.find_sets(&self.set)? {
            output::warn(workspace.catch_up_with_file(&set)?.as_slice());
            sets.push(workspace.results_within(&set, self.tolerance)?);
        }
        output::warn(workspace.damage_warning().as_slice());
        let (empty, sets): (Vec<Results>, Vec<Results>) =
            sets.into_iter().partition(|set| set.trials.is_empty());
        let problem = Vec::from_iter(empty.iter().map(|set| format!("{} has no results yet", set.set)));
        ensure!(!sets.is_empty(), "{}; start with `sot run`", problem.join(", and "));
        output::warn(&problem);
        Ok(sets)
    }

    /// Reads the results of the chosen set, for a command that takes only one.
    pub fn results_of_one_set(&self, workspace: &Workspace) -> Result<Results> {
        let mut sets = self.results(workspace)?;
        let names = Vec::from_iter(sets.iter().map(|set| set.set.as_str())).join(", ");
        ensure!(sets.len() == 1, "this command takes one set; choose among {names} with --set");
        Ok(sets.remove(0))
    }

    /// Reads the chosen sets, each with the scope that the flags choose.
    pub fn study(&self, workspace: &Workspace) -> Result<Vec<ScopedResults<'static>>> {
        self.narrow(workspace, self.results(workspace)?, &[])
    }

    /// Gives each set the scope that the flags choose, and the counts of the chosen judge. A set is left out if
    /// nothing of it is chosen, but one always stays. The `baselines` are in scope whatever `--variant` says.
    pub fn narrow(
        &self,
        workspace: &Workspace,
        sets: Vec<Results>,
        baselines: &[Digest],
    ) -> Result<Vec<ScopedResults<'static>>> {
        let judge = self.judge.as_ref().map(|word| find_judge(&sets, word)).transpose()?;
        let names = VariantNames::of_sets(&sets);
        let mut wanted = Vec::new();
        for words in &self.variants {
            wanted.extend(names.find(words)?);
        }
        self.slice_flags.check(&sets)?;

        let mut study = Vec::new();
        let mut problems = Vec::new();
        for mut results in sets {
            if let Some(judge) = &judge {
                results.show_judge(judge);
            }
            let indices = |ids: &[Digest]| Vec::from_iter(ids.iter().filter_map(|&id| results.index_of(id)));
            let mut scope = Scope { variants: indices(&wanted), ..Scope::default() };
            if !wanted.is_empty() && scope.variants.is_empty() {
                problems.push(format!("{} has no trial of these variants", results.set));
                continue;
            }
            match indices(baselines)[..] {
                [only] => scope.baseline = Some(only),
                ref several if !wanted.is_empty() => scope.variants.extend(several),
                _ => {}
            }
            if !(0..results.variants.len()).any(|index| scope.has_variant(&results, index)) {
                problems.push(format!(
                    "every variant of {} is hidden; name one with --variant, or use `sot results show`",
                    results.set
                ));
                continue;
            }
            scope.slice = self.slice_flags.slice(&results, &scope, workspace)?;
            match &scope.slice {
                Some(slice) if slice.questions.is_empty() => problems.push(format!(
                    "no question of {} matches {}; loosen --subject, --type or --filter",
                    results.set, slice.label
                )),
                _ => study.push(ScopedResults { results: Cow::Owned(results), scope }),
            }
        }
        ensure!(!study.is_empty(), problems.join("\n"));
        output::warn(&problems);
        Ok(study)
    }
}

/// Returns the name of the judge that is called `word`, or else of the only judge whose name contains `word`.
pub fn find_judge(sets: &[Results], word: &str) -> Result<String> {
    let all = Vec::from_iter(sets.iter().flat_map(Results::judges));
    let set = Vec::from_iter(sets.iter().map(|results| results.set.as_str())).join(" and ");
    ensure!(!all.is_empty(), "no story of {set} is judged yet; run `sot judge --judge MODEL`");
    let mut spellings = vec![word.to_owned()];
    if let Ok(model) = word.parse::<ModelSpec>() {
        spellings.push(model.to_string());
    }
    for spelling in spellings {
        if all.iter().any(|name| name.is_called(&spelling)) {
            return Ok(spelling);
        }
    }
    let families: BTreeSet<String> = all.iter().map(|name| name.family()).collect();
    if let [only] = Vec::from_iter(families.iter().filter(|family| family.contains(word)))[..] {
        return Ok(only.clone());
    }
    bail!("--judge: {set} was judged by {}; choose one", Vec::from_iter(families).join(", "))
}
