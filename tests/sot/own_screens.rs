//! A user's own methods and techniques in the explorer.

use crate::explorer::on_box;
use crate::home::Home;
use crate::model::{Model, until};
use crate::own_methods::{METHOD, TECHNIQUE, doubter};
use crate::pty::{CTRL_S, SHIFT_TAB, Terminal};

fn on_method(home: &Home, model: &Model) -> Terminal {
    home.write("prompts/methods/doubted.toml", METHOD);
    Terminal::start(home, &format!("quiz.jsonl --model {} --method doubted", model.spec()), &[])
}

#[test]
fn a_further_stage_is_read_edited_compared_and_restored() {
    let (home, model) = (Home::with_quiz(1), doubter());
    let screen = on_method(&home, &model);
    screen.press("\r").sees("analogy 1").sees("╭ Doubt 1").sees("Coins have no memory");
    screen.press(SHIFT_TAB).press("l").sees("┏ Doubt 2");
    screen.click("Clarification").sees("Exponential decay");
    screen.press("le").sees("Prompt: doubted/doubt").sees("like a coin");
    screen.press(r" Mind \frac12.").press(CTRL_S).sees("doubt~").sees("✓ C").loses("esc cancel");
    assert!(until(|| home.read("prompts/methods/doubted.toml").contains("here? Mind \\frac12.\n'''")));
    assert!(home.read("prompts/methods/doubted.toml").contains("# my idea"));
    assert_eq!(model.calls().len(), 6 + 3);
    screen
        .press("c")
        .sees("Changed: doubt prompt changed")
        .sees("Narrative: the same")
        .sees("Doubt 1: its prompt differs");
    screen.escape("Changed:").press("e\t\t").sees("Versions of doubted/doubt").sees("(this is it)");
    screen.click("no clear difference").press("\r").click("Use it").sees("· doubted  ").sees("✓ C");
    screen
        .press(" er Mine.")
        .press(CTRL_S)
        .sees("Experiment: doubt 1 edited")
        .sees("✓ C")
        .loses("esc cancel");
    assert_eq!(model.calls().len(), 6 + 3 + 1);
}

#[test]
fn the_file_is_watched_and_a_mistake_in_it_stops_the_run() {
    let (home, model) = (Home::with_quiz(1), doubter());
    let screen = on_method(&home, &model);
    screen.press("\r").sees("analogy 1");
    home.write("prompts/methods/doubted.toml", &METHOD.replace("draws = 2", "draws = 3"));
    screen.sees("methods/doubted.toml has changed").sees("Stale: stages changed").sees("stages~");
    home.write("prompts/methods/doubted.toml", &METHOD.replace("draws", "drews"));
    screen.sees("drews").press("j").loses("drews");
    screen.press("\r").sees("drews");
    assert_eq!(model.calls().len(), 6);
}

#[test]
fn blame_solves_again_through_the_stages_after_the_story() {
    let (home, model) = (Home::with_quiz(1), doubter());
    let screen = on_method(&home, &model);
    screen.press("\r").sees("analogy 1");
    screen.press(" ec").click("each paragraph").agree().sees("No part's effect");
    let doubts = model.calls()[6..].iter().filter(|call| call.prompt().contains("doubtful here")).count();
    assert!(doubts > 0 && 3 * doubts == 2 * (model.calls().len() - 6));
}

#[test]
fn a_method_is_copied_from_the_menu_and_is_there_next_time() {
    let (home, model) = (Home::with_quiz(1), doubter());
    let screen = on_box(&home, &model);
    screen
        .press("m")
        .click("Method")
        .sees("Copy story-of-thought")
        .press("G\rmine\r")
        .sees("Calls in a trial: 3");
    screen
        .paste("\n[[stage]]\nname = 'again'\nprompt = '{{ question }} {{ options }}'")
        .sees("nothing reads the stage");
    screen.press(CTRL_S).sees("Not saved: line 12").press("\x7f{{ solve }}'").sees("Calls in a trial: 4");
    screen.press(CTRL_S).sees("m · mine").close("Set-up").press("\r").sees("analogy 1");
    screen.press("q").exit_status();
    assert!(home.read("prompts/methods/mine.toml").contains("{{ solve }}"));
    Terminal::start(&home, "", &[]).sees("m · mine").sees("✓ C");
    assert_eq!(model.calls().len(), 5);
}

#[test]
fn a_technique_is_added_from_the_menu_lit_ablated_and_filtered() {
    let (home, model) = (Home::with_quiz(2), doubter());
    let screen = on_box(&home, &model);
    screen.press("t").click("add your own").sees("To add one").paste(TECHNIQUE).sees("dialogue: people talk");
    screen.press(CTRL_S).sees("○ dialogue").press("6").sees("all+DI").escape("Set-up");
    screen.press("\r").sees("dialogue 1").sees("DI▐");
    assert_ne!(screen.cell("count the tosses").bgcolor(), screen.cell("Start with one").bgcolor());
    screen.press(" a2").agree().sees("differences may be noise").sees("dialogue alone");
    screen.press("/has:DI\r").sees("1/1 filtered");
}

#[test]
fn sampling_a_vote_again_shows_its_cost_and_samples_no_other() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::start(
        &home,
        &format!("quiz.jsonl --model {} --method tree-of-thoughts", model.spec()),
        &[],
    );
    screen.press("\r").sees("20 of 20 done").loses("esc cancel");
    screen.press(SHIFT_TAB).press("gjj").sees("╭ vote 1");
    screen.press(" s").sees("Sample vote 1 again").sees("11 calls to make");
    screen.agree().sees("Experiment: vote 1 sampled again").sees("20 of 20 done");
    assert_eq!(model.calls().len(), 21);
}

#[test]
fn thinking_is_chosen_with_the_variant_and_a_pane_says_if_it_was_ignored() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = on_box(&home, &model);
    screen.press("m").click("thinking").sees("think hard").press("6").sees("thinking=high").close("Set-up");
    screen
        .press("\r")
        .sees("analogy 1")
        .sees("request changed")
        .sees("thinking is high, but the reply shows");
    assert_eq!(model.calls()[0].body["reasoning_effort"], "high");
}

#[test]
fn a_shared_prompt_that_comes_to_read_an_own_stage_moves_into_the_methods_file() {
    let (home, model) = (Home::with_quiz(1), doubter());
    let method = "[[stage]]\nname = 'hint'\nprompt = 'Hint at {{ question }}'\n[[stage]]\nname = 'clarify'\n\
                  [[stage]]\nname = 'narrate'\n[[stage]]\nname = 'solve'\n\
                  prompt = '{{ question }} {{ options }} {{ narrative }} {{ hint }}'\n";
    home.write("prompts/methods/hinted.toml", method);
    let screen = Terminal::start(&home, &format!("quiz.jsonl --model {} --method hinted", model.spec()), &[]);
    screen.press("e").sees("Prompt: narrate").paste(" Use {{ hint }}.").press(CTRL_S).sees("✓ C");
    assert!(until(|| home.read("prompts/methods/hinted.toml").contains("Use {{ hint }}.")));
    assert!(!home.path("prompts/narrate.md").exists());
    assert_eq!(home.run(&model, "").0[0]["variant"], "story-of-thought/m");
}
