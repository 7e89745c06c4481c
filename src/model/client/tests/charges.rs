//! What each attempt is charged, at a dollar a million tokens in and ten out.

use super::*;

const PRICE: &str = "price = { input = 1, output = 10 }\nretries = 0";

async fn charge(settings: &str, events: Vec<Value>) -> (Option<u64>, Basis) {
    let server = serve(move |_, _, out| {
        out.start_stream();
        events.iter().for_each(|event| _ = out.write(format!("data: {event}\n\n")));
    });
    let Watched { result, charges, .. } = Caller::new(&server, settings).watch(&request()).await;
    assert!(charges.len() == 1 && result.iter().all(|completion| completion.cost == charges[0].dollars));
    (charges[0].dollars.map(|dollars| (dollars * 1e6).round() as u64), charges[0].basis)
}

fn text(words: &str) -> Value {
    json!({"choices": [{"delta": {"content": words}}]})
}

fn end(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

fn usage(more: Value) -> Value {
    let mut usage = json!({"prompt_tokens": 40, "completion_tokens": 6});
    usage.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({"choices": [], "usage": usage})
}

#[tokio::test]
async fn all_that_a_server_reports_is_priced() {
    let upstream = json!({"upstream_inference_cost": 0.002});
    let cached = json!({"prompt_tokens_details": {"cached_tokens": 30}});
    for (settings, more, micros) in [
        (PRICE, json!({"total_tokens": 46}), 100),
        (PRICE, json!({"total_tokens": 546}), 5100),
        (PRICE, json!({"total_tokens": 46, "completion_tokens_details": {"reasoning_tokens": 4}}), 100),
        (PRICE, json!({"cost": 0.0001, "is_byok": true, "cost_details": upstream}), 2100),
        (PRICE, json!({"cost": 0.002, "is_byok": false, "cost_details": upstream}), 2000),
        (PRICE, json!({"cost": 0, "is_byok": true, "cost_details": null}), 100),
        (PRICE, cached.clone(), 100),
        ("price = { input = 1, output = 10, cached-input = 0.1 }", cached, 73),
    ] {
        let events = vec![text("Yes."), end("stop"), usage(more.clone())];
        assert_eq!(charge(settings, events).await, (Some(micros), Basis::Reported), "{more}");
    }
}

#[tokio::test]
async fn a_reply_that_fails_is_charged_too() {
    let (failure, counts) = (json!({"error": {"code": 500, "message": "boom"}}), usage(json!({})));
    let running = json!({"choices": [{"delta": {"content": "Half."}}], "usage": counts["usage"]});
    for (events, expected) in [
        (vec![end("content_filter"), counts.clone()], (Some(100), Basis::Reported)),
        (vec![text("Half."), failure.clone(), counts.clone()], (Some(100), Basis::Reported)),
        (vec![text("Half."), counts], (Some(100), Basis::Reported)),
        (vec![running], (Some(100), Basis::Broken)),
        (vec![text("Half.")], (Some(21), Basis::Broken)),
        (vec![failure], (Some(0), Basis::Broken)),
        (vec![text("Whole."), end("stop")], (Some(21), Basis::Length)),
        (vec![json!({"error": {"code": 429}})], (Some(0), Basis::Broken)),
    ] {
        assert_eq!(charge(PRICE, events.clone()).await, expected, "{events:?}");
    }
}

#[tokio::test]
async fn a_list_of_models_can_price_cached_tokens() {
    let pricing = json!({"prompt": "0.000002", "completion": "0.000004", "input_cache_read": "0.000001"});
    let server = serve_listing(json!({"data": [{"id": "m", "pricing": pricing}]}), |_, _, _| {});
    let caller = Caller::new(&server, "paid = true");
    assert_eq!(caller.models.price(&caller.spec).await.unwrap().cached_input, Some(1.0));
}

#[tokio::test]
async fn a_listed_price_for_each_request_is_charged() {
    let pricing = json!({"prompt": "0", "completion": "0", "request": "0.1"});
    let server =
        serve_listing(json!({"data": [{"id": "m", "pricing": pricing}]}), |_, _, out| out.say("Yes."));
    let watched = Caller::new(&server, "paid = true").watch(&request()).await;
    assert_eq!(watched.charges[0].dollars, Some(0.1));
}
