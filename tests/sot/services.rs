//! The ways of particular hosted services.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::home::{Home, json_lines};
use crate::model::Model;
use crate::server::Server;

#[test]
fn a_reply_that_was_stopped_is_not_scored_as_finished() {
    for (reason, outcome, requests) in [
        ("aborted", "correct", 2),
        ("content_filter: RECITATION", "error", 1),
        ("content_filter: PROHIBITED_CONTENT", "error", 1),
        ("repetition", "truncated", 1),
        ("eos", "wrong", 1),
    ] {
        let turn = AtomicUsize::new(0);
        let model = Model::scripted(move |_, out| {
            if turn.fetch_add(1, SeqCst) > 0 {
                return out.say("Answer: C");
            }
            out.start_stream();
            out.token("Answer: A");
            out.finish(reason);
        });
        let output = Home::with_quiz(1).run_command(&model, "--method zero-shot").output().unwrap();
        assert_eq!(
            (&json_lines(&output)[0]["outcome"], model.calls().len()),
            (&json!(outcome), requests),
            "{reason}"
        );
    }
}

/// It takes a temperature only with no reasoning effort.
fn reasoning_model() -> Model {
    Model::scripted(|request, out| {
        if request.body.get("temperature").is_some() && request.body["reasoning_effort"] != "none" {
            return out
                .json(400, &json!({"error": {"message": "Unsupported value", "param": "temperature"}}));
        }
        out.say("Answer: C")
    })
}

#[test]
fn a_field_refused_at_one_level_of_thinking_is_still_sent_at_another() {
    let (home, model) = (Home::with_quiz(1), reasoning_model());
    for (flags, requests, temperature) in [
        ("--thinking high", 2, Value::Null),
        ("--thinking off", 1, json!(0.3)),
        ("--thinking high --seed 1", 1, Value::Null),
    ] {
        assert_eq!(home.run(&model, &format!("--method zero-shot --temperature 0.3 {flags}")).1, requests);
        assert_eq!(model.calls().last().unwrap().body["temperature"], temperature, "{flags}");
    }
}

#[test]
fn refusals_that_name_no_level_of_thinking_hold_for_the_default_alone() {
    let (home, model) = (Home::with_quiz(1), reasoning_model());
    let entry =
        json!({"refused": ["temperature"], "token-field": "max_completion_tokens", "max-tokens": null});
    home.write("adaptations.json", &json!({model.spec(): entry}).to_string());
    for (level, temperature) in [("default", Value::Null), ("off", json!(0.3))] {
        assert_eq!(
            home.run(&model, &format!("--method zero-shot --temperature 0.3 --thinking {level}")).1,
            1
        );
        let sent = model.calls().pop().unwrap().body;
        assert_eq!(json!([sent["temperature"], sent["max_completion_tokens"]]), json!([temperature, 8000]));
    }
}

#[test]
fn a_temperature_that_deepseek_ignores_while_thinking_is_marked() {
    for (other_owner, level, is_marked) in
        [("deepseek", "default", true), ("deepseek", "off", false), ("another", "default", false)]
    {
        let server = Server::start(move |request, out| match request.method.as_str() {
            "POST" if request.body["thinking"]["type"] == "disabled" => out.say("Answer: C"),
            "POST" => out.say("<think>Hm.</think>Answer: C"),
            _ => out.json(
                200,
                &json!({"data": [{"id": "m", "owned_by": other_owner}, {"id": "n", "owned_by": "deepseek"}]}),
            ),
        });
        let command = format!(
            "run quiz.jsonl --jsonl --method zero-shot --thinking {level} --model m@{}/v1",
            server.origin()
        );
        let adaptations = Home::with_quiz(1).lines(&command).remove(0)["stages"][0]["adaptations"].take();
        let marked = json!(["the server ignores `temperature` and `top_p` while the model thinks"]);
        assert_eq!(adaptations, if is_marked { marked } else { json!([]) }, "{other_owner} {level}");
    }
}
