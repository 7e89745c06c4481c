//! Each judge against the user's labels, and against each other judge.

use std::collections::{BTreeMap, HashSet};

use super::corrected;
use crate::analysis::Table;
use crate::analysis::marks::{self, Compared};
use crate::analysis::selection::Split;
use crate::analysis::table::counted;
use crate::trial::{Gaps, JudgeName, Marker, Narrative, Review};

/// The narratives that two have both marked.
#[derive(Default)]
struct Shared<'a> {
    compared: Vec<Compared<'a>>,
    gaps: Vec<Gaps>,
    reviews: Vec<&'a Review>,
}

pub fn tables(split: &Split) -> Vec<Table> {
    let mut pairs: BTreeMap<(Marker, &JudgeName), Shared<'_>> = BTreeMap::new();
    let mut seen = HashSet::new();
    for &index in split.selections.iter().flat_map(|selection| &selection.indices) {
        let trial = &split.results.trials[index];
        if let Some(narrative) = split.results.narrative(trial).filter(|_| seen.insert(trial.narrative)) {
            add(&mut pairs, narrative, index);
        }
    }
    let mut tables: Vec<Table> = pairs
        .into_iter()
        .filter_map(|((reference, judge), shared)| table(judge, reference, &shared))
        .collect();
    tables.first_mut().into_iter().for_each(marks::explain);
    tables.extend(corrected::table(split));
    tables
}

fn add<'a>(
    pairs: &mut BTreeMap<(Marker, &'a JudgeName), Shared<'a>>,
    narrative: &'a Narrative,
    trial: usize,
) {
    let judgements =
        || narrative.judged.iter().filter_map(|judged| Some((&judged.judge, judged.whole.as_ref()?)));
    for (judge, judgement) in judgements() {
        let compared = |reference, starts, techniques| Compared {
            judge: &judgement.spans,
            reference,
            starts,
            techniques: judgement.techniques.shared_with(techniques),
            trial: Some(trial),
        };
        if let Some(review) = narrative.review.as_ref().filter(|review| review.done) {
            let shared = pairs.entry((Marker::User, judge)).or_default();
            shared.compared.push(compared(&review.marks, &review.starts, &review.techniques));
            shared.gaps.push(judgement.gaps);
            shared.reviews.push(review);
        }
        for (other, theirs) in judgements().filter(|(other, _)| *other > judge) {
            let shared = pairs.entry((Marker::Judge(other.clone()), judge)).or_default();
            shared.compared.push(compared(&theirs.spans, &theirs.starts, &theirs.techniques));
            shared.gaps.extend([judgement.gaps, theirs.gaps]);
        }
    }
}

fn table(judge: &JudgeName, reference: Marker, shared: &Shared<'_>) -> Option<Table> {
    let (whose, sides) = match &reference {
        Marker::User => ("your labels".into(), ["judge", "you"]),
        Marker::Judge(other) => (other.label(), ["first", "second"]),
    };
    let title =
        format!("{} against {whose}, on {}", judge.label(), counted(shared.compared.len(), "narrative"));
    let mut table = marks::table(&title, sides, &shared.compared, false)?;
    for row in &mut table.rows {
        row[0] = row[0].clone().with("judge name", judge.label()).with("against", whose.as_str());
    }
    if reference != Marker::User {
        table.note("Precision and recall measure the first judge against the second. Both may be wrong.");
    }
    let reviews = |chosen: fn(&Review) -> bool| shared.reviews.iter().filter(|review| chosen(review)).count();
    if let seen @ 1.. = reviews(|review| review.saw_judge) {
        table.note(&format!(
            "You labelled {seen} of them with a judge's marks on show, which draws labels towards those."
        ));
    }
    if let picked @ 1.. = reviews(|review| !review.sampled) {
        table.note(&format!("You picked {picked} of them yourself, so they are no random sample."));
    }
    if shared.gaps.iter().any(|gaps| gaps.any()) {
        table.note(&format!(
            "What a judge left unsaid counts as unmarked: {}.",
            Gaps::words(shared.gaps.iter().copied())
        ));
    }
    table.sides = Some([Marker::Judge(judge.clone()), reference]);
    Some(table)
}
