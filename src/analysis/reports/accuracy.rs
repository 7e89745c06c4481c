//! The accuracy report: scores by variant, subject and type, and how the trials ended.

use std::collections::BTreeMap;

use super::comparison::has_nearly_as_many;
use super::{expense, order};
use crate::analysis::pairing::ScoredTrials;
use crate::analysis::split::Split;
use crate::analysis::statistics::{is_resampled, score_interval};
use crate::analysis::table::{counted, listed};
use crate::analysis::variant_trials::{PerQuestion, VariantTrials};
use crate::analysis::{Cell, Report, Table};
use crate::question::Question;
use crate::trial::{Outcome, Summary};

pub fn tables(split: &Split) -> Vec<Table> {
    let by_subject =
        by_group(split, "subject", |one| if one.subject.is_empty() { "(none)" } else { &one.subject });
    let by_type = by_group(split, "type", |question| question.kind.name());
    let tables = [overall(split), by_subject, by_type, outcomes(split), expense::table(split)];
    tables.into_iter().flatten().collect()
}

/// The cells `n`, `score` and `95% interval`.
pub fn score_cells(trials: &VariantTrials) -> [Cell; 3] {
    let scores = trials.scores();
    let scored = trials.indices_of(|trial| trial.score.is_some());
    [
        Cell::count("n", scores.n()).opening(scored.clone()),
        Cell::score(scores.mean()).opening(scored),
        Cell::score_interval(score_interval(&scores.values)),
    ]
}

fn overall(split: &Split) -> Option<Table> {
    let rows = split.by_variant.iter().map(overall_row).collect();
    let mut table = Table::new(Report::Accuracy, "Accuracy by variant", rows)?;
    table.set_answer(answer(split));
    table.note(
        "n counts questions. No-answer and truncated score 0; errors are left out. \
         \"no follow-ups\" scores 0 where the model had to be asked again for its answer.",
    );
    if split.trials().any(|trial| trial.leaked) {
        table.note("\"no leaks\" leaves out narratives that seem to state an answer (a heuristic); its n is in brackets.");
    } else {
        table.hide("no leaks");
    }
    note_comparability(split, &mut table);
    if split.results.is_gpqa {
        table.note(order::PAPER_NOTE);
        table.note("On the paper's 198 questions a 95% interval is about ±7 points, wider than many gaps that it reports.");
    }
    Some(table)
}

/// Names the highest score among the variants on the most questions, since a few easy ones would flatter a variant.
fn answer(split: &Split) -> Option<String> {
    let mut scored = split.all_scored();
    let most = scored.iter().map(|one| one.scores.n()).max()?;
    let variants = scored.len();
    scored.retain(|one| has_nearly_as_many(one.scores.n(), most));
    let score = |one: &ScoredTrials| one.scores.mean().unwrap_or(0.0);
    let best = scored.iter().rev().max_by(|a, b| score(a).total_cmp(&score(b)))?;
    let [n, score, interval] = score_cells(&best.trials).map(|cell| cell.text);
    let questions = match (split.scope.picked(), best.scores.n()) {
        (Some(_), _) => "picked by outcome",
        (None, 1) => "question",
        (None, _) => "questions",
    };
    let rank = match (scored.len(), variants) {
        (1, 1) => "",
        (1, _) => " The other variants have fewer questions, so their scores are not comparable.",
        _ => " No other variant with as many questions scores higher.",
    };
    Some(format!("{} scores {score} {interval} on {n} {questions}.{rank}", best.trials.name))
}

fn overall_row(trials: &VariantTrials) -> Vec<Cell> {
    let errors_as_zero = trials.by_question(|trial| match trial.score {
        None if trials.results.questions[trial.question].gold.is_some() => Some(0.0),
        score => score,
    });
    let errors = trials.indices_of(|trial| trial.outcome == Outcome::Error);
    let unaided = trials.by_question(|one| one.score.map(|score| if one.followed_up { 0.0 } else { score }));
    let followed_up = trials.indices_of(|trial| trial.followed_up);
    let unleaked = trials.filter(|trial| !trial.leaked);
    let unleaked_scores = unleaked.scores();

    let mut row = vec![trials.label()];
    row.extend(score_cells(trials));
    row.extend([
        Cell::percent("errors as 0", errors_as_zero.mean()).opening(errors),
        Cell::percent("no follow-ups", unaided.mean()).opening(followed_up),
        Cell::percent("no leaks", unleaked_scores.mean())
            .out_of(unleaked_scores.n())
            .opening(unleaked.indices),
    ]);
    row
}

/// Says what a reader must know before setting one row against another.
fn note_comparability(split: &Split, table: &mut Table) {
    let has_repeats =
        |trials: &VariantTrials| trials.chunk_by(|one| one.question).count() < trials.indices.len();
    if split.by_variant.iter().any(has_repeats) {
        table.note(
            "The samples and rotations of a question are averaged first, so each question counts once.",
        );
    }
    let scores: Vec<PerQuestion> = split.by_variant.iter().map(VariantTrials::scores).collect();
    if scores.iter().any(|scores| is_resampled(&scores.values)) {
        table.note("Intervals are Wilson's, or a bootstrap over questions where a score is fractional.");
    } else {
        table.note("Intervals are Wilson's.");
    }
    if scores.windows(2).any(|pair| pair[0].questions != pair[1].questions) {
        table.note(
            "The variants were not scored on the same questions; `compare` uses only those they share.",
        );
    }
    let corrections = split.trials().filter(|trial| is_corrected(trial)).count();
    if corrections > 0 {
        table.note(&format!("Scores include {} made by hand.", counted(corrections, "correction")));
    }
    let gold_first = split.by_variant.iter().filter(|trials| order::is_gold_always_first(trials));
    let gold_first: Vec<&str> = gold_first.map(|trials| &*trials.name).collect();
    if !gold_first.is_empty() {
        table.note(&format!("The right option was always first for {}.", listed(&gold_first)));
    }
}

/// The scores in each group of questions. Returns `None` unless there are several groups.
fn by_group(split: &Split, header: &str, group_of: fn(&Question) -> &str) -> Option<Table> {
    let mut groups: BTreeMap<&str, Vec<Vec<Cell>>> = BTreeMap::new();
    for trials in &split.by_variant {
        for (name, group) in trials.group_by(|trial| group_of(&split.results.questions[trial.question])) {
            let mut row = vec![Cell::label(header, name).opening(group.indices.clone()), group.label()];
            row.extend(score_cells(&group));
            groups.entry(name).or_default().push(row);
        }
    }
    if groups.len() < 2 {
        return None;
    }
    Table::new(Report::Accuracy, &format!("Accuracy by {header}"), groups.into_values().flatten().collect())
}

fn outcomes(split: &Split) -> Option<Table> {
    let mut rows = Vec::new();
    for trials in &split.by_variant {
        let mut row = vec![trials.label(), Cell::tally("trials", trials.indices.clone())];
        row.extend(
            Outcome::ALL.map(|outcome| trials.tally(outcome.name(), |trial| trial.outcome == outcome)),
        );
        row.push(trials.tally("follow-up", |trial| trial.followed_up));
        row.push(trials.tally("cut off early", |trial| trial.cut_off_early));
        row.push(trials.tally("leaked", |trial| trial.leaked));
        row.push(trials.tally("corrected", is_corrected));
        rows.push(row);
    }
    let mut table = Table::new(Report::Accuracy, "Outcomes", rows)?;
    for header in ["partial", "unscored", "ungraded", "cut off early", "leaked", "corrected"] {
        table.hide_if_zero(header);
    }
    if table.counts_any("cut off early") {
        table.note("\"cut off early\": a stage before the answer hit the token cap. Its text was passed on; if it had none, the trial is truncated.");
    }
    Some(table)
}

fn is_corrected(trial: &Summary) -> bool {
    trial.note.as_ref().is_some_and(|note| note.correction.is_some())
}
