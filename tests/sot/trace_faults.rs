//! Traces on servers that refuse or spoil a one-token call for probabilities.

use std::process::Output;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, usual};
use crate::server::{Received, Responder};

/// `fault` may answer a request for probabilities in the model's place, and says whether it did.
fn faulty(fault: impl Fn(&Received, &mut Responder) -> bool + Send + Sync + 'static) -> Model {
    Model::scripted(move |request, out| {
        if request.body["logprobs"] != true {
            return out.say(&usual(request));
        }
        if !fault(request, out) {
            let top = json!([{"token": "C", "logprob": -0.1}, {"token": "D", "logprob": -3.0}]);
            let choice = json!({"delta": {"content": "C"}, "logprobs": {"content": [{"top_logprobs": top}]}});
            out.start_stream();
            out.write(format!("data: {}\n\n", json!({"choices": [choice]})));
            out.finish("length");
        }
    })
}

/// On a paid server, where traces go side by side. With the number of requests that it made.
fn trace(home: &Home, model: &Model, flags: &str) -> (Output, usize) {
    let price = "price = { input = 1, output = 1 }";
    home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\n{price}", model.url()));
    home.ok("run quiz.jsonl --model box:m --judge none");
    let before = model.calls().len();
    let command = format!("trace quiz.jsonl --jsonl --model box:m --judge none {flags}");
    (home.command(&command).output().unwrap(), model.calls().len() - before)
}

fn sources(output: &Output) -> Vec<Value> {
    assert!(output.status.success(), "{}", text(&output.stderr));
    json_lines(output).iter().map(|trace| trace["source"].clone()).collect()
}

fn refuse(out: &mut Responder, error: Value) -> bool {
    out.json(400, &json!({"error": error}));
    true
}

const EMPTY: [fn(&mut Responder); 4] =
    [|_| {}, |out| _ = out.write("data: [DONE]\n\n"), |out| out.finish("length"), |out| out.finish("stop")];

#[test]
fn a_higher_cap_recovers_the_first_token_at_the_cost_of_one_request() {
    for empty in EMPTY {
        let model = faulty(move |request, out| {
            if request.body["max_tokens"] != 1 {
                return false;
            }
            out.start_stream();
            empty(out);
            true
        });
        let home = Home::with_quiz(4);
        let shown = json_lines(&trace(&home, &model, "--dry-run").0)[0]["calls_to_make"].as_u64().unwrap();
        let (output, requests) = trace(&home, &model, "");
        assert_eq!((sources(&output), requests as u64), (vec![json!("probabilities"); 4], shown + 1));
        assert_eq!(trace(&home, &model, "").1, 0);
    }
}

#[test]
fn replies_that_stay_empty_stop_the_command_and_decide_nothing() {
    for empty in EMPTY {
        let is_broken = Arc::new(AtomicBool::new(true));
        let seen = is_broken.clone();
        let model = faulty(move |_, out| {
            if seen.load(SeqCst) {
                out.start_stream();
                empty(out);
            }
            seen.load(SeqCst)
        });
        let home = Home::with_quiz(12);
        let (output, requests) = trace(&home, &model, "");
        // The next trace may have begun as the first failed.
        assert!(output.status.code() == Some(1) && requests <= 4, "{requests} requests");
        assert!(text(&output.stderr).contains("probabilities = {}"), "{}", text(&output.stderr));
        is_broken.store(false, SeqCst);
        assert_eq!(sources(&trace(&home, &model, "").0), vec![json!("probabilities"); 12]);
    }
}

#[test]
fn a_day_without_probabilities_costs_what_was_shown_and_binds_only_the_traces_that_it_finished() {
    for refuses in [true, false] {
        let is_broken = Arc::new(AtomicBool::new(true));
        let seen = is_broken.clone();
        let model = faulty(move |_, out| match seen.load(SeqCst) {
            true if refuses => refuse(out, json!({"message": "logprobs are not available"})),
            true => {
                out.say("C");
                true
            }
            false => false,
        });
        let home = Home::with_quiz(1);
        let most = json_lines(&trace(&home, &model, "--dry-run").0)[0]["most"]["calls"].as_u64().unwrap();
        let (output, requests) = trace(&home, &model, "");
        assert!(sources(&output) == ["samples"] && requests as u64 <= most, "{requests} of {most}");
        is_broken.store(false, SeqCst);
        assert_eq!(trace(&home, &model, "").1, 0);
        // The second sample's first point is the very call that went wrong.
        assert_eq!(sources(&trace(&home, &model, "--samples 2").0), ["samples", "probabilities"]);
        assert_eq!(trace(&home, &model, "--samples 2").1, 0);
    }
}

#[test]
fn a_model_that_thinks_out_of_sight_is_sampled() {
    let model = faulty(|request, out| {
        let usage = json!({"prompt_tokens": 9, "completion_tokens": request.body["max_tokens"]});
        out.start_stream();
        out.write(format!("data: {}\n\n", json!({"choices": [{"finish_reason": "length"}], "usage": usage})))
    });
    assert_eq!(sources(&trace(&Home::with_quiz(1), &model, "").0), ["samples"]);
}

#[test]
fn limits_that_a_refusal_names_are_met_and_remembered() {
    let model = faulty(|request, out| {
        if request.body["top_logprobs"].as_u64() > Some(5) {
            let message = "Invalid value for 'top_logprobs': must be less than or equal to 5.";
            return refuse(out, json!({"message": message, "param": "top_logprobs"}));
        }
        if request.body["max_tokens"].as_u64() < Some(16) {
            let message = "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got 1 instead.";
            let raw = json!({"error": {"message": message, "code": "integer_below_min_value"}}).to_string();
            return refuse(out, json!({"message": "Provider returned error", "metadata": {"raw": raw}}));
        }
        false
    });
    let home = Home::with_quiz(2);
    for (flags, refusals) in [("--id q1", 2), ("--id q2", 0)] {
        let (output, requests) = trace(&home, &model, flags);
        assert_eq!(sources(&output), ["probabilities"]);
        assert_eq!(json_lines(&output)[0]["calls"], requests - refusals);
    }
}
