//! A model from the hub, beside llama.cpp running the same weights.

use serde_json::{Value, json};

use super::{BuiltinEngine, Request, Thinking, asking, assert_obeys_judge_schema, judge_schema, watch};
use crate::model::http;

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
/// In nats. With inputs rounded to 8 bits, a change in a sum's last digit can move a lead this far.
/// llama.cpp's own leads do, between reading a text and writing it.
const TIE: f64 = 0.4;

async fn reference(request: &Request) -> Value {
    let server = std::env::var("SOT_TEST_SERVER").expect("SOT_TEST_SERVER is llama-server as NAME@URL");
    let (name, url) = server.split_once('@').unwrap();
    let body = json!({
        "model": name, "messages": request.messages, "temperature": 0, "max_tokens": request.max_tokens,
        "logprobs": true, "top_logprobs": 5, "reasoning_format": "none",
        "chat_template_kwargs": {"enable_thinking": request.thinking == Thinking::On},
    });
    let call = http::builder().build().unwrap().post(format!("{url}/chat/completions")).json(&body);
    call.send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
}

/// Whether `reply` leaves the reference only for a token that is as good as tied.
fn parts_at_a_tie(reply: &str, reference: &Value) -> bool {
    let bytes = |token: &Value| serde_json::from_value::<Vec<u8>>(token["bytes"].clone()).unwrap();
    let logprob = |token: &Value| token["logprob"].as_f64().unwrap();
    let mut rest = reply.as_bytes();
    for token in reference["logprobs"]["content"].as_array().unwrap() {
        // The end token has no bytes.
        let is_next =
            |other: &Value| rest.starts_with(&bytes(other)) && bytes(other).is_empty() == rest.is_empty();
        let mut tied = token["top_logprobs"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|other| logprob(token) - logprob(other) < TIE);
        match rest.strip_prefix(&*bytes(token)) {
            Some(after) if after.len() < rest.len() => rest = after,
            _ => return tied.any(is_next),
        }
    }
    false
}

#[tokio::test]
#[ignore = "needs the hub, and llama-server in SOT_TEST_SERVER"]
async fn greedy_replies_open_as_the_reference_does() {
    // Long enough for two batches, with the answer far back, where a wrong rotary layout loses it.
    let filler: String = (1..=70).map(|day| format!("On day {day} the weather was mild. ")).collect();
    let long = format!("The keeper's cat is called Marzipan. {filler}\nWhat is the keeper's cat called?");
    let prompts = [
        "Why is the sky blue in summer?",
        "Explain what the half-life of a radioactive isotope is.",
        "Count from one to ten.",
        "Repeat this exactly: π ≈ 3.14159 → 円周率",
        &long,
    ];
    let engine = BuiltinEngine::default();
    let model = std::env::var("SOT_TEST_MODEL").unwrap_or(MODEL.into());
    let thinking = Request { thinking: Thinking::On, ..asking("Is 91 a prime?") };
    for request in prompts.map(asking).into_iter().chain([thinking]) {
        let prompt = &request.messages[0].content;
        let (ours, theirs) = (watch(&engine, &model, &request).await.unwrap().0, reference(&request).await);
        assert_eq!(ours.usage.prompt_tokens, theirs["usage"]["prompt_tokens"], "{prompt}");
        let choice = &theirs["choices"][0];
        // llama-server repeats the empty thinking with which SmolLM3's template ends the prompt.
        let content = choice["message"]["content"].as_str().unwrap();
        let is_same = ours.reply == content.strip_prefix("<think>\n\n</think>\n").unwrap_or(content);
        println!("{}: {:?}", if is_same { "the same" } else { "parted" }, ours.reply);
        assert!(
            is_same || parts_at_a_tie(&ours.reply, choice),
            "{prompt}: {:?} against {choice}",
            ours.reply
        );
    }
}

#[tokio::test]
#[ignore = "needs the hub"]
async fn the_reply_obeys_a_schema() {
    let prompt = "Which techniques does this story use? 1. An atom is like a tiny solar system.";
    let request = Request { schema: Some(judge_schema()), max_tokens: 200, ..asking(prompt) };
    assert_obeys_judge_schema(&watch(&BuiltinEngine::default(), MODEL, &request).await.unwrap().0);
}
