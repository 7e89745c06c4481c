//! The narrators report: one solver on the narratives of several narrators.

use super::family::VariantFamily;
use crate::analysis::split::Split;
use crate::analysis::{Report, Table};
use crate::trial::Variant;

pub fn tables(split: &Split) -> Vec<Table> {
    VariantFamily::all(split, narrating_for_itself, has_other_narrator).iter().filter_map(table).collect()
}

fn table(family: &VariantFamily) -> Option<Table> {
    if !family.variants().any(has_other_narrator) {
        return None;
    }
    let short_name = |variant: &Variant| variant.narrator.as_ref().unwrap_or(&variant.solver).short();
    let label = |variant: &Variant| {
        let namesakes = family.variants().filter(|other| short_name(other) == short_name(variant));
        match &variant.narrator {
            Some(narrator) if namesakes.count() > 1 => narrator.to_string(),
            _ => short_name(variant),
        }
    };
    let title = format!("Narrators for {}", family.name());
    let mut table = family.table(Report::Narrators, &title, "narrator", label)?;
    if family.variants().all(has_other_narrator) {
        let solver = family.common.solver.short();
        table.note(&format!("Run {solver} as its own narrator too, to see what the others add."));
    }
    Some(table)
}

/// The variant with its solver as the narrator. Returns `None` for a variant without a narrator.
fn narrating_for_itself(variant: &Variant) -> Option<Variant> {
    variant.narrator.as_ref()?;
    let bodies = variant.bodies.for_models([&variant.solver].into_iter());
    let thinking_fields = variant.thinking_fields.for_models([&variant.solver].into_iter());
    Some(Variant { narrator: Some(variant.solver.clone()), bodies, thinking_fields, ..variant.clone() })
}

fn has_other_narrator(variant: &Variant) -> bool {
    variant.narrator.as_ref() != Some(&variant.solver)
}
