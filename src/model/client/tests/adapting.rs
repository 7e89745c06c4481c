//! Refused parameters, and the cap that yields to the window.

use super::*;

/// A window of 8,192 tokens that counts the cap, and complains in the words of `complaint`.
fn windowed(prompt: u64, complaint: fn(u64, u64) -> String) -> Scripted {
    serve(move |_, request, out| match request.body["max_tokens"].as_u64().unwrap_or(1) {
        cap if prompt + cap > 8192 => refuse(out, 400, &complaint(prompt, cap)),
        _ => out.say("Hi"),
    })
}

fn exact(prompt: u64, cap: u64) -> String {
    format!("maximum context length is 8192 tokens. ({prompt} in the messages, {cap} in the completion)")
}

fn total_only(prompt: u64, cap: u64) -> String {
    format!("maximum context length is 8192 tokens, however you requested {} tokens", prompt + cap)
}

fn lower_bound(_: u64, cap: u64) -> String {
    format!(
        "maximum context length is 8192 tokens. Your prompt contains at least {} input tokens",
        8193 - cap
    )
}

fn unmarked_lower_bound(_: u64, cap: u64) -> String {
    format!("You passed {} input tokens. However, the model's context length is only 8192 tokens", 8193 - cap)
}

fn no_numbers(_: u64, _: u64) -> String {
    "Please reduce the length of the messages or completion.".into()
}

#[tokio::test]
async fn the_cap_yields_to_the_window_however_the_server_complains() {
    for (server, cap, requests) in [
        (windowed(5000, exact), json!(3192), 2),
        (windowed(5000, total_only), json!(3192), 2),
        (windowed(5000, lower_bound), Value::Null, 2),
        (windowed(5000, unmarked_lower_bound), Value::Null, 3),
        (windowed(5000, no_numbers), json!(2000), 3),
    ] {
        let completion = Caller::new(&server, "").ask().await.unwrap();
        assert_eq!((&completion.sent["max_tokens"], server.calls().len()), (&cap, requests));
        assert!(completion.adaptations[0].contains("lowered from 8000"));
    }
}

#[tokio::test]
async fn a_prompt_that_cannot_fit_is_an_error_and_is_never_cut() {
    for complaint in [exact, total_only, lower_bound, unmarked_lower_bound, no_numbers] {
        let server = windowed(9000, complaint);
        assert_fails(
            Caller::new(&server, "").ask().await,
            ErrorKind::Call,
            &["does not fit", "larger window"],
        );
        assert!(server.calls().len() < 10 && server.calls().iter().all(|call| call.prompt() == "Why?"));
    }
}

#[tokio::test]
async fn a_window_in_the_settings_guards_a_server_that_would_not_complain() {
    let server = serve(|_, _, out| out.say("Hi"));
    let client = Caller::new(&server, "window = 1000");
    assert!(client.ask().await.unwrap().sent["max_tokens"].as_u64().unwrap() < 1000);
    let mut long = request();
    long.messages[0].content = "word ".repeat(2000);
    assert_fails(client.watch(&long).await.result, ErrorKind::Call, &["does not fit", "raise `window`"]);
}

#[tokio::test]
async fn a_window_once_met_spares_later_calls_the_refusal() {
    let server = windowed(400, exact);
    let client = Caller::new(&server, "");
    let mut request = request();
    request.messages[0].content = "word ".repeat(400);
    for _ in 0..3 {
        client.watch(&request).await.result.unwrap();
    }
    assert_eq!(server.calls().len(), 4);
}

#[tokio::test]
async fn refused_parameters_are_adapted_once_recorded_and_remembered() {
    let server = serve(|_, request, out| {
        let has = |name| request.body.get(name).is_some();
        if has("max_tokens") {
            refuse(out, 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
        } else if has("temperature") {
            out.json(
                400,
                &json!({"error": {"message": "Only the default is supported.", "param": "temperature"}}),
            );
        } else if has("response_format") {
            refuse(out, 400, "This model does not support `json_schema`");
        } else if request.body["max_completion_tokens"] != 4096 {
            refuse(out, 400, "max_completion_tokens is too large: 8000. gpt-3.5-0125 supports at most 4096.");
        } else {
            out.say("Hi");
        }
    });
    let request = Request { schema: Some(json!({})), ..request() };
    let client = Caller::by_url(&server);
    let first = client.watch(&request).await.result.unwrap();
    let expected = [
        "the token cap was lowered from 8000 to 4096, the most that the model takes",
        "the token cap was sent as `max_completion_tokens`",
        "`temperature` was left out, as the model does not take it",
        "`response_format` was left out, as the model does not take it",
    ];
    assert_eq!((first.adaptations.clone(), server.calls().len()), (expected.map(String::from).into(), 5));

    let next_run = Caller::with("", &client.spec.to_string(), client.home);
    assert_eq!((next_run.watch(&request).await.result, server.calls().len()), (Ok(first), 6));
}

#[tokio::test]
async fn of_two_parameters_that_clash_the_temperature_stays() {
    let server = serve(|_, request, out| match request.body.get("top_p") {
        Some(_) => refuse(out, 400, "`temperature` and `top_p` cannot both be specified"),
        None => out.say("Hi"),
    });
    assert_eq!(Caller::new(&server, "").ask().await.unwrap().sent["temperature"], 0.5);
}

#[tokio::test]
async fn a_change_that_did_not_help_is_not_remembered() {
    let server = serve(|n, _, out| if n < 2 { refuse(out, 400, "odd temperature") } else { out.say("Hi") });
    let client = Caller::new(&server, "");
    assert_fails(client.ask().await, ErrorKind::Call, &["odd temperature"]);
    assert_eq!(client.ask().await.unwrap().sent["temperature"], 0.5);
}

#[tokio::test]
async fn a_temperature_out_of_range_does_not_spoil_later_calls() {
    let server = serve(|_, request, out| match request.body["temperature"].as_f64() > Some(1.0) {
        true => refuse(out, 400, "temperature is at most 1"),
        false => out.say("Hi"),
    });
    let client = Caller::new(&server, "");
    assert_fails(
        client.watch(&Request { temperature: 7.0, ..request() }).await.result,
        ErrorKind::Call,
        &["at most 1"],
    );
    assert_eq!(
        client.watch(&Request { temperature: 1.5, ..request() }).await.result.unwrap().adaptations.len(),
        1
    );
    assert_eq!(client.ask().await.unwrap().sent["temperature"], 0.5);
}
