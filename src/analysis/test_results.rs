//! Results made up for tests, and ways to read the tables that come of them.

use std::sync::Arc;

use super::{Cell, Report, Scope, Table, tables};
use crate::answer::Answer;
use crate::method::Setup;
use crate::model::Usage;
use crate::question::{Gold, Kind, Layout, Question};
use crate::trial::{
    Counts, JudgeName, Judged, NamedVariant, Origin, Outcome, Pick, Results, Summary, Technique, Techniques,
    TrialId, identity,
};

/// Questions with four options and no trials yet.
pub fn results(questions: usize) -> Results {
    let question = |index: usize| Question {
        id: format!("q{index}"),
        text: format!("Question {index}?"),
        options: ["w", "x", "y", "z"].map(String::from).into(),
        layout: Layout::Listed,
        gold: Some(Gold::Options(vec![index % 4])),
        kind: Kind::Single,
        ..Question::default()
    };
    Results {
        set: "quiz".into(),
        questions: (0..questions).map(question).map(Arc::new).collect(),
        ..Results::default()
    }
}

/// Adds a variant and returns its trials. `marks` has a word for each question and a letter for each sample:
/// `1` right, `0` wrong, `h` half credit, `n` no answer, `e` error, `-` not run.
pub fn add<'a>(results: &'a mut Results, change: impl FnOnce(&mut Setup), marks: &str) -> &'a mut [Summary] {
    let mut setup = Setup::new("ollama:m".parse().unwrap());
    change(&mut setup);
    let (variant, index, start) = (setup.variant(), results.variants.len(), results.trials.len());
    let judge = variant.narrates().then(|| "ollama:judge".into());
    results.variants.push(NamedVariant {
        id: variant.id(),
        exported_id: variant.id(),
        name: variant.name(),
        alias: None,
        label: variant.name(),
        hidden: false,
        variant: Arc::new(variant),
        judge,
        scores_elsewhere: Vec::new(),
    });
    for (question, word) in marks.split_whitespace().enumerate() {
        let samples = (0..).zip(word.chars()).filter(|&(_, mark)| mark != '-');
        results.trials.extend(samples.map(|(sample, mark)| summary(index, question, sample, mark)));
    }
    &mut results.trials[start..]
}

pub fn summary(variant: usize, question: usize, sample: u32, mark: char) -> Summary {
    let (outcome, score) = match mark {
        '1' => (Outcome::Correct, Some(1.0)),
        '0' => (Outcome::Wrong, Some(0.0)),
        'h' => (Outcome::Partial, Some(0.5)),
        'n' => (Outcome::NoAnswer, Some(0.0)),
        _ => (Outcome::Error, None),
    };
    let answer =
        "10h".contains(mark).then(|| Answer::Options(vec![(question + usize::from(mark != '1')) % 4]));
    Summary {
        id: TrialId(identity::text(&format!("{variant} {question} {sample}"))),
        variant,
        question,
        sample,
        rotation: 0,
        run: None,
        is_counted: true,
        origin: Origin { pick: Pick::Blind, began: None },
        outcome,
        score,
        graded_by: score.map(|_| crate::trial::GradedBy::Rule),
        grader: None,
        answer,
        gold_position: Some(question % 4),
        followed_up: false,
        leaked: false,
        cut_off_early: false,
        story_unchanged: false,
        trace: None,
        diagnosis: None,
        opinions: Vec::new(),
        their_reading: None,
        adaptations: Vec::new(),
        usage: Usage { prompt_tokens: 100, completion_tokens: 20, reasoning_tokens: 0, estimated: false },
        cost: Some(0.0),
        chain_votes: Arc::default(),
        is_unsettled: false,
        narrative: None,
        judged: None,
        note: None,
    }
}

pub fn method(name: &str) -> impl FnOnce(&mut Setup) {
    move |setup| setup.method = setup.library.find_method(name).unwrap()
}

pub fn technique(tag: &str) -> Technique {
    Techniques::papers().find(tag).unwrap().clone()
}

/// A judgement with so many uses of each of the paper's techniques.
pub fn judged(uses: [u32; 5]) -> Arc<Judged> {
    Arc::new(Judged {
        judge: JudgeName("ollama:judge".into()),
        counts: Counts { techniques: Techniques::papers(), uses: uses.into() },
        gaps: Default::default(),
        cost: Some(0.0),
        adaptations: Vec::new(),
        made: 0,
        whole: None,
    })
}

pub fn report(results: &Results, report: Report) -> Vec<Table> {
    tables(results, report, &Scope::default())
}

/// The cells under `header`.
pub fn cells<'a>(table: &'a Table, header: &str) -> Vec<&'a Cell> {
    let index = table.columns.iter().position(|column| column.header == header).expect(header);
    table.rows.iter().map(|row| &row[index]).collect()
}

pub fn column<'a>(table: &'a Table, header: &str) -> Vec<&'a str> {
    cells(table, header).into_iter().map(|cell| cell.text.as_str()).collect()
}

pub fn says(table: &Table, words: &str) -> bool {
    table.notes.iter().any(|note| note.contains(words))
}
