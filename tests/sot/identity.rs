//! What a variant, a trial and a set belong to.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::home::{Home, text};
use crate::model::{Latch, Model, stage, until, usual};

fn rows(home: &Home, flags: &str) -> Value {
    let report: Value =
        serde_json::from_str(&home.ok(&format!("report accuracy --format json {flags}"))).unwrap();
    report["tables"][0]["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["variant"], row["n"], row["score"]]))
        .collect()
}

#[test]
fn a_changed_body_is_a_new_variant_that_says_how() {
    let (home, model) = (Home::with_quiz(10), Model::usual());
    for (body, limit) in [("", 10), ("body = { top_k = 1 }", 5)] {
        home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\n{body}", model.url()));
        home.ok(&format!("run quiz.jsonl --model box:m --method zero-shot --limit {limit}"));
    }
    assert_eq!(rows(&home, ""), json!([["zero-shot/m", 10, 1.0], ["zero-shot/m/top_k=1", 5, 1.0]]));
    let report: Value = serde_json::from_str(&home.ok("report compare --format json")).unwrap();
    assert_eq!(report["variants"][1]["body"], json!({"box": {"top_k": 1}}));
    assert!(report["tables"][0]["notes"].to_string().contains("body none → top_k=1"));
    // The server's URL reaches the same table.
    assert_eq!(
        home.run(&model, "--method zero-shot --limit 1").0[0]["variant"]
            .as_str()
            .map(|name| name.contains("top_k=1")),
        Some(true)
    );
    assert_eq!(model.calls().last().unwrap().body["top_k"], 1);
}

#[test]
fn a_mended_file_keeps_its_results() {
    let (home, model) = (Home::with_quiz(4), Model::usual());
    home.run(&model, "--method zero-shot");
    home.write(
        "quiz.jsonl",
        &home.read("quiz.jsonl").replace("Physics", "physics").replacen("\"C\"", "\"A\"", 1),
    );
    assert_eq!(home.run(&model, "--method zero-shot --id q4").1, 0);
    assert_eq!(rows(&home, ""), json!([["zero-shot/m", 4, 0.75]]));
    assert!(home.ok("results").contains("zero-shot/m  4 "));
}

#[test]
fn a_path_names_its_own_set_or_none_and_a_moved_file_is_the_same_set() {
    let (home, model) = (Home::with_quiz(20), Model::usual());
    let quiz = home.read("quiz.jsonl");
    home.write("a/quiz.jsonl", &quiz);
    home.write("b/quiz.jsonl", &quiz.replace("18 h", "24 h").replace("\"C\"", "\"A\""));
    let run = |file: &str| home.ok(&format!("run {file} --model {} --method zero-shot", model.spec()));
    run("a/quiz.jsonl --held-out 0.5");
    assert!(home.refused("report --set b/quiz.jsonl").contains("b/quiz.jsonl has no results"));
    assert!(home.refused("judge --set b/quiz.jsonl").contains("b/quiz.jsonl has no results"));
    run("b/quiz.jsonl");
    assert_eq!(
        (&rows(&home, "--set a/quiz.jsonl")[0][2], &rows(&home, "--set b/quiz.jsonl")[0][2]),
        (&json!(1.0), &json!(0.0))
    );

    let before = home.ok("report --set quiz");
    std::fs::rename(home.path("a"), home.path("c")).unwrap();
    assert_eq!(home.ok("report --set c/quiz.jsonl"), before);
    run("c/quiz.jsonl");
    assert!(home.ok("report") == before && before.contains("held-out questions"));
    // A copy beside its original is a set of its own.
    run("quiz.jsonl");
    assert!(!home.ok("report").contains("held-out questions"));
}

#[test]
fn deleting_during_a_run_keeps_the_calls_that_the_run_needs() {
    let (home, latch) = (Home::with_quiz(6), Latch::default());
    let held = latch.clone();
    let model = Model::saying(move |request| {
        if stage(request) == "narrate" {
            held.wait();
        }
        usual(request)
    });
    home.run(&model, "--method knowledge-identification");
    let mut run = home
        .run_command(&model, "--concurrency 1")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    assert!(until(|| model.stages().contains(&"narrate")));
    assert!(home.ok("results delete knowledge-identification/m").contains("6 trials, 6 calls"));
    latch.open();
    assert!(run.wait().unwrap().success());
    assert_eq!(
        (home.run(&model, "").1, model.stages().iter().filter(|&&stage| stage == "clarify").count()),
        (0, 6)
    );
    assert!(home.ok("results delete story-of-thought/m").contains("6 trials, 24 calls"));
}

#[test]
fn a_report_counts_an_answer_that_was_corrected_in_the_file_since() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.run(&model, "--method zero-shot --column subject=");
    let score = || home.first_row("accuracy", "Accuracy")["score"].clone();
    let save = |text: &str| {
        home.write("quiz.jsonl", text);
        let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
        std::fs::File::options()
            .write(true)
            .open(home.path("quiz.jsonl"))
            .unwrap()
            .set_modified(later)
            .unwrap();
    };
    assert_eq!(score(), 1.0);
    save(&home.read("quiz.jsonl").replacen(r#""answer":"C""#, r#""answer":"A""#, 1));
    assert_eq!(score(), 0.5);
    assert_eq!(home.lines("trials")[0]["subject"], "");

    save(&home.read("quiz.jsonl").replace("Sample 1", "Another sample"));
    assert_eq!(score(), 0.5);
    assert!(text(&home.command("report").output().unwrap().stderr).contains("as they were then"));
}
