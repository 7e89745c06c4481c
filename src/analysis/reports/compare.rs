//! The compare report: every pair of variants, or each variant against the baseline.

use super::comparison::{HolmCorrection, VariantComparison};
use crate::analysis::pairing::Pairing;
use crate::analysis::split::Split;
use crate::analysis::table::counted;
use crate::analysis::{Report, Table};

/// Makes a table for each variant that others are set against: the baseline, or else the older of each pair.
pub fn tables(split: &Split) -> Vec<Table> {
    let scored = split.all_scored();
    let mut comparisons = Vec::new();
    for old in &scored {
        for new in &scored {
            let is_wanted = match split.scope.baseline {
                Some(baseline) => {
                    old.trials.variant_index == baseline && new.trials.variant_index != baseline
                }
                None => old.trials.variant_index < new.trials.variant_index,
            };
            if is_wanted {
                let pairing = Pairing::new(old, new, split);
                comparisons.push(VariantComparison::new(&pairing, &old.trials, &new.trials, split));
            }
        }
    }
    let correction = HolmCorrection::apply(&mut comparisons);
    let which = match (split.scope.baseline, comparisons.first()) {
        (Some(_), Some(first)) => format!("of each other variant with {}", first.old.name),
        _ => format!("of every pair among {}", counted(scored.len(), "variant")),
    };

    let by_old = comparisons.chunk_by(|a, b| a.old.variant_index == b.old.variant_index);
    let mut tables: Vec<Table> = by_old.filter_map(|chunk| table(chunk, correction.family(&which))).collect();
    if let [first, others @ ..] = &mut tables[..] {
        first.note("Each pair is compared on the n questions that both have a score for.");
        first.note(&correction.note());
        if !others.is_empty() {
            first.note("Choosing a baseline makes fewer comparisons, and so a milder correction.");
        }
        if let [VariantComparison { old, new, .. }] = comparisons[..]
            && old.variant().method.name == new.variant().method.name
        {
            first.note(&format!("What differs: {}.", new.variant().changes_from(old.variant()).join("; ")));
        }
    }
    tables
}

/// Makes the table of `comparisons` that all have the same old variant.
fn table(comparisons: &[VariantComparison], holm_family: Option<String>) -> Option<Table> {
    let old = comparisons.first()?.old;
    let mut rows = Vec::new();
    for comparison in comparisons {
        let mut row = vec![comparison.new.label().with_baseline(old.named()), comparison.shared_cell()];
        row.extend(comparison.cells());
        rows.push(row);
    }
    let mut table = Table::new(Report::Compare, &format!("Compared with {}", old.name), rows)?;
    table.add_notes(comparisons.iter().flat_map(VariantComparison::notes));
    Some(Table { holm_family, ..table })
}
