//! Self-consistency with fewer chains than were run, worked out from the stored ones at no cost.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::{Scope, ScopedResults, TrialSource};
use crate::method::{self, ChainVote};
use crate::trial::{NamedVariant, Outcome, Results, Summary, Trial, Variant, Verdict};

/// Returns the set with a further variant, which is in scope, for each number of chains that its stored ones allow.
/// Their trials come after all that it has.
pub fn added<'a>(set: &'a ScopedResults, source: &dyn TrialSource) -> Result<ScopedResults<'a>> {
    let ScopedResults { results, scope } = set;
    let in_scope =
        Vec::from_iter((0..results.variants.len()).filter(|&index| scope.has_variant(results, index)));
    let counted = scope.counted(results);
    let trials_of = |variant: usize| {
        counted.iter().map(|&index| &results.trials[index]).filter(move |trial| trial.variant == variant)
    };
    let mut with_chains = in_scope.clone();
    with_chains.retain(|&index| results.variants[index].variant.chains().is_some());
    // Each number of chains comes from the variant that gives it on the most trials, and best from its own.
    with_chains.sort_by_cached_key(|&index| {
        (std::cmp::Reverse(trials_of(index).count()), results.variants[index].variant.chains())
    });

    let mut extended = ScopedResults {
        results: Cow::Borrowed(results),
        scope: Scope { variants: in_scope, ..scope.clone() },
    };
    let mut known = Vec::new();
    for index in with_chains {
        let named = &results.variants[index];
        if known.contains(&named.variant) {
            extended.scope.variants.retain(|&other| other != index);
        }
        known.push(named.variant.clone());
        let mut fewer: BTreeMap<usize, (NamedVariant, Vec<Summary>)> = BTreeMap::new();
        for chains in 1..named.variant.chains().unwrap_or(0) {
            let shorter = with_fewer(results, named, chains);
            if !known.contains(&shorter.variant) {
                known.push(shorter.variant.clone());
                fewer.insert(chains as usize, (shorter, Vec::new()));
            }
        }
        if fewer.is_empty() {
            continue;
        }
        for summary in trials_of(index) {
            let Some(trial) = source.read_trial(results.job(summary), None)? else { continue };
            let votes = if summary.outcome == Outcome::Error {
                Vec::new()
            } else {
                method::votes_of_first_chains(&trial)
            };
            for (chains, (_, trials)) in &mut fewer {
                trials.push(of_vote(summary, &trial, votes.get(chains - 1)));
            }
        }
        let results = extended.results.to_mut();
        for (shorter, trials) in fewer.into_values() {
            let variant = results.variants.len();
            results.variants.push(shorter);
            results.trials.extend(trials.into_iter().map(|trial| Summary { variant, ..trial }));
            extended.scope.variants.push(variant);
        }
    }
    Ok(extended)
}

fn with_fewer(results: &Results, named: &NamedVariant, chains: u32) -> NamedVariant {
    let variant = Variant { widths: vec![chains], ..Variant::clone(&named.variant) };
    let (id, name) = (variant.id(), variant.name());
    let label = results.reworded(&name);
    NamedVariant {
        id,
        exported_id: id,
        name,
        label,
        alias: None,
        variant: Arc::new(variant),
        ..named.clone()
    }
}

/// The trial that `whole` would be with only the chains of `vote`. Without a vote, it is an error.
fn of_vote(whole: &Summary, trial: &Trial, vote: Option<&ChainVote>) -> Summary {
    let Some(ChainVote { answer, usage, cost }) = vote else {
        return Summary { outcome: Outcome::Error, score: None, is_counted: true, ..whole.clone() };
    };
    let mut summary = Summary { usage: *usage, cost: *cost, is_counted: true, ..whole.clone() };
    // The same answer keeps the grade that a grader or the user has given it.
    if trial.verdict.as_ref().is_none_or(|verdict| verdict.answer != *answer) {
        let verdict =
            Verdict { answer: answer.clone(), ..Verdict::bare(Outcome::NoAnswer) }.scored(&trial.question);
        (summary.outcome, summary.score, summary.answer) = (verdict.outcome, verdict.score, verdict.answer);
    }
    summary
}
