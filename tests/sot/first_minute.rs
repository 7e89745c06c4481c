//! What a newcomer meets first: the recording, the set-up, the questions before a run, and the ways to an action.

use crate::explorer::on_box;
use crate::home::Home;
use crate::model::{Model, stage, usual};
use crate::pty::{CTRL_S, Terminal};
use crate::recording::open_question;

const TECHNIQUES: [&str; 5] =
    ["progressive disclosure", "branching", "analogy", "analogical reasoning", "metaphor"];

#[test]
fn a_change_in_the_recording_asks_for_a_live_model_and_keeps_the_recorded_text() {
    let (home, model) = (Home::empty(), Model::usual());
    home.write("settings.toml", &format!("[servers.box]\nurl = '{}'", model.url()));
    let screen = Terminal::start(&home, "", &[]);
    open_question(&screen, "boson-flight").sees("Picture this").press("t");
    for technique in TECHNIQUES {
        screen.sees(&format!("● {technique}  "));
    }
    screen.press("3").close("Choose a live model").sees("● analogy").sees("· recorded ·");
    screen.press("3").sees("box:other").press("box:m\r").sees("○ analogy").escape("Set-up");
    screen.sees("no-AN").loses("· recorded ·");
    screen.sees("This is the recorded text.").sees("Picture this");
    assert!(model.calls().is_empty());
}

#[test]
fn the_judges_prompt_says_that_the_recording_was_judged_without_it() {
    let home = Home::empty();
    let screen = Terminal::start(&home, "", &[]);
    open_question(&screen, "boson-flight").sees("Picture this").press(" hj").press("e");
    screen.sees("Prompt: judge").sees("was judged sentence by sentence");
}

#[test]
fn the_controls_ask_first_with_their_trials_and_time() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press(" a").click("other texts").sees("14 trials, with").sees("time      ");
    screen.click("Cancel").loses("Cancel").sees("0 of 14 done").press("q").exit_status();
    assert!(model.calls().is_empty());
}

#[test]
fn unknown_actions_in_the_settings_give_one_warning() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.write("settings.toml", "[keys]\npane-1 = 'a'\nnext-tab = 'b'\nnext = 'x'");
    let screen = Terminal::on_quiz(&home, &model);
    screen.sees("pane-1").sees("next-tab");
    assert_eq!(screen.text().matches("CHANGELOG.md").count(), 1);
    screen.press("x").sees("quiz 2/2");
}

#[test]
fn a_small_screen_shows_one_pane_under_a_strip_and_keeps_the_main_keys() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.resize(80, 24);
    screen.sees("Questions  Question  Clarification  Narrative  Answer");
    screen.press("\r").sees("Answer ✓ C").sees("like a coin");
    screen.sees("f failure").sees("e edit").sees("t techniques").loses("Three half-lives");
    screen.press("\t").sees("Three half-lives").loses("like a coin");
}

#[test]
fn an_action_is_found_by_the_users_own_words() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("1 of 1 right");
    screen.press(":change model\r").sees("▌Models").escape("Set-up");
    screen.press(":save results\r").sees("writes a page");
}

#[test]
fn an_ablation_shows_the_story_of_the_selected_row() {
    let model = Model::saying(|request| match stage(request) {
        "narrate" if !request.prompt().contains("branching") => "A tale with one path.".into(),
        _ => usual(request),
    });
    let home = Home::with_quiz(1);
    let screen = Terminal::on_quiz(&home, &model);
    screen.press(" a1").agree().sees("one sample each").sees("Story: all techniques").sees("like a coin");
    screen.press("jj").sees("Story: without branching").sees("A tale with one path.").loses("like a coin");
}

#[test]
fn a_comparison_folds_a_stage_that_is_the_same() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = on_box(&home, &model);
    screen.press("\r").sees("analogy 1").press("\te Now.").press(CTRL_S).sees("Before the change");
    screen.press("c").sees("Narrative: the same").loses("like a coin");
    screen.press("\r").sees("like a coin");
}

#[test]
fn after_a_prompt_is_saved_the_edit_key_opens_that_prompt_again() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = on_box(&home, &model);
    screen.press("\r").sees("analogy 1").press("e").sees("Prompt: narrate");
    screen.press("\x0e").sees("Prompt: solve").press(" Now.").press(CTRL_S).sees("Before the change");
    screen.press("e").sees("Prompt: solve");
}

#[test]
fn results_lists_only_the_reports_that_have_something_to_show() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.run(&model, "");
    let screen = Terminal::on_quiz(&home, &model);
    let text = screen.press("r").sees("100.0%").sees("Techniques").text();
    for empty in ["Compare", "Ablation", "Cause", "Turns"] {
        assert!(!text.contains(empty), "{empty} in\n{text}");
    }
    home.run(&model, "--method zero-shot");
    screen.sees("Compare");
}

#[cfg(feature = "builtin")]
#[test]
fn a_download_asks_first_with_its_size() {
    let home = Home::with_quiz(1);
    let screen = Terminal::start(&home, "quiz.jsonl --model builtin", &[]);
    let text = screen.press("\r").sees("Download and run").text();
    let has_size = |line: &str| line.contains("download  ") && (line.contains(" MB") || line.contains(" GB"));
    assert!(text.lines().any(has_size), "{text}");
    screen.click("Cancel").loses("Download and run").sees("Press enter to run.");
    assert_eq!(screen.press("q").exit_status(), 0);
    assert_eq!(home.store().query_row("SELECT count(*) FROM trials", [], |row| row.get(0)), Ok(0));
    assert!(!home.path("hub").exists());
}
