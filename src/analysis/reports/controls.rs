//! The real story against what controls give the solver in its place.

use super::family::Family;
use crate::analysis::selection::Split;
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Control, Variant};

pub fn tables(split: &Split) -> Vec<Table> {
    let controlled = Family::all(
        split,
        |variant| variant.method.narrative.map(|_| variant.uncontrolled()),
        |variant| variant.control.rank(),
    );
    let cut = |variant: &Variant| {
        Some(Variant { control: Control::Cut(variant.control.technique()?.clone()), ..variant.clone() })
    };
    let twins = Family::all(split, cut, |variant| std::cmp::Reverse(variant.control.rank()));
    let name = |family: &Family| split.results.reworded(&variant(family).uncontrolled().family_name());
    let is_controlled =
        |family: &&Family| family.members.len() > 1 || variant(family).control != Control::None;

    let against_story = controlled.iter().filter(is_controlled).filter_map(|family| {
        let mut table = table(family, &format!("Controls of {}", name(family)))?;
        if family.members[0].selection.named().variant.control != Control::None {
            table.note("The real story has not been run; add it with --control none.");
        }
        Some(table)
    });
    let against_twin = twins.iter().filter(|family| family.members.len() > 1).filter_map(|family| {
        let technique = variant(family).control.technique()?.words();
        table(family, &format!("Cutting {technique} against cutting at random, in {}", name(family)))
    });
    against_story.chain(against_twin).collect()
}

fn variant<'a>(family: &Family<'a>) -> &'a Variant {
    &family.reference().selection.named().variant
}

fn table(family: &Family, title: &str) -> Option<Table> {
    let judges = || family.members.iter().flat_map(|member| &member.selection.named().variant.judge);
    let label = |variant: &Variant| match &variant.judge {
        Some(judge) if judges().any(|other| other.name() != judge.name()) => {
            format!("{} by {}", variant.control.name(), judge.name().short())
        }
        _ => variant.control.name(),
    };
    let mut table = family.table(Report::Controls, title, "control", label)?;
    table.add_column(family.members.iter().map(|member| {
        Cell::tally("unchanged", member.selection.filter(|trial| trial.story_unchanged).indices)
    }));
    let has_unchanged = table.counts_any("unchanged");
    table.show_if("unchanged", has_unchanged);
    if has_unchanged {
        table.note("Unchanged counts the trials in which the control found nothing to change. They keep the real story's answer, and so shrink the difference.");
    }
    Some(table)
}
