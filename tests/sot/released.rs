//! What the first release stored and printed, in `fixtures/released`. Those files never change.

use serde_json::Value;

use crate::home::{Home, json_lines, text};
use crate::model::Model;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/released/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A home as the first release left it.
fn home(model: &Model) -> Home {
    let home = Home::with_quiz(0);
    for name in ["quiz.jsonl", "settings.toml", "system/system.md", "plain/narrate.md"] {
        home.write(name, &fixture(name).replace("URL", &model.url()));
    }
    let store = fixture("store.sql").replace("/study/", &home.path("").display().to_string());
    home.store().execute_batch(&store).unwrap();
    home
}

/// The one correction: the first release recorded techniques for a prompt that asks for none.
fn corrected(mut record: Value, name: &str, none: Value) -> Value {
    if record[name] == "story-of-thought/m/narrate~8b4061" {
        record["techniques"] = none;
    }
    record
}

/// Later releases may add fields and notes, and nothing else.
#[track_caller]
pub fn assert_extends(new: &Value, old: &Value, at: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (key, old) in old {
                let check = if key == "notes" { assert_notes_extend } else { assert_extends };
                check(new.get(key).expect(key), old, &format!("{at}/{key}"));
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            for (index, (new, old)) in new.iter().zip(old).enumerate() {
                assert_extends(new, old, &format!("{at}/{index}"));
            }
        }
        _ => assert_eq!(new, old, "{at}"),
    }
}

/// New notes may follow the old ones. The first release also made its remarks on GPQA of other sets, like this one.
fn assert_notes_extend(new: &Value, old: &Value, at: &str) {
    let on_gpqa = ["The paper's GPQA results", "On the paper's 198 questions"];
    let mut old = old.as_array().unwrap().clone();
    old.retain(|note| !on_gpqa.iter().any(|start| note.as_str().unwrap().starts_with(start)));
    assert!(new.as_array().unwrap().starts_with(&old), "{at}: {new}");
}

#[track_caller]
fn assert_same_reports(home: &Home) {
    assert_eq!(home.ok("results"), fixture("results.txt"));
    let [new, old] = [home.ok("report --all-pairs --format json"), fixture("report.json")];
    let [new, old]: [Value; 2] = [new, old].map(|text| serde_json::from_str(&text).unwrap());
    assert_extends(&new["tables"], &old["tables"], "tables");
    let variants =
        old["variants"].as_array().unwrap().iter().map(|old| corrected(old.clone(), "name", Value::Null));
    assert_extends(&new["variants"], &variants.collect(), "variants");
}

/// `fixtures/bundle-1.sot` is the released store, exported in bundle format 1. It never changes either.
#[test]
fn its_bundle_gives_the_same_trials_and_reports_in_every_bundle_format() {
    let home = home(&Model::usual());
    home.ok("export today.sot");
    let first = format!("{}/tests/fixtures/bundle-1.sot", env!("CARGO_MANIFEST_DIR"));
    for bundle in [home.path("today.sot").display().to_string(), first] {
        let other = Home::empty();
        assert!(other.command("import").arg(&bundle).output().unwrap().status.success());
        assert_same_reports(&other);
        assert_eq!(other.ok("trials"), home.ok("trials"));
    }
}

#[test]
fn the_released_store_gives_the_same_reports_and_its_commands_make_no_call() {
    let model = Model::usual();
    let home = home(&model);
    assert_same_reports(&home);
    let run = |command: &str| json_lines(&home.command(&format!("{command} --jsonl")).output().unwrap());
    let new: Vec<Value> = fixture("commands.txt").lines().flat_map(run).collect();
    let old: Vec<Value> = fixture("trials.jsonl")
        .lines()
        .map(|line| corrected(serde_json::from_str(line).unwrap(), "variant", Value::Array(Vec::new())))
        .collect();
    assert_extends(&new.into(), &old.into(), "trials");
    assert_eq!(model.calls().len(), 0);
    assert_same_reports(&home);
}

#[test]
fn the_upgrade_keeps_a_copy_of_the_old_file_and_happens_once() {
    let home = home(&Model::usual());
    let count = |store: &rusqlite::Connection, sql: &str| {
        store.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap()
    };
    let sizes = |store: &rusqlite::Connection| {
        // The upgrade adds the list of named models.
        ["calls", "trials", "variants", "judgements", "notes", "state WHERE key != 'named-models'"]
            .map(|table| count(store, &format!("SELECT count(*) FROM {table}")))
    };
    let before = sizes(&home.store());
    let said = |_| text(&home.command("results").output().unwrap().stderr).contains("results.format-1.db");
    let mut told =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(|| said(()))).map(|one| one.join().unwrap()));
    told.sort_unstable();
    assert_eq!(told, [false, false, true]);
    let copy = rusqlite::Connection::open(home.path("results.format-1.db")).unwrap();
    assert_eq!(
        (count(&copy, "PRAGMA user_version"), sizes(&copy), sizes(&home.store())),
        (1, before, before)
    );
}

#[test]
fn a_body_is_found_though_the_settings_no_longer_have_it() {
    let model = Model::usual();
    let home = home(&model);
    let settings = home.read("settings.toml");
    home.write("settings.toml", "");
    assert_same_reports(&home);
    home.write("settings.toml", &settings);
    home.ok("run quiz.jsonl --model tuned:t --method zero-shot --limit 2");
    assert_same_reports(&home);
    assert_eq!(model.calls().len(), 0);
}

#[test]
fn a_damaged_row_does_not_stop_the_upgrade() {
    let home = home(&Model::usual());
    home.store().execute("UPDATE trials SET stages = '{' WHERE rowid = 2", []).unwrap();
    let output = home.command("report accuracy").output().unwrap();
    assert!(output.status.success() && text(&output.stderr).contains("no report will show: 1"));
}

#[cfg(unix)]
#[test]
fn the_explorer_finds_its_place_interventions_notes_and_drafts() {
    let model = Model::usual();
    let home = home(&model);
    let screen = crate::pty::Terminal::start(&home, "", &[]);
    screen.sees("no-AN").toggle_technique(3).sees("B, right: C (corrected)");
    screen
        .sees("4 experiments")
        .sees("★ · #odd · misread")
        .press(" er")
        .sees("your unsaved edit")
        .sees("Unsaved.");
    screen
        .escape("Preview")
        .press(" el4")
        .sees("Experiment: one analogy cut, narrate rolled again (2)")
        .sees("✓ C");
    assert_eq!(model.calls().len(), 0);
}
