//! The controls report: the real story against what controls give the solver in its place.

use std::cmp::Reverse;

use super::family::VariantFamily;
use crate::analysis::split::Split;
use crate::analysis::{Report, Table};
use crate::trial::{Control, Variant};

pub fn tables(split: &Split) -> Vec<Table> {
    let mut tables = Vec::new();
    let uncontrolled = |variant: &Variant| variant.method.narrative.is_some().then(|| variant.uncontrolled());
    for family in VariantFamily::all(split, uncontrolled, |variant| variant.control.rank()) {
        let has_story = family.variants().any(|variant| variant.control == Control::None);
        if has_story && family.members.len() == 1 {
            continue;
        }
        let Some(mut table) = table(&family, &format!("Controls of {}", family.name())) else { continue };
        if !has_story {
            table.note("The real story has not been run; add it with --control none.");
        }
        tables.push(table);
    }
    for twins in VariantFamily::all(split, cutting_technique, |variant| Reverse(variant.control.rank())) {
        if twins.members.len() > 1
            && let Some(technique) = twins.common.control.technique()
        {
            let name = split.results.reworded(&twins.common.uncontrolled().family_name());
            let title = format!("Cutting {} against cutting at random, in {name}", technique.words());
            tables.extend(table(&twins, &title));
        }
    }
    tables
}

/// Maps both the control that cuts a technique and its twin that cuts at random to the first of the two.
fn cutting_technique(variant: &Variant) -> Option<Variant> {
    Some(Variant { control: Control::Cut(variant.control.technique()?.clone()), ..variant.clone() })
}

fn table(family: &VariantFamily, title: &str) -> Option<Table> {
    let judges: Vec<_> = family.variants().flat_map(|variant| &variant.judge).map(|one| one.name()).collect();
    let label = |variant: &Variant| match &variant.judge {
        Some(judge) if judges.iter().any(|other| *other != judge.name()) => {
            format!("{} by {}", variant.control.name(), judge.name().short())
        }
        _ => variant.control.name(),
    };
    let mut table = family.table(Report::Controls, title, "control", label)?;
    let members = family.members.iter();
    table.add_column(members.map(|one| one.scored.trials.tally("unchanged", |trial| trial.story_unchanged)));
    table.hide_if_zero("unchanged");
    if table.counts_any("unchanged") {
        table.note("Unchanged counts the trials in which the control found nothing to change. They keep the real story's answer, and so shrink the difference.");
    }
    Some(table)
}
