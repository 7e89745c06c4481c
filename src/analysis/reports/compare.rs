//! Every pair of variants, or each against the baseline.

use super::comparison::Comparison;
use crate::analysis::pairing::{Pairing, Scored};
use crate::analysis::selection::Split;
use crate::analysis::table::counted;
use crate::analysis::{Cell, Report, Table};

/// A table for each variant that others are set against: the baseline, or else the older of each pair.
pub fn tables(split: &Split) -> Vec<Table> {
    let scored = split.selections.iter().cloned().map(Scored::new);
    let scored: Vec<Scored> = scored.filter(|one| one.scores.n() > 0).collect();
    let is_wanted =
        |old: usize, new: usize| split.scope.baseline.map_or(old < new, |base| old == base && new != base);
    let pairs = scored.iter().flat_map(|old| scored.iter().map(move |new| (old, new)));
    let pairs: Vec<_> =
        pairs.filter(|(old, new)| is_wanted(old.selection.variant, new.selection.variant)).collect();
    let compare = |&(old, new): &(&Scored, &Scored)| {
        Comparison::new(&Pairing::new(old, new, split.scope), &old.selection, &new.selection, split.scope)
    };
    let mut comparisons: Vec<Comparison> = pairs.iter().map(compare).collect();
    Comparison::correct(&mut comparisons);
    let test_note = Comparison::note(&comparisons);

    let tests = Comparison::count(&comparisons);
    let among = counted(scored.len(), "variant");

    let mut comparisons = comparisons.into_iter();
    let table = |pairs: &[(&Scored, &Scored)]| {
        let baseline = &pairs.first()?.0.selection;
        let mut notes = Vec::new();
        let row = |((_, new), mut comparison): (&(&Scored, &Scored), Comparison)| -> Vec<Cell> {
            notes.append(&mut comparison.notes);
            let first = [new.selection.label().with_baseline(baseline.named()), comparison.shared()];
            first.into_iter().chain(comparison.cells()).collect()
        };
        let rows = pairs.iter().zip(&mut comparisons).map(row).collect();
        let mut table = Table::new(Report::Compare, &format!("Compared with {}", baseline.name()), rows)?;
        notes.iter().for_each(|note| table.note(note));
        table.holm_family = Some(match split.scope.baseline {
            Some(_) => format!("{tests}, of each other variant with {}", baseline.name()),
            None => format!("{tests}, of every pair among {among}"),
        });
        Some(table)
    };
    let by_baseline = pairs.chunk_by(|a, b| a.0.selection.variant == b.0.selection.variant);
    let mut tables: Vec<Table> = by_baseline.filter_map(table).collect();

    let is_split = tables.len() > 1;
    if let Some(first) = tables.first_mut() {
        first.note("Each pair is compared on the n questions that both have a score for.");
        first.note(&test_note);
        if is_split {
            first.note("Choosing a baseline makes fewer comparisons, and so a milder correction.");
        }
        if let [(old, new)] = pairs[..]
            && let [old, new] = [old, new].map(|one| &one.selection.named().variant)
            && old.method.name == new.method.name
        {
            first.note(&format!("What differs: {}.", new.changes_from(old).join("; ")));
        }
    }
    tables
}
