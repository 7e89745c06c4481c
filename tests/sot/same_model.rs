//! One score never holds the replies of two models that go by one name.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::home::{Home, text};
use crate::model::{Model, usual};

const RUN: &str = "run quiz.jsonl --method zero-shot";

/// `name` gives the model that each reply reports, by the reply's number from zero.
pub fn reporting(name: impl Fn(usize) -> &'static str + Send + Sync + 'static) -> Model {
    let calls = AtomicUsize::new(0);
    Model::scripted(move |request, out| {
        let choice = json!({"message": {"content": usual(request)}, "finish_reason": "stop"});
        out.json(200, &json!({"model": name(calls.fetch_add(1, Ordering::SeqCst)), "choices": [choice]}));
    })
}

fn serve(home: &Home, name: &str, url: &str, more: &str) {
    home.write("settings.toml", &format!("[servers.{name}]\nurl = '{url}'\n{more}"));
}

/// What a run says that stops.
#[track_caller]
fn stopped(home: &Home, arguments: &str) -> String {
    let output = home.command(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    text(&output.stderr)
}

/// The line of settings for `key` that a message spells out.
fn pasted(message: &str, key: &str) -> String {
    message.split('`').find(|part| part.starts_with(&format!("{key} = "))).expect(message).into()
}

fn outcomes(home: &Home) -> Vec<String> {
    home.lines("trials").iter().map(|trial| trial["outcome"].as_str().unwrap().into()).collect()
}

#[test]
fn the_first_reply_of_another_model_stops_the_run_and_is_in_no_score() {
    let (home, model) = (Home::with_quiz(6), reporting(|call| if call < 2 { "small" } else { "large" }));
    serve(&home, "box", &model.url(), "");
    let run = format!("{RUN} --model box:m --concurrency 1");
    let message = stopped(&home, &run);
    assert!(message.contains("reports the model large") && message.contains("box-2:m"), "{message}");
    assert_eq!(outcomes(&home), ["correct"; 2]);
    assert!(model.calls().len() <= 4);
    stopped(&home, &run);
    assert_eq!(outcomes(&home), ["correct"; 2]);

    serve(&home, "box-2", &model.url(), "");
    home.ok(&format!("{RUN} --model box-2:m"));
    assert_eq!(outcomes(&home).len(), 2 + 6);
    serve(&home, "box", &model.url(), &pasted(&message, "same"));
    home.ok(&run);
    assert_eq!(outcomes(&home).len(), 6 + 6);
}

#[test]
fn replies_that_land_together_on_an_empty_store_are_of_one_model() {
    let (home, model) = (Home::with_quiz(16), reporting(|call| ["small", "large"][call % 2]));
    let run = format!("{RUN} --model {} --concurrency 16", model.spec());
    let message = stopped(&home, &run);
    let sql = "SELECT count(DISTINCT completion ->> 'reported_model') FROM calls";
    assert_eq!(home.store().query_row(sql, [], |row| row.get(0)), Ok(1));

    home.write(
        "settings.toml",
        &format!("[servers.mine]\n{}\n{}", pasted(&message, "url"), pasted(&message, "same")),
    );
    home.ok(&run);
    assert_eq!(outcomes(&home), ["correct"; 16]);
}

#[test]
fn a_router_may_report_any_model_and_deleted_results_hold_nobody() {
    let (home, model) = (Home::with_quiz(3), reporting(|call| ["a", "b", "c", "d"][call.min(3)]));
    serve(&home, "box", &model.url(), "same = ['*']");
    home.ok(&format!("{RUN} --model box:m"));
    serve(&home, "box", &model.url(), "");
    home.ok("results delete zero-shot/m");
    home.ok(&format!("{RUN} --model box:m"));
}

#[test]
fn a_changed_url_stops_before_the_first_new_call() {
    let (home, old, new) = (Home::with_quiz(4), Model::usual(), Model::usual());
    let run = |limit: usize| format!("{RUN} --model box:m --limit {limit}");
    serve(&home, "box", &old.url(), "");
    home.ok(&run(1));
    serve(&home, "box", &old.url().replace("127.0.0.1", "localhost"), "");
    home.ok(&run(2));

    serve(&home, "box", &new.url(), "");
    home.ok(&run(2));
    let message = stopped(&home, &run(4));
    assert!(message.contains(&format!("box:m is now at {}", new.url())), "{message}");
    assert_eq!((new.calls().len(), outcomes(&home).len()), (0, 2));
    serve(&home, "box", &new.url(), &pasted(&message, "same"));
    home.ok(&run(3));

    serve(&home, "box", &new.url(), "");
    home.ok(&run(4));
    assert_eq!(outcomes(&home), ["correct"; 4]);
}

#[test]
fn a_fallback_url_is_no_change() {
    let (home, first, second) = (Home::with_quiz(2), Model::usual(), Model::usual());
    serve(&home, "box", &second.url(), "");
    home.ok(&format!("{RUN} --model box:m --limit 1"));
    serve(&home, "box", &first.url(), &format!("fallback-url = '{}'", second.url()));
    home.ok(&format!("{RUN} --model box:m"));
}

#[test]
fn a_bundles_calls_stop_a_run_only_if_it_would_pool_them_with_another_model() {
    let (sender, theirs) = (Home::with_quiz(2), reporting(|_| "/srv/models/small.gguf"));
    serve(&sender, "box", &theirs.url(), "");
    sender.ok(&format!("{RUN} --model box:m --limit 1"));
    sender.ok("export study.sot");
    for (server, flags, reported, status) in [
        ("box", "", "/opt/small.gguf", 0),
        ("box", "", "/opt/large.gguf", 1),
        ("mine", "--reuse-for mine:m", "small-q4", 0),
    ] {
        let (home, model) = (Home::with_quiz(2), reporting(move |_| reported));
        serve(&home, server, &model.url(), "");
        home.ok(&format!("import {} {flags}", sender.path("study.sot").display()));
        let run = home.command(&format!("{RUN} --model {server}:m")).output().unwrap();
        assert_eq!((run.status.code(), model.calls().len()), (Some(status), 1), "{}", text(&run.stderr));
    }
}

#[cfg(unix)]
#[test]
fn the_explorer_stops_too_and_takes_the_same_setting() {
    use crate::pty::Terminal;

    let (home, model) = (Home::with_quiz(2), reporting(|call| if call == 0 { "small" } else { "large" }));
    serve(&home, "box", &model.url(), "");
    home.ok(&format!("{RUN} --model box:m --id q2"));
    let explore = || Terminal::start(&home, "quiz.jsonl --model box:m", &[]);
    explore().press("\r").sees(r#""large"]"#);
    assert_eq!(outcomes(&home).len(), 1);
    serve(&home, "box", &model.url(), "same = ['small', 'large']");
    explore().press("\r").sees("1 of 1 right");
}
