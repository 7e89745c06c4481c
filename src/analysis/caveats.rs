//! What a reader of any report must know about the trials behind it.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::pairing::{Pairing, Scored};
use crate::analysis::selection::Split;
use crate::analysis::table::{counted, listed};
use crate::analysis::{Report, Table, samples_words};
use crate::question;
use crate::trial::{Pick, Summary};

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

/// Says which trials do not count, which runs are not done, and what an interval is of.
pub fn note_counting(split: &Split, table: &mut Table) {
    let results = split.results;
    for selection in &split.selections {
        let (name, own) = (selection.name(), results.of_variant(selection.variant));
        let further = own.iter().filter(|trial| split.has(trial)).count() - selection.indices.len();
        if further > 0 {
            table.note(&format!(
                "Not counted in {name}: {} that only some of its questions have.",
                counted(further, "further trial")
            ));
        }
        let runs =
            results.runs.iter().filter(|run| run.variant == selection.variant && run.questions.len() > 1);
        let progress = runs.map(|run| (results.trials_done(run), results.trials_asked(run)));
        if let Some((done, asked)) =
            progress.filter(|(done, asked)| done < asked).max_by_key(|(done, asked)| asked - done)
        {
            table.note(&format!("The run of {name} is not finished: {done} of {asked} trials are done."));
        }
    }
    if table.report == Report::Accuracy {
        note_picks(split, table);
        note_intervals(split, table);
    }
}

/// Names the variants that ran on questions which the largest one's trials picked.
fn note_picks(split: &Split, table: &mut Table) {
    let largest = split.selections.iter().max_by_key(|selection| selection.scores().n());
    let Some(largest) = largest.cloned().map(Scored::new) else { return };
    let is_chosen = |trial: &Summary| trial.origin.pick != Pick::Blind;
    for selection in split.selections.iter().filter(|selection| selection.trials().any(is_chosen)) {
        let own = Scored::new(selection.clone());
        let pairing = Pairing::new(&largest, &own, split.scope);
        if own.scores.n() < largest.scores.n() && pairing.left_out() + pairing.reruns > 0 {
            table.note(&format!(
                "The score of {} does not stand for the set, as its questions seem picked by how trials went.",
                selection.name()
            ));
        }
    }
}

/// Many samples beside a wide interval look like a mistake, unless it is said what the interval is of.
fn note_intervals(split: &Split, table: &mut Table) {
    if split.trials().any(|trial| trial.sample > 0) {
        table.note("An interval is of the score on further questions like these, so more samples of the same questions narrow it little.");
    }
    for selection in &split.selections {
        if let [question] = selection.scores().questions[..]
            && let Some(words) = samples_words(split.results.cell(selection.variant, question))
        {
            table.note(&format!(
                "On {}, {} is {words}.",
                split.results.questions[question].id,
                selection.name()
            ));
        }
    }
}

fn adaptations(trial: &Summary) -> impl Iterator<Item = String> {
    let judges = trial.judged.iter().flat_map(|judged| &judged.adaptations);
    trial.adaptations.iter().cloned().chain(judges.map(|words| format!("for the judge, {words}")))
}
