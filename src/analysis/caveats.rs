//! What a reader of any report must know about the trials behind it.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::Table;
use crate::analysis::selection::Split;
use crate::analysis::table::{counted, listed};
use crate::question;
use crate::trial::Summary;

pub fn note(split: &Split, table: &mut Table) {
    let mut adapted: BTreeMap<String, (usize, Vec<&str>)> = BTreeMap::new();
    for selection in &split.selections {
        for words in selection.trials().flat_map(adaptations) {
            let (trials, variants) = adapted.entry(words).or_default();
            *trials += 1;
            variants.extend((variants.last() != Some(&selection.name())).then(|| selection.name()));
        }
    }
    for (words, (trials, variants)) in adapted {
        table.note(&format!("Adapted in {} of {}: {words}.", counted(trials, "trial"), listed(&variants)));
    }
    let asked: BTreeSet<usize> = split.trials().map(|trial| trial.question).collect();
    if let Some(words) =
        question::note_on_repeats(asked.into_iter().map(|index| &*split.results.questions[index]))
    {
        table.note(&format!("{words}."));
    }
    let damaged: Vec<&str> = split.results.damaged.iter().map(String::as_str).collect();
    if !damaged.is_empty() {
        table.note(&format!("Left out, as the store cannot read them: {}.", listed(&damaged)));
    }
    for note in split.scope.notes(split.results) {
        table.note(&note);
    }
}

fn adaptations(trial: &Summary) -> impl Iterator<Item = String> {
    let judges = trial.judged.iter().flat_map(|judged| &judged.adaptations);
    trial.adaptations.iter().cloned().chain(judges.map(|words| format!("for the judge, {words}")))
}
