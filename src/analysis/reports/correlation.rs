//! Which techniques occur together, and with a right answer.

use super::techniques::{legend, looked_for, narratives, note_judgements, note_judges, uses};
use crate::analysis::selection::{Selection, Split};
use crate::analysis::statistics::pearson;
use crate::analysis::table::counted;
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Counts, Outcome, Technique, Techniques};

/// Variants are never pooled: asking for different techniques would itself make correlations.
pub fn tables(split: &Split) -> Vec<Table> {
    let judged = split
        .selections
        .iter()
        .map(|one| one.filter(|trial| trial.judged.is_some() && trial.score.is_some()));
    let judged: Vec<Selection> = judged.filter(|selection| !selection.indices.is_empty()).collect();
    let asks_for_all = |selection: &Selection| {
        let asked = selection.named().variant.techniques.as_ref();
        asked.is_none_or(|asked| *asked == looked_for(&[selection]))
    };
    let skips_ablations = split.scope.variants.is_empty() && judged.iter().any(asks_for_all);
    let (shown, skipped): (Vec<_>, Vec<_>) =
        judged.iter().partition(|one| !skips_ablations || asks_for_all(one));

    let all = looked_for(&judged.iter().collect::<Vec<_>>());
    let matrices = shown.iter().flat_map(|selection| [matrix(selection, true), matrix(selection, false)]);
    let mut tables: Vec<Table> = matrices.chain([with_score(&judged, &all)]).flatten().collect();
    if let Some(first) = tables.first_mut() {
        first.note("Pearson's r between counts of uses. It is undefined where a count never varies, and on under three narratives.");
        first.note(&legend(&all));
        note_judges(first, &judged.iter().collect::<Vec<_>>());
        if !skipped.is_empty() {
            let skipped = counted(skipped.len(), "variant");
            first.note(&format!(
                "No matrix is shown for {skipped} with fewer techniques; choose one to see its own."
            ));
        }
        note_judgements(first, &judged.iter().collect::<Vec<_>>());
    }
    tables
}

/// A narrative that was solved in several rotations counts as solved if most were right.
fn matrix(selection: &Selection, solved: bool) -> Option<Table> {
    let is_solved = |group: &Selection| {
        2 * group.trials().filter(|trial| trial.outcome == Outcome::Correct).count() > group.indices.len()
    };
    let chosen = narratives(selection).filter(|(_, group)| is_solved(group) == solved);
    let chosen: Vec<(&Counts, Selection)> =
        chosen.filter_map(|(counts, group)| Some((counts?, group))).collect();
    let all = looked_for(&[selection]);
    let row = |a: &Technique| {
        let cell = |b: &Technique| {
            let pair = |counts: &Counts| counts.of(a).map(f64::from).zip(counts.of(b).map(f64::from));
            let r = pearson(&chosen.iter().filter_map(|(counts, _)| pair(counts)).collect::<Vec<_>>());
            let with_both =
                chosen.iter().filter(|(counts, _)| counts.of(a) > Some(0) && counts.of(b) > Some(0));
            let trials = with_both.flat_map(|(_, group)| group.indices.iter().copied());
            Cell::decimal(b.tag(), r, 2).heated(r).opening(trials.collect())
        };
        let label = Cell::label("technique", a.tag()).with_variant(selection.named());
        let label = label.with("solved", solved).with("narratives", chosen.len());
        [label].into_iter().chain(all.iter().map(cell)).collect()
    };
    let narratives = counted(chosen.len(), if solved { "solved narrative" } else { "unsolved narrative" });
    let title = format!("Techniques together in {narratives} of {}", selection.name());
    Table::new(Report::Correlation, &title, all.iter().map(row).collect())
}

fn with_score(judged: &[Selection], all: &Techniques) -> Option<Table> {
    let row = |selection: &Selection| {
        let scores = selection.scores();
        let cell = |technique: &Technique| {
            let r = pearson(&selection.by_question(|trial| uses(trial, technique)).beside(&scores).1);
            let with_any = selection.filter(|trial| uses(trial, technique) > Some(0.0));
            Cell::decimal(technique.tag(), r, 2).heated(r).opening(with_any.indices)
        };
        [selection.label(), Cell::count("n", scores.n())].into_iter().chain(all.iter().map(cell)).collect()
    };
    let mut table = Table::new(Report::Correlation, "Uses against score", judged.iter().map(row).collect())?;
    table.note(
        "Pearson's r over questions. Harder questions may draw other stories; only `ablation` tests a cause.",
    );
    Some(table)
}
