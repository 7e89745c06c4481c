//! The tables of the similarity report.

use super::bleu::Overlap;
use super::{MeasuredText, Similarities, Similarity};
use crate::analysis::split::Split;
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table};
use crate::trial::Summary;

pub fn tables(split: &Split, similarities: &Similarities, encoder_note: &str) -> Vec<Table> {
    let mut tables: Vec<Table> =
        MeasuredText::ALL.iter().filter_map(|&which| table(split, similarities, which)).collect();
    if let Some(first) = tables.first_mut() {
        first.note(encoder_note);
        first.note("ROUGE-L is F1 without stemming. BLEU is over all texts together, sentence BLEU the mean of each.");
    }
    tables
}

fn table(split: &Split, similarities: &Similarities, which: MeasuredText) -> Option<Table> {
    let similarity_of = |trial: &Summary| similarities.get(&(trial.id, which));
    let measured = split.filter(|trial| similarity_of(trial).is_some());
    // Any value serves, since only the questions are used.
    let questions = |trials: &VariantTrials| trials.by_question(|_| Some(0.0)).questions;
    let row = |trials: &VariantTrials| {
        let mean = |value: fn(&Similarity) -> Option<f64>| {
            trials.by_question(|one| value(similarity_of(one)?)).mean()
        };
        let mut corpus = Overlap::default();
        for question in trials.chunk_by(|trial| trial.question) {
            // Each question counts once, however often it was sampled.
            let weight = 1.0 / question.indices.len() as f64;
            for similarity in question.iter().filter_map(similarity_of) {
                corpus = corpus.plus(&similarity.overlap, weight);
            }
        }
        let bert_score = |trial: &Summary| similarity_of(trial)?.bert;
        let cut = trials.filter(|trial| bert_score(trial).is_some_and(|score| score.is_cut));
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
    let title = match which {
        MeasuredText::Reasoning => "Final reasoning against the expert's explanation",
        MeasuredText::Narrative => "Narrative against the expert's explanation",
    };
    let mut table = Table::new(Report::Similarity, title, measured.iter().map(row).collect())?;
    if similarities.values().all(|similarity| similarity.bert.is_none()) {
        table.hide("BERTScore");
        table.hide("rescaled");
    }
    let rouge = table.rows.iter().zip(table.cells_under("ROUGE-L"));
    let nearest = rouge.max_by(|a, b| a.1.value().unwrap_or(0.0).total_cmp(&b.1.value().unwrap_or(0.0)));
    let answer = nearest.map(|(row, cell)| {
        format!("{title}: {} comes nearest, with a ROUGE-L of {}.", row[0].text, cell.text)
    });
    table.set_answer(answer);
    table.hide_if_zero("cut");
    if table.counts_any("cut") {
        table.note("\"cut\" counts trials in which BERTScore read only the start of a text.");
    }
    if measured.windows(2).any(|pair| questions(&pair[0]) != questions(&pair[1])) {
        table.note("The rows do not rest on the same questions.");
    }
    Some(table)
}
