//! A store of format 2 with every kind of finding, and its bundle, as the release wrote them against a scripted
//! server. The files in `fixtures/format-2` never change.

use serde_json::{Value, json};

use crate::home::Home;
use crate::model::Model;
use crate::released::assert_extends;
use crate::same_model::reporting;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-2");

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{FIXTURES}/{name}")).unwrap()
}

fn home(model: &Model) -> Home {
    let home = Home::empty();
    for name in ["quiz.jsonl", "good.md", "plain/zero-shot.md"] {
        home.write(name, &fixture(name));
    }
    home.write(
        "settings.toml",
        &format!("model = 'box:m'\n[servers.box]\nurl = '{}'\npaid = false", model.url()),
    );
    let store = fixture("store.sql").replace("/study/", &home.path("").display().to_string());
    home.store().execute_batch(&store).unwrap();
    home
}

fn imported() -> Home {
    let home = Home::empty();
    assert!(home.command("import").arg(format!("{FIXTURES}/study.sot")).output().unwrap().status.success());
    home
}

fn count(home: &Home, table: &str) -> u32 {
    home.store().query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}

#[test]
fn the_store_and_its_bundle_give_the_same_reports() {
    let old: Value = serde_json::from_str(&fixture("report.json")).unwrap();
    for home in [home(&Model::usual()), imported()] {
        let new: Value =
            serde_json::from_str(&home.ok("report --variant story --all-pairs --format json")).unwrap();
        assert_extends(&new["tables"], &old["tables"], "tables");
        assert_eq!(home.lines("trials").len(), 44);
    }
}

#[test]
fn its_commands_print_the_same_and_make_no_call() {
    let model = Model::usual();
    let home = home(&model);
    let new: Vec<Value> =
        fixture("commands.txt").lines().flat_map(|line| home.lines(&format!("{line} --jsonl"))).collect();
    let old: Vec<Value> =
        fixture("output.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_extends(&new.into(), &old.into(), "output");
    assert_eq!(model.calls().len(), 0);
}

#[test]
fn every_finding_moves_to_its_table_and_goes_with_its_variant() {
    let home = home(&Model::usual());
    let (findings, calls) = (count(&home, "findings"), count(&home, "calls"));
    let listed = home.ok("results");
    let moved =
        ["traces", "opinions", "donors", "candidates", "held_out_openings"].map(|table| count(&home, table));
    assert!(!moved.contains(&0) && moved.iter().sum::<u32>() == findings, "{moved:?}");
    assert_eq!(count(&home, "calls"), calls);

    let swapped = home.ok("trials --variant swapped");
    home.ok("results delete story-of-thought/m");
    assert_eq!(home.ok("trials --variant swapped"), swapped);
    for line in listed.lines().skip(1).filter(|line| !line.starts_with("story-of-thought/m ")) {
        home.ok(&format!("results delete {}", line.split(' ').next().unwrap()));
    }
    assert_eq!(
        ["traces", "opinions", "donors", "judgements", "call_uses"].map(|table| count(&home, table)),
        [0; 5]
    );
}

#[test]
fn its_calls_are_held_to_the_url_of_the_settings_at_the_upgrade() {
    let (first, second) = (reporting(|_| "m"), reporting(|_| "m"));
    let run = "run quiz.jsonl --method zero-shot --seed 77 --limit 1";
    home(&first).ok(run);
    // Settings with a mistake are passed over at the upgrade, so the URL is that of the first run.
    for is_broken in [false, true] {
        let home = home(&first);
        let settings = home.read("settings.toml");
        if is_broken {
            home.write("settings.toml", "model =");
            home.ok("results");
            home.write("settings.toml", &settings);
            home.ok(fixture("commands.txt").lines().next().unwrap());
        } else {
            home.ok("results");
        }
        home.write("settings.toml", &settings.replace(&first.url(), &second.url()));
        let said = crate::home::text(&home.command(run).output().unwrap().stderr);
        assert!(said.contains(&format!("came from {}", first.url())) && second.calls().is_empty(), "{said}");
    }
}

#[test]
fn the_debugging_in_it_counts_no_more() {
    for home in [home(&Model::usual()), imported()] {
        // The release gave 76.2%, with two more samples of each of the two failures.
        assert_eq!(home.first_row("accuracy --variant chain", "Accuracy")["score"], 5.0 / 7.0);
        assert_eq!(home.first_row("compare --variant chain", "Compared")["picked"], true);
        let thought = &home.lines("trials --variant zero-shot~338ad5")[0];
        assert_eq!(json!([thought["outcome"], thought["score"]]), json!(["no-answer", 0.0]));
    }
}
