//! Correcting a judge in the explorer, and what reports make of that.

use serde_json::{Value, json};

use crate::home::Home;
use crate::judging::{home, sloppy};
use crate::model::{Model, STORY, until};
use crate::pty::Terminal;

/// Waits until the store has these marks on its one labelled narrative.
#[track_caller]
fn assert_marks(home: &Home, expected: &[&str]) {
    let marks = || {
        let stored = home.store().query_row("SELECT labels FROM labels", [], |row| row.get::<_, String>(0));
        let review: Value = serde_json::from_str(&stored.unwrap_or("{}".into())).unwrap();
        let describe = |mark: &Value| {
            let end = |name| mark["quote"][name].as_u64().unwrap_or(0) as usize;
            format!("{}: {}", mark["technique"].as_str().unwrap(), &STORY[end("start")..end("end")])
        };
        review["marks"].as_array().into_iter().flatten().map(describe).collect::<Vec<_>>()
    };
    assert!(until(|| marks() == expected), "{:?}", marks());
}

fn drag(screen: &Terminal, from: &str, to: &str) {
    let [(row, column), (to_row, to_column)] =
        [from, to].map(|text| screen.find(text)).map(|(y, x)| (y + 1, x + 1));
    screen.press(&format!(
        "\x1b[<0;{column};{row}M\x1b[<32;{to_column};{to_row}M\x1b[<0;{to_column};{to_row}m"
    ));
}

#[test]
fn spans_are_corrected_by_key_and_kept_apart_from_the_judges() {
    let (home, model) = (home(1), Model::usual());
    home.run(&model, "");
    let screen = Terminal::on_quiz(&home, &model);
    screen.sees("analogy 1").press(" hl").sees("AN?ME? It is like").sees("y accepts, x rejects");
    screen.press("yx").sees("1 undecided").press("a5>>]");
    assert_marks(&home, &["analogy: like a coin", "metaphor: the tosses, or follow"]);
    screen.press("ukkk<<2");
    let marks = [
        "branching: Start with one nucleus, and leave the rest for",
        "analogy: like a coin",
        "metaphor: count the tosses, or follow",
    ];
    assert_marks(&home, &marks);
    screen.press("1d").sees("✓ done").sees("PD progressive disclosure throughout").sees("differs on 3");
    screen
        .escape("Your labels")
        .sees("your labels")
        .sees("progressive disclosure throughout")
        .press(" hj")
        .sees("3 highlights found")
        .loses("progressive disclosure");
    screen.press("q").exit_status();

    assert_eq!(home.first_row("techniques", "each technique")["pd"], 0);
    let row = home.first_row("judges", "against your labels");
    assert_eq!(
        (&row["technique"], &row["f1"], &row["differ"]),
        (&json!("branching"), &json!(0.0), &json!(2))
    );
    assert!(home.ok("report judges").contains("You picked 1 of them"));
    assert_eq!(model.calls().len(), 4);
}

#[test]
fn the_mouse_marks_words_and_moves_an_end() {
    let (home, model) = (home(1), Model::usual());
    home.run(&model, "");
    let screen = Terminal::on_quiz(&home, &model);
    screen.sees("analogy 1").press(" hl").sees("3 undecided");
    drag(&screen, "the rest", "and leave");
    screen.click("5 metaphor");
    assert_marks(&home, &["metaphor: and leave the"]);
    screen.click("the tosses").sees("BR branching · by m:");
    drag(&screen, "tosses,", "curve");
    assert_marks(&home, &["metaphor: and leave the", "branching: count the tosses, or follow the curve"]);
    screen.click("x remove");
    assert_marks(&home, &["metaphor: and leave the"]);
}

#[test]
fn a_blind_review_corrects_the_counts_and_its_disagreements_open_side_by_side() {
    let (home, model) = (home(4), Model::usual());
    home.run(&model, "");
    let screen = Terminal::on_quiz(&home, &model);
    screen
        .sees("analogy 1")
        .press("r")
        .sees("100.0%")
        .press(" hr")
        .sees("4 to do")
        .press("1")
        .sees("Review 1 of 4");
    assert!(!screen.sees("like a coin").text().contains("AN?"));
    screen.press("n").sees("would bias the sample").press(" hj").sees("v shows them");
    screen
        .press("3j3d")
        .sees("whole story use progressive disclosure?")
        .press("1")
        .sees("differs on")
        .press("n")
        .sees("Review 2 of 4");
    screen.press("3j3d2").sees("✓ done").press("x").sees("d opens it again").escape("Review 2");
    screen.click("Judges").sees("against your labels, on 2 narratives").press("\r\r").sees("differs on 3");
    screen.press("ll").sees("It reads as branching").press("n").sees("Story 2 of the 2");
    screen.escape("h/l difference").press(" hr").sees("2 to do");

    let report: Value = serde_json::from_str(&home.ok("report techniques --format json")).unwrap();
    let row = &report["tables"][2]["rows"][2];
    assert_eq!(
        (&row["technique"], &row["by_the_judge"], &row["corrected"]),
        (&json!("analogy"), &json!(1.0), &json!(2.0))
    );
    assert!(row["corrected_high"].as_f64() > Some(2.0) && !home.ok("report judges").contains("on show"));
    assert_eq!(home.ok("report").matches("corrected by your labels").count(), 1);
}

#[test]
fn the_results_show_the_judge_that_is_chosen_and_a_quote_list_is_asked_again() {
    let (home, model, other) = (home(1), Model::usual(), sloppy());
    home.run(&model, "--prompts list");
    home.run(&model, &format!("--judge other@{}", other.url()));
    let screen = Terminal::on_quiz(&home, &model);
    screen.sees("analogy 1").press(" hj").sees("an earlier prompt").press(" s").loses("an earlier prompt");
    assert!(until(|| model.calls().len() == 5));
    screen
        .sees("3 highlights found")
        .results_page("Techniques")
        .sees("Judged by other@")
        .press(" tj2")
        .sees("Judged by m@");
}
