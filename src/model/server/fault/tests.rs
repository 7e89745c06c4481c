//! Faults as servers word them.

use serde_json::json;

use super::*;

fn respond(status: u16, headers: &[(&'static str, &str)], body: &Value) -> Fault {
    let headers =
        headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
    Fault::from_response(status, &headers, body.as_str().map_or(body.to_string(), Into::into).as_bytes())
}

fn error(code: &str, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}

#[test]
fn each_documented_failure_has_its_kind() {
    for (status, body, kind) in [
        (
            429,
            error("rate_limit_exceeded", "Slow down. Upgrade at example.org/settings/billing"),
            FaultKind::Overloaded,
        ),
        (429, json!({"error": {"type": "insufficient_quota", "message": "No."}}), FaultKind::Credit),
        (429, error("project_spend_limit_exceeded", ""), FaultKind::Credit),
        (
            429,
            json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}),
            FaultKind::Credit,
        ),
        (400, error("", "You have reached your specified API usage limits."), FaultKind::Credit),
        (402, error("", "This request requires more credits, or fewer max_tokens."), FaultKind::Credit),
        (
            413,
            error("rate_limit_exceeded", "Request too large for tokens per minute"),
            FaultKind::TooLarge(None),
        ),
        (401, json!("Unauthorized"), FaultKind::Key),
        (403, error("", "Your input was flagged"), FaultKind::BadRequest),
        (403, error("", "Request blocked, flagged input: which country is largest?"), FaultKind::BadRequest),
        (400, error("model_decommissioned", "Gone."), FaultKind::NoModel),
        (404, error("model_not_found", ""), FaultKind::NoModel),
        (404, json!({"error": "model 'x' not found"}), FaultKind::NoModel),
        (404, json!({"object": "error", "message": "The model `x` does not exist."}), FaultKind::NoModel),
        (404, json!({"detail": "Not Found"}), FaultKind::NoRoute),
        (
            404,
            error("", "No endpoints found that can handle the requested parameters."),
            FaultKind::Unsupported,
        ),
        (
            503,
            json!({"error": {"code": 503, "type": "unavailable_error", "message": "Wait"}}),
            FaultKind::Loading,
        ),
        (503, json!({"error": "server busy, please try again"}), FaultKind::Transient),
        (500, error("", "Context size has been exceeded."), FaultKind::Overloaded),
        (529, json!({"error": {"type": "overloaded_error"}}), FaultKind::Transient),
        (502, json!("<html>Bad gateway</html>"), FaultKind::Transient),
        (408, json!(""), FaultKind::Transient),
        (409, json!(""), FaultKind::Transient),
        (400, json!("no"), FaultKind::BadRequest),
        (307, json!(""), FaultKind::Redirect),
    ] {
        assert_eq!(respond(status, &[], &body).kind, kind, "{status} {body}");
    }
}

#[test]
fn an_error_inside_a_200_follows_the_rule_for_its_code() {
    for (body, kind) in [
        (json!({"error": {"code": 429, "message": "x"}}), FaultKind::Overloaded),
        (json!({"error": {"code": "402", "message": "x"}}), FaultKind::Credit),
        (json!({"code": 400, "message": "x"}), FaultKind::BadRequest),
        (json!({"error": {"code": 502, "message": "x"}}), FaultKind::Transient),
        (json!({"error": {"code": "invalid_api_key", "type": "invalid_request_error"}}), FaultKind::Key),
        (json!({"error": {"type": "invalid_request_error", "message": "x"}}), FaultKind::BadRequest),
        (error("rate_limit_exceeded", "x"), FaultKind::Overloaded),
        (error("server_error", "x"), FaultKind::Transient),
        (json!({"error": "x"}), FaultKind::Transient),
    ] {
        assert_eq!(Fault::from(StreamError::Reported(body.clone())).kind, kind, "{body}");
    }
}

#[test]
fn overflows_give_up_their_numbers() {
    let limit = "This model's maximum context length is 8192 tokens. However,";
    for (message, window, prompt) in [
        (
            format!("{limit} you requested 8300 tokens (300 in the messages, 8000 in the completion)."),
            Some(8192),
            Some(300),
        ),
        (
            format!("{limit} you requested about 8300 tokens (300 of text input, 8000 in the output)."),
            Some(8192),
            Some(300),
        ),
        (format!("{limit} your messages resulted in 9,000 tokens."), Some(8192), Some(9000)),
        ("Input tokens exceed the configured limit of 8192 tokens.".into(), Some(8192), None),
        (
            "`inputs` tokens + `max_new_tokens` must be <= 8193. Given: 300 `inputs` tokens".into(),
            Some(8193),
            Some(300),
        ),
        ("prompt is too long: 9000 tokens > 8192 maximum".into(), Some(8192), Some(9000)),
        (
            "input length and `max_tokens` exceed context limit: 300 + 8000 > 8192".into(),
            Some(8192),
            Some(300),
        ),
        (
            "Trying to keep the first 9000 tokens, but loaded with context length of only 4096".into(),
            Some(4096),
            Some(9000),
        ),
        ("request (731 tokens) exceeds the available context size (512 tokens)".into(), Some(512), Some(731)),
        (
            "The input token count (5000) exceeds the maximum number of tokens allowed (4096).".into(),
            Some(4096),
            Some(5000),
        ),
        (
            "This model's maximum prompt length is 4096 but the request contains 5000 tokens.".into(),
            Some(4096),
            Some(5000),
        ),
        ("Input is too long for requested model.".into(), None, None),
        ("max_tokens must be at least 1, got -53.".into(), None, None),
        ("Please reduce the length of the messages or completion.".into(), None, None),
    ] {
        // Together's status for it is 403.
        for status in [400, 403] {
            let FaultKind::Overflow(overflow) = respond(status, &[], &error("", &message)).kind else {
                panic!("{message}")
            };
            assert_eq!((overflow.window, overflow.prompt), (window, prompt), "{message}");
        }
    }
}

#[test]
fn headers_say_whether_and_when_to_retry() {
    let wait = |headers: &[(&'static str, &str)]| {
        respond(429, headers, &json!("")).wait.map(|wait| wait.as_secs_f64())
    };
    assert_eq!(wait(&[("retry-after", "1.5")]), Some(1.5));
    assert_eq!(wait(&[("retry-after", "9"), ("retry-after-ms", "250")]), Some(0.25));
    assert_eq!(wait(&[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")]), Some(0.0));
    assert!(wait(&[("retry-after", "Fri, 31 Dec 9999 23:59:59 GMT")]) > Some(1e9));
    assert_eq!(wait(&[("x-ratelimit-reset", "2")]), Some(2.0));
    assert_eq!(wait(&[("ratelimit", "\"api\";r=0;t=7")]), Some(7.0));
    for useless in [("x-ratelimit-reset", "1800000000000"), ("retry-after", "-1"), ("retry-after", "NaN")] {
        assert_eq!(wait(&[useless]), None);
    }
    assert_eq!(respond(500, &[("x-should-retry", "false")], &json!("")).kind, FaultKind::BadRequest);
    assert_eq!(respond(400, &[("x-should-retry", "true")], &json!("")).kind, FaultKind::Transient);
}

#[test]
fn a_validation_report_does_not_repeat_the_request() {
    let body =
        json!({"detail": [{"loc": ["body", "seed"], "msg": "not allowed", "input": {"temperature": 1}}]});
    assert_eq!(respond(422, &[], &body).message, r#"HTTP 422, ["body","seed"]: not allowed"#);
}

#[test]
fn a_wait_in_milliseconds_is_a_rate_limit_and_no_lack_of_credit() {
    let fault = respond(429, &[], &error("", "You exceeded your current quota. Please retry in 850.3ms."));
    assert_eq!((fault.kind, fault.wait.map(|wait| wait.as_millis())), (FaultKind::Overloaded, Some(850)));
}
