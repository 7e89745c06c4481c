//! `compare --by`: the pairs of variants that differ only in one factor, on every set and model, and pooled.

use super::comparison;
use super::family::Family;
use super::pooled::{Contrast, Pools};
use crate::analysis::export::distinct;
use crate::analysis::pairing::ScoredTrials;
use crate::analysis::split::Split;
use crate::analysis::{Cell, Pairs, Report, Table};
use crate::method::Factor;
use crate::trial::NamedVariant;

/// The table of `compare`, if its scope names a factor.
pub fn of_compare(splits: &[Split]) -> Option<Table> {
    let Pairs::By { factor, baselines } = &splits.first()?.scope.pairs else { return None };
    let is_baseline = |named: &NamedVariant| baselines.contains(&named.id);
    let mut families =
        Vec::from_iter(splits.iter().flat_map(|split| Family::all(split, *factor, is_baseline)));
    if !baselines.is_empty() {
        families.retain(|family| is_baseline(family.members[family.reference].trials.named()));
    }
    table(splits, &families, *factor, Report::Compare)
}

/// The table of `factor` in another report, such as `ablation`, if that has several sets or models to pool.
pub fn of_report(splits: &[Split], factor: Factor, report: Report) -> Option<Table> {
    let mut families =
        Vec::from_iter(splits.iter().flat_map(|split| Family::with_baseline_of_scope(split, factor)));
    families.retain(|family| family.members.len() > 1);
    let places =
        families.iter().map(|family| (&family.split.results.set, &family.members[0].trials.variant().solver));
    if distinct(places).len() < 2 {
        return None;
    }
    table(splits, &families, factor, report)
}

fn table(splits: &[Split], families: &[Family], factor: Factor, report: Report) -> Option<Table> {
    let mut contrasts = Vec::new();
    for family in families {
        let old = &family.members[family.reference];
        let others = family.members.iter().filter(|new| new.trials.variant_index != old.trials.variant_index);
        contrasts.extend(others.map(|new| contrast(family.split, factor, old, new)));
    }
    let baselines = distinct(contrasts.iter().map(|contrast| contrast.old_value.clone()));
    let name = factor.name();
    let title = match &baselines[..] {
        [only] => format!("By {name}, against {only}"),
        _ => format!("By {name}"),
    };
    let names = |Contrast { old_value, new_value, .. }: &Contrast| {
        let text =
            if baselines.len() == 1 { new_value.clone() } else { format!("{new_value} against {old_value}") };
        let mut cell = Cell::name(name, &text).with("factor", name).with("value", new_value.as_str());
        if factor != Factor::MODEL {
            cell = cell.with(name, new_value.as_str());
        }
        cell.with("baseline value", old_value.as_str())
    };
    let pools = Pools::new(splits, contrasts);
    let mut table = pools.table(report, &title, names)?;

    // A method or a model is named by its value alone, but `1 is better than 0` needs its factor.
    let mut pooled = Vec::from_iter(pools.all.iter().map(|pool| pool.pooled.clone()));
    for comparison in pooled.iter_mut().filter(|_| ![Factor::METHOD, Factor::MODEL].contains(&factor)) {
        comparison.old = format!("{name} {}", comparison.old).into();
        comparison.new = format!("{name} {}", comparison.new).into();
    }
    table.set_answer(pools.with_disagreement(comparison::answer(&pooled)));
    Some(table)
}

fn contrast<'a>(
    split: &'a Split<'a>,
    factor: Factor,
    old: &ScoredTrials<'a>,
    new: &ScoredTrials<'a>,
) -> Contrast<'a> {
    let results = split.results;
    let (before, after) = (old.trials.named(), new.trials.named());
    let (mut old_value, mut new_value) =
        (factor.value(results, before, after), factor.value(results, after, before));
    if old_value == new_value {
        // They differ in something that comes with the factor, such as a technique's definition.
        (old_value, new_value) = (before.label.clone(), after.label.clone());
    }
    let model = match factor {
        Factor::MODEL => None,
        Factor::NARRATOR => Some(results.distinct_name(&after.variant.solver)),
        Factor::SOLVER => after.variant.narrator.as_ref().map(|narrator| results.distinct_name(narrator)),
        _ => Some(Factor::MODEL.value(results, after, after)),
    };
    Contrast { split, old: old.clone(), new: new.clone(), old_value, new_value, model }
}
