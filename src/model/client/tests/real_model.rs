//! Against the real server that `SOT_TEST_SERVER` names: llama-server, or Ollama.

use super::*;

fn client() -> Caller {
    let spec = std::env::var("SOT_TEST_SERVER").expect("SOT_TEST_SERVER names a model, as NAME@URL");
    Caller::with("", &spec, TempDir::new().unwrap())
}

fn asking(prompt: &str, max_tokens: u32) -> Request {
    let messages = vec![Message { role: Role::User, content: prompt.into() }];
    Request { messages, max_tokens, temperature: 0.0, ..request() }
}

#[tokio::test]
#[ignore = "needs a real server"]
async fn a_reply_streams_is_counted_and_stops_at_the_cap() {
    let watched = client().watch(&asking("Tell a long story about a fox.", 6)).await;
    let completion = watched.result.unwrap();
    assert_eq!((&watched.text, completion.finish), (&completion.reply, Finish::CutOff));
    assert_eq!((completion.usage.completion_tokens, completion.usage.estimated), (6, false));
    assert!(
        completion.sent.to_string().contains("\"top_k\":0"),
        "the server is recognised: {}",
        completion.sent
    );
}

#[tokio::test]
#[ignore = "needs a real server"]
async fn a_schema_is_obeyed() {
    let properties = json!({"colour": {"type": "string", "enum": ["red", "blue"]}});
    let schema = json!({"type": "object", "properties": properties, "required": ["colour"]});
    let request = Request { schema: Some(schema), ..asking("Name a colour.", 60) };
    let reply: Value = serde_json::from_str(&client().watch(&request).await.result.unwrap().reply).unwrap();
    assert!(reply["colour"] == "red" || reply["colour"] == "blue", "{reply}");
}

#[tokio::test]
#[ignore = "needs a real server"]
async fn a_prompt_past_the_listed_window_is_an_error() {
    let client = client();
    let report = client.models.server(&client.spec).unwrap().unwrap().report().await;
    let window = report.models[0].window.unwrap();
    let result = client.watch(&asking(&"word ".repeat(window as usize + 100), 6)).await.result;
    assert_fails(result, ErrorKind::Call, &[&format!("does not fit the context window of {window} tokens")]);
}
