//! Token probabilities and prefill, in each server's way.

use super::*;

fn one_token() -> Request {
    Request { probabilities: true, max_tokens: 1, ..request() }
}

fn started() -> Request {
    let start = Message { role: Role::Assistant, content: "Because".into() };
    Request { messages: [request().messages, vec![start]].concat(), ..request() }
}

#[tokio::test]
async fn probabilities_are_asked_for_and_read_in_each_shape() {
    let (half, quarter) = (0.5f64.ln(), 0.25f64.ln());
    let listed = json!([{"token": "B", "logprob": half, "top_logprobs": [{"token": "A", "logprob": quarter}, {"token": "B", "logprob": half}]}]);
    let event = |mut choice: Value| {
        choice["delta"] = json!({"content": "B"});
        choice["finish_reason"] = "length".into();
        format!("data: {}\n\ndata: [DONE]\n\n", json!({"choices": [choice]}))
    };
    let ollama =
        json!({"message": {"content": "B"}, "logprobs": listed, "done": true, "done_reason": "length"});
    for (settings, asked, stream) in [
        ("", json!([true, 20]), event(json!({"logprobs": {"content": listed}}))),
        (
            "like = 'together'",
            json!([20, null]),
            event(json!({"logprobs": half, "top_logprobs": {"A": quarter, "B": half}})),
        ),
        (
            "like = 'together'",
            json!([20, null]),
            event(json!({"logprobs": {"top_logprobs": [{"A": quarter, "B": half}]}})),
        ),
        ("api = 'ollama'", json!([true, 20]), format!("{ollama}\n")),
    ] {
        let list = json!({"data": [{"id": "m"}], "version": "0.24.0"});
        let server = serve_listing(list, move |_, _, out| {
            out.start_stream();
            out.write(&stream);
        });
        let completion = Caller::new(&server, settings).watch(&one_token()).await.result.unwrap();
        assert_eq!(completion.top_tokens, [("B".into(), 0.5), ("A".into(), 0.25)], "{settings}");
        let body = &server.calls()[0].body;
        assert_eq!(json!([body["logprobs"], body["top_logprobs"]]), asked);
    }
}

#[tokio::test]
async fn a_model_that_refuses_probabilities_is_asked_once() {
    for status in [400, 403] {
        let server = serve(move |_, request, out| match request.body.get("logprobs") {
            Some(_) => refuse(out, status, "This model does not return logprobs."),
            None => out.say("B"),
        });
        let caller = Caller::new(&server, "");
        for _ in 0..2 {
            assert_eq!(caller.watch(&one_token()).await.result.unwrap().top_tokens, []);
        }
        assert_eq!(server.calls().len(), 3);
    }
}

#[tokio::test]
async fn the_start_of_a_reply_is_prefilled_only_where_the_server_can() {
    let ask = async |settings: &str, refuses: bool| {
        let server = serve(move |_, request, out| match request.prompt() {
            "Because" if refuses => {
                refuse(out, 400, "This model does not support assistant message prefill.")
            }
            "Because" => out.say(" it is."),
            _ => out.say("it is."),
        });
        let completion = Caller::new(&server, settings).watch(&started()).await.result.unwrap();
        let is_said = completion.adaptations.iter().any(|words| words.contains("no prefill"));
        assert_eq!(completion.joined_to(&started().messages).reply, "Because it is.");
        let last = server.calls().pop().unwrap();
        (last.prompt() == "Because", last.body["continue_final_message"] == true, is_said)
    };
    assert_eq!(ask("like = 'vllm'", false).await, (true, true, false));
    assert_eq!(ask("like = 'llama-server'", false).await, (true, false, false));
    assert_eq!(ask("like = 'openrouter'", true).await, (false, false, true));
    assert_eq!(ask("", false).await, (false, false, true));
}

#[tokio::test]
async fn sglang_gives_the_rest_of_a_reply_as_text_even_where_the_template_opens_thinking() {
    for (template_opens, requests) in [(false, 2), (true, 3)] {
        let server = serve(move |_, request, out| {
            assert_eq!(request.body["separate_reasoning"], false);
            match template_opens && request.prompt() == "Because" {
                true => out.say(" of what?</think>A fresh reply."),
                false => out.say(" it is."),
            }
        });
        let caller = Caller::new(&server, "like = 'sglang'");
        for _ in 0..2 {
            let watched = caller.watch(&started()).await;
            assert_eq!(watched.text, " it is.");
            assert_eq!(watched.result.unwrap().joined_to(&started().messages).reply, "Because it is.");
        }
        let calls = server.calls();
        assert_eq!(calls.len(), requests);
        assert_eq!(calls[requests - 1].prompt().starts_with("\n</think>"), template_opens);
    }
}

#[tokio::test]
async fn ollama_is_asked_to_go_on_where_its_template_starts_a_new_turn() {
    for (rendered, is_prefilled) in [
        (json!("<user>Why?<model>Because"), true),
        (json!("<user>Why?<model>Because<end>\n<model>\n"), false),
        (json!("<user>Why?<model>Because<end>"), false),
        (Value::Null, true),
    ] {
        let list = json!({"models": [{"name": "m"}], "version": "0.24.0"});
        let server =
            serve_listing(list, move |_, request, out| match request.body.get("_debug_render_only") {
                Some(_) => out.json(200, &json!({"_debug_info": {"rendered_template": rendered}})),
                None => out.json(200, &json!({"message": {"content": " it is."}, "done": true})),
            });
        let completion = Caller::new(&server, "like = 'ollama'").watch(&started()).await.result.unwrap();
        assert_eq!(server.calls()[1].prompt() == "Because", is_prefilled);
        assert_eq!(completion.adaptations.is_empty(), is_prefilled);
    }
}
