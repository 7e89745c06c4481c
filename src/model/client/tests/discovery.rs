//! Which servers are asked, and what is said of them. No test here contacts a preset's own address.

use super::*;

async fn report(client: &Caller) -> ServerReport {
    client.models.server(&client.spec).unwrap().unwrap().report().await
}

#[test]
fn each_reach_takes_its_own_servers() {
    let tables = "
        near = { url = 'http://127.0.0.1:1/v1' }
        priced = { url = 'http://127.0.0.1:2/v1', price = { input = 1, output = 1 } }
        far = { url = 'http://far.invalid/v1' }
        groq = { key-command = 'never-run' }
        together = { key-env = 'SOT_UNSET' }";
    let client = Caller::with(tables, "m@http://also.invalid", TempDir::new().unwrap());
    let also = [client.spec.clone(), "vllm:m".parse().unwrap(), "near:m".parse().unwrap()];
    let chosen = |reach, confined| {
        let servers = client.models.to_discover(reach, &also, confined);
        let count =
            |part: &str| servers.iter().filter(|server| server.address.to_string().contains(part)).count();
        [":1/", ":2/", "far", "also", ":8000", "groq", "together"].map(count)
    };
    assert_eq!(chosen(Reach::Local, false), [1, 0, 0, 1, 1, 0, 0]);
    assert_eq!(chosen(Reach::All, false), [1, 1, 1, 1, 1, 1, 1]);
    assert_eq!(chosen(Reach::Local, true), [1, 0, 0, 1, 0, 0, 0]);
    assert_eq!(chosen(Reach::All, true), [1, 1, 1, 1, 0, 0, 1]);
}

#[tokio::test]
async fn a_report_lists_chat_models_and_marks_the_papers() {
    let list =
        json!([{"id": "meta-llama/Llama-3.3-70B-Instruct", "max_model_len": 8192}, {"id": "whisper-1"}]);
    let server = serve_listing(list, |_, _, _| {});
    let report = report(&Caller::new(&server, "")).await;
    let expected = crate::model::Listed {
        spec: "box:meta-llama/Llama-3.3-70B-Instruct".parse().unwrap(),
        window: Some(8192),
        price: None,
        paper: Some("Llama 3 70B"),
        judge_class: true,
    };
    assert_eq!(
        (report.state, report.advice.as_str(), report.models),
        (ServerState::Answers, "", vec![expected])
    );
}

#[tokio::test]
async fn ollamas_window_is_the_one_that_calls_will_have() {
    let server = requests::ollama("0.24.0");
    for (more, window) in [("", 2048), ("window = 1024", 1024)] {
        let models = report(&Caller::named("ollama", &server, more)).await.models;
        assert_eq!(models.iter().map(|model| model.window).collect::<Vec<_>>(), [Some(window)]);
    }
}

#[tokio::test]
async fn a_server_that_gives_no_list_gets_a_state_and_advice() {
    for (status, more, state, advice) in [
        (401, "key-env = 'SOT_UNSET'", ServerState::NoKey, "set SOT_UNSET"),
        (401, "key-env = 'CARGO_PKG_NAME'", ServerState::Refused, "check the key in CARGO_PKG_NAME"),
        (404, "", ServerState::Down, "/v1"),
    ] {
        let server = Scripted::start(move |_, out| refuse(out, status, "no"));
        let report = report(&Caller::new(&server, more)).await;
        assert!(report.state == state && report.advice.contains(advice), "{report:?}");
    }
}

#[tokio::test]
async fn the_fallback_is_used_when_something_else_is_at_the_url() {
    let (other, real) = (Scripted::start(|_, out| refuse(out, 404, "")), serve(|_, _, out| out.say("Hi")));
    let client = Caller::new(&other, &format!("fallback-url = '{}/v1'", real.origin()));
    assert_eq!(client.ask().await.unwrap().reply, "Hi");
    assert_eq!(report(&client).await.url, real.origin() + "/v1");
}
