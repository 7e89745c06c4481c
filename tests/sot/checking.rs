//! `sot check`, and the flags that take a stored variant or a filter into a run.

use serde_json::Value;

use crate::home::{Home, json_lines, text};
use crate::model::{Model, seed};

/// `Careless` makes it wrong and `Moody` wrong half of the time. Otherwise it is wrong only on the first three samples.
fn model() -> Model {
    Model::saying(|request| {
        let has = |words| request.prompt().contains(words);
        let is_hard = ["Sample 1 ", "Sample 2 ", "Sample 3 "].into_iter().any(has);
        let is_wrong = has("Careless") || (has("Moody") && seed(request).is_multiple_of(2)) || is_hard;
        format!("Answer: {}", if is_wrong { 'A' } else { 'C' })
    })
}

fn home(questions: usize, model: &Model) -> Home {
    let home = Home::with_quiz(questions);
    for word in ["Careless", "Moody", "Kind"] {
        home.write(
            &format!("{word}/zero-shot.md"),
            &format!("{word} {{{{ question }}}} {{{{ options }}}} {{{{ format }}}}"),
        );
    }
    home.write(
        "settings.toml",
        &format!(
            "model = 'box:m'\n[servers.box]\nurl = '{}'\nprice = {{ input = 10, output = 0 }}",
            model.url()
        ),
    );
    home
}

fn check(home: &Home, flags: &str) -> (Option<i32>, Value) {
    let output =
        home.command(&format!("check quiz.jsonl --method zero-shot --jsonl {flags}")).output().unwrap();
    let verdict = json_lines(&output).pop().unwrap_or_else(|| panic!("{}", text(&output.stderr)));
    (output.status.code(), verdict)
}

#[test]
fn only_a_variant_that_is_shown_to_be_no_worse_passes() {
    let model = model();
    let home = home(200, &model);
    home.ok("run quiz.jsonl --method zero-shot");
    let (report, calls) = (home.ok("report"), model.calls().len());

    let (status, line) = check(&home, "--prompts Kind --against zero-shot");
    assert_eq!((status, &line["verdict"]), (Some(0), &"no-worse".into()));
    // Both sides are fresh, and it ends before the questions do.
    let questions = line["questions"].as_u64().unwrap() as usize;
    assert!(questions < 150 && model.calls().len() == calls + 2 * questions);
    assert_eq!(check(&home, "--prompts Kind --against zero-shot").1, line);
    assert_eq!(model.calls().len(), calls + 2 * questions);

    for (flags, expected) in [
        ("--prompts Careless", (4, "worse")),
        ("--prompts Moody", (4, "worse")),
        ("--prompts Kind --limit 20", (4, "cannot-tell")),
        ("--prompts Kind --limit 20 --margin 25", (0, "no-worse")),
        ("--prompts Kind --seed 1 --budget 0.01", (3, "cannot-tell")),
    ] {
        let (status, line) = check(&home, &format!("{flags} --against zero-shot"));
        assert_eq!((status.unwrap(), line["verdict"].as_str().unwrap()), expected, "{flags}");
    }
    assert_eq!(home.ok("report"), report);
}

#[test]
fn a_check_needs_no_store_against_a_folder_and_no_call_against_itself() {
    let model = model();
    let home = home(20, &model);
    assert!(home.refused("check quiz.jsonl --against zero-shot").contains("nothing is stored"));
    assert_eq!((check(&home, "--prompts Kind --against ./Kind").0, model.calls().len()), (Some(0), 0));
    assert_eq!(check(&home, "--prompts Careless --against ./Kind").1["verdict"], "worse");
    assert_eq!(check(&home, "--prompts Kind --against ./Careless").1["verdict"], "no-worse");
    assert!(home.refused("check quiz.jsonl --method all --against ./Kind").contains("8 variants"));
}

#[test]
fn a_run_takes_a_stored_variant_and_a_filter_whose_pick_is_recorded() {
    let model = model();
    let home = home(30, &model);
    home.ok("run quiz.jsonl --method zero-shot --prompts Kind --seed 4 --limit 25");
    let stored = home.lines("results --jsonl")[0]["variant"].clone();
    let trials = home.lines("run --variant zero-shot --jsonl");
    assert!(trials.iter().all(|trial| trial["variant"] == stored) && model.calls().len() == 30);
    assert!(home.refused("run --variant zero-shot --filter is:unrun").contains("no question matches"));

    for flags in [&format!("--variant {}", stored.as_str().unwrap()), "--method zero-shot --seed 4"] {
        let trials =
            home.lines(&format!("run quiz.jsonl {flags} --prompts Moody --filter outcome:wrong --jsonl"));
        assert_eq!(Vec::from_iter(trials.iter().map(|trial| &trial["id"])), ["q1", "q2", "q3"]);
    }
    assert_eq!(home.first_row("compare", "Compared")["picked"], true);
    home.ok("run quiz.jsonl --judge none --limit 1");
    assert_eq!(home.lines("run --variant story --limit 2 --dry-run --jsonl")[0]["calls_to_make"], 3);
    assert_eq!(home.lines("run quiz.jsonl --method zero-shot --filter q17 --jsonl").len(), 1);
    assert!(home.refused("check quiz.jsonl --against base/prompts").contains("no folder"));
    assert!(home.refused("run quiz.jsonl --filter outcome:rong").contains("wrong"));
}
