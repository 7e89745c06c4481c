//! Change one thing, run what depends on it, see the difference.

use crate::explorer::on_box;
use crate::home::Home;
use crate::model::{Model, stage, until, usual};
use crate::pty::{CTRL_S, DEFAULT_VARIANT, SHIFT_TAB, Terminal};

/// Wrong when told to be terse, or once the coin is gone.
fn suggestible() -> Model {
    Model::saying(|request| match stage(request) {
        "solve" if request.prompt().contains("terse") || !request.prompt().contains("coin") => {
            "Three ninths have passed.\n\nAnswer: D".into()
        }
        _ => usual(request),
    })
}

#[test]
fn an_edit_is_run_compared_and_undone() {
    let (home, model) = (Home::with_quiz(1), suggestible());
    let screen = on_box(&home, &model);
    screen.press("\r").sees("analogy 1");
    screen.press("\te {{ narative }}").sees("unknown placeholder");
    screen.press(CTRL_S).sees("Not saved: line 13");
    screen.press("\x12 Be terse.").press(CTRL_S).sees("✗ D, right: C").sees("solve~");
    screen.sees("Before the change").press("c").looks_like("compare");
    assert_ne!(screen.cell("terse").bgcolor(), screen.cell("After: ").bgcolor());
    assert!(home.read("prompts/solve.md").ends_with("Be terse.\n"));
    screen.escape("Changed:").press("e\t\t").sees("built-in").sees(" ago");
    screen.click("(this is it)").press("\r").click("Name it").press("short\r").sees("● short");
    screen.click("built-in").press("\r").click("Use it").sees(DEFAULT_VARIANT).sees("✓ C");
    assert_eq!(model.stages(), ["clarify", "narrate", "solve", "judge", "solve"]);
}

#[test]
fn a_prompt_saved_by_another_editor_makes_panes_stale() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("analogy 1");
    home.write("prompts/narrate.md", "Tell {{ question }} from {{ clarification }} with {{ techniques }}");
    screen.sees("Stale: narrate prompt changed").sees("like a coin");
    assert_eq!((screen.text().matches("Stale:").count(), model.calls().len()), (2, 4));
}

#[test]
fn unsaved_text_survives_a_kill() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("e").paste(" Unsaved-words.");
    let store = rusqlite::Connection::open(home.path("results.db")).unwrap();
    assert!(until(|| store
        .query_row("SELECT 1 FROM state WHERE value LIKE '%Unsaved-words%'", [], |_| Ok(()))
        .is_ok()));
    drop(screen);
    Terminal::on_quiz(&home, &model).press("e").sees("Unsaved-words.").sees("your unsaved edit");
}

#[test]
fn an_outside_editor_gets_every_key() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write("editor.sh", "echo ready-for-keys; read -r line; echo \"$line\" >> \"$1\"");
    let screen = Terminal::start(
        &home,
        &format!("quiz.jsonl --model {}", model.spec()),
        &[("VISUAL", "sh editor.sh")],
    );
    screen.press("e\x0f").sees("ready-for-keys");
    screen.press("typed quite outside\r").sees("Preview").sees("typed quite outside");
}

#[test]
fn experiments_are_listed_under_their_trial_and_counted_nowhere() {
    let (home, model) = (Home::with_quiz(1), suggestible());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("analogy 1");
    screen
        .press("wj\r")
        .click("Cut it")
        .sees("Experiment: sentence 2 of the story cut")
        .sees("✗ D")
        .loses("coin")
        .loses("esc cancel");
    screen
        .escape("Experiment:")
        .escape("Why q1")
        .press("\t s")
        .sees("solve sampled again (1)")
        .sees("✓ C")
        .loses("esc cancel");
    screen
        .escape("Experiment:")
        .press(SHIFT_TAB)
        .press(SHIFT_TAB)
        .press(" er Halved.")
        .press(CTRL_S)
        .sees("clarification edited")
        .sees("analogy 1")
        .loses("esc cancel");
    screen
        .press(" el")
        .sees("└ sentence 2 of the story cut")
        .sees("└ solve sampled again")
        .sees("└ clarification edited");
    assert_eq!(model.stages()[4..], ["solve", "judge", "solve", "narrate", "solve", "judge"]);
    assert!(home.ok("results").contains("story-of-thought/m  1       3"));
    assert!(home.ok("report accuracy").contains("100.0%"));
}

#[test]
fn an_ablation_cell_opens_in_the_four_panes() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press(" a1").agree().sees("differences may be noise");
    screen.press("jj\r").sees("story-of-thought no-BR").sees("like a coin");
    screen.escape("back to results").sees("q1: without each technique").loses("story-of-thought no-BR");
    assert_eq!(model.stages().iter().filter(|&&stage| stage == "clarify").count(), 1);
}

#[test]
fn an_edited_narrative_outlives_a_cancelled_solve() {
    let home = Home::with_quiz(1);
    let model = Model::scripted(|request, out| match request.prompt().contains("My-own-words") {
        true => out.wait_for_close(),
        false => out.say(&usual(request)),
    });
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\r").sees("analogy 1").loses("esc cancel");
    screen.press(" er My-own-words").press(CTRL_S).sees("Experiment:").sees("esc cancel");
    screen.escape("esc cancel").press("j").sees("Experiment:");
    screen.escape("Experiment:").press(" er").sees("your unsaved edit").sees("My-own-words");
}

#[test]
fn a_change_made_while_visiting_a_variant_leaves_the_prompt_files_alone() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    on_box(&home, &model).press("\r").sees("analogy 1");
    let files =
        [("prompts/system.md", "Be kind.\n"), ("prompts/clarify.md", "List the ideas in {{ question }}\n")];
    files.iter().for_each(|(name, text)| home.write(name, text));
    let screen = on_box(&home, &model);
    screen.sees("clarify~").results_page("Grid").sees("1 of 2").press("\r\r").sees("back to results");
    screen.press("m").click("follow-up").sees("prompts are in use, not your files").loses("clarify~");
    screen.click("back to your files").sees("clarify~");
    screen.press("q");
    assert_eq!(screen.exit_status(), 0);
    files.iter().for_each(|(name, text)| assert_eq!(home.read(name), *text));
}

#[test]
fn typing_ahead_loses_no_draft_and_saving_does_not_overwrite_another_editor_unasked() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("e Precious").sees("Precious").escape("placeholders").press("ez").sees("Preciousz");
    let theirs = "Tell {{ question }} from {{ clarification }} with {{ techniques }}";
    home.write("prompts/narrate.md", theirs);
    screen.sees("has changed").press(CTRL_S).sees("another program has changed");
    assert_eq!(home.read("prompts/narrate.md"), theirs);
    screen.press(CTRL_S).sees("✓ C");
    assert!(until(|| home.read("prompts/narrate.md").contains("Preciousz")));
}
