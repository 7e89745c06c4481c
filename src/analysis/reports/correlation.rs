//! The correlation report: which techniques occur together, and which occur with a right answer.

use super::technique_counts::{
    legend, looked_for, narratives, note_judgements, note_judges, trials_using, uses,
};
use crate::analysis::split::Split;
use crate::analysis::statistics::pearson;
use crate::analysis::table::counted;
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Outcome, Summary, Techniques};

/// Variants are never pooled, since asking for different techniques would itself make correlations.
pub fn tables(split: &Split) -> Vec<Table> {
    let judged = split.filter(|trial| trial.judged.is_some() && trial.score.is_some());
    let skips_ablations = split.scope.variants.is_empty() && judged.iter().any(asks_for_all);
    let mut tables = Vec::new();
    let mut skipped = 0;
    for trials in &judged {
        if skips_ablations && !asks_for_all(trials) {
            skipped += 1;
            continue;
        }
        for solved in [true, false] {
            tables.extend(matrix(trials, solved));
        }
    }
    let all = looked_for(&judged);
    tables.extend(against_score(&judged, &all));
    if let Some(first) = tables.first_mut() {
        first.note("Pearson's r between counts of uses. It is undefined where a count never varies, and on under three narratives.");
        first.note(&legend(&all));
        note_judges(first, &judged);
        if skipped > 0 {
            let skipped = counted(skipped, "variant");
            first.note(&format!(
                "No matrix is shown for {skipped} with fewer techniques; choose one to see its own."
            ));
        }
        note_judgements(first, &judged);
    }
    tables
}

fn asks_for_all(trials: &VariantTrials) -> bool {
    trials.variant().techniques.as_ref().is_none_or(|asked| *asked == looked_for([trials]))
}

/// A narrative that was tried in several rotations counts as solved if most of them were right.
fn is_solved(narrative: &VariantTrials) -> bool {
    2 * narrative.iter().filter(|trial| trial.outcome == Outcome::Correct).count() > narrative.indices.len()
}

/// Correlates each technique with each other, on either the `solved` narratives or the unsolved.
fn matrix(trials: &VariantTrials, solved: bool) -> Option<Table> {
    let chosen: Vec<_> = narratives(trials).filter(|narrative| is_solved(narrative) == solved).collect();
    let counts: Vec<_> =
        chosen.iter().filter_map(|narrative| narrative.iter().find_map(Summary::counts)).collect();
    let all = looked_for([trials]);
    let mut rows = Vec::new();
    for a in all.iter() {
        let label = Cell::label("technique", a.tag()).with_variant(trials.named());
        let mut row = vec![label.with("solved", solved).with("narratives", chosen.len())];
        for b in all.iter() {
            let (mut pairs, mut using_both) = (Vec::new(), Vec::new());
            for (narrative, counts) in chosen.iter().zip(&counts) {
                let (Some(of_a), Some(of_b)) = (counts.of(a), counts.of(b)) else { continue };
                pairs.push((f64::from(of_a), f64::from(of_b)));
                if of_a > 0 && of_b > 0 {
                    using_both.extend(&narrative.indices);
                }
            }
            let r = pearson(&pairs);
            row.push(Cell::decimal(b.tag(), r, 2).heated(r).opening(using_both));
        }
        rows.push(row);
    }
    let narratives = counted(chosen.len(), if solved { "solved narrative" } else { "unsolved narrative" });
    Table::new(Report::Correlation, &format!("Techniques together in {narratives} of {}", trials.name), rows)
}

fn against_score(judged: &[VariantTrials], all: &Techniques) -> Option<Table> {
    let mut rows = Vec::new();
    for trials in judged {
        let scores = trials.scores();
        let mut row = vec![trials.label(), Cell::count("n", scores.n())];
        for technique in all.iter() {
            let r = pearson(&trials.by_question(|trial| uses(trial, technique)).paired_with(&scores));
            row.push(Cell::decimal(technique.tag(), r, 2).heated(r).opening(trials_using(trials, technique)));
        }
        rows.push(row);
    }
    let mut table = Table::new(Report::Correlation, "Uses against score", rows)?;
    let cells = table
        .rows
        .iter()
        .flat_map(|row| row[2..].iter().filter_map(move |cell| Some((row, cell, cell.value()?.abs()))));
    let strongest = cells.max_by(|a, b| a.2.total_cmp(&b.2)).and_then(|(row, cell, _)| {
        let technique = all.iter().find(|technique| technique.tag() == cell.header)?.words();
        Some(format!(
            "The technique most tied to the score is {technique}, in {}: r is {} on {} questions, which shows no cause.",
            row[0].text, cell.text, row[1].text
        ))
    });
    table.set_answer(strongest);
    table.note(
        "Pearson's r over questions. Harder questions may draw other stories; only `ablation` tests a cause.",
    );
    Some(table)
}
