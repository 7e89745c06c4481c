//! A file never chooses whom the user pays.

use serde_json::json;

use crate::home::{Home, text};
use crate::model::{Model, stage, usual};
use crate::server::Received;

fn failing(request: &Received) -> String {
    match stage(request) {
        _ if request.prompt().contains("<stage") => {
            json!({"cause": "arithmetic", "reason": "A slip.", "quote": "Answer"}).to_string()
        }
        "solve" => "Answer: D".into(),
        _ => usual(request),
    }
}

fn home_with(model: &Model, questions: usize) -> Home {
    let home = Home::with_quiz(questions);
    let table = format!("[servers.shop]\nurl = '{}'\nprice = {{ input = 1, output = 1 }}", model.url());
    home.write("settings.toml", &table);
    home
}

/// Imports into `receiver` the run that `flags` make in another home.
fn receive(receiver: &Home, model: &Model, flags: &str) {
    let sender = home_with(model, 2);
    sender.ok(&format!("run quiz.jsonl {flags}"));
    sender.ok(&format!("export {}", receiver.path("study.sot").display()));
    receiver.ok("import study.sot");
}

/// The models that `work` calls.
fn called(model: &Model, work: impl FnOnce()) -> Vec<String> {
    let before = model.calls().len();
    work();
    let name = |call: &Received| call.body["model"].as_str().unwrap().to_owned();
    let mut names = Vec::from_iter(model.calls()[before..].iter().map(name));
    names.dedup();
    names
}

/// Turns the store into one of format 2, which has no list of named models.
fn forget_names(home: &Home) {
    let sql = "
        DELETE FROM state WHERE key = 'named-models';
        DROP TABLE traces; DROP TABLE diagnoses; DROP TABLE opinions; DROP TABLE donors; DROP TABLE candidates; DROP TABLE held_out_openings;
        DROP TABLE call_uses; DROP TABLE runs; DROP TABLE run_questions; DROP TABLE received_scores;
        DROP INDEX calls_by_reported_model; ALTER TABLE calls DROP reported_model;
        DROP INDEX calls_by_url; ALTER TABLE calls DROP url;
        ALTER TABLE trials DROP run; ALTER TABLE variants ADD origin;
        CREATE TABLE held (variant, digest); CREATE TABLE findings (kind, subject, author, updated, finding);
        PRAGMA user_version = 2;";
    home.store().execute_batch(sql).unwrap();
}

#[test]
fn a_bundles_models_are_not_called_until_the_user_names_them() {
    let model = Model::saying(failing);
    for theirs in ["shop:other".to_owned(), format!("other@{}", model.url())] {
        let home = home_with(&model, 2);
        receive(&home, &model, &format!("--model {theirs} --judge none"));
        let requests = called(&model, || {
            assert!(home.refused("explain").contains(&format!("--analyst {theirs}")));
            assert!(home.refused("judge").contains(&format!("--judge {theirs}")));
            home.ok(&format!("explain --analyst {theirs} --dry-run"));
            home.refused("explain --budget 1");
        });
        assert!(requests.is_empty());
        assert_eq!(called(&model, || drop(home.ok("judge --judge shop:m --budget 1"))), ["m"]);
        assert_eq!(called(&model, || drop(home.ok("explain"))), ["m"]);
        assert_eq!(called(&model, || drop(home.ok(&format!("explain --analyst {theirs}")))), ["other"]);
        assert_eq!(called(&model, || drop(home.ok("judge"))), ["other"]);
    }
}

#[test]
fn stored_replies_of_an_unnamed_model_are_read_and_its_judge_is_no_analyst() {
    let model = Model::saying(failing);
    let home = home_with(&model, 2);
    receive(&home, &model, "--model shop:other");
    let requests = called(&model, || {
        assert!(home.ok("judge").contains("2 judged"));
        home.refused("explain");
    });
    assert!(requests.is_empty());
}

#[test]
fn the_users_own_runs_are_judged_and_explained_beside_a_bundle() {
    let model = Model::saying(failing);
    // Whether the names were kept, whether the bundle's file is still there, and the flags of the user's run.
    for (has_names, has_file, own) in [
        (true, false, "--judge none --limit 2"),
        (false, true, "--judge none --limit 2"),
        (false, false, "--limit 2"),
    ] {
        let home = home_with(&model, 3);
        home.ok(&format!("run quiz.jsonl --model shop:m {own}"));
        receive(&home, &model, "--model shop:other --judge none");
        if !has_names {
            forget_names(&home);
        }
        if !has_file {
            std::fs::remove_file(home.path("study.sot")).unwrap();
        }
        let requests = called(&model, || {
            let judged = home.command("judge").output().unwrap();
            let said = text(&judged.stderr);
            assert!(judged.status.success() && said.contains("--judge shop:other"), "{own}: {said}");
            home.ok("explain");
        });
        assert_eq!(requests, ["m"], "{own}");
    }
}

#[test]
fn a_store_without_a_list_of_names_trusts_its_own_runs_alone() {
    let model = Model::saying(failing);
    let (own, receiver) = (home_with(&model, 2), home_with(&model, 2));
    own.ok("run quiz.jsonl --model shop:m --method zero-shot");
    forget_names(&own);
    assert_eq!(called(&model, || drop(own.ok("explain"))), ["m"]);
    receive(&receiver, &model, "--model shop:m --judge shop:other");
    forget_names(&receiver);
    std::fs::remove_file(receiver.path("study.sot")).unwrap();
    let requests = called(&model, || {
        receiver.refused("explain");
        receiver.refused("judge");
    });
    assert!(requests.is_empty());
}

#[test]
fn a_run_that_waited_for_its_first_reply_is_the_users_own_beside_any_bundle() {
    let model = Model::saying(failing);
    for (theirs, has_file) in [("shop:m --seed 1", true), ("shop:other", false)] {
        let home = home_with(&model, 2);
        home.ok("run quiz.jsonl --model shop:m --judge none");
        // As if the model had taken a second to reply.
        home.store().execute("UPDATE variants SET created = created - 1000000", []).unwrap();
        receive(&home, &model, &format!("--model {theirs} --judge none"));
        forget_names(&home);
        if !has_file {
            std::fs::remove_file(home.path("study.sot")).unwrap();
        }
        assert_eq!(called(&model, || drop(home.ok("explain"))), ["m"]);
    }
}

/// Runs a baseline with `flags` and these `fields` in the server's table, and another variant on its one failure.
/// Returns the home, with the plain table again, and the command that reruns the baseline there.
fn needing_a_rerun(model: &Model, fields: &str, flags: &str) -> (Home, String) {
    let home = home_with(model, 2);
    let plain = home.read("settings.toml");
    home.write("settings.toml", &format!("{plain}\n{fields}"));
    let run = format!("run quiz.jsonl --model shop:m --jsonl {flags} --method");
    let [baseline, beside] = ["zero-shot", "chain-of-thought --id q1"]
        .map(|method| home.lines(&format!("{run} {method}"))[0]["variant"].as_str().unwrap().to_owned());
    home.write("settings.toml", &plain);
    (home, format!("rerun --variant {baseline} --beside {beside} --filter outcome:wrong"))
}

fn import_from(sender: &Home, model: &Model) -> Home {
    let receiver = home_with(model, 2);
    sender.ok(&format!("export {}", receiver.path("study.sot").display()));
    receiver.ok("import study.sot");
    receiver
}

/// What a command says that fails without a call.
#[track_caller]
fn uncalled(home: &Home, model: &Model, command: &str) -> String {
    let before = model.calls().len();
    let output = home.command(command).output().unwrap();
    assert!(!output.status.success() && model.calls().len() == before, "{}", text(&output.stderr));
    text(&output.stderr)
}

#[test]
fn request_fields_are_sent_only_if_the_users_own_settings_have_given_them() {
    let model = Model::saying(failing);
    for (fields, flags) in [
        ("body = { service_tier = 'priority' }", ""),
        ("thinking.high = { service_tier = 'priority' }", "--thinking high"),
    ] {
        let (sender, rerun) = needing_a_rerun(&model, fields, flags);
        let receiver = import_from(&sender, &model);
        receiver.ok("run quiz.jsonl --model shop:m --method zero-shot --seed 5");
        assert!(uncalled(&receiver, &model, &rerun).contains(r#"{"service_tier":"priority"}"#));
        receiver.write("settings.toml", &format!("{}\n{fields}", receiver.read("settings.toml")));

        let (unlisted, _) = needing_a_rerun(&model, fields, flags);
        forget_names(&unlisted);
        for home in [receiver, sender, unlisted] {
            assert_eq!(called(&model, || drop(home.ok(&rerun))), ["m"]);
            assert_eq!(model.calls().pop().unwrap().body["service_tier"], "priority");
        }
    }
}

#[test]
fn the_advice_on_an_unnamed_model_works_for_a_command_without_a_flag_for_it() {
    let model = Model::saying(failing);
    let (sender, rerun) = needing_a_rerun(&model, "", "");
    for by_settings in [true, false] {
        let home = import_from(&sender, &model);
        let said = uncalled(&home, &model, &rerun);
        let advice = Vec::from_iter(said.split('`').skip(1).step_by(2));
        if by_settings {
            home.write("settings.toml", &format!("{}\n{}", advice[0], home.read("settings.toml")));
        } else {
            home.ok(&advice[1].replace("sot run QUESTIONS", "run quiz.jsonl"));
        }
        assert_eq!(called(&model, || drop(home.ok(&rerun))), ["m"]);
    }
}

#[cfg(unix)]
#[test]
fn no_key_of_the_explorer_calls_a_bundles_model() {
    let model = Model::saying(failing);
    let home = home_with(&model, 2);
    receive(&home, &model, "--model shop:other --judge none");
    let requests = called(&model, || {
        for keys in ["\r", " s", " eb", " ec1", "w"] {
            let screen = crate::pty::Terminal::start(&home, "study.sot", &[]);
            screen
                .sees("These are the stored trials")
                .sees("Answer: D")
                .press(keys)
                .sees("shop:other is not called");
        }
    });
    assert!(requests.is_empty());
}

#[cfg(unix)]
#[test]
fn choosing_a_narrator_for_a_bundles_variant_does_not_name_its_solver() {
    let model = Model::saying(failing);
    let home = home_with(&model, 2);
    receive(&home, &model, "--model shop:other --judge none");
    let requests = called(&model, || {
        let screen = crate::pty::Terminal::start(&home, "study.sot", &[]);
        screen
            .sees("These are the stored trials")
            .sees("Answer: D")
            .press("m\r")
            .sees("shop:m")
            .press("\tshop:m\r");
        assert!(crate::model::until(|| home.read("settings.toml").contains("narrator")));
        screen.press("\r").sees("shop:other is not called");
    });
    assert!(requests == ["m"] && !home.read("settings.toml").contains("other"), "{requests:?}");
}
