//! The real trials that a first run shows.

use crate::bundle_contents::entries;
use crate::home::Home;
use crate::model::Model;
use crate::pty::Terminal;

const BUNDLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample_data/recording.sot");
/// The recording that the release of store format 2 copied into its users' stores.
const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/recording-format-2.sot");
const RECORDED: &str = "Recorded from smollm3-3b";
const TURN: &str = "C took over at sentence 1 of the reasoning";
const CHOOSE: &str = "Choose a live model";
/// Three stages, a narrow question that the scripted judge does not answer, and so its one call.
const CALLS_TO_OLLAMA: usize = 5;

/// Shows a question's story, wherever the recording has opened.
pub fn open_question<'a>(screen: &'a Terminal, id: &str) -> &'a Terminal {
    screen.click(id).sees("┏ Questions").press("\r").loses("┏ Questions")
}

/// Goes to the recording's trace that [`TURN`] is about, wherever the recording has opened.
fn open_trace(screen: &Terminal) -> &Terminal {
    open_question(screen, "lac-diploid").press("w").sees(TURN)
}

fn count(home: &Home, table: &str) -> u32 {
    home.store().query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}

#[test]
fn the_bundle_has_wholly_judged_stories_diagnoses_a_baseline_traces_and_an_ablation() {
    let home = Home::empty();
    assert!(home.command("import").arg(BUNDLE).status().unwrap().success());
    let trials = home.lines("trials");
    let of = |variant: &str| Vec::from_iter(trials.iter().filter(|trial| trial["variant"] == variant));
    let stories = of("story-of-thought/smollm3-3b");
    assert!(stories.len() >= 6 && stories.len() == of("zero-shot/smollm3-3b").len());
    let no_gaps = serde_json::json!({"unreadable": 0, "unknown": 0, "skipped": 0, "partial": false});
    for trial in &trials {
        assert!(trial["method"] == "zero-shot" || trial["gaps"] == no_gaps, "{}", trial["id"]);
        assert_eq!(trial["why"].is_string(), trial["outcome"] != "correct", "{}", trial["id"]);
    }
    assert!(trials.iter().any(|trial| trial["techniques"].as_array().is_some_and(|set| set.len() == 1)));
    assert!(home.ok("report turns").contains("story-of-thought/smollm3-3b"));
}

#[test]
fn a_first_run_shows_it_with_no_model_and_it_counts_in_no_report() {
    let home = Home::empty();
    let screen = Terminal::start(&home, "", &[]);
    screen
        .sees(RECORDED)
        .press("w")
        .sees("The model is usually wrong")
        .sees("other stories")
        .escape("other stories");
    open_question(&screen, "boson-flight").sees("recorded ·").sees("✗ ").sees("metaphor 32");
    screen.press("c").sees("zero-shot").press("G").sees("Answer").escape("zero-shot");
    open_trace(&screen)
        .press("\t")
        .sees("permease is uninducible")
        .sees("permease is constitutive")
        .escape("permease is uninducible");
    open_question(&screen, "boson-flight")
        .press(" a")
        .sees("each technique alone")
        .sees("No ablation of boson-flight is recorded")
        .press("q");
    assert_eq!(screen.exit_status(), 0);

    assert_eq!(["variants", "trials", "calls"].map(|table| count(&home, table)), [0; 3]);
    assert!(!home.ok("results").contains("smollm3"));
    for command in ["report", "trials", "export mine.sot"] {
        let output = home.command(command).output().unwrap();
        assert!(!String::from_utf8_lossy(&output.stdout).contains("smollm3"), "{command}");
    }
    assert!(!home.path("mine.sot").exists());
    Terminal::start(&home, "", &[]).sees(RECORDED);
}

/// A home whose store is of format 2, and holds the recorded trials under the origin that the release gave them.
fn home_of_the_release() -> Home {
    let home = Home::empty();
    let entries = entries(&std::fs::read(RELEASED).unwrap());
    let (_, store) = entries.iter().find(|(name, _)| name == "results.db").unwrap();
    std::fs::write(home.path("results.db"), store).unwrap();
    let set_apart = "UPDATE variants SET name = name || '/recorded',
                         variant = json_set(variant, '$.origin', '7265636f726465642030303030303031')";
    home.store().execute_batch(set_apart).unwrap();
    home
}

#[test]
fn an_upgrade_takes_the_recorded_trials_out_of_the_store() {
    let home = home_of_the_release();
    open_trace(Terminal::start(&home, "recorded", &[]).sees(RECORDED));
    for table in ["variants", "trials", "calls", "call_uses", "judgements", "traces"] {
        assert_eq!(count(&home, table), 0, "{table}");
    }
}

#[test]
fn an_upgrade_keeps_a_recorded_trial_with_a_note_and_hides_its_variant() {
    let home = home_of_the_release();
    let star = r#"INSERT INTO notes (trial, note)
                  SELECT id, '{"starred": true}' FROM trials WHERE narrative IS NOT NULL LIMIT 1"#;
    home.store().execute_batch(star).unwrap();
    // The ids that the origin gave this trial and its variant.
    let renumber = "PRAGMA foreign_keys = OFF;
        UPDATE variants SET id = x'595a9cee1bf6cb1907d8aef79fdc3e05'
            WHERE id = (SELECT variant FROM trials JOIN notes ON trial = id);
        UPDATE trials SET variant = x'595a9cee1bf6cb1907d8aef79fdc3e05' WHERE variant NOT IN (SELECT id FROM variants);
        UPDATE trials SET id = x'9c49f3791e5f40b3e4c1cc352bed539c' WHERE id IN (SELECT trial FROM notes);
        UPDATE notes SET trial = x'9c49f3791e5f40b3e4c1cc352bed539c';";
    home.store().execute_batch(renumber).unwrap();
    assert!(home.ok("results").contains("hidden"));
    for table in ["variants", "trials", "notes", "judgements"] {
        assert_eq!(count(&home, table), 1, "{table}");
    }
    assert_eq!(count(&home, "call_uses WHERE call NOT IN (SELECT key FROM calls)"), 0);
    assert!(count(&home, "call_uses WHERE kind = 'trial'") >= 3);

    // The hidden variant takes none of the trials of an import.
    let fresh = Home::empty();
    for receiver in [&home, &fresh] {
        assert!(receiver.command("import").arg(RELEASED).output().unwrap().status.success());
    }
    assert_eq!(home.lines("trials").len(), fresh.lines("trials").len());
}

#[test]
fn its_results_are_exported_as_a_page_and_as_a_bundle() {
    let home = Home::empty();
    let screen = Terminal::start(&home, "", &[]);
    screen.sees(RECORDED).press("r").sees("zero-shot");
    screen.press(" x").sees("writes a page").press("\r").sees("Wrote ");
    assert!(home.read("samples-recorded-results.html").contains("IPTG"));
    screen.press(" x").sees("writes a page").press("\x15copy.sot\r").sees("Wrote ");
    assert_eq!(count(&home, "trials"), 0);

    let [of_copy, of_original] = [home.path("copy.sot"), BUNDLE.into()].map(|bundle| {
        let receiver = Home::empty();
        assert!(receiver.command("import").arg(bundle).output().unwrap().status.success());
        let mut trials = receiver.lines("trials");
        // The copy's set is named after the recording.
        trials.iter_mut().for_each(|trial| trial["set"] = trial["set"].as_str().unwrap()[..7].into());
        trials
    });
    assert!(!of_copy.is_empty() && of_copy == of_original);
}

#[test]
fn a_run_of_the_same_variant_and_the_recording_never_show_each_others_replies() {
    let (home, model) = (Home::empty(), Model::usual());
    let settings =
        format!("model = 'ollama:smollm3'\n[servers.ollama]\napi = 'openai'\nurl = '{}'", model.url());
    home.write("settings.toml", &settings);
    let screen = Terminal::start(&home, "recorded", &[]);
    open_question(screen.sees(RECORDED), "boson-flight").sees("A positron beam").sees("recorded ·");
    screen
        .press("\r")
        .sees(CHOOSE)
        .sees("● ollama:smollm3")
        .press("\r")
        .sees("like a coin")
        .sees("analogy 1")
        .loses("recorded ·");
    assert_eq!(model.calls().len(), CALLS_TO_OLLAMA);
    screen.press(" o").sees("real trials").press("recorded\r").sees(RECORDED);
    open_question(&screen, "boson-flight").sees("A positron beam").sees("recorded ·");
    assert!(!screen.text().contains("like a coin"));
}

#[test]
fn no_model_is_called_until_one_is_chosen_and_then_the_samples_are_the_users_own() {
    let (home, model) = (Home::empty(), Model::usual());
    let screen = Terminal::start(&home, &format!("recorded --model {}", model.spec()), &[]);
    for keys in ["\r", " s", " r", " er", " ns", " eb", " ec", " es", "\r", "e Now.\x14"] {
        screen.press(keys).close(CHOOSE);
    }
    screen.escape("Preview").escape("esc read").sees(RECORDED);
    assert!(model.calls().is_empty());

    screen
        .press("\r")
        .sees(CHOOSE)
        .press("\r")
        .loses(RECORDED)
        .sees("like a coin")
        .sees("analogy 1")
        .press("q");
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
    open_trace(&screen).escape(TURN).sees(RECORDED);
    screen.press("\r").sees(CHOOSE).sees("ollama:other");
    drop(screen);
    let screen = Terminal::start(&home, "recorded", &[]);
    screen.sees(RECORDED).press("\te").sees("Preview").press("Be brief. \x13");
    screen.sees(CHOOSE).sees("ollama:other");
    drop(screen);
    home.ok("run samples --limit 1 --model ollama:smollm3");
    assert_eq!(model.calls().len(), CALLS_TO_OLLAMA);
    home.ok("trace samples --limit 1 --model ollama:smollm3");
    assert!(
        model.calls()[CALLS_TO_OLLAMA].prompt().contains("Narrative:\n\n\n"),
        "the point before any story"
    );
    assert_eq!(model.calls()[CALLS_TO_OLLAMA].body["max_tokens"], 1);
}
