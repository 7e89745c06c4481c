//! Whole runs with SmolLM2-135M. They check the workings, not the answers.

use serde_json::Value;

use crate::home::{Home, json_lines, text};

fn run(flags: &str) -> Vec<Value> {
    let home = Home::with_quiz(1);
    home.write("settings.toml", "[widths]\nchains = 2\ntree-candidates = 2\ntree-votes = 1\ngraph-candidates = 2\ngraph-scores = 1\ngraph-merges = 1\ngraph-refinements = 1");
    let mut command = home.command(&format!("run quiz.jsonl --jsonl --max-tokens 48 {flags}"));
    // The user's own cache, proxy and certificates, so that the model is downloaded once.
    command
        .env_remove("HF_HOME")
        .env_remove("HF_HUB_OFFLINE")
        .envs(std::env::vars().filter(|(name, _)| !name.starts_with("SOT_")));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    json_lines(&output)
}

#[test]
#[ignore = "needs a llama-server in SOT_TEST_SERVER"]
fn real_model_runs_every_method_through_a_server() {
    let trials = run(&format!("--method all --model {}", std::env::var("SOT_TEST_SERVER").unwrap()));
    assert_eq!(trials.len(), 8);
    // So small a judge may invent every sentence, but the server must hold it to the schema.
    let judge = trials[0]["stages"].as_array().unwrap().last().unwrap();
    let reply: String = judge["reply"].as_str().unwrap().split_whitespace().collect();
    assert!(judge["name"] == "judge" && reply.starts_with(r#"{"uses":["#), "{judge}");
}

#[cfg(feature = "builtin")]
#[test]
#[ignore = "downloads SmolLM2-135M"]
fn real_model_narrates_and_judges_in_the_built_in_engine() {
    let trials = run("--model builtin:HuggingFaceTB/SmolLM2-135M-Instruct");
    assert!(trials[0]["spans"].is_array(), "{}", trials[0]["not_judged"]);
}
