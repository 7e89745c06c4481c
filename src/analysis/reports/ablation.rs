//! What each choice of techniques scores, and what each technique adds.

use std::collections::HashMap;

use super::family::Family;
use crate::analysis::cell::points;
use crate::analysis::pairing::Scored;
use crate::analysis::selection::Split;
use crate::analysis::statistics::{difference_interval, mean, shapley};
use crate::analysis::{Cell, Report, Table};
use crate::trial::{MAX_TECHNIQUES, Technique, Techniques, Variant};

const NUMBERS: [&str; MAX_TECHNIQUES - 1] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

pub fn tables(split: &Split) -> Vec<Table> {
    // The largest set first, as the one to compare with.
    let rank = |variant: &Variant| {
        let set = variant.techniques.clone().unwrap_or_default();
        let ranks: Vec<_> = set.ranks().map(|(position, name)| (position, name.to_owned())).collect();
        (std::cmp::Reverse(set.len()), ranks)
    };
    let families = Family::all(split, |variant| variant.techniques.is_some().then(|| whole(variant)), rank);
    let tables = |family: &Family| {
        let name =
            split.results.reworded(&whole(&family.reference().selection.named().variant).family_name());
        let title = format!("Ablation of {name}");
        let asked = |variant: &Variant| asked(variant, family);
        let sets: Vec<Techniques> =
            family.members.iter().map(|member| asked(&member.selection.named().variant)).collect();
        let mut scores = family.table(Report::Ablation, &title, "techniques", |one| asked(one).label());
        if let Some(table) = &mut scores {
            table.note(&super::techniques::legend(&Techniques::papers_and(&sets)));
        }
        scores.into_iter().chain(shapley_tables(family, &sets, &name)).collect::<Vec<_>>()
    };
    families.iter().filter(|family| family.members.len() > 1).flat_map(tables).collect()
}

/// Where the narrator is sent definitions, a technique that was reworded is another one.
fn asked(variant: &Variant, family: &Family) -> Techniques {
    let variants = family.members.iter().map(|member| &member.selection.named().variant);
    let defined = variants
        .filter(|other| other.definitions.is_some())
        .flat_map(|other| &other.techniques)
        .flat_map(Techniques::iter);
    let defined: Vec<&Technique> = defined.filter(|technique| technique.is_own()).collect();
    let is_reworded =
        |one: &Technique| defined.iter().any(|other| *other == one && other.definition() != one.definition());
    variant
        .techniques
        .iter()
        .flat_map(Techniques::iter)
        .map(|one| if is_reworded(one) { one.told_apart() } else { one.clone() })
        .collect()
}

fn whole(variant: &Variant) -> Variant {
    Variant { techniques: Some(Techniques::papers()), definitions: None, ..variant.clone() }
}

/// One for each set of two or more techniques whose every subset has been run, bar those inside a larger one.
/// `sets` are those of the family's members.
fn shapley_tables(family: &Family, sets: &[Techniques], name: &str) -> Vec<Table> {
    let members = sets.iter().map(Techniques::names).zip(&family.members);
    let by_set: HashMap<Vec<String>, &Scored> =
        members.filter(|(_, member)| family.is_on_shared_questions(member)).collect();
    let (mut complete, mut tables): (Vec<&Techniques>, _) = (Vec::new(), Vec::new());
    for set in sets.iter().filter(|set| set.len() >= 2 && by_set.len() >> set.len() > 0) {
        if complete.iter().any(|larger| set.iter().all(|technique| larger.contains(technique))) {
            continue;
        }
        let grid = (0..1 << set.len()).map(|bits| by_set.get(&set.subset(bits).names()).copied());
        if let Some(grid) = grid.collect::<Option<Vec<&Scored>>>() {
            complete.push(set);
            tables.extend(shapley_table(set, &grid, name));
        }
    }
    tables
}

/// `grid` has a member for each [subset](Techniques::subset) of `set`.
fn shapley_table(set: &Techniques, grid: &[&Scored], name: &str) -> Option<Table> {
    let worths: Vec<Vec<f64>> = (0..grid[0].scores.n())
        .map(|question| grid.iter().map(|member| member.scores.values[question]).collect())
        .collect();
    let by_question: Vec<Vec<f64>> = worths.iter().map(|worth| shapley(worth)).collect();
    let row = |(index, technique): (usize, &Technique)| {
        let values: Vec<f64> = by_question.iter().map(|values| values[index]).collect();
        vec![
            Cell::label("technique", technique.name()),
            Cell::count("n", values.len()),
            Cell::points("Shapley value", mean(values.iter().copied())),
            Cell::points_interval("Shapley value", difference_interval(&values)),
        ]
    };
    let of = if set.is_papers() { String::new() } else { format!(" of {}", set.label()) };
    let title = format!("Shapley values{of} in {name}");
    let mut table = Table::new(Report::Ablation, &title, set.iter().enumerate().map(row).collect())?;
    table.note(&format!(
        "The points that asking for a technique adds, averaged over every order of adding the {0}. \
         They sum to all {0} less plain: {1}. The intervals are not corrected for being {0}.",
        NUMBERS.get(set.len() - 2)?,
        points(mean(worths.iter().map(|worth| worth[grid.len() - 1] - worth[0]))?)
    ));
    Some(table)
}
