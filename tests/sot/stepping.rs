//! Going from question to question without waiting, and without paying unasked.

use std::collections::BTreeSet;

use crate::explorer::on_box;
use crate::home::Home;
use crate::model::{Latch, Model, stage, until, usual};
use crate::pty::{DEFAULT_VARIANT, Terminal};

/// The questions on which a call was made.
fn asked(model: &Model) -> Vec<usize> {
    let number = |prompt: &str| prompt.split("Sample ").nth(1)?.split(' ').next()?.parse().ok();
    Vec::from_iter(BTreeSet::from_iter(model.calls().iter().filter_map(|call| number(call.prompt()))))
}

#[test]
fn the_next_questions_run_once_enter_is_pressed_and_only_for_that_variant() {
    let (home, model) = (Home::with_quiz(9), Model::usual());
    home.write("settings.toml", "ahead = 2");
    let screen = Terminal::on_quiz(&home, &model);
    screen.sees("ahead 2").press("n").sees("quiz 2/9");
    assert!(model.calls().is_empty());
    screen.press("\r").sees("3 of 3 right");
    assert_eq!(asked(&model), [2, 3, 4]);
    screen.press("n").sees("quiz 3/9").sees("✓ C").sees("4 of 4 right");
    assert!(until(|| model.calls().len() == 16));
    // Moving through the list is not reading, so nothing further runs.
    screen.press("\t\tjjjkkk\r").sees("┏ Narrative");
    screen.toggle_technique(1).sees("no-PD").press("n").sees("quiz 4/9").sees("Stale");
    screen
        .press(" r")
        .click("Run ahead")
        .sees("Nothing runs ahead")
        .press("\r")
        .sees("1 of 1 right")
        .loses("ahead 2")
        .sees("analogy 1");
    assert_eq!((asked(&model), model.calls().len()), (vec![2, 3, 4, 5], 16 + 3));
}

#[test]
fn running_ahead_stops_at_the_budget() {
    let (home, model) = (Home::with_quiz(9), Model::usual());
    let price = "{ input = 1000, output = 0 }";
    home.write(
        "settings.toml",
        &format!("ahead = 5\n[servers.shop]\nurl = '{}'\nprice = {price}", model.url()),
    );
    let screen = Terminal::start(&home, "quiz.jsonl --model shop:m --method zero-shot --budget 0.5", &[]);
    screen.press("\r").sees("budget is spent").press("nn").sees("quiz 3/9").sees("$0.30");
    assert_eq!(model.calls().len(), 3);
}

#[test]
fn a_background_run_takes_the_next_or_a_random_few_and_leaves_the_trial_on_show() {
    let (home, model) = (Home::with_quiz(9), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen
        .press("nnnnnnn r")
        .click("next-N")
        .click("This variant")
        .press("3\r")
        .sees("on 3 questions")
        .agree();
    screen.sees("3 trials done").sees("quiz 8/9").sees("┏ Narrative");
    assert_eq!(asked(&model), [1, 8, 9]);
    screen
        .press(" r")
        .click("random-N")
        .click("This variant")
        .press("5\r")
        .sees("on 5 questions")
        .agree()
        .sees("5 trials done");
    assert_eq!(home.run(&model, "--random 5").1, 0);
}

#[test]
fn a_finished_story_shows_its_start_in_a_pane_that_has_grown_and_a_leak_in_its_border() {
    let middle: String = (1..=12).map(|number| format!("Paragraph {number}.\n\n")).collect();
    let model = Model::saying(move |request| match stage(request) {
        "narrate" => format!("Once upon a time.\n\n{middle}So the answer is an eighth."),
        _ => usual(request),
    });
    let home = Home::with_quiz(1);
    let screen = on_box(&home, &model);
    screen.press("\r").sees("✓ C").sees("⚑ leak").sees("Once upon a time.").sees("Paragraph 7.");
    screen
        .press("\t")
        .sees("┏ Answer")
        .loses("Paragraph 12.")
        .click("Narrative")
        .press("G")
        .sees("seems to state");
}

#[test]
fn a_running_trial_stays_on_show_when_its_prompt_changes_and_the_notice_goes_when_it_is_undone() {
    let (home, latch) = (Home::with_quiz(1), Latch::default());
    let held = latch.clone();
    let model = Model::scripted(move |request, out| {
        out.start_stream();
        out.token(&usual(request));
        if stage(request) == "narrate" {
            held.wait();
        }
        out.finish("stop");
    });
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("like a coin");
    home.write("prompts/narrate.md", "Tell {{ question }} from {{ clarification }} with {{ techniques }}");
    screen.sees("ends as it began").sees("streaming").sees("like a coin");
    latch.open();
    screen.sees("Stale: narrate prompt changed").sees("narrate.md has changed");
    std::fs::remove_file(home.path("prompts/narrate.md")).unwrap();
    screen.sees(DEFAULT_VARIANT).sees("✓ C").loses("has changed");
    assert_eq!(model.calls().len(), 4);
}
