//! The compare report on one set: the pairs of variants that differ in one factor, every pair, or each variant
//! against the baseline.

use super::comparison::{self, Comparison, HolmCorrection};
use super::family::plainest_of_each_method;
use crate::analysis::pairing::{Pairing, ScoredTrials};
use crate::analysis::split::Split;
use crate::analysis::table::counted;
use crate::analysis::{Pairs, Report, Table};
use crate::method::Factor;

/// A variant with more neighbours in one factor than this is compared only with the first of them. Every pair of
/// 32 subsets of the techniques would bury each difference under its correction.
const MOST_NEIGHBOURS: usize = 7;

/// Two variants, by their indices among the scored ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct VariantPair {
    old: usize,
    new: usize,
}

/// Makes a table for each variant that others are set against: the baseline, or else the older of each pair.
pub fn tables(split: &Split) -> Vec<Table> {
    let scored = split.all_scored();
    let (pairs, which) = chosen_pairs(split, &scored);
    let mut comparisons = Vec::new();
    for pair in &pairs {
        let (old, new) = (&scored[pair.old], &scored[pair.new]);
        comparisons.push(Comparison::new(&Pairing::new(old, new, split), &old.trials, &new.trials, split));
    }
    let correction = HolmCorrection::apply(&mut comparisons);

    let mut tables = Vec::new();
    for chunk in Vec::from_iter(pairs.iter().zip(&comparisons)).chunk_by(|a, b| a.0.old == b.0.old) {
        let old = &scored[chunk[0].0.old].trials;
        let mut rows = Vec::new();
        for (pair, comparison) in chunk {
            let name = scored[pair.new].trials.label().with_baseline(old.named());
            let name = name.with("model", scored[pair.new].trials.variant().models_label());
            rows.push([vec![name, comparison.shared_cell()], comparison.cells().into()].concat());
        }
        let Some(mut table) = Table::new(Report::Compare, &format!("Compared with {}", old.name), rows)
        else {
            continue;
        };
        table.add_notes(chunk.iter().flat_map(|(_, comparison)| comparison.notes()));
        tables.push(Table { holm_family: correction.family(&which), ..table });
    }
    if let Some(first) = tables.first_mut() {
        first.set_answer(comparison::answer(&comparisons));
        first.note("Each pair is compared on the n questions that both have a score for.");
        first.note(&correction.note());
        if pairs.iter().any(|pair| pair.old != pairs[0].old) {
            first.note("Choosing a baseline makes fewer comparisons, and so a milder correction.");
        }
        if let [pair] = pairs[..]
            && let [old, new] = [pair.old, pair.new].map(|index| scored[index].trials.variant())
            && (old.method.name == new.method.name || Factor::between(old, new).len() > 1)
        {
            first.note(&format!("What differs: {}.", new.changes_from(old).join("; ")));
        }
    }
    tables
}

/// The pairs in the order of their old variants, and the words that say which they are.
fn chosen_pairs(split: &Split, scored: &[ScoredTrials]) -> (Vec<VariantPair>, String) {
    let indices = 0..scored.len();
    if split.scope.baseline.is_some() || split.scope.pairs == Pairs::WithBaseline {
        let Some(old) = scored.iter().position(|one| Some(one.trials.variant_index) == split.scope.baseline)
        else {
            return (Vec::new(), String::new());
        };
        let pairs = indices.filter(|&new| new != old).map(|new| VariantPair { old, new });
        return (pairs.collect(), format!("of each other variant with {}", scored[old].trials.name));
    }
    let all = Vec::from_iter(
        indices.flat_map(|old| (old + 1..scored.len()).map(move |new| VariantPair { old, new })),
    );
    let every_pair = format!("of every pair among {}", counted(scored.len(), "variant"));
    if split.scope.pairs == Pairs::All {
        return (all, every_pair);
    }
    let neighbours = neighbours(split, scored);
    if neighbours.is_empty() || neighbours == all {
        return (all, every_pair);
    }
    (neighbours, format!("of variants that differ in one dimension (`--all-pairs` makes all {})", all.len()))
}

/// The pairs that differ in one factor.
fn neighbours(split: &Split, scored: &[ScoredTrials]) -> Vec<VariantPair> {
    let partners = Vec::from_iter((0..scored.len()).map(|index| partners(split, scored, index)));
    let mut pairs = Vec::new();
    for (old, own) in partners.iter().enumerate() {
        let mutual = own.iter().filter(|&&new| new > old && partners[new].contains(&old));
        pairs.extend(mutual.map(|&new| VariantPair { old, new }));
    }
    pairs.sort_unstable();
    pairs
}

/// The indices of the variants that are worth comparing with the one at `index`, as seen from that one.
fn partners(split: &Split, scored: &[ScoredTrials], index: usize) -> Vec<usize> {
    let own = &scored[index];
    let mut by_factor: Vec<(Factor, Vec<&ScoredTrials>)> = Vec::new();
    for other in scored {
        if let [factor] = Factor::between(own.trials.variant(), other.trials.variant())[..] {
            match by_factor.iter_mut().find(|(known, _)| *known == factor) {
                Some((_, others)) => others.push(other),
                None => by_factor.push((factor, vec![other])),
            }
        }
    }
    let mut partners = Vec::new();
    for (factor, mut others) in by_factor {
        let order = |a: &ScoredTrials, b: &ScoredTrials| {
            let by_age = a.trials.variant_index.cmp(&b.trials.variant_index);
            factor.order(split.results, a.trials.named(), b.trials.named()).then(by_age)
        };
        if factor == Factor::METHOD {
            others = plainest_of_each_method(others);
        }
        others.sort_by(|a, b| order(a, b));
        if others.len() > MOST_NEIGHBOURS && order(others[0], own).is_lt() {
            others.truncate(1);
        }
        let position = |other: &ScoredTrials| {
            scored.iter().position(|one| one.trials.variant_index == other.trials.variant_index)
        };
        partners.extend(others.into_iter().filter_map(position));
    }
    partners
}
