//! Many questions, their failures, and what explains them.

use crate::home::Home;
use crate::model::{Latch, Model, STORY, seed, stage, usual};
use crate::pty::Terminal;
use crate::server::Received;

fn solving(right: impl Fn(&Received) -> bool + Send + Sync + 'static) -> Model {
    Model::saying(move |request| match stage(request) {
        "narrate" => format!("{STORY}\n\nEach toss takes away a third."),
        "solve" if !right(request) => "So it must be that.\nAnswer: D".into(),
        _ => usual(request),
    })
}

/// A named server makes the seeds, and so these coin tosses, the same in every run.
fn at_random(home: &Home) -> (Model, Terminal) {
    let model = solving(|request| seed(request).is_multiple_of(2));
    let screen = crate::explorer::on_box(home, &model);
    (model, screen)
}

#[test]
fn a_background_run_is_confirmed_watched_paused_and_overtaken() {
    let (home, latch) = (Home::with_quiz(6), Latch::default());
    let held = latch.clone();
    let model = Model::scripted(move |request, out| {
        out.start_stream();
        out.token("Thinking aloud. ");
        held.wait();
        out.token(&usual(request));
        out.finish("stop");
    });
    let screen = Terminal::start(
        &home,
        &format!("quiz.jsonl --method zero-shot --concurrency 1 --model {}", model.spec()),
        &[],
    );
    screen.press(" r\r").sees("with 6 calls to make");
    assert!(model.calls().is_empty());
    screen.agree().sees("0/6");
    screen.press("\r").sees("Thinking aloud.");
    screen.press(" pnnnn\r").sees("paused");
    latch.open();
    screen.sees("✓ C").sees("1/6");
    assert!(model.calls().len() == 2 && model.calls()[1].prompt().contains("Sample 5"));
    screen.press(" p").sees("6 trials done");
    screen.press("r").sees("100.0%");
    assert_eq!(model.calls().len(), 6);
}

#[test]
fn failures_are_stepped_through_filtered_annotated_and_corrected() {
    let (home, model) = (
        Home::with_quiz(4),
        solving(|request| request.prompt().contains("Sample 1") || request.prompt().contains("Sample 3")),
    );
    let screen = Terminal::on_quiz(&home, &model);
    home.run(&model, "");
    screen.sees("2 of 4 right");
    screen.press("f").sees("Failure 1 of 2").sees("quiz 2/4");
    screen
        .press("w")
        .close("Find why")
        .press("\tf")
        .sees("quiz 4/4")
        .sees("chosen ✗  D  a ninth")
        .sees("Three half-lives leave an eighth.");
    screen.press(" ns ntodd\r nnLook again.\r ngc\r").sees("★ · #odd · Look again.").sees("3 of 4 right");
    assert!(home.ok("report accuracy").contains("75.0%"));
    let corrected = &home.run(&model, "").0[3];
    assert!(corrected["outcome"] == "wrong" && corrected["correction"]["outcome"] == "correct");
    screen.press("r");
    for (query, count) in [
        ("is:starred tag:odd", 1),
        ("outcome:correct has:AN lacks:PD", 3),
        ("reply:\"must be\"", 2),
        ("type:numeric", 0),
    ] {
        screen.press(&format!("/\x15{query}\r")).sees(&format!("{count} of 4 · {query}"));
    }
    screen.sees("No question matches").press("/\x15\r").sees("75.0%");
    screen.press("\r\r").sees("4 trials");
}

#[test]
fn blame_finds_a_planted_paragraph() {
    let (home, model) =
        (Home::with_quiz(1), solving(|request| !request.prompt().contains("takes away a third")));
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("✗ D").sees("analogy 1");
    screen.press(" ec").click("each paragraph").sees("4 paragraphs").sees("and 2 stored");
    screen.agree().sees("Part 4 misleads the model.");
    screen.sees("The story as a whole misleads it.").sees("Without the whole story: 8 of 8 right");
    assert_eq!(screen.text().matches("0 of 3 right, +0 points, dropped early").count(), 3);
    screen.press(" es").sees("More samples").agree().sees("Without part 1: 0 of 6 right, +0 points");
    assert!(home.ok("results").contains("story-of-thought/m  1       0"));
}

#[test]
fn blame_reports_nothing_for_a_model_that_answers_at_random() {
    let home = Home::with_quiz(1);
    let (_model, screen) = at_random(&home);
    screen.press("\r").sees("analogy 1");
    screen.press(" ec").click("each paragraph").agree().sees("No part's effect can be told from noise");
}

#[test]
fn held_out_questions_are_not_offered_while_tuning() {
    let (home, model) = (Home::with_quiz(20), solving(|_| false));
    home.run(&model, "--held-out 0.5 --judge none");
    let screen = Terminal::on_quiz(&home, &model);
    screen.sees("h q").sees("✗ q");
    let open = screen.text().matches("✗ q").count();
    assert!((1..20).contains(&open));
    screen.press("f").sees(&format!("Failure 1 of {open}."));
    assert!(home.ok("report accuracy").to_lowercase().contains("held"));
}
