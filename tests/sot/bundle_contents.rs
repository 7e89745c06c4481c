//! What a bundle or another export must not hold, and what a bundle must not lack.

use std::io::Read;

use serde_json::{Value, json};

use crate::bundles::zipped;
use crate::home::{Home, text};
use crate::model::{Model, stage, usual};
use crate::server::Received;

/// Written by the first release, with judgements, a trace, causes and a method whose prompt has `h\nu` in double
/// quotes. Its store had lost a call of a trial and one of the trace, each when another variant was deleted.
pub const RELEASED: &[u8] = include_bytes!("../fixtures/bundle-1-findings.sot");

pub fn entries(zip: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(zip)).unwrap();
    let mut entries = Vec::new();
    for index in 0..zip.len() {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        entries.push((entry.name().unwrap().into_owned(), bytes));
    }
    entries
}

fn unzipped(home: &Home, name: &str) -> String {
    entries(&std::fs::read(home.path(name)).unwrap()).iter().map(|(_, bytes)| text(bytes)).collect()
}

/// Imports `bundle` after `sql` has changed its store, and returns why it is refused.
fn refusal(bundle: &[u8], sql: &str) -> String {
    let (home, mut parts) = (Home::empty(), entries(bundle));
    let store = &mut parts.last_mut().unwrap().1;
    std::fs::write(home.path("inner.db"), &store).unwrap();
    let connection = rusqlite::Connection::open(home.path("inner.db")).unwrap();
    connection.execute_batch("PRAGMA foreign_keys = OFF").unwrap();
    assert!(connection.execute(sql, []).unwrap() > 0, "{sql}");
    drop(connection);
    *store = std::fs::read(home.path("inner.db")).unwrap();
    std::fs::write(home.path("short.sot"), zipped(&parts)).unwrap();
    let said = home.refused("import short.sot");
    assert!(home.refused("trials").contains("nothing has been run"), "{sql}");
    said
}

#[test]
fn a_released_bundle_that_lacks_rows_is_refused() {
    let findings_call = |kind: &str, path: &str| {
        format!(
            "DELETE FROM calls WHERE key IN (SELECT unhex(finding ->> '{path}') FROM findings WHERE kind = '{kind}' LIMIT 1)"
        )
    };
    for (sql, why) in [
        ("DELETE FROM calls WHERE rowid = 1", "lacks 1 call"),
        ("DELETE FROM calls WHERE key = (SELECT call FROM judgements LIMIT 1)", "lacks 1 call"),
        (&findings_call("trace", "$.calls[0]"), "lacks 1 call"),
        (&findings_call("opinion", "$.call"), "lacks 1 call"),
        ("DELETE FROM questions WHERE rowid = 2", "question"),
        ("DELETE FROM set_questions WHERE position = 2", "question"),
        ("DELETE FROM trials WHERE rowid = 2", "lacks 1 trial"),
        ("DELETE FROM variants WHERE rowid = 2", "lacks 3 trials"),
    ] {
        let said = refusal(RELEASED, sql);
        assert!(said.contains(why) && said.contains("exported again"), "{sql}: {said}");
    }
}

#[test]
fn calls_that_the_senders_store_had_lost_bar_no_bundle_but_further_losses_do() {
    let (home, other) = (Home::empty(), Home::empty());
    std::fs::write(home.path("old.sot"), RELEASED).unwrap();
    home.ok("import old.sot");
    assert_eq!(home.lines("trials").len(), 9);
    home.ok(&format!("export {}", other.path("new.sot").display()));
    other.ok("import new.sot");
    assert_eq!(other.ok("trials"), home.ok("trials"));

    let new = std::fs::read(other.path("new.sot")).unwrap();
    for (table, why) in [("calls", "1 call"), ("trials", "1 trial"), ("judgements", "1 judgement")] {
        let said = refusal(&new, &format!("DELETE FROM {table} WHERE rowid = 1"));
        assert!(said.contains(&format!("lacks {why}")), "{said}");
    }
    let said = refusal(&new, "UPDATE trials SET sample = 7 WHERE rowid = 1");
    assert!(said.contains("lacks 1 trial"), "{said}");
}

const CREATURES: [&str; 3] = ["aardvark", "bandicoot", "chinchilla"];

/// Every text names the creatures of its prompt, so it shows which questions it was written from.
fn echoing(request: &Received) -> String {
    let prompt = request.prompt();
    let named = Vec::from_iter(CREATURES.into_iter().filter(|name| prompt.contains(name))).join(" ");
    if prompt.contains("\"causes\" is a list") {
        json!({"causes": [{"name": named, "meaning": format!("Like {named}."), "failures": [1, 2, 3]}]})
            .to_string()
    } else if prompt.contains("<stage") {
        json!({"cause": "other", "reason": format!("It mistakes the {named}.")}).to_string()
    } else if stage(request) == "judge" {
        usual(request)
    } else {
        format!("Think of the {named}.\n\nAnswer: A")
    }
}

/// Under `swapped`, each question gets the story of the next.
fn zoo(flags: &str) -> (Home, Model) {
    let (home, model) = (Home::empty(), Model::saying(echoing));
    let question = |name: &str| {
        let verb = if name == "chinchilla" { "chew" } else { "nibble" };
        let text = format!("What does the {name} {verb}?");
        json!({"id": &name[..1], "question": text, "options": ["ants", "roots"], "answer": "B"})
    };
    let lines = CREATURES.into_iter().map(|one| format!("{}\n", question(one)));
    home.write("quiz.jsonl", &lines.collect::<String>());
    home.run(&model, flags);
    (home, model)
}

/// The first two questions.
const SLICE: &str = "--filter=nibble";

#[test]
fn no_export_of_a_slice_holds_a_story_borrowed_from_outside_it() {
    let (home, model) = zoo("--control none,swapped");
    home.ok(&format!("explain --analyst {}", model.spec()));
    let why = "1 trial to which the control swapped gave the story of a question outside the slice";
    for (command, file) in [
        ("export part.sot", Some("part.sot")),
        ("export part.eval --variant swapped", Some("part.eval")),
        ("report --format html", None),
        ("trials", None),
        ("trials --format csv", None),
    ] {
        let output = home.command(command).arg(SLICE).output().unwrap();
        let (printed, said) = (text(&output.stdout), text(&output.stderr));
        assert!(output.status.success(), "{command}: {said}");
        let exported = file.map_or(printed, |file| unzipped(&home, file));
        assert!(exported.contains("Think of the bandicoot") && !exported.contains("chinchilla"), "{command}");
        assert!(said.contains(why) || exported.contains(why), "{command}: {said}");
    }
    let rows = home.lines(&format!("trials --variant swapped {SLICE}"));
    assert_eq!(Value::from_iter(rows.iter().map(|row| row["outcome"].clone())), json!(["wrong", "wrong"]));

    let other = Home::empty();
    let imported = other.command("import").arg(home.path("part.sot")).output().unwrap();
    assert!(text(&imported.stderr).contains(why) && other.lines("trials").len() == 3);
    assert!(
        home.refused("export none.sot --variant swapped --filter aardvark").contains("outside the slice")
    );
    assert!(home.ok("trials --variant swapped").contains("Think of the chinchilla"));
}

#[test]
fn no_export_of_a_slice_holds_a_cause_that_was_proposed_from_failures_outside_it() {
    let (home, model) = zoo("--method zero-shot");
    home.ok(&format!("explain --analyst {}", model.spec()));
    assert_eq!(home.lines("trials")[0]["cause"], "aardvark-bandicoot-chinchilla");
    for (command, file) in [
        ("export part.sot", Some("part.sot")),
        ("export part.eval", Some("part.eval")),
        ("report --format html", None),
        ("report causes --format markdown", None),
        ("trials", None),
    ] {
        let output = home.command(command).args(["--filter", "aardvark"]).output().unwrap();
        let (printed, said) = (text(&output.stdout), text(&output.stderr));
        let exported = file.map_or(printed, |file| unzipped(&home, file));
        assert!(exported.contains("other") && !exported.contains("bandicoot"), "{command}");
        assert!((said + &exported).contains("also read failures outside the slice"), "{command}");
    }
}
