//! One solver on the narratives of several narrators.

use super::family::Family;
use crate::analysis::selection::Split;
use crate::analysis::{Report, Table};
use crate::trial::Variant;

pub fn tables(split: &Split) -> Vec<Table> {
    let families = Family::all(split, |variant| variant.narrator.as_ref().map(|_| alone(variant)), is_helped);
    let table = |family: &Family| {
        let variants = || family.members.iter().map(|member| &*member.selection.named().variant);
        let helped = variants().find(|variant| is_helped(variant))?;
        let short = |variant: &Variant| variant.narrator.as_ref().unwrap_or(&variant.solver).short();
        let label = |variant: &Variant| {
            let is_ambiguous = variants().filter(|other| short(other) == short(variant)).count() > 1;
            variant
                .narrator
                .as_ref()
                .filter(|_| is_ambiguous)
                .map_or_else(|| short(variant), ToString::to_string)
        };
        let title = format!("Narrators for {}", split.results.reworded(&alone(helped).family_name()));
        let mut table = family.table(Report::Narrators, &title, "narrator", label)?;
        if variants().all(is_helped) {
            table.note(&format!(
                "Run {} as its own narrator too, to see what the others add.",
                helped.solver.short()
            ));
        }
        Some(table)
    };
    families.iter().filter_map(table).collect()
}

/// The solver narrating for itself.
fn alone(variant: &Variant) -> Variant {
    let bodies = variant.bodies.for_models([&variant.solver].into_iter());
    let thinking_fields = variant.thinking_fields.for_models([&variant.solver].into_iter());
    Variant { narrator: Some(variant.solver.clone()), bodies, thinking_fields, ..variant.clone() }
}

fn is_helped(variant: &Variant) -> bool {
    variant.narrator.as_ref() != Some(&variant.solver)
}
