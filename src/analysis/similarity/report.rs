//! The tables of the similarity report.

use super::bleu::Overlap;
use super::{Likeness, Likenesses, Source};
use crate::analysis::selection::{Selection, Split};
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
    let measured =
        split.selections.iter().map(|selection| selection.filter(|trial| likeness(trial).is_some()));
    let measured: Vec<Selection> = measured.filter(|selection| !selection.indices.is_empty()).collect();
    let questions = |selection: &Selection| selection.by_question(|_| Some(0.0)).questions;
    let row = |selection: &Selection| {
        let mean =
            |value: fn(&Likeness) -> Option<f64>| selection.by_question(|one| value(likeness(one)?)).mean();
        // Weighted so that each question counts once, however often it was sampled.
        let corpus = selection.groups(|trial| trial.question).fold(Overlap::default(), |sum, question| {
            let weight = 1.0 / question.indices.len() as f64;
            question.trials().filter_map(likeness).fold(sum, |sum, one| sum.plus(&one.overlap, weight))
        });
        let cut = selection
            .filter(|trial| likeness(trial).and_then(|one| one.bert).is_some_and(|bert| bert.is_cut));
        vec![
            selection.label(),
            Cell::count("n", questions(selection).len()),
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
    let has_bert = likenesses.values().any(|one| one.bert.is_some());
    let any_cut = table.counts_any("cut");
    table.show_if("BERTScore", has_bert);
    table.show_if("rescaled", has_bert);
    table.show_if("cut", any_cut);
    if any_cut {
        table.note("\"cut\" counts trials in which BERTScore read only the start of a text.");
    }
    if measured.windows(2).any(|pair| questions(&pair[0]) != questions(&pair[1])) {
        table.note("The rows do not rest on the same questions.");
    }
    Some(table)
}
