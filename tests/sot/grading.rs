//! Free-form answers from the file to the report: the rules, the grader and the user.

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::Model;
use crate::server::Received;

const REASONING: &str = "A long and winning argument.";
/// The id, the gold and the model's answer of each question.
const ROWS: [(&str, &str, &str); 5] = [
    ("length", "1.5 km", "1500 m"),
    ("count", "12", "13"),
    ("formula", r"\frac{x}{2}", "0.5*x"),
    ("acid", "acetic acid", "ethanoic acid"),
    ("ion", "nitrite", "nitrate"),
];

fn write_quiz(home: &Home, rows: &[(&str, &str, &str)]) {
    let line = |(id, gold, _): &(&str, &str, &str)| {
        format!("{}\n", json!({"id": id, "question": format!("Question on the {id}?"), "answer": gold}))
    };
    home.write("quiz.jsonl", &String::from_iter(rows.iter().map(line)));
}

fn quiz() -> Home {
    let home = Home::empty();
    write_quiz(&home, &ROWS);
    home
}

fn is_graders(request: &Received) -> bool {
    request.prompt().contains("Reference answer")
}

/// As a grader, the model `m` passes only the acid, and the model `other` everything.
fn reply(request: &Received) -> String {
    let prompt = request.prompt();
    if is_graders(request) {
        let is_right = prompt.contains("ethanoic") || request.body["model"] == "other";
        return json!({"reason": "the same compound", "verdict": if is_right { "correct" } else { "incorrect" }}).to_string();
    }
    let (_, _, answer) = ROWS.iter().find(|(id, ..)| prompt.contains(&format!("the {id}?"))).unwrap();
    format!("{REASONING}\nAnswer: {answer}")
}

fn fields(trials: &[Value], name: &str) -> Value {
    trials.iter().map(|trial| trial[name].clone()).collect()
}

fn score(home: &Home) -> Value {
    home.first_row("accuracy", "Accuracy")["score"].clone()
}

#[test]
fn rules_decide_what_they_can_and_the_grader_sees_only_the_answers() {
    let (home, model) = (quiz(), Model::saying(reply));
    let (trials, calls) = home.run(&model, "--method zero-shot");
    assert_eq!(fields(&trials, "outcome"), json!(["correct", "wrong", "correct", "correct", "wrong"]));
    assert_eq!(fields(&trials, "graded_by"), json!(["rule", "rule", "rule", "model", "model"]));
    let length = ["answer", "answer_unit", "gold", "gold_unit", "grade_reason"].map(|name| &trials[0][name]);
    assert_eq!(json!(length), json!(["1500", "m", "1.5", "km", "1500 m = 1.5 km"]));
    assert_eq!(trials[3]["grade_reason"], "the grader: the same compound");
    assert_eq!((calls, &trials[3]["usage"]), (7, &trials[0]["usage"]));

    let (grading, solving): (Vec<_>, Vec<_>) = model.calls().into_iter().partition(is_graders);
    assert!(grading.iter().all(|call| !call.body.to_string().contains(REASONING)));
    let last_lines =
        Vec::from_iter(solving.iter().map(|call| call.prompt().lines().last().unwrap().to_owned()));
    assert!(last_lines.iter().all(|line| *line == last_lines[0]), "{last_lines:?}");

    assert_eq!(home.run(&model, "--method zero-shot"), (trials, 0));
    assert!(home.ok("report accuracy").contains("of which it passed 1"));
    // Another variant that gives the same answers needs no grader.
    assert_eq!(home.run(&model, "--method chain-of-thought").1, 5);
}

#[test]
fn without_a_grader_an_open_answer_scores_0_and_can_be_graded_later() {
    let (home, model) = (quiz(), Model::saying(reply));
    let (trials, calls) = home.run(&model, "--method zero-shot --grader none");
    assert_eq!(
        json!([trials[3]["outcome"], trials[3]["score"], trials[3]["graded_by"], calls]),
        json!(["ungraded", 0.0, null, 5])
    );
    let report = home.ok("report accuracy").replace('\n', " ");
    assert!(report.contains("2 answers") && report.contains("80.0%"), "{report}");
    assert_eq!(home.lines("trials --filter outcome:ungraded").len(), 2);
    assert_eq!(home.run(&model, "--method zero-shot --judge none").1, 0);

    let grading = format!("judge --grader {}", model.spec());
    assert_eq!(home.lines(&format!("{grading} --dry-run --jsonl"))[0]["calls_to_make"], 2);
    home.ok(&grading);
    assert_eq!((score(&home), model.calls().len()), (json!(0.6), 7));
}

#[test]
fn another_grader_on_the_failures_alone_moves_no_score() {
    let (home, model) = (quiz(), Model::saying(reply));
    home.run(&model, "--method zero-shot");
    let lenient = format!("--method zero-shot --grader other@{}", model.url());
    assert_eq!(home.run(&model, &format!("{lenient} --id ion")).1, 0);
    assert_eq!(home.run(&model, "--method zero-shot --grader none").0[3]["outcome"], "correct");
    assert_eq!(score(&home), 0.6);
    assert_eq!((home.run(&model, &lenient).1, score(&home)), (2, json!(0.8)));
}

#[test]
fn two_models_are_graded_by_one_unless_the_user_says_otherwise() {
    let (home, model) = (quiz(), Model::saying(reply));
    home.run(&model, "--method zero-shot");
    let lenient =
        home.lines(&format!("run quiz.jsonl --method zero-shot --jsonl --model other@{}", model.url()));
    assert_eq!(json!([lenient[4]["outcome"], lenient[4]["grader"]]), json!(["wrong", model.spec()]));
}

#[test]
fn a_run_says_that_its_grader_gave_no_verdict() {
    let model =
        Model::saying(|request| if is_graders(request) { "Who knows?".into() } else { reply(request) });
    let said = quiz().ok(&format!("run quiz.jsonl --model {} --method zero-shot", model.spec()));
    assert!(said.contains("The grader gave no verdict"), "{said}");
}

#[test]
fn a_grader_that_is_refused_does_not_stop_the_run() {
    let (home, model) = (quiz(), Model::saying(reply));
    let locked = Model::scripted(|_, out| out.json(401, &json!({"error": {"message": "bad key"}})));
    let flags = format!("--model {} --grader {} --concurrency 1", model.spec(), locked.spec());
    let ran = home.command(&format!("run quiz.jsonl --method zero-shot --jsonl {flags}")).output().unwrap();
    assert_eq!((ran.status.code(), json_lines(&ran).len()), (Some(1), ROWS.len()));
    assert!(text(&ran.stderr).contains("the grader failed"), "{}", text(&ran.stderr));
}

#[test]
fn a_changed_gold_keeps_the_replies_and_drops_the_grade() {
    let (home, model) = (quiz(), Model::saying(reply));
    home.run(&model, "--method zero-shot");
    let mut rows = ROWS;
    (rows[1].1, rows[2].1, rows[3].1) = ("13.0", "4", "formic acid");
    write_quiz(&home, &rows);
    let (_, calls) = home.run(&model, "--method zero-shot --grader none --id length");
    let outcomes = fields(&home.lines("trials"), "outcome");
    assert_eq!((outcomes, calls), (json!(["correct", "correct", "ungraded", "ungraded", "wrong"]), 0));
}

#[test]
fn the_grader_is_within_the_budget_and_its_failure_loses_no_answer() {
    let solver = Model::saying(reply);
    let broken = Model::scripted(|_, out| out.json(400, &json!({"error": {"message": "no"}})));
    let home = quiz();
    let server = |name: &str, model: &Model, price: u32| {
        format!("[servers.{name}]\nurl = '{}'\nprice = {{ input = {price}, output = 0 }}\n", model.url())
    };
    home.write(
        "settings.toml",
        &(server("free", &solver, 0) + &server("shop", &solver, 1000) + &server("broken", &broken, 0)),
    );
    let run = |flags: &str| {
        home.command(&format!("run quiz.jsonl --model free:m --method zero-shot --jsonl {flags}"))
            .output()
            .unwrap()
    };
    let most = json_lines(&run("--grader shop:m --dry-run"))[0]["most"].clone();
    assert!(most["dollars"].as_f64().unwrap() > 1.0, "{most}");

    let stopped = run("--grader shop:m --budget 0.2");
    assert_eq!(stopped.status.code(), Some(3), "{}", text(&stopped.stderr));
    assert!(!solver.calls().iter().any(is_graders));
    let failed = run("--grader broken:m");
    assert_eq!((failed.status.code(), &json_lines(&failed)[3]["outcome"]), (Some(1), &json!("ungraded")));
    assert_eq!(json_lines(&run("--grader shop:m"))[3]["grader_cost"], 0.1);
    assert_eq!(solver.calls().len(), 7);
}

#[test]
fn grades_travel_in_a_bundle() {
    let (home, model) = (quiz(), Model::saying(reply));
    home.run(&model, "--method zero-shot");
    home.ok("export study.sot");
    let other = Home::empty();
    other.ok(&format!("import {}", home.path("study.sot").display()));
    assert_eq!(other.lines("trials"), home.lines("trials"));

    let ungraded = quiz();
    ungraded.run(&model, "--method zero-shot --grader none");
    ungraded.ok(&format!("import {}", home.path("study.sot").display()));
    assert_eq!(score(&ungraded), 0.6);
}

#[test]
fn a_tolerance_grades_stored_answers_again_without_a_call() {
    let (home, model) = (quiz(), Model::saying(reply));
    home.run(&model, "--method zero-shot");
    assert_eq!(home.first_row("accuracy --tolerance 10%", "Accuracy")["score"], 0.8);
    assert_eq!(score(&home), 0.6);
    assert_eq!((home.run(&model, "--method zero-shot --tolerance 1").1, score(&home)), (0, json!(0.8)));
    assert!(home.ok("report accuracy").contains("right within 1."));
    assert!(home.refused("run quiz.jsonl --tolerance close").contains("such as 2%"));
}

#[cfg(unix)]
#[test]
fn the_answer_pane_says_why_and_the_user_can_overrule() {
    let (home, model) = (quiz(), Model::saying(reply));
    home.run(&model, "--method zero-shot");
    let arguments = format!("quiz.jsonl --method zero-shot --model {}", model.spec());
    let terminal = crate::pty::Terminal::start(&home, &arguments, &[]);
    terminal.sees("✓ 1500 m = 1.5 km").press("nnn").sees("✓ the grader: the same compound");
    terminal.press(" ngwrong\r").sees("✗ ethanoic acid, right: acetic acid").press("q").exit_status();
    assert_eq!((&home.lines("trials")[3]["graded_by"], score(&home)), (&json!("user"), json!(0.4)));
}

/// The release made this store against a scripted server. The files never change.
#[test]
fn numbers_in_a_store_of_format_2_keep_their_calls_and_notes() {
    let (home, model) = (Home::empty(), Model::usual());
    home.write("quiz.jsonl", include_str!("../fixtures/format-2-numbers/quiz.jsonl"));
    home.write(
        "settings.toml",
        &format!("model = 'box:m'\n[servers.box]\nurl = '{}'\npaid = false", model.url()),
    );
    let store = include_str!("../fixtures/format-2-numbers/store.sql");
    home.store().execute_batch(&store.replace("/study/", &home.path("").display().to_string())).unwrap();
    let assert_trials = |scores: [f64; 5]| {
        let trials = home.lines("trials");
        assert_eq!(fields(&trials, "score"), json!(scores));
        assert_eq!(json!([trials[3]["starred"], trials[4]["correction"]["score"]]), json!([true, 1.0]));
    };
    assert_trials([1.0, 0.0, 1.0, 1.0, 0.0]);

    // Reading the file again brings its units and digits.
    home.ok("run quiz.jsonl --method zero-shot --id count");
    assert_trials([1.0, 1.0, 0.0, 1.0, 0.0]);
    assert!(home.ok("report accuracy").contains("In 5 trials"));
    let trials = home.lines("run quiz.jsonl --method zero-shot --jsonl");
    assert!(trials[0]["stages"][0]["prompt"].as_str().unwrap().contains("as an integer"));
    assert_trials([1.0, 1.0, 0.0, 1.0, 0.0]);
    home.ok("trace quiz.jsonl --method zero-shot --id length");
    home.ok("run quiz.jsonl --method zero-shot --tolerance 0.01");
    assert_eq!(model.calls().len(), 0);
}
