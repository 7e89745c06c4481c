//! The techniques report: how often a judge found each technique.

use super::corrected;
use super::technique_counts::{
    legend, looked_for, narratives, note_judgements, note_judges, trials_using, uses,
};
use crate::analysis::split::Split;
use crate::analysis::variant_trials::{VariantTrials, count_groups};
use crate::analysis::{Cell, Report, Shade, Table, counted};
use crate::trial::{Summary, Technique, Techniques};

pub fn tables(split: &Split) -> Vec<Table> {
    if split.trials().all(|trial| trial.judged.is_none()) {
        return Vec::new();
    }
    let narrating: Vec<_> =
        split.by_variant.iter().filter(|trials| trials.variant().narrates()).cloned().collect();
    let all = looked_for(&narrating);
    let tables = [totals(&narrating, &all), means(&narrating, &all), corrected::table(split)];
    tables.into_iter().flatten().collect()
}

fn totals(narrating: &[VariantTrials], all: &Techniques) -> Option<Table> {
    let rows = narrating.iter().map(|trials| totals_row(trials, all)).collect();
    let mut table = Table::new(Report::Techniques, "Uses of each technique", rows)?;
    if let Some((tag, uses)) = table.largest_total(all.iter().map(Technique::tag)) {
        let technique = all.iter().find(|technique| technique.tag() == tag)?.words();
        let (found, judged) =
            (table.total("total"), counted(table.total("judged") as usize, "judged narrative"));
        table.set_answer(Some(format!(
            "The commonest technique is {technique}, with {uses} of the {found} uses in {judged}."
        )));
    }
    table.note(&legend(all));
    if !all.is_papers() {
        table.note("A technique of your own is looked for only in the variants that ask for it.");
    }
    note_judges(&mut table, narrating);
    if table.counts_any("not judged") {
        table.note("Narratives that were not judged are left out; they do not count as having no uses.");
    }
    table.note("The paper does not say how its judge counted, so these are not comparable with its Table 4.");
    table.hide_if_zero("partly judged");
    note_judgements(&mut table, narrating);
    Some(table)
}

fn totals_row(trials: &VariantTrials, all: &Techniques) -> Vec<Cell> {
    let (judged, unjudged): (Vec<_>, Vec<_>) =
        narratives(trials).partition(|narrative| narrative.iter().any(|trial| trial.judged.is_some()));
    let counts: Vec<_> =
        judged.iter().filter_map(|narrative| narrative.iter().find_map(Summary::counts)).collect();
    let total = |header, techniques: &[Technique]| {
        let found = techniques.iter().flat_map(|technique| counts.iter().filter_map(|one| one.of(technique)));
        let Some(total) = found.reduce(|sum, uses| sum + uses) else { return Cell::decimal(header, None, 0) };
        let using = trials.indices_of(|trial| techniques.iter().any(|one| uses(trial, one) > Some(0.0)));
        Cell::count(header, total as usize).opening(using)
    };
    let has_gaps = |trial: &Summary| trial.judged.as_ref().is_some_and(|judged| judged.gaps.any());

    let mut row = vec![label(trials), count_groups("judged", judged.iter())];
    row.extend(all.iter().map(|technique| total(technique.tag(), std::slice::from_ref(technique))));
    row.push(total("total", all.iter().as_slice()));
    row.push(count_groups("not judged", unjudged.iter()));
    row.push(count_groups("partly judged", judged.iter().filter(|narrative| narrative.iter().any(has_gaps))));
    row
}

fn means(narrating: &[VariantTrials], all: &Techniques) -> Option<Table> {
    let mut rows = Vec::new();
    for trials in narrating {
        let judged_questions =
            trials.filter(|trial| trial.judged.is_some()).chunk_by(|one| one.question).count();
        let mut row = vec![label(trials), Cell::count("n", judged_questions)];
        for technique in all.iter() {
            let mean = trials.by_question(|trial| uses(trial, technique)).mean();
            row.push(Cell::decimal(technique.tag(), mean, 2).opening(trials_using(trials, technique)));
        }
        rows.push(row);
    }
    // The means follow the label and n, and are coloured against the largest.
    let largest = rows.iter().flat_map(|row| &row[2..]).filter_map(Cell::value).fold(1.0, f64::max);
    for cell in rows.iter_mut().flat_map(|row| &mut row[2..]) {
        cell.shade = Shade::heat(cell.value().map(|mean| mean / largest));
    }
    Table::new(Report::Techniques, "Uses per narrative", rows)
}

fn label(trials: &VariantTrials) -> Cell {
    let narrator = trials.variant().narrator.as_ref().map(ToString::to_string);
    trials.label().with("narrator", narrator).with("judge", trials.named().judge.clone())
}
