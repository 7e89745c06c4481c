//! What the solver gets in place of the story.

use serde_json::{Value, json};

use crate::home::{Home, text};
use crate::model::{Model, stage, usual};

/// Its story names its question, and it answers rightly only from the coin.
fn storyteller() -> Model {
    Model::saying(|request| match stage(request) {
        "solve" if request.prompt().starts_with("Retell the text") => {
            "Half of it decays every six hours.".into()
        }
        "solve" if !request.prompt().contains("like a coin") => "Answer: D".into(),
        "narrate" => format!(
            "{} This is tale {}.",
            crate::model::STORY,
            request.prompt().split("Sample ").nth(1).unwrap().split(' ').next().unwrap()
        ),
        _ => usual(request),
    })
}

fn story(trial: &Value) -> &str {
    let solve = trial["stages"].as_array().unwrap().iter().find(|stage| stage["name"] == "solve").unwrap();
    solve["prompt"]
        .as_str()
        .unwrap()
        .split("Narrative:")
        .nth(1)
        .unwrap()
        .split("Answer the")
        .next()
        .unwrap()
        .trim()
}

fn sentences(story: &str) -> Vec<&str> {
    let mut all: Vec<_> = story.split_terminator('.').map(str::trim).collect();
    all.sort_unstable();
    all
}

#[test]
fn controls_reuse_the_stories_and_the_judgements_that_are_paid_for() {
    let (home, model) = (Home::with_quiz(8), storyteller());
    home.run(&model, "");
    let flags = "--control none,empty,swapped,shuffled,filler,literal,cut-AN";
    let (counted, _) = home.run(&model, &format!("{flags} --dry-run"));
    let (trials, calls) = home.run(&model, flags);
    assert!(model.stages()[32..].iter().all(|&stage| stage == "solve"));
    assert_eq!(counted[0]["calls_to_make"], calls);

    let [real, empty, swapped, shuffled, filler, literal, cut, twin] =
        std::array::from_fn(|index| story(&trials[index]));
    assert_eq!(
        [&trials[0]["control"], &trials[6]["control"], &trials[7]["control"]],
        ["none", "cut-analogy", "random-cut-analogy"]
    );
    assert_eq!(
        (empty, swapped, literal),
        ("", &*real.replace("tale 1", "tale 2"), "Half of it decays every six hours.")
    );
    assert!(shuffled != real && sentences(shuffled) == sentences(real));
    assert!(filler.len().abs_diff(real.len()) < 12 && !filler.contains("coin"));
    assert!(!cut.contains("coin") && sentences(cut).len() == 3 && sentences(twin).len() == 3);
    assert_eq!(home.run(&model, flags), (trials, 0));

    let report: Value = serde_json::from_str(&home.ok("report controls --format json")).unwrap();
    let rows = report["tables"][0]["rows"].as_array().unwrap();
    let difference = |name: &str| &rows.iter().find(|row| row["control"] == name).unwrap()["difference"];
    assert_eq!(["empty", "shuffled", "cut-analogy"].map(difference), [-1.0, 0.0, -1.0]);
    assert!(report["tables"][1]["title"].as_str().unwrap().starts_with("Cutting analogy against"));
    assert!(!home.ok("report techniques").contains("control="));
    assert!(home.ok("report --format html").contains("In place of the story"));
    assert!(home.ok("report --format html").contains("<dt>control</dt><dd>literal</dd>"));
}

#[test]
fn a_dry_run_counts_controls_before_any_story_is_told() {
    let (home, model) = (Home::with_quiz(3), storyteller());
    let flags = "--method story-of-thought,zero-shot --control none,empty,swapped,shuffled,filler,literal,cut-analogy";
    let (counted, _) = home.run(&model, &format!("{flags} --dry-run"));
    let (trials, calls) = home.run(&model, flags);
    // A twin may happen to cut the very sentence of its cut.
    let counted = counted[0]["calls_to_make"].as_u64().unwrap() as usize;
    assert!(trials.len() == 27 && (calls..=calls + 3).contains(&counted), "{counted} for {calls}");
}

#[test]
fn a_swapped_story_is_of_the_same_subject_and_stays_whatever_is_selected_later() {
    let (home, model) = (Home::with_quiz(0), storyteller());
    let question = |(number, subject)| {
        let text = format!("Sample {number} decays. What is left?");
        format!(
            "{}\n",
            json!({"id": format!("q{number}"), "question": text, "options": ["a", "b", "c", "d"], "answer": "C", "subject": subject})
        )
    };
    home.write("quiz.jsonl", &(1..).zip(["A", "B", "A", "A", "A"]).map(question).collect::<String>());
    let tales = |flags: &str| {
        let (trials, calls) = home.run(&model, &format!("--control swapped {flags}"));
        (trials.iter().map(|trial| story(trial).chars().nth_back(1).unwrap()).collect::<String>(), calls)
    };
    assert_eq!(tales("--id q1,q4"), ("41".into(), 6));
    assert_eq!(tales("--id q1"), ("4".into(), 0));
    assert_eq!(tales("").0, "43411");
}

#[test]
fn a_cut_outlives_the_variant_whose_story_and_judgement_it_shares() {
    let (home, model) = (Home::with_quiz(2), storyteller());
    home.run(&model, "--control none,cut-analogy");
    home.ok("results delete story-of-thought/m");
    assert_eq!(home.run(&model, "--control cut-analogy").1, 0);
    let (trials, _) = home.run(&model, &format!("--control cut-analogy --judge other@{}", model.url()));
    assert_eq!(trials[0]["variant"], "story-of-thought/m/control=cut-analogy/judge=other");
}

#[test]
fn a_control_that_cannot_work_is_refused_before_any_call() {
    let (home, model) = (Home::with_quiz(1), storyteller());
    for (flags, words) in [
        ("--control shufled", "did you mean \"shuffled\""),
        ("--control cut-analgy", "did you mean \"analogy\""),
        ("--control cut-analogy --judge none", "needs a judge"),
        ("--control swapped", "two different questions"),
    ] {
        let said = home.refused(&format!("run quiz.jsonl --model {} {flags}", model.spec()));
        assert!(said.contains(words), "{said}");
    }
    assert!(model.calls().is_empty());
    let output = home.run_command(&model, "--method zero-shot --control empty").output().unwrap();
    assert!(text(&output.stderr).contains("--control changes nothing"));
}

#[test]
fn the_experiment_runs_the_set_and_says_where_a_cut_found_nothing() {
    let (home, model) = (Home::with_quiz(2), storyteller());
    assert_eq!(home.run(&model, "--experiment controls").0.len(), 28);
    assert_eq!(home.first_row("controls", "Cutting analogical reasoning")["unchanged"], 2);
}

#[cfg(unix)]
#[test]
fn the_controls_run_on_one_question_and_each_opens() {
    let (home, model) = (Home::with_quiz(2), storyteller());
    let screen = crate::pty::Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("analogy 1");
    screen.press(" a4").agree().sees("one sample each");
    let is_cut_and_wrong = |row: &str| row.contains(" cut-analogy ") && row.contains("✗ D");
    assert!(screen.text().lines().any(is_cut_and_wrong), "{}", screen.text());
    screen.press("G").sees("nothing to change").press("g");
    screen.press("jj\r").sees("control=swapped").sees("This is tale 2.").sees("another question's story");
    screen.escape("back to results").press("jj\r").sees("┏ Control").sees("The office opens");
    screen.press(" yc").sees("--control filler");
}
