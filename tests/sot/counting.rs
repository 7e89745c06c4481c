//! Debugging moves no score, and makes no win.

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, seed, stage, usual};

const IDLE: &str = "--prompts idle";

/// It is right on half of its rolls, whatever it is asked. The folder `idle` adds a word to the solver's prompt.
fn coin(home: &Home) -> Model {
    let model = Model::saying(|request| match stage(request) {
        "solve" if seed(request) % 100 >= 50 => "Answer: D".into(),
        _ => usual(request),
    });
    name_server(home, &model);
    model
}

/// A named server makes the seeds, and so the rolls, the same in every run.
fn name_server(home: &Home, model: &Model) {
    let server = format!("[servers.box]\nurl = '{}'\npaid = false\nretries = 0", model.url());
    home.write("settings.toml", &format!("model = 'box:m'\njudge = 'none'\n{server}"));
    home.write("idle/solve.md", &format!("Now.\n{}", include_str!("../../prompts/solve.md")));
}

/// After a run on every question, with the ids of its failures.
fn studied(questions: usize) -> (Home, Model, Vec<String>) {
    let home = Home::with_quiz(questions);
    let model = coin(&home);
    let wrong = home.lines("run quiz.jsonl --jsonl").into_iter().filter(|trial| trial["score"] == 0.0);
    let failures = wrong.map(|trial| trial["id"].as_str().unwrap().into()).collect();
    (home, model, failures)
}

fn compared(home: &Home, flags: &str) -> Value {
    home.first_row(&format!("compare {flags}"), "Compared")
}

#[track_caller]
fn assert_picked(row: &Value) {
    assert_eq!(json!([row["picked"], row["difference"], row["p"]]), json!([true, null, null]), "{row}");
}

/// Runs the command that a row gives.
fn supply_baseline(home: &Home, row: &Value) {
    let words = shlex::split(row["command"].as_str().unwrap()).unwrap();
    let output = home.command("").args(&words[1..]).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
}

#[test]
fn an_idle_edit_on_the_failures_has_no_result_until_a_plain_rerun_and_then_no_win() {
    let (home, model, failures) = studied(100);
    let score = home.first_row("accuracy", "Accuracy");
    home.ok(&format!("run quiz.jsonl {IDLE} --id {}", failures.join(",")));
    let row = compared(&home, "");
    assert_picked(&row);

    let before = model.calls().len();
    supply_baseline(&home, &row);
    // The edit kept the stories, so the rerun keeps them too.
    assert_eq!(model.stages()[before..], vec!["solve"; failures.len()]);
    let row = compared(&home, "");
    assert_eq!(
        json!([row["picked"], row["n"], row["reruns"]]),
        json!([false, failures.len(), failures.len()])
    );
    assert!(row["p"].as_f64().unwrap() > 0.05 && row["baseline_score"].as_f64().unwrap() > 0.3, "{row}");
    assert_eq!(home.first_row("accuracy", "Accuracy"), score);

    home.ok("export study.sot");
    let other = Home::empty();
    other.ok(&format!("import {}", home.path("study.sot").display()));
    assert_eq!(compared(&other, ""), row);

    home.ok(&format!("run quiz.jsonl {IDLE}"));
    let row = compared(&home, "");
    assert_eq!(json!([row["n"], row["reruns"], row["baseline_score"]]), json!([100, 0, score["score"]]));
}

#[test]
fn failures_picked_by_a_filter_a_file_or_a_bundle_are_no_baseline_either() {
    let (home, _model, failures) = studied(60);
    let quiz = home.read("quiz.jsonl");
    let failed = quiz.lines().filter(|line| failures.iter().any(|id| line.contains(&format!("\"{id}\""))));
    home.write("failed.jsonl", &failed.collect::<Vec<_>>().join("\n"));
    home.ok(&format!("run failed.jsonl {IDLE}"));
    assert_picked(&compared(&home, "--set failed"));
    assert_picked(&compared(&home, "--set quiz"));
    home.ok("export file.sot --set failed");
    let receiver = Home::empty();
    receiver.ok(&format!("import {}", home.path("file.sot").display()));
    assert_picked(&compared(&receiver, ""));
    // A store of format 2 has no runs.
    home.store()
        .execute_batch("DELETE FROM runs; DELETE FROM run_questions; UPDATE trials SET run = NULL")
        .unwrap();
    assert_picked(&compared(&home, "--set failed"));

    home.ok(&format!("run quiz.jsonl {IDLE}"));
    assert_eq!(compared(&home, "")["picked"], false);
    let slice = "--baseline story-of-thought/m --filter outcome:wrong";
    let row = compared(&home, slice);
    assert_picked(&row);
    supply_baseline(&home, &row);
    assert!(compared(&home, slice)["p"].as_f64().unwrap() > 0.05);

    home.ok("export failed.sot --variant story-of-thought/m --filter outcome:wrong");
    let other = Home::empty();
    let _model = coin(&other);
    other.ok(&format!("import {}", home.path("failed.sot").display()));
    other.ok("run quiz --temperature 0.9");
    assert_picked(&compared(&other, ""));
}

#[test]
fn a_file_that_is_cut_down_to_its_failures_is_picked_even_once_it_is_whole_again() {
    let (home, _model, failures) = studied(60);
    let quiz = home.read("quiz.jsonl");
    let failed = quiz.lines().filter(|line| failures.iter().any(|id| line.contains(&format!("\"{id}\""))));
    home.write("quiz.jsonl", &failed.collect::<Vec<_>>().join("\n"));
    home.ok(&format!("run quiz.jsonl {IDLE}"));
    assert_picked(&compared(&home, ""));
    home.write("quiz.jsonl", &quiz);
    home.ok("run quiz.jsonl");
    assert_picked(&compared(&home, ""));
    assert!(home.ok("report accuracy").contains("does not stand for the set"));
}

#[test]
fn an_edit_that_keeps_the_failed_stories_is_rerun_beside_one_that_tells_new_ones() {
    let home = Home::with_quiz(80);
    let model = Model::saying(|request| match stage(request) {
        "narrate" if seed(request) % 100 >= 50 => format!("A misleading story, take {}.", seed(request)),
        "solve" if request.prompt().contains("misleading") => "Answer: D".into(),
        _ => usual(request),
    });
    name_server(&home, &model);
    home.write("retold/narrate.md", &format!("Now.\n{}", include_str!("../../prompts/narrate.md")));
    let wrong = home.lines("run quiz.jsonl --jsonl").into_iter().filter(|trial| trial["score"] == 0.0);
    let failures = Vec::from_iter(wrong.map(|trial| trial["id"].as_str().unwrap().to_owned())).join(",");
    for edit in [IDLE, "--prompts retold"] {
        home.ok(&format!("run quiz.jsonl {edit} --id {failures}"));
    }
    let edits = "--variant solve~,narrate~";
    let row = compared(&home, edits);
    assert_picked(&row);
    supply_baseline(&home, &row);
    assert!(compared(&home, edits)["p"].as_f64().unwrap() > 0.05);

    let calls =
        || home.store().query_row("SELECT count(*) FROM calls", [], |row| row.get::<_, u32>(0)).unwrap();
    let before = calls();
    home.ok(&format!("results delete {}", row["variant"].as_str().unwrap()));
    // Its own stories and answers, and those of the reruns beside it.
    assert_eq!(u64::from(before - calls()), 4 * row["n"].as_u64().unwrap());
}

#[test]
fn a_rerun_beside_other_thinking_fields_samples_every_stage_again() {
    let home = Home::with_quiz(40);
    let model = coin(&home);
    let settings = home.read("settings.toml");
    let think_with = |fields: &str| {
        home.write("settings.toml", &format!("{settings}\nthinking = {{ off = {{ {fields} }} }}"));
    };
    think_with("think = false");
    let trials = home.lines("run quiz.jsonl --thinking off --jsonl");
    let wrong = trials.iter().filter(|trial| trial["score"] == 0.0);
    let failures = Vec::from_iter(wrong.map(|trial| trial["id"].as_str().unwrap()));
    think_with("effort = 'none'");
    home.ok(&format!("run quiz.jsonl --thinking off --id {}", failures.join(",")));
    let row = compared(&home, "");
    assert_picked(&row);

    let before = model.calls().len();
    supply_baseline(&home, &row);
    assert_eq!(model.calls().len() - before, 3 * failures.len());
}

#[test]
fn more_samples_of_one_subject_count_in_a_report_on_that_subject() {
    let home = Home::with_quiz(12);
    let _model = coin(&home);
    home.write("quiz.jsonl", &home.read("quiz.jsonl").replacen("Physics", "Biology", 5));
    home.ok("run quiz.jsonl --method zero-shot");
    home.ok("run quiz.jsonl --method zero-shot --subject biology --samples 4");
    let trials = |flags| home.first_row(&format!("accuracy {flags}"), "Outcomes")["trials"].clone();
    assert_eq!([trials(""), trials("--subject biology")], [12, 20]);
}

#[test]
fn a_control_on_the_failures_leaves_the_other_rows_as_they_were() {
    let (home, _model, mut failures) = studied(40);
    home.ok("run quiz.jsonl --control empty");
    let rows = || {
        let report: Value = serde_json::from_str(&home.ok("report controls --format json")).unwrap();
        report["tables"][0]["rows"].as_array().unwrap().clone()
    };
    let before = rows();
    // On under half of the questions, the control would be left out of the table.
    let passes: Vec<String> =
        (1..=40).map(|number| format!("q{number}")).filter(|id| !failures.contains(id)).collect();
    failures.extend(passes.into_iter().take(20_usize.saturating_sub(failures.len())));
    home.ok(&format!("run quiz.jsonl --control filler --id {}", failures.join(",")));
    let after = rows();
    assert_eq!(after[..2], before);
    assert_picked(&after[2]);
}

#[test]
fn more_samples_of_the_failures_count_nowhere_until_every_question_has_them() {
    let (home, _model, failures) = studied(30);
    home.ok("run quiz.jsonl --control empty");
    let figures = || {
        let explained =
            home.lines("explain --variant story-of-thought/m --dry-run --jsonl")[0]["trials"].clone();
        (home.first_row("accuracy", "Accuracy"), compared(&home, ""), explained)
    };
    let before = figures();
    assert_eq!(before.2, failures.len());
    home.ok(&format!("run quiz.jsonl --samples 8 --id {}", failures.join(",")));
    assert_eq!(figures(), before);
    let further = 7 * failures.len();
    assert!(home.ok("report accuracy").contains(&format!("{further} further trials")));
    let uncounted =
        |home: &Home| home.lines("trials").iter().filter(|trial| trial["counted"] == false).count();
    assert_eq!(uncounted(&home), further);

    home.ok("export study.sot");
    let other = Home::empty();
    other.ok(&format!("import {}", home.path("study.sot").display()));
    assert_eq!(other.first_row("accuracy", "Accuracy"), before.0);

    home.ok("export failed.sot --variant story-of-thought/m --filter outcome:wrong");
    let other = Home::empty();
    other.ok(&format!("import {}", home.path("failed.sot").display()));
    assert_eq!(uncounted(&other), further);

    home.ok("run quiz.jsonl --samples 3");
    assert_eq!(uncounted(&home), 5 * failures.len());
}

#[test]
fn samples_that_count_go_on_counting_when_questions_are_added() {
    let home = Home::with_quiz(12);
    let _model = coin(&home);
    for flags in ["--limit 4", "--limit 4 --samples 3", "--limit 8", "--id q11,q12 --samples 2"] {
        home.ok(&format!("run quiz.jsonl --method zero-shot {flags}"));
    }
    let trials = home.lines("trials");
    assert!(trials.len() == 4 * 3 + 4 + 2 * 2 && trials.iter().all(|trial| trial["counted"] == true));
}

#[test]
fn the_interval_of_one_question_is_told_from_that_of_the_set() {
    let home = Home::with_quiz(3);
    let _model = coin(&home);
    let trials = home.lines("run quiz.jsonl --method zero-shot --id q2 --samples 20 --jsonl");
    let right = trials.iter().filter(|trial| trial["score"] == 1.0).count();
    let report = home.ok("report accuracy").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(report.contains("An interval is of the score on further questions like these"), "{report}");
    assert!(
        report.contains(&format!("right in {right} of 20 samples; the 95% interval of its chance")),
        "{report}"
    );
}

#[test]
fn a_run_that_stops_early_has_done_a_random_part_and_says_how_much() {
    let home = Home::with_quiz(100);
    let model = Model::usual();
    let server = format!(
        "[servers.box]\nurl = '{}'\nprice = {{ input = 0, output = 0, request = 0.01 }}",
        model.url()
    );
    home.write("settings.toml", &format!("model = 'box:m'\n{server}"));
    let output = home
        .command("run quiz.jsonl --method zero-shot --budget 0.205 --concurrency 1 --jsonl")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3));
    let ids = |trials: Vec<Value>| Vec::from_iter(trials.iter().map(|trial| trial["id"].clone()));
    let done = ids(json_lines(&output));
    assert!(home.ok("report accuracy").contains("20 of 100 trials are done"));
    assert_eq!(done, ids(home.lines("run quiz.jsonl --method zero-shot --random 20 --jsonl")));
    assert_eq!(model.calls().len(), 20);
}

#[test]
fn errors_on_one_side_make_no_verdict() {
    let home = Home::with_quiz(80);
    let model =
        Model::scripted(|request, out| match (stage(request), request.prompt().starts_with("Now.")) {
            ("solve", true) if seed(request) % 100 >= 30 => {
                out.json(400, &json!({"error": {"message": "no"}}))
            }
            ("solve", false) if seed(request) % 100 >= 50 => out.say("Answer: D"),
            _ => out.say(&usual(request)),
        });
    name_server(&home, &model);
    home.ok("run quiz.jsonl");
    let race = home
        .command("improve quiz.jsonl --edit solve --candidate idle/solve.md --accept --jsonl")
        .output()
        .unwrap();
    assert_eq!(json_lines(&race).last().unwrap()["verdict"], "cannot-tell");
    assert!(!home.path("prompts/solve.md").exists());

    home.command(&format!("run quiz.jsonl {IDLE}")).output().unwrap();
    let row = compared(&home, "");
    assert_eq!(json!([row["uneven_errors"], row["difference"], row["p"]]), json!([true, null, null]));
}

#[test]
fn deleting_a_variant_keeps_the_calls_that_its_trace_shares_with_another() {
    let home = Home::with_quiz(2);
    let model = Model::saying(|request| match stage(request) {
        "solve" if request.prompt().contains("like a coin") => "So the story says.\nAnswer: D".into(),
        _ => usual(request),
    });
    name_server(&home, &model);
    home.ok("run quiz.jsonl --temperature 0 --control empty");
    let empty = home.ok("trials");
    home.ok("trace quiz.jsonl --temperature 0");
    let shared = "SELECT count(*) FROM call_uses a JOIN call_uses b USING (call) WHERE a.kind = 'trace' AND b.kind = 'trial'";
    assert!(home.store().query_row(shared, [], |row| row.get::<_, u32>(0)).unwrap() > 0);
    home.ok("results delete story-of-thought/m/t=0");
    assert_eq!(home.ok("trials"), empty);
}

#[cfg(unix)]
#[test]
fn the_explorer_tries_an_edit_beside_a_plain_rerun_and_then_checks_the_passes() {
    let (home, _model, failures) = studied(40);
    let (failed, passed) = (failures.len(), 40 - failures.len());
    home.ok(&format!("run quiz.jsonl --samples 3 --id {}", failures.join(",")));
    let screen = crate::pty::Terminal::start(&home, "quiz.jsonl", &[]);
    screen.sees(&format!("{passed} of 40 right")).press("f").sees("Failure 1");
    screen.press("\te").sees("Preview").press("Now. \x13").sees("That may be luck");
    screen.press(" r").sees("Does it fix the earlier failures? Beside a plain rerun").press("2");
    screen.sees(&format!("size      {} trials", 2 * failed)).agree();
    screen.sees(&format!("of {failed}; a plain rerun fixed")).sees("Chance alone could make that difference");
    assert_eq!(compared(&home, "")["reruns"], failed);
    screen.sees(&format!("Check the {passed} questions that passed")).press("\x1b[B\r");
    screen.sees(&format!("size      {} trials", 2 * passed)).agree();
    screen.sees(&format!("of {passed}; a plain rerun broke")).sees("n 40");
}
