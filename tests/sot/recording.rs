//! The real trials that a first run shows.

use crate::home::Home;
use crate::model::Model;
use crate::pty::Terminal;

const RECORDED: &str = "Recorded from smollm3";
const TURN: &str = "took over at sentence 12 of the story";

#[test]
fn the_bundle_has_judged_stories_with_a_baseline_traces_and_an_ablation() {
    let home = Home::empty();
    let bundle = concat!(env!("CARGO_MANIFEST_DIR"), "/sample_data/recording.sot");
    assert!(home.command("import").arg(bundle).status().unwrap().success());
    let trials = home.lines("trials");
    let of = |variant: &str| Vec::from_iter(trials.iter().filter(|trial| trial["variant"] == variant));
    let stories = of("story-of-thought/smollm3");
    assert!(stories.len() >= 6 && stories.len() == of("zero-shot/smollm3").len());
    assert!(stories.iter().all(|trial| trial["spans"].is_array()));
    assert!(trials.iter().any(|trial| trial["techniques"].as_array().is_some_and(|set| set.len() == 1)));
    assert!(home.ok("report turns").contains("story-of-thought/smollm3"));
}

#[test]
fn a_first_run_shows_it_with_no_model_and_it_counts_in_no_report() {
    let home = Home::empty();
    let screen = Terminal::start(&home, "", &[]);
    screen.sees(RECORDED).sees("recorded ·").sees("✗ ").sees("ME");
    screen.press("O").sees(TURN).sees("permease is uninducible").sees("permease is inducible").escape(TURN);
    screen.press("c").sees("zero-shot").sees("Answer").escape("zero-shot");
    screen
        .press("n")
        .sees("boson-flight")
        .press("a")
        .sees("asked for")
        .sees("this is lac-diploid")
        .press("q");
    assert_eq!(screen.exit_status(), 0);

    assert!(!home.ok("results").contains("smollm3"));
    for command in ["report", "trials", "export mine.sot"] {
        let output = home.command(command).output().unwrap();
        assert!(!String::from_utf8_lossy(&output.stdout).contains("smollm3"), "{command}");
    }
    assert!(!home.path("mine.sot").exists());
    Terminal::start(&home, "", &[]).sees("samples/recorded");
}

#[test]
fn a_store_with_part_of_the_recording_gets_the_rest() {
    let home = Home::empty();
    let count = || home.store().query_row("SELECT count(*) FROM trials", [], |row| row.get::<_, u32>(0));
    Terminal::start(&home, "", &[]).sees(RECORDED);
    let whole = count().unwrap();
    let shrink = "DELETE FROM traces; DELETE FROM trials WHERE rowid > 3;
                  UPDATE state SET value = '1' WHERE key = 'recording-size'";
    home.store().execute_batch(shrink).unwrap();
    Terminal::start(&home, "", &[]).sees(RECORDED).press("O").sees(TURN);
    assert_eq!(count().unwrap(), whole);
}

#[test]
fn only_enter_calls_a_model_and_then_the_samples_are_the_users_own() {
    let (home, model) = (Home::empty(), Model::usual());
    let screen = Terminal::start(&home, &format!("recorded --model {}", model.spec()), &[]);
    for key in ["r", "0", "R", "!", "E", "X", "Z", "b", "B"] {
        screen.press(key).sees("That takes a live model").escape("That takes a live model");
    }
    assert!(model.calls().is_empty());

    screen.press("\r").loses(RECORDED).sees("like a coin").sees("AN 1").press("q");
    assert_eq!((screen.exit_status(), model.calls().len()), (0, 4));
    let variants = Vec::from_iter(home.lines("trials").into_iter().map(|trial| trial["variant"].clone()));
    assert_eq!(variants, ["story-of-thought/m"]);
    let again = Terminal::start(&home, "", &[]);
    assert!(!again.sees("like a coin").text().contains(RECORDED));
}

#[test]
fn a_server_is_offered_before_the_first_live_call_and_a_run_of_the_same_model_takes_no_recorded_call() {
    let (home, model) = (Home::empty(), Model::usual());
    home.write("settings.toml", &format!("[servers.ollama]\napi = 'openai'\nurl = '{}'", model.url()));
    let screen = Terminal::start(&home, "", &[]);
    screen.press("O").sees(TURN).escape(TURN).sees(RECORDED);
    screen.press("\r").sees("A server on this machine answers");
    drop(screen);
    let screen = Terminal::start(&home, "recorded", &[]);
    screen.sees(RECORDED).press("4e").sees("Preview").press("Be brief. \x13");
    screen.sees("A server on this machine answers");
    drop(screen);
    home.ok("run samples --limit 1 --model ollama:smollm3");
    assert_eq!(model.calls().len(), 4);
    home.ok("trace samples --limit 1 --model ollama:smollm3");
    assert!(model.calls()[4].prompt().contains("Narrative:\n\n\n"), "the point before any story");
    assert_eq!(model.calls()[4].body["max_tokens"], 1);
}
