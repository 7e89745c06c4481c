//! What the first release stored and printed, in `fixtures/released`. Those files never change.

use serde_json::Value;

use crate::home::{Home, json_lines};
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

/// Later releases may add fields, and nothing else.
#[track_caller]
fn assert_extends(new: &Value, old: &Value, at: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (key, old) in old {
                assert_extends(new.get(key).expect(key), old, &format!("{at}/{key}"));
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

#[track_caller]
fn assert_same_reports(home: &Home) {
    assert_eq!(home.ok("results"), fixture("results.txt"));
    let [new, old] = [home.ok("report --format json"), fixture("report.json")];
    let [new, old]: [Value; 2] = [new, old].map(|text| serde_json::from_str(&text).unwrap());
    assert_extends(&new["tables"], &old["tables"], "tables");
    assert_extends(&new["variants"], &old["variants"], "variants");
}

#[test]
fn the_released_store_gives_the_same_reports_and_its_commands_make_no_call() {
    let model = Model::usual();
    let home = home(&model);
    assert_same_reports(&home);
    let run = |command: &str| json_lines(&home.command(&format!("{command} --jsonl")).output().unwrap());
    let new: Vec<Value> = fixture("commands.txt").lines().flat_map(run).collect();
    let old: Vec<Value> =
        fixture("trials.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_extends(&new.into(), &old.into(), "trials");
    assert_eq!(model.calls().len(), 0);
    assert_same_reports(&home);
}
