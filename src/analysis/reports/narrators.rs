//! The narrators report: one solver on the narratives of several narrators.

use super::family::{AlignedFamily, Family};
use crate::analysis::factor_values::has_other_narrator;
use crate::analysis::split::Split;
use crate::analysis::{Report, Table};
use crate::method::Factor;
use crate::trial::Variant;

pub fn tables(split: &Split) -> Vec<Table> {
    let families = Family::with_baseline_of_scope(split, Factor::NARRATOR);
    families.iter().filter_map(|family| table(&AlignedFamily::new(family))).collect()
}

fn table(family: &AlignedFamily) -> Option<Table> {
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
    let title = format!("Narrators for {}", family.name(narrating_for_itself));
    let mut table = family.table(Report::Narrators, &title, "narrator", label)?;
    if family.variants().all(has_other_narrator) {
        let solver = family.variants().next()?.solver.short();
        table.note(&format!("Run {solver} as its own narrator too, to see what the others add."));
    }
    Some(table)
}

fn narrating_for_itself(variant: &Variant) -> Variant {
    let thinking_fields = variant.thinking_fields.for_models([&variant.solver].into_iter());
    Variant { narrator: Some(variant.solver.clone()), thinking_fields, ..variant.clone() }
}
