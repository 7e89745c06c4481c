//! The reports, on made-up results.

use std::sync::Arc;

use super::*;
use crate::analysis::Slice;
use crate::analysis::test_results::{add, cells, column, judged, method, report, results, says, technique};
use crate::answer::Answer;
use crate::method::Setup;
use crate::question::{Kind, Order};
use crate::trial::{Ablation, HeldOut, Note, Outcome, Techniques};

fn techniques(list: &str) -> impl FnOnce(&mut Setup) {
    move |setup| setup.techniques = Techniques::papers().choose(list).unwrap()
}

#[test]
fn no_report_has_tables_without_trials() {
    assert!(Report::ALL.into_iter().all(|one| report(&results(3), one).is_empty()));
}

#[test]
fn errors_leave_n_and_the_other_scores_stand_beside() {
    let mut results = results(5);
    let trials = add(&mut results, |_| (), "1 1 1 n e");
    (trials[0].followed_up, trials[1].leaked) = (true, true);
    trials[2].note =
        Some(Box::new(Note { correction: Some(crate::trial::Correction::Answer(None)), ..Note::default() }));
    let tables = report(&results, Report::Accuracy);
    let row: Vec<&str> = tables[0].rows[0][1..].iter().map(|cell| cell.text.as_str()).collect();
    assert_eq!(row, ["4", "75.0%", "[30.1, 95.4]", "60.0%", "50.0%", "66.7% (3)"]);
    assert!(says(&tables[0], "1 correction made by hand"));
    assert_eq!(cells(&tables[1], "error")[0].trials, [4]);
    assert_eq!(column(&tables[1], "no-answer"), ["1"]);
}

#[test]
fn a_variant_with_only_errors_has_no_score() {
    let mut results = results(2);
    add(&mut results, |_| (), "e e")[0].cost = None;
    let tables = report(&results, Report::Accuracy);
    assert_eq!([column(&tables[0], "score"), column(&tables[0], "95% interval")], [["undefined"]; 2]);
    assert_eq!(column(&tables[2], "cost"), ["unknown"]);
}

#[test]
fn repeating_a_question_adds_no_certainty_and_no_weight() {
    let mut results = results(4);
    add(&mut results, |_| (), "1 1 0 0");
    add(&mut results, |setup| setup.seed = 1, "11111111 1111 00 0e");
    let table = &report(&results, Report::Accuracy)[0];
    for (header, text) in [("n", "4"), ("score", "50.0%"), ("95% interval", "[15.0, 85.0]")] {
        assert_eq!(column(table, header), [text; 2]);
    }
    let compared = &report(&results, Report::Compare)[0];
    assert!(column(compared, "n") == ["4"] && says(compared, "What differs: seed 0 → 1."));
}

#[test]
fn scores_are_broken_down_by_subject_and_type() {
    let mut results = results(4);
    for (index, question) in results.questions.iter_mut().map(Arc::make_mut).enumerate() {
        question.subject = ["math", ""][index / 3].into();
        question.kind = [Kind::Single, Kind::Multiple][index % 2];
    }
    add(&mut results, |_| (), "1 h 0 1");
    let tables = report(&results, Report::Accuracy);
    assert_eq!(
        [column(&tables[1], "subject"), column(&tables[1], "score")],
        [["(none)", "math"], ["100.0%", "50.0%"]]
    );
    assert_eq!(
        [column(&tables[2], "type"), column(&tables[2], "score")],
        [["multiple", "single"], ["75.0%", "50.0%"]]
    );
}

fn holding_out(share: f64, questions: usize) -> Results {
    let results = results(questions);
    Results { held_out: HeldOut::of(&results.questions, share), ..results }
}

#[test]
fn held_out_questions_are_reported_apart() {
    let mut results = holding_out(0.3, 40);
    let marks: Vec<_> =
        results.questions.iter().map(|one| if results.held_out.has(one) { "0" } else { "1" }).collect();
    add(&mut results, |_| (), &marks.join(" "));
    let tables = report(&results, Report::Accuracy);
    let score = |title: &str| column(tables.iter().find(|table| table.title == title).unwrap(), "score");
    assert_eq!(
        [score("Accuracy by variant (tuning questions)"), score("Accuracy by variant (held-out questions)")],
        [["100.0%"], ["0.0%"]]
    );
}

#[test]
fn a_further_trial_is_noted_only_in_its_own_split_and_slice() {
    let mut results = holding_out(0.3, 40);
    let held = results.questions.iter().position(|one| results.held_out.has(one)).unwrap();
    let marks: Vec<_> = (0..40).map(|question| if question == held { "11" } else { "1" }).collect();
    add(&mut results, |_| (), &marks.join(" "))[held + 1].is_counted = false;
    let noted = |scope: &Scope| -> Vec<String> {
        let all = tables(&results, Report::Accuracy, scope).into_iter();
        all.filter(|table| says(table, "1 further trial")).map(|table| table.title).collect()
    };
    assert_eq!(noted(&Scope::default()), ["Accuracy by variant (held-out questions)"]);
    let questions = (0..40).filter(|&question| question != held).collect();
    let slice = Slice { questions, label: "the rest".into(), picked: None };
    assert!(noted(&Scope { slice: Some(slice), ..Scope::default() }).is_empty());
}

#[test]
fn pairs_are_compared_on_shared_questions_and_corrected_together() {
    let mut results = results(13);
    add(&mut results, method("zero-shot"), "0 0 0 0 0 0 0 0 0 1 1 e -");
    add(&mut results, |_| (), "1 1 1 1 1 1 1 1 1 0 1 1 1");
    add(&mut results, method("analogical"), "- - - - - - - - - - - - 0");
    let tables = report(&results, Report::Compare);
    let row: Vec<&str> = tables[0].rows[0].iter().map(|cell| cell.text.as_str()).collect();
    assert_eq!(row, ["story-of-thought/m", "11", "+72.7", "[+21.4, +100.0]", "9", "1", "0.0215", "0.0430"]);
    assert_eq!(cells(&tables[0], "broken")[0].trials, [12 + 9]);
    assert_eq!([column(&tables[0], "n")[1], column(&tables[0], "p")[1]], ["0", "undefined"]);
    assert_eq!(tables[1].title, "Compared with story-of-thought/m");

    let against = super::tables(
        &results,
        Report::Compare,
        &Scope { variants: vec![0], baseline: Some(1), ..Scope::default() },
    );
    assert_eq!([column(&against[0], "difference"), column(&against[0], "Holm p")], [["-72.7"], ["0.0215"]]);
    assert!(against.len() == 1 && says(&against[0], "1 comparison;"));
}

#[test]
fn a_verdict_explains_an_interval_that_leaves_out_zero_where_the_test_does_not() {
    let mut results = results(10);
    add(&mut results, |_| (), "0 0 0 0 0 1 1 1 1 1");
    add(&mut results, method("zero-shot"), "1 1 1 1 1 1 1 1 1 1");
    let scope = Scope { baseline: Some(0), ..Scope::default() };
    let answer = super::tables(&results, Report::Compare, &scope).remove(0).answer.unwrap();
    assert!(answer.contains("+50.0 points [+") && answer.contains("its Holm p is 0.0625"), "{answer}");
}

#[test]
fn holms_correction_is_not_mentioned_where_nothing_was_tested() {
    let mut results = results(2);
    add(&mut results, |_| (), "1 -");
    add(&mut results, techniques("analogy"), "- 0");
    for which in [Report::Compare, Report::Ablation] {
        let table = &report(&results, which)[0];
        assert_eq!(column(table, "Holm p").last(), Some(&"undefined"));
        assert!(!says(table, "Holm") && says(table, "Differences are in points."), "{:?}", table.notes);
    }
}

#[test]
fn an_ablation_holds_only_variants_that_differ_in_nothing_else() {
    let mut results = results(6);
    add(&mut results, techniques("analogy"), "1 0 0 0 e 1");
    add(&mut results, |_| (), "1 1 1 0 1 -");
    add(&mut results, techniques("branching"), "1");
    add(&mut results, |setup| (setup.techniques, setup.seed) = (Techniques::default(), 1), "1 1 1 1 1 1");
    let tables = report(&results, Report::Ablation);
    assert_eq!(tables.len(), 1);
    assert_eq!(column(&tables[0], "techniques"), ["all", "AN"]);
    assert_eq!(
        [column(&tables[0], "score"), column(&tables[0], "difference")],
        [["75.0%", "25.0%"], ["", "-50.0"]]
    );
    assert!(says(&tables[0], "2 questions") && says(&tables[0], "story-of-thought/m/BR"));
}

#[test]
fn shapley_values_share_out_what_the_techniques_add() {
    let mut results = results(2);
    for set in Ablation::AllSubsets.sets(&Techniques::papers()).unwrap() {
        assert!(
            report(&results, Report::Ablation)
                .iter()
                .all(|table| !table.title.starts_with("Shapley values in"))
        );
        let both = set.contains(&technique("BR")) && set.contains(&technique("ME"));
        let marks = format!("{} {}", u8::from(set.contains(&technique("AN"))), u8::from(both));
        add(&mut results, |setup| setup.techniques = set, &marks);
    }
    let table = &report(&results, Report::Ablation)[1];
    assert_eq!(column(table, "Shapley value"), ["0.0", "+25.0", "+50.0", "0.0", "+25.0"]);
    assert!(says(table, "+100.0"));
}

#[test]
fn a_narrative_counts_once_and_only_if_judged() {
    let mut results = results(3);
    let trials = add(&mut results, |_| (), "11 1 1");
    (trials[1].sample, trials[1].rotation) = (0, 1);
    trials[..3].iter_mut().for_each(|trial| trial.judged = Some(judged([2, 0, 1, 0, 0])));
    add(&mut results, techniques("analogy"), "1");
    add(&mut results, method("zero-shot"), "1");
    let tables = report(&results, Report::Techniques);
    assert_eq!(
        [column(&tables[0], "PD"), column(&tables[0], "BR")],
        [["4", "undefined"], ["0", "undefined"]]
    );
    assert_eq!([column(&tables[0], "judged"), column(&tables[0], "not judged")], [["2", "0"], ["1", "1"]]);
    assert_eq!(column(&tables[1], "PD"), ["2.00", "undefined"]);
    assert!(says(&tables[0], "ollama:judge"));
}

#[test]
fn correlations_keep_solved_and_unsolved_apart() {
    let mut results = results(7);
    for (uses, trial) in (0..6).zip(add(&mut results, |_| (), "1 1 1 0 0 0 0")) {
        trial.judged = Some(judged([uses, 0, if uses < 3 { uses } else { 9 - uses }, 1, 0]));
    }
    let tables = report(&results, Report::Correlation);
    assert_eq!(column(&tables[0], "PD")[..3], ["1.00", "undefined", "1.00"]);
    assert_eq!(column(&tables[1], "PD")[..3], ["1.00", "undefined", "-1.00"]);
    assert!(tables[1].title.contains("3 unsolved narratives"));
    assert_eq!(column(&tables[2], "PD"), ["-0.88"]);
}

#[test]
fn narrators_are_set_against_the_solver_narrating_for_itself() {
    let mut results = results(2);
    add(&mut results, |setup| setup.narrator = "ollama:big".parse().unwrap(), "1 1");
    add(&mut results, |_| (), "1 0");
    add(&mut results, |setup| *setup = Setup::new("ollama:big".parse().unwrap()), "1 1");
    let tables = report(&results, Report::Narrators);
    assert_eq!(tables.len(), 1);
    assert_eq!(
        [column(&tables[0], "narrator"), column(&tables[0], "difference")],
        [["m", "big"], ["", "+50.0"]]
    );
}

#[test]
fn the_order_report_shows_up_a_model_that_always_says_a() {
    let mut results = results(2);
    for trial in add(&mut results, |setup| setup.order = Order::Rotate, "1000 1000") {
        (trial.rotation, trial.gold_position, trial.sample) = (trial.sample, Some(trial.sample as usize), 0);
        trial.answer = Some(Answer::Options(vec![0]));
    }
    for trial in add(&mut results, |setup| setup.order = Order::GoldFirst, "1 n") {
        trial.gold_position = Some(0);
    }
    let tables = report(&results, Report::Order);
    assert_eq!(column(&tables[0], "gold A"), ["100.0% (2)", "50.0% (2)"]);
    assert_eq!(column(&tables[0], "gold B"), ["0.0% (2)", "undefined (0)"]);
    assert_eq!(
        [column(&tables[1], "chose A"), column(&tables[1], "no letter")],
        [["100.0%", "50.0%"], ["0.0%", "50.0%"]]
    );
    assert_eq!(column(&tables[2], "sometimes"), ["2"]);
    assert_eq!(
        [column(&tables[3], "order"), column(&tables[3], "difference")],
        [["gold-first", "rotate"], ["", "-25.0"]]
    );
    assert!(says(&report(&results, Report::Accuracy)[0], "always first for story-of-thought/m/gold-first."));
}

#[test]
fn any_results_give_rectangular_tables_of_real_numbers() {
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        let mut results = holding_out([0.0, 0.5][dice.usize(..2)], 5);
        for index in 0..dice.usize(1..=8) {
            let mut word = || {
                (0..dice.usize(1..4))
                    .map(|_| dice.choice(['1', '0', 'h', 'n', 'e', '-', '-']).unwrap())
                    .collect()
            };
            let marks: [String; 5] = std::array::from_fn(|_| word());
            let change = |setup: &mut Setup| {
                setup.techniques = [Techniques::papers(), Techniques::default()][index % 2].clone();
                setup.order = Order::ALL[index / 2 % 2];
                setup.narrator = ["ollama:m", "ollama:big"][index / 4].parse().unwrap();
            };
            for trial in add(&mut results, change, &marks.join(" ")) {
                trial.judged = (dice.bool() && trial.outcome != Outcome::Error)
                    .then(|| judged([(); 5].map(|()| dice.u32(..3))));
            }
        }
        let scope = Scope {
            variants: Vec::new(),
            baseline: dice.bool().then(|| dice.usize(..results.variants.len())),
            ..Scope::default()
        };
        for table in Report::ALL.into_iter().flat_map(|one| tables(&results, one, &scope)) {
            assert!(table.rows.iter().all(|row| row.len() == table.columns.len()), "{}", table.title);
            for cell in table.rows.iter().flatten() {
                assert!(
                    !cell.text.contains("NaN") && !cell.text.contains("inf"),
                    "{}: {cell:?}",
                    table.title
                );
                assert!(cell.trials.iter().all(|&index| index < results.trials.len()));
            }
        }
    }
}
