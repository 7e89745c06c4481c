//! What each choice of techniques scores, and what each technique adds.

use super::family::Family;
use crate::analysis::cell::points;
use crate::analysis::selection::Split;
use crate::analysis::statistics::{difference_interval, mean, shapley};
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Technique, Techniques, Variant};

pub fn tables(split: &Split) -> Vec<Table> {
    let subsets = Techniques::subsets();
    // The largest set first, as the one to compare with.
    let rank = |variant: &Variant| {
        let set = techniques(variant);
        (std::cmp::Reverse(set.iter().count()), subsets.iter().position(|&known| known == set))
    };
    let families = Family::all(split, |variant| variant.techniques.map(|_| whole(variant)), rank);
    let tables = |family: &Family| {
        let name = whole(&family.reference().selection.named().variant).name();
        let title = format!("Ablation of {name}");
        let mut scores = family.table(Report::Ablation, &title, "techniques", |one| techniques(one).label());
        scores.iter_mut().for_each(|table| table.note(&super::techniques::legend()));
        [scores, shapley_values(family, &name)]
    };
    families.iter().filter(|family| family.members.len() > 1).flat_map(tables).flatten().collect()
}

fn techniques(variant: &Variant) -> Techniques {
    variant.techniques.unwrap_or(Techniques::NONE)
}

fn whole(variant: &Variant) -> Variant {
    Variant { techniques: Some(Techniques::ALL), ..variant.clone() }
}

/// Only when all 32 subsets have been run.
fn shapley_values(family: &Family, name: &str) -> Option<Table> {
    let mut worths = vec![[0.0; 32]; family.reference().scores.n()];
    if family.members.len() < 32 || worths.is_empty() {
        return None;
    }
    for member in &family.members {
        let set = techniques(&member.selection.named().variant);
        let bits: usize = set.iter().map(|technique| 1 << technique as usize).sum();
        worths.iter_mut().zip(&member.scores.values).for_each(|(worth, &score)| worth[bits] = score);
    }
    let by_question: Vec<[f64; 5]> = worths.iter().map(shapley).collect();
    let row = |technique: Technique| {
        let values: Vec<f64> = by_question.iter().map(|values| values[technique as usize]).collect();
        vec![
            Cell::label("technique", technique.name()),
            Cell::count("n", values.len()),
            Cell::points("Shapley value", mean(values.iter().copied())),
            Cell::points_interval("Shapley value", difference_interval(&values)),
        ]
    };
    let title = format!("Shapley values in {name}");
    let mut table = Table::new(Report::Ablation, &title, Technique::ALL.map(row).into())?;
    table.note(&format!(
        "The points that asking for a technique adds, averaged over every order of adding the five. \
         They sum to all five less plain: {}. The intervals are not corrected for being five.",
        points(mean(worths.iter().map(|worth| worth[31] - worth[0]))?)
    ));
    Some(table)
}
