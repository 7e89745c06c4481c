//! The notes that tell a reader of any report what they must know about the trials behind it.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::{Pairing, ScoredTrials};
use super::split::Split;
use super::table::{counted, listed};
use super::{Report, Table, samples_words};
use crate::trial::{GradedBy, Outcome, Pick, Summary};
use crate::{question, text};

pub const HOLM_FAMILY: &str = "The family that Holm p corrects for";

/// Says in each title which questions the table covers, and puts the caveats under the first table. `splits` has the
/// split of each set that the tables are on.
pub fn add(splits: &[Split], mut tables: Vec<Table>) -> Vec<Table> {
    for (index, table) in tables.iter_mut().enumerate() {
        let splits_to_note = if index == 0 { splits } else { &[] };
        let note_each = |table: &mut Table, note: fn(&Split, &mut Table)| {
            for split in splits_to_note {
                let notes_before = table.notes.len();
                note(split, table);
                for note in table.notes[notes_before..].iter_mut().filter(|_| splits.len() > 1) {
                    *note = text::one_line(&format!("On {}: {note}", split.results.set));
                }
            }
        };
        note_each(table, note_adaptations);
        note_each(table, note_questions);
        if let Some(family) = table.holm_family.take() {
            table.note(&format!("{HOLM_FAMILY}: {family}."));
        }
        note_each(table, note_counting);
        note_each(table, note_grading);
        if table.report == Report::Accuracy {
            note_each(table, note_picks);
            note_each(table, note_intervals);
        }
        table.set = Vec::from_iter(splits.iter().map(|split| split.results.set.as_str())).join(", ");
        if let Some(split) = splits.iter().find(|split| split.results.held_out.share > 0.0) {
            table.held_out = split.is_held_out;
            table.title += if split.is_held_out { " (held-out questions)" } else { " (tuning questions)" };
            if let (Some(answer), true) = (&mut table.answer, split.is_held_out) {
                answer.insert_str(0, "Held out: ");
            }
        }
    }
    tables
}

/// Says how calls departed from their variants.
fn note_adaptations(split: &Split, table: &mut Table) {
    // For each adaptation, the variant of every trial that has it.
    let mut adapted: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for trials in &split.by_variant {
        for trial in trials.iter() {
            for words in &trial.adaptations {
                adapted.entry(words.clone()).or_default().push(&trials.name);
            }
            for words in trial.judged.iter().flat_map(|judged| &judged.adaptations) {
                adapted.entry(format!("for the judge, {words}")).or_default().push(&trials.name);
            }
        }
    }
    for (words, mut variants) in adapted {
        let trials = counted(variants.len(), "trial");
        variants.dedup();
        table.note(&format!("In {trials} of {}: {words}.", listed(&variants)));
    }
}

/// Says which questions are repeated, and what is left out.
fn note_questions(split: &Split, table: &mut Table) {
    let results = split.results;
    let asked: BTreeSet<usize> = split.trials().map(|trial| trial.question).collect();
    if let Some(words) = question::note_on_repeats(asked.into_iter().map(|index| &*results.questions[index]))
    {
        table.note(&format!("{words}."));
    }
    if !results.damaged.is_empty() {
        table.note(&format!("Left out, as the store cannot read them: {}.", listed(&results.damaged)));
    }
    table.add_notes(split.scope.notes(results));
}

/// Says which trials do not count, and which runs are not finished.
fn note_counting(split: &Split, table: &mut Table) {
    let results = split.results;
    let mut unfinished = Vec::new();
    for trials in &split.by_variant {
        let (name, variant) = (&trials.name, trials.variant_index);
        let stored = results.of_variant(variant).iter().filter(|trial| split.has_question(trial.question));
        let further = stored.count() - trials.indices.len();
        if further > 0 {
            let further = counted(further, "further trial");
            table.note(&format!("Not counted in {name}: {further} that only some of its questions have."));
        }
        let runs = results.runs.iter().filter(|run| run.variant == variant && run.questions.len() > 1);
        let progress = runs.map(|run| (results.trials_done(run), results.trials_asked(run)));
        let furthest_behind =
            progress.filter(|(done, asked)| done < asked).max_by_key(|(done, asked)| asked - done);
        unfinished.extend(furthest_behind.map(|(done, asked)| (name, format!("{done} of {asked}"))));
    }
    match &unfinished[..] {
        [] => {}
        [(name, done)] => table.note(&format!("The run of {name} is not finished: {done} trials are done.")),
        several => {
            let runs = Vec::from_iter(several.iter().map(|(name, done)| format!("{done} trials of {name}")));
            table.note(&format!("The run is not finished. Done are {}.", runs.join(", ")));
        }
    }
}

/// Says how high the ungraded answers could take a score, what a model has graded, and how close a number must be.
fn note_grading(split: &Split, table: &mut Table) {
    let mut graders: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for trials in &split.by_variant {
        let is_ungraded = |trial: &Summary| trial.outcome == Outcome::Ungraded;
        let ungraded = trials.iter().filter(|trial| is_ungraded(trial)).count();
        let highest =
            trials.by_question(|trial| if is_ungraded(trial) { Some(1.0) } else { trial.score }).mean();
        if let (1.., Some(highest)) = (ungraded, highest) {
            table.note(&format!(
                "Ungraded in {}, and scored 0: {}. Its score could be as high as {:.1}%; `sot judge --grader MODEL` grades them.",
                trials.name,
                counted(ungraded, "answer"),
                100.0 * highest
            ));
        }
        for trial in trials.iter().filter(|trial| trial.graded_by == Some(GradedBy::Model)) {
            let (graded, passed) = graders.entry(trial.grader.as_deref().unwrap_or_default()).or_default();
            *graded += 1;
            *passed += usize::from(trial.outcome == Outcome::Correct);
        }
    }
    if graders.len() > 1 {
        table.note("Several models have graded, so a difference may be theirs; `sot judge --grader MODEL` leaves one.");
    }
    for (grader, (graded, passed)) in graders {
        table.note(&format!(
            "Graded by the model {grader}: {}, of which it passed {passed}.",
            counted(graded, "answer")
        ));
    }
    let tolerances: BTreeSet<String> = split
        .trials()
        .filter_map(|trial| split.results.questions[trial.question].tolerance)
        .map(String::from)
        .collect();
    if table.report == Report::Accuracy && !tolerances.is_empty() {
        table.note(&format!("A number is right within {}.", listed(&Vec::from_iter(tolerances))));
    }
}

/// Names the variants that ran on questions which were picked by the trials of the variant with the most questions.
fn note_picks(split: &Split, table: &mut Table) {
    let Some(largest) = split.by_variant.iter().max_by_key(|trials| trials.scores().n()) else { return };
    let largest = ScoredTrials::new(largest.clone());
    for trials in &split.by_variant {
        if trials.iter().all(|trial| trial.origin.pick == Pick::Blind) {
            continue;
        }
        let own = ScoredTrials::new(trials.clone());
        let pairing = Pairing::new(&largest, &own, split);
        if own.scores.n() < largest.scores.n() && pairing.left_out() + pairing.reruns > 0 {
            table.note(&format!(
                "The score of {} does not stand for the set, as its questions seem picked by how trials went.",
                trials.name
            ));
        }
    }
}

/// Says what an interval is of, since many samples beside a wide interval look like a mistake.
fn note_intervals(split: &Split, table: &mut Table) {
    if split.trials().any(|trial| trial.sample > 0) {
        table.note("An interval is of the score on further questions like these, so more samples of the same questions narrow it little.");
    }
    for trials in &split.by_variant {
        if let [question] = trials.scores().questions[..]
            && let Some(words) = samples_words(split.results.cell(trials.variant_index, question))
        {
            table.note(&format!("On {}, {} is {words}.", split.results.questions[question].id, trials.name));
        }
    }
}
