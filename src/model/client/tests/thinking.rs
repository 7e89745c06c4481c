//! How each kind of server is told to think, and what is said when it does not obey.

use super::*;

async fn think(caller: &Caller, thinking: Thinking) -> Result<Completion, ModelError> {
    caller.watch(&Request { thinking, ..request() }).await.result
}

#[tokio::test]
async fn each_preset_asks_in_its_own_way_and_the_default_sends_nothing() {
    for (like, level, pointer, value) in [
        ("", Thinking::Off, "/reasoning_effort", json!("none")),
        ("", Thinking::On, "/reasoning_effort", json!("medium")),
        ("openai", Thinking::High, "/reasoning_effort", json!("high")),
        ("llama-server", Thinking::On, "/chat_template_kwargs/enable_thinking", json!(true)),
        ("vllm", Thinking::Off, "/chat_template_kwargs/enable_thinking", json!(false)),
        ("openrouter", Thinking::Low, "/reasoning/effort", json!("low")),
        ("together", Thinking::Off, "/reasoning/enabled", json!(false)),
        ("groq", Thinking::On, "/reasoning_effort", json!("default")),
        ("anthropic", Thinking::On, "/thinking/type", json!("enabled")),
    ] {
        let server = serve(|_, _, out| out.say("Yes."));
        let caller =
            Caller::new(&server, &if like.is_empty() { String::new() } else { format!("like = '{like}'") });
        assert_eq!(think(&caller, level).await.unwrap().sent.pointer(pointer), Some(&value), "{like}");
        assert_eq!(caller.ask().await.unwrap().sent.pointer(pointer), None, "{like}");
    }
    let server = Scripted::start(|request, out| match request.path.as_str() {
        "/api/chat" => {
            out.json(200, &json!({"message": {"content": "Yes."}, "done": true, "done_reason": "stop"}))
        }
        _ => out.json(200, &json!({"models": [{"name": "m"}], "version": "0.24.0"})),
    });
    let caller = Caller::new(&server, "like = 'ollama'");
    for (level, value) in
        [(Thinking::Off, json!(false)), (Thinking::On, json!(true)), (Thinking::Low, json!("low"))]
    {
        assert_eq!(think(&caller, level).await.unwrap().sent["think"], value);
    }
}

#[tokio::test]
async fn a_server_without_the_switch_is_not_called() {
    let server =
        serve_listing(json!({"data": [{"id": "m", "owned_by": "organization_owner"}]}), |_, _, out| {
            out.say("Yes.")
        });
    assert_fails(
        think(&Caller::by_url(&server), Thinking::Off).await,
        ErrorKind::Fatal,
        &["cannot set thinking to off"],
    );
    let caller = Caller::new(&server, "like = 'anthropic'");
    assert!(
        caller
            .models
            .check(&caller.spec, Thinking::Low)
            .unwrap_err()
            .to_string()
            .contains("choose default or on")
    );
    assert!(caller.models.check(&"builtin".parse().unwrap(), Thinking::On).is_err());
    assert_eq!(server.calls().len(), 0);
}

#[tokio::test]
async fn a_refused_switch_ends_the_run_and_is_never_left_out() {
    let server = serve(|_, _, out| refuse(out, 400, "Unrecognized request argument: reasoning_effort"));
    assert_fails(
        think(&Caller::new(&server, ""), Thinking::Low).await,
        ErrorKind::Fatal,
        &["--thinking default"],
    );
    assert_eq!(server.calls().len(), 1);
}

#[tokio::test]
async fn a_reply_that_goes_against_the_switch_is_marked() {
    let hidden = json!({"completion_tokens": 9, "completion_tokens_details": {"reasoning_tokens": 8}});
    let server = serve(move |call, _, out| match call {
        0 | 1 => out.say("<think>Hm.</think>Yes."),
        2 | 3 => out.say("Yes."),
        _ => out.json(
            200,
            &json!({"choices": [{"message": {"content": "Yes."}, "finish_reason": "stop"}], "usage": hidden}),
        ),
    });
    let caller = Caller::new(&server, "");
    let mut ignored = Vec::new();
    for level in [Thinking::Off, Thinking::On].repeat(3) {
        ignored.push(!think(&caller, level).await.unwrap().adaptations.is_empty());
    }
    assert_eq!(ignored, [true, false, false, true, true, false]);
}
