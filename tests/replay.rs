//! Published replies to JEEBench, replayed through `sot run`, give the published totals.

#[path = "support/server.rs"]
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use server::Server;

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Answers each question with the reply that `model` gave to it.
fn replaying(data: &Path, model: &str) -> Server {
    let read = |name: &str| std::fs::read_to_string(data.join(name)).unwrap();
    let questions: Value = serde_json::from_str(&read("jeebench.json")).unwrap();
    let question_of = |row: &Value| {
        let position = usize::try_from(row["position"].as_u64().unwrap()).unwrap();
        questions[position]["question"].as_str().unwrap().trim().to_owned()
    };
    let rows = json_lines(&read(&format!("replies/jeebench-{model}.jsonl")));
    let replies: Vec<(String, Value)> = rows.into_iter().map(|row| (question_of(&row), row)).collect();
    Server::start(move |request, responder| {
        // One question's text may be the start of another's.
        let asked = replies.iter().filter(|(question, _)| request.prompt().contains(question));
        let Some((_, row)) = asked.max_by_key(|(question, _)| question.len()) else {
            return responder.head(404, &[]);
        };
        responder.start_stream();
        responder.token(row["reply"].as_str().unwrap());
        responder.finish(row["finish_reason"].as_str().unwrap());
    })
}

fn assert_total(model: &str, published: f64) {
    let data = PathBuf::from(std::env::var_os("SOT_TEST_DATA").expect("SOT_TEST_DATA names the data folder"));
    let (server, home) = (replaying(&data, model), tempfile::tempdir().unwrap());
    let output = Command::new(env!("CARGO_BIN_EXE_sot"))
        .arg("run")
        .arg(data.join("jeebench.json"))
        .args(["--method", "chain-of-thought", "--no-follow-up", "--judge", "none", "--jsonl"])
        .args(["--model", &format!("{model}@{}/v1", server.origin())])
        .env("SOT_HOME", home.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let trials = json_lines(&String::from_utf8(output.stdout).unwrap());
    assert_eq!((trials.len(), server.calls().len()), (515, 515));
    let total = trials.iter().map(|trial| trial["score"].as_f64().unwrap()).sum::<f64>() / 515.0;
    println!("{model}: {total:.4}, published {published}");
    assert!((total - published).abs() <= 0.01, "{model}: {total:.4}, published {published}");
}

#[test]
#[ignore = "needs SOT_TEST_DATA"]
fn shared_data_replies_of_gpt_4_give_the_published_total() {
    assert_total("gpt-4", 0.309);
}

#[test]
#[ignore = "needs SOT_TEST_DATA"]
fn shared_data_replies_of_gpt_3_5_give_the_published_total() {
    assert_total("gpt-3.5", 0.177);
}
