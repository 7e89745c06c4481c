//! Reading trials, in a real terminal.

use serde_json::json;
use vt100::Color;

use crate::home::Home;
use crate::model::{Latch, Model, stage, until, usual};
use crate::pty::{CTRL_S, DOWN, Terminal};
use crate::server::Server;

/// A named server keeps its port out of the calls' keys, so the replies are the same in every run.
pub fn on_box(home: &Home, model: &Model) -> Terminal {
    home.write(
        "settings.toml",
        &format!(
            "model = 'box:m'\n[servers.box]\nurl = '{}'\nprice = {{ input = 0, output = 0 }}",
            model.url()
        ),
    );
    Terminal::start(home, "quiz.jsonl", &[])
}

/// Stops the first question's narrative half-way.
fn halting() -> (Model, Latch) {
    let latch = Latch::default();
    let held = latch.clone();
    let model = Model::scripted(move |request, out| {
        if stage(request) != "narrate"
            || !request.prompt().contains("Sample 1")
            || !request.prompt().contains("metaphor")
        {
            return out.say(&usual(request));
        }
        out.start_stream();
        out.token("Once upon a time, ");
        held.wait();
        out.token("the late words came.");
        out.finish("stop");
    });
    (model, latch)
}

fn with_the_papers_judge() -> Server {
    Server::start(|request, out| match request.method.as_str() {
        "POST" => out.say(&usual(request)),
        _ => out.json(200, &json!({"data": [{"id": "small"}, {"id": "Meta-Llama-3-70B-Instruct"}]})),
    })
}

#[test]
fn the_main_states_look_right() {
    let (home, model) = (Home::with_quiz(3), Model::usual());
    let screen = on_box(&home, &model);
    screen.looks_like("empty");
    screen.press("\r").looks_like("judged");
    assert_ne!(screen.cell("count the tosses").bgcolor(), screen.cell("You could").bgcolor());
    screen.press("l").looks_like("highlight");
    screen.press(" hj").looks_like("judgement");
    screen.press("w").looks_like("why");
    screen.escape("Why q1").escape("It reads as").press("\t\t").looks_like("sidebar");
    screen.press("\r ").looks_like("menu");
    screen.press("a2").agree().looks_like("ablation");
    screen.click("Grid").looks_like("grid");
    screen.escape("Grid").press("t3").looks_like("setup");
    screen.escape("Set-up").looks_like("stale");
    screen.press("e").looks_like("editor");
    screen.escape("Preview").press("m").click("Method").click("tree-of-thoughts").close("Set-up");
    screen.press("\r").looks_like("tree");
}

#[test]
fn text_shows_before_its_stage_ends_and_survives_a_resize() {
    let (home, (model, latch)) = (Home::with_quiz(1), halting());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("Once upon a time,").sees("streaming").sees("Exponential decay");
    screen.resize(10, 4);
    screen.sees("sot: too");
    screen.resize(140, 40);
    latch.open();
    screen.sees("Once upon a time, the late words came.").sees("✓ C");
}

#[test]
fn a_late_token_lands_in_no_other_question_or_variant() {
    let (home, (model, latch)) = (Home::with_quiz(2), halting());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("Once upon a time,");
    screen.toggle_technique(5).press("\r").sees("like a coin").loses("Once upon");
    screen.press("n").sees("Sample 2").loses("like a coin");
    latch.open();
    assert!(until(|| model.stages().iter().filter(|&&stage| stage == "judge").count() == 2));
    assert!(!screen.press("p").sees("like a coin").raw().contains("words"));
    screen.toggle_technique(5).sees("the late words came.");
}

#[test]
fn cancelling_closes_the_connection_and_keeps_finished_stages() {
    let (home, closed) = (Home::with_quiz(1), Latch::default());
    let told = closed.clone();
    let model = Model::scripted(move |request, out| {
        if stage(request) == "clarify" {
            return out.say(&usual(request));
        }
        out.start_stream();
        out.token("Once upon");
        out.wait_for_close();
        told.open();
    });
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("Once upon");
    screen.escape("streaming").sees("cancelled");
    closed.wait();
    screen.press("\r").sees("reused").sees("streaming");
    assert_eq!(model.stages(), ["clarify", "narrate", "narrate"]);
}

#[test]
fn it_reopens_with_the_values_that_were_chosen_and_follows_the_settings_in_the_rest() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let flags = format!("quiz.jsonl --model {} --top-p 0.5 --method tree-of-thoughts", model.spec());
    let screen = Terminal::start(&home, &flags, &[]);
    screen.sees("top-p=0.5").press("m").click("tree votes").press("2\r").sees("widths=5x2").close("Set-up");
    assert_eq!(screen.press("q").exit_status(), 0);
    home.write("settings.toml", "widths = { tree-candidates = 3 }");
    Terminal::start(&home, "", &[]).sees("top-p=0.5").sees("widths=3x2");
}

#[test]
fn it_reopens_with_the_techniques_that_are_still_known() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write(
        "prompts/techniques.toml",
        "[[technique]]\nname = 'dialogue'\ntag = 'DI'\ndefinition = 'two voices'",
    );
    let flags = format!("quiz.jsonl --model {} --techniques AN,ME,DI", model.spec());
    assert_eq!(Terminal::start(&home, &flags, &[]).sees("AN+ME+DI").press("q").exit_status(), 0);
    std::fs::remove_file(home.path("prompts/techniques.toml")).unwrap();
    Terminal::start(&home, "", &[]).sees("the last techniques cannot be used").sees("AN+ME");
}

#[test]
fn a_further_sample_is_not_called_stale() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.run(&model, "");
    home.run(&model, "--control literal");
    let screen = Terminal::on_quiz(&home, &model);
    screen.sees("like a coin").press(" gn").sees("to run.");
    // The comparison needs the look-up that would have made the panes stale.
    screen.press("c").sees("Changed: control literal → none").escape("Changed:").sees("to run.");
    assert!(!screen.text().contains("Stale"));
}

#[test]
fn it_reopens_where_it_was_left_and_browsing_costs_nothing() {
    let (home, model) = (Home::with_quiz(3), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("n").toggle_technique(1).press("\r").sees("analogy 1");
    assert_eq!(screen.press("q").exit_status(), 0);
    let screen = Terminal::start(&home, "", &[]);
    screen.sees("quiz 2/3").sees("no-PD").sees("like a coin").sees("reused").sees("analogy 1");
    screen.press("npp dpw").sees("Why q1").press("rjjjjjj").sees("quiz 1/3").sees("space x export");
    assert_eq!(model.calls().len(), 4);
}

#[test]
fn an_error_stands_in_its_pane_and_the_program_goes_on() {
    let (home, model) = (
        Home::with_quiz(2),
        Model::scripted(|_, out| out.json(400, &json!({"error": {"message": "no-thanks"}}))),
    );
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("no-thanks").sees("failed");
    screen.press(" onowhere.csv\r").sees("! ").sees("nowhere.csv");
    screen.press(" osamples\r").sees("samples 1/");
}

#[test]
fn an_unreadable_judgement_is_not_zero_uses_and_retry_passes_over_it() {
    let (home, first) = (Home::with_quiz(1), std::sync::atomic::AtomicBool::new(true));
    let model = Model::saying(move |request| match stage(request) {
        "judge" if first.swap(false, std::sync::atomic::Ordering::SeqCst) => "A fine story.".into(),
        _ => usual(request),
    });
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("not judged (space h j says why)").sees("✓ C");
    screen.press(" hj").sees("no list of uses");
    screen.press(" s").sees("3 highlights found");
}

#[test]
fn a_paste_is_text_and_an_own_question_is_kept() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.paste("nq\r").sees("Nothing here takes text").sees("quiz 1/2");
    screen
        .press(" w")
        .paste("Which gas is noble?\r\nA) nitrogen\r\nB) oxygen\r\nC) argon")
        .sees("No right answer");
    screen.press(CTRL_S).sees("own 1/1");
    screen.press("\r").sees("C, unscored");
    assert!(home.ok("questions own").contains("Which gas is noble?"));
}

#[test]
fn the_mouse_search_the_palette_and_copying_work() {
    let (home, model) = (Home::with_quiz(12), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("analogy 1");
    screen.click("count the tosses").sees("It reads as branching.");
    screen.press("/toss\r").sees("match 1 of 2");
    screen.press(" yt").sees("clipboard");
    assert!(screen.raw().contains("\x1b]52;c;IyBxMSDC"));
    screen.press(":raw text\r").sees("**like a coin**");
    screen.click("q7").sees("quiz 7/12").sees("Sample 7 has");
    screen.press("/q11\r\r").sees("quiz 11/12").sees("Sample 11 has").sees("┏ Narrative");
}

#[test]
fn the_theme_follows_the_background_and_no_color_has_none() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\x1b]11;rgb:ffff/ffff/eeee\x1b\\");
    assert!(until(|| screen.cell("Sample").bgcolor() == Color::Rgb(252, 252, 250)));
    screen.press(" dc4");
    assert!(until(
        || screen.cell("Sample").bgcolor() == Color::Rgb(0, 0, 0) && home.path("settings.toml").exists()
    ));
    assert!(home.read("settings.toml").contains("high-contrast") && model.calls().is_empty());

    let plain = Terminal::start(&home, &format!("quiz.jsonl --model {}", model.spec()), &[("NO_COLOR", "1")]);
    plain.press("\r").sees("BR▐");
    assert!(
        plain.cell("count the tosses").underline()
            && !plain.raw().contains("[38;")
            && !plain.raw().contains("[48;")
    );
}

#[test]
fn a_first_run_asks_for_a_model_on_enter_and_then_offers_its_judge_once() {
    let home = Home::with_quiz(1);
    let server = with_the_papers_judge();
    home.write("settings.toml", &format!("# mine\n[servers.box]\nurl = '{}/v1'", server.origin()));
    let screen = Terminal::start(&home, "quiz.jsonl", &[]);
    screen.press("\r").sees("Choose a live model").sees("★ paper");
    screen.press("box:small\r").sees("A better judge");
    screen.press(DOWN).press("\r").sees("judge meta-llama");
    screen.press("q").exit_status();
    let settings = home.read("settings.toml");
    assert!(
        ["# mine", "model = \"box:small\"", "judge = \"box:Meta"].iter().all(|line| settings.contains(line)),
        "{settings}"
    );
}

#[test]
fn code_gets_its_colours_without_a_key_being_pressed() {
    let model = Model::saying(|request| match stage(request) {
        "narrate" => "```python\nwhile undecayed:\n    pass\n```".into(),
        _ => usual(request),
    });
    let home = Home::with_quiz(1);
    home.run(&model, "--judge none");
    let screen = Terminal::start(&home, &format!("quiz.jsonl --model {} --judge none", model.spec()), &[]);
    screen.sees("while undecayed");
    assert!(until(|| screen.cell("while").fgcolor() != screen.cell("undecayed").fgcolor()));
}

#[test]
fn an_offer_does_not_take_an_enter_that_was_meant_for_the_trial() {
    let home = Home::with_quiz(1);
    let server = with_the_papers_judge();
    let settings = format!("model = 'box:small'\n[servers.box]\nurl = '{}/v1'", server.origin());
    home.write("settings.toml", &settings);
    let screen = Terminal::start(&home, "quiz.jsonl", &[]);
    screen.sees("A better judge").press("1j\r").sees("✓ C").sees("self-judged").press("q").exit_status();
    assert_eq!(home.read("settings.toml"), settings);
}
