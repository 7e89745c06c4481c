//! The judges report: each judge against the user's labels, and against each other judge.

use std::collections::{BTreeMap, HashSet};

use super::corrected;
use crate::analysis::Table;
use crate::analysis::marks::{self, Compared};
use crate::analysis::split::Split;
use crate::analysis::table::counted;
use crate::trial::{Gaps, JudgeName, Marker, Narrative, Review};

/// The narratives that a judge and a reference have both marked.
#[derive(Default)]
struct MarkedByBoth<'a> {
    narratives: Vec<Compared<'a>>,
    /// What each judge left unsaid in each judgement.
    gaps: Vec<Gaps>,
    /// The user's reviews, if the user is the reference.
    reviews: Vec<&'a Review>,
}

/// What each reference and each judge have both marked.
type ByMarkers<'a> = BTreeMap<(Marker, &'a JudgeName), MarkedByBoth<'a>>;

pub fn tables(split: &Split) -> Vec<Table> {
    let mut by_markers = ByMarkers::new();
    let mut seen = HashSet::new();
    for &index in split.by_variant.iter().flat_map(|trials| &trials.indices) {
        let trial = &split.results.trials[index];
        if let Some(narrative) = split.results.narrative(trial)
            && seen.insert(trial.narrative)
        {
            add_narrative(&mut by_markers, narrative, index);
        }
    }
    let mut tables = Vec::new();
    for ((reference, judge), marked) in by_markers {
        tables.extend(table(judge, reference, &marked));
    }
    if let Some(first) = tables.first_mut() {
        marks::explain(first);
    }
    tables.extend(corrected::table(split));
    tables
}

fn add_narrative<'a>(by_markers: &mut ByMarkers<'a>, narrative: &'a Narrative, trial: usize) {
    let judgements = narrative.judged.iter().filter_map(|one| Some((&one.judge, one.whole.as_ref()?)));
    for (judge, judgement) in judgements.clone() {
        let compared = |reference, starts, techniques| Compared {
            judge: &judgement.spans,
            reference,
            starts,
            techniques: judgement.techniques.shared_with(techniques),
            trial: Some(trial),
        };
        if let Some(review) = narrative.review.as_ref().filter(|review| review.done) {
            let marked = by_markers.entry((Marker::User, judge)).or_default();
            marked.narratives.push(compared(&review.marks, &review.starts, &review.techniques));
            marked.gaps.push(judgement.gaps);
            marked.reviews.push(review);
        }
        for (other, theirs) in judgements.clone().filter(|(other, _)| *other > judge) {
            let marked = by_markers.entry((Marker::Judge(other.clone()), judge)).or_default();
            marked.narratives.push(compared(&theirs.spans, &theirs.starts, &theirs.techniques));
            marked.gaps.extend([judgement.gaps, theirs.gaps]);
        }
    }
}

fn table(judge: &JudgeName, reference: Marker, marked: &MarkedByBoth<'_>) -> Option<Table> {
    let (whose, sides) = match &reference {
        Marker::User => ("your labels".into(), ["judge", "you"]),
        Marker::Judge(other) => (other.full_label(), ["first", "second"]),
    };
    let title = format!(
        "{} against {whose}, on {}",
        judge.full_label(),
        counted(marked.narratives.len(), "narrative")
    );
    let mut table = marks::table(&title, sides, &marked.narratives, false)?;
    for row in &mut table.rows {
        row[0] = row[0].clone().with("judge name", judge.full_label()).with("against", whose.as_str());
    }
    let overall = table.rows.iter().find(|row| row[0].text == "overall");
    let f1 = overall.and_then(|row| row.iter().find(|cell| cell.header == "F1" && cell.value().is_some()));
    table.set_answer(f1.map(|f1| format!("{title}: the overall F1 is {}.", f1.text)));
    if reference != Marker::User {
        table.note("Precision and recall measure the first judge against the second. Both may be wrong.");
    }
    let seen = marked.reviews.iter().filter(|review| review.saw_judge).count();
    if seen > 0 {
        table.note(&format!(
            "You labelled {seen} of them with a judge's marks on show, which draws labels towards those."
        ));
    }
    let picked = marked.reviews.iter().filter(|review| !review.sampled).count();
    if picked > 0 {
        table.note(&format!("You picked {picked} of them yourself, so they are no random sample."));
    }
    if marked.gaps.iter().any(|gaps| gaps.any()) {
        let gaps = Gaps::words(marked.gaps.iter().copied());
        table.note(&format!("What a judge left unsaid counts as unmarked: {gaps}."));
    }
    table.sides = Some([Marker::Judge(judge.clone()), reference]);
    Some(table)
}
