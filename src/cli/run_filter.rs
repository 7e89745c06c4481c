//! The `--filter` of a command that runs trials: which questions it keeps, and by whose trials.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::output;
use super::run_flags::ChosenVariants;
use super::slice_flags::parse_filter;
use crate::question::Question;
use crate::trial::{Digest, Pick, Results};
use crate::workspace::{OpenSet, Workspace};

pub struct Filtered {
    pub questions: Vec<Arc<Question>>,
    /// `None` unless the filter goes by how trials went.
    pub pick: Option<Pick>,
}

pub fn apply(workspace: &Workspace, set: &OpenSet, query: &str, chosen: &ChosenVariants) -> Result<Filtered> {
    let mut results = workspace.results_if_any(&set.name)?;
    let filter = parse_filter(query, &results)?;
    let mut about = chosen.starting_point.clone().unwrap_or(chosen.variants[0].clone());
    let mut pick = None;
    if filter.picks_by_outcome() {
        about = results.variants[picker(&results, chosen)?].variant.clone();
        pick = Some(Pick::Outcome(about.id()));
    } else if !filter.reads_trials() || results.trials.is_empty() {
        // In a dry run the file may have questions that the store has not.
        results = Results { questions: set.questions.clone(), ..Results::default() };
    }
    let passing = workspace.filter_questions(&results, &filter, &about)?;
    let ids: HashSet<&str> = passing.iter().map(|&index| results.questions[index].id.as_str()).collect();
    let questions = set.questions.iter().filter(|question| ids.contains(question.id.as_str()));
    Ok(Filtered { questions: questions.cloned().collect(), pick })
}

/// The index of the variant whose trials a filter such as `outcome:wrong` reads.
fn picker(results: &Results, chosen: &ChosenVariants) -> Result<usize> {
    let set = &results.set;
    if let Some(named) = &chosen.starting_point {
        let Some(index) = results.index_of(named.id()) else {
            bail!(
                "--filter reads the trials of {}, which has none on {set}; run it there first",
                named.name()
            );
        };
        return Ok(index);
    }
    let own: Vec<Digest> = chosen.variants.iter().map(|variant| variant.id()).collect();
    let mut pickers: Vec<usize> = own.iter().filter_map(|&id| results.index_of(id)).collect();
    for index in &mut pickers {
        // A variant that has run only on another's picks goes on with those, when its command is given again.
        let mut picks = results.of_variant(*index).iter().map(|trial| trial.origin.pick);
        if let Some(Pick::Outcome(id)) = picks.next()
            && picks.all(|pick| pick == Pick::Outcome(id))
        {
            *index = results.index_of(id).unwrap_or(*index);
        }
    }
    if pickers.is_empty() {
        pickers.extend((0..results.variants.len()).filter(|&index| !results.variants[index].hidden));
    }
    pickers.sort_unstable();
    pickers.dedup();
    match pickers[..] {
        [] => bail!("--filter reads stored trials, and {set} has none; run it first"),
        [only] => {
            if own != [results.variants[only].id] {
                output::note(&format!(
                    "--filter reads the trials of {} on {set}",
                    results.variants[only].label
                ));
            }
            Ok(only)
        }
        _ => bail!(
            "this --filter is about one variant's trials; say which with --variant, which other flags then change"
        ),
    }
}
