//! How often a judge found each technique.

use std::collections::BTreeMap;

use crate::analysis::selection::{Selection, Split};
use crate::analysis::table::listed;
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Counts, Summary, Technique};

pub fn tables(split: &Split) -> Vec<Table> {
    let narrating =
        split.selections.iter().filter(|selection| selection.named().variant.techniques.is_some());
    let narrating: Vec<&Selection> = narrating.collect();
    if !split.trials().any(|trial| trial.counts.is_some()) {
        return Vec::new();
    }
    [totals(&narrating), means(&narrating)].into_iter().flatten().collect()
}

/// One for each narrative: the rotations of a sample share theirs, since the narrator sees no options.
pub fn narratives<'a>(selection: &Selection<'a>) -> impl Iterator<Item = (Option<Counts>, Selection<'a>)> {
    let groups = selection.groups(|trial| (trial.question, trial.sample));
    groups.map(|group| {
        let counts = group.trials().find_map(|trial| trial.counts);
        (counts, group)
    })
}

pub fn uses(trial: &Summary, technique: Technique) -> Option<f64> {
    trial.counts.map(|counts| counts[technique as usize].into())
}

pub fn legend() -> String {
    Technique::ALL.map(|technique| format!("{} {}", technique.tag(), technique.words())).join(", ") + "."
}

/// Names who counted, since two judges' counts cannot be set side by side.
pub fn note_judges(table: &mut Table, selections: &[&Selection]) {
    let mut judged: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut judged_itself = false;
    for named in selections.iter().map(|selection| selection.named()) {
        let Some(judge) = &named.judge else { continue };
        judged.entry(judge).or_default().push(&named.name);
        judged_itself |=
            named.variant.narrator.as_ref().is_some_and(|narrator| narrator.to_string() == *judge);
    }
    for (judge, names) in &judged {
        let whose = if judged.len() > 1 { format!(": {}", listed(names)) } else { String::new() };
        table.note(&format!("Judged by {judge}{whose}."));
    }
    if judged.len() > 1 {
        table.note("Counts by different judges are not comparable.");
    }
    if judged_itself {
        table.note("A narrator judged its own narratives.");
    }
}

fn totals(narrating: &[&Selection]) -> Option<Table> {
    let row = |selection: &&Selection| {
        let (judged, unjudged): (Vec<_>, Vec<_>) =
            narratives(selection).partition(|(counts, _)| counts.is_some());
        let total = |header, techniques: &[Technique]| {
            let sum =
                |counts: Counts| techniques.iter().map(|&one| counts[one as usize] as usize).sum::<usize>();
            let with_any = selection.filter(|trial| trial.counts.is_some_and(|counts| sum(counts) > 0));
            match judged.iter().filter_map(|(counts, _)| counts.map(sum)).reduce(|a, b| a + b) {
                Some(total) => Cell::count(header, total).opening(with_any.indices),
                None => Cell::decimal(header, None, 0),
            }
        };
        let count = |header, narratives: &[(_, Selection)]| {
            let trials = narratives.iter().flat_map(|(_, group)| group.indices.iter().copied());
            Cell::count(header, narratives.len()).opening(trials.collect())
        };
        let mut row = vec![label(selection), count("judged", &judged)];
        row.extend(Technique::ALL.map(|technique| total(technique.tag(), &[technique])));
        row.extend([total("total", &Technique::ALL), count("not judged", &unjudged)]);
        row
    };
    let mut table =
        Table::new(Report::Techniques, "Uses of each technique", narrating.iter().map(row).collect())?;
    table.note(&legend());
    note_judges(&mut table, narrating);
    if table.counts_any("not judged") {
        table.note("Narratives that were not judged are left out; they do not count as having no uses.");
    }
    table.note("The paper does not say how its judge counted, so these are not comparable with its Table 4.");
    Some(table)
}

fn means(narrating: &[&Selection]) -> Option<Table> {
    let mean =
        |selection: &Selection, technique| selection.by_question(|trial| uses(trial, technique)).mean();
    let means: Vec<_> =
        narrating.iter().map(|one| Technique::ALL.map(|technique| mean(one, technique))).collect();
    let most = means.iter().flatten().flatten().fold(1.0, |most, mean| mean.max(most));
    let row = |(selection, means): (&&Selection, [Option<f64>; 5])| {
        let cell = |technique: Technique| {
            let mean = means[technique as usize];
            let with_any = selection.filter(|trial| uses(trial, technique) > Some(0.0));
            Cell::decimal(technique.tag(), mean, 2)
                .heated(mean.map(|mean| mean / most))
                .opening(with_any.indices)
        };
        let n = selection.by_question(|trial| trial.counts.map(|_| 0.0)).n();
        [label(selection), Cell::count("n", n)].into_iter().chain(Technique::ALL.map(cell)).collect()
    };
    Table::new(Report::Techniques, "Uses per narrative", narrating.iter().zip(means).map(row).collect())
}

fn label(selection: &Selection) -> Cell {
    let named = selection.named();
    let narrator = named.variant.narrator.as_ref().map(ToString::to_string);
    selection.label().with("narrator", narrator).with("judge", named.judge.clone())
}
