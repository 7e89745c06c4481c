//! The controls report: the real story against what controls give the solver in its place.

use super::family::{AlignedFamily, Family};
use crate::analysis::pairing::ScoredTrials;
use crate::analysis::split::Split;
use crate::analysis::{Report, Table};
use crate::method::Factor;
use crate::trial::{Control, Variant};

pub fn tables(split: &Split) -> Vec<Table> {
    let families = Family::with_baseline_of_scope(split, Factor::CONTROL);
    let mut tables = Vec::new();
    for family in families.iter().map(AlignedFamily::new) {
        let has_story = family.variants().any(|variant| variant.control == Control::None);
        if has_story && family.members.len() == 1 {
            continue;
        }
        let title = format!("Controls of {}", family.name(Variant::uncontrolled));
        let Some(mut table) = table(&family, &title) else { continue };
        if !has_story {
            table.note("The real story has not been run; add it with --control none.");
        }
        tables.push(table);
    }
    for family in &families {
        tables.extend(family.members.iter().filter_map(|cut| against_its_twin(family, cut)));
    }
    tables
}

/// Sets a control that cuts a technique against its twin, which cuts at random.
fn against_its_twin<'a>(family: &Family<'a>, cut: &ScoredTrials<'a>) -> Option<Table> {
    let Variant { control: Control::Cut(technique), judge, .. } = cut.trials.variant() else { return None };
    let is_twin =
        |other: &Variant| other.control == Control::RandomCut(technique.clone()) && other.judge == *judge;
    let twin = family.members.iter().find(|other| is_twin(other.trials.variant()))?;
    let reference = usize::from(family.split.scope.baseline == Some(cut.trials.variant_index));
    let pair = AlignedFamily::new(&Family {
        split: family.split,
        members: vec![twin.clone(), cut.clone()],
        reference,
    });
    let name = pair.name(Variant::uncontrolled);
    table(&pair, &format!("Cutting {} against cutting at random, in {name}", technique.words()))
}

fn table(family: &AlignedFamily, title: &str) -> Option<Table> {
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
