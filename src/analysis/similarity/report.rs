//! The tables of the similarity report.

use super::bleu::Overlap;
use super::{Likeness, Likenesses, Source};
use crate::analysis::split::Split;
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table};
use crate::trial::Summary;

pub fn tables(split: &Split, likenesses: &Likenesses, encoder_note: &str) -> Vec<Table> {
    let mut tables: Vec<Table> =
        Source::ALL.iter().filter_map(|&source| table(split, likenesses, source)).collect();
    if let Some(first) = tables.first_mut() {
        first.note(encoder_note);
        first.note("ROUGE-L is F1 without stemming. BLEU is over all texts together, sentence BLEU the mean of each.");
    }
    tables
}

fn table(split: &Split, likenesses: &Likenesses, source: Source) -> Option<Table> {
    let likeness = |trial: &Summary| likenesses.get(&(trial.id, source));
    let measured = split.filter(|trial| likeness(trial).is_some());
    let questions = |trials: &VariantTrials| trials.by_question(|_| Some(0.0)).questions;
    let row = |trials: &VariantTrials| {
        let mean =
            |value: fn(&Likeness) -> Option<f64>| trials.by_question(|one| value(likeness(one)?)).mean();
        // Weighted so that each question counts once, however often it was sampled.
        let corpus = trials.chunk_by(|trial| trial.question).fold(Overlap::default(), |sum, question| {
            let weight = 1.0 / question.indices.len() as f64;
            question.iter().filter_map(likeness).fold(sum, |sum, one| sum.plus(&one.overlap, weight))
        });
        let cut =
            trials.filter(|trial| likeness(trial).and_then(|one| one.bert).is_some_and(|bert| bert.is_cut));
        vec![
            trials.label(),
            Cell::count("n", questions(trials).len()),
            Cell::decimal("BERTScore", mean(|one| Some(one.bert?.raw)), 3),
            Cell::decimal("rescaled", mean(|one| one.bert?.rescaled), 3),
            Cell::decimal("ROUGE-L", mean(|one| Some(one.rouge_l)), 3),
            Cell::decimal("BLEU", Some(corpus.corpus_bleu()), 2),
            Cell::decimal("sentence BLEU", mean(|one| Some(one.overlap.sentence_bleu())), 2),
            Cell::tally("cut", cut.indices),
        ]
    };
    let title = match source {
        Source::Reasoning => "Final reasoning against the expert's explanation",
        Source::Narrative => "Narrative against the expert's explanation",
    };
    let mut table = Table::new(Report::Similarity, title, measured.iter().map(row).collect())?;
    if likenesses.values().all(|one| one.bert.is_none()) {
        table.hide("BERTScore");
        table.hide("rescaled");
    }
    table.hide_if_zero("cut");
    if table.counts_any("cut") {
        table.note("\"cut\" counts trials in which BERTScore read only the start of a text.");
    }
    if measured.windows(2).any(|pair| questions(&pair[0]) != questions(&pair[1])) {
        table.note("The rows do not rest on the same questions.");
    }
    Some(table)
}
