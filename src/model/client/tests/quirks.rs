//! Ways of particular servers.

use super::*;

#[tokio::test]
async fn a_models_own_penalties_and_cuts_are_turned_off() {
    let all = json!({"top_k": -1, "min_p": 0, "repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0});
    for (owner, fields) in
        [("vllm", all.clone()), ("sglang", all), ("llamacpp", json!({"repeat_penalty": 1}))]
    {
        let server =
            serve_listing(json!({"data": [{"id": "m", "owned_by": owner}]}), |_, _, out| out.say("Hi"));
        let sent = Caller::by_url(&server).ask().await.unwrap().sent;
        assert!(
            fields.as_object().unwrap().iter().all(|(name, value)| sent[name] == *value),
            "{owner}: {sent}"
        );
    }
}

#[tokio::test]
async fn ollamas_stop_on_repeated_tokens_is_a_cut_off() {
    for last in ["", "{\"error\": \"prediction aborted, token repeat limit reached\"}\n"] {
        let server =
            serve_listing(json!({"models": [{"name": "m"}], "version": "0.24.0"}), move |_, _, out| {
                out.head(200, &[]);
                out.write("{\"message\": {\"content\": \" la\"}, \"done\": false}\n".repeat(31) + last);
            });
        let completion = Caller::new(&server, "like = 'ollama'").ask().await.unwrap();
        assert_eq!(
            (completion.finish, completion.reply.len(), server.calls().len()),
            (Finish::CutOff, 93, 1)
        );
    }
}

#[tokio::test]
async fn a_cap_that_is_too_large_is_lowered_by_the_servers_numbers() {
    let per_minute = |cap: u64| {
        format!("Request too large on tokens per minute (TPM): Limit 6000, Requested {}", cap + 250)
    };
    let other_name = |cap: u64| {
        format!("max_completion_tokens is too large: {cap}.It supports at most 2048 completion tokens.")
    };
    for (status, words, most) in [(413, per_minute as fn(u64) -> String, 5750), (400, other_name, 2048)] {
        let server = serve(move |_, request, out| match request.body["max_tokens"].as_u64().unwrap() {
            cap if cap > most => refuse(out, status, &words(cap)),
            _ => out.say("Hi"),
        });
        let completion = Caller::new(&server, "").ask().await.unwrap();
        assert_eq!((&completion.sent["max_tokens"], server.calls().len()), (&json!(most), 2));
        assert!(completion.adaptations[0].contains(&format!("lowered from 8000 to {most}")));
    }
}

#[tokio::test]
async fn a_cap_that_the_server_lowers_without_a_word_is_noted() {
    for (window, noted) in
        [(4096, vec!["the token cap was lowered from 8000 to 3996 to fit the window"]), (9000, vec![])]
    {
        let server =
            serve_listing(json!({"data": [{"id": "m", "max_model_len": window}]}), |_, _, out| out.say("Hi"));
        assert_eq!(Caller::new(&server, "").ask().await.unwrap().adaptations, noted);
    }
}

#[tokio::test]
async fn a_refusal_that_no_retry_mends_is_made_once_and_named() {
    for (status, words, kind, advice) in [
        (
            400,
            "Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens).",
            ErrorKind::Call,
            "9000 tokens does not fit",
        ),
        (500, "llama-server reported out-of-memory during startup", ErrorKind::Call, "out-of-memory"),
        (403, "Request blocked: a guardrail matched", ErrorKind::Call, "guardrail"),
        (403, "This model is not available in your region.", ErrorKind::Fatal, "where you are"),
        (404, "No endpoints found matching your data policy", ErrorKind::Fatal, "account's data policy"),
        (429, "Rate limit exceeded: free-models-per-day", ErrorKind::Fatal, "daily limit"),
    ] {
        let server = serve(move |_, _, out| refuse(out, status, words));
        assert_fails(Caller::new(&server, "").ask().await, kind, &[advice]);
        assert_eq!(server.calls().len(), 1, "{words}");
    }
}

#[tokio::test]
async fn a_limit_a_minute_that_is_worded_like_no_credit_is_waited_out() {
    let server = serve(|call, _, out| {
        match call {
        0 => out.json(429, &json!([{"error": {"code": 429, "message": "You exceeded your current quota.\nPlease retry in 0.02s."}}])),
        _ => out.say("Hi"),
    }
    });
    assert_eq!(Caller::new(&server, "").ask().await.unwrap().reply, "Hi");
}

#[tokio::test]
async fn a_schema_loses_its_bounds_before_it_is_given_up() {
    let server = serve(|_, request, out| match request.body.to_string().contains("maxItems") {
        true => refuse(out, 400, "format.schema: property 'maxItems' is not supported"),
        false => out.say("[]"),
    });
    let schema = json!({"type": "array", "maxItems": 3, "items": {"type": "integer", "minimum": 1}});
    let request = Request { schema: Some(schema), temperature: 1.5, ..request() };
    for (settings, temperature, calls) in [("like = 'anthropic'", 1.0, 1), ("", 1.5, 3)] {
        let Completion { sent, adaptations, .. } =
            Caller::new(&server, settings).watch(&request).await.result.unwrap();
        assert_eq!(
            sent["response_format"]["json_schema"]["schema"],
            json!({"type": "array", "items": {"type": "integer"}})
        );
        assert_eq!((&sent["temperature"], server.calls().len()), (&json!(temperature), calls));
        assert_eq!(
            adaptations.iter().any(|words| words.contains("lowered from 1.5 to 1")),
            temperature == 1.0
        );
    }
}

#[tokio::test]
async fn a_reply_of_reasoning_alone_keeps_its_reasoning() {
    let server = serve(|_, _, out| out.say("<thought>Hm.</thought>"));
    let completion = Caller::new(&server, "").ask().await.unwrap();
    assert_eq!((completion.reasoning.as_str(), completion.reply.as_str()), ("Hm.", ""));
}
