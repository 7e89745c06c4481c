//! Self-consistency with fewer chains than were run, worked out from the stored ones at no cost.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Scope, ScopedResults};
use crate::trial::{NamedVariant, Outcome, Results, Summary, Variant, Verdict};

/// Returns the set with a further variant, which is in scope, for each number of chains that its stored ones allow.
/// Their trials come after all that it has.
pub fn added<'a>(set: &'a ScopedResults) -> ScopedResults<'a> {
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
        for chains in 1..named.variant.chains().unwrap_or(0) {
            let shorter = with_fewer(results, named, chains);
            if known.contains(&shorter.variant) {
                continue;
            }
            known.push(shorter.variant.clone());
            let all = extended.results.to_mut();
            let variant = all.variants.len();
            all.variants.push(shorter);
            all.trials.extend(
                trials_of(index)
                    .map(|whole| Summary { variant, ..with_first_chains(results, whole, chains) }),
            );
            extended.scope.variants.push(variant);
        }
    }
    extended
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
        scores_elsewhere: Vec::new(),
        variant: Arc::new(variant),
        ..named.clone()
    }
}

/// The trial that `whole` would be with only so many chains.
fn with_first_chains(results: &Results, whole: &Summary, chains: u32) -> Summary {
    let mut trial = Summary { is_counted: true, ..whole.clone() };
    let votes = &whole.chain_votes;
    let (Some(vote), Some(of_all)) = (votes.get(chains as usize - 1), votes.last()) else {
        return Summary { outcome: Outcome::Error, score: None, ..trial };
    };
    (trial.usage, trial.cost) = (vote.usage, vote.cost);
    // The same result keeps the follow-up, and the grade that a grader or the user has given it.
    if (&vote.answer, vote.needs_follow_up) == (&of_all.answer, of_all.needs_follow_up) {
        return trial;
    }
    let unscored = Verdict { answer: vote.answer.clone(), ..Verdict::bare(Outcome::NoAnswer) };
    let Verdict { outcome, score, answer, .. } = unscored.scored(&results.job(whole).arranged());
    let is_unsettled = score.is_some() && (vote.needs_follow_up || outcome == Outcome::Ungraded);
    Summary { outcome, score, answer, is_unsettled, ..trial }
}
