//! Scores by variant, subject and type, and how the trials ended.

use std::collections::BTreeMap;

use super::{expense, order};
use crate::analysis::selection::{PerQuestion, Selection, Split};
use crate::analysis::statistics::{is_resampled, score_interval};
use crate::analysis::table::{counted, listed};
use crate::analysis::{Cell, Report, Table};
use crate::question::Question;
use crate::trial::{Outcome, Summary};

/// On fewer questions a percentile bootstrap covers clearly less than it claims.
const FEW_QUESTIONS: usize = 30;

pub fn tables(split: &Split) -> Vec<Table> {
    let by_subject = by(split, "subject", |one| if one.subject.is_empty() { "(none)" } else { &one.subject });
    let by_type = by(split, "type", |question| question.kind.name());
    [overall(split), by_subject, by_type, outcomes(split), expense::table(split)]
        .into_iter()
        .flatten()
        .collect()
}

/// The cells `n`, `score` and `95% interval`.
pub fn estimate(selection: &Selection) -> [Cell; 3] {
    let scores = selection.scores();
    let scored = selection.filter(|trial| trial.score.is_some()).indices;
    [
        Cell::count("n", scores.n()).opening(scored.clone()),
        Cell::score(scores.mean()).opening(scored),
        Cell::score_interval(score_interval(&scores.values)),
    ]
}

fn overall(split: &Split) -> Option<Table> {
    let row = |selection: &Selection| {
        let errors = selection.filter(|trial| trial.outcome == Outcome::Error);
        let errors_as_zero = selection.by_question(|trial| {
            trial.score.or_else(|| split.results.questions[trial.question].gold.as_ref().map(|_| 0.0))
        });
        let unaided =
            selection.by_question(|one| one.score.map(|score| if one.followed_up { 0.0 } else { score }));
        let sealed = selection.filter(|trial| !trial.leaked);
        let sealed_scores = sealed.scores();
        let other_scores = [
            Cell::percent("errors as 0", errors_as_zero.mean()).opening(errors.indices),
            Cell::percent("no follow-ups", unaided.mean())
                .opening(selection.filter(|one| one.followed_up).indices),
            Cell::percent("no leaks", sealed_scores.mean()).out_of(sealed_scores.n()).opening(sealed.indices),
        ];
        [selection.label()].into_iter().chain(estimate(selection)).chain(other_scores).collect()
    };
    let mut table =
        Table::new(Report::Accuracy, "Accuracy by variant", split.selections.iter().map(row).collect())?;
    let leaks = split.trials().any(|trial| trial.leaked);
    table.show_if("no leaks", leaks);
    table.note(
        "n counts questions. No-answer and truncated score 0; errors are left out. \
         \"no follow-ups\" scores 0 where the model had to be asked again for its answer.",
    );
    if leaks {
        table.note("\"no leaks\" leaves out narratives that seem to state an answer (a heuristic); its n is in brackets.");
    }
    note_footing(split, &mut table);
    if split.results.is_gpqa {
        table.note(order::PAPER_NOTE);
        table.note("On the paper's 198 questions a 95% interval is about ±7 points, wider than many gaps that it reports.");
    }
    Some(table)
}

/// Says what a reader must know before setting one row against another.
fn note_footing(split: &Split, table: &mut Table) {
    let scores: Vec<PerQuestion> = split.selections.iter().map(Selection::scores).collect();
    let repeats =
        split.selections.iter().any(|one| one.groups(|trial| trial.question).count() < one.indices.len());
    if repeats {
        table.note(
            "The samples and rotations of a question are averaged first, so each question counts once.",
        );
    }
    let resampled = scores.iter().filter(|scores| is_resampled(&scores.values));
    table.note(match resampled.map(PerQuestion::n).min() {
        None => "Intervals are Wilson's.",
        Some(FEW_QUESTIONS..) => {
            "Intervals are Wilson's, or a bootstrap over questions where a score is fractional."
        }
        Some(_) => {
            "Intervals are Wilson's, or a bootstrap over questions where a score is fractional, \
             which is too narrow on so few questions."
        }
    });
    if scores.windows(2).any(|pair| pair[0].questions != pair[1].questions) {
        table.note(
            "The variants were not scored on the same questions; `compare` uses only those they share.",
        );
    }
    let corrections = split.trials().filter(|trial| is_corrected(trial)).count();
    if corrections > 0 {
        table.note(&format!("Scores include {} made by hand.", counted(corrections, "correction")));
    }
    let gold_first = split.selections.iter().filter(|selection| order::is_gold_always_first(selection));
    let gold_first: Vec<&str> = gold_first.map(Selection::name).collect();
    if !gold_first.is_empty() {
        table.note(&format!("The right option was always first for {}.", listed(&gold_first)));
    }
}

/// Only where the questions fall into more than one group.
fn by(split: &Split, header: &str, group_of: fn(&Question) -> &str) -> Option<Table> {
    let group = |trial: &Summary| group_of(&split.results.questions[trial.question]);
    let mut groups: BTreeMap<&str, Vec<Vec<Cell>>> = BTreeMap::new();
    for (name, part) in split.selections.iter().flat_map(|selection| selection.parts(group)) {
        let labels = [Cell::label(header, name).opening(part.indices.clone()), part.label()];
        groups.entry(name).or_default().push(labels.into_iter().chain(estimate(&part)).collect());
    }
    let rows = (groups.len() > 1).then(|| groups.into_values().flatten().collect())?;
    Table::new(Report::Accuracy, &format!("Accuracy by {header}"), rows)
}

fn outcomes(split: &Split) -> Option<Table> {
    let row = |selection: &Selection| {
        let tally =
            |header, keep: &dyn Fn(&Summary) -> bool| Cell::tally(header, selection.filter(keep).indices);
        let mut row = vec![selection.label(), tally("trials", &|_| true)];
        row.extend(Outcome::ALL.map(|outcome| tally(outcome.name(), &|trial| trial.outcome == outcome)));
        row.push(tally("follow-up", &|trial| trial.followed_up));
        row.push(tally("cut off early", &|trial| trial.cut_off_early));
        row.push(tally("leaked", &|trial| trial.leaked));
        row.push(tally("corrected", &is_corrected));
        row
    };
    let mut table = Table::new(Report::Accuracy, "Outcomes", split.selections.iter().map(row).collect())?;
    for header in ["partial", "unscored", "cut off early", "leaked", "corrected"] {
        table.show_if(header, table.counts_any(header));
    }
    if table.counts_any("cut off early") {
        table.note("\"cut off early\": a stage before the answer hit the token cap. Its text was passed on; if it had none, the trial is truncated.");
    }
    Some(table)
}

fn is_corrected(trial: &Summary) -> bool {
    trial.note.as_ref().is_some_and(|note| note.correction.is_some())
}
