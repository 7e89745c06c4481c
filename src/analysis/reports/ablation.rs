//! The ablation report: what each choice of techniques scores, and what each technique adds.

use std::collections::HashMap;

use super::family::{AlignedFamily, Family};
use super::technique_counts::legend;
use crate::analysis::split::Split;
use crate::analysis::statistics::{difference_interval, mean, shapley};
use crate::analysis::variant_trials::PerQuestion;
use crate::analysis::{Cell, Report, Table, points};
use crate::method::Factor;
use crate::trial::{MAX_TECHNIQUES, Technique, Techniques, Variant};

const NUMBERS: [&str; MAX_TECHNIQUES - 1] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

pub fn tables(split: &Split) -> Vec<Table> {
    let mut tables = Vec::new();
    for family in Family::with_baseline_of_scope(split, Factor::TECHNIQUES).iter().map(AlignedFamily::new) {
        if family.members.len() < 2 {
            continue;
        }
        let sets: Vec<Techniques> = family.variants().map(|variant| asked_for(variant, &family)).collect();
        let title = format!("Ablation of {}", family.name(with_papers_techniques));
        let label = |variant: &Variant| asked_for(variant, &family).label();
        if let Some(mut table) = family.table(Report::Ablation, &title, "techniques", label) {
            table.note(&legend(&Techniques::papers_and(&sets)));
            tables.push(table);
        }
        tables.extend(shapley_tables(&family, &sets));
    }
    tables
}

fn with_papers_techniques(variant: &Variant) -> Variant {
    Variant { techniques: Some(Techniques::papers()), definitions: None, ..variant.clone() }
}

/// The techniques that a variant asks for. Where the narrator is sent definitions, a technique that was reworded
/// within the family counts as another technique.
fn asked_for(variant: &Variant, family: &AlignedFamily) -> Techniques {
    let defining = family.variants().filter(|other| other.definitions.is_some());
    let defined: Vec<&Technique> =
        defining.flat_map(|other| &other.techniques).flat_map(Techniques::own).collect();
    let is_reworded =
        |one: &Technique| defined.iter().any(|other| *other == one && other.definition() != one.definition());
    let asked = variant.techniques.iter().flat_map(Techniques::iter);
    asked.map(|one| if is_reworded(one) { one.told_apart() } else { one.clone() }).collect()
}

/// Makes a table for each set of two or more techniques whose every subset has been run, unless the set lies inside
/// a larger such set. `sets` has the techniques of each member of the family.
fn shapley_tables(family: &AlignedFamily, sets: &[Techniques]) -> Vec<Table> {
    let mut scores_by_set = HashMap::new();
    for (set, member) in sets.iter().zip(&family.members) {
        if !member.stands_apart() {
            scores_by_set.insert(set.names(), &member.scored.scores);
        }
    }
    let mut complete: Vec<&Techniques> = Vec::new();
    let mut tables = Vec::new();
    for set in sets {
        let subsets = 1 << set.len();
        let is_covered = complete.iter().any(|larger| set.iter().all(|technique| larger.contains(technique)));
        if set.len() < 2 || scores_by_set.len() < subsets || is_covered {
            continue;
        }
        let grid = (0..subsets).map(|bits| scores_by_set.get(&set.subset(bits).names()).copied());
        if let Some(grid) = grid.collect::<Option<Vec<&PerQuestion>>>() {
            complete.push(set);
            tables.extend(shapley_table(set, &grid, &family.name(with_papers_techniques)));
        }
    }
    tables
}

/// `grid` has the scores of each [subset](Techniques::subset) of `set`, all on the same questions.
fn shapley_table(set: &Techniques, grid: &[&PerQuestion], family_name: &str) -> Option<Table> {
    let mut by_question = Vec::new();
    let mut total_gains = Vec::new();
    for question in 0..grid[0].n() {
        let worth: Vec<f64> = grid.iter().map(|scores| scores.values[question]).collect();
        by_question.push(shapley(&worth));
        total_gains.push(worth[grid.len() - 1] - worth[0]);
    }
    let mut rows = Vec::new();
    for (index, technique) in set.iter().enumerate() {
        let values: Vec<f64> = by_question.iter().map(|values| values[index]).collect();
        rows.push(vec![
            Cell::label("technique", technique.name()),
            Cell::count("n", values.len()),
            Cell::points("Shapley value", mean(values.iter().copied())),
            Cell::points_interval("Shapley value", difference_interval(&values)),
        ]);
    }
    let of = if set.is_papers() { String::new() } else { format!(" of {}", set.label()) };
    let mut table = Table::new(Report::Ablation, &format!("Shapley values{of} in {family_name}"), rows)?;
    table.note(&format!(
        "The points that asking for a technique adds, averaged over every order of adding the {0}. \
         They sum to all {0} less plain: {1}. The intervals are not corrected for being {0}.",
        NUMBERS.get(set.len() - 2)?,
        points(mean(total_gains)?)
    ));
    Some(table)
}
