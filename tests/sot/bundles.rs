//! Handing results on: `sot trials`, and bundles.

use std::io::{Cursor, Read, Write};

use serde_json::json;

use crate::home::{Home, text};
use crate::model::{Model, seed, stage, usual};
use crate::server::Received;

fn settings(home: &Home, model: &Model) {
    home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\npaid = false", model.url()));
}

fn tossing(request: &Received) -> String {
    match stage(request) {
        _ if request.prompt().contains("<stage") => {
            json!({"cause": "arithmetic", "reason": "A slip.", "quote": "Answer"}).to_string()
        }
        "solve" if seed(request).is_multiple_of(2) => "=1+1, so\nAnswer: D".into(),
        _ => usual(request),
    }
}

/// Several variants, with a judge, a wording and a technique of their own, names, notes, causes and traces.
fn study() -> (Home, Model) {
    let (home, model) = (Home::with_quiz(6), Model::saying(tossing));
    settings(&home, &model);
    home.write("mine/narrate.md", &format!("{} Be brief.", include_str!("../../prompts/narrate.md")));
    home.write(
        "mine/techniques.toml",
        "[[technique]]\nname = 'irony'\ntag = 'IR'\ndefinition = 'it means the opposite'",
    );
    home.ok("run quiz.jsonl --model box:m --judge box:other --held-out 0.2 --method story-of-thought,zero-shot,self-consistency");
    home.ok("run quiz.jsonl --model box:m --prompts mine --techniques all,irony --samples 2 --control none,swapped");
    home.ok("results name zero-shot/m plain");
    home.ok("trace quiz.jsonl --model box:m --judge box:other --failures");
    home.ok("explain");
    note(&home, "Theirs.");
    (home, model)
}

fn note(home: &Home, words: &str) {
    let sql = "REPLACE INTO notes SELECT t.id, ? FROM trials t JOIN variants v ON v.id = t.variant WHERE v.name = 'zero-shot/m'";
    home.store()
        .execute(sql, [json!({"starred": true, "text": words, "tags": [words.to_lowercase()]}).to_string()])
        .unwrap();
}

fn hand_over(from: &Home, to: &Home, flags: &str) -> String {
    from.ok(&format!("export {} {flags}", to.path("study.sot").display()));
    to.ok("import study.sot")
}

fn entries(home: &Home) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(home.path("study.sot")).unwrap()).unwrap();
    let count = zip.len();
    let entry = |index| {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().unwrap().into_owned(), bytes)
    };
    (0..count).map(entry).collect()
}

pub fn zipped<N: AsRef<str>>(entries: &[(N, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn trials_have_all_that_a_run_prints_and_their_text_stays_text_in_a_spreadsheet() {
    let (home, model) = (Home::with_quiz(6), Model::saying(tossing));
    settings(&home, &model);
    let run = home.lines("run quiz.jsonl --model box:m --jsonl");
    let (calls, trials) = (model.calls().len(), home.lines("trials"));
    for (run, trial) in run.iter().zip(&trials) {
        assert!(run.as_object().unwrap().iter().all(|(name, value)| trial[name] == *value), "{run}\n{trial}");
        let more = ["subject", "type", "leak", "starred", "tags", "note", "cause", "imported_answer"]
            .map(|name| &trial[name]);
        assert_eq!(json!(more), json!(["Physics", "single", false, false, [], "", null, null]));
    }
    let wrong = home.ok("trials --format csv --filter outcome:wrong");
    let mut reader = csv::Reader::from_reader(wrong.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), trials.iter().filter(|trial| trial["outcome"] == "wrong").count());
    assert_eq!(
        ["solution", "score", "uses_analogy", "error"].map(|name| &rows[0][name]),
        ["'=1+1, so\nAnswer: D", "0.0", "1", ""]
    );
    assert_eq!((trials.len(), model.calls().len()), (6, calls));
}

#[test]
fn a_study_is_the_same_in_an_empty_home_and_twice_is_once() {
    let ((home, model), other) = (study(), Home::empty());
    let calls = model.calls().len();
    assert!(hand_over(&home, &other, "").contains("plain: 6 trials, 6 new"));
    for _ in 0..2 {
        for command in ["trials", "trials --format csv", "report --format json", "results"] {
            assert_eq!(home.ok(command), other.ok(command), "{command}");
        }
        assert!(other.ok("import study.sot").contains("plain: 6 trials, 0 new"));
    }
    assert!(!other.path("prompts").exists() && !other.path("settings.toml").exists());

    // Each command gives its variant again, from the bundle alone.
    settings(&other, &model);
    let entries = entries(&other);
    entries
        .iter()
        .filter(|(name, _)| name.starts_with("prompts/"))
        .for_each(|(name, bytes)| other.write(name, &text(bytes)));
    let manifest: serde_json::Value = serde_json::from_slice(&entries[0].1).unwrap();
    for (name, command) in manifest["commands"].as_object().unwrap() {
        let command = command.as_str().unwrap().replace("sot run", "run --jsonl").replace('\'', "");
        assert_eq!(other.lines(&command)[0]["variant"], *name);
    }
    assert_eq!((manifest["commands"].as_object().unwrap().len(), model.calls().len()), (5, calls));
}

#[test]
fn other_replies_and_notes_keep_both_sides() {
    let ((home, _model), other, own) = (study(), Home::with_quiz(6), Model::saying(|_| "Answer: A".into()));
    hand_over(&home, &other, "--variant plain");
    note(&other, "Mine.");
    settings(&other, &own);
    other.ok("run quiz.jsonl --model box:m --judge none");
    for _ in 0..2 {
        assert!(hand_over(&home, &other, "").contains("story-of-thought/m/imported: 6 trials"));
        let answers = |home: &Home, variant| {
            Vec::from_iter(
                home.lines(&format!("trials --variant {variant}"))
                    .iter()
                    .map(|trial| trial["answer"].clone()),
            )
        };
        assert_eq!(answers(&other, "story-of-thought/m"), ["A"; 6]);
        assert_eq!(answers(&other, "story-of-thought/m/imported"), answers(&home, "story-of-thought/m"));
        let noted = &other.lines("trials --variant plain")[0];
        assert_eq!(json!([noted["note"], noted["tags"]]), json!(["Mine. | Theirs.", ["mine.", "theirs."]]));
        assert_eq!(other.ok("results").lines().count(), 7);
    }
}

#[cfg(unix)]
#[test]
fn an_imported_variant_is_not_traced_on_the_receivers_server_of_the_same_name() {
    let [(sender, _theirs), (receiver, own)] = ["A", "B"].map(|letter| {
        let (home, model) =
            (Home::with_quiz(1), Model::saying(move |_| format!("So it is.\nAnswer: {letter}")));
        settings(&home, &model);
        home.ok("run quiz.jsonl --model box:m --method zero-shot");
        (home, model)
    });
    assert!(hand_over(&sender, &receiver, "").contains("zero-shot/m/imported"));
    let calls = own.calls().len();

    let screen = crate::pty::Terminal::start(&receiver, "study.sot --model box:other", &[]);
    screen.sees("stored trials of zero-shot/m/imported").sees("Answer: A");
    screen.press(" eb").sees("were imported, so they cannot be traced").press("q");
    assert_eq!((screen.exit_status(), own.calls().len()), (0, calls));
}

#[test]
fn bundles_that_grow_and_go_back_and_forth_make_no_further_variants() {
    let homes = ["A", "B"].map(|letter| {
        let (home, model) = (Home::with_quiz(4), Model::saying(move |_| format!("Answer: {letter}")));
        settings(&home, &model);
        (home, model)
    });
    let [one, other] = [&homes[0].0, &homes[1].0];
    let run =
        |home: &Home, flags| home.ok(&format!("run quiz.jsonl --model box:m --method zero-shot {flags}"));
    run(one, "");
    run(other, "--id q2,q3");
    hand_over(other, one, "");
    run(other, "");
    for (from, to) in [(other, one), (one, other), (other, one), (one, other)] {
        hand_over(from, to, "");
    }
    assert_eq!([one, other].map(|home| home.lines("trials").len()), [8, 8]);
}

#[test]
fn opening_a_bundle_again_brings_back_nothing() {
    let ((home, _model), other) = (study(), Home::empty());
    hand_over(&home, &other, "--variant plain");
    other.store().execute("DELETE FROM notes", []).unwrap();
    other.command("study.sot").output().unwrap();
    assert_eq!(other.lines("trials")[0]["starred"], false);
}

#[test]
fn the_receivers_own_server_reuses_the_stages_only_when_told_to() {
    let ((home, _model), other, own) = (study(), Home::empty(), Model::usual());
    hand_over(&home, &other, "--variant story-of-thought/m");
    let to_make = || {
        other.lines(&format!("run quiz --model {0} --judge {0} --dry-run --jsonl", own.spec()))[0]["calls_to_make"].clone()
    };
    assert_eq!(to_make(), 24);
    assert!(
        other
            .refused(&format!("import study.sot --reuse-for box:none={}", own.spec()))
            .contains("the bundle has box:m, box:other")
    );
    other.ok(&format!("import study.sot --reuse-for {0} --reuse-for box:other={0}", own.spec()));
    assert_eq!(to_make(), 0);
    other.ok(&format!("run quiz --model {}", own.spec()));
    assert!(other.ok("report accuracy").contains("imported from box:m") && own.calls().is_empty());
}

#[test]
fn a_bundle_holds_no_key_header_command_or_folder() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let server = format!(
        "url = '{}'\nheaders = {{ x-team = 'hush-header' }}\nbody = {{ api_key = 'hush-body', lora = '/hush/x.bin' }}\nkey-command = ",
        model.url()
    );
    home.write(
        "settings.toml",
        &format!("[servers.box]\n{server}'echo hush-key'\n[servers.bad]\n{server}'hush-program'"),
    );
    home.ok(&format!("run quiz.jsonl --model box:{}", home.path("hush/m.gguf").display()));
    assert!(!home.command("run quiz.jsonl --model bad:m").output().unwrap().status.success());
    let other = Home::empty();
    hand_over(&home, &other, "");
    assert!(
        home.ok(&format!("import {}", other.path("study.sot").display())).matches(", 0 new").count() == 2
    );
    let all: String = entries(&other).iter().map(|(_, bytes)| text(bytes)).collect();
    assert!(!all.contains("hush") && !all.contains(&*home.path("").to_string_lossy()));
    assert!(other.lines("trials")[0]["spans"].is_array());
}

#[test]
fn a_damaged_newer_or_oversized_bundle_is_refused_with_the_store_untouched() {
    let ((home, _model), other) = (study(), Home::empty());
    home.ok("export study.sot");
    let (whole, parts) = (std::fs::read(home.path("study.sot")).unwrap(), entries(&home));
    let with_store = |sql: &str| {
        std::fs::write(home.path("inner.db"), &parts.last().unwrap().1).unwrap();
        rusqlite::Connection::open(home.path("inner.db")).unwrap().execute_batch(sql).unwrap();
        zipped(&[parts[0].clone(), ("results.db".into(), std::fs::read(home.path("inner.db")).unwrap())])
    };
    let (mut flipped, mut huge) = (whole.clone(), whole.clone());
    flipped[whole.len() * 3 / 4] ^= 0xff;
    let last_entry = huge.windows(4).rposition(|sign| sign == b"PK\x01\x02").unwrap();
    huge[last_entry + 27] = 0xf0;
    for (bytes, why) in [
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (flipped, "damaged"),
        (huge, "limit of 2048 MB"),
        (zipped(&[("sot-bundle.json", br#"{"version": 2}"#.to_vec())]), "newer sot"),
        (with_store("PRAGMA user_version = 99"), "newer sot"),
        (with_store("UPDATE calls SET completion = '{' WHERE rowid = 9"), "damaged"),
        (with_store("ALTER TABLE notes RENAME TO n; CREATE VIEW notes AS SELECT * FROM n"), "damaged"),
    ] {
        std::fs::write(other.path("bad.sot"), bytes).unwrap();
        let said = other.refused("import bad.sot");
        assert!(said.contains(why), "{why}: {said}");
    }
    let rows: u32 = other
        .store()
        .query_row("SELECT (SELECT count(*) FROM calls) + count(*) FROM sets", [], |row| row.get(0))
        .unwrap();
    assert_eq!(rows, 0);
}

#[test]
fn replies_that_an_older_reader_read_are_read_again() {
    let ((home, _model), other) = (study(), Home::empty());
    home.ok("export study.sot --variant plain");
    let parts = entries(&home);
    std::fs::write(home.path("inner.db"), &parts.last().unwrap().1).unwrap();
    let misread = "UPDATE trials SET reader = 1, verdict = json_set(verdict, '$.answer', NULL, '$.outcome', 'no-answer')";
    rusqlite::Connection::open(home.path("inner.db")).unwrap().execute_batch(misread).unwrap();
    let old =
        zipped(&[parts[0].clone(), ("results.db".into(), std::fs::read(home.path("inner.db")).unwrap())]);
    std::fs::write(other.path("old.sot"), old).unwrap();
    other.ok("import old.sot");
    assert_eq!(other.ok("trials"), home.ok("trials --variant plain"));
}

#[test]
fn gpqas_reminder_travels_and_a_slice_takes_only_its_questions() {
    let ((home, _model), other) = (study(), Home::empty());
    home.store().execute("UPDATE sets SET is_gpqa = 1", []).unwrap();
    hand_over(&home, &other, "--variant plain --filter q3");
    assert!(
        other.ok("report accuracy").contains("GPQA") && other.ok("questions quiz").contains("1 question in")
    );
    assert!(text(&entries(&other)[0].1).contains("not be shown online"));
}

#[cfg(unix)]
#[test]
fn a_bundle_opens_in_the_explorer_with_no_server() {
    let ((home, model), other) = (study(), Home::empty());
    home.ok(&format!("export {}", other.path("study.sot").display()));
    drop(model);
    let screen = crate::pty::Terminal::start(&other, "study.sot", &[]);
    screen.sees("stored trials of story-of-thought/m").sees("like a coin").sees("analogy 1");
    screen.press("n").sees("quiz 2/6").sees("analogy 1").press("r").sees("plain");
}
