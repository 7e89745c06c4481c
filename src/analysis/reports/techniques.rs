//! How often a judge found each technique.

use std::collections::{BTreeMap, BTreeSet};

use super::corrected;
use crate::analysis::selection::{Selection, Split};
use crate::analysis::table::{counted, listed};
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Counts, Gaps, JudgeName, Judged, Summary, Technique, Techniques};

pub fn tables(split: &Split) -> Vec<Table> {
    let narrating = split.selections.iter().filter(|selection| selection.named().variant.narrates());
    let narrating: Vec<&Selection> = narrating.collect();
    if !split.trials().any(|trial| trial.judged.is_some()) {
        return Vec::new();
    }
    let all = looked_for(&narrating);
    [totals(&narrating, &all), means(&narrating, &all), corrected::table(split)]
        .into_iter()
        .flatten()
        .collect()
}

/// One for each narrative: the rotations of a sample share theirs, since the narrator sees no options.
pub fn narratives<'a>(
    selection: &Selection<'a>,
) -> impl Iterator<Item = (Option<&'a Counts>, Selection<'a>)> {
    let groups = selection.groups(|trial| (trial.question, trial.sample));
    groups.map(|group| {
        let counts = group.trials().find_map(|trial| trial.counts());
        (counts, group)
    })
}

/// `None` where no judge has looked for it.
pub fn uses(trial: &Summary, technique: &Technique) -> Option<f64> {
    trial.counts()?.of(technique).map(f64::from)
}

/// What a judge looks for in some variant of these.
pub fn looked_for(selections: &[&Selection]) -> Techniques {
    Techniques::papers_and(selections.iter().flat_map(|selection| &selection.named().variant.techniques))
}

pub fn legend(techniques: &Techniques) -> String {
    let each: Vec<String> = techniques.iter().map(|one| format!("{} {}", one.tag(), one.words())).collect();
    each.join(", ") + "."
}

/// Names who counted, since two judges' counts cannot be set side by side.
pub fn note_judges(table: &mut Table, selections: &[&Selection]) {
    let mut judged: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut judged_itself = false;
    for selection in selections {
        let named = selection.named();
        let Some(judge) = &named.judge else { continue };
        judged.entry(judge).or_default().push(selection.name());
        judged_itself |= named.is_narrated_by(&JudgeName(judge.clone()));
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

/// Says where the counts fall short or are of two kinds.
pub fn note_judgements(table: &mut Table, selections: &[&Selection]) {
    let trials = || selections.iter().flat_map(|selection| selection.trials());
    let shown: BTreeMap<_, &Judged> = trials()
        .filter_map(|trial| trial.judged.as_deref().map(|judged| ((trial.narrative, &judged.judge), judged)))
        .collect();
    let gaps = || shown.values().map(|judged| judged.gaps);
    if let partly @ 1.. = gaps().filter(|gaps| gaps.any()).count() {
        let (partly, why) = (counted(partly, "narrative"), Gaps::words(gaps()));
        table.note(&format!("Partly judged, so that the counts may be too low: {partly} ({why})."));
    }
    let lists = shown.values().filter(|judged| judged.judge.has_quote_list_prompt()).count();
    if 0 < lists && lists < shown.len() {
        table.note(&format!(
            "Two wordings of the judge's prompt are mixed here, and they count differently: {lists} of {} \
             judgements answer the quote-list prompt. `sot judge --again` asks for those with the default one.",
            shown.len()
        ));
    }
    let judges: BTreeSet<_> = selections.iter().flat_map(|selection| &selection.named().judge).collect();
    if judges.len() > 1 {
        table.note("`--judge` shows one judge's counts throughout.");
    }
}

fn totals(narrating: &[&Selection], all: &Techniques) -> Option<Table> {
    let row = |selection: &&Selection| {
        let (judged, unjudged): (Vec<_>, Vec<_>) =
            narratives(selection).partition(|(counts, _)| counts.is_some());
        let total = |header, techniques: &[Technique]| {
            let sum =
                |counts: &Counts| techniques.iter().filter_map(|one| counts.of(one)).reduce(|a, b| a + b);
            let with_any = selection.filter(|trial| trial.counts().and_then(sum) > Some(0));
            match judged.iter().filter_map(|(counts, _)| counts.and_then(sum)).reduce(|a, b| a + b) {
                Some(total) => Cell::count(header, total as usize).opening(with_any.indices),
                None => Cell::decimal(header, None, 0),
            }
        };
        let count = |header, narratives: &[(_, Selection)]| {
            let trials = narratives.iter().flat_map(|(_, group)| group.indices.iter().copied());
            Cell::count(header, narratives.len()).opening(trials.collect())
        };
        let mut row = vec![label(selection), count("judged", &judged)];
        row.extend(all.iter().map(|technique| total(technique.tag(), std::slice::from_ref(technique))));
        let has_gaps = |group: &Selection| {
            group.trials().flat_map(|trial| &trial.judged).any(|judged| judged.gaps.any())
        };
        let partly: Vec<_> = judged.iter().filter(|(_, group)| has_gaps(group)).cloned().collect();
        row.extend([
            total("total", all.iter().as_slice()),
            count("not judged", &unjudged),
            count("partly judged", &partly),
        ]);
        row
    };
    let mut table =
        Table::new(Report::Techniques, "Uses of each technique", narrating.iter().map(row).collect())?;
    table.note(&legend(all));
    if !all.is_papers() {
        table.note("A technique of your own is looked for only in the variants that ask for it.");
    }
    note_judges(&mut table, narrating);
    if table.counts_any("not judged") {
        table.note("Narratives that were not judged are left out; they do not count as having no uses.");
    }
    table.note("The paper does not say how its judge counted, so these are not comparable with its Table 4.");
    table.show_if("partly judged", table.counts_any("partly judged"));
    note_judgements(&mut table, narrating);
    Some(table)
}

fn means(narrating: &[&Selection], all: &Techniques) -> Option<Table> {
    let mean = |selection: &Selection, technique: &Technique| {
        selection.by_question(|trial| uses(trial, technique)).mean()
    };
    let means: Vec<Vec<_>> =
        narrating.iter().map(|one| all.iter().map(|technique| mean(one, technique)).collect()).collect();
    let most = means.iter().flatten().flatten().fold(1.0, |most, mean| mean.max(most));
    let row = |(selection, means): (&&Selection, Vec<Option<f64>>)| {
        let cell = |(technique, mean): (&Technique, Option<f64>)| {
            let with_any = selection.filter(|trial| uses(trial, technique) > Some(0.0));
            Cell::decimal(technique.tag(), mean, 2)
                .heated(mean.map(|mean| mean / most))
                .opening(with_any.indices)
        };
        let n = selection.by_question(|trial| trial.counts().map(|_| 0.0)).n();
        [label(selection), Cell::count("n", n)].into_iter().chain(all.iter().zip(means).map(cell)).collect()
    };
    Table::new(Report::Techniques, "Uses per narrative", narrating.iter().zip(means).map(row).collect())
}

fn label(selection: &Selection) -> Cell {
    let named = selection.named();
    let narrator = named.variant.narrator.as_ref().map(ToString::to_string);
    selection.label().with("narrator", narrator).with("judge", named.judge.clone())
}
