//! The reports that join sets and models, on made-up results.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::analysis::test_results::{add, column, method, report, results, says};
use crate::analysis::{Pairs, Report, Scope, ScopedResults, Table, for_reading, study_tables};
use crate::method::{Factor, Setup, Text};
use crate::trial::{Control, Results, Techniques};

fn of_model(model: &str, name: &str) -> impl FnOnce(&mut Setup) {
    move |setup| {
        *setup = Setup::new(format!("ollama:{model}").parse().unwrap());
        method(name)(setup);
    }
}

fn by(factor: Factor, sets: &[&Results]) -> Table {
    let scope = Scope { pairs: Pairs::By { factor, baselines: Vec::new() }, ..Scope::default() };
    let study = Vec::from_iter(sets.iter().map(|results| ScopedResults::borrowed(results, &scope)));
    study_tables(&study, Some(Report::Compare)).remove(0)
}

fn pooled(table: &Table) -> Map<String, Value> {
    table.records().find(|row| row["pooled"] == true).unwrap()
}

/// Zero-shot and the story for each model, whose differences on the questions are −1, 0 or 1.
fn with_differences(by_model: &[Vec<i8>]) -> Results {
    let mut results = results(by_model[0].len());
    for (model, differences) in by_model.iter().enumerate() {
        for (name, wins) in [("zero-shot", -1), ("story-of-thought", 1)] {
            let marks = Vec::from_iter(differences.iter().map(|&one| if one == wins { "1" } else { "0" }));
            add(&mut results, of_model(&format!("m{model}"), name), &marks.join(" "));
        }
    }
    results
}

#[test]
fn a_question_under_three_models_or_in_two_sets_counts_once() {
    let differences = [vec![1; 9], vec![-1, 0, 0]].concat();
    let alone = pooled(&by(Factor::METHOD, &[&with_differences(std::slice::from_ref(&differences))]));
    let three = with_differences(&vec![differences; 3]);
    let copy = Results { set: "copy".into(), ..three.clone() };
    let table = by(Factor::METHOD, &[&three, &copy]);
    assert_eq!(column(&table, "set and model")[4..], ["copy, m1", "copy, m2", "pooled"]);
    for field in ["n", "difference", "difference_low", "difference_high", "p"] {
        assert_eq!(pooled(&table)[field], alone[field], "{field}");
    }
    assert!(table.answer.unwrap().starts_with("story-of-thought is better than zero-shot: +66.7 points"));
}

#[test]
fn the_pooled_row_is_what_statsmodels_gives_with_errors_clustered_by_question() {
    let all: Value =
        serde_json::from_str(include_str!("../../../tests/fixtures/reference/statistics.json")).unwrap();
    assert_eq!(all["pooled"].as_array().unwrap().len(), 3);
    for case in all["pooled"].as_array().unwrap() {
        let rows: Vec<Vec<i8>> = serde_json::from_value(case["rows"].clone()).unwrap();
        let found = pooled(&by(Factor::METHOD, &[&with_differences(&rows)]));
        let expected = [&case["difference"], &case["interval"][0], &case["interval"][1]];
        for (field, expected) in ["difference", "difference_low", "difference_high"].into_iter().zip(expected)
        {
            assert!((found[field].as_f64().unwrap() - expected.as_f64().unwrap()).abs() < 1e-6, "{found:?}");
        }
    }
}

/// The share of seeded studies whose pooled interval holds the true difference, and the share with p under 0.05.
/// The story helps on some questions and harms on others, for every model alike.
fn simulate(questions: usize, models: usize, helped: f64, harmed: f64, runs: u64) -> (f64, f64) {
    let mut study = with_differences(&vec![vec![0; questions]; models]);
    let (mut covered, mut significant) = (0.0, 0.0);
    for run in 0..runs {
        let mut dice = fastrand::Rng::with_seed(run);
        let mut rates = || match dice.f64() {
            kind if kind < helped => [0.2, 0.8],
            kind if kind < helped + harmed => [0.8, 0.2],
            // Where the story seldom matters, the other questions are steady too, so that few change at all.
            _ if helped < 0.1 => [f64::from(dice.bool()); 2],
            _ => [dice.f64(); 2],
        };
        let rates = Vec::from_iter((0..questions).map(|_| rates()));
        for trial in &mut study.trials {
            trial.score = Some(f64::from(dice.f64() < rates[trial.question][trial.variant % 2]));
        }
        let row = pooled(&by(Factor::METHOD, &[&study]));
        let [low, high, p] =
            ["difference_low", "difference_high", "p"].map(|field| row[field].as_f64().unwrap());
        covered += f64::from((low..=high).contains(&(0.6 * (helped - harmed))));
        significant += f64::from(p < 0.05);
    }
    let shares = (covered / runs as f64, significant / runs as f64);
    println!("{questions} questions, {models} models, {helped} helped, {harmed} harmed: {shares:.3?}");
    shares
}

#[test]
fn the_pooled_interval_and_test_keep_their_level() {
    assert!(simulate(40, 2, 0.08, 0.0, 300).0 > 0.94);
    for (questions, models) in [(20, 2), (40, 3)] {
        let (coverage, false_alarms) = simulate(questions, models, 0.25, 0.25, 500);
        assert!((0.925..0.98).contains(&coverage) && false_alarms <= 0.06, "{coverage} {false_alarms}");
        assert!((0.925..0.98).contains(&simulate(questions, models, 0.3, 0.1, 500).0));
    }
}

#[test]
#[ignore = "prints the figures of the docs"]
fn pooled_simulation_in_full() {
    for (questions, models) in [(12, 2), (20, 2), (40, 3), (198, 4)] {
        for (helped, harmed) in [(0.25, 0.25), (0.3, 0.1), (0.08, 0.0)] {
            assert!(simulate(questions, models, helped, harmed, 4000).0 > 0.93);
        }
    }
}

#[test]
fn compare_takes_the_pairs_that_differ_in_one_factor() {
    let mut results = results(1);
    for (model, name) in
        [("a", "zero-shot"), ("a", "story-of-thought"), ("b", "zero-shot"), ("b", "self-consistency")]
    {
        add(&mut results, of_model(model, name), "1");
    }
    let ablated = |setup: &mut Setup| {
        of_model("a", "story-of-thought")(setup);
        setup.techniques = Techniques::default();
    };
    add(&mut results, ablated, "1");
    let records = report(&results, Report::Compare).iter().flat_map(Table::records).collect::<Vec<_>>();
    let pair = |row: &Map<String, Value>| format!("{} {}", row["baseline"], row["variant"]).replace('"', "");
    assert_eq!(
        Vec::from_iter(records.iter().map(pair)),
        [
            "zero-shot/a story-of-thought/a",
            "zero-shot/a zero-shot/b",
            "story-of-thought/a story-of-thought/a/plain",
            "zero-shot/b self-consistency/b"
        ]
    );
}

#[test]
fn each_factor_pairs_only_the_variants_that_differ_in_nothing_else() {
    let mut results = results(1);
    let edit = |setup: &mut Setup| setup.library.set(Text::Prompt("clarify".into()), "Say {{ question }}");
    add(&mut results, edit, "1");
    add(&mut results, |_| (), "0");
    add(&mut results, |setup| setup.control = Control::Filler, "1");
    add(&mut results, |setup| (setup.control, setup.seed) = (Control::Empty, 1), "1");
    add(&mut results, |setup| setup.narrator = "ollama:big".parse().unwrap(), "1");
    add(&mut results, of_model("big", "story-of-thought"), "1");
    for (factor, title, value) in [
        (Factor::PROMPT, "By prompt, against built-in", "clarify~"),
        (Factor::CONTROL, "By control, against none", "filler"),
        (Factor::NARRATOR, "By narrator, against the solver", "big"),
        (Factor::MODEL, "By model, against m", "big"),
    ] {
        let table = by(factor, &[&results]);
        assert_eq!((table.title.as_str(), column(&table, "difference")), (title, vec!["+100.0"]));
        assert!(table.rows[0][0].text.starts_with(value), "{title}");
    }
}

#[test]
fn a_pooled_row_does_not_hide_that_models_disagree_or_that_errors_are_uneven() {
    let table = by(Factor::METHOD, &[&with_differences(&[vec![1; 12], vec![-1; 12]])]);
    assert!(table.answer.unwrap().ends_with("some sets or models gain and others lose."));

    let mut results = results(20);
    for model in ["a", "b"] {
        add(&mut results, of_model(model, "zero-shot"), &["0 ".repeat(7), "1 ".repeat(13)].concat());
        add(&mut results, of_model(model, "story-of-thought"), &["1 ".repeat(7), "e ".repeat(13)].concat());
    }
    let row = pooled(&by(Factor::METHOD, &[&results]));
    assert!(row["uneven_errors"] == true && row["difference"].is_null());
}

#[test]
fn tables_for_reading_say_nothing_twice() {
    let mut results = results(4);
    for (index, question) in results.questions.iter_mut().enumerate() {
        Arc::make_mut(question).subject = ["a", "b"][index % 2].into();
    }
    add(&mut results, |_| (), "1 1 0 1")[0].adaptations.push("no seed".into());
    add(&mut results, method("zero-shot"), "1 0 0 0");
    let study = [ScopedResults::borrowed(&results, &Scope::default())];
    let tables = for_reading(study_tables(&study, None));
    let headers = Vec::from_iter(tables[0].columns.iter().map(|column| column.header.as_str()));
    assert_eq!(headers, ["variant", "score", "95% interval"]);
    assert!(says(&tables[0], "In every row: n 4.") && !says(&tables[0], "follow-ups"));
    assert_eq!(tables.iter().filter(|table| says(table, "no seed")).count(), 1);
}
