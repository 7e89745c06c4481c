//! Telling which wording or variant won, on all questions or on some.

use crate::home::Home;
use crate::model::{Model, stage, until, usual};
use crate::pty::{CTRL_T, DOWN, Terminal, UP};

const TERSE: &str = "Be terse. {{ question }} {{ options }} {{ narrative }} {{ format }}\n";

/// Four questions with both wordings of `solve`. The terse one, which is in force, fails the third.
fn studied() -> (Home, Model) {
    let model = Model::saying(|request| match stage(request) {
        "solve" if request.prompt().starts_with("Be terse. Sample 3") => "Answer: D".into(),
        _ => usual(request),
    });
    let home = Home::with_quiz(4);
    home.run(&model, "");
    home.write("prompts/solve.md", TERSE);
    home.run(&model, "");
    (home, model)
}

#[test]
fn each_wording_has_its_score_and_its_name_is_used_everywhere() {
    let (home, model) = studied();
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\te\t\t").sees("75.0%").sees("100.0%").sees("+25.0 [");
    screen
        .click("(this is it)")
        .press("\r")
        .click("Name it")
        .press("terse\r")
        .sees("solve~terse")
        .escape("Versions of");
    screen.press("r").sees("solve~terse").sees("default");
    assert!(home.ok("report accuracy --variant solve~terse").contains("75.0%"));
}

#[test]
fn the_grid_sorts_by_disagreement_and_names_and_hides_its_columns() {
    let (home, model) = studied();
    let screen = Terminal::on_quiz(&home, &model);
    screen.results_page("Grid").sees("default").sees("q1 Sample 1 has").press(" ts").sees("by disagreement");
    assert!(screen.find("q3 Sample").0 < screen.find("q1 Sample").0);
    screen.press("l v\r").click("Name it").press("curt\r").sees("2 of 2  curt");
    screen.press(&format!(" v{UP}\r")).click("Hide it").sees("1 of 1  curt").loses("100%");
    assert!(!home.ok("report accuracy").contains("100.0%"));
    screen.press(" yc").sees("clipboard: sot run");
    assert!(until(|| screen.raw().contains("\x1b]52;")));
}

#[test]
fn the_results_keep_to_the_filter_and_compare_with_one_baseline() {
    let (home, model) = studied();
    home.run(&model, "--method zero-shot");
    let screen = Terminal::on_quiz(&home, &model);
    screen.sees("3 of 4 right").press(" tb").sees("none: every pair").press(&format!("{DOWN}{DOWN}\r"));
    screen.sees("baseline story-of-thought/m").sees("2 comparisons");
    screen.press("/is:failure\r").sees("1 of the set's 4").sees("Biased: picked by");
}

#[test]
fn an_edit_is_tried_on_as_many_questions_as_are_asked_for() {
    let (home, model) = studied();
    let screen = Terminal::on_quiz(&home, &model);
    let before = model.calls().len();
    screen
        .sees("3 of 4 right")
        .press("\te Now.")
        .press(CTRL_T)
        .sees("Race 1 version against the current one on 3 questions")
        .press("32\r")
        .sees("Race 1 version against the current one on 2 questions")
        .sees("shown on 2 questions, however large");
    screen.agree().sees("Cannot tell: on 2 questions");
    assert_eq!(model.calls().len() - before, 4);
}
