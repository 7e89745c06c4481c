//! Lines of JSON from the commands that list, and notes from the command line.

use serde_json::json;

use crate::home::Home;
use crate::model::Model;

#[test]
fn every_command_that_lists_or_reports_prints_lines_of_json() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.run(&model, "--method zero-shot,story-of-thought");
    for (command, field, value) in [
        ("report", "table", json!("Accuracy by variant")),
        ("results", "sets", json!(["quiz"])),
        ("results list", "trials", json!(2)),
        ("trials", "set", json!("quiz")),
        ("export all.sot", "trials", json!(4)),
        ("import all.sot", "new_trials", json!(0)),
    ] {
        assert_eq!(home.lines(&format!("{command} --jsonl"))[0][field], value, "{command}");
    }
    // With a mistake in the settings, no server is looked for.
    home.write("settings.toml", "model =");
    let findings = crate::home::json_lines(&home.command("doctor --jsonl").output().unwrap());
    assert_eq!([&findings[0]["name"], &findings[0]["state"]], ["settings", "fault"]);
}

#[test]
fn tags_and_notes_are_written_listed_and_found_again() {
    let (home, model) = (Home::with_quiz(3), Model::usual());
    home.run(&model, "--method zero-shot,story-of-thought");
    assert_eq!(home.ok("note"), "");
    assert!(home.refused("note --tag odd").contains("--id or --filter"));
    assert!(home.refused("note --id q9 --tag odd").contains("q9"));

    home.ok("note --id q2 --variant story --tag odd,#long --text first --star");
    home.ok("note --variant story --filter tag:odd --untag long --text second\u{1b}[2J --unstar");
    let [line] = &home.lines("note --jsonl")[..] else { panic!() };
    assert_eq!(json!([line["id"], line["tags"], line["starred"]]), json!(["q2", ["odd"], false]));
    assert!(
        line["note"].as_str().unwrap().starts_with("first | second") && !home.ok("note").contains('\u{1b}')
    );
    assert_eq!(home.lines("trials --variant story --filter tag:odd")[0]["note"], line["note"]);
    home.ok("note --id q2 --untag odd --clear-text");
    assert_eq!(home.ok("note --jsonl"), "");
}
